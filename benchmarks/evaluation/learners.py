"""One learner's runs, which differ only in their seeds, as one result."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from paleogym.benchmarks.evaluation.deals import Played, score
from paleogym.benchmarks.evaluation.scores import LearnerDifference, LearnerScore, WinRate
from paleogym.benchmarks.intervals import sum_over_runs, wilson_interval
from paleogym.jit.structs import Array
from paleogym.util import checks

_DIGITS = 12  # at which two runs' scores count as equal


def checked_learners(given: Sequence[Any], most: int) -> list[list[Any]]:
    """From one learner's runs, or a list of them for each learner."""
    is_nested = any(isinstance(each, list | tuple) for each in given)
    learners = [checks.items(runs, "each learner's runs", 2, most) for runs in (given if is_nested else [given])]
    checks.integer(sum(map(len, learners)), "the number of runs", 2, most)
    for runs in learners:
        distinct = {os.path.realpath(run) if isinstance(run, str | os.PathLike) else id(run) for run in runs}
        if len(distinct) < len(runs):
            raise ValueError(f"a run that is given twice would count as two seeds: {checks.show(runs)}")
    return learners


class Learner(NamedTuple):
    name: str
    names: Sequence[str]  # of its runs
    played: Sequence[Sequence[Played]]  # by run and opponent
    wins: Array  # by run, opponent and deal
    margins: Array  # the same
    step: float  # what one game changes in a deal's share of wins


def learner_name(names: Sequence[str]) -> str:
    """From those of its runs."""
    shared = os.path.commonprefix(list(names)).rstrip("0123456789")  # noqa: RUF071 (letters are meant)
    return f"{shared}* ({len(names)} seeds)" if shared else f"{names[0]} and others ({len(names)} seeds)"


def learner_of(names: Sequence[str], played: Sequence[Sequence[Played]]) -> Learner:
    runs = list(map(Played.joined, names, played))
    return Learner(
        name=learner_name(names),
        names=names,
        played=played,
        wins=np.array([run.wins for run in runs]),
        margins=np.array([run.margins for run in runs]),
        step=1 / runs[0].players,
    )


def _interval(terms: Sequence[Array], step: float, least: float, most: float) -> tuple[float, float, float]:
    mean, reach = sum_over_runs(terms, step)
    return mean, max(least, mean - reach), min(most, mean + reach)


def learner_score(learner: Learner) -> LearnerScore:
    def figures(opponents: slice) -> tuple[float, float, float, float, float, float]:
        wins = _interval([learner.wins[:, opponents]], learner.step, 0.0, 1.0)
        return wins + _interval([learner.margins[:, opponents]], 0, -np.inf, np.inf)

    each = [WinRate(other.name, *figures(slice(place, place + 1))) for place, other in enumerate(learner.played[0])]
    runs = [score(name, played, None) for name, played in zip(learner.names, learner.played, strict=True)]
    usage = Played.joined(learner.name, [part for played in learner.played for part in played]).usage
    return LearnerScore(learner.name, *figures(slice(None)), each, None, dict(usage) or None, runs)


def learner_difference(first: Learner, second: Learner) -> LearnerDifference:
    wins = _interval([first.wins, -second.wins], first.step, -1.0, 1.0)
    margins = _interval([first.margins, -second.margins], 0, -np.inf, np.inf)
    chance = chance_of_beating(first.wins, second.wins)
    return LearnerDifference(first.name, second.name, *wins, None, *margins, *chance)


def chance_of_beating(first: Array, second: Array) -> tuple[float, float, float]:
    """That a run of the first has a higher mean than one of the second, with its interval. The first axis is runs."""
    leads = np.subtract.outer(first.mean(axis=(1, 2)), second.mean(axis=(1, 2))).round(_DIGITS)
    probability = float((np.sign(leads).mean() + 1) / 2)
    # This mean over all pairs varies no more than that of as many separate pairs as the smaller learner has runs.
    low, high = wilson_interval(probability, min(leads.shape))
    return probability, float(low), float(high)
