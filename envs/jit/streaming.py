"""Writing a row of floats from left to right past the processor's caches, for kernels only.

An ordinary store first reads its line from memory, and pushes another out of the cache. Where a batch writes many
megabytes that it will not read, that takes most of its time. The writing thread sees these floats at once, and others
after its next atomic instruction, as when the kernel returns and takes the GIL.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from paleogym.jit.intrinsics import natural
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.jit.vectors import holds_floats, span_address

_LINE = 16  # floats in a cache line


def _streamer(kind: ir.Type, lanes: int) -> Any:
    """Makes `(out, source, index)`, which copies `lanes` floats from that index on. With no source, they are zeros."""

    @intrinsic
    def copy_floats(typing: Any, out: Any, source: Any, index: Any) -> Any:
        if not (holds_floats(out) and (source == types.none or holds_floats(source))):
            return None

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            value = kind(None)
            if source != types.none:
                out_of = span_address(context, builder, source, arguments[1], arguments[2], lanes)
                value = builder.load(builder.bitcast(out_of, kind.as_pointer()), align=4, typ=kind)
            into = span_address(context, builder, out, arguments[0], arguments[2], lanes)
            store = builder.store(value, builder.bitcast(into, kind.as_pointer()), align=4 * lanes)
            store.set_metadata("nontemporal", builder.module.add_metadata([cgutils.int32_t(1)]))
            return context.get_dummy_value()

        return types.none(out, source, types.int64), emit

    return copy_floats


_stream_one = _streamer(cgutils.int32_t, 1)
_stream_line = _streamer(ir.VectorType(cgutils.int32_t, _LINE), _LINE)


@kernel
def _stream(out: Array, source: Array | None) -> None:
    count = len(out)
    start = min(natural(-out.ctypes.data) // 4 % _LINE, count)
    stop = count - (count - start) % _LINE
    # The ends are streamed too, so that neighbouring pieces fill the line between them without its being read.
    for index in range(start):
        _stream_one(out, source, index)
    for index in range(start, stop, _LINE):
        _stream_line(out, source, index)
    for index in range(stop, count):
        _stream_one(out, source, index)


@kernel
def stream_zeros(out: Array) -> None:
    _stream(out, None)


@kernel
def stream_at(out: Array, written: int, start: int, source: Array) -> int:
    """Write zeros from `written` up to `start`, and `source` there. Returns how far `out` is now written."""
    stream_zeros(out[written:start])
    _stream(out[start : start + len(source)], source)
    return start + len(source)
