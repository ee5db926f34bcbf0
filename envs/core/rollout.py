"""Self-play experience from a batch, with every seat's returns in the order that the mover sees."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from paleogym.core.batch import Batch, Step
from paleogym.core.internal.batch import starting_from
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.util import checks

ValueFunction = Callable[[Array], Any]


class Experience(NamedTuple):
    """The M decisions of a rollout, in order of step and then of row. Column 0 of `values` and `returns` is the
    mover's, and the other seats follow clockwise, as in an observation.

    Attributes:
        observation: (M, bytes) `uint8`: what the mover saw.
        mask: (M, actions) `bool`: its legal actions.
        action: (M,) `int64`: what it played.
        values: (M, players) `float32`: what the value function gives for `observation`.
        returns: (M, players) `float32`: the lambda returns, which are the targets of those values.
        advantage: (M,) `float32`: the mover's return less its value, which is its generalised advantage.
    """

    observation: Array
    mask: Array
    action: Array
    values: Array
    returns: Array
    advantage: Array


class Rollout:
    """Steps a batch in self-play, and keeps what a learner needs. Call `step` any number of times, then `finish`.

    Args:
        batch: A batch with `autoreset`. Between a first `step` and `finish`, only the rollout may change it.
    """

    def __init__(self, batch: Batch) -> None:
        if not isinstance(batch, Batch):
            raise ValueError(f"a rollout takes a Batch, not {checks.show(batch)}")
        if not batch.internal.autoreset:
            raise ValueError("a rollout needs a batch with autoreset=True")
        self.batch = batch
        self._steps: list[Step] = []  # what the batch showed before the first action, and after each
        self._actions: list[Array] = []
        self._cut_short: list[Array] = []  # for each step that truncated games: (those games, seats, bytes)

    def step(self, actions: Any) -> Step:
        """`Batch.step`, remembered."""
        batch = self.batch
        if self._actions:
            self._check_unchanged()
        else:
            self._steps = [_copied(batch.latest)]
        played = batch.internal.ids(actions, batch.internal.everywhere)
        step = batch.step(played)
        self._actions.append(played)
        self._steps.append(_copied(step))
        if step.truncated.any():
            last_views = [batch.observe(seat, final=True)[step.truncated] for seat in range(batch.game.num_players)]
            self._cut_short.append(np.stack(last_views, axis=1))
        return step

    def finish(self, value_function: ValueFunction, lam: float = 0.95) -> Experience:
        """The steps since the last call, with their returns. Nothing is discounted.

        A game that goes on, or that a limit cut short, is bootstrapped from the value function.

        Args:
            value_function: Takes observations (N, bytes) and returns (N, players): the rewards still to come for the
                seat that observes, and then for the others clockwise.
            lam: The lambda of the returns, from 0 to 1. It counts a seat's own decisions.
        """
        lam = checks.number(lam, "lam", 0, 1)
        if not self._actions:
            raise ValueError("the rollout has no steps: call its step, not the batch's")
        self._check_unchanged()
        shown = Step(*map(np.stack, zip(*self._steps, strict=True)))
        values = np.stack([self._values(value_function, observation) for observation in shown.observation])
        movers = shown.player[:-1]
        rewards = shown.reward[1:]
        if self._cut_short:
            last_views = np.concatenate(self._cut_short)
            by_seat = [self._values(value_function, views)[:, 0] for views in last_views.swapaxes(0, 1)]
            rewards[shown.truncated[1:]] += np.stack(by_seat, axis=1)
        returns = np.empty_like(rewards)
        ended = (shown.terminated | shown.truncated)[1:]
        lambda_returns(movers, rewards, shown.by_seat(values), ended, lam, returns)
        returns = starting_from(movers, returns)
        actions = np.stack(self._actions)
        self._steps = []
        self._actions = []
        self._cut_short = []
        advantage = returns[..., 0] - values[:-1, :, 0]
        by_step = shown.observation[:-1], shown.mask[:-1], actions, values[:-1], returns, advantage
        return Experience(*(array.reshape(-1, *array.shape[2:]) for array in by_step))

    def _check_unchanged(self) -> None:
        if not np.array_equal(self.batch.latest.observation, self._steps[-1].observation):
            raise ValueError("the batch was stepped, reset or set in the middle of a rollout: call finish first")

    def _values(self, value_function: ValueFunction, observation: Array) -> Array:
        values = np.asarray(value_function(np.ascontiguousarray(observation)))
        shape = len(observation), self.batch.game.num_players
        if values.shape != shape:
            raise ValueError(f"the value function must give a value for each seat, so {shape}, not {values.shape}")
        if not np.isfinite(values).all():
            raise ValueError("the value function gave values that are not finite")
        return values.astype(np.float32)


def _copied(step: Step) -> Step:
    return Step(*(array.copy() for array in step))


@kernel(inline=True)
def lambda_return(value: float, later: float, lam: float) -> float:
    """One step back: what an earlier decision counts on, given a position's value and the return that followed it."""
    return value + lam * (later - value)


@kernel
def lambda_returns(players: Array, rewards: Array, values: Array, ended: Array, lam: float, returns: Array) -> None:
    """Fill `returns` for every seat at every step, mixing in a seat's values only at its own decisions.

    `players` and `ended` are (steps, games). `rewards` and `returns` are (steps, games, seats), and
    `values` has one more step. The caller adds a truncated game's last values to its last rewards.
    The mover's return less its value is then the generalised advantage along that seat's decisions.
    """
    steps, games, seats = rewards.shape
    for step in range(steps - 1, -1, -1):
        for game in range(games):
            for seat in range(seats):
                if ended[step, game]:
                    future = 0.0
                elif step == steps - 1:
                    future = values[steps, game, seat]
                else:
                    future = returns[step + 1, game, seat]
                    if players[step + 1, game] == seat:
                        future = lambda_return(values[step + 1, game, seat], future, lam)
                returns[step, game, seat] = rewards[step, game, seat] + future
