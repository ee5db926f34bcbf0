"""Choosing sausages and lines: each is the one, of all that could be made, that adds most to the message.

A mark gains by the pixels of the picture that it is the first to cover, and loses by the blank ones that it crosses.
A line covers a stroke only so far as it runs the same way. A speaker's emphasis scales both, cell by cell.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from paleogym.authoring import Array, clear, kernel
from paleogym.cro_magnon.rules.deck import CLAY, CLAY_VOLUME, GRID, MAX_LINES, MAX_SAUSAGES, RADII, SAUSAGE_VOLUMES
from paleogym.cro_magnon.rules.layout import CELLS, Message
from paleogym.cro_magnon.v1.deck import DARKEST, PICTURE, PIXELS_PER_CELL

# Radii in cells: those of sausages, a line's own, and that within which a line stands for a stroke.
_BANDS = (*RADII, 0.36, 0.9)
_LINE, _NEAR_LINE = len(RADII), len(RADII) + 1
_RIM = 12  # pixels around the picture, as far as the thickest sausage reaches
_SIDE = PICTURE + 2 * _RIM
_SPILL = 2.0  # what a blank pixel costs under clay, where a dark one gains 1
_DETAIL = 3.0  # the extra worth of thin limbs, and of the gaps between them
_STRAY, _INK_PRICE = 0.4, 0.04  # what a pixel under a line costs far from every stroke, and anywhere
_LEAST_GAIN = 1.0  # of a mark worth making


class Workspace(NamedTuple):
    spans: Array  # see `_write_spans`
    # Each of these has a rim.
    darkness: Array
    values: Array  # of covering each pixel
    sums: Array  # of the values before each pixel of a row
    strokes: Array  # (y, x, 4): a stroke's worth, the cosine and sine of twice its direction, and the share covered
    near: Array  # for each cell, whether a mark may end there
    # The candidates.
    marks: Array  # (x0, y0, x1, y1, band)
    gains: Array  # each one's gain when it was last worked out, which can only have fallen since


@kernel
def _write_spans(out: Array) -> None:
    """[band, across + GRID, down, row]: the pixels, from and to, that a mark covers, counted from its start."""
    for band in range(len(_BANDS)):
        radius = _BANDS[band] * PIXELS_PER_CELL
        for across in range(1 - GRID, GRID):
            for down in range(GRID):
                dx, dy, spans = PIXELS_PER_CELL * across, PIXELS_PER_CELL * down, out[band, across + GRID, down]
                for y in range(-int(radius), dy + int(radius) + 1):
                    for x in range(min(dx, 0) - int(radius), max(dx, 0) + int(radius) + 1):
                        along = min(max((x * dx + y * dy) / max(dx * dx + dy * dy, 1), 0.0), 1.0)
                        if (x - along * dx) ** 2 + (y - along * dy) ** 2 <= radius * radius:
                            span = spans[y + _RIM]
                            span[0], span[1] = x if span[0] == span[1] else span[0], x + 1


@cache
def _spans() -> Array:
    spans = np.zeros((len(_BANDS), 2 * GRID, GRID, _SIDE, 2), np.int8)
    _write_spans(spans)
    return spans


def new_workspace() -> Workspace:
    most = CELLS * (CELLS + 1) // 2 * len(RADII)
    return Workspace(
        spans=_spans(),
        darkness=np.zeros((_SIDE, _SIDE), np.float32),
        values=np.zeros((_SIDE, _SIDE), np.float32),
        sums=np.zeros((_SIDE, _SIDE + 1), np.float32),
        strokes=np.zeros((_SIDE, _SIDE, 4), np.float32),
        near=np.zeros(CELLS, np.bool_),
        marks=np.zeros((most, 5), np.int8),
        gains=np.zeros(most, np.float32),
    )


@kernel(inline=True)
def _pixel(cell: int) -> int:
    return _RIM + PIXELS_PER_CELL * cell + PIXELS_PER_CELL // 2


@kernel(inline=True)
def _mean_around(darkness: Array, y: int, x: int, reach: int) -> float:
    total = 0.0
    for row in range(y - reach, y + reach + 1):
        for column in range(x - reach, x + reach + 1):
            total += darkness[row, column]
    return total / (2 * reach + 1) ** 2


@kernel
def _find_direction(darkness: Array, y: int, x: int, out: Array) -> None:
    """By the structure tensor, whose main axis lies across the stroke."""
    cosine = sine = 0.0
    for row in range(y - 1, y + 2):
        for column in range(x - 1, x + 2):
            across = darkness[row, column + 1] - darkness[row, column - 1]
            down = darkness[row + 1, column] - darkness[row - 1, column]
            cosine, sine = cosine + down * down - across * across, sine - 2 * across * down
    size = np.hypot(cosine, sine) + 1e-6
    out[1], out[2] = cosine / size, sine / size


@kernel
def _sum_rows(space: Workspace) -> None:
    for y in range(_SIDE):
        for x in range(_SIDE):
            space.sums[y, x + 1] = space.sums[y, x] + space.values[y, x]


@kernel
def _value_pixels(space: Workspace, picture: Array, emphasis: Array, age: int) -> None:
    for y in range(PICTURE):
        for x in range(PICTURE):
            space.darkness[_RIM + y, _RIM + x] = picture[y, x] / DARKEST
    space.values[:] = -_SPILL
    clear(space.strokes)
    for y in range(_RIM, _RIM + PICTURE):
        for x in range(_RIM, _RIM + PICTURE):
            dark, weight = space.darkness[y, x], emphasis[(y - _RIM) // PIXELS_PER_CELL, (x - _RIM) // PIXELS_PER_CELL]
            if age == CLAY:
                around = _mean_around(space.darkness, y, x, 3)
                detail = max(dark - 2 * around, 0.0) + max(2 * around - 1 - dark, 0.0)
                value = 2 * dark - 1 if dark >= 0.5 else (2 * dark - 1) * _SPILL * min(abs(4 * around - 1.2), 1.0)
                space.values[y, x] = weight * value * (1 + _DETAIL * detail)
            else:
                far = max(1 - 4 * _mean_around(space.darkness, y, x, 1), 0.0)
                space.values[y, x] = -weight * (_INK_PRICE + _STRAY * far)
                space.strokes[y, x, 0] = weight * dark / max(3 * _mean_around(space.darkness, y, x, 3), 1.0)
                _find_direction(space.darkness, y, x, space.strokes[y, x])
    _sum_rows(space)


@kernel(inline=True)
def _value_under(space: Workspace, mark: Array) -> float:
    x, y, down, reach = _pixel(mark[0]), _pixel(mark[1]), mark[3] - mark[1], int(_BANDS[mark[4]] * PIXELS_PER_CELL)
    spans, gain = space.spans[mark[4], mark[2] - mark[0] + GRID, down], np.float32(0)
    for row in range(-reach, PIXELS_PER_CELL * down + reach + 1):
        gain += space.sums[y + row, x + spans[row + _RIM, 1]] - space.sums[y + row, x + spans[row + _RIM, 0]]
    return float(gain)


@kernel
def _follow_strokes(space: Workspace, mark: Array, draws: bool) -> float:
    """The worth of the strokes that a line would newly cover. If it is drawn, they are covered."""
    x, y, across, down = _pixel(mark[0]), _pixel(mark[1]), mark[2] - mark[0], mark[3] - mark[1]
    spans, squared, gain = space.spans[_NEAR_LINE, across + GRID, down], max(across * across + down * down, 1), 0.0
    cosine, sine = (across * across - down * down) / squared, 2 * across * down / squared
    radius = _BANDS[_NEAR_LINE] * PIXELS_PER_CELL
    for row in range(-int(radius), PIXELS_PER_CELL * down + int(radius) + 1):
        for column in range(spans[row + _RIM, 0], spans[row + _RIM, 1]):
            stroke = space.strokes[y + row, x + column]
            if stroke[0] > 0:
                along = min(max((column * across + row * down) / squared, 0.0), PIXELS_PER_CELL)
                nearness = 1 - ((column - along * across) ** 2 + (row - along * down) ** 2) / radius**2
                share = nearness * max(cosine * stroke[1] + sine * stroke[2], 0.0)
                gain += stroke[0] * max(share - stroke[3], 0.0)
                if draws:
                    stroke[3] = max(stroke[3], 1.8 * share)  # so that a stroke is not drawn twice
    return gain


@kernel
def _gain(space: Workspace, mark: Array) -> float:
    value = _value_under(space, mark)
    return value + _follow_strokes(space, mark, False) if mark[4] == _LINE and value > -8 else value


@kernel
def _cover_with_clay(space: Workspace, mark: Array) -> None:
    x, y, down = _pixel(mark[0]), _pixel(mark[1]), mark[3] - mark[1]
    spans = space.spans[mark[4], mark[2] - mark[0] + GRID, down]
    for row in range(-_RIM, PIXELS_PER_CELL * down + _RIM + 1):
        for column in range(x + spans[row + _RIM, 0], x + spans[row + _RIM, 1]):
            space.values[y + row, column] = min(space.values[y + row, column], -0.08)  # clay is not free
    _sum_rows(space)


@kernel
def _list_marks(space: Workspace, age: int) -> int:
    """Those worth making, between points that lie on or beside the picture."""
    count, near = 0, space.near
    for cell in range(CELLS):
        near[cell] = _mean_around(space.darkness, _pixel(cell // GRID), _pixel(cell % GRID), 1) > 0.05
    for start in range(CELLS):
        for end in range(start, CELLS if near[start] else 0):
            for band in range(0 if age == CLAY else _LINE, (_LINE if age == CLAY else _NEAR_LINE) * near[end]):
                mark = space.marks[count]
                mark[0], mark[1], mark[2], mark[3], mark[4] = start % GRID, start // GRID, end % GRID, end // GRID, band
                space.gains[count] = _gain(space, mark)
                if space.gains[count] <= _LEAST_GAIN:
                    break
                count += 1
    return count


@kernel(inline=True)
def _clay_for(mark: Array) -> int:
    return SAUSAGE_VOLUMES[mark[4], abs(mark[2] - mark[0]), mark[3] - mark[1]]


@kernel
def choose_marks(space: Workspace, picture: Array, emphasis: Array, age: int, out: Message) -> None:
    """Write a model or a drawing, its best mark first."""
    _value_pixels(space, picture, emphasis, age)
    clear(out)
    count, clay = _list_marks(space, age), CLAY_VOLUME
    while out.count < (MAX_SAUSAGES if age == CLAY else MAX_LINES):
        best, highest = -1, _LEAST_GAIN
        for index in range(count):
            if space.gains[index] > highest:
                fits = age != CLAY or _clay_for(space.marks[index]) <= clay
                space.gains[index] = _gain(space, space.marks[index]) if fits else 0
                if space.gains[index] > highest:
                    best, highest = index, space.gains[index]
        if best < 0:
            return
        mark = space.marks[best]
        for field in range(5 if age == CLAY else 4):
            out.marks[out.count, field] = mark[field]
        out.count += 1
        if age == CLAY:
            clay -= _clay_for(mark)
            _cover_with_clay(space, mark)
        else:
            _follow_strokes(space, mark, True)


@kernel
def choose_each(space: Workspace, pictures: Array, emphasis: Array, age: int, out: Array) -> None:
    for index in range(len(out)):
        choose_marks(space, pictures[index], emphasis[index], age, out[index])
