"""The tables that game-independent tests run over."""

import pytest
from sealed_bids import SealedBids

import paleogym
from paleogym.registry import rules_of, versions_of

paleogym.register(SealedBids)

ALL_GAMES = paleogym.games()
BUILT_IN = [name for name in ALL_GAMES if rules_of(name).__module__.startswith("paleogym.")]
BOARD_GAMES = ["stone_age", "rise_of_tribes"]


def each_table(names=ALL_GAMES, slow=lambda game: False):
    """Parametrise `game` over every player count."""
    return _each([paleogym.load(name, n) for name in names for n in rules_of(name).player_counts], slow, "{0}-{1}")


def each_game(names=ALL_GAMES, slow=lambda game: False):
    """Parametrise `game` at its default player count."""
    return _each([paleogym.load(name) for name in names], slow, "{0}")


def each_version(names=ALL_GAMES):
    """Parametrise `game` over every version, at its default player count."""
    games = [paleogym.load(name, version=version) for name in names for version in versions_of(name)]
    return pytest.mark.parametrize("game", games, ids=lambda game: f"{game.name}-v{game.version}")


def middling(game):
    return min(game.internal.rules.player_counts) < game.num_players < max(game.internal.rules.player_counts)


def not_stone_age(game):
    return game.name != "stone_age"


def _each(games, slow, label):
    cases = [
        pytest.param(game, id=label.format(game.name, game.num_players), marks=[pytest.mark.slow] * slow(game))
        for game in games
    ]
    return pytest.mark.parametrize("game", cases)
