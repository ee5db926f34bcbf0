"""Rules about one tribe: its people, fields, tools and cards, and what they score."""

from paleogym.authoring import Array, clear, kernel, nonzero_bits
from paleogym.stone_age.rules.components import (
    BRICK,
    BUILDERS,
    FARMERS,
    FOOD,
    GOLD,
    MAX_AGRICULTURE,
    MAX_PEOPLE,
    MAX_TOOLS,
    RESOURCES,
    SHAMANS,
    STONE,
    SYMBOLS,
    TOOL_MAKERS,
    WOOD,
)
from paleogym.stone_age.rules.layout import Collection, Tribe


@kernel(inline=True)
def worth(good: int) -> int:
    """What a resource scores in a building."""
    return good + 2


@kernel(inline=True)
def resources(tribe: Tribe) -> int:
    """How many resources the tribe has. Food is not one."""
    return tribe.goods[WOOD] + tribe.goods[BRICK] + tribe.goods[STONE] + tribe.goods[GOLD]


@kernel(inline=True)
def held(counts: Array) -> int:
    """The places of an array that are not 0, as a set."""
    return nonzero_bits(counts)


@kernel(inline=True)
def held_resources(tribe: Tribe) -> int:
    """The set of resources of which the tribe has any, with wood as 0."""
    return held(tribe.goods) >> WOOD


@kernel(inline=True)
def can_afford(tribe: Tribe, cost: Array) -> bool:
    """Whether the tribe has this much wood, brick, stone and gold."""
    enough = True
    for resource in range(len(RESOURCES)):
        enough &= tribe.goods[WOOD + resource] >= cost[resource]
    return enough


@kernel(inline=True)
def trade_points(tribe: Tribe, trades: Array) -> int:
    """What these farmers, tool makers, builders and shamans score for the tribe."""
    return (
        trades[FARMERS] * tribe.agriculture
        + trades[TOOL_MAKERS] * tribe.tools
        + trades[BUILDERS] * tribe.buildings
        + trades[SHAMANS] * tribe.people
    )


@kernel(inline=True)
def recount_trades(tribe: Tribe) -> None:
    """After any change to what trades score. Counting for each observation instead would be slower."""
    tribe.trade_points = trade_points(tribe, tribe.collection.trades)


@kernel(inline=True)
def gain_person(tribe: Tribe) -> None:
    """The hut: one more person, up to the limit."""
    if tribe.people < MAX_PEOPLE:
        tribe.people += 1
        tribe.idle += 1
        recount_trades(tribe)


@kernel(inline=True)
def gain_agriculture(tribe: Tribe) -> None:
    """The field: one more step of agriculture, up to the limit."""
    tribe.agriculture = min(tribe.agriculture + 1, MAX_AGRICULTURE)
    recount_trades(tribe)


@kernel
def gain_tool(tribe: Tribe) -> None:
    """A new tile, or one of the lowest raised: an unused one if there is one."""
    if tribe.tools == MAX_TOOLS:
        return
    lowest = tribe.tools // 3
    tribe.tools += 1
    recount_trades(tribe)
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
    """After a round, every tool can be used again."""
    for value in range(1, 5):
        tribe.ready_tools[value - 1] = tiles_of(tribe.tools, value)


@kernel(inline=True)
def feed(tribe: Tribe) -> int:
    """The fields yield a food for each step of agriculture, and each person eats one. Returns the food still owed."""
    tribe.goods[FOOD] += tribe.agriculture
    eaten = min(tribe.goods[FOOD], tribe.people)
    tribe.goods[FOOD] -= eaten
    return tribe.people - eaten


@kernel(inline=True)
def goods_points(tribe: Tribe) -> int:
    """At the end each resource scores a point, and so do the two of an uncashed card."""
    return resources(tribe) + 2 * tribe.two_resources


@kernel
def culture_points(symbols: Array, more_symbols: Array) -> int:
    """Each set of different symbols scores its size squared."""
    first_set = second_set = 0
    for symbol in range(len(SYMBOLS)):
        count = symbols[symbol] + more_symbols[symbol]
        first_set += count >= 1
        second_set += count >= 2
    return first_set * first_set + second_set * second_set


@kernel
def collect(tribe: Tribe, card: Collection) -> None:
    """Add the lower half of a card."""
    tribe.culture_points = culture_points(tribe.collection.symbols, card.symbols)
    for symbol in range(len(card.symbols)):
        tribe.collection.symbols[symbol] += card.symbols[symbol]
    for trade in range(len(card.trades)):
        tribe.collection.trades[trade] += card.trades[trade]
    recount_trades(tribe)


@kernel(inline=True)
def forget_cards(tribe: Tribe) -> None:
    """Remove what the tribe's cards score."""
    clear(tribe.collection)
    tribe.culture_points = tribe.trade_points = 0


@kernel(inline=True)
def tie_break(tribe: Tribe) -> int:
    """What decides between equal scores."""
    return tribe.agriculture + tribe.tools + tribe.people
