"""What `evaluate` reports for a game with a pool of opponents."""

from dataclasses import asdict, dataclass
from typing import Any

from paleogym.benchmarks.tournament.text import columns, printable


@dataclass(frozen=True)
class WinRate:
    """The share of games won against tables of one opponent, with its 95% interval."""

    name: str
    win_rate: float
    low: float
    high: float


@dataclass(frozen=True)
class Exploit:
    """How a trained response fares against tables of the agent. `gain` is its win rate over the fair share."""

    training: dict[str, Any]
    games: int
    win_rate: float
    gain: float
    low: float  # of the gain's 95% interval
    high: float


@dataclass(frozen=True)
class Score:
    """An agent's win rate against the whole pool, in which each opponent counts equally."""

    name: str
    win_rate: float
    low: float
    high: float
    opponents: list[WinRate]
    exploit: Exploit | None


@dataclass(frozen=True)
class Difference:
    """The first agent's win rate less the second's, on the same deals."""

    first: str
    second: str
    difference: float
    low: float
    high: float
    variance_saved: float | None  # the share, against playing different deals; None if neither agent's wins vary


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` returns for a game with a pool of opponents. Printing it gives tables.

    Attributes:
        benchmark: The pool's `name`, `version` and `opponents`.
        game: The game's name.
        version: The version of its rules.
        players: The seats at a table.
        options: The game's options.
        games: The games that each agent played against each opponent.
        seed: The seed of the deals and of the agents' choices.
        standard: Whether the table, options, games and seed are the benchmark's own.
        software: The versions of paleogym, NumPy and Python.
        agents: For each agent, its `name`, its `win_rate` with the 95% interval from `low` to `high`, a list of the
            same four for its `opponents`, and `exploit`, which is None unless a response was trained.
        differences: For each pair of agents, the `first`'s win rate less the `second`'s as `difference`, from `low` to
            `high`, and the share of its variance that the shared deals saved, as `variance_saved`.
    """

    benchmark: dict[str, Any]
    game: str
    version: int
    players: int
    options: dict[str, Any]
    games: int
    seed: int
    standard: bool
    software: dict[str, str]
    agents: list[Score]
    differences: list[Difference]

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON, as `paleogym evaluate --json` prints it."""
        return asdict(self)

    def __str__(self) -> str:
        pool = f"{self.benchmark['name']} v{self.benchmark['version']}"
        pool += "" if self.standard else " (not its standard settings)"
        parts = [
            f"{pool}: {self.game} v{self.version}, {self.players} players, {self.games:,} games against each "
            f"opponent, seed {self.seed}. A fair share is {1 / self.players:.1%}."
        ]
        for agent in self.agents:
            rows = [_row("the whole pool", agent), *(_row(rate.name, rate) for rate in agent.opponents)]
            parts.append(columns([[f"{agent.name} against", "wins", "95% interval"], *rows]))
            if found := agent.exploit:
                parts.append(
                    f"A trained response wins {found.win_rate:.1%} against {printable(agent.name)}: {found.gain:+.1%} "
                    f"over its fair share ({found.low:+.1%} to {found.high:+.1%}).\n"
                    f"So the agent's exploitability is at least {max(0, found.low):.1%}."
                )
        if self.differences:
            rows = [
                [
                    f"{pair.first} - {pair.second}",
                    f"{pair.difference:+.1%}",
                    f"{pair.low:+.1%} to {pair.high:+.1%}",
                    "-" if pair.variance_saved is None else f"{pair.variance_saved:.0%}",
                ]
                for pair in self.differences
            ]
            parts.append(columns([["on the same deals", "difference", "95% interval", "variance saved"], *rows]))
        return "\n\n".join(parts)


def _row(label: str, rate: WinRate | Score) -> list[str]:
    return [label, f"{rate.win_rate:.1%}", f"{rate.low:.1%} to {rate.high:.1%}"]
