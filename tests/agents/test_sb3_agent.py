import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO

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
    together = agent._logits(step.observation, step.mask)
    assert all(np.array_equal(agent._logits_of(batch.get(row)), together[row]) for row in range(70))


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
