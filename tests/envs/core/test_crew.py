import copy
import pickle
import time

import nim
import numpy as np
import pytest

import paleogym

GAME = paleogym.load("stone_age", max_rounds=2)


@pytest.mark.parametrize(("size", "threads"), [(2049, 2), (5200, 5)])
def test_threads_play_the_same_games_whether_they_are_awake_or_asleep(size, threads):
    alone, shared = GAME.batch(size, seed=0), GAME.batch(size, seed=0, threads=threads)
    rng = np.random.default_rng(0)
    for step in range(120):
        if step % 20 == 0:
            time.sleep(0.005)
            shared = pickle.loads(pickle.dumps(shared)) if step % 40 else copy.deepcopy(shared)
        where = None if step % 2 else rng.random(size) < 0.5
        ours = shared.step(shared.random_actions(), where)
        assert all(map(np.array_equal, ours, alone.step(alone.random_actions(), where)))


def test_an_illegal_action_in_any_threads_rows_changes_no_game():
    batch = GAME.batch(2100, seed=0, threads=2)
    before = batch.internal.slots.tobytes()
    for row in (0, 1050, 2099):
        actions = batch.random_actions()
        actions[row] = 10**9
        with pytest.raises(paleogym.IllegalAction, match=f"row {row}"):
            batch.step(actions)
    assert batch.internal.slots.tobytes() == before


@paleogym.kernel
def apply_or_raise(position, config, seat, action):
    if action == 1:
        raise ValueError("two stones")
    nim.apply(position, config, seat, action)


class BrokenNim(nim.Nim):
    name = "broken_nim"
    kernels = nim.Nim.kernels._replace(apply=apply_or_raise)


def test_an_error_in_a_games_kernel_reaches_the_caller_from_any_thread():
    batch = paleogym.Game(BrokenNim, 2, "win", {}).batch(4096, seed=0, threads=2)
    for row in range(0, 4096, 195):
        batch.reset()
        batch.step(np.zeros(4096, np.int64))
        with pytest.raises(ValueError, match="two stones"):
            batch.step((np.arange(4096) == row).astype(np.int64))
