import pytest

from .crafting import craft, fought, goods, left, legal, load, phase, play, player

DEVELOPMENTS = {
    "bow": ((0, 2, 1), 1),
    "pottery": ((0, 1, 2), 1),
    "basketry": ((1, 2, 0), 1),
    "oxen": ((3, 0, 0), 1),
    "medicine": ((2, 0, 1), 1),
    "cave_painting": ((1, 1, 2), 1),
}
# Points, members that meet it, and members that fall just short. Rivals stand on hexes 9, 13 and 14.
POSITIONS = {
    "heartland": (2, {5: 1, 9: 2, 12: 1}, {5: 1, 9: 1, 12: 1, 0: 1, 1: 1}),
    "fishers": (2, {0: 1, 2: 1, 4: 1}, {0: 3, 2: 1, 5: 1}),
    "foresters": (2, {5: 1, 6: 1, 9: 1}, {5: 3, 6: 1, 10: 1}),
    "climbers": (2, {10: 1, 13: 1, 14: 1}, {10: 3, 13: 1, 0: 1}),
    "homeland": (3, dict.fromkeys((0, 1, 5, 6, 10, 11), 1), {0: 1, 1: 1, 5: 1, 9: 4, 10: 1, 11: 1}),
    "explorers": (3, dict.fromkeys(range(6, 15), 1), dict.fromkeys(range(8), 2)),
}
DEEDS = ("harvest", "victors", "raiders")


def holding(goal):
    return {"in_progress": [goal]}


def offers(state):
    assert phase(state) == "develop"
    return bool(legal(state, "complete"))


def test_every_shipped_goal_is_covered_here():
    assert set(load("rise_of_tribes").components["deck"]) == {*DEVELOPMENTS, *POSITIONS, *DEEDS}


@pytest.mark.parametrize("goal", DEVELOPMENTS)
def test_a_development_is_bought_for_its_cost(goal):
    cost, points = DEVELOPMENTS[goal]
    stock = dict(zip(("food", "wood", "stone"), cost, strict=True))
    for resource in filter(stock.get, stock):
        assert not offers(craft(holding(goal) | stock | {resource: stock[resource] - 1}, phase="develop"))
    assert not offers(craft(stock, phase="develop"))
    state = play(craft(holding(goal) | stock, phase="develop"), f"complete {goal}".replace("_", " "))
    assert (goods(state), state.scores()[0], player(state)["completed"]) == ((0, 0, 0), points, [goal])


@pytest.mark.parametrize(
    ("goal", "action", "power"), [("oxen", "move", 6), ("medicine", "grow", 4), ("cave_painting", "lead", 3)]
)
def test_a_development_strengthens_its_action_once_completed(goal, action, power):
    assert left(play(craft({0: 4, 1: 4, "completed": [goal]}), f"{action} with blank")) == power
    assert left(play(craft({0: 4, 1: 4} | holding(goal)), f"{action} with blank")) < power


def test_basketry_adds_to_the_hex_chosen_first():
    state = play(craft({0: 1, 7: 1, "completed": ["basketry"]}), "gather with blank")
    assert goods(play(state.copy(), "gather food", "gather wood")) == (3, 2, 0)
    assert goods(play(state, "gather wood", "gather food")) == (2, 3, 0)


@pytest.mark.parametrize(("action", "food"), [("gather with sun", 1), ("gather with blank", 0), ("grow with sun", 0)])
def test_pottery_feeds_on_a_rivals_sunny_harvest(action, food):
    state = play(craft({"completed": ["pottery"]}, {}, {"completed": ["pottery"]}), action)
    assert [goods(state, seat)[0] for seat in range(4)] == [0, 0, food, 0]


@pytest.mark.parametrize(("players", "cards"), [(2, 14), (3, 15)])
def test_pottery_is_left_out_with_two_players(players, cards):
    draws = dict(play(craft(game=load("rise_of_tribes", players)), "lead with sun").chance_outcomes())
    assert (len(draws), "goal pottery" in draws) == (cards, players > 2)


@pytest.mark.parametrize("goal", POSITIONS)
def test_an_achievement_of_position(goal):
    points, enough, short = POSITIONS[goal]
    assert not offers(craft(holding(goal) | short, phase="develop"))
    state = craft(holding(goal) | enough, phase="develop")
    assert legal(state) == {f"complete {goal}", "end turn"}
    assert play(state, f"complete {goal}").scores()[0] == points
    assert legal(state) == {"end turn"}


def test_majority_is_more_than_all_others_together_invaders_included():
    tribe = holding("heartland") | {0: 2, 1: 1, 4: 1}
    assert offers(craft(tribe, {0: 1}, phase="develop"))
    assert not offers(craft(tribe, {0: 1}, {0: 1}, phase="develop"))
    assert not offers(craft(tribe, {0: 1}, phase="develop", active={"invaders": {"hex": 0, "count": 1}}))


def test_positions_count_as_they_stand_after_conflict():
    assert not offers(fought(holding("fishers") | {0: 1, 1: 1, 2: 1}, {2: 5}))


def test_harvest_counts_in_its_own_turn_only():
    state = craft(holding("harvest") | {0: 1, 1: 1, 2: 1})
    short = play(state.copy(), "gather with blank", *["gather food"] * 2, "move with sun", "stop moving")
    assert not offers(short)
    play(state, "gather with sun", *["gather food"] * 3, "move with blank", "stop moving")
    assert play(state.copy(), "complete harvest").scores()[0] == 2
    assert play(state, "end turn").view(0)["turn"]["gathered"] == 0


def test_victors_must_survive_two_conflicts_with_rivals():
    tribe = holding("victors") | {0: 4, 3: 4}
    assert play(fought(tribe, {0: 2}, {3: 3}), "complete victors").scores()[0] == 3
    assert not offers(fought(tribe, {0: 2, 3: 4}))
    assert not offers(fought(tribe | {3: 6}, {0: 2}))
    assert not offers(fought(tribe, {0: 2}, active={"invaders": {"hex": 3, "count": 3}}))
    archers = tribe | {3: 5, "completed": ["bow"]}
    assert offers(play(fought(archers, {0: 2, 3: 1}), "shoot rival 1", "shoot rival 1"))


def test_raiders_must_take_part_in_destroying_a_rivals_village():
    village = {3: 3, "villages": [3]}
    assert play(fought(holding("raiders") | {3: 3}, village), "complete raiders").scores()[0] == 4
    assert not offers(fought(holding("raiders") | {3: 2}, village | {3: 4}))
    assert not offers(fought(holding("raiders") | village, {3: 3}))
    assert not offers(fought(holding("raiders") | {0: 1}, village, {3: 3}))


def test_the_fifteenth_point_ends_the_game_at_once():
    tribe = {0: 1, 1: 1, 3: 1, "score": 13, "in_progress": ["heartland", "fishers"]}
    state = play(craft(tribe, phase="develop"), "complete fishers")
    assert (state.winners(), state.scores()[0]) == ([0], 15)
