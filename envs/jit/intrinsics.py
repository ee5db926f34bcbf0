"""Machine operations for kernels that Numba does not offer. None can be called from Python."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import intrinsic, lower_builtin, models, register_model


def _memory(context: Any, builder: Any, kind: Any, value: Any) -> tuple[Any, Any]:
    """The address and the size in bytes of a record or a contiguous array."""
    if isinstance(kind, types.Record):
        return builder.bitcast(value, cgutils.voidptr_t), cgutils.intp_t(kind.size)
    array = context.make_array(kind)(context, builder, value)
    return builder.bitcast(array.data, cgutils.voidptr_t), builder.mul(array.nitems, array.itemsize)


def _is_block(kind: Any) -> bool:
    return isinstance(kind, types.Record) or (isinstance(kind, types.Array) and kind.layout == "C")


def _size(kind: Any) -> int:
    """Of a record or an array field, in bytes."""
    return kind.size if isinstance(kind, types.Record) else kind.size * kind.nitems


def _copy(context: Any, builder: Any, kind: Any, arguments: Any, size: int) -> None:
    """LLVM calls the C library for more than 256 bytes, which pays only for much more."""
    addresses = [_memory(context, builder, kind, argument)[0] for argument in arguments]
    piece = 256 if size <= 512 else size
    for start in range(0, size, piece):
        into, out_of = (builder.gep(address, [cgutils.intp_t(start)]) for address in addresses)
        cgutils.raw_memcpy(builder, into, out_of, cgutils.intp_t(min(piece, size - start)), 1)


def _whole_registers(lanes: int) -> int:
    return max(16, 1 << (lanes - 1).bit_length())


def _store_flags(builder: Any, address: Any, word: Any, count: int) -> None:
    """Store the low `count` bits of a word as a byte each: in one store, or in two that overlap."""
    lanes, width = _whole_registers(count), 1 << count.bit_length() - 1
    bits = builder.bitcast(builder.trunc(word, ir.IntType(lanes)), ir.VectorType(ir.IntType(1), lanes))
    flags = builder.zext(bits, ir.VectorType(ir.IntType(8), lanes))
    for start in sorted({0, count - width}):
        places = ir.VectorType(cgutils.int32_t, width)(list(range(start, start + width)))
        part = builder.shuffle_vector(flags, flags, places)
        target = builder.gep(address, [cgutils.intp_t(start)])
        builder.store(part, builder.bitcast(target, part.type.as_pointer()), align=1)


@intrinsic
def natural(typing: Any, number: Any) -> Any:
    """A number from 0 to 2**32 - 1, unchanged. Indexing with it is quicker, as it cannot count from the end."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.and_(arguments[0], arguments[0].type(0xFFFFFFFF))

    return types.int64(types.int64), emit


@intrinsic
def length(typing: Any, array: Any) -> Any:
    """`len`, as a constant for an array field. A kernel is optimised before it is copied into its callers,
    so with `len` its loop over an argument would stay a loop."""
    if not isinstance(array, types.Array):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if isinstance(array, types.NestedArray):
            return cgutils.intp_t(array.shape[0])
        return builder.extract_value(context.make_array(array)(context, builder, arguments[0]).shape, 0)

    return types.int64(array), emit


@intrinsic
def scalar(typing: Any, word: Any) -> Any:
    """A word, unchanged, but never loaded as part of a vector, which stalls if it has just been written."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = arguments[0].type
        return builder.asm(ir.FunctionType(kind, [kind]), "", "=r,0", [arguments[0]], side_effect=False)

    return types.int64(types.int64), emit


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
def nth_bit(typing: Any, word: Any, rank: Any) -> Any:
    """The place of the set bit that has `rank` set bits below it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits, wanted = arguments
        if "+bmi2" not in context.codegen().magic_tuple()[2]:
            return context.compile_internal(builder, _nth_bit_by_halving, signature, arguments)
        deposit = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(bits.type, [bits.type, bits.type]), "llvm.x86.bmi.pdep.64"
        )
        return builder.cttz(builder.call(deposit, [builder.shl(bits.type(1), wanted), bits]), cgutils.false_bit)

    return types.int64(types.int64, types.int64), emit


def _nth_bit_by_halving(word: int, rank: int) -> int:
    place = 0
    width = 32
    while width:
        lower = count_bits(word >> place & ((1 << width) - 1))
        beyond = (lower - 1 - rank) >> 63  # a mask, because a branch on a random rank is mispredicted
        place += width & beyond
        rank -= lower & beyond
        width >>= 1
    return place


class _BitIterator(types.SimpleIteratorType):
    """What `each` returns: a pointer to the bits that are still to come."""


@register_model(_BitIterator)
class _BitIteratorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.IntType(64).as_pointer())


@lower_builtin("iternext", _BitIterator)
@iternext_impl(RefType.UNTRACKED)
def _next_bit(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    left = builder.load(arguments[0])
    result.set_valid(builder.icmp_signed("!=", left, left.type(0)))
    result.yield_(builder.cttz(left, cgutils.false_bit))
    builder.store(builder.and_(left, builder.sub(left, left.type(1))), arguments[0])


@intrinsic
def each(typing: Any, word: Any) -> Any:
    """The places of the set bits, lowest first, for a `for` loop."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once_value(builder, arguments[0])

    return _BitIterator("bit_iterator", types.int64)(types.int64), emit


@intrinsic
def nonzero_bits(typing: Any, field: Any) -> Any:
    """The places of an array field that are not 0, as bits. The field holds up to 63 integers."""
    if not isinstance(field, types.NestedArray) or not isinstance(field.dtype, types.Integer) or field.nitems > 63:
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # LLVM takes a vector of an odd length apart, so pad it to whole registers.
        width, lanes = field.dtype.bitwidth, _whole_registers(field.nitems)
        exact, vector = ir.IntType(width * field.nitems), ir.VectorType(ir.IntType(width), lanes)
        address = builder.bitcast(_memory(context, builder, field, arguments[0])[0], exact.as_pointer())
        padded = builder.zext(builder.load(address, align=1, typ=exact), ir.IntType(width * lanes))
        nonzero = builder.icmp_signed("!=", builder.bitcast(padded, vector), vector(None))
        return builder.zext(builder.bitcast(nonzero, ir.IntType(lanes)), ir.IntType(64))

    return types.int64(field), emit


@intrinsic
def nonzero_at(typing: Any, field: Any, places: Any, first: Any) -> Any:
    """As bits: which of the 32 places from `places[first]` on are not 0 in a field. The caller checks room.

    The field holds a multiple of 32 bytes. A place outside it counts as 0.
    """
    if not (isinstance(field, types.NestedArray) and field.dtype == types.int8 and field.nitems % 32 == 0):
        return None
    if not (_is_block(places) and isinstance(places.dtype, types.Integer) and places.dtype.bitwidth < 32):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def load_32(kind: Any, array: Any, start: Any) -> Any:
            vector = ir.VectorType(ir.IntType(kind.dtype.bitwidth), 32)
            address = builder.gep(context.make_array(kind)(context, builder, array).data, [start])
            return builder.load(builder.bitcast(address, vector.as_pointer()), align=1, typ=vector)

        def nonzero(vector: Any) -> Any:
            return builder.bitcast(builder.icmp_signed("!=", vector, vector.type(None)), cgutils.int32_t)

        words = ir.VectorType(cgutils.int32_t, 32)
        wanted = builder.zext(load_32(places, arguments[1], arguments[2]), words)
        blocks = builder.lshr(wanted, words(5))
        found = words(None)  # for each place, the bits of its block of the field
        for block in range(field.nitems // 32):
            bits = nonzero(load_32(field, arguments[0], cgutils.intp_t(32 * block)))
            everywhere = builder.insert_element(words(None), bits, cgutils.int32_t(0))
            everywhere = builder.shuffle_vector(everywhere, everywhere, words(None))
            found = builder.select(builder.icmp_signed("==", blocks, words(block)), everywhere, found)
        shifted = builder.lshr(found, builder.and_(wanted, words(31)))
        return builder.zext(nonzero(builder.and_(shifted, words(1))), ir.IntType(64))

    return types.int64(field, places, types.int64), emit


def _are_like_arrays(target: Any, source: Any) -> bool:
    if not all(isinstance(kind, types.Array) and _is_block(kind) for kind in (target, source)):
        return False
    both_fields = isinstance(target, types.NestedArray) and isinstance(source, types.NestedArray)
    return not both_fields and target.mutable and (target.dtype, target.ndim) == (source.dtype, source.ndim)


def _copy_row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """A row's type lacks its shape, so that is compared as the kernel runs. Slices may overlap."""
    sides = list(zip(signature.args, arguments, strict=True))
    shapes = [
        cgutils.unpack_tuple(builder, context.make_array(kind)(context, builder, row).shape) for kind, row in sides
    ]
    for length, other in zip(*shapes, strict=True):
        with cgutils.if_unlikely(builder, builder.icmp_signed("!=", length, other)):
            context.call_conv.return_user_exc(builder, ValueError, ("copy_into takes arrays of the same shape",))
    (into, size), (out_of, _) = (_memory(context, builder, *side) for side in sides)
    cgutils.raw_memmove(builder, into, out_of, size, 1)
    return context.get_dummy_value()


@intrinsic
def copy_into(typing: Any, target: Any, source: Any) -> Any:
    """Copy a record, an array field or a row of one over another of the same type. Assignment goes byte by byte."""
    if target != source or not isinstance(target, types.Record | types.NestedArray):
        return (types.none(target, source), _copy_row) if _are_like_arrays(target, source) else None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _copy(context, builder, target, arguments, _size(target))
        return context.get_dummy_value()

    return types.none(target, source), emit


def _is_flags(kind: Any) -> bool:
    return isinstance(kind, types.NestedArray) and kind.dtype == types.int8 and kind.nitems <= 64


@intrinsic
def write_flags(typing: Any, flags: Any, word: Any) -> Any:
    """Fill an array field of up to 64 flags from the low bits of a word. The field's type sets what is written."""
    if not _is_flags(flags):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _store_flags(builder, _memory(context, builder, flags, arguments[0])[0], arguments[1], flags.nitems)
        return context.get_dummy_value()

    return types.none(flags, types.int64), emit


@intrinsic
def write_one_hot(typing: Any, flags: Any, place: Any) -> Any:
    """Fill an array field of up to 64 flags with 0, and 1 at one place. A place outside it, such as -1, marks none."""
    if not _is_flags(flags):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        size = cgutils.intp_t(flags.nitems)
        marked = builder.select(builder.icmp_unsigned("<", arguments[1], size), arguments[1], size)
        lone_one = context.insert_const_bytes(builder.module, bytes(flags.nitems) + b"\1" + bytes(flags.nitems))
        window = builder.gep(lone_one, [builder.sub(size, marked)])
        cgutils.raw_memcpy(builder, _memory(context, builder, flags, arguments[0])[0], window, size, 1)
        return context.get_dummy_value()

    return types.none(flags, types.int64), emit


@intrinsic
def prefetch(typing: Any, record: Any) -> Any:
    """Ask the processor to start loading a record (up to its first kilobyte) into its cache."""
    if not isinstance(record, types.Record):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        start = builder.bitcast(arguments[0], cgutils.voidptr_t)
        for offset in range(0, min(record.size, 1024), 64):
            builder.call(fetch, [builder.gep(start, [word(offset)]), word(1), word(3), word(1)])
        return context.get_dummy_value()

    return types.none(record), emit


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
def scratch(typing: Any, dtype: Any) -> Any:
    """A record on the stack, with undefined contents. It lasts until the kernel that asked for it returns."""
    if not isinstance(dtype, types.DType) or not isinstance(dtype.dtype, types.Record):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.goto_entry_block():
            words = builder.alloca(ir.ArrayType(ir.IntType(64), -(-dtype.dtype.size // 8)))
        return builder.bitcast(words, context.get_value_type(dtype.dtype))

    return dtype.dtype(dtype), emit


@intrinsic
def spread_64_bits(typing: Any, row: Any, start: Any, word: Any) -> Any:
    """Write a word as 64 bytes of a row. The caller checks room."""
    if not _is_block(row):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.gep(_memory(context, builder, row, arguments[0])[0], [arguments[1]])
        _store_flags(builder, address, arguments[2], 64)
        return context.get_dummy_value()

    return types.none(row, types.int64, types.int64), emit


@intrinsic
def spread_over(typing: Any, row: Any, word: Any) -> Any:
    """Write the low bits of a word over the whole of a row, which has at most 64 bytes."""
    if not _is_block(row):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = cgutils.alloca_once(builder, cgutils.int8_t, 64)
        _store_flags(builder, flags, arguments[1], 64)
        address, size = _memory(context, builder, row, arguments[0])
        cgutils.raw_memcpy(builder, address, flags, size, 1)
        return context.get_dummy_value()

    return types.none(row, types.int64), emit
