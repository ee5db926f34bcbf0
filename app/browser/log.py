"""A game told in words, for one seat."""

import copy
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from paleogym.core.commentary import Change, Commentary, Remark, listing
from paleogym.core.records import Event, Record, SeatHistory, first_state

_MARKED_REMARKS = 24  # a move that lies further back in the log is no longer marked on the board


class Log:
    """Follows a game event by event, and holds only what the seat has seen."""

    def __init__(self, record: Record, seat: int, names: Sequence[str]) -> None:
        rules = record.game.internal.rules
        self.commentary = rules.commentary(seat, names, rules)
        self.remarks: list[Remark] = []
        self.history = SeatHistory(first_state(record), seat)
        self.view = self.history.state.view(seat)
        self.step_start = 0  # the number of events before the step in progress
        self._told_view = self.view
        self._untold: tuple[Event, ...] = ()

    def follow(self, record: Record, stop: int | None = None) -> None:
        """Take in the events that have been added to the record, or those before `stop`."""
        history, state = self.history, self.history.state
        for index in range(history.followed, len(record.events) if stop is None else stop):
            steps, heard = history.steps, self._called_out(record.events[index])
            seen = history.see_next(record)
            self._untold += (seen._replace(name=seen.name and (heard or seen.name)),)
            if history.steps == steps:
                continue
            self.step_start, self.view = history.followed, state.view(history.seat)
            if not self.commentary.unsettled(self.view):
                self.remarks += self.commentary.tell(self._told_view, self._untold, self.view)
                self._told_view, self._untold = self.view, ()
            if state.internal.over:
                for seat in range(state.game.num_players):
                    self.remarks += self.commentary.final_scoring(state.view(seat), seat)

    def _called_out(self, event: Event) -> str | None:
        state = self.history.state
        simultaneous = self.step_start < self.history.followed or len(state.internal.acting()) > 1
        action = state.game.internal.action_ids.get(str(event.name), state.game.internal.wait)
        if simultaneous and action != state.game.internal.wait and state.internal.allows(action):
            return self.commentary.called_out(state.view(state.player), str(event.name))
        return None

    def copy(self) -> "Log":
        twin = copy.copy(self)
        twin.remarks, twin.history = list(self.remarks), replace(self.history, state=self.history.state.copy())
        return twin


def _line_of(remarks: Sequence[Remark], at: int) -> object:
    """Remarks in a row share a line if this is equal."""
    return at if remarks[at].seat is None else (remarks[at].seat, remarks[at].words)


def lines(remarks: Sequence[Remark], commentary: Commentary, start: int = 0, stop: int | None = None) -> dict[str, Any]:
    """The remarks as lines, from the line that holds remark `start` or that it may continue.

    Each line has the number of its first remark, and replaces what the page has from that number on.
    """
    stop = len(remarks) if stop is None else stop
    start = max(0, min(start, stop) - 1)
    while start > 0 and _line_of(remarks, start - 1) == _line_of(remarks, start):
        start -= 1
    told = []
    for _, group in groupby(range(start, stop), lambda at: _line_of(remarks, at)):
        numbers = list(group)
        run, first = [remarks[at] for at in numbers], remarks[numbers[0]]
        changes = _summed((change for remark in run for change in remark.changes), first.seat, commentary)
        line = {"seat": first.seat, "text": _text(run), "heading": first.heading, "changes": changes}
        told.append({"number": numbers[0], **line, "picture": run[-1].picture, "tile": run[-1].tile})
    return {"start": start, "stop": stop, "lines": told}


def news(remarks: Sequence[Remark]) -> dict[str, Any] | None:
    """The last of these remarks that the table stops for."""
    last = next((remark for remark in reversed(remarks) if remark.halts), None)
    return last and {"seat": last.seat, "text": _text([last]), "picture": last.picture}


def last_moves(remarks: Sequence[Remark], stop: int | None = None) -> dict[int, str]:
    """For each seat that has moved lately, the key of the tile."""
    recent = remarks[:stop][-_MARKED_REMARKS:]
    return {remark.seat: remark.tile for remark in recent if remark.tile and remark.seat is not None}


def last_heading(remarks: Sequence[Remark]) -> str:
    """Where the game has come to, such as "Round 3: feeding"."""
    return next((remark.words for remark in reversed(remarks) if remark.heading), "")


def _text(run: Sequence[Remark]) -> str:
    repeats = Counter(remark.item for remark in run if remark.item)
    items = [_repeated(item, times) for item, times in repeats.items()]
    return f"{run[0].words} {listing(items)}".strip()


def _repeated(item: str, times: int) -> str:
    if times < 3:
        return item if times == 1 else f"{item} twice"
    return f"{item} ({times} times)" if item[-1].isdigit() else f"{item} {times} times"


def _summed(changes: Iterable[Change], subject: int | None, commentary: Commentary) -> list[dict[str, Any]]:
    totals: Counter[tuple[int, str, str]] = Counter()
    for change in changes:
        totals[change.seat, change.thing, change.place] += change.amount
    shown = []
    for (seat, thing, place), amount in totals.items():
        noun = thing if abs(amount) == 1 else commentary.plurals.get(thing, thing)
        text = f"{amount:+} {noun}".replace("-", "\N{MINUS SIGN}", amount < 0) + f" on {place}" * bool(place)
        if amount:
            shown.append({"text": text if seat == subject else f"{commentary.names[seat]}: {text}", "gain": amount > 0})
    return shown
