import pytest

from .crafting import each, edit, gone, load, marks, names, run_out, say, step, talking

LINES = "point 1 1", "point 2 2", "point 9 9", "point 15 12"


def with_powa(effect, age="mime", powa="any"):
    """Seat 1 has it, unless it is for a speaker."""
    effects = [effect] if effect in ("lengthen", "extra pass") else ["lengthen", effect]
    return talking(age, effects=effects, powa=powa)


def use(state):
    return step(state, "wait", "powa")


def may_use(state):
    state = state.copy()
    state.step("wait")
    return "powa" in names(state)


def test_thirteen_tribes_have_thirteen_powas():
    tribes = load().components["tribes"]
    assert (len({tribe["effect"] for tribe in tribes}), tribes[0]["name"]) == (13, "Politicos-Véros")


@pytest.mark.parametrize(
    ("mode", "squares", "allowed"),
    [
        ("off", [1, 0, 1, 1], False),
        ("any", [0, 9, 0, 0], True),
        ("last", [1, 1, 2, 2], True),
        ("last", [2, 1, 0, 2], False),
    ],
)
def test_the_mode_says_who_may(mode, squares, allowed):
    assert may_use(edit(with_powa("shorten", powa=mode), square=squares)) == allowed


def test_once_a_turn():
    assert not may_use(use(with_powa("shorten")))


def test_politicos_veros_takes_half_the_clay_or_a_word():
    assert use(with_powa("embezzle", "clay")).view(0)["message"]["clay_left"] == 120
    assert marks(use(say(with_powa("embezzle", "clay"), "point 0 8", "point 15 8", "radius 5"))) == []
    state = with_powa("embezzle")
    assert not may_use(state)
    assert each(use(step(state, "wait", "wait", "right")), "words") == [0, 1, 1, 0]


def test_a_position_loads_after_the_guesser_of_a_word_takes_the_speakers_too():
    state = use(step(with_powa("embezzle"), "wait", "right"))
    assert each(state.game.from_dict(state.to_dict()), "words") == [0, 2, 0, 0]


def test_the_top_is_shortened_or_lengthened_by_a_sixth():
    assert gone(run_out(use(with_powa("shorten")))) == 100
    assert gone(run_out(step(with_powa("lengthen"), "powa"))) == 140


def test_a_shaken_line_slips_but_stays_on_the_grid():
    state = use(with_powa("shake", "charcoal"))
    for point in LINES:
        step(state, point, chance=["slip 1 -1"])
    assert marks(state) == [[2, 0, 3, 1], [9, 8, 15, 11]]


def test_a_dropped_token_still_takes_its_time():
    state = step(use(with_powa("drop")), "mime hop", chance=["token lost"])
    assert (marks(step(state, "mime run", chance=["token heard"])), gone(state)) == (["run"], 4 + 1 + 16)


@pytest.mark.parametrize(
    ("effect", "age", "move", "knowing"),
    [
        ("drop", "mime", "mime hop", [0]),
        ("shake", "charcoal", "point 1 2", [0]),
        ("cover", "charcoal", "point 1 2", [0, 1]),
        ("mirror", "charcoal", "point 1 2", [0, 1]),
        ("shorten", "charcoal", "point 1 2", [0, 1, 2, 3]),
    ],
)
def test_a_history_does_not_undo_a_powa(effect, age, move, knowing):
    state = step(use(talking(age, effects=["lengthen", effect], record=True, powa="any")), move)
    assert [seat for seat in range(4) if move in [name for _, _, name in state.history(seat)]] == knowing


def test_a_banned_token_is_struck_out_for_the_turn():
    state = use(say(with_powa("ban"), "mime hop", "mime run", "mime hop"))
    assert (marks(state), "mime hop" in names(step(state, "pass"))) == (["run"], False)


def test_the_latest_mark_is_erased():
    assert marks(use(say(with_powa("erase", "charcoal"), *LINES))) == [[1, 1, 2, 2]]


@pytest.mark.parametrize(("effect", "seen"), [("cover", [[9, 9, 15, 12]]), ("mirror", [[14, 1, 13, 2], [6, 9, 0, 12]])])
def test_only_the_other_guessers_view_is_marred(effect, seen):
    state, whole = use(say(with_powa(effect, "charcoal"), *LINES)), [[1, 1, 2, 2], [9, 9, 15, 12]]
    assert [marks(state, seat) for seat in range(4)] == [whole, whole, seen, seen]


def test_the_leading_other_guesser_is_frozen_for_20_ticks():
    state = use(edit(with_powa("freeze"), square=[9, 8, 1, 2]))
    assert each(say(state, *["wait"] * 19), "frozen") == [False, False, False, True]
    with pytest.raises(AssertionError, match="not asked"):
        step(state.copy(), "wait", "wait", "wait", "right")
    assert each(step(step(state), "wait", "wait", "wait", "right"), "words") == [1, 0, 0, 1]


def test_an_extra_guess_and_an_extra_pass():
    assert each(use(with_powa("extra guess")), "guesses") == [0, 5, 4, 4]
    assert "pass" not in names(say(with_powa("extra pass"), "powa", "pass", "pass"))


def test_half_of_the_users_lineup_is_ruled_out():
    state = use(with_powa("halve"))
    own, other = ([each["word"] for each in state.view(seat)["lineup"] if each["status"] == "open"] for seat in (1, 2))
    assert (len(own), len(other), state.to_dict()["word"] in own) == (16, 32, True)
