"""`describe`."""

import pytest

from .crafting import buy, feeding, load, offer, play, resolving, rolls, stock, table

SITUATIONS = {
    "Chance comes next.": lambda: load().new(manual_chance=True),
    "Waiting for Seat 0…": lambda: resolving({"placed": {"hut": 2}}),
    "- Hut: +1 person; Seat 0: 2 people": lambda: table({"placed": {"hut": 2}}),
    "Now: Rolling for gold: 4 so far, and 1 die to go.": lambda: play(buy(23), "roll 4"),
    "Now: 9 makes 1 stone (1 more make 2).": lambda: play(buy(25, {"tools": [1, 0, 0]}), *rolls(3, 6)),
    "- Card 2 (costs 2, active): 7 food; End: pottery symbol": lambda: play(
        resolving({"placed": {"card 2": 1}}, row=[1, 11]), "resolve card 2"
    ),
    "- Building 1 (active): 2 wood, 1 brick; scores 10 points; 7 in the stack": (lambda: offer("WWB", {})),
    "Now: Pay 3 more (for building 1). Paid so far: 1 wood.": (
        lambda: play(offer("4 of 2 kinds", stock("WBBB")), "pay wood")
    ),
    "Now: Pay up to 5 more (for building 1). Paid so far: 2 gold.": (
        lambda: play(offer("1 to 7", stock("GG")), "pay gold", "pay gold")
    ),
    "- Building 1 (active): Face down; 6 in the stack": lambda: play(offer("WWB", stock("WWB")), "build"),
    "Now: Gifts (each tribe takes one). The dice show a tool level.": lambda: play(buy(1), "roll 5"),
    "Now: Gifts (each tribe takes one). The dice show wood, wood and gold.": (
        lambda: play(buy(1), *rolls(1, 5, 4, 1), "pick tool")
    ),
    "Waiting for Seat 1…": lambda: play(buy(1), *rolls(1, 5, 4, 1), "pick tool"),
    "Now: 3 food short (pay resources, or lose 10 points).": lambda: feeding({"food": 2}),
    "Now: 2 food short (pay resources). Paid so far: 1 wood.": lambda: play(
        feeding({"food": 2, "wood": 3}), "pay wood"
    ),
}


@pytest.mark.parametrize("sentence", SITUATIONS)
def test_the_situation_is_told_to_an_onlooker(sentence):
    assert sentence in SITUATIONS[sentence]().describe(2).splitlines()


def test_the_mover_is_told_what_to_decide():
    lines = table({"placed": {"hut": 2}}).describe(0).splitlines()
    assert (lines[-2], lines[-1][:27]) == ("Send people to a spot: 3 left.", "Your actions: place 1 hunt;")


def test_a_tribe_is_told_without_its_secrets():
    seat = {"score": 1, "tools": [2, 1, 1], "used_tools": [2], "cards": [11, 24, 32], "extra_card": 24}
    state = table(seat | {"placed": {"forest": 3}})
    assert (
        "- You (1 point, active): 12 food, 0 wood, 0 brick, 0 stone, 0 gold; "
        "5 people (2 at home), 0 fields, 0 buildings, 3 cards; "
        "a tool of 1, a tool of 1, a tool of 2 (used this round); "
        "pottery symbol, writing symbol, 2 shamans; 15 points with final scoring now; first in this round"
    ) in state.describe(0).splitlines()
    assert "pottery symbol, writing symbol, 1 secret card; 5 points or more with final scoring now" in state.describe(1)
