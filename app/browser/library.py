"""The games kept in the user's data folder: a record file each, and beside it a summary.

A table writes only to files that a table has made. Any other file in the folder is listed and read, and a game that
is resumed from it goes on in a new file.
"""

import os
import re
import secrets
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel, Field, ValidationError

from paleogym.app.browser.saving import GameFile, digest_of, write_privately
from paleogym.core.records import Record
from paleogym.record_files import read_records, record_line
from paleogym.util import checks
from paleogym.util.checks import printable
from paleogym.util.files import data_folder

_OWN_NAME = re.compile(r".+-[0-9]{8}-[0-9]{6}-[0-9a-f]{6}")


class Dice(BaseModel):
    """Where a game's dice come from. No page may learn this."""

    seed: int = Field(ge=0, le=checks.MAX_SEED)
    since: int = Field(ge=0)  # the number of events that happened before this seed took over


class Summary(BaseModel):
    """What the lobby shows of a game without replaying it, and what a record lacks to go on as before."""

    title: str
    names: list[str] = []
    result: str | None = None
    variant: str | None = None
    stage: str | None = None  # such as "Round 3"
    dice: Dice | None = None
    followed: bool = False  # whether it was played on a real table


def folder() -> Path:
    """Where games are kept."""
    return data_folder() / "games"


def _close_folder() -> None:
    """To other users of the machine. That covers the files that were there before."""
    with suppress(FileNotFoundError, PermissionError):  # in somebody else's folder, each new file is still private
        folder().chmod(0o700)


def _key_of(path: Path) -> str:
    """A file's name as plain ASCII, whatever bytes it has."""
    return quote(os.fsencode(path.stem))


def _files() -> list[Path]:
    return [folder() / name for name in os.listdir(folder()) if name.endswith(".jsonl")] if folder().is_dir() else []


def _entry(key: str) -> Path:
    """The key comes from a page, so it is only ever compared with those of the folder's files."""
    for path in _files():
        if _key_of(path) == key:
            return path
    raise ValueError(f"there is no kept game {checks.show(key)}")


def _fault(path: Path) -> str | None:
    if os.path.isfile(path):
        return None
    return "It is not a file" if os.path.exists(path) else "It is a link that leads to no file"


def path_of(key: str) -> Path:
    """The file of a kept game."""
    path = _entry(key)
    if fault := _fault(path):
        raise ValueError(f"cannot open {path.name}. {fault}")
    return path


def _is_own(path: Path) -> bool:
    return bool(_OWN_NAME.fullmatch(path.stem)) and not path.is_symlink() and path.is_file()


def _summary_of(path: Path) -> Summary | None:
    beside = path.with_suffix(".json")
    try:
        return Summary.model_validate_json(beside.read_bytes()) if beside.is_file() else None
    except (OSError, ValidationError):
        return None


def kept_games() -> list[dict[str, Any]]:
    """What the lobby shows of each file, the latest first."""
    _close_folder()
    games = []
    for path in _files():
        with suppress(FileNotFoundError):  # another server has just deleted it
            name = printable(path.name)
            shown = (_summary_of(path) or Summary(title=name)).model_dump(exclude={"dice"})
            games.append(shown | {"key": _key_of(path), "file": name, "time": path.lstat().st_mtime})
            games[-1]["fault"] = _fault(path)
    return sorted(games, key=lambda game: game["time"], reverse=True)


def delete(key: str) -> None:
    """Of a link, only the link."""
    path = _entry(key)
    summarised = _summary_of(path) is not None
    path.unlink()
    if summarised:
        path.with_suffix(".json").unlink()


def _new_path(game: str) -> Path:
    """A name that no kept game has, even if another server makes one in the same second."""
    return folder() / f"{game}-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}.jsonl"


class Kept(GameFile):
    """One game's file in the library."""

    def __init__(self, game: str, path: Path | None = None, digest: bytes | None = None) -> None:
        super().__init__(path or _new_path(game), digest)
        self._game = game

    @property
    def key(self) -> str:
        return _key_of(self.path)

    def dice(self) -> Dice | None:
        summary = _summary_of(self.path)
        return summary.dice if summary else None

    def write(self, record: Record, summary: Summary) -> None:
        """Write the game as it stands. A kill leaves the last version or this one, and never a part of either."""
        folder().mkdir(0o700, parents=True, exist_ok=True)
        _close_folder()
        self._write(record_line(record))
        write_privately(self.path.with_suffix(".json"), summary.model_dump_json().encode(), durable=False)

    def _free_path(self) -> Path:
        return _new_path(self._game)


def kept_at(path: Path, record: Record) -> Kept | None:
    """The file as a kept game to write on in, if a table made it and it holds this game and nothing else."""
    if not (_is_own(path) and folder().is_dir() and path.parent.samefile(folder())):
        return None
    try:
        digest = digest_of(path)
        return Kept(record.game.name, folder() / path.name, digest) if read_records(path) == [record] else None
    except (ValueError, OSError):
        return None


def kept_as(record: Record) -> Kept | None:
    """The kept game of which this record is a copy."""
    size = len(record_line(record))
    alike = (path for path in _files() if _is_own(path) and path.stat().st_size == size)
    latest_first = sorted(alike, key=lambda path: path.stat().st_mtime, reverse=True)
    return next(filter(None, (kept_at(path, record) for path in latest_first)), None)
