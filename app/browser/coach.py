"""A table's hints, which are worked out on a thread while the person goes on playing."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

from paleogym.agents.hints import Advice, advise, load_adviser, playout_name
from paleogym.app.browser.bots import blaming
from paleogym.app.browser.jobs import Job, Progress
from paleogym.app.browser.wording import chance_words, why_words
from paleogym.core.commentary import Commentary, View
from paleogym.core.game import Game
from paleogym.core.state import State


class Hint(NamedTuple):
    advice: Sequence[Advice]  # the move to play comes first
    heading: str
    played_by: str  # the agent that played the games out, or nothing if the game rates no move


class Coach:
    """`adviser` is anything that `agents.load` takes. It sees only what the seat to move does."""

    def __init__(self, adviser: Any, game: Game, seed: int) -> None:
        self.adviser = load_adviser(adviser, game, seed)
        self.seed = seed
        self.hint: Hint | None = None
        self._job: Job[Hint] | None = None
        self._advising = threading.Lock()  # a job that has been called off may still be using the adviser

    def reset(self, hint: Hint | None = None) -> None:
        """The position has changed. `hint` is one that is known for it already."""
        if self._job is not None:
            self._job.cancel()
        self._job = None
        self.hint = hint

    def ask(self, state: State, patience: float | None) -> None:
        """Work out a hint. If that takes over `patience` seconds, ask again for it."""
        if self.hint is not None:
            return
        if self._job is None:
            position = state.copy()
            self._job = Job(lambda progress: self._think(position, progress))
        job = self._job
        if job.wait(patience):
            self._job = None
            self.hint = job.result()

    def _think(self, state: State, progress: Progress) -> Hint:
        with self._advising, blaming(self.adviser):
            first, *others = advice = advise(state, self.adviser, self.seed, progress)
        if first.chance is None:
            return Hint(advice, f"Hint: {self.adviser.name} would play this.", "")
        heading = "Hint: play the first of these."
        if any((other.chance or 0) > first.chance for other in others):
            heading = f"Hint: {self.adviser.name} would play the first of these."
        return Hint(advice, heading, playout_name(self.adviser))

    def shown(self, commentary: Commentary, view: View) -> dict[str, Any]:
        """The page's part of a snapshot."""
        return {
            "hint": self.hint and self.hint.advice[0].action,
            "advice": self.hint and _worded(self.hint, commentary, view),
            "hinting": self._job and self._job.progress(),
        }


def _worded(hint: Hint, commentary: Commentary, view: View) -> dict[str, Any]:
    moves = []
    for advice in hint.advice:
        why = why_words(advice, "the first move", commentary, view)
        chance = hint.played_by and chance_words(advice)
        moves.append({"action": advice.action, "chance": chance, "why": why})
    method = (
        f"From many games played out by {hint.played_by}. Each true chance is very likely in its range, "
        "and moves whose ranges overlap are close."
    )
    return {"heading": hint.heading, "moves": moves, "method": hint.played_by and method}
