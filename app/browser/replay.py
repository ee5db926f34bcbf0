"""A file of records, opened for looking at."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from paleogym.app.browser import scene
from paleogym.app.browser.log import Log, lines
from paleogym.core.records import Record, SeatHistory
from paleogym.core.state import State
from paleogym.record_files import read_records
from paleogym.util import checks
from paleogym.util.errors import RecordError

_EVENTS_CHECKED_AT_ONCE = 100_000  # about two seconds' worth; later games are checked when they are opened


def read_games(path: Path) -> tuple[list[Record], list[str]]:
    """The games up to the first line that cannot be read, and what is wrong with the file."""
    try:
        records, faults = read_records(path), []
    except RecordError as error:
        if not error.records:
            raise
        records, faults = error.records, [str(error)]
    if not records:
        raise ValueError(f"{path} holds no games")
    edited, events = [], 0
    for record in records:
        events += len(record.events)
        if events > _EVENTS_CHECKED_AT_ONCE:
            break
        try:
            record.final_state()
        except RecordError as error:
            edited.append(str(error))
    return records, edited + faults


def positions(record: Record) -> Iterator[SeatHistory]:
    """A seat_history, stopped before each step that has a decision, and at the end or before an event that cannot be.

    In that last case a RecordError follows.
    """
    seat_history = SeatHistory(record.internal.first_state(), 0)
    shown = None  # the seat_history's steps at the last stop
    for event in record.events:
        if event.kind == "decision" and seat_history.steps != shown:
            shown = seat_history.steps
            yield seat_history
        try:
            seat_history.see_next(record)
        except RecordError:
            if seat_history.steps != shown:
                yield seat_history
            raise
    yield seat_history


class Reel:
    """One game's positions, and its log for one seat."""

    def __init__(self, record: Record, seat: int) -> None:
        self.names = scene.seat_names(record.agents, record.game.num_players)
        self.log = Log(record, seat, self.names)
        self.frames: list[tuple[State, int]] = []  # each with the number of remarks so far
        self.fault: str | None = None
        try:
            for seat_history in positions(record):
                self.log.follow(record, seat_history.followed)
                self.frames.append((seat_history.state.copy(), len(self.log.remarks)))
        except RecordError as error:
            self.fault = str(error)


class Replay:
    def __init__(self, path: Path, game: int = 1, seat: int | None = None) -> None:
        """`game`, counted from 1, and `seat` are what the page opens with."""
        self.records, self.faults = read_games(path)
        self._file = path.name
        self._reel = lru_cache(maxsize=8)(lambda game, seat: Reel(self.records[game - 1], seat))
        self.first = self._chosen(game, seat)

    def _chosen(self, game: int, seat: int | None) -> tuple[int, int]:
        try:
            record = self.records[checks.integer(game, "game", 1, len(self.records)) - 1]
        except ValueError as error:
            raise ValueError("; ".join([str(error), *self.faults[-1:]])) from None
        return game, scene.persons_seat(record) or 0 if seat is None else record.game.internal.seat(seat)

    def frame(self, game: int | None, seat: int | None, step: int, told: int) -> dict[str, Any]:
        """A step of a game, as a seat saw it. Of the log, only what a page that has `told` remarks lacks."""
        game, seat = self.first if game is None else self._chosen(game, seat)
        reel = self._reel(game, seat)
        step = min(max(step, 0), len(reel.frames) - 1)
        state, remarks = reel.frames[step]
        return {
            **scene.about(state.game, reel.names),
            **scene.scene(state, reel.log.commentary),
            "log": lines(reel.log.remarks, told, remarks),
            "file": self._file,
            "faults": list(dict.fromkeys([*filter(None, [reel.fault]), *self.faults])),
            "game": game,
            "games": len(self.records),
            "step": step,
            "steps": len(reel.frames) - 1,
        }
