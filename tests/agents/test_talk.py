from functools import cache

import numpy as np
import pytest

import paleogym
from paleogym.benchmarks.evaluation.cro_magnon import evaluate
from paleogym.benchmarks.evaluation.cro_magnon.v0.first_guesses import first_guesses, words_solved
from paleogym.testing.play import samples

pytestmark = pytest.mark.xdist_group("talk")
EACH_AGE = pytest.mark.parametrize("age", ["mime", "clay", "language", "charcoal"])


@cache
def pair(age, speaker, guesser, **options):
    game = paleogym.load("cro_magnon", ages=age, single_turn=True, **options)
    return game, paleogym.agents.load(speaker, game, 0), paleogym.agents.load(guesser, game, 0), 200, 0


def accuracy(age, speaker, guesser):
    return first_guesses(*pair(age, speaker, guesser, split="test")).right.mean()


@EACH_AGE
def test_scripted_players_solve_2_to_4_words_and_far_fewer_without_the_message(age):
    solved = words_solved(*pair(age, "heuristic", "heuristic")).mean()
    assert 2 <= solved <= 4
    assert words_solved(*pair(age, "heuristic", "heuristic:blind")).mean() < solved / 4
    assert words_solved(*pair(age, "heuristic", "heuristic"), swapped=True).mean() < solved / 4


@EACH_AGE
def test_an_index_code_works_only_between_those_who_share_it(age):
    assert accuracy(age, "heuristic:index", "heuristic:index") > 0.9
    assert max(accuracy(age, "heuristic:index", "heuristic"), accuracy(age, "heuristic", "heuristic:index")) < 0.1


@EACH_AGE
def test_the_champion_is_understood_by_strangers_and_understands_them(age):
    assert min(accuracy(age, "champion", "heuristic"), accuracy(age, "heuristic:literal", "champion")) > 5 / 32


@EACH_AGE
@pytest.mark.parametrize("name", ["heuristic:literal", "heuristic:pragmatic", "champion"])
def test_a_speaker_shows_all_of_its_card_and_nothing_else(age, name):
    game, speaker, *_ = pair(age, name, name, top=400, ritual=False)
    state = game.new(3)
    while not state.view(0)["idle"]:
        state.step(speaker.act(state) if state.player == 0 else "wait")
    card, message = state.view(0)["card"], state.view(1)["message"]
    order = list if name == "heuristic:literal" else sorted
    assert (order(message["marks"]), message["animation"]) == (order(card["marks"]), card["animation"])


@pytest.mark.parametrize("options", [{"players": 4}, {"players": 9, "teams": True, "powa": "any"}])
def test_scripted_games_finish(options):
    game = paleogym.load("cro_magnon", **options)
    assert paleogym.benchmarks.arena(game, ["heuristic"] * game.num_players, games=18, workers=1).truncated == 0


@pytest.mark.parametrize("name", ["heuristic", "heuristic:blind", "heuristic:index", "champion"])
def test_moves_are_legal_in_any_position(name):
    game = paleogym.load("cro_magnon", 7, teams=True, powa="any", lineup=6, top=60)
    agent = paleogym.agents.load(name, game, 0)
    assert all(agent.act(state) in state.legal_actions() for state in samples(game, 400, games=2) if state.player >= 0)


def test_a_users_bot_is_evaluated_beside_the_controls():
    class Silent:
        def act(self, state):
            return "wait" if state.view(state.player)["phase"] == "talking" else state.legal_actions()[0]

    result = evaluate(
        paleogym.load("cro_magnon", split="test", ages="language", view="same", top=60),
        [Silent, "heuristic"],
        trials=12,
    )
    silent, scripted, blind, index = result.rows
    assert (silent.speaker.mean, silent.guesser.mean, silent.topographic_similarity) == (0, 0, None)
    assert (scripted.topographic_similarity > 0.3, blind.agent, index.together.mean) == (True, "heuristic:blind", 1)
    assert np.greater(result.cross_play, 0.5).tolist() == [[False, False], [False, True]]
