"""What `evaluate` reports for a game with a pool of opponents."""

from dataclasses import dataclass
from typing import Any

from paleogym.benchmarks.evaluation.header import Header
from paleogym.benchmarks.tournament.text import columns, margin_cell, printable, usage_tables

_FIGURES = ("wins", "95% interval", "margin")


@dataclass(frozen=True)
class WinRate:
    """The share of games won against tables of one opponent, and the mean margin in points, with 95% intervals."""

    name: str
    win_rate: float
    low: float
    high: float
    margin: float
    margin_low: float
    margin_high: float


@dataclass(frozen=True)
class Exploit:
    """How a trained response fares against tables of the agent. `gain` is its win rate over the fair share."""

    training: dict[str, Any]
    games: int
    win_rate: float
    gain: float
    low: float  # of the gain's 95% interval
    high: float
    margin: float
    margin_low: float
    margin_high: float


@dataclass(frozen=True)
class Score(WinRate):
    """An agent's win rate and margin against the whole pool, in which each opponent counts equally."""

    opponents: list[WinRate]
    exploit: Exploit | None
    usage: dict[str, int] | None


@dataclass(frozen=True)
class Difference:
    """The first agent's win rate and margin less the second's."""

    first: str
    second: str
    difference: float
    low: float
    high: float
    variance_saved: float | None  # the share, against playing different deals; None for learners, or if no wins vary
    margin: float
    margin_low: float
    margin_high: float


@dataclass(frozen=True)
class LearnerScore(Score):
    """The mean of one learner's runs, whose intervals are over seeds as well as deals."""

    runs: list[Score]


@dataclass(frozen=True)
class LearnerDifference(Difference):
    """With the probability that a run of the first learner scores higher than a run of the second."""

    probability: float
    probability_low: float
    probability_high: float


@dataclass(frozen=True)
class Evaluation(Header):
    """What `evaluate` returns for a game with a pool of opponents. Printing it gives tables.

    Its `benchmark` also lists the pool's `opponents`. It is `standard` if the table, options, games and seed are the
    benchmark's own, no agent can have known the dice to come, and no `fallback` moved for a model.

    Attributes:
        games: The games that each agent played against each opponent.
        agents: For each agent, its `name`, its `win_rate` with the 95% interval from `low` to `high`, and its
            `margin` in points over the other seats' mean, from `margin_low` to `margin_high`. `opponents` lists the
            same for each opponent. `exploit` is None unless a response was trained. `usage` has the `calls`,
            `illegal_replies` and `fallbacks` of a `PromptedAgent`, and is None for any other agent. With `as_seeds`,
            each entry is a learner, and `runs` has such an entry for each of its runs.
        differences: For each pair of agents, the `first`'s win rate less the `second`'s as `difference`, from `low` to
            `high`, and the share of its variance that the shared deals saved, as `variance_saved`. The difference of
            their margins is `margin`, from `margin_low` to `margin_high`. With `as_seeds`, `probability` is the
            chance that a run of the first scores higher than one of the second, from `probability_low` to
            `probability_high`.
    """

    games: int
    agents: list[Score]
    differences: list[Difference]

    def title(self) -> str:
        """The benchmark and its settings, in a line."""
        return (
            f"{self.heading()}, {self.players} players, {self.games:,} games against each opponent, seed {self.seed}. "
            f"A fair share is {1 / self.players:.1%}."
        )

    def __str__(self) -> str:
        parts = [self.title()]
        for agent in self.agents:
            rows = [_row("the whole pool", agent), *(_row(rate.name, rate) for rate in agent.opponents)]
            parts.append(columns([[f"{agent.name} against", *_FIGURES], *rows]))
            if isinstance(agent, LearnerScore):
                rows = [_row(run.name, run) for run in agent.runs]
                parts.append(columns([["each run, against the whole pool", *_FIGURES], *rows]))
            if found := agent.exploit:
                parts.append(
                    f"A trained response wins {found.win_rate:.1%} against {printable(agent.name)}: {found.gain:+.1%} "
                    f"over its fair share ({found.low:+.1%} to {found.high:+.1%}), "
                    f"with a margin of {margin_cell(found.margin, found.margin_high)}.\n"
                    f"So the agent's exploitability is at least {max(0, found.low):.1%}."
                )
        if self.differences:
            rows = [
                [
                    f"{pair.first} - {pair.second}",
                    f"{pair.difference:+.1%}",
                    f"{pair.low:+.1%} to {pair.high:+.1%}",
                    "-" if pair.variance_saved is None else f"{pair.variance_saved:.0%}",
                    margin_cell(pair.margin, pair.margin_high),
                ]
                for pair in self.differences
            ]
            heading = ["compared", "difference", "95% interval", "variance saved", "margin"]
            parts.append(columns([heading, *rows]))
        parts += [beating_sentence(pair) for pair in self.differences if isinstance(pair, LearnerDifference)]
        parts += usage_tables([(agent.name, agent.usage) for agent in self.agents])
        return "\n\n".join(parts)


def beating_sentence(pair: Any) -> str:
    """For a difference between learners."""
    return (
        f"A run of {printable(pair.first)} beats a run of {printable(pair.second)} with probability "
        f"{pair.probability:.0%} ({pair.probability_low:.0%} to {pair.probability_high:.0%})."
    )


def _row(label: str, rate: WinRate) -> list[str]:
    interval = f"{rate.low:.1%} to {rate.high:.1%}"
    return [label, f"{rate.win_rate:.1%}", interval, margin_cell(rate.margin, rate.margin_high)]
