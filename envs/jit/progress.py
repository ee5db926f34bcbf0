"""A line on the terminal that counts the kernels as they compile."""

import multiprocessing
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_begun = 0
_open: list[int] = []  # the kernels being compiled: each calls the next. Numba's lock guards it.


def kernels_begun() -> int:
    """How many this process has begun to compile. Those that it found in the cache do not count."""
    return _begun


@contextmanager
def showing_progress() -> Iterator[None]:
    """Around the compiling of one kernel. The line is erased when no other is being compiled."""
    global _begun
    _begun += 1
    _open.append(_begun)
    _show(f"paleogym: compiling kernel {_open[-1]}")
    try:
        yield
    finally:
        _open.pop()
        if not _open:
            _show("")


def _show(text: str) -> None:
    # A progress bar that has replaced standard error owns the line, and so does a worker's parent.
    terminal = sys.stderr
    owns_line = terminal is sys.__stderr__ and multiprocessing.current_process().name == "MainProcess"
    if terminal is not None and owns_line and terminal.isatty():
        print(f"\r{text:40}\r", end="", file=terminal, flush=True)
