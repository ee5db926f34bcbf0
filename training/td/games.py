"""Self-play for TD(lambda): whole games in one kernel, from weights and a seed alone."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from paleogym.agents.heuristics import choose_best_rated
from paleogym.agents.networks.afterstates import (
    Evaluator,
    Prior,
    appraise,
    connect_features,
    draw_action,
    forget,
    look_past,
    new_evaluator,
    weigh_actions,
)
from paleogym.benchmarks.workers.executor import Worker
from paleogym.core.chance import Stream, below, branch
from paleogym.core.contract import PLAYING, TERMINATED, Config
from paleogym.core.engine import Slot, deal, play
from paleogym.core.game import Game
from paleogym.jit.intrinsics import scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array

MOST_STEPS = 2000  # a longer game counts as truncated there
STREAM = Stream.dtype
_ODDS = 1 << 30


class Habits(NamedTuple):
    prior: Prior
    trace: float
    exploration: float  # the share of decisions that are drawn instead of being the best ...
    temperature: float  # ... and how boldly
    kept: float  # the share of the other positions that are learnt from
    scripted: float  # the share of games in which the heuristic has every seat but one


class Lessons(NamedTuple):
    features: Array  # (position, seat, feature)
    targets: Array  # (position, WIN or MARGIN, seat)
    decisions: int


class Trail(NamedTuple):
    """One game's steps."""

    best: Array  # the values after the best action
    played: Array  # and after the one that was played
    rows: Array  # where its position is kept, or -1


@kernel
def fill_targets(trail: Trail, steps: int, trace: float, targets: Array) -> None:
    """Lambda returns, from the last value backwards. An exploring move's own cost is not passed back."""
    for kind in range(trail.best.shape[1]):
        for seat in range(trail.best.shape[2]):
            future = trail.played[steps, kind, seat]
            for step in range(steps - 1, -1, -1):
                if trail.rows[step] >= 0:
                    targets[trail.rows[step], kind, seat] = future
                future = trail.best[step, kind, seat] + trace * (future - trail.played[step, kind, seat])


@kernel(inline=True)
def _happens(stream: Stream, share: float) -> bool:
    return below(stream, _ODDS) < share * _ODDS


@kernel(inline=True)
def _copy(target: Array, source: Array) -> None:
    for row in range(target.shape[0]):
        for column in range(target.shape[1]):
            target[row, column] = source[row, column]


@kernel
def _play_game(
    evaluator: Evaluator,
    habits: Habits,
    slot: Slot,
    config: Config,
    stream: Stream,
    trail: Trail,
    features: Array,
    row: int,
) -> tuple[int, int]:
    """Returns the steps played and the next free row of `features`."""
    workings, steps = evaluator.workings[0], 0
    forget(evaluator)
    learners = 1 << below(stream, config.players) if _happens(stream, habits.scripted) else -1
    while slot.status == PLAYING and steps < MOST_STEPS:
        if not learners >> slot.player & 1:
            play(slot, config, choose_best_rated(evaluator.adviser, slot, config, stream))
            continue
        action = best = weigh_actions(evaluator, slot, config)
        if _happens(stream, habits.exploration):
            action = draw_action(evaluator, slot, stream, best, habits.temperature)
        _copy(trail.best[steps], workings.best_values)
        _copy(trail.played[steps], workings.best_values)
        trail.rows[steps] = -1
        if action != best or _happens(stream, habits.kept):
            is_reached = look_past(evaluator, slot, config, action)
            _copy(trail.played[steps], workings.values)
            if is_reached and evaluator.slots[1].status != TERMINATED:
                _copy(features[row], evaluator.features)
                trail.rows[steps], row = row, row + 1
        play(slot, config, action)
        steps += 1
    appraise(evaluator, slot, config)  # the result, or the estimate where the game was cut short
    _copy(trail.played[steps], workings.values)
    return steps, row


@kernel
def _play_games(
    evaluator: Evaluator,
    habits: Habits,
    slots: Array,
    configs: Array,
    key: np.uint64,
    trail: Trail,
    features: Array,
    targets: Array,
) -> tuple[int, int]:
    """Play until another game might not fit; returns the rows filled and the decisions made."""
    stream, games, rows, decisions = scratch(STREAM), 0, 0, 0
    stream.state = branch(key, -1)
    while rows + MOST_STEPS < len(features):
        deal(slots[0], configs[0], branch(key, games))
        steps, rows = _play_game(evaluator, habits, slots[0], configs[0], stream, trail, features, rows)
        fill_targets(trail, steps, habits.trace, targets)
        games, decisions = games + 1, decisions + steps
    return rows, decisions


def play_shard(game: Game, tensors: Mapping[str, Array], habits: Habits, positions: int, key: int) -> Lessons:
    """Whole games that give at least so many positions to learn from."""
    connect_features(game)
    evaluator, players, room = new_evaluator(game, tensors, habits.prior), game.num_players, positions + MOST_STEPS
    values = np.empty((2, MOST_STEPS + 1, 2, players))
    trail = Trail(values[0], values[1], np.empty(MOST_STEPS, np.int64))
    features = np.empty((room, players, tensors["input.mean"].size), np.float32)
    targets = np.empty((room, 2, players), np.float32)
    slots = np.zeros(1, game.internal.slot_dtype)
    rows, decisions = _play_games(
        evaluator, habits, slots, game.internal.configs, np.uint64(key), trail, features, targets
    )
    return Lessons(features[:rows], targets[:rows], decisions)


def hire_player(game: Game, habits: Habits, positions: int) -> Worker:
    """Its orders are weights and a key. They fix the shard, so it is the same from every worker."""
    return lambda order: play_shard(game, order[0], habits, positions, order[1])
