"""What a table that plays a game and one that follows a real game share: the page's snapshot, hints and files."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from paleogym.app.browser import scene
from paleogym.app.browser.coach import Coach, Hint
from paleogym.app.browser.jobs import Progress
from paleogym.app.browser.library import Kept, Summary
from paleogym.app.browser.log import Log, last_moves, lines, news
from paleogym.app.browser.saving import Copy, usual_copy
from paleogym.core.commentary import Commentary, View
from paleogym.core.game import Game
from paleogym.core.records import Record
from paleogym.core.state import State
from paleogym.util.checks import printable


class Stale(ValueError):
    """The request was made for a position that has passed."""


class BaseTable(ABC):
    """Each method checks before it changes anything. The caller lets in one thread at a time.

    Args:
        game: What is played.
        copy: The user's own file, if they have named one.
        kept: The game's file in the library, if it has one.
    """

    seat: int  # whose view is on the screen
    coach: Coach

    def __init__(self, game: Game, copy: Copy | None, kept: Kept | None) -> None:
        self.game = game
        self.copy = copy or usual_copy(game.name)
        self.kept = kept or Kept(game.name)
        self.dealt = False
        self._begun = kept is not None  # a game in which no person has moved is not worth keeping
        self.revision = ""
        self._kept_revision = ""

    @property
    @abstractmethod
    def _log(self) -> Log: ...

    @abstractmethod
    def _summary(self) -> Summary: ...

    @abstractmethod
    def record(self) -> Record: ...

    @abstractmethod
    def warm_up(self, progress: Progress = lambda done: None) -> None:
        """Deal, and compile now what the first moves need."""

    @abstractmethod
    def snapshot(self, told: int | None = None, in_parts: bool = False) -> dict[str, Any]:
        """All that the page shows. Of the log and the news, only what a page that has `told` remarks lacks."""

    @abstractmethod
    def act(self, action: int | str) -> None: ...

    @abstractmethod
    def hint(self, patience: float | None = None) -> None:
        """Ask the adviser, which sees only what the mover does. After `patience` seconds, ask again for the answer."""

    @abstractmethod
    def undo(self) -> None: ...

    @abstractmethod
    def again(self) -> None: ...

    @property
    def key(self) -> str:
        return self.kept.key

    @property
    def handover(self) -> int | None:
        """The person who must have the screen to themselves before it shows their view."""
        return None

    def check(self, revision: str) -> None:
        if revision != self.revision:
            raise Stale("The game has moved on since that was shown, so nothing was played.")

    def _revise(self, hint: Hint | None = None) -> None:
        # Random, so that a page left over from an earlier server is stale too, and no count tells of hidden moves.
        self.revision = secrets.token_hex(8)
        self.coach.reset(hint)

    def _shown(self, state: State, commentary: Commentary, view: View, told: int | None, parts: bool) -> dict[str, Any]:
        """The part of a snapshot that is not about whose move it is."""
        log = self._log
        return {
            **scene.about(self.game, commentary.names),
            **scene.scene(state, commentary, view, parts),
            "revision": self.revision,
            "log": lines(log.remarks, log.commentary, told or 0),
            "news": None if told is None else news(log.remarks[told:]),
            "last_moves": last_moves(log.remarks),
            "wait": self.game.internal.wait,
            "real_time": commentary.real_time,
            **self.coach.shown(commentary, view),
            "handover": self.handover,
            "key": self.key if self._begun else None,
            "file": printable(str(self.copy.path.absolute())),
        }

    def _choices(self, commentary: Commentary, view: View, legal: Sequence[int]) -> dict[str, Any]:
        """The part of a snapshot that offers the mover's actions."""
        name = self.game.action_name
        offers = {action: commentary.offer(view, name(action)) for action in legal}
        return {
            "actions": [[action, commentary.label(view, name(action))] for action in legal],
            "offers": {action: offer._asdict() for action, offer in offers.items() if offer},
        }

    def guide(self) -> list[dict[str, Any]]:
        return scene.panels(self.game, self._log.commentary.guide())

    def _put_away(self) -> None:
        """The game stays in both files as it is, and whatever is played next is another game."""
        self.keep()
        self.copy.add(self.record())
        self.kept = Kept(self.game.name)
        self._begun = False

    def save(self) -> None:
        """Write the user's own file, now and after each move from now on."""
        self.copy.write(self.record())

    def keep(self) -> None:
        """Write the game to the library and to the user's own file, if it has changed."""
        if self._kept_revision == self.revision or not self._begun:
            return
        try:
            self.kept.write(self.record(), self._summary())
        finally:  # either file may be out of reach
            if self.copy.follows:
                self.save()
        self._kept_revision = self.revision
