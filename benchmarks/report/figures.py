"""The report's figures. Games that share their dice form a group, and intervals count groups, not games."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paleogym.benchmarks.intervals import mean_interval, win_interval
from paleogym.benchmarks.report.census import Census
from paleogym.jit.structs import Array


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Thing(NamedTuple):
    a_game: Estimate  # how often it is taken
    takers: Estimate  # the share of seats that take it at least once
    wins: Estimate | None  # of those seats
    lead: Estimate | None  # their score less their table's mean


class Figures:
    def __init__(self, census: Census, groups: Array) -> None:
        """`groups` has the number of each game's group."""
        self.census = census
        self._groups = groups
        self._shares = census.won / np.maximum(census.won.sum(axis=1, keepdims=True), 1)
        self._leads = census.scores - census.scores.mean(axis=1, keepdims=True)
        self._each_game = np.ones(len(census.won))

    def _by_group(self, values: Array) -> Array:
        return np.bincount(self._groups, values.reshape(len(values), -1).sum(axis=1, dtype=np.float64))

    def rate(self, wins: Array, trials: Array) -> Estimate | None:
        wins, trials = self._by_group(wins), self._by_group(trials)
        return Estimate(wins.sum() / trials.sum(), *win_interval(wins, trials)) if trials.any() else None

    def mean(self, totals: Array, counts: Array) -> Estimate | None:
        """Its interval is infinite if only one group counts."""
        totals, counts = self._by_group(totals), self._by_group(counts)
        if not counts.any():
            return None
        return Estimate(totals.sum() / counts.sum(), *(mean_interval(totals, counts) or (-np.inf, np.inf)))

    def a_game(self, values: Array) -> Estimate:
        found = self.mean(values, self._each_game)
        assert found is not None
        return found

    def seats(self) -> list[Estimate | None]:
        return [self.rate(shares, self._each_game) for shares in self._shares.T]

    def holder(self, held: Array) -> Sequence[Estimate | None]:
        """The win rate and the mean score of some seats of each game."""
        return self.rate(self._shares * held, held), self.mean(self.census.scores * held, held)

    def parts(self) -> dict[str, tuple[Estimate | None, ...]]:
        """For the winners and for the losers of finished games."""
        sides = self.census.won, ~self.census.won & self.census.finished[:, None]
        return {
            name: tuple(self.mean(points * side, side) for side in sides) for name, points in self.census.parts.items()
        }

    def thing(self, column: int) -> Thing:
        counts = self.census.counts[:, :, column]
        takers = counts > 0
        share = self.rate(takers, np.ones_like(takers))
        assert share is not None
        return Thing(
            self.a_game(counts),
            share,
            self.rate(self._shares * takers, takers),
            self.mean(self._leads * takers, takers),
        )

    def leads(self) -> dict[int, tuple[int, Estimate]]:
        """By stage, from 1: the games that went on after it, and how often its leader won. Tied leaders share."""
        found = {}
        for stage, sets in enumerate(self.census.leaders.T, 1):
            leading = sets[:, None] >> np.arange(self._shares.shape[1]) & 1
            wins = (self._shares * leading).sum(axis=1) / np.maximum(leading.sum(axis=1), 1)
            if rate := self.rate(wins, sets > 0):
                found[stage] = int(np.count_nonzero(sets)), rate
        return found
