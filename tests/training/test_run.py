import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from every_game import each_game
from sealed_bids import SealedBids
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import paleogym
from paleogym.agents.networks.checkpoints import FILE_NAME, read_checkpoint
from paleogym.core.game import Game
from paleogym.testing.play import samples
from paleogym.training.ppo.trainer import Settings
from paleogym.training.runs import run

GAME = paleogym.load("stone_age", players=3)
SMALL = Settings(width=16, games=16, steps=16)
MOMENT = 1e-4  # minutes: one or two updates


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "first"
    run.train(GAME, folder, MOMENT, settings=SMALL)
    return folder


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "run")


@each_game(slow=lambda game: game.name == "cro_magnon")
def test_any_game_trains_and_its_folder_is_an_agent(game, tmp_path):
    assert run.train(game, tmp_path, MOMENT, settings=SMALL).samples >= 256
    state = game.new(0)
    assert paleogym.agents.load(tmp_path, game).act(state) in state.legal_actions()


def test_the_agent_computes_what_torch_does_and_ignores_secrets(folder):
    trainer, _ = run._resume(GAME, read_checkpoint(folder, GAME), 1, None, 1, torch.device("cpu"))
    agent = paleogym.agents.load(str(folder), GAME)
    for state in samples(GAME, 15, games=1):
        if state.player >= 0:
            seat, mask = np.array([state.player]), state.internal.mask()[None] != 0
            log_policy, values = trainer._judge(state.observation(state.player)[None], mask, seat)
            policy = agent.policy(state.resample(state.player, 0))
            assert np.allclose(policy.probabilities, np.exp(log_policy[0]), atol=1e-5)
            assert np.allclose(policy.values, values[0, 0], atol=1e-5)
            assert agent.act(state) == policy.probabilities.argmax()


def test_a_run_is_never_overwritten(folder):
    before = (folder / FILE_NAME).read_bytes()
    with pytest.raises(ValueError, match="already exists: add --resume"):
        run.train(GAME, folder, MOMENT)
    with pytest.raises(ValueError, match="finished: give --minutes"):
        run.train(GAME, folder, resume=True)
    with pytest.raises(ValueError, match="num_players=3"):
        run.train(paleogym.load("stone_age", 2), folder, MOMENT, resume=True)
    assert (folder / FILE_NAME).read_bytes() == before


def test_resuming_keeps_the_weights_the_optimizer_and_the_count(folder):
    before = read_checkpoint(folder, GAME)
    trainer, _ = run._resume(GAME, before, 1, None, 1, torch.device("cpu"))
    assert np.array_equal(trainer.model.policy.weight.detach(), before.tensors["policy.weight"])
    assert torch.equal(
        trainer.optimizer.state_dict()["state"][0]["exp_avg"], torch.tensor(before.tensors["optimizer.0.exp_avg"])
    )
    assert run.train(GAME, folder, MOMENT, resume=True).samples > before.header["training"]["progress"]["samples"]
    assert read_checkpoint(folder, GAME).tensors["optimizer.0.step"] > before.tensors["optimizer.0.step"]


def test_a_run_leaves_its_learning_curve(trained):
    header, *points = (trained / "curve.csv").read_text().splitlines()
    logged = EventAccumulator(str(trained / "tensorboard")).Reload().Scalars("rating/win_rate")
    assert (header.split(",")[1], [int(point.split(",")[1]) for point in points]) == ("samples", [logged[0].step])
    assert (trained / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_a_run_killed_while_saving_resumes_from_its_last_checkpoint(folder):
    script = f"""
import os, signal, paleogym
from paleogym.training.runs import run
os.replace = lambda draft, path: (os.truncate(draft, 99), os.kill(os.getpid(), signal.SIGKILL))
run.train(paleogym.load("stone_age", 3), {str(folder)!r}, 1, resume=True)
"""
    before = read_checkpoint(folder, GAME).header["training"]["progress"]["samples"]
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert len(list(folder.glob(".*"))) == 1
    assert run.train(GAME, folder, MOMENT, resume=True).samples > before
    assert list(folder.glob(".*")) == []


def test_a_run_stopped_before_its_first_update_finishes_its_time(tmp_path):
    def stop(progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.train(GAME, tmp_path, MOMENT, settings=SMALL, report=stop)
    assert run.train(GAME, tmp_path, resume=True).elapsed >= 60 * MOMENT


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


def test_a_checkpoint_of_format_1_still_plays_and_resumes(tmp_path):
    game = paleogym.load("stone_age")
    shutil.copy(Path(__file__).parents[1] / "golden" / "stone_age_v0.safetensors", tmp_path / FILE_NAME)
    values = paleogym.agents.load(tmp_path, game).policy(game.new(0)).values
    assert values == pytest.approx([-0.005623, -0.005390, -0.005065, -0.007713], abs=2e-6)
    assert run.train(game, tmp_path, MOMENT, resume=True).samples > 1280
