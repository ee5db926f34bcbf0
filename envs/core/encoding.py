"""From an observation's bytes to a network's floats."""

from itertools import groupby
from typing import Any

import numpy as np

from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Struct, leaves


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
        widths = groupby(leaf.field.dtype.itemsize for leaf in numbers)
        self.runs = np.array([(width, len(list(run))) for width, run in widths], np.int64)


@kernel
def encode_row(runs: Array, scale: Array, row: Array, out: Array) -> None:
    read = written = 0
    for run in range(len(runs)):
        width, count = runs[run, 0], runs[run, 1]
        # Slices that start at 0 let the compiler vectorise the loops.
        source, factors, target = row[read:], scale[written:], out[written:]
        if width == 1:
            for index in range(count):
                target[index] = np.float32(source[index]) * factors[index]
        else:
            for index in range(count):
                value = source[2 * index] + 256 * np.int8(source[2 * index + 1])
                target[index] = np.float32(value) * factors[index]
        read += width * count
        written += count


@kernel(inline=True)
def scale_only(config: Any, runs: Array, scale: Array, row: Array, out: Array) -> bool:
    """The `encode` of a game that has none of its own."""
    encode_row(runs, scale, row, out)
    return True
