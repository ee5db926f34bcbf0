"""Intervals for win rates, where the games of one deal are not independent."""

from math import sqrt

from paleogym.jit.structs import Array

Z = 1.959963984540054  # 95% of a normal distribution lies within so many standard deviations
# Added to the measured and to the binomial variance of the wins. It is that of 12 independent even games,
# and decides the ratio of the two where there are few deals, few wins or few losses to measure it from.
_PRIOR_VARIANCE = 3.0


def win_interval(wins: Array, games: Array) -> tuple[float, float]:
    """A 95% Wilson interval from each deal's wins and games, at their effective sample size."""
    total = float(games.sum())
    rate = min(1.0, float(wins.sum()) / total)
    measured = float(((wins - rate * games) ** 2).sum())
    # What `measured` would be on average if all games were independent.
    binomial = rate * (1 - rate) * (total - float((games**2).sum()) / total)
    size = total * (binomial + _PRIOR_VARIANCE) / (measured + _PRIOR_VARIANCE)
    centre = (rate * size + Z**2 / 2) / (size + Z**2)
    reach = Z * sqrt(rate * (1 - rate) * size + Z**2 / 4) / (size + Z**2)
    return max(0.0, min(rate, centre - reach)), min(1.0, max(rate, centre + reach))
