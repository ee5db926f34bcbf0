"""Many games at once, a move at a time: as a torch module needs, and as opponents and a teacher do."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from paleogym.core.agent import BatchAgent
from paleogym.core.chance import Stream, branches
from paleogym.core.contract import PLAYING
from paleogym.core.game import Game
from paleogym.jit.intrinsics import each
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.training.policy_gradient.shards import MOST_DECISIONS, STEP, UNTAUGHT, Objective, Shard, finish, new_shard

MOST_GAMES_AT_ONCE = 256
LEAST_MOVES_A_ROW = 32  # which is worth the room for a game


class Company(NamedTuple):
    """Who else is at the tables, and about how many decisions the network makes in a game with them."""

    game_length: float
    pool: Sequence[BatchAgent] = ()
    pool_share: float = 0.0  # of the games have the network in one seat, and one member of the pool in the rest
    teacher: BatchAgent | None = None


class Tables(NamedTuple):
    """Games in progress. Each array but `configs` has a row for each."""

    slots: Array
    configs: Array
    streams: Array
    steps: Array  # the network's decisions ...
    made: Array  # ... and their number
    is_open: Array  # whether the row has a game that `finish` has not had yet
    taught: Array  # the rank of the teacher's action


@kernel(inline=True)
def rank_played(tables: Tables, row: int, drawn: int) -> int:
    """A teacher labels every move but plays only half the games, so that the network meets its own mistakes."""
    if tables.taught[row] != UNTAUGHT and row % 2 == 0:
        return int(tables.taught[row])
    return drawn


@kernel
def _write_ranks(tables: Tables, rows: Array, actions: Array) -> None:
    for row in rows:
        legal = tables.slots[row].legal
        tables.taught[row] = 0
        for word in range(len(legal)):
            for bit in each(legal[word]):
                tables.taught[row] += 64 * word + bit < actions[row]


@kernel
def _close_ended(objective: Objective, tables: Tables, shard: Shard) -> None:
    for row in range(len(tables.slots)):
        made = tables.made[row]
        if tables.is_open[row] and (tables.slots[row].status != PLAYING or made == MOST_DECISIONS):
            finish(objective, tables.slots[row], tables.configs[0], tables.steps[row, :made], shard)
            tables.is_open[row] = False
            tables.made[row] = 0


Move = Callable[[Tables, Array, Shard], None]  # makes the network's decision in each of these rows


class Dealer:
    """Plays one shard of whole games. Its key fixes them, so nothing lasts from one shard to the next."""

    def __init__(self, game: Game, company: Company, decisions: int, key: np.uint64) -> None:
        # All of its games at once if they fit, since a call of a network costs nearly as much for few as for many.
        size = min(math.ceil(decisions / max(company.game_length, LEAST_MOVES_A_ROW)), MOST_GAMES_AT_ONCE)
        self.company = company
        self.decisions = decisions
        self.random = np.random.default_rng(key)
        self.batch = game.batch(size, seed=int(key), autoreset=False)
        self.shard = new_shard(game, decisions + size * MOST_DECISIONS)
        self.seats = np.zeros((len(company.pool), size), np.int64)  # of each member in each row, as bits
        self.tables = Tables(
            slots=self.batch.internal.slots,
            configs=game.internal.configs,
            streams=branches(int(key), ~np.arange(size)).view(Stream.dtype),
            steps=np.zeros((size, MOST_DECISIONS), STEP),
            made=np.zeros(size, np.int64),
            is_open=np.zeros(size, np.bool_),
            taught=np.full(size, UNTAUGHT),
        )

    def play(self, objective: Objective, move: Move) -> Shard:
        tables = self.tables
        while (wanted := self._games_wanted()) or tables.is_open.any():
            if wanted and not tables.is_open.all():
                self._deal(np.flatnonzero(~tables.is_open)[:wanted])
            for member, seats in zip(self.company.pool, self.seats, strict=True):
                member.take_turns(self.batch, np.where(tables.is_open, seats, 0))
            _close_ended(objective, tables, self.shard)
            if len(rows := np.flatnonzero(tables.is_open)):
                if self.company.teacher is not None:
                    self._teach(self.company.teacher, rows)
                move(tables, rows, self.shard)
        return self.shard

    def _games_wanted(self) -> int:
        """As many as should fill the shard. The games that end first are the short ones, so the guess counts too."""
        _, decisions, games, _ = self.shard.totals.item()
        length = (decisions + self.batch.size * self.company.game_length) / (games + self.batch.size)
        coming = np.maximum(self.tables.made[self.tables.is_open], length).sum()
        return max(math.ceil((self.decisions - decisions - coming) / length), 0)

    def _deal(self, rows: Array) -> None:
        players = self.batch.game.num_players
        everyone = np.full(len(rows), (1 << players) - 1)
        keys = self.random.integers(1 << 63, size=len(rows), dtype=np.uint64)
        self.batch.internal.deal(self.batch.internal.where(rows))
        self.tables.is_open[rows] = True
        if self.company.teacher is not None:
            self.company.teacher.begin(rows, everyone, keys)
        if not self.company.pool:
            return
        rivals = everyone ^ (1 << self.random.integers(players, size=len(rows)))
        members = self.random.integers(len(self.company.pool), size=len(rows))
        meets_pool = self.random.random(len(rows)) < self.company.pool_share
        self.seats[:, rows] = 0
        for index, member in enumerate(self.company.pool):
            if (theirs := meets_pool & (members == index)).any():
                self.seats[index, rows[theirs]] = rivals[theirs]
                member.begin(rows[theirs], rivals[theirs], keys[theirs])

    def _teach(self, teacher: BatchAgent, rows: Array) -> None:
        actions = np.zeros(self.batch.size, np.int64)
        self.batch.internal.show(self.tables.is_open)
        teacher.act_rows(self.batch, self.tables.is_open, actions)
        _write_ranks(self.tables, rows, actions)
