"""The things in every game's box: the seats' pieces, dice, cards, signs, sheets and the result."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

from paleogym.core.board import Box, Piece
from paleogym.pictures.icons import NAMES, icon, tinted
from paleogym.pictures.shapes import box, centred, disc, oval, paragraph, path, placed, spread, tag, text
from paleogym.pictures.style import (
    BARK,
    CHALK,
    CHARCOAL,
    FADED,
    GLOW,
    OCHRE,
    PAPER,
    SEAT_COLOURS,
    SERIF,
    SHADOW,
    WHITE,
)

BAND = 26  # the height of the top of a sheet

# By seat: circle, square, triangle, diamond, cross and shield, about 20 across.
_EMBLEMS = (
    "M-10 0a10 10 0 1 0 20 0a10 10 0 1 0-20 0Z",
    "M-9-9H9V9H-9Z",
    "M0-13.5L12.5 8.5H-12.5Z",
    "M0-12L12 0L0 12L-12 0Z",
    "M-5-11H5V-5H11V5H5V11H-5V5H-11V-5H-5Z",
    "M-10-10H10V3L0 12L-10 3Z",
)
# For each number on a die, its pips' places in a grid of three by three.
_PIPS = {1: (4,), 2: (2, 6), 3: (2, 4, 6), 4: (0, 2, 6, 8), 5: (0, 2, 4, 6, 8), 6: (0, 2, 3, 5, 6, 8)}
_TILTS = (-9, 6, -3, 11, -6)  # of thrown dice, in degrees


def token(seat: int, x: float, y: float, size: float = 20) -> str:
    """A seat's shape in its colour."""
    return placed(x, y, path(_EMBLEMS[seat], SEAT_COLOURS[seat], stroke=WHITE, stroke_width=1.4), scale=size / 20)


@lru_cache(4096)
def pawn(seat: int, x: float, y: float, size: float = 26) -> str:
    """One of a seat's people, standing about its centre and wearing its shape."""
    emblem = placed(0, 1.8, path(_EMBLEMS[seat], WHITE, stroke="none"), scale=0.26)
    shadow = oval(x + 0.06 * size, y + 0.45 * size, 0.42 * size, 0.11 * size, CHARCOAL, opacity=0.3)
    return shadow + tinted("person", x, y, size, SEAT_COLOURS[seat], emblem)


def counter(number: object, x: float, y: float, fill: str = CHARCOAL) -> str:
    """A number on a small disc."""
    words = str(number)
    width = 9 + 8 * len(words)
    rim = box(x - width / 2, y - 8.5, width, 17, fill, 8.5, stroke=WHITE, stroke_width=1.2)
    return rim + centred(x, y, words, 12, WHITE, bold=True)


@lru_cache(1024)
def die(face: int | str, x: float, y: float, size: float, tilt: float = 0, opacity: float | None = None) -> str:
    """A die that shows so many pips, an icon, or nothing for "blank"."""
    cube = box(-12, -10, 24, 24.5, "#c9b897", 5.5, stroke=CHARCOAL, stroke_width=1)
    cube += box(-12, -12, 24, 23, WHITE, 5.5, stroke=CHARCOAL, stroke_width=1)
    if isinstance(face, int):
        cube += "".join(disc(6 * (pip % 3) - 6, 6 * (pip // 3) - 6.5, 2.3, CHARCOAL) for pip in _PIPS[face])
    elif face != "blank":
        cube += icon(face, 0, -0.5, 18)
    return placed(x, y, tag("g", cube, transform=f"rotate({tilt})"), scale=size / 24, opacity=opacity)


def thrown(faces: Sequence[int | str]) -> str:
    """The picture of a roll. The table makes each die tumble."""
    dice = (
        tag("g", die(face, 24 + 46 * place, 25, 34, _TILTS[place % len(_TILTS)]), **{"class": "tumbles"})
        for place, face in enumerate(faces)
    )
    return vignette(46 * len(faces) + 2, 52, *dice)


def emblem(name: str) -> str:
    """The picture of an event: an icon in a glow."""
    glow = disc(26, 26, 25, GLOW) + disc(26, 26, 21, WHITE, opacity=0.5)
    return vignette(52, 52, tag("g", glow, icon(name, 26, 26, 34), **{"class": "rises"}))


@cache
def icon_sheet() -> str:
    """Every icon and each side's piece and village as an SVG symbol, for a page to use by its id."""
    drawn = {name: icon(name, 0, 0) for name in NAMES}
    for side in range(len(_EMBLEMS)):
        drawn[f"pawn-{side}"] = token(side, 0, 0, 21)
        drawn[f"person-{side}"] = pawn(side, 0, -1, 23)
        drawn[f"village-{side}"] = token(side, 0, 0, 25) + icon("hut", 0, 0, 17)
    symbols = (tag("symbol", shape, id=f"icon-{name}", viewBox="-13 -13 26 26") for name, shape in drawn.items())
    return tag("svg", *symbols)


def vignette(width: float, height: float, *content: str) -> str:
    """A picture on its own, which the page scales."""
    style = {"stroke_linejoin": "round", "stroke_linecap": "round"}
    return tag("svg", "", *content, viewBox=f"0 0 {width:g} {height:g}", **style)


def amount(name: str, count: object, x: float, y: float, size: float = 20, room: float | None = None) -> str:
    """An icon at `x`, and a number after it."""
    number = text(x + 0.56 * size, y, count, 13, FADED if count == 0 else CHARCOAL, bold=count != 0, room=room)
    return icon(name, x, y, size, 0.4 if count == 0 else None) + number


def icon_row(names: Sequence[str], x: float, y: float, size: float, room: float) -> str:
    """Icons about `x`, which overlap if they need to."""
    gap = min(size + 1, (room - size) / max(1, len(names) - 1))
    places = spread(x, len(names), gap)
    return "".join(icon(name, across, y, size) for name, across in zip(names, places, strict=True))


def card(width: float, height: float, fill: str = PAPER, current: bool = False, corner: float = 8) -> str:
    """A piece of board that lies on the table. The one that play is at has a rim."""
    drawn = box(0, 2.5, width, height, "#000", corner, opacity=0.4) + box(0, 0, width, height, fill, corner)
    return drawn + rim(width, height, corner) if current else drawn


def rim(width: float, height: float, corner: float = 8) -> str:
    return box(-1, -1, width + 2, height + 2, "none", corner + 1, stroke=OCHRE, stroke_width=3.5)


def slot(width: float, height: float, words: str) -> str:
    """A place on the table where nothing lies."""
    outline = box(1, 1, width - 2, height - 2, SHADOW, stroke=CHALK, stroke_opacity=0.3, stroke_dasharray="5 5")
    return outline + paragraph(width / 2, height / 2, words, width - 14, height - 8, 12, CHALK, anchor="middle")


def sign(x: float, y: float, width: float, words: str, size: float = 13) -> str:
    """A name on a plank, about its centre."""
    left = x - width / 2
    plank = box(left, y - 8, width, 20, "#3d2714", 4) + box(left, y - 10, width, 20, BARK, 4)
    return plank + centred(x, y, words, size, PAPER, bold=True, room=width - 6)


def label(place: Box, words: str) -> Piece:
    """A line of words on the table itself."""
    return Piece("", place, text(2, place.height / 2, words, 12, CHALK, room=place.width - 2))


def landscape(width: float, height: float, size: tuple[float, float], *content: str) -> str:
    """Scenery that is drawn at `size` and stretched into a wooden frame. A clip path would need an id."""
    inside = tag(
        "svg",
        *content,
        x=3,
        y=3,
        width=width - 6,
        height=height - 6,
        viewBox="0 0 {:g} {:g}".format(*size),
        preserveAspectRatio="none",
    )
    frame = box(2.5, 2.5, width - 5, height - 5, "none", 6, stroke=BARK, stroke_width=5)
    return card(width, height, BARK) + inside + frame


def sheet(side: int, name: str, width: float, height: float, current: bool, score: int | None = None) -> str:
    """A side's sheet, blank below a band in its colour. The side that play is at has a rim."""
    drawn = card(width, height, current=current)
    drawn += path(f"M0 {BAND}V8q0-8 8-8H{width - 8:g}q8 0 8 8V{BAND}Z", SEAT_COLOURS[side])
    drawn += token(side, 14, BAND / 2 + 0.5, 14)
    drawn += text(27, BAND / 2, name, 13, WHITE, bold=True, room=width - (32 if score is None else 86))
    if score is None:
        return drawn
    drawn += text(width - 26, BAND / 2, score, 16, WHITE, bold=True, anchor="end", room=34)
    return drawn + icon("points", width - 14, BAND / 2 - 1, 19)


def sheet_column(
    sheet_of: Callable[[int, Box], Piece], seats: int, places: int, reminders: Sequence[tuple[str, str]]
) -> list[Piece]:
    """Each seat's sheet down the right of a wide board, and then reminders in the places that are left."""
    boxes = Box(722, 8, 230, 656).grid(places, 1, 8)
    sheets = [sheet_of(seat, boxes[seat]) for seat in range(seats)]
    return sheets + [reminder(place, *words) for place, words in zip(boxes[seats:], reminders, strict=False)]


def reminder(place: Box, title: str, words: str) -> Piece:
    """A rule, written where an absent seat's sheet would lie."""
    drawn = box(0, 0, place.width, place.height, SHADOW)
    drawn += text(12, 19, title, 14, OCHRE, bold=True, font_family=SERIF)
    drawn += paragraph(12, 13 + place.height / 2, words, place.width - 22, place.height - 38, 12, CHALK)
    return Piece("", place, drawn)


def result(place: Box, outcome: dict[str, Any], names: Sequence[str], sides: Sequence[Sequence[int]]) -> Piece:
    """The winners and the final scores. `sides` has the seats that share each colour."""
    winners = [side for side, seats in enumerate(sides) if seats[0] in outcome["winners"]]
    title = "Cut short, with no winner" if outcome["truncated"] else "A shared win" if winners[1:] else "Final scores"
    drawn = card(place.width, place.height, corner=12)
    drawn += centred(place.width / 2, 17, title, 16, bold=True, font_family=SERIF)
    gap = min(170, (place.width - 12) / len(sides))
    top = 32
    floor = place.height - 5
    size = min(floor - top - 36, 0.42 * gap)
    level = (top + floor - 28) / 2
    ranked = sorted(range(len(sides)), key=lambda side: (side not in winners, -outcome["scores"][sides[side][0]]))
    for side, x in zip(ranked, spread(place.width / 2, len(sides), gap), strict=True):
        if side in winners:
            drawn += box(x - gap / 2 + 2, top, gap - 4, floor - top, GLOW, 9)
            drawn += icon("points", x - gap / 2 + 8, top + 4, 22)
        score = outcome["scores"][sides[side][0]]
        drawn += pawn(side, x - size / 2, level, size)
        drawn += text(x + 2, level + 2, score, min(26, gap / 4.4), bold=True, room=gap / 2 - 6)
        for seat, y in zip(sides[side], spread(floor - 17, len(sides[side]), 13), strict=True):
            drawn += centred(x, y, names[seat], 12, SEAT_COLOURS[side], bold=True, room=gap - 10)
    return Piece("", place, drawn)
