import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from paleogym.benchmarks.tournament.seating import Seating

seatings = st.builds(Seating, st.integers(1, 12), st.integers(2, 8), st.integers(0, 2**64 - 1))


def seats_held(tables, entrants):
    return (tables[..., None] == np.arange(entrants)).sum(axis=1)


@given(seatings, st.integers(1, 30))
def test_whole_deals_give_everyone_each_seat_equally(seating, deals):
    tables = seating.tables(range(deals * seating.players))
    by_seat = seats_held(tables.T, seating.entrants)
    assert (by_seat == by_seat[0]).all()
    assert np.ptp(by_seat[0]) <= 1


@given(seatings, st.integers(1, 100))
def test_each_table_is_filled_evenly(seating, games):
    assert np.ptp(seats_held(seating.tables(range(games)), seating.entrants), axis=1).max() <= 1


@given(seatings, st.integers(0, 60), st.integers(1, 40))
def test_a_game_does_not_depend_on_its_shard(seating, start, size):
    whole, shard = range(100), range(start, start + size)
    for part in (seating.tables, seating.game_seeds, lambda games: seating.agent_keys(games, 0)):
        assert (part(shard) == part(whole)[shard]).all()


@given(seatings)
def test_fewest_games_is_just_enough_for_everyone(seating):
    tables = seating.tables(range(seating.fewest_games))
    assert len(np.unique(tables)) == seating.entrants
    assert len(np.unique(tables[:-1])) < seating.entrants


def test_rotations_share_dice_only_if_asked_and_never_the_agents_randomness():
    seating, games = Seating(4, 4, 0, shared_dice=True), range(40)
    seeds = seating.game_seeds(games).reshape(10, 4)
    assert (seeds == seeds[:, :1]).all()
    assert len({*seeds[:, 0], *Seating(4, 4, 1, shared_dice=True).game_seeds(games)}) == 20
    assert len(set(Seating(4, 4, 0).game_seeds(games))) == 40
    assert len({key for entrant in range(4) for key in seating.agent_keys(games, entrant)}) == 160


def test_every_order_and_every_pairing_comes_up():
    orders = Seating(4, 4, 0).tables(range(400))
    assert orders[0].tolist() == [0, 1, 2, 3]
    assert len(np.unique(orders, axis=0)) == 24
    assert len(np.unique(Seating(6, 2, 0).tables(range(400)), axis=0)) == 30
