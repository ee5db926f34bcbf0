import sys

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import paleogym
from paleogym.benchmarks import arena

GAME = paleogym.load("stone_age", 2, max_rounds=4)


def model_of(algorithm, policy="MlpPolicy", **settings):
    return algorithm(policy, gymnasium.make("paleogym/StoneAge-v0", players=2), seed=0, device="cpu", **settings)


@pytest.mark.parametrize("algorithm", [MaskablePPO, PPO, A2C])
def test_it_plays_the_models_best_legal_action(algorithm, tmp_path):
    model = model_of(algorithm, policy_kwargs={"net_arch": [32]})
    model.save(tmp_path / "model.zip")
    generator = torch.get_rng_state()
    agent = paleogym.agents.load(tmp_path / "model.zip", GAME)
    assert torch.equal(torch.get_rng_state(), generator)
    batch = GAME.batch(70, seed=0)
    for _ in range(12):
        step = batch.step(batch.random_actions())
    with torch.no_grad():
        odds = model.policy.get_distribution(torch.tensor(GAME.encode(step.observation))).distribution.probs
    odds = odds.numpy() * step.mask
    odds /= odds.sum(axis=1, keepdims=True)
    assert agent.act_batch(batch).tolist() == odds.argmax(axis=1).tolist()
    assert agent.act(batch.get(69)) == odds[69].argmax()
    assert agent.policy(batch.get(69)).probabilities == pytest.approx(odds[69], abs=1e-6)
    together = agent.evaluate(agent.function, batch.internal.slots, np.arange(70))[0]
    assert all(
        np.array_equal(agent.evaluate(agent.function, batch.internal.slots, np.array([n]))[0][0], together[n])
        for n in range(70)
    )


def test_it_plays_the_same_in_the_arena_with_any_workers(tmp_path):
    model_of(MaskablePPO).save(tmp_path / "model.zip")
    agents = [tmp_path / "model.zip", "random"]
    assert arena(GAME, agents, 30, workers=1) == arena(GAME, agents, 30, workers=2, record=tmp_path / "games")
    assert all(record.final_state().truncated for record in paleogym.read_records(tmp_path / "games"))


def test_a_model_that_cannot_play_is_refused_by_name(tmp_path):
    PPO("MlpPolicy", "CartPole-v1").save(tmp_path / "pole.zip")
    model_of(DQN, buffer_size=1).save(tmp_path / "dqn.zip")
    model_of(RecurrentPPO, "MlpLstmPolicy", policy_kwargs={"lstm_hidden_size": 4}).save(tmp_path / "lstm.zip")
    diverged = model_of(A2C)
    diverged.policy.action_net.bias.data[0] = torch.nan
    diverged.save(tmp_path / "nan.zip")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "pole.zip").read_bytes()[:-100])
    for name, reason in {
        "pole": r"shape \(4,\)",
        "dqn": "DQNPolicy",
        "lstm": "cannot play",
        "nan": "not finite",
        "cut": "damaged",
    }.items():
        with pytest.raises(ValueError, match=f"{name}.zip.*{reason}"):
            paleogym.agents.load(tmp_path / f"{name}.zip", GAME)


def trained_in(wrap, folder):
    env = wrap(DummyVecEnv([lambda: gymnasium.make("paleogym/StoneAge-v0", players=2)]))
    model = MaskablePPO("MlpPolicy", env, n_steps=32, batch_size=32, n_epochs=1, seed=0, device="cpu").learn(32)
    model.save(folder / "model_32_steps.zip")
    return model, env


def moves_of(model, path, change):
    batch = GAME.batch(70, seed=0)
    for _ in range(12):
        step = batch.step(batch.random_actions())
    expected, _ = model.predict(change(GAME.encode(step.observation)), action_masks=step.mask, deterministic=True)
    return paleogym.agents.load(path, GAME).act_batch(batch).tolist(), expected.tolist()


def test_a_model_trained_under_vec_normalize_plays_from_its_own_statistics_or_is_refused(tmp_path):
    model, env = trained_in(VecNormalize, tmp_path)
    env.save(tmp_path / "vecnormalize.pkl")  # which could be another model's
    with pytest.raises(ValueError, match=r"needs its statistics.*model_32_steps_vecnormalize\.pkl"):
        paleogym.agents.load(tmp_path / "model_32_steps.zip", GAME)
    env.save(tmp_path / "model_32_steps_vecnormalize.pkl")
    played, expected = moves_of(model, tmp_path / "model_32_steps.zip", env.normalize_obs)
    assert played == expected != moves_of(model, tmp_path / "model_32_steps.zip", lambda raw: raw)[1]


def test_a_model_with_only_its_rewards_normalised_needs_no_statistics(tmp_path):
    model, _ = trained_in(lambda env: VecNormalize(env, norm_obs=False), tmp_path)
    played, expected = moves_of(model, tmp_path / "model_32_steps.zip", lambda raw: raw)
    assert played == expected


def test_a_feature_extractor_beside_the_model_loads_and_a_missing_one_is_named(tmp_path, monkeypatch):
    source = "from stable_baselines3.common.torch_layers import FlattenExtractor\nclass Mine(FlattenExtractor): ...\n"
    (tmp_path / "my_extractor.py").write_text(source)
    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        model = model_of(PPO, policy_kwargs={"features_extractor_class": __import__("my_extractor").Mine})
        model.save(tmp_path / "model.zip")
        model.save(tmp_path / "elsewhere" / "model.zip")
    del sys.modules["my_extractor"]
    with pytest.raises(ValueError, match="needs the module my_extractor"):
        paleogym.agents.load(tmp_path / "elsewhere" / "model.zip", GAME)
    state = GAME.new(0)
    assert paleogym.agents.load(tmp_path / "model.zip", GAME).act(state) in state.legal_actions()
