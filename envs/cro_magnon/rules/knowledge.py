"""What each seat knows: its observation, and redrawing the secrets."""

from paleogym.authoring import (
    Array,
    Stream,
    Struct,
    below,
    clear,
    copy_into,
    count_legal,
    flag,
    kernel,
    natural,
    nth_legal,
    number,
    overlay,
    scratch,
)
from paleogym.cro_magnon.rules import actions
from paleogym.cro_magnon.rules.cards import asked, count_open, nth_open, places_left, reorder
from paleogym.cro_magnon.rules.choices import ACTION_SET, allow_talk
from paleogym.cro_magnon.rules.components import COVER, MIRROR
from paleogym.cro_magnon.rules.deck import CARDS, CLAY
from paleogym.cro_magnon.rules.layout import (
    CALLING,
    CUT_PLACES,
    DRAWING,
    ROWS,
    SIGHT,
    WIDEST_SIGHT,
    Position,
    SeenTable,
    Tables,
    TablesV0,
)
from paleogym.cro_magnon.rules.message import clay_left, cover_quarter, lift_partner_pen, mirror
from paleogym.cro_magnon.rules.powas import is_entitled, suffers
from paleogym.cro_magnon.rules.seats import clockwise, hand_of, speaks, tribe_of
from paleogym.cro_magnon.rules.top import budget_range, stops_at, wobble
from paleogym.jit.intrinsics import prefetch


class _Packed(Struct):
    """A candidate, with its flags as one field, which one store writes."""

    word: int = number(ROWS - 1)
    flags: Array = flag(4)


_PACKED = _Packed.dtype


@kernel
def _observe_powas(position: Position, tables: Tables, own: int, out: SeenTable) -> None:
    for steps in range(tables.tribes):
        index = clockwise(tables, own, steps)
        card = position.tribes[index].card
        out.tribes[steps].frozen = index == position.turn.frozen
        if card >= 0 and is_entitled(position, tables, index):
            out.tribes[steps].powa[card] = 1


@kernel(inline=True)
def observe_table(position: Position, tables: Tables, seat: int, out: SeenTable) -> None:
    turn, own = position.turn, tribe_of(tables, seat)
    out.speaks, out.has_hand = own == position.speaker, seat == hand_of(position, tables, own)
    out.gone = turn.gone
    out.turns_left = 0 if tables.single_turn else tables.max_turns - position.turns
    if position.phase <= CALLING:
        out.phase[position.phase] = 1
    out.age[turn.age] = 1
    if turn.budget:
        out.longest = stops_at(turn, tables, budget_range(turn, tables)[1])
        out.wobble[wobble(turn, tables, turn.budget)] = 1
    out.failed, out.opened, out.closed, out.passes = turn.failed, turn.opened, turn.closed, turn.passes
    copy_into(out.powas, turn.powas)
    out.banned, out.idle = turn.banned + 1, turn.idle
    for steps in range(tables.tribes):
        tribe = position.tribes[clockwise(tables, own, steps)]
        seen = out.tribes[steps]
        seen.present = 1
        seen.square, seen.words, seen.guesses, seen.rank = tribe.square, tribe.words, tribe.guesses, tribe.rank
    out.tribes[clockwise(tables, position.speaker, tables.tribes - own)].speaks = 1
    if tables.powa:
        _observe_powas(position, tables, own, out)


@kernel(inline=True)
def observe_message(position: Position, tables: Tables, seat: int, out: SeenTable) -> None:
    copy_into(out.message, position.message)
    if suffers(position, tables, seat, COVER):
        cover_quarter(out.message)
    if suffers(position, tables, seat, MIRROR):
        mirror(out.message, position.turn.age)
    if position.turn.age == CLAY:
        out.clay_left = clay_left(out.message, position.turn, tables)


@kernel(inline=True)
def observe_lineup(position: Position, tables: Tables, seat: int, first_row: int, lineup: Array) -> None:
    cards = position.lineups[natural(seat)]
    for place in range(tables.lineup):
        card = natural(cards[place])
        shown = overlay(lineup[place], _PACKED)
        shown.word = first_row + card
        copy_into(shown.flags, overlay(tables.candidates[natural(position.status[card])], _PACKED).flags)
    start, stop = places_left(position, tables, seat)
    if stop - start < tables.lineup:
        for place in range(tables.lineup):
            lineup[place].open &= start <= place < stop


@kernel
def observe(position: Position, tables: TablesV0, seat: int, row: Array) -> None:
    """v0's observation, in which the speaker has its card's marks."""
    out = overlay(row, SIGHT)
    view = 0 if speaks(position, tables, seat) else tables.cross
    first_row = 1 + (2 * position.turn.age + view) * CARDS
    clue = tables.clues[natural(first_row + position.word)]
    if speaks(position, tables, seat):
        prefetch(clue)
    observe_table(position, tables, seat, out)
    if position.word < 0:
        return
    observe_message(position, tables, seat, out)
    observe_lineup(position, tables, seat, first_row, overlay(row, WIDEST_SIGHT).lineup)
    question = asked(position)
    if question >= 0:
        out.asked = first_row + question
    if out.speaks:
        out.word = first_row + position.word
        copy_into(out.clue, clue)


@kernel
def _redraw_budget(position: Position, tables: Tables, stream: Stream) -> None:
    """Any that would leave the top spinning, with the same wobble."""
    turn = position.turn
    seen, fitting = wobble(turn, tables, turn.budget), 0
    least, most = budget_range(turn, tables)
    for budget in range(least, most + 1):
        if turn.gone < stops_at(turn, tables, budget) and wobble(turn, tables, budget) == seen:
            fitting += 1
            if below(stream, fitting) == 0:
                turn.budget = budget


@kernel
def _redraw_moves(position: Position, tables: Tables, observer: int, stream: Stream) -> None:
    legal = scratch(ACTION_SET).bits[:]
    for seat in range(tables.players):
        if seat == observer or not position.given >> seat & 1:
            continue
        if position.phase == CALLING:
            position.moves[seat] = actions.TOIPA if below(stream, 2) else actions.WAIT
        else:
            clear(legal)
            allow_talk(position, tables, seat, legal)
            position.moves[seat] = nth_legal(legal, below(stream, count_legal(legal)))


@kernel
def resample(position: Position, tables: Tables, observer: int, stream: Stream) -> None:
    """The word is drawn blind, with no regard to the message. What a Powa has covered is left out."""
    if position.turn.budget:
        _redraw_budget(position, tables, stream)
    position.shuffle = below(stream, CUT_PLACES**position.cuts)
    if position.word >= 0 and not speaks(position, tables, observer):
        start, stop = places_left(position, tables, observer)
        rank = below(stream, count_open(position, tables, observer, start, stop))
        position.word = nth_open(position, tables, observer, start, rank)
    if position.word >= 0 or position.phase == DRAWING:
        for seat in range(tables.players):
            if seat != observer:
                reorder(position, tables, seat, observer, stream)
    if suffers(position, tables, observer, COVER):
        cover_quarter(position.message)
        lift_partner_pen(position)
    _redraw_moves(position, tables, observer, stream)
