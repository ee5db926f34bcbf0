"""Gathering, tools and the village."""

from itertools import pairwise, permutations

import pytest

from .crafting import feeding, holds, legal, outcomes, phase, play, player, resolving, rolls, table
from .printed import TOOL_LADDER, WORTH

YIELDS = {"hunt": "food", "forest": "wood", "clay": "brick", "quarry": "stone", "river": "gold"}


@pytest.mark.parametrize("order", list(permutations(["field", "hut", "toolmaker"])))
def test_a_seat_resolves_all_its_spots_in_any_order_before_the_next(order):
    state = resolving({"placed": {"field": 1, "hut": 2, "toolmaker": 1}}, {"placed": {"clay": 1}})
    for done, spot in enumerate(order):
        assert (state.player, legal(state)) == (0, {f"resolve {left}" for left in order[done:]})
        play(state, f"resolve {spot}")
    assert holds(state, "agriculture", "people", "tools", "placed") == (1, 6, [1, 0, 0], {})
    assert (state.player, legal(state)) == (1, {"resolve clay"})


def test_the_starting_player_resolves_first():
    state = play(table(players=3, first=2, turn=2), *["place 5 hunt"] * 3)
    for seat in (2, 0, 1):
        assert state.player == seat
        play(state, "resolve hunt", *rolls(1, 1, 1, 1, 1))


@pytest.mark.parametrize(("spot", "good"), YIELDS.items())
@pytest.mark.parametrize("faces", [(1,), (6,), (5, 6), (6, 6), (2, 3, 4, 5, 5), (6,) * 7])
def test_each_person_rolls_a_die_and_yields_round_down(spot, good, faces):
    state = play(resolving({"people": 7, "food": 0, "placed": {spot: len(faces)}}), f"resolve {spot}")
    assert outcomes(state) == pytest.approx(dict.fromkeys(rolls(1, 2, 3, 4, 5, 6), 1 / 6))
    play(state, *rolls(*faces))
    assert holds(state, *WORTH) == tuple(sum(faces) // WORTH[good] * (other == good) for other in WORTH)
    assert state.player == 3


@pytest.mark.parametrize(("tools", "food"), [([], 5), (["use tool 1"], 6)])
def test_a_hunt_of_11_with_a_1_tool(tools, food):
    state = play(resolving({"food": 0, "tools": [1, 0, 0], "placed": {"hunt": 2}}), "resolve hunt", *rolls(5, 6))
    assert legal(state) == {"use tool 1", "collect"}
    assert player(play(state, *tools, "collect"))["food"] == food


@pytest.mark.parametrize(("tools", "bricks"), [([], 3), (["use tool 2"], 3), (["use tool 1", "use tool 2"], 4)])
def test_clay_of_13_with_unused_tools_of_3(tools, bricks):
    state = resolving({"tools": [2, 2, 1], "used_tools": [2], "placed": {"clay": 3}})
    play(state, "resolve clay", *rolls(6, 4, 3), *tools)
    assert ("use tool 2" in legal(state)) == (not tools)
    assert player(play(state, "collect"))["brick"] == bricks


def test_a_tool_spent_on_the_hunt_is_no_help_at_the_river():
    state = resolving({"tools": [1, 0, 0], "placed": {"hunt": 1, "river": 1}})
    play(state, "resolve hunt", "roll 1", "use tool 1", "collect", "resolve river", "roll 5")
    assert (player(state)["gold"], state.player) == (0, 3)


def test_a_one_use_tool_combines_with_others_and_does_not_return():
    seat = {"tools": [1, 1, 0], "cards": [34], "one_use_tools": [3], "placed": {"river": 1}}
    state = play(table(seat, phase="resolve"), "resolve river", "roll 1")
    play(state, "use tool 1", "use one-use tool 3", "use tool 1")
    assert (legal(state), state.to_dict()["pending"]["total"]) == ({"collect"}, 6)
    play(state, "collect")
    assert state.to_dict()["round"] == 2
    assert holds(state, "gold", "tools", "used_tools", "one_use_tools") == (1, [1, 1, 0], [], [])


def test_the_best_possible_roll():
    seat = {"people": 10, "food": 0, "tools": [4, 4, 4], "cards": [33, 34, 35], "one_use_tools": [2, 3, 4]}
    state = play(resolving(seat | {"placed": {"hunt": 10}}), "resolve hunt", *rolls(6) * 10, *["use tool 4"] * 3)
    play(state, *(f"use one-use tool {value}" for value in (2, 3, 4)), "collect")
    assert player(state)["food"] == 40


@pytest.mark.parametrize(("before", "after"), [*pairwise(TOOL_LADDER), ((4, 4, 4), (4, 4, 4))])
def test_tools_grow_and_can_be_used_at_once(before, after):
    state = resolving({"tools": before, "placed": {"toolmaker": 1, "hunt": 1}})
    play(state, "resolve toolmaker")
    assert holds(state, "tools", "used_tools") == (list(after), [])
    play(state, "resolve hunt", "roll 1", *(f"use tool {value}" for value in after if value))
    assert (legal(state), state.to_dict()["pending"]["total"]) == ({"collect"}, 1 + sum(after))


@pytest.mark.parametrize("tiles", TOOL_LADDER)
def test_used_tools_return_next_round(tiles):
    state = feeding({"tools": tiles, "used_tools": [tile for tile in tiles if tile]})
    assert holds(state, "tools", "used_tools") == (list(tiles), [])


@pytest.mark.parametrize(
    ("tiles", "used", "used_after"),
    [
        ([1, 0, 0], [1], [1]),
        ([1, 1, 1], [1, 1], [1, 1]),
        ([1, 1, 1], [1, 1, 1], [2, 1, 1]),
        ([2, 2, 1], [1], [2]),
        ([3, 2, 2], [3, 2], [3, 2]),
    ],
)
def test_an_upgrade_prefers_an_unused_tile_and_a_used_one_stays_used(tiles, used, used_after):
    state = play(resolving({"tools": tiles, "used_tools": used, "placed": {"toolmaker": 1}}), "resolve toolmaker")
    assert player(state)["used_tools"] == used_after


@pytest.mark.parametrize("spot", ["field", "hut", "toolmaker"])
def test_a_spot_at_its_limit_may_be_taken_to_no_effect(spot):
    seat = {"people": 10, "agriculture": 10, "tools": [4, 4, 4]}
    assert f"place {spot}" in legal(table(seat))
    state = play(resolving(seat | {"placed": {spot: 1 + (spot == "hut")}}), f"resolve {spot}")
    assert holds(state, *seat) == tuple(seat.values())
    assert phase(state) == "resolve"


def test_the_observation_shows_what_a_roll_lacks_for_one_more():
    def short_by(state):
        entries = zip(state.game.observation_names, state.observation(0), strict=True)
        return [name for name, value in entries if value and name.startswith("short_by")]

    state = resolving({"tools": [2, 2, 1], "placed": {"clay": 3, "field": 1}})
    assert short_by(play(state, "resolve clay", *rolls(6, 4, 3))) == ["short_by.3"]
    assert short_by(play(state, "use tool 2")) == ["short_by.1"]
    assert short_by(play(state, "use tool 1")) == ["short_by.4"]
    assert short_by(play(state, "collect")) == []
