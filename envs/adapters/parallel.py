"""PettingZoo's interface in which all agents act at once."""

from collections.abc import Mapping
from typing import Any

from pettingzoo import ParallelEnv

from paleogym.adapters import common
from paleogym.adapters.table import Table
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.util import checks
from paleogym.util.errors import IllegalAction

Observations = dict[str, dict[str, Array]]
Infos = dict[str, dict[str, Any]]


class SimultaneousEnv(Table, ParallelEnv):
    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observations, Infos]:
        self._deal(seed)
        self._show()
        return self._look(), {agent: {} for agent in self.agents}

    def step(
        self, actions: Mapping[str, int | str]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        state, agents = self._state, self.possible_agents
        chosen = self._chosen(actions)
        offenders = [seat for seat, action in chosen.items() if not self._masks[seat][action]]
        if offenders:
            refusal = state.internal.refusal(chosen[offenders[0]], seat=offenders[0])
            if not self._forfeits:
                raise refusal
            returns = common.forfeit(state, offenders, refusal)
        else:
            for action in chosen.values():
                state.step(action)
            returns = state.returns()
        terminated, truncated = bool(offenders) or state.terminated, state.truncated
        infos: Infos = {agent: {"scores": state.scores()} if terminated or truncated else {} for agent in agents}
        for seat in offenders:
            infos[agents[seat]]["illegal_action"] = chosen[seat]
        if terminated or truncated:
            self.agents = []
        self._show()
        return (
            self._look(),
            self._pay(returns),
            dict.fromkeys(agents, terminated),
            dict.fromkeys(agents, truncated),
            infos,
        )

    def _chosen(self, actions: Mapping[str, int | str]) -> dict[int, int]:
        """The action id of each seat that has a decision, in the order that the engine asks them."""
        if not self.agents:
            raise IllegalAction("the game is over: call reset()")
        if not isinstance(actions, Mapping):
            raise IllegalAction(f"actions must be a dictionary by agent, not {checks.show(actions)}")
        for agent in actions:
            self._seat(agent)
        return {
            seat: self._state.internal.action(actions.get(self.possible_agents[seat]), seat) for seat in self._masks
        }

    def _look(self) -> Observations:
        state = self._state
        masks = {seat: state.internal.mask(seat) for seat in state.internal.acting()} if self.agents else {}
        # A seat with one legal action has no decision: the engine plays it when its place comes.
        self._masks = {seat: mask for seat, mask in masks.items() if mask.sum() > 1}
        return {
            agent: {
                "observation": state.internal.encoded(seat),
                "action_mask": self._masks[seat].copy() if seat in self._masks else common.wait_mask(self.game),
            }
            for agent, seat in self._seats.items()
        }


def parallel_env(
    game: str | Game, *, illegal: str = "forfeit", render_mode: str | None = None, **options: Any
) -> SimultaneousEnv:
    """A PettingZoo parallel environment. Further keywords go to `paleogym.load`."""
    return SimultaneousEnv(game, illegal, render_mode, options)
