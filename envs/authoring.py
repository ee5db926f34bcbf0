"""Everything that a new game needs to import."""

from paleogym.core.bits import allow, allow_each
from paleogym.core.chance import Stream, below
from paleogym.core.contract import PLAYING, TERMINATED, TRUNCATED, Config, Kernels, Role, Rules
from paleogym.core.entities import EntityKind
from paleogym.jit.intrinsics import clear, copy_into, count_bits, lowest_bit, nonzero_bits, nth_bit, overlay, scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Struct, flag, nested, number

__all__ = [
    "PLAYING",
    "TERMINATED",
    "TRUNCATED",
    "Array",
    "Config",
    "EntityKind",
    "Kernels",
    "Role",
    "Rules",
    "Stream",
    "Struct",
    "allow",
    "allow_each",
    "below",
    "clear",
    "copy_into",
    "count_bits",
    "flag",
    "kernel",
    "lowest_bit",
    "nested",
    "nonzero_bits",
    "nth_bit",
    "number",
    "overlay",
    "scratch",
]
