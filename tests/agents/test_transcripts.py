import json
import os
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import paleogym
from paleogym.agents import PromptedAgent, transcripts
from paleogym.agents.replies import CutOff
from paleogym.benchmarks import AgentError, arena

SHORT = paleogym.load("stone_age", 2, max_rounds=2)


def calls_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_each_call_of_a_tournament_has_its_game_seat_and_result(tmp_path):
    path = tmp_path / "calls.jsonl"
    path.touch(0o600)
    mute = PromptedAgent(lambda prompt: "?", tries=1, fallback="heuristic", transcript=path)
    arena(SHORT, [mute, "random"], 2, seed=1, workers=1)
    earlier = path.read_text()
    outcomes = arena(SHORT, [mute, "random"], 4, workers=1).outcomes
    assert path.read_text().startswith(earlier)
    assert path.stat().st_mode & 0o777 == 0o600
    later = calls_in(path)[earlier.count("\n") :]
    assert len({call["episode"] for call in later}) == 4
    for call in later:
        rows = outcomes["game"] == int(call["episode"].rpartition("-")[2])
        assert (call["game"], outcomes["entrant"][rows][call["seat"]]) == ("stone_age", 0)
        assert f"You are seat {call['seat']}" in call["prompt"]
        assert call["result"] == {"win": 0, "scores": outcomes["score"][rows].tolist(), "ending": "truncated"}


def test_a_users_own_function_is_asked_anew_after_a_failure(tmp_path):
    path, asked = tmp_path / "calls.jsonl", []

    def ask(prompt):
        asked.append(prompt)
        return 1 / 0 if len(asked) == 3 else "?"

    entrants = [PromptedAgent(ask, tries=1, fallback="random", transcript=path), "random"]
    with pytest.raises(AgentError):
        arena(SHORT, entrants, 1, workers=1)
    assert arena(SHORT, entrants, 1, workers=1).agents[0].usage["calls"] == len(asked) - 3
    assert [call["result"] for call in calls_in(path)[:2]] == [None, None]


@given(st.lists(st.tuples(st.text(), st.text(), st.booleans()), max_size=4), st.binary(), st.integers(0, 200))
def test_calls_are_read_back_among_any_other_lines(tmp_path_factory, calls, junk, cut):
    path = tmp_path_factory.getbasetemp() / "mixed.jsonl"
    torn = json.dumps(transcripts.call("nim", 0, "run-0", "a", "b", True))[:-1][:cut].encode()
    others = junk + b'\n"run"\n{"episode": "other", "seat": 0, "prompt": "run", "reply": ""}\n' + torn
    path.write_bytes(others)
    replies = [CutOff(reply, "a limit") if is_cut else reply for _, reply, is_cut in calls]
    for (prompt, *_), reply in zip(calls, replies, strict=True):
        transcripts.append(path, [transcripts.call("nim", 1, "run-1", prompt, reply, False)])
    transcripts.add_results(path, "run", lambda episode, seat: {"win": seat})
    found = pickle.loads(pickle.dumps(list(transcripts.recorded_in(path, "run"))))
    assert found == [("run-1", 1, (transcripts.digest(prompt), reply)) for prompt, reply, _ in calls]
    assert [type(reply) for *_, (_, reply) in found] == list(map(type, replies))
    assert path.read_bytes().startswith(others)
    assert path.read_bytes().count(b'"result": {"win": 1}') == len(calls)


def test_only_a_regular_file_is_a_transcript(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path, tmp_path / "pipe"):
        with pytest.raises(ValueError, match="regular file"):
            PromptedAgent(str, transcript=path)
