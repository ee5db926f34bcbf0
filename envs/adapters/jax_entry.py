"""`jax_env`, which can be imported without JAX."""

from typing import TYPE_CHECKING, Any

from paleogym.adapters.common import game_from
from paleogym.core.game import Game
from paleogym.util import checks
from paleogym.util.extras import require

if TYPE_CHECKING:
    from paleogym.adapters.jax import JaxEnv


def jax_env(game: str | Game, players: int | None = None, *, auto_reset: bool = False, **options: Any) -> "JaxEnv":
    """A game with Pgx's interface, for use under `jit`, `vmap` and `scan`. It needs the `jax` extra.

    The games stay on the CPU, wherever the arrays are.

    Args:
        game: A name or a `Game`.
        players: The number of seats.
        auto_reset: Start a new game in the step that ends one, keeping that step's `rewards`, `terminated` and
            `truncated`. Pgx's wrapper of this name works too, but it deals a spare game for every row at every step.
        **options: Further keywords of `paleogym.load`.
    """
    require("jax", "jax")
    from paleogym.adapters.jax import JaxEnv

    loaded = game_from(game, options if players is None else options | {"players": players})
    return JaxEnv(loaded, checks.boolean(auto_reset, "auto_reset"))
