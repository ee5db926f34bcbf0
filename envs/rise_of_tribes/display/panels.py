"""The board of Rise of Tribes in words: the map, the actions, the events, the goals and each tribe's sheet."""

from collections.abc import Iterator, Sequence

from paleogym.authoring import Chip, Panel, Tile, View, counted, sentence, whose
from paleogym.rise_of_tribes.display import wording
from paleogym.rise_of_tribes.display.drawing_cards import event_icon
from paleogym.rise_of_tribes.display.text import deeds, event_rule, goal_rule, villages_left
from paleogym.rise_of_tribes.display.wording import ACTION_RULES, EVENT_RULES, YIELDS, active, goal_title
from paleogym.rise_of_tribes.rules.components import ACTIONS, EFFECTS, RESOURCES, WINNING_SCORE

_PURPOSES = {"grow": "Add members", "move": "Move members", "gather": "Collect resources", "lead": "Draw goals"}
Rows = list[str | Sequence[Chip]]


def _hex(view: View, hex: int, names: Sequence[str]) -> Tile:
    terrain = view["terrain"][hex]
    pieces, marks = [], []
    for seat, player in enumerate(view["players"]):
        if count := player["members"][hex]:
            pieces.append(Chip(f"pawn {seat}", str(count), f"{names[seat]}: {counted(count, 'member')}"))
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
    dice = [Chip(face, "", face) for face in queue[:-1]] + [Chip(queue[-1], "", f"{queue[-1]}, next to drop out", True)]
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
    cost = [Chip(good, str(count), f"costs {count} {good}") for good, count in goal["cost"].items() if count]
    lasting = goal["kind"] in EFFECTS
    about = f"Complete it at the end of your turn for {counted(goal['points'], 'point')}: {wording.goal_words(goal)}."
    about += "" if lasting else " You occupy a hex with one member, have the majority with more than all others"
    about += "" if lasting else " together, and control it if you are alone there."
    rows: Rows = [("Gain: " if lasting else "Needs: ") + goal_rule(goal), [Chip("", "Pay"), *cost] * bool(cost)]
    return Tile(f"goal {name}", goal_title(name), rows, about, badge=f"★ {goal['points']}")


def stock(player: View) -> list[Chip]:
    return [Chip(good, str(player[good]), f"{player[good]} {good}", not player[good]) for good in RESOURCES]


def _sheet(view: View, seat: int, name: str) -> Tile:
    player, cost = view["players"][seat], view["players"][seat]["village_cost"] or {}
    holdings = [
        Chip(f"village {seat}", str(len(player["villages"])), counted(len(player["villages"]), "village")),
        Chip("person", str(player["supply"]), f"{counted(player['supply'], 'member')} in reserve"),
        *(Chip(item, "", f"the {item.title()}") for item in player["items"]),
    ]
    price = [
        Chip("", "Village cost:", f"a village costs {wording.goods(cost)}"),
        *(Chip(g, str(n)) for g, n in cost.items()),
    ]
    goals = []
    for goal in player["completed"] + player["in_progress"]:
        done, title = goal in player["completed"], goal_title(goal)
        meaning = f"{title} ({'done' if done else 'not done'}): {wording.goal_words(view['goals'][goal])}"
        goals.append(Chip("", "✓ " * done + title, meaning, not done))
    return Tile(
        f"seat {seat}",
        name,
        [stock(player) + holdings, price, goals],
        f"The first to {WINNING_SCORE} points wins. Each village scores 1 at the start of its owner's turn.",
        side=seat,
        badge=f"{player['score']} of {WINNING_SCORE} points",
        current=seat == view["decider"] and view["phase"] not in ("ended", "cut short"),
    )


def panels(view: View, seat: int, names: Sequence[str]) -> Iterator[Panel]:
    player = view["players"][seat]
    current = view["current"]
    hexes = [_hex(view, hex, names) for hex, terrain in enumerate(view["terrain"]) if terrain]
    yield Panel(f"Map ({counted(villages_left(view), 'village')} left to build)", hexes)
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
    done = ", ".join(deeds(view["turn"])) * (current == seat)
    note = f"This turn: {done}." * bool(done) if goals else "None yet. LEAD draws goals, which are worth points."
    kinds = {view["goals"][name]["kind"] for name in player["in_progress"]}
    if done and view["turn"]["gathered"] and "gather_resources" in kinds:
        note += " Event bonuses do not count."
    yield Panel(sentence(f"{whose(names[seat])} goals"), goals, note)
    yield Panel("Tribes", [_sheet(view, *each) for each in enumerate(names)])
