"""PettingZoo's turn-by-turn interface."""

from typing import Any

import numpy as np
from pettingzoo import AECEnv

from paleogym.adapters import common
from paleogym.adapters.table import Table
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.util.errors import IllegalAction


class TurnEnv(Table, AECEnv):
    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._deal(seed)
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
        self._check_dealt()
        return super().agent_iter(max_iter)

    def last(self, observe: bool = True) -> Any:
        self._check_dealt()
        return super().last(observe)

    def observe(self, agent: str) -> dict[str, Array]:
        state, seat = self._state, self._seat(agent)
        mask = state.internal.mask() if seat == self._player else np.zeros(self.game.num_actions, np.int8)
        return {"observation": state.internal.encoded(seat), "action_mask": mask}

    def step(self, action: int | str | None) -> None:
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
        refusal = self._state.internal.refusal(action)
        if not self._forfeits:
            raise refusal
        offender = self.agent_selection
        self._reward(common.forfeit(self._state, [self._player], refusal))
        self._end(True)
        self.infos[offender]["illegal_action"] = action

    def _end(self, terminated: bool) -> None:
        self._player = -1
        self.terminations = dict.fromkeys(self.agents, terminated)
        self.truncations = dict.fromkeys(self.agents, not terminated)
        self.infos = {agent: {"scores": self._state.scores()} for agent in self.agents}
        self.agent_selection = self.agents[0]


def env(game: str | Game, *, illegal: str = "forfeit", render_mode: str | None = None, **options: Any) -> TurnEnv:
    """A PettingZoo AEC environment. Further keywords go to `paleogym.load`."""
    return TurnEnv(game, illegal, render_mode, options)
