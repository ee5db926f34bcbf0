"""The report on games that were recorded."""

import os
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np

from paleogym.benchmarks.report.census import MAX_GAMES, CensusTaker
from paleogym.core.engine import NOBODY
from paleogym.core.records import KINDS, Event, Record, first_state, play_event
from paleogym.jit.structs import Array
from paleogym.record_files import read_records
from paleogym.util import checks
from paleogym.util.files import claimed

_TELLING_ROLLS = 12  # so many chance events seldom fall alike by luck


def write_report(records: str | os.PathLike[str] | Sequence[Record], path: str | os.PathLike[str]) -> None:
    """Write the page of `arena(report=...)` for recorded games.

    Args:
        records: A record file, or a list of up to 200,000 records. All must be of one game, with the same options.
        path: The HTML file to write.
    """
    from paleogym.benchmarks.report.page import write_page  # matplotlib is slow to import

    path = Path(path).expanduser()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {path.parent}")
    if isinstance(records, str | os.PathLike):
        if path.exists() and path.samefile(records):
            raise ValueError(f"the report would replace the records in {path}")
        records = read_records(records)
    listed = checks.items(records, "records", 1, MAX_GAMES)
    if not all(isinstance(record, Record) for record in listed):
        raise ValueError(f"records must be a record file or a list of records, not {checks.show(records)}")
    game = listed[0].game
    taker = CensusTaker(game, len(listed))
    for row, record in enumerate(listed):
        game.internal.check_same(record.game, record.source)
        taker.add(row, *_replayed(record))
    seated = np.array([record.agents or ("unnamed",) * game.num_players for record in listed], object)
    names, tables = np.unique(seated, return_inverse=True)
    with claimed(path):
        write_page(path, game, taker.census, _groups(listed), names.tolist(), tables.reshape(seated.shape))


def _groups(records: Sequence[Record]) -> Array:
    """A number for each game, which is the same for games that shared their dice.

    Those are repeats of a game, as two runs with one seed give, and games in a row that open alike.
    """
    known: dict[tuple[Event, ...], int] = {}
    groups: list[int] = []
    for row, record in enumerate(records):
        group = row
        if row and row - groups[-1] < record.game.num_players and _open_alike(record, records[row - 1]):
            group = groups[-1]
        if sum(event.kind == "chance" for event in record.events) >= _TELLING_ROLLS:
            group = known.setdefault(record.events, group)
        groups.append(group)
    return np.array(groups)


def _open_alike(one: Record, other: Record) -> bool:
    opening = tuple(takewhile(lambda event: event.kind == "chance", one.events))
    return bool(opening) and one.start == other.start and other.events[: len(opening)] == opening


def _replayed(record: Record) -> tuple[Array, Array]:
    """Each event's kind, seat and number, and the slot before each event and after the last."""
    state, log = first_state(record), []
    own, slots = state.internal, [state.internal.slots.tobytes()]
    for index, (kind, seat, name) in enumerate(record.events):
        outcomes = list(map(checks.plain, own.outcome_names()))
        play_event(record, state, index)
        number = outcomes.index(checks.plain(str(name))) if seat is None else own.action(name)
        log.append((KINDS.index(kind), NOBODY if seat is None else seat, number))
        slots.append(own.slots.tobytes())
    return np.array(log, np.int64).reshape(-1, 3), np.frombuffer(bytearray().join(slots), own.slots.dtype)
