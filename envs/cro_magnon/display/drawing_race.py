"""What all seats see alike, as SVG: the track, the tribes and the top."""

from itertools import groupby

from paleogym.authoring import counted
from paleogym.cro_magnon.rules.components import ARRIVAL, WOBBLES
from paleogym.cro_magnon.rules.deck import AGES
from paleogym.pictures import parts
from paleogym.pictures.icons import icon
from paleogym.pictures.parts import MARGIN, TOP, View
from paleogym.pictures.shapes import box, centred, clickable, line, paragraph, placed, spread, text
from paleogym.pictures.style import CHALK, CHARCOAL, FADED, GLOW, OCHRE, PAPER, RUST, SAND, SEAT_COLOURS, SHADOW, WHITE
from paleogym.util.svg import HEIGHT, WIDTH

GAP = 8
TRACK_HEIGHT, CLOCK_HEIGHT, TRIBE_HEIGHT = 72, 46, 84
TRIBES_TOP = HEIGHT - MARGIN - TRIBE_HEIGHT
ACROSS = WIDTH - 2 * MARGIN

AGE_TITLES = dict(zip(AGES, ("Mime", "Clay", "Primary language", "Charcoal"), strict=True))
AGE_ICONS = dict(zip(AGES, ("person", "pottery", "speech", "art"), strict=True))
_AGE_COLOURS = dict(zip(AGES, ("#c5d196", "#efbd94", "#b4d3de", "#d3cbc2"), strict=True))
_ARRIVAL_WIDTH = 66
_SQUARE = (ACROSS - _ARRIVAL_WIDTH) / ARRIVAL


def _pawns(view: View, square: int, x: float) -> str:
    here = [index for index, tribe in enumerate(view["tribes"]) if tribe["square"] == square]
    if len(here) == 1:
        return parts.pawn(here[0], x, TOP + 45, 32)
    pairs = [here[first : first + 2] for first in range(0, len(here), 2)]
    return "".join(
        parts.token(tribe, across, y, 12)
        for pair, y in zip(pairs, spread(TOP + 46, len(pairs), 14.5), strict=True)
        for tribe, across in zip(pair, spread(x, len(pair), 15.5), strict=True)
    )


def track(view: View) -> str:
    drawn, first = "", 0
    for age, squares in groupby(view["track"]):
        count, x = len(list(squares)), MARGIN + first * _SQUARE
        drawn += box(x, TOP, count * _SQUARE - 2, TRACK_HEIGHT, _AGE_COLOURS[age])
        drawn += icon(AGE_ICONS[age], x + 14, TOP + 11, 15) + text(x + 27, TOP + 11, AGE_TITLES[age], 12, bold=True)
        first += count
    taken = {tribe["square"] for tribe in view["tribes"]}
    for square in range(ARRIVAL):
        x = MARGIN + (square + 0.5) * _SQUARE - 1
        drawn += box(x - 15.5, TOP + 22, 31, 47, WHITE, 7, fill_opacity=0.6)
        drawn += _pawns(view, square, x) if square in taken else centred(x, TOP + 46, square, 11, FADED)
    x = WIDTH - MARGIN - _ARRIVAL_WIDTH / 2
    drawn += box(x - _ARRIVAL_WIDTH / 2, TOP, _ARRIVAL_WIDTH, TRACK_HEIGHT, GLOW)
    drawn += centred(x, TOP + 11, "Arrival", 12, bold=True)
    return drawn + (_pawns(view, ARRIVAL, x) if ARRIVAL in taken else icon("fire", x, TOP + 45, 38))


def spinning_top(view: View, x: float, y: float, size: float) -> str:
    """It leans further as it slows, and lies down once it has stopped."""
    top = view["top"]
    lean = 16 * WOBBLES.index(top["wobble"]) if top["spinning"] else 62 * (view["phase"] in ("closing", "toipa"))
    whirl = line("M-15-5q-3 3 0 6M15-5q3 3 0 6", FADED, 1) * top["spinning"]
    return placed(x, y, f'<g transform="rotate({lean})">{icon("top", 0, 0)}</g>', whirl, scale=size / 24)


def clock(view: View, x: float, y: float, width: float) -> str:
    """The ticks gone, on a bar whose hatched end is where the top may stop."""
    top, left, length = view["top"], x + 58, width - 70
    drawn = box(x, y, width, CLOCK_HEIGHT, PAPER) + spinning_top(view, x + 28, y + 23, 30)
    drawn += text(left, y + 14, f"The top is {top['wobble']}", 13, bold=True)
    span = f"tick {top['gone']}; it stops between {top['shortest']} and {top['longest']}"
    drawn += text(left + length, y + 14, span, 12, FADED, anchor="end", room=length - 156)
    risky, gone = (length * min(ticks / top["longest"], 1) for ticks in (top["shortest"], top["gone"]))
    drawn += box(left, y + 27, length, 11, SAND, 3) + box(left, y + 27, gone, 11, OCHRE, 3)
    hatching = "".join(f"M{left + along} {y + 37}l5-9" for along in range(int(risky), int(length) - 5, 6))
    return drawn + line(hatching, RUST, 1.2) + line(f"M{left + gone:.1f} {y + 25}v15", CHARCOAL, 2.5)


def _standing(view: View, index: int) -> str:
    tribe = view["tribes"][index]
    if view["result"] or tribe["name"] is None:
        return f"square {tribe['square']}"
    if index == view["speaker"]:
        return "speaks"
    if tribe["frozen"]:
        return "frozen"
    return f"may miss {tribe['guesses']}" if tribe["guesses"] else "out of guesses"


def _tribe(view: View, index: int, viewer: int, x: float, width: float) -> str:
    tribe, y = view["tribes"][index], TRIBES_TOP
    speaks = index == view["speaker"] and not view["result"]
    drawn = box(x - 3, y - 3, width + 6, TRIBE_HEIGHT + 6, OCHRE, 11) if speaks else ""
    drawn += box(x, y, width, TRIBE_HEIGHT, PAPER) + parts.band(index, x, y, width, 30)
    size = 13 if len(tribe["seats"]) == 1 else 11
    for seat, down in zip(tribe["seats"], spread(y + 15, len(tribe["seats"]), 13), strict=True):
        drawn += text(x + 32, down, parts.seat_name(view, seat, viewer, width - 38, size), size, WHITE, bold=True)
    drawn += text(x + 8, y + 42, tribe["name"] or "no tribe yet", 11, SEAT_COLOURS[index], bold=True, room=width - 16)
    drawn += text(x + 8, y + 58, _standing(view, index), 12, bold=speaks)
    if not view["result"]:
        drawn += text(x + 8, y + 74, f"{counted(tribe['words'], 'word')} won", 12, bold=tribe["words"] > 0)
    if tribe["powa"]:
        used, right = tribe["powa_used"], x + width - 5
        chip = box(right - 44, y + 64, 44, 16, SAND if used else CHARCOAL, 8)
        label = centred(right - 22, y + 72, "Powa", 10, FADED if used else WHITE, bold=True)
        label += line(f"M{right - 40:.1f} {y + 72}h36", RUST, 1.4) * used
        drawn += clickable((), chip, label, title=f"Powa{' (used)' * used}: {tribe['powa']}")
    return drawn


def tribes(view: View, viewer: int) -> str:
    count = len(view["tribes"])
    step = (ACROSS + GAP) / max(count, 4)
    drawn = "".join(_tribe(view, index, viewer, MARGIN + index * step, step - GAP) for index in range(count))
    if count < 4:
        x = MARGIN + count * step
        words = "A solved word is a square for the speaker and a square for whoever named it."
        drawn += box(x, TRIBES_TOP, step - GAP, TRIBE_HEIGHT, SHADOW)
        drawn += paragraph(x + 12, TRIBES_TOP + TRIBE_HEIGHT / 2, words, step - 32, TRIBE_HEIGHT - 12, 12, CHALK)
    return drawn
