"""The outcomes of a tournament's games."""

from collections import Counter
from itertools import permutations

import numpy as np

from paleogym.benchmarks.intervals import effective_interval
from paleogym.benchmarks.report.census import Census
from paleogym.benchmarks.tournament.shards import ShardResult, Tournament
from paleogym.jit.structs import Array

_DEALS_AT_ONCE = 1 << 15


class Tally:
    """The outcome of each game, kept by its number so that the order of arrival does not matter."""

    def __init__(self, tournament: Tournament) -> None:
        self.seating, self.names = tournament.seating, [agent.name for agent in tournament.agents]
        self.stand_ins = [agent.played_by for agent in tournament.agents]
        self.starts = 0 if tournament.starts is None else len(tournament.starts)
        by_seat = tournament.games, tournament.game.num_players
        self.tables = np.zeros(by_seat, np.int16)
        self.scores = np.zeros(by_seat, np.int32)
        self.won = np.zeros(by_seat, np.bool_)
        self.truncated = np.zeros(tournament.games, np.bool_)
        self.played = np.zeros(tournament.games, np.bool_)
        self.moves = np.zeros(len(self.names), np.int64)
        self.seconds = np.zeros(len(self.names))
        self.usage = [Counter[str]() for _ in self.names]
        self.censuses: dict[int, Census] = {}  # by first game

    def add(self, shard: ShardResult) -> None:
        games = slice(shard.games.start, shard.games.stop)
        self.tables[games] = self.seating.tables(shard.games)
        self.scores[games], self.won[games], self.truncated[games] = shard.scores, shard.won, shard.truncated
        self.played[games] = True
        self.moves += shard.moves
        self.seconds += shard.seconds
        for entrant, usage in shard.usage.items():
            self.usage[entrant].update(usage)
        if shard.census is not None:
            self.censuses[shard.games.start] = shard.census

    def shares(self, games: slice | Array = slice(None)) -> Array:
        """Each seat's share of the win, by game."""
        return self.won[games] / np.maximum(self.won[games].sum(axis=1, keepdims=True), 1)

    def by_deal(self, values: Array, held: Array | bool = True) -> Array:
        """From values by game and seat, each deal's sum over the seats that are held."""
        deals = np.arange(0, len(self.tables), self.seating.players)
        return np.add.reduceat(values.sum(axis=1, where=held), deals)

    def outcomes(self, games: slice = slice(None)) -> dict[str, Array]:
        """A row for each seat of those of the games that were played."""
        players = self.seating.players
        played = np.arange(*games.indices(len(self.tables)))[self.played[games]]
        numbers = played.repeat(players)
        entrants = self.tables[played].ravel().astype(np.int64)
        return {
            "game": numbers,
            "deal": numbers // players,
            "seat": np.arange(len(numbers)) % players,
            "agent": np.array(self.names, object)[entrants],
            "score": self.scores[played].ravel().astype(np.int64),
            "win": self.shares(played).ravel(),
            "truncated": self.truncated[played].repeat(players),
            "entrant": entrants,
        } | ({"start": numbers // players % self.starts} if self.starts else {})

    def head_to_head(self) -> tuple[Array, Array]:
        """For each pair of entrants, the first's share of their wins, and the two ends of its interval."""
        from scipy.sparse import csr_array  # slow to import

        entrants, players = len(self.names), self.seating.players
        seats, others = np.array(list(permutations(range(players), 2)), np.int64).reshape(-1, 2).T
        sums = np.zeros((3, entrants**2))
        for start in range(0, len(self.tables), _DEALS_AT_ONCE * players):
            games = slice(start, start + _DEALS_AT_ONCE * players)
            tables = self.tables[games].astype(np.int64)
            shares = self.shares(games)[:, seats].ravel()
            deals = (np.arange(len(tables)) // players).repeat(len(seats))
            # By deal and pair: what the first won beside each seat of the second, and the reverse.
            firsts, seconds = tables[:, seats].ravel(), tables[:, others].ravel()
            shape = _DEALS_AT_ONCE, entrants**2
            won = csr_array((shares, (deals, firsts * entrants + seconds)), shape)
            lost = csr_array((shares, (deals, seconds * entrants + firsts)), shape)
            sums += [won.sum(axis=0), (won * won).sum(axis=0), (won * lost).sum(axis=0)]
        wins, squares, products = sums.reshape(3, entrants, entrants)
        with np.errstate(invalid="ignore"):
            rates = wins / (wins + wins.T)
            residuals = (1 - rates) ** 2 * squares - 2 * rates * (1 - rates) * products + rates**2 * squares.T
            ends = np.stack(effective_interval(rates, wins + wins.T, squares + 2 * products + squares.T, residuals), -1)
        np.fill_diagonal(rates, 0.5)
        ends[np.diag_indices(entrants)] = 0.5
        return rates, ends
