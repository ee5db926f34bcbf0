import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
import torch

import paleogym
from paleogym.agents import from_policy, load
from paleogym.benchmarks import arena

pytestmark = pytest.mark.xdist_group("policies")

GAME = paleogym.load("stone_age", 3, max_rounds=2, open_cards=False)
WEIGHTS = np.random.default_rng(0).normal(size=(GAME.encoded_size, GAME.num_actions)).astype(np.float32)


def linear(observations, masks):
    return observations @ WEIGHTS


class Network(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.body = torch.nn.Sequential(torch.nn.Linear(GAME.encoded_size, 16), torch.nn.Dropout(0.9))
        self.policy, self.value = torch.nn.Linear(16, GAME.num_actions), torch.nn.Linear(16, GAME.num_players)

    def forward(self, observations, masks):
        hidden = self.body(observations)
        return self.policy(hidden).masked_fill(~masks, -torch.inf), self.value(hidden).tanh()


@pytest.fixture
def batch():
    batch = GAME.batch(40, seed=0)
    for _ in range(14):
        batch.step(batch.random_actions())
    return batch


def test_a_function_gets_the_encoded_observations_and_masks_of_all_games_in_one_call(batch):
    calls = []
    agent = from_policy(lambda *arrays: calls.append(arrays) or linear(*arrays))
    actions = agent.act_batch(batch)
    ((observations, masks),) = calls
    assert (observations.dtype, masks.dtype) == (np.float32, np.bool_)
    assert np.array_equal(observations, GAME.encode(batch.latest.observation))
    assert np.array_equal(masks, batch.latest.mask)
    assert actions.tolist() == np.where(masks, observations @ WEIGHTS, -np.inf).argmax(axis=1).tolist()
    assert agent.act(batch.get(7)) == actions[7]


def test_values_are_turned_from_the_mover_first_into_seat_order(batch):
    agent = from_policy(lambda seen, masks: (linear(seen, masks), np.tile([0.5, 0.25, -0.75], (len(seen), 1))))
    state = next(state for state in map(batch.get, range(40)) if state.player == 1)
    assert agent.policy(state).values.tolist() == [-0.75, 0.5, 0.25]


def test_values_are_returns_or_none(batch):
    def values_of(*values):
        state = next(state for state in map(batch.get, range(40)) if state.player == 0)
        return from_policy(lambda seen, masks: (masks, np.array([values]))).policy(state).values

    assert values_of(1.25, -0.5, -1.125).tolist() == [1, -0.5, -1]
    assert values_of(3.3, -2.4, 0) is None


def test_sampling_follows_the_softmax_and_the_seed():
    batch = GAME.batch(4000, seed=0)
    first, second = batch.get(0).legal_actions()[:2]
    batch.set(np.arange(4000), batch.get(0))
    logits = np.full(GAME.num_actions, -np.inf)
    logits[[first, second]] = np.log([3, 1])
    agent = from_policy(lambda seen, masks: np.tile(logits, (len(seen), 1)), sample=True)
    actions = load(agent, GAME, 0).act_batch(batch)
    assert set(actions) == {first, second}
    assert (actions == first).mean() == pytest.approx(0.75, abs=0.02)
    assert np.array_equal(actions, load(agent, GAME, 0).act_batch(batch))
    assert not np.array_equal(actions, load(agent, GAME, 1).act_batch(batch))


def test_a_module_plays_in_eval_mode_with_its_present_weights_and_keeps_its_own_modes(batch):
    network = Network()
    network.value.eval()
    agent = load(from_policy(network), GAME)
    assert np.array_equal(agent.act_batch(batch), agent.act_batch(batch))  # dropout would change them
    assert (agent.name, network.training, network.body[1].training, network.value.training) == (
        "Network",
        True,
        True,
        False,
    )
    state = batch.get(0)
    other = next(action for action in state.legal_actions() if action != agent.act(state))
    network.policy.bias.data[other] = 100
    assert agent.act(state) == other


@pytest.mark.parametrize(
    ("policy", "simulations", "message"),
    [
        (lambda seen, masks: masks[:, 1:], 0, "mine gave logits of shape"),
        (lambda seen, masks: (masks, np.zeros(len(seen))), 0, "mine gave values of shape"),
        (lambda seen, masks: (masks, np.full((len(seen), 3), np.nan)), 0, "mine gave values that are not finite"),
        (lambda seen, masks: np.where(masks, np.nan, 0), 0, "mine gave a logit of NaN to the legal action '"),
        (lambda seen, masks: {"logits": masks}, 0, "mine must return logits as an array"),
        (lambda seen, masks: (masks, np.tile([3.3, -2.4, 0], (len(seen), 1))), 16, "values from -2.4 to 3.3"),
        (linear, 5, r"mine searches, so its policy must return \(logits, values\)"),
    ],
)
def test_a_wrong_answer_names_the_agent(policy, simulations, message, batch):
    with pytest.raises(ValueError, match=message):
        from_policy(policy, "mine", simulations=simulations).act_batch(batch)


def test_nan_for_an_illegal_action_and_changing_the_masks_do_no_harm(batch):
    def careless(seen, masks):
        logits = np.where(masks, -np.inf, np.nan)
        masks[:] = True
        return logits

    assert from_policy(careless).act_batch(batch).tolist() == batch.latest.mask.argmax(axis=1).tolist()


def test_it_plays_in_the_arena_as_the_same_network_does_behind_act_and_as_an_opponent():
    class Bot:
        def act(self, state):
            logits = linear(GAME.encode(state.observation(state.player)), None)
            return max(state.legal_actions(), key=logits.__getitem__)

    batched, single = (arena(GAME, [agent, "random"], 12, workers=1).agents[0] for agent in (from_policy(linear), Bot))
    assert (batched.name, batched.mean_score) == ("linear", single.mean_score)
    ends = []
    for opponent in (from_policy(linear), Bot):
        env = gymnasium.make("paleogym/StoneAge-v0", players=3, opponents=opponent, seat=2)
        ends.append(env.reset(seed=0)[0])
    assert np.array_equal(*ends)


def test_search_batches_leaves_across_games_sees_no_secrets_and_does_not_depend_on_the_batch(batch):
    sizes = []

    def policy(seen, masks):
        sizes.append(len(seen))
        return np.zeros(masks.shape), np.tanh(seen[:, :3] - seen[:, 5:8])

    spec = from_policy(policy, simulations=30)
    actions = load(spec, GAME, 0).act_batch(batch)
    assert batch.latest.mask[np.arange(40), actions].all()
    assert len(sizes) < 30 < 40 * 10 < sum(sizes) <= 40 * 30
    state = batch.get(0)
    agent = load(spec, GAME, 0)
    best = agent.policy(state).probabilities.argmax()
    assert best == agent.act(state) == actions[0] == load(spec, GAME, 0).act(state.resample(state.player, 5))


def test_search_follows_the_values_of_the_seat_that_moves():
    """A seat's value is the number of its hunters, and the priors are flat, so the search hunts."""
    game = paleogym.load("stone_age", 2)
    hunters = np.eye(len(game.observation_names), dtype=np.uint8)[
        [game.observation_names.index(f"players.{steps}.placed.hunt") for steps in range(2)]
    ]
    columns = game.encode(hunters).argmax(axis=1)
    agent = from_policy(lambda seen, masks: (np.zeros(masks.shape), np.tanh(seen[:, columns] / 4)), simulations=100)
    state = game.new(0)
    for _ in range(2):
        assert game.action_name(load(agent, game, 0).act(state)) in ("place 4 hunt", "place 5 hunt")
        state.step(state.legal_actions()[-1])


def test_a_policy_in_a_file_is_named_on_the_command_line_and_goes_to_another_process(tmp_path, batch):
    (tmp_path / "mine.py").write_text(
        "import paleogym\n"
        "def last(seen, masks): return masks.cumsum(axis=1)\n"
        "AGENT = paleogym.agents.from_policy(last)\n"
    )
    agent, state = load(f"{tmp_path / 'mine.py'}:AGENT", GAME), batch.get(0)
    code = "import pickle, sys; agent, state = pickle.load(sys.stdin.buffer); print(agent.act(state))"
    child = subprocess.run([sys.executable, "-c", code], input=pickle.dumps((agent, state)), capture_output=True)
    assert int(child.stdout) == state.legal_actions()[-1]
    with pytest.raises(TypeError, match="If it is a network, wrap it"):
        load(f"{tmp_path / 'mine.py'}:last", GAME)


def test_an_onnx_export_plays_and_searches_as_its_module_does(tmp_path, batch):
    network, path = Network().eval(), tmp_path / "model.onnx"
    inputs = torch.tensor(GAME.encode(batch.latest.observation)), torch.tensor(batch.latest.mask)
    torch.onnx.export(network, inputs, path, dynamic_shapes=({0: "N"}, {0: "N"}), verbose=False)
    agent, searcher = load(path, GAME), load(f"mcts:8:{path}", GAME, 0)
    with pytest.raises(ValueError, match=r"model.onnx takes observations of shape .* but <Game rise_of_tribes"):
        load(path, paleogym.load("rise_of_tribes"))
    for file in tmp_path.iterdir():
        file.unlink()
    assert np.array_equal(pickle.loads(pickle.dumps(agent)).act_batch(batch), from_policy(network).act_batch(batch))
    assert searcher.act(batch.get(0)) == load(from_policy(network, simulations=8), GAME, 0).act(batch.get(0))
    path.write_bytes(b"not a model")
    with pytest.raises(ValueError, match="is damaged or is not an ONNX model"):
        load(path, GAME)
