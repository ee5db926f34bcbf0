"""`describe`."""

import pytest

from .crafting import buy, feeding, load, offer, play, resolving, rolls, stock, table

SITUATIONS = {
    "A card is dealt to the row.": lambda: load().new(manual_chance=True),
    "Seat 0 places people (3 left).": lambda: table({"placed": {"hut": 2}}),
    "Seat 0 chooses a spot to resolve.": lambda: resolving({"placed": {"hut": 2}}),
    "Seat 0 rolls for gold: 4 so far, 1 die to go.": lambda: play(buy(23), "roll 4"),
    "Seat 0 has a total of 9, which makes 1 stone at 5 each, and may add tools.": lambda: play(
        buy(25, {"tools": [1, 0, 0]}), *rolls(3, 6)
    ),
    "Seat 0 may buy card 2 (7 food; pottery) for 2 resources.": lambda: play(
        resolving({"placed": {"card 2": 1}}, row=[1, 11]), "resolve card 2"
    ),
    "Seat 0 may buy building 1 (2 wood, 1 brick for 10 points).": lambda: offer("WWB", {}),
    "Seat 0 is buying building 1 (4 resources of exactly 2 kinds for their worth): 1 wood paid, 3 more to pay.": (
        lambda: play(offer("4 of 2 kinds", stock("WBBB")), "pay wood")
    ),
    "Seat 0 is buying building 1 (any 1 to 7 resources for their worth): 2 gold paid, up to 5 more to pay.": (
        lambda: play(offer("1 to 7", stock("GG")), "pay gold", "pay gold")
    ),
    "The next building is turned up.": lambda: play(offer("WWB", stock("WWB")), "build"),
    "Seat 0 rolls the item dice: tool so far.": lambda: play(buy(1), "roll 5"),
    "Seat 1 picks one of the item dice: wood, wood, gold.": lambda: play(buy(1), *rolls(1, 5, 4, 1), "pick tool"),
    "Seat 0 draws an extra card.": lambda: buy(32),
    "Seat 0 is 3 food short, and pays 3 resources or loses 10 points.": lambda: feeding({"food": 2}),
    "Seat 0 has paid 1 wood in place of food, and owes 2 more.": lambda: play(
        feeding({"food": 2, "wood": 3}), "pay wood"
    ),
    "That was the last round allowed.": lambda: feeding({}, round=100),
}


@pytest.mark.parametrize("sentence", SITUATIONS)
def test_the_situation_is_told(sentence):
    assert sentence in SITUATIONS[sentence]().describe(2).splitlines()


def test_a_tribe_is_told_without_its_secrets():
    seat = {"score": 1, "tools": [2, 1, 1], "used_tools": [2], "cards": [11, 24, 32], "extra_card": 24}
    state = table(seat | {"placed": {"forest": 3}})
    assert (
        "Seat 0 (you): 1 point, 15 with final scoring\n"
        "  12 food, 0 wood, 0 brick, 0 stone, 0 gold\n"
        "  5 people, agriculture 0, tools 2 1 1 (used: 2)\n"
        "  0 buildings, 3 cards (pottery, writing, 2 shamans)\n"
        "  placed: 3 on forest\n"
    ) in state.describe(0)
    assert "Seat 0: 1 point, at least 5 with final scoring" in state.describe(1)
    assert "3 cards (pottery, writing, 1 hidden)" in state.describe(1)
