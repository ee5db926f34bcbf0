"""The disk cache of compiled kernels: one file for each fingerprint, shared by every copy of the package."""

import hashlib
import os
import pickle
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path
from typing import Any

import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.event import install_timer
from numba.core.serialize import dumps

from paleogym.jit import routines
from paleogym.jit.progress import showing_progress
from paleogym.util.files import atomic_write
from paleogym.util.notices import say_once

_LONGEST_WAIT = 120  # seconds; the other process may have been suspended
_CHECKSUM_BYTES = 32


def timing_compilation(report: Callable[[float], None]) -> AbstractContextManager[object]:
    """On leaving, `report` gets the seconds that were spent compiling or loading kernels."""
    timer: AbstractContextManager[object] = install_timer("numba:compiler_lock", report)
    return timer


def cache_folder() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("paleogym")) / "kernels"


class KernelCache(NullCache):
    """Takes the place of Numba's cache while one kernel compiles.

    After a miss, other processes that want the same kernel wait until `locks` is closed.
    """

    _packed = staticmethod(CompileResult._reduce)
    _unpacked = staticmethod(CompileResult._rebuild)

    def __init__(self, fingerprint: str, locks: ExitStack) -> None:
        self._file = cache_folder() / f"{fingerprint}.kernel"
        self._locks = locks

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        if (payload := self._read()) is None:
            from filelock import FileLock

            say_once(f"compiling kernels, which can take half a minute; they are kept in {cache_folder()}")
            self._locks.enter_context(showing_progress())
            with suppress(OSError):  # also a timeout. Without the lock, work is only done twice.
                self._locks.enter_context(FileLock(self._file.with_suffix(".lock"), _LONGEST_WAIT))
            payload = self._read()
        return None if payload is None else self._unpacked(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            name = compiled.fndesc.qualname.rpartition(".")[2]
            causes = "it reads a large global array or a pointer, or its helpers call each other"
            say_once(f"the kernel {name} is not cached, because {causes}")
            return
        payload = dumps(self._packed(compiled))
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(self._file, durable=False) as file:
                file.write(hashlib.sha256(payload).digest() + payload)
        except OSError as error:
            say_once(f"compiling kernels without a cache: {error.strerror}: {cache_folder()}")

    def _read(self) -> bytes | None:
        """None for a file that is missing, cut off or damaged."""
        try:
            stored = self._file.read_bytes()
        except OSError:
            return None
        checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        return payload if hashlib.sha256(payload).digest() == checksum else None


class RoutineCache(KernelCache):
    _packed = staticmethod(routines.packed)
    _unpacked = staticmethod(routines.unpacked)
