"""What every game's drawing has: the seats' pieces, the heading, a seat's name plate and the result."""

from collections.abc import Sequence
from typing import Any

from paleogym.pictures import fonts
from paleogym.pictures.icons import NAMES, icon, tinted
from paleogym.pictures.shapes import SERIF, box, centred, paragraph, path, placed, shortened, spread, tag, text
from paleogym.pictures.style import CHALK, CHARCOAL, FADED, GLOW, OCHRE, PAPER, SEAT_COLOURS, SHADOW, WALL, WHITE
from paleogym.util.svg import WIDTH

View = dict[str, Any]

MARGIN, TOP = 12, 52  # the wall that shows round the edge, and where the heading ends
SHEET_WIDTH, SHEET_HEIGHT, _SHEETS = 240, 158, 4  # down the right of a board game

# By seat: circle, square, triangle, diamond, cross and shield, about 20 across.
_EMBLEMS = (
    "M-10 0a10 10 0 1 0 20 0a10 10 0 1 0-20 0Z",
    "M-9-9H9V9H-9Z",
    "M0-13.5L12.5 8.5H-12.5Z",
    "M0-12L12 0L0 12L-12 0Z",
    "M-5-11H5V-5H11V5H5V11H-5V5H-11V-5H-5Z",
    "M-10-10H10V3L0 12L-10 3Z",
)


def token(seat: int, x: float, y: float, size: float = 20, label: object = "") -> str:
    """A seat's shape in its colour, perhaps with a number on it."""
    shape = placed(x, y, path(_EMBLEMS[seat], SEAT_COLOURS[seat], stroke=WHITE, stroke_width=1.4), scale=size / 20)
    words = str(label)
    return shape + (centred(x, y, words, size * (0.6, 0.46)[len(words) > 1], WHITE, bold=True) if words else "")


def pawn(seat: int, x: float, y: float, size: float = 26) -> str:
    """One of a seat's people, wearing its shape."""
    emblem = placed(0, 1.8, path(_EMBLEMS[seat], WHITE, stroke="none"), scale=0.28)
    return tinted("person", x, y, size, SEAT_COLOURS[seat], emblem)


def icon_sheet() -> str:
    """Every icon and each side's piece and village as an SVG symbol, for a page to use by its id."""
    drawn = {name: icon(name, 0, 0) for name in NAMES}
    drawn |= {f"pawn-{side}": token(side, 0, 0, 21) for side in range(len(_EMBLEMS))}
    drawn |= {f"village-{side}": token(side, 0, 0, 25) + icon("hut", 0, 0, 17) for side in range(len(_EMBLEMS))}
    symbols = (tag("symbol", shape, id=f"icon-{name}", viewBox="-13 -13 26 26") for name, shape in drawn.items())
    return tag("svg", *symbols)


def vignette(width: float, height: float, *content: str, left: float = 0, top: float = 0, **attributes: Any) -> str:
    """A picture for a tile, which the page scales."""
    style = {"stroke_linejoin": "round", "stroke_linecap": "round"}
    return tag("svg", "", *content, viewBox=f"{left:g} {top:g} {width:g} {height:g}", **style, **attributes)


def amount(name: str, count: object, x: float, y: float, size: float = 20, room: float | None = None) -> str:
    """An icon at `x`, and a number after it."""
    number = text(x + 0.6 * size, y, count, 0.66 * size, FADED if count == 0 else CHARCOAL, bold=count != 0, room=room)
    return icon(name, x, y, size, 0.45 if count == 0 else None) + number


def heading(title: str, progress: str, prompt: str, mover: tuple[int, str] | None) -> str:
    """The game, how far it has gone, and what is to be done by whom: a seat's colour and a name."""
    left, middle = 330.0, TOP / 2
    drawn = text(MARGIN + 4, middle, title, 22, OCHRE, bold=True, font_family=SERIF)
    drawn += text(left - 12, middle + 1, progress, 13, CHALK, anchor="end")
    drawn += box(left, 10, WIDTH - MARGIN - left, 32, SHADOW, 16)
    left += 16
    if mover is not None:
        name = shortened(mover[1], 150, 14, bold=True) + ":"
        drawn += token(mover[0], left + 4, middle, 17) + text(left + 21, middle, name, 14, WHITE, bold=True)
        left += 28 + fonts.width(name, 14, bold=True)
    return drawn + text(left, middle, prompt, 14, PAPER, room=WIDTH - MARGIN - 14 - left)


def seat_name(view: View, seat: int, viewer: int, room: float, size: float = 13) -> str:
    """A name cut to fit in bold type, with "(you)" kept."""
    name = view["seat_names"][seat]
    you = " (you)" * (seat == viewer and name.strip().lower() != "you")
    return shortened(name, room - fonts.width(you, size, bold=True), size, bold=True) + you


def band(seat: int, x: float, y: float, width: float, height: float) -> str:
    """The top of a seat's sheet, in its colour and with its shape."""
    outline = f"M{x:g} {y + height:g}V{y + 8:g}q0-8 8-8H{x + width - 8:g}q8 0 8 8V{y + height:g}Z"
    return path(outline, SEAT_COLOURS[seat]) + token(seat, x + 17, y + height / 2 + 0.5, 15)


def sheet_corner(place: int) -> tuple[int, int]:
    return WIDTH - MARGIN - SHEET_WIDTH, TOP + place * (SHEET_HEIGHT + 8)


def sheet(view: View, seat: int, viewer: int, score: int, active: bool) -> str:
    """A seat's sheet, blank below a band 28 high with its name and score. The seat to move has a rim."""
    x, y = sheet_corner(seat)
    right = x + SHEET_WIDTH
    drawn = box(x - 3, y - 3, SHEET_WIDTH + 6, SHEET_HEIGHT + 6, OCHRE, 11) if active else ""
    drawn += box(x, y, SHEET_WIDTH, SHEET_HEIGHT, PAPER)
    drawn += band(seat, x, y, SHEET_WIDTH, 28)
    drawn += text(x + 32, y + 14, seat_name(view, seat, viewer, 136), 13, WHITE, bold=True)
    drawn += text(right - 29, y + 14, score, 15, WHITE, bold=True, anchor="end", room=42)
    return drawn + icon("points", right - 16, y + 13, 19)


def scene(x: float, y: float, width: float, height: float, *content: str) -> str:
    """Scenery in its own coordinates, cut to a rounded frame. A clip path would need an id, and pages share ids."""
    inside = tag("svg", *content, x=x, y=y, width=width, height=height)
    return inside + box(x - 2, y - 2, width + 4, height + 4, "none", 11, stroke=WALL, stroke_width=5)


def notes(reminders: Sequence[tuple[str, str]], players: int) -> str:
    """Reminders of the rules, each a title and some words, in the places of absent seats' sheets."""
    drawn = ""
    for place, (title, words) in zip(range(_SHEETS - 1, players - 1, -1), reminders, strict=False):
        x, y = sheet_corner(place)
        drawn += box(x, y, SHEET_WIDTH, SHEET_HEIGHT, SHADOW) + text(x + 12, y + 20, title, 13, OCHRE, bold=True)
        drawn += paragraph(x + 12, y + 12 + SHEET_HEIGHT / 2, words, SHEET_WIDTH - 24, SHEET_HEIGHT - 40, 12, CHALK)
    return drawn


def result(view: View, sides: Sequence[Sequence[int]], x: float, y: float, width: float, height: float) -> str:
    """The winners and the final scores. `sides` has the seats that share each colour."""
    outcome, names = view["result"], view["seat_names"]
    winners = [side for side, seats in enumerate(sides) if seats[0] in outcome["winners"]]
    title = "Cut short, with no winner" if outcome["truncated"] else "A shared win" if winners[1:] else "Final scores"
    drawn = box(x, y, width, height, PAPER, 12, stroke=CHARCOAL, stroke_width=2)
    drawn += centred(x + width / 2, y + 22, title, 17, bold=True, font_family=SERIF)
    gap, middle = min(170, (width - 16) / len(sides)), y + 16 + height / 2
    ranked = sorted(range(len(sides)), key=lambda side: (side not in winners, -outcome["scores"][sides[side][0]]))
    for side, across in zip(ranked, spread(x + width / 2, len(sides), gap), strict=True):
        if side in winners:
            drawn += box(across - gap / 2 + 3, middle - 42, gap - 6, 84, GLOW, 10)
            drawn += centred(across, middle + 32, "winner", 12, bold=True)
        score = outcome["scores"][sides[side][0]]
        half = fonts.width(str(score), 24, bold=True) / 2
        drawn += pawn(side, across - half - 3, middle - 17, 32)
        drawn += centred(across + 16, middle - 16, score, 24, bold=True)
        size = 13 if len(sides[side]) == 1 else 11
        for seat, row in zip(sides[side], spread(middle + 12, len(sides[side]), size), strict=True):
            drawn += centred(across, row, names[seat], size, SEAT_COLOURS[side], bold=True, room=gap - 14)
    return drawn
