"""The queues and the four actions."""

from itertools import product

import pytest

from .crafting import craft, goods, hexes, left, legal, load, members, outcomes, phase, play, player

FACES = ("sun", "moon", "blank")
BOARD = {"grow": (2, 3, 4), "move": (2, 4, 6), "gather": (1, 2, 3), "lead": (1, 2, 3)}
DECK = load("rise_of_tribes").components["deck"]


@pytest.mark.parametrize(("face", "grown"), [("sun", 4), ("moon", 2), ("blank", 3)])
def test_a_die_placed_on_the_opening_queue(face, grown):
    state = play(craft(dice=[face, face]), f"grow with {face}", *["grow on 7"] * grown)
    assert (members(state), phase(state)) == ({7: 2 + grown}, "choose action")
    assert state.view(0)["queues"]["grow"] == [face, "sun", "moon"]


@pytest.mark.parametrize("action", BOARD)
def test_strength_is_read_from_the_three_dice_then_in_the_queue(action):
    for face, *queue in product(FACES, FACES, FACES, ["sun", "moon"]):
        state = play(craft({0: 3, 1: 3, 2: 3}, dice=[face], queues={action: queue}), f"{action} with {face}")
        three = [face, *queue[:2]]
        assert left(state) == BOARD[action][2 if three.count("sun") > 1 else 0 if three.count("moon") > 1 else 1]


def test_both_dice_are_used_on_different_actions():
    state = craft()
    assert legal(state) == {f"{action} with {face}" for action in BOARD for face in ("sun", "blank")}
    play(state, "move with sun", "stop moving")
    assert legal(state) == {"grow with blank", "gather with blank", "lead with blank"}
    assert phase(play(state, "grow with blank", "stop growing")) == "develop"


def test_growth_spreads_over_occupied_hexes_and_may_be_partial():
    state = play(craft({0: 1, 9: 1}), "grow with sun")
    assert hexes(state, "grow on") == {0, 9}
    assert members(play(state, "grow on 0", "grow on 9", "grow on 9", "stop growing")) == {0: 2, 9: 3}


def test_growth_ends_with_the_supply():
    state = play(craft({0: 5, 1: 5, 2: 5, 3: 4}), "grow with sun", "grow on 3")
    assert (phase(state), player(state)["supply"]) == ("choose action", 0)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_members_move_to_every_neighbour_and_nowhere_else(players):
    game = load("rise_of_tribes", players)
    for origin, hex in enumerate(game.components["hexes"]):
        state = play(craft({origin: 1}, game=game), "move with sun")
        ways = {f"move {origin} {way}": target for way, target in hex["steps"].items() if target is not None}
        assert legal(state) == {*ways, "stop moving"}
        for name, target in ways.items():
            moved = state.copy()
            moved.step(name)
            assert members(moved) == {target: 1}


def test_a_member_moves_once_but_others_in_its_new_hex_can():
    state = play(craft({7: 1, 8: 1, 0: 1}), "move with sun", "move 7 east")
    assert not legal(state, "move 7")
    play(state, "move 8 east")
    assert members(state) == {0: 1, 8: 1, 9: 1}
    assert not legal(state, "move 8") | legal(state, "move 9")


def test_new_members_may_move_and_a_hex_may_be_overfull_until_step_4():
    state = play(craft({7: 3}), "grow with sun", *["grow on 7"] * 4, "move with blank", *["move 7 east"] * 4)
    assert (members(state), phase(state)) == ({7: 3, 8: 4}, "develop")


def test_a_village_falls_only_if_the_whole_move_leaves_it_empty():
    state = play(craft({6: 1, 7: 1, "villages": [7]}), "move with sun", "move 7 east")
    assert player(play(state.copy(), "stop moving"))["villages"] == []
    assert player(play(state, "move 6 east"))["villages"] == [7]


@pytest.mark.parametrize(("second", "gathered"), [("food", (4, 0, 0)), ("wood", (2, 2, 0))])
def test_two_hexes_from_two_lakes_and_a_forest(second, gathered):
    state = play(craft({0: 1, 1: 1, 7: 1}), "gather with blank", "gather food")
    assert legal(state) == {"gather food", "gather wood"}
    assert (goods(play(state, f"gather {second}")), phase(state)) == (gathered, "choose action")


def test_a_hex_is_gathered_once_even_if_shared():
    state = play(craft({0: 4, 1: 1, 9: 1, 13: 1}), "gather with sun", "gather stone")
    assert legal(state) == {"gather food", "gather wood"}


def test_gathering_every_hex_takes_no_decision():
    state = craft({0: 1, 7: 1, 10: 1}).copy(auto_forced=True)
    assert (goods(play(state, "gather with sun")), phase(state)) == ((2, 2, 2), "choose action")


def test_lead_draws_evenly_from_the_deck():
    state = play(craft(), "lead with blank", "goal oxen")
    assert dict(state.chance_outcomes()) == {
        f"goal {name}".replace("_", " "): 1 / 14 for name in DECK if name != "oxen"
    }
    assert (player(play(state, "goal bow"))["in_progress"], phase(state)) == (["bow", "oxen"], "choose action")


def test_one_goal_is_recycled_for_each_village_before_any_is_drawn():
    tribe = {6: 1, 7: 1, "villages": [6, 7], "in_progress": ["bow", "oxen", "harvest"]}
    state = play(craft(tribe), "lead with blank")
    assert legal(state) == {"recycle bow", "recycle oxen", "recycle harvest", "draw goals"}
    assert left(play(state.copy(), "draw goals")) == 2
    assert left(play(state.copy(), "recycle bow", "draw goals")) == 3
    assert (left(play(state, "recycle bow", "recycle oxen")), phase(state)) == (4, "draw goal")
    assert phase(play(craft(tribe | {"villages": []}), "lead with blank")) == "draw goal"


def test_a_recycled_goal_is_not_drawn_while_a_card_above_it_remains():
    hand = [name for name in DECK if name not in ("oxen", "medicine", "victors")]
    state = craft({7: 1, "villages": [7], "in_progress": hand, "under_deck": [["victors"]]})
    assert outcomes(play(state, "lead with sun", "recycle bow")) == {"oxen", "medicine"}
    assert outcomes(play(state, "goal oxen")) == {"medicine"}
    assert outcomes(play(state, "goal medicine")) == {"victors"}
    assert outcomes(play(state, "goal victors")) == {"bow"}


def test_a_short_deck_gives_what_it_has():
    assert phase(play(craft({"in_progress": DECK[1:]}), "lead with sun", "goal bow")) == "choose action"
    assert phase(play(craft({"in_progress": DECK}), "lead with sun")) == "choose action"


@pytest.mark.parametrize("action", ["grow", "move", "gather"])
def test_a_tribe_that_is_wiped_out_in_its_own_turn_still_places_its_dice(action):
    state = play(craft({0: 0}), f"{action} with sun")
    assert (phase(state), state.view(0)["queues"][action]) == ("choose action", ["sun", "sun", "moon"])
