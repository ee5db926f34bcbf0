"""The players of CroMagnon-v0."""

from functools import cache

import numpy as np
import pytest

import paleogym
from paleogym.testing.play import samples

pytestmark = pytest.mark.xdist_group("talk")
EACH_AGE = pytest.mark.parametrize("age", ["mime", "clay", "language", "charcoal"])


@cache
def single_turn(age, **options):
    return paleogym.load("cro_magnon", version=0, ages=age, single_turn=True, **options)


def words_a_turn(age, speaker, guesser):
    """With `guesser` in every other seat."""
    batch = single_turn(age, split="test").batch(100, 0, autoreset=False)
    speaker, guesser = (paleogym.agents.load(name, batch.game, 0) for name in (speaker, guesser))
    while ((player := batch.latest.player) >= 0).any():
        moves = np.where(player == 0, speaker.act_batch(batch, player == 0), guesser.act_batch(batch, player > 0))
        batch.step(moves, where=player >= 0)
    return batch.internal.slots["position"]["solved"].mean()


@EACH_AGE
def test_scripted_players_solve_2_to_4_words_and_far_fewer_without_the_message(age):
    solved = words_a_turn(age, "heuristic", "heuristic")
    assert 2 <= solved <= 4
    assert words_a_turn(age, "heuristic", "heuristic:blind") < solved / 4


@EACH_AGE
def test_an_index_code_works_only_between_those_who_share_it(age):
    assert words_a_turn(age, "heuristic:index", "heuristic:index") > 3
    assert words_a_turn(age, "heuristic:index", "heuristic") < 1
    assert words_a_turn(age, "heuristic", "heuristic:index") < 1


@EACH_AGE
def test_the_champion_is_understood_by_strangers_and_understands_them(age):
    assert words_a_turn(age, "champion", "heuristic") > 1.5
    assert words_a_turn(age, "heuristic:literal", "champion") > 1.5


@EACH_AGE
@pytest.mark.parametrize("name", ["heuristic:literal", "heuristic:pragmatic", "champion"])
def test_a_speaker_shows_all_of_its_card_and_nothing_else(age, name):
    game = single_turn(age, top=400, ritual=False)
    speaker = paleogym.agents.load(name, game, 0)
    state = game.new(3)
    while not state.view(0)["idle"]:
        state.step(speaker.act(state) if state.player == 0 else "wait")
    card, message = state.view(0)["card"], state.view(1)["message"]
    order = list if name == "heuristic:literal" else sorted
    assert (order(message["marks"]), message["animation"]) == (order(card["marks"]), card["animation"])


@pytest.mark.parametrize("options", [{"players": 4}, {"players": 9, "teams": True, "powa": "any"}])
def test_scripted_games_finish(options):
    game = paleogym.load("cro_magnon", version=0, **options)
    assert paleogym.benchmarks.arena(game, ["heuristic"] * game.num_players, games=18, workers=1).truncated == 0


@pytest.mark.parametrize("name", ["heuristic", "heuristic:blind", "heuristic:index", "champion"])
def test_moves_are_legal_in_any_position(name):
    game = paleogym.load("cro_magnon", 7, version=0, teams=True, powa="any", lineup=6, top=60)
    agent = paleogym.agents.load(name, game, 0)
    assert all(agent.act(state) in state.legal_actions() for state in samples(game, 400, games=2) if state.player >= 0)
