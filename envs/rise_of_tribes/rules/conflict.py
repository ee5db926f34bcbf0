"""Step 4: conflicts in overfull hexes. The current player is the attacker."""

from paleogym.authoring import contains, just, just_if, kernel, only_if
from paleogym.rise_of_tribes.rules.components import MAX_PLAYERS, SHOOT_FIRST, WALLS
from paleogym.rise_of_tribes.rules.events import remove_invaders
from paleogym.rise_of_tribes.rules.hexes import add_members, hex_limit, lose_deserted_villages, occupies
from paleogym.rise_of_tribes.rules.layout import Position, Tables
from paleogym.rise_of_tribes.rules.tribe import clockwise

INVADER = 0  # as a target of the Bow; a rival is so many seats clockwise from the attacker


@kernel(inline=True)
def invaders_on(position: Position, hex: int) -> int:
    """How many invaders stand on a hex."""
    return only_if(position.counters.invaders, contains(position.invaded, hex))


@kernel(inline=True)
def targets(position: Position, tables: Tables, hex: int) -> int:
    """The set of sides that the Bow can shoot at."""
    found = just_if(INVADER, contains(position.invaded, hex))
    for steps in range(1, tables.players):
        if occupies(position, clockwise(tables, position.current, steps), hex):
            found |= just(steps)
    return found


@kernel(inline=True)
def shots_at(position: Position, hex: int) -> int:
    """How many defenders the Bow may remove. It shoots only where its owner has a member."""
    tribe = position.tribes[position.current]
    defenders = position.crowd[hex] - tribe.members[hex]
    return only_if(min(tribe.effects[SHOOT_FIRST], defenders), tribe.members[hex] > 0)


@kernel(inline=True)
def shoot(position: Position, tables: Tables, hex: int, target: int) -> None:
    """Remove one defender."""
    if target == INVADER:
        remove_invaders(position, 1, True)
    else:
        add_members(position, clockwise(tables, position.current, target), hex, -1)


@kernel(inline=True)
def is_walled(position: Position, attacker: int, hex: int) -> bool:
    """Whether a defender has Walls and a village here."""
    for seat in range(MAX_PLAYERS):
        if position.tribes[seat].items[WALLS] and seat != attacker and contains(position.holdings[seat].villages, hex):
            return True
    return False


@kernel(inline=True)
def two_largest_sides(position: Position, hex: int) -> tuple[int, int]:
    """The sizes of the largest and the second largest side. The invaders are a side."""
    largest, second = invaders_on(position, hex), 0
    for seat in range(MAX_PLAYERS):
        members = position.tribes[seat].members[hex]
        largest, second = max(largest, members), max(second, min(largest, members))
    return largest, second


@kernel
def fight(position: Position, hex: int, contested: bool) -> None:
    """After the Bow: Walls remove an attacker. Then the largest side keeps its lead over the next, and all others go.

    `contested` says whether a rival was in the hex before the Bow shot.
    """
    attacker = position.current
    attacks = occupies(position, attacker, hex)
    if is_walled(position, attacker, hex) and attacks:
        add_members(position, attacker, hex, -1)

    largest, second = two_largest_sides(position, hex)
    survivors = min(largest - second, hex_limit(position))
    invaders = invaders_on(position, hex)
    if invaders:
        attacker_outlasts_them = position.tribes[attacker].members[hex] >= invaders
        remove_invaders(position, invaders - only_if(survivors, invaders == largest), attacker_outlasts_them)
    for seat in range(MAX_PLAYERS):
        members = position.tribes[seat].members[hex]
        add_members(position, seat, hex, only_if(survivors, members == largest) - members)
        if lose_deserted_villages(position, seat) and attacks and seat != attacker:
            position.turn.destroyed += 1
    position.turn.survived += contested & occupies(position, attacker, hex)
