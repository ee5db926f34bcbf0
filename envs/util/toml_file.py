"""Reading a small TOML file."""

import json
import os
import tomllib
from pathlib import Path
from typing import Any

MAX_BYTES = 65_536
MAX_NESTING = 8
_MOST_DOTS = 500  # on a line, since tomllib's time and memory grow with the square of a dotted key's length
_TOO_DEEP = f"it may be nested at most {MAX_NESTING} deep"
_FROM_A_WORD_PROCESSOR = "\u2018\u2019\u201c\u201d\u00a0\u200b"


def read_toml(path: str | os.PathLike[str]) -> dict[str, Any]:
    """A file that cannot be used raises ValueError, with a reason that leaves out its name."""
    text = _text_of(path)
    if any(line.count(".") > _MOST_DOTS for line in text.split("\n")):
        raise ValueError(f"{_TOO_DEEP}, and have at most {_MOST_DOTS} dots on a line")
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    except ValueError as error:
        if any(mark in text for mark in _FROM_A_WORD_PROCESSOR):
            raise ValueError(f"it is not valid TOML: {error}. Use straight quotes and plain spaces") from None
        raise ValueError(f"it is not valid TOML: {error}") from None
    _check(table, 0)
    return table


def _text_of(path: str | os.PathLike[str]) -> str:
    try:
        file = Path(path).expanduser()
        if not file.is_file():
            raise ValueError("this is not a file" if file.exists() else "there is no such file")
        with file.open("rb") as stream:
            raw = stream.read(MAX_BYTES + 1)
    except (OSError, RuntimeError) as error:  # RuntimeError: "~name" is nobody's home
        raise ValueError(f"it cannot be read ({getattr(error, 'strerror', error)})") from None
    if len(raw) > MAX_BYTES:
        raise ValueError(f"it may have at most {MAX_BYTES:,} bytes")
    # A byte of an older code page is harmless in a comment, and `_check` refuses it anywhere else.
    text = raw.decode(json.detect_encoding(raw), errors="surrogateescape")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _check(value: Any, depth: int) -> None:
    if isinstance(value, dict | list):
        if depth > MAX_NESTING:
            raise ValueError(_TOO_DEEP)
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _check(part, depth + 1)
    elif isinstance(value, str) and any("\udc80" <= mark <= "\udcff" for mark in value):
        raise ValueError(f"{value[:40]!a} is not valid UTF-8: save the file as UTF-8")
