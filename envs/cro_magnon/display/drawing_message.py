"""A message as SVG: gestures or primary words in a row, a model in clay, or a drawing in charcoal."""

import re
from collections.abc import Sequence

from paleogym.cro_magnon.display.drawing_gestures import gesture
from paleogym.cro_magnon.rules.components import MAX_TOKENS
from paleogym.cro_magnon.rules.deck import AGES, CHARCOAL, GESTURES, GRID, LANGUAGE, MIME, PRIMARY_WORDS, RADII
from paleogym.pictures import style
from paleogym.pictures.shapes import box, centred, line, path, placed, spread, tag, text
from paleogym.pictures.style import CHALK, FADED, WHITE

TOKENS = {AGES[MIME]: GESTURES, AGES[LANGUAGE]: PRIMARY_WORDS}
TERRACOTTA, _FIRED = "#d0804c", "#7a3a1a"
_RIM = 1  # cells round the grid, for marks at its edge
_LINE_WIDTH = 0.42  # in cells

# An arrow for each animation, in a square from -12 to 12.
_MOTIONS = {
    "hop": "M-11 7Q-6-14-1 7Q4-14 9 7l2-5m-2 5l-4-3",
    "roll": "M7 4A8 8 0 1 1 8-2l2-5m-2 5l-5-2",
    "wiggle": "M-11 0l4-6l4 12l4-12l4 12l4-6",
    "fly": "M-11 8Q2 8 9-8l1 6m-1-6l-6 2M-11-4q2-4 4 0q2-4 4 0",
    "swim": "M-11-3q3-5 6 0t6 0t6 0M-8 5q3-5 6 0t6 0t6 0",
    "walk": "M-11 3h2M-5 3h2M1 3H11l-4-4m4 4l-4 4",
    "swing": "M0-10L5 2M-10 2Q0 13 10 2l-5 1m5-1v5M-10 2l5 1m-5-1v5",
}


def spoken(token: str) -> str:
    return token.replace("-", " ")


def motion(animation: str, x: float, y: float, size: float) -> str:
    return placed(x, y, line(_MOTIONS[animation], style.CHARCOAL, 1.8), scale=size / 24)


def cell_size(side: float) -> float:
    return side / (GRID + 2 * _RIM)


def grid_point(across: int, down: int, side: float) -> tuple[float, float]:
    return (across + _RIM + 0.5) * cell_size(side), (down + _RIM + 0.5) * cell_size(side)


def _stroke(mark: Sequence[int], colour: str, width: float) -> str:
    return line("M{} {}L{} {}".format(*mark[:4]), colour, width)


def picture(age: str, marks: Sequence[Sequence[int]], side: float, opacity: float | None = None) -> str:
    """Lines or sausages in a square at the origin. Sausages share one outline, as clay does."""
    if age == AGES[CHARCOAL]:
        strokes = [_stroke(mark, style.CHARCOAL, _LINE_WIDTH) for mark in marks]
    else:
        coats = ((_FIRED, 0.1), (TERRACOTTA, -0.14))
        strokes = [_stroke(mark, colour, 2 * RADII[mark[4]] + extra) for colour, extra in coats for mark in marks]
    inside = placed(*grid_point(0, 0, side), *strokes, scale=cell_size(side), opacity=opacity)
    return tag("svg", inside, width=side, height=side)


def pixels(rows: Sequence[str], side: float, opacity: float | None = None) -> str:
    """A picture in a square at the origin, from rows with a hexadecimal shade for each pixel."""
    layers = (
        "".join(f"M{run.start()} {y + 0.5}H{run.end()}" for y, row in enumerate(rows) for run in re.finditer(dark, row))
        for dark in ("[3-9a-f]+", "[7-9a-f]+", "[b-f]+")
    )
    drawn = (path(layer, "none", stroke=style.CHARCOAL, stroke_width=1, opacity=0.5) for layer in layers if layer)
    rim = _RIM * cell_size(side)
    return placed(rim, rim, *drawn, scale=(side - 2 * rim) / len(rows), opacity=opacity)


def animation_label(animation: str | None, x: float, y: float) -> str:
    """A chip whose top right corner is at `x` and `y`."""
    if animation is None:
        return ""
    verb = "flies" if animation == "fly" else f"{animation}s"
    chip = box(x - 122, y, 122, 28, WHITE, 14, stroke=CHALK) + motion(animation, x - 103, y + 14, 20)
    return chip + text(x - 86, y + 14, f"it {verb}", 13, bold=True)


def token(age: str, name: str, x: float, y: float, width: float, height: float) -> str:
    """A gesture's figure over its name, or a primary word in a speech bubble, about its centre."""
    size = max(12, min(width / 5.2, 22))
    if age == AGES[MIME]:
        figure = gesture(name, x, y - 0.6 * size, min(width - 8, height - 1.6 * size - 8))
        return figure + centred(x, y + height / 2 - 0.5 * size - 4, spoken(name), size, bold=True, room=width - 2)
    half = max(10, min(height / 2 - 10, 0.3 * width))
    tail = path(f"M{x - 12:.1f} {y + half - 1.5:.1f}l-4 10l14-10", WHITE, stroke=style.CHARCOAL, stroke_width=1.5)
    bubble = box(x - width / 2 + 3, y - half, width - 6, 2 * half, WHITE, 0.6 * half, stroke=style.CHARCOAL)
    return tail + bubble + centred(x, y, name, size, bold=True, room=width - 14)


def token_rows(age: str, names: Sequence[str], width: float, height: float, columns: int) -> str:
    """Tokens in reading order, in a frame at the origin. A short message is drawn larger."""
    columns -= len(names) <= MAX_TOKENS // 2
    rows = max(2, -(-len(names) // columns))
    across = width / columns
    down = min(height / rows, 1.2 * across)
    drawn, middles = "", spread(height / 2, rows, down)
    for place, name in enumerate(names):
        row, column = divmod(place, columns)
        x = (column + 0.5) * across
        drawn += token(age, name, x, middles[row], across - 6, down - 6)
        drawn += text(x - across / 2 + 5, middles[row] - down / 2 + 8, place + 1, 10, FADED)
    return drawn
