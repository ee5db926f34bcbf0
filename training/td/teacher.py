"""An agent that shows a new network how to play."""

import copy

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
    """It teaches the first games of a `SelfPlay`, which are those of the run's own table."""

    def __init__(self, name: str, game: Game, games: int, threads: int) -> None:
        agent = built_in_agent(name, "a teacher", game)
        self._rows = np.array_split(np.arange(games), max(min(threads, games), 1))
        self._agents = [copy.deepcopy(agent) for _ in self._rows]

    def write_actions(self, slots: Array, key: int, actions: Array) -> None:
        def teach(part: slice) -> None:
            agent = self._agents[part.start]
            agent.reseed(key ^ part.start)
            rows = self._rows[part.start]
            actions[rows] = agent.act_slots(slots[rows])

        share_rows(teach, len(self._agents), len(self._agents))
