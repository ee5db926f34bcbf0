"""Which actions are legal. Sets of spots, goods and actions are bit masks."""

from paleogym.authoring import Array, allow, allow_each, count_bits, kernel
from paleogym.jit.intrinsics import natural
from paleogym.stone_age.rules import actions
from paleogym.stone_age.rules.components import (
    FIELD,
    FIRST_BUILDING,
    FOREST,
    HUNT,
    HUT,
    RESOURCE_PAIRS,
    RIVER,
    SPACES,
    TOOLMAKER,
    WOOD,
)
from paleogym.stone_age.rules.layout import (
    FEEDING,
    PAYING,
    PLACING,
    RESOLVING,
    USING_TOOLS,
    BuildingFace,
    Pending,
    Position,
    Tables,
    Tribe,
)
from paleogym.stone_age.rules.tribe import held, resources

VILLAGE = 1 << FIELD | 1 << HUT | 1 << TOOLMAKER
EVERY_SPACE = (1 << SPACES) - 1
ALL_PAIRS = (1 << len(RESOURCE_PAIRS)) - 1
ANY_RESOURCE = 0b1111


@kernel(inline=True)
def placements(position: Position, tables: Tables, seat: int) -> int:
    """The placements open to a seat, as bits by action id."""
    idle = position.tribes[seat].idle
    taken = taken_twice = 0
    for other in range(len(position.occupied)):
        taken_twice |= taken & position.occupied[other]
        taken |= position.occupied[other]

    # With two players a resource spot takes one colour; with three, two.
    barred = position.occupied[seat] | (taken if tables.players == 2 else taken_twice if tables.players == 3 else 0)
    parties = (1 << idle) - 1  # bit n - 1 stands for n people
    open_ones = parties * (~position.occupied[seat] >> HUNT & 1)
    for spot in range(FOREST, RIVER + 1):
        fitting = parties & EVERY_SPACE >> position.crowd[spot]
        open_ones |= fitting * (~barred >> spot & 1) << actions.PLACE_FOREST + SPACES * (spot - FOREST)

    singles = ~taken & (1 << FIRST_BUILDING + tables.players) - 1
    singles &= ~(int(idle < 2) << HUT)
    if tables.players < 4 and count_bits(taken & VILLAGE) == 2:
        singles &= ~VILLAGE
    return open_ones | (singles >> FIELD << actions.PLACE_FIELD) * (idle > 0)


@kernel(inline=True)
def usable_tools(tribe: Tribe) -> int:
    """As bits from USE_TOOL."""
    return held(tribe.ready_tools) | held(tribe.one_use_tools) << actions.USE_ONE_USE - actions.USE_TOOL


@kernel
def can_afford(tribe: Tribe, building: BuildingFace) -> bool:
    """For a building of fixed cost."""
    short = False
    for resource in range(4):
        short |= tribe.goods[WOOD + resource] < building.cost[resource]
    return not short


@kernel
def payable_in_kinds(tribe: Tribe, paid: Array, owed: int, kinds: int) -> int:
    """The resources that can come next in a payment that must end with exactly so many kinds."""
    used, in_stock = held(paid), held(tribe.goods) >> WOOD
    payable = 0
    for final_kinds in range(1, ANY_RESOURCE + 1):
        missing = final_kinds & ~used
        if count_bits(final_kinds) != kinds or used & ~final_kinds or missing & ~in_stock:
            continue
        stock = 0
        for resource in range(4):
            stock += tribe.goods[WOOD + resource] * (final_kinds >> resource & 1)
        if count_bits(missing) <= owed <= stock:
            payable |= missing if count_bits(missing) == owed else final_kinds & in_stock
    return payable


@kernel(inline=True)
def payable(tribe: Tribe, owed: int) -> int:
    """The resources that can come next in a payment of any kinds."""
    return (held(tribe.goods) >> WOOD) * (resources(tribe) >= owed)


@kernel(inline=True)
def nothing_paid(pending: Pending) -> bool:
    return pending.paid[0] | pending.paid[1] | pending.paid[2] | pending.paid[3] == 0


@kernel(inline=True)
def allow_payments(position: Position, tables: Tables, tribe: Tribe, legal: Array) -> None:
    """Paying for a card, a building or missing food. Once begun, a payment can only be finished."""
    pending = position.pending
    unbegun = int(nothing_paid(pending))
    allow_each(legal, actions.STARVE, unbegun * (position.phase == FEEDING))
    allow_each(legal, actions.DECLINE, unbegun * (position.phase != FEEDING))
    allow_each(legal, actions.TAKE_PAIR, ALL_PAIRS * (unbegun & tribe.two_resources))
    if position.spot < FIRST_BUILDING:
        allow_each(legal, actions.PAY_WOOD, payable(tribe, pending.owed))
        return
    building = tables.buildings[natural(position.tops[position.spot - FIRST_BUILDING])]
    if building.count == 0:
        allow_each(legal, actions.BUILD, int(can_afford(tribe, building)))
    elif building.kinds > 0:
        allow_each(legal, actions.PAY_WOOD, payable_in_kinds(tribe, pending.paid, pending.owed, building.kinds))
    else:
        allow_each(legal, actions.PAY_WOOD, payable(tribe, 1))
        allow_each(legal, actions.BUILD, 1 - unbegun)


@kernel(inline=True)
def legal(position: Position, tables: Tables, seat: int, legal: Array) -> None:
    tribe, phase = position.tribes[seat], position.phase
    if phase == PLACING:
        legal[0] = placements(position, tables, seat)
    elif phase == RESOLVING:
        allow_each(legal, actions.RESOLVE, position.occupied[seat])
    elif phase == USING_TOOLS:
        allow_each(legal, actions.USE_TOOL, usable_tools(tribe))
        allow(legal, actions.COLLECT)
    elif phase == PAYING or phase == FEEDING:  # noqa: SIM109 (Numba would loop over a tuple)
        allow_payments(position, tables, tribe, legal)
    else:
        allow_each(legal, actions.PICK_ITEM, held(position.pending.items))
