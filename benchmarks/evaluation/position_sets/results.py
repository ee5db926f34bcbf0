"""What `evaluate` reports for a position set."""

from dataclasses import dataclass

from paleogym.benchmarks.evaluation.header import Header
from paleogym.benchmarks.evaluation.scores import beating_sentence
from paleogym.benchmarks.tournament.text import columns, printable, usage_tables


@dataclass(frozen=True)
class ErrorRate:
    """The mean chance of winning that a move throws away. One position alone gives no interval."""

    name: str
    positions: int
    error_rate: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class AgentErrorRate(ErrorRate):
    kinds: list[ErrorRate]
    usage: dict[str, int] | None
    runs: list[ErrorRate] | None


@dataclass(frozen=True)
class ErrorDifference:
    """The first agent's error rate less the second's."""

    first: str
    second: str
    difference: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class LearnerErrorDifference(ErrorDifference):
    """With the probability that a run of the first learner has a lower rate than a run of the second."""

    probability: float
    probability_low: float
    probability_high: float


@dataclass(frozen=True)
class ErrorRates(Header):
    """What `evaluate` returns for a position set. Printing it gives tables.

    Its `benchmark` also has the `labels`, which say how the worths were found, and a digest of the test positions as
    `set`. Rates compare only within one set. A result is `standard` on the set that ships, with the default seed, if no
    `fallback` moved for a model.

    Attributes:
        agents: For each agent, its `name`, the number of `positions`, and its `error_rate` with the 95% interval from
            `low` to `high`. `kinds` lists the same for each kind of decision, and `usage` is as in an `Evaluation`.
            With `as_seeds`, each entry is a learner, and `runs` has the same for each of its runs.
        differences: For each pair of agents, the `first`'s rate less the `second`'s as `difference`, from `low` to
            `high`. With `as_seeds`, `probability` is the chance that a run of the first has a lower rate than one of
            the second, from `probability_low` to `probability_high`.
    """

    agents: list[AgentErrorRate]
    differences: list[ErrorDifference]

    def title(self) -> str:
        """The set and what its labels assume."""
        labels = self.benchmark["labels"]
        length = "to the end" if labels["horizon"] is None else f"for {labels['horizon']} moves and then judges"
        return (
            f"{self.heading()}, {self.players} players, set {self.benchmark['set']}, seed {self.seed}.\n"
            "The rate is the chance of winning that a move throws away. "
            f"The labels assume that {printable(labels['agent'])} plays on in every seat, {length}."
        )

    def __str__(self) -> str:
        parts = [self.title()]
        figures = "positions", "error rate", "95% interval"
        for agent in self.agents:
            rows = [_row("all decisions", agent), *(_row(kind.name, kind) for kind in agent.kinds)]
            parts.append(columns([[f"{agent.name} in", *figures], *rows]))
            if agent.runs is not None:
                parts.append(columns([["each run", *figures], *(_row(run.name, run) for run in agent.runs)]))
        if self.differences:
            rows = [
                [f"{pair.first} - {pair.second}", f"{pair.difference:+.2%}", _interval(pair.low, pair.high, "+.2%")]
                for pair in self.differences
            ]
            parts.append(columns([["compared", "difference", "95% interval"], *rows]))
        parts += [beating_sentence(pair) for pair in self.differences if isinstance(pair, LearnerErrorDifference)]
        parts += usage_tables([(agent.name, agent.usage) for agent in self.agents])
        return "\n\n".join(parts)


def _row(label: str, rate: ErrorRate) -> list[str]:
    return [label, f"{rate.positions:,}", f"{rate.error_rate:.2%}", _interval(rate.low, rate.high, ".2%")]


def _interval(low: float | None, high: float | None, style: str) -> str:
    return "-" if low is None else f"{low:{style}} to {high:{style}}"
