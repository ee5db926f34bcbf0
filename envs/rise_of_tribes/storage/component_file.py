"""Component values: the shipped ones, with a user's laid over them and checked."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from paleogym.core.component_files import header, one_of, resolve_components, table, word_of
from paleogym.rise_of_tribes.rules.board import MAX_HEXES
from paleogym.rise_of_tribes.rules.components import (
    ACTIONS,
    CONDITIONS,
    EFFECTS,
    FACES,
    KINDS,
    MAX_COST,
    MAX_EFFECT,
    MAX_GATHERED,
    MAX_GOALS,
    MAX_PLAYERS,
    MAX_POWER,
    MAX_VILLAGE_COSTS,
    MAX_YIELD,
    QUEUE_LENGTH,
    RESOURCES,
    STRENGTHS,
    VILLAGES,
    WINNING_SCORE,
)
from paleogym.util import checks
from paleogym.util.toml_file import read_toml

SHIPPED_FILE = Path(__file__).with_name("components.toml")

_KEYS = ("format", "game", "version", "village_costs", "deck", "actions", "goals")
_GOAL_KEYS = ("kind", "size", "cost", "points", "min_players")
_OF_A_TERRAIN = MAX_PLAYERS + 1
_LARGEST_SIZES = dict.fromkeys(EFFECTS, MAX_EFFECT) | dict(
    zip(
        CONDITIONS,
        (*[_OF_A_TERRAIN] * 3, MAX_HEXES, MAX_HEXES, _OF_A_TERRAIN, MAX_GATHERED, MAX_HEXES, VILLAGES),
        strict=True,
    )
)


@cache
def _shipped() -> dict[str, Any]:
    return read_toml(SHIPPED_FILE)


def resolve(components: Any) -> dict[str, Any]:
    """Every value, as plain data that resolves to itself, from None, a dictionary or a file's path."""
    return resolve_components(components, _overlay)


def _overlay(changes: Mapping[str, Any]) -> dict[str, Any]:
    shipped = _shipped()
    given = table(changes, "the top level", _KEYS)
    values = shipped | given
    head = header(values, shipped)
    costs = checks.items(values["village_costs"], "village_costs", MAX_PLAYERS, MAX_VILLAGE_COSTS)
    deck = _deck(values["deck"])
    board = _action_board(given.get("actions", {}), shipped["actions"])
    # A shipped card may keep its table when it is left out of the deck.
    known = dict.fromkeys([*deck, *shipped["goals"]])
    faces = table(given.get("goals", {}), "goals", known, "add a new goal to deck, or choose from")
    goals = {name: _goal(name, faces.get(name, {}), shipped["goals"].get(name, {})) for name in known}
    goals = {name: goals[name] for name in deck}
    _check_effects(goals)
    return head | {
        "village_costs": [_cost(cost, f"village_costs[{index}]") for index, cost in enumerate(costs)],
        "deck": deck,
        "actions": board,
        "goals": goals,
    }


def _cost(value: Any, name: str) -> dict[str, int]:
    cost = table(value, name, RESOURCES)
    return {key: checks.integer(cost.get(key, 0), f"{name}.{key}", 0, MAX_COST) for key in RESOURCES}


def _deck(value: Any) -> list[str]:
    deck: list[str] = []
    for index, name in enumerate(checks.items(value, "deck", 0, MAX_GOALS)):
        if not isinstance(name, str) or not re.fullmatch("(?=.{1,30}$)[a-z0-9]+(_[a-z0-9]+)*", word_of(name)):
            raise ValueError(
                f"deck[{index}] must be a name of up to 30 letters a to z, digits and single spaces or "
                f"underscores, not {checks.show(name)}"
            )
        if word_of(name) in deck:
            raise ValueError(f"deck lists {word_of(name)!r} twice; give the second copy a name of its own")
        deck.append(word_of(name))
    return deck


def _action_board(changes: Any, shipped: Mapping[str, Any]) -> dict[str, Any]:
    given = table(changes, "actions", shipped)
    values = {**shipped, **given}
    queue = checks.items(values["queue"], "actions.queue", QUEUE_LENGTH, QUEUE_LENGTH)
    board: dict[str, Any] = {
        "queue": [one_of(face, f"actions.queue[{place}]", FACES) for place, face in enumerate(queue)],
        "resources_per_hex": checks.integer(values["resources_per_hex"], "actions.resources_per_hex", 1, MAX_YIELD),
    }
    for action, most in zip(ACTIONS, MAX_POWER, strict=True):
        row = shipped[action] | table(given.get(action, {}), f"actions.{action}", STRENGTHS)
        board[action] = {key: checks.integer(row[key], f"actions.{action}.{key}", 0, most) for key in STRENGTHS}
    return board


def _goal(name: str, changes: Any, shipped: Mapping[str, Any]) -> dict[str, Any]:
    path = f"goals.{name}"
    face = {"cost": {}, "min_players": 2, **shipped, **table(changes, path, _GOAL_KEYS)}
    if missing := [key for key in _GOAL_KEYS if key not in face]:
        hint = checks.suggestion(name, _shipped()["goals"])
        raise ValueError(f"{path} is a new goal{hint}, so it needs {', '.join(missing)}")
    kind = one_of(face["kind"], f"{path}.kind", KINDS)
    return {
        "kind": kind,
        "size": checks.integer(face["size"], f"{path}.size", 1, _LARGEST_SIZES[kind]),
        "cost": _cost(face["cost"], f"{path}.cost"),
        "points": checks.integer(face["points"], f"{path}.points", 0, WINNING_SCORE),
        "min_players": checks.integer(face["min_players"], f"{path}.min_players", 2, MAX_PLAYERS),
    }


def _check_effects(goals: Mapping[str, Mapping[str, Any]]) -> None:
    totals = dict.fromkeys(KINDS, 0)
    for name, goal in goals.items():
        kind = goal["kind"]
        totals[kind] += goal["size"]
        if kind in EFFECTS and totals[kind] > MAX_EFFECT:
            raise ValueError(f"goals.{name}.size brings the deck's {kind} to {totals[kind]}, above {MAX_EFFECT}")
