"""Sets of actions, as arrays of 64-bit words."""

import numpy as np

from paleogym.jit.intrinsics import count_bits, length, nth_bit, scalar, spread_64_bits, spread_over
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array


@kernel(inline=True)
def allow(legal: Array, action: int) -> None:
    """Add one action to a set."""
    legal[action >> 6] |= 1 << (action & 63)


@kernel(inline=True)
def allow_each(legal: Array, first: int, bits: int) -> None:
    """Add `first + i` for each bit i of a word that is not negative."""
    legal[first >> 6] |= bits << (first & 63)
    if (first >> 6) + 1 < length(legal):  # usually settled when compiling, unlike whether any bit spills
        legal[(first >> 6) + 1] |= bits >> 1 >> (63 - (first & 63))


@kernel(inline=True)
def allows(legal: Array, action: int) -> bool:
    """Whether the action is in the set."""
    return legal[action >> 6] >> (action & 63) & 1 != 0


@kernel(inline=True)
def count_legal(legal: Array) -> int:
    """The number of actions in the set."""
    count = 0
    for index in range(length(legal)):
        count += count_bits(scalar(legal[index]))
    return count


@kernel(inline=True)
def nth_legal(legal: Array, rank: int) -> int:
    """The action that has `rank` smaller ones in the set."""
    word = 0
    for _ in range(length(legal) - 1):
        here = count_bits(legal[word])
        beyond = (here - 1 - rank) >> 63
        word -= beyond
        rank -= here & beyond
    return 64 * word + nth_bit(legal[word], rank)


@kernel(inline=True)
def write_mask(legal: Array, mask: Array) -> None:
    """Spread a set into a row with one byte for each action. The set has no more words than that takes."""
    last = len(mask) - 64
    if last < 0:
        spread_over(mask, legal[0])
        return
    for word in range(length(legal) - 1):
        spread_64_bits(mask, 64 * word, legal[word])
    # The last 64 may overlap the others, and may lie in two words.
    lower = np.int64(np.uint64(legal[last >> 6]) >> np.uint64(last & 63))
    spread_64_bits(mask, last, lower | legal[-1] << 1 << 63 - (last & 63))
