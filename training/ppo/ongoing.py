"""A batch whose games in progress can be stored. They are kept as moves, so restoring them checks every one."""

from collections.abc import Mapping

import numpy as np

from paleogym.core.batch import Batch, Step
from paleogym.jit.structs import Array


class OngoingGames:
    """Steps a batch, and remembers the moves of each row's present game.

    Attributes:
        lengths: The number of moves so far in each row's game.
        finished: The lengths of the games that have ended since this list was last cleared.
    """

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.lengths = np.zeros(batch.size, np.int64)
        self.finished: list[int] = []
        self._moves: list[Array] = []  # the last `lengths[row]` of them are that row's game

    def stagger(self, moves: Array) -> None:
        """Play so many random moves in each row, so that no update sees only openings."""
        for left in range(moves.max(), 0, -1):
            self.step(self.batch.random_actions(), moves >= left)
        self.finished.clear()

    def step(self, actions: Array, where: Array | None = None) -> Step:
        """`Batch.step`. A row that has been stepped once must be in every later `where`."""
        step = self.batch.step(actions, where)
        self._moves.append(actions.astype(np.int32))
        self.lengths += 1 if where is None else where
        if (ended := step.terminated | step.truncated).any():
            self.finished += self.lengths[ended].tolist()
            self.lengths[ended] = 0
            del self._moves[: len(self._moves) - self.lengths.max()]
        return step

    def state(self) -> dict[str, Array]:
        """Each row's deal and moves."""
        lanes, moves = self.batch.internal.lanes, np.array(self._moves, np.int32).reshape(-1, self.batch.size)
        return {"keys": lanes["key"], "dealt": lanes["dealt"], "lengths": self.lengths, "moves": moves}

    def restore(self, state: Mapping[str, Array]) -> None:
        """Deal those games again, and replay their moves."""
        own = self.batch.internal
        own.rekey(state["keys"])
        own.lanes["dealt"] = state["dealt"] - 1
        own.deal(own.everywhere)
        own.refresh(own.everywhere)
        self.lengths[:], self._moves = 0, []
        for played, actions in enumerate(state["moves"]):
            self.step(actions, state["lengths"] >= len(state["moves"]) - played)
