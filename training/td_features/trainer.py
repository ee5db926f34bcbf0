"""Self-play with TD(lambda) on afterstates. Threads play seeded shards of games in Numba while torch learns."""

import copy
from collections import deque
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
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
from paleogym.agents.networks.checkpoints import (
    Checkpoint,
    load_tensors,
    numbered,
    prefixed,
    section,
    sections,
    tensors_of,
)
from paleogym.agents.networks.features import features_of
from paleogym.agents.registry import Features
from paleogym.benchmarks.workers.executor import ThreadExecutor
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.training.learner import CheckedSettings, Learner, Progress, Run, setting
from paleogym.training.logs import ActionKinds, explained_variance
from paleogym.training.networks.mlp import Standardise
from paleogym.training.td_features.games import Behaviour, Samples, make_worker


@dataclass(frozen=True)
class Settings(CheckedSettings):
    learning_rate: float = setting(2e-3, high=1)  # falls to a fiftieth over the run
    minibatch: int = setting(256, 1, 1 << 16)
    shard: int = setting(4096, 1, 1 << 15)  # the positions that one set of weights plays
    averaged: float = setting(10.0, 1, 1e6)  # in shards, of the weights that play
    trace: float = setting(0.9, high=1)  # for each of the network's decisions
    margin_weight: float = setting(0.3, high=100)  # of one spread of score over the others, against a win
    advice: float = setting(1.0, high=1000)  # scales the heuristic's ratings
    reach: float = setting(0.05, high=1e6)  # an action rated further behind is not tried
    exploration: float = setting(0.15, high=1)  # the share of moves that are sampled, not greedy ...
    temperature: float = setting(0.03, 1e-6, 100)  # ... in proportion to exp(utility / this)
    kept: float = setting(0.8, 0.01, 1)  # of greedy moves, since neighbours are alike
    scripted: float = setting(0.5, high=1)  # of games with it in every seat but one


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
    """`td` on a game's hand-made features."""

    networks = (NETWORK,)
    can_mix = False
    model: Model

    def __init__(self, game: Game, settings: Settings, threads: int) -> None:
        features = features_of(game)
        assert features is not None
        self.game, self.settings, self.version, self.kinds = game, settings, features.version, ActionKinds(game)
        prior = Prior(settings.margin_weight, settings.advice * features.advice, settings.reach)
        self.behaviour = Behaviour(prior, *(getattr(settings, name) for name in Behaviour._fields[1:]))
        self.model = Model(features)
        self.online = copy.deepcopy(self.model)  # takes the steps, and `model` is its running average
        self.online.input = self.model.input
        self.optimizer = torch.optim.Adam(self.online.parameters(), fused=True)
        self.executor = ThreadExecutor(partial(make_worker, game, self.behaviour, settings.shard), threads)
        self.pending: deque[tuple[Mapping[str, Array], int, Future[Samples]]] = deque()  # with their weights and keys

    @classmethod
    def why_not(cls, game: Game) -> str | None:
        return None if features_of(game) else "it has no afterstate features"

    @classmethod
    def for_run(cls, run: Run, weights: Checkpoint | None, resume: bool) -> Self:
        torch.set_num_threads(1)  # so small a network gains nothing from more, nor from a GPU
        trainer = cls(run.game, run.settings, run.threads_here)
        first = trainer._next_samples(run.seed, ahead=0)  # which also compiles the kernels before the clock starts
        trainer.model.input.mean = torch.from_numpy(first.features.mean(axis=(0, 1)))
        return trainer

    def _submit(self, tensors: Mapping[str, Array], key: int) -> None:
        self.pending.append((tensors, key, self.executor.submit((tensors, key))))

    def _next_samples(self, key: int, ahead: int) -> Samples:
        """Wait for the oldest shard, with so many more being played meanwhile."""
        while len(self.pending) <= ahead:
            self._submit(tensors_of(self.model), int(branches(key, len(self.pending))[0]))
        return self.pending.popleft()[-1].result()

    def advance(self, progress: Progress) -> dict[str, float]:
        samples = self._next_samples(progress.key, ahead=self.executor.size)
        figures = self.learn(samples, progress.share_of_stage)
        progress.samples += samples.decisions
        return figures | {"game_length": samples.moves / samples.games} | self.kinds.rates(samples.choices)

    def learn(self, samples: Samples, progress: float) -> dict[str, float]:
        """One pass over the positions. Returns the figures of the last minibatch."""
        self.optimizer.param_groups[0]["lr"] = self.settings.learning_rate * (1 - 0.98 * progress)
        features, targets = torch.from_numpy(samples.features), torch.from_numpy(samples.targets)
        for rows in torch.randperm(len(features)).tensor_split(max(len(features) // self.settings.minibatch, 1)):
            log_wins, margins = self.online(features.index_select(0, rows))
            wanted = targets.index_select(0, rows)
            win_loss = -(wanted[:, WIN] * log_wins).sum() / len(rows)
            margin_loss = (margins - wanted[:, MARGIN]).square().sum() / len(rows)
            self.optimizer.zero_grad()
            (win_loss + margin_loss).backward()
            self.optimizer.step()
        with torch.no_grad():
            for average, latest in zip(self.model.parameters(), self.online.parameters(), strict=True):
                average.lerp_(latest, max(1 / self.settings.averaged, 1 - 50 * progress))
        gradients = [parameter.grad for parameter in self.online.parameters() if parameter.grad is not None]
        return {
            "win_loss": win_loss.item(),
            "margin_loss": margin_loss.item(),
            "explained_variance": explained_variance(log_wins.detach().exp(), wanted[:, WIN]),
            "gradient_norm": nn.utils.get_total_norm(gradients).item(),
        }

    def stored(self) -> dict[str, Any]:
        return {"features": self.version, **self.behaviour.prior._asdict()}

    def state(self) -> dict[str, Array]:
        pending = [{**tensors, "key": np.array([key], np.uint64)} for tensors, key, _ in self.pending]
        return numbered("pending", pending) | prefixed("online", tensors_of(self.online))

    def restore(self, state: Mapping[str, Array]) -> None:
        load_tensors(self.online, section("online", state) or tensors_of(self.model), "the checkpoint")
        checked = copy.deepcopy(self.model)  # a kernel will index these weights
        for tensors in sections("pending", state):
            load_tensors(checked, tensors, "the checkpoint")
            self._submit(tensors_of(checked), tensors["key"].item())

    def close(self) -> None:
        self.executor.close()
