"""The positions from which a tournament's games start."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from paleogym.core import rows
from paleogym.core.batch import Batch
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.jit.structs import Array
from paleogym.util import checks

MAX_POSITIONS = 100_000
MAX_BYTES = 256 << 20
_BLANK = re.compile(r"[\s\ufeff]*")


def read_positions(path: str | os.PathLike[str]) -> list[Any]:
    """From a file that holds one position as JSON, a list of them, or one after another."""
    file = Path(path).expanduser()
    try:
        if not file.is_file() or file.stat().st_size > MAX_BYTES:
            raise ValueError(f"it must be a file of at most {MAX_BYTES >> 20} MB")
        raw = file.read_bytes()
        text, end = raw.decode(json.detect_encoding(raw)), 0
        positions: list[Any] = []
        while (blank := _BLANK.match(text, end)) and blank.end() < len(text):
            value, end = json.JSONDecoder().raw_decode(text, blank.end())
            positions.extend(value if isinstance(value, list) else [value])
        if not positions:
            raise ValueError("it holds none")
    except (ValueError, RecursionError) as error:
        raise ValueError(f"cannot read positions from {file}: {error}") from None
    return positions


def checked_starts(start: Any, game: Game) -> tuple[State, ...]:
    """From a state, a stored position, a list of those, or a file."""
    if isinstance(start, str | os.PathLike):
        start = read_positions(start)
    listed = checks.items([start] if isinstance(start, State | Mapping) else start, "start", 1, MAX_POSITIONS)
    states = []
    for number, given in enumerate(listed):
        try:
            state = given if isinstance(given, State) else game.from_dict(given)
            game.internal.check_same(state.game, "it")
            if state.internal.over:
                raise ValueError("its game is over")
        except ValueError as error:
            raise ValueError(f"cannot start from position {number}: {error}") from None
        states.append(state.copy(record=False))
    return tuple(states)


def put_starts(slots: Array, states: list[State], seeds: Array) -> None:
    """Copy a state into each slot, with the dice of its seed in place of its own."""
    for row, state in enumerate(states):
        slots[row : row + 1] = state.internal.slots
    slots["dice"]["state"] = branches(seeds, 0)


def play_to_decisions(batch: Batch) -> None:
    """A given position may stand before chance or a forced move."""
    no_action = np.full(batch.size, -1, np.int64)
    rows.play_rows(batch.internal.slots, batch.game.internal.configs, no_action, batch.internal.everywhere)
