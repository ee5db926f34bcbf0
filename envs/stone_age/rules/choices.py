"""Which actions are legal. For the sets of spots, resources and actions, see `core/sets.py`."""

from paleogym.authoring import (
    EMPTY,
    Array,
    allow,
    allow_each,
    allow_if,
    contains,
    count_bits,
    each,
    first_n,
    just_if,
    kernel,
    minus,
    natural,
    offset,
    only_if,
)
from paleogym.stone_age.rules import actions
from paleogym.stone_age.rules.components import (
    FIELD,
    FIRST_BUILDING,
    FOREST,
    HUNT,
    HUT,
    RESOURCE_PAIRS,
    RESOURCES,
    RIVER,
    SPACES,
    VILLAGE,
    WOOD,
)
from paleogym.stone_age.rules.layout import (
    FEEDING,
    PAYING,
    PLACING,
    RESOLVING,
    USING_TOOLS,
    Pending,
    Position,
    Tables,
    Tribe,
)
from paleogym.stone_age.rules.tribe import can_afford, held, held_resources, resources


@kernel(inline=True)
def taken_spots(position: Position) -> int:
    """The spots on which any tribe stands."""
    taken = EMPTY
    for seat in range(len(position.occupied)):
        taken |= position.occupied[seat]
    return taken


@kernel(inline=True)
def spots_at_tribe_limit(position: Position, tables: Tables) -> int:
    """With two players a resource spot admits one tribe, with three players two, and with four any number."""
    first, second, third = position.occupied[0], position.occupied[1], position.occupied[2]
    if tables.players == 2:
        return first | second
    if tables.players == 3:
        return (first & second) | (first & third) | (second & third)
    return EMPTY


@kernel(inline=True)
def gathering_placements(position: Position, tables: Tables, seat: int) -> int:
    """The actions that send a group to hunt or gather. A tribe goes to each spot once a round."""
    own = position.occupied[seat]
    closed = own | spots_at_tribe_limit(position, tables)
    group_sizes = first_n(position.tribes[seat].idle)  # item n - 1 is a group of n
    found = offset(only_if(group_sizes, not contains(own, HUNT)), actions.PLACE_HUNT)
    for spot in range(FOREST, RIVER + 1):
        fitting = group_sizes & first_n(SPACES - position.crowd[spot])
        found |= offset(only_if(fitting, not contains(closed, spot)), actions.PLACE_FOREST + SPACES * (spot - FOREST))
    return found


@kernel(inline=True)
def free_single_spots(position: Position, tables: Tables, seat: int) -> int:
    """The village spots, cards and buildings that the seat may take. Each admits one tribe."""
    taken, idle = taken_spots(position), position.tribes[seat].idle
    on_table = minus(first_n(FIRST_BUILDING + tables.players), first_n(FIELD))  # a stack for each player
    free = minus(on_table, taken)
    free = minus(free, just_if(HUT, idle < 2))  # the hut takes a pair
    if tables.players < 4 and count_bits(taken & VILLAGE) == 2:
        free = minus(free, VILLAGE)
    return only_if(free, idle > 0)


@kernel(inline=True)
def placements(position: Position, tables: Tables, seat: int) -> int:
    """Every placing action that is open to a seat."""
    singles = offset(free_single_spots(position, tables, seat), actions.PLACE_FIELD - FIELD)
    return gathering_placements(position, tables, seat) | singles


@kernel(inline=True)
def usable_tools(tribe: Tribe) -> int:
    """The actions that add a tool to a roll, counted from USE_TOOL."""
    return held(tribe.ready_tools) | offset(held(tribe.one_use_tools), actions.USE_ONE_USE - actions.USE_TOOL)


@kernel(inline=True)
def payable(tribe: Tribe, owed: int) -> int:
    """The resources that can come next in a payment of any kinds."""
    return only_if(held_resources(tribe), resources(tribe) >= owed)


@kernel
def payable_in_kinds(tribe: Tribe, paid: Array, owed: int, kinds: int) -> int:
    """The resources that can come next in a payment that must end with exactly so many kinds."""
    used, in_stock = held(paid), held_resources(tribe)
    found = EMPTY
    for final_kinds in range(1 << len(RESOURCES)):  # every set of resources
        unused = minus(final_kinds, used)
        if count_bits(final_kinds) != kinds or minus(used, final_kinds) or minus(unused, in_stock):
            continue
        stock = 0
        for resource in each(final_kinds):
            stock += tribe.goods[WOOD + resource]
        if count_bits(unused) <= owed <= stock:
            # If no more is owed than one of each unused kind, the next resource must be one of those.
            found |= unused if count_bits(unused) == owed else final_kinds & in_stock
    return found


@kernel(inline=True)
def nothing_paid(pending: Pending) -> bool:
    """Whether the payment in progress has yet to begin."""
    return pending.paid[0] | pending.paid[1] | pending.paid[2] | pending.paid[3] == 0


@kernel(inline=True)
def allow_payments(position: Position, tables: Tables, tribe: Tribe, legal: Array) -> None:
    """Paying for a card, a building or missing food. Once begun, a payment can only be finished."""
    pending = position.pending
    may_refuse = nothing_paid(pending)
    allow_if(legal, actions.STARVE, may_refuse & (position.phase == FEEDING))
    allow_if(legal, actions.DECLINE, may_refuse & (position.phase == PAYING))
    allow_each(legal, actions.TAKE_PAIR, only_if(first_n(len(RESOURCE_PAIRS)), may_refuse & tribe.two_resources))
    if position.spot < FIRST_BUILDING:  # a card, or food
        allow_each(legal, actions.PAY_WOOD, payable(tribe, pending.owed))
        return
    building = tables.buildings[natural(position.tops[position.spot - FIRST_BUILDING])]
    if building.count == 0:  # a fixed cost
        allow_if(legal, actions.BUILD, can_afford(tribe, building.cost))
    elif building.kinds > 0:  # such as 4 resources of 2 kinds
        allow_each(legal, actions.PAY_WOOD, payable_in_kinds(tribe, pending.paid, pending.owed, building.kinds))
    else:  # 1 to 7 resources
        allow_each(legal, actions.PAY_WOOD, payable(tribe, 1))
        allow_if(legal, actions.BUILD, not may_refuse)


@kernel(inline=True)
def legal(position: Position, tables: Tables, seat: int, legal: Array) -> None:
    """Add the seat's legal actions to an empty set."""
    tribe, phase = position.tribes[seat], position.phase
    if phase == PLACING:
        legal[0] = placements(position, tables, seat)  # they all lie in the first word
    elif phase == RESOLVING:
        allow_each(legal, actions.RESOLVE, position.occupied[seat])
    elif phase == USING_TOOLS:
        allow_each(legal, actions.USE_TOOL, usable_tools(tribe))
        allow(legal, actions.COLLECT)
    elif phase == PAYING or phase == FEEDING:  # noqa: SIM109 (Numba would loop over a tuple)
        allow_payments(position, tables, tribe, legal)
    else:
        allow_each(legal, actions.PICK_ITEM, held(position.pending.items))
