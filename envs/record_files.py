"""Record files: JSON Lines, a game a line."""

import json
import os
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from paleogym.core.game import Game
from paleogym.core.internal.game import stored_options
from paleogym.core.records import KINDS, RECORD_FORMAT, Event, Record, event, first_state, play_event
from paleogym.jit.structs import Array
from paleogym.registry import rules_of
from paleogym.util import checks
from paleogym.util.errors import RecordError
from paleogym.util.files import atomic_write

MAX_LINE_CHARACTERS = 16_000_000
_KEYS = ("format", "game", "version", "num_players", "options", "reward", "agents", "start", "events")


def record_line(record: Record) -> bytes:
    if not isinstance(record, Record):
        raise ValueError(f"only records can be written, such as state.record(), not {checks.show(record)}")
    return json.dumps(record.to_dict(), separators=(",", ":")).encode() + b"\n"


def write_records(path: str | os.PathLike[str], records: Record | Iterable[Record]) -> None:
    """Write records to a JSON Lines file. The file is written whole, or an earlier one is left as it was."""
    with atomic_write(path) as file:
        file.writelines(map(record_line, records if isinstance(records, Iterable) else [records]))


def read_records(path: str | os.PathLike[str]) -> list[Record]:
    """The games of a file. A bad line raises RecordError, whose `records` are the games before it.

    Moves are checked against the rules when a record is replayed.
    """
    with open(path, "rb") as raw:
        encoding = json.detect_encoding(raw.read(4))
    records: list[Record] = []
    # Bad bytes are replaced, so that they spoil only their own line.
    with open(path, encoding=encoding, errors="replace") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
            source = f"{os.fspath(path)}, line {number}"
            try:
                if len(line) > MAX_LINE_CHARACTERS:
                    raise ValueError(f"a record may have at most {MAX_LINE_CHARACTERS:,} characters")
                if text := line.lstrip("\ufeff").strip():
                    data = json.loads(text)
                    if "\ufffd" in text:
                        raise ValueError("it has bytes that are not valid UTF-8: save the file as UTF-8")
                    records.append(_parse(data, source))
            except json.JSONDecodeError as error:
                reason = f"cut off or not JSON ({error.msg}, column {error.colno})"
                raise RecordError(f"{source}: {reason}", records) from None
            except RecursionError:
                raise RecordError(f"{source}: nested too deeply to be a record", records) from None
            except ValueError as error:
                raise RecordError(f"{source}: {error}", records) from None
    return records


def read_arrays(source: str | os.PathLike[str] | Record | Iterable[Record]) -> dict[str, Array]:
    """Recorded games as a data set, with a row for each of their N decisions. Dice and forced moves have none.

    The dictionary has these arrays:

    - `observation`: (N, bytes) `uint8`: what the mover knew. `Game.encode` makes a network's input of it.
    - `mask`: (N, actions) `bool`: its legal actions.
    - `action`: (N,) `int64`: the one that it played.
    - `player`: (N,) `int64`: its seat.
    - `returns`: (N, players) `float32`: each seat's return over that whole game, from seat 0. They are NaN if the
      record stops before the game is over.
    - `game`: (N,) `int64`: which of the records the row is from, counted from 0.

    Args:
        source: A record file, or records. All must have the same game, version, player count and reward.

    Raises:
        RecordError: A line cannot be read, or a move breaks the rules.
    """
    records = _alike_records(source)
    game = records[0].game
    counts = [sum(happened.kind == "decision" for happened in record.events) for record in records]
    size = sum(counts)
    arrays = {
        "observation": np.empty((size, len(game.observation_names)), np.uint8),
        "mask": np.empty((size, game.num_actions), np.bool_),
        "action": np.empty(size, np.int64),
        "player": np.empty(size, np.int64),
        "returns": np.empty((size, game.num_players), np.float32),
        "game": np.repeat(np.arange(len(records), dtype=np.int64), counts),
    }
    first_row = 0
    for record, count in zip(records, counts, strict=True):
        _write_rows(record, {name: array[first_row : first_row + count] for name, array in arrays.items()})
        first_row += count
    return arrays


def _alike_records(source: Any) -> list[Record]:
    is_path = isinstance(source, str | os.PathLike)
    records = read_records(source) if is_path else list(source) if isinstance(source, Iterable) else [source]
    if not records:
        raise ValueError(f"there are no games in {os.fspath(source) if is_path else checks.show(source)}")
    for record in records:
        if not isinstance(record, Record):
            raise ValueError(f"read_arrays takes a path or records, such as state.record(), not {checks.show(record)}")
        for key in ("name", "version", "num_players", "reward"):
            if (own := getattr(record.game, key)) != (first := getattr(records[0].game, key)):
                raise ValueError(
                    f"{record.source} has {key}={own!r}, but the first game has {first!r}: "
                    "choose games of one kind from read_records, and give those"
                )
    return records


def _write_rows(record: Record, rows: dict[str, Array]) -> None:
    state = first_state(record)
    row = 0
    for index, happened in enumerate(record.events):
        # With no seat to move, `play_event` refuses the decision.
        if happened.kind == "decision" and (seat := state.player) >= 0:
            rows["observation"][row] = state.observation(seat)
            rows["mask"][row] = state.internal.mask()
            rows["player"][row] = seat
            rows["action"][row] = play_event(record, state, index)
            row += 1
        else:
            play_event(record, state, index)
    rows["returns"][:] = state.returns() if state.internal.over else np.nan


def _parse(data: Any, source: str) -> Record:
    if isinstance(data, Mapping) and "format" in data:
        checks.integer(data["format"], "the record's format", 1, RECORD_FORMAT)
    checks.table(data, "the record", _KEYS)
    game = _game(json.dumps([data[key] for key in ("game", "version", "num_players", "reward", "options")]))
    agents = data["agents"]
    if agents is not None:
        agents = tuple(checks.items(agents, "agents", game.num_players, game.num_players))
        if not all(isinstance(name, str) for name in agents):
            raise ValueError(f"agents must be names, not {checks.show(agents)}")
    if data["start"] is not None:
        game.from_dict(data["start"])
    events = checks.items(data["events"], "events", 0, MAX_LINE_CHARACTERS)
    parsed = tuple(_parse_event(item, number, game.num_players) for number, item in enumerate(events, 1))
    return Record(game, data["start"], parsed, agents, source)


@lru_cache(maxsize=16)
def _game(header: str) -> Game:
    name, version, players, reward, options = json.loads(header)
    rules = rules_of(name, version)
    if version is None or players is None or not isinstance(options, dict):
        raise ValueError("version and num_players must be numbers, and options a dictionary")
    return Game(rules, players, reward, stored_options(rules, options))


def _parse_event(item: Any, number: int, players: int) -> Event:
    if type(item) is list and len(item) == 3:
        kind, seat, name = item
        seated = seat is None if kind == "chance" else type(seat) is int and 0 <= seat < players
        if kind in KINDS and seated and type(name) is str:
            return event(kind, seat, name)
    raise ValueError(f"event {number} must be [kind, seat, name], not {checks.show(item)}")
