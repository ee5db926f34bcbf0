"""Bradley-Terry ratings from who finished ahead of whom, with intervals that respect the shared deals."""

from collections.abc import Iterator
from itertools import permutations
from math import log

import numpy as np

from paleogym.benchmarks.tournament.intervals import Z
from paleogym.jit.structs import Array

ELO = 400 / log(10)
_DEALS_AT_ONCE = 4096


def fit_ratings(tables: Array, places: Array, entrants: int) -> tuple[Array, Array]:
    """Each entrant's rating and the half-width of its 95% interval, in Elo points around a mean of 0.

    `tables` has the entrant in each seat of each game, and `places` is higher for a better finish.
    """
    if entrants == 1:
        return np.zeros(1), np.zeros(1)
    import choix  # slow to import

    # One drawn game for each entrant, spread over its rivals, keeps a clean sweep finite.
    prior = (1 - np.eye(entrants)) / (2 * (entrants - 1))
    ahead = prior.copy()
    for _, first, second, result in _pairs(tables, places):
        ahead += np.bincount(first * entrants + second, result, entrants**2).reshape(entrants, entrants)
    strengths = choix.ilsr_pairwise_dense(ahead, max_iter=10_000, tol=1e-7)
    covariance = _covariance(tables, places, strengths, ahead, prior)
    return ELO * strengths, ELO * Z * np.sqrt(np.diag(covariance))


def _pairs(tables: Array, places: Array) -> Iterator[tuple[Array, Array, Array, Array]]:
    """For some whole deals at a time, every two rivals at a table, both ways round.

    Yields their deal (counted from the first of these), the two entrants, and 1, 1/2 or 0 for the first.
    """
    players = tables.shape[1]
    left, right = np.array(list(permutations(range(players), 2))).T
    for start in range(0, len(tables), _DEALS_AT_ONCE * players):
        games = slice(start, start + _DEALS_AT_ONCE * players)
        table, place = tables[games].astype(np.int64), places[games]
        first, second = table[:, left], table[:, right]
        rivals = first != second
        result = (1 + np.sign(place[:, left] - place[:, right])) / 2
        yield rivals.nonzero()[0] // players, first[rivals], second[rivals], result[rivals]


def _covariance(tables: Array, places: Array, strengths: Array, ahead: Array, prior: Array) -> Array:
    """The sandwich estimate, with a deal as one observation."""
    entrants, players = len(strengths), tables.shape[1]
    chance = (1 + np.tanh((strengths[:, None] - strengths) / 2)) / 2
    information = _laplacian((ahead + ahead.T) * chance * chance.T)
    spread = _laplacian(prior * (chance**2 + chance.T**2))
    for deal, first, second, result in _pairs(tables, places):
        surprise = result - chance[first, second]
        by_deal = np.bincount(deal * entrants + first, surprise, (deal[-1] + 1) * entrants).reshape(-1, entrants)
        spread += by_deal.T @ by_deal
    # The fit uses up about one deal's surprise for each entrant. The model's own variance stands in for
    # it, widened because the pairs of one game are not independent.
    deals_each = np.ceil(len(tables) / players) * min(1, players / entrants)
    spread += information * (players + 1) / 3 / max(1, deals_each)
    inverse = np.linalg.inv(information + 1 / entrants) - 1 / entrants
    return inverse @ spread @ inverse


def _laplacian(weights: Array) -> Array:
    return np.diag(weights.sum(axis=1)) - weights
