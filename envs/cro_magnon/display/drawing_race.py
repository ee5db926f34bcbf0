"""What all seats see alike, as pictures: the track, the tribes and the top."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import sin

from paleogym.authoring import Box, Piece, View, counted
from paleogym.cro_magnon.rules.components import ARRIVAL, WOBBLES
from paleogym.cro_magnon.rules.deck import AGES
from paleogym.pictures import parts
from paleogym.pictures.icons import icon
from paleogym.pictures.shapes import box, centred, line, oval, path, placed, shortened, spread, tag, text
from paleogym.pictures.style import BARK, CHARCOAL, FADED, GLOW, OCHRE, RUST, SAND, SEAT_COLOURS, WHITE

AGE_TITLES = dict(zip(AGES, ("Mime", "Clay", "Primary language", "Charcoal"), strict=True))
AGE_ICONS = dict(zip(AGES, ("person", "pottery", "speech", "art"), strict=True))
AGE_COLOURS = dict(zip(AGES, ("#dfe6b8", "#f6d9b8", "#d3e7ee", "#e0dad3"), strict=True))
_LANDS = dict(zip(AGES, ("#a9bd72", "#dd9d6b", "#8fbdd0", "#aaa199"), strict=True))
_ARRIVAL_SQUARES = 2  # how wide the last square is drawn


def _pawns(view: View, square: int, x: float, y: float, size: float) -> str:
    here = [index for index, tribe in enumerate(view["tribes"]) if tribe["square"] == square]
    if len(here) == 1:
        return parts.pawn(here[0], x, y - 0.42 * size, size)
    pairs = [here[first : first + 2] for first in range(0, len(here), 2)]
    return "".join(
        parts.pawn(tribe, across, down, 0.7 * size)
        for pair, down in zip(pairs, spread(y - 0.36 * size, len(pairs), 0.3 * size), strict=True)
        for tribe, across in zip(pair, spread(x, len(pair), 0.36 * size), strict=True)
    )


def _stretch(view: View, age: str, squares: Sequence[int], place: Box, step: float) -> Piece:
    """An age's stepping stones, with the pawns on them."""
    width = place.width
    height = place.height
    drawn = parts.card(width, height, AGE_COLOURS[age])
    hill = f"M0 34Q{width / 4:.0f} 22 {width / 2:.0f} 32T{width:.1f} 30V{height - 8}q0 8-8 8H8q-8 0-8-8Z"
    drawn += path(hill, _LANDS[age]) + icon(AGE_ICONS[age], 14, 13, 17)
    drawn += text(27, 13, AGE_TITLES[age], 12, bold=True, room=width - 32)
    stones = [
        (square, step * (index + 0.5), height - 19 + 4 * sin(1.3 * square)) for index, square in enumerate(squares)
    ]
    for square, x, y in stones:
        drawn += oval(x, y + 2.5, 0.44 * step, 10.5, BARK, opacity=0.5) + oval(x, y, 0.44 * step, 10.5, WHITE)
        drawn += centred(x, y, square, 12, FADED)
    if squares[-1] == ARRIVAL - 1:
        x = width - step * _ARRIVAL_SQUARES / 2
        stones.append((ARRIVAL, x, height - 16))
        drawn += oval(x, height - 18, 0.88 * step, 14, GLOW, stroke=OCHRE, stroke_width=2)
        drawn += icon("fire", x, height - 42, 1.4 * step)
    drawn += "".join(_pawns(view, square, x, y, min(38, 1.1 * step)) for square, x, y in stones)
    return Piece(f"age {age}", place, drawn)


def track(view: View, place: Box, rows: int) -> Iterator[Piece]:
    """The ages from left to right, in so many rows."""
    runs = [(age, [square for square, _ in run]) for age, run in groupby(enumerate(view["track"]), lambda at: at[1])]
    each = -(-len(runs) // rows)
    groups = [runs[first : first + each] for first in range(0, len(runs), each)]
    for group, row in zip(groups, place.grid(rows, 1, 6), strict=False):
        lengths = [len(squares) + (_ARRIVAL_SQUARES if squares[-1] == ARRIVAL - 1 else 0) for _, squares in group]
        step = (row.width - 4 * (len(group) - 1)) / sum(lengths)
        x = row.x
        for (age, squares), length in zip(group, lengths, strict=True):
            yield _stretch(view, age, squares, Box(x, row.y, length * step, row.height), step)
            x += length * step + 4


def spinning_top(view: View, x: float, y: float, size: float) -> str:
    """It leans further as it slows, and lies down once it has stopped."""
    top = view["top"]
    lean = 62 if view["phase"] in ("closing", "toipa") else 0
    whirl = ""
    if top["spinning"]:
        lean = 16 * WOBBLES.index(top["wobble"])
        whirl = line("M-15-5q-3 3 0 6M15-5q3 3 0 6", FADED, 1)
    return placed(x, y, tag("g", icon("top", 0, 0), transform=f"rotate({lean})"), whirl, scale=size / 24)


def clock(view: View, place: Box) -> Piece:
    """The ticks gone, on a bar whose hatched end is where the top may stop."""
    top = view["top"]
    left = 50
    length = place.width - 60
    bar = place.height - 16
    drawn = parts.card(place.width, place.height) + spinning_top(view, 25, place.height / 2, 28)
    drawn += text(left, 11, f"The top is {top['wobble']}", 12, bold=True)
    span = f"tick {top['gone']} of {top['shortest']} to {top['longest']}"
    drawn += text(left + length, 11, span, 12, FADED, anchor="end", room=length - 144)
    risky = length * min(top["shortest"] / top["longest"], 1)
    gone = length * min(top["gone"] / top["longest"], 1)
    drawn += box(left, bar, length, 11, SAND, 3) + box(left, bar, gone, 11, OCHRE, 3)
    hatching = "".join(f"M{left + along} {bar + 10}l5-9" for along in range(int(risky), int(length) - 5, 6))
    return Piece("", place, drawn + line(hatching, RUST, 1.2) + line(f"M{left + gone:.1f} {bar - 1}v13", CHARCOAL, 2.5))


def _standing(view: View, index: int) -> str:
    tribe = view["tribes"][index]
    if view.get("result") or tribe["name"] is None:
        return f"square {tribe['square']}"
    if index == view["speaker"]:
        return "speaks"
    if tribe["frozen"]:
        return "frozen"
    return f"may miss {tribe['guesses']}" if tribe["guesses"] else "out of guesses"


def tribe_piece(view: View, index: int, names: Sequence[str], place: Box) -> Piece:
    tribe = view["tribes"][index]
    width = place.width
    speaks = index == view["speaker"] and not view.get("result")
    room = (width - 16) / len(tribe["seats"])
    name = ", ".join(shortened(names[seat], room, 12, bold=True) for seat in tribe["seats"])
    drawn = parts.sheet(index, name, width, place.height, speaks)
    drawn += text(8, 38, tribe["name"] or "No tribe yet", 12, SEAT_COLOURS[index], bold=True, room=width - 16)
    drawn += icon("speech", 16, 55, 15) if speaks else ""
    drawn += text(28 if speaks else 8, 54, _standing(view, index), 12, bold=speaks)
    if not view.get("result"):
        drawn += text(8, 70, f"{counted(tribe['words'], 'word')} won", 12, bold=tribe["words"] > 0, room=width - 62)
    if tribe["powa"]:
        used = tribe["powa_used"]
        drawn += box(width - 51, 61, 47, 17, SAND if used else CHARCOAL, 8.5)
        drawn += centred(width - 27.5, 69.5, "Powa", 12, FADED if used else WHITE)
        drawn += line(f"M{width - 47:.1f} 70h39", RUST, 1.4) if used else ""
    return Piece(f"tribe {index}", place, drawn)
