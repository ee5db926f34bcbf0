"""The table behind the page, without a browser."""

import copy
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import paleogym
from paleogym.app.browser.log import lines
from paleogym.app.browser.scene import seat_names
from paleogym.app.browser.table import AgentFailed, Table
from paleogym.core.commentary import Remark

UNUSED = Path("never-saved.jsonl")
GAMES = {
    "stone_age": {"max_rounds": 3, "open_cards": False},
    "rise_of_tribes": {"max_rounds": 3},
    "cro_magnon": {"max_turns": 3, "top": 40, "powa": "any"},
}


def new_table(name, file=UNUSED, seat=1, opponent="heuristic", adviser="heuristic", saved=()):
    game = paleogym.load(name, 3, **GAMES[name])
    return Table(game, [opponent] * 2, adviser, seat, 7, file, saved)


def reach_turn(table):
    while table._state.player not in (table.seat, -1):
        table.advance("all")
    return table._state.player == table.seat


def play_hints(table, moves):
    for _ in range(moves):
        if not reach_turn(table):
            return
        table.hint()
        table.act(table._hint)
    reach_turn(table)


def shown(table):
    return {key: value for key, value in table.snapshot().items() if key != "revision"}


@pytest.mark.parametrize("name", GAMES)
def test_the_page_is_sent_nothing_that_depends_on_a_secret(name):
    """At each decision, a table with other secrets and dice must send the same, its hint included."""
    table = new_table(name)
    for move in range(12):
        play_hints(table, 3)
        if table._state.player < 0:
            break
        twin = copy.deepcopy(table._adviser.streams_for(1))  # it breaks ties at random
        table.hint()
        expected, state, table._adviser._streams = shown(table), table._state, twin
        table._state, table._hint = state.resample(table.seat, move), None
        table.hint()
        assert shown(table) == expected
        table._state = state
    assert move >= 3


def test_the_adviser_is_shown_no_secret():
    table, seen = new_table("cro_magnon"), set()
    while reach_turn(table) and table._state.view(1)["phase"] != "talking":
        table.act(table.game.action_id("wait"))
    for seed in range(8):
        table._adviser.act = lambda state: seen.add(state.view(0)["card"]["word"]) or state.legal_actions()[0]
        table._hint, table._hint_seed = None, seed
        table.hint()
    assert len(seen) > 3


@pytest.mark.parametrize("name", GAMES)
def test_undo_goes_back_to_the_same_page_and_the_same_dice(name):
    table = new_table(name, seat=0)
    play_hints(table, 1)
    before, position = shown(table), table._state.to_dict()
    table.act(before["actions"][0][0])
    reach_turn(table)
    assert shown(table) != before
    table.undo()
    assert (shown(table), table._state.to_dict()) == (before, position)


@pytest.mark.parametrize("name", GAMES)
def test_a_saved_game_goes_on_where_it_stopped(name, tmp_path):
    table = new_table(name, tmp_path / "game.jsonl")
    play_hints(table, 15)
    table.save()
    (record,) = paleogym.read_records(table.file)
    assert record.agents == ("heuristic", "You", "heuristic")
    resumed = new_table(name, table.file, saved=[record])
    assert shown(resumed) == shown(table) | {"can_undo": False}
    play_hints(resumed, 10_000)
    resumed.again()
    resumed.save()
    whole, fresh = paleogym.read_records(table.file)
    assert whole.events[: len(record.events)] == record.events
    assert (whole.final_state().truncated, fresh.final_state().truncated) == (True, False)


def test_a_record_that_starts_mid_game_resumes_with_new_dice(tmp_path):
    game = paleogym.load("stone_age", 3, **GAMES["stone_age"])
    state = game.new(1)
    state.step("place 5 hunt")
    state = state.copy(record=True)
    state.step("place 5 forest")
    table = new_table("stone_age", tmp_path / "game.jsonl", seat=2, saved=[state.record()])
    assert table._state.key() == state.key()
    assert table._state.to_dict()["dice"] != state.to_dict()["dice"]
    play_hints(table, 5)
    table.save()
    assert paleogym.read_records(table.file)[0].final_state().key() == table._state.key()


def test_the_person_moves_only_in_turn_and_by_the_rules():
    table = new_table("stone_age")
    before = table.snapshot()
    for command in (lambda: table.act(0), table.hint, table.undo, table.again, lambda: table.advance("leap")):
        with pytest.raises(ValueError, match=r"not your turn|no move|not over|unknown stride"):
            command()
    assert table.snapshot() == before


def test_strides():
    table = new_table("rise_of_tribes", seat=2)
    play_hints(table, 2)  # the three starting placements are over, and so is this person's first round of waiting
    while table._state.player == 2:
        play = table._state.legal_actions()[-1]
        table.act(play)
    decisions = sum(event.kind == "decision" for event in table._state.record().events)
    table.advance("move")
    assert sum(event.kind == "decision" for event in table._state.record().events) == decisions + 1
    while table._state.player == 0:
        table.advance("turn")
    assert table._state.player == 1


def test_a_guesser_sees_the_message_grow_one_step_at_a_time():
    game = paleogym.load("cro_magnon", 3, ages=["charcoal"], ritual=False)
    table = Table(game, ["heuristic"] * 2, "heuristic", 1, 7, UNUSED)
    reach_turn(table)
    points = []
    for _ in range(3):
        page = table.snapshot()
        assert page["tick"] > 0
        message = table._state.view(1)["message"]
        points.append(2 * len(message["marks"]) + len(message["pen"]))
        table.act(page["wait"])
    assert points == [0, 1, 2]
    assert not table.snapshot()["can_undo"]


def test_a_speaker_who_waits_goes_on_waiting_until_somebody_guesses():
    class Patient:
        def __init__(self):
            self.steps = 0

        def act(self, state):
            self.steps += 1
            wrong = next(
                place for place, entry in enumerate(state.view(state.player)["lineup"]) if entry["word"] != word
            )
            return f"guess {wrong}" if self.steps == 3 else "wait"

    table = Table(paleogym.load("cro_magnon", 3, ritual=False), [Patient] * 2, "random", 0, 7, UNUSED)
    word, running = table._state.view(0)["card"]["word"], []
    for action in ("wait", "mime hop", "wait", "wait", "pass"):
        told = table.snapshot()["log"]["stop"]
        table.act(table.game.action_id(action))
        running.append(table.snapshot()["tick"] is not None)
    assert running == [True, False, False, True, False]
    assert table.snapshot(told)["news"] == {"seat": 0, "text": f"passed on “{word}”"}
    assert table.snapshot()["news"] is None


def test_a_failing_agent_is_named_without_its_secrets():
    class Broken:
        def act(self, state):
            raise KeyError("my cards")

    table = new_table("stone_age", opponent=Broken)
    before = table.snapshot()
    with pytest.raises(AgentFailed, match=r"^Broken failed with KeyError; the terminal has the details.$"):
        table.advance("all")
    assert table.snapshot() == before


def test_the_score_sheet_names_the_winner_first():
    table = Table(paleogym.load("rise_of_tribes", 2), ["heuristic"], "random", 0, 0, UNUSED)
    play_hints(table, 10_000)
    first, second = table.snapshot()["sheet"]["rows"]
    assert (first["seat"], first["won"], second["won"]) == (1, True, False)
    assert first["score"] >= 15


@given(st.lists(st.text(max_size=60) | st.sampled_from(["a", "a 1", "runs/a", "\ud800"]), min_size=2, max_size=4))
def test_any_names_become_short_printable_ones(agents):
    names = seat_names(agents, len(agents))
    assert all(name.isprintable() and 0 < len(name) < 50 for name in names)
    json.dumps(names, ensure_ascii=False).encode()


REMARKS = st.builds(Remark, st.sampled_from([None, 0, 1]), st.sampled_from("ab"), st.sampled_from(["", "x", "y"]))


@given(st.lists(REMARKS, max_size=12), st.lists(st.integers(0, 12), min_size=1, max_size=5))
def test_a_log_sent_in_pieces_is_the_whole_log(remarks, stops):
    page, told = [], 0
    for stop in (min(stop, len(remarks)) for stop in stops):
        piece = lines(remarks, told, stop)
        page, told = [line for line in page if line["number"] < piece["start"]] + piece["lines"], piece["stop"]
        assert page == lines(remarks[:stop])["lines"]


def test_repeats_are_counted():
    grew = Remark(0, "grew on hex", "3")
    remarks = [grew, grew, grew._replace(item="4"), Remark(0, "declined"), Remark(None, "Round 2")]
    texts = [line["text"] for line in lines(remarks)["lines"]]
    assert texts == ["grew on hex 3 (\N{MULTIPLICATION SIGN}2), 4; declined", "Round 2"]
