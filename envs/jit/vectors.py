"""Vector instructions for small networks, which Numba's loops do not reach. The intrinsics are for kernels only."""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

CHUNK = 64  # the floats that `differing_bits` compares


def _holds(kind: Any, element: Any) -> bool:
    return isinstance(kind, types.Array) and kind.layout == "C" and kind.dtype == element


def _holds_floats(kind: Any) -> bool:
    return _holds(kind, types.float32)


def _address(context: Any, builder: Any, kind: Any, array: Any, start: Any, lanes: int) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [start])
    return builder.bitcast(first, ir.VectorType(ir.FloatType(), lanes).as_pointer())


def _load(builder: Any, address: Any, lanes: int) -> Any:
    return builder.load(address, align=4, typ=ir.VectorType(ir.FloatType(), lanes))


@intrinsic
def differing_bits(typing: Any, first: Any, second: Any, start: Any) -> Any:
    """Where two arrays differ, among the CHUNK floats from `start`. The caller checks room."""
    if not (_holds_floats(first) and _holds_floats(second)):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right = (
            _load(builder, _address(context, builder, kind, array, arguments[2], CHUNK), CHUNK)
            for kind, array in zip((first, second), arguments, strict=False)
        )
        return builder.bitcast(builder.fcmp_unordered("!=", left, right), ir.IntType(CHUNK))

    return types.int64(first, second, types.int64), emit


@intrinsic
def differing_bytes(typing: Any, first: Any, second: Any, start: Any) -> Any:
    """`differing_bits` for two arrays of bytes."""
    if not (_holds(first, types.uint8) and _holds(second, types.uint8)):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, sides = ir.VectorType(ir.IntType(8), CHUNK), []
        for kind, array in zip((first, second), arguments, strict=False):
            address = builder.gep(context.make_array(kind)(context, builder, array).data, [arguments[2]])
            sides.append(builder.load(builder.bitcast(address, vector.as_pointer()), align=1, typ=vector))
        return builder.bitcast(builder.icmp_unsigned("!=", *sides), ir.IntType(CHUNK))

    return types.int64(first, second, types.int64), emit


@intrinsic
def add_row(typing: Any, totals: Any, matrix: Any, row: Any, factor: Any) -> Any:
    """totals += factor * matrix[row], for an array field. One from `scratch` stays in registers."""
    if not (isinstance(totals, types.NestedArray) and _holds_floats(totals) and _holds_floats(matrix)):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = totals.nitems
        vector = ir.VectorType(ir.FloatType(), lanes)
        target = _address(context, builder, totals, arguments[0], cgutils.intp_t(0), lanes)
        source = _address(
            context, builder, matrix, arguments[1], builder.mul(arguments[2], cgutils.intp_t(lanes)), lanes
        )
        one = builder.insert_element(vector(ir.Undefined), arguments[3], cgutils.int32_t(0))
        factors = builder.shuffle_vector(one, one, ir.VectorType(cgutils.int32_t, lanes)(None))
        fused = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{lanes}f32"
        )
        total = builder.call(fused, [factors, _load(builder, source, lanes), _load(builder, target, lanes)])
        builder.store(total, target, align=4)
        return context.get_dummy_value()

    return types.none(totals, matrix, types.int64, types.float32), emit


def _adding(totals: Any, terms: Any, positive: bool) -> Any:
    if not (isinstance(totals, types.NestedArray) and _holds_floats(totals) and terms == totals):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = totals.nitems
        target, source = (_address(context, builder, totals, array, cgutils.intp_t(0), lanes) for array in arguments)
        values, zeros = _load(builder, source, lanes), ir.VectorType(ir.FloatType(), lanes)(None)
        if positive:
            values = builder.select(builder.fcmp_ordered(">", values, zeros), values, zeros)
        builder.store(builder.fadd(_load(builder, target, lanes), values), target, align=4)
        return context.get_dummy_value()

    return types.none(totals, terms), emit


@intrinsic
def add_all(typing: Any, totals: Any, terms: Any) -> Any:
    """totals += terms, for two array fields of one size."""
    return _adding(totals, terms, False)


@intrinsic
def add_positive(typing: Any, totals: Any, terms: Any) -> Any:
    """totals += max(terms, 0), for two array fields of one size."""
    return _adding(totals, terms, True)


def has_fast_bfloat16() -> bool:
    """Whether this CPU multiplies bfloat16 matrices in hardware."""
    return bool(binding.get_host_cpu_features().get("avx512bf16", False))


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
        if not (_holds_floats(out) and _holds_floats(scale) and holds_bytes):
            return None

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            integers, floats = ir.VectorType(integer, lanes), ir.VectorType(ir.FloatType(), lanes)
            first = builder.gep(context.make_array(row)(context, builder, arguments[3]).data, [arguments[4]])
            values = builder.load(builder.bitcast(first, integers.as_pointer()), align=1, typ=integers)
            converted = (builder.uitofp if integer.width == 8 else builder.sitofp)(values, floats)
            factors = _load(builder, _address(context, builder, scale, arguments[1], arguments[2], lanes), lanes)
            target = _address(context, builder, out, arguments[0], arguments[2], lanes)
            builder.store(builder.fmul(converted, factors), target, align=4)
            return context.get_dummy_value()

        return types.none(out, scale, types.int64, row, types.int64), emit

    return scale_integers


scale_16_bytes = _scaler(ir.IntType(8), 16)  # unsigned
scale_4_shorts = _scaler(ir.IntType(16), 4)  # signed
