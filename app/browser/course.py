"""The course of a game on a real table, in which a placeholder stands for each thing that the person has not seen."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from paleogym.core.commentary import listing, whose
from paleogym.core.following import Following, Secret, value_at, with_values
from paleogym.core.records import Event, Record, first_state
from paleogym.core.state import State
from paleogym.util import checks


class Unknown(NamedTuple):
    question: str
    held: str  # the placeholder
    options: tuple[str, ...]  # what else it could have been
    place: int | Secret  # the number of its event, or its part of the first position


def outcomes_of(state: State) -> list[str]:
    return list(dict.fromkeys(state.internal.outcome_names()))


@dataclass(frozen=True)
class Course:
    """It never changes: each method gives a new one, played on to the next thing that the person must enter."""

    words: Following
    record: Record
    state: State
    unknowns: tuple[Unknown, ...]

    @classmethod
    def begun(cls, words: Following, record: Record) -> "Course":
        """At the start of a record, whose events are left out."""
        state = first_state(record)
        if record.start is None:
            return cls(words, replace(record, events=()), state, ())._played_on()
        start = state.to_dict()
        unknowns = []
        for secret in words.secrets(state):
            names = {value: name for name, value in secret.values.items()}
            held = names[value_at(start, secret.paths[0])]
            unknowns.append(Unknown(secret.question, held, tuple(secret.values), secret))
        return cls(words, replace(record, start=start, events=()), state, tuple(unknowns))._played_on()

    @cached_property
    def outcomes(self) -> "Mapping[str, Course]":
        """What chance can give next, each with a course in which no placeholder has used it up."""
        found = dict.fromkeys(outcomes_of(self.state), self)
        free = list(found)
        for index, unknown in enumerate(self.unknowns):
            if unknown.held not in found:
                for twin in self._with_others(index, [name for name in free if name in unknown.options]):
                    if unknown.held in outcomes_of(twin.state):
                        found[unknown.held] = twin
                    break
        return found

    @cached_property
    def answers(self) -> "Mapping[str, Course]":
        """What the first unknown can have been, each with the course in which it was that."""
        first = self.unknowns[0]
        names = dict.fromkeys([*first.options, *(other.held for other in self.unknowns)])
        return {twin.unknowns[0].held: twin for twin in self._with_others(0, list(names))}

    def after(self, name: str) -> "Course":
        """With a move of the seat to move, or an outcome of chance."""
        if not self.state.is_chance:
            return self._after(name)._played_on()
        course = self if name in outcomes_of(self.state) else self.outcomes.get(name)
        if course is None:
            raise ValueError(f"{checks.show(name)} cannot come up now")
        return course._after(name)._played_on()

    def revealed(self, name: str) -> "Course":
        """With the first unknown named."""
        if name not in self.answers:
            raise ValueError(f"it cannot have been {checks.show(name)}")
        return replace(self.answers[name], unknowns=self.answers[name].unknowns[1:])

    def _after(self, name: str) -> "Course":
        state = self.state.copy()
        if state.is_chance:
            happened = Event("chance", None, name)
            state.step_chance(name)
        else:
            happened = Event("forced" if len(state.legal_actions()) == 1 else "decision", state.player, name)
            state.step(name)
        return replace(self, record=replace(self.record, events=(*self.record.events, happened)), state=state)

    def _played_on(self) -> "Course":
        course = self
        while (following := course._automatic()) is not None:
            course = following
        return course

    def _automatic(self) -> "Course | None":
        """After the next event, if it is hidden from the person or can go only one way."""
        state = self.state
        if not state.is_chance:
            legal = state.legal_actions()
            return self._after(state.game.action_name(legal[0])) if len(legal) == 1 else None
        names = outcomes_of(state)
        if len(names) == 1 and len(self.outcomes) == 1:
            return self._after(names[0])
        rules = state.game.internal.rules
        seeing = [seat for seat in range(state.game.num_players) if not rules.conceals(state.internal.position, seat)]
        if self.words.seat in seeing:
            return None
        owners = listing(whose(self.words.names[seat]) for seat in seeing) or "the next hidden"
        unknown = Unknown(f"What was {owners} {self.words.secret}?", names[0], tuple(names), len(self.record.events))
        return replace(self._after(names[0]), unknowns=(*self.unknowns, unknown))

    def _with_others(self, index: int, names: Sequence[str]) -> "Iterator[Course]":
        """The same game with each of these as a placeholder, where the rules allow it."""
        own = self.unknowns[index]
        for name in names:
            # If another placeholder has the only such card, the two change places.
            holders = [other for other, unknown in enumerate(self.unknowns) if unknown.held == name and other != index]
            for changes in ({index: name}, *({index: name, holder: own.held} for holder in holders)):
                with suppress(ValueError):
                    twin = self._holding(changes)
                    yield twin
                    break

    def _holding(self, changes: Mapping[int, str]) -> "Course":
        """Raises ValueError if the game cannot have gone as it did with these placeholders."""
        unknowns = list(self.unknowns)
        events = list(self.record.events)
        start = self.record.start
        for index, name in changes.items():
            unknowns[index] = unknowns[index]._replace(held=name)
            place = unknowns[index].place
            if isinstance(place, int):
                events[place] = Event("chance", None, name)
            elif start is not None and name in place.values:
                start = with_values(start, dict.fromkeys(place.paths, place.values[name]))
            else:
                raise ValueError(f"{name} is another kind of secret")
        record = replace(self.record, start=start, events=tuple(events))
        return replace(self, record=record, state=record.final_state(), unknowns=tuple(unknowns))
