"""Training agents. It needs the `train` extra, which is looked for when something here is first used."""

import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from paleogym.training.exploiter import Exploiter
from paleogym.util import checks
from paleogym.util.extras import require

if TYPE_CHECKING:
    from torch import nn

    from paleogym.training.learner import CheckedSettings, Learner, Method, Progress, Run, setting
    from paleogym.training.networks.entity import EntityNetwork
    from paleogym.training.networks.sb3 import MaskableEntityPolicy
    from paleogym.training.run import train

__all__ = [
    "CheckedSettings",
    "EntityNetwork",
    "Exploiter",
    "Learner",
    "MaskableEntityPolicy",
    "Method",
    "Progress",
    "Run",
    "load_network",
    "sb3_vec_env",
    "setting",
    "train",
]

Module = TypeVar("Module", bound="nn.Module")
# These need torch, so each is imported from its file when first used.
_HOMES = {
    "train": "run",
    "EntityNetwork": "networks.entity",
    "MaskableEntityPolicy": "networks.sb3",
    **dict.fromkeys(["CheckedSettings", "Learner", "Method", "Progress", "Run", "setting"], "learner"),
}


def load_network(run: str | os.PathLike[str], network: Module) -> Module:
    """Give a torch module the weights that a run trained, and return it.

    Args:
        run: The folder or checkpoint of a run.
        network: A new instance of the run's `network=`, or an `EntityNetwork` of the run's sizes.
    """
    require("train", "torch")
    from torch import nn

    from paleogym.agents.networks.checkpoints import load_tensors, read_checkpoint, section

    if not isinstance(network, nn.Module):
        raise TypeError(f"network must be an instance of a torch module, not {checks.show(network)}")
    path, _, tensors = read_checkpoint(Path(run).expanduser(), None)
    load_tensors(network, section("network", tensors) or tensors, path)
    return network


def sb3_vec_env(
    game: Any,
    num_envs: int = 64,
    *,
    opponents: Any = None,
    seat: int | None = None,
    role: str | None = None,
    seed: int | None = None,
    illegal: str = "forfeit",
    render_mode: str | None = None,
    **options: Any,
) -> Any:
    """A Stable-Baselines3 `VecEnv` for one seat, with action masks.

    `seed` seeds the first reset. The other keywords are those of `gymnasium.make` for the same game.
    """
    require("train", "torch", "stable_baselines3")
    from paleogym.adapters.sb3 import SeatVecEnv
    from paleogym.agents.environments import one_seat_games

    games = one_seat_games(game, num_envs, opponents=opponents, seat=seat, role=role, illegal=illegal, **options)
    return SeatVecEnv(games, seed, render_mode)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("train", "torch")
    if name == "MaskableEntityPolicy":
        require("train", "stable_baselines3")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
