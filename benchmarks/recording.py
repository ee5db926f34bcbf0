"""Turning an arena's games into a record file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from paleogym.core.files import atomic_write
from paleogym.core.game import Game
from paleogym.core.structs import Array
from paleogym.record_files import record_line


def record_lines(
    game: Game, seeds: Array, names: Sequence[tuple[str, ...]], decisions: Sequence[tuple[Array, Array]]
) -> bytes:
    """A line for each row's game. `decisions` has the rows and actions of each move of the batch."""
    rows, actions = (np.concatenate(part) for part in zip(*decisions, strict=True))
    lines = []
    for row, seed in enumerate(seeds.tolist()):
        state = game.new(seed, record=True)
        for action in actions[rows == row].tolist():
            state.step(action)
        lines.append(record_line(replace(state.record(), agents=names[row])))
    return b"".join(lines)


class RecordFile:
    """Takes games as they finish, so that a killed run keeps them. An older file lasts until the first one."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: BinaryIO | None = None
        self._parts: list[tuple[int, int, int]] = []  # first game, offset and length

    def add(self, first_game: int, lines: bytes) -> None:
        if self._file is None:
            self._file = self._path.open("wb")
        self._parts.append((first_game, self._file.tell(), len(lines)))
        self._file.write(lines)
        self._file.flush()

    def close(self) -> None:
        if self._file is not None:
            self._file.close()

    def sort(self) -> None:
        """Put the games of the closed file in order, so that it is the same for any number of workers."""
        in_order = sorted(self._parts)
        if in_order != self._parts:
            with atomic_write(self._path) as target, self._path.open("rb") as source:
                for _, offset, length in in_order:
                    source.seek(offset)
                    target.write(source.read(length))
