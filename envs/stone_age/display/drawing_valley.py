"""What stands in Stone Age's valley: the spots with their people, and the hearth with the choice in hand."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from paleogym.authoring import Box, Piece, View, sentence
from paleogym.pictures import parts
from paleogym.pictures.icons import icon
from paleogym.pictures.shapes import box, centred, disc, oval, placed, spread, text
from paleogym.pictures.style import BARK, CHARCOAL, FADED, OCHRE, PAPER, SAND, SEAT_COLOURS, WHITE
from paleogym.stone_age.display import wording
from paleogym.stone_age.display.scenery import SIGHT, SIGHTS
from paleogym.stone_age.display.values import divisor_of
from paleogym.stone_age.display.wording import at_home, mover_of, ready_tools
from paleogym.stone_age.rules.components import RESOURCES

PAIR = "pair"  # the key of the card that gives any two resources

_GROWTH = {"field": "agriculture", "hut": "person", "toolmaker": "tool"}
# Where people stand, from the middle of a spot's clearing and in the units of its sight. Those behind come first.
_RING = ((-20, -24), (20, -24), (-40, 0), (0, 0), (40, 0), (-20, 24), (20, 24))
_CAPTION = 42  # the height of a spot's name and yield


class _Option(NamedTuple):
    """Something on the tray that can be chosen."""

    key: str
    icon: str
    amount: str = ""


def people_on(view: View, spot: str) -> list[int]:
    """The seat of each person there."""
    return [seat for seat, player in enumerate(view["players"]) for _ in range(player["placed"].get(spot, 0))]


def standing(places: Sequence[tuple[float, float]], people: Sequence[int], size: float) -> str:
    """A ring for each place, and the people in the first of them."""
    style = {"fill_opacity": 0.6, "stroke": BARK, "stroke_opacity": 0.55, "stroke_width": 1.3}
    rings = "".join(oval(x, y + 0.12 * size, 0.44 * size, 0.27 * size, WHITE, **style) for x, y in places)
    return rings + "".join(
        parts.pawn(seat, x, y - 0.28 * size, size) for seat, (x, y) in zip(people, places, strict=False)
    )


def _hunters(people: Sequence[int], x: float, y: float, scale: float) -> str:
    """The hunt has room for all, so each tribe's party is counted."""
    tribes = sorted(set(people))
    rows = [tribes[:2], tribes[2:]] if tribes[2:] else [tribes]
    drawn = ""
    for row, down in zip(rows, spread(y - 6 * scale, len(rows), 38 * scale), strict=True):
        for seat, across in zip(row, spread(x - 4, len(row), 60 * scale), strict=True):
            drawn += parts.pawn(seat, across, down, 40 * scale)
            drawn += parts.counter(people.count(seat), across + 20 * scale, down + 9 * scale, SEAT_COLOURS[seat])
    return drawn


def _caption(view: View, spot: str, width: float, y: float) -> str:
    middle = width / 2
    drawn = box(middle - 30, y + 14, 60, 25, PAPER, 5, stroke=BARK)
    drawn += parts.sign(middle, y + 9, min(width - 4, 100), sentence(wording.place(spot).removeprefix("the ")))
    if spot in _GROWTH:
        return drawn + text(middle - 21, y + 30, "+1", 12, bold=True) + icon(_GROWTH[spot], middle + 12, y + 30, 16)
    good = wording.GATHERED[spot]
    drawn += icon(good, middle - 17, y + 30, 16)
    return drawn + text(middle - 5, y + 30, f"÷ {divisor_of(view, good)}", 12, bold=True, room=32)


def spot_piece(view: View, spot: str, place: Box) -> Piece:
    """Its sight, a clearing for its people, and its name with what it yields."""
    people = people_on(view, spot)
    middle = place.width / 2
    floor = place.height - _CAPTION
    scale = min(place.width / SIGHT[0], floor / (112 if spot in _GROWTH else 178))
    drawn = box(0, 0, place.width, place.height, OCHRE, 10, opacity=0.6) if view["pending"]["spot"] == spot else ""
    top = floor - scale * (112 if spot in _GROWTH else 178)
    drawn += placed(middle - scale * SIGHT[0] / 2, top, SIGHTS[spot], scale=scale)
    if spot in _GROWTH:
        size = max(26, 40 * scale)
        places = [(x, floor - 0.44 * size) for x in spread(middle, 2 if spot == "hut" else 1, size)]
        drawn += standing(places, people, size)
    else:
        level = floor - 43 * scale
        drawn += oval(middle, level + 2 * scale, 65 * scale, 42 * scale, "#e3d49c", stroke="#c4b277", stroke_width=1.5)
        if spot == "hunt":
            drawn += _hunters(people, middle, level, scale) or icon("spears", middle, level, 44 * scale, 0.3)
        else:
            drawn += standing([(middle + x * scale, level + y * scale) for x, y in _RING], people, 38 * scale)
    return Piece(spot, place, drawn + _caption(view, spot, place.width, floor))


def _options(view: View) -> list[_Option]:
    """What there is to choose from in the choice in hand."""
    player = view["players"][view["turn"]]
    if view["phase"] == "use tools":
        tools = [_Option(f"tool {tile}", "tool", f"+{tile}") for tile in ready_tools(player)]
        return tools + [_Option(f"one-use tool {tile}", "card", f"+{tile}") for tile in player["one_use_tools"]]
    if view["phase"] in ("roll items", "pick item"):
        return [_Option(f"gift {item}", item) for item in sorted(view["pending"]["items"])]
    stock = [_Option(f"own {good}", good, str(player[good])) for good in RESOURCES]
    if player["two_resources"]:
        stock.append(_Option(PAIR, "any", "2"))
    return stock


def _option(option: _Option, place: Box, is_first: bool) -> Piece:
    middle = place.width / 2
    if not option.amount:
        drawn = parts.die(option.icon, middle, place.height / 2 - 5, min(place.width - 8, 42))
    else:
        drawn = box(0, 0, place.width, place.height, SAND, 7)
        drawn += icon(option.icon, middle, place.height / 2 - 5, 30, 0.4 if option.amount == "0" else None)
        drawn += parts.counter(option.amount, place.width - 12, 8)
    return Piece(option.key if is_first else "", place, drawn)


def tray(view: View, place: Box) -> Iterator[Piece]:
    """The choice in hand, if there is one."""
    if (choice := wording.choice_words(view)) is None:
        return
    headline, detail = choice
    options = _options(view)
    drawn = parts.card(place.width, place.height, corner=10)
    drawn += parts.token(mover_of(view), 17, 18, 16)
    drawn += centred(place.width / 2, 17, headline, 16, bold=True, room=place.width - 64)
    drawn += centred(place.width / 2, 34, detail, 12, FADED, room=place.width - 16)
    yield Piece("", place, drawn)
    width = min(70 * len(options), place.width - 16)
    height = min(62, place.height - 54)
    row = Box(place.x + (place.width - width) / 2, place.y + 20 + (place.height - height) / 2, width, height)
    for index, (option, cell) in enumerate(zip(options, row.grid(len(options), max(1, len(options)), 5), strict=True)):
        yield _option(option, cell, option not in options[:index])


def campfire(view: View, place: Box) -> Piece:
    """The fire, and round it the people whom the seat to move has at home."""
    middle = place.width / 2
    scale = min(place.width / 250, place.height / 150)
    level = place.height / 2 + 8 * scale
    drawn = oval(middle, level + 4, 122 * scale, 54 * scale, "#e3d49c", stroke="#c4b277", stroke_width=1.5)
    drawn += disc(middle, level - 26 * scale, 42 * scale, OCHRE, opacity=0.3)
    drawn += icon("fire", middle, level - 30 * scale, 62 * scale)
    mover = mover_of(view)
    for x in spread(0, at_home(view["players"][mover]), 22):
        drawn += parts.pawn(mover, middle + x * scale, level + (28 - (x / 17) ** 2) * scale, 36 * scale)
    drawn += centred(middle, place.height - 7, f"Round {view['round']}", 13, CHARCOAL, bold=True)
    return Piece("", place, drawn)
