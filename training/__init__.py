"""Training agents. It needs the `train` extra, which is looked for when something here is first used."""

from typing import Any

from paleogym.core.extras import require

__all__ = ["sb3_vec_env"]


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
    from paleogym.agents.environments import one_seat_games
    from paleogym.training.vec_env import SeatVecEnv

    return SeatVecEnv(one_seat_games(game, num_envs, opponents, seat, role, illegal, options), seed, render_mode)
