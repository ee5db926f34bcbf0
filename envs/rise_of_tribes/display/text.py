"""A seat's view in words."""

from typing import Any

from paleogym.authoring import counted
from paleogym.rise_of_tribes.rules.board import hexes_for
from paleogym.rise_of_tribes.rules.components import PLENTIFUL_BONUS, RESOURCES, VILLAGES

_KINDS = {
    "grow_more": "GROW {size} more",
    "move_more": "MOVE {size} more",
    "gather_more": "the first hex of each GATHER yields {size} more",
    "lead_more": "LEAD draws {size} more",
    "shoot_first": "may shoot {size} defender{s} before each conflict on your turn",
    "food_from_suns": "gain {size} food when a rival gathers at sun strength",
    "occupy_lakes": "occupy {size} lake{s}",
    "occupy_forests": "occupy {size} forest{s}",
    "occupy_mountains": "occupy {size} mountain{s}",
    "occupy_hexes": "occupy {size} hex{es}",
    "connected_majority": "have the majority in {size} connected hex{es}",
    "control_each_terrain": "control {size} hex{es} of each terrain",
    "gather_resources": "gather {size} resource{s} in one turn, not counting event bonuses",
    "survive_conflicts": "survive {size} conflict{s} with rivals in one turn of yours",
    "destroy_villages": "destroy {size} rival village{s} by conflict in one turn of yours",
}

_EVENTS = {
    "discovery": "moving in among rivals takes one of {food} food, {wood} wood, {stone} stone",
    "drought": "conflicts start above 4 members, until doubles",
    "invaders": "{count} on hex {hex} block gathering and building; 2 points for seeing the last fall on your turn",
    "mild winter": "GROW adds 2 more ({left} left)",
    **{f"plentiful {name}": f"each hex gathered for {name} yields 2 more ({{left}} left)" for name in RESOURCES},
    "shared knowledge": "once a turn, a tribe that shares a hex may pay a resource to draw a goal ({left} left)",
    "mammoth": "4 members on hex {hex} and a die hunt it (3 food, 1 point) or tame it (pay 3 food, 3 points)",
    "sabertooth": "a die and a member on hex {hex} kill it for 1 point; doubles move it",
    "altar": "for {price} food; once a turn, a member and 4 like or 3 different resources give 1 point",
    "canoe": "for {price} wood; a run of lakes is crossed as one move",
    "walls": "for {price} stone; an attacker of your village is removed first",
}

_SITUATIONS = {
    "choose action": "chooses an action",
    "grow": "grows ({left} left)",
    "move": "moves ({left} left)",
    "gather": "gathers ({left} left)",
    "recycle": "may recycle goals, then draws",
    "develop": "may complete goals, build and buy",
    "shoot": "may use the bow in the conflict on hex {hex}",
    "discover": "takes a resource from the discovery",
    "take resources": "takes two starting resources",
    "resettle": "may build the abandoned village for 1 of each resource",
    "bid": "may raise the bid for the chieftain, which stands at {bid}",
    "hand out": "hands out the bid clockwise ({left} of {bid} left)",
    "place tribe": "chooses a starting hex",
    "place third member": "places a third member on a neighbouring hex",
    "return": "returns with 2 members",
    "land canoe": "lands the canoe from hex {hex}",
    "sacrifice": "gives a member to the altar",
    "place invaders": "places the invaders",
    "place mammoth": "places the mammoth",
    "place sabertooth": "places the sabertooth",
    "move sabertooth": "moves the sabertooth",
    "place volcano": "chooses the two hexes beside the volcano",
    "lose member": "loses members to the volcano ({left} left)",
}
_CELL = 6


def cost_text(cost: dict[str, int]) -> str:
    return ", ".join(f"{cost[resource]} {resource}" for resource in RESOURCES if cost[resource]) or "nothing"


def deeds(turn: dict[str, Any]) -> list[str]:
    """What the current player has done that goals ask for."""
    names = {"gathered": "resources gathered", "survived": "conflicts survived", "destroyed": "villages destroyed"}
    return [f"{words} {turn[key]}" for key, words in names.items() if turn[key]]


def villages_left(view: dict[str, Any]) -> int:
    return VILLAGES - sum(len(player["villages"]) for player in view["players"])


def goal_rule(goal: dict[str, Any]) -> str:
    several = goal["size"] > 1
    return _KINDS[goal["kind"]].format(size=goal["size"], s="s" * several, es="es" * several)


def event_rule(name: str, counters: dict[str, int]) -> str:
    if name.startswith("plentiful"):  # its counter is of resources
        return _EVENTS[name].format(left=counted(counters["left"] // PLENTIFUL_BONUS, "use"))
    return _EVENTS[name].format(**counters)


def _goal_text(name: str, goal: dict[str, Any]) -> str:
    cost = f" for {cost_text(goal['cost'])}" if any(goal["cost"].values()) else ""
    return f"{name.replace('_', ' ')} ({counted(goal['points'], 'point')}{cost}): {goal_rule(goal)}"


def _map_lines(view: dict[str, Any]) -> list[str]:
    """Each hex as its number and the first letter of its terrain."""
    hexes = hexes_for(len(view["players"]))
    leftmost = min(2 * hex.q + hex.r for hex in hexes)
    rows: dict[int, str] = {}
    for number, (hex, terrain) in enumerate(zip(hexes, view["terrain"], strict=True)):
        column = (2 * hex.q + hex.r - leftmost) * _CELL // 2
        rows[hex.r] = rows.get(hex.r, "").ljust(column) + f"{number:>4}{(terrain or '?')[0].upper()}"
    return list(rows.values())


def _hex_line(view: dict[str, Any], hex: int) -> str:
    contents = []
    for seat, player in enumerate(view["players"]):
        if player["members"][hex] or hex in player["villages"]:
            moved = view["pending"]["moved"].count(hex) * (seat == view["current"])
            notes = f" ({moved} moved)" * (moved > 0) + " and a village" * (hex in player["villages"])
            contents.append(f"seat {seat} has {player['members'][hex]}{notes}")
    for name, event in view["events"]["active"].items():
        if event.get("hex") == hex:
            contents.append(f"{event.get('count', 'the')} {name}")
    contents += ["beside the volcano"] * (hex in view["events"]["volcano"])
    contents += ["gathered"] * (hex in view["pending"]["gathered"])
    return f"  {hex:>2} {view['terrain'][hex] or 'not laid'}: {'; '.join(contents) or 'empty'}"


def _player_lines(view: dict[str, Any], player: dict[str, Any], title: str) -> list[str]:
    cost = cost_text(player["village_cost"]) if player["village_cost"] else "what is yet to be dealt"
    lines = [
        f"{title}: {counted(player['score'], 'point')}; " + ", ".join(f"{player[key]} {key}" for key in RESOURCES),
        f"  a village costs {cost}; {player['supply']} in the supply, {player['deck_size']} in the goal deck",
    ]
    if player["items"]:
        lines.append(f"  owns: {', '.join(player['items'])}")
    for key in ("completed", "in_progress"):
        lines += [f"  {key.replace('_', ' ')}: {_goal_text(name, view['goals'][name])}" for name in player[key]]
    return lines


def _details(view: dict[str, Any]) -> list[str]:
    """What the choice in hand depends on, beside the board."""
    turn, pending, players = view["turn"], view["pending"], len(view["players"])
    rivals = range(1, players) if view["phase"] == "shoot" else ()
    lists = {
        "Unused dice": turn["dice"],
        "This turn": deeds(turn),
        "Recycled": [name.replace("_", " ") for name in pending["recycled"]],
        "Still bidding": [f"seat {seat}" + " (leads)" * (seat == pending["leader"]) for seat in pending["bidders"]],
        "Chosen": [f"hex {pending['hex']}"] * (view["phase"] == "place volcano" and pending["hex"] is not None),
        "Rivals": [f"{steps} is seat {(view['current'] + steps) % players}" for steps in rivals],
    }
    return [f"{title}: {', '.join(entries)}." for title, entries in lists.items() if entries]


def _situation(view: dict[str, Any]) -> str:
    if view["phase"] in ("ended", "cut short"):
        return "The game is over."
    if view["phase"] not in _SITUATIONS:
        return f"Next: {view['phase']}."
    choice = _SITUATIONS[view["phase"]].format(**view["pending"])
    return " ".join([f"Seat {view['decider']} {choice}.", *_details(view)])


def describe(view: dict[str, Any], seat: int) -> str:
    lines = [f"Rise of Tribes, round {view['round']}, the turn of seat {view['current']}.", ""]
    lines += [*_map_lines(view), ""]
    lines += [_hex_line(view, hex) for hex in range(len(view["terrain"]))]
    lines += ["", f"Villages left: {villages_left(view)}. Queues, newest die first (power for moons/neither/suns):"]
    for action, queue in view["queues"].items():
        power = "/".join(map(str, view["actions"][action].values()))
        lines.append(f"  {action} ({power}): {', '.join(queue)}" + " (taken)" * (action in view["turn"]["taken"]))
    active = [f"  {name}: {event_rule(name, counters)}" for name, counters in view["events"]["active"].items()]
    lines += ["Events:" if active else "Events: none.", *active, ""]
    for other, player in enumerate(view["players"]):
        lines += _player_lines(view, player, f"Seat {other}" + " (you)" * (other == seat))
    return "\n".join([*lines, "", _situation(view)])
