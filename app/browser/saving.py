"""The record files that a table writes. None is written over unless it is as the table last saw it."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from filelock import FileLock

from paleogym.core.records import Record
from paleogym.record_files import record_line
from paleogym.util.files import atomic_write, data_folder

_LONGEST_WAIT = 10  # seconds; the other server may have been suspended


def digest_of(path: Path) -> bytes | None:
    """None if there is no such file."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()
    except FileNotFoundError:
        return None


def write_privately(path: Path, content: bytes, durable: bool = True) -> None:
    """A game holds secrets, so a new file is for this user alone. One that exists keeps its permissions."""
    mode = path.stat().st_mode if path.exists() else 0o600
    with atomic_write(path, durable) as file:
        os.chmod(file.name, mode)
        file.write(content)


@contextmanager
def _one_writer() -> Iterator[None]:
    """Keeps this user's other servers from writing between our look at a file and our write."""
    with ExitStack() as locks:
        with suppress(OSError):  # a data folder that is out of reach must not stop the user's own copy
            locks.enter_context(FileLock(data_folder() / "writing.lock", _LONGEST_WAIT, mode=0o600))
        yield


class GameFile:
    """If anything else has written to the path, the table leaves that file alone and moves to another path.

    Args:
        path: Where to write.
        digest: Of the file as it was before the table read it, or None for a new file.
    """

    def __init__(self, path: Path, digest: bytes | None = None) -> None:
        self.path = path
        self._digest = digest

    def overtaken(self) -> bool:
        """Whether the file holds something that this table has not seen."""
        return digest_of(self.path) not in (None, self._digest)

    def _write(self, content: bytes) -> None:
        with _one_writer():
            if self.overtaken():
                self.path = self._free_path()
            write_privately(Path(os.path.realpath(self.path)), content)  # a link stays a link
        self._digest = hashlib.sha256(content).digest()

    def _free_path(self) -> Path:
        paths = (self.path.with_stem(f"{self.path.stem}-{number}") for number in count(2))
        return next(path for path in paths if not os.path.lexists(path))


class Copy(GameFile):
    """The user's own file of a sitting: the games that have ended, and then the one in play."""

    def __init__(
        self, path: Path, earlier: Sequence[Record] = (), follows: bool = False, digest: bytes | None = None
    ) -> None:
        super().__init__(path, digest)
        self.follows = follows  # whether it is written after every move. Saving once turns that on.
        self.written = False
        self._earlier = [record_line(record) for record in earlier]

    def add(self, ended: Record) -> None:
        self._earlier.append(record_line(ended))

    def take_back(self) -> None:
        """The game that was last added is in play again."""
        self._earlier.pop()

    def write(self, current: Record) -> None:
        self._write(b"".join([*self._earlier, record_line(current)]))
        self.follows = True
        self.written = True


def usual_copy(game: str) -> Copy:
    """In the working folder, and written only if the user asks."""
    return Copy(Path(f"{game}-{datetime.now():%Y%m%d-%H%M%S}.jsonl"))
