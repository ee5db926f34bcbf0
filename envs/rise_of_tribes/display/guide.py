"""The rules of Rise of Tribes for a newcomer."""

from typing import Any

from paleogym.authoring import Chip, Panel, Tile
from paleogym.rise_of_tribes.display.map_drawing import GROUND
from paleogym.rise_of_tribes.display.panels import event_tile, goal_tile
from paleogym.rise_of_tribes.display.wording import ACTION_RULES, YIELDS, units
from paleogym.rise_of_tribes.rules.components import ACTIONS, EVENTS, HEX_LIMIT, MEMBERS, WINNING_SCORE


def guide(components: dict[str, Any], players: int, events: bool) -> list[Panel]:
    board = components["actions"]
    land = [
        Tile(terrain, terrain.title(), [[Chip(good, f"{board['resources_per_hex']} {good}")]], colour=GROUND[terrain])
        for terrain, good in YIELDS.items()
    ]
    actions = []
    for action in ACTIONS:
        moons, neither, suns = (units(action, power) for power in board[action].values())
        powers = [[Chip("moon", f"Two moons: {moons}", copies=2)], [Chip("sun", f"Two suns: {suns}", copies=2)]]
        actions.append(Tile(action, action.upper(), [ACTION_RULES[action], *powers, f"Otherwise: {neither}"]))
    example = Tile("fight", "4 against 2", [[Chip("pawn 0", copies=4), Chip("pawn 1", copies=2)], "2 of the 4 remain"])
    tie = Tile("tie", "3 against 3", [[Chip("pawn 0", copies=3), Chip("pawn 1", copies=3)], "Nobody remains"])
    goals = [goal_tile(name, goal) for name, goal in components["goals"].items() if goal["min_players"] <= players]
    doubles = " When both dice show the same face, an event is drawn, unless two are in play already." if events else ""
    panels = [
        Panel(
            "The aim",
            land,
            f"Be the first to {WINNING_SCORE} points. Each of your villages scores 1 point at the start of every turn "
            "of yours, and each goal scores once. To pay for them, spread your tribe of up to "
            f"{MEMBERS} members over the map, and gather.",
        ),
        Panel(
            "1. Spend two dice",
            actions,
            "Each turn you roll two dice, with sun, moon and blank faces, and put them on two different actions. Each "
            "action has a row of three dice. Yours goes in on the left and pushes one out, and the three that are then "
            f"there set how much you get. So your die also helps or hinders the next player.{doubles}",
            tile_width=150,
        ),
        Panel(
            "2. Conflict",
            [example, tie],
            f"Tribes share a hex in peace until it has more than {HEX_LIMIT} members. After your two actions, each "
            f"such hex has a conflict: the largest side keeps only its lead over the next, at most {HEX_LIMIT}, and "
            "everyone else there is lost. A village is lost when its owner has nobody on its hex. A tribe that is "
            "wiped out comes back with 2 members.",
            tile_width=150,
        ),
        Panel(
            "3. Build and complete goals",
            note="Last, build villages on hexes where you have a member, at most one on a hex, for the price on your "
            "sheet. Complete goals that you have drawn with LEAD: some are bought and give a lasting bonus, and the "
            "others are free once you meet their condition.\n\nYou occupy a hex where you have a member, have the "
            "majority where you outnumber all others together, and control it where you are alone.",
        ),
        Panel("The goals", goals, tile_width=150, in_text=False),  # a position explains those that are in play
    ]
    if events:
        panels.append(Panel("The events", [event_tile(name) for name in EVENTS], tile_width=200, in_text=False))
    return panels
