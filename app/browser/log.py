"""A game told in words, for one seat."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from paleogym.core.commentary import Remark
from paleogym.core.records import Record, SeatHistory


class Log:
    """Follows a game event by event, and holds only what the seat has seen."""

    def __init__(self, record: Record, seat: int, names: Sequence[str]) -> None:
        self.commentary = record.game.internal.rules.commentary(seat, names)
        self.remarks: list[Remark] = []
        self.seat_history = SeatHistory(record.internal.first_state(), seat)
        self.view = self.seat_history.state.view(seat)
        self._sealed: tuple[Remark, ...] = ()

    def follow(self, record: Record, stop: int | None = None) -> None:
        """Take in the events that have been added to the record, or those before `stop`."""
        seat_history = self.seat_history
        for _ in range(seat_history.followed, len(record.events) if stop is None else stop):
            seen = seat_history.see_next(record)
            before, self.view = self.view, seat_history.state.view(seat_history.seat)
            self._sealed += tuple(self.commentary.tell(before, seen, self.view))
            if not seat_history.sealed:
                self.remarks += self._sealed
                self._sealed = ()

    def copy(self) -> "Log":
        twin = copy.copy(self)
        twin.remarks, twin.seat_history = (
            list(self.remarks),
            replace(self.seat_history, state=self.seat_history.state.copy()),
        )
        return twin


def lines(remarks: Sequence[Remark], start: int = 0, stop: int | None = None) -> dict[str, Any]:
    """The remarks as lines, from the line that holds remark `start` or that it may continue.

    Each line has the number of its first remark, and replaces what the page has from that number on.
    """
    stop = len(remarks) if stop is None else stop
    start = max(0, min(start, stop) - 1)
    while start > 0 and remarks[start].seat is not None and remarks[start - 1].seat == remarks[start].seat:
        start -= 1
    told = []
    for _, group in groupby(range(start, stop), lambda at: ~at if remarks[at].seat is None else remarks[at].seat):
        numbers = list(group)
        first = remarks[numbers[0]]
        runs = groupby((remarks[at] for at in numbers), lambda remark: remark.words)
        text = "; ".join(_listed(words, [remark.item for remark in run]) for words, run in runs)
        told.append({"number": numbers[0], "seat": first.seat, "text": text, "heading": first.heading})
    return {"start": start, "stop": stop, "lines": told}


def news(remarks: Sequence[Remark]) -> dict[str, Any] | None:
    """The last of these remarks that the table stops for."""
    last = next((remark for remark in reversed(remarks) if remark.halts), None)
    return last and {"seat": last.seat, "text": _listed(last.words, [last.item])}


def _listed(words: str, items: Sequence[str]) -> str:
    counts = [(item, len(list(run))) for item, run in groupby(items)]
    parts = [f"{item} (\N{MULTIPLICATION SIGN}{times})".strip() if times > 1 else item for item, times in counts]
    return f"{words} {', '.join(parts)}".strip()
