"""What Stone Age has for sale, as pictures: the cards and the stacks of buildings."""

from paleogym.authoring import Box, Piece, View
from paleogym.pictures import parts
from paleogym.pictures.icons import icon
from paleogym.pictures.shapes import box, centred, paragraph, path, placed, spread, text
from paleogym.pictures.style import BARK, CHARCOAL, FADED, PAPER, RUST, SAND, WHITE
from paleogym.stone_age.display import wording
from paleogym.stone_age.display.drawing_valley import people_on, standing
from paleogym.stone_age.display.values import card_of
from paleogym.stone_age.rules.components import SYMBOLS

_PRICE = 22  # the height of the tab above a card
_ROOMY = 150  # the least height at which a card or a building has words as well as icons
_GAINS = {
    "item_dice": (("die", "die"), "gifts for all"),
    "tool": (("tool",), "a tool level"),
    "agriculture": (("agriculture",), "a field"),
    "extra_card": (("card",), "extra card"),
    "one_use_tool": (("tool",), "+{} once"),
    "two_resources": (("any", "any"), "any two"),
}


def card_face(view: View, number: int, width: float, height: float) -> str:
    """What it gives at once, above what it scores at the end."""
    card = card_of(view, number)
    middle = width / 2
    pictures: tuple[str, ...]
    if card.gain in _GAINS:
        pictures, words = _GAINS[card.gain]
    elif card.gain.startswith("roll for "):
        pictures = ("die", "die", card.gain.removeprefix("roll for "))
        words = card.gain
    else:
        pictures = (card.gain,) * min(card.amount, 7)
        words = "{} " + card.gain
    is_roomy = height >= _ROOMY - _PRICE
    fold = height - (0.42 * height if is_roomy else 30)
    size = 40 if is_roomy else 26
    drawn = box(0, 0, width, height, PAPER) + box(3.5, 3.5, width - 7, fold - 5, "#f6dfae", 5)
    drawn += parts.icon_row(pictures, middle, fold - 22 - size / 2, min(size, 0.38 * width), width - 14)
    drawn += centred(middle, fold - 12, words.format(card.amount), 12, bold=True, room=width - 10)
    is_culture = card.scores in SYMBOLS
    drawn += box(3.5, fold + 1, width - 7, height - fold - 4.5, "#b9d293" if is_culture else "#dcc495", 5)
    level = (fold + height) / 2 - (9 if is_roomy else 1)
    size = 34 if is_roomy else 22
    if is_culture:
        name = card.scores
        drawn += icon(name, middle, level, size)
    else:
        name, counted_thing, _ = wording.TRADE_WORDS[card.scores]
        drawn += text(middle - 3, level, f"{card.figures} \N{MULTIPLICATION SIGN}", 14, bold=True, anchor="end")
        drawn += icon(counted_thing, middle + 2 + size / 2, level, size - 2)
    return drawn + (centred(middle, height - 14, name, 12, room=width - 10) if is_roomy else "")


def _buyer(view: View, spot: str, x: float, y: float, size: float) -> str:
    return standing([(x, y)], people_on(view, spot), size)


def card_piece(view: View, price: int, place: Box) -> Piece:
    """A card under its price, with the place of its buyer."""
    spot = f"card {price}"
    number = view["row"][price - 1]
    if number is None:
        words = "To be dealt" if view["phase"] == "deal card" else "Sold"
        return Piece(spot, place, parts.slot(place.width, place.height, words))
    drawn = parts.card(place.width, place.height, BARK, view["pending"]["spot"] == spot)
    drawn += text(8, 11.5, f"Pay {price}", 13, PAPER, bold=True)
    drawn += placed(0, _PRICE, card_face(view, number, place.width, place.height - _PRICE))
    size = 36 if place.height >= _ROOMY else 28
    return Piece(spot, place, drawn + _buyer(view, spot, place.width - 0.52 * size, 0.84 * size, size))


def _house(x: float, y: float, width: float) -> str:
    ground = path(f"M4 {y + 16}Q{x} {y + 6} {width - 4} {y + 16}V{y + 28}H4Z", "#b0bf72")
    return ground + icon("building", x, y, 50)


def building_piece(view: View, number: int, place: Box) -> Piece:
    """The top building of a stack, which is as thick as the stack is high."""
    spot = f"building {number}"
    stack = view["stacks"][number - 1]
    width = place.width
    middle = width / 2
    if stack["top"] is None:
        return Piece(spot, place, parts.slot(width, place.height, "Face down" if stack["height"] else "None left"))
    is_roomy = place.height >= _ROOMY
    thickness = 2.4 if is_roomy else 1.2
    height = place.height - thickness * (stack["height"] - 1)
    drawn = parts.card(width, place.height, BARK, view["pending"]["spot"] == spot)
    for level in reversed(range(stack["height"])):
        fill = "#c9a870" if level else "#f1dfba"
        drawn += box(0, level * thickness, width, height, fill, stroke=BARK, stroke_width=0.8)
    building = wording.building_at(view, spot)
    cost = wording.fixed_cost(building)
    drawn += icon("points", 15, 15, 21) + text(28, 16, wording.points_for(cost) or "?", 15, RUST, bold=True)
    top = 104 if is_roomy else 29
    drawn += _house(middle, 72, width) if is_roomy else ""
    drawn += box(4, top, width - 8, 44 if is_roomy else 32, WHITE if cost else SAND, 5, fill_opacity=0.75)
    level = top + (22 if is_roomy else 16)
    if cost:
        drawn += parts.icon_row(cost, middle, level, 26, width - 12)
    elif building.kinds:
        kinds = "all alike" if building.kinds == 1 else f"of {building.kinds} kinds"
        upper, lower = spread(level, 2, 15)
        drawn += parts.amount("any", building.count, middle - 7, upper, 15)
        drawn += centred(middle, lower, kinds, 12, CHARCOAL, room=width - 12)
    else:
        drawn += paragraph(middle, level, f"any {building.name}", width - 12, 30, anchor="middle")
    drawn += centred(middle, height - (14 if is_roomy else 9), f"{stack['height']} left", 12, FADED)
    size = 36 if is_roomy else 28
    return Piece(spot, place, drawn + _buyer(view, spot, width - 0.48 * size, size if is_roomy else 0.84 * size, size))
