"""The error rate: the mean chance of winning that an agent's moves throw away in a set's test positions."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import combinations, islice
from typing import Any, NamedTuple

import numpy as np

from paleogym.benchmarks.evaluation.header import header_fields
from paleogym.benchmarks.evaluation.learners import chance_of_beating, learner_name
from paleogym.benchmarks.evaluation.position_sets.asking import ask_all
from paleogym.benchmarks.evaluation.position_sets.files import Task, checked_file, read_split, shipped_set
from paleogym.benchmarks.evaluation.position_sets.results import (
    AgentErrorRate,
    ErrorDifference,
    ErrorRate,
    ErrorRates,
    LearnerErrorDifference,
)
from paleogym.benchmarks.evaluation.secrecy import PUBLIC_SEED
from paleogym.benchmarks.intervals import stratified_mean, sum_over_runs
from paleogym.benchmarks.tournament.entrants import isolated_entrants, loaded_agents
from paleogym.benchmarks.tournament.models import Session
from paleogym.benchmarks.tournament.play import progress_bar
from paleogym.benchmarks.tournament.seating import Seating
from paleogym.benchmarks.tournament.shards import Tournament
from paleogym.benchmarks.tournament.supervision import Timeouts
from paleogym.benchmarks.tournament.text import with_stand_in
from paleogym.core.game import Game
from paleogym.jit.structs import Array

BENCHMARK = {"name": "error-rate", "version": 1}


class Run(NamedTuple):
    name: str
    errors: Array  # by position
    usage: Counter[str]


def error_rates(
    game: Game,
    learners: Sequence[Sequence[Any]],
    positions: Any,
    seed: int,
    workers: int | None,
    timeouts: Timeouts,
    progress: bool,
) -> ErrorRates:
    """A learner is a list of runs, or of one agent. `positions` is a file, or True for the set that ships."""
    test = read_split(shipped_set(game) if positions is True else checked_file(positions), game, "test")
    states = tuple(task.state for task in test.tasks)
    worths = [task.worths for task in test.tasks]
    best = np.array([task.best for task in test.tasks])
    listed = [run for runs in learners for run in runs]
    seating = Seating(1, game.num_players, seed)
    runs = []
    with ExitStack() as stack:
        loaded, _ = stack.enter_context(loaded_agents(listed, game, timeouts))
        session = stack.enter_context(Session(game, loaded, [BENCHMARK, test.digest, seed]))
        session.announce(len(states))
        advance = stack.enter_context(progress_bar(len(listed) * len(states), progress, "positions"))
        for given, agent in zip(listed, loaded, strict=True):
            isolated = isolated_entrants([given], [agent], timeouts.move is not None)
            tournament = Tournament(game, (agent,), seating, len(states), False, timeouts, isolated, states)
            answers = ask_all(session.enter(tournament)[0], workers, advance)
            chosen = [each[action] for each, action in zip(worths, answers.actions.tolist(), strict=True)]
            runs.append(Run(with_stand_in(agent.name, agent.played_by), best - chosen, answers.usage))
    in_order = iter(runs)
    grouped = [list(islice(in_order, len(learner))) for learner in learners]
    benchmark = BENCHMARK | {"set": test.digest, "labels": test.labels}
    standard = positions is True and seed == PUBLIC_SEED and not any(run.usage["fallbacks"] for run in runs)
    summary = Summary(test.tasks)
    return ErrorRates(
        **header_fields(benchmark, game, seed, standard),
        agents=list(map(summary.rate, grouped)),
        differences=[summary.difference(*pair) for pair in combinations(grouped, 2)],
    )


class Summary:
    """The figures that come of errors. Each position is from a game of its own, so they are independent."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self._kinds = [task.kind for task in tasks]
        self._stakes = np.array([np.ptp(list(task.worths.values())) for task in tasks])  # of the worst move

    def rate(self, runs: Sequence[Run]) -> AgentErrorRate:
        usage = Counter[str]()
        for run in runs:
            usage.update(run.usage)
        kinds = [self._rate(kind, runs, np.equal(self._kinds, kind)) for kind, _ in Counter(self._kinds).most_common()]
        each = [self._rate(run.name, [run]) for run in runs] if len(runs) > 1 else None
        return AgentErrorRate(**vars(self._rate(_name(runs), runs)), kinds=kinds, usage=dict(usage) or None, runs=each)

    def difference(self, first: Sequence[Run], second: Sequence[Run]) -> ErrorDifference:
        figures = _name(first), _name(second), *_mean([_errors(first), -_errors(second)], self._stakes)
        if len(first) == 1:
            return ErrorDifference(*figures)
        return LearnerErrorDifference(*figures, *chance_of_beating(-_errors(first), -_errors(second)))

    def _rate(self, name: str, runs: Sequence[Run], chosen: Array | slice = slice(None)) -> ErrorRate:
        stakes = self._stakes[chosen]
        return ErrorRate(name, len(stakes), *_mean([_errors(runs)[..., chosen]], stakes))


def _name(runs: Sequence[Run]) -> str:
    return runs[0].name if len(runs) == 1 else learner_name([run.name for run in runs])


def _errors(runs: Sequence[Run]) -> Array:
    """By run, stratum and position, as `sum_over_runs` takes them."""
    return np.array([[run.errors] for run in runs])


def _mean(terms: Sequence[Array], stakes: Array) -> tuple[float, float | None, float | None]:
    """The sum of the terms' means, with an interval that allows for one blunder that was not seen."""
    if len(stakes) < 2:
        return float(sum(term.mean() for term in terms)), None, None
    step = float(stakes.mean())
    if len(terms[0]) == 1:
        mean, reach, _ = stratified_mean(np.sum(terms, axis=0)[0], step)
    else:
        mean, reach = sum_over_runs(terms, step)
    return mean, mean - reach, mean + reach
