import json
import random
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import paleogym
from paleogym.rise_of_tribes.rules.layout import PHASES

from .crafting import LARGEST, craft, load, position
from .invariants import check_state, finish_game


@cache
def nodes_by_phase():
    """Up to 25 random nodes of each phase, chance and forced moves included."""
    chooser, found = random.Random(0), {phase: [] for phase in range(len(PHASES))}
    games = [load("rise_of_tribes", players) for players in (2, 3, 4)]
    games += [load("rise_of_tribes", max_rounds=1), paleogym.load("rise_of_tribes", max_rounds=25, components=LARGEST)]
    for game in games * 6:
        state = game.new(0, manual_chance=True, auto_forced=False)
        while True:
            found[int(state.internal.position.phase)].append(state.copy())
            if state.is_chance:
                state.step_chance(chooser.choice(state.chance_outcomes())[0])
            elif state.player >= 0:
                state.step(chooser.choice(state.legal_actions()))
            else:
                break
    return {PHASES[phase]: chooser.sample(states, min(len(states), 25)) for phase, states in found.items()}


@pytest.mark.parametrize("phase", PHASES)
def test_every_kind_of_node_survives_json_and_is_described(phase):
    assert nodes_by_phase()[phase]
    for state in nodes_by_phase()[phase]:
        assert state.game.from_dict(json.loads(json.dumps(state.to_dict()))).key() == state.key()
        assert "as seat 1 sees it" in state.describe(1)


def places(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from places(value)


def similar_to(value):
    names = st.sampled_from([*PHASES, "sun", "moon", "lake", "grow", "gather", "bow", "altar", "canoe", "volcano"])
    if isinstance(value, bool):
        return st.booleans()
    if isinstance(value, list):
        return st.just(value[1:]) | (st.integers(0, 15) | names).map(lambda item: [*value, item])
    return names if isinstance(value, str) else st.integers(0, 16) | st.none()


JUNK = st.none() | st.integers() | st.floats() | st.text(max_size=3) | st.lists(st.none()) | st.just({"a": []})


def play_out_if_accepted(game, data):
    try:
        state = game.from_dict(data)
    except ValueError:
        return False
    assert game.from_dict(state.to_dict()).key() == state.key()
    state.describe(0)
    # Scores may be set freely, whereas the invariants expect them to have been earned.
    points = [goal["points"] for goal in game.components["goals"].values()]
    for tribe, holdings in zip(state.internal.position.tribes, state.internal.position.holdings, strict=True):
        earned = sum(worth for goal, worth in enumerate(points) if holdings.completed >> goal & 1)
        if tribe.score < earned + holdings.village_points:
            return True
    check_state(state)
    observation, spare = np.zeros(len(game.observation_names), np.uint8), state.copy()
    finish_game(
        state.internal.slots[0], spare.internal.slots[0], game.internal.configs[0], observation, np.zeros(16, np.int64)
    )
    return True


@settings(max_examples=600)
@given(st.data())
def test_a_changed_position_is_refused_or_plays_soundly_to_the_end(choices):
    state = choices.draw(st.sampled_from(nodes_by_phase()[choices.draw(st.sampled_from(PHASES))]))
    data = state.to_dict()
    own = {key: data.pop(key) for key in position() if key not in ("options", "game", "version", "dice")}
    for _ in range(choices.draw(st.integers(1, 2))):
        everywhere = list(places(own))
        owner, key = everywhere[choices.draw(st.integers(0, len(everywhere) - 1))]
        owner[key] = choices.draw(JUNK if choices.draw(st.integers(0, 4)) == 4 else similar_to(owner[key]))
    play_out_if_accepted(state.game, data | own)


def test_a_position_moved_to_another_phase_is_refused_or_plays_soundly_to_the_end():
    accepted = [
        play_out_if_accepted(states[0].game, states[0].to_dict() | {"phase": phase})
        for states in nodes_by_phase().values()
        for phase in PHASES
    ]
    assert len(PHASES) <= sum(accepted) < len(accepted) / 4


@pytest.mark.parametrize(
    ("tribes", "keys", "reason"),
    [
        ([{0: 20, 1: 1}], {}, "more than 20 members"),
        ([{"food": -1}], {}, r"players\[0\].food must be a whole number from 0"),
        ([{"villages": [0]}], {}, "none of its owner's members"),
        ([{7: 1, "villages": [7]}, {7: 1, "villages": [7]}], {}, "two villages"),
        ([{"score": 15}], {}, "1 players have 15 points"),
        ([{"cost_card": 1}], {}, "cost_card"),
        ([{"in_progress": ["bow"], "completed": ["bow"]}], {}, r"\['bow'\] in two places"),
        ([{"in_progress": ["bwo"]}], {}, "unknown entry of players.0..in_progress 'bwo'"),
        ([{"items": ["canoe"]}, {"items": ["canoe"]}], {}, "canoe.* two places"),
        ([], {"active": {"mammoth": {"hex": 7}}}, "not on a lake"),
        ([], {"active": {"drought": {}, "altar": {"price": 1}, "walls": {"price": 1}}}, "slots"),
        ([], {"active": {"plentiful food": {"left": 3}}}, "odd"),
        ([], {"volcano": [0, 14]}, "neighbouring rim hexes"),
        ([], {"dice": []}, "'turn' is wrong"),
        ([], {"pending": {"left": 2}}, "'pending'"),
        ([{0: 6}], {"phase": "develop"}, "overfull"),
        ([], {"terrain": ["lake"] * 15}, "more than 5 hexes"),
    ],
)
def test_an_impossible_position_is_refused_with_the_reason(tribes, keys, reason):
    with pytest.raises(ValueError, match=reason):
        craft(*tribes, **keys)
