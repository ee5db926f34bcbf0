"""How well Cro-Magnon's players communicate. `paleogym.benchmarks.evaluate` hands over to this module."""

from collections.abc import Callable, Sequence
from typing import Any

from paleogym.benchmarks.evaluation.cro_magnon import evaluation
from paleogym.core.game import Game
from paleogym.util import checks

OPTIONS = {"split": "test"}  # the command's defaults
MAX_TRIALS, MAX_AGENTS = 100_000, 16


def evaluate(
    game: Game,
    agents: Sequence[Any],
    *,
    seed: int = 0,
    progress: Callable[[float], None] = lambda share: None,
    trials: int = 1000,
) -> Any:
    """Rate each agent and the controls as speaker and as guesser, over at least so many trials for each figure."""
    agents, trials = checks.items(agents, "agents", 1, MAX_AGENTS), checks.integer(trials, "trials", 1, MAX_TRIALS)
    if game.version == 0:
        raise ValueError("cro_magnon v0 has no benchmark, since its cards show what to send: use v1, the default")
    if game.options["teams"]:
        raise ValueError("the evaluation has one speaker and one guesser, so it cannot use teams=True")
    return evaluation.evaluate(game, agents, trials, checks.seed(seed), progress)
