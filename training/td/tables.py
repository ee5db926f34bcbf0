"""The tables at which a run plays: its own game, and that game with other players or options."""

import json
from typing import Any

import numpy as np

from paleogym.core.encoding import scale_only
from paleogym.core.game import Game
from paleogym.core.internal.game import stored_options
from paleogym.jit.structs import Array
from paleogym.util import checks

MOST_VARIANTS = 100


def tables_of(game: Game, variants: str) -> list[Game]:
    """The game, and then those of the setting `variants`."""
    try:
        listed = checks.items(json.loads(variants or "[]"), "it", 0, MOST_VARIANTS)
        return [game, *(_variant(game, changes) for changes in listed)]
    except (ValueError, RecursionError) as error:
        raise ValueError(f'the setting variants must be a JSON list such as [{{"players": 2}}]: {error}') from None


def _variant(game: Game, changes: Any) -> Game:
    if not isinstance(changes, dict):
        raise ValueError(f"{checks.show(changes)} is not a dictionary of options")
    rules = type(game.internal.rules)
    options = game.options | dict(stored_options(rules, changes))
    variant = Game(rules, options.pop("players", game.num_players), game.reward, options)
    if _layout(variant) != _layout(game):
        raise ValueError(f"{checks.show(changes)} changes the layout of the game, so one network cannot play both")
    if rules.kernels.encode is not scale_only:
        raise ValueError(f"{game.name} has its own encode kernel, which may read the options")
    return variant


def _layout(game: Game) -> tuple[Any, ...]:
    inside = game.internal
    columns = {name: kind.columns.tolist() for name, kind in game.entities.items()}
    return inside.slot_dtype, inside.configs.dtype, inside.rules.observation, game.num_actions, columns


def table_numbers(games: int, tables: int, variant_share: float) -> Array:
    """Each game's table, in rising order."""
    varied = int(games * variant_share) if tables > 1 else 0
    if varied < tables - 1:
        raise ValueError(f"{varied} games are too few for {tables - 1} variants: raise games or variant_share")
    return np.concatenate([np.zeros(games - varied, np.int64), 1 + np.arange(varied) * (tables - 1) // max(varied, 1)])
