"""Simultaneous moves and secret hands, on the outside game that has them."""

import pickle

import numpy as np
import pytest
from sealed_bids import SealedBids

import paleogym
from paleogym.core.game import Game
from paleogym.testing.leaks import check_histories

GAME = Game(SealedBids, 3, "score", {})


def dealt(*worths):
    state = GAME.new(0, manual_chance=True, record=True)
    for worth in worths:
        state.step_chance(f"outcome {worth - 1}")
    return state


def test_seats_are_asked_in_turn_unseen_by_the_next():
    low, high = dealt(4, 5, 6), dealt(4, 5, 6)
    low.step("bid 0")
    high.step("bid 3")
    assert low.player == high.player == 1
    assert np.array_equal(low.observation(1), high.observation(1))
    assert [event.name for event in high.history(1)] == [None, "outcome 4", None, None]
    assert [event.name for event in high.history(0)] == ["outcome 3", None, None, "bid 3"]
    high.step("bid 3")
    high.step("bid 1")
    assert [event.name for event in high.history(1)][3:] == ["bid 3", "bid 3", "bid 1"]
    assert high.scores() == [1, 2, 0]


def parallel_table(illegal, game=GAME):
    table = paleogym.parallel_env(game, illegal=illegal)
    for seed in range(1000):
        observations, _ = table.reset(seed=seed)
        if table.game_state.to_dict()["worth"] == [3, 1, 5]:
            return table, observations
    raise AssertionError("no seed deals these hands")


def test_parallel_asks_all_at_once_and_plays_a_forced_seat_itself():
    table, observations = parallel_table("raise")
    legal = [observation["action_mask"].nonzero()[0].tolist() for observation in observations.values()]
    assert legal == [[0, 1, 2], [GAME.action_id("wait")], [0, 1, 2, 3, 4]]
    before = table.game_state.to_dict()
    with pytest.raises(paleogym.IllegalAction, match=r"5 \(bid 5\): the legal actions of seat 2"):
        table.step({"player_0": 2, "player_2": 5})
    assert table.game_state.to_dict() == before
    assert table.step({"player_0": 2, "player_2": 2})[1] == {"player_0": 1, "player_1": 0, "player_2": 3}


def test_every_offender_of_a_step_forfeits():
    table, _ = parallel_table("forfeit")
    with pytest.warns(UserWarning, match="forfeited"):
        _, rewards, terminated, _, infos = table.step({"player_0": 4, "player_1": 5, "player_2": 5})
    assert rewards == {"player_0": -1, "player_1": 0, "player_2": -1}
    assert [info.get("illegal_action") for info in infos.values()] == [4, None, 5]
    assert infos["player_1"] == {"scores": [0, 0, 0]}
    assert all(terminated.values())


def test_winners_share_one_and_losers_minus_one():
    game = Game(SealedBids, 3, "win", {})
    for points, returns in [([8, 8, 8], [0, 0, 0]), ([9, 2, 9], [0.5, -1, 0.5]), ([1, 8, 0], [-0.5, 1, -0.5])]:
        assert game.from_dict(game.new(0).to_dict() | {"points": points}).returns() == returns


def test_offenders_do_not_share_their_loss():
    table, _ = parallel_table("forfeit", Game(SealedBids, 3, "win", {}))
    with pytest.warns(UserWarning, match="forfeited"):
        assert table.step({"player_0": 4, "player_2": 5})[1] == {"player_0": -1, "player_1": 1, "player_2": -1}


def test_history_does_not_tell_that_a_hidden_move_was_forced():
    forced, free = dealt(1, 4, 4), dealt(3, 4, 4)
    free.step("bid 2")
    assert forced.history(1) == free.history(1)


def test_a_resampled_rival_with_one_action_is_still_to_move_after_pickling():
    redrawn = (dealt(4, 4, 4).resample(1, seed) for seed in range(99))
    state = next(state for state in redrawn if len(state.legal_actions()) == 1)
    assert pickle.loads(pickle.dumps(state)).to_dict() == state.to_dict()


def test_a_position_in_which_nothing_can_happen_is_refused():
    with pytest.raises(ValueError, match="nobody is to move"):
        GAME.from_dict(dealt(4, 4, 4).to_dict() | {"bids": [1, 1, 1]})


def test_history_does_not_tell_that_a_revealed_move_was_forced():
    forced, free = dealt(1, 4, 4), dealt(3, 4, 4)
    free.step("bid 0")
    for state in (forced, free):
        state.step("bid 1")
        state.step("bid 2")
    assert forced.history(1) == free.history(1)
    assert forced.history(1)[3] == ("decision", 0, "bid 0")
    assert forced.history(0)[3] == ("forced", 0, "bid 0")


@pytest.mark.parametrize(
    "members",
    [{"legal_reads_secrets": False}, {"conceals": lambda self, position, seat: position.worth[self.players - 1] > 3}],
    ids=["legal_reads_secrets", "conceals"],
)
def test_the_suite_finds_a_history_that_tells_a_secret(members):
    assert check_histories in paleogym.testing.CHECKS
    with pytest.raises(AssertionError, match="depending on a secret"):
        check_histories(Game(type("Leaky", (SealedBids,), members), 2, "win", {}))
