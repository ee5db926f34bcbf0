"""The board of Rise of Tribes for the table: the map, the actions, the events, the goals and each tribe's sheet."""

from collections.abc import Iterator, Sequence
from functools import cache
from math import sqrt

from paleogym.authoring import Chip, Panel, Tile, View, counted, sentence, whose
from paleogym.pictures.icons import icon
from paleogym.pictures.parts import vignette
from paleogym.rise_of_tribes.display import wording
from paleogym.rise_of_tribes.display.text import deeds, event_rule, goal_rule, villages_left
from paleogym.rise_of_tribes.display.wording import ACTION_RULES, EVENT_RULES, YIELDS, active, goal_title
from paleogym.rise_of_tribes.rules.board import hexes_for
from paleogym.rise_of_tribes.rules.components import ACTIONS, EFFECTS, RESOURCES, WINNING_SCORE

GROUND = {"lake": "#a9d3e3", "forest": "#b5cb8b", "mountain": "#d6cec5"}
_SCENERY = {"lake": "fish", "forest": "tree", "mountain": "mountain"}
_EVENT_ICONS = {
    "discovery": "any",
    "drought": "drop",
    "mild winter": "medicine",
    "shared knowledge": "writing",
    "abandoned village": "hut",
    "chieftain": "person",
}
_IN_HAND = {"bid": "chieftain", "hand out": "chieftain", "resettle": "abandoned village", "lose member": "volcano"}
_PURPOSES = {"grow": "Add members", "move": "Move members", "gather": "Collect resources", "lead": "Draw goals"}
Rows = list[str | Sequence[Chip]]


@cache
def _scenery(terrain: str) -> str:
    return vignette(100, 115, *(icon(_SCENERY[terrain], x, y, 24, 0.4) for x, y in ((17, 40), (83, 40), (50, 98))))


def _hex(view: View, hex: int, names: Sequence[str]) -> Tile:
    terrain, place = view["terrain"][hex], hexes_for(len(names))[hex]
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
        _scenery(terrain),
        GROUND[terrain],
        at=(place.q + place.r / 2, place.r * sqrt(3) / 2),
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
    return Tile(action, action.upper(), rows, about, colour="#e3d6bb" * taken, badge="taken" * taken)


def event_tile(name: str, counters: View | None = None) -> Tile:
    """With its counters, an event in play. Without, its whole rule."""
    emblem = Chip(_EVENT_ICONS.get(name, name.removeprefix("plentiful ")))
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
    player, current, phase = view["players"][seat], view["current"], view["phase"]
    hexes = [_hex(view, hex, names) for hex, terrain in enumerate(view["terrain"]) if terrain]
    yield Panel(f"Map ({counted(villages_left(view), 'village')} left to build)", hexes, kind="hexes", place="stage")
    title = f"Actions, with {whose(names[current])} bonuses"
    yield Panel(title, [_action(view, action, current) for action in ACTIONS], tile_width=165)
    events = [event_tile(name, counters) for name, counters in active(view).items()]
    in_hand = _IN_HAND.get(phase, phase.removeprefix("place "))
    events += [event_tile(in_hand)._replace(current=True)] if in_hand in EVENT_RULES else []
    if "altar" in player["items"]:
        events.append(Tile("own altar", "Altar (owned)", [[Chip("altar", "1 point a turn")]], EVENT_RULES["altar"]))
    if events:
        yield Panel("Events", events, tile_width=160)
    goals = [goal_tile(name, view["goals"][name]) for name in player["in_progress"]]
    done = ", ".join(deeds(view["turn"])) * (current == seat)
    note = f"This turn: {done}." * bool(done) if goals else "None yet. LEAD draws goals, which are worth points."
    kinds = {view["goals"][name]["kind"] for name in player["in_progress"]}
    if done and view["turn"]["gathered"] and "gather_resources" in kinds:
        note += " Event bonuses do not count."
    yield Panel(sentence(f"{whose(names[seat])} goals"), goals, note, tile_width=130)
    yield Panel("Tribes", [_sheet(view, *each) for each in enumerate(names)], place="foot", tile_width=170)
