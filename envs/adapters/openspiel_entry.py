"""`openspiel_game`, which can be imported without OpenSpiel."""

from typing import Any

from paleogym.adapters.common import game_from
from paleogym.core.game import Game
from paleogym.util.extras import require


def openspiel_game(game: str | Game, players: int | None = None, **options: Any) -> Any:
    """A game as a registered `pyspiel.Game`, with explicit chance. It needs the `openspiel` extra.

    OpenSpiel's Python algorithms run on it. Its C++ bots crash on any game that is written in Python, as this one is.

    Args:
        game: A name or a `Game`.
        players: The number of seats.
        **options: Further keywords of `paleogym.load`.
    """
    require("openspiel", "pyspiel")
    from paleogym.adapters.openspiel import spiel_game

    return spiel_game(game_from(game, options if players is None else options | {"players": players}))
