"""The map of Rise of Tribes: the hexes and what stands on them, and the picture of a conflict."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from math import cos, pi, sin, sqrt

from paleogym.authoring import Box, Piece, View
from paleogym.pictures import parts
from paleogym.pictures.icons import icon
from paleogym.pictures.shapes import box, centred, disc, line, oval, path, placed, polygon, spread, tag
from paleogym.pictures.style import CHARCOAL, OCHRE, PAPER, SAND, SEAT_COLOURS
from paleogym.rise_of_tribes.display import wording
from paleogym.rise_of_tribes.rules.board import DIRECTIONS, hexes_for

GROUND = {"lake": "#7dbbd6", "forest": "#93b766", "mountain": "#c4bab0", None: SAND}

_DRAWN_AT = 60  # the radius at which a hex is drawn, before it is scaled
_LAVA = "#e2591c"
_SHOWN = 5  # of a tribe's members on a hex. Its counter tells of more.

Point = tuple[float, float]


def _step(q: float, r: float) -> Point:
    """In radii."""
    return sqrt(3) * (q + r / 2), 1.5 * r


@cache
def _layout(players: int, frame: Box) -> tuple[float, list[Point]]:
    """The largest radius at which the map fits the frame, and each hex's centre."""
    points = [_step(hex.q, hex.r) for hex in hexes_for(players)]
    xs, ys = zip(*points, strict=True)
    radius = min(frame.width / (max(xs) - min(xs) + sqrt(3)), frame.height / (max(ys) - min(ys) + 2))
    left = frame.x + (frame.width - radius * (min(xs) + max(xs))) / 2
    top = frame.y + (frame.height - radius * (min(ys) + max(ys))) / 2
    return radius, [(left + radius * x, top + radius * y) for x, y in points]


def _corners(radius: float, drop: float = 0) -> list[Point]:
    return [(radius * sin(side * pi / 3), drop - radius * cos(side * pi / 3)) for side in range(6)]


@cache
def _land(terrain: str | None) -> str:
    """A thick tile, with its scenery at the back."""
    drawn = polygon(_corners(_DRAWN_AT - 1.5, 3), "#5c4630") + polygon(_corners(_DRAWN_AT - 1.5), GROUND[terrain])
    if terrain == "lake":
        waves = "".join(f"M{x} {y}q4-4 8 0t8 0" for x, y in ((-8, -46), (-44, -18), (26, -18)))
        drawn += line(waves, "#e3f2f5", 2) + icon("fish", -2, -30, 26)
        drawn += oval(0, 14, 46, 25, "#a5d3e4") + oval(0, 14, 41, 20, "#e6d9a8")
    elif terrain == "forest":
        trees = ((0, -38, 32), (-20, -29, 30), (20, -29, 30), (-38, -18, 22), (38, -18, 22))
        drawn += oval(0, 14, 44, 23, "#b5cd84") + "".join(icon("tree", x, y, size) for x, y, size in trees)
    elif terrain == "mountain":
        peaks = ((-28, -22, 32), (29, -22, 32), (2, -32, 48))
        drawn += oval(0, 14, 44, 23, "#d9d1c6") + "".join(icon("mountain", x, y, size) for x, y, size in peaks)
    return drawn + polygon(_corners(_DRAWN_AT - 2.5), "none", stroke="#fffdf7", stroke_opacity=0.45, stroke_width=2)


def _party(who: int | str, count: int, x: float, y: float, size: float, room: float) -> str:
    """A tribe's members or an event's figures, shoulder to shoulder."""
    shown = min(count, _SHOWN, 1 + int((room - size) / (0.2 * size)))
    places = spread(x, shown, min(0.62 * size, (room - size) / max(1, shown - 1)))
    if isinstance(who, str):
        drawn = "".join(icon(who, across, y, size) for across in places)
    else:
        drawn = "".join(parts.pawn(who, across, y, size) for across in places)
    if count == 1:
        return drawn
    colour = CHARCOAL if isinstance(who, str) else SEAT_COLOURS[who]
    return drawn + parts.counter(count, places[-1] + 0.3 * size, y + 0.3 * size, colour)


def _crowd(view: View, hex: int, x: float, y: float, scale: float) -> str:
    """Each tribe's members, and whatever events have brought."""
    parties: list[tuple[int | str, int]] = [
        (seat, count) for seat, player in enumerate(view["players"]) if (count := player["members"][hex])
    ]
    parties += [
        (name, event.get("count", 1)) for name, event in wording.active(view).items() if event.get("hex") == hex
    ]
    half = len(parties) - len(parties) // 2
    rows = [parties] if len(parties) <= 2 else [parties[:half], parties[half:]]
    size = scale * (31 if len(rows) == 1 else 24)
    drawn = ""
    for row, down in zip(rows, spread(y + 5 * scale, len(rows), 23 * scale), strict=True):
        room = 92 * scale / max(1, len(row))
        for (who, count), across in zip(row, spread(x - scale, len(row), room), strict=True):
            drawn += _party(who, count, across, down, size, max(size, room - 4))
    return drawn


def _village(seat: int) -> str:
    clearing = disc(0, -31, 20, PAPER, stroke=SEAT_COLOURS[seat], stroke_width=3)
    return clearing + icon("hut", 0, -32, 29) + parts.token(seat, 18, -22, 14)


def _hex(view: View, hex: int, centre: Point, radius: float) -> Piece:
    terrain = view["terrain"][hex]
    scale = radius / _DRAWN_AT
    x = radius * sqrt(3) / 2
    land = _land(terrain)
    if hex in view["events"]["volcano"]:
        land += polygon(_corners(_DRAWN_AT - 5), "none", stroke=_LAVA, stroke_width=4, stroke_dasharray="2 7")
    if hex == view["pending"]["hex"]:
        land += polygon(_corners(_DRAWN_AT - 4), "none", stroke=OCHRE, stroke_width=6)
    land += "".join(_village(seat) for seat, player in enumerate(view["players"]) if hex in player["villages"])
    crowd = sum(player["members"][hex] for player in view["players"]) + wording.invaders_on(view, hex)
    if crowd > wording.hex_limit(view):
        land += disc(-34, -20, 13, PAPER, stroke=_LAVA, stroke_width=2.5) + icon("spears", -34, -20, 17)
    foot = radius + 46 * scale - 7
    drawn = placed(x, radius, land, scale=scale)
    drawn += box(x - 17, foot - 7.5, 34, 15, PAPER, 7.5) + centred(x - 7, foot, hex, 12, bold=True, room=15)
    if hex in view["pending"]["gathered"]:
        drawn += line(f"M{x + 3:.1f} {foot:.1f}l3 4l6-8", CHARCOAL, 2)
    elif terrain:
        drawn += icon(wording.YIELDS[terrain], x + 8, foot, 13)
    place = Box(centre[0] - x, centre[1] - radius, 2 * x, 2 * radius)
    return Piece(f"hex {hex}", place, drawn + _crowd(view, hex, x, radius, scale), hexagon=True)


def _volcano(view: View, frame: Box) -> Piece:
    """It stands at the corner that its two hexes share with the edge of the map."""
    players = len(view["players"])
    one, other = view["events"]["volcano"]
    radius, centres = _layout(players, frame)
    steps = hexes_for(players)[one].steps
    directions = list(DIRECTIONS.values())
    towards = steps.index(other)
    outwards = next(side % 6 for side in (towards - 1, towards + 1) if steps[side % 6] is None)
    along = _step(*directions[towards])
    out = _step(*directions[outwards])
    x = centres[one][0] + radius * (0.28 * along[0] + 0.46 * out[0])
    y = centres[one][1] + radius * (0.28 * along[1] + 0.46 * out[1])
    left = min(max(x - 19, frame.x), frame.x + frame.width - 38)
    top = min(max(y - 19, frame.y), frame.y + frame.height - 38)
    drawn = disc(19, 19, 18, "#f3c9a0", stroke=_LAVA, stroke_width=2) + icon("volcano", 19, 17, 26)
    return Piece("", Box(left, top, 38, 38), drawn)


@cache
def _steppe(width: float, height: float) -> str:
    tufts = ((24, 150), (452, 190), (40, 330), (110, 420), (440, 380), (380, 470), (30, 60), (300, 24))
    return parts.landscape(
        width,
        height,
        (480, 500),
        box(0, 0, 480, 500, "#e3cc98", 0),
        path("M0 120Q140 60 270 110T480 130V500H0Z", "#dbc188"),
        path("M0 330Q120 290 260 350T480 340V500H0Z", "#d1b479"),
        line("".join(f"M{x} {y}l-4-7M{x} {y}v-9M{x} {y}l4-7" for x, y in tufts), "#a98d55", 1.5),
    )


def map_pieces(view: View, place: Box) -> Iterator[Piece]:
    yield Piece("", place, _steppe(place.width, place.height))
    frame = Box(place.x + 8, place.y + 8, place.width - 16, place.height - 18)
    radius, centres = _layout(len(view["players"]), frame)
    yield from (_hex(view, hex, centre, radius) for hex, centre in enumerate(centres))
    if view["events"]["volcano"]:
        yield _volcano(view, frame)


def conflict_picture(sides: Mapping[int | None, int], left: Sequence[int]) -> str:
    """The sides between crossed spears, with the lost lying down. The invaders are side None, and last in `left`."""
    drawn = ""
    x = 4.0
    for place, (side, count) in enumerate(sides.items()):
        if place:
            drawn += icon("spears", x + 20, 26, 30)
            x += 40
        for member in range(count):
            figure = icon("invaders", x + 17, 26, 32) if side is None else parts.pawn(side, x + 17, 26, 36)
            if member >= left[-1 if side is None else side]:
                lying = tag("g", figure, transform=f"rotate(62 {x + 17:g} 30)", opacity=0.4)
                figure = tag("g", lying, **{"class": "falls"})
            drawn += figure
            x += 24
        x += 12
    return parts.vignette(x + 4, 52, drawn)
