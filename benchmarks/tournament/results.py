"""What an arena reports, and the tally that it comes from."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from paleogym.benchmarks.tournament.intervals import win_interval
from paleogym.benchmarks.tournament.ratings import fit_ratings
from paleogym.benchmarks.tournament.shards import ShardResult, Tournament
from paleogym.jit.structs import Array


@dataclass(frozen=True)
class AgentResult:
    name: str
    games: int  # in which it held a seat
    win_rate: float  # the share of those games that it won; a shared win is split
    low: float  # the 95% interval of win_rate
    high: float
    fair_share: float  # of the seats in its games: its win rate among equals
    mean_score: float
    rating: float  # Elo points around a mean of 0
    rating_low: float
    rating_high: float
    seat_win_rates: tuple[float | None, ...]  # None for a seat that it never held
    truncated: int  # of its games
    seconds_per_move: float = field(compare=False)  # the one figure that a seed does not fix


@dataclass(frozen=True)
class ArenaResult:
    """Made by `arena`. Printing it gives a table."""

    game: str
    version: int
    players: int
    options: dict[str, Any] = field(repr=False)
    games: int
    seed: int
    truncated: int
    seat_win_rates: tuple[float, ...]
    agents: tuple[AgentResult, ...]  # in the order given

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON, as `paleogym arena --json` prints it."""
        agents = [asdict(agent) | {"seat_win_rates": list(agent.seat_win_rates)} for agent in self.agents]
        return asdict(self) | {"seat_win_rates": list(self.seat_win_rates), "agents": agents}

    def __str__(self) -> str:
        from paleogym.benchmarks.tournament.report import as_text

        return as_text(self)


class Tally:
    """The outcome of each game, kept by its number so that the order of arrival does not matter."""

    def __init__(self, tournament: Tournament) -> None:
        self._tournament = tournament
        by_seat = tournament.games, tournament.game.num_players
        self._tables = np.zeros(by_seat, np.int16)
        self._scores = np.zeros(by_seat, np.int32)
        self._won = np.zeros(by_seat, np.bool_)
        self._truncated = np.zeros(tournament.games, np.bool_)
        self._moves = np.zeros(len(tournament.agents), np.int64)
        self._seconds = np.zeros(len(tournament.agents))

    def add(self, shard: ShardResult) -> None:
        games = slice(shard.games.start, shard.games.stop)
        self._tables[games] = self._tournament.seating.tables(shard.games)
        self._scores[games], self._won[games], self._truncated[games] = shard.scores, shard.won, shard.truncated
        self._moves += shard.moves
        self._seconds += shard.seconds

    def result(self) -> ArenaResult:
        tournament = self._tournament
        ratings, reaches = fit_ratings(self._tables, self._places(), len(tournament.agents))
        shares = self._won / np.maximum(self._won.sum(axis=1, keepdims=True), 1)
        return ArenaResult(
            game=tournament.game.name,
            version=tournament.game.version,
            players=tournament.game.num_players,
            options=tournament.game.options,
            games=tournament.games,
            seed=tournament.seating.seed,
            truncated=int(self._truncated.sum()),
            seat_win_rates=tuple(shares.mean(axis=0).tolist()),
            agents=tuple(
                self._entry(entrant, shares, rating, reach)
                for entrant, (rating, reach) in enumerate(zip(ratings.tolist(), reaches.tolist(), strict=True))
            ),
        )

    def _places(self) -> Array:
        """Higher is better: the winners, then the others by score. A truncated game is a draw."""
        places = np.where(self._won, self._scores.max() + 1, self._scores)
        places[self._truncated] = 0
        return places

    def _entry(self, entrant: int, shares: Array, rating: float, reach: float) -> AgentResult:
        tournament = self._tournament
        held = self._tables == entrant
        present = held.any(axis=1)
        deals = np.arange(0, tournament.games, tournament.game.num_players)
        wins = np.add.reduceat(shares.sum(axis=1, where=held), deals)
        games = np.add.reduceat(present, deals, dtype=np.int64)
        low, high = win_interval(wins, games)
        by_seat = zip(shares.sum(axis=0, where=held).tolist(), held.sum(axis=0).tolist(), strict=True)
        return AgentResult(
            name=tournament.agents[entrant].name,
            games=int(games.sum()),
            win_rate=min(1.0, float(wins.sum() / games.sum())),
            low=low,
            high=high,
            fair_share=float(held.sum() / (games.sum() * tournament.game.num_players)),
            mean_score=float(self._scores.mean(where=held)),
            rating=rating,
            rating_low=rating - reach,
            rating_high=rating + reach,
            seat_win_rates=tuple(won / sat if sat else None for won, sat in by_seat),
            truncated=int(self._truncated[present].sum()),
            seconds_per_move=float(self._seconds[entrant] / max(1, self._moves[entrant])),
        )
