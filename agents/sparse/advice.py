"""What a network adds its outputs to: the scores so far, or the judgement of an advisor, a `td` network on features."""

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
from paleogym.jit.intrinsics import clear, copy_into, count_bits, natural
from paleogym.jit.kernels import Hook, kernel
from paleogym.jit.structs import Array, Struct, typed

ADVISOR = "advisor"  # the prefix of its tensors in a checkpoint, and the key of its facts in the header
CONTRASTS = "contrasts"  # the one of those facts that is 1 if the network reads contrasts
TEMPERATURE = 0.02  # the advisor's utility that one logit stands for
LOWEST_PRIOR = -12.0  # so that learning can bring back any action
MOST_CONTRASTS, LOWEST_CONTRASTED = 12, -6.0  # actions of one decision, and their prior
STEPS_A_UNIT = 16  # a contrast is kept in bytes


class Standing(Struct):
    """By seat."""

    chances: Array = typed(np.float32, MAX_SEATS)  # of winning
    margins: Array = typed(np.float32, MAX_SEATS)  # in points over the table's mean


class Advice(NamedTuple):
    """About one decision."""

    priors: Array  # a logit for each legal action, by rank
    standing: Array  # one record
    contrasts: Array  # a row for each of some actions: how its afterstate differs from that of the advisor's favourite
    rows: Array  # by rank: the action's row of those, or -1


# Each takes (advisor, slot, config) first.
advise = Hook("advise", 0)  # (stream, actions, advice) fills in the advice
advise_after = Hook("advise_after", 0)  # (action, standing) then writes the standing after one of those actions


def contrast_size(advisor: Any) -> int:
    """The mover's features, the rivals', the advisor's prior and the heuristic's."""
    return 2 * advisor.features.shape[1] + 2 if isinstance(advisor, Evaluator) and len(advisor.outcomes) else 0


def new_advice(game: Game, advisor: Any = None) -> Advice:
    """Working memory."""
    return Advice(
        np.zeros(game.num_actions, np.float32),
        np.zeros(1, Standing.dtype),
        np.zeros((MOST_CONTRASTS, contrast_size(advisor)), np.int8),
        np.full(game.num_actions, -1, np.int8),
    )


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


@kernel(inline=True)
def _in_steps(amount: float) -> int:
    return int(np.rint(min(max(np.float32(STEPS_A_UNIT) * amount, np.float32(-127)), np.float32(127))))


@kernel
def _write_contrast(advisor: Evaluator, mover: int, action: int, best: int, contrast: Array) -> None:
    """Each rival counts by its chance of winning."""
    after, usual, size = advisor.outcomes[action], advisor.outcomes[best], advisor.features.shape[1]
    chances, rivals = advisor.workings[0].best_values[WIN], advisor.features[0]
    clear(rivals)
    for seat in range(len(after)):
        share = np.float32((seat != mover) * chances[seat] / (1.001 - chances[mover]))
        for index in range(size):
            rivals[index] += share * (after[seat, index] - usual[seat, index])
    for index in range(size):
        contrast[index] = _in_steps(after[mover, index] - usual[mover, index])
    for index in range(size):
        contrast[natural(size + index)] = _in_steps(rivals[index])
    ratings = advisor.adviser[0].ratings
    contrast[-2] = _in_steps((advisor.utilities[action] - advisor.utilities[best]) / TEMPERATURE)
    contrast[-1] = _in_steps(advisor.prior.advice * (ratings[action] - ratings[best]) / TEMPERATURE)


@kernel
def _weigh(advisor: Evaluator, slot: Slot, config: Config, stream: Stream, actions: Array, advice: Advice) -> None:
    imagined, utilities, ratings = advisor.slots[0], advisor.utilities, advisor.adviser[0].ratings
    copy_into(imagined, slot)
    contract.resample(imagined.position, config, slot.player, stream)
    afterstates.forget(advisor)
    best, best_rating, rows = afterstates.weigh_actions(advisor, imagined, config), -math.inf, 0
    highest = lowest = utilities[best]
    for action in actions:
        best_rating = max(best_rating, ratings[action])
        lowest = lowest if utilities[action] == -math.inf else min(lowest, utilities[action])
    for rank, action in enumerate(actions):
        utility = utilities[action]
        if utility == -math.inf:  # it was not tried, so it goes below all that were, in the heuristic's order
            utility = lowest + advisor.prior.advice * (ratings[action] - best_rating) + advisor.prior.reach / 2
        advice.priors[rank] = max((utility - highest) / TEMPERATURE, LOWEST_PRIOR)
        advice.rows[rank] = -1
        is_close = action != best and utilities[action] > highest + LOWEST_CONTRASTED * TEMPERATURE
        if len(advisor.outcomes) and is_close and rows < MOST_CONTRASTS:
            _write_contrast(advisor, slot.player, action, best, advice.contrasts[rows])
            advice.rows[rank], rows = rows, rows + 1
    _write_estimate(advisor.workings[0].best_values, advisor.workings[0].spread, config, advice.standing[0])


@kernel
def _look_past(advisor: Evaluator, slot: Slot, config: Config, action: int, standing: Standing) -> None:
    afterstates.look_past(advisor, advisor.slots[0], config, action)
    _write_estimate(advisor.workings[0].values, advisor.workings[0].spread, config, standing)


def reads_contrasts(checkpoint: Checkpoint | None) -> bool:
    """Whether the network beside this advisor does."""
    return checkpoint is not None and bool(checkpoint.header["training"].get(CONTRASTS))


def advisor_of(checkpoint: Checkpoint | None, game: Game) -> Any:
    """From the checkpoint of a `td` network on features, or None for no advisor."""
    if checkpoint is None:
        return np.zeros(1, [("advises_nothing", np.int8)])
    advisor = afterstates.evaluator_for(checkpoint, game)
    if not reads_contrasts(checkpoint):
        return advisor
    return advisor._replace(outcomes=np.zeros((game.num_actions, *advisor.features.shape), np.float32))


def embedded_advisor(checkpoint: Checkpoint) -> Checkpoint | None:
    """The advisor inside an `mmd` checkpoint, if it has one."""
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
