import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import paleogym
from paleogym.core import bits, intrinsics

halving = paleogym.kernel(intrinsics._nth_bit_by_halving)


@st.composite
def action_sets(draw):
    size = draw(st.integers(1, 300))
    return size, sorted(draw(st.sets(st.integers(0, size - 1))))


@given(action_sets())
def test_sets_masks_and_ranks_agree(case):
    size, actions = case
    legal = np.zeros(-(-size // 64), np.int64)
    for action in actions:
        bits.allow(legal, action)
    padded = np.full(size + 16, 7, np.int8)
    bits.write_mask(legal, padded[:size])
    assert padded.tolist() == [int(action in actions) for action in range(size)] + [7] * 16
    assert [bits.nth_legal(legal, rank) for rank in range(bits.count_legal(legal))] == actions


@given(st.integers(0, 127), st.integers(0, 2**63 - 1))
def test_a_run_of_actions_may_cross_words(first, word):
    legal = np.zeros(3, np.int64)
    bits.allow_each(legal, first, word)
    assert int.from_bytes(legal.tobytes(), "little") == word << first


@given(st.integers(-(2**63), 2**63 - 1))
def test_processors_without_bit_deposit_find_the_same_bits(word):
    places = [place for place in range(64) if word >> place & 1]
    assert [halving(word, rank) for rank in range(len(places))] == places
