"""The pieces in the box: goods, spots, buildings and civilisation cards."""

import re
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import NamedTuple

MAX_PLAYERS = 4
MAX_PEOPLE = 10
MAX_AGRICULTURE = 10
MAX_TOOLS = 12  # three tiles of 4
SPACES = 7  # at each of the forest, clay pit, quarry and river
STACK_HEIGHT = 7
ROW_LENGTH = 4
STARVATION_PENALTY = 10
STARTING_PEOPLE, STARTING_FOOD = 5, 12
DIVISORS = (2, 3, 4, 5, 6)  # of a roll, for each good
LARGEST_DIVISOR = 12

GOODS = ("food", "wood", "brick", "stone", "gold")
FOOD, WOOD, BRICK, STONE, GOLD = range(5)
RESOURCES = GOODS[1:]
RESOURCE_PAIRS = tuple(combinations_with_replacement(range(WOOD, GOLD + 1), 2))
ITEMS = (*RESOURCES, "tool", "agriculture")  # the faces of an item die, 1 to 6
TOOL_ITEM, AGRICULTURE_ITEM = 5, 6
ONE_USE_VALUES = (2, 3, 4)

# The first five spots have the number of the good that they yield.
SPOTS = (
    *("hunt", "forest", "clay", "quarry", "river", "field", "hut", "toolmaker"),
    *(f"card {price}" for price in range(1, ROW_LENGTH + 1)),
    *(f"building {stack}" for stack in range(1, MAX_PLAYERS + 1)),
)
HUNT, FOREST, CLAY, QUARRY, RIVER, FIELD, HUT, TOOLMAKER, FIRST_CARD = range(9)
FIRST_BUILDING = FIRST_CARD + ROW_LENGTH
VILLAGE = sum(1 << spot for spot in (FIELD, HUT, TOOLMAKER))  # as a set
CARD_SPOTS = sum(1 << spot for spot in range(FIRST_CARD, FIRST_BUILDING))

SYMBOLS = ("pottery", "writing", "astronomy", "transport", "medicine", "weaving", "art", "music")
TRADES = ("farmers", "tool_makers", "builders", "shamans")
FARMERS, TOOL_MAKERS, BUILDERS, SHAMANS = range(4)


@dataclass(frozen=True)
class Building:
    """One kind of building tile."""

    name: str  # a fixed cost is spelt by its initials, such as "WWB"
    copies: int  # tiles in the box
    cost: tuple[int, ...] = (0, 0, 0, 0)  # wood, brick, stone, gold, where the cost is fixed
    count: int = 0  # otherwise, how many resources it takes ...
    kinds: int = 0  # ... of exactly so many kinds; with 0, any 1 to `count` resources


def building_named(name: str, copies: int = 1) -> Building:
    """From a name such as "WWB", "4 of 2 kinds" or "1 to 7"."""
    if numbers := [int(number) for number in re.findall(r"\d+", name)]:
        count, kinds = (numbers[1], 0) if " to " in name else numbers
        return Building(name, copies, count=count, kinds=kinds)
    return Building(name, copies, tuple(map(name.count, "WBSG")))


BUILDINGS = (
    *(building_named(name) for name in ("WWB", "WWS", "WBB", "WWG", "WSS", "BBS", "BBG", "BSS", "SSG")),
    *(building_named(name, copies=2) for name in ("WBS", "WBG", "WSG", "BSG")),
    *(building_named(f"{count} of {kinds} kind{'s' * (kinds > 1)}") for count in (4, 5) for kinds in (1, 2, 3, 4)),
    building_named("1 to 7", copies=3),
)
BUILDING_NAMES = tuple(building.name for building in BUILDINGS)


class Card(NamedTuple):
    """A civilisation card: a gain at once, and something that scores at the end."""

    gain: str  # a good, "roll for" a resource, or a field of `Gain`
    amount: int  # of the good or the points, or the value of a one-use tool
    scores: str  # a symbol or a trade
    figures: int = 1  # of the trade


# Numbered from 1, in this order.
CARDS = (
    Card("item_dice", 1, "pottery"),
    Card("item_dice", 1, "writing"),
    Card("item_dice", 1, "astronomy"),
    Card("item_dice", 1, "transport"),
    Card("item_dice", 1, "builders", 1),
    Card("item_dice", 1, "builders", 2),
    Card("item_dice", 1, "farmers", 1),
    Card("item_dice", 1, "farmers", 2),
    Card("item_dice", 1, "tool_makers", 2),
    Card("item_dice", 1, "tool_makers", 2),
    Card("food", 7, "pottery"),
    Card("food", 5, "medicine"),
    Card("food", 3, "weaving"),
    Card("food", 1, "weaving"),
    Card("food", 4, "builders", 1),
    Card("food", 2, "builders", 2),
    Card("food", 3, "farmers", 2),
    Card("stone", 2, "transport"),
    Card("stone", 1, "farmers", 1),
    Card("stone", 1, "shamans", 1),
    Card("gold", 1, "shamans", 1),
    Card("brick", 1, "shamans", 2),
    Card("roll for gold", 1, "art"),
    Card("roll for wood", 1, "shamans", 2),
    Card("roll for stone", 1, "shamans", 1),
    Card("points", 3, "music"),
    Card("points", 3, "music"),
    Card("points", 3, "builders", 3),
    Card("tool", 1, "art"),
    Card("agriculture", 1, "astronomy"),
    Card("agriculture", 1, "farmers", 1),
    Card("extra_card", 1, "writing"),
    Card("one_use_tool", 4, "tool_makers", 1),
    Card("one_use_tool", 3, "tool_makers", 1),
    Card("one_use_tool", 2, "tool_makers", 2),
    Card("two_resources", 1, "medicine"),
)
CARD_COUNT = len(CARDS)


def card_with(gain: str, amount: int = 1, cards: tuple[Card, ...] = CARDS) -> int:
    """The number of the card that gives this, or 0 if none does."""
    return next((number for number, card in enumerate(cards, 1) if (card.gain, card.amount) == (gain, amount)), 0)


class Box(NamedTuple):
    """The values that a component file can change. The defaults are the printed ones."""

    start: tuple[tuple[int, ...], ...] = ((STARTING_PEOPLE, STARTING_FOOD, 0, 0, 0, 0),) * MAX_PLAYERS  # people, goods
    starvation: int = STARVATION_PENALTY
    divisors: tuple[int, ...] = DIVISORS
    buildings: tuple[Building, ...] = BUILDINGS
    cards: tuple[Card, ...] = CARDS

    @property
    def building_names(self) -> tuple[str, ...]:
        return tuple(building.name for building in self.buildings)
