"""Machine operations for kernels that Numba does not offer. None can be called from Python."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _memory(context: Any, builder: Any, kind: Any, value: Any) -> tuple[Any, Any]:
    """The address and the size in bytes of a record or a contiguous array."""
    if isinstance(kind, types.Record):
        return builder.bitcast(value, cgutils.voidptr_t), cgutils.intp_t(kind.size)
    array = context.make_array(kind)(context, builder, value)
    return builder.bitcast(array.data, cgutils.voidptr_t), builder.mul(array.nitems, array.itemsize)


def _is_block(kind: Any) -> bool:
    return isinstance(kind, types.Record) or (isinstance(kind, types.Array) and kind.layout == "C")


@intrinsic
def count_bits(typing: Any, word: Any) -> Any:
    """How many bits of a 64-bit word are set."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), emit


@intrinsic
def lowest_bit(typing: Any, word: Any) -> Any:
    """The place of the lowest set bit; 64 if there is none."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), emit


@intrinsic
def copy_into(typing: Any, target: Any, source: Any) -> Any:
    """Copy a record, or an array field, over another of the same type. Assignment goes byte by byte."""
    if target != source or not isinstance(target, types.Record | types.NestedArray):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        into, size = _memory(context, builder, target, arguments[0])
        cgutils.raw_memcpy(builder, into, _memory(context, builder, source, arguments[1])[0], size, 1)
        return context.get_dummy_value()

    return types.none(target, source), emit


@intrinsic
def clear(typing: Any, target: Any) -> Any:
    """Set a record or a contiguous array to zero."""
    if not _is_block(target):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cgutils.memset(builder, *_memory(context, builder, target, arguments[0]), 0)
        return context.get_dummy_value()

    return types.none(target), emit


@intrinsic
def overlay(typing: Any, row: Any, dtype: Any) -> Any:
    """A row of bytes seen as one record, so that its fields can be written by name."""
    if not _is_block(row) or not isinstance(dtype, types.DType):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _memory(context, builder, row, arguments[0])[0]
        return builder.bitcast(address, context.get_value_type(dtype.dtype))

    return dtype.dtype(row, dtype), emit


@intrinsic
def spread_16_bits(typing: Any, row: Any, start: Any, word: Any) -> Any:
    """Write the low 16 bits of a word as 16 bytes of a row, in one vector store. The caller checks room."""
    if not _is_block(row):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sixteen_bytes = ir.VectorType(ir.IntType(8), 16)
        bits = builder.bitcast(builder.trunc(arguments[2], ir.IntType(16)), ir.VectorType(ir.IntType(1), 16))
        address = builder.gep(_memory(context, builder, row, arguments[0])[0], [arguments[1]])
        builder.store(builder.zext(bits, sixteen_bytes), builder.bitcast(address, sixteen_bytes.as_pointer()), align=1)
        return context.get_dummy_value()

    return types.none(row, types.int64, types.int64), emit
