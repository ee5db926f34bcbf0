"""The actions, events and goals of Rise of Tribes, as pictures."""

from paleogym.authoring import Box, Piece, View, sentence
from paleogym.pictures import parts
from paleogym.pictures.icons import icon
from paleogym.pictures.shapes import box, centred, disc, fits, paragraph, path, spread, text
from paleogym.pictures.style import BARK, FADED, GLOW, PAPER, RUST, SAND, SERIF, WHITE
from paleogym.rise_of_tribes.display import wording
from paleogym.rise_of_tribes.display.wording import goal_rule

_ACTION_ICONS = {"grow": "person", "move": "steps", "gather": "basket", "lead": "card"}
_EVENT_ICONS = {
    "discovery": "any",
    "drought": "drop",
    "mild winter": "medicine",
    "shared knowledge": "writing",
    "abandoned village": "hut",
    "chieftain": "person",
}
# By a goal's kind. Where a goal counts things, its card shows as many.
GOAL_ICONS = {
    "grow_more": "medicine",
    "move_more": "transport",
    "gather_more": "basket",
    "lead_more": "art",
    "shoot_first": "bow",
    "food_from_suns": "pottery",
    "occupy_lakes": "fish",
    "occupy_forests": "tree",
    "occupy_mountains": "mountain",
    "occupy_hexes": "steps",
    "connected_majority": "hex",
    "control_each_terrain": "tent",
    "gather_resources": "agriculture",
    "survive_conflicts": "spears",
    "destroy_villages": "fire",
}
_COUNTING = ("occupy_lakes", "occupy_forests", "occupy_mountains", "connected_majority")


def event_icon(name: str) -> str:
    return _EVENT_ICONS.get(name, name.removeprefix("plentiful "))


def _band(width: float, height: float, fill: str) -> str:
    return path(f"M0 {height}V8q0-8 8-8H{width - 8:g}q8 0 8 8V{height}Z", fill)


def action_piece(view: View, action: str, place: Box) -> Piece:
    """Its queue, in which the die that would be pushed out is pale, over its power for each strength."""
    width = place.width
    is_taken = action in view["turn"]["taken"]
    drawn = parts.card(width, place.height, "#cdbd9c" if is_taken else PAPER) + _band(
        width, 23, FADED if is_taken else BARK
    )
    drawn += disc(13, 12, 9.5, PAPER) + icon(_ACTION_ICONS[action], 13, 12, 14)
    drawn += text(25, 11.5, action.upper(), 13, PAPER, bold=True, room=width - 29)
    step = (width - 8) / 3
    columns = spread(width / 2, 3, step)
    level = 27 + (place.height - 66) / 2
    drawn += box(3, level - step / 2 - 1, width - 6, step + 4, "#b9a27a", 6)
    for slot, (face, x) in enumerate(zip(view["queues"][action], columns, strict=True)):
        drawn += parts.die(face, x, level, step - 4, opacity=0.55 if slot == 2 and not is_taken else None)
    bonus = sum(wording.bonuses(view, view["current"], action).values())
    y = place.height - 29
    for face, power, x in zip(("moon", "", "sun"), view["actions"][action].values(), columns, strict=True):
        drawn += parts.icon_row([face] * 2, x, y, 13, 25) if face else centred(x, y, "else", 12, FADED, room=step - 2)
        drawn += centred(x, y + 15, power + bonus, 14, RUST if bonus else BARK, bold=True)
    return Piece(action, place, drawn)


def event_piece(key: str, name: str, words: str, place: Box) -> Piece:
    """An icon in a glow, beside the event's name and rule. A long rule takes the whole width, under both."""
    size = min(54, place.height - 14)
    level = place.height / 2
    left = size + 14
    margin = left
    room = place.height - 28
    if not fits(words, place.width - left - 7, room):
        size = 20
        level = 15
        left = 33
        margin = 9
    drawn = parts.card(place.width, place.height, "#f6dfa8")
    drawn += box(3.5, 3.5, place.width - 7, place.height - 7, "none", 5, stroke=RUST, stroke_opacity=0.5)
    drawn += disc(8 + size / 2, level, size / 2, WHITE, opacity=0.7)
    drawn += icon(event_icon(name), 8 + size / 2, level, 0.76 * size)
    drawn += text(left, 16, sentence(name), 14, RUST, bold=True, font_family=SERIF, room=place.width - left - 16)
    drawn += paragraph(margin, 10 + place.height / 2, words, place.width - margin - 7, room)
    return Piece(key, place, drawn)


def goal_face(name: str, goal: View, width: float, height: float) -> str:
    """A tall card has its rule under its picture. A short one has it in place of the picture, if there is room."""
    cost = [good for good, count in goal["cost"].items() for _ in range(count)]
    middle = width / 2
    is_tall = height > 120
    drawn = parts.card(width, height) + _band(width, 21, "#a8552b" if cost else "#3f6b45")
    drawn += centred(middle, 10.5, wording.goal_title(name), 12, WHITE, bold=True, room=width - 8)
    floor = 66 if is_tall else height - (24 if cost else 4)
    drawn += box(4, 24, width - 8, floor - 24, GLOW if cost else "#d5e2b4", 5)
    copies = min(goal["size"], 4) if goal["kind"] in _COUNTING else 1
    size = min(floor - 28, 34)
    if not is_tall and not cost and width > 130 and fits(goal_rule(goal), width - 40, floor - 24):
        drawn += paragraph(middle - 13, 12 + floor / 2, goal_rule(goal), width - 40, floor - 24, anchor="middle")
    else:
        drawn += parts.icon_row([GOAL_ICONS[goal["kind"]]] * copies, middle - 13, 12 + floor / 2, size, width - 40)
    drawn += icon("points", width - 18, 11 + floor / 2, 28)
    drawn += centred(width - 18, 13 + floor / 2, goal["points"], 12, bold=True)
    if is_tall:
        room = height - floor - (26 if cost else 6)
        drawn += paragraph(middle, floor + 2 + room / 2, goal_rule(goal), width - 8, room, anchor="middle")
    if cost:
        drawn += box(4, height - 22, width - 8, 19, SAND, 5) + parts.icon_row(
            cost, middle, height - 12.5, 17, width - 14
        )
    return drawn
