"""Sets of actions, as arrays of 64-bit words."""

import numpy as np

from paleogym.core.intrinsics import count_bits, nth_bit, spread_16_bits
from paleogym.core.jit import kernel
from paleogym.core.structs import Array


@kernel(inline=True)
def allow(legal: Array, action: int) -> None:
    """Add one action to a set."""
    legal[action >> 6] |= 1 << (action & 63)


@kernel(inline=True)
def allow_each(legal: Array, first: int, bits: int) -> None:
    """Add `first + i` for each bit i of a word that is not negative."""
    legal[first >> 6] |= bits << (first & 63)
    spill = bits >> 1 >> (63 - (first & 63))
    if spill:
        legal[(first >> 6) + 1] |= spill


@kernel(inline=True)
def allows(legal: Array, action: int) -> bool:
    return legal[action >> 6] >> (action & 63) & 1 != 0


@kernel(inline=True)
def count_legal(legal: Array) -> int:
    count = 0
    for index in range(len(legal)):
        count += count_bits(legal[index])
    return count


@kernel(inline=True)
def nth_legal(legal: Array, rank: int) -> int:
    """The action that has `rank` smaller ones in the set."""
    word = 0
    for _ in range(len(legal) - 1):
        here = count_bits(legal[word])
        beyond = (here - 1 - rank) >> 63
        word -= beyond
        rank -= here & beyond
    return 64 * word + nth_bit(legal[word], rank)


@kernel(inline=True)
def write_mask(legal: Array, mask: Array) -> None:
    """Spread a set into a row with one byte for each action."""
    last = len(mask) - 16
    if last < 0:
        for action in range(len(mask)):
            mask[action] = allows(legal, action)
        return
    for start in range(0, 64 * len(legal), 16):
        if start < last:
            spread_16_bits(mask, start, legal[start >> 6] >> (start & 63))
    # The last 16 may overlap the others, and may lie in two words.
    lower = np.int64(np.uint64(legal[last >> 6]) >> np.uint64(last & 63))
    spread_16_bits(mask, last, lower | legal[last + 15 >> 6] << 1 << 63 - (last & 63))
