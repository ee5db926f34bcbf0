"""Self-play for PPO: a `Batch` of games that goes on from update to update, here or on each of Ray's workers."""

import math
import secrets
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from paleogym import agents
from paleogym.benchmarks.workers.executor import Worker
from paleogym.core.agent import BatchAgent
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.core.rows import returns_rows
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.training.model import Model
from paleogym.training.ppo.advantages import lambda_returns
from paleogym.training.ppo.pool import Pool

if TYPE_CHECKING:
    from paleogym.training.ppo.trainer import Settings

WIN, MARGIN = range(2)  # the two kinds of reward and of value


class Yardsticks(NamedTuple):
    """The sizes of a game when a scripted agent plays itself."""

    steps: int
    score_spread: float  # the standard deviation of final scores about their table's mean


class Experience(NamedTuple):
    """One row for each decision."""

    observations: Tensor  # bytes, since encoding them again is cheaper than keeping the floats
    masks: Tensor
    actions: Tensor  # those played or, when imitating, the teacher's
    log_probabilities: Tensor
    advantages: Tensor
    returns: Tensor  # (2, players), the mover first


class Shard(NamedTuple):
    """An order for a worker to play on for `steps` in each of its games."""

    games: int
    tensors: dict[str, Array]
    past_selves: Sequence[dict[str, Array]]
    teacher: str | None


class Collector:
    def __init__(
        self,
        game: Game,
        settings: "Settings",
        seed: int,
        yardsticks: Yardsticks,
        device: torch.device | str,
        opponents: Sequence[Any],
    ) -> None:
        rules = type(game.internal.rules)
        self.settings, self.yardsticks, self.device = settings, yardsticks, device
        self.by_win = Game(rules, game.num_players, "win", game.options)
        self.batch = Game(rules, game.num_players, "score", game.options).batch(settings.games, seed)
        self.random = torch.Generator().manual_seed(seed)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.model = Model(game, settings.width, settings.depth).to(device)
        # Games start at different stages, so that no update sees only openings.
        moves = np.random.default_rng(seed).integers(yardsticks.steps, size=settings.games)
        for move in range(moves.max()):
            self.batch.step(self.batch.random_actions(), where=moves > move)
        self.pool = Pool(self.batch, opponents, settings.past_selves, settings.pool_share, seed)
        self.pool.deal(np.ones(settings.games, np.bool_))

    def _inputs(self, observation: Array) -> Tensor:
        return torch.from_numpy(self.by_win.encode(observation)).to(self.device)

    @torch.inference_mode()
    def _judge(self, observation: Array, mask: Array, player: Array) -> tuple[Array, Array]:
        """The network's log-probabilities, and its values in absolute seat order."""
        log_probabilities, values = self.model(self._inputs(observation), torch.from_numpy(mask).to(self.device))
        return log_probabilities.cpu().numpy(), _rotated(values.cpu().numpy(), -player)

    def collect(self, teacher: BatchAgent | None = None) -> Experience:
        batch, steps, size = self.batch, self.settings.steps, self.batch.size
        game, step = batch.game, batch.latest
        observations = np.empty((steps, *step.observation.shape), np.uint8)
        masks = np.empty((steps, *step.mask.shape), np.bool_)
        actions, log_probabilities = np.empty((steps, size), np.int64), np.empty((steps, size), np.float32)
        luck, played = torch.rand(steps, size, generator=self.random).numpy(), np.empty(size, np.int64)
        players, ended = np.empty((steps, size), np.int64), np.empty((steps, size), np.bool_)
        ours = np.ones((steps, size), np.bool_)
        rewards = np.zeros((steps, size, 2, game.num_players), np.float32)
        points = np.empty((steps, size, game.num_players), np.float32)
        values = np.empty((steps + 1, size, 2, game.num_players), np.float32)

        for now in range(steps):
            log_policy, values[now] = self._judge(step.observation, step.mask, step.player)
            observations[now], masks[now], players[now] = step.observation, step.mask, step.player
            _sample(log_policy, step.mask, luck[now], played)
            actions[now] = played
            if teacher is not None:
                # The teacher labels every move but plays half the games, so the learner meets its own mistakes.
                actions[now] = teacher.act_batch(batch)
                played[::2] = actions[now, ::2]
            elif self.pool.rows:
                ours[now] = self.pool.move(played)
            log_probabilities[now] = log_policy[np.arange(size), actions[now]]

            step = batch.step(played)
            points[now] = step.reward
            ended[now] = step.terminated | step.truncated
            if ended[now].any():
                rewards[now] = self._last_rewards()
            self.pool.deal(ended[now])
        values[steps] = self._judge(step.observation, step.mask, step.player)[1]
        rewards[:, :, MARGIN] += (points - points.mean(axis=2, keepdims=True)) / self.yardsticks.score_spread

        returns = np.empty_like(rewards)
        for kind in (WIN, MARGIN):
            lambda_returns(
                players, rewards[:, :, kind], values[:, :, kind], ended, self.settings.trace, returns[:, :, kind]
            )
        surprises = _rotated((returns - values[:steps]).reshape(steps * size, 2, -1), players.ravel())[:, :, 0]
        columns = (
            observations.reshape(steps * size, -1),
            masks.reshape(steps * size, -1),
            actions.ravel(),
            log_probabilities.ravel(),
            surprises[:, WIN] + self.settings.margin_weight * surprises[:, MARGIN],
            _rotated(returns.reshape(steps * size, 2, -1), players.ravel()),
        )
        learners = slice(None) if ours.all() else ours.ravel()
        return Experience(*(torch.from_numpy(column[learners]) for column in columns))

    def _last_rewards(self) -> Array:
        """The wins of the games that have just ended. One that was only cut short is paid what the network expects."""
        batch, step = self.batch, self.batch.latest
        wins, rewards = np.empty(step.reward.shape), np.zeros((batch.size, 2, batch.game.num_players), np.float32)
        returns_rows(batch.internal.finals, self.by_win.internal.configs, wins)
        rewards[step.terminated, WIN] = wins[step.terminated]
        if count := np.count_nonzero(step.truncated):
            everything, seen = np.ones((count, batch.game.num_actions), np.bool_), batch.observe(0, final=True)
            rewards[step.truncated] = self._judge(seen[step.truncated], everything, np.zeros(count, np.int64))[1]
        return rewards


def hire_collector(
    game: Game, settings: "Settings", seed: int, yardsticks: Yardsticks, opponents: Sequence[BatchAgent]
) -> Worker:
    """Each worker has games of its own. One that replaces another deals new games."""
    torch.set_num_threads(1)
    seed = int(branches(seed, secrets.randbits(62))[0])

    @cache
    def collector_of(games: int) -> Collector:
        return Collector(game, replace(settings, games=games), seed, yardsticks, "cpu", opponents)

    @cache
    def teacher_of(name: str | None) -> BatchAgent | None:
        return None if name is None else agents.load(name, game, seed)

    def play(shard: Shard) -> list[Array]:
        collector = collector_of(shard.games)
        collector.model.load_state_dict({name: torch.from_numpy(array) for name, array in shard.tensors.items()})
        collector.pool.past.clear()
        for tensors in shard.past_selves:
            collector.pool.remember(tensors)
        return [column.numpy() for column in collector.collect(teacher_of(shard.teacher))]

    return play


@kernel
def _sample(log_policy: Array, masks: Array, luck: Array, actions: Array) -> None:
    for row in range(len(actions)):
        left = luck[row]
        for action in range(masks.shape[1]):
            if masks[row, action]:
                actions[row] = action  # the last legal one takes what rounding leaves
                left -= math.exp(log_policy[row, action])
                if left < 0:
                    break


@kernel
def _rotate(values: Array, steps: Array, turned: Array) -> None:
    rows, kinds, seats = values.shape
    for row in range(rows):
        for seat in range(seats):
            source = (seat + steps[row]) % seats
            for kind in range(kinds):
                turned[row, kind, seat] = values[row, kind, source]


def _rotated(values: Array, steps: Array) -> Array:
    """Turn the last axis, of seats, so that each row starts with the seat `steps` places on."""
    turned = np.empty(values.shape, values.dtype)
    _rotate(np.ascontiguousarray(values), steps.astype(np.int64), turned)
    return turned


def yardsticks_of(game: Game, agent: BatchAgent) -> Yardsticks:
    batch = game.batch(256, seed=0, autoreset=False)
    steps = agent.take_turns(batch, np.full(batch.size, (1 << game.num_players) - 1))
    scores = batch.internal.results()[0]
    return Yardsticks(steps // batch.size, max(1.0, float((scores - scores.mean(axis=1, keepdims=True)).std())))
