"""Reading a small TOML file, however an editor saved it."""

import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

MAX_BYTES = 65_536
MAX_NESTING = 8

# A word processor curls the quotes around a string. Only those are straightened, never the text between them.
_THEN_SYNTAX = r"(?=[^\S\n]*+(?:[]}=,.#]|$))"
_PIECES = re.compile(
    "|".join(
        [
            r"(?P<kept>#.*",
            r'"{3}(?s:\\.|[^\\])*?"{3,5}',
            r"'{3}(?s:.)*?'{3,5}",
            rf"""(?:"(?:\\.|[^"\\\n])*+"|'[^'\n]*+'){_THEN_SYNTAX})""",
            rf'["\u201c\u201d](?P<double>.*?)["\u201c\u201d]{_THEN_SYNTAX}',
            rf"['\u2018\u2019](?P<single>.*?)['\u2018\u2019]{_THEN_SYNTAX}",
            r"""(?P<unclosed>["'\u2018\u2019\u201c\u201d].*)""",
            r"^```\w*$|[\u00a0\u200b\ufeff]",  # copied from a page
        ]
    ),
    re.MULTILINE,
)
_UNDECODED = re.compile("[\udc80-\udcff]")


def read_toml(path: str | os.PathLike[str]) -> dict[str, Any]:
    """A file that cannot be used raises ValueError, with a reason that leaves out its name."""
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
    # A byte of an older code page is harmless in a comment, and is refused below anywhere else.
    text = raw.decode(json.detect_encoding(raw), errors="surrogateescape")
    text = _PIECES.sub(_as_toml, re.sub("\r+\n|\r", "\n", text).rstrip("\x1a\0"))
    _check_nesting(_PIECES.sub("", text))
    uncommented = _PIECES.sub(lambda piece: "" if piece[0][0] == "#" else piece[0], text)
    if undecoded := _UNDECODED.search(uncommented):
        line = uncommented.count("\n", 0, undecoded.start()) + 1
        raise ValueError(f"line {line} is not valid UTF-8: save the file as UTF-8")
    try:
        return tomllib.loads(text)
    except RecursionError:  # brackets that odd quoting hid from the check
        raise ValueError(f"it may be nested at most {MAX_NESTING} deep") from None
    except ValueError as error:
        raise ValueError(f"it is not valid TOML: {error}") from None


def _as_toml(piece: re.Match[str]) -> str:
    quote = {"kept": "", "unclosed": "", "double": '"', "single": "'"}.get(piece.lastgroup or "")
    if quote is None:
        return " " if piece[0] == "\u00a0" else ""
    return quote + piece[piece.lastgroup or ""] + quote


def _check_nesting(syntax: str) -> None:
    depth = dots = 0
    for mark in re.findall(r"[][{}.=,\n]", syntax):
        depth += (mark in "[{") - (mark in "]}")
        dots = dots + 1 if mark == "." else 0
        if max(depth, dots) > MAX_NESTING:
            raise ValueError(f"it may be nested at most {MAX_NESTING} deep")
