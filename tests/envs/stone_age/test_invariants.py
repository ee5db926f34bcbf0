"""Random games keep the invariants. PALEOGYM_TEST_GAMES sets how many, for each player count."""

import os

import pytest

import paleogym

from .invariants import check_state, play_games

GAMES = int(os.environ.get("PALEOGYM_TEST_GAMES", "300"))


@pytest.mark.parametrize("players", [2, 3, 4])
def test_random_games_keep_the_invariants(players):
    for open_cards, games in ((True, GAMES - GAMES // 2), (False, GAMES // 2)):
        game = paleogym.load("stone_age", players=players, open_cards=open_cards)
        nodes = play_games(game, games, seed=2 * players + open_cards)
        print(f"{players} players, {open_cards=}: {games} games, {nodes} nodes")
        assert nodes >= 100 * games


@pytest.mark.parametrize(
    ("field", "message"),
    [("deck_size", "deck size"), ("crowd", "crowd"), ("heights", "height"), ("unseen_buildings", "buildings")],
)
def test_the_checks_notice_a_damaged_position(field, message):
    state = paleogym.load("stone_age").new(0)
    state.internal.slots["position"][field] += 1
    with pytest.raises(AssertionError, match=message):
        check_state(state)
