"""Cro-Magnon's board: the track and the tribes, and between them a card in play or the ritual."""

from collections.abc import Iterator, Sequence
from math import ceil, sqrt

from paleogym.authoring import NARROW, WIDE, Board, Box, Piece, View
from paleogym.cro_magnon.display import drawing_race as race
from paleogym.cro_magnon.display import drawing_talk as talk
from paleogym.cro_magnon.display.drawing_message import TOKENS
from paleogym.cro_magnon.display.narration import CHANNELS
from paleogym.cro_magnon.display.views import why_over
from paleogym.pictures import parts
from paleogym.pictures.icons import icon
from paleogym.pictures.shapes import centred, paragraph, placed
from paleogym.pictures.style import SERIF

_CLOCK = 38
_TRIBE = 82
_INSIDE = NARROW - 8


def _ceremony(view: View) -> tuple[str, str]:
    """A headline and an explanation, for the moments when no card is in play."""
    tribe = view["tribes"][view["speaker"]]
    toifair = f"The Toifair of the {tribe['name']} is to {tribe['toifair']}."
    match view["phase"]:
        case "opening":
            age = race.AGE_TITLES[view["age"]].lower()
            return f"The age of {age}", f"The words will come {CHANNELS[view['age']]}. {toifair}"
        case "respin":
            return "The spin has failed", "This top will soon fall. The speaker may spin once more."
        case "closing":
            return why_over(view), f"{toifair} If they forget it, rivals may call Toipa."
        case "toipa":
            done = [f"The {when} Toifair was {'done' if it else 'missed'}." for when, it in view["toifairs"].items()]
            return "Toipa?", " ".join(done)
    return "One moment", "Chance deals the tribes, spins the top and draws each card."


def _interlude(view: View, names: Sequence[str], place: Box) -> Iterator[Piece]:
    middle = place.width / 2
    size = 0.36 * place.height
    level = 0.36 * place.height
    width = min(place.width - 24, 620)
    notice = Box(middle - width / 2, place.height - 126, width, 112)
    drawn = talk.cave(place.width, place.height)
    if view.get("result"):
        yield Piece("", place, drawn + icon("fire", middle, level, 1.2 * size))
        sides = [tribe["seats"] for tribe in view["tribes"]]
        yield parts.result(notice._replace(x=place.x + notice.x, y=place.y + notice.y), view["result"], names, sides)
        return
    headline, words = _ceremony(view)
    drawn += parts.pawn(view["speaker"], middle - 0.45 * size, level, size)
    drawn += race.spinning_top(view, middle + 0.55 * size, level + 0.18 * size, 0.62 * size)
    drawn += placed(
        notice.x,
        notice.y,
        parts.card(width, notice.height, corner=12),
        centred(width / 2, 24, headline, 20, bold=True, font_family=SERIF, room=width - 50),
        paragraph(width / 2, 73, words, width - 28, 66, 15, anchor="middle"),
    )
    yield Piece("ceremony", place, drawn)


def _message(view: View, place: Box) -> list[Piece]:
    return list(talk.token_pieces(view, place)) if view["age"] in TOKENS else [talk.picture_piece(view, place)]


def _clay_label(view: View, place: Box) -> Piece:
    return parts.label(place, f"Thickness ({view['message']['clay_left']} clay left), and movement")


def _wide_talk(view: View, place: Box) -> Iterator[Piece]:
    """The message on the left, and the clock over the rest on the right."""
    count = len(view["lineup"])
    is_crowded = view["age"] in TOKENS if view["card"] else count > 64 and not view.get("any_word")
    stage = 320 if is_crowded else place.height
    right = Box(place.x + stage + 10, place.y + _CLOCK + 8, place.width - stage - 10, place.height - _CLOCK - 8)
    yield race.clock(view, right._replace(y=place.y, height=_CLOCK))
    if view["card"] and view["age"] in TOKENS:
        yield talk.card_piece(view, Box(place.x, place.y, stage, 104))
        yield from _message(view, Box(place.x, place.y + 112, stage, 232))
        yield talk.guesses_piece(view, Box(place.x, place.y + 352, stage, place.height - 352))
        yield from talk.palette_pieces(view, right, 8)
        return
    yield from _message(view, Box(place.x, place.y, stage, stage))
    if view["card"]:
        is_clay = view["age"] == "clay"
        yield talk.card_piece(view, right._replace(height=140 if is_clay else 220))
        used = 288 if is_clay else 230
        if is_clay:
            yield _clay_label(view, right._replace(y=right.y + 146, height=18))
            yield from talk.thickness_pieces(right._replace(y=right.y + 166, height=56), 6)
            yield from talk.animation_pieces(view, right._replace(y=right.y + 228, height=50))
        yield talk.guesses_piece(view, right._replace(y=right.y + used, height=right.height - used))
    elif view.get("any_word"):
        yield Piece("", right._replace(height=280), talk.cave(right.width, 280) + _listeners(view, right.width, 280))
        yield talk.guesses_piece(view, right._replace(y=right.y + 290, height=right.height - 290))
    else:
        columns = min(8, ceil(sqrt(count / 2)))
        height = min(right.height, 100 * ceil(count / columns))
        yield from talk.lineup_pieces(view, right._replace(height=height), columns)


def _listeners(view: View, width: float, height: float) -> str:
    """The speaker by the fire, and the other tribes in front of it."""
    others = [index for index in range(len(view["tribes"])) if index != view["speaker"]]
    drawn = parts.pawn(view["speaker"], 0.42 * width, 0.5 * height, 104) + icon("fire", 0.61 * width, 0.58 * height, 76)
    for place, index in enumerate(others):
        drawn += parts.pawn(index, width * (place + 1) / (len(others) + 1), height - 46, 62)
    return drawn


def _narrow_talk(view: View) -> tuple[list[Piece], float, float]:
    """The pieces, the height that stays in sight, and where they end. The status beside the prompt has the top."""
    pieces = []
    y = 4.0
    if view["card"]:
        pieces.append(talk.card_piece(view, Box(4, y, _INSIDE, 40)))
        y += 46
    in_tokens = view["age"] in TOKENS
    if view["card"] and in_tokens:
        pieces += _message(view, Box(4, y, _INSIDE, 116))
        pinned = y + 121
        rows = ceil(len(TOKENS[view["age"]]) / 6)
        height = rows * (54 if view["age"] == "mime" else 36)
        pieces += talk.palette_pieces(view, Box(4, pinned + 3, _INSIDE, height), 6)
        y = pinned + height + 10
    elif view["card"]:
        pinned = 0
        is_clay = view["age"] == "clay"
        side = 310 if is_clay else 350
        pieces += _message(view, Box(4 if is_clay else 15, y, side, side))
        if is_clay:
            pieces += talk.thickness_pieces(Box(side + 10, y, _INSIDE - side - 6, side), 1)
            pieces.append(_clay_label(view, Box(4, y + side + 4, _INSIDE, 18)))
            pieces += talk.animation_pieces(view, Box(4, y + side + 24, _INSIDE, 46))
        y += side + (78 if is_clay else 8)
    else:
        side = 280 if view.get("any_word") else 196
        pieces += _message(view, Box(4, y, _INSIDE, side) if in_tokens else Box((NARROW - side) / 2, y, side, side))
        y += side + 5
        pinned = y
        if not view.get("any_word"):
            columns = 2 if len(view["lineup"]) <= 8 else 4
            height = ceil(len(view["lineup"]) / columns) * (32 if len(view["lineup"]) > 16 else 46)
            pieces += talk.lineup_pieces(view, Box(4, y + 3, _INSIDE, height), columns)
            return pieces, pinned, y + height + 12
    pieces.append(talk.guesses_piece(view, Box(4, y + 2, _INSIDE, 84)))
    return pieces, pinned, y + 94


def _tribes(view: View, names: Sequence[str], place: Box, columns: int) -> Iterator[Piece]:
    for index, cell in enumerate(place.grid(len(view["tribes"]), columns, 8)):
        yield race.tribe_piece(view, index, names, cell)


def board(view: View, names: Sequence[str], narrow: bool) -> Board:
    tribes = len(view["tribes"])
    is_talking = view["phase"] == "talking"
    if not narrow:
        middle = Box(8, 104, 944, 468)
        pieces = list(race.track(view, Box(8, 8, 944, 86), 1))
        pieces += _wide_talk(view, middle) if is_talking else _interlude(view, names, middle)
        return Board(*WIDE, [*pieces, *_tribes(view, names, Box(8, 582, 944, _TRIBE), tribes)])
    if is_talking:
        pieces, pinned, y = _narrow_talk(view)
    else:
        pieces = list(_interlude(view, names, Box(0, 2, NARROW, 290)))
        pinned = 0
        y = 300
    pieces += race.track(view, Box(4, y, _INSIDE, 166), 2)
    height = ceil(tribes / 2) * (_TRIBE + 8) - 8
    pieces += _tribes(view, names, Box(4, y + 176, _INSIDE, height), 2)
    return Board(NARROW, y + height + 184, pieces, pinned)
