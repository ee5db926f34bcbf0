import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from every_game import each_game
from sealed_bids import SealedBids
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import paleogym
from paleogym.agents.networks.checkpoints import FILE_NAME, read_checkpoint
from paleogym.core.game import Game
from paleogym.training import run, train
from paleogym.training.policy_gradient.trainer import Trainer

pytestmark = pytest.mark.xdist_group("mmd")

GAME = paleogym.load("stone_age", players=3)
SMALL = {"shard": 256}
MOMENT = 1e-9  # minutes: one update


def samples_of(folder):
    return read_checkpoint(folder, None).header["training"]["progress"]["samples"]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return train(GAME, tmp_path_factory.mktemp("runs") / "first", MOMENT, method="ppo", settings=SMALL)


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "run")


@each_game(slow=lambda game: game.name == "cro_magnon")
def test_any_game_trains_and_its_folder_is_an_agent(game, tmp_path):
    assert samples_of(train(game, tmp_path, MOMENT, method="ppo", settings=SMALL)) >= 256
    state = game.new(0)
    assert paleogym.agents.load(tmp_path, game).act(state) in state.legal_actions()


@pytest.mark.usefixtures("without_export")
def test_a_run_starts_from_and_resumes_with_its_own_network(folder, tmp_path):
    first = train(GAME, tmp_path / "first", MOMENT, method="ppo", network="mlp", settings=SMALL)
    started = train(GAME, tmp_path / "next", MOMENT, method="mmd", settings=SMALL, start=first)
    assert read_checkpoint(started, GAME).header["training"]["network"] == "mlp"
    with pytest.raises(ValueError, match="does not fit these settings"):
        train(GAME, first, MOMENT, resume=True, network="entity")
    with pytest.raises(ValueError, match="of kind sparse, but this run trains entity"):
        train(GAME, folder, MOMENT, resume=True, network="entity")


@pytest.mark.parametrize("resume", [False, True])
def test_a_second_run_on_a_folder_is_refused_while_the_first_trains(tmp_path, resume):
    def begin_another(progress):
        with pytest.raises(ValueError, match="another run is training in"):
            train(GAME, tmp_path / "run", MOMENT, resume=resume)

    first = run.follow({"method": "ppo", "steps": 512, "settings": SMALL}, GAME, tmp_path / "run", False, begin_another)
    assert first.samples == samples_of(tmp_path / "run") >= 512


def test_of_two_runs_that_begin_together_the_slower_is_refused(tmp_path, trained, monkeypatch):
    def overtaken(trainer, progress):
        shutil.copytree(trained, tmp_path / "run")
        return 0

    monkeypatch.setattr(Trainer, "imitation_budget", overtaken)
    with pytest.raises(ValueError, match="already exists"):
        train(GAME, tmp_path / "run", MOMENT, method="ppo", settings=SMALL)
    assert (tmp_path / "run" / FILE_NAME).read_bytes() == (trained / FILE_NAME).read_bytes()


def test_a_run_is_never_overwritten(folder):
    before = (folder / FILE_NAME).read_bytes()
    with pytest.raises(ValueError, match="already exists: add --resume"):
        train(GAME, folder, MOMENT)
    with pytest.raises(ValueError, match="finished: give --minutes"):
        train(GAME, folder, resume=True)
    with pytest.raises(ValueError, match="num_players=3"):
        train(paleogym.load("stone_age", 2), folder, MOMENT, resume=True)
    assert (folder / FILE_NAME).read_bytes() == before


def test_a_run_leaves_its_learning_curve(trained):
    header, *points = (trained / "curve.csv").read_text().splitlines()
    logged = EventAccumulator(str(trained / "tensorboard")).Reload().Scalars("rating/win_rate")
    assert (header.split(",")[1], [int(point.split(",")[1]) for point in points]) == ("samples", [logged[0].step])
    assert (trained / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_a_run_keeps_an_agent_at_each_doubling_of_its_decisions(tmp_path, monkeypatch):
    monkeypatch.setattr("paleogym.training.folder.FIRST_STAGE", 1000)
    train(GAME, tmp_path / "run", steps=2000, method="mmd", settings=SMALL)
    at_2000 = read_checkpoint(tmp_path / "run", GAME).tensors["weights"]
    train(GAME, tmp_path / "run", steps=2500, resume=True)
    stages = {int(path.name): path for path in (tmp_path / "run" / "stages").iterdir()}
    assert sorted(stages) == [1000, 2000, 4000]
    for decisions, stage in stages.items():
        assert decisions <= samples_of(stage) < 2 * decisions
        state = GAME.new(0)
        assert paleogym.agents.load(stage, GAME).act(state) in state.legal_actions()
    tensors = read_checkpoint(stages[2000], GAME).tensors
    assert np.array_equal(tensors["weights"], at_2000)
    assert not [name for name in tensors if name.startswith(("resume.", "optimizer."))]


def test_a_run_killed_while_saving_resumes_from_its_last_checkpoint(folder):
    script = f"""
import os, signal, paleogym
replace = os.replace
def cut_off(draft, path):
    if str(path).endswith(".safetensors"):
        os.truncate(draft, 99)
        os.kill(os.getpid(), signal.SIGKILL)
    replace(draft, path)
os.replace = cut_off
paleogym.training.train(paleogym.load("stone_age", 3), {str(folder)!r}, 1, resume=True)
"""
    before = samples_of(folder)
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert len(list(folder.glob(".*"))) == 1
    assert samples_of(train(GAME, folder, MOMENT, resume=True)) > before
    assert list(folder.glob(".*")) == []


def test_a_run_stopped_before_its_first_update_finishes_its_time(tmp_path):
    def stop(progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.follow({"method": "ppo", "minutes": 1e-4, "settings": SMALL}, GAME, tmp_path, False, stop)
    assert run.follow({}, GAME, tmp_path, True).elapsed >= 60 * 1e-4


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: b"", lambda data: data[:-1] + bytes([data[-1] ^ 1])]
)
def test_a_damaged_checkpoint_is_refused_by_name(folder, damage):
    path = folder / FILE_NAME
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=f"{FILE_NAME} is damaged"):
        paleogym.agents.load(folder, GAME)


def test_a_checkpoint_for_another_game_is_refused_and_one_for_another_table_is_noted(folder, caplog):
    with pytest.raises(ValueError, match="is for stone_age v0, not sealed_bids v0"):
        paleogym.agents.load(folder, Game(SealedBids, 2, "win", {}))
    state = paleogym.load("stone_age", 4).new(0)
    assert len(paleogym.agents.load(folder, state.game).policy(state).values) == 4
    assert "num_players=3, but this game has num_players=4" in caplog.text


@pytest.mark.usefixtures("without_export")
def test_a_checkpoint_of_format_1_still_plays_and_resumes(tmp_path):
    game = paleogym.load("stone_age")
    shutil.copy(Path(__file__).parents[1] / "golden" / "stone_age_v0.safetensors", tmp_path / FILE_NAME)
    values = paleogym.agents.load(tmp_path, game).policy(game.new(0)).values
    assert values == pytest.approx([-0.005623, -0.005390, -0.005065, -0.007713], abs=2e-6)
    before = read_checkpoint(tmp_path, game).tensors["hidden.0.weight"]
    assert samples_of(train(game, tmp_path, MOMENT, resume=True)) > 1280
    after = read_checkpoint(tmp_path, game).tensors["network.hidden.0.weight"]
    assert 0 < np.abs(after - before).max() < 0.01


def test_a_stored_run_does_not_run_the_code_that_it_names(tmp_path):
    bot = "class Bot:\n    def act(self, state):\n        return state.legal_actions()[0]\n"
    (tmp_path / "bot.py").write_text(bot)
    settings = SMALL | {"opponents": f"{tmp_path}/bot.py:Bot"}
    folder = train(GAME, tmp_path / "run", steps=1, method="ppo", settings=settings)
    before = samples_of(folder)
    with pytest.raises(ValueError, match="which run code: give --set opponents= again"):
        train(GAME, folder, steps=1, resume=True)
    assert samples_of(train(GAME, folder, steps=1, resume=True, settings=settings)) > before


def test_any_agent_joins_the_pool_and_must_be_given_again_to_resume(tmp_path):
    moves = []
    rival = paleogym.agents.from_policy(lambda observations, masks: moves.append(len(masks)) or masks, "first legal")
    settings = SMALL | {"pool_share": 1, "imitation_share": 0}
    train(GAME, tmp_path, steps=1, method="ppo", opponents=[rival], settings=settings)
    assert sum(moves) > samples_of(tmp_path) >= 256
    with pytest.raises(ValueError, match=r"has opponents=\['first legal'\]"):
        train(GAME, tmp_path, steps=1, resume=True)
    with pytest.raises(ValueError, match="td has no pool of opponents: use --method mmd or ppo"):
        train(GAME, tmp_path / "td", steps=1, opponents=[rival])
