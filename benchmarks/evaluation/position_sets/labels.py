"""What each move of a position is worth, measured so that noise in the playouts flatters no figure.

The highest of several noisy means is too high, and moves that seem to differ differ less than they seem. So whatever
dice pick a position or its best move, other dice measure it.
"""

from typing import NamedTuple

import numpy as np

from paleogym.agents.playouts.playing import Playouts
from paleogym.agents.playouts.rating import Race
from paleogym.core.chance import branches
from paleogym.core.state import State
from paleogym.jit.structs import Array

LEAST_SPREAD = 0.01  # in chances of winning: the standard deviation of the moves' true worths
_FEWEST_SCOUTS = 4
_DIGITS = 4
_SCOUTS, _FIRST_HALF, _SECOND_HALF = range(3)  # branches of a position's seed


class Label(NamedTuple):
    worths: list[float]  # of the legal actions, in order
    best: float


class Labeller(NamedTuple):
    playouts: Playouts
    horizon: int
    depth: int  # the playouts behind each worth

    def wins(self, state: State, count: int, seed: int) -> Array:
        """The mover's results by legal action and playout. A playout has the same world for every action."""
        race = Race(self.playouts, state, seed, self.horizon)
        race.play_each(state.legal_actions(), count)
        return np.array(list(race.wins().values()))

    def scout(self, state: State, seed: int) -> Array:
        """A quarter as many playouts again, which say whether the position is worth a label."""
        return self.wins(state, max(self.depth // 4, _FEWEST_SCOUTS), branches(seed, _SCOUTS).item())

    def label(self, state: State, scouts: Array, seed: int) -> Label:
        first = self.wins(state, self.depth // 2, branches(seed, _FIRST_HALF).item())
        second = self.wins(state, self.depth // 2, branches(seed, _SECOND_HALF).item())
        return label_from(scouts, first, second)


def label_from(scouts: Array, first: Array, second: Array) -> Label:
    """Each half measures the move that the other half and the scouts like best."""
    by_first = (scouts.sum(axis=1) + first.sum(axis=1)).argmax()
    by_second = (scouts.sum(axis=1) + second.sum(axis=1)).argmax()
    first_means = first.mean(axis=1)
    second_means = second.mean(axis=1)
    best = (first_means[by_second] + second_means[by_first]) / 2
    return Label(_as_chance((first_means + second_means) / 2).tolist(), _as_chance(best).item())


def _as_chance(mean: Array) -> Array:
    return np.clip(mean, 0, 1).round(_DIGITS)  # taking away luck can overshoot


def moves_differ(wins: Array) -> bool:
    """Whether the moves' means vary by more than their noise explains, as in an analysis of variance."""
    moves, count = wins.shape
    leads = wins - wins.mean(axis=0)
    noise = leads.var(axis=1, ddof=1).sum() / (moves - 1) / count
    return bool(leads.mean(axis=1).var(ddof=1) - noise >= LEAST_SPREAD**2)
