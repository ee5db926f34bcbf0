"""What a network adds its outputs to: the scores so far, or the judgement of an advisor, which is a `td` network."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from paleogym.agents.networks import afterstates
from paleogym.agents.networks.afterstates import MARGIN, WIN, Evaluator
from paleogym.agents.networks.checkpoints import Checkpoint
from paleogym.core import contract
from paleogym.core.chance import Stream
from paleogym.core.contract import MAX_SEATS, PLAYING, Config
from paleogym.core.engine import Slot, winners_of
from paleogym.core.game import Game
from paleogym.jit.intrinsics import copy_into, count_bits
from paleogym.jit.kernels import Hook, kernel
from paleogym.jit.structs import Array, Struct, typed

ADVISOR = "advisor"  # the prefix of its tensors in a checkpoint, and the key of its facts in the header
TEMPERATURE = 0.02  # the advisor's utility that one logit stands for
LOWEST_PRIOR = -12.0  # so that learning can bring back any action


class Standing(Struct):
    """By seat."""

    chances: Array = typed(np.float32, MAX_SEATS)  # of winning
    margins: Array = typed(np.float32, MAX_SEATS)  # in points over the table's mean


class Advice(NamedTuple):
    """About one decision."""

    priors: Array  # a logit for each legal action, by rank
    standing: Array  # one record


# Each takes (advisor, slot, config) first.
advise = Hook("advise", 0)  # (stream, actions, advice) fills in the advice
advise_after = Hook("advise_after", 0)  # (action, standing) then writes the standing after one of those actions


def new_advice(game: Game) -> Advice:
    """Working memory."""
    return Advice(np.zeros(game.num_actions, np.float32), np.zeros(1, Standing.dtype))


@kernel
def write_standing(slot: Slot, config: Config, standing: Standing) -> None:
    """By the rules alone. All seats share a game that has no winner, or none yet."""
    winners, mean = winners_of(slot, config) or (1 << config.players) - 1, 0.0
    for seat in range(config.players):
        standing.chances[seat] = (winners >> seat & 1) / count_bits(winners)
        standing.margins[seat] = contract.score(slot.position, config, seat, slot.status == PLAYING)
        mean += standing.margins[seat] / config.players
    for seat in range(config.players):
        standing.margins[seat] -= mean


@kernel(inline=True)
def _no_advice(nobody: Array, slot: Slot, config: Config, stream: Stream, actions: Array, advice: Advice) -> None:
    write_standing(slot, config, advice.standing[0])


@kernel(inline=True)
def _no_change(nobody: Array, slot: Slot, config: Config, action: int, standing: Standing) -> None:
    write_standing(slot, config, standing)


@kernel(inline=True)
def _write_estimate(values: Array, spread: float, config: Config, standing: Standing) -> None:
    for seat in range(config.players):
        standing.chances[seat], standing.margins[seat] = values[WIN, seat], values[MARGIN, seat] * spread


@kernel
def _weigh(advisor: Evaluator, slot: Slot, config: Config, stream: Stream, actions: Array, advice: Advice) -> None:
    imagined, utilities, ratings = advisor.slots[0], advisor.utilities, advisor.adviser[0].ratings
    copy_into(imagined, slot)
    contract.resample(imagined.position, config, slot.player, stream)
    afterstates.forget(advisor)
    highest = lowest = utilities[afterstates.weigh_actions(advisor, imagined, config)]
    best_rating = -math.inf
    for action in actions:
        best_rating = max(best_rating, ratings[action])
        lowest = lowest if utilities[action] == -math.inf else min(lowest, utilities[action])
    for rank, action in enumerate(actions):
        utility = utilities[action]
        if utility == -math.inf:  # it was not tried, so it goes below all that were, in the heuristic's order
            utility = lowest + advisor.prior.advice * (ratings[action] - best_rating) + advisor.prior.reach / 2
        advice.priors[rank] = max((utility - highest) / TEMPERATURE, LOWEST_PRIOR)
    _write_estimate(advisor.workings[0].best_values, advisor.workings[0].spread, config, advice.standing[0])


@kernel
def _look_past(advisor: Evaluator, slot: Slot, config: Config, action: int, standing: Standing) -> None:
    afterstates.look_past(advisor, advisor.slots[0], config, action)
    _write_estimate(advisor.workings[0].values, advisor.workings[0].spread, config, standing)


def advisor_of(checkpoint: Checkpoint | None, game: Game) -> Any:
    """From the checkpoint of a `td` network, or None for no advisor."""
    if checkpoint is None:
        return np.zeros(1, [("advises_nothing", np.int8)])
    return afterstates.evaluator_for(checkpoint, game)


def embedded_advisor(checkpoint: Checkpoint) -> Checkpoint | None:
    """The `td` network inside an `mmd` checkpoint, if it has one."""
    if not isinstance(facts := checkpoint.header["training"].get(ADVISOR), Mapping):
        return None
    prefix = f"{ADVISOR}."
    tensors = {name.removeprefix(prefix): each for name, each in checkpoint.tensors.items() if name.startswith(prefix)}
    return Checkpoint(checkpoint.path, {"training": facts}, tensors)


def connect(advisor: Any, game: Game) -> None:
    """Make the hooks answer for this advisor."""
    if has_network := isinstance(advisor, Evaluator):
        afterstates.connect_features(game)
    advise.implement(advisor, _weigh if has_network else _no_advice)
    advise_after.implement(advisor, _look_past if has_network else _no_change)
