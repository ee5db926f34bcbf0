"""Measuring agents: tournaments, and each game's standard benchmark."""

from paleogym.benchmarks.evaluation.curves import LearningCurves, learning_curves
from paleogym.benchmarks.evaluation.header import Header
from paleogym.benchmarks.evaluation.pools import Pool
from paleogym.benchmarks.evaluation.position_sets.files import Task, positions
from paleogym.benchmarks.evaluation.position_sets.making import make_positions
from paleogym.benchmarks.evaluation.position_sets.results import ErrorRates
from paleogym.benchmarks.evaluation.scores import Evaluation
from paleogym.benchmarks.evaluation.standard import evaluate
from paleogym.benchmarks.report.from_records import write_report
from paleogym.benchmarks.tournament.play import arena
from paleogym.benchmarks.tournament.results import AgentResult, ArenaResult
from paleogym.benchmarks.tournament.supervision import AgentError

__all__ = [
    "AgentError",
    "AgentResult",
    "ArenaResult",
    "ErrorRates",
    "Evaluation",
    "Header",
    "LearningCurves",
    "Pool",
    "Task",
    "arena",
    "evaluate",
    "learning_curves",
    "make_positions",
    "positions",
    "write_report",
]


def __dir__() -> list[str]:
    return __all__
