"""Many games at once, a move at a time: as a torch module needs, and as opponents and a teacher do."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from paleogym.agents.sparse.advice import Advice, new_advice, write_standing
from paleogym.agents.sparse.player import Player, weigh_actions
from paleogym.core.agent import BatchAgent
from paleogym.core.bits import nth_legal
from paleogym.core.chance import Stream, branches
from paleogym.core.contract import PLAYING
from paleogym.core.engine import Slot, play
from paleogym.core.game import Game
from paleogym.jit.intrinsics import each
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.training.network_learner import Model
from paleogym.training.networks.built_in import BuiltInModel
from paleogym.training.policy_gradient.games import MOST_DECISIONS, UNTAUGHT, decide, new_shard, play_rank, split
from paleogym.training.policy_gradient.returns import STEP, Objective, Shard, finish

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
def _rank_played(tables: Tables, row: int, drawn: int) -> int:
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


@kernel
def _move_built_in(player: Player, objective: Objective, tables: Tables, rows: Array, shard: Shard) -> None:
    """A `Move` of the built-in network."""
    config = tables.configs[0]
    network = player.network
    for row in rows:
        slot = tables.slots[row]
        stream = tables.streams[row]
        step = tables.steps[row, tables.made[row]]
        weigh_actions(player, slot, config, stream, True)
        rank = decide(network.results, network.advice, objective, slot, config, stream, tables.taught[row], step, shard)
        play_rank(player, objective, slot, config, _rank_played(tables, row, rank), step)
        tables.made[row] += 1


@kernel(inline=True)
def _keep_legal(slot: Slot, players: int, outputs: Array) -> None:
    """Close up a row of `Outputs`, so that it is like `Network.results`."""
    count = 0
    for word in range(len(slot.legal)):
        for bit in each(slot.legal[word]):
            outputs[count] = outputs[64 * word + bit]
            count += 1
    for place in range(2 * players):
        outputs[count + place] = outputs[len(outputs) - 2 * players + place]


@kernel
def _move_by_outputs(
    outputs: Array, advice: Advice, objective: Objective, tables: Tables, rows: Array, shard: Shard
) -> None:
    """A `Move` of a torch module, given its `Outputs` side by side for each of the rows."""
    config = tables.configs[0]
    for index, row in enumerate(rows):
        slot = tables.slots[row]
        stream = tables.streams[row]
        step = tables.steps[row, tables.made[row]]
        _keep_legal(slot, config.players, outputs[index])
        write_standing(slot, config, advice.standing[0])
        rank = decide(outputs[index], advice, objective, slot, config, stream, tables.taught[row], step, shard)
        play(slot, config, nth_legal(slot.legal, _rank_played(tables, row, rank)))
        tables.made[row] += 1


@torch.no_grad()
def play_at_tables(model: Model, objective: Objective, company: Company, decisions: int, key: np.uint64) -> list[Shard]:
    """Whole games with so many of the network's decisions, on one thread. It gives a shard for each that learns."""
    dealer = Dealer(model.game, company, decisions, key)
    if isinstance(model, BuiltInModel):
        players = model.players()
        return split(dealer.play(objective, partial(_move_built_in, players[0], objective)), len(players))
    advice = new_advice(model.game)

    def move(tables: Tables, rows: Array, shard: Shard) -> None:
        outputs, _ = model(*model.inputs(tables.slots, rows))
        _move_by_outputs(torch.cat(outputs, dim=1).cpu().numpy(), advice, objective, tables, rows, shard)

    model.eval()
    return split(dealer.play(objective, move), 1)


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
