import json
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import paleogym
from paleogym.agents.champions import weights_of
from paleogym.benchmarks import AgentError, arena
from paleogym.benchmarks.workers import ray_session

GAME = paleogym.load("stone_age", 3, max_rounds=8)

BOTS = """
import os, random, signal, sys, time
from pathlib import Path

NOTES = Path({notes!r})

class Picky:
    '''Needs a module and a file beside it, and remembers from game to game.'''
    def __init__(self):
        self.moves = int((Path(__file__).parent / "data" / "first.txt").read_text())
    def act(self, state):
        from picky_tastes import pick
        self.moves += 1
        return pick(state.legal_actions(), self.moves + random.randrange(2))

class Doomed(Picky):
    '''On Ray, it notes its node, dies once in mid-game, and later waits for the second node's end.'''
    def act(self, state):
        action = super().act(state)
        if "RAY_JOB_ID" in os.environ:
            (NOTES / ("node-" + sys.modules["ray"].get_runtime_context().get_node_id())).touch()
            if self.moves == 20 and not (NOTES / "killed").exists():
                (NOTES / "killed").touch()
                os.kill(os.getpid(), signal.SIGKILL)
            while (NOTES / "killed").exists() and not (NOTES / "replaced").exists():
                (NOTES / f"waiting-{{os.getpid()}}").touch()
                time.sleep(0.05)
        return action

class Raising:
    def act(self, state):
        raise KeyError("plan")

class Slow:
    def act(self, state):
        time.sleep(60)

class Dying:
    def act(self, state):
        os._exit(1)
"""


@pytest.fixture
def bots(private, tmp_path):
    (private / "bots" / "data").mkdir(parents=True)
    (private / "bots" / "data" / "first.txt").write_text("7")
    (private / "bots" / "picky_tastes.py").write_text("def pick(legal, n): return legal[n % len(legal)]")
    (private / "bots" / "bots.py").write_text(BOTS.format(notes=str(tmp_path)))
    yield private / "bots" / "bots.py"
    sys.modules.pop("picky_tastes", None)


def test_two_nodes_give_the_results_and_records_of_one_machine(nodes, private, monkeypatch):
    monkeypatch.setattr(ray_session, "SECONDS_TO_ANSWER", 120)  # other tests may keep the machine busy
    shutil.copy(weights_of(GAME), "mine.safetensors")
    table = ["mine.safetensors", "heuristic", "random"]
    here = arena(GAME, table, 300, seed=5, record="here.jsonl")
    assert arena(GAME, table, 300, seed=5, record="there.jsonl", ray=nodes.address) == here
    assert Path("there.jsonl").read_bytes() == Path("here.jsonl").read_bytes()


def test_a_killed_worker_and_a_lost_node_change_no_result(nodes, bots, connected, tmp_path):
    def end_the_node_in_mid_game():
        deadline = time.monotonic() + 300
        try:
            while len(list(tmp_path.glob("waiting-*"))) < 2 and time.monotonic() < deadline:
                time.sleep(0.05)
            nodes.replace_second()
        finally:
            (tmp_path / "replaced").touch()

    table = ["bots/bots.py:Doomed", "heuristic", "random"]
    here = arena(GAME, table, 130, workers=1, record="here.jsonl")
    with ThreadPoolExecutor() as thread:
        ending = thread.submit(end_the_node_in_mid_game)
        assert arena(GAME, table, 130, record="there.jsonl", ray=connected) == here
        ending.result()
    assert Path("there.jsonl").read_bytes() == Path("here.jsonl").read_bytes()
    assert (tmp_path / "killed").exists()
    assert len(list(tmp_path.glob("node-*"))) >= 2


@pytest.mark.parametrize(
    ("bot", "timeout", "message"), [("Raising", None, "raised KeyError"), ("Slow", 0.2, "overran the move timeout")]
)
def test_a_failing_bot_is_named_with_its_own_file_and_its_position(bots, connected, bot, timeout, message):
    with pytest.raises(AgentError, match=message) as failure:
        arena(GAME, [f"{bots}:{bot}", "random"], 6, workers=1, move_timeout=timeout, ray=connected)
    assert f'File "{bots}"' in str(failure.value)
    assert GAME.from_dict(failure.value.position).player >= 0


def test_a_bot_that_always_kills_its_worker_stops_the_run(bots, connected, monkeypatch):
    monkeypatch.setattr("paleogym.benchmarks.workers.ray_executor.MOST_TRIES", 2)
    with pytest.raises(ChildProcessError, match="2 Ray workers died over the same shard"):
        arena(GAME, [f"{bots}:Dying", "random"], 6, workers=1, ray=connected)
    with pytest.raises(ValueError, match="already connected to Ray"):
        arena(GAME, ["random"], 6, ray="local")


def test_the_command_starts_a_local_cluster_and_prints_the_json_alone(tmp_path, monkeypatch):
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    monkeypatch.setenv("HOME", str(tmp_path))
    line = "arena stone_age heuristic random random --option max_rounds=8 --games 60 --json --ray local --workers 1"
    done = subprocess.run([sys.executable, "-m", "paleogym.app", *line.split()], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    here = arena(GAME, ["heuristic", "random", "random"], 60)
    assert [agent["mean_score"] for agent in json.loads(done.stdout)["agents"]] == [a.mean_score for a in here.agents]
    assert not (tmp_path / ".ray").exists()


def test_an_address_that_refuses_or_stays_silent_is_an_error(monkeypatch):
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        with pytest.raises(ConnectionError, match=f"cannot reach a Ray cluster at {address}: Connection refused"):
            arena(GAME, ["random"], 6, ray=address)
        listener.listen()
        monkeypatch.setattr(ray_session, "SECONDS_TO_ANSWER", 3)
        with pytest.raises(ConnectionError, match=f"no Ray cluster answers at {address} within 3 s"):
            arena(GAME, ["random"], 6, ray=address)
