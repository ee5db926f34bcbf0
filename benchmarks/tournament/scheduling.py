"""Sharing a tournament's shards among threads, processes or Ray's workers."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import partial
from threading import Lock
from typing import Protocol

from paleogym.agents.compiled import CompiledAgent
from paleogym.benchmarks.tournament.shards import Dealer, Plan, Played
from paleogym.benchmarks.workers.crews import MAX_RAY_WORKERS, Work, ray_cluster
from paleogym.benchmarks.workers.processes import Unsendable, WorkerProcess, pack
from paleogym.util.notices import say_once

_SECONDS_A_SHARD = 0.5  # about what an interrupted run loses
_LARGEST_SHARD = 512
_WORKERS_A_STRETCH = 50  # with more, shards grow, so that the one process that takes them in is no busier
_LARGEST_SCRIPTED_SHARD = 32
_FEWEST_SCRIPTED_SHARDS = 64


class Worker(Protocol):
    def play(self, shard: range) -> Iterator[Played]: ...

    def stop(self) -> None: ...


class Shards:
    """Hands out the games that are left, to any thread.

    Built-in agents play a game the same way in any shard, so theirs are cut to the pace of play. A user's
    instances last for a shard and may remember, so those cuts depend on the number of games alone.
    """

    def __init__(self, plan: Plan, workers: int) -> None:
        self._left = range(plan.games)
        self._workers, self._stretch = workers, max(1, workers // _WORKERS_A_STRETCH)
        self._fixed = plan.scripted
        self._batched = [not isinstance(agent, CompiledAgent) for agent in plan.agents]
        self._size = 1
        if self._fixed:
            self._size = max(1, min(plan.games // _FEWEST_SCRIPTED_SHARDS, _LARGEST_SCRIPTED_SHARD))
        self._lock = Lock()

    def pace(self, shard: range, seconds: float, last: Played) -> None:
        """Size the next shards by how long this one took."""
        if not self._fixed:
            # A batched network takes about as long for one game as for many, so a cut would not help.
            seconds -= last.seconds[self._batched].sum()
            growth = min(4.0, self._stretch * _SECONDS_A_SHARD / max(seconds, 1e-6))
            self._size = max(1, min(int(len(shard) * growth), self._stretch * _LARGEST_SHARD))

    def take(self) -> range:
        """The next shard; empty when none is left."""
        with self._lock:
            size = self._size
            if not self._fixed:  # smaller towards the end, so that the workers finish together
                size = min(size, max(size // 4, -(-len(self._left) // self._workers)))
            shard, self._left = self._left[:size], self._left[size:]
            return shard


def play_all(plan: Plan, workers: int, move_timeout: float | None, keep: Callable[[Played], None]) -> None:
    """Play every game of the plan. `keep` is called with finished ones, in any order, by one thread at a time."""
    workers = min(workers, plan.games)
    with ExitStack() as stack:
        team: Sequence[Worker]
        if not plan.scripted:
            team = [Dealer(plan) for _ in range(workers)]
        elif workers == 1 and move_timeout is None:
            team = [Dealer(plan)]
        else:
            team = _processes(plan, workers, move_timeout, stack)
        _share(Shards(plan, len(team)), team, keep)


def _processes(plan: Plan, workers: int, move_timeout: float | None, stack: ExitStack) -> Sequence[Worker]:
    try:
        packed = pack(plan)
        with ExitStack() as started:
            team = [started.enter_context(WorkerProcess(plan.game, move_timeout)) for _ in range(workers)]
            for process in team:
                process.send_plan(packed)
            for process in team:
                process.wait_until_ready()
            stack.push(started.pop_all())
        return team
    except Unsendable as error:
        if move_timeout is not None:
            raise ValueError(f"move_timeout needs worker processes, but {error}") from None
        say_once(f"playing in this process, on one core, because {error}")
        return [Dealer(plan)]


def _share(shards: Shards, team: Sequence[Worker], keep: Callable[[Played], None]) -> None:
    keeping = Lock()

    def work(worker: Worker) -> None:
        while shard := shards.take():
            start = time.perf_counter()
            for played in worker.play(shard):
                with keeping:
                    keep(played)
            shards.pace(shard, time.perf_counter() - start, played)

    if len(team) == 1:
        work(team[0])
        return
    with ThreadPoolExecutor(len(team), thread_name_prefix="paleogym-arena") as pool:
        try:
            jobs = [pool.submit(work, worker) for worker in team]
            for job in wait(jobs, return_when=FIRST_EXCEPTION).done:
                job.result()
        finally:
            for worker in team:
                worker.stop()


def play_all_on_ray(
    address: str, plan: Plan, workers: int | None, move_timeout: float | None, keep: Callable[[Played], None]
) -> None:
    """As `play_all`. A shard is kept only once it is whole, so one that is played again counts once."""
    with ray_cluster(address, workers, min(plan.games, MAX_RAY_WORKERS)) as start_crew:
        crew = start_crew(partial(hire_dealer, plan, move_timeout))
        shards, ordered = Shards(plan, crew.size), 0
        while True:
            while ordered < crew.size and (shard := shards.take()):
                crew.order(shard)
                ordered += 1
            if not ordered:
                return
            shard, seconds, results = crew.collect()
            ordered -= 1
            shards.pace(shard, seconds, results[-1])
            for played in results:
                keep(played)


def hire_dealer(plan: Plan, move_timeout: float | None, number: int) -> Work:
    worker: Worker
    if plan.scripted and move_timeout is not None:  # in a child, whose end leaves the worker to tell of it
        (worker,) = _processes(plan, 1, move_timeout, ExitStack())
    else:
        worker = Dealer(plan)

    def play(shard: range) -> tuple[range, float, list[Played]]:
        start = time.perf_counter()
        results = list(worker.play(shard))
        return shard, time.perf_counter() - start, results

    return play
