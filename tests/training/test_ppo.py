"""Imitation and the pool, for the built-in network and for a module."""

import numpy as np
import pytest
from sealed_bids import SealedBids
from users_module import Mine

import paleogym
from paleogym.agents.sparse.player import NETWORK
from paleogym.core.game import Game
from paleogym.training import train
from paleogym.training.policy_gradient.trainer import Trainer
from paleogym.training.request import new_progress, new_run

pytestmark = pytest.mark.xdist_group("mmd")
each_network = pytest.mark.parametrize("network", [{}, {"network": Mine}], ids=[NETWORK, "module"])


def trainer_of(game, network, **settings):
    threads = 1 if "network" in network else 2
    return Trainer(new_run(game, {"method": "ppo", "settings": settings, "threads": threads, **network}, None))


def test_self_play_learns_a_move_with_a_known_answer(tmp_path):
    # With a flint worth 6, a bid of 0 is nearly always outbid and a bid of 5 gains next to nothing.
    game = Game(SealedBids, 2, "win", {"max_rounds": 1})
    train(game, tmp_path, steps=80_000, method="ppo", settings={"shard": 2048}, threads=1)
    state = game.from_dict(game.new(0).to_dict() | {"worth": [6, 3, 0], "bids": [0, 0, 0]})
    assert paleogym.agents.load(tmp_path, game).policy(state).probabilities[[0, 5]].sum() < 0.05


@each_network
def test_imitation_learns_the_teachers_moves(network):
    trainer = trainer_of(paleogym.load("stone_age", 2, max_rounds=3), network, shard=2048)
    losses = [trainer.update(0, imitating=True)[1]["policy_loss"] for _ in range(8)]
    assert losses[-1] < losses[0] - 0.4


class Highest:
    """Counts its moves in all its copies."""

    moves = 0

    def act(self, state):
        Highest.moves += 1
        return state.legal_actions()[-1]


@each_network
def test_a_teacher_labels_every_decision_and_plays_only_half_the_games(network):
    game = Game(SealedBids, 2, "win", {"max_rounds": 1})
    trainer = trainer_of(game, network)
    trainer.teacher = paleogym.agents.load(Highest, game, 0)
    shards = trainer.play(True, 512, np.uint64(0))
    slots, targets = (np.concatenate([shard[column] for shard in shards]) for column in range(2))
    assert len(slots) == pytest.approx(512, abs=16)  # a few games have only forced moves
    assert (targets["rank"] == np.bitwise_count(slots["legal"][:, 0]) - 1).all()
    second = slots["position"][slots["player"] == 1]
    assert 0.55 < np.mean(second["bids"][:, 0] == second["worth"][:, 0]) < 0.8  # the rest agree by chance


@each_network
@pytest.mark.parametrize(("share", "theirs_for_each_of_ours"), [(1, 2), (0.5, 0.5), (0, 0)])
def test_the_pool_plays_its_share_of_games_and_is_not_learnt_from(network, share, theirs_for_each_of_ours, monkeypatch):
    monkeypatch.setattr(Highest, "moves", 0)
    game = Game(SealedBids, 3, "win", {"max_rounds": 1})
    trainer = trainer_of(game, network | {"opponents": [Highest]}, pool_share=share, shard=1024)
    decisions, _ = trainer.update(0, imitating=False)
    assert decisions == pytest.approx(1024, abs=12)
    assert Highest.moves / decisions == pytest.approx(theirs_for_each_of_ours, rel=0.2)


@each_network
def test_a_past_self_keeps_the_weights_that_it_had(network):
    game = Game(SealedBids, 2, "win", {"max_rounds": 1})
    state = game.from_dict(game.new(0).to_dict() | {"worth": [6, 3, 0], "bids": [0, 0, 0]})
    trainer = trainer_of(game, network, past_selves=2, updates_a_self=2, shard=256, learning_rate=0.01)
    progress = new_progress(trainer.run)
    seen = []
    for _ in range(5):
        trainer.advance(progress)
        seen.append([agent.policy(state).probabilities.tolist() for _, agent in trainer.past_selves])
    (first,), (same,), (_, second), _, (older, third) = seen
    assert first == same != second == older != third
