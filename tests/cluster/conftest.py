"""These tests start Ray, and only where it can reach nothing: run them with `make test-ray`."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from paleogym.jit.cache import cache_folder


def pytest_collection_modifyitems():
    routes = (
        Path("/proc/net/route").read_text().splitlines()[1:] + Path("/proc/net/ipv6_route").read_text().splitlines()
    )
    if any("lo" not in route.split() for route in routes):
        pytest.exit(f"{socket.gethostname()} has a network: run these tests with `make test-ray`", 2)


@pytest.fixture(scope="session", autouse=True)
def quiet_ray(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    os.environ.pop("RAY_ADDRESS", None)
    os.environ.update(
        NUMBA_CACHE_DIR=str(cache_folder().parent),
        HOME=str(home),
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
        RAY_USAGE_STATS_ENABLED="0",
        RAY_worker_niceness="0",  # or other tests starve the workers
    )


class Nodes:
    """Two nodes of one CPU each. To them, the folder `private` is empty, as on another machine."""

    def __init__(self, private):
        self.private = private
        hide = 'mount -t tmpfs none "$0" && exec "$@"'
        command = [
            "unshare",
            "--mount",
            "sh",
            "-c",
            hide,
            private,
            sys.executable,
            Path(__file__).with_name("nodes.py"),
        ]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.address = self._answer()

    def replace_second(self):
        print(file=self.process.stdin, flush=True)
        self._answer()

    def _answer(self):
        return next(line.split()[1] for line in self.process.stdout if line.startswith("ready "))


@pytest.fixture(scope="session")
def nodes(tmp_path_factory):
    cluster = Nodes(tmp_path_factory.mktemp("private"))
    yield cluster
    cluster.process.communicate(timeout=60)


@pytest.fixture
def private(nodes, request, monkeypatch):
    """The working folder, which the workers cannot read."""
    folder = nodes.private / request.node.originalname / str(len(list(nodes.private.glob("*/*"))))
    folder.mkdir(parents=True)
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return folder


@pytest.fixture
def connected(nodes):
    """A user's own session, which also saves the time of asking whether the cluster answers."""
    import ray

    ray.init(nodes.address)
    yield "auto"
    assert ray.is_initialized()
    ray.shutdown()
