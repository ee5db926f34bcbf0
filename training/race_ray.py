"""What Ray costs against threads, and a shard's bytes and seconds: `python -m paleogym.training.race_ray GAME`."""

import pickle
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from typing import Any, NamedTuple

import torch
import typer

import paleogym
from paleogym.benchmarks.tournament.results import Tally
from paleogym.benchmarks.tournament.scheduling import hire_dealer, play_all, play_all_on_ray
from paleogym.benchmarks.tournament.seating import Seating
from paleogym.benchmarks.tournament.shards import Plan, Played
from paleogym.benchmarks.workers.crews import ray_cluster
from paleogym.benchmarks.workers.ray_session import session
from paleogym.core.game import Game
from paleogym.training.learner import Learner, Progress, Setup
from paleogym.training.methods import METHODS, settings_for
from paleogym.training.model import tensors_of
from paleogym.training.ppo import trainer as ppo
from paleogym.training.ppo.games import Shard, hire_collector
from paleogym.training.td import trainer as td

ROUNDS = 3


class Pace(NamedTuple):
    """Of a run once all of its workers are busy."""

    done: int  # games, or decisions learnt from
    steps: int  # shards, or updates
    seconds: float
    own_seconds: float  # of CPU, in this process


class _Enough(Exception):
    pass


class _Stopwatch:
    """Starts a while after the first result."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._marks: list[Pace] = []

    def note(self, done: int) -> None:
        now = time.perf_counter()
        self._marks.append(Pace(done, 1, now, time.process_time()))
        if now - self._marks[0].seconds > 1.5 * self._seconds:
            raise _Enough

    def pace(self) -> Pace:
        first, *rest = (mark for mark in self._marks if mark.seconds - self._marks[0].seconds > self._seconds / 2)
        spent = rest[-1].seconds - first.seconds, rest[-1].own_seconds - first.own_seconds
        return Pace(sum(mark.done for mark in rest), len(rest), *spent)


def _play(plan: Plan, workers: int, on_ray: bool, watch: _Stopwatch) -> None:
    tally = Tally(plan)

    def keep(played: Played) -> None:
        tally.add(played)
        watch.note(len(played.games))

    if on_ray:
        play_all_on_ray("auto", plan, workers, None, keep)
    else:
        play_all(plan, workers, None, keep)


@contextmanager
def _learner(game: Game, method: str, workers: int, on_ray: bool) -> Iterator[Learner]:
    with ray_cluster("auto", workers, workers) if on_ray else nullcontext() as cluster:
        settings, progress = settings_for(game, method, {}), Progress(0, 1e9, 0.0)
        setup = Setup(game, settings, progress, 0, None, workers, torch.device("cpu"), cluster)
        with closing(METHODS[method].learner.for_run(setup)) as learner:
            yield learner


def _train(game: Game, method: str, workers: int, on_ray: bool, watch: _Stopwatch) -> None:
    with _learner(game, method, workers, on_ray) as learner:
        while True:
            learner.advance(progress := Progress(0, 1e9, 0.0))
            watch.note(progress.samples)


def _race(name: str, run: Callable[[bool, _Stopwatch], None], seconds: float) -> Pace:
    paces: dict[bool, list[Pace]] = {False: [], True: []}
    for on_ray in (False, True) * ROUNDS:
        try:
            run(on_ray, watch := _Stopwatch(seconds))
        except _Enough:
            paces[on_ray].append(watch.pace())
    threads, ray = ([pace.done / pace.seconds for pace in paces[on_ray]] for on_ray in (False, True))
    ratios = sorted(theirs / ours for ours, theirs in zip(threads, ray, strict=True))
    total = Pace(*map(sum, zip(*paces[True], strict=True)))
    print(
        f"{name}: threads {statistics.median(threads):,.1f}/s, Ray {statistics.median(ray):,.1f}/s, ratios "
        f"{', '.join(f'{ratio:.2f}' for ratio in ratios)}; on Ray, this process spends "
        f"{1000 * total.own_seconds / total.steps:.1f} ms on each shard or update"
    )
    return total


def _weigh(order: Any, work: Callable[[Any], Any]) -> None:
    result = work(order)
    start = time.perf_counter()
    for _ in range(ROUNDS):
        work(order)
    sent, returned = (len(pickle.dumps(message, protocol=5)) for message in (order, result))
    print(f"  a shard: {sent:,} bytes out, {returned:,} back, {(time.perf_counter() - start) / ROUNDS:.3f} s of a core")


def main(name: str, workers: int = 2, seconds: float = 6) -> None:
    game = paleogym.load(name)
    tiny = partial(paleogym.benchmarks.arena, game, ["heuristic"], 4 * workers, workers=workers)
    tiny()
    start = time.perf_counter()
    tiny(ray="local")
    print(f"starting and stopping a local cluster and its workers: {time.perf_counter() - start:.1f} s")
    with session("local", workers):
        for first in ("heuristic", "mcts:200"):
            table = [first, *["heuristic"] * (game.num_players - 1)]
            agents = tuple(paleogym.agents.load(agent, game, 0) for agent in table)
            plan = Plan(game, agents, Seating(len(table), game.num_players, 0), 10_000_000, recorded=False)
            pace = _race(f"arena of {first}, games", partial(_play, plan, workers), seconds)
            _weigh(range(round(pace.done / pace.steps)), hire_dealer(plan, None, 0))
        for method in ("td", "ppo"):
            _race(f"{method}, decisions", partial(_train, game, method, workers), seconds)
            with _learner(game, method, 1, on_ray=False) as learner:
                tensors = tensors_of(learner.model)
                if isinstance(learner, td.Trainer):
                    _weigh((tensors, 0), learner.hire(0))
                if isinstance(learner, ppo.Trainer):
                    shard = Shard(learner.settings.games // workers, tensors, [], None)
                    _weigh(shard, hire_collector(game, learner.settings, 0, learner.yardsticks, [], 0))


if __name__ == "__main__":
    typer.run(main)
