"""Game records: every decision and chance outcome by name, so that they replay without the generator."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from paleogym.core.internal import HasInternal
from paleogym.util import checks
from paleogym.util.errors import RecordError

if TYPE_CHECKING:
    from paleogym.core.game import Game
    from paleogym.core.state import State

RECORD_FORMAT = 1
KINDS = ("decision", "forced", "chance")


class Event(NamedTuple):
    kind: str  # one of KINDS
    seat: int | None  # None for chance
    name: str | None  # None where a seat's history hides it


# Games repeat a few hundred events, so sharing them makes a record a list of pointers.
event = lru_cache(maxsize=1 << 14)(Event)


def _hidden(happened: Event) -> Event:
    # That a move was forced would tell something of the mover's secrets.
    return Event("chance" if happened.kind == "chance" else "decision", happened.seat, None)


@dataclass(frozen=True)
class Record(HasInternal):
    """Made by `State.record` and `paleogym.read_records`."""

    game: "Game"
    start: dict[str, Any] | None  # a stored position, or None for the opening
    events: tuple[Event, ...] = field(repr=False)
    agents: tuple[str, ...] | None = None  # who held each seat
    _source: str = field(default="the record", repr=False, compare=False)

    def replay(self) -> Iterator[tuple["State", int, list[float]]]:
        """For each decision: the state before it, its action id, and the rewards up to the next one."""
        state = self._first_state()
        paid = state.returns() if self.start else [0.0] * self.game.num_players
        last: tuple[State, int] | None = None
        for index, happened in enumerate((*self.events, None)):
            if happened is None or happened.kind == "decision":
                if last is not None:
                    earned = state.returns()
                    yield *last, [now - before for now, before in zip(earned, paid, strict=True)]
                    paid = earned
                if happened is None:
                    return
                before = state.copy()
                self._play(state, index)
                last = before.copy(manual_chance=False, auto_forced=True), state._action(happened.name)
            else:
                self._play(state, index)

    def final_state(self) -> "State":
        """The state after the last event. Chance and forced moves beyond it are left to the caller."""
        state = self._first_state()
        for index in range(len(self.events)):
            self._play(state, index)
        return state

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON: one line of a record file."""
        return {
            "format": RECORD_FORMAT,
            **self.game._header(),
            "reward": self.game.reward,
            "agents": None if self.agents is None else list(self.agents),
            "start": copy.deepcopy(self.start),
            "events": [list(happened) for happened in self.events],
        }

    def _first_state(self) -> "State":
        if self.start is None:
            return self.game.new(0, manual_chance=True, auto_forced=False)
        return self.game.from_dict({**self.start, "manual_chance": True, "auto_forced": False})

    def _play(self, state: "State", index: int) -> None:
        kind, seat, name = self.events[index]
        try:
            if kind == "chance":
                state.step_chance(str(name))
                return
            if state.player >= 0 and seat != state.player:
                raise ValueError(f"seat {seat} plays {checks.show(name)}, but seat {state.player} is to move")
            if (kind == "forced") != (len(state.legal_actions()) == 1) and state.player >= 0:
                raise ValueError(f"{checks.show(name)} is wrongly marked {kind!r}")
            state.step(str(name))
        except ValueError as error:
            raise RecordError(f"{self._source}, event {index + 1}: {error}") from None

    def _seen_by(self, seat: int) -> list[Event]:
        seat_history = SeatHistory(self._first_state(), seat)
        seen = [seat_history.see_next(self) for _ in self.events]
        for index in seat_history.sealed:
            seen[index] = _hidden(seen[index])
        return seen


@dataclass
class SeatHistory:
    """Follows a record from its first state, as one seat saw it."""

    state: "State"
    seat: int
    followed: int = 0  # events
    steps: int = 0  # the same, but simultaneous moves count once, when all are in
    sealed: tuple[int, ...] = ()  # rivals' moves of a simultaneous step that is not complete yet, by index

    def see_next(self, record: Record) -> Event:
        """Play the next event. The seat sees what this returns only once nothing is `sealed`."""
        happened = record.events[self.followed]
        rival = happened.seat != self.seat
        hidden = rival and record.game._rules.conceals(self.state._position, self.seat)
        completes = len(self.state._acting()) < 2
        record._play(self.state, self.followed)
        self.sealed = () if completes else self.sealed + (self.followed,) * rival
        self.followed += 1
        self.steps += completes
        return _hidden(happened) if hidden else happened
