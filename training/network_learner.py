"""What trainers of a compiled network or a torch module share: its two copies, their optimizer and their files."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from torch import nn

from paleogym.agents.networks.checkpoints import (
    CUSTOM,
    MIXES,
    WIN_VALUES,
    Checkpoint,
    load_tensors,
    prefixed,
    section,
    tensors_of,
)
from paleogym.agents.sparse.player import NETWORK
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.training.distributed import Workers
from paleogym.training.learner import CheckedSettings, Learner, Run, setting
from paleogym.training.networks.built_in import BuiltInModel
from paleogym.training.networks.choice import OUR_MODULES, SIZES, ModuleSource
from paleogym.training.networks.custom import copy_of
from paleogym.training.networks.export import OnnxExport
from paleogym.training.networks.module import Critic, ModuleModel
from paleogym.training.soap import Soap
from paleogym.training.td.model import ValueNetwork

FIRST_SPREAD = 10.0

Model = BuiltInModel | ModuleModel  # with a policy
Trained = TypeVar("Trained", bound=Model | ValueNetwork)


@dataclass(frozen=True)
class NetworkSettings(CheckedSettings):
    """Those that a `NetworkLearner` and `new_models` read."""

    soap_side: int = setting(1024, 0, 1 << 14)  # the longest side of a matrix that SOAP rotates; 0 makes it Adam
    width: int = setting(256, 1, 1 << 14)  # these three shape the networks `entity` and `mlp`
    depth: int = setting(2, 1, 64)
    entity_width: int = setting(32, 1, 1 << 12)


class NetworkLearner(Learner, Generic[Trained]):
    """A subclass plays games, and takes steps with `optimizer`.

    Attributes:
        online: The network that plays and learns. Its buffer `spread` is about the standard deviation of the final
            scores at a table, which is the unit of its values, and `fitted` is how often that was updated.
        model: Its running average, which has less of the gradients' noise and is the run's agent.
        mixes: Whether that agent draws its actions from its policy.
        updates: How often the subclass has played and learnt.
    """

    networks = NETWORK, CUSTOM
    data_parallel = True
    fitted_updates = 20  # the spread of scores follows the games for so long, and then stays
    kept_numbers: tuple[str, ...] = ("updates",)  # the attributes that a checkpoint keeps
    model: Trained
    online: Trained
    optimizer: Soap

    def __init__(self, run: Run, mixes: bool, models: tuple[Trained, Trained]) -> None:
        """`models` are the average and the one that learns, with the same weights."""
        self.run = run
        self.mixes = mixes
        self.updates = 0
        self.workers = Workers()
        self.model, self.online = models
        for model in (self.model, self.online):
            model.register_buffer("spread", torch.tensor([FIRST_SPREAD], device=run.device))
            model.register_buffer("fitted", torch.zeros(1, device=run.device))
            # Each worker may have made the user's module before anything was seeded.
            self.workers.broadcast([*model.parameters(), *model.buffers()])
        torch.set_num_threads(run.threads_here if run.kind == CUSTOM else 1)
        self.optimizer = self.online.new_optimizer(run.settings.soap_side)
        self._onnx: OnnxExport | None = None

    def fit_spread(self, spread: float) -> None:
        """Early in a new network's life, move its unit of score towards the games'."""
        if self.online.fitted.item() < self.fitted_updates:
            self.online.fitted += 1
            self.online.spread += max(0.3, 1 / self.online.fitted.item()) * (max(spread, 1.0) - self.online.spread)

    @torch.no_grad()
    def average_weights(self, share: float) -> None:
        """Move `model` towards `online`, so that it is an average over about this share of the updates so far."""
        for name, average in self.model.named_parameters():
            if average.is_floating_point():
                average.lerp_(self.online.get_parameter(name), 1 / (1 + share * self.updates))
        for name, buffer in self.model.named_buffers():
            buffer.copy_(self.online.get_buffer(name))

    @classmethod
    def why_not(cls, game: Game) -> str | None:
        if any(len(game.internal.rules.side(seat)) == game.num_players for seat in range(game.num_players)):
            return "its seats do not compete"
        return None

    def stored(self) -> dict[str, Any]:
        return {"workers": self.workers.size, MIXES: self.mixes, WIN_VALUES: True}

    def state(self) -> dict[str, Array]:
        numbers = {name: np.array([getattr(self, name)]) for name in self.kept_numbers}
        return numbers | prefixed("online", tensors_of(self.online))

    def restore(self, state: Mapping[str, Array]) -> None:
        stored = section("online", state) or tensors_of(self.model)
        new_critic = prefixed("critic", section("critic", tensors_of(self.online)))  # where none is stored
        load_tensors(self.online, new_critic | stored, "the checkpoint")
        for name in state.keys() & self.kept_numbers:
            setattr(self, name, state[name].item())

    def export(self, folder: Path) -> None:
        if not isinstance(self.model, ModuleModel):
            return
        if self._onnx is None:
            self._onnx = OnnxExport(self.model.name, self.model.network, self.run.game, self.mixes)
        self._onnx.write(folder)

    def agent(self) -> BatchAgent | None:
        """The checkpoint of a module without an export gives none."""
        if not isinstance(self.model, ModuleModel):
            return None
        return self.model.agent(tensors_of(self.model), self.mixes)

    def close(self) -> None:
        if isinstance(self.online, BuiltInModel):
            self.online.threads.shutdown()


def is_our_module(network: str | ModuleSource) -> bool:
    """Whether the settings in `SIZES` shape it."""
    return isinstance(network, ModuleSource) and network.source in OUR_MODULES


def module_of(run: Run) -> nn.Module:
    """The run's torch module, from the settings that shape ours."""
    assert isinstance(run.network, ModuleSource)
    return run.network.build(run.game, **{name: getattr(run.settings, name) for name in SIZES})


def new_models(run: Run, advisor: Checkpoint | None) -> tuple[Model, Model]:
    """Two policies with the same weights, from the run's `NetworkSettings`."""
    if not is_our_module(run.network):
        for name in SIZES:
            if getattr(run.settings, name) != getattr(NetworkSettings, name):
                networks = " or ".join(OUR_MODULES)
                raise ValueError(f"the setting {name} shapes only two networks: add --network {networks}")
    if not isinstance(run.network, ModuleSource):
        average = BuiltInModel(run.game, advisor, 1)
        online = BuiltInModel(run.game, advisor, run.threads_here)
        online.load_state_dict(average.state_dict())
        return average, online
    if advisor is not None:
        raise ValueError("only the built-in network takes an advisor: leave out one of the two")
    module = module_of(run)
    return (
        ModuleModel(run.game, str(run.network), module).to(run.device),
        ModuleModel(run.game, str(run.network), copy_of(module), Critic(run.game)).to(run.device),
    )
