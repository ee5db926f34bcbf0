"""Stone Age's board: the valley, the cards and buildings below it, and each tribe's sheet."""

from collections.abc import Iterator, Sequence

from paleogym.authoring import NARROW, WIDE, Board, Box, Piece, View
from paleogym.pictures import parts
from paleogym.pictures.icons import icon
from paleogym.pictures.shapes import box, centred, line, text
from paleogym.pictures.style import CHARCOAL, FADED, RUST, SAND, WHITE
from paleogym.stone_age.display import scenery, wording
from paleogym.stone_age.display.drawing_market import building_piece, card_piece
from paleogym.stone_age.display.drawing_valley import campfire, spot_piece, tray
from paleogym.stone_age.display.wording import mover_of, ready_tools
from paleogym.stone_age.rules.components import GOODS, MAX_PLAYERS, ROW_LENGTH, SYMBOLS

_VILLAGE = ("field", "hut", "toolmaker")
_SHEET_HEIGHT = 158
_REMINDERS = (
    (
        "At the end",
        "Each set of different symbols scores its size squared. Farmers, tool makers, builders and shamans multiply "
        "fields, tool levels, buildings and people. A resource left is a point.",
    ),
    (
        "Each round",
        "Place all your people, call them home, then feed each person one food. A building scores what you pay for "
        f"it: {wording.VALUES}.",
    ),
)


def _tools(player: View, x: float, y: float) -> tuple[str, float]:
    """The three tiles, struck out once used, then the one-use cards; and where they end."""
    drawn = icon("tool", x, y, 20)
    ready = ready_tools(player)
    x += 21
    for tile in player["tools"]:
        is_ready = tile in ready
        drawn += box(x - 8.5, y - 9, 17, 18, CHARCOAL if is_ready else SAND, 3)
        if is_ready:
            ready.remove(tile)
        elif tile:
            drawn += line(f"M{x - 7} {y + 8}l14-16", RUST, 1.2)
        drawn += centred(x, y, tile, 12, WHITE if is_ready else FADED, bold=True) if tile else ""
        x += 19
    for tile in player["one_use_tools"]:
        drawn += parts.counter(tile, x, y, RUST)
        x += 19
    if player["two_resources"]:
        drawn += icon("any", x, y, 17) + icon("any", x + 10, y, 17)
        x += 29
    return drawn, x - 6


def _collection(view: View, player: View, width: float, y: float) -> str:
    """What the tribe's cards will score: its symbols, and its figures of each trade."""
    held = wording.symbols(view, player)
    drawn = box(4, y, width - 8, 50, SAND, 5)
    for place, symbol in enumerate(SYMBOLS):
        x = 6 + (width - 12) * (place + 0.5) / len(SYMBOLS)
        drawn += icon(symbol, x + 4, y + 11, 18) if held.count(symbol) > 1 else ""
        drawn += icon(symbol, x, y + 14, 20, None if symbol in held else 0.15)
    for place, (trade, (_, counted_thing, _)) in enumerate(wording.TRADE_WORDS.items()):
        x = 16 + (width - 10) * place / len(wording.TRADE_WORDS)
        figures = wording.figures(view, player, trade)
        drawn += icon(counted_thing, x, y + 37, 18, None if figures else 0.15)
        drawn += text(x + 10, y + 37, f"\N{MULTIPLICATION SIGN}{figures}", 12, bold=True, room=24) if figures else ""
    return drawn


def _sheet(view: View, seat: int, names: Sequence[str], place: Box) -> Piece:
    player = view["players"][seat]
    result = view.get("result")
    width = place.width
    score = result["scores"][seat] if result else player["score"]
    drawn = parts.sheet(seat, names[seat], width, place.height, not result and seat == mover_of(view), score)
    step = (width - 6) / len(GOODS)
    for column, good in enumerate(GOODS):
        drawn += parts.amount(good, player[good], 15 + step * column, 41, min(23, step / 2), step / 2 - 1)
    holdings = {
        "person": player["people"],
        "agriculture": player["agriculture"],
        "building": player["buildings"],
        "card": len(player["cards"]),
    }
    for column, (thing, count) in enumerate(holdings.items()):
        drawn += parts.amount(thing, count, 15 + step * column, 66, min(21, step / 2), step / 2 - 1)
    if seat == view["first"]:
        drawn += box(4 + step * 4, 57, step - 3, 18, RUST, 9) + centred(2.5 + step * 4.5, 66, "1st", 12, WHITE)
    tools, end = _tools(player, 15, 90)
    more = "+" if None in player["cards"] else ""
    outlook = f"{player['score']} in play" if result else f"{player['projected']}{more} if it ends"
    if width - end > 76:
        drawn += text(width - 7, 90, outlook, 12, FADED, anchor="end", room=width - end - 9)
    return Piece(f"seat {seat}", place, drawn + tools + _collection(view, player, width, 104))


def _spots(view: View, spots: Sequence[str], row: Box) -> Iterator[Piece]:
    for spot, place in zip(spots, row.grid(len(spots), len(spots), row.width / 90), strict=True):
        yield spot_piece(view, spot, place)


def _market(view: View, cards: Box, stacks: Box) -> Iterator[Piece]:
    for price, place in enumerate(cards.grid(ROW_LENGTH, ROW_LENGTH, 6), 1):
        yield card_piece(view, price, place)
    count = len(view["stacks"])
    for number, place in enumerate(stacks.grid(count, count, 6), 1):
        yield building_piece(view, number, place)


def _result(view: View, names: Sequence[str], place: Box) -> Piece:
    return parts.result(place, view["result"], names, [[seat] for seat in range(len(names))])


def _wide(view: View, names: Sequence[str]) -> Board:
    pieces = [Piece("", Box(8, 8, 704, 440), scenery.valley(704, 440))]
    pieces += _spots(view, list(wording.GATHERED), Box(19, 36, 682, 224))
    if view.get("result"):
        pieces.append(_result(view, names, Box(24, 278, 672, 154)))
    else:
        pieces += _spots(view, _VILLAGE, Box(19, 280, 392, 156))
        pieces += list(tray(view, Box(420, 298, 280, 130))) or [campfire(view, Box(420, 280, 280, 156))]
    split = 8 + 716 * 4.3 / (4.3 + len(names))
    cards = Box(8, 476, split - 20, 186)
    stacks = Box(split, 476, 712 - split, 186)
    pieces.append(parts.label(cards._replace(y=456, height=18), f"Cards: {view['deck_size']} in the deck"))
    for number, place in enumerate(stacks._replace(y=456, height=18).grid(len(names), len(names), 6), 1):
        pieces.append(parts.label(place, f"Building {number}"))
    pieces += _market(view, cards, stacks)
    pieces += parts.sheet_column(
        lambda other, place: _sheet(view, other, names, place), len(names), MAX_PLAYERS, _REMINDERS
    )
    return Board(*WIDE, pieces)


def _narrow(view: View, seat: int, names: Sequence[str]) -> Board:
    width = NARROW - 8
    pieces = [Piece("", Box(0, 2, NARROW, 264), scenery.valley(NARROW, 264))]
    pieces += _spots(view, list(wording.GATHERED), Box(7, 10, NARROW - 14, 138))
    # The village makes way for the viewer's own choice, so that all of it is in sight.
    choice = list(tray(view, Box(8, 154, NARROW - 16, 104))) if mover_of(view) == seat else []
    if view.get("result"):
        pieces.append(_result(view, names, Box(8, 154, NARROW - 16, 104)))
    else:
        pieces += choice or [*_spots(view, _VILLAGE, Box(7, 154, 246, 104)), campfire(view, Box(252, 160, 122, 96))]
    pieces += _market(view, Box(4, 274, width, 106), Box(4, 388, width, 86))
    height = -(-len(names) // 2) * (_SHEET_HEIGHT + 8) - 8
    sheets = Box(4, 484, width, height).grid(len(names), 2, 8)
    pieces += [_sheet(view, other, names, place) for other, place in enumerate(sheets)]
    return Board(NARROW, 492 + height, pieces)


def board(view: View, seat: int, names: Sequence[str], narrow: bool) -> Board:
    return _narrow(view, seat, names) if narrow else _wide(view, names)
