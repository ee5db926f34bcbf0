"""Our environments against Gymnasium's and SB3's own classes, and under their stock wrappers."""

import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecFrameStack, VecNormalize

import paleogym
from paleogym.training import sb3_vec_env

ID = "paleogym/StoneAge-v0"
GAME = paleogym.load("stone_age")


class LastLegal:
    def predict(self, observations, action_masks, **_):
        return action_masks.shape[1] - 1 - action_masks[:, ::-1].argmax(axis=1), None


def keys(envs):
    return [state.key() for state in envs.get_attr("game_state")]


def midgame():
    state, agent = GAME.new(7), paleogym.agents.load("random", GAME, 0)
    for _ in range(50):
        state.step(agent.act(state))
    return state


def test_we_have_every_public_member_of_the_libraries_own_classes():
    pole = "CartPole-v1"
    pairs = [
        (gymnasium.make(ID), gymnasium.Env),
        (gymnasium.make_vec(ID, 2), gymnasium.vector.VectorEnv),
        (sb3_vec_env("stone_age", 2), VecEnv),
    ]
    assert [name for ours, kind in pairs for name in dir(kind) if name[0] != "_" and not hasattr(ours, name)] == []
    ours, theirs = pairs[2][0], DummyVecEnv([lambda: gymnasium.make(pole)] * 2)
    for envs in (ours, theirs):
        envs.reset()
        envs.set_attr("note", 5, indices=1)
        assert envs.get_attr("note", [1]) == [5]
        assert not envs.has_attr("nothing")
        assert len(envs.reset_infos) == len(envs.seed(1)) == 2


def test_an_evaluation_under_normalised_rewards_gives_the_true_mean():
    plain, inner = (sb3_vec_env("stone_age", 4, reward="score", seed=0) for _ in range(2))
    means = [evaluate_policy(LastLegal(), envs, 8)[0] for envs in (plain, VecNormalize(VecFrameStack(inner, 2)))]
    assert means[0] == means[1]
    assert abs(means[0]) > 10


def test_a_reset_mask_of_numbers_is_refused_and_one_of_booleans_deals_only_its_rows():
    envs = gymnasium.make_vec(ID, 4, autoreset_mode="Disabled")
    envs.reset(seed=0)
    before = keys(envs)
    with pytest.raises(ValueError, match="4 booleans"):
        envs.reset(options={"reset_mask": np.array([0, 0, 0, 1])})
    envs.reset(options={"reset_mask": np.array([0, 0, 0, 1], bool)})
    assert [old != new for old, new in zip(before, keys(envs), strict=True)] == [False, False, False, True]


def test_max_episode_steps_truncates_as_in_gymnasiums_own_vector_env():
    both = [gymnasium.make_vec(ID, 2, vectorization_mode=mode, max_episode_steps=5) for mode in (None, "sync")]
    infos = [envs.reset(seed=[1, 2])[1] for envs in both]
    for step in range(12):
        ours, theirs = (envs.step(info["action_mask"].argmax(axis=1)) for envs, info in zip(both, infos, strict=True))
        np.testing.assert_equal(ours[:4], theirs[:4])
        assert ours[3].tolist() == [step % 6 == 4] * 2
        infos = [ours[4], theirs[4]]


def test_stock_vector_wrappers_see_whole_episodes():
    inner = gymnasium.make_vec(ID, 2, reward="score", max_rounds=3, illegal="raise")
    envs = wrappers.vector.DictInfoToList(
        wrappers.vector.NormalizeObservation(wrappers.vector.RecordEpisodeStatistics(inner))
    )
    infos = envs.reset(seed=0)[1]
    while "episode" not in infos[0]:
        infos = envs.step(np.array([info["action_mask"].argmax() for info in infos]))[4]
    assert infos[0]["episode"]["r"] == infos[0]["scores"][infos[0]["seat"]]


@pytest.mark.parametrize("start", ["fork", pytest.param("spawn", marks=pytest.mark.slow), "forkserver"])
def test_subprocesses_find_the_id_that_names_the_package(start):
    code = f"""
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv
envs = make_vec_env("paleogym:{ID}", 1, vec_env_cls=SubprocVecEnv, vec_env_kwargs=dict(start_method="{start}"))
print(envs.reset().shape)
envs.close()
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "(1, 464)\n"


def test_sb3_reaches_single_rows():
    envs = sb3_vec_env("stone_age", 3, seed=0)
    envs.reset()
    before = keys(envs)
    ((observation, info),) = envs.env_method("reset", indices=[1])
    assert [old != new for old, new in zip(before, keys(envs), strict=True)] == [False, True, False]
    assert observation.shape == (464,)
    (masks_of_row,) = envs.get_attr("action_masks", 1)
    assert masks_of_row().tolist() == info["action_mask"].tolist() == envs.action_masks()[1].tolist()


def test_every_adapter_starts_from_a_given_state():
    state, singles = midgame(), [gymnasium.make(ID), paleogym.env("stone_age"), paleogym.parallel_env("stone_age")]
    vector, sb3 = gymnasium.make_vec(ID, 2), sb3_vec_env("stone_age", 2)
    for env in (*singles, vector):
        env.reset(seed=0, options={"state": state})
    sb3.set_options({"state": state})
    sb3.reset()
    assert [env.game_state.key() for env in singles] + keys(vector) + keys(sb3) == [state.key()] * 7
    for env in (*singles, vector):
        with pytest.raises(ValueError, match="players"):
            env.reset(options={"state": paleogym.load("stone_age", 2).new(0)})


def test_unmasked_steps_get_one_warning_that_says_how_to_mask():
    envs = gymnasium.make_vec(ID, 64)
    envs.reset(seed=0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(100):
            envs.step(envs.action_space.sample())
    assert ["action_masks()" in str(warning.message) for warning in caught] == [True]


def test_the_lead_is_a_seats_score_less_the_mean_of_the_others():
    env = gymnasium.make(ID, reward="lead", opponents="heuristic")
    info, total, over = env.reset(seed=0)[1], 0.0, False
    while not over:
        _, reward, over, _, info = env.step(info["action_mask"].argmax())
        total += reward
    assert total == pytest.approx(info["scores"][info["seat"]] - np.delete(info["scores"], info["seat"]).mean())


class Counting:
    calls = 0

    def act(self, state):
        Counting.calls += 1
        return state.legal_actions()[0]


@pytest.mark.parametrize("make", [gymnasium.make_vec, lambda _, size: sb3_vec_env("stone_age", size)])
def test_new_opponents_take_over_in_a_live_env(make, monkeypatch):
    monkeypatch.setattr(Counting, "calls", 0)
    envs = make(ID, 2)
    envs.reset()
    envs.set_opponents([Counting(), "heuristic", "random"])
    for _ in range(5):
        envs.step(envs.action_masks().argmax(axis=1))
    assert Counting.calls >= 4
