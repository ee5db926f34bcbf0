"""Self-play with TD(lambda) on afterstates. Workers play seeded shards of games in Numba while torch learns."""

import copy
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import torch
from torch import Tensor, nn

from paleogym.agents.networks.afterstates import (
    EDGE,
    GAIN,
    MARGIN,
    MOST_SHARPNESS,
    NARROW,
    NETWORK,
    SHARPNESS,
    WIDE,
    WIN,
    Prior,
)
from paleogym.agents.networks.features import features_of
from paleogym.agents.registry import Features
from paleogym.benchmarks.workers.executor import Executor, ThreadExecutor
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.training.learner import CheckedSettings, Learner, Progress, Setup, setting
from paleogym.training.model import Standardise, tensors_of
from paleogym.training.td.games import Habits, Lessons, hire_player


@dataclass(frozen=True)
class Settings(CheckedSettings):
    learning_rate: float = setting(2e-3, high=1)  # falls to a fiftieth over the run
    minibatch: int = setting(256, 1, 1 << 16)
    shard: int = setting(4096, 1, 1 << 15)  # the positions that one set of weights plays
    averaged: float = setting(10.0, 1, 1e6)  # the weights that play are the mean over about so many shards
    trace: float = setting(0.9, high=1)  # lambda, for each of the network's decisions
    margin_weight: float = setting(0.3, high=100)  # of one spread of score over the others, against a win
    advice: float = setting(1.0, high=1000)  # the weight of the heuristic's ratings, against the game's usual one
    reach: float = setting(0.05, high=1e6)  # an action that the advice puts further behind than this is not tried
    exploration: float = setting(0.15, high=1)  # the share of decisions that are drawn instead of being the best ...
    temperature: float = setting(0.03, 1e-6, 100)  # ... in proportion to exp(utility / this)
    kept: float = setting(0.8, 0.01, 1)  # the share of other positions that are learnt from; neighbours are alike
    scripted: float = setting(0.5, high=1)  # the share of games in which the heuristic has every seat but one


class Model(nn.Module):
    """`paleogym.agents.networks.afterstates` runs the same weights without torch."""

    spread: Tensor

    def __init__(self, features: Features) -> None:
        super().__init__()
        typical = torch.from_numpy(features.typical)
        self.input = Standardise(len(typical))
        self.input.scale = 1 / typical
        self.register_buffer("spread", torch.tensor([features.spread]))
        self.wide, self.narrow, self.last = nn.Linear(len(typical), WIDE), nn.Linear(WIDE, NARROW), nn.Linear(NARROW, 3)
        with torch.no_grad():
            self.last.weight *= 0.1
            self.last.bias.zero_()

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """From (N, seats, features): each seat's log-chance of winning, and its margin."""
        outputs = self.last(self.narrow(self.wide(self.input(features)).relu_()).relu_())
        finals = features[:, :, 0] / self.spread + outputs[:, :, GAIN]
        margins = finals - finals.mean(dim=1, keepdim=True)
        slope = outputs[:, :, SHARPNESS].mean(dim=1, keepdim=True).clamp(max=MOST_SHARPNESS).exp()
        return (slope * margins + outputs[:, :, EDGE]).log_softmax(dim=1), margins


class Trainer(Learner):
    network = NETWORK
    model: Model

    def __init__(self, game: Game, settings: Settings, seed: int, threads: int) -> None:
        features = features_of(game)
        assert features is not None
        self.game, self.settings, self.seed, self.version = game, settings, seed, features.version
        prior = Prior(settings.margin_weight, settings.advice * features.advice, settings.reach)
        self.habits = Habits(prior, *(getattr(settings, name) for name in Habits._fields[1:]))
        self.random = torch.Generator().manual_seed(seed)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.model = Model(features)
        self.student = copy.deepcopy(self.model)  # takes the steps, and `model` is its running average
        self.student.input = self.model.input
        self.optimizer = torch.optim.Adam(self.student.parameters(), fused=True)
        self.hire = partial(hire_player, game, self.habits, settings.shard)
        self.executor: Executor = ThreadExecutor(self.hire, threads)
        self.pending: deque[Future[Lessons]] = deque()
        self.ordered = self.collected = 0

    @classmethod
    def why_not(cls, game: Game) -> str | None:
        return None if features_of(game) else "it has no afterstate features"

    @classmethod
    def for_run(cls, setup: Setup) -> Self:
        torch.set_num_threads(1)  # so small a network gains nothing from more, nor from a GPU
        trainer = cls(setup.game, setup.settings, setup.seed, setup.threads)
        if setup.on_ray is not None:
            trainer.executor = setup.on_ray(trainer.hire)
        first = trainer._next_lessons(ahead=0)  # which also compiles the kernels before the clock starts
        trainer.model.input.mean = torch.from_numpy(first.features.mean(axis=(0, 1)))
        return trainer

    def _next_lessons(self, ahead: int) -> Lessons:
        """Wait for a shard, with so many more on order."""
        while self.ordered <= self.collected + ahead:
            self.pending.append(
                self.executor.submit((tensors_of(self.model), int(branches(self.seed, self.ordered)[0])))
            )
            self.ordered += 1
        self.collected += 1
        return self.pending.popleft().result()

    def advance(self, progress: Progress) -> dict[str, float]:
        if self.ordered == self.collected:  # the run may have loaded weights
            self.student.load_state_dict(self.model.state_dict())
        lessons = self._next_lessons(ahead=self.executor.size)
        progress.samples += lessons.decisions
        return self.learn(lessons, progress.share_of_stage)

    def learn(self, lessons: Lessons, progress: float) -> dict[str, float]:
        """One pass over the positions."""
        self.optimizer.param_groups[0]["lr"] = self.settings.learning_rate * (1 - 0.98 * progress)
        features, targets = torch.from_numpy(lessons.features), torch.from_numpy(lessons.targets)
        order = torch.randperm(len(features), generator=self.random)
        for rows in order.tensor_split(max(len(order) // self.settings.minibatch, 1)):
            log_wins, margins = self.student(features.index_select(0, rows))
            wanted = targets.index_select(0, rows)
            win_loss = -(wanted[:, WIN] * log_wins).sum() / len(rows)
            margin_loss = (margins - wanted[:, MARGIN]).square().sum() / len(rows)
            self.optimizer.zero_grad()
            (win_loss + margin_loss).backward()
            self.optimizer.step()
        with torch.no_grad():
            for average, latest in zip(self.model.parameters(), self.student.parameters(), strict=True):
                average.lerp_(latest, max(1 / self.settings.averaged, 1 - 50 * progress))
        return {"win_loss": win_loss.item(), "margin_loss": margin_loss.item()}

    def stored(self) -> dict[str, Any]:
        return {"features": self.version, **self.habits.prior._asdict()}

    def close(self) -> None:
        self.executor.close()
