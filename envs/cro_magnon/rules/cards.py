"""The pile, the line-up and the word.

The line-up is drawn first and the word from it, so that a line-up cannot point to its word.
"""

import numpy as np

from paleogym.authoring import Array, Stream, below, clear, kernel, scratch
from paleogym.core.chance import branch
from paleogym.cro_magnon.rules.components import HALVE
from paleogym.cro_magnon.rules.deck import CARDS
from paleogym.cro_magnon.rules.layout import OPEN, USED, WRONG, Position, Tables
from paleogym.cro_magnon.rules.seats import speaks, tribe_of
from paleogym.jit.intrinsics import natural

_STREAM = Stream.dtype


@kernel(inline=True)
def row_of(age: int, view: int, card: int) -> int:
    """A word's row in the features."""
    return 1 + (2 * age + view) * CARDS + card


@kernel(inline=True)
def view_of(position: Position, tables: Tables, seat: int) -> int:
    return 0 if speaks(position, tables, seat) else tables.cross


@kernel(inline=True)
def status_at(position: Position, seat: int, place: int) -> int:
    """Of the card at a place of a seat's line-up."""
    return position.status[natural(position.lineups[natural(seat), natural(place)])]


@kernel
def reorder(position: Position, tables: Tables, seat: int, source: int, stream: Stream) -> None:
    """Give a seat the cards of a seat's line-up, in a random order."""
    order = position.lineups[seat]
    for place in range(tables.lineup):
        card, other = position.lineups[source, place], below(stream, place + 1)
        order[place] = order[other]
        order[other] = card


@kernel
def _list_cards(position: Position, tables: Tables, status: int, out: Array, count: int) -> int:
    for card in range(tables.first_card, tables.first_card + tables.cards):
        if position.status[card] == status:
            out[count] = card
            count += 1
    return count


@kernel
def deal_lineups(position: Position, tables: Tables) -> None:
    """Line up cards from the pile, with used ones only to make up the number."""
    stream = scratch(_STREAM)
    stream.state = branch(np.uint64(position.shuffle), 0)
    position.shuffle = position.cuts = 0
    pool = position.lineups[0]
    pile = _list_cards(position, tables, OPEN, pool, 0)
    if pile == 0:
        clear(position.status)
        pile = _list_cards(position, tables, OPEN, pool, 0)
    if pile < tables.lineup:
        _list_cards(position, tables, USED, pool, pile)
    for place in range(tables.lineup):
        other = place + below(stream, (pile if place < pile else tables.cards) - place)
        pool[place], pool[other] = pool[other], pool[place]
    clear(pool[tables.lineup :])
    for seat in range(tables.players):
        reorder(position, tables, seat, 0, stream)


@kernel
def count_open(position: Position, seat: int, start: int, stop: int) -> int:
    """Among these places of a seat's line-up."""
    count = 0
    for place in range(start, stop):
        count += status_at(position, seat, place) == OPEN
    return count


@kernel
def nth_open(position: Position, seat: int, start: int, rank: int) -> int:
    """The open card that has `rank` others between it and this place."""
    for place in range(start, CARDS):
        card = position.lineups[seat, place]
        if position.status[card] == OPEN:
            if rank == 0:
                return card
            rank -= 1
    return -1


@kernel
def places_left(position: Position, tables: Tables, seat: int) -> tuple[int, int]:
    """The range of its line-up in which a seat knows the word to be: all of it, but for that Powa."""
    if position.word < 0 or not position.turn.powas[HALVE] or position.tribes[tribe_of(tables, seat)].card != HALVE:
        return 0, tables.lineup
    middle = tables.lineup // 2
    for place in range(middle):
        if position.lineups[seat, place] == position.word:
            return 0, middle
    return middle, tables.lineup


@kernel
def asked(position: Position) -> int:
    """The latest wrong guess that no hint has answered, or -1."""
    for index in range(position.wrong - 1, -1, -1):
        if position.status[position.wrong_cards[index]] == WRONG:
            return position.wrong_cards[index]
    return -1


@kernel
def put_away(position: Position, solver: int) -> None:
    """Show the word to all, and clear the table of its message, line-up and wrong guesses."""
    for index in range(position.wrong):
        position.status[position.wrong_cards[index]] = OPEN
    position.status[position.word] = USED
    position.previous, position.solver = position.turn.age * CARDS + position.word, solver
    position.word, position.wrong, position.turn.idle = -1, 0, 0
    clear(position.wrong_cards)
    clear(position.wrong_seats)
    clear(position.message)
    clear(position.lineups)
