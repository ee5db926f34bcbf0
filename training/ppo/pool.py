"""Opponents for PPO other than its present self: named agents, and its own past networks."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from paleogym import agents
from paleogym.agents.networks.checkpoints import Checkpoint
from paleogym.agents.networks.mlp import NetworkAgent
from paleogym.core.agent import BatchAgent
from paleogym.core.batch import Batch
from paleogym.jit.structs import Array


class Pool:
    """In the first rows of a batch the learner has one seat, and one member of the pool has the others."""

    def __init__(self, batch: Batch, names: Sequence[Any], past_selves: int, share: float, seed: int) -> None:
        self.batch, self.random = batch, np.random.default_rng(seed)
        self.named = [agents.load(name, batch.game, seed) for name in names]
        self.past: deque[BatchAgent] = deque(maxlen=past_selves)
        self.rows = round(share * batch.size) if names or past_selves else 0
        self.seats, self.members = np.zeros((2, batch.size), np.int64)
        self.members[:] = -1

    def remember(self, tensors: dict[str, Array]) -> None:
        """Add a past self in place of the oldest."""
        self.past.append(NetworkAgent("past self", self.batch.game, 0, Checkpoint(Path("past self"), {}, tensors)))

    def deal(self, starting: Array) -> None:
        """Draw a seat and an opponent for each game that starts."""
        rows, members = starting[: self.rows].nonzero()[0], len(self.named) + len(self.past)
        players = self.batch.game.num_players
        if len(rows) and members:
            self.seats[rows] = self.random.integers(players, size=len(rows))
            self.members[rows] = self.random.integers(members, size=len(rows))
            for index, member in enumerate(self.named):  # a network keeps nothing from game to game
                theirs = rows[self.members[rows] == index]
                seats = ((1 << players) - 1) ^ (1 << self.seats[theirs])
                member.begin(theirs, seats, self.random.integers(1 << 63, size=len(theirs), dtype=np.uint64))

    def move(self, actions: Array) -> Array:
        """Put in the opponents' actions; return the rows where the learner's stand."""
        theirs = (self.members >= 0) & (self.batch.latest.player != self.seats)
        for index, member in enumerate(self.named + list(self.past)):
            if (where := theirs & (self.members == index)).any():
                actions[where] = member.act_batch(self.batch, where)[where]
        return ~theirs
