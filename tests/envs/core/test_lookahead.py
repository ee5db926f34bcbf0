"""What the conformance suite leaves out of `take` and `afterstates`: seeds, threads and bad input."""

import numpy as np
import pytest

import paleogym

GAME = paleogym.load("stone_age", open_cards=False)


def played(size, steps=30, game=GAME, **options):
    batch = game.batch(size, seed=1, **options)
    for _ in range(steps):
        batch.step(batch.random_actions())
    return batch


def dice(batch):
    return [batch.get(row).to_dict()["dice"] for row in range(batch.size)]


def test_every_copy_of_every_call_has_its_own_dice_and_the_batchs_seed_repeats_them():
    batch = played(2)
    first, second = dice(batch.take([0, 0, 1])), dice(batch.take([0, 0, 1]))
    assert len({*first, *second, *dice(batch)}) == 8
    assert dice(played(2).take([0, 0, 1])) == first


def test_copies_with_equal_seeds_play_on_alike_into_their_next_games():
    copies = played(2).take([1, 1, 1], seeds=[2**64 - 1, 2**64 - 1, 5])
    ended = 0
    while ended < 2:
        step = copies.step(copies.random_actions())
        assert np.array_equal(step.observation[0], step.observation[1])
        ended += step.terminated[0]
    assert not np.array_equal(step.observation[0], step.observation[2])


def test_an_exact_copy_is_paid_and_dealt_as_its_row_is():
    batch = played(3, game=paleogym.load("stone_age", reward="score", max_rounds=2))
    copies = batch.take(np.array([False, True, True]), resample=False)
    for _ in range(150):
        for ours, theirs in zip(batch.step(batch.random_actions()), copies.step(copies.random_actions()), strict=True):
            assert np.array_equal(ours[1:], theirs)


def test_threads_change_nothing():
    alone, shared = played(2100), played(2100, threads=2)
    rows = np.arange(2100)[::-1]
    copies = shared.take(rows)
    assert copies.internal.threads == 2
    assert all(map(np.array_equal, alone.take(rows).latest, copies.latest))
    assert dice(alone.take(rows)) == dice(shared.take(rows))
    assert all(map(np.array_equal, alone.afterstates(), shared.afterstates()))


def test_an_afterstate_that_a_limit_cuts_short_keeps_its_observation():
    batch = paleogym.load("stone_age", 2, max_rounds=1).batch(64, seed=0)
    for _ in range(100):
        ahead = batch.afterstates()
        if ahead.truncated.any():
            break
        batch.step(batch.random_actions())
    entry = ahead.truncated.argmax()
    state = batch.get(ahead.row[entry])
    mover = state.player
    state.step(ahead.action[entry])
    assert state.truncated
    assert not ahead.terminated[entry]
    assert np.array_equal(ahead.observation[entry], state.observation(mover))


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([3], {}, "row"),
        ([-1], {}, "row"),
        ([], {}, "number of rows"),
        ([0.5], {}, "row numbers"),
        ([[0]], {}, "row numbers"),
        ([0, 1], {"seeds": [1]}, "one seed for each copy"),
        ([0, 1], {"seeds": 1}, "one seed for each copy"),
        ([0], {"seeds": [-1]}, "seed"),
        ([0], {"seeds": np.array([-1])}, "seed"),
        ([0], {"seeds": [0.5]}, "seed"),
        ([0], {"seeds": [2**64]}, "seed"),
        ([0], {"seeds": [1], "resample": False}, "exact copies take no seeds"),
        ([0], {"resample": "no"}, "resample"),
    ],
)
def test_bad_input_is_refused(rows, options, message):
    with pytest.raises(ValueError, match=message):
        GAME.batch(3, seed=0).take(rows, **options)
