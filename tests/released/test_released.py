"""What a release offered and wrote still works. Each folder here holds what `write.py` made with that release."""

import json
import shutil
from pathlib import Path

import pytest
from released.write import (
    LEFT_OUT,
    RUNS,
    STEPS,
    custom_network,
    interface,
    load,
    moves_of,
    played_on,
    policies_of,
    training_game,
)
from typer.testing import CliRunner

import paleogym
from paleogym.app.browser.lobby import Lobby
from paleogym.app.cli import app

HERE = Path(__file__).parent
FORMAT_1 = HERE / "format_1"
LATEST = HERE / "v0_2_0"

# Names that the latest release's manual shows, and that are gone or changed on purpose. Each is written as
# test_every_name_in_the_manual_remains prints it, with the words by which CHANGELOG.md names it.
BREAKS: dict[str, str] = {
    "paleogym.agents: register": "`temperatures`",
    "paleogym.benchmarks: arena": "`arena`'s `games`",
    "paleogym.benchmarks: evaluate": "`evaluate`'s `seed`",
    "script training.race_ray: --help": "`paleogym.training.race_ray`",
    "script training.race_sb3: --help": "`paleogym.training.race_sb3`",
}


def pinned(folder, name):
    return json.loads((folder / f"{name}.json").read_text("utf-8"))


def accepts(now, then):
    """Whether every call that fitted the old parameters fits the new ones, and means the same."""
    positional = [[each for each in listed if each[1] == "POSITIONAL_OR_KEYWORD"] for listed in (now, then)]
    defaults, old = {name: default for name, _, default in now}, {name for name, _, _ in then}
    return (
        [each[0] for each in positional[0][: len(positional[1])]] == [each[0] for each in positional[1]]
        and all(name in defaults and default in (None, defaults[name]) for name, _, default in then)
        and all(default is not None or "VAR" in kind for name, kind, default in now if name not in old)
    )


def test_every_name_in_the_manual_remains():
    now = interface()
    lost = [
        f"{owner}: {name}"
        for owner, members in pinned(LATEST, "interface").items()
        for name, then in members.items()
        if name not in now.get(owner, ()) or (then is not None and not accepts(now[owner][name], then))
    ]
    assert sorted(lost) == sorted(BREAKS)


def test_the_changelog_names_each_break():
    changelog = HERE.parents[1] / "CHANGELOG.md"
    assert [words for words in BREAKS.values() if words not in changelog.read_text("utf-8")] == []


@pytest.mark.parametrize(
    ("folder", "label"),
    [pytest.param(folder, label, id=label) for folder in (FORMAT_1, LATEST) for label in pinned(folder, "positions")],
)
def test_a_position_and_a_record_open_and_play_the_same(folder, label):
    stored, game = pinned(folder, "positions")[label], load(label, 4)
    state = game.from_dict(stored["position"])
    assert state.to_dict() == stored["position"]
    assert played_on(state) == stored["later"]
    (record,) = [each for each in paleogym.read_records(folder / "records.jsonl") if each.game == game]
    assert record.final_state().key() == state.key()


def marks_of(label, players, agent):
    """Tests that compile the same kernels share a process. CI leaves out those that add little to the others."""
    slow = agent.endswith(":20") and label != "stone_age"
    slow |= agent in ("mmd_advisor", "mmd_small", "ppo_pool") or (agent == "champion-v1" and players == "3")
    marks = [pytest.mark.slow] if slow else []
    if label.startswith("cro_magnon") and agent.startswith(("champion", "talk")):
        marks.append(pytest.mark.xdist_group("talk"))
    elif agent.startswith("mmd"):
        marks.append(pytest.mark.xdist_group("mmd"))
    elif agent in ("champion", "champion-v1", "td"):
        marks.append(pytest.mark.xdist_group("afterstates"))
    return marks


@pytest.mark.parametrize(
    ("folder", "key"),
    [
        pytest.param(folder, key, id=key, marks=marks_of(*key.split()))
        for folder in (FORMAT_1, LATEST)
        for key in pinned(folder, "moves")
    ],
)
def test_a_yardstick_or_a_stored_run_plays_the_same_moves(folder, key):
    label, players, agent = key.split()
    if (folder / agent).is_dir():
        agent = str(folder / agent)
    elif folder == FORMAT_1:
        agent = agent.replace("champion", "champion-v0")
    elif agent == "champion":
        agent = "champion-v1"
    expected = pinned(folder, "moves")[key]
    moves = moves_of(agent, load(label, int(players)), expected)
    # Another processor rounds a network's sums differently, which can change a move where two are tied.
    allowed = 0 if agent.startswith("heuristic") else len(expected) // 100
    assert sum(move != pin for move, pin in zip(moves, expected, strict=True)) <= allowed


@pytest.mark.parametrize("key", [pytest.param(key, marks=marks_of(*key.split())) for key in pinned(LATEST, "policies")])
def test_a_stored_run_has_the_same_probabilities_and_values(key):
    label, players, name = key.split()
    policies = policies_of(str(LATEST / name), load(label, int(players)))
    assert policies == pytest.approx(pinned(LATEST, "policies")[key], abs=1e-4)


def resumed_runs():
    yield pytest.param(FORMAT_1 / "td", "stone_age", id="td", marks=pytest.mark.xdist_group("afterstates"))
    yield pytest.param(FORMAT_1 / "ppo", "stone_age", id="ppo")
    for name, (label, *_) in RUNS.items():
        if "resume." not in LEFT_OUT.get(name, ()):
            slow = [] if name in ("mmd_contrasts", "ppo_entity") else [pytest.mark.slow]
            yield pytest.param(LATEST / name, label, id=name, marks=marks_of(label, "4", name) + slow)


@pytest.mark.parametrize(("stored", "label"), list(resumed_runs()))
def test_a_run_resumes(stored, label, tmp_path):
    run, game = Path(shutil.copytree(stored, tmp_path / stored.name)), training_game(label)
    network = custom_network if stored.name.endswith("custom") else None
    paleogym.training.train(game, run, steps=STEPS, resume=True, network=network, threads=1)
    before, after = ((folder / "curve.csv").read_text("utf-8").splitlines() for folder in (stored, run))
    assert len(after) > len(before)
    assert (run / "checkpoint.safetensors").read_bytes() != (stored / "checkpoint.safetensors").read_bytes()
    state = game.new(0)
    assert paleogym.agents.load(run, game).act(state) in state.legal_actions()


@pytest.mark.parametrize("name", ["mmd_custom", "ppo_custom"])
def test_a_users_module_gets_its_weights_back(name):
    game, expected = load("stone_age", 4), pinned(LATEST, "moves")[f"stone_age-v0 4 {name}"]
    network = paleogym.training.load_network(LATEST / name, custom_network(game))
    moves = moves_of(paleogym.agents.from_policy(network), game, expected)
    assert sum(move != pin for move, pin in zip(moves, expected, strict=True)) <= len(expected) // 100


def test_a_component_file_gives_the_same_game():
    game = paleogym.load("rise_of_tribes", 4, components=FORMAT_1 / "components.toml")
    assert game.options == pinned(FORMAT_1, "positions")["rise_of_tribes"]["position"]["options"]


def test_a_settings_file_starts_the_same_run(tmp_path):
    command = ["train", "stone_age", "--settings", str(LATEST / "settings.toml"), "--out", str(tmp_path / "run")]
    result = CliRunner().invoke(app, command)
    assert result.exit_code == 0, result.output
    described = (tmp_path / "run" / "run.json").read_text("utf-8")
    for fact in ('"method": "ppo"', '"seed": 7', '"open_cards": false', '"past_selves": 5', '"trace": 0.8'):
        assert fact in described


@pytest.mark.xdist_group("browser")
def test_a_game_that_the_table_kept_is_listed_and_resumes(tmp_path, monkeypatch):
    monkeypatch.setenv("PALEOGYM_DATA_DIR", str(shutil.copytree(LATEST / "data", tmp_path / "data")))
    lobby = Lobby(adviser="heuristic")
    (kept,) = lobby.contents()["kept"]
    assert (kept["title"], len(kept["names"]), kept["result"]) == ("Stone Age", 3, None)
    table = lobby.resume(kept["key"]).ready()
    state = table.state
    assert state.key() == state.game.from_dict(pinned(LATEST, "table")["position"]).key()
    assert table.people == [0]
