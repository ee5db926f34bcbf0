"""The things that Rise of Tribes' observation describes, and those that each action concerns."""

from collections.abc import Sequence

from paleogym.authoring import SEATS, EntityKind
from paleogym.rise_of_tribes.rules import actions
from paleogym.rise_of_tribes.rules.board import DIRECTIONS, MAX_HEXES, hexes_for
from paleogym.rise_of_tribes.rules.components import ACTIONS, FACES, MAX_GOALS, MAX_PLAYERS, RESOURCES


def entity_kinds(players: int, deck: Sequence[str]) -> dict[str, EntityKind]:
    """The kinds for a player count, and the names of the goal cards."""
    return {
        SEATS: EntityKind(
            [f"seat +{steps}" for steps in range(MAX_PLAYERS)],
            ["players.{index}.*"],
            {actions.SHOOT_RIVAL + steps - 1: [steps] for steps in range(1, MAX_PLAYERS)},
        ),
        "hexes": _hexes(players),
        "goals": EntityKind(
            [*deck, *(f"(no card {place})" for place in range(len(deck), MAX_GOALS))],
            [
                *("printed.goals.{index}.*", "recycled.{index}"),
                *(f"players.*.{field}.{{index}}" for field in ("tribe.deck", "in_progress", "completed")),
            ],
            {first + goal: [goal] for first in (actions.RECYCLE, actions.COMPLETE) for goal in range(MAX_GOALS)},
        ),
        "queues": EntityKind(
            ACTIONS,
            ["queues.{label}.*", "turn.taken.{label}", "printed.power.{label}.*"],
            {actions.USE_DIE + use: [use // len(FACES)] for use in range(len(ACTIONS) * len(FACES))},
        ),
        "resources": EntityKind(
            RESOURCES,
            [
                *("players.*.tribe.goods.{label}", "players.*.tribe.village_cost.{label}"),
                *("counters.discovery.{label}", "counters.plentiful.{label}"),
            ],
        ),
    }


def _hexes(players: int) -> EntityKind:
    """Neighbours are listed by direction. A move concerns the hex that it leaves, and then the one that it enters."""
    steps = [hex.steps for hex in hexes_for(players)]
    steps += [(None,) * len(DIRECTIONS)] * (MAX_HEXES - len(steps))
    concerned = {}
    for hex, targets in enumerate(steps):
        for first in (actions.GROW_ON, actions.EMBARK, actions.BUILD, actions.CHOOSE):
            concerned[first + hex] = [hex]
        for direction, target in enumerate(targets):
            concerned[actions.STEP + MAX_HEXES * direction + hex] = [hex] if target is None else [hex, target]
    fields = (
        *("players.*.tribe.members", "players.*.villages", "terrain.*", "invaders", "mammoth", "sabertooth"),
        *("volcano", "marked", "gathered", "moved"),
    )
    labels = [f"hex {hex}" for hex in range(MAX_HEXES)]
    return EntityKind(labels, [f"{field}.{{index}}" for field in fields], concerned, steps)
