"""Fit sausages to a silhouette by simulated annealing. A picture is 64 rows of 64 bits."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from scipy import ndimage

from paleogym.cro_magnon.rules.deck import CLAY_VOLUME, GRID, MAX_SAUSAGES, RADII, SAUSAGE_VOLUMES
from paleogym.jit.kernels import kernel
from tools.deck.artists import silhouette

CELL = 4
PIXELS = GRID * CELL
# Sausages overlap, so the clay would run out on a shape of more cells than this.
LARGEST_AREA = 115
# Prices, in wrong pixels. That of the outline's length keeps it smooth.
SAUSAGE_PRICE, CLAY_PRICE, OUTLINE_PRICE = 4.0, 0.25, 0.45
ROUNDS, TRIES = 4000, 40
HOT, COLD = 14.0, 0.7
ABSENT = -1

Rows = NDArray[np.uint64]


def shape_of(image: Image.Image) -> NDArray[np.bool_]:
    """The picture's silhouette, small enough for the clay."""
    side = round(min(PIXELS - 2, PIXELS * (LARGEST_AREA / GRID**2 / silhouette(image).mean()) ** 0.5) / 2) * 2
    return silhouette(ImageOps.expand(image.resize((side, side), Image.Resampling.BOX), (PIXELS - side) // 2))


def sausages(image: Image.Image) -> NDArray[np.uint8]:
    """(sausage, 5), best first."""
    shape = shape_of(image)
    # Legs, horns and the gaps between them tell shapes apart, so their pixels count for more.
    disc = np.hypot(*np.ogrid[-3:4, -3:4]) <= 3.2
    detail = ndimage.binary_closing(shape, disc) & ~shape | shape & ~ndimage.binary_opening(shape, disc)
    target = np.packbits([shape, detail], axis=-1, bitorder="little").view(np.uint64)[..., 0]
    inside = np.argwhere(shape)[:, ::-1] // CELL
    marks = _anneal(target, inside, _spans())
    return _best_first(marks[marks[:, 4] != ABSENT], target).astype(np.uint8)


def _best_first(marks: NDArray[np.int64], target: Rows) -> NDArray[np.int64]:
    covers = np.zeros((len(marks), PIXELS), np.uint64)
    for mark, cover in zip(marks, covers, strict=True):
        _stamp(cover, mark, _spans())
    order = []
    while covers.any():
        order.append((np.bitwise_count(covers & target[0]).sum(axis=1) + covers.any(axis=1)).argmax())
        covers &= ~covers[order[-1]]
    return marks[order]


@cache
def _spans() -> NDArray[np.int64]:
    """[radius, across, down, row]: the pixels, from and to, of a sausage that starts in cell (GRID + 3, GRID + 3)."""
    centres = (np.arange((2 * GRID + 8) * CELL) + 0.5) / CELL - 0.5 - (GRID + 3)
    x, y = centres, centres[:, None]
    spans = np.zeros((len(RADII), 2 * GRID, 2 * GRID, len(centres), 2), np.int64)
    for across in range(1 - GRID, GRID):
        for down in range(1 - GRID, GRID):
            along = np.clip((x * across + y * down) / max(across**2 + down**2, 1), 0, 1)
            covered = np.hypot(x - along * across, y - along * down) <= np.maximum(RADII, 0.38)[:, None, None]
            spans[:, across, down, :, 0] = covered.argmax(axis=2)
            spans[:, across, down, :, 1] = covered.argmax(axis=2) + covered.sum(axis=2)
    return spans


@kernel
def _stamp(rows: Rows, mark: NDArray[np.int64], spans: NDArray[np.int64]) -> None:
    x0, y0, x1, y1, radius = mark[0], mark[1], mark[2], mark[3], mark[4]
    if radius == ABSENT:
        return
    left, top = (GRID + 3 - x0) * CELL, (GRID + 3 - y0) * CELL
    for row in range(max((min(y0, y1) - 4) * CELL, 0), min((max(y0, y1) + 5) * CELL, PIXELS)):
        start = max(spans[radius, x1 - x0, y1 - y0, row + top, 0] - left, 0)
        stop = min(spans[radius, x1 - x0, y1 - y0, row + top, 1] - left, PIXELS)
        if stop > start:
            rows[row] |= ~np.uint64(0) >> np.uint64(PIXELS - stop + start) << np.uint64(start)


@kernel
def _ones(bits: np.uint64) -> int:
    """LLVM knows this loop, and makes one instruction of it."""
    count = 0
    while bits:
        bits &= bits - np.uint64(1)
        count += 1
    return count


@kernel
def _misfit(rows: Rows, target: Rows) -> float:
    wrong = outline = 0
    above = np.uint64(0)
    for row in range(PIXELS):
        bits = rows[row]
        wrong += _ones(bits ^ target[0, row]) + 2 * _ones((bits ^ target[0, row]) & target[1, row])
        outline += _ones(bits ^ above) + _ones(bits ^ (bits << np.uint64(1)))
        above = bits
    return wrong + OUTLINE_PRICE * outline


@kernel
def _volume(mark: NDArray[np.int64]) -> int:
    return 0 if mark[4] == ABSENT else SAUSAGE_VOLUMES[mark[4], abs(mark[2] - mark[0]), abs(mark[3] - mark[1])]


@kernel
def _vary(mark: NDArray[np.int64], inside: NDArray[np.int64]) -> bool:
    """Change a sausage at random, and say whether it is still on the grid."""
    move, end = np.random.randint(12), 2 * np.random.randint(2)
    if mark[4] == ABSENT or move == 0:
        point = np.random.randint(len(inside))
        for axis in range(2):
            mark[axis] = inside[point, axis]
            mark[2 + axis] = mark[axis] + np.random.randint(-3, 4)
        mark[4] = np.random.randint(len(RADII))
    elif move == 1:
        mark[4] = ABSENT
    elif move == 2:
        point = np.random.randint(len(inside))
        mark[end], mark[end + 1] = inside[point, 0], inside[point, 1]
    else:
        for field in range(4):
            if move > 7 or field // 2 == end // 2:
                mark[field] += np.random.randint(-1, 2)
        if move % 2 == 0:
            mark[4] = min(max(mark[4] + np.random.randint(-1, 2), 0), len(RADII) - 1)
    margin = min(mark[0], mark[1], mark[2], mark[3], GRID - 1 - max(mark[0], mark[1], mark[2], mark[3]))
    return mark[4] == ABSENT or (margin >= 0 and margin + 0.61 >= RADII[mark[4]])


@kernel(allocates=True)
def _anneal(target: Rows, inside: NDArray[np.int64], spans: NDArray[np.int64]) -> NDArray[np.int64]:
    np.random.seed(0)
    marks = np.full((MAX_SAUSAGES, 5), ABSENT)
    others, rows, trial = np.zeros(PIXELS, np.uint64), np.zeros(PIXELS, np.uint64), marks[0].copy()
    for done in range(ROUNDS):
        heat = HOT * (COLD / HOT) ** (done / ROUNDS)
        slot, clay, cost = done % MAX_SAUSAGES, CLAY_VOLUME, np.inf
        others[:] = 0
        for other in range(MAX_SAUSAGES):
            if other != slot:
                _stamp(others, marks[other], spans)
                clay -= _volume(marks[other])
        for attempt in range(TRIES):
            for field in range(5):
                trial[field] = marks[slot, field]
            if attempt > 0 and not (_vary(trial, inside) and _volume(trial) <= clay):
                continue
            for row in range(PIXELS):
                rows[row] = others[row]
            _stamp(rows, trial, spans)
            tried = _misfit(rows, target) + CLAY_PRICE * _volume(trial) + SAUSAGE_PRICE * (trial[4] != ABSENT)
            if tried < cost + heat * np.random.exponential():
                marks[slot], cost = trial, tried
    return marks
