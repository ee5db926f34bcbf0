"""Game records: every decision and chance outcome by name, so that they replay without the generator."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from paleogym.util import checks
from paleogym.util.errors import RecordError

# A `Game` makes states and a `State` makes records, so the files that they import cannot name those two classes.
AnyGame: TypeAlias = Any
AnyState: TypeAlias = Any

RECORD_FORMAT = 1
KINDS = ("decision", "forced", "chance")


class Event(NamedTuple):
    """A decision, a forced move or a chance outcome."""

    kind: str  # one of KINDS
    seat: int | None  # None for chance
    name: str | None  # None where a seat's history hides it


# Games repeat a few hundred events, so sharing them makes a record a list of pointers.
event = lru_cache(maxsize=1 << 14)(Event)


def _hidden(happened: Event) -> Event:
    return _unmarked(happened)._replace(name=None)


def _unmarked(happened: Event) -> Event:
    """That a move was forced would tell something of the mover's secrets."""
    return happened._replace(kind="decision") if happened.kind == "forced" else happened


@dataclass(frozen=True)
class Record:
    """The course of one game, made by `State.record` or `paleogym.read_records`.

    Attributes:
        game: The `Game` that was played.
        start: The stored position at which recording began, or None for the opening.
        events: Each decision, forced move and chance outcome, as `(kind, seat, name)`.
        agents: The names of those who held the seats, or None.
        source: Where it was read from, for error messages.
    """

    game: AnyGame
    start: dict[str, Any] | None
    events: tuple[Event, ...] = field(repr=False)
    agents: tuple[str, ...] | None = None
    source: str = field(default="the record", repr=False, compare=False)

    def replay(self) -> Iterator[tuple[AnyState, int, list[float]]]:
        """Yield, for each decision, the `State` before it, its action id, and the rewards up to the next decision.

        The moves are checked against the rules. The states' dice to come are not those of the original game.
        """
        state = first_state(self)
        paid = state.returns() if self.start else [0.0] * self.game.num_players
        last: tuple[AnyState, int] | None = None
        for index, happened in enumerate((*self.events, None)):
            if happened is None or happened.kind == "decision":
                if last is not None:
                    earned = state.returns()
                    yield *last, [now - before for now, before in zip(earned, paid, strict=True)]
                    paid = earned
                if happened is None:
                    return
                before = state.copy()
                action = play_event(self, state, index)
                last = before.copy(manual_chance=False, auto_forced=True), action
            else:
                play_event(self, state, index)

    def final_state(self) -> AnyState:
        """The `State` after the last event. It has `manual_chance=True` and `auto_forced=False`, to stay there."""
        state = first_state(self)
        for index in range(len(self.events)):
            play_event(self, state, index)
        return state

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON: one line of a record file."""
        return {
            "format": RECORD_FORMAT,
            **self.game.internal.header(),
            "reward": self.game.reward,
            "agents": None if self.agents is None else list(self.agents),
            "start": copy.deepcopy(self.start),
            "events": [list(happened) for happened in self.events],
        }


def first_state(record: Record) -> AnyState:
    if record.start is None:
        return record.game.new(0, manual_chance=True, auto_forced=False)
    return record.game.from_dict({**record.start, "manual_chance": True, "auto_forced": False})


def play_event(record: Record, state: AnyState, index: int) -> int:
    """Returns the id of the action, or -1 for chance."""
    kind, seat, name = record.events[index]
    try:
        if kind == "chance":
            state.step_chance(str(name))
            return -1
        if state.player >= 0 and seat != state.player:
            raise ValueError(f"seat {seat} plays {checks.show(name)}, but seat {state.player} is to move")
        if (kind == "forced") != (len(state.legal_actions()) == 1) and state.player >= 0:
            raise ValueError(f"{checks.show(name)} is wrongly marked {kind!r}")
        action: int = state.internal.action(str(name))
        state.step(action)
        return action
    except ValueError as error:
        raise RecordError(f"{record.source}, event {index + 1}: {error}") from None


def seen_by(record: Record, seat: int) -> list[Event]:
    seat_history = SeatHistory(first_state(record), seat)
    seen = [seat_history.see_next(record) for _ in record.events]
    for index in seat_history.sealed:
        seen[index] = _hidden(seen[index])
    return seen


@dataclass
class SeatHistory:
    """Follows a record from its first state, as one seat saw it."""

    state: AnyState
    seat: int
    followed: int = 0  # events
    steps: int = 0  # the same, but simultaneous moves count once, when all are in
    sealed: tuple[int, ...] = ()  # rivals' moves of a simultaneous step that is not complete yet, by index

    def see_next(self, record: Record) -> Event:
        """Play the next event. The seat sees what this returns only once nothing is `sealed`."""
        happened = record.events[self.followed]
        rival = happened.seat != self.seat
        rules = record.game.internal.rules
        hidden = rival and rules.conceals(self.state.internal.position, self.seat)
        completes = len(self.state.internal.acting()) < 2
        play_event(record, self.state, self.followed)
        self.sealed = () if completes else self.sealed + (self.followed,) * rival
        self.followed += 1
        self.steps += completes
        if hidden:
            return _hidden(happened)
        return _unmarked(happened) if rival and rules.legal_reads_secrets else happened
