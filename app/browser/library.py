"""The games kept in the user's data folder: a record file each, and beside it a summary for the lobby."""

import json
import os
import re
import secrets
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import platformdirs

from paleogym.core.records import Record
from paleogym.record_files import record_line, write_records
from paleogym.util import checks
from paleogym.util.files import atomic_write


def folder() -> Path:
    """Where games are kept."""
    return Path(os.environ.get("PALEOGYM_DATA_DIR") or platformdirs.user_data_path("paleogym", False)) / "games"


def new_key(game: str) -> str:
    """A name that no kept game has, even if another server makes one in the same second."""
    return f"{game}-{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def path_of(key: str) -> Path:
    """The file of a kept game. The key comes from a page, so it must not lead out of the folder."""
    path = folder() / f"{key}.jsonl"
    if not (re.fullmatch(r"[\w-]{1,200}", key) and path.is_file()):
        raise ValueError(f"there is no kept game {checks.show(key)}")
    return path


def key_of(path: Path | None) -> str | None:
    """The key of a file that is a kept game."""
    kept = path is not None and path.exists() and path.resolve() == (folder() / f"{path.stem}.jsonl").resolve()
    return path.stem if path and kept else None


def keep(key: str, record: Record, summary: dict[str, Any]) -> None:
    """Write a game as it stands. A kill leaves the last version or this one, and never a part of either."""
    folder().mkdir(parents=True, exist_ok=True)
    write_records(folder() / f"{key}.jsonl", record)
    with atomic_write(folder() / f"{key}.json", durable=False) as file:
        file.write(json.dumps(summary).encode())


def kept_games() -> list[dict[str, Any]]:
    """Each game's key, time and summary, the latest first. One that has lost its summary is listed too."""
    games = []
    for path in folder().glob("*.jsonl"):
        try:
            summary = dict(json.loads(path.with_suffix(".json").read_bytes()))
        except (OSError, ValueError, TypeError):
            summary = {}
        blank: dict[str, Any] = {"title": path.stem, "names": [], "result": None}
        games.append(blank | summary | {"key": path.stem, "time": path.stat().st_mtime})
    return sorted(games, key=lambda game: game["time"], reverse=True)


class Copy:
    """The user's own file of a sitting: the games that have ended, and then the one in play."""

    def __init__(self, path: Path, earlier: Sequence[Record] = (), follows: bool = False) -> None:
        self.path = path
        self.follows = follows  # whether it is written after every move. Saving once turns that on.
        self.written = False
        self._earlier = [record_line(record) for record in earlier]

    def add(self, ended: Record) -> None:
        self._earlier.append(record_line(ended))

    def write(self, current: Record) -> None:
        with atomic_write(self.path) as file:
            file.writelines([*self._earlier, record_line(current)])
        self.follows = self.written = True


def usual_copy(game: str) -> Copy:
    """In the working folder, and written only if the user asks."""
    return Copy(Path(f"{game}-{datetime.now():%Y%m%d-%H%M%S}.jsonl"))
