"""Checks of looking ahead in a batch."""

import random

import numpy as np

from paleogym.core.batch import Batch
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.testing.play import nodes, variant

_POSITIONS = 8  # from each of two games, besides the last decision and the end
_ENTRIES = 60  # of afterstates, checked against single states


def check_take(game: Game) -> None:
    """`take` copies a row exactly or as `resample` does, and a resampled copy owes nothing to a secret or a die."""
    states = _positions(variant(game, "score"))
    batch = _holding(states)
    rows = [*range(len(states)), 0]
    seeds = list(range(100, 100 + len(rows)))
    exact = batch.take(rows, resample=False)
    _assert_holds(exact, [states[row] for row in rows], "an exact copy")
    worlds = [_resampled(states[row], seed) for row, seed in zip(rows, seeds, strict=True)]
    _assert_holds(batch.take(rows, seeds=seeds), worlds, "a resampled copy")
    twins = _holding([_resampled(state, 7) for state in states])
    _assert_holds(twins.take(rows, seeds=seeds), worlds, "a copy of a game with other secrets and dice")
    _assert_holds(batch, states, "a row that was copied")


def check_afterstates(game: Game) -> None:
    """`afterstates` matches single states stopped before their dice, and owes nothing to a secret or a die."""
    for reward in game.internal.rules.rewards:
        states = _positions(variant(game, reward))
        batch = _holding(states)
        ahead = batch.afterstates(seeds=range(len(states)))
        legal = [(row, action) for row, state in enumerate(states) for action in state.legal_actions()]
        assert list(zip(ahead.row, ahead.action, strict=True)) == legal, "the entries are not the legal actions"
        endings = (ahead.terminated | ahead.truncated).nonzero()[0].tolist()
        for entry in random.Random(0).sample(range(len(legal)), min(_ENTRIES, len(legal))) + endings[:_ENTRIES]:
            row, action = legal[entry]
            before = states[row]
            after = _resampled(before, row).copy(manual_chance=True)
            after.step(action)
            assert np.array_equal(ahead.observation[entry], after.observation(before.player)), (
                "an afterstate has another observation than a single state"
            )
            assert np.allclose(ahead.reward[entry], np.subtract(after.returns(), before.returns()), atol=1e-4), (
                f"an afterstate has another {reward} reward than a single state"
            )
            assert (ahead.terminated[entry], ahead.truncated[entry]) == (after.terminated, after.truncated), (
                "an afterstate does not end as a single state does"
            )
        twins = _holding([_resampled(state, 7) for state in states])
        for ours, theirs in zip(batch.afterstates(), twins.afterstates(), strict=True):
            assert np.array_equal(ours, theirs), "afterstates depend on a secret or a coming die: see resample"
        _assert_holds(batch, states, "a row whose actions were tried")


def _positions(game: Game) -> list[State]:
    positions = []
    for seed in range(2):
        states = [state.copy() for state in nodes(game.new(seed), seed)]
        positions += random.Random(seed).sample(states, min(_POSITIONS, len(states))) + states[-2:]
    return positions


def _holding(states: list[State]) -> Batch:
    batch = states[0].game.batch(len(states), seed=0, autoreset=False)
    batch.set(range(len(states)), states)
    return batch


def _resampled(state: State, seed: int) -> State:
    return state.resample(state.player, seed) if state.player >= 0 else state


def _assert_holds(batch: Batch, states: list[State], what: str) -> None:
    for row, state in enumerate(states):
        held = batch.get(row)
        assert held.to_dict() == state.to_dict(), f"{what} is another position than expected, or has other dice"
    for shown, expected in zip(batch.latest, _holding(states).latest, strict=True):
        assert np.array_equal(shown, expected), f"{what} is not shown as its position is"
