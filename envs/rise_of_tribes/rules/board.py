"""The shape of the map for each player count. Hexes are numbered in reading order."""

from functools import cache
from typing import NamedTuple

MAX_HEXES = 15

# Steps in axial coordinates (q, r), clockwise. North is up, where r is lowest.
DIRECTIONS = {
    "east": (1, 0),
    "southeast": (0, 1),
    "southwest": (-1, 1),
    "west": (-1, 0),
    "northwest": (0, -1),
    "northeast": (1, -1),
}

# By player count, each row's r with its first and last q.
_ROWS = {
    2: ((0, 0, 2), (1, 0, 2), (2, 0, 2)),
    3: ((-3, 2, 3), (-2, 1, 3), (-1, 0, 3), (0, 0, 2)),
    4: ((-4, 1, 2), (-3, 0, 3), (-2, 0, 3), (-1, 0, 2), (0, 0, 1)),
}


class Hex(NamedTuple):
    """One place on the map."""

    q: int  # axial coordinates
    r: int  # the row
    steps: tuple[int | None, ...]  # the neighbour in each direction
    rim_partners: tuple[int, ...]  # the neighbours with which it borders one place off the map

    @property
    def neighbours(self) -> list[int]:
        """The numbers of the adjacent hexes, in order."""
        return sorted(step for step in self.steps if step is not None)


@cache
def hexes_for(players: int) -> tuple[Hex, ...]:
    """The map for so many players."""
    places = [(q, r) for r, first, last in _ROWS[players] for q in range(first, last + 1)]
    numbers = {place: number for number, place in enumerate(places)}
    hexes = []
    for q, r in places:
        steps = tuple(numbers.get((q + dq, r + dr)) for dq, dr in DIRECTIONS.values())
        partners = tuple(
            step
            for side, step in enumerate(steps)
            if step is not None and None in (steps[side - 1], steps[(side + 1) % len(steps)])
        )
        hexes.append(Hex(q, r, steps, partners))
    return tuple(hexes)
