"""An agent that shows the network how to play."""

import copy
from collections.abc import Sequence

import numpy as np

from paleogym import agents
from paleogym.agents.compiled import CompiledAgent
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.training.learner import names_code
from paleogym.util import checks
from paleogym.util.threads import share_rows


def built_in_agent(agent: str | BatchAgent, role: str, game: Game) -> CompiledAgent:
    """A teacher or an opponent plays inside the kernels. A name of code is refused before that can run."""
    loaded = agent if isinstance(agent, BatchAgent) or names_code(agent) else agents.load(agent, game, 0)
    if not isinstance(loaded, CompiledAgent):
        name = agent if isinstance(agent, str) else agent.name
        raise ValueError(f"{role} must be a built-in agent or network, and {checks.show(name)} is not")
    return loaded


class Teacher:
    """It teaches at the tables that have the run's own options, since it may know no others."""

    def __init__(self, name: str, tables: Sequence[Game], numbers: Array, threads: int) -> None:
        """`numbers` has each game's table."""
        self._classes: list[list[tuple[CompiledAgent, Array]]] = [[] for _ in range(threads)]
        for number, table in enumerate(tables):
            if table.options != tables[0].options:
                continue
            agent = built_in_agent(name, "a teacher", table)
            shares = np.array_split(np.flatnonzero(numbers == number), threads)
            for classes, rows in zip(self._classes, shares, strict=True):
                classes.append((copy.deepcopy(agent), rows))

    def write_policies(self, slots: Array, key: int, policies: Array) -> None:
        def teach(part: slice) -> None:
            for agent, rows in self._classes[part.start]:
                agent.reseed(key ^ part.start)
                policies[rows] = _policies_of(agent, slots[rows])

        share_rows(teach, len(self._classes), len(self._classes))


def _policies_of(agent: CompiledAgent, slots: Array) -> Array:
    """An agent without probabilities is sure of its move."""
    policy = agent.policy_rows(slots, np.arange(len(slots)), 1)
    if policy is None:
        return agent.act_slots(slots)[:, None] == np.arange(agent.game.num_actions)
    return policy.probabilities
