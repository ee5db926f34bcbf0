"""Stable-Baselines3's `VecEnv`, which restarts a game in the step that ends it."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, tile_images

from paleogym.adapters import common, rendering
from paleogym.adapters.one_seat import OneSeatGames
from paleogym.jit.structs import Array
from paleogym.util import checks


class SeatVecEnv(VecEnv):
    def __init__(self, games: OneSeatGames, seed: int | None, render_mode: str | None) -> None:
        self.game = games.game
        self.render_mode = rendering.checked_mode(render_mode)
        self._games = games
        self._seed = None if seed is None else checks.seed(seed)
        self._actions: Any = None
        size = self.num_envs = games.batch.size
        self._returns, self._lengths = np.zeros(size), np.zeros(size, np.int64)
        self._started = time.monotonic()
        super().__init__(size, common.encoded_space(self.game), spaces.Discrete(self.game.num_actions))
        self.metadata = dict(rendering.METADATA)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the next reset. One seed serves all rows, so that runs with neighbouring seeds share no games."""
        self._seed = checks.seed(seed)
        return [self._seed] * self.num_envs

    def reset(self) -> Array:
        self._games.reset(self._seed)
        self._seed = None
        self._returns[:] = self._lengths[:] = 0
        self._games.show(self.render_mode)
        return self._games.observations()

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        games = self._games
        reward, terminated, truncated, endings = games.step(self._actions)
        done = terminated | truncated
        self._returns += reward
        self._lengths += 1
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": cut_short} for cut_short in truncated.tolist()]
        for row, ending in endings.items():
            seat, elapsed = int(games.seats[row]), time.monotonic() - self._started
            infos[row] |= ending | {
                "seat": seat,
                "terminal_observation": games.batch.get(row).internal.encoded(seat),
                "episode": {"r": float(self._returns[row]), "l": int(self._lengths[row]), "t": elapsed},
            }
        if endings:
            self._returns[done] = self._lengths[done] = 0
            games.reset(where=done)
        games.show(self.render_mode)
        return games.observations(), reward.astype(np.float32), done, infos

    def action_masks(self) -> Array:
        return self._games.masks()

    def render(self, mode: str | None = None) -> Any:
        """For `rgb_array`, all the games in one picture, as is SB3's way. Otherwise the first game."""
        mode = rendering.checked_mode(mode or self.render_mode)
        return tile_images(self.get_images()) if mode == "rgb_array" else self._games.render(mode)

    def get_images(self) -> list[Array]:
        return [self._games.render("rgb_array", row) for row in range(self.num_envs)]

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"these games are rows of one batch: they have action_masks, but no {method_name}")
        masks = self.action_masks()
        return [masks[row] for row in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        value = getattr(self, attr_name)
        return [value for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"these games are rows of one batch, which has no {attr_name} to set for each")

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        self._games.screen.close()
