"""The extra card, and with `open_cards=False` all bought cards, are known to their owner alone."""

from collections import Counter
from random import Random

import pytest

from .crafting import buy, load, play, player, random_nodes, rolls, table
from .invariants import check_state


def known_to(state, seat):
    return state.observation(seat).tobytes(), state.view(seat), state.describe(seat), state.returns()


def with_extra_card(card, open_cards):
    options = {"open_cards": open_cards, "reward": "score"}
    return play(buy(32, {"agriculture": 4}, options=options).copy(record=True), f"card {card}")


def with_cards(cards):
    return table({"cards": cards, "agriculture": 4}, row=[1, 2, 3, 4], options={"open_cards": False, "reward": "score"})


def assert_only_seat_0_can_tell(first, second):
    assert first.scores()[0] != second.scores()[0]
    assert all(mine != other for mine, other in zip(known_to(first, 0)[:3], known_to(second, 0), strict=False))
    for seat in (1, 2, 3):
        assert known_to(first, seat) == known_to(second, seat)
        for seed in range(5):
            assert first.resample(seat, seed).to_dict() == second.resample(seat, seed).to_dict()


@pytest.mark.parametrize("open_cards", [True, False])
def test_the_extra_card_is_secret(open_cards):
    first, second = (with_extra_card(card, open_cards) for card in (11, 17))
    assert_only_seat_0_can_tell(first, second)
    assert (first.view(0)["players"][0]["cards"], first.view(1)["players"][0]["cards"]) == ([11, 32], [32, None])
    assert [[event.name for event in first.history(seat)] for seat in range(4)] == [["card 11"], *[[None]] * 3]


def test_closed_cards_are_secret():
    assert_only_seat_0_can_tell(with_cards([11, 12, 33]), with_cards([17, 24, 36]))
    assert with_cards([11, 12, 33]).view(1)["players"][0]["cards"] == [None] * 3


def test_open_cards_are_not():
    state = table({"cards": [11, 24]}, options={"reward": "score"})
    assert (state.view(1)["players"][0]["cards"], state.view(1)["players"][0]["projected"]) == ([11, 24], 11)
    assert state.returns()[0] == 11
    assert state.resample(1, seed=0).key() == state.key()


def test_closed_cards_whose_effect_is_unspent_stay_visible():
    seat = {"cards": [11, 33, 34, 36], "one_use_tools": [4], "two_resources": True}
    state = table(seat, options={"open_cards": False})
    assert state.view(1)["players"][0]["cards"] == [33, 36, None, None]


@pytest.mark.parametrize("open_cards", [True, False])
def test_score_rewards_pay_secrets_only_at_the_end(open_cards):
    options = {"open_cards": open_cards, "reward": "score", "max_rounds": 1}
    state = play(buy(32, options=options), "card 24")
    assert state.returns()[0] == (1 if open_cards else 0)
    assert play(state, "resolve hunt", *rolls(1)).returns()[0] == 1 + 2 * 5


def test_the_extra_card_is_redrawn_from_all_unseen_cards():
    state = play(buy(32, deck=[11, 17, 20]), "card 11")
    drawn = Counter(player(state.resample(1, seed))["extra_card"] for seed in range(300))
    assert set(drawn) == {11, 17, 20}
    assert min(drawn.values()) > 70
    assert state.resample(0, seed=1).key() == state.key()


def test_closed_cards_are_redrawn_from_all_that_could_have_been_bought_unseen():
    state = with_cards([11, 12, 33])
    drawn = {card for seed in range(200) for card in player(state.resample(1, seed))["cards"]}
    assert drawn == set(range(5, 37)) - {32}


@pytest.mark.parametrize("open_cards", [True, False])
@pytest.mark.parametrize("players", [2, 4])
def test_resampling_keeps_the_view_and_forgets_the_secrets(players, open_cards):
    game = load(players, open_cards=open_cards, reward="score")
    start = game.from_dict(play(buy(32, players=players, options={"open_cards": open_cards}), "card 11").to_dict())
    for node, state in enumerate(random_nodes(start, Random(players))):
        if node % 13 == 0 and not state.terminated:
            seat = node % players
            twin = state.resample(seat, seed=node)
            check_state(twin)
            assert known_to(twin, seat) == known_to(state, seat)
            assert twin.resample(seat, seed=1).key() == state.resample(seat, seed=1).key()
