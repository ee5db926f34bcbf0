"""Random streams: SplitMix64, whose whole state is one word that lives beside a position."""

import numpy as np

from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Struct, typed

_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_FIRST_FACTOR = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_FACTOR = np.uint64(0x94D049BB133111EB)


class Stream(Struct):
    state: np.uint64 = typed(np.uint64)


@kernel(inline=True)
def _scramble(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(30))) * _FIRST_FACTOR
    word = (word ^ (word >> np.uint64(27))) * _SECOND_FACTOR
    return word ^ (word >> np.uint64(31))


@kernel(inline=True)
def random_word(stream: Stream) -> np.uint64:
    stream.state += _STRIDE
    return _scramble(stream.state)


@kernel(inline=True)
def below(stream: Stream, count: int) -> int:
    """One of 0 .. count - 1, each as likely as the others to within 2**-32."""
    return int(np.int64((random_word(stream) >> np.uint64(32)) * np.uint64(count) >> np.uint64(32)))


@kernel(inline=True)
def branch(key: np.uint64, index: int) -> np.uint64:
    """The index-th key under a key. Neighbouring keys and indices give unrelated ones."""
    return _scramble(_scramble(key + _STRIDE) + np.uint64(index + 1) * _STRIDE)


@kernel
def _branch_each(keys: Array, indices: Array, out: Array) -> None:
    for row in range(len(out)):
        out[row] = branch(keys[row], indices[row])


def branches(keys: int | Array, indices: int | Array) -> Array:
    """`branch` from Python, for one or many keys and indices."""
    out = np.empty(np.broadcast(keys, indices).size, np.uint64)
    _branch_each(np.full(len(out), keys, np.uint64), np.full(len(out), indices, np.int64), out)
    return out
