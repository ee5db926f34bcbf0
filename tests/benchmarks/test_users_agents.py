import json
import multiprocessing
import os
import random
import re
import runpy
import sys
import tempfile
import threading
import tomllib
from pathlib import Path

import numpy as np
import pytest

import paleogym
from paleogym.benchmarks import AgentError, arena
from paleogym.benchmarks.tournament import supervision
from paleogym.benchmarks.workers import processes

GAME = paleogym.load("stone_age", 2, max_rounds=3)
BOTS = """
import os, signal, sys, time

class Fails:
    def act(self, state):
        if state.player == 0:
            return state.legal_actions()[0]
        state.step(state.legal_actions()[0])
        return self.fail()

class Raises(Fails):
    def fail(self):
        return {}["plan"]

class Quits(Fails):
    def fail(self):
        sys.exit(0)

class Illegal(Fails):
    def fail(self):
        return "wait"

class Silent(Fails):
    def fail(self):
        pass

class Dies(Fails):
    def fail(self):
        os._exit(0)

class Crashes(Fails):
    def fail(self):
        signal.raise_signal(signal.SIGSEGV)

class Interrupts(Fails):
    def fail(self):
        raise KeyboardInterrupt

class Freezes(Fails):
    def fail(self):
        signal.raise_signal(signal.SIGSTOP)

class Dawdles(Fails):
    def fail(self):
        time.sleep(1)
        return input()

class Stuck(Fails):
    def fail(self):
        if os.fork() == 0:
            time.sleep(600)
        return sum(range(10**15))  # never releases the GIL

class BadReset(Fails):
    def reset(self, game, seat, seed):
        raise ValueError("not ready")

class BadStart(Fails):
    def __init__(self):
        raise ValueError("no weights")

class SlowStart(Fails):
    def __init__(self):
        time.sleep(0.7)

    def act(self, state):
        return state.legal_actions()[0]

class NeverStarts(Fails):
    def __init__(self):
        time.sleep(600)

class StartsOnce(SlowStart):
    made = []

    def __init__(self):
        self.made.append(1)
        time.sleep(600 * (len(self.made) - 1))

class NeverResets(Fails):
    def reset(self, game, seat, seed):
        time.sleep(600)

def never_answers(observations, masks):
    time.sleep(600)
"""


@pytest.fixture
def bots(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "bots.py").write_text(BOTS)
    return tmp_path / "bots.py"


def failure(*arguments, **settings):
    with pytest.raises(AgentError) as caught:
        arena(GAME, *arguments, **settings)
    assert not multiprocessing.active_children()
    return caught.value


def loaded_from(file):
    members = {"__name__": "bots"}
    exec(file.read_text(), members)
    return members


def saved_position(error):
    position = json.loads(Path(re.search(r"saved in (.*)", str(error))[1]).read_text())
    assert position == error.position
    return GAME.from_dict(position)


def test_a_bot_that_remembers_and_uses_global_randomness_ignores_the_workers(tmp_path):
    class Moody:  # local, so it has to be sent with its code
        moves = 0

        def act(self, state):
            self.moves += 1
            (tmp_path / f"{os.getpid()}.pid").touch()
            legal = state.legal_actions()
            return legal[(self.moves + random.randrange(9) + np.random.randint(9)) % len(legal)]

    before = random.getstate()
    here = arena(GAME, [Moody(), Moody], 130, workers=1, record=tmp_path / "here")
    assert random.getstate() == before
    assert here == arena(GAME, [Moody(), Moody], 130, workers=2, move_timeout=300, record=tmp_path / "there")
    assert (tmp_path / "here").read_bytes() == (tmp_path / "there").read_bytes()
    workers = {int(path.stem) for path in tmp_path.glob("*.pid")} - {os.getpid()}
    assert len(workers) == 2
    for worker in workers:
        with pytest.raises(ProcessLookupError):
            os.kill(worker, 0)


def test_each_seat_has_an_instance_that_is_reset_and_sees_no_dice():
    resets, dice = [], []

    class Spy:
        def reset(self, game, seat, seed):
            self.seat = seat
            resets.append((seat, seed))

        def act(self, state):
            assert state.player == self.seat
            dice.append(state.to_dict()["dice"])
            return GAME.action_name(state.legal_actions()[0])

        def act_batch(self, batch):
            raise AssertionError("this would see secrets")

    arena(GAME, [Spy()], 4, workers=1)
    assert [seat for seat, _ in resets] == [0, 1] * 4
    assert len({seed for _, seed in resets}) == 8
    assert len(set(dice)) == len(dice)  # the real ones repeat between rolls and between rotations


def test_a_bot_that_cannot_be_sent_plays_here_and_says_so(caplog):
    lock = threading.Lock()

    class Locked:
        def act(self, state):
            with lock:
                return state.legal_actions()[0]

    assert arena(GAME, [Locked, "random"], 4, workers=2) == arena(GAME, [Locked, "random"], 4, workers=1)
    assert "playing in this process" in caplog.text
    with pytest.raises(ValueError, match="move_timeout needs worker processes"):
        arena(GAME, [Locked, "random"], 4, move_timeout=1)


def test_a_saved_position_repeats_the_error(bots):
    error = failure([f"{bots}:Raises", "random"], workers=2)
    assert error.agent == f"{bots}:Raises"
    assert f'File "{bots}", line 13, in fail' in str(error)
    assert "supervision.py" not in str(error)
    with pytest.raises(KeyError, match="plan"):
        runpy.run_path(bots)["Raises"]().act(saved_position(error))


@pytest.mark.parametrize(
    ("bot", "settings", "message"),
    [
        ("Quits", {}, "raised SystemExit"),
        ("Illegal", {}, r"played illegally.*\(wait\)"),
        ("Silent", {}, "played illegally.*None"),
        ("Dies", {}, "ended its process with exit code 0 in act"),
        ("Crashes", {}, r"exit code -11 \(Segmentation fault\).* in fail"),
        pytest.param("Interrupts", {}, "raised KeyboardInterrupt", marks=pytest.mark.slow),
        pytest.param("Freezes", {"move_timeout": 0.5}, "overran the move timeout", marks=pytest.mark.slow),
        pytest.param(
            "Stuck",
            {"move_timeout": 1},
            r"move timeout of 1 s.* in act\n.* in fail\nThe position",
            marks=pytest.mark.skipif(sys.platform == "win32", reason="it forks"),
        ),
    ],
)
def test_a_failure_names_the_bot_and_keeps_the_finished_games(bots, bot, settings, message):
    harmless = bot in ("Quits", "Illegal", "Silent")  # as classes they play in this process, which is quicker
    agent = loaded_from(bots)[bot] if harmless else f"{bots}:{bot}"
    error = failure([agent, "random"], workers=1, record=bots.with_name("games"), **settings)
    assert re.search(f"(?s){bot} .*{message}", str(error))
    assert saved_position(error).player == 1
    (record,) = paleogym.read_records(bots.with_name("games"))
    assert record.final_state().truncated


@pytest.mark.parametrize(("bot", "message"), [("BadReset", r"seat=0, seed=\d+.*not ready"), ("BadStart", "no weights")])
def test_an_early_failure_spares_an_older_record(bots, bot, message):
    bots.with_name("games").write_text("older")
    error = failure([loaded_from(bots)[bot], "random"], workers=1, record=bots.with_name("games"))
    assert re.search(f"(?s){bot} .*Traceback", str(error))
    assert re.search(f"(?s){message}", str(error))
    assert bots.with_name("games").read_text() == "older"


def test_a_file_that_is_not_python_shows_where(bots):
    bots.write_text("class Bot\n")
    assert re.search("(?s)line 1.*SyntaxError", str(failure([f"{bots}:Bot", "random"])))


def test_a_file_that_ends_its_process_while_loading_is_named(bots):
    bots.write_text("import os\nos._exit(0)")
    assert "bots.py:Bot ended its process with exit code 0 in loading" in str(failure([f"{bots}:Bot", "random"]))


def test_a_stall_is_told_without_a_timeout_and_a_bot_cannot_wait_for_input(bots, monkeypatch, caplog):
    monkeypatch.setattr(processes, "STALL_SECONDS", 0.2)
    assert "raised EOFError" in str(failure([f"{bots}:Dawdles", "random"], workers=1))
    assert f"spent over 0.2 s on act(state) of the agent {bots}:Dawdles" in caplog.text


@pytest.mark.parametrize(
    ("bot", "place"),
    [
        ("NeverStarts", "starting, in loading.* in __init__"),
        pytest.param("file:NeverStarts", "starting, in loading.* in __init__", marks=pytest.mark.slow),
        pytest.param("file:import", "starting, in loading.* in <module>", marks=pytest.mark.slow),
        pytest.param("file:StartsOnce", "starting, in its constructor", marks=pytest.mark.slow),
        pytest.param("NeverResets", "move timeout of 0.2 s in reset", marks=pytest.mark.slow),
        pytest.param("never_answers", "starting, in its policy", marks=pytest.mark.slow),
    ],
)
def test_a_bot_that_hangs_before_its_first_move_is_named(bots, bot, place, monkeypatch):
    monkeypatch.setattr(supervision, "LEAST_START_SECONDS", 2)
    if bot == "file:import":
        bots.write_text("import time\ntime.sleep(600)")
    name = bot.removeprefix("file:")
    agent = f"{bots}:{name}" if bot != name else loaded_from(bots)[name]
    if bot == "never_answers":
        agent = paleogym.agents.from_policy(agent)
    error = failure([agent, "random"], 2, workers=1, move_timeout=0.2)
    assert re.search(f"(?s){name} overran .*{place}", str(error))


@pytest.mark.slow
def test_a_bot_may_take_longer_to_start_than_to_move(bots):
    assert arena(GAME, [f"{bots}:SlowStart", "random"], 2, workers=1, move_timeout=0.5).games == 2


@pytest.mark.slow
def test_workers_end_quietly_without_pgrep(bots, tmp_path, monkeypatch, recwarn):
    monkeypatch.setenv("PATH", str(tmp_path))
    arena(GAME, [f"{bots}:SlowStart", "random"], 1, workers=1)
    assert not [warning for warning in recwarn if "psutil" in str(warning.message)]
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert any(requirement.startswith("psutil") for requirement in project["dependencies"])


@pytest.mark.parametrize("output", ["record", "csv", "outcomes", "report"])
def test_a_second_run_on_one_file_is_refused(tmp_path, output):
    path, refusals = tmp_path / "out", []
    (tmp_path / "link").symlink_to(path)

    class StartsAnother:
        def act(self, state):
            if not refusals:
                with pytest.raises(ValueError, match="another run is writing") as refusal:
                    arena(GAME, ["random"], 2, record=tmp_path / "link")
                refusals.append(refusal)
            return state.legal_actions()[0]

    arena(GAME, [StartsAnother, "random"], 2, workers=1, **{output: path})
    assert refusals
    arena(GAME, ["random"], 3, record=path)
    assert len(paleogym.read_records(path)) == 3
    assert sorted(file.name for file in tmp_path.iterdir()) == ["link", "out"]
