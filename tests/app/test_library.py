"""Kept games: none is lost, and none shows a secret while it is in play."""

import json
import os
import threading
from dataclasses import replace

import pytest
from browsing import answer, fetch, outcome, serving

import paleogym
from paleogym.app.browser import library
from paleogym.app.browser.lobby import Lobby
from paleogym.app.browser.saving import Copy
from paleogym.app.browser.seats import Person
from paleogym.app.browser.table import Table
from paleogym.record_files import record_line

GAMES = {
    "stone_age": {"max_rounds": 2},
    "rise_of_tribes": {"max_rounds": 3},
    "cro_magnon": {"max_turns": 3, "top": 40},
}
VARIANTS = ("Standard", "Bought cards are secret")
START = {"game": "stone_age", "variant": "Standard", "seats": [{"person": "You"}, "random"]}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PALEOGYM_DATA_DIR", str(tmp_path))
    library.folder().mkdir()
    return library.folder()


def play(table, moves):
    """Some moves of the people, each kept as the server keeps it. The same position always gets the same move."""
    for _ in range(moves):
        while table.state.player >= 0 and table.state.player not in table.people:
            table.advance("all")
        if table.handover is not None:
            table.reveal()
        if table.state.player >= 0:
            legal = table.state.legal_actions()
            table.act(legal[len(table.record().events) % len(legal)])
        table.keep()
    return table


def played(moves, name="stone_age", seats=None, seed=7, copy=None):
    game = paleogym.load(name, 3, **GAMES[name])
    return play(Table(game, seats or ["random", Person(), "random"], "random", seed, copy), moves)


def resumed(key):
    """At another server."""
    return Lobby(adviser="random").resume(key).ready()


def all_kept():
    return [record for game in library.kept_games() for record in paleogym.read_records(library.path_of(game["key"]))]


def same_games(found, expected):
    return sorted(map(record_line, found)) == sorted(map(record_line, expected))


def test_two_servers_that_resume_one_game_each_keep_their_line_of_play():
    key = played(1).key
    first, second = resumed(key), resumed(key)
    for table, moves in ((first, 5), (second, 1), (first, 1), (second, 1)):
        play(table, moves)
        assert first.record() in all_kept()
    assert (first.key, second.key == key) == (key, False)
    assert same_games(all_kept(), [first.record(), second.record()])


def test_the_lobby_resumes_what_another_server_has_played_since():
    table = played(1)
    further = play(resumed(table.key), 3)
    assert Lobby(table, adviser="random").resume(table.key).ready().record() == further.record()


@pytest.mark.parametrize("name", ["four.jsonl", "stone_age-20260101-120000-abcdef.jsonl"])
@pytest.mark.parametrize("damage", [b"", b"{cut off\n"])
def test_a_file_of_several_games_stays_whole(folder, name, damage):
    lines = [record_line(played(2, seed=seed).record()) for seed in range(4)]
    content = b"".join([*lines[:3], damage, lines[3]])
    (folder / name).write_bytes(content)
    table = play(resumed(name.removesuffix(".jsonl")), 1)
    assert (folder / name).read_bytes() == content
    assert paleogym.read_records(library.path_of(table.key)) == [table.record()]


def test_a_file_beside_a_users_record_is_left_alone(folder):
    (folder / "mine.jsonl").write_bytes(record_line(played(1).record()))
    (folder / "mine.json").write_text('{"my": "position"}')
    play(resumed("mine"), 1)
    library.delete("mine")
    assert (folder / "mine.json").read_text() == '{"my": "position"}'


def test_undo_on_the_final_screen_keeps_the_finished_game(tmp_path):
    table = played(100, copy=Copy(tmp_path / "copy.jsonl", follows=True))
    finished, listed = table.record(), library.kept_games()
    table.undo()
    table.undo()
    table.keep()
    assert (library.kept_games(), listed[0]["result"][:9]) == (listed, "Cut short")
    play(table, 1)
    assert same_games(all_kept(), [finished, table.record()])
    assert paleogym.read_records(tmp_path / "copy.jsonl") == [finished, table.record()]


def test_any_name_opens_and_what_is_no_game_says_why(folder):
    table = played(1)
    line = record_line(table.record())
    names = ["game (1)", "100%", "a.b", "é", os.fsdecode("café".encode("latin-1")), "#?&", ".", "x" * 249]
    for name in names:
        (folder / f"{name}.jsonl").write_bytes(line)
    (folder / "a.b.json").write_text('{"title": 5, "names": null}')
    (folder / "dead.jsonl").symlink_to("nowhere")
    (folder / "loop.jsonl").symlink_to("loop.jsonl")
    (folder / "folder.jsonl").mkdir()
    os.mkfifo(folder / "pipe.jsonl")
    (folder / "empty.jsonl").touch()
    (folder / os.fsdecode(b"\xe9.jsonl")).write_bytes(b"\xff")
    lobby, refusals = Lobby(adviser="random"), []
    with serving(lobby) as address:
        for game in answer(address, "lobby")["kept"]:
            if error := answer(address, "resume", {"key": game["key"]}).get("error"):
                refusals.append(error)
                continue
            assert lobby.sitting().ready().record() == table.record()
            assert "steps" in answer(address, f"frame?key={game['key'].replace('%', '%25')}")
            play(lobby.sitting().ready(), 1)
    causes = {"leads to no file": 2, "not a file": 2, "holds no games": 1, "line 1": 1}
    assert ({cause: str(refusals).count(cause) for cause in causes}, len(refusals)) == (causes, 6)


def test_other_users_cannot_read_kept_games(folder):
    folder.chmod(0o755)
    library.kept_games()
    assert folder.stat().st_mode & 0o777 == 0o700
    played(1)
    assert [path.stat().st_mode & 0o777 for path in folder.iterdir()] == [0o600] * 2


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("people", [1, 2])
def test_resuming_keeps_undo_the_coming_dice_and_the_replies_so_far(name, people):
    table = played(9, name, [Person(f"P{seat}") if seat < people else "random" for seat in range(3)])
    twin, record = resumed(table.key), table.record()
    assert (twin.state.to_dict(), len(twin._undo)) == (table.state.to_dict(), len(table._undo))
    undone = 0
    while table.snapshot()["can_undo"]:
        table.undo()
        twin.undo()
        undone += 1
        assert twin.state.to_dict() == table.state.to_dict()
    if name != "cro_magnon":
        assert (undone, play(twin, undone).record()) == (9, record)


def test_a_game_from_the_last_release_or_an_edited_one_resumes_whole(folder):
    table = played(6)
    summary = table.kept.path.with_suffix(".json")
    for text in (
        '{"title": "Stone Age", "names": ["random 0", "You", "random 2"], "result": null}',
        '{"title": "Stone Age", "dice": {"seed": 1, "since": 0}}',
    ):
        summary.write_text(text)
        twin = resumed(table.key)
        assert (twin.record(), twin.key) == (table.record(), table.key)
    play(twin, 2)
    assert resumed(table.key).state.to_dict() == twin.state.to_dict()


def test_each_tab_keeps_its_own_game_and_the_lobby_tells_them_apart_and_deletes():
    with serving(Lobby(adviser="random")) as address:
        ids = [answer(address, "start", START | {"variant": rules})["id"] for rules in VARIANTS]
        pages = [outcome(address, f"table?table={id}")["table"] for id in ids]
        for id, page in zip(ids, pages, strict=True):
            assert "error" not in answer(address, "act", {"table": id, "revision": page["revision"], "action": 0})
        second, first = answer(address, "lobby")["kept"]
        assert {first["variant"], second["variant"]} == set(VARIANTS)
        assert (first["stage"], "dice" in first) == ("Round 1: placing people", False)
        key = outcome(address, f"table?table={ids[0]}")["table"]["key"]
        answer(address, "delete", {"key": key})
        assert "no game is on this table" in answer(address, f"table?table={ids[0]}")["error"]
        assert (len(list(library.folder().iterdir())), key in str(library.kept_games())) == (2, False)


def test_a_table_that_is_being_set_shows_progress_and_blocks_nothing(monkeypatch):
    compiled, warm_up = threading.Event(), Table.warm_up

    def slowly(table, progress):
        progress(0.5)
        compiled.wait()
        warm_up(table)

    monkeypatch.setattr(Table, "warm_up", slowly)
    with serving(Lobby(adviser="random")) as address:
        try:
            answer(address, "start", START)
            assert answer(address, "table")["progress"] == {"done": 0.5, "compiled": 0}
            assert "games" in answer(address, "lobby")
        finally:
            compiled.set()
        assert outcome(address, "table")["table"]["actions"]


ROUTES = ("frame", "frame/guide", "review", "gif", "record")


def test_a_game_in_play_shows_only_the_persons_view():
    table = played(0, "cro_magnon")
    while not table.state.view(0)["card"] or not library.kept_games():
        play(table, 1)
    word, key = table.state.view(0)["card"]["word"], table.key
    with serving(Lobby(table, adviser="random")) as address:
        for route in ROUTES:
            assert "stay secret" in answer(address, f"{route}?key={key}&game=1&seat=0")["error"]
        assert "Finish it first" in answer(address, f"record?key={key}")["error"]
        for seat in (0, 1):
            assert "in play" in answer(address, "branch", {"key": key, "game": 1, "seat": seat, "step": 2})["error"]
        own = answer(address, f"frame?key={key}&step=999&parts=true")
        assert (own["secret"], own["seat"], f"“{word}”" in json.dumps(own, ensure_ascii=False)) == (True, 1, False)
        play(table, 1000)
        assert fetch(address, f"api/record?key={key}").text.encode() == record_line(table.record())
        assert answer(address, f"frame?key={key}&game=1&seat=0")["seat"] == 0


def test_a_game_in_play_at_a_shared_screen_has_no_replay_to_look_behind_the_curtain():
    table = played(2, "cro_magnon", [Person("Ann"), Person("Bob"), "random"])
    with serving(Lobby(table)) as address:
        for route in ROUTES:
            assert "once it is over" in answer(address, f"{route}?key={table.key}")["error"]


def test_a_game_without_secrets_is_open_unless_its_record_holds_the_dice(folder):
    table = played(3, "rise_of_tribes")
    midway = replace(table.state.copy(record=False).copy(record=True).record(), agents=table.seated)
    paleogym.write_records(folder / "midway.jsonl", midway)
    with serving(Lobby(table)) as address:
        assert fetch(address, f"api/record?key={table.key}&game=1&seat=0").status == 200
        assert fetch(address, "api/record?key=midway").status == 400
