"""The pile, the line-up and the word.

The line-up is drawn first and the word from it, so that a line-up cannot point to its word.
"""

import numpy as np

from paleogym.authoring import (
    Array,
    Stream,
    Struct,
    below,
    branch,
    clear,
    count_bits,
    kernel,
    natural,
    nonzero_bits,
    nth_bit,
    number,
    overlay,
    scratch,
)
from paleogym.cro_magnon.rules.components import HALVE
from paleogym.cro_magnon.rules.layout import DRAWING, MAX_CARDS, NEAR, OPEN, SHUFFLING, USED, WRONG, Position, Tables
from paleogym.cro_magnon.rules.message import clear_message
from paleogym.cro_magnon.rules.seats import tribe_of
from paleogym.jit.intrinsics import nonzero_at

_STREAM = Stream.dtype


class _Pool(Struct):
    cards: Array = number(MAX_CARDS, MAX_CARDS + 1)


_POOL = _Pool.dtype

BLOCK = 32  # places that one instruction looks at. A split, and each half of one, is a whole number of blocks.
_WHOLE_BLOCK = (1 << BLOCK) - 1


class _Block(Struct):
    status: Array = number(NEAR, BLOCK)


_STATUS_BLOCK = _Block.dtype


@kernel(inline=True)
def card_at(position: Position, tables: Tables, seat: int, place: int) -> int:
    """The card that a seat names with the guess of this number."""
    return natural(position.lineups[natural(seat), natural(place)]) if tables.lineup else natural(place)


@kernel(inline=True)
def all_places(tables: Tables) -> tuple[int, int]:
    """The range of guesses: the line-up or, without one, the split."""
    return (0, int(tables.lineup)) if tables.lineup else (int(tables.first_card), tables.first_card + tables.cards)


@kernel(inline=True)
def reorder(position: Position, tables: Tables, seat: int, source: int, stream: Stream) -> None:
    """Give a seat the cards of a seat's line-up, in a random order."""
    order = position.lineups[seat]
    cards = position.lineups[source]
    for place in range(tables.lineup):
        card = cards[place]
        other = natural(below(stream, place + 1))
        order[place] = order[other]
        order[other] = card


@kernel
def _list_cards(position: Position, tables: Tables, status: int, out: Array, count: int) -> int:
    for card in range(tables.first_card, tables.first_card + tables.cards):
        out[natural(count)] = card  # which the next one overwrites, unless it counts
        count += position.status[natural(card)] == status
    return count


@kernel
def deal_lineups(position: Position, tables: Tables) -> None:
    """Line up cards from the pile, with used ones only to make up the number."""
    stream = scratch(_STREAM)
    stream.state = branch(np.uint64(position.shuffle), 0)
    position.shuffle = position.cuts = 0
    pool = scratch(_POOL).cards[:]
    pile = _list_cards(position, tables, OPEN, pool, 0)
    if pile == 0:
        clear(position.status)
        pile = _list_cards(position, tables, OPEN, pool, 0)
    if pile < tables.lineup:
        _list_cards(position, tables, USED, pool, pile)
    for place in range(tables.lineup):
        other = natural(place + below(stream, (pile if place < pile else tables.cards) - place))
        pool[place], pool[other] = pool[other], pool[place]
        position.lineups[0, place] = pool[place]
    for seat in range(tables.players):
        reorder(position, tables, seat, 0, stream)


@kernel(inline=True)
def open_places(position: Position, tables: Tables, seat: int, first: int, start: int, stop: int) -> int:
    """As bits: the places of the block from `first` that are in a range, and whose cards are open."""
    if not tables.lineup:
        return nonzero_bits(overlay(position.status[natural(first) :], _STATUS_BLOCK).status) ^ _WHOLE_BLOCK
    closed = nonzero_at(position.status, position.lineups[natural(seat)], first)
    in_range = (1 << min(stop - first, BLOCK)) - (1 << max(start - first, 0))
    return in_range & ~closed


@kernel
def count_open(position: Position, tables: Tables, seat: int, start: int, stop: int) -> int:
    """Among these places of a seat's line-up."""
    count = 0
    for first in range(start & -BLOCK, stop, BLOCK):
        count += count_bits(open_places(position, tables, seat, first, start, stop))
    return count


@kernel
def nth_open(position: Position, tables: Tables, seat: int, start: int, rank: int) -> int:
    """The open card that has `rank` others between it and this place."""
    stop = all_places(tables)[1]
    for first in range(start & -BLOCK, stop, BLOCK):
        places = open_places(position, tables, seat, first, start, stop)
        if rank < count_bits(places):
            return card_at(position, tables, seat, first + nth_bit(places, rank))
        rank -= count_bits(places)
    return -1


@kernel
def drawn_word(position: Position, tables: Tables, outcome: int) -> int:
    return nth_open(position, tables, 0, all_places(tables)[0], outcome)


@kernel(inline=True)
def places_left(position: Position, tables: Tables, seat: int) -> tuple[int, int]:
    """The range of its line-up in which a seat knows the word to be: all of it, but for that Powa."""
    start, stop = all_places(tables)
    if position.word < 0 or not position.turn.powas[HALVE] or position.tribes[tribe_of(tables, seat)].card != HALVE:
        return start, stop
    middle = (start + stop) // 2
    for place in range(start, middle):
        if card_at(position, tables, seat, place) == position.word:
            return start, middle
    return middle, stop


@kernel(inline=True)
def refill_pile(position: Position, tables: Tables) -> None:
    """Used cards return at once if the pile has run out. With a line-up, `deal_lineups` sees to that."""
    start, stop = all_places(tables)
    if not tables.lineup and count_open(position, tables, 0, start, stop) == 0:
        clear(position.status)


@kernel(inline=True)
def next_card(position: Position, tables: Tables) -> None:
    position.phase = SHUFFLING if tables.lineup else DRAWING


@kernel
def asked(position: Position) -> int:
    """The latest wrong guess that no hint has answered, or -1."""
    for index in range(position.wrong - 1, -1, -1):
        if position.status[position.wrong_cards[index]] == WRONG:
            return position.wrong_cards[index]
    return -1


@kernel
def put_away(position: Position, tables: Tables, solver: int) -> None:
    """Show the word to all, and clear the table of its message, line-up and wrong guesses."""
    for index in range(position.wrong):
        position.status[position.wrong_cards[index]] = OPEN
    position.status[position.word] = USED
    position.previous, position.solver = position.turn.age * tables.deck + position.word, solver
    position.word, position.wrong, position.turn.idle = -1, 0, 0
    clear(position.wrong_cards)
    clear(position.wrong_seats)
    clear_message(position)
    if tables.lineup:
        clear(position.lineups)
