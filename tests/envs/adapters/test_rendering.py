import copy
import sys
from types import SimpleNamespace

import gymnasium
import matplotlib
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

import paleogym
from paleogym.pictures import rgb_array
from paleogym.pictures.screen import Screen

STONE_AGE = "paleogym/StoneAge-v0"


@pytest.fixture
def shown(monkeypatch):
    pictures = []
    monkeypatch.setattr(Screen, "show", lambda screen, svg: pictures.append(svg))
    return pictures


@pytest.mark.filterwarnings("ignore:The old environment creation API")
def test_pettingzoos_own_check(shown):
    from pettingzoo.test import render_test

    render_test(lambda render_mode: paleogym.env("stone_age", players=2, render_mode=render_mode))
    assert shown


@pytest.mark.parametrize("make", [paleogym.env, paleogym.parallel_env])
def test_pettingzoo_shows_each_step_as_the_seat_to_move_sees_it(make, shown):
    env = make("stone_age", render_mode="human")
    env.reset(seed=0)
    opening = env.game_state
    env.step("place hut" if make is paleogym.env else {"player_0": "place hut"})
    assert shown == [opening.draw(0), env.game_state.draw(1)]


def test_gymnasium_gives_the_learners_picture():
    env = gymnasium.make(STONE_AGE, seat=2, render_mode="rgb_array")
    with pytest.raises(ResetNeeded):
        env.render()
    env.reset(seed=0)
    frame = env.render()
    assert (frame.shape, frame.dtype) == ((720, 960, 3), np.uint8)
    assert np.array_equal(frame, rgb_array(env.game_state.draw(2)))


def test_gymnasium_shows_each_reset_and_step(shown):
    one, many = gymnasium.make(STONE_AGE, render_mode="human"), gymnasium.make_vec(STONE_AGE, 3, render_mode="human")
    for env in (one, many):
        _, info = env.reset(seed=0)
        env.step(info["action_mask"].argmax(-1))
    assert len(shown) == 4
    assert shown[0] != shown[1]
    assert many.render() is None


def test_a_vector_env_gives_a_frame_for_each_game():
    env = gymnasium.make_vec(STONE_AGE, 2, render_mode="rgb_array")
    env.reset(seed=0)
    first, second = env.render()
    assert first.shape == second.shape == (720, 960, 3)
    assert not np.array_equal(first, second)


def test_sb3_gets_its_games_in_one_picture(shown):
    env = paleogym.training.sb3_vec_env("stone_age", num_envs=2, seed=0, render_mode="rgb_array")
    env.reset()
    assert env.render().shape == (2 * 720, 960, 3)
    assert (env.render("human"), len(shown)) == (None, 1)
    assert "- You (" in env.render("ansi")


def test_without_a_window_the_human_mode_says_so_once_and_plays_on():
    matplotlib.use("agg")
    env = paleogym.env("stone_age", render_mode="human")
    with pytest.warns(UserWarning, match="shows nothing") as caught:
        env.reset(seed=0), env.step("place hut")
    assert len(caught) == 1
    assert copy.deepcopy(env).game_state.key() == env.game_state.key()
    env.close()
    assert matplotlib.pyplot.get_fignums() == []


def test_a_notebook_gets_one_picture_that_changes(monkeypatch):
    calls = []

    def display(bundle, raw, display_id):
        calls.append(("new", bundle))
        return SimpleNamespace(update=lambda bundle, raw: calls.append(("update", bundle)))

    ipython = SimpleNamespace(
        get_ipython=lambda: SimpleNamespace(kernel=None), display=SimpleNamespace(display=display)
    )
    monkeypatch.setitem(sys.modules, "IPython", ipython)
    screen = Screen()
    screen.show("one")
    screen.show("two")
    assert calls == [("new", {"image/svg+xml": "one"}), ("update", {"image/svg+xml": "two"})]
