"""A payment is made one resource at a time. The steps must reach exactly the payments that the rules allow."""

from itertools import product

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from .crafting import feeding, holds, legal, offer, phase, play, resolving
from .printed import KINDS_BUILDINGS, RESOURCES, WORTH

stocks = st.tuples(*[st.integers(0, 3) | st.integers(0, 8)] * 4)


def as_seat(held):
    return dict(zip(RESOURCES, held, strict=True))


def brute_force(held, valid):
    return {paid for paid in product(*(range(count + 1) for count in held)) if valid(paid)}


def finished_payments(start, held, refusal):
    """Every payment that the legal steps reach, with the state after it."""
    assert refusal in legal(start)
    finished, seen, unfinished, paying = {}, set(), [start], phase(start)
    while unfinished:
        state = unfinished.pop()
        steps = legal(state) - {refusal} if state is start else legal(state)
        assert steps or state is start, "a dead end"
        for step in steps:
            after = play(state.copy(), step)
            if after.key() in seen:
                continue
            seen.add(after.key())
            if phase(after) == paying:
                unfinished.append(after)
            else:
                left = holds(after, *RESOURCES)
                finished[tuple(before - now for before, now in zip(held, left, strict=True))] = after
    return finished


def check_building(name, held, valid):
    finished = finished_payments(offer(name, as_seat(held)), held, "decline")
    assert set(finished) == brute_force(held, valid)
    for paid, state in finished.items():
        points = sum(WORTH[resource] * count for resource, count in as_seat(paid).items())
        assert holds(state, "score", "buildings") == (points, 1)


@pytest.mark.parametrize("name", KINDS_BUILDINGS)
@settings(max_examples=15)
@given(held=stocks)
@example(held=(5, 1, 1, 1))
def test_so_many_resources_of_so_many_kinds(name, held):
    check_building(name, held, lambda paid: (sum(paid), sum(map(bool, paid))) == KINDS_BUILDINGS[name])


@settings(max_examples=6)
@given(held=stocks)
@example(held=(8, 0, 1, 2))
def test_any_1_to_7(held):
    check_building("1 to 7", held, lambda paid: 1 <= sum(paid) <= 7)


@settings(max_examples=30)
@given(held=stocks, price=st.integers(1, 4))
def test_a_card(held, price):
    state = resolving(as_seat(held) | {"placed": {f"card {price}": 1}}, row=[11, 12, 13, 14])
    finished = finished_payments(play(state, f"resolve card {price}"), held, "decline")
    assert set(finished) == brute_force(held, lambda paid: sum(paid) == price)
    assert all(holds(after, "cards", "score") == ([10 + price], 0) for after in finished.values())


@settings(max_examples=15)
@given(held=stocks, gap=st.integers(1, 10))
def test_missing_food(held, gap):
    finished = finished_payments(feeding(as_seat(held) | {"people": 10, "food": 10 - gap}), held, "starve")
    assert set(finished) == brute_force(held, lambda paid: sum(paid) == gap)
    assert all(holds(after, "food", "score") == (0, 0) for after in finished.values())
