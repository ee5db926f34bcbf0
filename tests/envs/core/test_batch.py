import copy
import pickle
import tracemalloc

import numpy as np
import pytest
from every_game import BUILT_IN, each_game, each_version

import paleogym
from paleogym.testing.play import finish, nodes

GAME = paleogym.load("stone_age", players=2, max_rounds=3, reward="score")


def keys(batch):
    return [batch.get(row).key() for row in range(batch.size)]


@pytest.mark.parametrize("where", [[1, 3], np.array([False, True, False, True])])
def test_where_steps_only_those_rows(where):
    batch = GAME.batch(4, seed=0)
    before, actions = keys(batch), batch.random_actions()
    actions[[0, 2]] = -7
    batch.step(actions, where=where)
    assert [now != then for now, then in zip(keys(batch), before, strict=True)] == [False, True, False, True]


def test_without_autoreset_finished_games_stay_and_are_paid_once():
    batch = GAME.batch(8, seed=0, autoreset=False)
    step, totals = batch.reset(), 0
    while not step.truncated.all():
        step = batch.step(batch.random_actions(), where=~step.truncated)
        totals = totals + step.reward
    assert np.array_equal(totals, step.final_scores)
    assert not step.mask.any()
    assert set(step.player) == {-1}
    with pytest.raises(paleogym.IllegalAction, match="row 0: the game is over"):
        batch.step(batch.random_actions())


def test_reset_goes_on_to_new_games_unless_it_is_given_a_seed():
    batch = GAME.batch(4, seed=0)
    first = keys(batch)
    batch.reset()
    assert keys(batch) == first
    batch.reset()
    assert not set(keys(batch)) & set(first)
    batch.reset(seed=0)
    assert keys(batch) == first


def test_set_copies_position_and_dice_and_pays_only_what_follows():
    state = next(state for state in nodes(GAME.new(1), 1) if any(state.returns()))
    batch = GAME.batch(3, seed=0)
    step = batch.set([0, 2], state)
    assert batch.get(2).to_dict() == state.to_dict()
    assert np.array_equal(step.observation[2], state.observation(state.player))
    earned, actions = state.returns(), batch.random_actions()
    state.step(actions[2])
    assert batch.step(actions).reward[2].tolist() == np.subtract(state.returns(), earned).tolist()
    with pytest.raises(ValueError, match="finished game"):
        batch.set(0, finish(state, 0))


def test_a_deep_copy_has_the_same_keys_and_its_own_buffers():
    batch = GAME.batch(8, seed=0)
    for _ in range(20):
        np.full(
            8 * batch.internal.slots.itemsize, 255, np.uint8
        )  # leaves memory that a careless copy would keep as padding
        twin = copy.deepcopy(batch)
        assert keys(twin) == keys(batch)
        theirs, ours = twin.step(twin.random_actions()), batch.step(batch.random_actions())
        assert np.array_equal(theirs.observation, ours.observation)
        assert not np.shares_memory(theirs.observation, ours.observation)


def test_a_pickled_batch_plays_on():
    batch = GAME.batch(8, seed=0)
    batch.step(batch.random_actions())
    twin = pickle.loads(pickle.dumps(batch))
    assert np.array_equal(twin.step(twin.random_actions()).observation, batch.step(batch.random_actions()).observation)


@pytest.mark.parametrize(
    "disguise",
    [
        lambda ids: ids.repeat(2)[::2],
        lambda ids: ids[::-1].copy()[::-1],
        lambda ids: ids.astype(">i8"),
        lambda ids: ids.astype(np.int32),
        lambda ids: np.frombuffer(ids.tobytes(), np.int64),
        lambda ids: np.frombuffer(bytearray(1) + ids.tobytes(), np.int64, offset=1),
    ],
    ids=["strided", "reversed", "big-endian", "narrow", "read-only", "unaligned"],
)
def test_actions_may_have_any_layout(disguise):
    batch, twin = GAME.batch(8, seed=0), GAME.batch(8, seed=0)
    actions = batch.random_actions()
    assert np.array_equal(batch.step(actions).observation, twin.step(disguise(actions)).observation)


@each_game(BUILT_IN)
def test_a_step_overwrites_every_byte_of_its_rows_and_no_other(game):
    batch, even = game.batch(16, seed=0), np.arange(16) % 2 == 0
    for _ in range(1200):
        for buffer in batch.latest.observation, batch.latest.mask.view(np.uint8):
            buffer[:] = 99
        step = batch.step(batch.random_actions(), where=even)
        assert np.array_equal(step.observation[even], batch.observe(step.player)[even])
        assert np.array_equal(step.mask.view(np.int8)[even], batch.internal.masks()[even])
        assert (step.observation[~even] == 99).all()
        assert (step.mask.view(np.uint8)[~even] == 99).all()


def test_observe_takes_a_seat_for_each_row():
    batch = GAME.batch(2, seed=0)
    batch.step(batch.random_actions())
    assert np.array_equal(batch.observe([1, 0]), [batch.get(0).observation(1), batch.get(1).observation(0)])


def test_random_actions_are_uniform():
    batch = GAME.batch(20_000, seed=0)
    legal = batch.get(0).legal_actions()
    counts = np.bincount(batch.random_actions())[legal]
    assert counts.sum() == batch.size
    assert np.abs(counts / counts.mean() - 1).max() < 0.2


def memory_of(game, size):
    tracemalloc.start()
    batch = game.batch(size, seed=0)
    batch.step(batch.random_actions())
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return held


@each_version(BUILT_IN)
def test_memory_for_each_game(game):
    memory_of(game, 1)  # loads the kernels
    small, large = memory_of(game, 1000), memory_of(game, 10_000)
    limits = {"stone_age": [2000], "rise_of_tribes": [3000], "cro_magnon": [6000, 6500]}  # by version
    assert small / 1000 < limits[game.name][game.version]
    assert large <= 10 * small
