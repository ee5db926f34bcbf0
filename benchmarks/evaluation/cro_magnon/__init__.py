"""How well Cro-Magnon's players communicate. `paleogym.benchmarks.evaluate` hands over to this module."""

from collections.abc import Callable, Sequence
from typing import Any

from paleogym.benchmarks.evaluation.cro_magnon import evaluation
from paleogym.benchmarks.evaluation.cro_magnon.lineups import TEST
from paleogym.core.game import Game
from paleogym.util import checks

MAX_TRIALS = 100_000
MAX_AGENTS = 16


def evaluate(
    game: Game,
    agents: Sequence[Any],
    *,
    seed: int = 0,
    progress: Callable[[float], None] = lambda share: None,
    trials: int = len(TEST),
) -> Any:
    """Rate each agent and the controls as speaker and as guesser."""
    agents = checks.items(agents, "agents", 1, MAX_AGENTS)
    trials = checks.integer(trials, "trials", 1, MAX_TRIALS)
    return evaluation.evaluate(game, agents, trials, checks.seed(seed), progress)
