"""One person at a table of agents: moves, hints, undo and saving."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from paleogym import agents
from paleogym.agents.scripted import ScriptedAgent
from paleogym.app.browser import scene
from paleogym.app.browser.log import Log, lines, news
from paleogym.app.commands.common import printable
from paleogym.core.agent import BatchAgent
from paleogym.core.chance import branches
from paleogym.core.commentary import View
from paleogym.core.game import Game
from paleogym.core.records import Record
from paleogym.core.state import State
from paleogym.record_files import write_records
from paleogym.util import checks

STRIDES = ("move", "turn", "all")  # how far the agents play in one request
_PATIENCE = 0.3  # seconds, after which the page is shown what slow agents have played so far
_WARM_UP_MOVES = 12


class Stale(ValueError):
    """The request was made for a position that has passed."""


class AgentFailed(RuntimeError):
    """Its message names only the agent and the kind of error: the cause may hold the agent's secrets."""


class Table:
    """Each method checks before it changes anything. The caller lets in one thread at a time."""

    def __init__(
        self,
        game: Game,
        opponents: Sequence[Any],
        adviser: Any,
        seat: int,
        seed: int | None,
        file: Path,
        saved: Sequence[Record] = (),
    ) -> None:
        """`opponents` sit in seat order. Play goes on from the last of the `saved` games, which stay in the file."""
        self.game, self.seat, self.file = game, game.internal.seat(seat), file
        self._opponents = checks.items(opponents, "opponents", game.num_players - 1, game.num_players - 1)
        self._adviser_name = adviser
        self._seed = checks.seed(seed)
        self._finished = list(saved[:-1])
        self._deal(saved[-1] if saved else None)

    def _deal(self, saved: Record | None) -> None:
        game = self.game
        next_seed, *seeds = branches(self._seed, ~np.arange(1 + game.num_players)).tolist()
        rivals = [seat for seat in range(game.num_players) if seat != self.seat]
        seated = zip(rivals, self._opponents, strict=True)
        self._agents = {seat: agents.load(agent, game, seeds[seat]) for seat, agent in seated}
        self._hint_seed = seeds[self.seat]
        self._adviser = agents.load(self._adviser_name, game, self._hint_seed)
        self._seated = tuple(
            self._agents[seat].name if seat in rivals else scene.PERSON for seat in range(game.num_players)
        )
        self._state = game.new(self._seed, record=True) if saved is None else _resumed(saved, self._seed)
        self._log = Log(self._state.record(), self.seat, scene.seat_names(self._seated, game.num_players))
        self._undo: list[tuple[State, Log]] = []
        self._seed = next_seed
        self._waited: View | None = None
        self._changed()
        self.unsaved = False

    def warm_up(self) -> None:
        """Compile what the built-in agents need now, so that their first answer is as quick as the rest."""
        state = self.game.new(0)
        for agent in {agent.name: agent for agent in [*self._agents.values(), self._adviser]}.values():
            for _ in range(_WARM_UP_MOVES):
                if state.player >= 0 and not isinstance(agent, ScriptedAgent):
                    state.step(agent.act(state))
        state.resample(self.seat, 0).scores()
        self.snapshot()

    def _changed(self) -> None:
        self._log.follow(self._state.record())
        # Random, so that a page left over from an earlier server is stale too, and no count tells of hidden moves.
        self.revision = secrets.token_hex(8)
        self._hint: int | None = None
        self.unsaved = True

    def check(self, revision: str) -> None:
        if revision != self.revision:
            raise Stale("The game has moved on since that was shown, so nothing was played.")

    def snapshot(self, told: int | None = None) -> dict[str, Any]:
        """All that the page shows. Of the log and the news, only what a page that has `told` remarks lacks."""
        state, commentary, view = self._state, self._log.commentary, self._log.view
        legal = state.legal_actions() if state.player == self.seat else []
        return {
            **scene.about(self.game, commentary.names),
            **scene.scene(state, commentary),
            "revision": self.revision,
            "log": lines(self._log.remarks, told or 0),
            "news": None if told is None else news(self._log.remarks[told:]),
            "prompt": commentary.prompt(view) if legal else commentary.meanwhile(view),
            "actions": [[action, commentary.label(view, self.game.action_name(action))] for action in legal],
            "wait": self.game.internal.wait,
            "real_time": commentary.real_time,
            "tick": commentary.tick(view, self._waited),
            "hint": self._hint,
            "can_undo": bool(self._undo),
            "file": printable(str(self.file.absolute())),
        }

    def act(self, action: int) -> None:
        """Play the person's action, and the agents' that are made at the same time."""
        self._check_turn()
        state, log = self._state.copy(), self._log.copy()
        self._state.step(action)
        self._waited = log.view if action == self.game.internal.wait else None
        if action != self.game.internal.wait:
            self._undo.append((state, log))
        self._changed()
        self._finish_step(log.seat_history.steps)

    def advance(self, stride: str) -> None:
        """Let the agents play: one move, the moves of one seat, or all up to the person's next decision."""
        stride = checks.choice(stride, "stride", STRIDES)
        deadline = time.monotonic() + _PATIENCE
        while (mover := self._state.player) in self._agents:
            self._finish_step(self._log.seat_history.steps)
            turn_over = stride == "turn" and self._state.player != mover
            if self._log.commentary.real_time or stride == "move" or turn_over or time.monotonic() > deadline:
                return

    def _finish_step(self, steps: int) -> None:
        """Play until a step is complete, and on into the next if that is a simultaneous one with the person in it."""
        state = self._state
        while state.player in self._agents and (self._log.seat_history.steps == steps or self._person_is_next()):
            state.step(self._ask(self._agents[state.player], state))
            self._changed()

    def _person_is_next(self) -> bool:
        return self.seat in self._state.internal.acting() and self._state.internal.mask(self.seat).sum() > 1

    def _ask(self, agent: BatchAgent, state: State) -> int:
        try:
            return agent.act(state)
        except (Exception, SystemExit) as error:
            kind = type(error).__name__
            raise AgentFailed(f"{agent.name} failed with {kind}; the terminal has the details.") from error

    def hint(self) -> None:
        """Ask the adviser, about a position that has none of the true secrets or dice."""
        self._check_turn()
        if self._hint is None:
            self._hint = self._ask(self._adviser, self._state.resample(self.seat, self._hint_seed))

    def _check_turn(self) -> None:
        if self._state.player != self.seat:
            raise ValueError("it is not your turn" if self._state.player >= 0 else "the game is over")

    def undo(self) -> None:
        """Go back to before the person's last move. The dice to come are the same."""
        if not self._undo:
            raise ValueError("there is no move to take back")
        self._state, self._log = self._undo.pop()
        self._waited = None
        self._changed()

    def again(self) -> None:
        """Deal another game. The one that has ended is saved along with it."""
        if self._state.player >= 0:
            raise ValueError("this game is not over")
        ended = self._record()
        self._deal(None)
        self._finished.append(ended)

    def save(self) -> None:
        write_records(self.file, [*self._finished, self._record()])
        self.unsaved = False

    def _record(self) -> Record:
        return replace(self._state.record(), agents=self._seated)


def _resumed(record: Record, seed: int) -> State:
    """The end of a record, with new dice to come, still recording from its start."""
    state = record.game.new(seed, manual_chance=True, auto_forced=False, record=True)
    if record.start is not None:
        start = record.internal.first_state().to_dict() | {"dice": state.to_dict()["dice"]}
        state = record.game.from_dict(start).copy(record=True)
    for index in range(len(record.events)):
        record.internal.play(state, index)
    return state.copy(manual_chance=False, auto_forced=True)
