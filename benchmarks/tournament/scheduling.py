"""Sharing a tournament's shards among the workers of an executor."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from math import ceil
from threading import Event

from paleogym.agents.compiled import CompiledAgent
from paleogym.agents.search.mcts import SearchAgent
from paleogym.benchmarks.tournament.shards import Job, ShardPlayer, ShardResult, Stint, Tournament
from paleogym.benchmarks.tournament.supervision import blaming_agents
from paleogym.benchmarks.workers.executor import Executor, MakeWorker, ThreadExecutor, Worker
from paleogym.benchmarks.workers.processes import ProcessExecutor, Unsendable, WorkerProcess
from paleogym.benchmarks.workers.ray_session import MAX_RAY_WORKERS, ray_cluster
from paleogym.util.notices import say_once
from paleogym.util.threads import usable_cores

_SECONDS_A_SHARD = 0.5  # about what an interrupted run loses
_LARGEST_SHARD = 512
LARGEST_BATCHED_SHARD = 2048  # with a network at the table. It bounds a worker's memory.
_SMALLEST_POLICY_SHARD = 256  # the threads take turns to call a policy, so smaller shards would only mean more calls
_SMALLEST_BESIDE_SEARCH = 32
_WORKERS_A_STRETCH = 50  # with more, shards grow, so that the one process that takes them in is no busier


class Shards:
    """Cuts a tournament into chains of jobs.

    Without a user's bot a game is the same in any shard, so shards are cut to the pace of play.
    """

    def __init__(self, tournament: Tournament, workers: int) -> None:
        self._tournament = tournament
        self._workers, self._stretch = workers, max(1, workers // _WORKERS_A_STRETCH)
        self._networks = [not isinstance(agent, CompiledAgent) for agent in tournament.agents]
        self._largest = LARGEST_BATCHED_SHARD if any(self._networks) else self._stretch * _LARGEST_SHARD
        searches = any(isinstance(agent, SearchAgent) for agent in tournament.agents)
        self._batched = any(self._networks) and not searches
        self._size = 1

    def pace(self, result: ShardResult) -> None:
        """Size the next shards by how long this one took."""
        # A network takes about as long for one game as for many, so a cut would not help.
        seconds = result.elapsed - result.seconds[self._networks].sum()
        growth = min(4.0, self._stretch * _SECONDS_A_SHARD / max(seconds, 1e-6))
        self._size = max(1, min(int(len(result.games) * growth), self._largest))

    def __iter__(self) -> Iterator[Sequence[Job]]:
        tournament, left = self._tournament, range(self._tournament.games)
        at_once = min(self._workers, ceil(len(left) / (_SMALLEST_POLICY_SHARD if tournament.has_policy else 1)))
        rounds = ceil(len(left) / (at_once * self._largest))
        even = ceil(len(left) / (at_once * rounds))
        while left:
            if tournament.scripted:
                size = tournament.scripted_shard
            elif self._batched:
                size = even
            else:  # smaller towards the end, so that the workers finish together
                size = min(self._size, max(self._size // 4, ceil(len(left) / self._workers)))
                size = max(size, _SMALLEST_BESIDE_SEARCH * tournament.has_policy)
            shard, left = left[:size], left[size:]
            # Bots are slow and may fail, so each of their games is kept as soon as it ends.
            if not tournament.scripted:
                yield [shard]
            elif tournament.has_policy or tournament.concurrency > 1:
                yield [Stint(shard, ended) for ended in range(1, len(shard) + 1)]
            else:
                yield [range(number, number + 1) for number in shard]


def play_all(
    tournament: Tournament,
    keep: Callable[[ShardResult], None],
    workers: int | None = None,
    ray: str | None = None,
    spare: WorkerProcess | None = None,
) -> None:
    """Play every game, and call `keep` with the finished ones, in any order. `spare` is a process to reuse."""
    stop = Event()
    make_worker = partial(ShardPlayer, tournament)
    local_workers = min(workers or usable_cores(), tournament.games)
    with blaming_agents(tournament.game), ExitStack() as stack:
        executor: Executor | None
        if ray is not None:
            start = stack.enter_context(ray_cluster(ray, workers, min(tournament.games, MAX_RAY_WORKERS)))
            executor = start(partial(_ray_worker, tournament))
        elif executor := local_executor(tournament, local_workers, make_worker, spare, partial(make_worker, stop)):
            stack.enter_context(executor)
            stack.callback(stop.set)
        shards = Shards(tournament, executor.size if executor else 1)
        jobs = (job for chain in shards for job in chain)
        for results in executor.results(shards) if executor else map(ShardPlayer(tournament), jobs):
            for result in results:
                shards.pace(result)
                keep(result)


def local_executor(
    tournament: Tournament,
    workers: int,
    make_worker: MakeWorker,
    spare: WorkerProcess | None = None,
    make_for_thread: MakeWorker | None = None,
) -> Executor | None:
    """None means to play on the caller's thread. `make_for_thread` may hold what cannot go to a process."""
    if tournament.isolated or (tournament.scripted and workers > 1):
        try:
            return ProcessExecutor(make_worker, workers, spare)
        except Unsendable as error:
            if tournament.timeouts.move is not None:
                raise ValueError(f"move_timeout needs worker processes, but {error}") from None
            say_once(f"playing in this process, on one core, because {error}")
            return None
    return ThreadExecutor(make_for_thread or make_worker, workers) if workers > 1 else None


def _ray_worker(tournament: Tournament) -> Worker:
    if not tournament.isolated or tournament.timeouts.move is None:
        return ShardPlayer(tournament)
    process = WorkerProcess()  # a timeout ends this child, which leaves Ray's worker to tell of it
    with blaming_agents(tournament.game):
        process.wait_for(process.start(partial(ShardPlayer, tournament)))

    def play(job: Job) -> list[ShardResult]:
        with blaming_agents(tournament.game):
            return process(job)

    return play
