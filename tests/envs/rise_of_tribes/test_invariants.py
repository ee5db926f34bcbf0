"""Random games keep the invariants. PALEOGYM_TEST_GAMES sets how many, for each player count."""

import os

import pytest

import paleogym

from .crafting import LARGEST, SMALLEST
from .invariants import check_state, play_games

GAMES = int(os.environ.get("PALEOGYM_TEST_GAMES", "500"))


@pytest.mark.parametrize("players", [2, 3, 4])
def test_random_games_keep_the_invariants_and_reach_every_event_and_goal(players):
    nodes, fired, completed = play_games(paleogym.load("rise_of_tribes", players), GAMES, seed=players)
    print(f"{players} players: {GAMES} games, {nodes} nodes", fired, completed)
    assert all(fired.values())
    assert [goal for goal, count in completed.items() if not count] == ["pottery"] * (players == 2)


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("options", [{"events": False}, {"components": LARGEST}, {"components": SMALLEST}])
def test_so_do_games_without_events_and_with_extreme_components(players, options):
    _, fired, _ = play_games(paleogym.load("rise_of_tribes", players, **options), GAMES // 10, seed=players)
    assert any(fired.values()) == options.get("events", True)


@pytest.mark.parametrize(("field", "message"), [("crowd", "crowd"), ("event_deck", "event"), ("invaded", "crowd|hex")])
def test_the_checks_notice_a_damaged_position(field, message):
    state = paleogym.load("rise_of_tribes").new(0)
    state.internal.slots["position"][field] += 1
    with pytest.raises(AssertionError, match=message):
        check_state(state)
