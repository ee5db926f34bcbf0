"""The scale of a network's values, which is that of the returns under `reward="win"`."""

from typing import Any

import numpy as np

from paleogym.core.game import Game
from paleogym.jit.structs import Array

# A linear head that has learnt returns from -1 to 1 overshoots them a little. Values past this are on another scale.
MOST_OVERSHOOT = 1.5


def win_returns(values: Array) -> Array | None:
    """The values within the limits of a return, or None if they are plainly something else."""
    return values.clip(-1, 1) if np.abs(values).max(initial=0) <= MOST_OVERSHOOT else None


def returns_from_chances(game: Game, chances: Any) -> Any:
    """From each seat's share of the win, as an array or a tensor. A side's seats share its win or its loss."""
    team = len(game.internal.rules.side(0))
    return chances - (1 - team * chances) / (game.num_players - team)


def chances_from_returns(game: Game, returns: Any) -> Any:
    """The reverse of `returns_from_chances`."""
    rivals = game.num_players - len(game.internal.rules.side(0))
    return (rivals * returns + 1) / game.num_players
