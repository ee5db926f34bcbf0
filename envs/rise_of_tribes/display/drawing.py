"""The board of Rise of Tribes: the map, the actions, the events, the seat's goals and each tribe's sheet."""

from collections.abc import Iterator, Sequence
from math import ceil

from paleogym.authoring import NARROW, WIDE, Board, Box, Piece, View, sentence, whose
from paleogym.pictures import parts
from paleogym.pictures.icons import icon
from paleogym.pictures.shapes import box, centred, disc, spread, text
from paleogym.pictures.style import CHARCOAL, FADED, GLOW, SAND, SEAT_COLOURS, WHITE
from paleogym.rise_of_tribes.display import wording
from paleogym.rise_of_tribes.display.drawing_cards import GOAL_ICONS, action_piece, event_piece, goal_face
from paleogym.rise_of_tribes.display.map_drawing import map_pieces
from paleogym.rise_of_tribes.display.wording import deeds, event_rule, villages_left
from paleogym.rise_of_tribes.rules.components import ACTIONS, EVENT_SLOTS, HEX_LIMIT, RESOURCES, WINNING_SCORE

_SHEETS = 4
_SHEET_HEIGHT = 158
_GOALS_A_ROW = 8  # on a sheet
_MORE_GOALS = f"LEAD draws goals. Goals and villages score, and the first to {WINNING_SCORE} points wins."
_REMINDERS = (
    (
        "A turn",
        "Score a point a village. Roll two dice: doubles bring an event. Spend them on two different actions, whose "
        "power depends on the three dice then in the row. Last, complete goals and build.",
    ),
    (
        "Conflict",
        f"After the actions, each hex with more than {HEX_LIMIT} members is fought over. The largest side "
        "keeps its lead over the next, and all others go. A village falls when its owner has nobody there.",
    ),
)


def _corners(view: View, place: Box) -> Iterator[Piece]:
    """What lies beside the hexes: the dice to spend, and the villages left to build."""
    dice = view["turn"]["dice"]
    size = place.width / 12
    row = Box(place.x + place.width - 2.6 * size - 8, place.y + 9, 2.6 * size, 1.3 * size)
    thrown = (
        parts.die(face, (1.95 - 1.25 * index) * size, 0.62 * size, size, 8 - 18 * index)
        for index, face in enumerate(dice)
    )
    yield Piece("", row, "".join(thrown))
    supply = icon("hut", 23, 12, 24) + centred(23, 32, f"{villages_left(view)} left", 12, bold=True)
    yield Piece("", Box(place.x + 7, place.y + place.height - 47, 46, 40), supply)


def _goal_medals(view: View, player: View, width: float, y: float) -> str:
    """Completed goals on gold, and then those in progress, pale."""
    drawn = box(4, y, width - 8, 52, SAND, 5)
    step = (width - 12) / _GOALS_A_ROW
    for place, name in enumerate(player["completed"] + player["in_progress"]):
        row, column = divmod(place, _GOALS_A_ROW)
        x = 6 + step * (column + 0.5)
        down = y + 14 + 24 * row
        is_done = name in player["completed"]
        drawn += disc(x, down, min(11.5, step / 2), GLOW, stroke=CHARCOAL, stroke_width=1.2) if is_done else ""
        drawn += icon(GOAL_ICONS[view["goals"][name]["kind"]], x, down, 16, None if is_done else 0.45)
    if not player["completed"] + player["in_progress"]:
        drawn += centred(width / 2, y + 26, "No goals yet", 12, FADED)
    return drawn


def _sheet(view: View, seat: int, names: Sequence[str], place: Box) -> Piece:
    player = view["players"][seat]
    width = place.width
    is_current = seat == view["decider"] and not view.get("result")
    drawn = parts.sheet(seat, names[seat], width, place.height, is_current, player["score"])
    for point, x in enumerate(spread(width / 2, WINNING_SCORE, (width - 10) / WINNING_SCORE)):
        fill = SEAT_COLOURS[seat] if point < player["score"] else WHITE
        drawn += disc(x, 36, 4.6, fill, stroke=SEAT_COLOURS[seat], stroke_opacity=0.6)
    stocks = {good: player[good] for good in RESOURCES} | {"person": player["supply"], "card": player["deck_size"]}
    step = (width - 12) / len(stocks)
    for column, (thing, count) in enumerate(stocks.items()):
        drawn += parts.amount(thing, count, 14 + step * column, 58, min(24, step / 2), step / 2 - 2)
    drawn += icon("hut", 15, 85, 21) + text(28, 86, "=", 12, FADED)
    for column, (good, count) in enumerate((player["village_cost"] or {}).items()):
        drawn += parts.amount(good, count, 48 + 29 * column, 86, 16, 12)
    for column, item in enumerate(player["items"]):
        drawn += icon(item, width - 15 - 19 * column, 85, 20)
    return Piece(f"seat {seat}", place, drawn + _goal_medals(view, player, width, 102))


def _events(view: View) -> list[tuple[str, str, str]]:
    """Each as its key, name and rule: those in play, and one that is being resolved."""
    events = [(name, name, sentence(event_rule(name, counters))) for name, counters in wording.active(view).items()]
    if name := wording.event_in_hand(view):
        events.append((name, name, wording.EVENT_RULES[name]))
    return events


def _hand(view: View, seat: int, places: Sequence[Box]) -> Iterator[Piece]:
    for name, place in zip(view["players"][seat]["in_progress"], places, strict=True):
        yield Piece(f"goal {name}", place, goal_face(name, view["goals"][name], place.width, place.height))


def _hand_label(view: View, seat: int, names: Sequence[str], place: Box) -> Piece:
    words = sentence(f"{whose(names[seat])} goals")
    if view["current"] == seat and (done := deeds(view["turn"])):
        words += f". This turn: {', '.join(done)}"
    return parts.label(place, words)


def _altar(view: View, seat: int, place: Box) -> list[Piece]:
    if "altar" not in view["players"][seat]["items"]:
        return []
    return [event_piece("own altar", "altar", "Yours: an offering a turn scores 1 point", place)]


def _result(view: View, names: Sequence[str], place: Box) -> Piece:
    return parts.result(place, view["result"], names, [[seat] for seat in range(len(names))])


def _wide(view: View, seat: int, names: Sequence[str]) -> Board:
    land = Box(8, 8, 472, 476)
    pieces = [*map_pieces(view, land), *_corners(view, land)]
    actions = Box(488, 8, 226, 226).grid(len(ACTIONS), 2, 8)
    pieces += [action_piece(view, action, place) for action, place in zip(ACTIONS, actions, strict=True)]
    altar = _altar(view, seat, Box(488, 422, 226, 62))
    events = _events(view)
    for slot, place in enumerate(Box(488, 244, 226, 170 if altar else 240).grid(max(EVENT_SLOTS, len(events)), 1, 8)):
        if slot < len(events):
            pieces.append(event_piece(*events[slot], place))
        else:
            pieces.append(Piece("", place, parts.slot(place.width, place.height, "Doubles bring an event")))
    pieces += altar
    hand = Box(8, 510, 706, 153)
    count = len(view["players"][seat]["in_progress"])
    if view.get("result"):
        pieces.append(_result(view, names, Box(8, 494, 706, 169)))
    else:
        pieces.append(_hand_label(view, seat, names, Box(8, 490, 706, 18)))
        pieces += _hand(view, seat, hand.grid(count, 6 if count <= 6 else ceil(count / 2), 6))
        if count < 6:
            left = hand.grid(6, 6, 6)[count].x
            rest = hand._replace(x=left, width=hand.x + hand.width - left)
            pieces.append(Piece("", rest, parts.slot(rest.width, rest.height, _MORE_GOALS)))
    pieces += parts.sheet_column(
        lambda other, place: _sheet(view, other, names, place), len(names), _SHEETS, _REMINDERS
    )
    return Board(*WIDE, pieces)


def _narrow(view: View, seat: int, names: Sequence[str]) -> Board:
    width = NARROW - 8
    pieces = [_result(view, names, Box(4, 4, width, 110))] if view.get("result") else []
    land = Box(0, 122 if pieces else 2, NARROW, {2: 290, 3: 356, 4: 370}[len(names)])
    pieces += [*map_pieces(view, land), *_corners(view, land)]
    y = land.y + land.height + 8
    actions = Box(4, y, width, 98).grid(len(ACTIONS), len(ACTIONS), 6)
    pieces += [action_piece(view, action, place) for action, place in zip(ACTIONS, actions, strict=True)]
    y += 106
    for event in _events(view):
        pieces.append(event_piece(*event, Box(4, y, width, 74)))
        y += 82
    if altar := _altar(view, seat, Box(4, y, width, 52)):
        pieces += altar
        y += 60
    if count := len(view["players"][seat]["in_progress"]):
        height = ceil(count / 4) * 80 - 6 if count > 3 else 140
        pieces.append(_hand_label(view, seat, names, Box(4, y - 2, width, 18)))
        pieces += _hand(view, seat, Box(4, y + 18, width, height).grid(count, 4 if count > 3 else 3, 6))
        y += height + 28
    height = ceil(len(names) / 2) * (_SHEET_HEIGHT + 8) - 8
    sheets = Box(4, y, width, height).grid(len(names), 2, 8)
    pieces += [_sheet(view, other, names, place) for other, place in enumerate(sheets)]
    return Board(NARROW, y + height + 8, pieces)


def board(view: View, seat: int, names: Sequence[str], narrow: bool) -> Board:
    return (_narrow if narrow else _wide)(view, seat, names)
