"""Measuring agents: tournaments, and each game's standard benchmark."""

from paleogym.benchmarks.evaluation.pools import Pool
from paleogym.benchmarks.evaluation.scores import Evaluation
from paleogym.benchmarks.evaluation.standard import evaluate
from paleogym.benchmarks.report.from_records import write_report
from paleogym.benchmarks.tournament.play import arena
from paleogym.benchmarks.tournament.results import AgentResult, ArenaResult
from paleogym.benchmarks.tournament.supervision import AgentError

__all__ = ["AgentError", "AgentResult", "ArenaResult", "Evaluation", "Pool", "arena", "evaluate", "write_report"]


def __dir__() -> list[str]:
    return __all__
