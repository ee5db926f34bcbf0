"""Vector instructions for small networks, which Numba's loops do not reach. The intrinsics are for kernels only."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

CHUNK = 64  # the floats that `differing_bits` compares


def holds_floats(kind: Any) -> bool:
    return isinstance(kind, types.Array) and kind.layout == "C" and kind.dtype == types.float32


def span_address(context: Any, builder: Any, kind: Any, array: Any, start: Any, lanes: int) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [start])
    return builder.bitcast(first, ir.VectorType(ir.FloatType(), lanes).as_pointer())


def load_floats(builder: Any, address: Any, lanes: int) -> Any:
    return builder.load(address, align=4, typ=ir.VectorType(ir.FloatType(), lanes))


@intrinsic
def differing_bits(typing: Any, first: Any, second: Any, start: Any) -> Any:
    """Where two arrays differ, among the CHUNK floats from `start`. The caller checks room."""
    if not (holds_floats(first) and holds_floats(second)):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = (
            load_floats(builder, span_address(context, builder, kind, array, arguments[2], CHUNK), CHUNK)
            for kind, array in zip((first, second), arguments, strict=False)
        )
        return builder.bitcast(builder.fcmp_unordered("!=", left, right), ir.IntType(CHUNK))

    return types.int64(first, second, types.int64), emit


def aligned(array: Any) -> Any:
    """A copy that starts on a cache line."""
    memory = np.empty(array.nbytes + 64, np.uint8)
    start = -memory.ctypes.data % 64
    copy = memory[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def _scaler(integer: ir.IntType, lanes: int) -> Any:
    """Makes `(out, scale, place, row, byte)`, which reads `lanes` integers from that byte of a row, and writes them as
    floats from `out[place]` on, each times its scale. The caller checks room."""

    @intrinsic
    def scale_integers(typing: Any, out: Any, scale: Any, place: Any, row: Any, byte: Any) -> Any:
        holds_bytes = isinstance(row, types.Array) and row.layout == "C" and row.dtype == types.uint8
        if not (holds_floats(out) and holds_floats(scale) and holds_bytes):
            return None

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            integers, floats = ir.VectorType(integer, lanes), ir.VectorType(ir.FloatType(), lanes)
            first = builder.gep(context.make_array(row)(context, builder, arguments[3]).data, [arguments[4]])
            values = builder.load(builder.bitcast(first, integers.as_pointer()), align=1, typ=integers)
            converted = (builder.uitofp if integer.width == 8 else builder.sitofp)(values, floats)
            factors = load_floats(
                builder, span_address(context, builder, scale, arguments[1], arguments[2], lanes), lanes
            )
            target = span_address(context, builder, out, arguments[0], arguments[2], lanes)
            builder.store(builder.fmul(converted, factors), target, align=4)
            return context.get_dummy_value()

        return types.none(out, scale, types.int64, row, types.int64), emit

    return scale_integers


scale_16_bytes = _scaler(ir.IntType(8), 16)  # unsigned
scale_4_shorts = _scaler(ir.IntType(16), 4)  # signed
