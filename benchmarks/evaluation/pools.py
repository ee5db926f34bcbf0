"""The opponents of a game's benchmark: the pool that it registers, or else a generic one."""

from collections.abc import Callable
from typing import NamedTuple

from paleogym.agents.registry import agents_of, has_heuristic, resolved
from paleogym.benchmarks.evaluation.shared_chance import by_last_mover, open_shared
from paleogym.benchmarks.tournament.shards import Play
from paleogym.core.batch import Batch
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.util import checks

DEFAULT_GAMES = 400


class Pool(NamedTuple):
    """The opponents that `evaluate` plays against.

    Attributes:
        name: Its name in results.
        version: Published scores depend on a pool, so any change to how its games go needs a new version.
        opponents: The names of the agents.
        shared_outcome: A kernel that draws chance so that the games of a deal share it. The default suits any game.
    """

    name: str
    version: int
    opponents: tuple[str, ...]
    shared_outcome: Callable[..., int] = by_last_mover


def pool_of(game: Game) -> Pool:
    pool = resolved(agents_of(game).pool)
    if pool is not None and not (isinstance(pool, Pool) and pool.opponents and not isinstance(pool.opponents, str)):
        raise ValueError(f"the pool of {game.name} must be a Pool with a list of opponents, not {checks.show(pool)}")
    if pool and type(game.internal.rules) is agents_of(game).rules:  # a subclass inherits the name
        return pool
    searchable = not game.internal.rules.why_no_search
    return Pool("generic", 1, ("random", *["heuristic"] * has_heuristic(game), *["mcts:32"] * searchable))


def open_deals(batch: Batch, seeds: Array) -> Play:
    """For `Tournament.chance`."""
    return open_shared(pool_of(batch.game).shared_outcome, batch, seeds)
