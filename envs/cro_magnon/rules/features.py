"""What words and messages look like to a network, and the encoding that puts it in place of their numbers."""

from functools import cache

import numpy as np

from paleogym.authoring import Array, clear, kernel, overlay
from paleogym.core.encoding import Encoding, encode_row
from paleogym.cro_magnon.rules.deck import (
    AGES,
    ANIMATIONS,
    CARDS,
    CLAY,
    GESTURES,
    GRID,
    LINE_RADIUS,
    MAX_LINES,
    RADII,
    Words,
    load_deck,
)
from paleogym.cro_magnon.rules.layout import (
    CANDIDATE,
    CANDIDATE_BYTES,
    CELLS,
    FEATURES,
    MESSAGE,
    ROWS,
    SIGHT,
    SIGHT_BYTES,
    Head,
    Message,
    SeenTable,
    Tables,
    TablesV0,
)
from paleogym.cro_magnon.rules.message import is_picture

_HEAD = Encoding(Head)
_HEAD_RUNS = _HEAD.runs
HEAD_SIZE = len(_HEAD.scale)
FLAGS = 4  # of a candidate
CANDIDATE_SIZE = FEATURES + FLAGS

_SHADES = 16  # of ink, so that features are the same on every processor
_AGES, _TOKENS, _RADII, _ANIMATIONS = len(AGES), len(GESTURES), len(RADII), len(ANIMATIONS)


@kernel(inline=True)
def age_of(sight: SeenTable) -> int:
    age = 0
    for each in range(_AGES):
        age = each if sight.age[each] else age
    return age


@kernel
def add_ink(mark: Array, radius: float, out: Array) -> None:
    """Darken each cell by about the share of it that a thick line covers."""
    x0, y0, across, down = int(mark[0]), int(mark[1]), mark[2] - mark[0], mark[3] - mark[1]
    reach, length_squared = int(radius + 0.5), max(across * across + down * down, 1)
    for y in range(max(y0 + min(down, 0) - reach, 0), min(y0 + max(down, 0) + reach + 1, GRID)):
        for x in range(max(x0 + min(across, 0) - reach, 0), min(x0 + max(across, 0) + reach + 1, GRID)):
            along = min(max(((x - x0) * across + (y - y0) * down) / length_squared, 0.0), 1.0)
            distance = np.sqrt((x - x0 - along * across) ** 2 + (y - y0 - along * down) ** 2)
            shade = np.floor(min(radius + 0.5 - distance, 1.0) * _SHADES + 0.5) / _SHADES
            out[GRID * y + x] = max(out[GRID * y + x], shade)


@kernel
def write_features(message: Message, age: int, radii: Array, out: Array) -> None:
    """A picture's ink by cell and then its animation, or for each token a value that is lower the later it comes."""
    clear(out)
    for index in range(message.count):
        mark = message.marks[index]
        if is_picture(age):
            add_ink(mark, radii[mark[4]] if age == CLAY else LINE_RADIUS, out)
        else:
            out[mark[0]] = max(out[mark[0]], 1 - index / 16)
    if age == CLAY and message.count:
        out[CELLS + message.animation] = 1


@kernel
def _write_all(clues: Array, radii: Array, out: Array) -> None:
    for row in range(1, ROWS):
        write_features(clues[row], (row - 1) // (2 * CARDS), radii, out[row])


def messages_of(words: Words) -> Array:
    """(view, word): each as a message."""
    messages, (*_, marks, fields) = np.zeros(words.lengths.T.shape, MESSAGE), words.marks.shape
    messages["marks"][:, :, :marks, :fields] = words.marks.swapaxes(0, 1)
    messages["count"], messages["animation"] = words.lengths.T, words.animations
    return messages


@cache
def load_clues() -> Array:
    """Both views of each word as a message, by their rows in the features."""
    clues = np.zeros(ROWS, MESSAGE)
    clues[1:] = np.ravel([messages_of(words)[:2] for words in load_deck()])
    return clues


@cache
def load_features() -> Array:
    features = np.zeros((ROWS, FEATURES), np.float32)
    _write_all(load_clues(), np.array(RADII), features)
    features.flags.writeable = False
    return features


def encoded_range(lineup: int) -> tuple[Array, Array]:
    """The scaled head; the features of the message, the word and the guess to answer; and the candidates."""
    high = np.concatenate([_HEAD.high, np.ones(3 * FEATURES + lineup * CANDIDATE_SIZE, np.float32)])
    return np.zeros_like(high), high


@kernel
def _is_drawable(message: Message) -> bool:
    fits = 0 <= message.count <= MAX_LINES and 0 <= message.animation < _ANIMATIONS
    for index in range(MAX_LINES):
        fits &= 0 <= message.marks[index, 0] < _TOKENS and 0 <= message.marks[index, 4] < _RADII
    return fits


@kernel(inline=True)
def look_up(features: Array, word: int, out: Array) -> bool:
    """Copy a word's row of the features, if there is such a row."""
    if not 0 <= word < features.shape[0]:
        return False
    row = features[word]
    for index in range(features.shape[1]):
        out[index] = row[index]
    return True


@kernel(inline=True)
def encode_message(tables: Tables, sight: SeenTable, out: Array) -> bool:
    if not _is_drawable(sight.message):
        return False
    write_features(sight.message, age_of(sight), tables.radii[:], out[:FEATURES])
    return True


@kernel(inline=True)
def encode_candidates(features: Array, count: int, row: Array, out: Array) -> bool:
    """Each one's features, and then its flags."""
    sound, size = True, features.shape[1]
    for place in range(count):
        candidate, block = overlay(row[CANDIDATE_BYTES * place :], CANDIDATE), out[(size + FLAGS) * place :]
        sound &= look_up(features, candidate.word, block)
        block[size], block[size + 1] = candidate.open, candidate.wrong
        block[size + 2], block[size + 3] = candidate.naga, candidate.ouaga
    return sound


@kernel
def encode(tables: TablesV0, runs: Array, scale: Array, row: Array, out: Array) -> bool:
    sight = overlay(row, SIGHT)
    encode_row(_HEAD_RUNS, scale, row, out)
    sound = encode_message(tables, sight, out[HEAD_SIZE:])
    sound &= look_up(tables.features, sight.word, out[HEAD_SIZE + FEATURES :])
    sound &= look_up(tables.features, sight.asked, out[HEAD_SIZE + 2 * FEATURES :])
    return sound & encode_candidates(tables.features, tables.lineup, row[SIGHT_BYTES:], out[HEAD_SIZE + 3 * FEATURES :])
