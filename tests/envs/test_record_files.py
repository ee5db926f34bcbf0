import contextlib
import dataclasses
import json

import every_game  # noqa: F401 (registers sealed_bids)
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import paleogym
from paleogym import record_files
from paleogym.core.records import Event
from paleogym.testing.play import finish

GAME = paleogym.load("stone_age", players=2, max_rounds=1)


@pytest.fixture(scope="module")
def records():
    return [finish(GAME.new(seed, record=True), seed).record() for seed in range(2)]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("records") / "games.jsonl"


def lines(records):
    return [json.dumps(record.to_dict()) for record in records]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\n\n  \n"])
def test_ordinary_files_read_like_clean_ones(records, path, encoding, newline):
    path.write_bytes(newline.join(lines(records)).encode(encoding))
    assert lines(paleogym.read_records(path)) == lines(records)


def test_a_record_may_start_mid_game(path):
    state = GAME.new(3)
    state.step("place 2 forest")
    state = finish(state.copy(record=True), 0)
    state.record().start["round"] = 50
    paleogym.write_records(path, state.record())
    (record,) = paleogym.read_records(path)
    assert record.final_state().key() == state.key()
    assert next(record.replay())[0].player == 1


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda line: line[:-20], "cut off or not JSON"),
        (lambda line: "[" * 100_000, "nested too deeply"),
        (lambda line: "3", "must be a dictionary"),
        (lambda line: line.replace('"format": 1', '"format": 9'), "format must be 1, not 9"),
        (lambda line: line.replace('"version": 0', '"version": 4'), "version of stone_age must be 0, not 4"),
        (lambda line: line.replace("stone_age", "chess"), "unknown game 'chess'.*paleogym.register"),
        (lambda line: line.replace('"decision", 0', '"decision", 7'), r"event \d+ must be"),
        (lambda line: " " * (record_files.MAX_LINE_CHARACTERS + 1), "at most 16,000,000 characters"),
    ],
)
def test_a_bad_line_is_named_and_earlier_games_survive(records, path, spoil, message):
    good, bad = lines(records)
    path.write_text(f"{good}\n\n{spoil(bad)}\n")
    with pytest.raises(paleogym.RecordError, match=f"games.jsonl, line 3: .*{message}") as caught:
        paleogym.read_records(path)
    assert lines(caught.value.records) == [good]


def test_an_edited_move_is_named_on_replay(records, path):
    data = records[0].to_dict()
    data["events"][6][2] = "starve"
    path.write_text(json.dumps(data))
    with pytest.raises(paleogym.RecordError, match=r"line 1, event 7: illegal action \d+ \(starve\)"):
        list(paleogym.read_records(path)[0].replay())


def test_a_failed_write_leaves_the_earlier_file(records, path):
    paleogym.write_records(path, records)
    with pytest.raises(ValueError, match="only records can be written"):
        paleogym.write_records(path, [records[1], GAME.new(0)])
    assert paleogym.read_records(path) == records
    assert list(path.parent.iterdir()) == [path]


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=8), inner, max_size=3),
    max_leaves=5,
)


@settings(max_examples=300)
@given(st.data())
def test_any_edit_is_refused_by_name_or_replays_legally(records, path, data):
    stored = records[0].to_dict()
    owner = data.draw(st.sampled_from([stored, stored["options"], stored["events"], stored["events"][8]]))
    owner[data.draw(st.sampled_from(list(owner) if isinstance(owner, dict) else range(len(owner))))] = data.draw(JSON)
    path.write_text(json.dumps(stored))
    with contextlib.suppress(paleogym.RecordError):
        for state, action, _ in paleogym.read_records(path)[0].replay():
            assert action in state.legal_actions()


def test_a_name_in_an_older_code_page_is_refused_and_not_garbled(records, path):
    path.write_bytes(
        json.dumps(
            records[0].to_dict() | {"agents": ["caf\u00e9"] * records[0].game.num_players}, ensure_ascii=False
        ).encode("cp1252")
    )
    with pytest.raises(paleogym.RecordError, match=r"line 1: .* not valid UTF-8"):
        paleogym.read_records(path)


@pytest.mark.parametrize("name", ["stone_age", "sealed_bids"])
def test_arrays_hold_each_decision_of_a_replay(name, path):
    game = paleogym.load(name, players=3, reward="score", max_rounds=2)
    states = [finish(game.new(seed, record=True), seed) for seed in range(3)]
    paleogym.write_records(path, [state.record() for state in states])
    data = paleogym.read_arrays(path)
    expected = [
        (before.observation(before.player).tolist(), before.legal_actions(), action, before.player, end.returns(), at)
        for at, end in enumerate(states)
        for before, action, _ in end.record().replay()
    ]
    assert list(data) == ["observation", "mask", "action", "player", "returns", "game"]
    assert [array.dtype.name for array in data.values()] == ["uint8", "bool", "int64", "int64", "float32", "int64"]
    columns = {key: array.tolist() for key, array in data.items()}
    columns["mask"] = [mask.nonzero()[0].tolist() for mask in data["mask"]]
    assert list(zip(*columns.values(), strict=True)) == expected


def test_an_unfinished_game_has_no_returns_and_one_without_moves_no_rows(records):
    begun = GAME.new(0, record=True)
    unplayed = begun.record()
    begun.step("place field")
    data = paleogym.read_arrays(iter([unplayed, begun.record(), records[0]]))
    assert data["game"][:2].tolist() == [1, 2]
    assert np.isnan(data["returns"]).all(axis=1).nonzero()[0].tolist() == [0]
    assert paleogym.read_arrays(unplayed)["observation"].shape == (0, len(GAME.observation_names))


def test_arrays_refuse_what_is_not_one_data_set(records, path):
    other = paleogym.load("stone_age", players=3).new(0, record=True).record()
    paleogym.write_records(path, [*records, other])
    with pytest.raises(ValueError, match="line 3 has num_players=3, but the first game has 2"):
        paleogym.read_arrays(path)
    path.write_text("\n")
    with pytest.raises(ValueError, match="there are no games in"):
        paleogym.read_arrays(path)
    with pytest.raises(ValueError, match="takes a path or records"):
        paleogym.read_arrays(GAME.new(0))
    starve = Event("decision", 0, "starve")
    for events in [(*records[0].events, starve), (starve,)]:
        with pytest.raises(paleogym.RecordError, match=f"event {len(events)}: "):
            paleogym.read_arrays(dataclasses.replace(records[0], events=events))
