"""Self-play: whole games from weights and a key, and the lambda return of each decision."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from paleogym.agents.values import afterstates, batched, network
from paleogym.agents.values.afterstates import Decision
from paleogym.agents.values.batched import BatchedValueAgent
from paleogym.agents.values.player import Player
from paleogym.core import contract
from paleogym.core.chance import Stream, below, branch, branches
from paleogym.core.contract import PLAYING, Config
from paleogym.core.engine import Slot, deal, play
from paleogym.core.game import Game
from paleogym.jit.intrinsics import copy_into, scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array

MOST_DECISIONS = 4000  # a longer game is cut there, and its last estimates stand for its result
MOST_GAMES_AT_ONCE = 1024
STREAM = Stream.dtype


class Behaviour(NamedTuple):
    """How self-play explores, and what it keeps. `Settings` explains each."""

    trace: float
    exploration: float
    temperature: float
    favourites: float
    bonus: float
    sampled: float


class Samples(NamedTuple):
    """Afterstates to learn from, as their movers saw them."""

    observations: Array  # bytes
    contexts: Array
    actions: Array
    targets: Array  # (sample, WIN or SCORE, seat)
    filled: Array  # one number: how many there are


class Trajectory(NamedTuple):
    """One game's decisions."""

    movers: Array
    best: Array  # the value of the best action ...
    played: Array  # ... and of the one that was played
    samples: Array  # where its afterstate is kept, or -1
    bonuses: Array  # (seat, action): what exploration adds to utilities throughout the game
    future: Array  # by seat: working memory for the returns


class Shard(NamedTuple):
    """The samples of some whole games."""

    observations: Array
    contexts: Array
    actions: Array
    targets: Array
    decisions: int
    games: int
    squares: float  # the variance of each game's final scores, added up


def joined(parts: Sequence[Shard]) -> Shard:
    """One shard from several."""
    if len(parts) == 1:
        return parts[0]
    fields: list[Any] = list(zip(*parts, strict=True))
    return Shard._make([*map(np.concatenate, fields[:4]), *map(sum, fields[4:])])


def _shard(samples: Samples, decisions: int, games: int, squares: float) -> Shard:
    return Shard._make([*(array[: samples.filled[0]] for array in samples[:4]), decisions, games, squares])


def _new_samples(game: Game, room: int) -> Samples:
    return Samples(
        np.empty((room, len(game.observation_names)), np.uint8),
        np.empty((room, 2 * network.seats_of(game)), np.float32),
        np.empty(room, np.int64),
        np.empty((room, 2, game.num_players), np.float32),
        np.zeros(1, np.int64),
    )


def _new_trajectory(game: Game, *games: int) -> Trajectory:
    players = game.num_players
    best, played = np.empty((2, *games, MOST_DECISIONS, 2, players), np.float32)
    movers, samples = np.empty((2, *games, MOST_DECISIONS), np.int64)
    bonuses, future = np.zeros((*games, players, game.num_actions)), np.zeros((*games, players, 2, players), np.float32)
    return Trajectory(movers, best, played, samples, bonuses, future)


@kernel(inline=True)
def _copy(target: Array, source: Array) -> None:
    for row in range(target.shape[0]):
        for column in range(target.shape[1]):
            target[row, column] = source[row, column]


@kernel
def _draw_bonuses(behaviour: Behaviour, stream: Stream, bonuses: Array) -> None:
    """Give each seat a few favourite actions for one game. Some actions pay only when they are played repeatedly."""
    for seat in range(bonuses.shape[0]):
        for action in range(bonuses.shape[1]):
            bonuses[seat, action] = 0
            if afterstates.happens(stream, behaviour.favourites):
                bonuses[seat, action] = -behaviour.bonus * np.log((1 + below(stream, 1 << 20)) / (1 << 20))


@kernel
def _decide(
    decision: Decision,
    config: Config,
    count: int,
    behaviour: Behaviour,
    stream: Stream,
    trajectory: Trajectory,
    step: int,
    samples: Samples,
) -> int:
    """Choose among actions that have their values, record the decision, and return the action."""
    rank = best = afterstates.best_rank(decision, count)
    for other in range(count):
        decision.utilities[other] += trajectory.bonuses[decision.slots[0].player, decision.actions[other]]
    for other in range(count):
        if decision.utilities[other] > decision.utilities[rank]:
            rank = other
    if afterstates.happens(stream, behaviour.exploration):
        rank = afterstates.sample_rank(decision, count, rank, behaviour.temperature, stream)
    action, row = decision.actions[rank], samples.filled[0]
    trajectory.movers[step], trajectory.samples[step] = decision.slots[0].player, -1
    _copy(trajectory.best[step], decision.values[best])
    _copy(trajectory.played[step], decision.values[rank])
    wanted = rank != best or afterstates.happens(stream, behaviour.sampled)
    if wanted and afterstates.try_action(decision, config, action):
        observation = samples.observations[row]
        for index in range(len(observation)):
            observation[index] = decision.observation[index]
        copy_into(samples.contexts[row], decision.context)
        samples.actions[row], trajectory.samples[step], samples.filled[0] = action, row, row + 1
    return int(action)


@kernel
def write_returns(trajectory: Trajectory, steps: int, trace: float, targets: Array) -> None:
    """Lambda returns along each seat's own decisions, back from `future`.

    What an exploring move lost against the best one is not passed back, so the values are those of greedy play.
    """
    for step in range(steps - 1, -1, -1):
        future = trajectory.future[trajectory.movers[step]]
        best, played = trajectory.best[step], trajectory.played[step]
        if trajectory.samples[step] >= 0:
            _copy(targets[trajectory.samples[step]], future)
        for kind in range(future.shape[0]):
            for seat in range(future.shape[1]):
                future[kind, seat] = best[kind, seat] + trace * (future[kind, seat] - played[kind, seat])


@kernel
def _finish(
    slot: Slot, config: Config, spread: float, trajectory: Trajectory, steps: int, trace: float, targets: Array
) -> float:
    """Give a game's samples their targets, and return the variance of its final scores."""
    if slot.status == PLAYING:
        for step in range(steps):
            _copy(trajectory.future[trajectory.movers[step]], trajectory.played[step])
    else:
        for seat in range(config.players):
            afterstates.write_result(slot, config, seat, spread, trajectory.future[seat])
    write_returns(trajectory, steps, trace, targets)
    total = squares = 0.0
    for seat in range(config.players):
        score = float(contract.score(slot.position, config, seat, False))
        total, squares = total + score, squares + score * score
    return max(squares / config.players - (total / config.players) ** 2, 0.0)


@kernel
def _play_games(
    player: Player,
    behaviour: Behaviour,
    slots: Array,
    configs: Array,
    key: np.uint64,
    decisions: int,
    trajectory: Trajectory,
    samples: Samples,
) -> tuple[int, int, float]:
    """Returns the last three fields of a `Shard`."""
    (decision, weights, sums), squares = player, 0.0
    slot, config, stream, made, games = slots[0], configs[0], scratch(STREAM), 0, 0
    stream.state = branch(key, -1)
    while made < decisions:
        deal(slot, config, branch(key, games))
        for seat in range(config.players):
            network.reset(weights, sums, seat)
        _draw_bonuses(behaviour, stream, trajectory.bonuses)
        steps = 0
        while slot.status == PLAYING and steps < MOST_DECISIONS:
            count = afterstates.imagine(decision, slot, config, stream)
            afterstates.value_actions(decision, weights, sums, config, count)
            play(slot, config, _decide(decision, config, count, behaviour, stream, trajectory, steps, samples))
            steps += 1
        squares += _finish(slot, config, decision.spread, trajectory, steps, behaviour.trace, samples.targets)
        made, games = made + max(steps, 1), games + 1
    return made, games, squares


@kernel
def _step_games(
    decision: Decision,
    behaviour: Behaviour,
    slots: Array,
    rows: Array,
    configs: Array,
    streams: Array,
    outputs: Array,
    trajectories: Trajectory,
    steps: Array,
    samples: Samples,
) -> float:
    """One decision in each row. A row whose game ends gets 0 steps. Returns what `_finish` does, added up."""
    index, squares, config = 0, 0.0, configs[0]
    for row in rows:
        slot, stream = slots[row], streams[row]
        movers, best, played, kept, bonuses, future = trajectories
        trajectory = Trajectory(movers[row], best[row], played[row], kept[row], bonuses[row], future[row])
        if steps[row] == 0:
            _draw_bonuses(behaviour, stream, trajectory.bonuses)
        count = batched.value_actions(decision, slot, config, stream, outputs[index:])
        play(slot, config, _decide(decision, config, count, behaviour, stream, trajectory, steps[row], samples))
        index, steps[row] = index + count, steps[row] + 1
        if slot.status != PLAYING or steps[row] == MOST_DECISIONS:
            squares += _finish(slot, config, decision.spread, trajectory, steps[row], behaviour.trace, samples.targets)
            steps[row] = 0
    return squares


@kernel
def _deal_rows(slots: Array, rows: Array, configs: Array, keys: Array) -> None:
    for index in range(len(rows)):
        deal(slots[rows[index]], configs[0], keys[index])


def play_compiled(game: Game, player: Player, behaviour: Behaviour, decisions: int, key: np.uint64) -> Shard:
    """Whole games with the built-in network, until so many decisions are made."""
    samples, slots = _new_samples(game, decisions + MOST_DECISIONS), np.zeros(1, game.internal.slot_dtype)
    totals = _play_games(
        player, behaviour, slots, game.internal.configs, key, decisions, _new_trajectory(game), samples
    )
    return _shard(samples, *totals)


def play_batched(agent: BatchedValueAgent, behaviour: Behaviour, decisions: int, key: np.uint64) -> Shard:
    """The same with a user's network, which is called on several games at once."""
    game, size = agent.game, min(max(decisions // 256, 1), MOST_GAMES_AT_ONCE)
    samples, trajectories = _new_samples(game, decisions + size * MOST_DECISIONS), _new_trajectory(game, size)
    slots, configs = np.zeros(size, game.internal.slot_dtype), game.internal.configs
    streams, steps = branches(int(key), ~np.arange(size)).view(STREAM), np.zeros(size, np.int64)
    made, games, squares = 0, 0, 0.0
    while made < decisions or steps.any():
        rows = np.flatnonzero(steps)
        if made < decisions and len(rows) < size:
            idle = np.flatnonzero(steps == 0)
            _deal_rows(slots, idle, configs, branches(int(key), games + np.arange(len(idle))))
            rows, games = np.flatnonzero(slots["player"] >= 0), games + len(idle)
        outputs = agent.outputs(slots, rows, streams)
        squares += _step_games(
            agent.decision, behaviour, slots, rows, configs, streams, outputs, trajectories, steps, samples
        )
        made += max(len(rows), 1)
    return _shard(samples, made, games, squares)


@kernel
def _write_inputs(
    configs: Array, runs: Array, scale: Array, observations: Array, contexts: Array, rows: Array, inputs: Array
) -> None:
    for place in range(len(rows)):
        contract.encode(configs[0], runs, scale, observations[rows[place]], inputs[place])
        for index in range(contexts.shape[1]):
            inputs[place, len(scale) + index] = contexts[rows[place], index]


def write_inputs(game: Game, shard: Shard, rows: Array, inputs: Array) -> None:
    """A network's inputs for some of the samples."""
    encoding = game.internal.encoding
    _write_inputs(
        game.internal.configs, encoding.runs, encoding.scale, shard.observations, shard.contexts, rows, inputs
    )
