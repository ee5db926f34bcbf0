"""What `network=` and `--network` may be: a user's torch module, or the name of one of ours."""

import inspect
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torch import nn

from paleogym.agents.scripted import FromFile
from paleogym.agents.value.player import NETWORK
from paleogym.core.game import Game
from paleogym.training.networks.custom import trainable
from paleogym.training.networks.entity import EntityNetwork
from paleogym.training.networks.mlp import MlpNetwork
from paleogym.util import checks

OUR_MODULES = "entity", "mlp"
SIZES = "width", "depth", "entity_width"  # the settings that shape those two


@dataclass(frozen=True)
class ModuleSource:
    """Where a torch module comes from: a name in `OUR_MODULES`, or a module, class, function or file."""

    source: Any

    def __str__(self) -> str:
        """What to call it in a run's description. Nothing is ever imported by this name."""
        found = self._found()
        return found if isinstance(found, str) else getattr(found, "__name__", type(found).__name__)

    def _found(self) -> Any:
        return self.source.member() if isinstance(self.source, FromFile) else self.source

    def build(self, game: Game, width: int, depth: int, entity_width: int) -> nn.Module:
        """The module. A user's class or function is given the game if it has a parameter for it."""
        if self.source == "entity":
            return EntityNetwork(game, width, depth, entity_width)
        if self.source == "mlp":
            return MlpNetwork(game, width, depth)
        module = self._found()
        if callable(module) and not isinstance(module, nn.Module):
            module = module(game) if _takes_game(module) else module()
        if not isinstance(module, nn.Module):
            raise ValueError(f"the network {self} must be or make a torch.nn.Module, not {checks.show(module)}")
        return trainable(str(self), module, game)


def _takes_game(make: Any) -> bool:
    first = next(iter(inspect.signature(make).parameters.values()), None)
    if first is None or first.kind not in (first.POSITIONAL_ONLY, first.POSITIONAL_OR_KEYWORD):
        return False
    return first.name == "game" or first.default is first.empty


def module_source(network: Any) -> ModuleSource:
    """From `entity`, `mlp`, `file.py:NAME` (which is run), a module, or a class or function that makes one."""
    if callable(network):
        return ModuleSource(network)
    if isinstance(network, str):
        file, _, member = network.strip().rpartition(":")
        if file.lower().endswith(".py"):
            if not (path := Path(file).expanduser()).is_file():
                raise ValueError(f"there is no network file {checks.show(file)}")
            return ModuleSource(FromFile(path, member.strip()))
        if checks.plain(network) in OUR_MODULES:
            return ModuleSource(checks.plain(network))
    raise ValueError(
        f"unknown network {checks.show(network)}{checks.suggestion(network, [*OUR_MODULES, NETWORK])}: "
        f"give {', '.join(OUR_MODULES)}, {NETWORK}, file.py:Class, or in Python a torch module or its class"
    )
