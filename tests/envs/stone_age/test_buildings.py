"""The 28 buildings."""

from collections import Counter

import pytest

from .crafting import holds, legal, load, offer, outcomes, payments, phase, play, player, stock
from .printed import BUILDING_COPIES, FIXED_BUILDINGS, KINDS_BUILDINGS, LETTERS, RESOURCES, WORTH


def test_the_buildings_add_up():
    buildings = load().components["buildings"]
    assert Counter(building["name"] for building in buildings) == BUILDING_COPIES
    points = [sum(WORTH[good] * count for good, count in building["cost"].items()) for building in buildings]
    assert (len(points), sum(map(bool, points)), sum(points)) == (28, 17, 222)


@pytest.mark.parametrize("name", FIXED_BUILDINGS)
def test_a_fixed_building_takes_its_cost(name):
    state = offer(name, stock(name + "WBSG"))
    assert legal(state) == {"build", "decline"}
    play(state, "build")
    assert holds(state, "score", "buildings", *RESOURCES) == (FIXED_BUILDINGS[name][1], 1, 1, 1, 1, 1)
    assert "build" in legal(offer(name, stock(name)))
    for letter in set(name):
        short = dict.fromkeys(RESOURCES, 9) | {LETTERS[letter]: name.count(letter) - 1}
        assert legal(offer(name, short)) == {"decline"}


@pytest.mark.parametrize("name", KINDS_BUILDINGS)
def test_a_building_of_so_many_kinds_scores_what_was_paid(name):
    count, kinds = KINDS_BUILDINGS[name]
    letters = "GSBW"[:kinds].ljust(count, "G")
    state = play(offer(name, stock(letters)), *payments(letters))
    assert holds(state, "score", "buildings") == (sum(WORTH[LETTERS[letter]] for letter in letters), 1)


def test_4_of_2_kinds():
    assert player(play(offer("4 of 2 kinds", stock("WBBB")), *payments("WBBB")))["score"] == 15
    assert legal(offer("4 of 2 kinds", stock("WWWW"))) == {"decline"}
    assert legal(offer("4 of 2 kinds", stock("WWBS"))) == {"decline"}


def test_1_to_7():
    assert player(play(offer("1 to 7", stock("WW")), "pay wood", "build"))["score"] == 3
    state = play(offer("1 to 7", stock("BBBBWWWW")), *payments("BBBBWWW"))
    assert holds(state, "score", "wood", "buildings") == (25, 1, 1)
    assert legal(offer("1 to 7", {})) == {"decline"}


def test_a_declined_building_stays():
    state = play(offer("WWB", stock("WWB")), "decline")
    assert holds(state, "score", "wood", "buildings") == (0, 2, 0)
    assert state.to_dict()["stacks"][0] == {"top": "WWB", "height": 7}


def test_a_bought_building_shows_the_next_at_once():
    state = play(offer("WBS", stock("WBS")), "build")
    gone = Counter(["WBS", *(stack["top"] for stack in state.to_dict()["stacks"][1:])])
    left = Counter(BUILDING_COPIES) - gone
    assert outcomes(state) == pytest.approx({f"building {name}": copies / 24 for name, copies in left.items()})
    play(state, "building WBS")
    assert (phase(state), state.to_dict()["stacks"][0]) == ("resolve", {"top": "WBS", "height": 6})
