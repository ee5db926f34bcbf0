"""The 36 civilisation cards."""

from collections import Counter
from itertools import combinations_with_replacement

import pytest

from .crafting import buy, feeding, holds, legal, load, offer, outcomes, phase, play, player, resolving, rolls, table
from .printed import CARDS, RESOURCES, SYMBOLS, WORTH

PAIRS = {f"take {first} and {second}": (first, second) for first, second in combinations_with_replacement(RESOURCES, 2)}
HOLDER = {"cards": [36], "two_resources": True}


def test_the_deck_adds_up():
    cards = load().components["cards"]
    assert [card["number"] for card in cards] == list(range(1, 37))
    totals = Counter()
    for card in cards:
        totals[card["scores"]] += card["figures"]
    assert totals == dict.fromkeys(SYMBOLS, 2) | {"farmers": 7, "tool_makers": 8, "builders": 9, "shamans": 7}


@pytest.mark.parametrize("card", CARDS)
def test_what_a_card_gives_at_once(card):
    gain, amount = CARDS[card][:2]
    expected = player(table()) | {"cards": [card]}
    state = buy(card)
    match gain:
        case "item dice":
            play(state, *rolls(4, 1, 1, 1), "pick gold", *["pick wood"] * 3)
            expected["gold"] = 1
        case "dice":
            play(state, *rolls(6, 6))
            expected[amount] = 12 // WORTH[amount]
        case "extra card":
            play(state, "card 20")
            expected |= {"cards": [20, card], "extra_card": 20}
        case "tool":
            expected["tools"] = [1, 0, 0]
        case "one-use tool":
            expected["one_use_tools"] = [amount]
        case "two resources":
            expected["two_resources"] = True
        case _:
            expected[gain] += amount
    assert player(state) == expected
    assert (phase(state), state.player, state.to_dict()["row"][0]) == ("resolve", 3, None)


@pytest.mark.parametrize("card", CARDS)
def test_what_a_card_scores_at_the_end(card):
    _, _, name, figures = CARDS[card]
    seat = {"agriculture": 5, "tools": [4, 4, 3], "buildings": 2, "people": 7}
    factors = {"farmers": 5, "tool_makers": 11, "builders": 2, "shamans": 7}
    assert table(seat | {"cards": [card]}, heights=[5, 7, 7, 7]).scores()[0] == figures * factors.get(name, 1)
    if name in SYMBOLS:
        for other, face in CARDS.items():
            if other != card and face[2] in SYMBOLS:
                assert table({"cards": [card, other]}).scores()[0] == (2 if face[2] == name else 4)


def test_a_card_may_be_claimed_without_the_means_and_food_does_not_pay():
    assert "place card 2" in legal(table({"wood": 1, "food": 10}))
    state = play(resolving({"wood": 1, "food": 10, "placed": {"card 2": 1}}, row=[1, 2]), "resolve card 2")
    assert legal(state) == {"decline"}
    play(state, "decline")
    assert holds(state, "wood", "food", "cards") == (1, 10, [])
    assert state.to_dict()["row"][1] == 2


def test_a_card_may_be_declined_with_the_means():
    state = play(resolving({"gold": 3, "placed": {"card 1": 1}}), "resolve card 1", "decline")
    assert holds(state, "gold", "cards", "score") == (3, [], 0)


def test_item_dice_2_5_6_6():
    state = play(buy(1), *rolls(2, 5, 6, 6))
    assert legal(state) == {"pick brick", "pick tool", "pick agriculture"}
    play(state, "pick tool", "pick agriculture", "pick agriculture", "pick brick")
    gains = [holds(state, "tools", "agriculture", "brick", seat=seat) for seat in range(4)]
    assert gains == [([1, 0, 0], 0, 0), ([0, 0, 0], 1, 0), ([0, 0, 0], 1, 0), ([0, 0, 0], 0, 1)]


@pytest.mark.parametrize("players", [2, 3, 4])
def test_item_dice_go_clockwise_from_the_buyer_and_tools_do_not_alter_them(players):
    buyer = {"wood": 1, "tools": [1, 1, 1], "placed": {"card 1": 1, "hunt": 1}}
    state = table({}, buyer, players=players, row=[1], phase="resolve", turn=1)
    play(state, "resolve card 1", "pay wood", *rolls(*range(1, players + 1)))
    for picked, resource in enumerate(RESOURCES[:players]):
        seat = (1 + picked) % players
        assert (state.player, legal(state)) == (seat, {f"pick {left}" for left in RESOURCES[picked:players]})
        assert player(play(state, f"pick {resource}"), seat)[resource] == 1
    assert (state.player, legal(state)) == (1, {"resolve hunt"})


@pytest.mark.parametrize("item", ["tool", "agriculture"])
def test_an_item_at_its_limit_may_be_picked_to_no_effect(item):
    state = play(buy(1, {"tools": [4, 4, 4], "agriculture": 10}), *rolls(5, 6, 1, 1), f"pick {item}")
    assert holds(state, "tools", "agriculture") == ([4, 4, 4], 10)


def test_unused_tools_may_be_added_to_two_dice():
    state = play(buy(23, {"tools": [2, 1, 1], "used_tools": [2]}), *rolls(5, 6))
    assert legal(state) == {"use tool 1", "collect"}
    assert player(play(state, "use tool 1", "collect"))["gold"] == 2


@pytest.mark.parametrize("extra", [card for card in CARDS if card != 32])
def test_only_the_lower_half_of_the_extra_card_counts(extra):
    seat = {"agriculture": 2, "tools": [1, 1, 1]}
    state = buy(32, seat, deck=[extra])
    assert outcomes(state) == {f"card {extra}": 1}
    before = player(state)
    play(state, f"card {extra}")
    assert player(state) == before | {"cards": sorted([extra, 32]), "extra_card": extra}
    assert (phase(state), state.view(0)["deck_size"]) == ("resolve", 0)
    _, _, name, figures = CARDS[extra]
    factors = {"farmers": 2, "tool_makers": 3, "builders": 0, "shamans": 5, "writing": 1}
    assert state.scores()[0] == 1 + figures * factors.get(name, 3)


def test_an_extra_card_from_an_empty_deck_is_nothing():
    state = buy(32, deck=[])
    assert (phase(state), holds(state, "cards", "extra_card")) == ("resolve", ([32], None))


@pytest.mark.parametrize(("action", "pair"), PAIRS.items())
def test_two_resources_of_choice_are_taken_once(action, pair):
    state = play(resolving(HOLDER | {"placed": {"card 2": 1}}), "resolve card 2")
    assert legal(state) == {"decline", *PAIRS}
    play(state, action)
    assert holds(state, *RESOURCES) == tuple(map(pair.count, RESOURCES))
    assert legal(state) == {"decline", *(f"pay {resource}" for resource in pair)}


def test_two_resources_are_offered_before_a_payment_or_a_shortage_and_not_otherwise():
    assert set(PAIRS) <= legal(offer("WWB", HOLDER))
    assert legal(feeding(HOLDER | {"food": 3})) == {"starve", *PAIRS}
    assert legal(play(offer("1 to 7", HOLDER | {"wood": 1}), "pay wood")) == {"build"}
    assert legal(resolving(HOLDER | {"placed": {"field": 1}})) == {"resolve field"}
    assert feeding(HOLDER).to_dict()["round"] == 2


def test_two_resources_never_taken_are_worth_2_points():
    assert table(HOLDER).scores()[0] == 1 + 2
