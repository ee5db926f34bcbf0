import numpy as np
import pytest

from .crafting import each, gone, guess, load, marks, names, say, step, talking


@pytest.mark.parametrize(
    ("age", "verb", "count"),
    [("mime", "mime", 64), ("language", "say", 56), ("clay", "point", 256), ("charcoal", "point", 256)],
)
def test_each_age_has_its_own_channel(age, verb, count):
    assert [name.split()[0] for name in names(talking(age))] == [verb] * count + ["wait", "pass"]


def test_a_line_is_two_points_and_a_drawing_has_24():
    state = say(talking("charcoal"), "point 1 2")
    assert (marks(state, 1), state.view(1)["message"]["pen"]) == ([], [[1, 2]])
    say(state, "point 3 4", *["point 0 0"] * 46)
    assert (marks(state, 1)[0], names(state)) == ([1, 2, 3, 4], ["wait", "pass", "clear"])
    assert marks(say(state, "clear")) == []


def test_sausages_use_up_the_clay_and_a_model_can_move():
    fat = "point 0 8", "point 15 8", "radius 5"
    state = say(talking("clay"), *fat, "animate hop", *fat[:2])
    message = state.view(1)["message"]
    assert (message["marks"], message["animation"], message["clay_left"]) == ([[0, 8, 15, 8, 5]], "hop", 240 - 149)
    assert [name for name in names(state) if "radius" in name] == [f"radius {index}" for index in range(5)]


def test_a_model_has_16_sausages_and_a_sentence_12_words():
    assert "point 0 0" not in names(say(talking("clay"), *["point 0 0", "point 0 0", "radius 0"] * 16))
    assert names(say(talking("language"), *["say big"] * 12)) == ["wait", "pass", "clear"]


def test_a_right_guess_scores_for_both_and_draws_the_next_card():
    state = say(talking(), "mime flap")
    word = state.to_dict()["word"]
    step(state, "mime hop", "wait", "right")
    assert (each(state, "words"), marks(state), gone(state)) == ([1, 0, 1, 0], [], 4 + 8 + 18)
    assert state.view(3)["previous"] == {"word": word, "age": "mime", "solver": 2}
    assert state.to_dict()["word"] != word


def test_chance_settles_right_guesses_in_one_step():
    state = talking()
    for move in ("wait", guess(state, 1, True), "wait", guess(state, 3, True)):
        state.step(move)
    assert state.chance_outcomes() == [("seat 1 is first", 0.5), ("seat 3 is first", 0.5)]
    state.step_chance("seat 3 is first")
    assert (each(state, "words"), each(state, "guesses")) == ([1, 0, 0, 1], [0, 4, 4, 4])


@pytest.mark.parametrize(("players", "share"), [(3, 6), (4, 4), (5, 3), (6, 2)])
def test_twelve_wrong_guesses_are_shared_out_and_public(players, share):
    state = talking(players=players)
    for _ in range(share):
        step(state, "wait", "wrong")
    assert [wrong["seat"] for wrong in state.view(2)["wrong_guesses"]] == [1] * share
    state.step("wait")
    assert (state.player, len(names(state))) == (2, 1 + 32 - share)


def test_hints_answer_the_latest_wrong_guess():
    state = talking()
    assert "naga" not in names(state)
    say(step(step(state, "wait", "wrong"), "wait", "wrong"), "ouaga", "naga")
    assert [wrong["hint"] for wrong in state.view(2)["wrong_guesses"]] == ["naga", "ouaga"]
    assert "naga" not in names(state)


def test_one_pass_a_turn():
    state = talking()
    word = state.to_dict()["word"]
    assert "pass" not in names(step(state, "pass"))
    assert (state.to_dict()["word"] != word, each(state, "words")) == (True, [0] * 4)


def test_all_see_how_long_the_speaker_has_been_idle():
    state, moves = talking(), ("wait", "wait", "mime hop", "wait", "pass")
    assert [step(state, move).view(1)["idle"] for move in moves] == [1, 2, 0, 1, 0]


@pytest.mark.parametrize(("split", "size"), [("train", 40), ("validation", 5), ("test", 32), ("all", 128)])
def test_the_lineup_is_one_set_from_the_split_in_an_order_for_each_seat(split, size):
    state = talking("clay", split=split, lineup=size)
    orders = [tuple(each["word"] for each in state.view(seat)["lineup"]) for seat in range(4)]
    assert (len(set(orders)) > 2, {frozenset(order) for order in orders}) == (True, {frozenset(orders[0])})
    assert (
        state.to_dict()["word"] in set(orders[0]) <= {card["clay"]["word"] for card in state.game.components["cards"]}
    )
    assert len(set(orders[0])) == size


@pytest.mark.parametrize(("view", "alike"), [("same", True), ("cross", False)])
def test_guessers_have_another_view_of_each_word_unless_it_is_the_same(view, alike):
    state = talking("charcoal", view=view)
    spoken, heard = ({each["word"]: each["row"] for each in state.view(seat)["lineup"]} for seat in (0, 1))
    features = state.game.features
    assert {np.array_equal(features[spoken[word]], features[heard[word]]) for word in spoken} == {alike}


def test_an_encoding_has_features_in_place_of_the_numbers_of_words():
    state = talking("charcoal", lineup=2)
    rows, encoded = [each["row"] for each in state.view(1)["lineup"]], state.game.encode(state.observation(1))
    assert np.array_equal(encoded[-2 * 268 :].reshape(2, 268)[:, :264], state.game.features[rows])
    damaged = state.observation(1)
    damaged[-12:] = 255
    with pytest.raises(ValueError, match="not an observation"):
        state.game.encode(damaged)


def test_a_pair_shares_its_card_message_guesses_and_reward():
    state = talking("language", 7, teams=True, reward="score")
    assert [state.view(seat)["card"] is not None for seat in range(7)] == [True] * 2 + [False] * 5
    step(step(state, "say big"), "wait", "say red", "wrong", "wrong")
    assert (marks(state, 6), each(state, "guesses")) == (["big", "red"], [0, 2, 4, 4])
    assert step(state, "wait", "wait", "wait", "right").returns() == [1, 1, 1, 1, 0, 0, 0]


def test_a_pair_cannot_overspend_and_whoever_begins_a_mark_finishes_it():
    state = talking("charcoal", 12, teams=True)
    step(state, "point 0 0", "wait", "wrong")
    assert state.player == 0
    for move in ("point 1 1", "wait"):
        state.step(move)
    assert state.player == 4
    assert len(load(12, teams=True).new(0).view(0)["tribes"]) == 6
