"""`to_dict` and `from_dict`: whatever is accepted must be safe for kernels that check no bounds."""

import json
from functools import cache
from itertools import islice
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from .crafting import load, play, player, random_nodes, rolls, table
from .invariants import check_state
from .printed import GOODS


def reload(state):
    data = json.loads(json.dumps(state.to_dict()))
    again = state.game.from_dict(data)
    assert again.key() == state.key()
    assert again.legal_actions() == state.legal_actions()
    return data


def new(game):
    return game.new(0, manual_chance=True, auto_forced=False)


@pytest.mark.parametrize(("players", "open_cards"), [(2, False), (3, True), (4, False)])
def test_every_node_survives_storage(players, open_cards):
    game = load(players, open_cards=open_cards, max_rounds=3)
    for node, state in enumerate(random_nodes(new(game), Random(players))):
        reload(state)
        if node % 5 == 0:
            reload(state.resample(node // 5 % players, seed=node))
    assert state.truncated


@pytest.mark.parametrize("open_cards", [True, False])
def test_the_last_nodes_of_a_whole_game_survive_storage(open_cards):
    nodes = [state.copy() for state in random_nodes(new(load(open_cards=open_cards)), Random(1))]
    for state in nodes[-30:]:
        reload(state)
        reload(state.resample(1, seed=0))
    assert state.terminated


@cache
def samples():
    """Stored positions of short games between rich tribes, by phase."""
    found = {}
    rich = dict.fromkeys(GOODS[1:], 4) | {"food": 3, "tools": [1, 1, 0]}
    for seed in range(12):
        players = 2 + seed % 3
        state = table(
            *[rich] * players,
            players=players,
            row=[32, 1, 23, (33, 36)[seed % 2]],
            heights=[1 + seed % 2] + [7] * (players - 1),
            options={"max_rounds": 2, "open_cards": seed % 4 < 2},
        )
        for node in random_nodes(state, Random(seed)):
            data = node.to_dict()
            found.setdefault(data["phase"], []).append((node.game, json.dumps(data)))
    return found


def test_every_phase_survives_storage():
    assert len(samples()) == 13
    for stored in samples().values():
        for game, text in stored[:5]:
            assert reload(game.from_dict(json.loads(text))) == json.loads(text)


def places(value):
    """Every (container, key) in a stored position."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from places(item)


NONSENSE = (None, True, -1, 1.5, 2**15, 2**70, "", "wood", [], [[]], [1, 1, 1], {}, {"hunt": 11}, float("nan"))


def mutate(data, donor, random):
    """One edit: mostly a nudge or a value from another position, which stand a chance of being accepted."""
    part = random.choice([data, data, data["pending"], data["players"]])
    owner, key = random.choice(list(places(part))[: 14 if part is data else None])
    value, kind = owner[key], random.random()
    if kind < 0.1:
        owner[key] = random.choice(NONSENSE)
    elif kind < 0.15:
        del owner[key]
    elif kind < 0.6 and type(value) is int:
        owner[key] = value + random.choice([-2, -1, 1, 2, 5, 30, 600])
    else:
        owner[key] = random.choice([other[name] for other, name in places(donor) if name == key] or [None])


def play_out(state, random):
    for node in random_nodes(state, random):
        check_state(node)
        reload(node)
    check_state(state.resample(0, seed=0))
    state.describe(0)


@settings(max_examples=60)
@given(seed=st.integers(0, 2**32))
def test_a_mutated_position_is_refused_or_plays_to_the_end(seed):
    random = Random(seed)
    while True:
        (game, text), (_, donor) = (random.choice(random.choice(list(samples().values()))) for _ in range(2))
        data = json.loads(text)
        mutate(data, json.loads(donor), random)
        if random.random() < 0.4:
            key = random.choice(["phase", "pending", "turn", "first", "row"])
            data[key] = json.loads(donor)[key]
        if data == json.loads(text):
            continue
        try:
            state = game.from_dict(data)
        except ValueError:
            continue
        play_out(state, random)
        return


def extreme(game, data, key, direction):
    """Set the value of the seat whose turn it is to the furthest that is accepted."""
    seat = data["players"][data["turn"]]
    for step in (2**power for power in range(15, -1, -1)):
        seat[key] += direction * step
        try:
            game.from_dict(data)
        except ValueError:
            seat[key] -= direction * step


@pytest.mark.parametrize(
    ("seat", "key", "direction", "moves"),
    [
        ({"placed": {"building 1": 1}, "gold": 7}, "score", 1, ["resolve building 1", *["pay gold"] * 7]),
        ({"placed": {"field": 1}, "food": 0}, "score", -1, ["resolve field", "starve"]),
        ({"placed": {"hunt": 5}}, "food", 1, ["resolve hunt", *rolls(6) * 5]),
        ({"placed": {"field": 1}, "agriculture": 9}, "food", 1, ["resolve field"]),
        ({"placed": {"card 1": 1}, "wood": 1}, "gold", 1, ["resolve card 1", "pay wood", *rolls(4, 4), "pick gold"]),
        ({"placed": {"card 2": 1}, "wood": 2}, "gold", 1, ["resolve card 2", *["pay wood"] * 2, *rolls(6, 6)]),
    ],
)
def test_what_follows_from_the_widest_accepted_value_is_accepted(seat, key, direction, moves):
    start = table(seat, players=2, row=[1, 23], tops=["1 to 7"], phase="resolve")
    data = start.to_dict()
    extreme(start.game, data, key, direction)
    assert abs(data["players"][0][key]) > 1000
    state = start.game.from_dict(data)
    for move in moves:
        check_state(play(state, move))
        reload(state)
    assert direction * (player(state)[key] - data["players"][0][key]) > 0


EDITS = {"food": 300, "wood": 40, "gold": 1000, "score": -35, "people": 10, "agriculture": 10, "tools": [3, 4, 3]}


@pytest.mark.parametrize(("key", "value"), [*EDITS.items(), ("score", 400), ("cards", [36, 33, 32, 20])])
def test_ordinary_edits_are_accepted(key, value):
    state = table({key: value})
    stored = player(state)[key]
    assert sorted(stored) == sorted(value) if isinstance(value, list) else stored == value
    check_state(state)


def test_the_round_can_be_edited_at_any_node_and_changes_nothing_else():
    for state in islice(random_nodes(new(load(3)), Random(0)), 0, 200, 4):
        data = state.to_dict() | {"round": 41}
        assert state.game.from_dict(data).to_dict() == data


@pytest.mark.parametrize(
    ("seats", "edits", "message"),
    [
        ([{"food": -1}], {}, r"players\[0\].food"),
        ([{}, {"wood": 32767}], {}, r"players\[1\].wood"),
        ([{"score": -5000}], {}, r"players\[0\].score"),
        ([{"people": 11}], {}, "people"),
        ([{"agriculture": 11}], {}, "agriculture"),
        ([{"tools": [3, 1, 1]}], {}, "differ by more than 1"),
        ([{"used_tools": [1]}], {}, "not among its tools"),
        ([{"cards": [5]}, {"cards": [5]}], {}, "card 5 is in two places"),
        ([{"cards": [5], "extra_card": 5}], {}, "without the card that draws it"),
        ([{"one_use_tools": [2]}], {}, "without its card"),
        ([{"placed": {"hunt": 6}}], {}, "more people than it has"),
        ([{"placed": {"clay": 4}}] * 2, {}, "more than 7"),
        ([{"placed": {"hut": 1}}], {}, "wrong number"),
        ([{"placed": {"building 3": 1}}], {"players": 2}, "not there"),
        ([{"placed": {"hunt": 5}}], {}, "cannot move"),
        ([], {"round": 101}, "round"),
        ([], {"phase": "ended"}, "the stacks and the deck"),
        ([], {"phase": "deal card", "row": [1, 2, 3, None], "turn": 1}, "'first'"),
    ],
)
def test_an_impossible_position_is_refused_with_its_reason(seats, edits, message):
    with pytest.raises(ValueError, match=message):
        table(*seats, **edits)
