import copy
from pathlib import Path

import numpy as np
import pytest

import paleogym
from paleogym.agents import Policy, from_policy, load
from paleogym.agents.networks.checkpoints import read_checkpoint
from paleogym.testing.play import finish

RELEASED = Path(__file__).parents[1] / "released"
GAME = paleogym.load("stone_age")
WEIGHTS = np.random.default_rng(0).normal(size=(GAME.encoded_size, GAME.num_actions + 4)).astype(np.float32) / 10


def linear(observations, masks):
    outputs = np.stack([observation @ WEIGHTS for observation in observations])
    return outputs[:, :-4], np.tanh(outputs[:, -4:])


class Bot:
    def act(self, state):
        return state.legal_actions()[-1]

    def policy(self, state):
        return Policy(np.eye(GAME.num_actions)[self.act(state)], np.eye(4)[state.player])


def played(game, size, **options):
    batch = game.batch(size, seed=0, autoreset=False, **options)
    for step in range(40):
        batch.step(batch.random_actions(), where=np.arange(size) % 6 * 8 > step)
    return batch


def assert_agrees_with_policy(name, game):
    batch = played(game, 6)
    last = finish(game.new(0), 0)
    batch.set(2, last)
    agent = load(name, game, seed=1)
    agent.begin(np.arange(6), np.full(6, 15), np.zeros(6, np.uint64))  # the same stream in every row
    probabilities, values = agent.policy_batch(batch)
    for row in (0, 1, 3, 4, 5):
        single = agent.policy(batch.get(row))
        assert probabilities[row] == pytest.approx(single.probabilities, abs=1e-5)
        assert probabilities[row, batch.latest.mask[row]].sum() == pytest.approx(1)
        assert values is None if single.values is None else values[row] == pytest.approx(single.values, abs=1e-5)
    assert not probabilities[2].any()
    assert values is None or values[2] == pytest.approx(last.returns())


@pytest.mark.parametrize(
    "name",
    ["random", "champion", "champion-v0", "champion:8", from_policy(linear), from_policy(linear, simulations=8), Bot],
    ids=["random", "champion", "champion-v0", "search", "function", "function-search", "bot"],
)
def test_it_agrees_with_policy(name):
    assert_agrees_with_policy(name, GAME)


@pytest.mark.parametrize("run", ["format_1/ppo", "v0_2_0/mmd", "v0_2_0/ppo_entity"])
def test_it_agrees_with_policy_for_trained_networks(run):
    header = read_checkpoint(RELEASED / run / "checkpoint.safetensors", None).header
    assert_agrees_with_policy(RELEASED / run, paleogym.load(header["game"], header["num_players"]))


def test_threads_and_asking_change_nothing():
    agent = load("champion", GAME, seed=0)
    alone, shared = played(GAME, 2100), played(GAME, 2100, threads=2)
    actions = load("champion", GAME, seed=0).act_batch(alone)
    policy = agent.policy_batch(shared)
    assert all(map(np.array_equal, policy, agent.policy_batch(alone)))
    assert np.array_equal(policy.probabilities.argmax(axis=1), actions)
    assert np.array_equal(agent.act_batch(alone), actions)


def test_values_are_by_seat_and_an_agent_without_a_policy_says_so():
    batch = played(GAME, 6)
    values = from_policy(linear).policy_batch(batch).values
    _, mover_first = linear(GAME.encode(batch.latest.observation), None)
    assert len(set(batch.latest.player)) > 1
    assert values[np.arange(6), batch.latest.player] == pytest.approx(mover_first[:, 0])
    assert load("heuristic", GAME).policy_batch(batch) is None


def test_a_bots_policy_of_the_wrong_size_is_refused():
    class Short(Bot):
        def policy(self, state):
            return Policy(np.ones(1), None)

    with pytest.raises(ValueError, match=f"must have {GAME.num_actions} probabilities"):
        load(Short, GAME).policy(GAME.new(0))


@pytest.mark.parametrize("search", ["", "mcts:4:"])
def test_a_copy_of_a_compiled_agent_has_its_own_aligned_arrays_and_the_same_policy(search):
    agent = load(f"{search}{RELEASED / 'v0_2_0' / 'mmd'}", GAME, seed=0)
    twin = copy.deepcopy(agent)
    networks = [(each.params.guide if search else each.params).network for each in (agent, twin)]
    arrays = [pair for pair in zip(*networks, strict=True) if isinstance(pair[0], np.ndarray)]
    assert len(arrays) > 4
    for original, copied in arrays:
        assert copied.ctypes.data % 64 == 0
        assert not np.shares_memory(original, copied)
    state = GAME.new(0)
    assert np.array_equal(twin.policy(state).probabilities, agent.policy(state).probabilities)
