"""Training agents. It needs the `train` extra, which is looked for when something here is first used."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from paleogym.util import checks
from paleogym.util.extras import require

__all__ = ["sb3_vec_env", "train"]


def train(
    game: Any,
    out: str | os.PathLike[str],
    minutes: float | None = None,
    *,
    seed: int | None = None,
    resume: bool = False,
    method: str | None = None,
    settings: Mapping[str, Any] | None = None,
    start: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    device: str | None = None,
    ray: str | None = None,
) -> Path:
    """`paleogym train`, for a game from `paleogym.load`. Returns the run's folder, which is an agent."""
    require("train", "torch")
    from paleogym.training.runs.plans import checked_plan
    from paleogym.training.runs.run import follow

    given: dict[str, Any] = {"minutes": minutes, "seed": seed, "method": method}
    given |= {"threads": threads, "device": device, "ray": ray}
    given |= {"start": os.fspath(start) if isinstance(start, os.PathLike) else start}
    given |= {"settings": dict(settings) if isinstance(settings, Mapping) else settings}
    plan = checked_plan({name: value for name, value in given.items() if value is not None})
    folder = Path(out).expanduser()
    follow(plan, game, folder, checks.boolean(resume, "resume"), lambda progress: None)
    return folder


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
    """A Stable-Baselines3 `VecEnv` for one seat, with action masks. Further keywords go to `paleogym.load`."""
    require("train", "torch", "stable_baselines3")
    from paleogym.adapters.sb3 import SeatVecEnv
    from paleogym.agents.environments import one_seat_games

    return SeatVecEnv(one_seat_games(game, num_envs, opponents, seat, role, illegal, options), seed, render_mode)


def __dir__() -> list[str]:
    return __all__
