"""Seats and tribes. With teams, seats 2t and 2t + 1 are tribe t, and an odd last seat is a tribe alone."""

from paleogym.authoring import kernel, natural
from paleogym.cro_magnon.rules.layout import Position, Tables


@kernel(inline=True)
def tribe_of(tables: Tables, seat: int) -> int:
    return natural(seat >> tables.teams)


@kernel(inline=True)
def speaks(position: Position, tables: Tables, seat: int) -> bool:
    return tribe_of(tables, seat) == position.speaker


@kernel(inline=True)
def hand_of(position: Position, tables: Tables, tribe: int) -> int:
    """The seat of a tribe that has this step."""
    return min((tribe << tables.teams) + position.turn.hand, tables.players - 1)


@kernel(inline=True)
def has_partner_pen(tables: Tables, seat: int) -> bool:
    return tables.together != 0 and seat & 1 == 1


@kernel(inline=True)
def clockwise(tables: Tables, tribe: int, steps: int) -> int:
    reached = tribe + steps
    return natural(reached - tables.tribes if reached >= tables.tribes else reached)


@kernel
def win_word(position: Position, tables: Tables, tribe: int) -> None:
    """Give a guessing tribe a word, and with its first a place in the order of moving."""
    winner = position.tribes[tribe]
    winner.words += 1
    if winner.rank == 0:
        ranked = 0
        for other in range(tables.tribes):
            ranked += position.tribes[other].rank > 0
        winner.rank = ranked + 1
