"""The map as SVG: the hexes, what stands on them, and the arrows of a MOVE."""

from collections.abc import Iterator
from functools import cache
from math import copysign, cos, pi, sin, sqrt

from paleogym.pictures import parts
from paleogym.pictures.icons import icon
from paleogym.pictures.parts import MARGIN, TOP, View
from paleogym.pictures.shapes import box, centred, clickable, disc, line, path, placed, polygon, spread, text
from paleogym.pictures.style import CHARCOAL, PAPER, SAND, SEAT_COLOURS, WHITE
from paleogym.rise_of_tribes.display.text import villages_left
from paleogym.rise_of_tribes.rules import actions
from paleogym.rise_of_tribes.rules.board import DIRECTIONS, MAX_HEXES, hexes_for
from paleogym.rise_of_tribes.rules.components import MOUNTAIN, RESOURCES, TERRAINS, VILLAGES

WIDTH, HEIGHT = 484, 500
_DRAWN_AT = 60  # the radius for which a hex's contents are drawn, before they are scaled
_LAVA = "#e2591c"
_GROUND = {"lake": "#8fc4d8", "forest": "#a3bd72", "mountain": "#cbc2b8", None: SAND}

Point = tuple[float, float]


def _radius(players: int) -> int:
    return 60 if players == 4 else 66


def _step(players: int, q: float, r: float) -> Point:
    return _radius(players) * sqrt(3) * (q + r / 2), _radius(players) * 1.5 * r


@cache
def _centres(players: int) -> list[Point]:
    points = [_step(players, hex.q, hex.r) for hex in hexes_for(players)]
    across, down = ((min(axis) + max(axis)) / 2 for axis in zip(*points, strict=True))
    return [(MARGIN + WIDTH / 2 + x - across, TOP + HEIGHT / 2 + y - down) for x, y in points]


def _corners(x: float, y: float, radius: float) -> list[Point]:
    return [(x + radius * sin(side * pi / 3), y - radius * cos(side * pi / 3)) for side in range(6)]


@cache
def _scenery(terrain: str | None) -> str:
    if terrain == "lake":
        waves = "".join(f"M{x} {y}q4-4 8 0t8 0" for x, y in ((-8, -42), (-40, -16), (22, -14), (-42, 22), (26, 24)))
        return line(waves, "#e3f2f5", 2) + icon("fish", -4, -27, 26)
    if terrain == "forest":
        trees = ((0, -36, 28), (-19, -27, 26), (19, -27, 26), (-36, -17, 19), (36, -17, 19))
        return "".join(icon("tree", x, y, size) for x, y, size in trees)
    if terrain == "mountain":
        return "".join(icon("mountain", x, y, size) for x, y, size in ((-25, -20, 26), (27, -20, 26), (2, -29, 42)))
    return ""


def _pieces(view: View, hex: int) -> str:
    """Each tribe's count on its shape, and whatever events have brought."""
    tribes = [(seat, count) for seat, player in enumerate(view["players"]) if (count := player["members"][hex])]
    visitors = [
        (name, event.get("count")) for name, event in view["events"]["active"].items() if event.get("hex") == hex
    ]
    total = len(tribes) + len(visitors)
    if total <= 3:
        size, places = 24 if total == 3 else 28, [(x, 9.0) for x in spread(0, total, 29 if total == 3 else 36)]
    else:
        size, places = (
            21,
            [(x, y) for count, y in ((total - total // 2, -3.0), (total // 2, 21.0)) for x in spread(0, count, 27)],
        )
    drawn = "".join(parts.token(seat, x, y, size, count) for (seat, count), (x, y) in zip(tribes, places, strict=False))
    for (name, count), (x, y) in zip(visitors, places[len(tribes) :], strict=True):
        drawn += icon(name, x, y, size + 4)
        if count:
            drawn += disc(x + 9, y + 9, 7, CHARCOAL) + centred(x + 9, y + 9, count, 10, WHITE, bold=True)
    return drawn


def _village(seat: int) -> str:
    clearing = disc(0, -30, 19, PAPER, stroke=SEAT_COLOURS[seat], stroke_width=2.5)
    return clearing + icon("hut", 0, -31, 26) + parts.token(seat, 17, -22, 13)


def _hex_actions(view: View, hex: int, seat: int) -> list[int]:
    ids = [group + hex for group in (actions.GROW_ON, actions.EMBARK, actions.BUILD, actions.CHOOSE)]
    invaded = view["events"]["active"].get("invaders", {}).get("hex") == hex
    # A GATHER names a terrain, so it belongs to each hex that it could mean.
    if view["players"][seat]["members"][hex] and hex not in view["pending"]["gathered"] and not invaded:
        terrain = TERRAINS.index(view["terrain"][hex])
        ids.append(actions.GATHER_FOOD + terrain)
        ids += [actions.QUARRY + terrain] * (hex in view["events"]["volcano"] and terrain != MOUNTAIN)
    if view["pending"]["hex"] == hex:
        ids += range(actions.SHOOT_INVADER, actions.BID)
    return ids


def _hex(view: View, hex: int, seat: int) -> str:
    players, terrain = len(view["players"]), view["terrain"][hex]
    (x, y), radius = _centres(players)[hex], _radius(players)
    marked = view["pending"]["hex"] == hex
    rim = {"stroke": CHARCOAL, "stroke_width": 4 if marked else 1.2, "stroke_dasharray": "7 7" if marked else None}
    inside = _scenery(terrain)
    if hex in view["events"]["volcano"]:
        inside += polygon(_corners(0, 0, _DRAWN_AT - 5.5), "none", stroke=_LAVA, stroke_width=3)
    inside += box(-15, 32, 30, 13, PAPER, 6.5, fill_opacity=0.85)
    inside += centred(-6, 38.5, hex, 10, bold=True)
    if hex in view["pending"]["gathered"]:
        inside += line("M3 39l3 3l6-7", CHARCOAL, 2)
    elif terrain:
        inside += icon(RESOURCES[TERRAINS.index(terrain)], 7, 38.5, 12)
    inside += "".join(_village(owner) for owner, player in enumerate(view["players"]) if hex in player["villages"])
    return clickable(
        _hex_actions(view, hex, seat),
        polygon(_corners(x, y, radius - 2), _GROUND[terrain], **rim),
        placed(x, y, inside, _pieces(view, hex), scale=radius / _DRAWN_AT),
        title=f"hex {hex}, {terrain or 'not laid'}",
    )


def _volcano(view: View) -> str:
    """It stands at the corner that its two hexes share with the edge of the map."""
    players, (one, other) = len(view["players"]), view["events"]["volcano"]
    steps, directions = hexes_for(players)[one].steps, list(DIRECTIONS.values())
    towards = steps.index(other)
    outwards = next(side % 6 for side in (towards - 1, towards + 1) if steps[side % 6] is None)
    (x, y), along, out = _centres(players)[one], *(_step(players, *directions[side]) for side in (towards, outwards))
    x, y = x + 0.26 * along[0] + 0.48 * out[0], y + 0.26 * along[1] + 0.48 * out[1]
    x, y = min(max(x, MARGIN + 18), MARGIN + WIDTH - 18), min(max(y, TOP + 18), TOP + HEIGHT - 18)
    return disc(x, y, 17, "#f3c9a0", stroke=_LAVA, stroke_width=2) + icon("volcano", x, y - 2, 24)


def _arrows(view: View, seat: int) -> Iterator[str]:
    """One across each side of each hex that has a member yet to move, beside the one that may come the other way."""
    players = len(view["players"])
    for number, (hex, (x, y)) in enumerate(zip(hexes_for(players), _centres(players), strict=True)):
        if view["players"][seat]["members"][number] > view["pending"]["moved"].count(number):
            for side, direction in enumerate(DIRECTIONS.values()):
                if hex.steps[side] is not None:
                    across, down = _step(players, *direction)
                    # On a slanting side the pair sits higher, clear of the label at the foot of the hex above.
                    aside = 0.105 - (copysign(0.06, across) if down else 0)
                    middle = x + 0.5 * across - aside * down, y + 0.5 * down + aside * across
                    head = path("M-6-2H0V-6L7 0L0 6V2H-6Z", SEAT_COLOURS[seat], transform=f"rotate({60 * side})")
                    yield clickable(
                        [actions.STEP + MAX_HEXES * side + number],
                        disc(*middle, 10, WHITE, stroke=CHARCOAL),
                        placed(*middle, head),
                        title=f"move one from hex {number} to hex {hex.steps[side]}",
                    )


@cache
def _steppe() -> str:
    hands = ((36, 464, 44), (76, 474, 30), (450, 468, 38), (32, 32, 32))
    return "".join(
        (
            box(0, 0, WIDTH, HEIGHT, "#e6d2a4", 0),
            path("M0 120Q140 60 270 110T484 130V500H0Z", "#dfc995"),
            path("M0 330Q120 290 260 350T484 340V500H0Z", "#d7bf88"),
            *(icon("art", x, y, size, 0.18) for x, y, size in hands),
        )
    )


def draw_map(view: View, seat: int) -> str:
    drawn = parts.scene(MARGIN, TOP, WIDTH, HEIGHT, _steppe())
    drawn += text(MARGIN + WIDTH - 12, TOP + 18, f"{villages_left(view)} of {VILLAGES} villages left", 12, anchor="end")
    drawn += "".join(_hex(view, hex, seat) for hex in range(len(view["terrain"])))
    if view["events"]["volcano"]:
        drawn += _volcano(view)
    if view["phase"] == "move" and view["decider"] == seat:
        drawn += "".join(_arrows(view, seat))
    return drawn
