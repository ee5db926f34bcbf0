"""Positions made to order. Unless a test says otherwise they have four players and this map:

   0L    1L
2L    3L    4L    5F
   6F    7F    8F    9F
     10M   11M   12M
        13M   14M
"""

from functools import cache

import paleogym

RESOURCES = ("food", "wood", "stone")
HOMES = ({7: 2}, {13: 1}, {14: 1}, {9: 1})
load = cache(paleogym.load)


def position(*tribes, game=None, phase="choose action", dice=None, active=None, volcano=(), queues=None, **rest):
    """Each tribe is a stored player's keys, with hex numbers as further keys for its members."""
    game = game or load("rise_of_tribes")
    data = game.new(0, manual_chance=True, auto_forced=False).to_dict()
    hexes = len(data["terrain"])
    data["terrain"] = [("lake", "forest", "mountain")[3 * hex // hexes] for hex in range(hexes)]
    for seat, player in enumerate(data["players"]):
        tribe = tribes[seat] if seat < len(tribes) else {}
        home = HOMES[seat] if hexes == 15 else {hexes - 1 - seat: 1}
        members = {key: value for key, value in tribe.items() if isinstance(key, int)} or home
        player |= {"cost_card": seat, "members": [members.get(hex, 0) for hex in range(hexes)]}
        player |= {key: value for key, value in tribe.items() if isinstance(key, str)}
    data["phase"] = phase
    data["turn"]["dice"] = (["sun", "blank"] if phase == "choose action" else []) if dice is None else dice
    data["queues"] |= queues or {}
    settled = any(player["villages"] for player in data["players"])
    data["events"] |= {"active": active or {}, "volcano": list(volcano), "settled": settled}
    data["decider"] = rest.get("current", 0)
    for key, value in rest.items():
        data[key] = data[key] | value if isinstance(value, dict) else value
    return data


def craft(*tribes, game=None, **keys):
    game = game or load("rise_of_tribes")
    return game.from_dict(position(*tribes, game=game, **keys))


def play(state, *names):
    """Actions and chance outcomes by name. Each position on the way must survive being stored."""
    for name in names:
        (state.step_chance if state.is_chance else state.step)(name)
        assert state.game.from_dict(state.to_dict()).key() == state.key()
    return state


def before_conflict(*tribes, **keys):
    return craft(*tribes, dice=["blank"], turn={"taken": ["lead"]}, **keys)


def fought(*tribes, **keys):
    """The position after seat 0 has idled into step 4."""
    return play(before_conflict(*tribes, **keys), "move with blank", "stop moving")


def drawn(event, *tribes, face="blank", **keys):
    return play(craft(*tribes, phase="roll", **keys), f"roll {face} and {face}", f"event {event}")


def legal(state, prefix=""):
    return {name for name in map(state.game.action_name, state.legal_actions()) if name.startswith(prefix)}


def hexes(state, prefix="choose hex"):
    return {int(name.split()[-1]) for name in legal(state, prefix)}


def outcomes(state):
    return {name.partition(" ")[2] for name, _ in state.chance_outcomes()}


def player(state, seat=0):
    return state.view(0)["players"][seat]


def goods(state, seat=0):
    return tuple(player(state, seat)[resource] for resource in RESOURCES)


def members(state, seat=0):
    return {hex: count for hex, count in enumerate(player(state, seat)["members"]) if count}


def on_hex(state, hex):
    return [tribe["members"][hex] for tribe in state.view(0)["players"]]


def phase(state):
    return state.view(0)["phase"]


def left(state):
    return state.view(0)["pending"]["left"]


def events(state, key="active"):
    return state.view(0)["events"][key]


def _components(powers, cost, kinds, size):
    goals = {kind: {"kind": kind, "size": size, "points": 0, "cost": {"food": cost}} for kind in kinds}
    board = {
        action: dict.fromkeys(("moons", "neither", "suns"), power)
        for action, power in zip(("grow", "move", "gather", "lead"), powers, strict=True)
    }
    costs = [dict.fromkeys(RESOURCES, cost)] * 4
    return {"actions": board | {"resources_per_hex": 4}, "village_costs": costs, "deck": list(goals), "goals": goals}


_EFFECTS = ("grow_more", "move_more", "gather_more", "lead_more", "shoot_first", "food_from_suns")
LARGEST = _components((12, 12, 6, 6), 20, _EFFECTS, 6)
SMALLEST = _components((0, 0, 0, 0), 0, ["occupy_hexes"], 1)
