"""Measuring agents and speed."""

from paleogym.benchmarks.tournament.play import arena
from paleogym.benchmarks.tournament.results import AgentResult, ArenaResult
from paleogym.benchmarks.tournament.supervision import AgentError

__all__ = ["AgentError", "AgentResult", "ArenaResult", "arena"]


def __dir__() -> list[str]:
    return __all__
