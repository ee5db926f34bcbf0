"""Jobs as Ray tasks. Ray places them, and runs one again if its worker or node is lost."""

import pickle
import secrets
import socket
import tempfile
import threading
import traceback
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any

import ray
from ray._private.runtime_env.working_dir import upload_working_dir_if_needed
from ray.exceptions import RayTaskError, RuntimeEnvSetupError

from paleogym.benchmarks.workers.executor import Executor, MakeWorker, Worker
from paleogym.benchmarks.workers.shipping import Shipment, archive_folders, pack, unpack
from paleogym.util.notices import say_once

MOST_TRIES = 4  # of one job; more losses are hardly chance
_PATIENCE_SECONDS = 30.0

# In a worker's process, which serves one executor: its worker, and where the user's files were copied to.
_worker: Worker | None = None
_copies: Path | None = None


def _run(shipment: list[Any], jobs: bytes) -> bytes:
    """The reply is our own pickle, so that arrays arrive writable and errors keep their class."""
    global _worker, _copies
    results: list[Any] = []
    failure: Exception | None = None
    try:
        if _worker is None:
            make_worker, _copies = unpack(ray.get(shipment[0]))
            _worker = make_worker()
        results.extend(map(_worker, pickle.loads(jobs)))
    except ValueError as error:
        failure = error
    except Exception:
        failure = ChildProcessError(f"a worker on {socket.gethostname()} failed:\n{traceback.format_exc()}")
    if failure is not None and _copies is not None:  # name the user's files, not the copies
        failure.args = (str(failure).replace(str(_copies), ""),)
    return pickle.dumps((results, failure), protocol=5)


def _uploaded(shipment: Shipment) -> dict[str, Any]:
    """A `runtime_env` with the user's files. Ray's public way to upload them is only open to a new session."""
    with tempfile.TemporaryDirectory() as folder:
        archive_folders(shipment, archive := Path(folder, "files.zip"))
        return upload_working_dir_if_needed({"working_dir": str(archive)}, include_gitignore=False)


class RayExecutor(Executor):
    """Needs a running session. `variables` are set in the workers, which get the user's files if they are `remote`."""

    def __init__(self, make_worker: MakeWorker, size: int, variables: Mapping[str, str], remote: bool) -> None:
        self.size = size
        shipment = pack(make_worker, remote)
        environment = _uploaded(shipment) if shipment.folders else {}
        # Ray shares a process only among tasks with the same environment, so these processes are ours alone.
        environment["env_vars"] = {**variables, "PALEOGYM_EXECUTOR": secrets.token_hex(8)}
        self._task = ray.remote(num_cpus=1, max_retries=MOST_TRIES - 1, runtime_env=environment)(_run)
        self._shipment = [ray.put(shipment)]  # in a list, it is fetched only by a worker that needs it
        self._running: set[Any] = set()
        notice = "waiting for a Ray worker, which needs a free CPU and may be compiling kernels"
        self._notice = threading.Timer(_PATIENCE_SECONDS, say_once, [notice])
        self._notice.daemon = True
        self._notice.start()

    def submit_chain(self, jobs: Sequence[Any]) -> list[Future[Any]]:
        futures: list[Future[Any]] = [Future() for _ in jobs]
        task = self._task.remote(self._shipment, pickle.dumps(jobs, protocol=5))
        self._running.add(task)
        task.future().add_done_callback(partial(self._finish, task, futures))
        return futures

    def _finish(self, task: Any, futures: list[Future[Any]], reply: Future[bytes]) -> None:
        self._notice.cancel()
        self._running.discard(task)
        try:
            results, failure = pickle.loads(reply.result())
        except Exception as error:
            results, failure = [], _explained(error)
        for future, result in zip(futures, results, strict=False):
            future.set_result(result)
        for future in futures[len(results) :]:
            future.set_exception(failure)

    def close(self) -> None:
        self._notice.cancel()
        for task in self._running.copy():
            ray.cancel(task, force=True)


def _explained(error: Exception) -> Exception:
    if isinstance(error, RayTaskError | RuntimeEnvSetupError):
        cause = str(error).strip().splitlines()[-1]
        return ValueError(f"a Ray worker cannot start. Every node needs the same paleogym as yours: {cause}")
    return ChildProcessError(
        f"{MOST_TRIES} Ray workers died over the same shard. An agent may end its process or use up the memory: "
        f"run without Ray to see where. Ray says: {error}"
    )
