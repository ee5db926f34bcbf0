import numpy as np
import pytest
import torch
from sealed_bids import SealedBids

import paleogym
from paleogym.core.game import Game
from paleogym.training.learner import Progress
from paleogym.training.networks.choice import NetworkChoice
from paleogym.training.ppo.games import GameScale, _sample
from paleogym.training.ppo.trainer import Settings, Trainer


def trainer_of(game, scale, network="entity", **settings):
    return Trainer(game, Settings(**settings), 0, GameScale(*scale), NetworkChoice(network))


def test_a_truncated_game_is_paid_its_value_and_a_finished_one_its_win():
    game = Game(SealedBids, 2, "win", {"max_rounds": 1})
    trainer = trainer_of(game, (1, 1.0), width=8, games=3)
    with torch.no_grad():
        for head, bias in [(trainer.model.value, [0.25, -0.5, 9]), (trainer.model.margin, [2, 3, 9])]:
            head.weight.zero_()
            head.bias.copy_(torch.tensor(bias))
    last_bid = game.new(0).to_dict() | {"worth": [6, 6, 0], "bids": [1, 0, 0]}
    changes = {}, {"points": [0, 7, 0]}, {"bids": [0, 0, 0]}
    trainer.collector.batch.set([0, 1, 2], [game.from_dict(last_bid | change) for change in changes])
    trainer.collector.batch.step([1, 1, 1])
    assert trainer.collector.last_rewards().tolist() == [[[0.25, -0.5], [2, 3]], [[-1, 1], [0, 0]], [[0, 0], [0, 0]]]


def test_actions_are_sampled_by_their_odds_and_rounding_never_picks_an_illegal_one():
    uniforms = np.array([0, 0.24, 0.26, 0.999], np.float32)
    log_policy = np.tile(np.log(np.array([1e-30, 0.25, 1e-30, 0.74, 1e-30], np.float32)), (4, 1))
    actions = np.empty(4, np.int64)
    _sample(log_policy, log_policy > -9, uniforms, actions)
    assert actions.tolist() == [1, 1, 3, 3]


@pytest.mark.parametrize("network", ["entity", "mlp"])
def test_self_play_learns_a_move_with_a_known_answer(network):
    # With a flint worth 6, a bid of 0 is nearly always outbid and a bid of 5 gains next to nothing.
    game = Game(SealedBids, 2, "win", {"max_rounds": 1})
    trainer = trainer_of(game, (2, 2), network, width=32, games=256, steps=8, minibatch=512, learning_rate=3e-3)
    for key in range(60):
        trainer.learn(trainer.collector.collect(key), imitating=False, progress=0)
    state = game.from_dict(game.new(0).to_dict() | {"worth": [6, 3, 0], "bids": [0, 0, 0]})
    agent = paleogym.agents.from_policy(lambda *inputs: trainer.model(*map(torch.from_numpy, inputs))[0])
    assert agent.policy(state).probabilities[[0, 5]].sum() < 0.05


def test_imitation_learns_the_teachers_moves():
    game = paleogym.load("stone_age", 2)
    trainer = trainer_of(game, (200, 30), width=64, games=64, steps=64, imitation_minibatch=128)
    teacher, agreement = paleogym.agents.load("heuristic", game, 0), []
    for key in range(8):
        rollout = trainer.collector.collect(key, teacher)
        agreement.append(float(rollout.log_probabilities.mean()))
        trainer.learn(rollout, imitating=True, progress=0)
    assert agreement[-1] > agreement[0] + 0.4
    assert rollout.masks.gather(1, rollout.actions[:, None]).all()
    assert rollout.returns.shape == (64 * 64, 2, 2)


def test_the_pools_moves_are_played_but_not_learnt_from():
    game = Game(SealedBids, 3, "win", {})
    pool = {"opponents": "random", "past_selves": 2, "updates_a_self": 1, "pool_share": 1}
    trainer, progress = trainer_of(game, (5, 1.0), width=8, games=32, steps=30, **pool), Progress(0, 1, 0)
    for _ in range(5):
        trainer.advance(progress)
    assert progress.samples == pytest.approx(5 * 32 * 30 / 3, rel=0.1)
    assert (len(trainer.collector.pool.past), set(trainer.collector.pool.members)) == (2, {0, 1, 2})
