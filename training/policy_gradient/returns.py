"""The returns: from a finished game's decisions to their advantages (GAE) and the targets of their values."""

from typing import NamedTuple

import numpy as np

from paleogym.agents.sparse.advice import Standing, write_standing
from paleogym.core.contract import MAX_SEATS, Config
from paleogym.core.engine import Slot
from paleogym.core.rollout import lambda_return
from paleogym.jit.intrinsics import scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Struct, typed


class Objective(NamedTuple):
    """A seat's utility is `win_weight` for a win, plus `point_weight` for each point of margin."""

    win_weight: float
    point_weight: float
    trace: float


class Step(Struct):
    """One of the network's decisions in a game. Its arrays are by seat."""

    mover: int = typed(np.int32)
    sample: int = typed(np.int32)  # where it is kept, or -1
    base: Array = typed(np.float32, MAX_SEATS)  # the utility that the network's values are added to
    values: Array = typed(np.float32, MAX_SEATS)  # with the base
    regrets: Array = typed(np.float32, MAX_SEATS)  # what an advisor thinks that the action cost, against its own
    chances: Array = typed(np.float32, MAX_SEATS)


class Target(Struct):
    """What is learnt from one decision. Its arrays begin with the mover."""

    rank: int = typed(np.int32)  # among the legal actions, of the one that was played or taught
    probability: float = typed(np.float32)  # that the network gave it
    weight: float = typed(np.float32)  # makes up for the like decisions that were not kept
    advantage: float = typed(np.float32)
    values: Array = typed(np.float32, MAX_SEATS)  # the lambda returns of each seat's utility ...
    chances: Array = typed(np.float32, MAX_SEATS)  # ... and of its chance of winning


class Totals(Struct):
    samples: int = typed(np.int64)
    decisions: int = typed(np.int64)
    games: int = typed(np.int64)
    squares: float = typed(np.float64)  # the variance of each game's final scores, added up


class Shard(NamedTuple):
    """A row for each decision that is kept, except in the last field."""

    slots: Array
    targets: Array
    priors: Array  # as in `Advice`
    totals: Array  # one record


STEP, STANDING = Step.dtype, Standing.dtype


@kernel(inline=True)
def utility(objective: Objective, config: Config, standing: Standing, seat: int) -> float:
    chance = standing.chances[seat] - 1 / config.players
    return float(objective.win_weight * chance + objective.point_weight * standing.margins[seat])


@kernel
def write_targets(steps: Array, players: int, trace: float, future: Step, targets: Array) -> None:
    """Lambda returns over every seat's steps, back from the result in `future`. Regrets are not passed back."""
    for index in range(len(steps) - 1, -1, -1):
        step = steps[index]
        if step.sample >= 0:
            target = targets[step.sample]
            target.advantage = future.values[step.mover] - step.values[step.mover]
            for place in range(players):
                seat = (step.mover + place) % players
                target.values[place] = future.values[seat] + step.regrets[seat] - step.base[seat]
                target.chances[place] = future.chances[seat]
        for seat in range(players):
            future.values[seat] = lambda_return(step.values[seat], future.values[seat] + step.regrets[seat], trace)
            future.chances[seat] = lambda_return(step.chances[seat], future.chances[seat], trace)


@kernel
def finish(objective: Objective, slot: Slot, config: Config, steps: Array, shard: Shard) -> None:
    """Give a game's result to its decisions."""
    standing = scratch(STANDING)
    future = scratch(STEP)
    totals = shard.totals[0]
    write_standing(slot, config, standing)
    for seat in range(config.players):
        future.values[seat] = utility(objective, config, standing, seat)
        future.chances[seat] = standing.chances[seat]
        totals.squares += standing.margins[seat] ** 2 / config.players
    write_targets(steps, config.players, objective.trace, future, shard.targets)
    totals.games += 1
    totals.decisions += max(len(steps), 1)  # so that even games without a decision spend the budget
