"""Self-play with masked PPO on a `Batch`: one network in every seat, begun by imitating a teacher."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from paleogym import agents
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.core.jit import kernel
from paleogym.core.state import State
from paleogym.core.structs import Array
from paleogym.training.advantages import lambda_returns
from paleogym.training.learner import CheckedSettings, Learner, Progress, Setup, setting
from paleogym.training.model import Model, tensors_of
from paleogym.training.pool import Pool

WIN, MARGIN = range(2)  # the two kinds of reward and of value
IMITATION_SHARE = 0.4  # of a new run, in a game with a heuristic


@dataclass(frozen=True)
class Settings(CheckedSettings):
    width: int = setting(256, 1, 1 << 14)
    depth: int = setting(2, 1, 64)
    games: int = setting(256, 1, 1 << 16)  # played at once
    steps: int = setting(128, 1, 1 << 16)  # in each game, between updates
    minibatch: int = setting(2048, 1, 1 << 32)
    learning_rate: float = setting(3e-4)  # falls to a tenth over the run
    imitation_minibatch: int = setting(512, 1, 1 << 32)
    imitation_learning_rate: float = setting(4e-3)
    trace: float = setting(0.9, high=1)  # lambda, for each of a seat's own decisions; nothing is discounted
    clip: float = setting(0.2)
    entropy_weight: float = setting(0.003)
    value_weight: float = setting(1.0)
    margin_weight: float = setting(1.0)  # of gaining one standard deviation of score on the others, against a win
    epochs: int = setting(1, 1, 100)  # one is best, since fresh games cost little beside the network
    imitation_seconds: float = setting(180.0)  # at most
    opponents: str = setting("")  # agents' names for the pool, with commas between
    past_selves: int = setting(0, 0, 100)  # the latest so many are in the pool too ...
    updates_a_self: int = setting(20, 1, 1 << 32)  # ... one after every so many updates
    pool_share: float = setting(0.25, high=1)  # of games, if there is a pool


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


class Trainer(Learner):
    network = "mlp"
    model: Model

    def __init__(
        self, game: Game, settings: Settings, seed: int, yardsticks: Yardsticks, device: torch.device | str = "cpu"
    ) -> None:
        rules = type(game._rules)
        self.settings, self.yardsticks, self.device, self.updates = settings, yardsticks, device, 0
        self.score_spread = yardsticks.score_spread
        self.teacher: BatchAgent | None = None
        self.by_win = Game(rules, game.num_players, "win", game.options)
        self.batch = Game(rules, game.num_players, "score", game.options).batch(settings.games, seed)
        self.random = torch.Generator().manual_seed(seed)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.model = Model(game, settings.width, settings.depth).to(device)
        self.optimizer = torch.optim.Adam(self.model.parameters(), eps=1e-5, fused=True)
        # Games start at different stages, so that no update sees only openings.
        moves = np.random.default_rng(seed).integers(yardsticks.steps, size=settings.games)
        for move in range(moves.max()):
            self.batch.step(self.batch.random_actions(), where=moves > move)
        names = [name.strip() for name in settings.opponents.split(",") if name.strip()]
        self.pool = Pool(self.batch, names, settings.past_selves, settings.pool_share, seed)
        self.pool.deal(np.ones(settings.games, np.bool_))

    @classmethod
    def for_run(cls, setup: Setup) -> Self:
        game, progress, stored = setup.game, setup.progress, setup.stored
        torch.set_num_threads(setup.threads)
        rival = agents.load(progress.rival, game, 0)
        yardsticks = Yardsticks(**stored["yardsticks"]) if stored else yardsticks_of(game, rival)
        trainer = cls(game, setup.settings, setup.seed, yardsticks, setup.device)
        trainer.teacher = agents.load(progress.rival, game, progress.seed)
        if stored is None:
            trainer.model.input.fit(trainer._inputs(trainer.collect(trainer.teacher).observations.numpy()))
            if progress.rival == "heuristic":
                progress.imitation_until = min(IMITATION_SHARE * progress.budget, setup.settings.imitation_seconds)
        return trainer

    def advance(self, progress: Progress) -> dict[str, float]:
        if self.settings.past_selves and self.updates % self.settings.updates_a_self == 0:
            self.pool.remember(tensors_of(self.model))
        experience = self.collect(self.teacher if progress.imitating else None)
        self.updates += 1
        progress.samples += len(experience.actions)
        return self.learn(experience, progress.imitating, progress.share_of_stage)

    def stored(self) -> dict[str, Any]:
        return {"yardsticks": self.yardsticks._asdict()}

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
            for row in ended[now].nonzero()[0]:
                rewards[now, row] += self._last_rewards(batch.get(row, final=True))
            self.pool.deal(ended[now])
        values[steps] = self._judge(step.observation, step.mask, step.player)[1]
        rewards[:, :, MARGIN] += (points - points.mean(axis=2, keepdims=True)) / self.score_spread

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

    def _last_rewards(self, final: State) -> Array:
        """The win of a finished game. One that was only cut short is paid what the network expects of it."""
        if final.truncated:
            everything = np.ones((1, self.by_win.num_actions), np.bool_)
            return self._judge(final.observation(0)[None], everything, np.zeros(1, np.int64))[1][0]
        won = State(self.by_win, final._slots).returns()
        return np.array([won, np.zeros(len(won))])

    def learn(self, experience: Experience, imitating: bool, progress: float) -> dict[str, float]:
        settings = self.settings
        if len(experience.actions) < 2:  # the pool made nearly every move
            return {}
        rate = settings.imitation_learning_rate if imitating else settings.learning_rate
        self.optimizer.param_groups[0]["lr"] = rate * (1 - 0.9 * progress)
        advantages = (experience.advantages - experience.advantages.mean()) / (experience.advantages.std() + 1e-8)
        order = torch.cat([torch.randperm(len(advantages), generator=self.random) for _ in range(settings.epochs)])
        size = min(settings.imitation_minibatch if imitating else settings.minibatch, len(advantages))
        observations, *columns = experience._replace(advantages=advantages)
        for rows in order.split(size):
            masks, actions, before, advantages, returns = (
                part.index_select(0, rows).to(self.device) for part in columns
            )
            log_policy, values = self.model(self._inputs(observations.index_select(0, rows).numpy()), masks)
            chosen = log_policy.gather(1, actions[:, None])[:, 0]
            if imitating:
                loss = -chosen.mean()
            else:
                ratio = (chosen - before).exp()
                clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
                gain = torch.minimum(ratio * advantages, clipped * advantages).mean()
                # Not `exp`, which is ten times slower where it underflows, as at every illegal action.
                entropy = -(log_policy.softmax(dim=1) * log_policy).sum(dim=1).mean()
                loss = -gain - settings.entropy_weight * entropy
            value_loss = (values - returns).square().mean()
            self.optimizer.zero_grad()
            (loss + settings.value_weight * value_loss).backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            self.optimizer.step()
        return {"policy_loss": loss.item(), "value_loss": value_loss.item()}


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
    steps = agent._take_turns(batch, np.full(batch.size, (1 << game.num_players) - 1))
    scores = batch._results()[0]
    return Yardsticks(steps // batch.size, max(1.0, float((scores - scores.mean(axis=1, keepdims=True)).std())))
