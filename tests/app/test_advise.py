"""`paleogym advise`."""

import json

import pytest

import paleogym
from paleogym.app.cli import main
from paleogym.testing.play import finish

GAME = paleogym.load("stone_age", players=2)
QUICK = "--playouts 80 --agent heuristic"


@pytest.fixture
def advise(capsys, tmp_path, monkeypatch):
    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(["advise", *line.split()])
        return stop.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    state = GAME.new(0, record=True)
    (tmp_path / "start.json").write_text(json.dumps(state.to_dict(), indent=1), "utf-8-sig")
    state.step("place field")
    paleogym.write_records("games.jsonl", [state.record(), finish(state.copy(), 0).record()])
    (tmp_path / "notes.txt").write_text("my game")
    (tmp_path / "other.json").write_text('{"game": "stone_age"}')
    return run


def test_a_position_and_each_decision_of_a_record_give_what_rate_moves_does(advise):
    state = GAME.new(0)
    for lines in (["start.json", "games.jsonl --game 2 --decision 1"], ["games.jsonl"]):
        moves = paleogym.agents.rate_moves(state, 80, agent="heuristic")
        for line in lines:
            code, out, _ = advise(f"{line} {QUICK} --json")
            found = json.loads(out)
            assert (code, found["seat"], found["played_by"]) == (0, state.player, "heuristic")
            assert found["moves"] == [{"name": GAME.action_name(move.action), **move._asdict()} for move in moves]
        state.step(state.legal_actions()[0] if state.player else "place field")


def test_the_table_has_a_line_for_each_move(advise):
    code, out, _ = advise(f"start.json {QUICK}")
    title, _, heading, *rows = out.splitlines()
    assert (code, title) == (0, "stone_age v0, seat 0 to move, with heuristic playing on")
    assert "95% interval" in heading
    assert len([row for row in rows if "% to " in row]) == len(GAME.new(0).legal_actions())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("none.json", "cannot read positions from none.json"),
        ("notes.txt", "cannot read positions from notes.txt"),
        ("other.json", "other.json holds no sound position or record"),
        ("start.json --decision 1", "--decision is for a record"),
        ("start.json --playouts 0", "playouts must be"),
        ("games.jsonl --game 3", "--game, for games.jsonl, must be"),
        ("games.jsonl --game 2", "is over: choose one of its"),
        ("games.jsonl --decision 2", "--decision, for"),
    ],
)
def test_bad_input_is_refused_by_name(advise, line, message):
    code, out, err = advise(line)
    assert (code != 0, out) == (True, "")
    assert message in " ".join(err.split())
