"""Gymnasium's `VectorEnv` for one seat of many games."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from paleogym.adapters import common, rendering
from paleogym.adapters.gym import Info, RowEnvs, SeatEnv, seed_for_reset
from paleogym.adapters.kernels import NO_ACTION
from paleogym.adapters.one_seat import OneSeatGames
from paleogym.jit.structs import Array
from paleogym.util import checks


def _batched(single: spaces.Space[Any], size: int) -> spaces.Space[Any]:
    """`batch_space`, with bounds that all rows share. Copies would take more memory than the observations."""
    space = batch_space(single, 1)
    for box in space.values() if isinstance(space, spaces.Dict) else [space]:
        assert isinstance(box, spaces.Box)
        shape = (size, *box.shape[1:])
        spaces.Space.__init__(box, shape, box.dtype, box.np_random)
        for bounds in ("low", "high", "bounded_below", "bounded_above"):
            setattr(box, bounds, np.broadcast_to(getattr(box, bounds), shape))
    return space


class SeatVectorEnv(VectorEnv):
    """Many games, each with the learner in one seat, stepped together on one core.

    `info` always has `action_mask` and `seat`. Rows whose episodes end also have `scores`, and `illegal_action` after
    a forfeit. With same-step autoreset, those two are in `final_info`.

    Attributes:
        game: The `Game` that is being played.
    """

    metadata = SeatEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, games: OneSeatGames, render_mode: str | None, autoreset_mode: AutoresetMode | str) -> None:
        modes = {mode.value: mode for mode in AutoresetMode}
        if not isinstance(autoreset_mode, AutoresetMode):
            autoreset_mode = modes[checks.choice(autoreset_mode, "autoreset_mode", modes)]
        self.autoreset_mode = autoreset_mode
        self.metadata = self.metadata | {"autoreset_mode": autoreset_mode}
        self.render_mode = rendering.checked_mode(render_mode)
        self.game = games.game
        self.num_envs = games.size
        self.single_observation_space = games.observation_space()
        self.single_action_space = spaces.Discrete(self.game.num_actions)
        self.observation_space = _batched(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._games = games
        self._envs = RowEnvs(games, self.render_mode, self.single_observation_space)
        self._generator: np.random.Generator | None = None
        self._everywhere = np.ones(self.num_envs, np.bool_)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        """Start an episode in every row, or in some.

        Args:
            seed: One seed, or a list with a seed or None for each row. Different single seeds share no games. A row
                with a seed from a list plays the games of a single environment with that seed.
            options: `"reset_mask"` is a boolean for each row, and restarts only those. `"state"` is a `State` to start
                from, or a list with a `State` or None for each row.
        """
        games, given = self._games, common.reset_options(options, ("state", "reset_mask"))
        rows = games.rows if given.get("reset_mask") is None else self._masked_rows(given["reset_mask"])
        state = given.get("state")
        if isinstance(state, list | tuple):
            states = [common.start_state(self.game, each) for each in self._of_rows(state, "options['state']", rows)]
        else:
            states = [common.start_state(self.game, state)] * len(rows)
        if isinstance(seed, list | tuple) or np.ndim(seed) > 0:
            seed = self._of_rows(list(seed), "seed", rows)
        elif seed is not None or not games.started or self._np_random is not self._generator:
            seed = seed_for_reset(self, seed, self._generator)
        self._generator = self.np_random
        games.reset(rows, seed, states)
        return self._observations(), self._info()

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, Info]:
        """Play an action in each row, and the opponents' moves up to the learner's next decision."""
        games = self._games
        games.check_ready()
        over = (~games.live).nonzero()[0]
        if len(over) and self.autoreset_mode == AutoresetMode.DISABLED:
            raise ResetNeeded(f"the game in row {over[0]} is over: reset it with a reset_mask")
        ended = games.step(games.ids(actions), restarting=over if len(over) else None)
        endings = self._endings(ended.tolist()) if len(ended) else {}
        if endings and self.autoreset_mode == AutoresetMode.SAME_STEP:
            games.restart(ended)
        flags = games.terminated.copy(), games.truncated.copy()
        return self._observations(), games.reward.copy(), *flags, self._info() | endings

    def action_masks(self) -> Array:
        """The legal actions of every row as `int8` flags. In a game that is over, only `wait` is set."""
        return self._games.masks(self._games.rows)

    def set_opponents(self, opponents: Any) -> None:
        """Replace every row's opponents at once with one agent, or a list of them clockwise from the learner."""
        self._games.set_opponents(opponents)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Call a method of each row's single environment, or read an attribute, as `SyncVectorEnv.call` does."""
        if name == "set_opponents":
            self.set_opponents(*args, **kwargs)
            return (None,) * self.num_envs
        members = (getattr(self._envs[row], name) for row in range(self.num_envs))
        return tuple(member(*args, **kwargs) if callable(member) else member for member in members)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """An attribute of each row's single environment, such as `game_state`."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set an attribute of each row's single environment to one value, or to the items of a list."""
        listed = values if isinstance(values, list | tuple) else [values] * self.num_envs
        for row, value in enumerate(checks.items(listed, "values", self.num_envs, self.num_envs)):
            setattr(self._envs[row], name, value)

    def render(self) -> Any:
        """Each game as the learner knows it. The human mode shows the first."""
        if self.render_mode in (None, "human"):
            return self._games.render(self.render_mode)
        return tuple(self._games.render(self.render_mode, row) for row in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        """Close the window of `render_mode="human"`."""
        self._games.screen.close()

    def _endings(self, rows: list[int]) -> Info:
        games, info = self._games, Info()
        if self.autoreset_mode == AutoresetMode.SAME_STEP:
            for row in rows:
                self._add_info(info, {"final_obs": games.observation(row), "final_info": games.info(row)}, row)
            return info
        # Nearly every step of many rows ends a game, and `_add_info` takes as long as stepping ten of them.
        scores = np.zeros((self.num_envs, self.game.num_players), np.int64)
        for row in rows:
            games.write_scores(row, scores[row])
            if (action := games.illegal_actions.item(row)) != NO_ACTION:
                self._add_info(info, {"illegal_action": action}, row)
        return info | {"scores": scores, "_scores": games.terminated | games.truncated}

    def _masked_rows(self, reset_mask: Any) -> Array:
        mask = np.asarray(reset_mask)
        if mask.dtype != np.bool_ or mask.shape != (self.num_envs,):
            raise ValueError(
                f"options['reset_mask'] must be {self.num_envs} booleans, not {mask.dtype} of shape {mask.shape}"
            )
        self._games.check_ready()
        return mask.nonzero()[0]

    def _of_rows(self, values: Any, name: str, rows: Array) -> list[Any]:
        listed = checks.items(values, name, self.num_envs, self.num_envs)
        return [listed[row] for row in rows]

    def _observations(self) -> Any:
        if self.render_mode == "human":
            self.render()
        return self._games.observations(self._games.rows)

    def _info(self) -> Info:
        # Gymnasium pairs each key with one that says which rows have it.
        return {
            "action_mask": self.action_masks(),
            "_action_mask": self._everywhere.copy(),
            "seat": self._games.seats.copy(),
            "_seat": self._everywhere.copy(),
        }
