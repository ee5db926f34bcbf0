"""An agent that does without some moves, to measure what they are worth."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from paleogym.agents.loading import AgentSpec, is_our_class, load
from paleogym.agents.scripted import ScriptedAgent
from paleogym.core.agent import BatchAgent, Policy
from paleogym.core.batch import Batch
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.jit.structs import Array
from paleogym.util import checks

MAX_PATTERNS = 1000
_ONLY_ROW = np.zeros(1, np.int64)


class RestrictedAgent(BatchAgent):
    """Shows another agent fewer legal actions. `allowed` has a flag for each action."""

    def __init__(self, name: str, free: BatchAgent, allowed: Array) -> None:
        super().__init__(name, free.game, 0)
        self.free = free
        self.played_by = free.played_by
        self._allowed = np.packbits(np.pad(allowed, (0, -len(allowed) % 64)), bitorder="little").view("<i8")

    @contextmanager
    def _narrowed(self, slots: Array, rows: Array) -> Iterator[None]:
        legal = slots["legal"][rows]
        rest = legal & self._allowed
        slots["legal"][rows] = np.where(rest.any(axis=1, keepdims=True), rest, legal)
        try:
            yield
        finally:
            slots["legal"][rows] = legal

    def _check_kept(self, slots: Array, rows: Array, actions: Array) -> None:
        ignored = slots["legal"][rows, actions >> 6] >> (actions & 63) & 1 == 0
        if ignored.any():
            action = self.game.action_name(actions[ignored].item(0))
            raise ValueError(f"{self.free.name} cannot be restricted: it has no other way to play than {action!r}")

    def _act(self, state: State) -> int:
        seen = state.copy(record=False)
        with self._narrowed(seen.internal.slots, _ONLY_ROW):
            action = self.free.act(seen)
            self._check_kept(seen.internal.slots, _ONLY_ROW, np.array([action]))
        return action

    def act_rows(self, batch: Batch, where: Array, actions: Array) -> None:
        rows = where.nonzero()[0]
        with self._narrowed(batch.internal.slots, rows):
            self.free.act_rows(batch, where, actions)
            self._check_kept(batch.internal.slots, rows, actions[rows])

    def policy_rows(self, slots: Array, rows: Array, threads: int) -> Policy | None:
        with self._narrowed(slots, rows):
            return self.free.policy_rows(slots, rows, threads)

    def reseed(self, seed: int | None) -> None:
        self.free.reseed(seed)

    def begin(self, rows: Array, seats: Array, keys: Array) -> None:
        self.free.begin(rows, seats, keys)


class Restriction(AgentSpec):
    """What `restricted` returns."""

    def __init__(self, agent: Any, never: Sequence[str]) -> None:
        self._agent_given = agent
        self._never = never
        super().__init__(self._name_with(getattr(agent, "name", agent)))

    def _name_with(self, name: Any) -> str:
        return f"{name} without {', '.join(self._never)}"

    def for_game(self, game: Game, seed: int | None, origin: Any = None) -> BatchAgent:
        allowed = np.ones(game.num_actions, np.bool_)
        for pattern in self._never:
            allowed[_actions_matching(pattern, game)] = False
        given = self._agent_given
        if isinstance(given, AgentSpec):
            free = given.for_game(game, seed, origin)
        else:
            free = load(copy.deepcopy(given) if isinstance(given, BatchAgent) else given, game, seed)
        if isinstance(free, ScriptedAgent) or not is_our_class(type(free)):
            raise ValueError(f"{free.name} is a bot, which lists the legal actions itself: restrict it in its own code")
        return RestrictedAgent(self._name_with(free.name), free, allowed)


def _actions_matching(pattern: str, game: Game) -> list[int]:
    names = game.internal.action_names
    wanted = checks.plain(pattern).replace("[", "[[]").replace("?", "[?]")  # only * is special
    found = [action for action, name in enumerate(names) if fnmatchcase(checks.plain(name), wanted)]
    if not found:
        raise ValueError(f"{game.name} has no action {checks.show(pattern)}{checks.suggestion(pattern, names)}")
    return found


def restricted(agent: Any, never: str | Sequence[str]) -> Restriction:
    """An agent that plays another's best move among those that are left. It is accepted wherever an agent is.

    Args:
        agent: A built-in agent or a network, as for `load`. It does not plan for the restriction: its search and its
            values still count on all moves later in the game.
        never: The names of actions, in which `*` stands for any text, as in `"place * river"`. One is played only where
            nothing else is legal.
    """
    patterns = checks.items([never] if isinstance(never, str) else never, "never", 1, MAX_PATTERNS)
    if not all(isinstance(pattern, str) for pattern in patterns):
        raise ValueError(f"never must list the names of actions, not {checks.show(never)}")
    return Restriction(agent, patterns)
