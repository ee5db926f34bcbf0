"""People and agents at one game: moves, hints and undo. The game is kept after every change."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from paleogym import agents
from paleogym.agents.review import Advice, advise, load_adviser
from paleogym.agents.scripted import ScriptedAgent
from paleogym.app.browser import library, scene
from paleogym.app.browser.bots import Bots, blaming
from paleogym.app.browser.log import Log, last_moves, lines, news
from paleogym.app.browser.seats import Person, seat_names
from paleogym.core.chance import branches
from paleogym.core.commentary import View, listing
from paleogym.core.game import Game
from paleogym.core.records import Record, first_state, play_event
from paleogym.core.state import State
from paleogym.util import checks
from paleogym.util.checks import printable

STRIDES = ("move", "turn", "all")  # how far the agents play in one request
_PATIENCE = 0.3  # seconds, after which the page is shown what slow agents have played so far
_WARM_UP_MOVES = 12


class Stale(ValueError):
    """The request was made for a position that has passed."""


class Table:
    """Each method checks before it changes anything. The caller lets in one thread at a time.

    Args:
        game: What is played.
        seats: For each seat, a `Person` or anything that `agents.load` takes.
        adviser: The agent that gives hints.
        seed: Fixes the dice and the agents' choices.
        copy: The user's own file, if they have named one.
        saved: A game to go on with.
        key: Its name in the library, if it came from there.
    """

    def __init__(
        self,
        game: Game,
        seats: Sequence[Any],
        adviser: Any,
        seed: int | None = None,
        copy: library.Copy | None = None,
        saved: Record | None = None,
        key: str | None = None,
    ) -> None:
        self.game, self.adviser = game, adviser
        self.copy = copy or library.usual_copy(game.name)
        self._seats = checks.items(seats, "seats", game.num_players, game.num_players)
        self.people = [seat for seat, holder in enumerate(seats) if isinstance(holder, Person)]
        if not self.people:
            raise ValueError("a table needs at least one person")
        self._seed = checks.seed(seed)
        self._deal(saved, key)

    def _deal(self, saved: Record | None, key: str | None) -> None:
        game, seats = self.game, self._seats
        next_seed, *seeds = branches(self._seed, ~np.arange(1 + game.num_players)).tolist()
        bots = {
            seat: agents.load(seats[seat], game, seed) for seat, seed in enumerate(seeds) if seat not in self.people
        }
        self.seat = self.people[0]  # whose view is on the screen
        self._hint_seed = seeds[self.seat]
        self._adviser = load_adviser(self.adviser, game, self._hint_seed)
        self.seated = tuple(bots[seat].name if seat in bots else seats[seat].stored for seat in range(len(seats)))
        self.state = game.new(self._seed, record=True) if saved is None else _resumed(saved, self._seed)
        names = seat_names(self.seated, game.num_players, self.seat)
        self._logs = {seat: Log(self.state.record(), seat, names) for seat in self.people}
        self._bots = Bots(bots, self._log.commentary.called_out, self._seed)
        self._undo: list[tuple[State, dict[int, Log]]] = []
        self._seed, self.key = next_seed, key or library.new_key(game.name)
        self._waited: View | None = None
        self._half_made: tuple[int, object] | None = None  # a move of several actions: by whom, and in which episode
        self._begun = key is not None  # a game in which no person has moved is not worth keeping
        self._curtain = len(self.people) > 1  # nobody has yet shown that they are at the screen
        self._changed()
        self._kept = self.revision

    @property
    def _log(self) -> Log:
        return self._logs[self.seat]

    def warm_up(self) -> None:
        """Compile what the built-in agents need now, so that their first answer is as quick as the rest."""
        state = self.game.new(0)
        for agent in {agent.name: agent for agent in [*self._bots.seated.values(), self._adviser]}.values():
            for _ in range(_WARM_UP_MOVES):
                if state.player >= 0 and not isinstance(agent, ScriptedAgent):
                    state.step(agent.act(state))
        state.resample(self.seat, 0).scores()
        self.snapshot()

    def _changed(self) -> None:
        record, mover = self.state.record(), self.state.player
        for log in self._logs.values():
            log.follow(record)
        # Random, so that a page left over from an earlier server is stale too, and no count tells of hidden moves.
        self.revision = secrets.token_hex(8)
        self.advice: list[Advice] = []
        if mover in self.people and mover != self.seat and not (self._hides(mover) or self._would_interrupt()):
            self.seat = mover
        self._curtain &= self._hides(self.seat)

    def _hides(self, seat: int) -> bool:
        log = self._logs[seat]
        return log.commentary.has_secret(log.view) and not self.state.internal.over

    @property
    def handover(self) -> int | None:
        """The person who must have the screen to themselves before it shows their view."""
        mover = self.state.player
        if mover in self.people and mover != self.seat:
            return mover
        return self.seat if self._curtain else None

    def check(self, revision: str) -> None:
        if revision != self.revision:
            raise Stale("The game has moved on since that was shown, so nothing was played.")

    def snapshot(self, told: int | None = None, in_parts: bool = False) -> dict[str, Any]:
        """All that the page shows. Of the log and the news, only what a page that has `told` remarks lacks."""
        state, log, name = self.state, self._log, self.game.action_name
        commentary, view, handover = log.commentary, log.view, self.handover
        legal = state.legal_actions() if state.player == self.seat and handover is None else []
        offers = {action: commentary.offer(view, name(action)) for action in legal}
        typed = commentary.typed(view) if legal else {}
        shown = {
            **scene.about(self.game, commentary.names),
            **scene.scene(state, commentary, view, in_parts),
            "revision": self.revision,
            "log": lines(log.remarks, commentary, told or 0),
            "news": None if told is None else news(log.remarks[told:]),
            "last_moves": last_moves(log.remarks),
            "prompt": commentary.prompt(view) if legal else commentary.meanwhile(view),
            "actions": [[action, commentary.label(view, name(action))] for action in legal],
            "offers": {action: offer._asdict() for action, offer in offers.items() if offer},
            "typed": {text: self.game.action_id(action) for text, action in typed.items()},
            "wait": self.game.internal.wait,
            "real_time": commentary.real_time,
            # People who share a screen take turns at it, so the clock waits for them.
            "tick": None if legal and self.people[1:] else commentary.tick(view, self._waited),
            "hint": self.advice[0].action if self.advice else None,
            "advice": [entry._asdict() for entry in self.advice],
            "adviser": self._adviser.name,
            "can_undo": bool(self._undo) and self._episode(self._undo[-1][1]) == self._episode(self._logs),
            "people": self.people,
            "handover": handover,
            "key": self.key if self._begun else None,
            "file": printable(str(self.copy.path.absolute())),
        }
        if handover is not None:
            shown |= {"svg": None, "panels": [], "status": [], "log": lines([], commentary), "tick": None}
            shown |= {"prompt": f"Pass the screen to {commentary.names[handover]}. The others look away."}
        return shown

    def guide(self) -> list[dict[str, Any]]:
        return scene.panels(self.game, self._log.commentary.guide())

    def _episode(self, logs: dict[int, Log]) -> object:
        return logs[self.people[0]].commentary.episode(logs[self.people[0]].view)

    def reveal(self) -> None:
        """The next person has the screen."""
        if self.handover is None:
            raise ValueError("nobody is waiting for the screen")
        self.seat, self._curtain = self.handover, False
        self._changed()

    def act(self, action: int | str) -> None:
        """Play the person's action, and the agents' that are made at the same time."""
        self._check_turn()
        action = self.state.internal.action(action)
        log, waits = self._log, action == self.game.internal.wait
        before = self.state.copy(), {seat: log.copy() for seat, log in self._logs.items()}
        view, steps, episode = log.view, log.history.steps, self._episode(self._logs)
        self.state.step(action)
        self._waited, self._begun = view if waits else None, True
        if not waits and self._half_made != (self.seat, episode):
            self._undo.append(before)
        if log.commentary.continues(view, self.game.action_name(action)):
            self._half_made = self.seat, episode
        elif self._half_made == (self.seat, episode):
            self._half_made = None
        self._changed()
        self._finish_step(steps)

    def advance(self, stride: str) -> None:
        """Let the agents play: one move, the moves of one seat, or all up to a person's next decision."""
        stride = checks.choice(stride, "stride", STRIDES)
        deadline = time.monotonic() + _PATIENCE
        while (mover := self.state.player) in self._bots.seated:
            self._finish_step(self._log.history.steps)
            turn_over = stride == "turn" and self.state.player != mover
            if self._log.commentary.real_time or stride == "move" or turn_over or time.monotonic() > deadline:
                return

    def _finish_step(self, steps: int) -> None:
        """Play until a step is complete, and on into the next if that is a simultaneous one with a person in it."""
        state = self.state
        while True:
            if state.player in self._bots.seated and (self._log.history.steps == steps or self._person_is_next()):
                state.step(self._bots.move(state, state.record().events[: self._log.step_start]))
            elif self._would_interrupt():
                state.step(self.game.internal.wait)
            else:
                return
            self._changed()

    def _would_interrupt(self) -> bool:
        """Whether a person's turn at the screen would come in the middle of another's move, such as a line."""
        mover, half_made = self.state.player, self._half_made
        if half_made is None or half_made[0] == mover or half_made[1] != self._episode(self._logs):
            return False
        return mover in self.people and self.state.internal.allows(self.game.internal.wait)

    def _person_is_next(self) -> bool:
        internal = self.state.internal
        return any(seat in self.people and internal.mask(seat).sum() > 1 for seat in internal.acting())

    def hint(self) -> None:
        """Ask the adviser, which sees only what the person does."""
        self._check_turn()
        if not self.advice:
            with blaming(self._adviser):
                self.advice = advise(self.state, self._adviser, seed=self._hint_seed)

    def _check_turn(self) -> None:
        if self.state.player != self.seat or self.handover is not None:
            raise ValueError("it is not your turn" if self.state.player >= 0 else "the game is over")

    def undo(self) -> None:
        """Go back to before the last move of a person. The same move again has the same dice and the same replies."""
        if not self._undo or self._episode(self._undo[-1][1]) != self._episode(self._logs):
            raise ValueError("there is no move to take back")
        self.state, self._logs = self._undo.pop()
        self._waited = self._half_made = None
        self._changed()

    def again(self) -> None:
        """Deal another game."""
        if self.state.player >= 0:
            raise ValueError("this game is not over")
        self.keep()
        ended = self.record()
        self._deal(None, None)
        self.copy.add(ended)

    def save(self) -> None:
        """Write the user's own file, now and after each move from now on."""
        self.copy.write(self.record())

    def keep(self) -> None:
        """Write the game to the library and to the user's own file, if it has changed."""
        if self._kept == self.revision or not self._begun:
            return
        names, state = self._log.commentary.names, self.state
        ending = "Cut short" if state.truncated else f"{listing(names[seat] for seat in state.winners())} won"
        result = f"{ending} ({', '.join(map(str, state.scores()))})" if state.internal.over else None
        summary = {"title": scene.about(self.game, names)["title"], "names": names, "result": result}
        try:
            library.keep(self.key, self.record(), summary)
        finally:  # either file may be out of reach
            if self.copy.follows:
                self.save()
        self._kept = self.revision

    def record(self) -> Record:
        return replace(self.state.record(), agents=self.seated)


def _resumed(record: Record, seed: int) -> State:
    """The end of a record, with new dice to come, still recording from its start."""
    state = record.game.new(seed, manual_chance=True, auto_forced=False, record=True)
    if record.start is not None:
        start = first_state(record).to_dict() | {"dice": state.to_dict()["dice"]}
        state = record.game.from_dict(start).copy(record=True)
    for index in range(len(record.events)):
        play_event(record, state, index)
    return state.copy(manual_chance=False, auto_forced=True)
