import pytest

from .crafting import craft, drawn, fought, play

RICH = {"food": 4, "wood": 4, "stone": 4}


@pytest.mark.parametrize(
    ("event", "counters", "line"),
    [
        ("discovery", {"food": 2, "wood": 0, "stone": 1}, "one of 2 food, 0 wood, 1 stone"),
        ("drought", {}, "above 4 members"),
        ("invaders", {"hex": 3, "count": 4}, "4 on hex 3 block"),
        ("mild winter", {"left": 3}, "GROW adds 2 more (3 left)"),
        ("plentiful wood", {"left": 4}, "for wood yields 2 more (2 uses left)"),
        ("shared knowledge", {"left": 1}, "draw a goal (1 left)"),
        ("mammoth", {"hex": 2}, "4 members on hex 2"),
        ("sabertooth", {"hex": 10}, "a member on hex 10"),
        ("altar", {"price": 3}, "for 3 food"),
        ("canoe", {"price": 2}, "for 2 wood"),
        ("walls", {"price": 1}, "for 1 stone"),
    ],
)
def test_an_event_is_described_by_what_it_does(event, counters, line):
    assert line.lower() in craft(active={event: counters}).describe(0).lower()


def test_goals_read_in_the_singular_and_the_plural():
    text = craft({"in_progress": ["explorers", "raiders"]}).describe(0)
    assert "occupy 9 hexes" in text
    assert "destroy 1 rival village by" in text


def test_the_choice_in_hand_is_described_with_what_it_depends_on():
    auction = play(drawn("chieftain", RICH, RICH, RICH, events={"settled": True}), "bid", "drop out")
    assert "Bid: 1. Highest bidder: Seat 0. Still bidding: Seat 0, You, Seat 3." in auction.describe(2)
    assert "- Hex 6 (active)" in play(drawn("volcano"), "choose hex 6").describe(0)
    shot = fought({3: 3}, {3: 3, "completed": ["bow"]}, current=1)
    assert "Rivals: 1 is Seat 2, 2 is Seat 3, 3 is Seat 0." in shot.describe(1)
    tribe = {6: 1, 7: 1, "villages": [6, 7], "in_progress": ["oxen", "cave_painting"]}
    state = play(craft(tribe), "gather with sun", "gather wood", "gather wood")
    play(state, "lead with blank", "recycle cave painting")
    assert "So far: resources gathered 4. Swapped: Cave painting." in state.describe(0)
