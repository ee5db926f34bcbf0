"""Checks of batches."""

import numpy as np

from paleogym.core.game import Game
from paleogym.testing.play import MOST_STEPS, masked_action, not_actions, refusal, variant


def check_batch_matches_states(game: Game) -> None:
    """A batch matches single games step for step, and each seat's rewards add up to its return."""
    for reward in game.internal.rules.rewards:
        batch = variant(game, reward).batch(3, seed=1)
        step = batch.reset()
        states = [batch.get(row) for row in range(3)]
        assert states[0].to_dict() == batch.game.new(1).to_dict(), "row 0 of a batch does not start as game.new does"
        totals, unfinished = np.zeros(step.reward.shape), {0, 1, 2}
        while unfinished:
            for row, state in enumerate(states):
                assert step.player[row] == state.player, f"row {row} has another player than the same game played alone"
                assert step.mask[row].nonzero()[0].tolist() == state.legal_actions(), (
                    f"row {row} has other legal actions than the same game played alone"
                )
                assert np.array_equal(step.observation[row], state.observation(state.player)), (
                    f"row {row} has another observation than the same game played alone"
                )
            actions = batch.random_actions()
            step = batch.step(actions)
            totals += step.reward
            for row, state in enumerate(states):
                state.step(actions[row])
                assert np.allclose(totals[row], state.returns()), (
                    f"the {reward} rewards of row {row} do not add up to its returns"
                )
                assert (step.terminated[row], step.truncated[row]) == (state.terminated, state.truncated), (
                    f"row {row} does not end as the same game played alone does"
                )
                if state.terminated or state.truncated:
                    assert step.final_scores[row].tolist() == state.scores(), (
                        f"row {row} has other final scores than the same game played alone"
                    )
                    assert reward != "score" or np.allclose(totals[row], state.scores()), (
                        "the score rewards do not add up to the final scores: see the score and tally kernels"
                    )
                    assert reward != "win" or abs(sum(totals[row])) < 1e-6, (
                        "the win rewards do not add up to 0: winners must return a mask of seats that are playing"
                    )
                    states[row], totals[row] = batch.get(row), 0
                    unfinished.discard(row)


def check_illegal_batch_actions(game: Game) -> None:
    """One bad action is refused with its row, and no game of the batch changes."""
    batch = game.batch(3, seed=0)
    before = [batch.get(row).to_dict() for row in range(3)]
    first, second, _ = batch.random_actions().tolist()
    masked = masked_action(game, batch.get(2).legal_actions())
    for action in [*not_actions(game), masked]:
        message = refusal(batch.step, [first, second, action])
        assert "row 2" in message or isinstance(action, list), f"this refusal does not name row 2: {message}"
    assert "shape" in refusal(batch.step, [first, second]), "too few actions were refused without naming the shape"
    assert [batch.get(row).to_dict() for row in range(3)] == before, "a refused step changed a game of the batch"


def check_sizes_and_threads(game: Game) -> None:
    """A row plays the same games at any batch size and thread count, and no two rows or seeds share one."""
    game = variant(game, short=True)
    batches = [game.batch(5, seed=3), game.batch(2100, seed=3), game.batch(2100, seed=3, threads=2)]
    dice = [batch.get(row).to_dict()["dice"] for batch in (batches[0], game.batch(5, seed=4)) for row in range(5)]
    assert len(set(dice)) == len(dice), "two rows or seeds share their dice"
    for _ in range(200):
        small, large, threaded = (batch.step(batch.random_actions()) for batch in batches)
        for few, many, shared in zip(small, large, threaded, strict=True):
            assert np.array_equal(few, many[:5]), (
                "a row plays differently in a larger batch: does a kernel write outside its arguments?"
            )
            assert np.array_equal(many, shared), (
                "a batch plays differently on two threads: does a kernel write to the config?"
            )


def check_truncation(game: Game) -> None:
    """A cap sets `truncated` alone, pays no win, and the last observation survives the restart."""
    if not game.internal.rules.short_game:
        return  # the game has no cap
    game = variant(game, "win", short=True)
    batch, cut_short = game.batch(1, seed=2), 0
    for _ in range(MOST_STEPS):
        state, actions = batch.get(0), batch.random_actions()
        state.step(actions[0])
        step = batch.step(actions)
        if step.truncated[0]:
            assert not any((step.terminated[0], state.terminated, state.winners(), step.reward.any())), (
                "a truncated game also terminated, has winners or paid a win"
            )
            assert batch.get(0, final=True).key() == state.key() != batch.get(0).key(), (
                "the end of a truncated game was not kept, or the next game starts there"
            )
            for seat in range(game.num_players):
                assert np.array_equal(batch.observe(seat, final=True)[0], state.observation(seat)), (
                    f"seat {seat}'s last observation did not survive the restart"
                )
            assert "over" in refusal(state.step, 0), (
                "a step in a truncated game was refused without saying that it is over"
            )
            cut_short += 1
            if cut_short == 3:
                return
    raise AssertionError("the options in short_game do not truncate games")
