"""Opponents for PPO other than its present self: named agents, and snapshots of its own network."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from paleogym import agents
from paleogym.core.agent import BatchAgent
from paleogym.core.batch import Batch
from paleogym.jit.structs import Array


class Snapshot:
    """The policy of a network with the weights that it once had."""

    def __init__(self, model: nn.Module, tensors: Mapping[str, Array]) -> None:
        self.model, self.tensors, self.device = model, tensors, next(model.parameters()).device
        shapes = {name: tensor.shape for name, tensor in model.state_dict().items()}
        self.weights = {name: torch.tensor(tensors[name], device=self.device).view(shapes[name]) for name in shapes}

    def __call__(self, observations: Array, masks: Array) -> torch.Tensor:
        inputs = tuple(torch.from_numpy(array).to(self.device) for array in (observations, masks))
        return torch.func.functional_call(self.model, self.weights, inputs, tie_weights=False)[0]


class Pool:
    """In the first rows of a batch the learner has one seat, and one member of the pool has the others."""

    def __init__(self, batch: Batch, names: Sequence[Any], snapshots: int, share: float) -> None:
        self.batch = batch
        self.named = [agents.load(name, batch.game, 0) for name in names]  # `deal` seeds each of their games
        self.past: deque[tuple[Snapshot, BatchAgent]] = deque(maxlen=snapshots)
        self.rows = round(share * batch.size) if names or snapshots else 0
        self.seats, self.members = np.zeros((2, batch.size), np.int64)
        self.members[:] = -1

    def remember(self, model: nn.Module, tensors: Mapping[str, Array]) -> None:
        """Add a snapshot in place of the oldest."""
        snapshot = Snapshot(model, tensors)
        self.past.append((snapshot, agents.load(agents.from_policy(snapshot, "a past self"), self.batch.game, 0)))

    @property
    def snapshots(self) -> list[Mapping[str, Array]]:
        """The weights of the past selves, the oldest first."""
        return [snapshot.tensors for snapshot, _ in self.past]

    def deal(self, starting: Array, random: np.random.Generator) -> None:
        """Draw a seat and an opponent for each game that starts."""
        rows, members = starting[: self.rows].nonzero()[0], len(self.named) + len(self.past)
        if len(rows) and members:
            self.seats[rows] = random.integers(self.batch.game.num_players, size=len(rows))
            self.members[rows] = random.integers(members, size=len(rows))
            self._begin(rows, random.integers(1 << 63, size=len(rows), dtype=np.uint64))

    def _begin(self, rows: Array, keys: Array) -> None:
        for index, member in enumerate(self.named):  # a network keeps nothing from game to game
            theirs = self.members[rows] == index
            seats = ((1 << self.batch.game.num_players) - 1) ^ (1 << self.seats[rows[theirs]])
            member.begin(rows[theirs], seats, keys[theirs])

    def move(self, actions: Array) -> Array:
        """Put in the opponents' actions; return the rows where the learner's stand."""
        theirs = (self.members >= 0) & (self.batch.latest.player != self.seats)
        for index, member in enumerate([*self.named, *(agent for _, agent in self.past)]):
            if (where := theirs & (self.members == index)).any():
                actions[where] = member.act_batch(self.batch, where)[where]
        return ~theirs

    def state(self) -> dict[str, Array]:
        """Who plays where, and the named agents' random streams."""
        state = {"seats": self.seats, "members": self.members}
        for index, member in enumerate(self.named):
            state[f"streams.{index}"] = member.streams_for(self.batch.size)["state"]
        return state

    def restore(self, state: Mapping[str, Array]) -> None:
        """The reverse of `state`."""
        self.seats[:], self.members[:] = state["seats"] % self.batch.game.num_players, state["members"]
        self._begin(np.arange(self.rows), np.zeros(self.rows, np.uint64))
        for index, member in enumerate(self.named):
            member.streams_for(self.batch.size)["state"] = state[f"streams.{index}"]
