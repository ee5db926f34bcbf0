"""Reading a small TOML file, however an editor saved it."""

import codecs
import os
import re
import tomllib
from pathlib import Path
from typing import Any

MAX_BYTES = 65_536
MAX_NESTING = 8

_MARKS = (
    *((codecs.BOM_UTF32_LE, "utf-32"), (codecs.BOM_UTF32_BE, "utf-32")),
    *((codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16")),
)
# What word processors and web pages make of quotes and spaces. No value can hold these characters.
_TYPOGRAPHY = str.maketrans("\u201c\u201d\u2018\u2019\u00a0", "\"\"'' ", "\ufeff\u200b")
_STRING_OR_COMMENT = re.compile(r"""#.*|"[^"\n]*"|'[^'\n]*'""")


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
    text = re.sub("\r+\n|\r", "\n", _decode(raw)).translate(_TYPOGRAPHY).rstrip("\x1a\0")
    text = re.sub(r"(?m)^```\w*$", "", text)  # copied with the fence of a page
    _check_nesting(text)
    try:
        return tomllib.loads(text)
    except RecursionError:  # brackets that odd quoting hid from the check
        raise ValueError(f"it may be nested at most {MAX_NESTING} deep") from None
    except ValueError as error:
        raise ValueError(f"it is not valid TOML: {error}") from None


def _decode(raw: bytes) -> str:
    unmarked = "utf-16-be" if raw[:1] == b"\0" else "utf-16-le" if raw[1:2] == b"\0" else "utf-8"
    encoding = next((name for mark, name in _MARKS if raw.startswith(mark)), unmarked)
    # Keys and values are ASCII, so a byte of an older code page is harmless in a comment and refused elsewhere.
    return raw.decode(encoding, errors="replace")


def _check_nesting(text: str) -> None:
    depth = dots = 0
    for mark in re.findall(r"[][{}.=,\n]", _STRING_OR_COMMENT.sub("", text)):
        depth += (mark in "[{") - (mark in "]}")
        dots = dots + 1 if mark == "." else 0
        if max(depth, dots) > MAX_NESTING:
            raise ValueError(f"it may be nested at most {MAX_NESTING} deep")
