"""The folder for the user's data, and writing files whole or not at all, and one run at a time."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import platformdirs


def data_folder() -> Path:
    """Where the user's games and unfinished runs are kept."""
    return Path(os.environ.get("PALEOGYM_DATA_DIR") or platformdirs.user_data_path("paleogym", False))


@contextmanager
def atomic_write(path: str | os.PathLike[str], durable: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is complete and, if `durable`, on disk."""
    target = Path(path)
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {target}: there is no folder {target.parent}")
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            if durable:
                os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):  # a failed write names no file, or the draft
            raise OSError(error.errno, error.strerror, str(target)) from None
        raise
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def claimed(path: str | os.PathLike[str]) -> Iterator[None]:
    """Refuse a file that another run has claimed. The operating system frees the claim of a process that is killed."""
    from filelock import FileLock, Timeout  # slow to import

    target = Path(os.path.realpath(path))
    marker = target.with_name(f".{target.name}.lock")
    lock = FileLock(marker, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise ValueError(f"another run is writing {target}: wait for it to end, or name another file") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows keeps an open file, and the lock removes it
            marker.unlink()
        lock.release()
