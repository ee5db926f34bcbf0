"""What an arena reports."""

import json
from dataclasses import InitVar, asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from paleogym.benchmarks.intervals import margins, mean_interval, win_interval
from paleogym.benchmarks.tournament.ratings import fit_ratings
from paleogym.benchmarks.tournament.shards import Tournament
from paleogym.benchmarks.tournament.tally import Tally
from paleogym.benchmarks.tournament.text import columns, margin_cell, usage_tables, with_stand_in
from paleogym.jit.structs import Array

Interval = tuple[float, float]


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
        margin: The mean of a seat's score less the other seats' mean. It moves long before wins do.
        margin_low: The lower end of the 95% interval of `margin`, or None after a single deal.
        margin_high: The upper end.
        rating: Elo points around a mean of 0. At one table, a lead of 400 means ten times the chance of winning.
        rating_low: The lower end of the 95% interval of `rating`.
        rating_high: The upper end.
        seat_win_rates: How often each seat won when this agent held it, or None if it never did.
        seat_intervals: The 95% interval of each of those rates, as `(low, high)`.
        truncated: How many of its games were cut short.
        seconds_per_move: Wall time, with the engine's share. It is the one figure that a seed does not fix.
        usage: For a `PromptedAgent`, its `calls`, `illegal_replies` and `fallbacks`. For any other agent, None.
        played_by: The agent that stood in for it, as one may for `champion` on changed components, or None.
    """

    name: str
    games: int
    win_rate: float
    low: float
    high: float
    fair_share: float
    mean_score: float
    margin: float
    margin_low: float | None
    margin_high: float | None
    rating: float
    rating_low: float
    rating_high: float
    seat_win_rates: tuple[float | None, ...]
    seat_intervals: tuple[Interval | None, ...]
    truncated: int
    seconds_per_move: float = field(compare=False)
    usage: dict[str, int] | None = field(default=None, hash=False)
    played_by: str | None = None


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
        seat_intervals: The 95% interval of each of those rates, as `(low, high)`.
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
    seat_intervals: tuple[Interval, ...]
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

    @property
    def head_to_head(self) -> Array:
        """`[i, j]` is agent i's share of the wins that went to i or j in games where both played, seat for seat.

        It is 0.5 on the diagonal, and NaN where neither won beside the other.
        """
        return self._head_to_head[0]

    @property
    def head_to_head_intervals(self) -> Array:
        """`[i, j]` has the two ends of the 95% interval of `head_to_head[i, j]`."""
        return self._head_to_head[1]

    @cached_property
    def _head_to_head(self) -> tuple[Array, Array]:
        return vars(self)["internal"].head_to_head()

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON, as `paleogym arena --json` prints it."""
        plain = json.loads(json.dumps(asdict(self)))  # which makes lists of the tuples
        if vars(self)["internal"] is not None:
            for name, shares in zip(("head_to_head", "head_to_head_intervals"), self._head_to_head, strict=True):
                plain[name] = np.where(np.isnan(shares), np.array(None), shares).tolist()
        return plain

    def __str__(self) -> str:
        standings = [["agent", "games", "wins", "95% interval", "fair", "score", "margin", "rating", "a move"]]
        seats = [["wins by seat", *map(str, range(self.players))]]
        for agent in self.agents:
            standings.append(
                [
                    with_stand_in(agent.name, agent.played_by),
                    f"{agent.games:,}",
                    f"{agent.win_rate:.1%}",
                    f"{agent.low:.1%} to {agent.high:.1%}",
                    f"{agent.fair_share:.1%}",
                    f"{agent.mean_score:.1f}",
                    margin_cell(agent.margin, agent.margin_high),
                    f"{round(agent.rating)} +/- {agent.rating_high - agent.rating:.0f}",
                    _duration(agent.seconds_per_move),
                ]
            )
            seats.append([agent.name, *map(_seat_cell, agent.seat_win_rates, agent.seat_intervals)])
        seats.append(["all agents", *map(_seat_cell, self.seat_win_rates, self.seat_intervals)])
        usage = usage_tables([(agent.name, agent.usage) for agent in self.agents])
        return "\n\n".join([title(self), columns(standings), columns(seats), *usage])


def _seat_cell(rate: float | None, interval: Interval | None) -> str:
    if interval is None:
        return "-"
    return f"{rate:.1%} ({100 * interval[0]:.1f} to {100 * interval[1]:.1f})"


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
    leads = margins(tally.scores)
    return ArenaResult(
        game=tournament.game.name,
        version=tournament.game.version,
        players=tournament.game.num_players,
        options=tournament.game.options,
        games=tournament.games,
        seed=tournament.seating.seed,
        truncated=int(tally.truncated.sum()),
        seat_win_rates=tuple(shares.mean(axis=0).tolist()),
        seat_intervals=tuple(win_interval(wins, np.ones(len(wins))) for wins in shares.T),
        agents=tuple(
            _agent_result(tally, entrant, shares, leads, rating, reach)
            for entrant, (rating, reach) in enumerate(zip(ratings.tolist(), reaches.tolist(), strict=True))
        ),
        internal=tally,
    )


def _agent_result(tally: Tally, entrant: int, shares: Array, leads: Array, rating: float, reach: float) -> AgentResult:
    held = tally.tables == entrant
    wins = tally.by_deal(shares, held)
    games = tally.by_deal(held.any(axis=1, keepdims=True))
    low, high = win_interval(wins, games)
    margin_low, margin_high = mean_interval(tally.by_deal(leads, held), tally.by_deal(held)) or (None, None)
    by_seat = [won[sat] for won, sat in zip(shares.T, held.T, strict=True)]
    return AgentResult(
        name=tally.names[entrant],
        games=int(games.sum()),
        win_rate=min(1.0, float(wins.sum() / games.sum())),
        low=low,
        high=high,
        fair_share=float(held.sum() / (games.sum() * tally.seating.players)),
        mean_score=float(tally.scores.mean(where=held)),
        margin=float(leads.mean(where=held)),
        margin_low=margin_low,
        margin_high=margin_high,
        rating=rating,
        rating_low=rating - reach,
        rating_high=rating + reach,
        seat_win_rates=tuple(float(won.mean()) if len(won) else None for won in by_seat),
        seat_intervals=tuple(win_interval(won, np.ones(len(won))) if len(won) else None for won in by_seat),
        truncated=int(tally.truncated[held.any(axis=1)].sum()),
        seconds_per_move=float(tally.seconds[entrant] / max(1, tally.moves[entrant])),
        usage=dict(tally.usage[entrant]) or None,
        played_by=tally.stand_ins[entrant],
    )
