"""Stable-Baselines3's `VecEnv`, which restarts a game in the step that ends it."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, tile_images

from paleogym.adapters import common, rendering
from paleogym.adapters.gym import Info, RowEnvs
from paleogym.adapters.one_seat import OneSeatGames
from paleogym.jit.structs import Array
from paleogym.util import checks


class SeatVecEnv(VecEnv):
    """Many games, each with the learner in one seat, made by `paleogym.training.sb3_vec_env`.

    It behaves as a `DummyVecEnv` of `Monitor`-wrapped single environments does, except that an `info` has only
    `TimeLimit.truncated` until its episode ends. Then it has the single environment's keys too, with `episode` and
    `terminal_observation`.

    Attributes:
        game: The `Game` that is being played.
    """

    def __init__(self, games: OneSeatGames, seed: int | None, render_mode: str | None) -> None:
        self.game = games.game
        self._games = games
        self._seed = None if seed is None else checks.seed(seed)
        self._actions: Any = None
        self._started = time.monotonic()
        self._plain_infos = [{"TimeLimit.truncated": False}] * games.size
        space = games.observation_space()
        self._envs = RowEnvs(games, rendering.checked_mode(render_mode), space)
        super().__init__(games.size, space, spaces.Discrete(self.game.num_actions))
        self.metadata = dict(rendering.METADATA)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the next reset. One seed serves all rows, so that runs with neighbouring seeds share no games."""
        # Like SB3's own classes, so that `set_random_seed` also fixes the seed that None stands for.
        self._seed = checks.seed(np.random.randint(2**32, dtype=np.int64) if seed is None else seed)
        return [self._seed] * self.num_envs

    def reset(self) -> Any:
        """Start an episode in every row. After `set_options({"state": state})`, they start from that `State`."""
        games, options = self._games, checks.items(self._options, "options", self.num_envs, self.num_envs)
        states = [common.start_state(self.game, common.reset_options(each).get("state")) for each in options]
        games.reset(games.rows, self._seed, states)
        self._seed = None
        self._reset_options()
        self.reset_infos = [games.info(row) for row in range(self.num_envs)]
        return self._observations()

    def step_async(self, actions: Array) -> None:
        """Keep the actions for `step_wait`."""
        self._actions = actions

    def step_wait(self) -> tuple[Any, Array, Array, list[Info]]:
        """Play an action in each row, and the opponents' moves up to the learner's next decision."""
        games = self._games
        if np.count_nonzero(games.live) < self.num_envs:
            games.check_ready()
            raise ValueError(f"env_method('step') has ended the episode in row {games.live.argmin()}: reset that row")
        ended = games.step(games.ids(self._actions))
        infos: list[Info] = list(map(dict.copy, self._plain_infos))
        if len(ended):
            for row in ended.tolist():
                infos[row] = self._last_info(row)
            games.restart(ended)
            for row in ended.tolist():
                self.reset_infos[row] = games.info(row)
        return self._observations(), games.reward.astype(np.float32), games.terminated | games.truncated, infos

    def action_masks(self) -> Array:
        """The legal actions of every row as `int8` flags."""
        return self._games.masks(self._games.rows)

    def set_opponents(self, opponents: Any) -> None:
        """Replace every row's opponents at once with one agent, or a list of them clockwise from the learner."""
        self._games.set_opponents(opponents)

    def render(self, mode: str | None = None) -> Any:
        """For `rgb_array`, all the games in one picture, as is SB3's way. Otherwise the first game."""
        mode = rendering.checked_mode(mode or self.render_mode)
        return tile_images(self.get_images()) if mode == "rgb_array" else self._games.render(mode)

    def get_images(self) -> list[Array]:
        """A picture of each game."""
        return [self._games.render("rgb_array", row) for row in range(self.num_envs)]

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        """Call a method of each row's single environment."""
        if method_name == "action_masks" and indices is None:  # MaskablePPO asks at every step
            return list(self.action_masks(*args, **kwargs))
        rows = list(self._get_indices(indices))
        if method_name == "set_opponents" and sorted(rows) == list(range(self.num_envs)):
            self.set_opponents(*args, **kwargs)
            return [None] * len(rows)
        return [method(*args, **kwargs) for method in self.get_attr(method_name, rows)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """An attribute of each row's single environment, such as `game_state`."""
        return [getattr(self._envs[row], attr_name) for row in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Set an attribute of each row's single environment."""
        for row in self._get_indices(indices):
            setattr(self._envs[row], attr_name, value)

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        """True for `Monitor`, whose `info["episode"]` this class writes, so that evaluations read true returns."""
        return [issubclass(Monitor, wrapper_class) for _ in self._get_indices(indices)]

    def close(self) -> None:
        """Close the window of `render_mode="human"`."""
        self._games.screen.close()

    def _get_indices(self, indices: VecEnvIndices) -> Iterable[int]:
        rows = range(self.num_envs)
        if indices is None:
            return rows
        return [rows[row] for row in (indices if isinstance(indices, Iterable) else [indices])]

    def _observations(self) -> Any:
        if self.render_mode == "human":
            self.render()
        return self._games.observations(self._games.rows)

    def _last_info(self, row: int) -> Info:
        games, episode = self._games, self._games.episodes[row]
        summary = {"r": float(episode["total"]), "l": int(episode["length"]), "t": time.monotonic() - self._started}
        return games.info(row) | {
            "TimeLimit.truncated": games.truncated.item(row) and not games.terminated.item(row),
            "terminal_observation": games.observation(row),
            "episode": summary,
        }
