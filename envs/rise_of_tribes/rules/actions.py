"""Action ids. Each constant is the id of the first action of its group."""

from collections.abc import Sequence

from paleogym.rise_of_tribes.rules.board import DIRECTIONS, MAX_HEXES
from paleogym.rise_of_tribes.rules.components import ACTIONS, FACES, ITEMS, MAX_GOALS, RESOURCE_PAIRS, RESOURCES

_HEXES = range(MAX_HEXES)
_DIE_USES = (*ACTIONS, "hunt mammoth", "tame mammoth", "hunt sabertooth")
HUNT_MAMMOTH, TAME_MAMMOTH, HUNT_SABERTOOTH = range(len(ACTIONS), len(_DIE_USES))

_TEMPLATES: list[str] = []


def _group(*names: str) -> int:
    _TEMPLATES.extend(names)
    return len(_TEMPLATES) - len(names)


USE_DIE = _group(*(f"{use} with {face}" for use in _DIE_USES for face in FACES))
GROW_ON = _group(*(f"grow on {hex}" for hex in _HEXES))
STOP_GROWING = _group("stop growing")
STEP = _group(*(f"move {hex} {direction}" for direction in DIRECTIONS for hex in _HEXES))
EMBARK = _group(*(f"canoe from {hex}" for hex in _HEXES))
STOP_MOVING = _group("stop moving")
GATHER_FOOD = _group(*(f"gather {resource}" for resource in RESOURCES))
QUARRY = _group(*(f"gather stone instead of {resource}" for resource in RESOURCES[:2]))
RECYCLE = _group(*(f"recycle {{{goal}}}" for goal in range(MAX_GOALS)))
DRAW_GOALS = _group("draw goals")
COMPLETE = _group(*(f"complete {{{goal}}}" for goal in range(MAX_GOALS)))
BUILD = _group(*(f"build on {hex}" for hex in _HEXES))
BUY = _group(*(f"buy {item}" for item in ITEMS))
OFFER = _group(*(f"offer 4 {resource}" for resource in RESOURCES))
OFFER_EACH = _group("offer 1 of each")
LEARN = _group(*(f"learn for {resource}" for resource in RESOURCES))
END_TURN = _group("end turn")
CHOOSE = _group(*(f"choose hex {hex}" for hex in _HEXES))
TAKE_PAIR = _group(*(f"take {RESOURCES[first]} and {RESOURCES[second]}" for first, second in RESOURCE_PAIRS))
TAKE = _group(*(f"take {resource}" for resource in RESOURCES))
GIVE = _group(*(f"give {resource}" for resource in RESOURCES))
SHOOT_INVADER = _group("shoot invader")
SHOOT_RIVAL = _group(*(f"shoot rival {steps}" for steps in (1, 2, 3)))  # so many seats clockwise
BID = _group("bid")
DROP_OUT = _group("drop out")
DECLINE = _group("decline")


def names(deck: Sequence[str]) -> list[str]:
    """Every action's name, given the names of the goal cards."""
    goals = [name.replace("_", " ") for name in deck]
    goals += [f"(no card {place})" for place in range(len(deck), MAX_GOALS)]
    return [template.format(*goals) for template in _TEMPLATES]
