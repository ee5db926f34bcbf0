"""Step 4: conflicts in overfull hexes."""

from paleogym.authoring import kernel
from paleogym.rise_of_tribes.rules.components import MAX_PLAYERS, SHOOT_FIRST, WALLS
from paleogym.rise_of_tribes.rules.events import remove_invaders
from paleogym.rise_of_tribes.rules.hexes import add_members, hex_limit
from paleogym.rise_of_tribes.rules.layout import Position, Tables
from paleogym.rise_of_tribes.rules.tribe import clockwise


@kernel(inline=True)
def invaders_on(position: Position, hex: int) -> int:
    return position.counters.invaders * (position.invaded >> hex & 1)


@kernel(inline=True)
def targets(position: Position, tables: Tables, hex: int) -> int:
    """The defenders, as bits from SHOOT_INVADER."""
    found = position.invaded >> hex & 1
    for steps in range(1, tables.players):
        found |= (position.holdings[clockwise(tables, position.current, steps)].occupied >> hex & 1) << steps
    return found


@kernel(inline=True)
def shots_at(position: Position, hex: int) -> int:
    """How many defenders the current player's Bow may remove."""
    tribe = position.tribes[position.current]
    return min(tribe.effects[SHOOT_FIRST], position.crowd[hex] - tribe.members[hex]) * (tribe.members[hex] > 0)


@kernel(inline=True)
def shoot(position: Position, tables: Tables, hex: int, target: int) -> None:
    if target == 0:
        remove_invaders(position, 1, True)
    else:
        add_members(position, clockwise(tables, position.current, target), hex, -1)


@kernel(inline=True)
def is_walled(position: Position, attacker: int, hex: int) -> bool:
    walled = 0
    for seat in range(MAX_PLAYERS):
        walled |= position.holdings[seat].villages * position.tribes[seat].items[WALLS] * (seat != attacker)
    return walled >> hex & 1 != 0


@kernel
def fight(position: Position, hex: int, contested: bool) -> None:
    """After the Bow: the Walls, then every side loses members in step until at most one side is left."""
    attacker = position.current
    attacks = position.tribes[attacker].members[hex] > 0
    if attacks and is_walled(position, attacker, hex):
        add_members(position, attacker, hex, -1)

    largest = invaders = invaders_on(position, hex)
    second = 0
    for seat in range(MAX_PLAYERS):
        second = max(second, min(largest, position.tribes[seat].members[hex]))
        largest = max(largest, position.tribes[seat].members[hex])
    survivors = min(largest - second, hex_limit(position))

    if invaders:
        witnessed = position.tribes[attacker].members[hex] >= invaders
        remove_invaders(position, invaders - survivors * (invaders == largest), witnessed)
    for seat in range(MAX_PLAYERS):
        members, holdings = position.tribes[seat].members[hex], position.holdings[seat]
        add_members(position, seat, hex, survivors * (members == largest) - members)
        fallen = holdings.villages & ~holdings.occupied
        holdings.villages ^= fallen
        position.turn.destroyed += (fallen != 0) & attacks & (seat != attacker)
    position.turn.survived += contested & (position.tribes[attacker].members[hex] > 0)
