"""Action ids. Each constant is the id of the first action of its group."""

from paleogym.stone_age.rules.components import (
    FIELD,
    GOODS,
    ITEMS,
    MAX_PEOPLE,
    ONE_USE_VALUES,
    RESOURCE_PAIRS,
    RESOURCES,
    SPACES,
    SPOTS,
)

# What each placement does: its spot, and how many people go there.
PLACEMENTS = (
    *((0, people) for people in range(1, MAX_PEOPLE + 1)),
    *((spot, people) for spot in range(1, FIELD) for people in range(1, SPACES + 1)),
    *((spot, 2 if SPOTS[spot] == "hut" else 1) for spot in range(FIELD, len(SPOTS))),
)

NAMES: list[str] = []


def _group(*names: str) -> int:
    NAMES.extend(names)
    return len(NAMES) - len(names)


PLACE_HUNT = _group(*(f"place {n} {SPOTS[spot]}" for spot, n in PLACEMENTS[:MAX_PEOPLE]))
PLACE_FOREST = _group(*(f"place {n} {SPOTS[spot]}" for spot, n in PLACEMENTS[MAX_PEOPLE:] if spot < FIELD))
PLACE_FIELD = _group(*(f"place {spot}" for spot in SPOTS[FIELD:]))
RESOLVE = _group(*(f"resolve {spot}" for spot in SPOTS))
USE_TOOL = _group(*(f"use tool {value}" for value in (1, 2, 3, 4)))
USE_ONE_USE = _group(*(f"use one-use tool {value}" for value in ONE_USE_VALUES))
COLLECT = _group("collect")
PAY_WOOD = _group(*(f"pay {resource}" for resource in RESOURCES))
BUILD = _group("build")
DECLINE = _group("decline")
STARVE = _group("starve")
TAKE_PAIR = _group(*(f"take {GOODS[first]} and {GOODS[second]}" for first, second in RESOURCE_PAIRS))
PICK_ITEM = _group(*(f"pick {item}" for item in ITEMS))
