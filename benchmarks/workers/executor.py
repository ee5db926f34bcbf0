"""The interface through which the arena and the trainers run jobs side by side, and its version on threads."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from queue import SimpleQueue
from typing import Any, Self

Worker = Callable[[Any], Any]  # from a job to its result
MakeWorker = Callable[[], Worker]  # called once for each thread or process, so a worker may keep state


class Executor(ABC):
    """Runs jobs on `size` workers. Any worker may get any job, so a job holds all that decides its result."""

    size: int

    @abstractmethod
    def submit_chain(self, jobs: Sequence[Any]) -> list[Future[Any]]:
        """Run the jobs in order on one worker. If one fails, the rest fail with it."""

    @abstractmethod
    def close(self) -> None:
        """Drop the jobs that are left, and end the workers."""

    def submit(self, job: Any) -> Future[Any]:
        """Run one job on the next free worker."""
        return self.submit_chain([job])[0]

    def results(self, chains: Iterable[Sequence[Any]]) -> Iterator[Any]:
        """Yield each job's result as it arrives. A chain is drawn only when a worker is free for it."""
        waiting, running = iter(chains), set[Future[Any]]()
        finished: SimpleQueue[Future[Any]] = SimpleQueue()
        free = self.size
        while True:
            for chain in islice(waiting, free):
                futures = self.submit_chain(chain)
                running.add(futures[-1])
                for future in futures:
                    future.add_done_callback(finished.put)
            if not running:
                return
            future = finished.get()
            yield future.result()
            running.discard(future)
            free = self.size - len(running)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class ThreadExecutor(Executor):
    """For work that releases the GIL, as kernels do. Closing it waits for the jobs that have begun."""

    def __init__(self, make_worker: MakeWorker, size: int) -> None:
        self.size = size
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        for _ in range(size):
            self._idle.put(make_worker())
        self._threads = ThreadPoolExecutor(size, thread_name_prefix="paleogym-worker")

    def submit_chain(self, jobs: Sequence[Any]) -> list[Future[Any]]:
        futures: list[Future[Any]] = [Future() for _ in jobs]
        self._threads.submit(self._run, jobs, futures)
        return futures

    def _run(self, jobs: Sequence[Any], futures: list[Future[Any]]) -> None:
        worker = self._idle.get()
        try:
            for job, future in zip(jobs, futures, strict=True):
                future.set_result(worker(job))
        except BaseException as error:
            for future in futures:
                if not future.done():
                    future.set_exception(error)
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
