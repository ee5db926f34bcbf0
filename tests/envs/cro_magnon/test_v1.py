"""Where version 1 differs from version 0."""

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import paleogym
from paleogym.cro_magnon.v1 import deck, encoding
from paleogym.cro_magnon.v1.spelling import card_named
from paleogym.testing import CHECKS, check_game

from .crafting import close, each, edit, gone, load, marks, names, roll, run_out, say, step, talking


def v1(age="mime", word=None, **options):
    state = talking(age, version=1, **options)
    return state if word is None else state.game.from_dict(state.to_dict() | {"word": word})


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
@pytest.mark.parametrize(
    "players", [3, pytest.param(4, marks=pytest.mark.slow), pytest.param(5, marks=pytest.mark.slow), 6]
)
def test_conformance_of_v0(players, check):
    """tests/envs/test_conformance.py has the latest version."""
    check(load(players, version=0, max_turns=6))


@pytest.mark.parametrize(
    "options", [{"ages": "clay,charcoal"}, pytest.param({"lineup": 8, "split": "validation"}, marks=pytest.mark.slow)]
)
def test_conformance_with_teams_and_powas(options):
    check_game(load(9, version=1, teams=True, powa="any", max_turns=3, **options))


def test_the_latest_version_is_the_default_and_an_id_names_its_own():
    assert paleogym.load("cro_magnon").version == paleogym.env("cro_magnon").game.version == 1
    assert [gymnasium.make(f"paleogym/CroMagnon-v{n}").unwrapped.game.version for n in (0, 1)] == [0, 1]


@pytest.mark.parametrize(("lineup", "kind", "count"), [(None, "wrong_guesses", 13), (4, "cards", 4)])
def test_an_entity_has_the_floats_of_its_word(lineup, kind, count):
    state = step(v1("clay", lineup=lineup), "wait", "wrong")
    game, encoded = state.game, state.game.encode(state.observation(0))
    things = encoded[game.entities[kind].columns]
    (wrong,) = [each["row"] for each in state.view(0)["lineup"] if each["status"] == "wrong"]
    is_wrong = things[:, game.entities[kind].features.index("lineup.*.wrong")] == 1
    assert np.array_equal(things[is_wrong, :640], game.features[[wrong]])
    assert len(things) == count
    table = game.entities["table"]
    assert table.columns[0, table.features.index("picture.0.0")] == encoding.PICTURE_AT
    assert game.action_entities[game.action_id("guess 2")] == ((("cards", 2),) if lineup else ())


@pytest.mark.parametrize("age", range(4))
def test_the_deck_keeps_near_synonyms_together_and_has_no_examples_for_test_words(age):
    rows, meanings = deck.load_rows(age), deck.load_features()[deck.rows_of(age), : deck.MEANING]
    assert len({row["word"] for row in rows}) == 512
    test = deck.SPLITS["test"]
    assert len(test) == 128
    assert (meanings[test] @ meanings[: test.start].T).max() < 0.71
    assert not any(rows[card].get(key) for card in test for key in ("view0", "view1", "animation"))


def test_the_speaker_has_a_word_and_a_picture_but_no_marks():
    state = v1("charcoal", "cat")
    card = state.view(0)["card"]
    assert (card["word"], card["marks"], state.view(1)["card"]) == ("cat", [], None)
    speaker, guesser = (state.game.encode(state.observation(seat)) for seat in (0, 1))
    row = 1 + 3 * 512 + deck.load_words()[3].index("cat")
    assert np.array_equal(speaker[encoding.WORD_AT : encoding.PICTURE_AT], state.game.features[row])
    shades = [int(shade, 16) / 15 for line in card["picture"] for shade in line]
    assert max(shades) > 0.5
    assert np.allclose(speaker[encoding.PICTURE_AT : encoding.ASKED_AT], shades)
    assert not guesser[encoding.WORD_AT :].any()


def test_a_guesser_may_name_any_word_of_the_age():
    state = v1("clay", "cat")
    state.step("wait")
    assert len(names(state)) == 1 + 512
    state.step("guess Dogs")
    state.step("  CATS ")
    state.step("wait")
    assert each(roll(state), "words") == [1, 0, 1, 0]
    assert each(state, "guesses") == [0, 3, 4, 4]


def test_a_word_that_cannot_be_guessed_is_refused_with_the_reason():
    state = step(v1("clay", "cat"), "wait", "dog")
    with pytest.raises(paleogym.IllegalAction, match="legal actions of seat 0"):
        state.step("cat")
    state.step("wait")
    with pytest.raises(paleogym.IllegalAction, match="did you mean 'giraffe'"):
        state.step("guess girafe")
    with pytest.raises(paleogym.IllegalAction, match="'dog' has been guessed already"):
        state.step("dogs")


def test_a_typed_guess_finds_its_place_in_a_line_up():
    state = v1(lineup=4)
    word = state.view(0)["card"]["word"]
    assert each(step(state, "wait", "wait", f"guess {word.upper()}"), "words") == [1, 0, 1, 0]


@pytest.mark.parametrize(
    ("typed", "word"),
    [("Mice", "mouse"), ("knives", "knife"), ("cherry", "cherries"), ("cacti", "cactus"), ("snowmen", "snowman")],
)
def test_plurals(typed, word):
    assert deck.load_words()[1][card_named(typed, 1)] == word


@settings(derandomize=True, max_examples=200)
@given(st.integers(0, 3), st.integers(0, 511), st.sampled_from([str.upper, str.title, " {}! ".format]))
def test_every_word_names_its_own_card(age, card, typed):
    assert card_named(typed(deck.load_words()[age][card]), age) == card


def test_the_opening_toifair_takes_no_time_and_a_false_toipa_costs_nothing():
    state = v1()
    assert state.view(0)["toifairs"]["opening"]
    assert gone(state) == 0
    step(state, "wait", "right")
    assert each(close(state, "toipa", "toipa"), "square") == [1, 1, 0, 0]


def test_a_true_toipa_still_costs_the_speaker():
    state = run_out(step(v1(), "wait", "right"))
    state.step("wait")
    assert each(step(state, "wait", "toipa"), "square") == [0, 1, 0, 0]


def test_a_turn_ends_when_nobody_can_guess():
    state = edit(v1(), guesses=[0, 1, 1, 0])
    assert step(state, "wait", "wrong").view(0)["phase"] == "talking"
    assert step(state, "wait", "wait", "wrong").view(0)["phase"] == "closing"


def test_an_unused_extra_guess_keeps_the_turn_going():
    state = edit(v1(powa="any", effects=["lengthen", "extra guess"]), guesses=[0, 1, 0, 0])
    assert step(state, "wait", "wrong").view(0)["phase"] == "talking"


def test_the_used_cards_return_when_the_pile_runs_out():
    state = v1("clay", "cat")
    state = state.game.from_dict(state.to_dict() | {"used": [word for word in deck.load_words()[1] if word != "cat"]})
    assert step(state, "wait", "right").to_dict()["used"] == []


def test_half_of_the_words_are_ruled_out_by_that_powa():
    state = step(v1("clay", "baby", powa="any", effects=["lengthen", "halve"]), "wait", "powa")
    left = [[entry["word"] for entry in state.view(seat)["lineup"] if entry["status"] == "open"] for seat in (1, 2)]
    assert [len(words) for words in left] == [256, 512]
    assert "baby" in left[0]


def test_teammates_speak_together():
    state = step(v1(players=6, teams=True), "mime flap", "mime tiny")
    assert (marks(state), gone(state)) == (["flap", "tiny"], 8)
    say(state, *["mime hop"] * 9)
    assert marks(step(state, "mime run", "mime walk"))[-2:] == ["hop", "run"]


def test_teammates_each_have_a_pen():
    state = step(v1("charcoal", players=6, teams=True), "point 1 2", "point 8 9")
    pens = [(message["pen"], message["other_pen"]) for message in (state.view(seat)["message"] for seat in range(3))]
    assert pens == [([[1, 2]], [[8, 9]]), ([[8, 9]], [[1, 2]]), ([[1, 2]], [[8, 9]])]
    assert marks(step(state, "point 3 4", "point 10 11")) == [[1, 2, 3, 4], [8, 9, 10, 11]]


def test_teammates_cannot_overspend_the_clay():
    state = v1("clay", players=6, teams=True)
    for move in ("point 0 0", "point 15 15", "radius 5"):
        step(state, move, move)
    assert len(marks(state)) == 1
