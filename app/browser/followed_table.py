"""A game on a real table, of which one person enters every move, die and card."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from paleogym.app.browser import editing, scene
from paleogym.app.browser.base_table import BaseTable
from paleogym.app.browser.coach import Coach
from paleogym.app.browser.course import Course
from paleogym.app.browser.followable import check_followable
from paleogym.app.browser.jobs import Progress
from paleogym.app.browser.library import Kept, Summary
from paleogym.app.browser.log import Log
from paleogym.app.browser.saving import Copy
from paleogym.app.browser.seats import persons_seat, seat_names
from paleogym.core.commentary import Commentary, View
from paleogym.core.following import Outcome, Question
from paleogym.core.records import Record
from paleogym.core.state import State
from paleogym.util import checks
from paleogym.util.checks import printable

_MOST_UNDOS = 1000


class _Stop(NamedTuple):
    """A point at which the person enters something."""

    course: Course
    shown: Course  # the same, but an end whose scores would rest on placeholders is neither shown nor saved
    log: Log  # of `shown`
    first: Course  # where this game began


class FollowedTable(BaseTable):
    """The person's advice, log and board never rest on what they have not seen.

    Args:
        saved: The game so far, whose `agents` are from `followed_seats`.
        adviser: The agent that gives hints.
        seed: Fixes the hints.
        copy: The user's own file, if they have named one.
        kept: The game's file in the library, if it has one.
    """

    def __init__(
        self, saved: Record, adviser: Any, seed: int | None = None, copy: Copy | None = None, kept: Kept | None = None
    ) -> None:
        super().__init__(saved.game, copy, kept)
        self.seat = persons_seat(saved)
        self.names = seat_names(saved.agents, self.game.num_players, self.seat)
        self.words = self.game.internal.rules.following(self.seat, self.names, self.game.internal.rules)
        self.coach = Coach(adviser, self.game, checks.seed(seed))
        self._saved = saved
        self._undo: deque[_Stop] = deque(maxlen=_MOST_UNDOS)
        self._edited: list[Kept | None] = []  # the file of the game before each edit, if it was worth keeping

    def warm_up(self, progress: Progress = lambda done: None) -> None:
        check_followable(self.game)
        record = self._saved
        if record.final_state().internal.over:
            raise ValueError("this game is over, so there is nothing to follow")
        self._stop = self._first_stop(record)
        while (done := len(self.course.record.events)) < len(record.events):
            self._go_to(self.course.after(str(record.events[done].name)))
        self._revise()
        self._kept_revision = self.revision
        self.snapshot()
        self.dealt = True

    @property
    def course(self) -> Course:
        return self._stop.course

    @property
    def _log(self) -> Log:
        return self._stop.log

    def record(self) -> Record:
        return self._stop.shown.record

    def _summary(self) -> Summary:
        return scene.summary(self._stop.shown.state, self._log, None).model_copy(update={"followed": True})

    def _first_stop(self, record: Record) -> _Stop:
        course = Course.begun(self.words, record)
        if course.state.internal.over:
            raise ValueError("In that position nobody has a choice left, so there is nothing to follow.")
        log = Log(course.record, self.seat, self.names)
        log.follow(course.record)
        return _Stop(course, course, log, course)

    def _go_to(self, course: Course) -> None:
        last = self._stop
        if course.state.internal.over and course.unknowns:
            self._stop = last._replace(course=course)
        else:
            old = last.shown.record
            goes_on = course.record.start == old.start and course.record.events[: len(old.events)] == old.events
            log = last.log.copy() if goes_on else Log(course.record, self.seat, self.names)
            log.follow(course.record)
            self._stop = _Stop(course, course, log, last.first)
        self._undo.append(last)

    def _entered(self, course: Course) -> None:
        self._go_to(course)
        self._begun = True
        self._revise()

    def snapshot(self, told: int | None = None, in_parts: bool = False) -> dict[str, Any]:
        question, outcomes = self._asked()
        commentary, view = self._outlook(question.seat)
        state = self._stop.shown.state
        shown = self._shown(state, commentary, view, told, in_parts)
        if shown["svg"] and self._has_secret(commentary.seat):  # a drawing is made from that seat's own view
            shown["svg"] = state.draw(self.seat, self.names)
        return shown | {
            **self._moves(commentary, view),
            "prompt": question.words,
            "seat": self.seat,
            "news": None,  # the person has seen it happen
            "typed": {},
            "tick": None,
            "can_undo": bool(self._undo),
            "people": [self.seat],
            "following": {
                "outcomes": _buttons(outcomes),
                "seat": question.seat,
                "tile": question.tile,
                "fresh": not self._undo and self.record().start is None,
            },
        }

    def _asked(self) -> tuple[Question, Iterable[Outcome]]:
        """The question, and its answers unless they are moves."""
        course = self.course
        mover = course.state.player
        view = self._log.view
        if mover >= 0:
            commentary, view = self._outlook(mover)
            prompt = commentary.prompt(view) if commentary.seat == mover else "Choose the move."
            return Question(f"{self.names[mover]}: {prompt}", mover), []
        if course.state.is_chance:
            return self.words.question(view), self.words.outcomes(view, list(course.outcomes))
        if course.unknowns:
            words = f"The game is over, and the scores need what was hidden. {course.unknowns[0].question}"
            return Question(words), self.words.outcomes(view, list(course.answers))
        return Question(""), []

    def _outlook(self, seat: int | None) -> tuple[Commentary, View]:
        """A seat's own words and pieces, such as its goals, if they show no placeholder. Otherwise the person's."""
        if seat is None or (self._has_secret(seat) and not self.words.views_alike):
            return self._log.commentary, self._log.view
        viewer = self.seat if self.words.views_alike else seat
        return self._commentary(seat), self.course.state.view(viewer)

    def _moves(self, commentary: Commentary, view: View) -> dict[str, Any]:
        """A tile plays its only move without asking, since the move has already been made on the real table."""
        state = self.course.state
        if commentary.seat != state.player:
            commentary = Commentary(state.player, self.names, self.game.internal.rules)
        moves = self._choices(commentary, view, state.legal_actions())
        for offer in moves["offers"].values():
            offer |= {"direct": not offer["target"], "confirm": False}
        return moves

    def _has_secret(self, seat: int) -> bool:
        """Whether a seat's view may show a placeholder."""
        if seat == self.seat or not self.course.unknowns:
            return False
        return self._commentary(seat).has_secret(self.course.state.view(seat))

    def _commentary(self, seat: int) -> Commentary:
        rules = self.game.internal.rules
        return rules.commentary(seat, self.names, rules)

    def act(self, action: int | str) -> None:
        """Enter the move of whoever is to move."""
        self._check_turn()
        self._entered(self.course.after(self.game.action_name(self.course.state.internal.action(action))))

    def enter(self, names: Sequence[str]) -> None:
        """Enter outcomes of chance or, at the end, what was hidden. Undo takes them back together."""
        course = self.course
        for name in checks.items(names, "names", 1, 100):
            if course.state.is_chance:
                course = course.after(name)
            elif course.state.internal.over and course.unknowns:
                course = course.revealed(name)
            else:
                raise ValueError("no die or card is to be entered now")
        self._entered(course)

    def _check_turn(self) -> None:
        if self.course.state.player < 0:
            raise ValueError("first enter what chance gave" if self.course.state.is_chance else "the game is over")

    def hint(self, patience: float | None = None) -> None:
        self._check_turn()
        state = self.course.state
        if self._has_secret(state.player):
            name = self.names[state.player]
            raise ValueError(f"{name} knows something that you have not seen, so there is no hint for {name}'s moves.")
        self.coach.ask(state.copy(manual_chance=False, auto_forced=True), patience)

    def undo(self) -> None:
        """Take back the last thing that was entered, or an edit of the board."""
        if not self._undo:
            raise ValueError("there is nothing to take back")
        if self._undo[-1].first is not self._stop.first:
            self.keep()
            earlier = self._edited.pop()
            self.kept = earlier or Kept(self.game.name)
            self._begun = earlier is not None
            if earlier is not None:
                self.copy.take_back()
        self._stop = self._undo.pop()
        self._revise()

    def again(self) -> None:
        """Follow another game of the same people."""
        if not self._stop.shown.state.internal.over:
            raise ValueError("this game is not over")
        self._put_away()
        self._stop = self._first_stop(replace(self._saved, start=None))
        self._undo.clear()
        self._edited.clear()
        self._revise()

    def _editable(self) -> tuple[State, int]:
        """The latest position of this game that its form can hold, or else the present one, and the entries since."""
        stops = [stop for stop in (self._stop, *reversed(self._undo)) if stop.first is self._stop.first]
        playing = [(stop, since) for since, stop in enumerate(stops) if not stop.shown.state.internal.over]
        stop, since = next((each for each in playing if self.words.editable(each[0].log.view)), playing[0])
        return stop.shown.state, since

    def form(self) -> dict[str, Any]:
        state, since = self._editable()
        return editing.shown_form(self.words, state, since) | {"revision": self.revision}

    def preview(self, values: dict[str, Any]) -> dict[str, Any]:
        """The board that the form describes, or why there is none."""
        try:
            entered = editing.entered_state(self.words, self._editable()[0], values)
        except ValueError as error:
            return {"problem": printable(str(error))}
        return {"scene": editing.board_of(self.words, entered)}

    def edit(self, values: dict[str, Any]) -> None:
        """Go on from the position in the form, as a new game. The one so far stays in the library."""
        start = editing.entered_state(self.words, self._editable()[0], values).to_dict()
        stop = self._first_stop(replace(self._saved, start=start))
        record = self.record()
        if not self._begun and (record.events or record.start is not None):  # resumed, and not yet in the library
            self._begun = True
            self._kept_revision = ""
        self._edited.append(self.kept if self._begun else None)
        if self._begun:
            self._put_away()
        self._undo.append(self._stop)
        self._stop = stop
        self._begun = True
        self._revise()


def _buttons(outcomes: Iterable[Outcome]) -> list[dict[str, Any]]:
    buttons: dict[tuple[str, str], dict[str, Any]] = {}
    for outcome in outcomes:
        chips = [chip._asdict() for chip in outcome.chips]
        buttons.setdefault((outcome.group, outcome.label), outcome._asdict() | {"chips": chips})
    return list(buttons.values())
