"""Self-play with masked PPO on a `Batch`: one network in every seat, begun by imitating a teacher."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.core.structs import Array
from paleogym.training.advantages import lambda_returns
from paleogym.training.model import Model

WIN, MARGIN = range(2)  # the two kinds of reward and of value


@dataclass(frozen=True)
class Settings:
    width: int = 256
    depth: int = 2
    games: int = 256  # played at once
    steps: int = 128  # in each game, between updates
    minibatch: int = 2048
    learning_rate: float = 3e-4  # falls to a tenth over the run
    imitation_minibatch: int = 512
    imitation_learning_rate: float = 4e-3
    trace: float = 0.9  # lambda, for each of a seat's own decisions; nothing is discounted
    clip: float = 0.2
    entropy_weight: float = 0.003
    value_weight: float = 1.0
    margin_weight: float = 1.0  # of gaining one standard deviation of score on the others, against a win


class Yardsticks(NamedTuple):
    """The sizes of a game when a scripted agent plays itself."""

    steps: int
    score_spread: float  # the standard deviation of final scores about their table's mean


class Experience(NamedTuple):
    """One row for each decision."""

    inputs: Tensor
    masks: Tensor
    actions: Tensor  # those played or, when imitating, the teacher's
    log_probabilities: Tensor
    advantages: Tensor
    returns: Tensor  # (2, players), the mover first


class Trainer:
    def __init__(self, game: Game, settings: Settings, seed: int, yardsticks: Yardsticks) -> None:
        rules = type(game._rules)
        self.settings = settings
        self.score_spread = yardsticks.score_spread
        self.by_win = Game(rules, game.num_players, "win", game.options)
        self.batch = Game(rules, game.num_players, "score", game.options).batch(settings.games, seed)
        self.random = torch.Generator().manual_seed(seed)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.model = Model(game, settings.width, settings.depth)
        self.optimizer = torch.optim.Adam(self.model.parameters(), eps=1e-5, fused=True)
        # Games start at different stages, so that no update sees only openings.
        moves = np.random.default_rng(seed).integers(yardsticks.steps, size=settings.games)
        for move in range(moves.max()):
            self.batch.step(self.batch.random_actions(), where=moves > move)

    @torch.no_grad()
    def _judge(self, observation: Array, mask: Array, player: Array) -> tuple[Tensor, Tensor, Array]:
        """The network's input and log-probabilities, and its values in absolute seat order."""
        inputs = torch.from_numpy(self.by_win.encode(observation))
        log_probabilities, values = self.model(inputs, torch.from_numpy(mask))
        return inputs, log_probabilities, _rotated(values.numpy(), -player)

    def collect(self, teacher: BatchAgent | None = None) -> Experience:
        batch, steps, size = self.batch, self.settings.steps, self.batch.size
        game, step = batch.game, batch.latest
        inputs = torch.empty(steps, size, game.encoded_size)
        masks = torch.empty(steps, size, game.num_actions, dtype=torch.bool)
        actions = torch.empty(steps, size, dtype=torch.int64)
        log_probabilities = torch.empty(steps, size)
        players, ended = np.empty((steps, size), np.int64), np.empty((steps, size), np.bool_)
        rewards = np.zeros((steps, size, 2, game.num_players), np.float32)
        values = np.empty((steps + 1, size, 2, game.num_players), np.float32)

        for now in range(steps):
            inputs[now], log_policy, values[now] = self._judge(step.observation, step.mask, step.player)
            masks[now], players[now] = torch.from_numpy(step.mask), step.player
            odds = log_policy.exp().cumsum(dim=1)
            played = (odds <= torch.rand(size, 1, generator=self.random) * odds[:, -1:]).sum(dim=1)
            actions[now] = played
            if teacher is not None:
                # The teacher labels every move but plays half the games, so the learner meets its own mistakes.
                actions[now] = torch.from_numpy(teacher.act_batch(batch))
                played[::2] = actions[now, ::2]
            log_probabilities[now] = log_policy.gather(1, actions[now, :, None])[:, 0]

            step = batch.step(played.numpy())
            rewards[now, :, MARGIN] = (step.reward - step.reward.mean(axis=1, keepdims=True)) / self.score_spread
            ended[now] = step.terminated | step.truncated
            for row in ended[now].nonzero()[0]:
                rewards[now, row] += self._last_rewards(batch.get(row, final=True))
        values[steps] = self._judge(step.observation, step.mask, step.player)[2]

        returns = np.empty_like(rewards)
        for kind in (WIN, MARGIN):
            lambda_returns(
                players, rewards[:, :, kind], values[:, :, kind], ended, self.settings.trace, returns[:, :, kind]
            )
        surprises = _rotated((returns - values[:steps]).reshape(steps * size, 2, -1), players.ravel())[:, :, 0]
        return Experience(
            inputs.flatten(0, 1),
            masks.flatten(0, 1),
            actions.flatten(),
            log_probabilities.flatten(),
            torch.from_numpy(surprises[:, WIN] + self.settings.margin_weight * surprises[:, MARGIN]),
            torch.from_numpy(_rotated(returns.reshape(steps * size, 2, -1), players.ravel())),
        )

    def _last_rewards(self, final: State) -> Array:
        """The win of a finished game. One that was only cut short is paid what the network expects of it."""
        if final.truncated:
            everything = np.ones((1, self.by_win.num_actions), np.bool_)
            return self._judge(final.observation(0)[None], everything, np.zeros(1, np.int64))[2][0]
        won = State(self.by_win, final._slots).returns()
        return np.array([won, np.zeros(len(won))])

    def learn(self, experience: Experience, imitating: bool, progress: float) -> None:
        """One pass over the experience, since fresh games cost little beside the network."""
        settings = self.settings
        rate = settings.imitation_learning_rate if imitating else settings.learning_rate
        self.optimizer.param_groups[0]["lr"] = rate * (1 - 0.9 * progress)
        advantages = (experience.advantages - experience.advantages.mean()) / (experience.advantages.std() + 1e-8)
        order = torch.randperm(len(advantages), generator=self.random)
        for rows in order.split(settings.imitation_minibatch if imitating else settings.minibatch):
            log_policy, values = self.model(experience.inputs[rows], experience.masks[rows])
            chosen = log_policy.gather(1, experience.actions[rows, None])[:, 0]
            if imitating:
                loss = -chosen.mean()
            else:
                ratio = (chosen - experience.log_probabilities[rows]).exp()
                clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
                gain = torch.minimum(ratio * advantages[rows], clipped * advantages[rows]).mean()
                entropy = -(log_policy.exp() * log_policy).sum(dim=1).mean()
                loss = -gain - settings.entropy_weight * entropy
            loss = loss + settings.value_weight * (values - experience.returns[rows]).square().mean()
            self.optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            self.optimizer.step()


def _rotated(values: Array, steps: Array) -> Array:
    """Turn the last axis, of seats, so that each row starts with the seat `steps` places on."""
    seats = values.shape[-1]
    return np.take_along_axis(values, ((np.arange(seats) + steps[:, None]) % seats)[:, None], axis=-1)


def yardsticks_of(game: Game, agent: BatchAgent) -> Yardsticks:
    batch = game.batch(256, seed=0, autoreset=False)
    steps = agent._take_turns(batch, np.full(batch.size, (1 << game.num_players) - 1))
    scores = batch._results()[0]
    return Yardsticks(steps // batch.size, max(1.0, float((scores - scores.mean(axis=1, keepdims=True)).std())))
