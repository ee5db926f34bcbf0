"""From an observation's bytes to a network's floats."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np

from paleogym.jit.intrinsics import natural
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Leaf, Struct, leaves
from paleogym.jit.vectors import scale_4_shorts, scale_16_bytes

_BYTE, _SHORT, _16_BYTES, _4_SHORTS = 1, 2, 3, 4  # what one run converts; for a single number, its size
_LANES = {_BYTE: 16, _SHORT: 4}


class WrittenWhole(Struct):
    """The base of an observation of which `observe` writes every byte, so that a batch need not zero it first."""


class Encoding:
    """Divides each number of an observation by its typical size. A two-byte number becomes one float."""

    def __init__(self, observation: type[Struct]) -> None:
        numbers = list(leaves(observation))
        self.names: list[str] = []
        for leaf in numbers:
            if leaf.offset != len(self.names):
                raise ValueError(f"observation field {leaf.name} must start at an even byte: reorder fields")
            if leaf.field.dtype == np.int16:
                self.names += [f"{leaf.name}.low_byte", f"{leaf.name}.high_byte"]
            elif leaf.field.dtype == np.int8 and leaf.field.low >= 0:
                self.names.append(leaf.name)
            else:
                raise ValueError(f"observation field {leaf.name} must be from 0 to 127, or fill two bytes")
        if len(self.names) != observation.dtype.itemsize:
            raise ValueError("an observation with two-byte fields must have an even number of bytes")
        self.scale = np.array([1 / leaf.field.typical for leaf in numbers], np.float32)
        self.low = np.array([leaf.field.low for leaf in numbers], np.float32) * self.scale
        self.high = np.array([leaf.field.high for leaf in numbers], np.float32) * self.scale
        self.widths = np.array([leaf.field.dtype.itemsize for leaf in numbers])  # in bytes
        self.runs = np.array(list(_runs(numbers)), np.int64).reshape(-1, 3)


def _runs(numbers: list[Leaf]) -> Iterator[tuple[int, int, int]]:
    """Cuts the numbers into pieces that one instruction converts: each piece's kind, first byte and first float."""
    for width, group in groupby(range(len(numbers)), lambda place: numbers[place].field.dtype.itemsize):
        places, lanes = list(group), _LANES[width]
        if len(places) < lanes:
            yield from ((width, numbers[place].offset, place) for place in places)
        else:
            # The last vector overlaps the one before it, so that nothing is written past the group.
            starts = [*places[:-lanes:lanes], places[-lanes]]
            yield from ((_16_BYTES if width == 1 else _4_SHORTS, numbers[place].offset, place) for place in starts)


@kernel
def encode_row(runs: Array, scale: Array, row: Array, out: Array) -> None:
    for run in range(len(runs)):
        kind, byte, place = runs[run, 0], natural(runs[run, 1]), natural(runs[run, 2])
        if kind == _16_BYTES:
            scale_16_bytes(out, scale, place, row, byte)
        elif kind == _4_SHORTS:
            scale_4_shorts(out, scale, place, row, byte)
        elif kind == _BYTE:
            out[place] = np.float32(row[byte]) * scale[place]
        else:
            out[place] = np.float32(row[byte] + 256 * np.int8(row[byte + 1])) * scale[place]


@kernel(inline=True)
def scale_only(config: Any, runs: Array, scale: Array, row: Array, out: Array) -> bool:
    """The `encode` of a game that has none of its own."""
    encode_row(runs, scale, row, out)
    return True
