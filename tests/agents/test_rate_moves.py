"""`rate_moves`."""

from functools import cache

import numpy as np
import pytest
from every_game import BOARD_GAMES, each_game
from hypothesis import given
from hypothesis import strategies as st
from nim import STONES, Nim

import paleogym
from paleogym.agents import rate_moves
from paleogym.agents.playouts.estimates import chance_of, luck_weight
from paleogym.agents.playouts.playing import NO_ACTION, Playouts
from paleogym.core.chance import branches
from paleogym.core.game import Game

NIM = Game(Nim, 2, "win", {})


def course_of(game, seed, agent="champion"):
    state = game.new(seed)
    player = paleogym.agents.load(agent, game, seed)
    course = []
    while state.player >= 0:
        course.append(state.copy())
        state.step(player.act(state))
    return course


@cache
def movers_chance(stones):
    """In Nim, when both play at random."""
    return np.mean([1 - movers_chance(stones - taken) for taken in (1, 2) if taken <= stones]) if stones else 0.0


def test_the_intervals_cover_the_true_chance_and_are_no_wider_than_they_must_be():
    moves = [move for seed in range(150) for move in rate_moves(NIM.new(0), 200, seed, threads=1)]
    covered = [move.low <= 1 - movers_chance(STONES - 1 - move.action) <= move.high for move in moves]
    assert 0.92 < np.mean(covered) < 0.985


@given(st.lists(st.floats(-1, 2), min_size=1, max_size=30))
def test_a_chance_lies_in_its_interval_and_that_between_0_and_1(wins):
    found = chance_of(np.array(wins))
    assert 0 <= found.low <= found.mean <= found.high <= 1


def test_a_bot_in_python_can_play_on_and_a_sure_result_has_an_interval_too():
    class Perfect:
        def act(self, state):
            return int((STONES - state.to_dict()["taken"]) % 3 == 2)

    win, loss = rate_moves(NIM.new(0), 40, agent=Perfect)
    assert [(move.action, move.win_rate, move.margin) for move in (win, loss)] == [(0, 1, 1), (1, 0, -1)]
    assert 0 < loss.high < 0.5 < win.low < 1


def test_the_field_beats_the_tool_maker_in_the_opening_and_close_moves_get_the_playouts():
    game = paleogym.load("stone_age", 2)
    state = game.new(0)
    done = []
    moves = rate_moves(state, 1000, progress=done.append)
    by_name = {game.action_name(move.action): move for move in moves}
    assert moves[0] == by_name["place field"]
    assert moves[0].low < 0.62 < moves[0].high
    assert by_name["place toolmaker"].low < 0.38 < by_name["place toolmaker"].high < moves[0].win_rate + 0.05
    assert sorted(move.action for move in moves) == state.legal_actions()
    assert [move.win_rate for move in moves] == sorted((move.win_rate for move in moves), reverse=True)
    assert sum(move.playouts for move in moves) == 1000
    assert moves[0].playouts > 10 * moves[-1].playouts
    assert done == sorted(done)
    assert done[-1] == 1


@pytest.mark.parametrize("name", BOARD_GAMES)
def test_luck_averages_nothing_and_its_removal_steadies_the_results(name):
    game = paleogym.load(name, 2)
    player = paleogym.agents.load("champion-v1", game, 0)
    middles = (course[len(course) // 2] for course in (course_of(game, seed, "champion-v1") for seed in range(30)))
    state = next(state for state in middles if abs(player.policy(state).values[0]) < 0.3)
    found = Playouts(player).play(state, 0, np.full(400, NO_ACTION), branches(0, np.arange(400)))
    wins = found.wins[:, 0]
    luck = found.luck[:, 0]
    assert abs(luck.mean()) < 3 * luck.std() / np.sqrt(len(luck))
    assert (wins - luck_weight([found]) * luck).var() < 0.9 * wins.var()


@each_game()
def test_in_any_game_the_ratings_depend_on_no_secret_no_coming_die_and_no_thread(game):
    state = course_of(game, 0, "random")[-8]
    before = state.to_dict()
    moves = rate_moves(state, 60, agent="random", threads=1)
    assert state.to_dict() == before
    assert state.resample(state.player, 1).to_dict() != before
    assert rate_moves(state.resample(state.player, 1), 60, agent="random", threads=3) == moves


@pytest.mark.parametrize(("name", "options"), [("stone_age", {"open_cards": False}), ("rise_of_tribes", {})])
def test_nor_do_the_champions_but_they_depend_on_the_seed(name, options):
    course = course_of(paleogym.load(name, 2, **options), 0)
    state = course[-len(course) // 4]
    moves = rate_moves(state, 40, threads=1)
    assert rate_moves(state.resample(state.player, 1), 40, threads=3) == moves
    assert rate_moves(state, 40, seed=1) != moves


def test_nobody_wins_a_truncated_game():
    moves = rate_moves(paleogym.load("stone_age", 2, max_rounds=1).new(0), 1)
    assert {(move.win_rate, move.playouts) for move in moves} == {(0, 1)}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"playouts": 0}, "playouts must be a whole number from 1"),
        ({"playouts": 10**9}, "playouts must be"),
        ({"playouts": 2.5}, "playouts must be"),
        ({"seed": -1}, "seed must be"),
        ({"threads": 0}, "threads must be"),
        ({"agent": "oracle"}, "unknown agent 'oracle'"),
        ({"progress": True}, "progress must be a function"),
        ({"state": NIM}, "state must be a State"),
    ],
)
def test_bad_input_is_refused_by_name(given, message):
    with pytest.raises(ValueError, match=message):
        rate_moves(**{"state": NIM.new(0)} | given)


def test_a_position_without_a_decision_is_refused():
    state = NIM.new(0)
    while state.player >= 0:
        state.step(0)
    with pytest.raises(ValueError, match="the game is over"):
        rate_moves(state)
    with pytest.raises(ValueError, match="chance is next"):
        rate_moves(paleogym.load("stone_age").new(0, manual_chance=True))
