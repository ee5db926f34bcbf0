"""Rules about one tribe: its people, fields, tools and cards, and what they score."""

from paleogym.authoring import Array, count_bits, kernel
from paleogym.stone_age.components import (
    BRICK,
    BUILDERS,
    FARMERS,
    FOOD,
    GOLD,
    MAX_AGRICULTURE,
    MAX_PEOPLE,
    MAX_TOOLS,
    SHAMANS,
    STONE,
    TOOL_MAKERS,
    WOOD,
)
from paleogym.stone_age.layout import Collection, Tribe


@kernel(inline=True)
def worth(good: int) -> int:
    """What a roll is divided by, and what a resource scores in a building."""
    return good + 2


@kernel(inline=True)
def resources(tribe: Tribe) -> int:
    return tribe.goods[WOOD] + tribe.goods[BRICK] + tribe.goods[STONE] + tribe.goods[GOLD]


@kernel(inline=True)
def held(counts: Array) -> int:
    """The places of an array that are not 0, as bits."""
    bits = 0
    for place in range(len(counts)):
        bits |= int(counts[place] > 0) << place
    return bits


@kernel
def gain_person(tribe: Tribe) -> None:
    if tribe.people < MAX_PEOPLE:
        tribe.people += 1
        tribe.idle += 1


@kernel(inline=True)
def gain_agriculture(tribe: Tribe) -> None:
    tribe.agriculture += tribe.agriculture < MAX_AGRICULTURE


@kernel
def gain_tool(tribe: Tribe) -> None:
    """A new tile, or one of the lowest raised: an unused one if there is one."""
    if tribe.tools == MAX_TOOLS:
        return
    lowest = tribe.tools // 3
    tribe.tools += 1
    if lowest == 0:
        tribe.ready_tools[0] += 1
    elif tribe.ready_tools[lowest - 1] > 0:
        tribe.ready_tools[lowest - 1] -= 1
        tribe.ready_tools[lowest] += 1


@kernel(inline=True)
def tiles_of(tools: int, value: int) -> int:
    """How many of the three tiles have this value, when their values add up to `tools`."""
    return max(0, 3 - abs(tools - 3 * value))


@kernel(inline=True)
def ready_all_tools(tribe: Tribe) -> None:
    for value in range(1, 5):
        tribe.ready_tools[value - 1] = tiles_of(tribe.tools, value)


@kernel(inline=True)
def feed(tribe: Tribe) -> int:
    """Harvest the fields and eat; return the food still owed."""
    tribe.goods[FOOD] += tribe.agriculture
    eaten = min(tribe.goods[FOOD], tribe.people)
    tribe.goods[FOOD] -= eaten
    return tribe.people - eaten


@kernel
def collect(collection: Collection, card: Collection) -> None:
    for symbol in range(len(card.symbols)):
        collection.symbols[symbol] += card.symbols[symbol]
    for trade in range(len(card.trades)):
        collection.trades[trade] += card.trades[trade]


@kernel(inline=True)
def goods_points(tribe: Tribe) -> int:
    return resources(tribe) + 2 * tribe.two_resources


@kernel(inline=True)
def trade_points(tribe: Tribe, collection: Collection) -> int:
    trades = collection.trades
    return (
        trades[FARMERS] * tribe.agriculture
        + trades[TOOL_MAKERS] * tribe.tools
        + trades[BUILDERS] * tribe.buildings
        + trades[SHAMANS] * tribe.people
    )


@kernel(inline=True)
def card_points(tribe: Tribe, collection: Collection, extra: Collection) -> int:
    """Each set of different symbols scores its size squared. `extra` is one more card, or a blank."""
    counts = 0  # a byte for each symbol, holding 0, 1 or 2
    for symbol in range(8):
        counts |= (collection.symbols[symbol] + extra.symbols[symbol] & 255) << 8 * symbol
    first_set, second_set = count_bits(counts), count_bits(counts & 0x0202020202020202)
    return (
        first_set * first_set + second_set * second_set + trade_points(tribe, collection) + trade_points(tribe, extra)
    )


@kernel(inline=True)
def tie_break(tribe: Tribe) -> int:
    return tribe.agriculture + tribe.tools + tribe.people
