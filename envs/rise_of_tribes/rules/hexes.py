"""Members and villages on the map. A set of hexes is a bit mask."""

from paleogym.authoring import count_bits, kernel, lowest_bit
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
    holdings.occupied = holdings.occupied & ~(1 << hex) | (tribe.members[hex] > 0) << hex


@kernel(inline=True)
def rival_hexes(position: Position, seat: int) -> int:
    hexes = 0
    for other in range(MAX_PLAYERS):
        hexes |= position.holdings[other].occupied * (other != seat)
    return hexes


@kernel(inline=True)
def controlled(position: Position, seat: int) -> int:
    return position.holdings[seat].occupied & ~rival_hexes(position, seat) & ~position.invaded


@kernel(inline=True)
def majorities(position: Position, seat: int) -> int:
    hexes = 0
    for hex in range(MAX_HEXES):
        hexes |= (2 * position.tribes[seat].members[hex] > position.crowd[hex]) << hex
    return hexes


@kernel(inline=True)
def hex_limit(position: Position) -> int:
    return HEX_LIMIT - position.counters.drought


@kernel(inline=True)
def overfull(position: Position) -> int:
    hexes, limit = 0, hex_limit(position)
    for hex in range(MAX_HEXES):
        hexes |= (position.crowd[hex] > limit) << hex
    return hexes


@kernel
def least_populated(position: Position, among: int) -> int:
    fewest, hexes = 1 << 8, 0
    while among:
        hex = lowest_bit(among)
        among &= among - 1
        if position.crowd[hex] < fewest:
            fewest, hexes = position.crowd[hex], 0
        hexes |= (position.crowd[hex] == fewest) << hex
    return hexes


@kernel(inline=True)
def beside(tables: Tables, hexes: int) -> int:
    """Every neighbour of any of these hexes."""
    found = 0
    while hexes:
        found |= tables.neighbours[lowest_bit(hexes)]
        hexes &= hexes - 1
    return found


@kernel
def connected(tables: Tables, start: int, within: int) -> int:
    """The start, and the hexes that paths from it reach without leaving a set."""
    reached = fresh = start
    while fresh:
        fresh = beside(tables, fresh) & within & ~reached
        reached |= fresh
    return reached


@kernel
def largest_group(tables: Tables, hexes: int) -> int:
    largest = 0
    while count_bits(hexes) > largest:
        group = connected(tables, hexes & -hexes, hexes)
        largest = max(largest, count_bits(group))
        hexes &= ~group
    return largest


@kernel
def chart_crossings(position: Position, tables: Tables) -> None:
    """Note where a canoe leads: over any run of lakes, to one of them or to its shore."""
    for hex in range(count_bits(tables.hexes)):
        reach = beside(tables, connected(tables, 1 << hex, position.terrain[LAKE]))
        position.crossings[hex] = reach & ~tables.neighbours[hex] & ~(1 << hex)
        position.ports |= (position.crossings[hex] != 0) << hex


@kernel(inline=True)
def all_villages(position: Position) -> int:
    hexes = 0
    for seat in range(MAX_PLAYERS):
        hexes |= position.holdings[seat].villages
    return hexes


@kernel(inline=True)
def building_sites(position: Position, seat: int) -> int:
    built = all_villages(position)
    return (position.holdings[seat].occupied & ~built & ~position.invaded) * (count_bits(built) < VILLAGES)


@kernel(inline=True)
def found_village(position: Position, tables: Tables, seat: int, hex: int) -> None:
    position.holdings[seat].villages |= 1 << hex
    if tables.events and not position.settled:
        position.event_deck |= LATE_EVENTS
    position.settled = 1


@kernel(inline=True)
def abandon_villages(position: Position) -> None:
    for seat in range(MAX_PLAYERS):
        position.holdings[seat].villages &= position.holdings[seat].occupied
