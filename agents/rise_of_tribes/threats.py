"""What a Rise of Tribes seat could win by attacking, with so many members to move and to grow."""

from paleogym.authoring import kernel, lowest_bit
from paleogym.rise_of_tribes.rules.components import MAX_PLAYERS, SHOOT_FIRST
from paleogym.rise_of_tribes.rules.conflict import invaders_on, is_walled
from paleogym.rise_of_tribes.rules.hexes import hex_limit
from paleogym.rise_of_tribes.rules.layout import Position, Tables

OUT_OF_REACH = 99


@kernel(inline=True)
def attack_cost(position: Position, tables: Tables, seat: int, hex: int, moves: int, growth: int, spare: int) -> int:
    """The members to add to a hex to leave no rival in it, and `spare` of the seat's own; or OUT_OF_REACH."""
    tribe, strongest = position.tribes[seat], invaders_on(position, hex)
    for rival in range(MAX_PLAYERS):
        strongest = max(strongest, position.tribes[rival].members[hex] * (rival != seat))
    present = tribe.members[hex]
    needed = strongest - tribe.effects[SHOOT_FIRST] + is_walled(position, seat, hex) + spare
    cost = max(max(needed, 1) - present, hex_limit(position) + 1 - position.crowd[hex], 0)
    near, origins = 0, tables.neighbours[hex] & position.holdings[seat].occupied
    while origins:
        origin = lowest_bit(origins)
        origins &= origins - 1
        near += tribe.members[origin] - position.pending.moved[origin] * (seat == position.current)
    arriving = min(near, moves)
    return cost if cost <= arriving + growth * (present + arriving > 0) else OUT_OF_REACH


@kernel(inline=True)
def cheapest_attacks(
    position: Position, tables: Tables, seat: int, hexes: int, moves: int, growth: int, spare: int
) -> tuple[int, int]:
    """The two lowest costs among these hexes."""
    lowest = second = OUT_OF_REACH
    while hexes:
        cost = attack_cost(position, tables, seat, lowest_bit(hexes), moves, growth, spare)
        hexes &= hexes - 1
        lowest, second = min(lowest, cost), min(second, max(lowest, cost))
    return lowest, second
