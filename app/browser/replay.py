"""A file of records, opened for looking at."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from paleogym.app.browser import scene
from paleogym.app.browser.log import Log, last_moves, lines
from paleogym.app.browser.seats import persons_seat, seat_names
from paleogym.app.browser.secrecy import hides_something, people_in_play
from paleogym.core.records import Record, SeatHistory, first_state
from paleogym.core.state import State
from paleogym.pictures import write_gif
from paleogym.record_files import read_records
from paleogym.util import checks
from paleogym.util.checks import printable
from paleogym.util.errors import RecordError

USUAL_FRAMES = 200  # of a GIF
_EVENTS_CHECKED_AT_ONCE = 100_000  # about two seconds' worth; later games are checked when they are opened


def read_games(path: Path) -> tuple[list[Record], list[str]]:
    """The games up to the first line that cannot be read, and what is wrong with that line."""
    try:
        records, faults = read_records(path), []
    except RecordError as error:
        if not error.records:
            raise
        records, faults = error.records, [str(error)]
    if not records:
        raise ValueError(f"{path} holds no games")
    return records, faults


def _broken_rules(records: list[Record]) -> list[str]:
    edited, events = [], 0
    for record in records:
        events += len(record.events)
        if events > _EVENTS_CHECKED_AT_ONCE:
            break
        try:
            record.final_state()
        except RecordError as error:
            edited.append(str(error))
    return edited


def _positions(record: Record) -> Iterator[SeatHistory]:
    """A history, stopped before each step that has a decision, and at the end or before an event that cannot be.

    In that last case a RecordError follows.
    """
    history = SeatHistory(first_state(record), 0)
    shown = None  # the history's steps at the last stop
    for event in record.events:
        if event.kind == "decision" and history.steps != shown:
            shown = history.steps
            yield history
        try:
            history.see_next(record)
        except RecordError:
            if history.steps != shown:
                yield history
            raise
    yield history


class Frame(NamedTuple):
    state: State
    events: int  # how many have happened
    remarks: int  # how many the log has by then


class Reel:
    """One game's positions, and its log for one seat. `secret` says that the seat may not yet know the whole record."""

    def __init__(self, record: Record, seat: int, secret: bool = False) -> None:
        self.record = record
        self.seat = seat
        self.secret = secret
        self.names = seat_names(record.agents, record.game.num_players, seat)
        self.log = Log(record, seat, self.names)
        self.frames: list[Frame] = []
        self.fault: str | None = None
        try:
            for history in _positions(record):
                self.log.follow(record, history.followed)
                self.frames.append(Frame(history.state.copy(), history.followed, len(self.log.remarks)))
        except RecordError as error:
            self.fault = str(error)

    def step_at(self, events: int) -> int:
        """The step that shows the position after so many events."""
        return max(0, bisect_right(self.frames, events, key=lambda frame: frame.events) - 1)

    def up_to(self, step: int) -> Record:
        """The game as far as a step."""
        frame = self.frames[checks.integer(step, "step", 0, len(self.frames) - 1)]
        return replace(self.record, events=self.record.events[: frame.events])

    def disclosed(self, step: int | None = None) -> Record:
        """The record, whole or as far as a step, for a use that would show its secrets."""
        record = self.record if step is None else self.up_to(step)
        if self.secret and hides_something(record, [self.seat]):
            raise ValueError("This game is in play, and that would show its secrets. Finish it first.")
        return record

    def write_gif(
        self,
        path: Path,
        steps: str | None = None,
        every: int | None = None,
        seconds: float = 0.5,
        width: int = 720,
        track: Callable[[list[int]], Iterable[int]] = iter,
    ) -> int:
        """Draw the steps `FIRST:LAST`, and return the number of frames. `track` may show progress."""
        if self.fault:
            raise ValueError(self.fault)
        chosen = track(_gif_steps(len(self.frames) - 1, steps, every))
        drawings = (self.frames[step].state.draw(self.seat, self.names) for step in chosen)
        return write_gif(path, drawings, seconds=seconds, width=width)


def _gif_steps(end: int, steps: str | None, every: int | None) -> list[int]:
    """The steps to draw, which always include the first and the last."""
    bounds = re.fullmatch(r"\s*([0-9]{0,9})\s*[:-]\s*([0-9]{0,9})\s*", ":" if steps is None else steps)
    if bounds is None:
        raise ValueError(f"--steps takes FIRST:LAST, such as 0:40, not {checks.show(steps)}")
    first = checks.integer(int(bounds[1] or 0), "the first step", 0, end)
    last = checks.integer(int(bounds[2] or end), "the last step", first, end)
    if every is None:
        every = max(1, -((first - last) // (USUAL_FRAMES - 1)))
    return [*range(first, last, checks.integer(every, "--every", 1, 10**9)), last]


class Replay:
    """The games of a file.

    Args:
        path: The file.
        game: The one that the page opens with, counted from 1.
        seat: Whose view it opens with.
        kept: Whether the file is in the library. Of a game there that is still in play, no secret is shown.
    """

    def __init__(self, path: Path, game: int = 1, seat: int | None = None, kept: bool = False) -> None:
        self.records, unread = read_games(path)
        self.faults = _broken_rules(self.records) + unread
        self.file = printable(path.name)
        self._kept = kept
        self._reel = lru_cache(maxsize=8)(self._new_reel)
        self._first = self._chosen(game, seat)

    def _chosen(self, game: int, seat: int | None) -> tuple[int, int]:
        try:
            record = self.records[checks.integer(game, "game", 1, len(self.records)) - 1]
        except ValueError as error:
            raise ValueError("; ".join([str(error), *self.faults[-1:]])) from None
        return game, persons_seat(record) if seat is None else record.game.internal.seat(seat)

    def _new_reel(self, game: int, seat: int) -> Reel:
        record = self.records[game - 1]
        people = people_in_play(record) if self._kept else []
        if not hides_something(record, people):
            return Reel(record, seat)
        if len(people) > 1:
            raise ValueError("This game is in play and each person has secrets, so its replay opens once it is over.")
        if seat not in people:
            raise ValueError("This game is in play, so the other seats' views stay secret until it is over.")
        return Reel(record, seat, secret=True)

    def reel(self, game: int | None = None, seat: int | None = None) -> Reel:
        return self._reel(*(self._first if game is None else self._chosen(game, seat)))

    def frame(self, game: int | None, seat: int | None, step: int, told: int, in_parts: bool = False) -> dict[str, Any]:
        """A step of a game, as a seat saw it. Of the log, only what a page that has `told` remarks lacks."""
        reel = self.reel(game, seat)
        step = min(max(step, 0), len(reel.frames) - 1)
        (state, _, remarks), commentary = reel.frames[step], reel.log.commentary
        return {
            **scene.about(state.game, reel.names),
            **scene.scene(state, commentary, state.view(reel.seat), in_parts),
            "log": lines(reel.log.remarks, commentary, told, remarks),
            "last_moves": last_moves(reel.log.remarks, remarks),
            "file": self.file,
            "faults": [printable(fault) for fault in dict.fromkeys([reel.fault, *self.faults]) if fault],
            "secret": reel.secret,
            "game": self._first[0] if game is None else game,
            "games": len(self.records),
            "step": step,
            "steps": len(reel.frames) - 1,
        }
