"""Chances of winning from playouts, with their intervals."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from paleogym.agents.playouts.playing import Outcomes
from paleogym.jit.structs import Array

Z = 1.96  # standard errors either way, for 95%


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float
    error: float  # standard


def luck_weight(groups: Iterable[Outcomes]) -> float:
    """The multiple of their luck whose removal steadies the wins most. It falls to 0 where the network misjudges."""
    covariance = 0.0
    variance = 0.0
    for outcomes in groups:
        luck = outcomes.luck - outcomes.luck.mean(axis=0)
        covariance += float((luck * outcomes.wins).sum())
        variance += float((luck**2).sum())
    return min(max(covariance / variance, 0.0), 1.0) if variance else 0.0


def chance_of(wins: Array) -> Estimate:
    """The interval is Agresti and Coull's: two more wins and losses keep it wide after a few equal results."""
    return _estimate(wins, [0, 0, 1, 1], 0.0)


def difference_of(wins: Array, others: Array) -> Estimate:
    """From two moves' playouts in the same worlds."""
    shared = min(len(wins), len(others))
    return _estimate(wins[:shared] - others[:shared], [-1, 1], -1.0)


def _estimate(values: Array, padding: list[int], least: float) -> Estimate:
    padded = np.append(values, padding)
    error = float(padded.std() / np.sqrt(len(padded)))
    mean = min(max(float(values.mean()), least), 1.0)
    low = max(float(padded.mean()) - Z * error, least)
    high = min(float(padded.mean()) + Z * error, 1.0)
    return Estimate(mean, min(low, mean), max(high, mean), error)
