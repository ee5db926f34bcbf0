import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from paleogym.benchmarks.intervals import win_interval
from paleogym.benchmarks.tournament.ratings import ELO, fit_ratings
from paleogym.benchmarks.tournament.seating import Seating


@given(st.lists(st.tuples(st.floats(0, 1), st.integers(1, 4)), min_size=1, max_size=50))
def test_an_interval_has_width_and_holds_its_rate(deals):
    rates, games = np.array(deals).T
    low, high = win_interval(rates * games, games)
    assert 0 <= low <= (rates * games).sum() / games.sum() <= high <= 1
    assert high - low > 1e-3


@pytest.mark.parametrize("wins", [0, 30, 100])
def test_independent_games_give_wilsons_interval(wins):
    wilson = binomtest(wins, 100).proportion_ci(method="wilson")
    assert win_interval(np.arange(100) < wins, np.ones(100)) == pytest.approx(wilson, abs=1e-3)


def test_a_deal_that_decides_all_its_games_counts_once():
    won = np.arange(400) % 2
    assert win_interval(4 * won, np.full(400, 4)) == pytest.approx(win_interval(won, np.ones(400)), abs=1e-3)


def noisy_wins(tables, strengths, generator, repeats=1):
    """Winners by Luce's model, with the same noise for `repeats` games running."""
    noise = generator.gumbel(size=(len(tables) // repeats, len(strengths))).repeat(repeats, axis=0)
    form = np.take_along_axis(strengths + noise, tables, axis=1)
    return form == form.max(axis=1, keepdims=True)


def test_ratings_are_the_log_odds_of_winning():
    tables = Seating(2, 2, 0).tables(range(2000))
    won = tables == (np.arange(2000) % 50 >= 31)[:, None]  # entrant 0 wins 62%
    ratings, _ = fit_ratings(tables, won, 2)
    assert ratings[0] - ratings[1] == pytest.approx(400 * np.log10(62 / 38), abs=0.1)


@given(st.integers(2, 4), st.integers(1, 60), st.integers(0, 99))
def test_two_agents_ratings_have_the_sign_of_their_win_rates(players, games, seed):
    tables = Seating(2, players, seed).tables(range(games))
    won = np.random.default_rng(seed).random(tables.shape) < 0.4
    shares = won / np.maximum(won.sum(axis=1, keepdims=True), 1)
    lead = (shares - shares.mean(axis=1, keepdims=True))[tables == 0].sum()
    assert np.sign(fit_ratings(tables, won, 2)[0][0].round(3)) == np.sign(lead.round(6))


@pytest.mark.parametrize(("entrants", "players", "repeats"), [(2, 2, 1), (4, 4, 1), (4, 4, 4), (6, 3, 1)])
def test_rating_intervals_cover_known_strengths(entrants, players, repeats):
    strengths, generator = np.linspace(-0.8, 0.8, entrants), np.random.default_rng(0)
    tables = Seating(entrants, players, 0).tables(range(240))
    covered = []
    for _ in range(250):
        ratings, reaches = fit_ratings(tables, noisy_wins(tables, strengths, generator, repeats), entrants)
        covered.append(abs(ratings - ELO * strengths) <= reaches)
    assert 0.92 < np.mean(covered) < 0.98


@given(st.integers(2, 12), st.integers(2, 5), st.integers(0, 3000), st.sampled_from([0, 1, 100]))
def test_ratings_are_finite_however_lopsided(entrants, players, more_games, spread):
    seating = Seating(entrants, players, 0)
    tables = seating.tables(range(seating.fewest_games + more_games))
    won = noisy_wins(tables, spread * np.arange(entrants), np.random.default_rng(0))
    ratings, reaches = fit_ratings(tables, won, entrants)
    assert np.isfinite([ratings, reaches]).all()
    assert (reaches > 0).all()
    assert ratings.sum() == pytest.approx(0, abs=1e-6)
