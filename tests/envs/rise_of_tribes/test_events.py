import pytest

from .crafting import (
    craft,
    drawn,
    events,
    fought,
    goods,
    hexes,
    left,
    legal,
    load,
    members,
    on_hex,
    outcomes,
    phase,
    play,
    player,
)

EVENTS = load("rise_of_tribes").components["events"]
LATE = {"abandoned village", "chieftain"}
RICH = {"food": 4, "wood": 4, "stone": 4}
SETTLED = {"events": {"settled": True}}
DOUBLES = "roll sun and sun"


def test_only_doubles_draw_an_event():
    assert outcomes(play(craft(phase="roll"), DOUBLES)) == set(EVENTS) - LATE
    assert phase(play(craft(phase="roll"), "roll sun and moon")) == "choose action"


def test_no_event_is_drawn_without_events():
    state = craft(RICH, game=load("rise_of_tribes", events=False), phase="develop")
    assert phase(play(state, "build on 7", "end turn", DOUBLES)) == "choose action"
    assert events(state, "deck") == []


def test_doubles_with_both_slots_still_full_draw_nothing():
    active = {"mild winter": {"left": 1}, "canoe": {"price": 3}}
    state = play(craft(phase="roll", active=active), DOUBLES)
    assert (phase(state), events(state)) == ("choose action", active | {"canoe": {"price": 2}})


def test_active_events_react_before_the_draw():
    state = play(craft(phase="roll", active={"mild winter": {"left": 1}, "drought": {}}), DOUBLES)
    assert outcomes(state) == set(EVENTS) - LATE - {"mild winter", "drought"}


def test_the_first_village_brings_in_the_last_two_events_once():
    assert set(events(play(craft(RICH, phase="develop"), "build on 7"), "deck")) == set(EVENTS)
    state = craft(RICH, phase="develop", events={"settled": True, "discards": ["chieftain"]})
    assert "chieftain" not in events(play(state, "build on 7"), "deck")


def test_the_discards_are_reshuffled_as_the_deck_empties():
    state = drawn("volcano", volcano=[0, 1], events={"discards": sorted(set(EVENTS) - LATE - {"volcano"})})
    assert (set(events(state, "deck")), events(state, "discards")) == (set(EVENTS) - LATE, [])


def test_discovery_rewards_the_first_member_into_a_hex_of_rivals_only():
    state = play(drawn("discovery", {7: 4, 6: 1}, {8: 1, 6: 1}), "move with blank", "move 7 east")
    assert legal(state) == {"take food", "take wood", "take stone"}
    play(state, "take stone", "move 7 east", "move 7 west", "move 7 northwest")
    assert (goods(state), events(state)) == ((0, 0, 1), {"discovery": {"food": 2, "wood": 2, "stone": 1}})


def test_discovery_ends_when_empty_and_ignores_a_hex_with_invaders():
    active = {"discovery": {"food": 0, "wood": 1, "stone": 0}, "invaders": {"hex": 6, "count": 1}}
    state = play(craft({}, {8: 1, 6: 1}, active=active), "move with sun", "move 7 west", "move 7 east")
    assert legal(state) == {"take wood"}
    assert (events(play(state, "take wood"), "discards"), phase(state)) == (["discovery"], "choose action")


def test_drought_lowers_the_limit_in_the_conflict_step_until_doubles():
    state = drawn("drought", {3: 3, 0: 5, 1: 4}, {3: 2})
    assert on_hex(state, 3) == [3, 2, 0, 0]
    play(state, "move with blank", "stop moving", "grow with blank", "stop growing")
    assert (members(state), on_hex(state, 3)) == ({0: 4, 1: 4, 3: 1}, [1, 0, 0, 0])
    assert events(play(state, "end turn", "choose hex 8", DOUBLES), "discards") == ["drought"]


def test_invaders_land_on_a_least_populated_hex():
    assert hexes(drawn("invaders")) == set(range(15)) - {7, 9, 13, 14}
    state = drawn("invaders", dict.fromkeys(range(15), 1))
    assert hexes(state) == set(range(15)) - {9, 13, 14}
    assert events(play(state, "choose hex 3")) == {"invaders": {"hex": 3, "count": 3}}


@pytest.mark.parametrize(("before", "after"), [(3, 4), (5, 5)])
def test_doubles_add_an_invader_up_to_five(before, after):
    state = play(craft(phase="roll", active={"invaders": {"hex": 3, "count": before}}), DOUBLES)
    assert events(state)["invaders"]["count"] == after


def test_invaders_block_gathering_and_building():
    state = craft({3: 1, 7: 1} | RICH, active={"invaders": {"hex": 3, "count": 3}})
    play(state, "gather with sun", "gather wood", "move with blank", "stop moving")
    assert (goods(state), hexes(state, "build")) == ((4, 6, 4), {7})


@pytest.mark.parametrize(("own", "rival", "points"), [(4, 0, 2), (3, 0, 2), (3, 5, 2), (2, 4, 0), (0, 4, 0)])
def test_the_current_player_scores_if_present_when_the_last_invader_falls(own, rival, points):
    state = fought({3: own, 0: 1}, {3: rival, 1: 1}, active={"invaders": {"hex": 3, "count": 3}})
    assert (state.scores(), events(state), events(state, "discards")) == ([points, 0, 0, 0], {}, ["invaders"])


def test_shooting_the_last_invader_can_win_before_the_next_conflict():
    tribe = {3: 5, 4: 6, "completed": ["bow"], "score": 13}
    state = play(fought(tribe, active={"invaders": {"hex": 3, "count": 1}}), "shoot invader")
    assert (state.winners(), members(state)) == ([0], {3: 5, 4: 6})


def test_mild_winter_adds_two_and_always_uses_a_token():
    assert events(drawn("mild winter", game=load("rise_of_tribes", 3))) == {"mild winter": {"left": 3}}
    state = play(craft(active={"mild winter": {"left": 1}}), "grow with blank")
    assert (left(state), events(state, "discards")) == (5, ["mild winter"])
    full = dict.fromkeys(range(4), 5)
    assert events(play(drawn("mild winter", full), "grow with blank")) == {"mild winter": {"left": 3}}


@pytest.mark.parametrize(("resource", "hex"), [("food", 0), ("wood", 5), ("stone", 10)])
def test_a_plentiful_resource_from_two_hexes(resource, hex):
    state = drawn(f"plentiful {resource}", {hex: 1, hex + 1: 1, "in_progress": ["harvest"]})
    play(state, "gather with blank", *[f"gather {resource}"] * 2, "move with blank", "stop moving")
    assert (player(state)[resource], state.view(0)["turn"]["gathered"], legal(state)) == (8, 4, {"end turn"})
    assert events(state) == {f"plentiful {resource}": {"left": 2}}


def test_a_plentiful_resource_runs_out():
    state = craft({0: 1, 5: 1, 6: 1}, active={"plentiful wood": {"left": 2}})
    play(state, "gather with sun", "gather food", "gather wood", "gather wood")
    assert (goods(state), events(state, "discards")) == ((2, 6, 0), ["plentiful wood"])


def test_shared_knowledge_sells_one_goal_a_turn_which_may_be_completed_at_once():
    assert events(drawn("shared knowledge")) == {"shared knowledge": {"left": 3}}
    active, tribe = {"shared knowledge": {"left": 2}}, {5: 1, 6: 1, 9: 1, "food": 2, "stone": 1}
    assert not legal(craft(tribe | {9: 0}, phase="develop", active=active), "learn")
    state = craft(tribe, phase="develop", active=active)
    assert legal(state, "learn") == {"learn for food", "learn for stone"}
    play(state, "learn for food", "goal foresters")
    assert (legal(state), goods(state)) == ({"complete foresters", "end turn"}, (1, 0, 1))
    state = play(craft(tribe, phase="develop", active=events(state)), "learn for stone")
    assert events(state, "discards") == ["shared knowledge"]


def test_the_mammoth_goes_to_a_least_populated_lake():
    state = drawn("mammoth", {0: 1, 1: 2, 2: 1, 3: 3, 4: 2})
    assert hexes(state) == {0, 2}
    assert events(play(state, "choose hex 2")) == {"mammoth": {"hex": 2}}


@pytest.mark.parametrize(("deed", "food", "points"), [("hunt", 6, 1), ("tame", 0, 3)])
def test_four_members_hunt_or_tame_the_mammoth_with_a_die(deed, food, points):
    active = {"mammoth": {"hex": 2}}
    assert not legal(craft({2: 3, "food": 3}, active=active), deed)
    assert not legal(craft({2: 4, "food": 2}, active=active), "tame")
    state = craft({2: 4, "food": 3}, active=active)
    queues = state.view(0)["queues"]
    play(state, f"{deed} mammoth with sun")
    assert (goods(state)[0], state.scores()[0], events(state, "discards")) == (food, points, ["mammoth"])
    assert state.view(0)["queues"] == queues
    assert legal(state) == {f"{action} with blank" for action in ("grow", "move", "gather", "lead")}


def test_the_sabertooth_bites_each_tribe_on_its_mountain():
    state = drawn("sabertooth", {13: 2}, {13: 1, "villages": [13]})
    assert hexes(state) == {10, 11, 12, 13, 14}
    assert (on_hex(play(state, "choose hex 13"), 13), player(state, 1)["villages"]) == ([1, 0, 0, 0], [])
    play(state, "hunt sabertooth with blank")
    assert (members(state), state.scores()[0], events(state, "discards")) == ({}, 1, ["sabertooth"])


def test_doubles_move_the_sabertooth_to_another_mountain_before_the_draw():
    state = play(craft(phase="roll", active={"sabertooth": {"hex": 13}}), DOUBLES)
    assert hexes(state) == {10, 11, 12, 14}
    play(state, "choose hex 14")
    assert (members(state, 2), events(state), phase(state)) == ({}, {"sabertooth": {"hex": 14}}, "draw event")
    assert not legal(play(state, "event drought"), "hunt")


def test_the_volcano_is_set_beside_two_rim_hexes_one_of_them_the_rollers_if_possible():
    assert hexes(drawn("volcano", {7: 1, 6: 1, 4: 1})) == {4, 6}
    state = drawn("volcano", {7: 1})
    assert hexes(state) == set(range(15)) - {3, 7, 8, 11}
    assert hexes(play(state, "choose hex 6")) == {2, 10}
    play(state, "choose hex 10")
    assert (events(state, "volcano"), events(state), phase(state)) == ([6, 10], {}, "choose action")
    assert "volcano" in events(state, "deck")


@pytest.mark.parametrize(("face", "losses"), [("sun", 0), ("blank", 1), ("moon", 2)])
def test_at_every_draw_each_tribe_by_the_volcano_gains_stone_and_loses_members(face, losses):
    state = drawn("volcano", {0: 1, 7: 1, "villages": [0]}, {0: 2, 1: 2}, face=face, volcano=[0, 1], current=1)
    for _ in range(losses):
        assert (state.player, hexes(state)) == (1, {0, 1})
        play(state, "choose hex 1")
    if losses:
        assert state.player == 0
        play(state, "choose hex 0")
    assert (on_hex(state, 1)[1], player(state)["villages"]) == (2 - losses, [] if losses else [0])
    assert [goods(state, seat)[2] for seat in range(4)] == [1, 1, 0, 0]
    assert (phase(state), state.player) == ("choose action", 1)


def test_hexes_by_the_volcano_may_yield_stone_instead():
    state = play(craft({2: 1, 3: 1, 6: 1}, volcano=[2, 6]), "gather with sun", "gather food")
    assert legal(state) == {f"gather {how}{what}" for how in ("", "stone instead of ") for what in ("food", "wood")}
    assert goods(play(state, "gather stone instead of food", "gather wood")) == (2, 2, 2)


@pytest.mark.parametrize(("item", "resource"), [("altar", "food"), ("canoe", "wood"), ("walls", "stone")])
def test_an_item_gets_cheaper_with_doubles_and_is_gone_when_bought(item, resource):
    assert events(drawn(item)) == {item: {"price": 3}}
    assert events(play(craft(phase="roll", active={item: {"price": 3}}), DOUBLES)) == {item: {"price": 2}}
    assert events(play(craft(phase="roll", active={item: {"price": 1}}), DOUBLES), "discards") == [item]
    assert not legal(craft(RICH | {resource: 1}, phase="develop", active={item: {"price": 2}}), "buy")
    state = play(craft({resource: 2}, phase="develop", active={item: {"price": 2}}), f"buy {item}")
    assert (player(state)["items"], goods(state), events(state)) == ([item], (0, 0, 0), {})
    assert item not in events(state, "deck") + events(state, "discards")


@pytest.mark.parametrize(("offering", "rest"), [("4 food", (4, 1, 3)), ("1 of each", (7, 0, 2))])
def test_the_altar_gives_a_point_once_a_turn(offering, rest):
    tribe = {6: 1, 7: 1, "villages": [6], "items": ["altar"], "food": 8, "wood": 1, "stone": 3}
    assert not legal(craft(tribe | {"items": []}, phase="develop"), "offer")
    state = craft(tribe, phase="develop")
    assert legal(state, "offer") == {"offer 4 food", "offer 1 of each"}
    assert hexes(play(state, f"offer {offering}")) == {6, 7}
    play(state, "choose hex 6")
    assert (goods(state), state.scores()[0], members(state), player(state)["villages"]) == (rest, 1, {7: 1}, [])
    assert not legal(state, "offer")


def test_the_canoe_crosses_a_run_of_lakes_as_one_move():
    assert not legal(play(craft({6: 3}), "move with blank"), "canoe")
    state = play(craft({6: 4, 12: 1, "items": ["canoe"]}), "move with blank")
    assert legal(state, "canoe") == {"canoe from 6"}
    assert hexes(play(state, "canoe from 6")) == {0, 1, 4, 5, 8}
    assert (members(play(state, "choose hex 5")), left(state)) == ({5: 1, 6: 3, 12: 1}, 3)
    assert legal(state, "canoe") == {"canoe from 6"}


def test_the_abandoned_village_is_offered_in_turn_order_on_controlled_hexes():
    tribes = {0: 1, 1: 1} | RICH, {1: 1, 2: 1} | RICH, {"food": 4, "wood": 4}, RICH
    state = drawn("abandoned village", *tribes, current=1, **SETTLED)
    assert (state.player, legal(state)) == (1, {"build on 2", "decline"})
    assert (play(state, "build on 2").player, legal(state)) == (2, {"decline"})
    assert (play(state, "decline", "decline").player, legal(state)) == (0, {"build on 0", "decline"})
    play(state, "build on 0")
    assert (goods(state), player(state)["villages"], player(state, 1)["villages"]) == ((3, 3, 3), [0], [2])
    assert (state.player, phase(state), events(state, "discards")) == (1, "choose action", ["abandoned village"])


def test_the_chieftain_goes_to_the_last_bidder_who_hands_the_bid_out_clockwise():
    state = drawn("chieftain", {"food": 3}, {}, {"wood": 3, "stone": 1}, RICH, **SETTLED)
    assert legal(play(state, "bid")) == {"drop out"}
    play(state, "drop out", "bid", "drop out", "bid", "bid")
    assert (state.player, legal(state)) == (0, {"drop out"})
    assert (play(state, "drop out").player, legal(state)) == (2, {"give wood", "give stone"})
    play(state, "give wood", "give stone", "give wood", "give wood")
    assert [goods(state, seat) for seat in range(4)] == [(3, 0, 1), (0, 1, 0), (0, 0, 0), (4, 6, 4)]
    assert (state.scores(), state.player, events(state, "discards")) == ([0, 0, 1, 0], 0, ["chieftain"])


def test_a_bid_of_five_scores_two_and_can_win_off_turn():
    state = drawn("chieftain", RICH, RICH | {"score": 13}, RICH, **SETTLED)
    play(state, "bid", "bid", "bid", "drop out", "bid", "bid", "drop out", "drop out")
    assert (state.winners(), state.scores()) == ([1], [0, 15, 0, 0])


def test_bids_stop_at_ten():
    state = drawn("chieftain", RICH, RICH, game=load("rise_of_tribes", 2), **SETTLED)
    assert legal(play(state, *["bid"] * 10)) == {"drop out"}


def test_the_chieftain_is_shuffled_back_if_nobody_bids():
    state = play(drawn("chieftain", {}, {}, {}, RICH, **SETTLED), *["drop out"] * 3)
    assert play(state.copy(), "bid").scores() == [0, 0, 0, 1]
    assert ("chieftain" in events(play(state, "drop out"), "deck"), phase(state)) == (True, "choose action")
