"""Worker processes, which give users' Python agents a core each and can be ended in the middle of a move.

`multiprocessing` would either run the user's main script again or fork a process that has threads.
"""

import ctypes
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any, Self

import cloudpickle

from paleogym.benchmarks.tournament import supervision
from paleogym.benchmarks.tournament.shards import Dealer, Plan, Played
from paleogym.benchmarks.tournament.supervision import AgentError, Call, Watch
from paleogym.core.game import Game

_SIGNAL_ON_PARENTS_DEATH = 1  # PR_SET_PDEATHSIG

# Before anything is imported that could print, standard output is set aside for our messages.
_START = """
import os, pickle, sys
orders, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
sys.path[:], notes, move_timeout = pickle.load(orders)
from paleogym.benchmarks.workers.processes import serve
serve(orders, replies, notes, move_timeout)
"""


class Unsendable(Exception):
    """The game or an agent cannot be rebuilt in another process."""


def pack(plan: Plan) -> bytes:
    """The plan as bytes. Classes from a notebook or a main script go with their code."""
    try:
        return cloudpickle.dumps(plan)
    except Exception as error:
        raise Unsendable(f"an agent cannot be sent to another process ({error!r})") from None


def _send(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


class WorkerProcess:
    """Our end of a worker."""

    def __init__(self, game: Game, move_timeout: float | None) -> None:
        self._game, self._move_timeout = game, move_timeout
        self._notes = tempfile.TemporaryDirectory(prefix="paleogym-worker-", ignore_cleanup_errors=True)
        notes = Path(self._notes.name)
        self._call, self._stack = (notes / "call").open("w+b"), (notes / "stack").open("w+b")
        # In a session of its own, Ctrl-C reaches only us, and we can end whatever an agent has started.
        self._process = subprocess.Popen(
            [sys.executable, "-u", "-P", "-c", _START],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            env={"OMP_NUM_THREADS": "1", **os.environ},  # the workers already fill the cores
        )
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        self._orders, self._replies = self._process.stdin, self._process.stdout
        self._order((sys.path, self._notes.name, move_timeout))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()
        self._process.wait()
        with suppress(BrokenPipeError):
            self._orders.close()
        for file in (self._replies, self._call, self._stack):
            file.close()
        self._notes.cleanup()

    def send_plan(self, packed: bytes) -> None:
        self._order(packed)

    def wait_until_ready(self) -> None:
        self._reply()
        self._notes.cleanup()  # both ends have the files open, and a kill would leave them behind

    def play(self, shard: range) -> Iterator[Played]:
        self._order(shard)
        while (played := self._reply()) is not None:
            yield played

    def stop(self) -> None:
        if not hasattr(os, "killpg"):
            self._process.kill()
            return
        with suppress(ProcessLookupError, PermissionError):  # already over
            os.killpg(self._process.pid, signal.SIGKILL)

    def _order(self, message: Any) -> None:
        with suppress(BrokenPipeError):  # reading its reply tells why it has gone
            _send(self._orders, message)

    def _reply(self) -> Any:
        try:
            message = pickle.load(self._replies)
        except (EOFError, pickle.UnpicklingError):
            raise self._cause_of_death() from None
        if isinstance(message, Exception):
            raise message
        return message

    def _cause_of_death(self) -> Exception:
        code = self._process.wait()
        noted, stack = self._call.read(), self._stack.read().decode(errors="replace")
        call: Call | None = pickle.loads(noted) if noted else None
        if call is None:
            return ChildProcessError(f"a worker process ended with exit code {code}\n{stack}".rstrip())
        if stack.startswith("Timeout"):
            return call.failure(self._game, f"overran the move timeout of {self._move_timeout:g} s", _traceback(stack))
        return call.failure(self._game, f"ended its process with exit code {code}", _traceback(stack))


def _traceback(dump: str) -> str:
    """The user's frames in what `faulthandler` wrote, where the main thread comes last and its frames reversed."""
    frames = [line for line in dump.rpartition("most recent call first")[2].splitlines() if line.startswith("  File")]
    users = list(takewhile(lambda frame: not frame.startswith(f'  File "{supervision.__file__}"'), frames))
    return "\n".join(["Traceback (most recent call last):", *reversed(users)]) if users else ""


class _NotingWatch(Watch):
    """Leaves the current call, and the stack at a crash or a timeout, in files that outlive the process."""

    def __init__(self, notes: Path, move_timeout: float | None) -> None:
        self._move_timeout = move_timeout
        self._call = (notes / "call").open("r+b", buffering=0)
        self._stack = (notes / "stack").open("r+b")
        faulthandler.enable(self._stack, all_threads=False)

    def start(self, call: Call, timed: bool) -> None:
        self._note(call)
        if timed and self._move_timeout is not None:
            # Its timer needs no GIL, so it also ends an agent that is stuck inside compiled code.
            faulthandler.dump_traceback_later(self._move_timeout, file=self._stack, exit=True)

    def finish(self) -> None:
        faulthandler.cancel_dump_traceback_later()
        self._note(None)

    def _note(self, call: Call | None) -> None:
        self._call.seek(0)
        self._call.write(pickle.dumps(call))


def serve(orders: IO[bytes], replies: IO[bytes], notes: str, move_timeout: float | None) -> None:
    """The worker's end: take a plan, then play shards until the arena has gone."""
    inbox: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                inbox.put(pickle.load(orders))
        finally:
            os._exit(0)  # the arena was killed, perhaps while an agent thinks

    if sys.platform == "linux":  # the listener needs the GIL, which a stuck agent may never release
        ctypes.CDLL(None).prctl(_SIGNAL_ON_PARENTS_DEATH, signal.SIGKILL)
    if hasattr(os, "register_at_fork"):  # an agent's own children must not hold the pipe open after we end
        os.register_at_fork(after_in_child=replies.close)
    Thread(target=listen, daemon=True).start()
    try:
        dealer = Dealer(_unpack(inbox.get()), _NotingWatch(Path(notes), move_timeout))
        while True:
            _send(replies, None)  # ready for a shard
            for played in dealer.play(inbox.get()):
                _send(replies, played)
    except (AgentError, Unsendable) as error:
        _send(replies, error)
    except Exception:
        _send(replies, RuntimeError(f"a worker process failed:\n{traceback.format_exc()}"))


def _unpack(packed: bytes) -> Plan:
    try:
        return pickle.loads(packed)
    except Exception as error:
        raise Unsendable(f"an agent cannot be rebuilt in another process ({error!r})") from None
