import itertools
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import paleogym
from paleogym.agents.networks.checkpoints import read_checkpoint
from paleogym.app.commands.game_files import rules_named
from paleogym.training import train
from paleogym.training.ppo import games as ppo_games
from paleogym.training.runs import run
from paleogym.training.td import games as td_games


@pytest.fixture(autouse=True)
def a_second_for_each_update(monkeypatch):
    monkeypatch.setattr(run, "time", SimpleNamespace(monotonic=itertools.count().__next__))
    monkeypatch.setattr(run, "SECONDS_BETWEEN_SAVES", 1000)


def stored(folder, game):
    return read_checkpoint(folder, game).header["training"]


def test_td_learns_from_the_workers_games_and_resumes_on_one_machine(private, connected, monkeypatch):
    game = paleogym.load("stone_age", 2)
    with monkeypatch.context() as patch:
        patch.setattr(td_games, "play_shard", None)  # in this process
        folder = train(game, "run", 1, ray=connected)
    first = stored(folder, game)["progress"]
    # After one update it wins 27%, and after these sixty about 58%.
    assert paleogym.benchmarks.arena(game, [folder, "heuristic"], 400).agents[0].low > 0.38
    train(game, folder, 1e-4, resume=True)
    assert stored(folder, game)["progress"]["samples"] > first["samples"]


def test_ppo_resumes_on_ray_and_learns_a_users_game_among_a_users_bots(private, connected, monkeypatch):
    (private / "lowest.py").write_text("class Lowest:\n    def act(self, state): return 0")
    game = paleogym.load(rules_named(str(Path(__file__).parents[1] / "sealed_bids.py")).name, 2, max_rounds=1)
    small = {"width": 32, "games": 256, "steps": 8, "minibatch": 512, "learning_rate": 3e-3}
    pool = {"opponents": "lowest.py:Lowest", "past_selves": 2, "pool_share": 0.02}
    folder = train(game, "run", 1e-5, method="ppo", settings=small | pool)
    state = game.from_dict(game.new(0).to_dict() | {"worth": [6, 3, 0], "bids": [0, 0, 0]})

    def odds_of_a_foolish_bid():
        return np.sum(paleogym.agents.load(folder, game).policy(state).probabilities[[0, 5]])

    assert odds_of_a_foolish_bid() > 0.2
    monkeypatch.setattr(ppo_games.Collector, "collect", None)  # in this process
    train(game, folder, 1, resume=True, ray=connected)
    assert odds_of_a_foolish_bid() < 0.1
