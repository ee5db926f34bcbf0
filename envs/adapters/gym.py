"""Gymnasium's `Env` for one seat of a game."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from paleogym.adapters import common, rendering
from paleogym.adapters.one_seat import OneSeatGames
from paleogym.core.state import State
from paleogym.jit.structs import Array
from paleogym.util import checks
from paleogym.util.errors import IllegalAction

Info = dict[str, Any]


def seed_for_reset(env: Any, seed: int | None, last_used: np.random.Generator | None) -> int | None:
    """The seed that a reset gives the games, or None if they go on from the last one.

    As in Gymnasium's own environments, the games follow from `np_random`, also if the user has replaced it, and
    `np_random_seed` repeats an unseeded run.
    """
    # Gymnasium's subclasses keep their generator in these two members.
    if seed is not None or env._np_random is None:
        seed = checks.seed(seed)
        env._np_random, env._np_random_seed = gymnasium.utils.seeding.np_random(seed)
        return seed
    return None if env.np_random is last_used else int(env.np_random.integers(2**63))


class SeatEnv(gymnasium.Env[Any, Any]):
    """One game with the learner in one seat. The opponents move inside `step`.

    `info` has `action_mask`, the learner's `seat`, and every seat's `scores`, which include secret points only once
    the game is over. After a forfeit it also has `illegal_action`. An action may be an id or a name.

    Attributes:
        game: The `Game` that is being played.
    """

    metadata = dict(rendering.METADATA)  # noqa: RUF012

    def __init__(
        self, games: OneSeatGames, render_mode: str | None, row: int = 0, space: spaces.Space[Any] | None = None
    ) -> None:
        self.metadata = dict(self.metadata)  # some of Gymnasium's vector envs write into it
        self.render_mode = rendering.checked_mode(render_mode)
        self.game = games.game
        self.observation_space = games.observation_space() if space is None else space
        self.action_space = spaces.Discrete(self.game.num_actions)
        self._games, self._row = games, row
        self._generator: np.random.Generator | None = None

    @property
    def game_state(self) -> State:
        """A copy of the game as a `State`, secrets included: for `agent.act`, or to save it."""
        return self._games.state(self._row)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        """Start an episode.

        Args:
            seed: Fixes this and all later games, the learner's seats and the opponents' choices.
            options: `{"state": state}` starts from a copy of that `State`, with its dice to come. The learner takes
                the seat to move, unless `seat` or `role` rules that out.
        """
        games, row = self._games, self._row
        state = common.start_state(self.game, common.reset_options(options).get("state"))
        if seed is not None or games.size == 1:  # an unseeded row of a vector env follows that env's seed
            seed = seed_for_reset(self, seed, self._generator)
            self._generator = self.np_random
        games.reset(games.rows[row : row + 1], [seed], [state])
        if self.render_mode == "human":
            self.render()
        return games.observation(row), games.info(row)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        """Play the learner's action, and the opponents' moves up to its next decision."""
        games, row = self._games, self._row
        if not games.live[row]:
            games.check_ready()
            raise IllegalAction(f"illegal action {checks.show(action)}: the game is over, so call reset()")
        if type(action) not in (int, np.int64) or not 0 <= action < self.game.num_actions:
            action = self.game_state.internal.action(action)
        ids = np.empty(games.size, np.int64)
        ids[row] = action
        games.step(ids, None if games.size == 1 else games.rows == row)
        if self.render_mode == "human":
            self.render()
        reward, terminated, truncated = games.reward.item(row), games.terminated.item(row), games.truncated.item(row)
        return games.observation(row), reward, terminated, truncated, games.info(row)

    def action_masks(self) -> Array:
        """The legal actions as `int8` flags. Once the game is over, only `wait` is set."""
        return self._games.masks(self._games.rows[self._row : self._row + 1])[0]

    def set_opponents(self, opponents: Any) -> None:
        """Replace the opponents with one agent, or a list of them clockwise from the learner.

        They take over at once, so call `reset` too if a whole game is to be played against them.
        """
        if self._games.size > 1:
            raise ValueError("the rows of a vector env share their opponents, so set them for all rows at once")
        self._games.set_opponents(opponents)

    def render(self) -> Any:
        """The game as the learner knows it."""
        return self._games.render(self.render_mode, self._row)

    def close(self) -> None:
        """Close the window of `render_mode="human"`."""
        self._games.screen.close()


class RowEnvs:
    """The rows of a vector env as single environments, for the methods that reach into its sub-environments."""

    def __init__(self, games: OneSeatGames, render_mode: str | None, space: spaces.Space[Any]) -> None:
        self._games, self._render_mode, self._space = games, render_mode, space
        self._made: dict[int, SeatEnv] = {}

    def __getitem__(self, row: int) -> SeatEnv:
        row = range(self._games.size)[row]
        if row not in self._made:
            self._made[row] = SeatEnv(self._games, self._render_mode, row, self._space)
        return self._made[row]
