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
    forget,
    look_past,
    new_evaluator,
    weigh_actions,
)
from paleogym.agents.softmax import sample, softmax_of_legal, uniform
from paleogym.benchmarks.workers.executor import Worker
from paleogym.core.chance import Stream, below, branch
from paleogym.core.contract import PLAYING, TERMINATED, Config
from paleogym.core.engine import Slot, deal, play
from paleogym.core.game import Game
from paleogym.core.rollout import lambda_return
from paleogym.jit.intrinsics import clear, scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.training.logs import ActionKinds, count_choice

MOST_STEPS = 2000  # a longer game counts as truncated there
STREAM = Stream.dtype


class Behaviour(NamedTuple):
    """How the games are played, and which positions are kept."""

    prior: Prior
    trace: float
    exploration: float  # the share of decisions that are drawn instead of being the best ...
    temperature: float  # ... and how boldly
    kept: float  # the share of the other positions that are learnt from
    scripted: float  # the share of games in which the heuristic has every seat but one


class Samples(NamedTuple):
    """What a shard of games gives to learn from."""

    features: Array  # (position, seat, feature)
    targets: Array  # (position, WIN or MARGIN, seat)
    decisions: int
    games: int
    moves: int  # of all seats, the heuristic's included
    choices: Array  # the counts of `ActionKinds`


class Trajectory(NamedTuple):
    """One game's steps."""

    best: Array  # the values after the best action
    played: Array  # and after the one that was played
    rows: Array  # where its position is kept, or -1
    probabilities: Array  # room for those of a move that explores


class Tally(NamedTuple):
    """Counts for the logs."""

    kinds: Array  # `ActionKinds.bits`
    choices: Array
    moves: Array  # one number


@kernel
def fill_targets(trajectory: Trajectory, steps: int, trace: float, targets: Array) -> None:
    """Lambda returns, from the last value backwards. An exploring move's own cost is not passed back."""
    for kind in range(trajectory.best.shape[1]):
        for seat in range(trajectory.best.shape[2]):
            future = trajectory.played[steps, kind, seat]
            for step in range(steps - 1, -1, -1):
                if trajectory.rows[step] >= 0:
                    targets[trajectory.rows[step], kind, seat] = future
                best = trajectory.best[step, kind, seat]
                regret = best - trajectory.played[step, kind, seat]
                future = lambda_return(best, future + regret, trace)


@kernel(inline=True)
def _copy(target: Array, source: Array) -> None:
    for row in range(target.shape[0]):
        for column in range(target.shape[1]):
            target[row, column] = source[row, column]


@kernel
def _play_game(
    evaluator: Evaluator,
    behaviour: Behaviour,
    slot: Slot,
    config: Config,
    stream: Stream,
    trajectory: Trajectory,
    tally: Tally,
    features: Array,
    row: int,
) -> tuple[int, int]:
    """Returns the steps played and the next free row of `features`."""
    workings, steps = evaluator.workings[0], 0
    forget(evaluator)
    learners = 1 << below(stream, config.players) if uniform(stream) < behaviour.scripted else -1
    while slot.status == PLAYING and steps < MOST_STEPS:
        tally.moves[0] += 1
        if not learners >> slot.player & 1:
            play(slot, config, choose_best_rated(evaluator.adviser, slot, config, stream))
            continue
        action = best = weigh_actions(evaluator, slot, config)
        if uniform(stream) < behaviour.exploration:
            clear(trajectory.probabilities)
            softmax_of_legal(slot.legal, evaluator.utilities, behaviour.temperature, trajectory.probabilities)
            action = sample(trajectory.probabilities, stream)
        _copy(trajectory.best[steps], workings.best_values)
        _copy(trajectory.played[steps], workings.best_values)
        trajectory.rows[steps] = -1
        if action != best or uniform(stream) < behaviour.kept:
            is_reached = look_past(evaluator, slot, config, action)
            _copy(trajectory.played[steps], workings.values)
            if is_reached and evaluator.slots[1].status != TERMINATED:
                _copy(features[row], evaluator.features)
                trajectory.rows[steps], row = row, row + 1
        count_choice(tally.kinds, slot.legal, action, 1.0, tally.choices)
        play(slot, config, action)
        steps += 1
    appraise(evaluator, slot, config)  # the result, or the estimate where the game was cut short
    _copy(trajectory.played[steps], workings.values)
    return steps, row


@kernel
def _play_games(
    evaluator: Evaluator,
    behaviour: Behaviour,
    slots: Array,
    configs: Array,
    key: np.uint64,
    trajectory: Trajectory,
    tally: Tally,
    features: Array,
    targets: Array,
) -> tuple[int, int, int]:
    """Play until another game might not fit; returns the rows filled, the decisions made and the games played."""
    stream, games, rows, decisions = scratch(STREAM), 0, 0, 0
    stream.state = branch(key, -1)
    while rows + MOST_STEPS < len(features):
        deal(slots[0], configs[0], branch(key, games))
        steps, rows = _play_game(evaluator, behaviour, slots[0], configs[0], stream, trajectory, tally, features, rows)
        fill_targets(trajectory, steps, behaviour.trace, targets)
        games, decisions = games + 1, decisions + steps
    return rows, decisions, games


def play_shard(game: Game, tensors: Mapping[str, Array], behaviour: Behaviour, positions: int, key: int) -> Samples:
    """Whole games that give at least so many positions to learn from."""
    connect_features(game)
    evaluator, players, room = new_evaluator(game, tensors, behaviour.prior), game.num_players, positions + MOST_STEPS
    values = np.empty((2, MOST_STEPS + 1, 2, players))
    trajectory = Trajectory(values[0], values[1], np.empty(MOST_STEPS, np.int64), np.empty(game.num_actions))
    features = np.empty((room, players, tensors["input.mean"].size), np.float32)
    targets = np.empty((room, 2, players), np.float32)
    slots = np.zeros(1, game.internal.slot_dtype)
    kinds = ActionKinds(game)
    tally = Tally(kinds.bits, kinds.new_counts(), np.zeros(1, np.int64))
    rows, decisions, games = _play_games(
        evaluator, behaviour, slots, game.internal.configs, np.uint64(key), trajectory, tally, features, targets
    )
    return Samples(features[:rows], targets[:rows], decisions, games, tally.moves.item(), tally.choices)


def make_worker(game: Game, behaviour: Behaviour, positions: int) -> Worker:
    """Its jobs are weights and a key. They fix the shard, so it is the same from every worker."""
    return lambda job: play_shard(game, job[0], behaviour, positions, job[1])
