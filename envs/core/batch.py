"""`Batch`: many games stepped at once. The fast path."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from paleogym.core import rows
from paleogym.core.internal.batch import MAX_SIZE, BatchInternal, Step
from paleogym.core.lookahead import Afterstates
from paleogym.core.records import AnyGame
from paleogym.core.state import State
from paleogym.jit.structs import Array, copy_records
from paleogym.util import checks

__all__ = ["MAX_SIZE", "Afterstates", "Batch", "Step"]


class Batch:
    """Many games that are stepped together, one in each row. Made by `Game.batch`, it is the fastest interface.

    Row i plays the same games whatever the size and the number of threads. Threads are safe across `fork`.

    A game restarts in the step that ends it, so that step's observation belongs to the next game. With
    `autoreset=False` the finished game stays, with `player` -1 and an empty mask, and stepping it is illegal.

    Attributes:
        game: The `Game` that is being played.
        size: The number of rows, which is also `len(batch)`.
        latest: The `Step` that `step`, `reset` and `set` return. Each of those calls overwrites its arrays.
    """

    def __init__(self, game: AnyGame, internal: BatchInternal) -> None:
        self.game = game
        self.internal = internal
        self.size = self.internal.size
        self.latest = self.internal.latest

    def __len__(self) -> int:
        return self.size

    def reset(self, seed: int | None = None) -> Step:
        """Start each row's next game or, with a seed, the first games of a new batch with that seed."""
        return self.internal.reset(seed)

    def step(self, actions: Any, where: Any = None) -> Step:
        """Play one action in each game.

        Args:
            actions: An action id for every row.
            where: Step only these rows, given as booleans or as row numbers. The others' actions are ignored.

        Raises:
            IllegalAction: An action is not legal. No game has changed.
        """
        own = self.internal
        chosen = own.everywhere if where is None else own.where(where)
        ids = actions if own.is_plain(actions) else own.ids(actions, chosen)
        if own.threads > 1:
            if not own.crew.step(ids, chosen):
                own.legal(ids, chosen)  # which names the row
        elif (row := own.step_rows(ids, chosen)) >= 0:
            raise own.state(row).refusal(ids[row], f" in row {row}")
        own.untouched = False
        return self.latest

    def random_actions(self) -> Array:
        """A new array with a uniformly random legal action for each row (`wait` for a finished game)."""
        if self.internal.threads > 1:
            return self.internal.crew.random_actions()
        actions = np.empty(self.size, np.int64)
        self.internal.random_rows(actions)
        return actions

    def observe(self, seats: Any, final: bool = False) -> Array:
        """A new array of observations, from one seat or from a seat for each row.

        With `final`, a row that restarted in the last step shows the end of its previous game.
        """
        given = np.asarray(seats)
        if given.shape not in ((), (self.size,)) or given.dtype.kind not in "iu":
            raise ValueError(f"seats must be one seat or {self.size} of them, not {checks.show(seats)}")
        self.game.internal.seat(given.min())
        self.game.internal.seat(given.max())
        slots = self.internal.slots
        if final:
            slots = copy_records(slots)
            restarted = self.internal.lanes["restarted"] != 0
            _as_bytes(slots)[restarted] = _as_bytes(self.internal.finals)[restarted]
        out = np.zeros(self.latest.observation.shape, np.uint8)
        rows.observe_rows(slots, self.game.internal.configs, np.full(self.size, given, np.int64), out)
        return out

    def take(self, rows: Any, *, seeds: Any = None, resample: bool = True) -> "Batch":
        """A new batch of copies to look ahead in, with this one's `threads` and `autoreset`. This one is unchanged.

        Args:
            rows: The row that each copy is made of. Rows may repeat. Booleans select rows.
            seeds: A seed for each copy. Copies of a row that have equal seeds are in the same world, which is that of
                `State.resample`. By default every copy of every call gets another, from this batch's seed.
            resample: Draw afresh each copy's dice, and whatever its seat to move cannot know. With False the copies are
                exact, so they show the real secrets and roll the real dice.
        """
        numbers = self.internal.row_numbers(rows).astype(np.int64)
        checks.integer(len(numbers), "the number of rows to take", 1, MAX_SIZE)
        if not checks.boolean(resample, "resample") and seeds is not None:
            raise ValueError("exact copies take no seeds: leave out seeds or resample=False")
        return Batch(self.game, self.internal.take(numbers, _checked_seeds(seeds, len(numbers), "copy"), resample))

    def afterstates(self, *, seeds: Any = None) -> Afterstates:
        """Try every legal action of every row, and stop before any dice. The batch is unchanged.

        Moves that are forced after the action are played too. All of a row's actions are tried in one world, in which
        whatever its mover cannot know is drawn afresh. A finished game has no entries.

        Args:
            seeds: A seed for each row's world. By default it is a hash of what the mover sees.
        """
        return self.internal.afterstates(_checked_seeds(seeds, self.size, "row"))

    def get(self, row: int, final: bool = False) -> State:
        """A copy of one game. With `final`, the one that ended in the last step, if the row restarted."""
        row = checks.integer(row, "row", 0, self.size - 1)
        slots = self.internal.finals if final and self.internal.lanes["restarted"][row] else self.internal.slots
        return State(self.game, copy_records(slots[row : row + 1]))

    def set(self, rows: Any, states: State | Sequence[State]) -> Step:
        """Copy states, with their dice, into rows. A single state goes into all the rows given."""
        numbers = self.internal.row_numbers(rows)
        listed = [states] if isinstance(states, State) else states
        if not isinstance(listed, Sequence) or not all(isinstance(state, State) for state in listed):
            raise ValueError(f"states must be a State or a list of them, not {checks.show(states)}")
        if not isinstance(states, State) and len(listed) != len(numbers):
            raise ValueError(f"{len(listed)} states were given for {len(numbers)} rows")
        ready = np.zeros(len(listed), self.internal.slots.dtype)
        for index, state in enumerate(listed):
            self.game.internal.check_same(state.game, "the state")
            settled = state.copy(manual_chance=False, auto_forced=True, record=False)
            if settled.internal.over and self.internal.autoreset:
                raise ValueError("a finished game can be set only in a batch with autoreset=False")
            _as_bytes(ready)[index] = _as_bytes(settled.internal.slots)
        _as_bytes(self.internal.slots)[numbers] = _as_bytes(ready)
        self.internal.paid[numbers] = self.internal.returns()[numbers]
        self.internal.refresh(self.internal.where(numbers))
        return self.latest


def _checked_seeds(seeds: Any, count: int, owner: str) -> Array | None:
    if seeds is None:
        return None
    # NumPy would make floats of a list in which only some numbers fit in 63 bits.
    given = np.asarray(seeds, object if isinstance(seeds, list | tuple) else None)
    if given.shape != (count,):
        raise ValueError(f"seeds must have one seed for each {owner}, so {count} of them, not {checks.show(seeds)}")
    for seed in [given.min()] if given.dtype.kind in "iu" else given.tolist():
        checks.integer(seed, "seed", 0, checks.MAX_SEED)
    return given.astype(np.uint64)


def _as_bytes(slots: Array) -> Array:
    return slots.view(np.uint8).reshape(len(slots), slots.itemsize)
