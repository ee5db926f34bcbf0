"""The tables that game-independent tests run over."""

import pytest
from sealed_bids import SealedBids

import paleogym
from paleogym.registry import rules_of

paleogym.register(SealedBids)

ALL_GAMES = paleogym.games()
BUILT_IN = [name for name in ALL_GAMES if rules_of(name).__module__.startswith("paleogym.")]
BOARD_GAMES = ["stone_age", "rise_of_tribes"]


def each_table(names=ALL_GAMES):
    """Parametrise `game` over every player count."""
    games = [paleogym.load(name, players) for name in names for players in rules_of(name).player_counts]
    return pytest.mark.parametrize("game", games, ids=lambda game: f"{game.name}-{game.num_players}")


def each_game(names=ALL_GAMES):
    """Parametrise `game` at its default player count."""
    return pytest.mark.parametrize("game", [paleogym.load(name) for name in names], ids=lambda game: game.name)
