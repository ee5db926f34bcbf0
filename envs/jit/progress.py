"""A line on the terminal that counts the kernels as they compile."""

import multiprocessing
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

_numbers = count(1)
_open: list[int] = []  # the kernels being compiled: each calls the next. Numba's lock guards it.


@contextmanager
def showing_progress() -> Iterator[None]:
    """Around the compiling of one kernel. The line is erased when no other is being compiled."""
    _open.append(next(_numbers))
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
