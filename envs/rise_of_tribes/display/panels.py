"""The board of Rise of Tribes in words: the map, the actions, the events, the goals and each tribe's sheet."""

from collections.abc import Iterator, Sequence

from paleogym.authoring import Chip, Panel, Tile, View, counted, sentence, whose
from paleogym.rise_of_tribes.display import wording
from paleogym.rise_of_tribes.display.drawing_cards import event_icon
from paleogym.rise_of_tribes.display.wording import (
    ACTION_RULES,
    EVENT_RULES,
    YIELDS,
    active,
    deeds,
    event_rule,
    goal_rule,
    goal_title,
    villages_left,
)
from paleogym.rise_of_tribes.rules.board import hexes_for
from paleogym.rise_of_tribes.rules.components import ACTIONS, EFFECTS, RESOURCES, WINNING_SCORE

_PURPOSES = {"grow": "Add members", "move": "Move members", "gather": "Collect resources", "lead": "Draw goals"}
_CELL = 6  # letters across a hex of the diagram
Rows = list[str | Sequence[Chip]]


def _diagram(view: View) -> str:
    hexes = hexes_for(len(view["players"]))
    leftmost = min(2 * hex.q + hex.r for hex in hexes)
    rows: dict[int, str] = {}
    for number, (hex, terrain) in enumerate(zip(hexes, view["terrain"], strict=True)):
        column = (2 * hex.q + hex.r - leftmost) * _CELL // 2
        rows[hex.r] = rows.get(hex.r, "").ljust(column) + f"{number:>4}{(terrain or '?')[0].upper()}"
    legend = "North is up. A hex touches those beside it, and those diagonally above and below."
    return "\n".join([legend, *rows.values()])


def _hex(view: View, hex: int, names: Sequence[str]) -> Tile:
    terrain = view["terrain"][hex]
    pieces, marks = [], []
    for seat, player in enumerate(view["players"]):
        if count := player["members"][hex]:
            meaning = f"{names[seat]}: {counted(count, 'member')}"
            if seat == view["current"] and hex in view["pending"]["moved"]:
                meaning += f" ({view['pending']['moved'].count(hex)} moved)"
            pieces.append(Chip(f"pawn {seat}", str(count), meaning))
        if hex in player["villages"]:
            marks.append(Chip(f"village {seat}", "", f"{whose(names[seat])} village"))
    for name, event in active(view).items():
        if event.get("hex") == hex:
            pieces.append(Chip(name, str(event.get("count", "")), f"{event.get('count', 'the')} {name}"))
    marks += [Chip("volcano", "", "beside the volcano")] * (hex in view["events"]["volcano"])
    marks += [Chip("", "✓", "gathered from")] * (hex in view["pending"]["gathered"])
    limit = wording.hex_limit(view)
    crowd = sum(player["members"][hex] for player in view["players"]) + wording.invaders_on(view, hex)
    marks += [Chip("fire", "", "a conflict is coming")] * (crowd > limit)
    about = f"A {terrain}, which gives {YIELDS[terrain]}. With more than {limit} members here, a conflict breaks out."
    about += " It can be gathered for stone too, but eruptions kill members here." * (hex in view["events"]["volcano"])
    return Tile(
        f"hex {hex}",
        f"Hex {hex}",
        [[Chip(YIELDS[terrain], "", terrain), *marks], pieces],
        about,
        current=view["pending"]["hex"] == hex,
    )


def _action(view: View, action: str, seat: int) -> Tile:
    queue, bonuses = view["queues"][action], wording.bonuses(view, seat, action)
    moons, neither, suns = (power + sum(bonuses.values()) for power in view["actions"][action].values())
    dice = [Chip(face, "", face) for face in queue[:-1]]
    dice.append(Chip(queue[-1], "", f"{queue[-1]} (next to drop out)", faded=True))
    powers = [
        Chip("moon", str(moons), f"{moons} with two moons", copies=2),
        Chip("sun", str(suns), f"{suns} with two suns", copies=2),
        Chip("", f"else {neither}", f"otherwise {neither}"),
    ]
    about = (
        f"{ACTION_RULES[action]} Your die goes in on the left and pushes out the pale one. If the three dice then show "
        f"two moons you get {wording.units(action, moons)}, with two suns {suns}, and otherwise {neither}"
        f"{wording.with_extras(bonuses)}."
    )
    taken = action in view["turn"]["taken"]
    rows: Rows = [_PURPOSES[action], dice, powers]
    return Tile(action, action.upper(), rows, about, badge="taken" * taken)


def event_tile(name: str, counters: View | None = None) -> Tile:
    """With its counters, an event in play. Without, its whole rule."""
    emblem = Chip(event_icon(name))
    words = EVENT_RULES[name] if counters is None else sentence(event_rule(name, counters))
    return Tile(
        name,
        sentence(name),
        [[emblem._replace(text=words)]],
        EVENT_RULES[name] * (counters is not None),
        colour="#f6dfa8",
    )


def goal_tile(name: str, goal: View) -> Tile:
    cost = [Chip(good, f"Pay {count}", f"costs {count} {good}") for good, count in goal["cost"].items() if count]
    lasting = goal["kind"] in EFFECTS
    about = f"Complete it at the end of your turn for {counted(goal['points'], 'point')}: {wording.goal_words(goal)}."
    about += "" if lasting else " You occupy a hex with one member, have the majority with more than all others"
    about += "" if lasting else " together, and control it if you are alone there."
    rows: Rows = [("Gain: " if lasting else "Needs: ") + goal_rule(goal), cost]
    return Tile(f"goal {name}", goal_title(name), rows, about, badge=counted(goal["points"], "point"))


def stock(player: View) -> list[Chip]:
    return [Chip(good, str(player[good]), f"{player[good]} {good}", not player[good]) for good in RESOURCES]


def _goal_row(view: View, name: str, is_done: bool) -> str:
    goal = view["goals"][name]
    if is_done:
        lasting = f" ({goal_rule(goal)})" if goal["kind"] in EFFECTS else ""
        return f"completed {goal_title(name)}{lasting}"
    return f"may complete {goal_title(name)} for {counted(goal['points'], 'point')} ({wording.goal_words(goal)})"


def _sheet(view: View, seat: int, name: str, is_own: bool) -> Tile:
    """The viewer's goals in progress have a panel to themselves."""
    player = view["players"][seat]
    holdings = [
        Chip(f"village {seat}", str(len(player["villages"])), counted(len(player["villages"]), "village")),
        Chip("person", str(player["supply"]), f"{counted(player['supply'], 'member')} in reserve"),
        Chip("card", str(player["deck_size"]), f"{counted(player['deck_size'], 'goal')} to draw"),
        *(Chip(item, "", f"the {item.title()}") for item in player["items"]),
    ]
    rows: Rows = [stock(player) + holdings]
    if player["village_cost"]:
        rows.append(f"a village costs {wording.goods(player['village_cost'])}")
    rows += [_goal_row(view, goal, is_done=True) for goal in player["completed"]]
    if not is_own:
        rows += [_goal_row(view, goal, is_done=False) for goal in player["in_progress"]]
    return Tile(
        f"seat {seat}",
        name,
        rows,
        f"The first to {WINNING_SCORE} points wins. Each village scores 1 at the start of its owner's turn.",
        side=seat,
        badge=f"{player['score']} of {WINNING_SCORE} points",
        current=seat == view["decider"] and view["phase"] not in ("ended", "cut short"),
    )


def _turn(view: View, names: Sequence[str]) -> Panel:
    """What the choice in hand depends on, beside the board."""
    pending = view["pending"]
    rivals = range(1, len(names)) if view["phase"] == "shoot" else ()
    lists = {
        "Step": [f"{view['phase']} ({pending['left']} left)" if pending["left"] else view["phase"]],
        "So far": deeds(view["turn"]),
        "Swapped": [goal_title(name) for name in pending["recycled"]],
        "Bid": [str(pending["bid"])] if pending["bid"] else [],
        "Highest bidder": [] if pending["leader"] is None else [names[pending["leader"]]],
        "Still bidding": [names[seat] for seat in pending["bidders"]],
        "Rivals": [f"{steps} is {names[(view['current'] + steps) % len(names)]}" for steps in rivals],
    }
    note = " ".join(f"{title}: {', '.join(entries)}." for title, entries in lists.items() if entries)
    return Panel(sentence(f"{whose(names[view['current']])} turn"), note=note)


def panels(view: View, seat: int, names: Sequence[str]) -> Iterator[Panel]:
    player = view["players"][seat]
    current = view["current"]
    hexes = [_hex(view, hex, names) for hex, terrain in enumerate(view["terrain"]) if terrain]
    yield Panel(f"Map ({counted(villages_left(view), 'village')} left to build)", hexes, diagram=_diagram(view))
    title = f"Actions, with {whose(names[current])} bonuses"
    yield Panel(title, [_action(view, action, current) for action in ACTIONS])
    events = [event_tile(name, counters) for name, counters in active(view).items()]
    if in_hand := wording.event_in_hand(view):
        events.append(event_tile(in_hand)._replace(current=True))
    if "altar" in player["items"]:
        events.append(Tile("own altar", "Altar (owned)", [[Chip("altar", "1 point a turn")]], EVENT_RULES["altar"]))
    if events:
        yield Panel("Events", events)
    goals = [goal_tile(name, view["goals"][name]) for name in player["in_progress"]]
    note = "" if goals else "None yet. LEAD draws goals, which are worth points."
    yield Panel(sentence(f"{whose(names[seat])} goals"), goals, note)
    yield Panel("Tribes", [_sheet(view, other, name, other == seat) for other, name in enumerate(names)])
    if view["phase"] not in ("ended", "cut short"):
        yield _turn(view, names)
