"""Messages as files: a sheet to look at, and lines of JSON to analyse."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from paleogym.cro_magnon.display.drawing_sheet import draw_sheet
from paleogym.util.files import atomic_write

COLUMNS = 6


def write_sheet(path: str | os.PathLike[str], messages: Sequence[Mapping[str, Any]]) -> None:
    with atomic_write(Path(path)) as file:
        file.write(draw_sheet(messages, COLUMNS).encode())


def write_lines(path: str | os.PathLike[str], messages: Iterable[Mapping[str, Any]]) -> None:
    with atomic_write(Path(path)) as file:
        file.write("".join(json.dumps(message) + "\n" for message in messages).encode())
