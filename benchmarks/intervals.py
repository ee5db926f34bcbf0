"""Intervals for win rates, where the games of one deal are not independent."""

from math import sqrt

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
    # What `measured` would be on average if all games were independent.
    binomial = rate * (1 - rate) * (total - float((games**2).sum()) / total)
    size = total * (binomial + _PRIOR_VARIANCE) / (measured + _PRIOR_VARIANCE)
    centre = (rate * size + Z**2 / 2) / (size + Z**2)
    reach = Z * sqrt(rate * (1 - rate) * size + Z**2 / 4) / (size + Z**2)
    return max(0.0, min(rate, centre - reach)), min(1.0, max(rate, centre + reach))


def stratified_mean(values: Array, step: float) -> tuple[float, float, float]:
    """The mean of values by stratum and deal, the half-width of its 95% interval, and its measured variance.

    `step` is what one game changes in a deal's value. The interval allows for one such game that was not seen.
    """
    from scipy.stats import t  # slow to import

    strata, deals = values.shape
    variance = float(values.var(axis=1, ddof=1).mean()) / values.size
    reach = t.ppf(0.975, strata * (deals - 1)) * sqrt(variance + (step / values.size) ** 2)
    return float(values.mean()), float(reach), variance
