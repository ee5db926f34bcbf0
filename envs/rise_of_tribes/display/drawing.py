"""A seat's view as SVG: the map, the action board, the events, the seat's goals and each tribe's sheet."""

from collections.abc import Iterator

from paleogym.pictures import fonts, parts
from paleogym.pictures.icons import icon
from paleogym.pictures.parts import MARGIN, SHEET_WIDTH, TOP, View, amount
from paleogym.pictures.shapes import box, centred, clickable, line, paragraph, spread, text
from paleogym.pictures.style import CHALK, CHARCOAL, FADED, OCHRE, PAPER, RUST, SAND, SHADOW, WALL, WHITE
from paleogym.rise_of_tribes.display import map_drawing
from paleogym.rise_of_tribes.display.text import cost_text, deeds, event_rule, goal_rule
from paleogym.rise_of_tribes.rules import actions
from paleogym.rise_of_tribes.rules.components import (
    ACTIONS,
    EVENT_SLOTS,
    FACES,
    HEX_LIMIT,
    ITEMS,
    RESOURCES,
    WINNING_SCORE,
)
from paleogym.util.svg import HEIGHT, page

_COLUMN_LEFT, _COLUMN_WIDTH = MARGIN + map_drawing.WIDTH + 8, 192
_ACTIONS_TOP, _ACTION_HEIGHT = TOP + 44, 62
_EVENTS_TOP, _EVENT_HEIGHT = TOP + 312, 91
_GOALS_TOP, _GOALS_WIDTH = TOP + map_drawing.HEIGHT + 24, 684
_GAP = 6

_PURPOSES = ("add members", "step members", "hexes yield", "draw goals")
_PROMPTS = {
    "choose action": "choose an action for a die",
    "grow": "add members to your hexes ({left} left)",
    "move": "move members one step ({left} left)",
    "gather": "choose hexes to gather from ({left} left)",
    "recycle": "recycle goals, or draw",
    "develop": "complete goals, build, or end the turn",
    "shoot": "use the bow on hex {hex}, or decline",
    "discover": "take a resource from the discovery",
    "take resources": "take two starting resources",
    "resettle": "build the abandoned village for 1 of each, or decline",
    "bid": "bid for the chieftain (now at {bid}), or drop out",
    "hand out": "hand out the bid clockwise ({left} of {bid} left)",
    "place tribe": "choose a starting hex",
    "place third member": "place a third member next door",
    "return": "choose a hex to return on",
    "land canoe": "land the canoe from hex {hex}",
    "sacrifice": "give a member to the altar",
    "place invaders": "place the invaders",
    "place mammoth": "place the mammoth",
    "place sabertooth": "place the sabertooth",
    "move sabertooth": "move the sabertooth",
    "place volcano": "choose the two hexes beside the volcano",
    "lose member": "lose members to the volcano ({left} left)",
}
_EVENT_ICONS = {"discovery": "any", "drought": "drop", "mild winter": "medicine", "shared knowledge": "writing"}
_NOTES = (
    (
        "Conflict",
        f"After the actions, each hex with more than {HEX_LIMIT} members is fought over. The largest side keeps its "
        "lead over the next, and all others go. A village falls when its owner has nobody there.",
    ),
    (
        "A turn",
        "Score a point a village. Roll two dice: doubles bring an event. Spend them on two different actions, whose "
        "power depends on the three dice then in the queue. Last, complete goals and build.",
    ),
)


def _die_uses(first: int, count: int = 1) -> range:
    return range(actions.USE_DIE + first * len(FACES), actions.USE_DIE + (first + count) * len(FACES))


_EVENT_ACTIONS = {
    "mammoth": _die_uses(actions.HUNT_MAMMOTH, 2),
    "sabertooth": _die_uses(actions.HUNT_SABERTOOTH),
    "discovery": range(actions.TAKE, actions.GIVE),
    "shared knowledge": range(actions.LEARN, actions.END_TURN),
    **{item: range(actions.BUY + index, actions.BUY + index + 1) for index, item in enumerate(ITEMS)},
}


def _die(face: str, x: float, y: float, size: float, opacity: float | None = None) -> str:
    side = box(x - size / 2, y - size / 2, size, size, WHITE, size / 5, stroke=CHARCOAL, opacity=opacity)
    return side + ("" if face == "blank" else icon(face, x, y, 0.76 * size, opacity))


def _dice(view: View) -> str:
    dice, x = view["turn"]["dice"], _COLUMN_LEFT
    drawn = box(x, TOP, _COLUMN_WIDTH, 38, SHADOW)
    drawn += text(x + 10, TOP + 19, "Dice to spend" if dice else "No dice to spend", 12, CHALK)
    return drawn + "".join(_die(face, x + 136 + 33 * place, TOP + 19, 28) for place, face in enumerate(dice))


def _action(view: View, index: int) -> str:
    """Its queue, in which the die that would be pushed out is pale, and its power for each strength."""
    name, x, y = ACTIONS[index], _COLUMN_LEFT, _ACTIONS_TOP + index * (_ACTION_HEIGHT + 4)
    taken, queue = name in view["turn"]["taken"], view["queues"][name]
    drawn = text(x + 9, y + 14, name.upper(), 13, bold=True)
    drawn += text(x + 9, y + 29, "taken" if taken else _PURPOSES[index], 10.5, RUST if taken else FADED)
    drawn += line(f"M{x + 95} {y + 15}l4 4l-4 4", FADED, 1.6)
    for place, face in enumerate(queue):
        drawn += _die(face, x + 117 + 27 * place, y + 19, 24, 0.45 if place == len(queue) - 1 and not taken else None)
    moons, neither, suns = view["actions"][name].values()
    drawn += line(f"M{x + 8} {y + 39}h{_COLUMN_WIDTH - 16}", CHALK, 1)
    for face, power, across in (("moon", moons, x + 16), ("sun", suns, x + 141)):
        drawn += icon(face, across, y + 50, 13) + icon(face, across + 13, y + 50, 13)
        drawn += text(across + 24, y + 50, power, 12, bold=True)
    drawn += text(x + 99, y + 50, "else", 11, FADED, anchor="end") + text(x + 104, y + 50, neither, 12, bold=True)
    outline = box(x, y, _COLUMN_WIDTH, _ACTION_HEIGHT, SAND if taken else PAPER)
    tip = "A die goes in on the left. Two moons or two suns among the three then there set the power."
    return clickable(_die_uses(index), outline, drawn, title=tip)


def _events(view: View) -> Iterator[str]:
    active, x = list(view["events"]["active"].items()), _COLUMN_LEFT
    for slot in range(EVENT_SLOTS):
        y = _EVENTS_TOP + slot * (_EVENT_HEIGHT + _GAP)
        if slot >= len(active):
            yield box(x, y, _COLUMN_WIDTH, _EVENT_HEIGHT, SHADOW)
            yield centred(x + _COLUMN_WIDTH / 2, y + _EVENT_HEIGHT / 2, "no event", 12, CHALK)
            continue
        name, counters = active[slot]
        drawn = icon(_EVENT_ICONS.get(name, name.removeprefix("plentiful ")), x + 19, y + 16, 22)
        drawn += text(x + 36, y + 16, name.capitalize(), 13, bold=True)
        drawn += paragraph(x + 9, y + 58, event_rule(name, counters), _COLUMN_WIDTH - 16, 58, 11)
        yield clickable(_EVENT_ACTIONS.get(name, ()), box(x, y, _COLUMN_WIDTH, _EVENT_HEIGHT, "#f6dfa8"), drawn)


def _goal_title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _goal_words(goal: View) -> str:
    return f"pay {cost_text(goal['cost'])}: " * any(goal["cost"].values()) + goal_rule(goal)


def _goal_card(view: View, name: str, x: float, y: float, width: float, height: float) -> str:
    goal, number = view["goals"][name], list(view["goals"]).index(name)
    costs = [(resource, count) for resource, count in goal["cost"].items() if count]
    roomy = height > 100
    head = 16 if roomy else 11
    drawn = text(x + 8, y + head, _goal_title(name), 13 if roomy else 11, bold=True, room=width - 48)
    drawn += icon("points", x + width - 14, y + head - 1, 17)
    drawn += text(x + width - 25, y + head, goal["points"], 13, bold=True, anchor="end")
    if roomy:
        drawn += paragraph(x + 8, y + 62, goal_rule(goal), width - 16, 62, 12)
        drawn += box(x + 5, y + height - 33, width - 10, 28, SAND, 5)
        for (resource, count), across in zip(costs, spread(x + width / 2 - 5, len(costs), 40), strict=True):
            drawn += amount(resource, count, across, y + height - 19, 19)
        drawn += "" if costs else centred(x + width / 2, y + height - 19, "free, once true", 11, FADED)
    else:
        drawn += paragraph(x + 8, y + 9 + height / 2, _goal_words(goal), width - 14, height - 19, 10.5)
    ids = actions.RECYCLE + number, actions.COMPLETE + number
    return clickable(ids, box(x, y, width, height, PAPER), drawn, title=_goal_words(goal))


def _goals(view: View, seat: int) -> Iterator[str]:
    goals, turn, height = view["players"][seat]["in_progress"], view["turn"], HEIGHT - MARGIN - _GOALS_TOP
    done = ", ".join(deeds(turn)) * (view["current"] == seat)
    caption = "Your goals in progress" + f" (this turn: {done})" * bool(done)
    yield text(MARGIN + 2, _GOALS_TOP - 11, caption, 12, CHALK, room=_GOALS_WIDTH)
    if not goals:
        yield box(MARGIN, _GOALS_TOP, _GOALS_WIDTH, height, SHADOW)
        hint = f"LEAD draws goals. Goals and villages score, and the first to {WINNING_SCORE} points wins."
        yield centred(MARGIN + _GOALS_WIDTH / 2, _GOALS_TOP + height / 2, hint, 13, CHALK)
        return
    columns = 4 if len(goals) in (1, 2, 3, 4, 6, 7, 8) else 5
    rows = -(-len(goals) // columns)
    across, down = (_GOALS_WIDTH + _GAP) / columns, (height + _GAP) / rows
    for place, name in enumerate(goals):
        row, column = divmod(place, columns)
        yield _goal_card(view, name, MARGIN + column * across, _GOALS_TOP + row * down, across - _GAP, down - _GAP)


def _goal_chips(view: View, player: View, x: float, y: float) -> Iterator[str]:
    """Completed goals, dark and ticked, and then those in progress."""
    names = player["completed"] + player["in_progress"]
    columns, down = (2, 18.5) if len(names) <= 8 else (3, 15)
    across = (SHEET_WIDTH - 8) / columns
    for place, name in enumerate(names):
        goal, done = view["goals"][name], name in player["completed"]
        left, top = x + 5 + place % columns * across, y + place // columns * down
        ink, size, middle = WHITE if done else CHARCOAL, 11 if columns == 2 else 9, top + down / 2 - 1
        title = _goal_title(name)
        if fonts.width(f"✓ {title}", size) > across - 18:
            title = title.split()[-1].capitalize()
        label = text(left + 4, middle, "✓ " * done + title, size, ink, room=across - 18)
        label += text(left + across - 6, middle, goal["points"], size, OCHRE if done else RUST, bold=True, anchor="end")
        chip = box(left, top, across - 2, down - 2, CHARCOAL if done else SAND, 4)
        yield clickable((), chip, label, title=f"{_goal_title(name)}: {_goal_words(goal)}")


def _sheet(view: View, seat: int, viewer: int, active: bool) -> str:
    player, (x, y) = view["players"][seat], parts.sheet_corner(seat)
    drawn = parts.sheet(view, seat, viewer, player["score"], active)
    stocks = [(resource, player[resource]) for resource in RESOURCES]
    stocks += [("person", player["supply"]), ("card", player["deck_size"])]
    for place, ((name, count), meaning) in enumerate(
        zip(stocks, (*RESOURCES, "members in the supply", "goals in the deck"), strict=True)
    ):
        across = x + 16 + 46.5 * place
        spot = box(across - 11, y + 31, 46, 24, "transparent")
        drawn += clickable((), spot, amount(name, count, across, y + 43, 20, 22), title=meaning)
    drawn += text(x + 8, y + 66, "village costs", 10.5, FADED)
    for place, (resource, count) in enumerate((player["village_cost"] or {}).items()):
        drawn += amount(resource, count, x + 86 + 31 * place, y + 66, 16, 13)
    for place, item in enumerate(player["items"]):
        ids = range(actions.OFFER, actions.LEARN) if item == "altar" and seat == viewer else ()
        across = x + SHEET_WIDTH - 15 - 21 * place
        drawn += clickable(
            ids, box(across - 10, y + 56, 20, 20, "#f6dfa8", 4), icon(item, across, y + 66, 17), title=item
        )
    return drawn + "".join(_goal_chips(view, player, x, y + 80))


def _heading(view: View) -> str:
    phase, pending, progress = view["phase"], view["pending"], f"Round {view['round']}"
    if phase not in _PROMPTS:
        words = "The game is over" if view["result"] else f"Next: {phase}"
        return parts.heading("Rise of Tribes", progress, words, None)
    mover = view["decider"], view["seat_names"][view["decider"]]
    return parts.heading("Rise of Tribes", progress, _PROMPTS[phase].format(**pending), mover)


def draw(view: View, seat: int) -> str:
    seats = range(len(view["players"]))
    drawn = [_heading(view), map_drawing.draw_map(view, seat), _dice(view)]
    drawn += [*(_action(view, index) for index in range(len(ACTIONS))), *_events(view)]
    if view["result"]:
        top = _GOALS_TOP - 16
        sides = [[other] for other in seats]
        drawn.append(parts.result(view, sides, MARGIN, top, _GOALS_WIDTH, HEIGHT - MARGIN - top))
    else:
        drawn += _goals(view, seat)
    drawn += [_sheet(view, other, seat, view["phase"] in _PROMPTS and other == view["decider"]) for other in seats]
    return page("".join(drawn) + parts.notes(_NOTES, len(seats)), f"Rise of Tribes, round {view['round']}", WALL)
