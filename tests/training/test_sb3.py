import functools

import gymnasium
import numpy as np
import pytest
import torch
import typer
from every_game import BUILT_IN, each_game, each_table, middling, not_stone_age
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecMonitor

import paleogym
from paleogym.agents.environments import OneSeatEnv
from paleogym.registry import env_id
from paleogym.testing.play import variant
from paleogym.training import sb3_self_play


@pytest.mark.filterwarnings("ignore:the game is forfeited")
@each_table(slow=middling)
def test_sb3s_own_check(game):
    check_env(gymnasium.make(env_id(game.name, game.version), game=game))


@pytest.mark.parametrize("kind", ["ours", DummyVecEnv, SubprocVecEnv])
@each_game(BUILT_IN, slow=not_stone_age)
def test_maskable_ppo_trains_and_evaluates(game, kind):
    game = variant(game, short=True)
    if kind == "ours":
        envs = paleogym.training.sb3_vec_env(game, 2, illegal="raise")
    else:
        envs = kind([functools.partial(OneSeatEnv, game, illegal="raise")] * 2)
    envs = VecMonitor(envs)
    model = MaskablePPO("MlpPolicy", envs, n_steps=64, n_epochs=1, seed=0).learn(128)
    _, lengths = evaluate_policy(model, envs, n_eval_episodes=2, return_episode_rewards=True)
    envs.close()
    assert len(lengths) == 2
    assert min(lengths) > 1


@each_table(slow=middling)
def test_our_vec_env_matches_sb3s_wrapping_of_a_single_one(game):
    game = variant(game, "score", short=True)
    ours = paleogym.training.sb3_vec_env(game, 1, illegal="raise")
    theirs = DummyVecEnv([lambda: OneSeatEnv(game, illegal="raise")])
    ours.seed(3)
    theirs.seed(3)
    assert np.array_equal(ours.reset(), theirs.reset())
    total, endings = 0, 0
    while endings < 3:
        masks = np.stack(ours.env_method("action_masks"))
        assert np.array_equal(masks, theirs.env_method("action_masks"))
        (*step, (info,)), (*expected, (their_info,)) = ours.step(masks.argmax(1)), theirs.step(masks.argmax(1))
        np.testing.assert_equal(step, expected)
        assert info["TimeLimit.truncated"] == their_info["TimeLimit.truncated"]
        total += step[1][0]
        if step[2][0]:
            assert np.array_equal(info["terminal_observation"], their_info["terminal_observation"])
            assert info["episode"]["r"] == total
            total, endings = 0, endings + 1


def test_sb3_makes_environments_from_an_id():
    assert make_vec_env("paleogym/StoneAge-v0", 2).reset().shape[0] == 2
    assert MaskablePPO("MlpPolicy", "paleogym/StoneAge-v0", n_steps=64, n_epochs=1).learn(64).num_timesteps == 64


def test_an_action_may_be_a_tensor():
    state = paleogym.load("stone_age").new(0)
    state.step(torch.tensor(0))
    assert state.to_dict()["players"][0]["placed"] == {"hunt": 1}


def test_the_self_play_script_trains_against_its_past_and_overwrites_nothing(tmp_path, monkeypatch):
    seen, make = [], sb3_self_play.sb3_vec_env
    monkeypatch.setattr(sb3_self_play, "sb3_vec_env", lambda game, **keys: seen.append(keys) or make(game, 8, **keys))
    sb3_self_play.main("stone_age", tmp_path, players=2, generations=2, steps=1)
    assert [keys["opponents"] for keys in seen[1:]] == ["random", [tmp_path / "generation_0.zip"]]
    state = paleogym.load("stone_age", 2).new(0)
    assert paleogym.agents.load(tmp_path / "generation_1.zip", state.game).act(state) in state.legal_actions()
    with pytest.raises(typer.BadParameter, match="already holds a run"):
        sb3_self_play.main("stone_age", tmp_path)
