"""Working memory for kernels, which cannot allocate."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def blank(typing: Any, dtype: Any) -> Any:
    """A zeroed record on the stack. It lasts until the kernel that made it returns."""
    if not isinstance(dtype, types.DType) or not isinstance(dtype.dtype, types.Record):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        memory = cgutils.alloca_once(builder, context.get_data_type(dtype.dtype))
        memory.align = 16
        cgutils.memset(builder, memory, cgutils.intp_t(dtype.dtype.size), 0)
        return memory

    return dtype.dtype(dtype), emit
