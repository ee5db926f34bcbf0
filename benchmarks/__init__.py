"""Measuring agents and speed."""

from paleogym.benchmarks.results import AgentResult, ArenaResult
from paleogym.benchmarks.supervision import AgentError
from paleogym.benchmarks.tournament import arena

__all__ = ["AgentError", "AgentResult", "ArenaResult", "arena"]


def __dir__() -> list[str]:
    return __all__
