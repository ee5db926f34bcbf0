"""Reaching a Ray cluster, or starting one on this machine."""

import logging
import os
import re
import secrets
import signal
import site
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from paleogym.benchmarks.workers.executor import Executor, MakeWorker
from paleogym.util import checks
from paleogym.util.extras import require
from paleogym.util.threads import usable_cores

MAX_RAY_WORKERS = 10_000
SECONDS_TO_ANSWER = 20
_HOMES = ("HOME", "USERPROFILE")  # Windows reads the second
_ADDRESS = re.compile(r"(?:ray://)?(?P<host>[\w.-]{1,253}|\[[0-9a-f:.]{2,45}\]):(?P<port>[0-9]{1,5})", re.ASCII)

# Ray tries for minutes and cannot be interrupted, so a process that can be ended goes first.
_PROBE = """
import socket, sys
try:
    if sys.argv[2:]:
        socket.create_connection((sys.argv[2], int(sys.argv[3]))).close()
    import ray
    ray.init(sys.argv[1], log_to_driver=False)
except Exception as error:
    print("cause:", getattr(error, "strerror", None) or error)
    sys.exit(1)
"""


def checked_address(address: Any) -> str:
    plain = address.strip().lower() if isinstance(address, str) else ""
    parts = _ADDRESS.fullmatch(plain)
    if plain not in ("local", "auto") and not (parts and 0 < int(parts["port"]) < 1 << 16):
        raise ValueError(f"ray must be local, auto, HOST:PORT or ray://HOST:PORT, not {checks.show(address)}")
    return plain


@contextmanager
def ray_cluster(address: str, workers: int | None, most: int) -> Iterator[Callable[[MakeWorker], Executor]]:
    """Connect, and give a way to start executors. By default they have a worker for each CPU, up to `most`."""
    address = checked_address(address)
    require("ray", "ray")
    import ray

    from paleogym.benchmarks.workers.ray_executor import RayExecutor

    with ExitStack() as stack:
        variables = stack.enter_context(session(address, min(workers or usable_cores(), most)))
        # A cluster that scales may have no CPU until it is asked for one.
        size = min(workers or max(1, int(ray.cluster_resources().get("CPU", 0))), most)
        yield lambda make_worker: stack.enter_context(RayExecutor(make_worker, size, variables, address != "local"))


@contextmanager
def session(address: str, local_cores: int) -> Iterator[Mapping[str, str]]:
    """Stay connected, and give the environment that workers are to set. A user's own session is left running."""
    import ray

    if ray.is_initialized():
        if address == "local" or (":" in address and not _is_current(address)):
            raise ValueError(f"this program is already connected to Ray, so give ray='auto', not {address!r}")
        yield {}
        return
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread() and (handler := signal.getsignal(signal.SIGTERM)):
            stack.callback(signal.signal, signal.SIGTERM, handler)  # Ray puts in its own
        if address == "local":
            home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="paleogym-ray-")))
            stack.callback(ray.shutdown)
            with _kept_to_this_machine(home):
                ray.init("local", num_cpus=local_cores, include_dashboard=False, logging_level=logging.WARNING)
            yield dict.fromkeys(_HOMES, str(Path.home()))
        else:
            _probe(address)
            stack.callback(ray.shutdown)
            try:
                ray.init(address, logging_level=logging.WARNING)
            except RuntimeError as error:
                raise ConnectionError(f"cannot reach a Ray cluster at {address}: {error}") from error
            yield {}


def _is_current(address: str) -> bool:
    import ray

    return not ray.util.client.ray.is_connected() and ray.get_runtime_context().gcs_address.lower() == address


def _probe(address: str) -> None:
    parts = _ADDRESS.fullmatch(address)
    command = [
        sys.executable,
        "-P",
        "-c",
        _PROBE,
        address,
        *([parts["host"].strip("[]"), parts["port"]] if parts else []),
    ]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=SECONDS_TO_ANSWER)
    except subprocess.TimeoutExpired:
        raise ConnectionError(f"no Ray cluster answers at {address} within {SECONDS_TO_ANSWER} s") from None
    if done.returncode:
        cause = done.stdout.partition(b"cause:")[2] or done.stderr[-1000:]
        raise ConnectionError(f"cannot reach a Ray cluster at {address}: {cause.decode(errors='replace').strip()}")


@contextmanager
def _kept_to_this_machine(home: Path) -> Iterator[None]:
    """What starts in here listens on loopback alone, and asks nobody anything.

    A head node asks cloud metadata servers who its provider is, even with usage statistics off, unless HOME holds
    a cluster's configuration. With clusters enabled, it also looks for its outward address and listens there.
    """
    from ray._private import ray_constants

    (home / "ray_bootstrap_config.yaml").write_text("{}")
    token = Path.home() / ".ray" / "auth_token"  # the user's, since a process keeps the first that it reads
    (home / ".ray").mkdir(0o700)
    (home / ".ray" / "auth_token").touch(0o600)
    (home / ".ray" / "auth_token").write_text(token.read_text() if token.is_file() else secrets.token_hex(32))
    changes = {
        **dict.fromkeys(_HOMES, str(home)),
        "PYTHONUSERBASE": site.getuserbase(),  # which would move with HOME
        # Workers get the user's HOME back, and would look for the token there.
        "RAY_AUTH_TOKEN_PATH": os.environ.get("RAY_AUTH_TOKEN_PATH") or str(home / ".ray" / "auth_token"),
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
    }
    before, enabled = {name: os.environ.get(name) for name in changes}, ray_constants.ENABLE_RAY_CLUSTER
    os.environ.update(changes)
    ray_constants.ENABLE_RAY_CLUSTER = False  # read from the variable on import, with no public way to set it
    try:
        yield
    finally:
        ray_constants.ENABLE_RAY_CLUSTER = enabled
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
