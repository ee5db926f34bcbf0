"""What a seat of v1 observes, and those bytes as a network's floats."""

import numpy as np

from paleogym.authoring import Array, clear, copy_into, kernel, overlay
from paleogym.core.encoding import Encoding, encode_row
from paleogym.cro_magnon.rules.cards import asked, places_left
from paleogym.cro_magnon.rules.components import COVER, MIRROR
from paleogym.cro_magnon.rules.deck import CHARCOAL, GRID
from paleogym.cro_magnon.rules.features import FLAGS, encode_candidates, encode_message, look_up
from paleogym.cro_magnon.rules.knowledge import observe_lineup, observe_message, observe_table
from paleogym.cro_magnon.rules.layout import FEATURES as MESSAGE_SIZE
from paleogym.cro_magnon.rules.layout import MAX_WRONG
from paleogym.cro_magnon.rules.message import is_picture
from paleogym.cro_magnon.rules.powas import suffers
from paleogym.cro_magnon.rules.seats import has_partner_pen
from paleogym.cro_magnon.v1.deck import CARDS, DARKEST, FEATURES, FIRST_GESTURE, MEANING, PICTURE
from paleogym.cro_magnon.v1.layout import SIGHT, SIGHT_BYTES, WIDEST_SIGHT, Head, Position, Sight, Tables
from paleogym.jit.intrinsics import natural

_HEAD = Encoding(Head)
_HEAD_RUNS = _HEAD.runs

# Where each part of the encoded observation starts.
MESSAGE_AT = len(_HEAD.scale)
WORD_AT = MESSAGE_AT + MESSAGE_SIZE
PICTURE_AT = WORD_AT + FEATURES
ASKED_AT = PICTURE_AT + PICTURE * PICTURE
CANDIDATES_AT = ASKED_AT + FEATURES


@kernel
def _observe_partner_pen(position: Position, tables: Tables, seat: int, out: Sight) -> None:
    if suffers(position, tables, seat, COVER):
        return
    copy_into(out.other_pen, position.partner_pen)
    out.other_points = position.partner_points
    if suffers(position, tables, seat, MIRROR):
        for point in range(out.other_points):
            out.other_pen[2 * point] = GRID - 1 - out.other_pen[2 * point]
    if out.speaks and has_partner_pen(tables, seat):
        copy_into(out.other_pen, position.message.pen)
        copy_into(out.message.pen, position.partner_pen)
        out.other_points, out.message.points = position.message.points, position.partner_points


@kernel
def observe(position: Position, tables: Tables, seat: int, row: Array) -> None:
    out = overlay(row, SIGHT)
    observe_table(position, tables, seat, out)
    if position.word < 0:
        return
    observe_message(position, tables, seat, out)
    if tables.together:
        _observe_partner_pen(position, tables, seat, out)
    out.first_guess, out.last_guess = places_left(position, tables, seat)
    first_row, question = 1 + position.turn.age * CARDS, asked(position)
    if out.speaks:
        out.word = first_row + position.word
    if question >= 0:
        out.asked = first_row + question
    listed = overlay(row, WIDEST_SIGHT).lineup
    if tables.lineup:
        observe_lineup(position, tables, seat, first_row, listed)
        return
    for index in range(position.wrong):
        card = natural(position.wrong_cards[index])
        copy_into(listed[index], tables.candidates[natural(position.status[card])])
        listed[index].word = first_row + card


@kernel(inline=True)
def _encode_picture(tables: Tables, word: int, out: Array) -> None:
    age, card = (word - 1) // CARDS, (word - 1) % CARDS
    if not (0 < word < FIRST_GESTURE and is_picture(age)):
        clear(out)
        return
    picture = tables.pictures[int(age == CHARCOAL), card]
    for pixel in range(PICTURE * PICTURE):
        out[pixel] = picture[pixel] / DARKEST


@kernel
def encode(tables: Tables, runs: Array, scale: Array, row: Array, out: Array) -> bool:
    sight, listed = overlay(row, SIGHT), tables.lineup if tables.lineup else MAX_WRONG
    encode_row(_HEAD_RUNS, scale, row, out)
    sound = encode_message(tables, sight, out[MESSAGE_AT:])
    sound &= look_up(tables.features, sight.word, out[WORD_AT:])
    _encode_picture(tables, sight.word, out[PICTURE_AT:ASKED_AT])
    sound &= look_up(tables.features, sight.asked, out[ASKED_AT:])
    return sound & encode_candidates(tables.features, listed, row[SIGHT_BYTES:], out[CANDIDATES_AT:])


def encoded_range(lineup: int | None) -> tuple[Array, Array]:
    """Only the floats of a meaning are negative."""
    starts = range(CANDIDATES_AT, CANDIDATES_AT + (lineup or MAX_WRONG) * (FEATURES + FLAGS), FEATURES + FLAGS)
    low, high = np.zeros(starts.stop, np.float32), np.ones(starts.stop, np.float32)
    high[:MESSAGE_AT] = _HEAD.high
    for start in (WORD_AT, ASKED_AT, *starts):
        low[start : start + MEANING] = -1
    return low, high
