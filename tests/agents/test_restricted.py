import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import paleogym
from paleogym.agents import from_policy, load, restricted
from paleogym.agents.compiled import RandomAgent
from paleogym.benchmarks import arena
from paleogym.benchmarks.tournament.entrants import runs_own_code
from paleogym.testing.play import samples

GAME = paleogym.load("stone_age")
NAMES = [GAME.action_name(action) for action in range(GAME.num_actions)]
STATES = [state for state in samples(GAME, 30, games=1) if state.player >= 0]
HIGHEST_ID = from_policy(lambda observations, masks: masks * np.arange(masks.shape[1]), "highest")


@given(st.sampled_from(STATES), st.data())
def test_it_plays_the_best_move_that_is_left_or_else_a_forbidden_one(state, data):
    legal = state.legal_actions()
    never = data.draw(st.sets(st.sampled_from(legal), min_size=1))
    agent = restricted(HIGHEST_ID, [NAMES[action].upper() for action in never])
    left = sorted(set(legal) - never) or legal
    assert agent.act(state) == left[-1]
    assert set(agent.policy(state).probabilities.nonzero()[0]) <= set(left)
    assert state.legal_actions() == legal


@pytest.mark.parametrize("name", ["random", "heuristic", "champion-v0", "champion", "champion-v0:16"])
def test_a_built_in_agent_keeps_to_the_rest_and_is_otherwise_itself(name):
    banned = np.array([each == "place hut" or (each.startswith("place") and "forest" in each) for each in NAMES])
    agent = pickle.loads(pickle.dumps(load(restricted(name, ["place hut", "place * forest"]), GAME, 0)))
    free, idle = load(name, GAME, 0), load(restricted(name, "wait"), GAME, 0)
    batch, wanted = GAME.batch(4, 0), 0
    for _ in range(40):
        masks = batch.internal.masks() != 0
        actions, own = agent.act_batch(batch), free.act_batch(batch)
        assert not (banned[actions] & (masks & ~banned).any(axis=1)).any()
        assert np.array_equal(idle.act_batch(batch), own)
        assert np.array_equal(batch.internal.masks(), masks)
        wanted += banned[own].sum()
        batch.step(actions)
    assert wanted
    assert not runs_own_code(agent)


def test_the_arena_shows_what_a_restriction_costs(tmp_path):
    entrants = [restricted("heuristic", "place card *"), "heuristic", "heuristic", "heuristic"]
    result = arena(GAME, entrants, 40, workers=1, record=tmp_path / "games.jsonl")
    assert result.agents[0].name == "heuristic without place card *"
    assert result.agents[0].margin_high < 0
    assert arena(GAME, entrants, 40, workers=2) == result
    for record in paleogym.read_records(tmp_path / "games.jsonl"):
        own = record.agents.index(result.agents[0].name)
        assert not [
            name for kind, seat, name in record.events if (kind, seat) == ("decision", own) and "place card" in name
        ]


class Bot:
    def act(self, state):
        return state.legal_actions()[0]


class Subclass(RandomAgent):
    pass


@pytest.mark.parametrize(
    ("agent", "never", "message"),
    [
        ("random", ["place hutt"], "no action 'place hutt'.*place hut"),
        ("random", ["place hu?"], "no action"),
        ("random", [], "never must be a list"),
        ("random", [3], "names of actions"),
        (Bot, "place hut", "is a bot"),
        (Subclass(GAME, 0), "place hut", "is a bot"),
    ],
)
def test_bad_input_is_refused(agent, never, message):
    with pytest.raises(ValueError, match=message):
        load(restricted(agent, never), GAME)


def test_an_agent_that_ignores_the_restriction_is_an_error():
    agent = load(restricted("random", "place hut"), GAME)
    agent.free.act = lambda state: GAME.action_id("place hut")
    with pytest.raises(ValueError, match="cannot be restricted"):
        agent.act(GAME.new(0))
