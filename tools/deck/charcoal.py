"""Fit lines between grid points to a picture's strokes, or to its outline and the edges between its colours."""

import io
from collections.abc import Iterator

import contourpy
import numpy as np
import svgelements
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree

from paleogym.cro_magnon.rules.deck import GRID, MAX_LINES
from paleogym.jit.kernels import kernel
from tools.deck.artists import PIXELS, silhouette
from tools.deck.raster import distances

# Strokes are rows of (x, y, weight), STEP cells apart.
Stroke = NDArray[np.float64]
STEP = 0.4
LONGEST_LINE = 54
# Leaving a point of a stroke out costs as much as missing it by this many cells, squared.
OMISSION = 1.1
INNER_WEIGHT = 0.45
# A stroke within this many cells of a longer one would only thicken it.
CLOSEST = 0.75
CORNERS = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])


def lines_from_strokes(svg: str) -> NDArray[np.uint8]:
    """(line, 4), best first, from one of OpenMoji's black drawings."""
    paths = list(_svg_paths(svg))
    low, high = np.concatenate(paths).min(axis=0), np.concatenate(paths).max(axis=0)
    paths = [_resample((path - (low + high) / 2) * (GRID - 1) / (high - low).max() + (GRID - 1) / 2) for path in paths]
    return _fit([np.column_stack([path, np.ones(len(path))]) for path in sorted(paths, key=len, reverse=True)])


def lines_from_colours(image: Image.Image) -> NDArray[np.uint8]:
    """(line, 4), best first, from a flat-coloured picture."""
    shape = silhouette(image)
    strokes = [np.column_stack([path, np.ones(len(path))]) for path in _contours(shape)]
    colours = np.asarray(image.convert("RGB"), float)
    contrast = np.linalg.norm([ndimage.gaussian_gradient_magnitude(colours[..., c], 1.2) for c in range(3)], axis=0)
    regions = np.asarray(image.convert("RGB").quantize(6, Image.Quantize.MAXCOVERAGE, kmeans=3))
    edges = [path for colour in np.unique(regions) for path in _contours(shape & (regions == colour))]
    for path in sorted(edges, key=len, reverse=True):
        strength = ndimage.map_coordinates(contrast, path.T[::-1] * (PIXELS - 1) / (GRID - 1), order=1)
        strokes.append(np.column_stack([path, INNER_WEIGHT * np.minimum(strength / 25, 1)]))
    return _fit(strokes)


def _svg_paths(svg: str) -> Iterator[NDArray[np.float64]]:
    for shape in svgelements.SVG.parse(io.StringIO(svg)).elements():
        if isinstance(shape, svgelements.Shape):
            for part in abs(svgelements.Path(shape)).as_subpaths():
                pieces = [piece for piece in part if not isinstance(piece, svgelements.Move)]
                if pieces:
                    yield np.concatenate([np.array(piece.npoint(np.linspace(0, 1, 9)), float) for piece in pieces])


def _contours(region: NDArray[np.bool_]) -> Iterator[NDArray[np.float64]]:
    smooth = ndimage.gaussian_filter(np.pad(region, 3).astype(float), 0.8)
    for contour in contourpy.contour_generator(z=smooth).lines(0.5):
        loop = (np.asarray(contour)[:-1] - 3) * (GRID - 1) / (PIXELS - 1)
        if len(loop) >= 16:
            # The point furthest out is likely a corner, which is where a loop is best cut.
            loop = np.roll(loop, -np.linalg.norm(loop - loop.mean(axis=0), axis=1).argmax(), axis=0)
            yield _resample(np.vstack([loop, loop[:1]]))


def _resample(path: NDArray[np.float64]) -> NDArray[np.float64]:
    along = np.concatenate([[0], np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()])
    stops = np.linspace(0, along[-1], int(along[-1] / STEP) + 2)
    return np.column_stack([np.interp(stops, along, axis) for axis in path.T]).clip(0, GRID - 1)


def _fit(strokes: list[Stroke]) -> NDArray[np.uint8]:
    """Raise the price of a line until no more than MAX_LINES are worth drawing."""
    for index in range(1, len(strokes)):
        drawn = np.concatenate(strokes[:index])
        away, _ = KDTree(drawn[drawn[:, 2] > 0.2, :2]).query(strokes[index][:, :2])
        strokes[index][away < CLOSEST, 2] = 0
    strokes = [stroke for stroke in strokes if stroke[:, 2].any()]
    corners = [np.minimum(stroke[:, None, :2].astype(int), GRID - 2) + CORNERS for stroke in strokes]
    errors = [_line_errors(stroke, points) for stroke, points in zip(strokes, corners, strict=True)]
    price = 0.45
    while True:
        lines = {
            min(line, line[2:] + line[:2])
            for stroke, points, error in zip(strokes, corners, errors, strict=True)
            for line in _cheapest_lines(stroke, points, error, price)
        }
        if len(lines) <= MAX_LINES:
            return _most_ink_first(np.array(sorted(lines), np.uint8))
        price *= 1.06


def _most_ink_first(lines: NDArray[np.uint8]) -> NDArray[np.uint8]:
    fresh = distances(lines, 4 * GRID) <= 0.5
    order = []
    while fresh.any():
        order.append(fresh.sum(axis=(1, 2)).argmax())
        fresh &= ~fresh[order[-1]]
    return lines[order]


@kernel(allocates=True)
def _line_errors(stroke: Stroke, corners: NDArray[np.int64]) -> NDArray[np.float64]:
    """[end, span, a, b]: the error of one line for points end - span to end, from corner a of one to b of the other."""
    errors = np.full((len(stroke), LONGEST_LINE, 4, 4), np.inf)
    for end in range(len(stroke)):
        for span in range(1, min(end + 1, LONGEST_LINE)):
            for a in range(4):
                for b in range(4):
                    x0, y0 = corners[end - span, a, 0], corners[end - span, a, 1]
                    across, down = corners[end, b, 0] - x0, corners[end, b, 1] - y0
                    if across == 0 and down == 0:
                        continue
                    error = 0.3 * ((stroke[end - span, 0] - x0) ** 2 + (stroke[end - span, 1] - y0) ** 2)
                    error += 0.3 * ((stroke[end, 0] - x0 - across) ** 2 + (stroke[end, 1] - y0 - down) ** 2)
                    for point in range(end - span + 1, end + 1):
                        x, y = stroke[point, 0] - x0, stroke[point, 1] - y0
                        along = min(max((x * across + y * down) / (across**2 + down**2), 0.0), 1.0)
                        error += (x - along * across) ** 2 + (y - along * down) ** 2
                    errors[end, span, a, b] = error
    return errors


@kernel(allocates=True)
def _cheapest_lines(
    stroke: Stroke, corners: NDArray[np.int64], errors: NDArray[np.float64], price: float
) -> list[tuple[int, int, int, int]]:
    """The shortest path along a stroke. At each point the charcoal is on one of four corners, or lifted."""
    lifted = 4
    cost = np.full((len(stroke), 5), np.inf)
    source = np.zeros((len(stroke), 5, 2), np.int64)
    cost[0, lifted] = 0
    for end in range(len(stroke)):
        if end > 0:
            state = cost[end - 1].argmin()
            cost[end, lifted] = cost[end - 1, state] + OMISSION * stroke[end, 2]
            source[end, lifted] = end - 1, state
        for b in range(4):
            # Putting the charcoal down has a price too, or outlines would fall into dashes.
            cost[end, b] = cost[end, lifted] + 0.5 * price
            source[end, b] = end, lifted
            for span in range(1, min(end + 1, LONGEST_LINE)):
                for a in range(4):
                    total = cost[end - span, a] + errors[end, span, a, b] + price
                    if total < cost[end, b]:
                        cost[end, b] = total
                        source[end, b] = end - span, a
    lines = []
    end, b = len(stroke) - 1, int(cost[-1].argmin())
    while end > 0:
        start, a = source[end, b, 0], source[end, b, 1]
        if a != lifted and b != lifted:
            lines.append((corners[start, a, 0], corners[start, a, 1], corners[end, b, 0], corners[end, b, 1]))
        end, b = start, a
    return lines
