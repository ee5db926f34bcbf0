from itertools import product

import pytest

from .crafting import before_conflict, events, fought, legal, members, on_hex, phase, play, player

BOW = {"completed": ["bow"]}
WALLED = {"items": ["walls"], "villages": [3]}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([4, 2, 0, 0], [2, 0, 0, 0]),
        ([3, 3, 0, 0], [0, 0, 0, 0]),
        ([4, 3, 1, 0], [1, 0, 0, 0]),
        ([7, 0, 0, 0], [5, 0, 0, 0]),
        ([9, 1, 0, 0], [5, 0, 0, 0]),
        ([0, 2, 0, 4], [0, 0, 0, 2]),
        ([3, 2, 0, 0], [3, 2, 0, 0]),
    ],
)
def test_who_is_left(before, after):
    assert on_hex(fought(*({3: count, 10 + seat: 1} for seat, count in enumerate(before))), 3) == after


def test_conflicts_match_removing_members_one_at_a_time():
    for sides in product((0, 1, 3, 4), (0, 2, 3, 7), (0, 1, 4), (0, 3)):
        *tribes, invaders = expected = list(sides)
        active = {"invaders": {"hex": 3, "count": invaders}} if invaders else {}
        state = before_conflict(*({3: count, 10: 1} for count in tribes), active=active)
        state.step("move with blank")
        state.step("stop moving")
        if sum(sides) > 5:
            while sum(count > 0 for count in expected) > 1 or sum(expected) > 5:
                expected = [max(count - 1, 0) for count in expected]
        assert [*on_hex(state, 3)[:3], events(state).get("invaders", {"count": 0})["count"]] == expected


def test_a_village_does_not_count_to_the_limit():
    state = fought({3: 5, "villages": [3]})
    assert (members(state), player(state)["villages"]) == ({3: 5}, [3])


def test_every_overfull_hex_is_fought_over():
    state = fought({0: 4, 3: 1, 8: 6}, {0: 2, 3: 5})
    assert (members(state), members(state, 1)) == ({0: 2, 8: 5}, {3: 4})


def test_a_village_falls_with_its_owners_last_member_and_can_be_built_again():
    state = fought({3: 4, "food": 2, "wood": 1, "stone": 3}, {3: 2, 4: 1, "villages": [3, 4]})
    assert player(state, 1)["villages"] == [4]
    assert legal(state, "build") == {"build on 3"}


def test_3_with_the_bow_against_3():
    assert on_hex(play(fought({3: 3} | BOW, {3: 3}), "shoot rival 1"), 3) == [1, 0, 0, 0]
    assert on_hex(fought({3: 3}, {3: 3} | BOW), 3) == [0, 0, 0, 0]


def test_the_bow_needs_its_owner_in_the_hex_and_a_defender():
    assert on_hex(fought({0: 1} | BOW, {3: 3}, {3: 3}), 3) == [0, 0, 0, 0]
    assert members(fought({3: 6} | BOW)) == {3: 5}


def test_the_bow_chooses_among_defenders_or_leaves_them_level():
    state = fought({3: 3}, {3: 1} | BOW, {3: 3}, current=1, active={"invaders": {"hex": 3, "count": 1}})
    assert legal(state) == {"shoot rival 1", "shoot rival 3", "shoot invader", "decline"}
    assert on_hex(play(state.copy(), "shoot rival 1"), 3) == [1, 0, 0, 0]
    assert on_hex(play(state.copy(), "shoot rival 3"), 3) == [0, 0, 1, 0]
    assert on_hex(play(state, "decline"), 3) == [0, 0, 0, 0]


def test_the_bow_may_hold_fire_against_one_defender():
    state = fought({3: 3, 0: 1} | BOW, {3: 4, "villages": [3]})
    assert player(play(state.copy(), "shoot rival 1"), 1)["villages"] == []
    assert (on_hex(play(state, "decline"), 3), player(state, 1)["villages"]) == ([0, 1, 0, 0], [3])
    # A shot would leave a single invader, and so 2 cheap points, for the next player.
    state = fought({3: 2, 0: 1} | BOW, active={"invaders": {"hex": 3, "count": 4}})
    assert events(play(state.copy(), "shoot invader"))["invaders"]["count"] == 1
    assert events(play(state, "decline"))["invaders"]["count"] == 2


def test_a_winning_shot_ends_the_game_before_the_fight():
    state = fought({3: 2, "score": 13} | BOW, {3: 3}, active={"invaders": {"hex": 3, "count": 1}})
    assert (play(state, "shoot invader").winners(), on_hex(state, 3)) == ([0], [2, 3, 0, 0])


def test_the_bow_serves_in_every_conflict_which_goes_on_at_the_limit():
    state = fought({0: 5, 3: 2} | BOW, {0: 1, 3: 4})
    assert legal(state) == {"shoot rival 1", "decline"}
    play(state, "shoot rival 1", "shoot rival 1")
    assert (members(state), members(state, 1), phase(state)) == ({0: 5}, {3: 1}, "develop")


def test_walls_remove_an_attacker_first():
    assert on_hex(fought({3: 3}, {3: 3} | WALLED), 3) == [0, 1, 0, 0]


def test_walls_serve_only_a_defender_at_their_village_against_the_current_player():
    assert on_hex(fought({3: 3} | WALLED, {3: 3}), 3) == [0, 0, 0, 0]
    assert on_hex(fought({4: 3}, {3: 1, 4: 3} | WALLED), 4) == [0, 0, 0, 0]
    assert on_hex(fought({0: 1}, {3: 3} | WALLED, {3: 3}), 3) == [0, 0, 0, 0]


def test_bow_and_walls_both_apply():
    assert on_hex(play(fought({3: 4} | BOW, {3: 3} | WALLED), "shoot rival 1"), 3) == [1, 0, 0, 0]
    assert on_hex(play(fought({3: 5} | BOW, {3: 1} | WALLED), "shoot rival 1"), 3) == [4, 0, 0, 0]
