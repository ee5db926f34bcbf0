"""People and agents at one game: moves, hints and undo. The game is kept after every change."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from paleogym import agents
from paleogym.agents.scripted import ScriptedAgent
from paleogym.app.browser import scene
from paleogym.app.browser.base_table import BaseTable
from paleogym.app.browser.bots import Bots, blaming
from paleogym.app.browser.coach import Coach, Hint
from paleogym.app.browser.jobs import Progress
from paleogym.app.browser.library import Dice, Kept, Summary
from paleogym.app.browser.log import Log, lines
from paleogym.app.browser.resuming import state_at, were_rolled
from paleogym.app.browser.saving import Copy
from paleogym.app.browser.seats import Person, seat_names
from paleogym.app.browser.typed_moves import typed_action
from paleogym.core.chance import branches
from paleogym.core.commentary import View
from paleogym.core.game import Game
from paleogym.core.records import Record
from paleogym.core.state import State
from paleogym.util import checks

STRIDES = ("move", "turn", "all")  # how far the agents play in one request
_PATIENCE = 0.3  # seconds, after which the page is shown what slow agents have played so far
_WARM_UP_MOVES = 12


class Table(BaseTable):
    """It rolls the dice itself.

    Args:
        game: What is played.
        seats: For each seat, a `Person` or anything that `agents.load` takes.
        adviser: The agent that gives hints.
        seed: Fixes the dice and the agents' choices.
        copy: The user's own file, if they have named one.
        saved: A game to go on with.
        kept: Its file in the library, if it has one.
        deal: False leaves the deal, which may have to compile the rules, to `warm_up`.
        first_hint: Is shown whenever the game stands where `saved` ends.
    """

    def __init__(
        self,
        game: Game,
        seats: Sequence[Any],
        adviser: Any,
        seed: int | None = None,
        copy: Copy | None = None,
        saved: Record | None = None,
        kept: Kept | None = None,
        deal: bool = True,
        first_hint: Hint | None = None,
    ) -> None:
        super().__init__(game, copy, kept)
        self.adviser = adviser
        self._seats = checks.items(seats, "seats", game.num_players, game.num_players)
        self.people = [seat for seat, holder in enumerate(seats) if isinstance(holder, Person)]
        if not self.people:
            raise ValueError("a table needs at least one person")
        self._seed = checks.seed(seed)
        self._saved = saved
        self._first_hint = first_hint
        self._load_agents()
        if deal:
            self._deal()

    def _load_agents(self) -> None:
        game, seats = self.game, self._seats
        self._next_seed, *seeds = branches(self._seed, ~np.arange(1 + game.num_players)).tolist()
        self._agents = {
            seat: agents.load(seats[seat], game, seed) for seat, seed in enumerate(seeds) if seat not in self.people
        }
        self.coach = Coach(self.adviser, game, seeds[self.people[0]])
        self.seated = tuple(
            holder.stored if seat in self.people else self._agents[seat].name for seat, holder in enumerate(seats)
        )

    def _deal(self) -> None:
        record = self._saved or Record(self.game, None, ())
        dice = self.kept.dice()
        if dice is None or not were_rolled(record, dice):
            dice = Dice(seed=self._seed, since=len(record.events))
        self._dice = dice
        self.state = state_at(record, dice)
        self.seat = self.people[0]
        self._alone: int | None = None  # the person who has said that only they are looking at it
        names = seat_names(self.seated, self.game.num_players, self.seat)
        self._logs = {seat: Log(self.state.record(), seat, names) for seat in self.people}
        self._bots = Bots(self._agents, self._log.commentary.called_out, self._seed)
        self._undo: list[tuple[State, dict[int, Log]]] = []
        self._waited: View | None = None
        self._half_made: tuple[int, object] | None = None  # a move of several actions: by whom, and in which episode
        self._changed()
        self._retrace(record)
        self._kept_revision = self.revision
        self.dealt = True

    def _retrace(self, record: Record) -> None:
        """Play the rest of a record with the dice that it had, so that Undo reaches back through it."""
        while (done := self._log.history.followed) < len(record.events):
            action = self.game.action_id(str(record.events[done].name))
            if self.state.player in self.people:
                self._play(action)
            else:
                self._bots.remember(record.events[: self._log.step_start], self.state.player, action)
                self.state.step(action)
                self._changed()

    @property
    def _log(self) -> Log:
        return self._logs[self.seat]

    def warm_up(self, progress: Progress = lambda done: None) -> None:
        """Compile the rules and the built-in opponents now, so that their first answer is as quick as the rest."""
        compiled = {agent.name: agent for agent in self._agents.values() if not isinstance(agent, ScriptedAgent)}
        if not self.dealt:
            self._deal()
        self.snapshot()
        state = self.game.new(0)
        state.resample(self.seat, 0).scores()
        for done, agent in enumerate(compiled.values(), 1):
            progress(done / (1 + len(compiled)))
            for _ in range(_WARM_UP_MOVES):
                if state.player >= 0:
                    with blaming(agent):
                        state.step(agent.act(state))

    def _changed(self) -> None:
        record, mover = self.state.record(), self.state.player
        for log in self._logs.values():
            log.follow(record)
        at_start = self._saved is not None and len(record.events) == len(self._saved.events)
        self._revise(self._first_hint if at_start else None)
        if mover in self.people and mover != self.seat and not (self._hides(mover) or self._would_interrupt()):
            self.seat = mover
        if self._alone != self.seat or not self._hides(self.seat):
            self.draw_curtain()

    def _hides(self, seat: int) -> bool:
        log = self._logs[seat]
        return log.commentary.has_secret(log.view) and not self.state.internal.over

    def draw_curtain(self) -> None:
        """Anyone may be looking now, so a secret is shown again only once its owner asks."""
        self._alone = None

    @property
    def handover(self) -> int | None:
        mover = self.state.player
        if mover in self.people and mover != self.seat:
            return mover
        shared = len(self.people) > 1 and self._alone != self.seat
        return self.seat if shared and self._hides(self.seat) else None

    def snapshot(self, told: int | None = None, in_parts: bool = False) -> dict[str, Any]:
        commentary = self._log.commentary
        view = self._log.view
        handover = self.handover
        legal = self.state.legal_actions() if self.state.player == self.seat and handover is None else []
        typed = commentary.typed(view) if legal else {}
        shown = {
            **self._shown(self.state, commentary, view, told, in_parts),
            **self._choices(commentary, view, legal),
            "prompt": commentary.prompt(view) if legal else commentary.meanwhile(view),
            "typed": {text: self.game.action_id(action) for text, action in typed.items()},
            # People who share a screen take turns at it, so the clock waits for them.
            "tick": None if legal and self.people[1:] else commentary.tick(view, self._waited),
            "can_undo": bool(self._undo) and self._episode(self._undo[-1][1]) == self._episode(self._logs),
            "people": self.people,
        }
        if handover is not None:
            shown |= {"svg": None, "boards": None, "panels": [], "status": []}
            shown |= {"log": lines([], commentary), "tick": None}
            shown |= {"news": None, "last_moves": {}, "hint": None, "advice": None, "hinting": None}
            shown |= {"prompt": f"Pass the screen to {commentary.names[handover]}. The others look away."}
        return shown

    def _episode(self, logs: dict[int, Log]) -> object:
        return logs[self.people[0]].commentary.episode(logs[self.people[0]].view)

    def reveal(self) -> None:
        """The next person has the screen."""
        if self.handover is None:
            raise ValueError("nobody is waiting for the screen")
        self.seat = self.handover
        self._alone = self.seat
        self._changed()

    def act(self, action: int | str) -> None:
        """Play the person's action, and the agents' that are made at the same time."""
        self._check_turn()
        action = self.state.internal.action(action)
        steps = self._log.history.steps
        self._play(action)
        self._begun = True
        self._finish_step(steps)

    def type(self, text: str) -> None:
        """Play what the person has typed."""
        self._check_turn()
        self.act(typed_action(self.state, self._log.commentary.typed(self._log.view), text))

    def _play(self, action: int) -> None:
        """A person's action, which Undo can take back unless it is to wait."""
        mover = self.state.player
        commentary, view = self._logs[mover].commentary, self._logs[mover].view
        waits = action == self.game.internal.wait
        before = self.state.copy(), {seat: log.copy() for seat, log in self._logs.items()}
        move = mover, self._episode(self._logs)
        self.state.step(action)
        self._waited = view if waits else None
        if not waits and self._half_made != move:
            self._undo.append(before)
        if commentary.continues(view, self.game.action_name(action)):
            self._half_made = move
        elif self._half_made == move:
            self._half_made = None
        self._changed()

    def advance(self, stride: str) -> None:
        """Let the agents play: one move, one seat's up to a roll or the like, or all up to a person's next move."""
        stride = checks.choice(stride, "stride", STRIDES)
        deadline = time.monotonic() + _PATIENCE
        while (mover := self.state.player) in self._bots.seated:
            told = len(self._log.remarks)
            self._finish_step(self._log.history.steps)
            has_moment = any(remark.picture for remark in self._log.remarks[told:])
            turn_over = stride == "turn" and (self.state.player != mover or has_moment)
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

    def hint(self, patience: float | None = None) -> None:
        self._check_turn()
        self.coach.ask(self.state, patience)

    def _check_turn(self) -> None:
        if self.state.player != self.seat or self.handover is not None:
            raise ValueError("it is not your turn" if self.state.player >= 0 else "the game is over")

    def undo(self) -> None:
        """Go back to before the last move of a person. The same move again has the same dice and the same replies."""
        if not self._undo or self._episode(self._undo[-1][1]) != self._episode(self._logs):
            raise ValueError("there is no move to take back")
        if self.state.internal.over:
            self._put_away()
        self.state, self._logs = self._undo.pop()
        self._waited = None
        self._half_made = None
        self._changed()

    def again(self) -> None:
        """Deal another game."""
        if self.state.player >= 0:
            raise ValueError("this game is not over")
        self._seed = self._next_seed
        self._saved = None
        self._load_agents()
        self._put_away()
        self._deal()

    def _summary(self) -> Summary:
        return scene.summary(self.state, self._logs[self.people[0]], self._dice)

    def record(self) -> Record:
        return replace(self.state.record(), agents=self.seated)
