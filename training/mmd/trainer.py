"""Magnetic mirror descent (Sokota et al., 2023) in self-play: PPO, with a pull towards a fixed policy that fades."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch

from paleogym.agents.champions import weights_of
from paleogym.agents.networks import afterstates
from paleogym.agents.networks.checkpoints import MIXES, WIN_VALUES, Checkpoint, read_checkpoint
from paleogym.agents.networks.policies import PolicyAgent, PolicyFunction
from paleogym.agents.registry import agents_of
from paleogym.agents.sparse.advice import ADVISOR, CONTRASTS, embedded_advisor, reads_contrasts
from paleogym.agents.sparse.player import NETWORK
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.training.distributed import Workers
from paleogym.training.learner import CheckedSettings, Learner, Progress, Setup, setting
from paleogym.training.mixing import needs_mixing
from paleogym.training.mmd.built_in import BuiltInModel
from paleogym.training.mmd.custom import Critic, CustomModel
from paleogym.training.mmd.games import Objective, Shard
from paleogym.training.mmd.loss import Figures, Loss
from paleogym.training.mmd.models import Model
from paleogym.training.mmd.soap import Soap
from paleogym.training.model import load_tensors, prefixed, section, tensors_of
from paleogym.training.networks.choice import CUSTOM
from paleogym.training.networks.custom import copy_of
from paleogym.training.networks.export import OnnxExport
from paleogym.training.seeding import seeded
from paleogym.util import checks

FITTED_UPDATES = 20  # the spread of scores follows the games for so long, and then stays
WARM_UP_UPDATES = 4
AVERAGED_SHARE = 0.02  # of the updates so far: about so many are averaged into the agent
_STOP = -1.0


@dataclass(frozen=True)
class Settings(CheckedSettings):
    """The settings of `mmd`. Sizes are for all workers together, so their number does not change the method."""

    learning_rate: float = setting(0.01, high=1)  # falls to a twentieth over the run
    shard: int = setting(32768, 1, 1 << 22)  # the decisions that one set of weights plays
    minibatches: int = setting(4, 1, 1024)  # the steps that learn from them
    trace: float = setting(0.985, high=1)  # for each decision at the table
    win_weight: float = setting(0.5, high=100)  # the utility of a win ...
    margin_weight: float = setting(1.0, high=100)  # ... and of one spread of score over the table's mean
    magnet_weight: float = setting(0.15, 1e-6, 100)  # of the divergence from the magnet, at first ...
    final_magnet_weight: float = setting(0.025, 1e-6, 100)  # ... and at the end
    value_weight: float = setting(0.25, high=100)
    clip: float = setting(0.3, high=100)
    advisor: str = setting("")  # a `td` network to improve on, whose policy is then the magnet
    contrasts: int = setting(0, high=1)  # 1 if the network reads how each action changes the advisor's features


def _advisor_for(setup: Setup) -> Checkpoint | None:
    """A resumed run keeps its own. Weights that learnt beside an advisor are of no use without one."""
    name, game = setup.settings.advisor, setup.game
    if setup.weights is not None and (setup.stored is not None or not name):
        return embedded_advisor(setup.weights)
    if not name:
        return None
    is_named = checks.plain(name) in agents_of(game).named
    checkpoint = read_checkpoint(weights_of(game, checks.plain(name)) if is_named else Path(name).expanduser(), game)
    if checkpoint.header["network"] != afterstates.NETWORK:
        raise ValueError(f"an advisor must be a network of the method td, and {checks.show(name)} is not")
    return checkpoint._replace(
        header={"training": checkpoint.header["training"] | {CONTRASTS: setup.settings.contrasts}}
    )


def _check_contrasts(setup: Setup, advisor: Checkpoint | None) -> None:
    if setup.settings.contrasts and not reads_contrasts(advisor):
        raise ValueError("contrasts=1 needs an advisor, and any first weights must have been trained with it too")
    if setup.weights is not None:
        before = reads_contrasts(embedded_advisor(setup.weights))
        if before != reads_contrasts(advisor):
            raise ValueError(f"{setup.weights.path} has a network for contrasts={before:d}, so the run needs that too")


class Trainer(Learner):
    """The `mmd` method. `online` plays and learns, and `model`, which is the run's agent, is its running average."""

    networks = (NETWORK, CUSTOM)
    uses_device = data_parallel = True
    model: Model
    optimizer: Soap
    onnx: OnnxExport | None = None

    def __init__(self, setup: Setup) -> None:
        assert setup.network is not None
        self.game, self.settings, self.seed = setup.game, setup.settings, setup.progress.seed
        self.network, self.updates, self.is_updating = setup.network.kind, 0, False
        self.device = setup.device
        self.workers = Workers()
        self.mixes = needs_mixing(self.game)
        self.advisor = _advisor_for(setup)
        _check_contrasts(setup, self.advisor)
        if self.network == CUSTOM:
            if self.advisor is not None:
                raise ValueError("only the built-in network takes an advisor: leave out one of the two")
            name, module = setup.network.name, setup.network.build(self.game)
            self.model = CustomModel(self.game, name, module).to(self.device)
            self.online: Model = CustomModel(self.game, name, copy_of(module), Critic(self.game)).to(self.device)
        else:
            self.model, self.online = (BuiltInModel(self.game, self.advisor, count) for count in (1, setup.threads))
            self.online.load_state_dict(self.model.state_dict())
        # Each worker may have made the user's module before anything was seeded.
        for model in (self.model, self.online):
            self.workers.broadcast([*model.parameters(), *model.buffers()])
        torch.set_num_threads(setup.threads if self.network == CUSTOM else 1)
        self.optimizer = self.online.new_optimizer()

    @classmethod
    def why_not(cls, game: Game) -> str | None:
        if any(len(game.internal.rules.side(seat)) == game.num_players for seat in range(game.num_players)):
            return "its seats do not compete"
        return None

    @classmethod
    def for_run(cls, setup: Setup) -> Self:
        trainer = cls(setup)
        trainer.online.play(trainer.objective(), 1, np.uint64(0))  # which compiles before the clock starts
        if isinstance(trainer.model, CustomModel) and trainer.workers.rank == 0:
            trainer.onnx = OnnxExport(trainer.model.name, trainer.model.network, setup.game, trainer.mixes)
        return trainer

    def objective(self) -> Objective:
        """With the present spread of scores."""
        settings = self.settings
        return Objective(settings.win_weight, settings.margin_weight / self.online.spread.item(), settings.trace)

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
        """Play a shard and learn from it. Returns the decisions of all the workers, and figures to log."""
        self.updates += 1
        key = branches(branches(self.seed, self.updates), self.workers.rank)[0]
        with seeded(int(key), self.device):  # each worker's dropout is its own, and repeats
            return self._update(share, key)

    def _update(self, share: float, key: np.uint64) -> tuple[int, dict[str, float]]:
        shards = self.online.play(self.objective(), -(-self.settings.shard // self.workers.size), key)
        totals = np.sum([shard.totals.item() for shard in shards], axis=0)
        power = sum(np.square(shard.targets["advantage"], dtype=np.float64).sum() for shard in shards)
        samples, decisions, games, squares, power = self.workers.total([*totals, power])
        figures = self.learn(shards, share, (power / max(samples, 1) + 1e-8) ** -0.5, key)
        self.fit_spread(math.sqrt(squares / games))
        self.average_weights()
        return int(decisions), figures | {"game_length": decisions / games, "kept": samples / decisions}

    def learn(self, shards: list[Shard], share: float, scale: float, key: np.uint64) -> dict[str, float]:
        """One pass over the samples, in as many steps on every worker."""
        settings, random = self.settings, np.random.default_rng(key)
        rate = settings.learning_rate * min(self.updates / WARM_UP_UPDATES, 1) * (1 - 0.95 * share)
        self.optimizer.param_groups[0]["lr"] = rate
        magnet_weight = settings.magnet_weight ** (1 - share) * settings.final_magnet_weight**share
        loss, sums = Loss(magnet_weight, settings.value_weight, settings.clip, scale), []
        self.online.prepare(shards, self.workers)
        parts = [np.array_split(random.permutation(len(shard.slots)), settings.minibatches) for shard in shards]
        for rows in zip(*parts, strict=True):
            sums.append(self.online.learn(loss, shards, rows, self.optimizer, self.workers))
        samples = max(sum(len(shard.slots) for shard in shards), 1)
        return {name: sum(each[name].item() for each in sums) / samples for name in Figures.fields}

    def fit_spread(self, spread: float) -> None:
        """Early in a new network's life, move its unit of score towards the games'."""
        if self.online.fitted.item() < FITTED_UPDATES:
            self.online.fitted += 1
            self.online.spread += max(0.3, 1 / self.online.fitted.item()) * (max(spread, 1.0) - self.online.spread)

    @torch.no_grad()
    def average_weights(self) -> None:
        """Move `model` towards `online`. The average has less of the gradients' noise."""
        for name, average in self.model.named_parameters():
            if average.is_floating_point():
                average.lerp_(self.online.get_parameter(name), 1 / (1 + AVERAGED_SHARE * self.updates))
        for name, buffer in self.model.named_buffers():
            buffer.copy_(self.online.get_buffer(name))

    def stored(self) -> dict[str, Any]:
        facts: dict[str, Any] = {"workers": self.workers.size, MIXES: self.mixes, WIN_VALUES: True}
        if self.advisor is not None:
            names = "features", CONTRASTS, *afterstates.Prior._fields
            facts[ADVISOR] = {name: self.advisor.header["training"][name] for name in names}
        return facts

    def extras(self) -> dict[str, Any]:
        if self.advisor is None:
            return {}
        return prefixed(ADVISOR, {name: self.advisor.tensors[name] for name in afterstates.shapes_for(0)})

    def state(self) -> dict[str, Any]:
        return {"updates": np.array([self.updates])} | prefixed("online", tensors_of(self.online))

    def restore(self, state: Mapping[str, Any]) -> None:
        stored = section("online", state) or tensors_of(self.model)
        new_critic = prefixed("critic", section("critic", tensors_of(self.online)))  # where none is stored
        load_tensors(self.online, new_critic | stored, "the checkpoint")
        self.updates = int(state["updates"][0]) if "updates" in state else 0

    def export(self, folder: Path) -> None:
        if self.onnx is not None:
            self.onnx.write(folder)

    def agent(self) -> Any:
        if isinstance(self.model, CustomModel):
            return PolicyAgent(self.model.name, self.game, 0, PolicyFunction(self.model.network), self.mixes)
        return None

    def close(self) -> None:
        self.online.close()
        if not self.is_updating:  # otherwise the other workers are stopping too, or are lost
            self.workers.total([_STOP])
