"""A crew carries out orders side by side: on this machine's threads here, and on a Ray cluster in `ray_workers`."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from typing import Any, Protocol

from paleogym.benchmarks.workers.ray_session import checked_address, session
from paleogym.util.extras import require
from paleogym.util.threads import usable_cores

MAX_RAY_WORKERS = 10_000

Work = Callable[[Any], Any]  # from an order to its result
Hire = Callable[[int], Work]  # prepares a worker, given a number that no other has had


class Crew(Protocol):
    size: int  # of workers, when all are there

    def order(self, order: Any) -> None: ...

    def collect(self) -> Any:
        """Wait for the result of some order, or raise its error."""

    def close(self) -> None: ...


class ThreadCrew:
    """Its results come in the order given, so they do not depend on the threads' timing."""

    def __init__(self, work: Work, size: int) -> None:
        self.size, self._work = size, work
        self._threads = ThreadPoolExecutor(size)
        self._ordered: deque[Future[Any]] = deque()

    def order(self, order: Any) -> None:
        self._ordered.append(self._threads.submit(self._work, order))

    def collect(self) -> Any:
        return self._ordered.popleft().result()

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)


@contextmanager
def ray_cluster(address: str, workers: int | None, most: int) -> Iterator[Callable[[Hire], Crew]]:
    """Connect, and give a way to start a crew. By default it has a worker for each of the CPUs, up to `most`."""
    address = checked_address(address)
    require("ray", "ray")
    from paleogym.benchmarks.workers.ray_workers import RayCrew, cpus

    with ExitStack() as stack:
        environment = stack.enter_context(session(address, min(workers or usable_cores(), most)))
        size = min(workers or cpus(), most)
        yield lambda hire: stack.enter_context(closing(RayCrew(hire, size, environment)))
