"""The general learner: its network in Numba and in torch, its returns, and its runs."""

import os
import pickle
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from every_game import BOARD_GAMES, each_game
from sealed_bids import SealedBids
from torch import nn

import paleogym
from paleogym.agents.networks.checkpoints import read_checkpoint
from paleogym.agents.values import afterstates, network
from paleogym.agents.values.afterstates import SCORE, WIN
from paleogym.app.cli import main
from paleogym.core.game import Game
from paleogym.testing.play import samples
from paleogym.training import train
from paleogym.training.model import tensors_of
from paleogym.training.qlambda import games
from paleogym.training.qlambda.model import BuiltInModel
from paleogym.training.runs import run
from paleogym.training.runs.choices import for_new_run
from paleogym.training.runs.plans import Plan

pytestmark = pytest.mark.xdist_group("qlambda")

GAME = Game(SealedBids, 2, "win", {"max_rounds": 1})
SMALL = {"shard": 512, "minibatch": 128}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return train(GAME, tmp_path_factory.mktemp("run"), steps=40_000, method="qlambda", settings=SMALL, threads=1)


def tensors(folder):
    return {name: tensor.tobytes() for name, tensor in read_checkpoint(folder, None).tensors.items()}


def bid_for(agent, worth, rivals=3):
    state = GAME.from_dict(GAME.new(0).to_dict() | {"worth": [worth, rivals, 0], "bids": [0, 0, 0]})
    return paleogym.agents.load(agent, GAME, 0).act(state)


def beats_random(agent):
    """By points, since a game that is cut off after one round has no winner."""
    learner, rival = paleogym.benchmarks.arena(GAME, [agent, "random"], 4000, workers=1).agents
    return learner.mean_score > rival.mean_score + 0.1


@each_game(BOARD_GAMES)
def test_numba_adds_up_changes_to_what_torch_computes_afresh(game):
    torch.manual_seed(0)
    model, seats = BuiltInModel(game), network.seats_of(game)
    model.cpu_dtype = torch.float32
    assert len(model.kinds) >= 2
    with torch.no_grad():
        for tensor in (*model.parameters(), model.mean):
            tensor += 0.05 * torch.randn_like(tensor)
        model.variance.uniform_()
        model.spread.fill_(30)
    weights, decision = network.new_weights(game, tensors_of(model)), afterstates.new_decision(game, 30, 1)
    sums, random, value = network.new_sums(weights, 1), np.random.default_rng(0), decision.values[0]
    network.reset(weights, sums, 0)
    for state in samples(game, 25, games=1):  # random play starves, so some scores are negative
        observation, action = state.observation(0), int(random.integers(game.num_actions))
        decision.observation[: len(observation)], decision.context[:] = observation, random.integers(3, size=2 * seats)
        network.run(weights, sums, 0, decision.observation, decision.context, action, decision.outputs)
        afterstates.write_estimate(decision.outputs, decision.context[seats:], 30.0, value)
        inputs = torch.from_numpy(np.concatenate([game.encode(observation), decision.context]))
        log_wins, scores = model(inputs[None], torch.tensor([action]))
        assert value[WIN] == pytest.approx(log_wins.exp().detach().numpy()[:, 0], abs=2e-3)
        assert value[SCORE] == pytest.approx(scores.detach().numpy()[:, 0], abs=2e-3)


def test_returns_follow_each_seats_own_decisions_and_forgive_exploring():
    def values(*numbers):
        return np.array(numbers, np.float32).reshape(-1, 1, 1)

    best, played, results, targets = values(1, 50, 4), values(1, 50, 2), values(10, 70), values(0, 0, 0)
    trajectory = games.Trajectory(np.array([0, 1, 0]), best, played, np.arange(3), np.zeros((2, 1)), results)
    games.write_returns(trajectory, 3, 0.5, targets)
    assert targets.ravel().tolist() == [4 + 0.5 * (10 - 2), 70, 10]


def test_it_learns_a_game_of_secrets_and_simultaneous_moves(trained):
    assert beats_random(trained)
    assert 0 < bid_for(trained, 6) < 6


@pytest.mark.parametrize("name", ["{}", "mcts:20:{}"])
def test_its_agent_ignores_secrets_pickles_and_plays_what_its_policy_favours(trained, name):
    agent = paleogym.agents.load(name.format(trained), GAME, 0)
    for seed in range(30):
        if (state := GAME.new(seed)).player >= 0:
            twin, policy = pickle.loads(pickle.dumps(agent)), agent.policy(state)
            action = agent.act(state)
            assert action == twin.act(state.resample(state.player, seed))
            assert (policy.probabilities.sum(), policy.values.sum()) == pytest.approx((1, 0), abs=1e-6)
            assert policy.probabilities[action] == policy.probabilities.max()


def test_one_seed_gives_the_same_tensors_with_and_without_a_kill(tmp_path, monkeypatch):
    plan, updates = Plan("qlambda", seed=5, threads=3, settings=SMALL, steps=4000), iter(range(4))

    def report(progress):
        if next(updates, None) is None:
            raise KeyboardInterrupt

    run.follow(plan, GAME, tmp_path / "whole", False)
    with monkeypatch.context() as patch:
        patch.setattr(run, "SECONDS_BETWEEN_SAVES", 0)
        with pytest.raises(KeyboardInterrupt):
            run.follow(plan, GAME, tmp_path / "broken", False, report)
    assert tensors(tmp_path / "broken") != tensors(tmp_path / "whole")
    run.follow(plan, GAME, tmp_path / "broken", True)
    assert tensors(tmp_path / "broken") == tensors(tmp_path / "whole")


class Mine(nn.Module):
    def __init__(self, game):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(game.encoded_size, 32), nn.ReLU(), nn.Linear(32, 32), nn.ReLU())
        self.policy, self.value = nn.Linear(32, game.num_actions), nn.Linear(32, game.num_players)

    def forward(self, observations, masks):
        hidden = self.body(observations)
        return self.policy(hidden), self.value(hidden)


def test_a_users_network_learns_and_its_run_is_an_agent(tmp_path):
    pytest.importorskip("onnxscript")
    train(GAME, tmp_path, steps=40_000, method="qlambda", network=Mine, settings={"shard": 4096, "minibatch": 128})
    assert beats_random(tmp_path)


@pytest.mark.parametrize(
    ("given", "method"),
    [
        ({}, "qlambda"),
        ({"settings": {"favourites": 0.1}}, "qlambda"),
        ({"settings": {"learning_rate": 0.01}}, "ppo"),
        ({"settings": {"width": 32}}, "ppo"),
        ({"network": Mine}, "ppo"),
        ({"ray": "local"}, "ppo"),
    ],
)
def test_it_is_the_default_unless_the_call_was_written_for_ppo(given, method):
    assert for_new_run(Plan(**given), GAME).method == method


def test_a_run_that_starts_from_another_takes_its_method(trained, tmp_path):
    train(GAME, tmp_path, steps=1, method="ppo", settings={"games": 4, "steps": 2})
    assert [for_new_run(Plan(start=str(first)), GAME).method for first in (trained, tmp_path)] == ["qlambda", "ppo"]


WORKER = """
import os, pathlib, sys
from sealed_bids import SealedBids
from paleogym.core.game import Game
from paleogym.training import train
from paleogym.training.qlambda.trainer import Trainer
from paleogym.training.runs import run

folder, rank, attempt = pathlib.Path(sys.argv[1]), os.environ["RANK"], os.environ["TORCHELASTIC_RESTART_COUNT"]
run.SECONDS_BETWEEN_SAVES, update = 0, Trainer.update

def watched(self, share):
    if (rank, attempt, self.updates) == ("1", "0", 3):
        os._exit(1)
    answer = update(self, share)
    with (folder / f"log{rank}").open("a") as log:
        print(self.updates, self.online.wide.weight.sum().item(), self.shard.targets.sum(), file=log)
    return answer

Trainer.update = watched
game = Game(SealedBids, 2, "win", {"max_rounds": 1})
train(game, folder / "run", steps=6000, method="qlambda", settings={"shard": 512, "minibatch": 128})
"""


def test_two_workers_share_weights_but_not_games_survive_a_loss_and_resume_as_one(tmp_path):
    (tmp_path / "worker.py").write_text(WORKER)
    launch = ["--nproc-per-node=2", "--max-restarts=1", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    subprocess.run(
        [sys.executable, "-m", "torch.distributed.run", *launch, "--local-addr=127.0.0.1", "worker.py", "."],
        cwd=tmp_path,
        env=os.environ
        | {"PYTHONPATH": str(Path(__file__).parents[1])}
        | ({"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {}),
        check=True,
        timeout=600,
    )
    first, second = (np.loadtxt(tmp_path / f"log{rank}") for rank in range(2))
    assert first[:, 0].tolist() == [1, 2, 3, 4, 5, 6] or first[:, 0].tolist() == [1, 2, 3, 3, 4, 5, 6]
    assert np.array_equal(first[:, :2], second[:, :2])
    assert (first[:, 2] != second[:, 2]).any()
    before = read_checkpoint(tmp_path / "run", GAME).header["training"]
    train(GAME, tmp_path / "run", steps=1, resume=True)
    after = read_checkpoint(tmp_path / "run", GAME).header["training"]
    assert (before["workers"], after["workers"]) == (2, 1)
    assert 6000 <= before["progress"]["samples"] < after["progress"]["samples"] < 7000


def test_only_the_first_worker_reports(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setenv("RANK", "1")
    monkeypatch.setattr("paleogym.training.runs.run.follow", lambda *arguments: SimpleNamespace(samples=0))
    with pytest.raises(SystemExit) as stopped:
        main(["train", "stone_age", "--method", "qlambda", "--out", str(tmp_path / "run")])
    assert (stopped.value.code, *capsys.readouterr()) == (0, "", "")
