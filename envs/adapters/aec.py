"""PettingZoo's turn-by-turn interface."""

from typing import Any

import numpy as np
from pettingzoo import AECEnv

from paleogym.adapters.table import Table
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.util.errors import IllegalAction


class TurnEnv(Table, AECEnv):
    """One game as a PettingZoo AEC environment, made by `paleogym.env`.

    Where seats move at once, it asks them in turn, each unseen by the next. At the game's end every `info` has
    `scores`, and an offender's has `illegal_action`.
    """

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game. `options={"state": state}` starts from a copy of that `State`, with its dice to come."""
        self._deal(seed, options)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._player = self._state.player  # -1 once the game is over or forfeited
        self.agent_selection = self.agents[self._player]
        self._skip_agent_selection = None
        self._show()

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        """Yield the agent to move, until all have left."""
        self._check_dealt()
        return super().agent_iter(max_iter)

    def last(self, observe: bool = True) -> Any:
        """The observation, reward, flags and info of the agent to move."""
        self._check_dealt()
        return super().last(observe)

    def observe(self, agent: str) -> dict[str, Array]:
        """What an agent knows. Its mask is empty unless it is to move."""
        state, seat = self._state, self._seat(agent)
        mask = state.internal.mask() if seat == self._player else np.zeros(self.game.num_actions, np.int8)
        return {"observation": state.internal.encoded(seat), "action_mask": mask}

    def step(self, action: int | str | None) -> None:
        """Play an action, given by its id or its name. Once the game is over, each agent leaves by playing None."""
        state = self._state
        if not self.agents:
            raise IllegalAction("the game is over and every agent has left: call reset()")
        if self._player < 0:
            if action is not None:
                raise IllegalAction(f"illegal action {action}: the game is over, so only None may be played")
            self._was_dead_step(None)
            return
        action = state.internal.action(action)
        if not state.internal.allows(action):
            self._forfeit(action)
            return
        state.internal.advance(action)
        self._player = state.player
        if self._player < 0:
            self._reward(state.returns())
            self._end(state.terminated)
        else:
            if self.game.reward != "win":  # otherwise every reward is 0 until the end
                self._reward(state.returns())
            self.agent_selection = self.agents[self._player]
        self._show()

    def _reward(self, returns: list[float]) -> None:
        self._cumulative_rewards[self.agent_selection] = 0.0
        self.rewards = self._pay(returns)
        self._accumulate_rewards()

    def _forfeit(self, action: int) -> None:
        if not self._illegal.forfeit:
            raise self._state.internal.refusal(action)
        offender = self.agent_selection
        self._reward(self._illegal.returns(self._state, [self._player]))
        self._end(True)
        self.infos[offender]["illegal_action"] = action

    def _end(self, terminated: bool) -> None:
        self._player = -1
        self.terminations = dict.fromkeys(self.agents, terminated)
        self.truncations = dict.fromkeys(self.agents, not terminated)
        self.infos = {agent: {"scores": self._state.scores()} for agent in self.agents}
        self.agent_selection = self.agents[0]


def env(game: str | Game, *, illegal: str = "forfeit", render_mode: str | None = None, **options: Any) -> TurnEnv:
    """Make a PettingZoo AEC environment.

    Args:
        game: A name or a `Game`.
        illegal: What an action that the mask forbids does: `"forfeit"` or `"raise"`.
        render_mode: `"ansi"`, `"rgb_array"` or `"human"`, each of which shows what the seat to move knows.
        **options: As for `paleogym.load`, such as `players` and `reward`.
    """
    return TurnEnv(game, illegal, render_mode, options)
