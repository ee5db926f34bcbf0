"""What PettingZoo's two kinds of environment share: one game, with an agent in every seat."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from paleogym.adapters import common, rendering
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.core.rows import MOST_DEALS
from paleogym.core.state import State
from paleogym.jit.structs import Array
from paleogym.pictures.screen import Screen
from paleogym.util import checks


class Table:
    """The members that PettingZoo's two environments share. Agents are `player_0`, `player_1` and so on.

    Attributes:
        game: The `Game` that is being played.
        state_space: The space of `state()`.
    """

    def __init__(self, game: str | Game, illegal: str, render_mode: str | None, options: Mapping[str, Any]) -> None:
        self.game = common.game_from(game, options)
        self._illegal = common.IllegalActions(illegal, common.HOW_TO_MASK_EVERY_SEAT)
        self.render_mode = rendering.checked_mode(render_mode)
        self._screen = Screen()
        self.metadata = {
            "name": f"{self.game.name}_v{self.game.version}",
            **rendering.METADATA,
            "is_parallelizable": False,  # turns are irregular; parallel_env is the parallel form
        }
        self.possible_agents = [f"player_{seat}" for seat in range(self.game.num_players)]
        self.agents: list[str] = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        actions = self.game.num_actions
        self.action_spaces: dict[str, spaces.Space[Any]] = {agent: spaces.Discrete(actions) for agent in self._seats}
        self.observation_spaces = {agent: common.masked_space(self.game) for agent in self._seats}
        self.state_space = common.encoded_space(self.game, self.game.num_players)
        self._next_seed: int | None = None
        self._dealt: State | None = None
        self._paid = [0.0] * self.game.num_players

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """A dictionary of `observation`, as `Game.encode` makes it, and `action_mask`."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """The game's action ids. `step` also takes their names."""
        return self.action_spaces[agent]

    @property
    def game_state(self) -> State:
        """A copy of the game as a `State`, secrets included: for `agent.act`, or to save it."""
        return self._state.copy()

    def state(self) -> Array:
        """Every seat's encoded observation, end to end, for a central critic."""
        return np.concatenate([self._state.internal.encoded(seat) for seat in range(self.game.num_players)])

    def render(self) -> Any:
        """The game as the seat to move knows it."""
        return rendering.render(self.render_mode, self._screen, lambda: (self._state, max(self._state.player, 0)))

    def close(self) -> None:
        """Close the window of `render_mode="human"`."""
        self._screen.close()

    def _show(self) -> None:
        if self.render_mode == "human":
            self.render()

    def _check_dealt(self) -> State:
        if self._dealt is None:
            raise ResetNeeded("call reset() first")
        return self._dealt

    _state = property(_check_dealt)

    def _deal(self, seed: int | None, options: Any) -> None:
        start = common.start_state(self.game, common.reset_options(options).get("state"))
        self._next_seed = checks.seed(self._next_seed if seed is None else seed)
        for _ in range(MOST_DEALS):
            self._dealt = start or self.game.new(self._next_seed)
            self._next_seed = int(branches(self._next_seed, -1)[0])
            if self._dealt.player >= 0:
                break
        else:
            raise RuntimeError(f"{MOST_DEALS} games in a row ended before anybody had a decision")
        self._paid = start.returns() if start else [0.0] * self.game.num_players
        self.agents = self.possible_agents.copy()

    def _seat(self, agent: str) -> int:
        if agent not in self._seats:
            raise ValueError(f"unknown agent {checks.show(agent)}; the agents are {', '.join(self._seats)}")
        return self._seats[agent]

    def _pay(self, returns: list[float]) -> dict[str, float]:
        """Each agent's reward: what its return has grown by."""
        rewards = {agent: returns[seat] - self._paid[seat] for agent, seat in self._seats.items()}
        self._paid = returns
        return rewards
