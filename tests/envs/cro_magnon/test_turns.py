from collections import Counter

import pytest

from .crafting import close, each, edit, gone, load, names, opening, roll, run_out, say, step, talking


def test_the_track_has_ages_of_5_6_7_and_6_squares():
    assert Counter(opening().view(0)["track"]) == {"mime": 5, "clay": 6, "language": 7, "charcoal": 6}


@pytest.mark.parametrize(
    ("square", "age"), [(4, "mime"), (5, "clay"), (10, "clay"), (11, "language"), (17, "language"), (18, "charcoal")]
)
def test_the_speakers_square_sets_the_age(square, age):
    state = edit(opening(top=40), square=[0, square, 0, 0])
    state.step("toifair")
    assert (close(roll(state)).view(0)["speaker"], state.view(0)["age"]) == (1, age)


def test_ages_share_the_track_when_only_some_are_played():
    assert load(ages="Charcoal, 1").new(0).view(0)["track"] == ["mime"] * 12 + ["charcoal"] * 12


def test_the_top_lasts_120_give_or_take_a_quarter_and_one_spin_in_ten_fails():
    state = opening()
    state.step("spin")
    assert dict(state.chance_outcomes()) == pytest.approx({"failed spin": 0.1, "good spin": 0.9})
    state.step_chance("good spin")
    assert [name for name, _ in state.chance_outcomes()] == [f"top {ticks}" for ticks in range(90, 151)]


@pytest.mark.parametrize("choice", ["spin", "keep spin"])
def test_a_failed_spin_is_seen_and_may_be_redone_once(choice):
    state = opening()
    state.step("spin")
    state.step_chance("failed spin")
    assert (state.view(1)["top"]["failed"], names(state)) == (True, ["spin", "keep spin"])
    state.step(choice)
    view = roll(state, "failed spin").view(1)
    assert (view["phase"], view["top"]["shortest"], view["top"]["longest"]) == ("talking", 23, 37)


def test_what_each_step_costs():
    state, times = talking(), []
    for moves in [["wait"], ["mime flap"], ["clear"], ["wait", "wrong"], ["naga"], ["pass"], ["wait", "right"]]:
        before = gone(state)
        times.append(gone(step(state, *moves)) - before)
    assert (gone(talking()), times) == (4, [1, 8, 1, 1, 1, 18, 18])


def test_the_top_wobbles_and_stops_at_its_budget():
    state, wobbles = talking(), {}
    while state.view(1)["phase"] == "talking":
        wobbles.setdefault(state.view(1)["top"]["wobble"], gone(state))
        step(state)
    assert (wobbles, gone(state)) == ({"steady": 4, "wobbling": 90, "toppling": 110}, 120)


@pytest.mark.parametrize(
    ("first", "second", "calls", "squares"),
    [
        ("toifair", "toifair", [], [2, 2, 0, 0]),
        ("spin", "wait", [], [2, 2, 0, 0]),
        ("spin", "toifair", ["wait", "toipa"], [1, 2, 0, 0]),
        ("toifair", "wait", ["toipa"], [1, 2, 0, 0]),
        ("spin", "wait", ["toipa", "toipa", "toipa"], [1, 2, 0, 0]),
        ("toifair", "toifair", ["toipa", "toipa"], [2, 1, 0, 0]),
    ],
)
def test_toipa_costs_a_word_to_a_forgetful_speaker_or_to_a_false_caller(first, second, calls, squares):
    state = opening()
    state.step(first)
    step(step(roll(state), "wait", "right"), "wait", "right")
    run_out(state).step(second)
    assert each(step(state, "wait", *calls), "square") == squares


def test_without_the_ritual_a_turn_has_only_talk():
    state = step(talking(ritual=False), "wait", "right")
    assert gone(state) == 18
    assert (run_out(state).view(0)["phase"], each(state, "square")) == ("talking", [1, 1, 0, 0])


@pytest.mark.parametrize(("words", "squares"), [(7, [5, 5, 0, 0]), (6, [5, 5, 0, 0]), (5, [5, 4, 0, 0])])
def test_a_pawn_moves_five_squares_at_most_after_the_penalty(words, squares):
    state = talking()
    for _ in range(words):
        step(state, "wait", "right")
    assert each(close(state, "toipa"), "square") == squares


@pytest.mark.parametrize(("squares", "winner"), [([22, 23, 23, 0], 0), ([0, 23, 23, 0], 2), ([0, 23, 22, 0], 1)])
def test_the_speaker_moves_first_and_then_guessers_in_the_order_of_their_words(squares, winner):
    state = step(step(edit(talking(), square=squares), "wait", "wait", "right"), "wait", "right")
    assert (close(state).terminated, state.winners(), each(state, "square").count(24)) == (True, [winner], 1)


def test_used_cards_return_after_the_turn_or_when_the_pile_runs_out():
    state, words = roll(opening(ritual=False, top=600, split="test")), []
    for _ in range(33):
        words.append(state.to_dict()["word"])
        step(state, "wait", "right")
    assert (len(set(words[:32])), len(state.to_dict()["used"])) == (32, 1)
    assert close(step(talking(), "pass")).to_dict()["used"] == []


def test_max_turns_truncates():
    state = close(talking(max_turns=1))
    assert (state.truncated, state.terminated, state.returns()) == (True, False, [0, 0, 0, 0])


def test_the_costume_starts_one_square_ahead():
    assert each(opening(costume=2), "square") == [0, 0, 1, 0]
    assert each(opening(6, teams=True, costume=3), "square") == [0, 1, 0]


@pytest.mark.parametrize(("reward", "paid"), [("win", [0, 0, 0, 0]), ("score", [1, 0, 1, 0]), ("coop", [1, 1, 1, 1])])
def test_what_a_solved_word_pays(reward, paid):
    assert step(say(talking(reward=reward), "mime flap"), "wait", "wait", "right").returns() == paid


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 7}, "teams=True seats 6 to 12"),
        ({"players": 5, "teams": True}, "players must be one of 6"),
        ({"lineup": 33, "split": "test"}, "from 2 to 32"),
        ({"ages": "stone"}, "unknown age"),
        ({"costume": 4}, "from 0 to 3"),
        ({"powa": "all"}, "unknown powa"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        load(**options)
