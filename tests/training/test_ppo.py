import numpy as np
import pytest
import torch
from sealed_bids import SealedBids

import paleogym
from paleogym.core.game import Game
from paleogym.training.learner import Progress
from paleogym.training.ppo.advantages import lambda_returns
from paleogym.training.ppo.games import Yardsticks, _sample
from paleogym.training.ppo.trainer import Settings, Trainer


def test_returns_match_a_case_worked_on_paper():
    # Seat 0 moves twice, then seats 1 and 2. The game is cut short after that, and a new one begins.
    players = np.array([0, 0, 1, 2, 1])
    ended = np.array([False, False, False, True, False])
    rewards = np.array([[1, 0, 0], [0, 2, 0], [0, 0, 0], [4, 6, 8], [0, 1, 0]], float)
    values = np.array([[9, 9, 9], [2, 9, 9], [9, 10, 9], [9, 9, 4], [9, 9, 9], [1, 2, 3]], float)
    returns = np.empty((5, 1, 3))
    lambda_returns(players[:, None], rewards[:, None], values[:, None], ended[:, None], 0.5, returns)
    assert returns[:, 0].tolist() == [
        [1 + (4 + 2) / 2, 10, 6],
        [4, 2 + (6 + 10) / 2, 6],
        [4, 6, (8 + 4) / 2],
        [4, 6, 8],
        [1, 1 + 2, 3],
    ]


def test_a_truncated_game_is_paid_its_value_and_a_finished_one_its_win():
    game = Game(SealedBids, 2, "win", {"max_rounds": 1})
    trainer = Trainer(game, Settings(width=8, games=3), 0, Yardsticks(1, 1.0))
    with torch.no_grad():
        for head, bias in [(trainer.model.value, [0.25, -0.5, 9]), (trainer.model.margin, [2, 3, 9])]:
            head.weight.zero_()
            head.bias.copy_(torch.tensor(bias))
    last_bid = game.new(0).to_dict() | {"worth": [6, 6, 0], "bids": [1, 0, 0]}
    changes = {}, {"points": [0, 7, 0]}, {"bids": [0, 0, 0]}
    trainer.batch.set([0, 1, 2], [game.from_dict(last_bid | change) for change in changes])
    trainer.batch.step([1, 1, 1])
    assert trainer._last_rewards().tolist() == [[[0.25, -0.5], [2, 3]], [[-1, 1], [0, 0]], [[0, 0], [0, 0]]]


def test_actions_are_sampled_by_their_odds_and_rounding_never_picks_an_illegal_one():
    luck = np.array([0, 0.24, 0.26, 0.999], np.float32)
    log_policy = np.tile(np.log(np.array([1e-30, 0.25, 1e-30, 0.74, 1e-30], np.float32)), (4, 1))
    actions = np.empty(4, np.int64)
    _sample(log_policy, log_policy > -9, luck, actions)
    assert actions.tolist() == [1, 1, 3, 3]


def test_self_play_learns_a_move_with_a_known_answer():
    # With a flint worth 6, a bid of 0 is nearly always outbid and a bid of 5 gains next to nothing.
    game = Game(SealedBids, 2, "win", {"max_rounds": 1})
    trainer = Trainer(
        game, Settings(width=32, games=256, steps=8, minibatch=512, learning_rate=3e-3), 0, Yardsticks(2, 2)
    )
    for _ in range(60):
        trainer.learn(trainer.collect(), imitating=False, progress=0)
    state = game.from_dict(game.new(0).to_dict() | {"worth": [6, 3, 0], "bids": [0, 0, 0]})
    log_policy, _ = trainer._judge(state.observation(0)[None], state.internal.mask()[None] != 0, np.zeros(1, int))
    assert np.exp(log_policy[0, [0, 5]]).sum() < 0.05


def test_imitation_learns_the_teachers_moves():
    game = paleogym.load("stone_age", 2)
    trainer = Trainer(game, Settings(width=64, games=64, steps=64, imitation_minibatch=128), 0, Yardsticks(200, 30))
    teacher, agreement = paleogym.agents.load("heuristic", game, 0), []
    for _ in range(8):
        experience = trainer.collect(teacher)
        agreement.append(float(experience.log_probabilities.mean()))
        trainer.learn(experience, imitating=True, progress=0)
    assert agreement[-1] > agreement[0] + 0.4
    assert experience.masks.gather(1, experience.actions[:, None]).all()
    assert experience.returns.shape == (64 * 64, 2, 2)


def test_the_pools_moves_are_played_but_not_learnt_from():
    game = Game(SealedBids, 3, "win", {})
    settings = Settings(width=8, games=32, steps=30, opponents="random", past_selves=2, updates_a_self=1, pool_share=1)
    trainer, progress = Trainer(game, settings, 0, Yardsticks(5, 1.0)), Progress(0, 1, 0)
    for _ in range(5):
        trainer.advance(progress)
    assert progress.samples == pytest.approx(5 * 32 * 30 / 3, rel=0.1)
    assert (len(trainer.pool.past), set(trainer.pool.members)) == (2, {0, 1, 2})
