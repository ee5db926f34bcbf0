import json
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import paleogym
from paleogym.app.cli import main

PAGE = (Path(__file__).parents[2] / "docs" / "arena.md").read_text()
BOT, SCRIPT, *_, READER = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
COMMAND = [sys.executable, "-m", "paleogym.app", "arena"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))


def run(arguments, capfd):
    with pytest.raises(SystemExit) as stopped:
        main(["arena", *arguments.split()])
    return stopped.value.code, *capfd.readouterr()


@pytest.mark.parametrize(
    ("arguments", "players", "fair_share"),
    [("random " * 3, 3, 1 / 3), ("random random --players 4", 4, 1 / 2), ("random " * 5, 4, 1 / 4)],
)
def test_tables_fit_the_agents(arguments, players, fair_share, capfd):
    code, out, _ = run(f"stone_age {arguments} --games 21 --json --threads 1 --option max_rounds=50", capfd)
    result = json.loads(out)
    assert (code, result["players"], result["games"], result["options"]["max_rounds"]) == (0, players, 21, 50)
    assert [agent["fair_share"] for agent in result["agents"]] == [fair_share] * arguments.count("random")
    assert {"name", "games", "win_rate", "low", "high", "mean_score", "rating"} <= set(result["agents"][0])


def test_the_pages_bot_beats_random_play(capfd):
    assert len(BOT.splitlines()) <= 10
    Path("wishful.py").write_text(BOT)
    arguments = re.search(r"paleogym arena (.*wishful.py.*)", PAGE)[1]
    code, out, _ = run(f"{arguments} --json --workers 1", capfd)
    assert code == 0
    assert json.loads(out)["agents"][0]["low"] > 0.25


def test_the_pages_script_runs_without_a_main_guard():
    Path("script.py").write_text(BOT + SCRIPT)
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, check=True)
    assert done.stdout.count("95% interval") == 1
    assert "in this process" not in done.stderr


def test_the_table_and_files_are_written(capfd):
    code, out, _ = run("stone_age heuristic random --games 1 --csv a.csv --plot a.svg --record games.jsonl", capfd)
    assert code == 0
    assert re.search(r"heuristic +1 +100.0%", out)
    assert Path("a.csv").read_text().startswith("name,games,win_rate,low,high")
    assert "<svg" in Path("a.svg").read_text()
    exec(READER, {"paleogym": paleogym})
    assert "heuristic place" in capfd.readouterr().out


@pytest.mark.parametrize("workers", [1, 2])
def test_printing_does_not_spoil_the_json(workers, capfd):
    Path("loud.py").write_text(
        "import os\nprint('loading')\nclass Loud:\n    def act(self, state):\n"
        "        print('thinking')\n        os.write(1, b'natively')\n        return state.legal_actions()[0]\n"
    )
    _, out, err = run(f"stone_age loud.py:Loud random --games 2 --json --workers {workers}", capfd)
    assert json.loads(out)["games"] == 2
    assert all(word in err for word in ("loading", "thinking", "natively"))


def test_a_failing_bot_gives_a_failing_exit(capfd):
    Path("bad.py").write_text("class Bad:\n    def reset(self, *_): 1 / 0\n    def act(self, state): ...\n")
    code, out, err = run("stone_age bad.py:Bad random --json --workers 1", capfd)
    assert (code, out) == (2, "")
    assert "bad.py:Bad raised ZeroDivisionError" in err


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ends a stuck worker when its parent is killed")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_a_stopped_run_keeps_its_games_and_leaves_no_worker(stop):
    Path("tires.py").write_text(
        "started = []\nclass Tires:\n"
        "    def reset(self, game, seat, seed):\n        started.append(seed)\n"
        "        if len(started) == 4:\n            print('stuck')\n            sum(range(10**15))\n"
        "    def act(self, state):\n        return state.legal_actions()[0]\n"
    )
    arguments = ["stone_age", "tires.py:Tires", "random", "--workers", "2", "--record", "games"]
    with subprocess.Popen(
        [*COMMAND, *arguments],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job would ignore it
    ) as process:
        try:
            stuck = 0
            while stuck < 2:
                line = process.stderr.readline()
                assert line, "the run ended early"
                stuck += line.count(b"stuck")
            deadline = time.monotonic() + 60
            while time.monotonic() < deadline and Path("games").read_bytes().count(b"\n") < 6:
                time.sleep(0.01)
            process.send_signal(stop)
            _, err = process.communicate(timeout=60)  # the pipe closes only once the workers have gone too
        finally:
            process.kill()
    assert process.returncode != 0
    assert b"Traceback" not in err
    assert [record.final_state().player for record in paleogym.read_records("games")] == [-1] * 6
    assert not list(Path().glob("paleogym-worker-*"))


@pytest.mark.skipif(sys.platform == "win32", reason="it limits the size of files")
@pytest.mark.parametrize(
    ("flag", "name", "room"),
    [("csv", "a.csv", 50), ("outcomes", "b.csv", 50), ("plot", "c.svg", 50), ("record", "d.jsonl", 60_000)],
)
def test_a_full_disk_costs_only_the_file(flag, name, room, capsys):
    import resource

    paleogym.benchmarks.arena(paleogym.load("stone_age", 2), ["random"], 2, record="warm", plot="warm.svg")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        code, out, err = run(f"stone_age random random --games 20 --workers 1 --{flag} {name}", capsys)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert code == 2
    assert re.search(r"random +20 ", out)
    assert f"cannot write {Path(name).resolve()}: File too large" in err
    assert 0 < len(paleogym.read_records(name)) < 20 if flag == "record" else not Path(name).exists()


@pytest.mark.parametrize(
    ("layout", "encoding"), [("{0}\r\n\r\n{0}\r\n", "utf-8-sig"), ("[{0},\n{0}]", "utf-16"), ("{0}", "utf-8")]
)
def test_a_file_of_positions_also_gives_the_table(layout, encoding, capfd):
    position = paleogym.load("stone_age", 3, max_rounds=1).new(0).to_dict()
    position["players"][2]["score"] = 500
    Path("start.json").write_bytes(layout.format(json.dumps(position, indent=1)).encode(encoding))
    _, out, _ = run("stone_age random --start start.json --games 6 --json", capfd)
    assert (json.loads(out)["players"], json.loads(out)["truncated"]) == (3, 6)
    assert json.loads(out)["agents"][0]["mean_score"] > 150
    Path("start.json").write_text(json.dumps(position)[:-9])
    assert "cannot read positions from start.json" in run("stone_age random --start start.json", capfd)[2]
