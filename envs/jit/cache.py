"""Where compiled kernels are kept. Every copy of the package shares them, and processes take turns to make them."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import CompileResultCacheImpl, FunctionCache, NullCache, UserProvidedCacheLocator

from paleogym.util.notices import say_once

_LONGEST_WAIT = 120  # seconds; the other process may have been suspended


def cache_folder() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("paleogym")) / "kernels"


class _ByContent(UserProvidedCacheLocator):
    @classmethod
    def get_suitable_cache_subpath(cls, py_file: str) -> str:
        """Numba's own is named after the source's folder, so each installation would compile again."""
        return hashlib.sha256(Path(py_file).read_bytes()).hexdigest()[:16] if os.path.isfile(py_file) else ""


class _Files(CompileResultCacheImpl):
    _locator_classes = (_ByContent, *CompileResultCacheImpl._locator_classes)


class _Cache(FunctionCache):
    _impl_class = _Files

    def __init__(self, function: Callable[..., Any], turn: ExitStack) -> None:
        super().__init__(function)
        self._turn = turn

    def load_overload(self, signature: Any, context: Any) -> Any:
        compiled = super().load_overload(signature, context)
        if compiled is None:
            from filelock import FileLock

            say_once(f"compiling kernels, which can take half a minute; they are kept in {cache_folder()}")
            with suppress(OSError):  # also a timeout. Without the lock, work is only done twice.
                self._turn.enter_context(FileLock(Path(self.cache_path, "lock"), _LONGEST_WAIT))
            compiled = super().load_overload(signature, context)
        return compiled


@contextmanager
def open_cache(function: Callable[..., Any], digest: str) -> Iterator[Any]:
    """The cache of one kernel. After a miss, other processes that want it wait until this block ends."""
    with ExitStack() as turn:
        yield _cache_in(cache_folder() / digest, function, turn)


def _cache_in(folder: Path, function: Callable[..., Any], turn: ExitStack) -> Any:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        say_once(f"compiling kernels without a cache: {error.strerror}: {cache_folder()}")
        return NullCache()
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        return _Cache(function, turn)
    except RuntimeError as error:  # typed at a prompt, so Numba has no file to tie the cache to
        say_once(str(error))
        return NullCache()
    finally:
        numba.config.CACHE_DIR = previous
