"""Sets of actions, as arrays of 64-bit words."""

from paleogym.core.intrinsics import count_bits, spread_16_bits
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
def nth_bit(word: int, rank: int) -> int:
    """The place of the set bit that has `rank` set bits below it."""
    place = 0
    width = 32
    # Halving with masks, because branches on a random rank are mispredicted.
    while width:
        lower = count_bits(word >> place & ((1 << width) - 1))
        beyond = (lower - 1 - rank) >> 63
        place += width & beyond
        rank -= lower & beyond
        width >>= 1
    return place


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
    whole = len(mask) & ~15
    for start in range(0, whole, 16):
        spread_16_bits(mask, start, legal[start >> 6] >> (start & 63))
    for action in range(whole, len(mask)):
        mask[action] = allows(legal, action)
