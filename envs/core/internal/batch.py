"""The slots and buffers of many games, and the kernels that work on them."""

import copy
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np

from paleogym.core import lookahead, rows
from paleogym.core.chance import branches
from paleogym.core.contract import PLAYING, TERMINATED, TRUNCATED
from paleogym.core.crew import Crew
from paleogym.core.encoding import WrittenWhole
from paleogym.core.engine import NOBODY, room_for_view
from paleogym.core.internal.game import GameInternal
from paleogym.core.internal.state import StateInternal
from paleogym.core.lookahead import Afterstates
from paleogym.core.rows import Lane
from paleogym.jit.structs import Array, copy_records
from paleogym.util import checks
from paleogym.util.errors import IllegalAction
from paleogym.util.threads import MAX_THREADS, share_rows

MAX_SIZE = 1 << 22
_INT64 = np.dtype(np.int64)
_ROWS_WORTH_A_THREAD = 1024  # handing work over costs about as much as stepping this many games


class Step(NamedTuple):
    """What a batch of N games shows. Every call of the batch overwrites these arrays, so copy what you keep.

    Attributes:
        observation: (N, bytes) `uint8`: what the seat to move knows.
        mask: (N, actions) `bool`: its legal actions.
        player: (N,) `int64`: the seat to move, or -1 in a finished game that does not restart.
        reward: (N, players) `float32`. Any seat may be paid on any step.
        terminated: (N,) `bool`: the game has ended by its rules.
        truncated: (N,) `bool`: a limit has cut the game short.
        final_scores: (N, players) `int32`: the scores of a game that has ended, and otherwise 0.
    """

    observation: Array
    mask: Array
    player: Array
    reward: Array
    terminated: Array
    truncated: Array
    final_scores: Array

    def by_seat(self, values: Array) -> Array:
        """Turn values (N, players) for `observation`, which has the mover first, into the order of `reward`."""
        if np.shape(values) != self.reward.shape:
            raise ValueError(f"values must have shape {self.reward.shape}, not {np.shape(values)}")
        return starting_from(-self.player.clip(min=0), np.asarray(values))


def starting_from(first: Array, by_seat: Array) -> Array:
    """Turn the last axis of each row so that its column `first` leads."""
    seats = by_seat.shape[-1]
    return np.take_along_axis(by_seat, (first[..., None] + np.arange(seats)) % seats, axis=-1)


class BatchInternal:
    def __init__(self, game: GameInternal, size: int, seed: int, threads: int, autoreset: bool) -> None:
        """Room for games, which `dealt` or `take` fills."""
        self.game = game
        self.size = size
        self.most_threads = threads
        self.threads = max(1, min(threads, size // _ROWS_WORTH_A_THREAD))
        self.autoreset = autoreset
        self.needs_zeros = not issubclass(game.rules.observation, WrittenWhole)
        self.slots = np.empty(size, game.slot_dtype)
        self.finals = np.zeros(size, game.slot_dtype)
        self.lanes = np.zeros(size, Lane.dtype)
        self.paid = np.zeros((size, game.num_players), np.float32)
        self.everywhere = np.ones(size, np.bool_)
        self.latest = Step(
            observation=np.empty((size, len(game.encoding.names)), np.uint8),
            mask=np.empty((size, game.num_actions), np.bool_),
            player=np.empty(size, np.int64),
            reward=np.zeros((size, game.num_players), np.float32),
            terminated=np.zeros(size, np.bool_),
            truncated=np.zeros(size, np.bool_),
            final_scores=np.zeros((size, game.num_players), np.int32),
        )
        self.untouched = False
        self.seed = seed
        self.takes = 0  # since it was seeded

    @classmethod
    def dealt(cls, game: GameInternal, size: int, seed: int | None, threads: int, autoreset: bool) -> Self:
        """New games, from a user's arguments."""
        size = checks.integer(size, "batch size", 1, MAX_SIZE)
        threads = checks.integer(threads, "threads", 1, MAX_THREADS)
        batch = cls(game, size, checks.seed(seed), threads, checks.boolean(autoreset, "autoreset"))
        batch.reset(batch.seed)
        batch.untouched = True  # the first games are dealt here, and the first reset() keeps them
        return batch

    def __getstate__(self) -> dict[str, Any]:
        """A copy binds the kernels to its own buffers."""
        return {name: value for name, value in vars(self).items() if not isinstance(value, partial | Crew)}

    def __deepcopy__(self, memo: dict[int, Any]) -> "BatchInternal":
        memo |= {id(records): copy_records(records) for records in (self.slots, self.finals)}
        twin = copy.copy(self)
        vars(twin).update(copy.deepcopy(vars(twin), memo))
        return twin

    def reset(self, seed: int | None = None) -> Step:
        if seed is not None:
            self.seed = checks.seed(seed)
            self.takes = 0
            self.rekey(branches(self.seed, np.arange(self.size)))
        if seed is not None or not self.untouched:
            self.deal(self.everywhere)
        self.refresh(self.everywhere)
        return self.latest

    def take(self, numbers: Array, seeds: Array | None, resample: bool) -> "BatchInternal":
        """Copies of these rows. Without seeds, each call draws other worlds."""
        self.takes += 1
        key = branches(self.seed, -self.takes).item()  # the rows' own keys have indices from 0 up
        taken = BatchInternal(self.game, len(numbers), key, self.most_threads, self.autoreset)
        if seeds is None:
            seeds = branches(key, np.arange(taken.size))
        step = taken.latest
        fixed = self.game.configs, self.needs_zeros, resample, (self.slots, self.lanes, self.paid)
        by_row = numbers, seeds, taken.slots, taken.lanes, taken.paid, step.observation, step.mask, step.player
        take_rows = self.game.machine_code(lookahead.take_rows, *fixed, *by_row)
        share_rows(lambda part: take_rows(*fixed, *(array[part] for array in by_row)), taken.size, taken.threads)
        if step.player.min() == NOBODY:
            taken.refresh(step.player == NOBODY)
        return taken

    def afterstates(self, seeds: Array | None) -> Afterstates:
        game = self.game
        size = len(game.encoding.names)
        starts = np.empty(self.size + 1, np.int64)
        lookahead.count_entries(self.slots, starts)
        entries = starts[-1].item()
        ahead = Afterstates(
            row=np.empty(entries, np.int64),
            action=np.empty(entries, np.int64),
            observation=np.empty((entries, size), np.uint8),
            reward=np.zeros((entries, game.num_players), np.float32),
            terminated=np.zeros(entries, np.bool_),
            truncated=np.zeros(entries, np.bool_),
        )
        worlds = np.empty(self.size, np.uint64) if seeds is None else seeds

        def write(part: slice) -> None:
            if seeds is None:
                lookahead.seeds_from_views(self.slots[part], game.configs, *room_for_view(size), worlds[part])
            by_row = self.slots[part], self.paid[part], worlds[part], starts[part]
            spare = np.empty(2, game.slot_dtype)
            lookahead.afterstate_rows(game.configs, self.needs_zeros, part.start, *by_row, spare, ahead)

        share_rows(write, self.size, self.threads)
        return ahead

    def state(self, row: int) -> StateInternal:
        return StateInternal(self.game, copy_records(self.slots[row : row + 1]))

    @cached_property
    def step_rows(self) -> partial[int]:
        fixed = self.game.configs, self.autoreset, self.needs_zeros
        by_row = self.slots, self.lanes, self.finals, self.paid, *self.latest
        entry = self.game.machine_code(rows.step_rows, *fixed, *by_row, self.latest.player, self.everywhere)
        return partial(entry, *fixed, *by_row)

    @cached_property
    def crew(self) -> Crew:
        by_row = self.slots, self.lanes, self.finals, self.paid, *self.latest
        return Crew(self.game, self.threads, self.autoreset, self.needs_zeros, by_row)

    @cached_property
    def random_rows(self) -> partial[None]:
        first = self.slots, self.lanes, self.game.wait
        return partial(self.game.machine_code(rows.random_rows, *first, self.latest.player), *first)

    def is_plain(self, actions: Any) -> bool:
        """Whether a kernel can read these actions as they are."""
        return (
            type(actions) is np.ndarray
            and actions.dtype is _INT64
            and actions.shape == (self.size,)
            and actions.flags.carray
        )

    def row_numbers(self, where: Any) -> Array:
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

    def where(self, where: Any) -> Array:
        if where is None:
            return self.everywhere
        chosen = np.zeros(self.size, np.bool_)
        chosen[self.row_numbers(where)] = True
        return chosen

    def ids(self, actions: Any, chosen: Array) -> Array:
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
                raise self.state(row).refusal(listed[row], f" in row {row}, where ids must be integers in range")
        return np.where(chosen, listed, 0).astype(np.int64)

    def legal(self, actions: Any, chosen: Array) -> Array:
        ids = self.ids(actions, chosen)
        row = rows.first_illegal(self.slots, ids, chosen, self.game.num_actions)
        if row >= 0:
            raise self.state(row).refusal(ids[row], f" in row {row}")
        return ids

    def refresh(self, where: Array) -> None:
        """Bring the buffers up to date for rows whose games were replaced."""
        self.untouched = False
        self.show(where)
        step, status = self.latest, self.slots["status"][where]
        self.lanes["restarted"][where] = 0
        step.reward[where] = 0
        step.terminated[where] = status == TERMINATED
        step.truncated[where] = status == TRUNCATED
        step.final_scores[where] = self.results()[0][where] * (status != PLAYING)[:, None] if status.any() else 0

    # The one-seat environments and the arena drive a batch through the methods below, which skip the
    # rewards and observations that nobody would read.

    def rekey(self, keys: Array, where: Array | slice = slice(None)) -> None:
        self.lanes["key"][where] = keys[where]
        self.lanes["dealt"][where] = 0

    def next_keys(self, rows: Array) -> Array:
        """The keys of the games that these rows will be dealt next."""
        return branches(self.lanes["key"][rows], self.lanes["dealt"][rows])

    def deal(self, where: Array) -> None:
        rows.deal_rows(self.slots, self.game.configs, self.lanes, where, self.autoreset)
        self.paid[where] = 0

    def play(self, actions: Any, where: Array) -> None:
        rows.play_rows(self.slots, self.game.configs, self.legal(actions, where), where)

    def show(self, where: Array) -> None:
        step = self.latest
        rows.show_rows(self.slots, self.game.configs, where, step.observation, step.mask, step.player)

    def turn_of(self, seats: Array) -> Array:
        """The rows whose player is in that row's set of seats."""
        return (seats << 1) >> (self.slots["player"] + 1) & 1 != 0

    def masks(self) -> Array:
        masks = np.empty((self.size, self.game.num_actions), np.int8)
        rows.mask_rows(self.slots, masks)
        return masks

    def returns(self) -> Array:
        returns = np.empty(self.paid.shape)
        rows.returns_rows(self.slots, self.game.configs, returns)
        return returns

    def results(self) -> tuple[Array, Array]:
        """Each seat's score, and whether it has won."""
        scores, won = np.empty(self.paid.shape, np.int32), np.empty(self.paid.shape, np.bool_)
        rows.results_rows(self.slots, self.game.configs, scores, won)
        return scores, won
