"""An agent that shows a new network how to play."""

import copy

import numpy as np

from paleogym import agents
from paleogym.agents.compiled import CompiledAgent
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.util.threads import share_rows


class Teacher:
    """It teaches the first games of a `SelfPlay`, which are those of the run's own table."""

    def __init__(self, name: str, game: Game, games: int, threads: int) -> None:
        agent = agents.load(name, game, 0)
        threads = min(threads if isinstance(agent, CompiledAgent) else 1, games)
        self._rows = np.array_split(np.arange(games), threads)
        self._agents = [agent, *(copy.deepcopy(agent) for _ in range(threads - 1))]
        self._batches = [game.batch(len(rows), 0, autoreset=False) for rows in self._rows]

    def write_actions(self, slots: Array, key: int, actions: Array) -> None:
        def teach(part: slice) -> None:
            rows = self._rows[part.start]
            batch = self._batches[part.start]
            agent = self._agents[part.start]
            batch.internal.slots.view(np.uint8)[:] = slots[rows[0] : rows[-1] + 1].view(np.uint8)
            batch.internal.show(batch.internal.everywhere)
            agent.reseed(key ^ part.start)
            actions[rows] = agent.act_batch(batch)

        share_rows(teach, len(self._agents), len(self._agents))
