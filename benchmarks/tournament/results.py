"""What an arena reports, and the tally that it comes from."""

from collections import Counter
from dataclasses import InitVar, asdict, dataclass, field
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np

from paleogym.agents.scripted import USAGE
from paleogym.benchmarks.intervals import win_interval
from paleogym.benchmarks.report.census import Census
from paleogym.benchmarks.tournament.ratings import fit_ratings
from paleogym.benchmarks.tournament.shards import ShardResult, Tournament
from paleogym.benchmarks.tournament.text import columns
from paleogym.jit.structs import Array


class Tally:
    """The outcome of each game, kept by its number so that the order of arrival does not matter."""

    def __init__(self, tournament: Tournament) -> None:
        self.seating, self.names = tournament.seating, [agent.name for agent in tournament.agents]
        self.starts = 0 if tournament.starts is None else len(tournament.starts)
        by_seat = tournament.games, tournament.game.num_players
        self.tables = np.zeros(by_seat, np.int16)
        self.scores = np.zeros(by_seat, np.int32)
        self.won = np.zeros(by_seat, np.bool_)
        self.truncated = np.zeros(tournament.games, np.bool_)
        self.moves = np.zeros(len(self.names), np.int64)
        self.seconds = np.zeros(len(self.names))
        self.usage = [Counter[str]() for _ in self.names]
        self.censuses: dict[int, Census] = {}  # by first game

    def add(self, shard: ShardResult) -> None:
        games = slice(shard.games.start, shard.games.stop)
        self.tables[games] = self.seating.tables(shard.games)
        self.scores[games], self.won[games], self.truncated[games] = shard.scores, shard.won, shard.truncated
        self.moves += shard.moves
        self.seconds += shard.seconds
        for entrant, usage in shard.usage.items():
            self.usage[entrant].update(usage)
        if shard.census is not None:
            self.censuses[shard.games.start] = shard.census

    def shares(self, games: slice = slice(None)) -> Array:
        """Each seat's share of the win, by game."""
        return self.won[games] / np.maximum(self.won[games].sum(axis=1, keepdims=True), 1)

    def by_deal(self, entrant: int, shares: Array) -> tuple[Array, Array]:
        """An entrant's wins in each deal, and the games that it played there."""
        held, deals = self.tables == entrant, np.arange(0, len(self.tables), self.seating.players)
        wins = np.add.reduceat(shares.sum(axis=1, where=held), deals)
        return wins, np.add.reduceat(held.any(axis=1), deals, dtype=np.int64)

    def outcomes(self, games: slice = slice(None)) -> dict[str, Array]:
        players = self.seating.players
        numbers = np.arange(*games.indices(len(self.tables))).repeat(players)
        entrants = self.tables[games].ravel().astype(np.int64)
        return {
            "game": numbers,
            "deal": numbers // players,
            "seat": np.arange(len(numbers)) % players,
            "agent": np.array(self.names, object)[entrants],
            "score": self.scores[games].ravel().astype(np.int64),
            "win": self.shares(games).ravel(),
            "truncated": self.truncated[games].repeat(players),
            "entrant": entrants,
        } | ({"start": numbers // players % self.starts} if self.starts else {})

    def head_to_head(self) -> Array:
        entrants, shares = len(self.names), self.shares()
        wins = np.zeros((entrants, entrants))  # of the first, beside each seat of the second
        for seat, other in permutations(range(self.seating.players), 2):
            pairs = self.tables[:, seat].astype(np.int64) * entrants + self.tables[:, other]
            wins += np.bincount(pairs, shares[:, seat], entrants**2).reshape(wins.shape)
        np.fill_diagonal(wins, 1)
        with np.errstate(invalid="ignore"):
            return wins / (wins + wins.T)


@dataclass(frozen=True)
class AgentResult:
    """One agent's figures in a tournament.

    Attributes:
        name: The agent's name.
        games: The games in which it held a seat.
        win_rate: The share of those games that it won. A shared win is split, and nobody wins a truncated game.
        low: The lower end of the 95% interval of `win_rate`.
        high: The upper end.
        fair_share: Its share of the seats in its games, which is its win rate among equals.
        mean_score: Over all the seats that it held.
        rating: Elo points around a mean of 0. At one table, a lead of 400 means ten times the chance of winning.
        rating_low: The lower end of the 95% interval of `rating`.
        rating_high: The upper end.
        seat_win_rates: How often each seat won when this agent held it, or None if it never did.
        truncated: How many of its games were cut short.
        seconds_per_move: Wall time, with the engine's share. It is the one figure that a seed does not fix.
        usage: For a `PromptedAgent`, its `calls`, `illegal_replies` and `fallbacks`. For any other agent, None.
    """

    name: str
    games: int
    win_rate: float
    low: float
    high: float
    fair_share: float
    mean_score: float
    rating: float
    rating_low: float
    rating_high: float
    seat_win_rates: tuple[float | None, ...]
    truncated: int
    seconds_per_move: float = field(compare=False)
    usage: dict[str, int] | None = field(default=None, hash=False)


@dataclass(frozen=True)
class ArenaResult:
    """What `arena` returns. Printing it gives a table.

    Attributes:
        game: The game's name.
        version: The version of its rules.
        players: The seats at a table.
        options: The game's options.
        games: The number of games played.
        seed: The seed that repeats the tournament.
        truncated: The games that a limit cut short.
        seat_win_rates: How often each seat won, whoever held it.
        agents: An `AgentResult` for each agent, in the order given.
    """

    game: str
    version: int
    players: int
    options: dict[str, Any] = field(repr=False)
    games: int
    seed: int
    truncated: int
    seat_win_rates: tuple[float, ...]
    agents: tuple[AgentResult, ...]
    internal: InitVar[Any] = None  # the Tally; no field, so that `asdict` stays plain data

    def __post_init__(self, internal: Tally | None) -> None:
        object.__setattr__(self, "internal", internal)

    @cached_property
    def outcomes(self) -> dict[str, Array]:
        """A row for each seat of each game, as columns that `pandas.DataFrame` takes.

        They are `game`, `deal`, `seat`, `agent`, `score`, `win` (the seat's share of it), `truncated`, and `entrant`
        (the agent's place in `agents`, since names may repeat). With `start=`, `start` is the position's place.
        """
        return vars(self)["internal"].outcomes()

    @cached_property
    def head_to_head(self) -> Array:
        """`[i, j]` is agent i's share of the wins that went to i or j in games where both played, seat for seat.

        It is 0.5 on the diagonal, and NaN where neither won beside the other.
        """
        return vars(self)["internal"].head_to_head()

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON, as `paleogym arena --json` prints it."""
        agents = [asdict(agent) | {"seat_win_rates": list(agent.seat_win_rates)} for agent in self.agents]
        plain = asdict(self) | {"seat_win_rates": list(self.seat_win_rates), "agents": agents}
        if vars(self)["internal"] is not None:
            plain["head_to_head"] = np.where(np.isnan(self.head_to_head), np.array(None), self.head_to_head).tolist()
        return plain

    def __str__(self) -> str:
        standings = [["agent", "games", "wins", "95% interval", "fair", "score", "rating", "a move"]]
        seats = [["wins by seat", *map(str, range(self.players))]]
        for agent in self.agents:
            standings.append(
                [
                    agent.name,
                    f"{agent.games:,}",
                    f"{agent.win_rate:.1%}",
                    f"{agent.low:.1%} to {agent.high:.1%}",
                    f"{agent.fair_share:.1%}",
                    f"{agent.mean_score:.1f}",
                    f"{round(agent.rating)} +/- {agent.rating_high - agent.rating:.0f}",
                    _duration(agent.seconds_per_move),
                ]
            )
            seats.append([agent.name, *("-" if rate is None else f"{rate:.1%}" for rate in agent.seat_win_rates)])
        seats.append(["all agents", *(f"{rate:.1%}" for rate in self.seat_win_rates)])
        tables = [standings, seats]
        if prompted := [[each.name, *(f"{each.usage[key]:,}" for key in USAGE)] for each in self.agents if each.usage]:
            tables.append([["prompted agent", *(key.replace("_", " ") for key in USAGE)], *prompted])
        return "\n\n".join([title(self), *map(columns, tables)])


def title(result: ArenaResult) -> str:
    games = "1 game" if result.games == 1 else f"{result.games:,} games"
    table = f"{result.game} v{result.version}, {result.players} players"
    return f"{table}, {games} ({result.truncated:,} truncated), seed {result.seed}"


def _duration(seconds: float) -> str:
    scale, unit = (1e6, "us") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{seconds * scale:.1f} {unit}"


def summarise(tournament: Tournament, tally: Tally) -> ArenaResult:
    ratings, reaches = fit_ratings(tally.tables, tally.won, len(tally.names))
    shares = tally.shares()
    return ArenaResult(
        game=tournament.game.name,
        version=tournament.game.version,
        players=tournament.game.num_players,
        options=tournament.game.options,
        games=tournament.games,
        seed=tournament.seating.seed,
        truncated=int(tally.truncated.sum()),
        seat_win_rates=tuple(shares.mean(axis=0).tolist()),
        agents=tuple(
            _agent_result(tally, entrant, shares, rating, reach)
            for entrant, (rating, reach) in enumerate(zip(ratings.tolist(), reaches.tolist(), strict=True))
        ),
        internal=tally,
    )


def _agent_result(tally: Tally, entrant: int, shares: Array, rating: float, reach: float) -> AgentResult:
    held = tally.tables == entrant
    wins, games = tally.by_deal(entrant, shares)
    low, high = win_interval(wins, games)
    by_seat = zip(shares.sum(axis=0, where=held).tolist(), held.sum(axis=0).tolist(), strict=True)
    return AgentResult(
        name=tally.names[entrant],
        games=int(games.sum()),
        win_rate=min(1.0, float(wins.sum() / games.sum())),
        low=low,
        high=high,
        fair_share=float(held.sum() / (games.sum() * tally.seating.players)),
        mean_score=float(tally.scores.mean(where=held)),
        rating=rating,
        rating_low=rating - reach,
        rating_high=rating + reach,
        seat_win_rates=tuple(won / sat if sat else None for won, sat in by_seat),
        truncated=int(tally.truncated[held.any(axis=1)].sum()),
        seconds_per_move=float(tally.seconds[entrant] / max(1, tally.moves[entrant])),
        usage=dict(tally.usage[entrant]) or None,
    )
