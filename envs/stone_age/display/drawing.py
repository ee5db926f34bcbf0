"""A seat's view as SVG: the valley, the cards and buildings on offer, and each tribe's sheet."""

from collections.abc import Iterator
from typing import Any

from paleogym.authoring import counted
from paleogym.pictures import parts
from paleogym.pictures.icons import icon
from paleogym.pictures.parts import MARGIN, SHEET_WIDTH, TOP, View, amount, pawn
from paleogym.pictures.shapes import box, centred, clickable, disc, line, spread, text
from paleogym.pictures.style import CHALK, CHARCOAL, FADED, OCHRE, PAPER, RUST, SAND, SHADOW, WALL, WHITE
from paleogym.stone_age.display import scenery
from paleogym.stone_age.display.text import at_home, card_text, mover_of, ready_tools, tally
from paleogym.stone_age.display.values import card_of, divisor_of, starvation_of, worth_of
from paleogym.stone_age.rules import actions
from paleogym.stone_age.rules.components import (
    FIELD,
    FIRST_BUILDING,
    FIRST_CARD,
    GOODS,
    HUNT,
    ITEMS,
    ONE_USE_VALUES,
    RESOURCE_PAIRS,
    RESOURCES,
    SPACES,
    SPOTS,
    SYMBOLS,
    TRADES,
    building_named,
)
from paleogym.util.svg import HEIGHT, page

_SPOT, _GAP = 136, 8
_CARDS_TOP, _CARD_HEIGHT, _BUILDINGS_TOP = 432, 142, 598
_FIRE_X, _FIRE_Y = MARGIN + 546, TOP + 292

_TITLES = ("Hunt", "Forest", "Clay pit", "Quarry", "River", "Field", "Hut", "Tool maker")
_VILLAGE_GAINS = ("+1 agriculture", "+1 person", "+1 tool step")
_COUNTED = dict(zip(TRADES, ("agriculture", "tool", "building", "person"), strict=True))
_PER = dict(zip(TRADES, ("agriculture", "tool value", "buildings", "people"), strict=True))
_GAINS = {
    "item_dice": (("die",), "item dice for everyone"),
    "tool": (("tool",), "+1 tool step"),
    "agriculture": (("agriculture",), "+1 agriculture"),
    "extra_card": (("card",), "an extra card, to score"),
    "one_use_tool": (("tool",), "a one-use tool of {}"),
    "two_resources": (("any", "any"), "any two resources"),
}
_PROMPTS = {
    "place": "place people",
    "resolve": "choose a spot to resolve",
    "roll": "roll for {good}",
    "use tools": "add tools to the roll, or collect",
    "pay": "pay for {spot}",
    "feed": "feed the tribe",
    "roll items": "roll the item dice",
    "pick item": "pick one of the item dice",
    "draw extra card": "draw an extra card",
}
_INTERLUDES = {"deal card": "A card is dealt", "reveal building": "A building is turned up"}
_NOTES = (
    (
        "At the end",
        "Each set of different symbols scores its size squared. Farmers, tool makers, builders and shamans multiply "
        "agriculture, tools, buildings and people. A resource left is a point.",
    ),
    (
        "Each round",
        "Place all your people, resolve their spots, then feed each person one food. Only two of field, hut and tool "
        "maker can be taken, and a resource spot admits one tribe fewer than there are players.",
    ),
)


def _spot_actions(view: View, spot: int) -> list[int]:
    placements = [actions.PLACE_HUNT + index for index, (where, _) in enumerate(actions.PLACEMENTS) if where == spot]
    paying = spot >= FIRST_BUILDING and view["pending"]["spot"] == SPOTS[spot]
    return [*placements, actions.RESOLVE + spot, *[actions.BUILD] * paying]


def _people_on(view: View, spot: int) -> list[int]:
    """The seat of each person there."""
    return [seat for seat, player in enumerate(view["players"]) for _ in range(player["placed"].get(SPOTS[spot], 0))]


def _spaces(places: list[tuple[float, float]], people: list[int], fill: str = WHITE) -> str:
    rings = "".join(disc(x, y, 13.5, fill, fill_opacity=0.55, stroke=CHARCOAL, stroke_opacity=0.3) for x, y in places)
    return rings + "".join(pawn(seat, x, y - 1, 28) for seat, (x, y) in zip(people, places, strict=False))


def _plate(x: float, y: float, title: str) -> str:
    return box(x - 50, y - 11, 100, 22, CHARCOAL, 11) + centred(x, y, title, 13, PAPER, bold=True)


def _gathering_spot(view: View, spot: int) -> str:
    x, good, people = MARGIN + 2 + _SPOT * (spot + 0.5), GOODS[spot], _people_on(view, spot)
    drawn = box(x - 63, TOP + 134, 126, 92, PAPER, 10, fill_opacity=0.72) + _plate(x, TOP + 20, _TITLES[spot])
    drawn += icon(good, x - 47, TOP + 148, 19) + text(
        x - 34, TOP + 148, f"{good} = roll ÷ {divisor_of(view, good)}", 11.5, room=94
    )
    if spot == HUNT:
        hunters = sorted(set(people))
        for seat, across in zip(hunters, spread(x, len(hunters), 30), strict=True):
            drawn += pawn(seat, across, TOP + 182, 28) + centred(across, TOP + 208, people.count(seat), 14, bold=True)
        drawn += "" if people else centred(x, TOP + 190, "room for all", 11, FADED)
    else:
        rows = ((SPACES - SPACES // 2, TOP + 177), (SPACES // 2, TOP + 206))
        drawn += _spaces([(across, y) for count, y in rows for across in spread(x, count, 30)], people)
    return clickable(_spot_actions(view, spot), box(x - 65, TOP + 5, 130, 223, "transparent", 11), drawn)


def _village_spot(view: View, spot: int) -> str:
    x, pair = MARGIN + 2 + _SPOT * (spot - FIELD + 0.5), SPOTS[spot] == "hut"
    drawn = box(x - 63, TOP + 304, 126, 44, PAPER, 10, fill_opacity=0.72)
    drawn += text(x - 56, TOP + 317, _TITLES[spot], 13, bold=True, room=82)
    drawn += text(x - 56, TOP + 335, _VILLAGE_GAINS[spot - FIELD], 11, room=82 - 27 * pair)
    drawn += _spaces([(x + 45 - 29 * place, TOP + 326) for place in range(1 + pair)], _people_on(view, spot))
    return clickable(_spot_actions(view, spot), box(x - 65, TOP + 240, 130, 110, "transparent", 11), drawn)


def _button(action: int, x: float, picture: str, label: str, mine: bool) -> str:
    outline = box(x - 20, _FIRE_Y + 2, 40, 46, WHITE, stroke=CHALK)
    drawn = icon(picture, x, _FIRE_Y + 18, 24) + centred(x, _FIRE_Y + 39, label, 10, room=38)
    return clickable([action] * mine, outline, drawn, title=actions.NAMES[action])


def _choice(view: View) -> tuple[str, str, list[tuple[int, str, str]]] | None:
    """The choice in hand as a headline, a detail and buttons, each an action with its icon and label."""
    pending, player = view["pending"], view["players"][view["turn"]]
    payments = [(actions.PAY_WOOD + index, good, f"has {player[good]}") for index, good in enumerate(RESOURCES)]
    paid = tally(pending["paid"])
    match view["phase"]:
        case "roll":
            return f"{pending['total']} so far", f"dice still to roll: {pending['dice_left']}", []
        case "use tools":
            gain, spare = divmod(pending["total"], each := divisor_of(view, pending["good"]))
            tools = [(actions.USE_TOOL + tile - 1, "tool", f"+{tile}") for tile in ready_tools(player)]
            for tile in player["one_use_tools"]:
                tools.append((actions.USE_ONE_USE + ONE_USE_VALUES.index(tile), "tool", f"{tile} once"))
            headline = f"{pending['total']} makes {gain} {pending['good']}"
            return headline, f"{each - spare} more would make {gain + 1}", tools
        case "pay":
            spot = SPOTS.index(pending["spot"])
            top = view["stacks"][spot - FIRST_BUILDING]["top"] if spot >= FIRST_BUILDING else None
            if top and not building_named(top).count:
                return "Build, or decline", "this building has a fixed cost", []
            headline = f"Pay {'up to ' * (top == '1 to 7')}{pending['owed']}{' more' * bool(paid)}"
            return headline, f"paid: {paid}" if paid else "one resource at a time, or decline", payments
        case "feed":
            detail = f"paid: {paid}" if paid else f"pay in resources, or lose {starvation_of(view)} points"
            return f"{pending['owed']} food short", detail, payments
        case "roll items" | "pick item":
            dice = [
                (actions.PICK_ITEM + ITEMS.index(item), item, item.replace("agriculture", "field"))
                for item in pending["items"]
            ]
            return "Item dice", "each tribe takes one, the buyer first", dice
    return None


def _hearth(view: View, mover: int, seat: int) -> str:
    """The choice in hand; or else the fire, with the people who are yet to be placed."""
    if choice := _choice(view):
        headline, detail, buttons = choice
        top = _FIRE_Y - 48 + 24 * (not buttons)
        drawn = box(_FIRE_X - 132, _FIRE_Y - 52, 264, 108, PAPER, 10, stroke=CHARCOAL, stroke_width=1.5)
        drawn += centred(_FIRE_X, top + 14, headline, 16, bold=True)
        drawn += centred(_FIRE_X, top + 35, detail, 12, FADED, room=250)
        for (action, picture, label), x in zip(buttons, spread(_FIRE_X, len(buttons), 43), strict=True):
            drawn += _button(action, x, picture, label, mover == seat)
        return drawn
    drawn = disc(_FIRE_X, _FIRE_Y - 10, 30, OCHRE, opacity=0.35) + icon("fire", _FIRE_X, _FIRE_Y - 14, 46)
    if view["phase"] == "place":
        waiting = at_home(view["players"][mover])
        for x in spread(_FIRE_X, waiting, 23):
            drawn += pawn(mover, x, _FIRE_Y + 26 - ((x - _FIRE_X) / 22) ** 2, 26)
        drawn += centred(_FIRE_X, _FIRE_Y + 52, f"{waiting} to place", 12, bold=True)
    return drawn


def _card_face(view: View, number: int, x: float, y: float, width: float) -> str:
    card, middle = card_of(view, number), x + width / 2
    pictures: tuple[str, ...]
    if card.gain in _GAINS:
        pictures, words = _GAINS[card.gain]
    elif card.gain.startswith("roll for "):
        pictures, words = ("die", "die", good := card.gain.removeprefix("roll for ")), f"roll two dice for {good}"
    else:
        pictures, words = (card.gain,) * card.amount, "{} " + card.gain
    places = spread(middle, len(pictures), min(36, 120 / len(pictures)))
    drawn = "".join(icon(name, across, y + 54, 34) for name, across in zip(pictures, places, strict=True))
    drawn += centred(middle, y + 84, words.format(card.amount), 12, room=width - 12)
    culture = card.scores in SYMBOLS
    drawn += box(x + 5, y + 98, width - 10, 39, "#d3e0b4" if culture else SAND, 5)
    drawn += icon(card.scores if culture else _COUNTED[card.scores], x + 26, y + 117.5, 28)
    title = card.scores if culture else f"{card.figures} {card.scores[: -1 if card.figures == 1 else None]}"
    detail = "a symbol for a set" if culture else f"scores {card.figures} x {_PER[card.scores]}"
    drawn += text(x + 46, y + 110, title.replace("_", " "), 12, bold=True, room=width - 54)
    return drawn + text(x + 46, y + 126, detail, 10, room=width - 54)


def _offer(view: View, spot: int, x: float, y: float, width: float, height: float, face: str, title: str = "") -> str:
    """A card or a building, with the space for its buyer."""
    rim: dict[str, Any] = {"stroke": OCHRE, "stroke_width": 5} if view["pending"]["spot"] == SPOTS[spot] else {}
    space = _spaces([(x + width - 20, y + 20)], _people_on(view, spot), SAND)
    return clickable(_spot_actions(view, spot), box(x, y, width, height, PAPER, **rim), face, space, title=title)


def _gap(x: float, y: float, width: float, height: float, words: str) -> str:
    return box(x, y, width, height, SHADOW) + centred(x + width / 2, y + height / 2, words, 12, CHALK)


def _cards(view: View) -> Iterator[str]:
    width = (scenery.WIDTH + _GAP) / len(view["row"]) - _GAP
    yield text(
        MARGIN + 2,
        _CARDS_TOP - 11,
        f"Cards: a gain now, points at the end ({view['deck_size']} in the deck)",
        12,
        CHALK,
    )
    for place, card in enumerate(view["row"]):
        x, price = MARGIN + place * (width + _GAP), place + 1
        if card is None:
            yield _gap(x, _CARDS_TOP, width, _CARD_HEIGHT, "no card")
            continue
        face = text(
            x + 10, _CARDS_TOP + 17, f"costs {counted(price, 'resource')}", 12, RUST, bold=True, room=width - 50
        )
        face += _card_face(view, card, x, _CARDS_TOP, width)
        yield _offer(
            view, FIRST_CARD + place, x, _CARDS_TOP, width, _CARD_HEIGHT, face, f"card {price}: {card_text(view, card)}"
        )


def _building_face(name: str, x: float, y: float, width: float) -> str:
    building, middle = building_named(name), x + width / 2
    goods = [good for good, count in zip(RESOURCES, building.cost, strict=True) for _ in range(count)]
    if goods:
        points, words = f"{sum(map(worth_of, goods))} points", ", ".join(goods)
    else:
        goods, points = ["any"] * building.count, "points as paid"
        words = name.replace(" of ", " of exactly ") if building.kinds else f"any {name} resources"
    gap = min(36, 140 / len(goods))
    drawn = "".join(
        icon(good, across, y + 56, gap - 3) for good, across in zip(goods, spread(middle, len(goods), gap), strict=True)
    )
    drawn += icon("building", x + 21, y + 19, 24) + text(x + 38, y + 20, points, 13, RUST, bold=True, room=width - 80)
    return drawn + centred(middle, y + 83, words, 12, room=width - 12)


def _buildings(view: View) -> Iterator[str]:
    width, height = (scenery.WIDTH + _GAP) / len(view["stacks"]) - _GAP, HEIGHT - MARGIN - _BUILDINGS_TOP
    values = ", ".join(f"{good} {worth_of(good)}" for good in RESOURCES)
    yield text(
        MARGIN + 2, _BUILDINGS_TOP - 11, f"Buildings: points now ({values}). An empty stack ends the game", 12, CHALK
    )
    for place, stack in enumerate(view["stacks"]):
        x = MARGIN + place * (width + _GAP)
        if stack["top"] is None:
            yield _gap(x, _BUILDINGS_TOP, width, height, "face down" if stack["height"] else "empty")
            continue
        face = _building_face(stack["top"], x, _BUILDINGS_TOP, width)
        face += centred(x + width / 2, _BUILDINGS_TOP + 99, f"{stack['height']} in the stack", 10, FADED)
        yield _offer(view, FIRST_BUILDING + place, x, _BUILDINGS_TOP, width, height, face, f"building {place + 1}")


def _tools(player: View, x: float, y: float) -> str:
    """The three tiles, struck out once used, and then the one-use tools as discs."""
    drawn, ready = icon("tool", x, y, 20), ready_tools(player)
    for place, tile in enumerate(player["tools"]):
        across, usable = x + 22 + 18 * place, tile in ready
        drawn += box(across - 8, y - 9, 16, 18, CHARCOAL if usable else SAND, 3)
        if usable:
            ready.remove(tile)
        elif tile:
            drawn += line(f"M{across - 7} {y + 8}l14-16", RUST, 1.2)
        drawn += centred(across, y, tile or "", 12, WHITE if usable else FADED, bold=True)
    for place, tile in enumerate(player["one_use_tools"]):
        across = x + 77 + 17 * place
        once = disc(across, y, 8, RUST), centred(across, y, tile, 11, WHITE, bold=True)
        drawn += clickable([], *once, title=f"a one-use tool of {tile}")
    return drawn


def _collection(view: View, player: View, x: float, y: float) -> str:
    """What the tribe's cards will score: its symbols, and its figures of each trade."""
    known = [card_of(view, card) for card in player["cards"] if card is not None]
    drawn = box(x + 5, y, SHEET_WIDTH - 10, 48, SAND, 5)
    for place, symbol in enumerate(SYMBOLS):
        across, count = x + 21 + 28 * place, sum(card.scores == symbol for card in known)
        drawn += icon(symbol, across + 4, y + 11, 17) if count > 1 else ""
        drawn += icon(symbol, across, y + 13, 18, None if count else 0.16)
    for place, trade in enumerate(TRADES):
        across, figures = x + 21 + 56 * place, sum(card.figures for card in known if card.scores == trade)
        drawn += icon(_COUNTED[trade], across, y + 36, 17, None if figures else 0.16)
        drawn += text(across + 12, y + 36, f"x {figures}", 12, bold=True) if figures else ""
    return drawn


def _sheet(view: View, seat: int, viewer: int, active: bool) -> str:
    player, (x, y) = view["players"][seat], parts.sheet_corner(seat)
    score = view["result"]["scores"][seat] if view["result"] else player["score"]
    drawn = parts.sheet(view, seat, viewer, score, active)
    drawn += "".join(
        amount(good, player[good], x + 16 + 46.5 * place, y + 43, 20, 22) for place, good in enumerate(GOODS)
    )
    drawn += amount("person", player["people"], x + 16, y + 68) + amount(
        "agriculture", player["agriculture"], x + 62.5, y + 68
    )
    drawn += _tools(player, x + 109, y + 68)
    drawn += amount("building", player["buildings"], x + 16, y + 92) + amount(
        "card", len(player["cards"]), x + 62.5, y + 92
    )
    if player["two_resources"]:
        pairs = range(actions.TAKE_PAIR, actions.TAKE_PAIR + len(RESOURCE_PAIRS)) if seat == viewer else ()
        chip = (
            box(x + 96, y + 82, 38, 20, WHITE, 10, stroke=CHALK),
            icon("any", x + 107, y + 92, 17),
            icon("any", x + 123, y + 92, 17),
        )
        drawn += clickable(pairs, *chip, title="two resources of choice")
    if view["result"]:
        outlook = f"{player['score']} in play"
    else:
        outlook = f"{player['projected']}{'+' * (None in player['cards'])} if it ends now"
    drawn += text(x + SHEET_WIDTH - 8, y + 92, outlook, 11, FADED, anchor="end", room=94)
    return drawn + _collection(view, player, x, y + 105)


def draw(view: View, seat: int) -> str:
    players, phase, pending = len(view["players"]), view["phase"], view["pending"]
    mover = mover_of(view)
    progress = f"Round {view['round']}"
    if phase in _PROMPTS:
        drawn = [
            parts.heading("Stone Age", progress, _PROMPTS[phase].format(**pending), (mover, view["seat_names"][mover]))
        ]
    else:
        drawn = [parts.heading("Stone Age", progress, _INTERLUDES.get(phase, "The game is over"), None)]
    drawn.append(parts.scene(MARGIN, TOP, scenery.WIDTH, scenery.HEIGHT, scenery.valley()))
    if view["result"]:
        drawn.append(
            parts.result(view, [[other] for other in range(players)], MARGIN + 4, TOP + 200, scenery.WIDTH - 8, 152)
        )
    else:
        drawn += [_gathering_spot(view, spot) for spot in range(FIELD)]
        drawn += [*(_village_spot(view, spot) for spot in range(FIELD, FIRST_CARD)), _hearth(view, mover, seat)]
    drawn += [*_cards(view), *_buildings(view)]
    drawn += [_sheet(view, other, seat, phase in _PROMPTS and other == mover) for other in range(players)]
    return page("".join(drawn) + parts.notes(_NOTES, players), f"Stone Age, round {view['round']}", WALL)
