import numpy as np
import pytest

import paleogym
from paleogym.core.rollout import lambda_returns

GAME = paleogym.load("stone_age", 3, reward="score", max_rounds=1)
WEIGHTS = np.random.default_rng(0).normal(size=(len(GAME.observation_names), 3))


def value_function(observation):
    return observation @ WEIGHTS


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


@pytest.mark.parametrize("game", [GAME, paleogym.load("stone_age", 3)], ids=["truncated", "terminated"])
def test_with_a_lambda_of_1_returns_are_what_single_games_pay_mover_first(game):
    batch = game.batch(2, seed=0)
    rollout = paleogym.Rollout(batch)
    states = []
    ends = {}
    for step in range(900):
        states += [batch.get(0), batch.get(1)]
        shown = rollout.step(batch.random_actions())
        for row in (shown.terminated | shown.truncated).nonzero()[0]:
            ends[2 * step + row] = batch.get(row, final=True)
    experience = rollout.finish(value_function, lam=1)
    assert ends
    for index, state in enumerate(states):
        end = next((ends[last] for last in sorted(ends) if last >= index and last % 2 == index % 2), None)
        if end is None:
            end = batch.get(index % 2)
            to_come = np.roll(value_function(end.observation(end.player)), end.player)
        else:
            to_come = [end.truncated * value_function(end.observation(seat))[0] for seat in range(3)]
        expected = np.roll(np.subtract(end.returns(), state.returns()) + to_come, -state.player)
        assert experience.returns[index] == pytest.approx(expected, abs=1e-3)
        assert np.array_equal(experience.observation[index], state.observation(state.player))
        assert experience.mask[index].nonzero()[0].tolist() == state.legal_actions()
        assert experience.action[index] in state.legal_actions()
    assert np.allclose(experience.values, value_function(experience.observation), atol=1e-3)
    assert np.allclose(experience.advantage, (experience.returns - experience.values)[:, 0])


def test_with_a_lambda_of_0_the_movers_return_is_its_next_value():
    batch = paleogym.load("stone_age", 3).batch(1, seed=0)
    rollout = paleogym.Rollout(batch)
    movers = []
    for _ in range(30):
        movers.append(batch.latest.player.item())
        rollout.step(batch.random_actions())
    experience = rollout.finish(value_function, lam=0)
    for step in range(15):
        assert experience.returns[step, 0] == experience.values[movers.index(movers[step], step + 1), 0]


def test_by_seat_puts_the_first_value_at_the_movers_seat():
    step = GAME.batch(4, seed=0).latest._replace(player=np.array([0, 1, 2, -1]))
    assert step.by_seat(np.tile([7, 8, 9], (4, 1))).tolist() == [[7, 8, 9], [9, 7, 8], [8, 9, 7], [7, 8, 9]]
    with pytest.raises(ValueError, match="shape"):
        step.by_seat(np.zeros(4))


def test_slips_are_refused_and_lose_nothing():
    batch = GAME.batch(4, seed=0)
    rollout = paleogym.Rollout(batch)
    with pytest.raises(ValueError, match="no steps"):
        rollout.finish(value_function)
    rollout.step(batch.random_actions())
    with pytest.raises(paleogym.IllegalAction):
        rollout.step([-1] * 4)
    with pytest.raises(ValueError, match=r"a value for each seat, so \(4, 3\)"):
        rollout.finish(lambda observation: value_function(observation)[:, 0])
    with pytest.raises(ValueError, match="not finite"):
        rollout.finish(lambda observation: value_function(observation) + np.nan)
    with pytest.raises(ValueError, match="lam"):
        rollout.finish(value_function, lam=2)
    assert len(rollout.finish(value_function).action) == 4
    rollout.step(batch.random_actions())
    batch.step(batch.random_actions())
    with pytest.raises(ValueError, match="in the middle of a rollout"):
        rollout.finish(value_function)
    with pytest.raises(ValueError, match="autoreset=True"):
        paleogym.Rollout(GAME.batch(1, autoreset=False))
