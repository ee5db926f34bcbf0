"""What a release offered and wrote still works. Each folder here holds what `write.py` made with that release."""

import json
import shutil
from pathlib import Path

import pytest
from released.write import interface, moves_of, played_on

import paleogym

FORMAT_1 = Path(__file__).parent / "format_1"


def pinned(name):
    return json.loads((FORMAT_1 / f"{name}.json").read_text("utf-8"))


def accepts(now, then):
    """Whether every call that fitted the old parameters fits the new ones, and means the same."""
    positional = [[each for each in listed if each[1] == "POSITIONAL_OR_KEYWORD"] for listed in (now, then)]
    defaults, old = {name: default for name, _, default in now}, {name for name, _, _ in then}
    return (
        [each[0] for each in positional[0][: len(positional[1])]] == [each[0] for each in positional[1]]
        and all(name in defaults and default in (None, defaults[name]) for name, _, default in then)
        and all(default is not None or "VAR" in kind for name, kind, default in now if name not in old)
    )


def test_every_public_name_argument_and_flag_remains():
    now = interface()
    lost = [
        f"{owner}: {name}"
        for owner, members in pinned("interface").items()
        for name, then in members.items()
        if name not in now[owner] or (then is not None and not accepts(now[owner][name], then))
    ]
    assert lost == []


@pytest.mark.parametrize(("name", "stored"), pinned("positions").items(), ids=list(pinned("positions")))
def test_a_position_and_a_record_open_and_play_the_same(name, stored):
    state = paleogym.load(name, 4, version=0).from_dict(stored["position"])
    assert state.to_dict() == stored["position"]
    assert played_on(state) == stored["later"]
    (record,) = [each for each in paleogym.read_records(FORMAT_1 / "records.jsonl") if each.game.name == name]
    assert record.final_state().key() == state.key()


def cases():
    for key in pinned("moves"):
        name, _, agent = key.split()
        groups = {"champion": "talk" if name == "cro_magnon" else "afterstates", "td": "afterstates", "talk": "talk"}
        marks = [pytest.mark.xdist_group(groups[agent])] if agent in groups else []
        yield pytest.param(key, marks=marks + [pytest.mark.slow] * (agent.endswith(":20") and name != "stone_age"))


@pytest.mark.parametrize("key", list(cases()))
def test_a_yardstick_or_a_stored_run_plays_the_same_moves(key):
    name, players, agent = key.split()
    agent = str(FORMAT_1 / agent) if (FORMAT_1 / agent).is_dir() else agent.replace("champion", "champion-v0")
    expected = pinned("moves")[key]
    moves = moves_of(agent, paleogym.load(name, int(players), version=0), expected)
    # Another processor rounds a network's sums differently, which can change a move where two are tied.
    allowed = 0 if agent.startswith("heuristic") else len(expected) // 100
    assert sum(move != pin for move, pin in zip(moves, expected, strict=True)) <= allowed


@pytest.mark.parametrize(
    ("method", "name"),
    [
        pytest.param("td", "stone_age", marks=pytest.mark.xdist_group("afterstates")),
        ("ppo", "stone_age"),
    ],
)
def test_a_run_resumes(method, name, tmp_path):
    run, game = Path(shutil.copytree(FORMAT_1 / method, tmp_path / method)), paleogym.load(name, 4)
    paleogym.training.train(game, run, 0.005, resume=True, threads=1)
    before, after = ((folder / "curve.csv").read_text("utf-8").splitlines() for folder in (FORMAT_1 / method, run))
    assert len(after) > len(before)
    assert (run / "checkpoint.safetensors").read_bytes() != (FORMAT_1 / method / "checkpoint.safetensors").read_bytes()
    state = game.new(0)
    assert paleogym.agents.load(run, game).act(state) in state.legal_actions()


def test_a_component_file_gives_the_same_game():
    game = paleogym.load("rise_of_tribes", 4, components=FORMAT_1 / "components.toml")
    assert game.options == pinned("positions")["rise_of_tribes"]["position"]["options"]
