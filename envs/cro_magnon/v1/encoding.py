"""An observation of v1 as a network's floats.

They take 50 kB, and most are zeros, so they are streamed from left to right. `written` is how far that has got.
"""

import numpy as np

from paleogym.authoring import Array, Struct, kernel, natural, overlay, scratch, typed
from paleogym.core.encoding import Encoding, encode_row
from paleogym.cro_magnon.rules.deck import CHARCOAL
from paleogym.cro_magnon.rules.features import FLAGS, encode_message
from paleogym.cro_magnon.rules.layout import FEATURES as MESSAGE_SIZE
from paleogym.cro_magnon.rules.layout import MAX_WRONG
from paleogym.cro_magnon.rules.message import is_picture
from paleogym.cro_magnon.v1.deck import CARDS, DARKEST, FEATURES, FIRST_GESTURE, MEANING, PICTURE, ROWS
from paleogym.cro_magnon.v1.layout import WIDEST_SIGHT, Head, Tables
from paleogym.jit.intrinsics import prefetch
from paleogym.jit.streaming import stream_at, stream_zeros

_HEAD = Encoding(Head)
_HEAD_RUNS = _HEAD.runs

# Where each part starts.
MESSAGE_AT = len(_HEAD.scale)
WORD_AT = MESSAGE_AT + MESSAGE_SIZE
PICTURE_AT = WORD_AT + FEATURES
ASKED_AT = PICTURE_AT + PICTURE * PICTURE
CANDIDATES_AT = ASKED_AT + FEATURES


class _Floats(Struct):
    """What is worked out on the stack before it is streamed."""

    start: Array = typed(np.float32, WORD_AT)
    picture: Array = typed(np.float32, PICTURE * PICTURE)
    flags: Array = typed(np.float32, FLAGS)


class _Meaning(Struct):
    floats: Array = typed(np.float32, MEANING)


_FLOATS = _Floats.dtype
_MEANING = _Meaning.dtype


@kernel(inline=True)
def _has_picture(word: int) -> bool:
    return 0 < word < FIRST_GESTURE and is_picture((word - 1) // CARDS)


@kernel(inline=True)
def _stream_word(tables: Tables, word: int, out: Array, written: int, start: int) -> int:
    if word == 0:
        return written
    return stream_at(out, written, start, tables.features[natural(word)][: FEATURES if _has_picture(word) else MEANING])


@kernel(inline=True)
def _stream_picture(tables: Tables, word: int, shades: Array, out: Array, written: int) -> int:
    picture = tables.pictures[int((word - 1) // CARDS == CHARCOAL), (word - 1) % CARDS]
    for pixel in range(PICTURE * PICTURE):
        shades[pixel] = np.float32(picture[pixel]) / np.float32(DARKEST)
    return stream_at(out, written, PICTURE_AT, shades)


@kernel(inline=True)
def _stream_candidates(tables: Tables, listed: Array, flags: Array, out: Array, written: int) -> None:
    """Each one's features, and then its flags."""
    start = CANDIDATES_AT
    for candidate in listed:
        flags[0] = candidate.open
        flags[1] = candidate.wrong
        flags[2] = candidate.naga
        flags[3] = candidate.ouaga
        written = _stream_word(tables, candidate.word, out, written, start)
        if candidate.open or candidate.wrong or candidate.naga or candidate.ouaga:
            written = stream_at(out, written, start + FEATURES, flags)
        start += FEATURES + FLAGS
    stream_zeros(out[written:start])


@kernel
def encode(tables: Tables, runs: Array, scale: Array, row: Array, out: Array) -> bool:
    sight = overlay(row, WIDEST_SIGHT)
    listed = sight.lineup[: tables.lineup if tables.lineup else MAX_WRONG]
    for candidate in listed:
        if not 0 <= candidate.word < ROWS:
            return False
        if candidate.word and not tables.lineup:
            prefetch(overlay(tables.features[natural(candidate.word)], _MEANING))
    floats = scratch(_FLOATS)
    encode_row(_HEAD_RUNS, scale, row, floats.start[:])
    if not (
        encode_message(tables, sight, floats.start[MESSAGE_AT:]) and 0 <= sight.word < ROWS and 0 <= sight.asked < ROWS
    ):
        return False
    written = stream_at(out, 0, 0, floats.start[:])
    written = _stream_word(tables, sight.word, out, written, WORD_AT)
    if _has_picture(sight.word):
        written = _stream_picture(tables, sight.word, floats.picture[:], out, written)
    written = _stream_word(tables, sight.asked, out, written, ASKED_AT)
    _stream_candidates(tables, listed, floats.flags[:], out, written)
    return True


def encoded_range(lineup: int | None) -> tuple[Array, Array]:
    """Only the floats of a meaning are negative."""
    starts = range(CANDIDATES_AT, CANDIDATES_AT + (lineup or MAX_WRONG) * (FEATURES + FLAGS), FEATURES + FLAGS)
    low, high = np.zeros(starts.stop, np.float32), np.ones(starts.stop, np.float32)
    high[:MESSAGE_AT] = _HEAD.high
    for start in (WORD_AT, ASKED_AT, *starts):
        low[start : start + MEANING] = -1
    return low, high
