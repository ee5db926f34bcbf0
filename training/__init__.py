"""Training agents. It needs the `train` extra, which is looked for when something here is first used."""

import os
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from paleogym.training.exploiter import Exploiter
from paleogym.util import checks
from paleogym.util.extras import require

if TYPE_CHECKING:
    from torch import nn

    from paleogym.training.networks.entity import EntityNetwork
    from paleogym.training.networks.sb3 import MaskableEntityPolicy

__all__ = ["EntityNetwork", "Exploiter", "MaskableEntityPolicy", "load_network", "sb3_vec_env", "train"]

Module = TypeVar("Module", bound="nn.Module")
# These classes subclass torch's, so they are imported when first used.
_CLASSES = {"EntityNetwork": "entity", "MaskableEntityPolicy": "sb3"}


def train(
    game: Any,
    out: str | os.PathLike[str],
    minutes: float | None = None,
    *,
    steps: int | None = None,
    seed: int | None = None,
    resume: bool = False,
    method: str | None = None,
    network: Any = None,
    opponents: Sequence[Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    start: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    device: str | None = None,
    ray: str | None = None,
) -> Path:
    """Train an agent by self-play, as `paleogym train` does.

    The caller's random generators are left as they were.

    Args:
        game: From `paleogym.load`. An option that was not given there has the command's default, which keeps a
            game's held-out cards out of training.
        out: The run's folder. A run that is already there is never overwritten.
        minutes: A budget of time. Without any budget, a new run takes five minutes.
        steps: A budget of decisions, which ends with the update that reaches it. With the same seed, settings and
            threads on one machine it gives the same weights, also if the run is killed and resumed.
        seed: Seeds the weights and the games; 0 by default.
        resume: Continue the run in `out`, with its own settings. Without a budget, or with the `steps` of an unfinished
            run, it goes on to the end of its budget. Any other budget is added to what it has spent.
        method: `"mmd"`, `"td"`, `"ppo"` or `"talk"`. The game alone decides the default.
        network: For `mmd` or `ppo`, a torch module in place of the built-in network. It may be a class, which is given
            the game if it takes an argument; `"file.py:Class"`; an instance, which is trained in place; or one of
            ours, `"entity"` or `"mlp"`. Its `forward(observations, masks)` returns `(logits, values)`, as for
            `agents.from_policy`.
        opponents: For `mmd` or `ppo`, agents for the pool, in any form that `agents.load` takes. Give them again
            to resume.
        settings: The method's settings that differ from its defaults.
        start: A run, a checkpoint or a champion's name, from which a new run takes its first weights.
        threads: The threads to use, or Ray's workers. By default the cores, up to 8.
        device: The torch device of a module, by default a GPU if there is one. Other networks train on the CPU.
        ray: For `mmd` or `ppo`, the address of a Ray cluster whose workers share the run, or `"local"`.

    Returns:
        The run's folder, which is an agent.
    """
    require("train", "torch")
    from paleogym.training.runs.requests import checked_request
    from paleogym.training.runs.run import follow

    request = checked_request(
        {
            "minutes": minutes,
            "steps": steps,
            "seed": seed,
            "method": method,
            "network": network,
            "settings": settings,
            "start": os.fspath(start) if isinstance(start, os.PathLike) else start,
            "threads": threads,
            "device": device,
            "ray": ray,
        }
    )
    if opponents is not None:
        request = {**request, "opponents": opponents if isinstance(opponents, list | tuple) else [opponents]}
    folder = Path(out).expanduser()
    follow(request, game, folder, checks.boolean(resume, "resume"))
    return folder


def load_network(run: str | os.PathLike[str], network: Module) -> Module:
    """Give a torch module the weights that a run trained, and return it.

    Args:
        run: The folder or checkpoint of a run.
        network: A new instance of the run's `network=`, or an `EntityNetwork` of the run's sizes.
    """
    require("train", "torch")
    from torch import nn

    from paleogym.agents.networks.checkpoints import read_checkpoint
    from paleogym.training.model import load_tensors, section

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
    if name not in _CLASSES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("train", "torch", "stable_baselines3")
    return getattr(import_module(f"{__name__}.networks.{_CLASSES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
