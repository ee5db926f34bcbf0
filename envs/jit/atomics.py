"""Atomic operations on one place of an int64 array, through which kernels on several threads work together."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_WORDS = types.int64[::1]


def _address(context: Any, builder: Any, arguments: Any) -> Any:
    return builder.gep(context.make_array(_WORDS)(context, builder, arguments[0]).data, [arguments[1]])


@intrinsic
def atomic_load(typing: Any, words: Any, place: Any) -> Any:
    """A word. All that a thread wrote before it changed this word can then be read."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load_atomic(_address(context, builder, arguments), "acquire", 8)

    return types.int64(_WORDS, types.int64), emit


@intrinsic
def atomic_add(typing: Any, words: Any, place: Any, amount: Any) -> Any:
    """Add to a word, and return the sum."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        before = builder.atomic_rmw("add", _address(context, builder, arguments), arguments[2], "acq_rel")
        return builder.add(before, arguments[2])

    return types.int64(_WORDS, types.int64, types.int64), emit


@intrinsic
def atomic_replace(typing: Any, words: Any, place: Any, old: Any, new: Any) -> Any:
    """Change a word from `old` to `new`, and return whether it was `old`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        outcome = builder.cmpxchg(_address(context, builder, arguments), *arguments[2:], "acq_rel", "acquire")
        return builder.extract_value(outcome, 1)

    return types.boolean(_WORDS, types.int64, types.int64, types.int64), emit


@intrinsic
def pause(typing: Any) -> Any:
    """Idle for some tens of nanoseconds, in a loop that waits for another thread. Only x86 has this instruction."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if context.codegen().magic_tuple()[0].startswith("x86"):
            kind = ir.FunctionType(ir.VoidType(), [])
            builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.sse2.pause"), [])
        return context.get_dummy_value()

    return types.none(), emit
