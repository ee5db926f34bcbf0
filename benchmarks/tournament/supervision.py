"""Running a user's agent so that a failure names it and can be reproduced."""

import concurrent.futures
import contextlib
import json
import os
import random
import tempfile
import traceback
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import paleogym.agents
from paleogym.agents import scripted
from paleogym.agents.loading import AgentSpec, is_our_class, load_bot
from paleogym.agents.scripted import FromFile, ScriptedAgent, Traits, is_python_file
from paleogym.benchmarks.workers.processes import WorkerDied, activity, in_worker_process
from paleogym.core.agent import Agent, BatchAgent
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.jit.structs import Array
from paleogym.util import checks
from paleogym.util.errors import IllegalAction

# The frames that lead up to a user's code.
_OUR_FOLDER = Path(__file__).parent
_OUR_FILES = (
    *(str(Path(file).parent) for file in (__file__, scripted.__file__, concurrent.futures.__file__)),
    contextlib.__file__,
    "<frozen importlib",
)
START_MOVES = 10
LEAST_START_SECONDS = 20.0


class Timeouts(NamedTuple):
    """The most seconds that a user's code may take, or None."""

    move: float | None = None
    start: float | None = None  # for an import, a constructor or a network's first call


NO_TIMEOUTS = Timeouts()


def timeouts_for(move: float) -> Timeouts:
    """Starting gets longer than a move, since it loads libraries and weights."""
    return Timeouts(move, max(START_MOVES * move, LEAST_START_SECONDS))


class AgentError(ValueError):
    """A user's agent raised, played illegally, ended its process or overran the move timeout.

    Attributes:
        agent: Its name.
        position: What it saw, for `Game.from_dict`, or None if it was not handed a state.
        outcomes: From `arena`, the games that had finished, as in `ArenaResult.outcomes`.
    """

    outcomes: dict[str, Array] | None = None

    def __init__(self, message: str, agent: str, position: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.agent = agent
        self.position = position

    def __reduce__(self) -> tuple[Any, ...]:
        return AgentError, (str(self), self.agent, self.position)

    def saved(self) -> "AgentError":
        """Write the position to a file, and return the same error with that file's name."""
        if self.position is None:
            return self
        try:
            with tempfile.NamedTemporaryFile("w", prefix="paleogym-position-", suffix=".json", delete=False) as file:
                json.dump(self.position, file)
        except OSError as error:
            return AgentError(f"{self}\nThe position could not be saved: {error}", self.agent, self.position)
        message = f"{self}\nThe position, as JSON for game.from_dict, is saved in {file.name}"
        return AgentError(message, self.agent, self.position)


class Call(NamedTuple):
    """A call into a user's code."""

    agent: str
    method: str  # as it reads in a message
    slot: bytes | None = None  # of the state that it was handed
    starts: bool = False  # whether its timeout is the one for starting

    def __str__(self) -> str:
        return f"{self.method} of the agent {self.agent}"

    def failure(self, game: Game, what: str, details: str) -> AgentError:
        position = None
        if self.slot is not None:
            position = State(game, np.frombuffer(bytearray(self.slot), game.internal.slot_dtype)).to_dict()
        return AgentError(f"the agent {self.agent} {what} in {self.method}\n{details}".rstrip(), self.agent, position)

    def raised(self, game: Game, error: BaseException) -> AgentError:
        frames = error.__traceback__
        while frames is not None and frames.tb_frame.f_code.co_filename.startswith(_OUR_FILES):
            frames = frames.tb_next
        details = "".join(traceback.format_exception(type(error), error, frames))
        return self.failure(game, f"raised {type(error).__name__}", details)


@contextlib.contextmanager
def supervised(call: Call, game: Game, timeout: float | None) -> Iterator[None]:
    """Turn whatever goes wrong in a call into an AgentError. Only a worker process can enforce the timeout."""
    try:
        with activity(call, timeout):
            yield
    except BaseException as error:  # sys.exit() too
        if isinstance(error, KeyboardInterrupt) and not in_worker_process():  # which Ctrl-C does not reach
            raise
        raise call.raised(game, error) from error


@contextlib.contextmanager
def blaming_agents(game: Game) -> Iterator[None]:
    """Turn the death of a worker inside a user's code into an AgentError."""
    try:
        yield
    except WorkerDied as death:
        if not isinstance(death.activity, Call):
            raise ChildProcessError(str(death)) from None
        # In what `faulthandler` wrote, the main thread comes last and its frames are reversed.
        lines = death.stack.rpartition("most recent call first")[2].splitlines()
        frames = takewhile(lambda line: str(_OUR_FOLDER) not in line, (line for line in lines if "  File" in line))
        stack = "\n".join(reversed(list(frames)))
        details = f"Traceback (most recent call last):\n{stack}" if stack else ""
        how = death.how
        if death.overran and death.activity.starts:
            how = f"overran the {death.overran:g} s that the move timeout allows for starting,"
        raise death.activity.failure(game, how, details) from None


class SupervisedAgent(ScriptedAgent):
    """A user's bot, with every call into it supervised."""

    def __init__(self, traits: Traits, game: Game, make: Callable[[], Agent], timeouts: Timeouts = NO_TIMEOUTS) -> None:
        BatchAgent.__init__(self, traits.name, game, 0)
        self.traits = traits
        self.make = make
        self._timeouts = timeouts
        self.forget_instances()

    def run_file(self) -> None:
        """Run the bot's file, if it has one, so that this is no part of any game."""
        if isinstance(self.make, FromFile):
            with supervised(Call(self.name, "loading", starts=True), self.game, self._timeouts.start):
                self.make.member()

    def forget_instances(self) -> None:
        """What instances remember must not depend on which shards this worker has played."""
        self._playing, self._spare, self._games = {}, [], {}

    def _new_instance(self) -> Agent:
        with supervised(Call(self.name, "its constructor", starts=True), self.game, self._timeouts.start):
            return super()._new_instance()

    def _reset(self, agent: Any, seat: int, seed: int) -> None:
        with supervised(Call(self.name, f"reset(game, seat={seat}, seed={seed})"), self.game, self._timeouts.move):
            super()._reset(agent, seat, seed)

    def _ask(self, agent: Agent, seen: State) -> int | str:
        untouched = seen.copy()
        call = Call(self.name, "act(state)", seen.internal.slots.tobytes())
        with supervised(call, self.game, self._timeouts.move):
            answer = agent.act(seen)
        try:
            return self._legal(untouched, answer)
        except IllegalAction as refusal:
            raise call.failure(self.game, "played illegally", str(refusal)) from None

    def _ask_all(self, agents: Sequence[Agent], seen: Sequence[State]) -> list[int | str]:
        rounds = -(-len(agents) // self.traits.concurrency)
        limit = self._timeouts.move
        with supervised(Call(self.name, "act(state)"), self.game, limit and limit * rounds):
            return super()._ask_all(agents, seen)


def load_entrant(agent: Any, game: Game, timeouts: Timeouts = NO_TIMEOUTS) -> BatchAgent:
    """`agents.load`, where a user's file or class that fails is named. The result holds no user's instance."""
    name = os.fspath(agent) if is_python_file(agent) else getattr(agent, "__name__", type(agent).__name__)
    try:
        with activity(Call(name, "loading", starts=True), timeouts.start):
            loaded = paleogym.agents.load(agent, game, 0)
            is_users = isinstance(agent, BatchAgent | AgentSpec) or is_python_file(agent)
            if is_users and not is_our_class(type(loaded)):
                loaded = load_bot(loaded, game, 0)
    except (Exception, SystemExit) as error:
        files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
        if scripted.__file__ not in files:
            raise
        if files[-1] == scripted.__file__:  # refused before any of the user's code went wrong
            raise ValueError(f"cannot load the agent {checks.show(agent)}: {error}") from None
        raise Call(name, "loading").raised(game, error) from error
    if isinstance(loaded, ScriptedAgent):
        return SupervisedAgent(loaded.traits._replace(name=loaded.name), game, loaded.make)
    return loaded


@contextlib.contextmanager
def seeded_globals(key: int) -> Iterator[None]:
    """Seed `random` and `numpy.random` for one game, since that is where simple agents draw from."""
    python_state, numpy_state = random.getstate(), np.random.get_state(legacy=False)
    random.seed(key)
    np.random.seed(key >> 32)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def load_state_kernels(game: Game) -> None:
    """Use each kernel behind `State` once, so that compiling it does not count against an agent's time."""
    state = game.new(0).resample(0, 0)
    game.encode(state.observation(0))
    state.scores()
    state.returns()
    state.legal_actions()
