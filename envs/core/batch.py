"""`Batch`: many games stepped at once. The fast path."""

import copy
from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numba
import numpy as np

from paleogym.core import rows
from paleogym.core.chance import branches
from paleogym.core.contract import PLAYING, TERMINATED, TRUNCATED
from paleogym.core.encoding import WrittenWhole
from paleogym.core.internal import HasInternal
from paleogym.core.rows import Lane
from paleogym.core.state import State
from paleogym.jit.structs import Array, copy_records
from paleogym.util import checks
from paleogym.util.errors import IllegalAction
from paleogym.util.threads import MAX_THREADS, share_rows

if TYPE_CHECKING:
    from paleogym.core.game import Game

MAX_SIZE = 1 << 22
_INT64 = np.dtype(np.int64)
_ROWS_WORTH_A_THREAD = 1024  # handing work over costs about as much as stepping this many games


class Step(NamedTuple):
    """The buffers of a batch. Every call overwrites them: copy what you keep."""

    observation: Array  # (N, bytes) uint8, of the seat to move
    mask: Array  # (N, actions) bool
    player: Array  # (N,) int64; -1 in a finished game that does not restart
    reward: Array  # (N, players) float32
    terminated: Array  # (N,) bool
    truncated: Array  # (N,) bool
    final_scores: Array  # (N, players) int32; 0 unless the game has ended


class Batch(HasInternal):
    """Made by `Game.batch`. Row i plays the same games whatever the size and the number of threads."""

    def __init__(self, game: "Game", size: int, seed: int | None, threads: int, autoreset: bool) -> None:
        self.game = game
        self.size = size = checks.integer(size, "batch size", 1, MAX_SIZE)
        threads = checks.integer(threads, "threads", 1, MAX_THREADS)
        self._threads = max(1, min(threads, size // _ROWS_WORTH_A_THREAD))
        self._autoreset = checks.boolean(autoreset, "autoreset")
        self._needs_zeros = not issubclass(game._rules.observation, WrittenWhole)
        seed = checks.seed(seed)
        self._slots = np.zeros(size, game._slot_dtype)
        self._finals = np.zeros(size, game._slot_dtype)
        self._lanes = np.zeros(size, Lane.dtype)
        self._paid = np.zeros((size, game.num_players), np.float32)
        self._everywhere = np.ones(size, np.bool_)
        self.latest = Step(
            observation=np.zeros((size, len(game.observation_names)), np.uint8),
            mask=np.zeros((size, game.num_actions), np.bool_),
            player=np.zeros(size, np.int64),
            reward=np.zeros((size, game.num_players), np.float32),
            terminated=np.zeros(size, np.bool_),
            truncated=np.zeros(size, np.bool_),
            final_scores=np.zeros((size, game.num_players), np.int32),
        )
        self.reset(seed)
        self._untouched = True

    _untouched = False  # the first games are dealt on construction, and the first reset() keeps them

    def __len__(self) -> int:
        return self.size

    def __getstate__(self) -> dict[str, Any]:
        """A copy binds the kernels to its own buffers."""
        return {name: value for name, value in vars(self).items() if not isinstance(value, partial)}

    def __deepcopy__(self, memo: dict[int, Any]) -> "Batch":
        memo |= {id(records): copy_records(records) for records in (self._slots, self._finals)}
        twin = copy.copy(self)
        vars(twin).update(copy.deepcopy(vars(twin), memo))
        return twin

    def reset(self, seed: int | None = None) -> Step:
        """Start each row's next game or, with a seed, the first games of a new batch with that seed."""
        if seed is not None:
            self._rekey(branches(checks.seed(seed), np.arange(self.size)))
        if seed is not None or not self._untouched:
            self._deal(self._everywhere)
        self._refresh(self._everywhere)
        return self.latest

    def step(self, actions: Any, where: Any = None) -> Step:
        """Play one action in each game, or only in the rows that `where` gives, as booleans or numbers.

        `actions` always has an entry for every row. If any that counts is illegal, no game changes.
        """
        chosen = self._everywhere if where is None else self._where(where)
        ids = actions if self._is_plain(actions) else self._ids(actions, chosen)
        if self._threads > 1:
            self._legal(ids, chosen)  # each thread would check only its own rows
            entry, (configs, autoreset, needs_zeros, *by_row) = self._step_rows.func, self._step_rows.args
            share_rows(
                lambda part: entry(configs, autoreset, needs_zeros, *(array[part] for array in (*by_row, ids, chosen))),
                self.size,
                self._threads,
            )
        elif (row := self._step_rows(ids, chosen)) >= 0:
            raise self.get(row)._refusal(ids[row], f" in row {row}")
        self._untouched = False
        return self.latest

    def random_actions(self) -> Array:
        """A new array with a uniformly random legal action for each row (`wait` for a finished game)."""
        actions = np.empty(self.size, np.int64)
        self._random_rows(actions)
        return actions

    def observe(self, seats: Any, final: bool = False) -> Array:
        """A new array of observations, from one seat or from a seat for each row.

        With `final`, a row that restarted in the last step shows the end of its previous game.
        """
        given = np.asarray(seats)
        if given.shape not in ((), (self.size,)) or given.dtype.kind not in "iu":
            raise ValueError(f"seats must be one seat or {self.size} of them, not {checks.show(seats)}")
        self.game._seat(given.min())
        self.game._seat(given.max())
        slots = self._slots
        if final:
            slots = copy_records(slots)
            restarted = self._lanes["restarted"] != 0
            _as_bytes(slots)[restarted] = _as_bytes(self._finals)[restarted]
        out = np.zeros(self.latest.observation.shape, np.uint8)
        rows.observe_rows(slots, self.game._configs, np.full(self.size, given, np.int64), out)
        return out

    def get(self, row: int, final: bool = False) -> State:
        """A copy of one game. With `final`, the one that ended in the last step, if the row restarted."""
        row = checks.integer(row, "row", 0, self.size - 1)
        slots = self._finals if final and self._lanes["restarted"][row] else self._slots
        return State(self.game, copy_records(slots[row : row + 1]))

    def set(self, rows: Any, states: State | Sequence[State]) -> Step:
        """Copy states, with their dice, into rows. A single state goes into all the rows given."""
        numbers = self._row_numbers(rows)
        listed = [states] if isinstance(states, State) else states
        if not isinstance(listed, Sequence) or not all(isinstance(state, State) for state in listed):
            raise ValueError(f"states must be a State or a list of them, not {checks.show(states)}")
        if not isinstance(states, State) and len(listed) != len(numbers):
            raise ValueError(f"{len(listed)} states were given for {len(numbers)} rows")
        ready = np.zeros(len(listed), self._slots.dtype)
        for index, state in enumerate(listed):
            self.game._check_same(state.game, "the state")
            settled = state.copy(manual_chance=False, auto_forced=True, record=False)
            if settled._over and self._autoreset:
                raise ValueError("a finished game can be set only in a batch with autoreset=False")
            _as_bytes(ready)[index] = _as_bytes(settled._slots)
        _as_bytes(self._slots)[numbers] = _as_bytes(ready)
        self._paid[numbers] = self._returns()[numbers]
        self._refresh(self._where(numbers))
        return self.latest

    @cached_property
    def _step_rows(self) -> partial[int]:
        fixed = self.game._configs, self._autoreset, self._needs_zeros
        by_row = self._slots, self._lanes, self._finals, self._paid, *self.latest
        return _bind(rows.step_rows, (*fixed, *by_row), np.empty(0, np.int64), self._everywhere)

    @cached_property
    def _random_rows(self) -> partial[None]:
        return _bind(rows.random_rows, (self._slots, self._lanes, self.game._wait), np.empty(0, np.int64))

    def _is_plain(self, actions: Any) -> bool:
        """Whether a kernel can read these actions as they are."""
        return (
            type(actions) is np.ndarray
            and actions.dtype is _INT64
            and actions.shape == (self.size,)
            and actions.flags.carray
        )

    def _row_numbers(self, where: Any) -> Array:
        given = np.atleast_1d(where)
        if given.dtype == np.bool_ and given.shape == (self.size,):
            return given.nonzero()[0]
        if given.shape == (0,):
            return np.zeros(0, np.int64)
        if given.ndim != 1 or given.dtype.kind not in "iu":
            raise ValueError(f"rows must be row numbers or {self.size} booleans, not {checks.show(where)}")
        checks.integer(given.min(), "row", 0, self.size - 1)
        checks.integer(given.max(), "row", 0, self.size - 1)
        return given

    def _where(self, where: Any) -> Array:
        if where is None:
            return self._everywhere
        chosen = np.zeros(self.size, np.bool_)
        chosen[self._row_numbers(where)] = True
        return chosen

    def _ids(self, actions: Any, chosen: Array) -> Array:
        """Actions as an int64 array of the right length; not yet known to be in range."""
        try:
            given = np.asarray(actions)
        except ValueError:
            raise IllegalAction(f"actions must be a flat array, not {checks.show(actions)}") from None
        if given.shape != (self.size,):
            raise IllegalAction(f"actions must have shape ({self.size},), one for each row, not {given.shape}")
        hides_booleans = isinstance(actions, list | tuple) and bool in map(type, actions)
        if not hides_booleans and (given.dtype.kind == "i" or (given.dtype.kind == "u" and given.max() < 2**63)):
            return given.astype(np.int64)
        listed = np.asarray(actions, object)
        for row in chosen.nonzero()[0].tolist():
            if not checks.is_integer(listed[row]) or not 0 <= listed[row] < self.game.num_actions:
                raise self.get(row)._refusal(listed[row], f" in row {row}, where ids must be integers in range")
        return np.where(chosen, listed, 0).astype(np.int64)

    def _legal(self, actions: Any, chosen: Array) -> Array:
        ids = self._ids(actions, chosen)
        row = rows.first_illegal(self._slots, ids, chosen, self.game.num_actions)
        if row >= 0:
            raise self.get(row)._refusal(ids[row], f" in row {row}")
        return ids

    def _refresh(self, where: Array) -> None:
        """Bring the buffers up to date for rows whose games were replaced."""
        self._untouched = False
        self._show(where)
        step, status = self.latest, self._slots["status"][where]
        self._lanes["restarted"][where] = 0
        step.reward[where] = 0
        step.terminated[where] = status == TERMINATED
        step.truncated[where] = status == TRUNCATED
        step.final_scores[where] = self._results()[0][where] * (status != PLAYING)[:, None] if status.any() else 0

    # The one-seat environments and the arena drive a batch through the methods below, which skip the
    # rewards and observations that nobody would read.

    def _rekey(self, keys: Array, where: Array | slice = slice(None)) -> None:
        self._lanes["key"][where] = keys[where]
        self._lanes["dealt"][where] = 0

    def _next_keys(self, rows: Array) -> Array:
        """The keys of the games that these rows will be dealt next."""
        return branches(self._lanes["key"][rows], self._lanes["dealt"][rows])

    def _deal(self, where: Array) -> None:
        rows.deal_rows(self._slots, self.game._configs, self._lanes, where, self._autoreset)
        self._paid[where] = 0

    def _play(self, actions: Any, where: Array) -> None:
        rows.play_rows(self._slots, self.game._configs, self._legal(actions, where), where)

    def _show(self, where: Array) -> None:
        step = self.latest
        rows.show_rows(self._slots, self.game._configs, where, step.observation, step.mask, step.player)

    def _turn_of(self, seats: Array) -> Array:
        """The rows whose player is in that row's set of seats."""
        return (seats << 1) >> (self._slots["player"] + 1) & 1 != 0

    def _masks(self) -> Array:
        masks = np.empty((self.size, self.game.num_actions), np.int8)
        rows.mask_rows(self._slots, masks)
        return masks

    def _returns(self) -> Array:
        returns = np.empty(self._paid.shape)
        rows.returns_rows(self._slots, self.game._configs, returns)
        return returns

    def _results(self) -> tuple[Array, Array]:
        """Each seat's score, and whether it has won."""
        scores, won = np.empty(self._paid.shape, np.int32), np.empty(self._paid.shape, np.bool_)
        rows.results_rows(self._slots, self.game._configs, scores, won)
        return scores, won


def _bind(kernel: Any, first: tuple[Any, ...], *examples: Any) -> partial[Any]:
    """A kernel's machine code, given its first arguments. The rest must have exactly the types of the examples.

    This skips Numba's check of every argument's type, which costs as much as stepping fifty games.
    """
    return partial(kernel.compile(tuple(map(numba.typeof, (*first, *examples)))), *first)


def _as_bytes(slots: Array) -> Array:
    return slots.view(np.uint8).reshape(len(slots), slots.itemsize)
