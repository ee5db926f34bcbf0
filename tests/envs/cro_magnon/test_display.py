"""What the table, the drawing and the text say about the end of a turn and of a game."""

import pytest

from paleogym.cro_magnon.display.panels import panels
from paleogym.pictures.style import SEAT_COLOURS

from .crafting import close, edit, run_out, step, talking

pytestmark = pytest.mark.xdist_group("cro_magnon v1")
NAMES = ["Ann", "Bob", "Cy", "Dee"]
OUT, STOPPED = "The guesses have run out", "The top has stopped"


def commentary(state):
    rules = state.game.internal.rules
    return rules.commentary(0, NAMES, rules)


def all_that_is_shown(state):
    view = state.view(0)
    titles = " ".join(tile.title for panel in panels(view, NAMES) for tile in panel.tiles)
    return [commentary(state).prompt(view), titles, state.describe(0), state.draw(0)]


def test_a_turn_that_ends_with_the_last_guess_does_not_blame_the_top():
    state = step(edit(talking(version=1), guesses=[0, 1, 0, 0]), "wait", "wrong")
    assert all(OUT in shown and STOPPED not in shown for shown in all_that_is_shown(state))


@pytest.mark.parametrize(("version", "guesses"), [(1, [0, 1, 0, 0]), (0, [0, 0, 0, 0])])
def test_a_turn_that_ends_with_the_top_says_so(version, guesses):
    state = run_out(edit(talking(version=version), guesses=guesses))
    assert all(STOPPED in shown and OUT not in shown for shown in all_that_is_shown(state))


@pytest.mark.parametrize("ritual", [True, False])
@pytest.mark.parametrize("move", ["wait", "pass"])
def test_the_log_tells_that_the_guesses_ran_out(move, ritual):
    state = edit(talking(version=1, ritual=ritual), guesses=[0, 1, 0, 0]).copy(record=True)
    before = state.view(0)
    step(state, move, "wrong")
    told = [remark.words for remark in commentary(state).tell(before, state.history(0), state.view(0))]
    assert [text for text in told if text.startswith(OUT)] != []
    assert [text for text in told if STOPPED in text] == []


def test_the_winners_pawn_stays_on_the_track():
    state = close(step(edit(talking(version=1), square=[23, 0, 0, 0]), "wait", "right"))
    assert state.scores()[0] == 24
    for narrow in (False, True):
        ages = [piece for piece in commentary(state).board(state.view(0), narrow).pieces if piece.key.startswith("age")]
        assert SEAT_COLOURS[0] in ages[-1].picture
