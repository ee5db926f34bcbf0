"""A game's benchmark is in the folder here that has its name. Any other game gets a generic one."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from paleogym.agents.heuristics import has_heuristic
from paleogym.benchmarks.evaluation.shared_chance import by_last_mover, open_shared
from paleogym.benchmarks.tournament.shards import Play
from paleogym.core.batch import Batch
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.registry import rules_of

DEFAULT_GAMES = 400


class Pool(NamedTuple):
    """Published scores depend on a pool, so any change to how its games go needs a new version."""

    name: str
    version: int
    opponents: tuple[str, ...]
    shared_outcome: Callable[..., int] = by_last_mover


def benchmark_module(name: str) -> ModuleType | None:
    """It has `POOLS`, by the game's version, or else an `evaluate` of its own."""
    if not (Path(__file__).parent / name / "__init__.py").is_file():
        return None
    return import_module(f"{__package__}.{name}")


def pool_of(game: Game) -> Pool:
    pool = getattr(benchmark_module(game.name), "POOLS", {}).get(game.version)
    if pool and type(game.internal.rules) is rules_of(game.name, game.version):  # a subclass inherits the name
        return pool
    searchable = not game.internal.rules.why_no_search
    return Pool("generic", 1, ("random", *["heuristic"] * has_heuristic(game), *["mcts:32"] * searchable))


def open_deals(batch: Batch, seeds: Array) -> Play:
    """For `Tournament.chance`."""
    return open_shared(pool_of(batch.game).shared_outcome, batch, seeds)
