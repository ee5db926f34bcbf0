"""Members and villages on the map. For sets of hexes, see `core/sets.py`."""

from paleogym.authoring import EMPTY, count_bits, each, just, just_if, kernel, lowest_only, minus, only_if, without
from paleogym.rise_of_tribes.rules.board import MAX_HEXES
from paleogym.rise_of_tribes.rules.components import HEX_LIMIT, LAKE, LATE_EVENTS, MAX_PLAYERS, VILLAGES
from paleogym.rise_of_tribes.rules.layout import Position, Tables


@kernel(inline=True)
def add_members(position: Position, seat: int, hex: int, count: int) -> None:
    """Bring members from the supply, or with a negative count send them back to it."""
    tribe, holdings = position.tribes[seat], position.holdings[seat]
    tribe.supply -= count
    tribe.members[hex] += count
    position.crowd[hex] += count
    holdings.occupied = without(holdings.occupied, hex) | just_if(hex, tribe.members[hex] > 0)


@kernel(inline=True)
def occupies(position: Position, seat: int, hex: int) -> bool:
    """Whether the seat has a member on the hex."""
    return position.tribes[seat].members[hex] > 0


@kernel(inline=True)
def rival_hexes(position: Position, seat: int) -> int:
    """The hexes that any other tribe occupies."""
    hexes = EMPTY
    for other in range(MAX_PLAYERS):
        hexes |= only_if(position.holdings[other].occupied, other != seat)
    return hexes


@kernel(inline=True)
def controlled(position: Position, seat: int) -> int:
    """The hexes where the seat is alone."""
    return minus(position.holdings[seat].occupied, rival_hexes(position, seat) | position.invaded)


@kernel(inline=True)
def majorities(position: Position, seat: int) -> int:
    """The hexes where the seat outnumbers all others together."""
    hexes = EMPTY
    for hex in range(MAX_HEXES):
        hexes |= just_if(hex, 2 * position.tribes[seat].members[hex] > position.crowd[hex])
    return hexes


@kernel(inline=True)
def hex_limit(position: Position) -> int:
    """How many members a hex holds without a conflict: one fewer in a Drought."""
    return HEX_LIMIT - position.counters.drought


@kernel(inline=True)
def overfull(position: Position) -> int:
    """The hexes that will have a conflict."""
    hexes, limit = EMPTY, hex_limit(position)
    for hex in range(MAX_HEXES):
        hexes |= just_if(hex, position.crowd[hex] > limit)
    return hexes


@kernel
def least_populated(position: Position, among: int) -> int:
    """Those of a set of hexes that hold the fewest members and invaders."""
    fewest, hexes = 256, EMPTY
    for hex in each(among):
        if position.crowd[hex] < fewest:
            fewest, hexes = position.crowd[hex], EMPTY
        hexes |= just_if(hex, position.crowd[hex] == fewest)
    return hexes


@kernel(inline=True)
def beside(tables: Tables, hexes: int) -> int:
    """Every neighbour of any of these hexes."""
    found = EMPTY
    for hex in each(hexes):
        found |= tables.neighbours[hex]
    return found


@kernel
def connected(tables: Tables, start: int, within: int) -> int:
    """The start, and the hexes that paths from it reach without leaving a set."""
    reached = fresh = start
    while fresh:
        fresh = minus(beside(tables, fresh) & within, reached)
        reached |= fresh
    return reached


@kernel
def largest_group(tables: Tables, hexes: int) -> int:
    """The size of the largest connected part of a set of hexes."""
    largest = 0
    while count_bits(hexes) > largest:
        group = connected(tables, lowest_only(hexes), hexes)
        largest = max(largest, count_bits(group))
        hexes = minus(hexes, group)
    return largest


@kernel
def chart_crossings(position: Position, tables: Tables) -> None:
    """Note where a canoe leads: over any run of lakes, to one of them or to its shore."""
    for hex in each(tables.hexes):
        reach = beside(tables, connected(tables, just(hex), position.terrain[LAKE]))
        position.crossings[hex] = without(minus(reach, tables.neighbours[hex]), hex)
        position.ports |= just_if(hex, position.crossings[hex] != EMPTY)


@kernel(inline=True)
def all_villages(position: Position) -> int:
    """The hexes with anybody's village."""
    hexes = EMPTY
    for seat in range(MAX_PLAYERS):
        hexes |= position.holdings[seat].villages
    return hexes


@kernel(inline=True)
def building_sites(position: Position, seat: int) -> int:
    """The seat's hexes that have no village and no invaders, while the box has a village left."""
    built = all_villages(position)
    return only_if(minus(position.holdings[seat].occupied, built | position.invaded), count_bits(built) < VILLAGES)


@kernel(inline=True)
def found_village(position: Position, tables: Tables, seat: int, hex: int) -> None:
    """Put down a village. The game's first brings the late events into the deck."""
    position.holdings[seat].villages |= just(hex)
    if tables.events and not position.settled:
        position.event_deck |= LATE_EVENTS
    position.settled = 1


@kernel(inline=True)
def lose_deserted_villages(position: Position, seat: int) -> bool:
    """A village is lost when its owner has nobody there. Returns whether one was."""
    holdings = position.holdings[seat]
    deserted = minus(holdings.villages, holdings.occupied)
    holdings.villages &= holdings.occupied
    return deserted != EMPTY


@kernel(inline=True)
def abandon_villages(position: Position) -> None:
    """Every tribe loses its deserted villages."""
    for seat in range(MAX_PLAYERS):
        lose_deserted_villages(position, seat)
