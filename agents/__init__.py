"""Agents for every game. `load` turns a name, a path or your own object into one."""

from paleogym.agents.endpoint import from_endpoint
from paleogym.agents.loading import from_policy, load
from paleogym.agents.playouts.rating import RatedMove, rate_moves
from paleogym.agents.prompted import PromptedAgent
from paleogym.agents.registry import Features, Heuristic, feature, register, weight
from paleogym.agents.restrictions import restricted
from paleogym.core.agent import Policy

__all__ = [
    "Features",
    "Heuristic",
    "Policy",
    "PromptedAgent",
    "RatedMove",
    "feature",
    "from_endpoint",
    "from_policy",
    "load",
    "rate_moves",
    "register",
    "restricted",
    "weight",
]


def __dir__() -> list[str]:
    return __all__
