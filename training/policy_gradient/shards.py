"""What is learnt from: the decisions that are kept from some whole games, with their advantages and returns."""

from typing import NamedTuple

import numpy as np

from paleogym.agents.softmax import sample, softmax, uniform
from paleogym.agents.sparse.advice import Advice, Standing, write_standing
from paleogym.core.bits import count_legal
from paleogym.core.chance import Stream
from paleogym.core.contract import MAX_SEATS, Config
from paleogym.core.engine import Slot
from paleogym.core.game import Game
from paleogym.core.rollout import lambda_return
from paleogym.jit.intrinsics import clear, copy_into, scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Struct, typed

MOST_DECISIONS = 4000  # a longer game is cut there, and its standing counts as its result
LEAST_KEPT = 0.2  # the share of the surest decisions that are still learnt from, mainly for their values
UNTAUGHT = -1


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


def new_shard(game: Game, room: int) -> Shard:
    return Shard(
        slots=np.zeros(room, game.internal.slot_dtype),
        targets=np.zeros(room, Target.dtype),
        priors=np.zeros((room, game.num_actions), np.float32),
        totals=np.zeros(1, Totals.dtype),
    )


def split(shard: Shard, parts: int) -> list[Shard]:
    """Its filled rows, in so many parts. The first has all the totals."""
    columns = (np.array_split(array[: shard.totals["samples"][0]], parts) for array in shard[:-1])
    totals = [shard.totals] + [np.zeros_like(shard.totals)] * (parts - 1)
    return [Shard._make(part) for part in zip(*columns, totals, strict=True)]


@kernel(inline=True)
def utility(objective: Objective, config: Config, standing: Standing, seat: int) -> float:
    chance = standing.chances[seat] - 1 / config.players
    return float(objective.win_weight * chance + objective.point_weight * standing.margins[seat])


@kernel(inline=True)
def _share_kept(probabilities: Array) -> float:
    """A decision that the policy is sure of has almost no gradient, and learning costs three times as much as play."""
    doubt = 1.0
    for probability in probabilities:
        doubt -= probability**2
    return min(max(1.6 * doubt, LEAST_KEPT), 1.0)


@kernel
def decide(
    results: Array,
    advice: Advice,
    objective: Objective,
    slot: Slot,
    config: Config,
    stream: Stream,
    taught: int,
    step: Step,
    shard: Shard,
) -> int:
    """Draw an action's rank from a row like `Network.results`, which is overwritten, and record the decision.

    `taught` is the rank of a teacher's action, which is then the one to learn.
    """
    count = count_legal(slot.legal)
    players = config.players
    probabilities = results[:count]
    chances = results[count + players : count + 2 * players]
    softmax(probabilities, probabilities)
    softmax(chances, chances)
    clear(step)
    step.mover = slot.player
    step.sample = -1
    for place in range(players):
        seat = (slot.player + place) % players
        step.base[seat] = utility(objective, config, advice.standing[0], seat)
        step.values[seat] = step.base[seat] + results[count + place]
        step.chances[seat] = chances[place]
    rank = sample(probabilities, stream)
    kept = _share_kept(probabilities) if taught == UNTAUGHT else 1.0
    if uniform(stream) < kept:
        step.sample = shard.totals[0].samples
        shard.totals[0].samples += 1
        target = shard.targets[step.sample]
        target.rank = rank if taught == UNTAUGHT else taught
        target.probability = max(probabilities[target.rank], 1e-30)
        target.weight = 1 / kept
        copy_into(shard.slots[step.sample], slot)
        for other in range(count):
            shard.priors[step.sample, other] = advice.priors[other]
    return rank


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
