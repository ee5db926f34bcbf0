"""Intervals for win rates and means. They count deals, since the games of one deal need not be independent."""

from collections.abc import Sequence
from math import sqrt
from typing import Any

import numpy as np

from paleogym.jit.structs import Array

Z = 1.959963984540054  # 95% of a normal distribution lies within so many standard deviations
# Added to the measured and to the binomial variance of the wins. It is that of 12 independent even games,
# and decides the ratio of the two where there are few deals, few wins or few losses to measure it from.
_PRIOR_VARIANCE = 3.0


def win_interval(wins: Array, games: Array, rates: Array | None = None) -> tuple[float, float]:
    """A 95% Wilson interval from each deal's wins and games, at their effective sample size.

    Where the deals fall into fixed strata, `rates` has the win rate of each deal's stratum.
    """
    total = float(games.sum())
    rate = min(1.0, float(wins.sum()) / total)
    measured = float(((wins - (rate if rates is None else rates) * games) ** 2).sum())
    low, high = effective_interval(rate, total, float((games**2).sum()), measured)
    return float(low), float(high)


def effective_interval(rate: Any, total: Any, squares: Any, measured: Any) -> tuple[Any, Any]:
    """`win_interval` from sums over the deals: of the games, of their squares, and of the wins' squared residuals."""
    # What `measured` would be on average if all games were independent.
    binomial = rate * (1 - rate) * (total - squares / total)
    return wilson_interval(rate, total * (binomial + _PRIOR_VARIANCE) / (measured + _PRIOR_VARIANCE))


def wilson_interval(rate: Any, trials: Any) -> tuple[Any, Any]:
    """For a number or an array of them."""
    centre = (rate * trials + Z**2 / 2) / (trials + Z**2)
    reach = Z * np.sqrt(rate * (1 - rate) * trials + Z**2 / 4) / (trials + Z**2)
    return np.clip(centre - reach, 0, rate), np.clip(centre + reach, rate, 1)


def mean_interval(totals: Array, counts: Array) -> tuple[float, float] | None:
    """A 95% interval for a mean, from each deal's total and count. None unless two deals count."""
    from scipy.special import stdtrit  # slow to import

    deals = np.count_nonzero(counts)
    if deals < 2:
        return None
    mean = totals.sum() / counts.sum()
    variance = ((totals - mean * counts) ** 2).sum() * deals / (deals - 1)
    reach = stdtrit(deals - 1, 0.975) * sqrt(variance) / counts.sum()
    return float(mean - reach), float(mean + reach)


def margins(scores: Array) -> Array:
    """From scores by game and seat: each seat's score less the mean of the others'."""
    players = scores.shape[1]
    return (scores - scores.mean(axis=1, keepdims=True)) * players / max(players - 1, 1)


def stratified_mean(values: Array, step: float) -> tuple[float, float, float]:
    """The mean of values by stratum and deal, the half-width of its 95% interval, and its measured variance.

    `step` is what one game changes in a deal's value. The interval allows for one such game that was not seen.
    """
    from scipy.special import stdtrit  # slow to import

    strata, deals = values.shape
    variance = float(values.var(axis=1, ddof=1).mean()) / values.size
    reach = stdtrit(strata * (deals - 1), 0.975) * sqrt(variance + (step / values.size) ** 2)
    return float(values.mean()), float(reach), variance


def sum_over_runs(terms: Sequence[Array], step: float) -> tuple[float, float]:
    """The sum of the terms' means, and the half-width of its 95% interval over runs as well as deals.

    A term has one learner's values by run, stratum and deal. `step` is as for `stratified_mean`.
    """
    from scipy.special import stdtrit  # slow to import

    mean, reach_of_deals, variance_of_deals = stratified_mean(np.sum([term.mean(axis=0) for term in terms], 0), step)
    squared_reach = 0.0
    counted = 0.0  # the part of the deals' variance that no two runs share, which the runs' spread includes
    for term in terms:
        runs = len(term)
        squared_reach += stdtrit(runs - 1, 0.975) ** 2 * term.mean(axis=(1, 2)).var(ddof=1) / runs
        counted += (term - term.mean(axis=0)).var(axis=2, ddof=1).mean() / (runs - 1) / term[0].size
    return mean, sqrt(squared_reach + reach_of_deals**2 - Z**2 * min(counted, variance_of_deals))
