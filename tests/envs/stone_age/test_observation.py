"""The observation says what the position holds, from the observer's seat."""

import pytest

from .crafting import buy, offer, play, rolls, stock, table
from .printed import CARDS, FIXED_BUILDINGS, SYMBOLS


def seen(state, seat, prefix):
    """The entries under a prefix that are not 0."""
    named = zip(state.game.observation_names, state.observation(seat).tolist(), strict=True)
    return {
        name.removeprefix(prefix).removesuffix(".low_byte"): value
        for name, value in named
        if value and name.startswith(prefix)
    }


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_observer_comes_first_and_the_rest_clockwise(players):
    state = table(*({"food": 20 + seat} for seat in range(players)), players=players, turn=1)
    for seat in range(players):
        food = [seen(state, seat, f"players.{place}.").get("goods.food") for place in range(4)]
        assert food == [20 + (seat + place) % players for place in range(players)] + [None] * (4 - players)
        assert seen(state, seat, "turn.") == {str((1 - seat) % players): 1}
        assert seen(state, seat, "starts_round.") == {str(-seat % players): 1}


@pytest.mark.parametrize("card", CARDS)
def test_a_card_is_shown_by_what_it_does(card):
    gain, amount, name, figures = CARDS[card]
    if gain == "dice":
        upper = {f"gain.roll_for.{amount}": 1}
    elif gain in ("food", "brick", "stone", "gold"):
        upper = {f"gain.goods.{gain}": amount}
    else:
        upper = {"gain." + gain.replace("score", "points").replace(" ", "_").replace("-", "_"): amount}
    lower = {f"scores.{'symbols' if name in SYMBOLS else 'trades'}.{name}": figures}
    assert seen(table(row=[card]), 2, "cards.1.") == upper | lower


@pytest.mark.parametrize("name", FIXED_BUILDINGS)
def test_a_fixed_building_is_shown_by_cost_and_points(name):
    cost = {f"cost.{resource}": count for resource, count in stock(name).items() if count}
    assert seen(table(tops=[name]), 0, "buildings.1.") == cost | {"points": FIXED_BUILDINGS[name][1]}


def test_the_pending_choice_is_shown():
    state = play(offer("5 of 2 kinds", stock("WWGGG")), "pay gold")
    assert seen(state, 1, "buildings.1.") == {"count": 5, "kinds": 2}
    assert seen(state, 1, "pending.") == {"owed": 4, "paid.gold": 1}
    assert (seen(state, 1, "phase."), seen(state, 1, "spot.")) == ({"pay": 1}, {"building 1": 1})
    state = play(buy(25, {"tools": [1, 0, 0]}), *rolls(3, 6))
    assert (seen(state, 0, "pending."), seen(state, 0, "good.")) == ({"total": 9}, {"stone": 1})
    assert seen(play(buy(1), *rolls(2, 5, 6, 6)), 0, "pending.items.") == {"brick": 1, "tool": 1, "agriculture": 2}
