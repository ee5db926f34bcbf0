"""The two commands, up to the point where they would serve."""

import json
import os
import queue
import signal
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace

import pytest
from browsing import answer, outcome
from every_game import BUILT_IN, SealedBids
from PIL import Image

import paleogym
from paleogym.app.browser import library, server
from paleogym.app.browser.lobby import Lobby
from paleogym.app.browser.replay import Replay
from paleogym.app.browser.table import Table
from paleogym.app.cli import main
from paleogym.app.commands import serving
from paleogym.record_files import MAX_LINE_CHARACTERS
from paleogym.testing.play import finish

GAME = paleogym.load("stone_age", players=2, max_rounds=1)


@pytest.fixture
def command(capsys, tmp_path, tmp_path_factory, monkeypatch):
    """Runs a line in an empty folder. `command.tables` has each table that it would have served."""

    def run(line):
        with pytest.raises(SystemExit) as stop:
            main([*line.split(), *["--port", "0"] * ("--port" not in line)])
        return stop.value.code, *capsys.readouterr()

    def site(lobby, home):
        if home == "play":
            run.tables.append(lobby.sitting().ready())

    run.tables = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PALEOGYM_DATA_DIR", str(tmp_path_factory.mktemp("data")))
    monkeypatch.setattr(server, "site", site)
    monkeypatch.setattr(serving, "serve", lambda site, listener, browser: None)
    return run


def line_of(state, *agents):
    return json.dumps(replace(state.record(), agents=agents or None).to_dict()) + "\n"


@pytest.fixture(scope="module")
def whole():
    return line_of(finish(GAME.new(0, record=True), 0))


def begun(*agents):
    state = GAME.new(0, record=True)
    state.step("place 2 forest")
    return line_of(state, *agents)


@pytest.mark.parametrize(
    ("line", "seated"),
    [
        ("play stone_age random", ["You", "random"]),
        ("play Stone-Age random heuristic --seat 1", ["random", "You", "heuristic"]),
        ("play stone_age random --players 3", ["You", "random", "random"]),
        ("play cro_magnon random", ["You", "random", "random", "random"]),
    ],
)
def test_seating(command, line, seated, tmp_path):
    assert command(f"{line} --hint random")[0] == 0
    assert (list(command.tables[0].seated), list(tmp_path.iterdir())) == (seated, [])


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_default_opponents_are_champions_unless_those_would_leave_no_time_to_guess(command, name):
    assert command(f"play {name}")[0] == 0
    opponent = "easy" if name == "cro_magnon" else "champion"
    assert command.tables[0].seated == ("You", opponent, opponent, opponent)
    (offer,) = [game for game in Lobby().contents()["games"] if game["name"] == name]
    assert offer["variants"][0]["opponents"][0] == "easy"  # which the lobby seats first


@pytest.mark.parametrize(("refusal", "agent"), [("", "mcts"), ("it would cheat", "random")])
def test_a_game_without_a_champion_has_other_opponents_and_hints(command, refusal, agent, monkeypatch, tmp_path):
    monkeypatch.setattr(SealedBids, "why_no_search", refusal)
    monkeypatch.setattr(Table, "warm_up", lambda table, progress: None)  # which would compile the search
    (tmp_path / "saved.jsonl").write_text(line_of(paleogym.load("sealed_bids").new(0, record=True)))
    assert command("play sealed_bids")[0] == command("play --resume saved.jsonl")[0] == 0
    assert [(table.seated, table.coach.adviser.name) for table in command.tables] == [(("You", agent), agent)] * 2


@pytest.mark.parametrize(
    ("line", "advice"),
    [("replay chess.jsonl", "as --rules"), ("play --resume chess.jsonl", "before --resume"), ("play chess", "file.py")],
)
def test_an_unknown_game_says_how_to_give_its_file(command, line, advice, whole, tmp_path):
    (tmp_path / "chess.jsonl").write_text(whole.replace("stone_age", "chess"))
    code, _, err = command(line)
    assert (code, advice in err, "paleogym.register" in err) == (2, True, False), err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("play --players 3", "name a game (stone_age, "),
        ("play chess", "unknown game 'chess'"),
        ("play stone_age heuristc", "did you mean 'heuristic'"),
        ("play stone_age random random --players 4", "name one agent or 3, not 2"),
        ("play stone_age random random random random", "players must be one of 2, 3, 4"),
        ("play stone_age random --seat 2", "seat must be a whole number from 0 to 1"),
        ("play stone_age --port 70000", "port must be a whole number from 0 to 65535"),
        ("play stone_age --save whole.jsonl", "whole.jsonl already exists"),
        ("play stone_age --save nowhere/game.jsonl", "there is no folder nowhere"),
        ("play --resume missing.jsonl", "missing.jsonl"),
        ("play --resume empty.jsonl", "empty.jsonl holds no games"),
        ("play --resume whole.jsonl", "is over; paleogym replay shows it"),
        ("play rise_of_tribes --resume whole.jsonl", "holds a game of stone_age"),
        ("play --resume whole.jsonl --players 3", "leave out --players"),
        ("replay empty.jsonl", "empty.jsonl holds no games"),
        ("replay whole.jsonl --game 2", "game must be 1, not 2"),
        ("replay whole.jsonl --seat 2", "seat must be"),
        ("replay whole.jsonl --every 2", "add --gif"),
        ("replay whole.jsonl --gif whole.jsonl", "ends in .gif"),
        ("replay whole.jsonl --gif a.gif --steps some", "--steps takes FIRST:LAST"),
        ("replay whole.jsonl --gif a.gif --steps 3:2", "the last step must be"),
        ("replay whole.jsonl --gif a.gif --every 0", "--every must be"),
        ("replay whole.jsonl --gif a.gif --seconds nan", "seconds must be"),
    ],
)
def test_mistakes_get_one_line_and_touch_no_file(command, line, message, whole, tmp_path):
    files = {"whole.jsonl": whole, "empty.jsonl": "\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    code, out, err = command(line)
    assert (code, out, message in err) == (2, "", True), err
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == files


@pytest.mark.parametrize("line", ["play stone_age", "replay games.jsonl"])
def test_the_missing_extra_is_named(command, line, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    code, _, err = command(line)
    assert (code, "'web' extra" in err) == (2, True)


def test_resuming_seats_everyone_as_before_and_keeps_the_earlier_games(command, whole, tmp_path):
    (tmp_path / "game.jsonl").write_text(whole + begun("heuristic:farmer", "You"))
    before = paleogym.read_records("game.jsonl")
    assert command("play --resume game.jsonl --hint random")[0] == 0
    command.tables[0].save()
    assert (command.tables[0].seat, paleogym.read_records("game.jsonl")) == (1, before)


def test_two_servers_with_one_file_each_keep_their_game(command, whole, tmp_path):
    (tmp_path / "game.jsonl").write_text(whole + begun("random", "You"))
    for line in ["play --resume game.jsonl"] * 2 + ["play stone_age random --save new.jsonl"] * 2:
        command(f"{line} --hint random")
    for count, table in enumerate(command.tables, 1):
        table.act(f"place {count} hunt")
        table.keep()
    files = ["game.jsonl", "game-2.jsonl", "new.jsonl", "new-2.jsonl"]
    assert [paleogym.read_records(file)[-1] for file in files] == [table.record() for table in command.tables]
    assert [len(paleogym.read_records(file)) for file in files] == [2, 2, 1, 1]


def test_resuming_a_copy_or_the_kept_file_goes_on_with_the_kept_game(command):
    command("play stone_age random --hint random --save game.jsonl")
    first = command.tables[0]
    first.act("place 2 forest")
    first.keep()
    for file in ("game.jsonl", first.kept.path):
        command(f"play --resume {file} --hint random")
        resumed = command.tables[-1]
        assert (resumed.key, resumed.state.to_dict()) == (first.key, first.state.to_dict())
    resumed.undo()
    resumed.keep()
    assert [game["key"] for game in library.kept_games()] == [first.key]


def test_a_file_keeps_its_permissions_and_a_link_stays_a_link(command, tmp_path):
    (tmp_path / "game.jsonl").write_text(begun("random", "You"))
    (tmp_path / "game.jsonl").chmod(0o640)
    (tmp_path / "link.jsonl").symlink_to("game.jsonl")
    command("play --resume link.jsonl --hint random")
    command.tables[0].act("place 2 hunt")
    command.tables[0].keep()
    assert paleogym.read_records("game.jsonl") == [command.tables[0].record()]
    assert (tmp_path / "game.jsonl").stat().st_mode & 0o777 == 0o640


def test_the_browser_is_not_given_the_token_on_its_command_line(tmp_path, monkeypatch):
    opened = queue.Queue()
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(serving.webbrowser, "open", opened.put)
    with ExitStack() as cleanup:
        serving._open_in_browser("http://127.0.0.1:8642/token/", cleanup)
        (file,) = tmp_path.iterdir()
        assert (opened.get(timeout=60), file.stat().st_mode & 0o777) == (file.as_uri(), 0o600)
        assert "url=http://127.0.0.1:8642/token/" in file.read_text()
    assert not file.exists()


def test_a_damaged_file_is_resumed_but_not_saved_over(command, whole, tmp_path):
    (tmp_path / "game.jsonl").write_text(begun("random", "You") + whole[:50])
    code, _, err = command("play --resume game.jsonl --hint random")
    assert (code, "line 2: cut off" in err, command.tables[0].copy.path.exists()) == (0, True, False)


def test_a_saved_game_cannot_make_us_run_a_file(command, tmp_path):
    (tmp_path / "bot.py").write_text("open('ran', 'w').close()\nclass Bot:\n    def act(self, state): return 0")
    (tmp_path / "game.jsonl").write_text(begun("bot.py:Bot", "You"))
    code, _, err = command("play --resume game.jsonl --hint random")
    assert (code, "name the opponents yourself" in err, (tmp_path / "ran").exists()) == (2, True, False)
    assert command("play stone_age bot.py:Bot --resume game.jsonl --hint random")[0] == 0


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda line: line[:-20], "line 2: cut off"),
        (lambda line: line.replace('"version": 0', '"version": 4'), "line 2: the version of stone_age must be 0"),
        (lambda line: " " * (MAX_LINE_CHARACTERS + 1), "line 2: a record may have at most 16,000,000 characters"),
        (lambda line: line.replace('"place ', '"plaice ', 1), "line 2, event 7: illegal action 'plaice "),
    ],
)
def test_a_bad_record_is_named_and_the_games_before_it_open(command, whole, tmp_path, spoil, message):
    (tmp_path / "games.jsonl").write_text(whole + spoil(whole))
    code, _, err = command("replay games.jsonl")
    assert (code, message in err) == (0, True), err
    last = Replay(tmp_path / "games.jsonl").frame(1, None, 10_000, 0)
    assert (last["sheet"]["truncated"], message in last["faults"][0]) == (True, True)
    code, _, err = command("replay games.jsonl --game 2 --gif second.gif")
    assert (code, message in err.splitlines()[-1], (tmp_path / "second.gif").exists()) == (2, True, False)


def test_an_edited_game_opens_up_to_the_edit(whole, tmp_path):
    data = json.loads(whole)
    data["events"][8][2] = "starve"
    (tmp_path / "games.jsonl").write_text(json.dumps(data))
    frame = Replay(tmp_path / "games.jsonl").frame(1, 0, 10_000, 0)
    assert (frame["steps"], len(frame["faults"]), frame["sheet"]) == (2, 1, None)


def test_a_gif_has_the_chosen_steps(command, whole, tmp_path):
    (tmp_path / "games.jsonl").write_text(whole)
    code, out, _ = command("replay games.jsonl --gif game.gif --steps 1:6 --every 2 --width 240 --seconds 0.25")
    assert (code, out) == (0, "Wrote 4 frames to game.gif\n")
    with Image.open(tmp_path / "game.gif") as gif:
        assert (gif.size, gif.n_frames, gif.info["duration"]) == ((240, 180), 4, 250)


def test_without_a_game_the_lobby_opens(command):
    assert (command("play")[0], command.tables) == (0, [])


def test_a_replay_calls_only_its_viewer_you(tmp_path):
    (tmp_path / "game.jsonl").write_text(begun("You", "easy"))
    own, rivals = (Replay(tmp_path / "game.jsonl").frame(1, seat, 1, 0, in_parts=True) for seat in (0, 1))
    assert (own["names"], rivals["names"]) == (["You", "easy"], ["Person", "easy"])
    assert "(you)" not in json.dumps(rivals)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=lambda stop: stop.name)
def test_however_the_server_stops_it_has_kept_every_answered_click(tmp_path, stop, monkeypatch):
    monkeypatch.setenv("PALEOGYM_DATA_DIR", str(tmp_path / "data"))
    line = "play stone_age random --hint random --option max_rounds=1 --port 0 --no-browser --save game.jsonl"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "paleogym.app", *line.split()], cwd=tmp_path, **pipes) as process:
        try:
            address = process.stdout.readline().split()[1]

            def post(route, **more):
                return answer(address, route, {"revision": table["revision"], **more})["table"]

            table = outcome(address, "table")["table"]
            while not table["sheet"]:
                table = post("act", action=table["actions"][0][0]) if table["actions"] else post("advance")
            table = post("again")
            table = post("act", action=12)
            process.send_signal(stop)
            out, err = process.communicate(timeout=60)
        finally:
            process.kill()
    if stop == signal.SIGINT:
        assert (process.returncode, out, "Traceback" in err) == (0, "Saved to game.jsonl\n", False)
    finished, begun = paleogym.read_records(tmp_path / "game.jsonl")
    assert (finished.final_state().truncated, begun.events[-1].name) == (True, "place 3 forest")
    kept = [paleogym.read_records(library.path_of(game["key"]))[0] for game in library.kept_games()]
    assert kept == [begun, finished]
    assert Lobby(adviser="random").resume(table["key"]).ready().record() == begun


def test_a_kill_in_the_middle_of_a_write_leaves_the_move_before(tmp_path, monkeypatch):
    monkeypatch.setenv("PALEOGYM_DATA_DIR", str(tmp_path))
    state = GAME.new(0, record=True)
    kept = library.Kept("stone_age")
    kept.write(before := state.record(), library.Summary(title="Stone Age"))
    state.step("place 2 forest")
    if (child := os.fork()) == 0:
        os.fsync = lambda file: os.kill(os.getpid(), signal.SIGKILL)
        try:
            kept.write(state.record(), library.Summary(title="Other"))
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    assert [game["title"] for game in library.kept_games()] == ["Stone Age"]
    assert paleogym.read_records(library.path_of(kept.key)) == [before]


def test_a_followed_game_is_saved_and_resumes_as_one(command, tmp_path):
    assert command("play stone_age Ann Bob --follow --seat 1 --save real.jsonl")[0] == 0
    command.tables[0].enter(["card 7"])
    command.tables[0].keep()
    assert command("play --resume real.jsonl")[0] == 0
    first, table = command.tables
    assert (table.names, table.key, table.record()) == (["Ann", "You", "Bob"], first.key, first.record())
    table.enter(["card 8"])
    table.keep()
    assert len(paleogym.read_records(tmp_path / "real.jsonl")[0].events) == 2
    assert command("play stone_age Anna Bob --resume real.jsonl --follow")[0] == 0
    command.tables[-1].enter(["card 9"])
    command.tables[-1].keep()
    assert paleogym.read_records(tmp_path / "real.jsonl") == [command.tables[-1].record()]
    for line, message in {
        "play stone_age random --resume real.jsonl": "agents cannot take over a followed game",
        "play --resume real.jsonl --seat 0": "followed from seat 1",
        "play stone_age Ann --players 3 --follow": "name all 2 others or none",
        "play cro_magnon --follow": "cannot be followed: it is played against a clock",
    }.items():
        status, _, error = command(line)
        assert (status, message in " ".join(error.split())) == (2, True), error


@pytest.mark.parametrize("flags", ["", "--follow"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_position_file_is_resumed_and_left_as_it_is(command, tmp_path, flags, encoding):
    state = GAME.new(3)
    file = tmp_path / "position.json"
    file.write_text(json.dumps(state.to_dict(), indent=2), encoding)
    before = file.read_bytes()
    assert command(f"play --resume position.json {flags}")[0] == 0
    (table,) = command.tables
    table.act("place hut")
    table.keep()
    state.step("place hut")
    assert (table.record().final_state().key(), file.read_bytes()) == (state.key(), before)
    file.write_text(json.dumps(state.to_dict() | {"round": 0}))
    assert "holds no sound position: round must be" in " ".join(command("play --resume position.json")[2].split())
