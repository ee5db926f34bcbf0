"""Writing the decks' CSV tables."""

import csv
import hashlib
import io
from collections.abc import Iterable
from pathlib import Path

from numpy.typing import NDArray

from paleogym.util.files import atomic_write

Row = dict[str, str]


def write_table(path: Path, rows: list[Row]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    with atomic_write(path) as file:
        file.write(text.getvalue().encode())


def lot(purpose: str, row: Row) -> bytes:
    """A key that sorts words into a random but repeatable order."""
    return hashlib.sha256(f"{purpose} {row['word']}".encode()).digest()


def hexadecimal(marks: Iterable[NDArray]) -> str:
    return " ".join("".join(f"{number:x}" for number in mark) for mark in marks)
