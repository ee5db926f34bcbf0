"""Vector instructions between an array field and a span of a flat float32 array, for kernels only.

The field's length sets the span's. A field from `scratch` stays in registers. The caller checks room.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from paleogym.jit.vectors import holds_floats, load_floats, span_address

LANES = 32  # the floats that `positive_bits` compares.


def _part(builder: Any, vector: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(cgutils.int32_t, len(lanes))(list(lanes)))


def _multiply_add(builder: Any, left: Any, right: Any, term: Any) -> Any:
    vector = term.type
    if not isinstance(left.type, ir.VectorType):
        left = _part(builder, builder.insert_element(vector(ir.Undefined), left, cgutils.int32_t(0)), [0] * len(vector))
    function = ir.FunctionType(vector, [vector] * 3)
    fused = cgutils.get_or_insert_function(builder.module, function, f"llvm.fmuladd.v{len(vector)}f32")
    return builder.call(fused, [left, right, term])


def _where_positive(builder: Any, condition: Any, values: Any) -> Any:
    zeros = values.type(None)
    return builder.select(builder.fcmp_ordered(">", condition, zeros), values, zeros)


def _operation(field: Any, flat: Any, result: Any, body: Callable[..., Any], *rest: Any, writes: int = -1) -> Any:
    """`body` gets the builder, the field, the span and the `rest`. It returns argument `writes`, or else a result."""
    if not (isinstance(field, types.NestedArray) and holds_floats(field) and holds_floats(flat)):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sides = (field, arguments[0], cgutils.intp_t(0)), (flat, arguments[1], arguments[2])
        addresses = [span_address(context, builder, *side, field.nitems) for side in sides]
        value = body(builder, *(load_floats(builder, address, field.nitems) for address in addresses), *arguments[3:])
        if writes < 0:
            return value
        builder.store(value, addresses[writes], align=4)
        return context.get_dummy_value()

    return result(field, flat, types.int64, *rest), emit


@intrinsic
def read(typing: Any, field: Any, flat: Any, start: Any) -> Any:
    """field = span"""
    return _operation(field, flat, types.none, lambda builder, own, span: span, writes=0)


@intrinsic
def write(typing: Any, field: Any, flat: Any, start: Any) -> Any:
    """span = field"""
    return _operation(field, flat, types.none, lambda builder, own, span: own, writes=1)


@intrinsic
def write_positive(typing: Any, field: Any, flat: Any, start: Any) -> Any:
    """span = max(field, 0)"""
    return _operation(field, flat, types.none, lambda builder, own, span: _where_positive(builder, own, own), writes=1)


@intrinsic
def keep_where_positive(typing: Any, field: Any, flat: Any, start: Any) -> Any:
    """field *= span > 0"""
    return _operation(field, flat, types.none, lambda builder, own, span: _where_positive(builder, span, own), writes=0)


@intrinsic
def multiply(typing: Any, field: Any, flat: Any, start: Any) -> Any:
    """field *= span"""
    return _operation(field, flat, types.none, lambda builder, own, span: builder.fmul(own, span), writes=0)


@intrinsic
def gather(typing: Any, field: Any, flat: Any, start: Any, factor: Any) -> Any:
    """field += factor * span"""

    def body(builder: Any, own: Any, span: Any, factor: Any) -> Any:
        return _multiply_add(builder, factor, span, own)

    return _operation(field, flat, types.none, body, types.float32, writes=0)


@intrinsic
def scatter(typing: Any, field: Any, flat: Any, start: Any, factor: Any) -> Any:
    """span += factor * field"""

    def body(builder: Any, own: Any, span: Any, factor: Any) -> Any:
        return _multiply_add(builder, factor, own, span)

    return _operation(field, flat, types.none, body, types.float32, writes=1)


@intrinsic
def dot(typing: Any, field: Any, flat: Any, start: Any) -> Any:
    """The dot product of the field and the span, whose length is a multiple of 16."""

    def body(builder: Any, own: Any, span: Any) -> Any:
        parts = [
            [_part(builder, side, range(at, at + 16)) for side in (own, span)] for at in range(0, field.nitems, 16)
        ]
        total = builder.fmul(*parts[0])
        for left, right in parts[1:]:
            total = _multiply_add(builder, left, right, total)
        for half in (8, 4, 2, 1):
            total = builder.fadd(_part(builder, total, range(half)), _part(builder, total, range(half, 2 * half)))
        return builder.extract_element(total, cgutils.int32_t(0))

    return _operation(field, flat, types.float32, body)


@intrinsic
def positive_bits(typing: Any, flat: Any, start: Any) -> Any:
    """Which of the LANES floats from `start` are above 0."""
    if not holds_floats(flat):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        span = load_floats(builder, span_address(context, builder, flat, arguments[0], arguments[1], LANES), LANES)
        bits = builder.bitcast(builder.fcmp_ordered(">", span, span.type(None)), ir.IntType(LANES))
        return builder.zext(bits, cgutils.intp_t)

    return types.int64(flat, types.int64), emit
