"""Gymnasium's interfaces for one seat of a game."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from paleogym.adapters import common, rendering
from paleogym.adapters.one_seat import OneSeatGames
from paleogym.core.state import State
from paleogym.jit.structs import Array
from paleogym.util import checks
from paleogym.util.errors import IllegalAction

Info = dict[str, Any]


class SeatEnv(gymnasium.Env[Array, Any]):
    metadata = dict(rendering.METADATA)  # noqa: RUF012

    def __init__(self, games: OneSeatGames, render_mode: str | None) -> None:
        self.render_mode = rendering.checked_mode(render_mode)
        self.game = games.game
        self.observation_space = common.encoded_space(self.game)
        self.action_space = spaces.Discrete(self.game.num_actions)
        self._games = games

    @property
    def game_state(self) -> State:
        """A copy of the game as a `State`, secrets included: for `agent.act`, or to save it."""
        self._games._check_ready()
        return self._games.batch.get(0)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=None if seed is None else checks.seed(seed))
        self._games.reset(seed)
        self._games.show(self.render_mode)
        return self._games.observations()[0], self._info()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        state = self.game_state
        if self._games.over[0]:
            raise IllegalAction(f"illegal action {checks.show(action)}: the game is over, so call reset()")
        reward, terminated, truncated, endings = self._games.step([state.internal.action(action)])
        self._games.show(self.render_mode)
        info = self._info() | endings.get(0, {})
        return self._games.observations()[0], reward.item(), terminated.item(), truncated.item(), info

    def action_masks(self) -> Array:
        return self._games.masks()[0]

    def render(self) -> Any:
        return self._games.render(self.render_mode)

    def close(self) -> None:
        self._games.screen.close()

    def _info(self) -> Info:
        return {"action_mask": self.action_masks(), "seat": self._games.seats.item()}


class SeatVectorEnv(VectorEnv):
    metadata = SeatEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, games: OneSeatGames, render_mode: str | None, autoreset_mode: AutoresetMode | str) -> None:
        modes = {mode.value: mode for mode in AutoresetMode}
        if not isinstance(autoreset_mode, AutoresetMode):
            autoreset_mode = modes[checks.choice(autoreset_mode, "autoreset_mode", modes)]
        self.metadata = self.metadata | {"autoreset_mode": autoreset_mode}
        self.render_mode = rendering.checked_mode(render_mode)
        self.game = games.game
        self.num_envs = games.batch.size
        self.single_observation_space = common.encoded_space(self.game)
        self.single_action_space = spaces.Discrete(self.game.num_actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._games = games

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Array, Info]:
        where = (options or {}).get("reset_mask")
        self._games.reset(seed, None if where is None else self._games.batch.internal.where(where))
        if checks.is_integer(seed):
            super().reset(seed=int(seed))
        self._games.show(self.render_mode)
        return self._games.observations(), self._info()

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, Info]:
        games, mode = self._games, self.metadata["autoreset_mode"]
        was_over = games.over.copy()
        if mode == AutoresetMode.DISABLED and was_over.any():
            raise ResetNeeded(f"the game in row {was_over.argmax()} is over: reset it with a reset_mask")
        reward, terminated, truncated, endings = games.step(actions)
        extras: Info = {}
        if mode == AutoresetMode.SAME_STEP and endings:
            last, masks = games.observations(), games.masks()
            for row, info in endings.items():
                final_info = info | {"action_mask": masks[row], "seat": int(games.seats[row])}
                endings[row] = {"final_obs": last[row], "final_info": final_info}
            games.reset(where=games.over.copy())
        elif was_over.any():
            games.reset(where=was_over)
        for row, info in endings.items():
            self._add_info(extras, info, row)
        games.show(self.render_mode)
        return games.observations(), reward, terminated, truncated, self._info() | extras

    def action_masks(self) -> Array:
        return self._games.masks()

    def render(self) -> Any:
        if self.render_mode in (None, "human"):
            return self._games.render(self.render_mode)
        return tuple(self._games.render(self.render_mode, row) for row in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._games.screen.close()

    def _info(self) -> Info:
        # Gymnasium pairs each key with one that says which rows have it.
        return {
            "action_mask": self.action_masks(),
            "_action_mask": np.ones(self.num_envs, np.bool_),
            "seat": self._games.seats.copy(),
            "_seat": np.ones(self.num_envs, np.bool_),
        }
