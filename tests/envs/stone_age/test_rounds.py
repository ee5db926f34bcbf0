"""Feeding, the change of round, the end and the final scores."""

import numpy as np
import pytest

from .crafting import feeding, holds, legal, load, payments, phase, play, player, rolls, stock, table
from .printed import GOODS


def test_refusing_to_pay_costs_all_food_and_10_points():
    state = feeding({"food": 2, "wood": 3})
    assert legal(state) == {"pay wood", "starve"}
    assert holds(play(state, "starve"), "food", "wood", "score") == (0, 3, -10)


def test_the_whole_gap_is_covered_or_none_of_it():
    assert legal(feeding({"food": 2, "gold": 2})) == {"starve"}
    state = play(feeding({"food": 2, "wood": 2, "gold": 2}), *payments("WGW"))
    assert holds(state, "food", "wood", "gold", "score") == (0, 0, 1, 0)


@pytest.mark.parametrize(("food", "agriculture", "left"), [(0, 7, 2), (12, 0, 7), (2, 3, 0)])
def test_fields_feed_and_their_surplus_is_kept(food, agriculture, left):
    state = feeding({"food": food, "agriculture": agriculture})
    assert (holds(state, "food", "score"), phase(state)) == ((left, 0), "place")


def test_the_newborn_eat_and_a_new_field_feeds():
    assert player(play(table({"placed": {"hut": 2}}, phase="resolve"), "resolve hut"))["food"] == 6
    assert player(play(table({"placed": {"field": 1}}, phase="resolve"), "resolve field"))["food"] == 8


def test_tribes_are_fed_once_each_from_the_starting_player():
    state = table({"food": 0}, {}, {"food": 0, "placed": {"field": 1}}, {}, phase="resolve", first=2, turn=2)
    assert play(state, "resolve field").player == 2
    assert play(state, "starve").player == 0
    play(state, "starve")
    assert [holds(state, "food", "score", seat=seat) for seat in range(4)] == [(0, -10), (7, 0), (0, -10), (7, 0)]


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_start_passes_clockwise(players):
    state = table(players=players)
    for finished in range(players + 1):
        assert (state.to_dict()["round"], state.player) == (finished + 1, finished % players)
        play(state, *["place 5 hunt"] * players, *["resolve hunt", *rolls(2) * 5] * players)


def buy_the_middle_cards(**edits):
    seat = {"wood": 5, "placed": {"card 2": 1, "card 3": 1}}
    state = table(seat, row=[11, 12, 13, 14], phase="resolve", **edits)
    play(state, "resolve card 2", *payments("WW"))
    assert state.to_dict()["row"] == [11, None, 13, 14]
    return play(state, "resolve card 3", *payments("WWW"))


def test_cards_slide_to_the_cheap_end():
    state = play(buy_the_middle_cards(), "card 30", "card 5")
    assert (state.to_dict()["row"], phase(state)) == ([11, 14, 30, 5], "place")


def test_the_game_ends_when_the_deck_cannot_fill_the_gaps():
    assert phase(play(buy_the_middle_cards(deck=[1, 2]), "card 1", "card 2")) == "place"
    state = buy_the_middle_cards(deck=[1])
    assert (state.terminated, state.truncated, state.legal_actions()) == (True, False, [])
    assert player(state, 1)["food"] == 7


@pytest.mark.parametrize("max_rounds", [1, 100])
@pytest.mark.parametrize("players", [2, 3, 4])
def test_an_empty_stack_ends_the_game_after_the_round_and_its_feeding(players, max_rounds):
    state = table(
        stock("WWB") | {"placed": {f"building {players}": 1}},
        {"food": 0, "placed": {"field": 1}},
        players=players,
        tops=["1 to 7"] * (players - 1) + ["WWB"],
        heights=[7] * (players - 1) + [1],
        phase="resolve",
        options={"max_rounds": max_rounds},
    )
    play(state, f"resolve building {players}", "build", "resolve field", "starve")
    assert (state.terminated, state.truncated) == (True, False)
    assert (state.scores(), state.winners()) == ([10, -10, 0, 0][:players], [0])


def test_the_game_is_cut_short_after_100_rounds():
    assert phase(feeding({}, round=99)) == "place"
    state = feeding({"score": 9}, round=100)
    assert (state.terminated, state.truncated, state.winners(), state.returns()) == (False, True, [], [0] * 4)


def test_final_scoring_of_114():
    symbols = [3, 1, 4, 12, 26, 13, 11, 14]
    farmer, shamans, builders, tool_makers = [7], [20, 22, 24], [6, 28], [9]
    seat = {"cards": symbols + farmer + shamans + builders + tool_makers}
    seat |= {"agriculture": 6, "people": 7, "buildings": 5, "tools": [2, 1, 1]}
    assert table(seat, heights=[2, 7, 7, 7]).scores()[0] == 114


def test_resources_score_1_each_and_food_nothing():
    assert table(stock("WWBSGGG") | {"food": 50, "score": 20}).scores() == [27, 0, 0, 0]


def test_tool_makers_do_not_count_one_use_tools():
    assert table({"cards": [33], "one_use_tools": [4], "tools": [1, 1, 0]}).scores()[0] == 2


def finish(*seats):
    state = table(*seats[:-1], seats[-1] | {"placed": {"card 1": 1}}, players=len(seats), phase="resolve", turn=1)
    data = state.to_dict()
    data["players"][0]["buildings"] = 7
    data["stacks"][0] = {"top": None, "height": 0}
    data["built"] = ["WBS", "WBS", "WBG", "WBG", "WSG", "WSG", "BSG"]
    return play(state.game.from_dict(data), "resolve card 1", "decline")


@pytest.mark.parametrize(
    ("first", "second", "winners"),
    [
        ({"agriculture": 5, "tools": [1, 1, 0], "people": 6}, {"agriculture": 3, "tools": [2, 2, 2]}, [1]),
        ({"score": 1}, {"agriculture": 10, "tools": [4, 4, 4], "people": 10}, [0]),
        ({"score": -1, "people": 10}, {"score": -1}, [0]),
        ({"agriculture": 1}, {"people": 6}, [0, 1]),
        ({"cards": [33], "one_use_tools": [4]}, {"food": 99}, [0, 1]),
    ],
)
def test_ties(first, second, winners):
    state = finish(first, second)
    assert state.winners() == winners
    assert state.returns() == {(0,): [1, -1], (1,): [-1, 1], (0, 1): [0, 0]}[tuple(winners)]


def wide_value(state, name):
    named = dict(zip(state.game.observation_names, state.observation(0).tolist(), strict=True))
    return int.from_bytes(bytes([named[f"{name}.low_byte"], named[f"{name}.high_byte"]]), "little", signed=True)


def test_hoarding_for_500_rounds_wraps_nothing():
    game = load(2, max_rounds=500)
    hunter, cutter = {"people": 10, "agriculture": 10, "tools": [4, 4, 4]}, {"people": 7, "food": 0}
    state = table(hunter, cutter, players=2, options={"max_rounds": 500})
    places = ["place 10 hunt", "place 7 forest"]
    turns = [["resolve hunt", *rolls(6) * 10, *["use tool 4"] * 3, "collect"], ["resolve forest", *rolls(6) * 7]]
    for finished in range(500):
        order = (finished % 2, 1 - finished % 2)
        play(state, *(places[seat] for seat in order), *turns[order[0]], *turns[order[1]], "starve")

    assert state.truncated
    assert holds(state, *GOODS) == (12 + 500 * 36, 0, 0, 0, 0)
    assert holds(state, "wood", "score", seat=1) == (500 * 14, -5000)
    assert state.scores() == [0, 2000]
    assert game.from_dict(state.to_dict()).key() == state.key()
    shown = {"players.0.goods.food": 18012, "players.1.goods.wood": 7000, "players.1.score": -5000, "round": 500}
    assert {name: wide_value(state, name) for name in shown} == shown
    names = [name.removesuffix(".low_byte") for name in game.observation_names if not name.endswith(".high_byte")]
    encoded = dict(zip(names, game.encode(state.observation(0)), strict=True))
    np.testing.assert_allclose([encoded["players.0.goods.food"], encoded["players.1.score"]], [1801.2, -50], 1e-6)
