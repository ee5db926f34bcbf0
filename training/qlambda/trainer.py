"""Q(lambda) on afterstates: play a shard of games, take one pass over it, and average the weights that play."""

import copy
import math
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from paleogym.agents.networks.checkpoints import ONNX_FILE_NAME
from paleogym.agents.values import network
from paleogym.agents.values.afterstates import SCORE, WIN
from paleogym.agents.values.player import NETWORK, new_player
from paleogym.core.chance import branches
from paleogym.core.encoding import scale_only
from paleogym.core.game import Game
from paleogym.training.learner import CheckedSettings, Learner, Progress, Setup, setting
from paleogym.training.model import load_tensors, prefixed, section, tensors_of
from paleogym.training.networks.choice import CUSTOM
from paleogym.training.networks.custom import OnnxExport
from paleogym.training.qlambda import games
from paleogym.training.qlambda.distributed import Workers
from paleogym.training.qlambda.games import Behaviour, Shard
from paleogym.training.qlambda.model import BuiltInModel, CustomModel, Model
from paleogym.training.qlambda.muon import Muon

FITTED_UPDATES = 60  # the inputs' means and the spread of scores follow the games for so long, and then stay
WARM_UP_UPDATES = 10
MEAN_SCORE_WEIGHT = 0.1  # of the error in the table's mean final score, which teaches how long the game has to go
_STOP = -1.0


@dataclass(frozen=True)
class Settings(CheckedSettings):
    """The settings of `qlambda`. Utilities are in wins, and sizes are for each worker."""

    learning_rate: float = setting(0.02, high=1)  # Muon's; Adam's is half. It falls to a fiftieth over the run.
    weight_decay: float = setting(0.02, high=1)
    minibatch: int = setting(2048, 1, 1 << 16)
    shard: int = setting(8192, 1, 1 << 20)  # the decisions that one set of weights plays
    sampled: float = setting(0.5, 0.01, 1)  # the fraction of greedy moves that are used as training samples
    averaged: float = setting(2.0, 1, 1e6)  # the weights that play are the mean over about so many shards
    trace: float = setting(0.8, high=1, alias="lambda")  # for each of a seat's own decisions
    margin_weight: float = setting(1.0, high=100)  # the utility of one spread of score over the table's mean
    win_weight: float = setting(0.2, high=100)  # of the loss on who wins, against that on the mover's margin
    rival_weight: float = setting(0.3, high=100)  # of the loss on the other seats' margins, likewise
    exploration: float = setting(0.3, high=1)  # the fraction of decisions that are drawn from a softmax ...
    temperature: float = setting(0.05, 1e-6, 100)  # ... at this temperature, which halves over the run
    favourites: float = setting(0.02, high=1)  # the fraction of actions that get a bonus, for one seat in one game ...
    bonus: float = setting(0.1, high=100)  # ... and its mean utility


class Trainer(Learner):
    """The `qlambda` method. `online` takes the gradient steps, and `model`, which plays, is its running average."""

    networks = (NETWORK, CUSTOM)
    uses_device = data_parallel = True
    model: Model

    def __init__(self, setup: Setup) -> None:
        assert setup.network is not None
        self.game, self.settings, self.seed = setup.game, setup.settings, setup.progress.seed
        self.workers, self.network, self.onnx = Workers(setup.device), setup.network.kind, None
        if self.network == CUSTOM:
            self.model = CustomModel(self.game, setup.network.name, setup.network.build(self.game))
            if self.workers.rank == 0:
                self.onnx = OnnxExport(self.model.name, self.model.network, self.game)
        else:
            self.model = BuiltInModel(self.game)
        self.online = copy.deepcopy(self.model.to(self.workers.device)).train()

        layers = [layer for layer in self.online.modules() if isinstance(layer, nn.Linear)]
        matrices = list({layer.weight: None for layer in layers if min(layer.weight.shape) >= network.NARROW})
        others = [parameter for parameter in self.online.parameters() if parameter not in set(matrices)]
        decay = self.settings.weight_decay
        self.muon = Muon(matrices, decay)
        self.optimizer = torch.optim.AdamW(others, weight_decay=decay, betas=(0.9, 0.99), fused=True)

        # One thread learns from a shard while the others play the next. A user's network needs torch's for both.
        self.parts = 1 if self.network == CUSTOM else max(setup.threads - 1, 1)
        torch.set_num_threads(max(setup.threads // 2, 1) if self.network == CUSTOM else 1)
        self.pool, self.overlaps = ThreadPoolExecutor(self.parts), setup.threads > 1
        self.inputs = torch.empty(0)
        self.updates, self.last_share, self.is_updating = 0, 0.0, False
        self.shard: Shard | None = None

    @classmethod
    def why_not(cls, game: Game) -> str | None:
        if game.internal.rules.kernels.encode is not scale_only:
            return "it has an encode kernel of its own"
        if any(len(game.internal.rules.side(seat)) == game.num_players for seat in range(game.num_players)):
            return "its seats do not compete"
        return None

    @classmethod
    def for_run(cls, setup: Setup) -> Self:
        trainer = cls(setup)
        # Random games give the first means of the inputs, and compile the kernels before the clock starts.
        at_random = Behaviour(0.0, 1.0, 1e9, 0.0, 0.0, 1.0)
        trainer.fit(trainer.play_part(at_random, min(setup.settings.shard, 4096), branches(trainer.seed, -1)[0]))
        return trainer

    def play_part(self, behaviour: Behaviour, decisions: int, key: np.uint64) -> Shard:
        """Whole games, with the weights of `model`."""
        if isinstance(self.model, CustomModel):
            return games.play_batched(self.model.agent(self.settings.margin_weight), behaviour, decisions, key)
        player = new_player(self.game, tensors_of(self.model), self.settings.margin_weight)
        return games.play_compiled(self.game, player, behaviour, decisions, key)

    def start_playing(self) -> list[Any]:
        """Futures of the parts of the next shard. Each update, worker and thread has games of its own."""
        settings = self.settings
        behaviour = Behaviour(*(getattr(settings, name) for name in Behaviour._fields))
        behaviour = behaviour._replace(temperature=settings.temperature * (1 - self.last_share / 2))
        keys = branches(branches(branches(self.seed, self.updates), self.workers.rank), np.arange(self.parts))
        futures = [self.pool.submit(self.play_part, behaviour, -(-settings.shard // self.parts), key) for key in keys]
        if not self.overlaps:
            futures[0].result()
        return futures

    def advance(self, progress: Progress) -> dict[str, float]:
        self.is_updating = True
        self.workers.total([progress.share_of_stage])
        decisions, figures = self.update(progress.share_of_stage)
        self.is_updating = False
        progress.samples += decisions
        return figures

    def assist(self) -> None:
        self.is_updating = True
        while (share := self.workers.total([0.0])[0]) != _STOP:
            self.update(share)

    def update(self, share: float) -> tuple[int, dict[str, float]]:
        """Learn from one shard. Returns the decisions that all the workers' shards had, and figures to log.

        `model` changes only before the next shard begins, so a resumed run can play that shard again.
        """
        shard = self.shard or games.joined([part.result() for part in self.start_playing()])
        self.average_weights()
        if self.model.fitted.item() < FITTED_UPDATES:
            self.fit(shard)
        self.updates, self.last_share = self.updates + 1, share
        playing = self.start_playing()
        figures = self.learn(shard, share)
        self.shard = games.joined([part.result() for part in playing])
        decisions, count = self.workers.total([shard.decisions, shard.games])
        return int(decisions), figures | {"game_length": decisions / count, "spread": self.model.spread.item()}

    def learn(self, shard: Shard, share: float) -> dict[str, float]:
        """One pass over the samples, in as many steps on every worker. Returns the losses of the last."""
        settings, device = self.settings, self.workers.device
        # More workers make larger batches, whose gradients are less noisy.
        rate = settings.learning_rate * min(math.sqrt(self.workers.size), 2)
        rate *= min(self.updates / WARM_UP_UPDATES, 1) * (1 - 0.98 * share)
        self.muon.rate, self.optimizer.param_groups[0]["lr"] = rate, rate / 2
        order = np.random.default_rng([self.seed, self.updates]).permutation(len(shard.actions))
        for rows in np.array_split(order, math.ceil(settings.shard * settings.sampled / settings.minibatch)):
            self.online.zero_grad()
            actions, targets = (torch.from_numpy(array[rows]).to(device) for array in (shard.actions, shard.targets))
            log_wins, scores = self.online(self.inputs_of(shard, rows), actions)
            losses = self.losses(log_wins, scores, targets.permute(1, 2, 0))
            (losses["margin_loss"] + settings.win_weight * losses["win_loss"]).backward()
            gradients = [parameter.grad for parameter in self.online.parameters() if parameter.grad is not None]
            self.workers.average(gradients)
            self.step()
        figures = losses | {"gradient_norm": nn.utils.get_total_norm(gradients)}
        return {name: figure.item() for name, figure in figures.items()}

    def step(self) -> None:
        """Muon for the large matrices, and Adam for the rest."""
        self.muon.step()
        self.optimizer.step()

    def losses(self, log_wins: Tensor, scores: Tensor, targets: Tensor) -> dict[str, Tensor]:
        """From (seats, N) estimates and (WIN or SCORE, seats, N) targets. The mover is first."""
        errors, count = scores - targets[SCORE], max(scores.shape[1], 1)
        common = errors.mean(dim=0)
        squares = (errors - common).square().sum(dim=1)
        margin = squares[0] + self.settings.rival_weight * squares[1:].mean()
        margin = margin + MEAN_SCORE_WEIGHT * common.square().sum()
        return {"margin_loss": margin / count, "win_loss": -(targets[WIN] * log_wins).sum() / count}

    def inputs_of(self, shard: Shard, rows: np.ndarray[Any, Any]) -> Tensor:
        """The network's inputs for some samples, in memory that is used again by the next call."""
        if len(self.inputs) < len(rows) or not len(self.inputs):
            self.inputs = torch.empty(2 * len(rows) + 1, network.inputs_of(self.game))
        games.write_inputs(self.game, shard, rows, self.inputs.numpy())
        return self.inputs[: len(rows)].to(self.workers.device)

    @torch.no_grad()
    def average_weights(self) -> None:
        """Move `model` towards `online`, all the way at first."""
        weight = max(1 / self.settings.averaged, 1 - self.updates / 50)
        for average, latest in zip(self.model.parameters(), self.online.parameters(), strict=True):
            average.lerp_(latest, weight)
        for buffer, newest in zip(self.model.buffers(), self.online.buffers(), strict=True):
            buffer.copy_(newest)

    @torch.no_grad()
    def fit(self, shard: Shard) -> None:
        """Move the inputs' standardisation and the spread of scores towards those of the workers' shards."""
        if not len(shard.actions):  # every action ended its game
            moments = [self.model.mean.clone(), self.model.variance.clone()]
        else:
            inputs = self.inputs_of(shard, np.linspace(0, len(shard.actions) - 1, 1024).astype(np.int64))
            moments = [inputs.mean(dim=0), inputs.var(dim=0)]
        moments.append(torch.tensor([max(math.sqrt(shard.squares / shard.games), 1.0)], device=self.workers.device))
        self.workers.average(moments)
        for model in (self.model, self.online):
            model.fitted += 1
            for buffer, moment in zip((model.mean, model.variance, model.spread), moments, strict=True):
                buffer.lerp_(moment, max(0.1, 1 / model.fitted.item()))

    def stored(self) -> dict[str, Any]:
        return {"margin_weight": self.settings.margin_weight, "workers": self.workers.size}

    def state(self) -> dict[str, Any]:
        state = prefixed("muon", {str(index): each.cpu().numpy() for index, each in enumerate(self.muon.momenta)})
        state["clock"] = np.array([self.updates, self.last_share])
        return state | prefixed("online", tensors_of(self.online))

    def restore(self, state: Mapping[str, Any]) -> None:
        load_tensors(self.online, section("online", state) or tensors_of(self.model), "the checkpoint")
        if "clock" in state:
            self.updates, self.last_share = int(state["clock"][0]), float(state["clock"][1])
        for index, momentum in section("muon", state).items():
            self.muon.momenta[int(index)].copy_(torch.tensor(momentum))

    def export(self, folder: Path) -> None:
        if self.onnx is not None:
            self.onnx.write(folder / ONNX_FILE_NAME)

    def agent(self) -> Any:
        return self.model.agent(self.settings.margin_weight) if isinstance(self.model, CustomModel) else None

    def close(self) -> None:
        self.pool.shutdown()
        if not self.is_updating:  # otherwise the other workers are stopping too, or are lost
            self.workers.total([_STOP])
        self.workers.close()
