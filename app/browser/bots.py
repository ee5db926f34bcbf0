"""The agents at a table. They give the same answer to the same course of play, however often it is undone."""

import random
import sys
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from paleogym.core.agent import BatchAgent
from paleogym.core.commentary import View
from paleogym.core.records import Event
from paleogym.core.state import State
from paleogym.util.checks import printable


class AgentFailed(RuntimeError):
    """Its message names only the agent and the kind of error: the cause may hold the agent's secrets."""


def print_cause(error: BaseException) -> None:
    """A traceback may hold secrets, so it goes to the terminal and never to the page."""
    print(printable("".join(traceback.format_exception(error))), file=sys.stderr)


@contextmanager
def blaming(agent: BatchAgent) -> Iterator[None]:
    """Turn whatever an agent raises into `AgentFailed`."""
    try:
        yield
    except (Exception, SystemExit) as error:
        print_cause(error)
        kind = type(error).__name__
        raise AgentFailed(f"{agent.name} failed with {kind}; the terminal has the details.") from error


class Bots:
    """Asks each agent once for each history, and remembers its move."""

    def __init__(
        self, seated: Mapping[int, BatchAgent], called_out: Callable[[View, str], str | None], seed: int
    ) -> None:
        self.seated = seated
        self._called_out = called_out
        self._random = random.Random(seed)
        self._moves: dict[tuple[int, int], dict[int, int]] = {}

    def move(self, state: State, history: tuple[Event, ...]) -> int:
        """The move of the seat to move. `history` has the events before this step, which may be simultaneous."""
        key = len(history), hash(history)
        if state.player not in self._moves.get(key, ()):
            self._moves[key] = self._step(state)
        return self._moves[key][state.player]

    def remember(self, history: tuple[Event, ...], seat: int, action: int) -> None:
        """A move that an agent made before the game was resumed."""
        self._moves.setdefault((len(history), hash(history)), {})[seat] = action

    def _step(self, state: State) -> dict[int, int]:
        """The moves of all the agents that have a part in this step."""
        game, acting = state.game, state.internal.acting()
        trial = state.copy(record=False, auto_forced=False)
        moves: dict[int, int] = {}
        callers: dict[str, list[int]] = defaultdict(list)
        for seat in acting:
            legal = trial.legal_actions()
            if seat in self.seated and len(legal) > 1:
                with blaming(self.seated[seat]):
                    moves[seat] = self.seated[seat].act(trial)
                could_wait = len(acting) > 1 and game.internal.wait in legal and moves[seat] != game.internal.wait
                if could_wait and (words := self._called_out(trial.view(seat), game.action_name(moves[seat]))):
                    callers[words].append(seat)
            if seat != acting[-1]:
                trial.step(moves.get(seat, legal[0]))  # any move stands in for a person's, which nobody sees yet
        for seats in callers.values():
            seats.remove(self._random.choice(seats))
            moves |= dict.fromkeys(seats, game.internal.wait)
        return moves
