"""Why one move is better than another: how the parts of the final score differ between their playouts."""

from typing import NamedTuple

import numpy as np

from paleogym.agents.playouts.estimates import Z
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.jit.structs import Array

WHOLE = "score"  # the name that `score_parts` has for a score without parts
_MOST_COMPARED = 1000  # playouts of each move; their parts are counted in Python
_LEAST_COMPARED = 20
_CLEAR = 2.7  # standard errors: more than Z, since a dozen parts each get a chance to look different
_LEAST_POINTS = 0.1


class Reason(NamedTuple):
    """How many more points one part of the final score has after a move than after another.

    Attributes:
        part: One of the names of `score_parts`, or `WHOLE`.
        rivals: Whether this is the mean of the rivals' scores, and not the mover's score.
        penalty: Whether the part only took points away.
        points: The mean difference.
        low: The lower end of its 95% interval.
        high: The upper end.
    """

    part: str
    rivals: bool
    penalty: bool
    points: float
    low: float
    high: float

    @property
    def helps(self) -> bool:
        """Whether it speaks for the first of the two moves."""
        return (self.points > 0) != self.rivals


Parts = dict[str, Array]  # by name: the points in each playout, for each seat


def parts_of(game: Game, ends: Array) -> Parts:
    """From `Outcomes.ends`."""
    slots = ends.view(game.internal.slot_dtype)
    count = min(len(ends), _MOST_COMPARED)
    parts: Parts = {}
    for row in range(count):
        end = State(game, slots[row])
        for seat in range(game.num_players):
            for name, points in end.score_parts(seat).items():
                if name not in parts:
                    parts[name] = np.zeros((count, game.num_players))
                parts[name][row, seat] = points
    return parts


def reasons(game: Game, seat: int, parts: Parts, others: Parts) -> tuple[Reason, ...]:
    """The clear differences of two moves that were played out in the same worlds, the largest first.

    If no part speaks clearly for the first move, the whole scores may.
    """
    rivals = [other for other in range(game.num_players) if other not in game.internal.rules.side(seat)]

    def compared(first: Parts, second: Parts) -> list[Reason]:
        return [*_clear_differences(first, second, [seat], False), *_clear_differences(first, second, rivals, True)]

    found = compared(parts, others)
    if not any(reason.helps for reason in found) and WHOLE not in parts:
        found += compared(_whole(parts), _whole(others))
    return tuple(sorted(found, key=lambda reason: -abs(reason.points)))


def _whole(parts: Parts) -> Parts:
    return {WHOLE: np.sum(list(parts.values()), axis=0)}


def _clear_differences(parts: Parts, others: Parts, seats: list[int], rivals: bool) -> list[Reason]:
    found = []
    for name in sorted(parts.keys() & others.keys()):
        shared = min(len(parts[name]), len(others[name]))
        if shared < _LEAST_COMPARED or not seats:
            continue
        differences = (parts[name][:shared, seats] - others[name][:shared, seats]).mean(axis=1)
        mean = float(differences.mean())
        error = float(differences.std(ddof=1) / np.sqrt(shared))
        penalty = name != WHOLE and bool(parts[name].max() <= 0 and others[name].max() <= 0)
        if abs(mean) >= max(_CLEAR * error, _LEAST_POINTS):
            found.append(Reason(name, rivals, penalty, mean, mean - Z * error, mean + Z * error))
    return found
