"""Sets of small numbers, such as seats, spots or hexes, each held in the bits of one integer.

As with Python's sets, `a | b` is the union, `a & b` the intersection, and an empty set is false. Items are from
0 to 62. `for item in each(items)` visits them in order, `count_bits` gives their number and `lowest_bit` the first.
Every helper is inlined, and costs an instruction or two.
"""

from paleogym.core.bits import allow_each
from paleogym.jit.intrinsics import each as each
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array

EMPTY = 0


@kernel(inline=True)
def just(item: int) -> int:
    """The set of one item."""
    return 1 << item


@kernel(inline=True)
def just_if(item: int, condition: bool) -> int:
    """The set of one item if the condition holds, and otherwise an empty set, without a branch."""
    return int(condition) << item


@kernel(inline=True)
def first_n(count: int) -> int:
    """The set of 0 to `count - 1`."""
    return (1 << count) - 1


@kernel(inline=True)
def contains(items: int, item: int) -> bool:
    """Whether the item is in the set."""
    return items >> item & 1 != 0


@kernel(inline=True)
def without(items: int, item: int) -> int:
    """The set less one item."""
    return items & ~(1 << item)


@kernel(inline=True)
def minus(items: int, others: int) -> int:
    """The items that are not among the others."""
    return items & ~others


@kernel(inline=True)
def lowest_only(items: int) -> int:
    """The set of the lowest item, or an empty set."""
    return items & -items


@kernel(inline=True)
def offset(items: int, amount: int) -> int:
    """The set with an amount added to each item, as when hexes become the actions that name them."""
    return items << amount


@kernel(inline=True)
def only_if(value: int, condition: int) -> int:
    """A set or a number if the condition (a bool or a flag) holds, and otherwise an empty set or 0.

    Unlike `if`, it has no branch, which is slow where the outcome is as good as random.
    """
    return value * condition


@kernel(inline=True)
def allow_if(legal: Array, action: int, condition: int) -> None:
    """Add an action to the legal ones if the condition holds, without a branch."""
    allow_each(legal, action, int(condition))
