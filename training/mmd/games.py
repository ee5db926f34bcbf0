"""Self-play: whole games from weights and a key, and the advantage and returns of the decisions that are kept."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from paleogym.agents.sparse.advice import Advice, Standing, advise_after, new_advice, write_standing
from paleogym.agents.sparse.player import Player, weigh_actions
from paleogym.core.bits import count_legal, nth_legal
from paleogym.core.chance import Stream, below, branch, branches
from paleogym.core.contract import MAX_SEATS, PLAYING, Config
from paleogym.core.engine import Slot, deal, play
from paleogym.core.game import Game
from paleogym.jit.intrinsics import clear, copy_into, scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Struct, typed

MOST_DECISIONS = 4000  # a longer game is cut there, and its standing counts as its result
MOST_GAMES_AT_ONCE = 256
LEAST_KEPT = 0.2  # the share of the surest decisions that are still learnt from, mainly for their values
_ODDS = 1 << 30


class Objective(NamedTuple):
    """A seat's utility is `win_weight` for a win, plus `point_weight` for each point of margin."""

    win_weight: float
    point_weight: float
    trace: float


class Step(Struct):
    """One decision of a game. Its arrays are by seat."""

    mover: int = typed(np.int32)
    sample: int = typed(np.int32)  # where it is kept, or -1
    base: Array = typed(np.float32, MAX_SEATS)  # the utility that the network's values are added to
    values: Array = typed(np.float32, MAX_SEATS)  # with the base
    regrets: Array = typed(np.float32, MAX_SEATS)  # what an advisor thinks that the action cost, against its own
    chances: Array = typed(np.float32, MAX_SEATS)


class Target(Struct):
    """What is learnt from one decision. Its arrays begin with the mover."""

    rank: int = typed(np.int32)  # of the action among the legal ones
    probability: float = typed(np.float32)  # with which it was played
    weight: float = typed(np.float32)  # makes up for the like decisions that were not kept
    advantage: float = typed(np.float32)
    values: Array = typed(np.float32, MAX_SEATS)
    chances: Array = typed(np.float32, MAX_SEATS)


class Totals(Struct):
    samples: int = typed(np.int64)
    decisions: int = typed(np.int64)
    games: int = typed(np.int64)
    squares: float = typed(np.float64)  # the variance of each game's final scores, added up


class Shard(NamedTuple):
    """The samples of some whole games."""

    slots: Array
    targets: Array
    priors: Array  # these three as in `Advice`
    contrasts: Array
    rows: Array
    totals: Array  # one record


STEP, STANDING, STREAM = Step.dtype, Standing.dtype, Stream.dtype


def _new_shard(game: Game, advice: Advice, room: int) -> Shard:
    kept = (np.zeros((room, *array.shape), array.dtype) for array in (advice.priors, advice.contrasts, advice.rows))
    slots, targets = np.zeros(room, game.internal.slot_dtype), np.zeros(room, Target.dtype)
    return Shard._make([slots, targets, *kept, np.zeros(1, Totals.dtype)])


def _trimmed(shard: Shard) -> Shard:
    return Shard._make([*(array[: shard.totals["samples"][0]] for array in shard[:-1]), shard.totals])


@kernel(inline=True)
def softmax(logits: Array, probabilities: Array) -> float:
    """Returns what to subtract from a logit to get the logarithm of its probability."""
    highest, total = logits[0], np.float32(0)
    for logit in logits:
        highest = max(highest, logit)
    for place in range(len(logits)):
        probabilities[place] = math.exp(logits[place] - highest)
        total += probabilities[place]
    for place in range(len(logits)):
        probabilities[place] /= total
    return float(highest + math.log(total))


@kernel(inline=True)
def _uniform(stream: Stream) -> float:
    return (below(stream, _ODDS) + 0.5) / _ODDS


@kernel(inline=True)
def _utility(objective: Objective, config: Config, standing: Standing, seat: int) -> float:
    chance = standing.chances[seat] - 1 / config.players
    return float(objective.win_weight * chance + objective.point_weight * standing.margins[seat])


@kernel
def copy_advice(count: int, source: Advice, target: Advice) -> None:
    """Of so many legal actions, without the standing."""
    for rank in range(count):
        target.priors[rank], target.rows[rank] = source.priors[rank], source.rows[rank]
        row = source.rows[rank]
        if row >= 0:
            contrast, copy = source.contrasts[row], target.contrasts[row]
            for index in range(len(contrast)):
                copy[index] = contrast[index]


@kernel
def _decide(
    results: Array,
    advice: Advice,
    objective: Objective,
    slot: Slot,
    config: Config,
    stream: Stream,
    step: Step,
    shard: Shard,
) -> int:
    """Draw an action's rank from a network's results, which are overwritten, and record the decision."""
    count, players, row = count_legal(slot.legal), config.players, shard.totals[0].samples
    probabilities, chances = results[:count], results[count + players : count + 2 * players]
    softmax(probabilities, probabilities)
    softmax(chances, chances)
    clear(step)
    step.mover, step.sample = slot.player, -1
    for place in range(players):
        seat = (slot.player + place) % players
        step.base[seat] = _utility(objective, config, advice.standing[0], seat)
        step.values[seat], step.chances[seat] = step.base[seat] + results[count + place], chances[place]
    rank, left, doubt = 0, _uniform(stream), 1.0
    for other in range(count):
        rank = other if left > 0 and probabilities[other] > 0 else rank
        left, doubt = left - probabilities[other], doubt - probabilities[other] ** 2
    # A decision that the policy is sure of has almost no gradient, and learning costs three times as much as playing.
    kept = min(max(1.6 * doubt, LEAST_KEPT), 1.0)
    if _uniform(stream) < kept:
        target, step.sample, shard.totals[0].samples = shard.targets[row], row, row + 1
        target.rank, target.probability, target.weight = rank, probabilities[rank], 1 / kept
        copy_into(shard.slots[row], slot)
        copy_advice(count, advice, Advice(shard.priors[row], advice.standing, shard.contrasts[row], shard.rows[row]))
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
            future.values[seat] = step.values[seat] + trace * (
                future.values[seat] + step.regrets[seat] - step.values[seat]
            )
            future.chances[seat] = step.chances[seat] + trace * (future.chances[seat] - step.chances[seat])


@kernel
def _finish(objective: Objective, slot: Slot, config: Config, steps: Array, shard: Shard) -> None:
    standing, future, totals = scratch(STANDING), scratch(STEP), shard.totals[0]
    write_standing(slot, config, standing)
    for seat in range(config.players):
        future.values[seat], future.chances[seat] = _utility(objective, config, standing, seat), standing.chances[seat]
        totals.squares += standing.margins[seat] ** 2 / config.players
    write_targets(steps, config.players, objective.trace, future, shard.targets)
    totals.games, totals.decisions = totals.games + 1, totals.decisions + max(len(steps), 1)


@kernel
def _play_games(
    player: Player,
    objective: Objective,
    slots: Array,
    configs: Array,
    key: np.uint64,
    decisions: int,
    steps: Array,
    shard: Shard,
) -> None:
    slot, config, stream, after = slots[0], configs[0], scratch(STREAM), scratch(STANDING)
    stream.state = branch(key, -1)
    while shard.totals[0].decisions < decisions:
        deal(slot, config, branch(key, shard.totals[0].games))
        made = 0
        while slot.status == PLAYING and made < MOST_DECISIONS:
            step = steps[made]
            weigh_actions(player, slot, config, stream, True)
            rank = _decide(player.network.results, player.network.advice, objective, slot, config, stream, step, shard)
            if player.network.advice.priors[rank] < 0:
                advise_after(player.advisor, slot, config, player.network.listed[rank], after)
                for seat in range(config.players):
                    step.regrets[seat] = step.base[seat] - _utility(objective, config, after, seat)
            play(slot, config, player.network.listed[rank])
            made += 1
        _finish(objective, slot, config, steps[:made], shard)


def play_compiled(game: Game, player: Player, objective: Objective, decisions: int, key: np.uint64) -> Shard:
    """Whole games with the built-in network, until so many decisions are made."""
    shard = _new_shard(game, player.network.advice, decisions + MOST_DECISIONS)
    slots = np.zeros(1, game.internal.slot_dtype)
    _play_games(player, objective, slots, game.internal.configs, key, decisions, np.zeros(MOST_DECISIONS, STEP), shard)
    return _trimmed(shard)


@kernel
def _step_games(
    results: Array,
    advice: Advice,
    objective: Objective,
    slots: Array,
    rows: Array,
    configs: Array,
    streams: Array,
    steps: Array,
    made: Array,
    shard: Shard,
) -> None:
    """One decision in each row. `made` returns to 0 in a row whose game ends."""
    for index, row in enumerate(rows):
        slot, config, step = slots[row], configs[0], steps[row, made[row]]
        write_standing(slot, config, advice.standing[0])
        rank = _decide(results[index], advice, objective, slot, config, streams[row], step, shard)
        play(slot, config, nth_legal(slot.legal, rank))
        made[row] += 1
        if slot.status != PLAYING or made[row] == MOST_DECISIONS:
            _finish(objective, slot, config, steps[row, : made[row]], shard)
            made[row] = 0


@kernel
def _deal_rows(
    objective: Objective, slots: Array, rows: Array, configs: Array, keys: Array, steps: Array, shard: Shard
) -> None:
    for index, row in enumerate(rows):
        deal(slots[row], configs[0], keys[index])
        if slots[row].status != PLAYING:  # it had no decision
            _finish(objective, slots[row], configs[0], steps[row, :0], shard)


def play_batched(
    game: Game, results_of: Callable[[Array], Array], objective: Objective, decisions: int, key: np.uint64
) -> Shard:
    """The same with a user's network. `results_of(slots)` has a row like `Network.results` for each."""
    size, configs, advice = min(max(decisions // 256, 1), MOST_GAMES_AT_ONCE), game.internal.configs, new_advice(game)
    shard, slots = _new_shard(game, advice, decisions + size * MOST_DECISIONS), np.zeros(size, game.internal.slot_dtype)
    steps, made, dealt = np.zeros((size, MOST_DECISIONS), STEP), np.zeros(size, np.int64), 0
    streams = branches(int(key), ~np.arange(size)).view(STREAM)
    while (wants_more := shard.totals["decisions"][0] + made.sum() < decisions) or made.any():
        if wants_more and len(idle := np.flatnonzero(made == 0)):
            _deal_rows(objective, slots, idle, configs, branches(int(key), dealt + np.arange(len(idle))), steps, shard)
            dealt += len(idle)
        if len(rows := np.flatnonzero(slots["player"] >= 0 if wants_more else made)):
            _step_games(results_of(slots[rows]), advice, objective, slots, rows, configs, streams, steps, made, shard)
    return _trimmed(shard)
