"""A crew of Ray actors. A worker that is lost is replaced, and its order goes to the next that is free."""

import os
import pickle
import socket
import traceback
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from paleogym.benchmarks.workers.crews import Hire
from paleogym.benchmarks.workers.parcels import Parcel, make_parcel, open_parcel
from paleogym.util.notices import say_once

MOST_TRIES = 4  # of one order, or of starting one worker; more losses are hardly chance
PATIENCE = 30.0  # seconds without a worker, before the user is told


def cpus() -> int:
    """At least one, since a cluster that scales may have none until it is asked."""
    return max(1, int(ray.cluster_resources().get("CPU", 0)))


class PaleogymWorker:
    """The actor. Its replies are our own pickles, so that arrays arrive writable and errors keep their class."""

    _root: Path | None = None

    def start(self, parcel: Parcel, number: int, environment: Mapping[str, str]) -> bytes:
        os.environ.update(environment)
        return self._reply(lambda: self._prepare(parcel, number))

    def work(self, order: bytes) -> bytes:
        return self._reply(lambda: self._work(pickle.loads(order)))

    def _prepare(self, parcel: Parcel, number: int) -> None:
        context = ray.get_runtime_context()
        try:
            hire, self._root = open_parcel(parcel, Path(context.get_temp_dir(), context.get_session_name(), "paleogym"))
        except ValueError as error:
            raise ValueError(f"a worker on {socket.gethostname()} cannot start: {error}") from None
        self._work = hire(number)

    def _reply(self, action: Callable[[], Any]) -> bytes:
        failure: Exception
        try:
            return pickle.dumps(action(), protocol=5)
        except ValueError as error:
            failure = error
        except Exception:
            failure = ChildProcessError(f"a worker on {socket.gethostname()} failed:\n{traceback.format_exc()}")
        if self._root is not None:  # name the user's files, not our copies
            failure.args = (str(failure).replace(str(self._root), ""),)
        return pickle.dumps(failure)


@dataclass
class _Order:
    pickled: bytes
    tries: int = 1


class RayCrew:
    """A thread of its own hands out the orders, so that workers do not wait while the caller is busy.

    That thread alone touches the workers and the backlog: everything else reaches it as a call in `_events`.
    """

    def __init__(self, hire: Hire, size: int, environment: Mapping[str, str]) -> None:
        self.size, self._environment = size, environment
        self._parcel, self._actor = ray.put(make_parcel(hire)), ray.remote(num_cpus=1)(PaleogymWorker)
        self._workers: list[Any] = []
        self._idle: deque[Any] = deque()
        self._backlog: deque[_Order] = deque()
        self._events: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._results: SimpleQueue[bytes | Exception] = SimpleQueue()
        self._hired = self._ready = 0
        for _ in range(size):
            self._events.put(self._hire)
        self._foreman = Thread(target=self._manage, name="paleogym-ray", daemon=True)
        self._foreman.start()

    def order(self, order: Any) -> None:
        self._events.put(partial(self._backlog.append, _Order(pickle.dumps(order, protocol=5))))

    def collect(self) -> Any:
        while True:
            try:
                reply = self._results.get(timeout=PATIENCE)
            except Empty:
                if not self._ready:
                    say_once("waiting for a Ray worker, which needs a free CPU and may be compiling kernels")
                continue
            result = pickle.loads(reply) if isinstance(reply, bytes) else reply
            if isinstance(result, Exception):
                raise result
            return result

    def close(self) -> None:
        self._events.put(None)
        self._foreman.join()
        while self._workers:
            ray.kill(self._workers.pop())

    def _manage(self) -> None:
        try:
            while event := self._events.get():
                event()
                while self._idle and self._backlog:
                    worker, order = self._idle.popleft(), self._backlog.popleft()
                    self._after(worker.work.remote(order.pickled), partial(self._finished, worker, order))
        except Exception as error:
            self._results.put(error)

    def _after(self, call: Any, then: Callable[[Future[bytes]], None]) -> None:
        # The callback holds `call`, because Ray drops a result that nobody refers to.
        call.future().add_done_callback(lambda reply, held=call: self._events.put(partial(then, reply)))

    def _hire(self, tries: int = 1) -> None:
        worker = self._actor.remote()
        self._workers.append(worker)
        call = worker.start.remote(self._parcel, self._hired, self._environment)
        self._hired += 1
        self._after(call, partial(self._started, worker, tries))

    def _started(self, worker: Any, tries: int, reply: Future[bytes]) -> None:
        error = reply.exception()
        if isinstance(error, RayTaskError) or getattr(error, "actor_init_failed", False):
            cause = str(error).strip().splitlines()[-1]
            raise ValueError(f"a Ray worker cannot start. Every node needs the same paleogym as yours: {cause}")
        if isinstance(error, RayError):
            self._give_up_on(worker, tries, "while starting", error)
            self._hire(tries + 1)
        elif failure := pickle.loads(reply.result()):
            raise failure
        else:
            self._ready += 1
            self._idle.append(worker)

    def _finished(self, worker: Any, order: _Order, reply: Future[bytes]) -> None:
        if isinstance(error := reply.exception(), RayError):
            self._ready -= 1
            self._give_up_on(worker, order.tries, "over the same shard", error)
            self._backlog.appendleft(_Order(order.pickled, order.tries + 1))
            self._hire()
        else:
            self._results.put(reply.result())
            self._idle.append(worker)

    def _give_up_on(self, worker: Any, tries: int, when: str, error: Exception) -> None:
        ray.kill(worker)  # it may only be out of reach
        self._workers.remove(worker)
        if tries == MOST_TRIES:
            raise ChildProcessError(
                f"{tries} Ray workers died {when}. An agent may end its process or use up the memory: "
                f"run without Ray to see where. Ray says: {error}"
            )
        say_once("a Ray worker was lost, so its work is being done again")
