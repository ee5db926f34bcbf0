"""Vector instructions for small networks, which Numba's loops do not reach. None can be called from Python."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

CHUNK = 64  # the floats that `differing_bits` compares


def _holds_floats(kind: Any) -> bool:
    return isinstance(kind, types.Array) and kind.layout == "C" and kind.dtype == types.float32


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
