import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import paleogym
from paleogym.core import bits
from paleogym.jit import intrinsics
from paleogym.jit.streaming import stream_at, stream_zeros

Flags = np.dtype([("few", np.int8, 6), ("wide", np.int16, 5), ("many", np.int8, 40), ("rest", np.int8, 32)])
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


@paleogym.kernel
def nonzero_and_marked(records, place):
    flags = records[0]
    found = intrinsics.nonzero_bits(flags.few), intrinsics.nonzero_bits(flags.wide), intrinsics.nonzero_bits(flags.many)
    intrinsics.write_one_hot(flags.few, place)
    return found


@given(st.lists(st.sampled_from([0, 0, 1, 128]), min_size=88, max_size=88), st.integers(-300, 300) | st.integers(-1, 6))
def test_fields_of_odd_lengths_are_read_and_marked(content, place):
    records = np.array(content, np.uint8).view(Flags)
    expected = [sum(1 << bit for bit in records[0][name].nonzero()[0].tolist()) for name in ("few", "wide", "many")]
    assert list(nonzero_and_marked(records, place)) == expected
    assert records[0]["few"].tolist() == [int(index == place) for index in range(6)]
    assert records.view(np.uint8)[6:].tolist() == content[6:]


@paleogym.kernel
def nonzero_at(records, places, first):
    return intrinsics.nonzero_at(records[0].field, places, first)


@given(st.sets(st.integers(0, 127)), st.lists(st.integers(0, 127), min_size=64, max_size=64), st.integers(0, 32))
def test_a_field_is_looked_up_at_32_places(marked, places, first):
    records = np.zeros(1, [("field", np.int8, 128)])
    records["field"][0, list(marked)] = 3
    expected = sum(1 << bit for bit in range(32) if places[first + bit] in marked)
    assert [nonzero_at(records, np.array(places, kind), first) for kind in (np.int8, np.int16)] == [expected] * 2


@given(st.integers(0, 20), st.integers(0, 40), st.integers(0, 70), st.integers(0, 40))
def test_a_stream_writes_a_whole_row_at_any_alignment_and_no_more(before, gap, count, rest):
    memory = np.full(before + gap + count + rest + 20, 7, np.float32)
    row = memory[before:-20]
    stream_zeros(row[stream_at(row, 0, gap, np.arange(1, count + 1, dtype=np.float32)) :])
    assert memory.tolist() == [7] * before + [0] * gap + list(range(1, count + 1)) + [0] * rest + [7] * 20
