"""Marks as vectors. A word's template is a vector too, and their product is the mark's evidence for that word."""

from functools import cache

import numpy as np

from paleogym.authoring import Array, clear, kernel
from paleogym.cro_magnon.rules.deck import AGES, ANIMATIONS, CARDS, CLAY, GRID, LINE_RADIUS, MAX_LINES, RADII
from paleogym.cro_magnon.rules.features import add_ink, load_clues
from paleogym.cro_magnon.rules.layout import CELLS, Message
from paleogym.cro_magnon.rules.message import is_picture

# A picture has a plane for each direction of line or thickness of sausage, and then a place for each animation.
# A token has one place.
PLANES = 4
INK = PLANES * CELLS
SIZE = INK + len(ANIMATIONS)
MOST_PARTS = MAX_LINES  # the parts of a message are its marks and then any animation


@kernel(inline=True)
def count_parts(message: Message) -> int:
    return message.count + (message.animation > 0)


@kernel
def add_part(message: Message, part: int, age: int, ink: Array, out: Array) -> None:
    """Add a part's sketch to `out`. `ink` is CELLS zeros to work in."""
    if part == message.count:
        out[INK + message.animation] += 1
        return
    mark = message.marks[part]
    if not is_picture(age):
        out[mark[0]] += 1
        return
    if age == CLAY:
        radius, place = RADII[mark[4]], mark[4] * (PLANES - 1) / (len(RADII) - 1)
    else:
        radius, place = LINE_RADIUS, np.arctan2(mark[3] - mark[1], mark[2] - mark[0]) / np.pi % 1 * PLANES
    add_ink(mark, radius, ink)
    reach, total = int(radius + 0.5), np.float32(0)
    first = GRID * max(min(mark[1], mark[3]) - reach, 0)
    last = GRID * min(max(mark[1], mark[3]) + reach + 1, GRID)
    for cell in range(first, last):
        total += ink[cell]
    # A large mark tells more than a small one, but not in proportion. Two neighbouring planes share it.
    upper, lower, higher = place % 1, CELLS * (int(place) % PLANES), CELLS * ((int(place) + 1) % PLANES)
    for cell in range(first, last):
        if ink[cell]:
            share, ink[cell] = ink[cell] / np.sqrt(total), 0
            out[lower + cell] += (1 - upper) * share
            out[higher + cell] += upper * share


@kernel
def _sketch_each(messages: Array, age: int, ink: Array, out: Array) -> None:
    for index in range(len(messages)):
        clear(out[index])
        for part in range(count_parts(messages[index])):
            add_part(messages[index], part, age, ink, out[index, part])


def sketch_parts(messages: Array, age: int) -> Array:
    """(message, part, SIZE), with zeros after a message's last part."""
    out = np.empty((len(messages), MOST_PARTS, SIZE), np.float32)
    _sketch_each(messages, age, np.zeros(CELLS, np.float32), out)
    return out


@kernel
def _sketch_whole(messages: Array, age: int, ink: Array, out: Array) -> None:
    for index in range(len(messages)):
        for part in range(count_parts(messages[index])):
            add_part(messages[index], part, age, ink, out[index])


def sketch_messages(messages: Array, age: int) -> Array:
    """(message, SIZE): the sum of each one's parts."""
    out = np.zeros((len(messages), SIZE), np.float32)
    _sketch_whole(np.ascontiguousarray(messages), age, np.zeros(CELLS, np.float32), out)
    return out


@cache
def sketch_words() -> Array:
    """(age, view, card, SIZE): what each word looks like, which is all that a template is made from."""
    clues = load_clues()[1:].reshape(len(AGES), 2, CARDS)
    return np.array([[sketch_parts(view, age).sum(axis=1) for view in views] for age, views in enumerate(clues)])
