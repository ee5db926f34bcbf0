"""No dependency reports to its makers. This sees Python's sockets; test_onnx.py covers onnxruntime's own."""

import subprocess
import sys

import pytest
from test_layout import MODULES

SCRIPT = """
import importlib, sys

def report(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg", "socket.getaddrinfo", "socket.gethostbyname"):
        print("NETWORK", event, file=sys.stderr)
        raise PermissionError(event)

sys.addaudithook(report)
for module in sys.argv[1:]:
    importlib.import_module(module)
assert "onnxruntime" not in sys.modules, "only agents.networks.onnx.runtime may import it"

import paleogym
game = paleogym.load("stone_age", players=2, max_rounds=1)
paleogym.benchmarks.arena(game, ["heuristic", "random"], games=2, workers=1)
paleogym.openspiel_game(game).new_initial_state()
paleogym.jax_env(game).init(sys.modules["jax"].random.key(0))
print("done")
sys.audit("socket.connect")  # to show that the hook works
"""


@pytest.mark.slow
def test_importing_everything_and_playing_uses_no_network():
    modules = [*sorted(module for module in MODULES if not module.endswith("__main__")), "openai", "onnxscript"]
    run = subprocess.run([sys.executable, "-c", SCRIPT, *modules], capture_output=True, text=True)
    assert run.stdout.endswith("done\n"), run.stderr
    assert [line for line in run.stderr.splitlines() if line.startswith("NETWORK")] == ["NETWORK socket.connect"]
