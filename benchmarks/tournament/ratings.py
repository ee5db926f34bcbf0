"""Ratings that fit who wins, with intervals that count deals.

This is Luce's choice model: each seat wins with a chance in proportion to exp(strength) of the agent in it.
"""

from collections.abc import Iterator
from math import log

import numpy as np

from paleogym.benchmarks.intervals import Z
from paleogym.jit.structs import Array

ELO = 400 / log(10)
_DEALS_AT_ONCE = 2048


def fit_ratings(tables: Array, won: Array, entrants: int) -> tuple[Array, Array]:
    """Each entrant's rating and the half-width of its 95% interval, in Elo points around a mean of 0.

    Both arrays are by game and seat: the entrant, and whether it won. A game that nobody won is a draw.
    """
    if entrants == 1:
        return np.zeros(1), np.zeros(1)
    from scipy.optimize import minimize  # slow to import
    from scipy.special import expit, log_expit, logsumexp, softmax

    # The likelihood needs only each entrant's wins, and how often each table came up.
    wins = sum(np.bincount(table.ravel(), share.ravel(), entrants) for table, share in _chunks(tables, won))
    kinds, counts = _distinct(tables)
    # One drawn game for each entrant, spread over its rivals, keeps a clean sweep finite.
    prior = (1 - np.eye(entrants)) / (2 * (entrants - 1))

    def loss(strengths: Array) -> float:
        fit = wins @ strengths - counts @ logsumexp(strengths[kinds], axis=1)
        return strengths.sum() ** 2 / (2 * entrants) - fit - (prior * log_expit(_gaps(strengths))).sum()

    def gradient(strengths: Array) -> Array:
        expected = np.bincount(kinds.ravel(), (counts[:, None] * softmax(strengths[kinds], axis=1)).ravel(), entrants)
        return strengths.mean() + expected - wins + (prior * (2 * expit(_gaps(strengths)) - 1)).sum(axis=1)

    def information(strengths: Array) -> Array:
        chances, duels = softmax(strengths[kinds], axis=1), expit(_gaps(strengths))
        pairs = (kinds[:, :, None] * entrants + kinds[:, None]).ravel()
        together = counts[:, None, None] * chances[:, :, None] * chances[:, None]
        by_pair = np.bincount(pairs, together.ravel(), entrants**2).reshape(entrants, entrants)
        return _laplacian(by_pair + 2 * prior * duels * duels.T)

    def hessian(strengths: Array) -> Array:
        return information(strengths) + 1 / entrants  # the second term holds the mean at 0

    strengths = minimize(loss, np.zeros(entrants), jac=gradient, hess=hessian, method="trust-exact", tol=1e-7).x
    strengths -= strengths.mean()

    # The sandwich estimate of the covariance, with a deal as one observation.
    players, duels = tables.shape[1], expit(_gaps(strengths))
    spread = _laplacian(prior * (duels**2 + duels.T**2))
    for table, share in _chunks(tables, won):
        deals = np.arange(len(table))[:, None] // players
        residuals = share - softmax(strengths[table], axis=1)
        by_deal = np.bincount((deals * entrants + table).ravel(), residuals.ravel(), (deals.max() + 1) * entrants)
        spread += by_deal.reshape(-1, entrants).T @ by_deal.reshape(-1, entrants)
    # The fit uses up about one deal's residual for each entrant. The model's own variance stands in for it.
    deals_each = np.ceil(len(tables) / players) * min(1, players / entrants)
    spread += information(strengths) / max(1, deals_each)
    inverse = np.linalg.inv(hessian(strengths)) - 1 / entrants
    return ELO * strengths, ELO * Z * np.sqrt(np.diag(inverse @ spread @ inverse))


def _chunks(tables: Array, won: Array) -> Iterator[tuple[Array, Array]]:
    """Some whole deals at a time, which bounds the memory: their tables, and each seat's share of the win."""
    size = _DEALS_AT_ONCE * tables.shape[1]
    for start in range(0, len(tables), size):
        winners = won[start : start + size]
        winners = winners | ~winners.any(axis=1, keepdims=True)
        yield tables[start : start + size].astype(np.int64), winners / winners.sum(axis=1, keepdims=True)


def _distinct(tables: Array) -> tuple[Array, Array]:
    """The sets of entrants that met, and their numbers of games. The games of a deal have the same set."""
    games, players = tables.shape
    kinds, which = np.unique(np.sort(tables[::players], axis=1), axis=0, return_inverse=True)
    return kinds.astype(np.int64), np.bincount(which.ravel(), np.minimum(players, np.arange(games, 0, -players)))


def _gaps(strengths: Array) -> Array:
    return strengths[:, None] - strengths


def _laplacian(weights: Array) -> Array:
    return np.diag(weights.sum(axis=1)) - weights
