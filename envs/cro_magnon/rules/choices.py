"""Who decides, and what each may do. Neither changes within a step."""

import numpy as np

from paleogym.authoring import Array, Struct, allow, allow_each, kernel, natural, typed
from paleogym.cro_magnon.rules import actions
from paleogym.cro_magnon.rules.cards import BLOCK, asked, open_places, places_left
from paleogym.cro_magnon.rules.components import MAX_TOKENS, MAX_TRIBES
from paleogym.cro_magnon.rules.deck import (
    ANIMATIONS,
    CLAY,
    GESTURES,
    GRID,
    MAX_LINES,
    MAX_SAUSAGES,
    MIME,
    PRIMARY_WORDS,
    RADII,
)
from paleogym.cro_magnon.rules.layout import (
    CALLING,
    CELLS,
    CLOSING,
    MAX_CARDS,
    OPENING,
    RESPINNING,
    TALKING,
    Position,
    Tables,
)
from paleogym.cro_magnon.rules.message import clay_left, is_picture, volume
from paleogym.cro_magnon.rules.powas import may_use
from paleogym.cro_magnon.rules.seats import hand_of, has_partner_pen, speaks, tribe_of

LEGAL_WORDS = -(-(actions.GUESS + MAX_CARDS) // 64)  # in the largest set of actions


class _ActionSet(Struct):
    bits: Array = typed(np.int64, LEGAL_WORDS)


ACTION_SET = _ActionSet.dtype

_GESTURES, _WORDS, _RADII, _ANIMATIONS = len(GESTURES), len(PRIMARY_WORDS), len(RADII), len(ANIMATIONS) - 1


@kernel(inline=True)
def may_guess(position: Position, tables: Tables, seat: int) -> bool:
    """A pair's last guess belongs to the one who has this step, so that they cannot overspend."""
    tribe = tribe_of(tables, seat)
    return position.tribes[tribe].guesses > int(seat != hand_of(position, tables, tribe))


@kernel
def _deciders_in_general(position: Position, tables: Tables) -> int:
    phase = position.phase
    seats = 0 if phase == CALLING else 1 << hand_of(position, tables, position.speaker)
    if phase in (OPENING, RESPINNING, CLOSING):
        return seats
    if tables.together and phase != CALLING:
        seats = 3 << 2 * position.speaker & (1 << tables.players) - 1
    for seat in range(tables.players):
        tribe = tribe_of(tables, seat)
        has_move = may_guess(position, tables, seat)
        if tables.powa:
            has_move |= may_use(position, tables, tribe)
        takes_part = (phase == CALLING) | has_move & (tribe != position.turn.frozen)
        seats |= int(takes_part & (tribe != position.speaker)) << seat
    return seats


@kernel(inline=True)
def deciders(position: Position, tables: Tables) -> int:
    """The seats that move in this step, whether or not they have yet."""
    if position.phase != TALKING or tables.teams or tables.powa:
        return _deciders_in_general(position, tables)
    # Nearly every step: a seat is a tribe, and nobody is frozen.
    seats = 1 << position.speaker
    for tribe in range(MAX_TRIBES):
        seats |= int(position.tribes[tribe].guesses > 0) << tribe
    return seats


@kernel(inline=True)
def acting(position: Position, tables: Tables) -> int:
    return deciders(position, tables) & ~position.given if position.phase <= CALLING else 0


@kernel(inline=True)
def _allow_range(legal: Array, first: int, count: int) -> None:
    for start in range(0, count, 32):
        allow_each(legal, first + start, (1 << min(count - start, 32)) - 1)


@kernel(inline=True)
def _forbid(legal: Array, action: int) -> None:
    legal[action >> 6] &= ~(1 << (action & 63))


@kernel
def _allow_clay(position: Position, tables: Tables, pen: Array, points: int, legal: Array) -> None:
    """Only what leads to a sausage that the remaining clay can make."""
    message = position.message
    left = clay_left(message, position.turn, tables)
    if message.count:
        _allow_range(legal, actions.ANIMATE, _ANIMATIONS)
        if message.animation:
            _forbid(legal, actions.ANIMATE + message.animation - 1)
    if message.count == MAX_SAUSAGES or left < tables.volumes[0, 0, 0]:
        return
    if points == 2:
        for radius in range(_RADII):
            if volume(tables, pen, radius) <= left:
                allow(legal, actions.RADIUS + radius)
    elif points == 0 or tables.volumes[0, GRID - 1, GRID - 1] <= left:
        _allow_range(legal, actions.POINT, CELLS)
    else:
        for cell in range(CELLS):
            if tables.volumes[0, abs(cell % GRID - pen[0]), abs(cell // GRID - pen[1])] <= left:
                allow(legal, actions.POINT + cell)


@kernel
def allow_speech(position: Position, tables: Tables, seat: int, legal: Array) -> None:
    turn, message = position.turn, position.message
    if turn.age == CLAY and has_partner_pen(tables, seat):
        _allow_clay(position, tables, position.partner_pen[:], position.partner_points, legal)
    elif turn.age == CLAY:
        _allow_clay(position, tables, message.pen[:], message.points, legal)
    elif is_picture(turn.age):
        if message.count < MAX_LINES:
            _allow_range(legal, actions.POINT, CELLS)
    elif message.count < MAX_TOKENS:
        first = actions.GESTURE if turn.age == MIME else actions.SAY
        _allow_range(legal, first, _GESTURES if turn.age == MIME else _WORDS)
        if turn.banned >= 0:
            _forbid(legal, first + turn.banned)
    if message.count or message.points or position.partner_points:
        allow(legal, actions.CLEAR)
    if turn.passes:
        allow(legal, actions.PASS)
    if asked(position) >= 0:
        allow(legal, actions.NAGA)
        allow(legal, actions.OUAGA)


@kernel
def allow_talk(position: Position, tables: Tables, seat: int, legal: Array) -> None:
    allow(legal, actions.WAIT)
    if tables.powa and may_use(position, tables, tribe_of(tables, seat)):
        allow(legal, actions.POWA)
    if speaks(position, tables, seat):
        allow_speech(position, tables, seat, legal)
    elif may_guess(position, tables, seat):
        start, stop = places_left(position, tables, seat)
        for first in range(start & -BLOCK, stop, BLOCK):
            allow_each(legal, actions.GUESS + natural(first), open_places(position, tables, seat, first, start, stop))


@kernel(inline=True)
def legal(position: Position, tables: Tables, seat: int, legal: Array) -> None:
    phase = position.phase
    if phase == TALKING:
        allow_talk(position, tables, seat, legal[:])  # a plain array, so that one compilation serves every caller
    elif phase in (OPENING, RESPINNING):
        allow(legal, actions.SPIN)
        allow(legal, actions.TOIFAIR if phase == OPENING else actions.KEEP_SPIN)
    else:
        allow(legal, actions.WAIT)
        allow(legal, actions.TOIFAIR if phase == CLOSING else actions.TOIPA)
