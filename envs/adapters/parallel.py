"""PettingZoo's interface in which all agents act at once."""

from collections.abc import Mapping
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from pettingzoo import ParallelEnv

from paleogym.adapters import kernels
from paleogym.adapters.table import Table
from paleogym.core import engine
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.jit.kernels import bind
from paleogym.jit.structs import Array
from paleogym.util import checks
from paleogym.util.errors import IllegalAction

Observations = dict[str, dict[str, Array]]
Infos = dict[str, dict[str, Any]]
Results = tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]


@cache
def _members(seats: int) -> tuple[int, ...]:
    return tuple(seat for seat in range(seats.bit_length()) if seats >> seat & 1)


class SimultaneousEnv(Table, ParallelEnv):
    """One game as a PettingZoo parallel environment, made by `paleogym.parallel_env`.

    A seat with no decision has only `wait` in its mask, and its action is ignored or may be left out. At the game's end
    every `info` has `scores`, and an offender's has `illegal_action`.
    """

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observations, Infos]:
        """Start a game. `options={"state": state}` starts from a copy of that `State`, with its dice to come."""
        self._deal(seed, options)
        self._legal = np.zeros((self.game.num_players, self._state.internal.legal.shape[1]), np.int64)
        self._no_rewards, self._no_flags = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, False)
        return self._look(self._state), {agent: {} for agent in self.agents}

    def step(self, actions: Mapping[str, int | str]) -> Results:
        """Play the action of each agent that has a decision, given by its id or its name."""
        state = self._state
        chosen, offenders = self._chosen(state, actions)
        if offenders:
            if not self._illegal.forfeit:
                raise state.internal.refusal(chosen[offenders[0]], seat=offenders[0])
            results = self._end(self._illegal.returns(state, offenders), True)
            for seat in offenders:
                results[-1][self.possible_agents[seat]]["illegal_action"] = chosen[seat]
            return results
        own = state.internal
        for action in chosen.values():
            if not own.allows(action):  # an earlier seat's move has ruled it out
                raise own.refusal(action)
            self._advance(own.slots, own.game.configs, action, True, True)
        if own.player < 0:
            return self._end(state.returns(), state.terminated)
        rewards = self._no_rewards.copy() if self.game.reward == "win" else self._pay(state.returns())
        return (
            self._look(state),
            rewards,
            self._no_flags.copy(),
            self._no_flags.copy(),
            {agent: {} for agent in rewards},
        )

    def _end(self, returns: list[float], terminated: bool) -> Results:
        state, agents, self.agents = self._state, self.agents, []
        flags = dict.fromkeys(agents, terminated), dict.fromkeys(agents, not terminated)
        return self._look(state), self._pay(returns), *flags, {agent: {"scores": state.scores()} for agent in agents}

    def _chosen(self, state: State, actions: Mapping[str, int | str]) -> tuple[dict[int, int], list[int]]:
        """The action id of each seat that has a decision, in seat order, and the seats whose action is illegal."""
        if not self.agents:
            raise IllegalAction("the game is over: call reset()")
        if type(actions) is not dict and not isinstance(actions, Mapping):  # the first test is much quicker
            raise IllegalAction(f"actions must be a dictionary by agent, not {checks.show(actions)}")
        for agent in actions:
            if agent not in self._seats:
                self._seat(agent)
        chosen, offenders = {}, []
        for seat in _members(self._deciding):
            action = chosen[seat] = state.internal.action(actions.get(self.possible_agents[seat]), seat)
            if not self._legal.item(seat, action >> 6) >> (action & 63) & 1:
                offenders.append(seat)
        return chosen, offenders

    def _look(self, state: State) -> Observations:
        if self.render_mode == "human":
            self.render()
        game = self.game
        observations = np.empty((game.num_players, game.encoded_size), np.float32)
        masks = np.empty((game.num_players, game.num_actions), np.int8)
        self._deciding = self._show_every_seat(
            state.internal.slots, bool(self.agents), self._legal, observations, masks
        )
        return {
            agent: {"observation": observations[seat], "action_mask": masks[seat]}
            for agent, seat in self._seats.items()
        }

    # Bound kernels skip Numba's check of their arguments' types, which takes longer than a move.

    @cached_property
    def _advance(self) -> partial[None]:
        game = self.game.internal
        return bind(engine.advance_one, (), np.empty(0, game.slot_dtype), game.configs, 0, True, True)

    @cached_property
    def _show_every_seat(self) -> partial[int]:
        game = self.game.internal
        encoding = game.encoding.runs, game.encoding.scale, np.empty(len(game.encoding.names), np.uint8)
        outputs = (np.empty((0, 0), kind) for kind in (np.int64, np.float32, np.int8))
        fixed = game.configs, *encoding, game.wait
        return bind(kernels.show_every_seat, fixed, np.empty(0, game.slot_dtype), True, *outputs)

    def __getstate__(self) -> dict[str, Any]:
        """A copy binds the kernels anew."""
        return {name: value for name, value in vars(self).items() if not isinstance(value, partial)}


def parallel_env(
    game: str | Game, *, illegal: str = "forfeit", render_mode: str | None = None, **options: Any
) -> SimultaneousEnv:
    """Make a PettingZoo parallel environment. The arguments are those of `paleogym.env`."""
    return SimultaneousEnv(game, illegal, render_mode, options)
