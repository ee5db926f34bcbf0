"""Workers in loky's processes, which give Python code a core each and can be ended in the middle of a call.

A pool has no timeout, and says neither which job killed a worker nor how. This adds those, and ends what a bot started.
"""

import ctypes
import faulthandler
import multiprocessing
import os
import pickle
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import cloudpickle
import loky
from loky.backend import resource_tracker
from loky.backend.context import LokyContext

from paleogym.benchmarks.workers.executor import MakeWorker, ThreadExecutor, Worker
from paleogym.util.notices import say_once

STALL_SECONDS = 60.0  # in one activity without a timeout, before the user is told
_GRACE_SECONDS = 5.0  # for a worker to end itself after a timeout, which leaves its stack
_POLL_SECONDS = 0.25
_PR_SET_PDEATHSIG = 1

# In a worker: the files that hold its current activity, and its stack after a crash or a timeout.
_files: dict[str, IO[bytes]] = {}


class Unsendable(ValueError):
    """The work cannot be moved to another process."""


class WorkerDied(ChildProcessError):
    """A worker process ended in the middle of a job.

    Attributes:
        activity: What it had last passed to `activity`, or None if it was not inside one.
        how: Why it ended, as the rest of a sentence.
        stack: What `faulthandler` wrote, if anything.
        overran: The timeout that ended it, if one did.
    """

    def __init__(self, activity: Any, how: str, stack: str, overran: float | None = None) -> None:
        super().__init__(f"a worker {how}\n{stack}".rstrip())
        self.activity, self.how, self.stack = activity, how, stack
        self.overran = overran


@contextmanager
def activity(what: Any, timeout: float | None) -> Iterator[None]:
    """In a worker process, note what it is doing, and end it after `timeout` seconds. Elsewhere, do nothing."""
    if not _files:
        yield
        return
    _note(what, timeout)
    if timeout is not None:  # this timer needs no GIL, so it also ends a call that is stuck in compiled code
        faulthandler.dump_traceback_later(timeout, file=_files["stack"], exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
        _note(None, None)


def in_worker_process() -> bool:
    return bool(_files)


def _note(what: Any, timeout: float | None) -> None:
    _files["activity"].seek(0)
    _files["activity"].write(pickle.dumps((what, timeout, time.monotonic())))


def _prepare_process(folder: Path) -> None:
    os.dup2(2, 1)  # what a worker prints stays out of a command's results
    if hasattr(os, "setsid"):  # Ctrl-C reaches only the parent, which can end all that the worker starts
        os.setsid()
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    _files.update({name: (folder / name).open("wb", buffering=0) for name in ("activity", "stack")})
    faulthandler.enable(_files["stack"], all_threads=False)


@lru_cache(maxsize=1)
def _worker(setup: Path) -> Worker:
    try:
        with activity("unpickling its work", None):
            make_worker = pickle.loads(setup.read_bytes())
    except Exception as error:
        raise Unsendable(f"an agent cannot be rebuilt in another process ({error!r})") from None
    return make_worker()


def _run(setup: Path, jobs: Sequence[Any]) -> list[Any]:
    return list(map(_worker(setup), jobs))


class _Context(LokyContext):
    """Remembers its process, whose exit code loky does not give."""

    def Process(self, **arguments: Any) -> Any:
        self.process = LokyContext.Process(**arguments)
        return self.process


class WorkerProcess:
    """A worker in a pool of its own, so that a death is known to be this job's. Call it with a job."""

    def __init__(self) -> None:
        if multiprocessing.current_process().daemon:
            raise Unsendable("a daemonic process cannot start workers")
        self._folder = Path(tempfile.mkdtemp(prefix="paleogym-worker-"))
        resource_tracker.register(str(self._folder), "folder")  # which removes it if we are killed
        for name in ("activity", "stack"):
            (self._folder / name).touch()
        self._context, self._setups, self._closed = _Context(), 0, False
        self._pool = loky.ProcessPoolExecutor(
            1,
            context=self._context,
            initializer=_prepare_process,
            initargs=(self._folder,),
            env={"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", "1"), "PYTHONUNBUFFERED": "1"},
        )

    def start(self, make_worker: MakeWorker) -> Future[Any]:
        """Begin to make the worker, in place of any earlier one. Pass the future to `wait_for`."""
        try:
            pickled = cloudpickle.dumps(make_worker)
        except Exception as error:  # a user's object can raise anything
            raise Unsendable(f"an agent cannot be sent to another process ({error!r})") from None
        self._setups += 1
        self._setup = self._folder / f"setup-{self._setups}"  # a file, as loky replaces a process that grows
        self._setup.write_bytes(pickled)
        return self._pool.submit(_run, self._setup, [])

    def __call__(self, job: Any) -> Any:
        return self.wait_for(self._pool.submit(_run, self._setup, [job]))[0]

    def wait_for(self, future: Future[Any]) -> Any:
        """The future's result. Raises WorkerDied, and tells the user of a stall."""
        last, since, overran = b"", time.monotonic(), False
        while not wait([future], _POLL_SECONDS).done:
            if (noted := (self._folder / "activity").read_bytes()) != last or not noted:
                last, since = noted, time.monotonic()
            else:
                what, timeout, _ = pickle.loads(noted)
                overran = timeout is not None and time.monotonic() - since > timeout + _GRACE_SECONDS
                if what is not None and timeout is None and time.monotonic() - since > STALL_SECONDS:
                    say_once(f"a worker has spent over {STALL_SECONDS:g} s on {what}")
            # A child that the worker forked would keep loky from noticing its end.
            if overran or self._context.process.exitcode is not None:
                self._kill()
        try:
            return future.result()
        except loky.BrokenProcessPool:
            raise self._cause_of_death(overran) from None

    def _cause_of_death(self, overran: bool) -> WorkerDied:
        self._pool.shutdown()
        noted, stack = (self._folder / "activity").read_bytes(), (self._folder / "stack").read_text(errors="replace")
        what, timeout, _ = pickle.loads(noted) if noted else (None, None, None)
        code = self._context.process.exitcode or 0
        if timeout is not None and (overran or stack.startswith("Timeout")):
            return WorkerDied(what, f"overran the move timeout of {timeout:g} s", stack, timeout)
        named = f" ({signal.strsignal(-code)})" if code < 0 else ""
        return WorkerDied(what, f"ended its process with exit code {code}{named}", stack)

    def _kill(self) -> None:
        if self._setups and hasattr(os, "killpg"):
            with suppress(ProcessLookupError, PermissionError):  # already over
                os.killpg(self._context.process.pid, signal.SIGKILL)

    def stop(self) -> None:
        """End the process, and whatever it has started."""
        self._pool.shutdown(kill_workers=True)
        self._kill()

    def close(self) -> None:
        """Stop, and remove the files."""
        if not self._closed:
            self._closed = True
            self.stop()
            shutil.rmtree(self._folder, ignore_errors=True)
            resource_tracker.unregister(str(self._folder), "folder")


class ProcessExecutor(ThreadExecutor):
    """Each worker has a process, and a thread here that waits for it. `spare` is a process to use as the first."""

    def __init__(self, make_worker: MakeWorker, size: int, spare: WorkerProcess | None = None) -> None:
        self._processes = [spare] if spare else []
        try:
            self._processes.extend(WorkerProcess() for _ in range(size - len(self._processes)))
            for process, started in [(process, process.start(make_worker)) for process in self._processes]:
                process.wait_for(started)
        except BaseException:
            for process in self._processes:
                process.close()
            raise
        super().__init__(iter(self._processes).__next__, size)

    def close(self) -> None:
        for process in self._processes:
            process.stop()
        super().close()
        for process in self._processes:
            process.close()
