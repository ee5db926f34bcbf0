"""What every adapter shares: its arguments, its spaces and the price of an illegal action."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.jit.structs import Array
from paleogym.registry import load
from paleogym.util import checks
from paleogym.util.errors import IllegalAction


def game_from(game: str | Game, options: Mapping[str, Any]) -> Game:
    if not isinstance(game, Game):
        return load(game, **options)
    if options:
        raise ValueError(f"a loaded game already has its options, so {', '.join(options)} cannot be given")
    return game


def forfeits(illegal: str) -> bool:
    return checks.choice(illegal, "value of illegal", ("forfeit", "raise")) == "forfeit"


def encoded_space(game: Game, views: int = 1) -> spaces.Box:
    low, high = game.internal.encoded_range
    return spaces.Box(np.tile(low, views), np.tile(high, views), dtype=np.float32)


def wait_mask(game: Game) -> Array:
    mask = np.zeros(game.num_actions, np.int8)
    mask[game.internal.wait] = 1
    return mask


def forfeit(state: State, offenders: Iterable[int], refusal: IllegalAction) -> list[float]:
    """Warn, and give each seat's return when the offenders' sides lose on the spot."""
    warnings.warn(f"the game is forfeited (illegal='raise' would raise): {refusal}", stacklevel=3)
    game = state.game
    losers = {seat for offender in offenders for seat in game.internal.rules.side(offender)}
    others = game.num_players - len(losers)
    if game.reward == "win":
        return [-1.0 if seat in losers else 1 / others for seat in range(game.num_players)]
    # Below any score that playing on could bring, so that leaving a bad game never pays.
    worst = game.internal.rules.lowest_score - 1.0
    return [worst if seat in losers else earned for seat, earned in enumerate(state.returns())]
