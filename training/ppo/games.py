"""Self-play for PPO: a `Batch` of games that goes on from update to update, here or on each of Ray's workers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from paleogym import agents
from paleogym.core.agent import BatchAgent
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.core.rollout import lambda_returns
from paleogym.core.rows import returns_rows
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.training.model import load_tensors, prefixed, section
from paleogym.training.networks.choice import CUSTOM, ENTITY, NetworkChoice
from paleogym.training.ppo.models import MARGIN, WIN, CustomModel, EntityModel, MlpModel, Model, log_policy_of
from paleogym.training.ppo.ongoing import OngoingGames
from paleogym.training.ppo.pool import Pool
from paleogym.training.ppo.settings import Settings


class GameScale(NamedTuple):
    """The sizes of a game when a scripted agent plays itself."""

    steps: int
    score_spread: float  # the standard deviation of final scores about their table's mean


class Rollout(NamedTuple):
    """One row for each of the learner's decisions, except in the last field."""

    observations: Tensor  # bytes, since encoding them again is cheaper than keeping the floats
    masks: Tensor
    actions: Tensor  # those played or, when imitating, the teacher's
    log_probabilities: Tensor
    residuals: Tensor  # (2,): the mover's returns less its values
    returns: Tensor  # (2, players), the mover first
    game_lengths: Tensor  # of the games that ended


class Shard(NamedTuple):
    """A job for any worker: to play on for `steps` in each of these games."""

    games: int
    state: Mapping[str, Array]  # `Collector.state` after the shard's last job, or empty for new games
    tensors: Mapping[str, Array]
    snapshots: Sequence[Mapping[str, Array]]
    teacher: str | None
    key: int


def new_model(game: Game, settings: Settings, network: NetworkChoice) -> Model:
    """A network with weights from torch's global generator."""
    if network.kind == CUSTOM:
        return CustomModel(game, network.name, network.build(game))
    if network.kind == ENTITY:
        return EntityModel(game, settings.width, settings.depth, settings.entity_width)
    return MlpModel(game, settings.width, settings.depth)


class Collector:
    """Plays a batch of games with a network in every seat that the pool does not hold."""

    def __init__(
        self, game: Game, settings: Settings, seed: int, scale: GameScale, model: Model, opponents: Sequence[Any] = ()
    ) -> None:
        rules, random = type(game.internal.rules), np.random.default_rng(seed)
        self.settings, self.scale, self.model, self.device = settings, scale, model, next(model.parameters()).device
        self.by_win = Game(rules, game.num_players, "win", game.options)
        self.batch = Game(rules, game.num_players, "score", game.options).batch(settings.games, seed)
        self.games = OngoingGames(self.batch)
        self.games.stagger(random.integers(max(scale.steps, 1), size=settings.games))
        self.pool = Pool(self.batch, opponents, settings.past_selves, settings.pool_share)
        self.pool.deal(np.ones(settings.games, np.bool_), random)

    def state(self) -> dict[str, Array]:
        """The games in progress, and who plays them."""
        state = prefixed("games", self.games.state()) | prefixed("pool", self.pool.state())
        return {name: array.copy() for name, array in state.items()}

    def restore(self, state: Mapping[str, Array]) -> None:
        """The reverse of `state`."""
        self.games.restore(section("games", state))
        self.pool.restore(section("pool", state))

    def encode(self, observations: Array) -> Tensor:
        """The network's input, on its device."""
        return torch.from_numpy(self.by_win.encode(observations)).to(self.device)

    def evaluate(self, observations: Array, masks: Array, players: Array) -> tuple[Array, Array]:
        """The network's log-probabilities, and its values in absolute seat order."""
        legal = torch.from_numpy(masks).to(self.device)
        logits, values = self.model(self.encode(observations), legal)
        return log_policy_of(logits, legal).cpu().numpy(), _rotated(values.cpu().numpy(), -players)

    @torch.no_grad()
    def collect(self, key: int, teacher: BatchAgent | None = None) -> Rollout:
        """Play `steps` moves in every game. `key` seeds all the choices."""
        batch, steps, size = self.batch, self.settings.steps, self.batch.size
        game, step, random = batch.game, batch.latest, np.random.default_rng(key)
        observations = np.empty((steps, *step.observation.shape), np.uint8)
        masks = np.empty((steps, *step.mask.shape), np.bool_)
        actions, log_probabilities = np.empty((steps, size), np.int64), np.empty((steps, size), np.float32)
        uniforms, played = random.random((steps, size), np.float32), np.empty(size, np.int64)
        players, ended = np.empty((steps, size), np.int64), np.empty((steps, size), np.bool_)
        ours = np.ones((steps, size), np.bool_)
        rewards = np.zeros((steps, size, 2, game.num_players), np.float32)
        points = np.empty((steps, size, game.num_players), np.float32)
        values = np.empty((steps + 1, size, 2, game.num_players), np.float32)
        self.model.eval()
        self.games.finished.clear()
        if teacher is not None:
            teacher.streams_for(size)["state"] = branches(key, np.arange(size))

        for now in range(steps):
            log_policy, values[now] = self.evaluate(step.observation, step.mask, step.player)
            observations[now], masks[now], players[now] = step.observation, step.mask, step.player
            _sample(log_policy, step.mask, uniforms[now], played)
            actions[now] = played
            if teacher is not None:
                # The teacher labels every move but plays half the games, so the learner meets its own mistakes.
                actions[now] = teacher.act_batch(batch)
                played[::2] = actions[now, ::2]
            elif self.pool.rows:
                ours[now] = self.pool.move(played)
            log_probabilities[now] = log_policy[np.arange(size), actions[now]]

            step = self.games.step(played)
            points[now] = step.reward
            ended[now] = step.terminated | step.truncated
            if ended[now].any():
                rewards[now] = self.last_rewards()
                self.pool.deal(ended[now], random)
        values[steps] = self.evaluate(step.observation, step.mask, step.player)[1]
        rewards[:, :, MARGIN] += (points - points.mean(axis=2, keepdims=True)) / self.scale.score_spread

        returns = np.empty_like(rewards)
        for kind in (WIN, MARGIN):
            lambda_returns(
                players, rewards[:, :, kind], values[:, :, kind], ended, self.settings.trace, returns[:, :, kind]
            )
        columns = (
            observations.reshape(steps * size, -1),
            masks.reshape(steps * size, -1),
            actions.ravel(),
            log_probabilities.ravel(),
            _rotated((returns - values[:steps]).reshape(steps * size, 2, -1), players.ravel())[:, :, 0],
            _rotated(returns.reshape(steps * size, 2, -1), players.ravel()),
        )
        learners = slice(None) if ours.all() else ours.ravel()
        arrays = *(column[learners] for column in columns), np.array(self.games.finished, np.float32)
        return Rollout(*map(torch.from_numpy, arrays))

    @torch.no_grad()
    def last_rewards(self) -> Array:
        """The wins of the games that have just ended. One that was only cut short is paid what the network expects."""
        batch, step = self.batch, self.batch.latest
        wins, rewards = np.empty(step.reward.shape), np.zeros((batch.size, 2, batch.game.num_players), np.float32)
        returns_rows(batch.internal.finals, self.by_win.internal.configs, wins)
        rewards[step.terminated, WIN] = wins[step.terminated]
        if count := np.count_nonzero(step.truncated):
            everything, seen = np.ones((count, batch.game.num_actions), np.bool_), batch.observe(0, final=True)
            rewards[step.truncated] = self.evaluate(seen[step.truncated], everything, np.zeros(count, np.int64))[1]
        return rewards


class ShardWorker:
    """Plays shards on another machine. A job holds all that fixes its result, so a lost one can be played again."""

    def __init__(
        self, game: Game, settings: Settings, scale: GameScale, network: NetworkChoice, opponents: Sequence[BatchAgent]
    ) -> None:
        torch.set_num_threads(1)
        self.game, self.settings, self.scale, self.opponents = game, settings, scale, opponents
        self.model = new_model(game, settings, network).cpu()
        self.collector: Collector | None = None
        self.teacher_of = cache(lambda name: None if name is None else agents.load(name, game, 0))

    def __call__(self, shard: Shard) -> tuple[list[Array], dict[str, Array]]:
        if self.collector is None or not shard.state:
            settings = replace(self.settings, games=shard.games)
            self.collector = Collector(self.game, settings, shard.key, self.scale, self.model, self.opponents)
        if shard.state:
            self.collector.restore(shard.state)
        load_tensors(self.model, shard.tensors, "the job")
        self.collector.pool.past.clear()
        for tensors in shard.snapshots:
            self.collector.pool.remember(self.model, tensors)
        rollout = self.collector.collect(shard.key, self.teacher_of(shard.teacher))
        return [column.numpy() for column in rollout], self.collector.state()


@kernel
def _sample(log_policy: Array, masks: Array, uniforms: Array, actions: Array) -> None:
    for row in range(len(actions)):
        left = uniforms[row]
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


def scale_of(game: Game, agent: BatchAgent) -> GameScale:
    """Measured in games of this agent against itself."""
    batch = game.batch(256, seed=0, autoreset=False)
    steps = agent.take_turns(batch, np.full(batch.size, (1 << game.num_players) - 1))
    scores = batch.internal.results()[0]
    return GameScale(steps // batch.size, max(1.0, float((scores - scores.mean(axis=1, keepdims=True)).std())))
