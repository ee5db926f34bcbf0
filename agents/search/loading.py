"""Puts an agent under search."""

from typing import Any

from paleogym.agents.compiled import CompiledAgent, RandomAgent
from paleogym.agents.heuristics import HeuristicAgent
from paleogym.agents.networks.policies import PolicyAgent
from paleogym.agents.registry import heuristic_of
from paleogym.agents.search.batched import BatchedSearchAgent
from paleogym.agents.search.mcts import SearchAgent
from paleogym.agents.search.root import MAX_SIMULATIONS
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.util import checks

DEFAULT_SIMULATIONS = 1000


def checked_simulations(name: str, game: Game, count: Any) -> int:
    """From a number, its text, or None for the default."""
    if reason := game.internal.rules.why_no_search:
        raise ValueError(f"{checks.show(name)} searches, so it cannot play {game.name}: {reason}")
    if isinstance(count, str) and count.isascii() and count.isdecimal() and len(count) < 20:
        count = int(count)
    count = DEFAULT_SIMULATIONS if count is None else count
    return checks.integer(count, f"the simulations of {checks.show(name)}", 1, MAX_SIMULATIONS)


def default_guide(game: Game, seed: int | None) -> BatchAgent:
    heuristic = heuristic_of(game)
    return RandomAgent(game, seed) if heuristic is None or heuristic.prospects is None else HeuristicAgent(game, seed)


def under_search(name: str, guide: BatchAgent, seed: int | None, simulations: int) -> BatchAgent:
    if isinstance(guide, CompiledAgent):
        return SearchAgent(name, guide, seed, simulations)
    if isinstance(guide, PolicyAgent):
        return BatchedSearchAgent(name, guide, seed, simulations)
    raise ValueError(f"{checks.show(name)} needs a network to guide its search, such as a checkpoint or an .onnx file")
