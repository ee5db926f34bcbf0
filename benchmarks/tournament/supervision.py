"""Running a user's agent so that a failure names it and can be reproduced."""

import contextlib
import json
import random
import tempfile
import traceback
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

import paleogym.agents
from paleogym.agents import scripted
from paleogym.agents.scripted import ScriptedAgent
from paleogym.core.agent import Agent, BatchAgent
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.util import checks
from paleogym.util.errors import IllegalAction

# The frames that lead up to a user's code.
_OUR_FILES = (__file__, contextlib.__file__, paleogym.agents.__file__, scripted.__file__, "<frozen importlib")


class AgentError(ValueError):
    """A user's agent stopped the run. If it was to move, `position` is what it saw, for `Game.from_dict`."""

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
        with tempfile.NamedTemporaryFile("w", prefix="paleogym-position-", suffix=".json", delete=False) as file:
            json.dump(self.position, file)
        message = f"{self}\nThe position, as JSON for game.from_dict, is saved in {file.name}"
        return AgentError(message, self.agent, self.position)


class Call(NamedTuple):
    """A call into a user's code."""

    agent: str
    method: str  # as it reads in a message
    slot: bytes | None = None  # of the state that it was handed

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


class Watch:
    """Told of each call into a user's code. A worker process has one that can end the call."""

    def start(self, call: Call, timed: bool) -> None:
        pass

    def finish(self) -> None:
        pass


class SupervisedAgent(ScriptedAgent):
    """Turns whatever goes wrong in a user's agent into an AgentError."""

    def __init__(self, original: ScriptedAgent, watch: Watch) -> None:
        BatchAgent.__init__(self, original.name, original.game, 0)
        self._make = original._make
        self._watch = watch
        self.forget_instances()

    def forget_instances(self) -> None:
        """What instances remember must not depend on which shards this worker has played."""
        self._playing, self._spare, self._games = {}, [], {}

    @contextlib.contextmanager
    def _calling(self, call: Call, timed: bool = True) -> Iterator[None]:
        self._watch.start(call, timed)
        try:
            yield
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # sys.exit() too
            raise call.raised(self.game, error) from error
        finally:
            self._watch.finish()

    def _new_instance(self) -> Agent:
        with self._calling(Call(self.name, "its constructor"), timed=False):
            return super()._new_instance()

    def _reset(self, agent: Any, seat: int, seed: int) -> None:
        with self._calling(Call(self.name, f"reset(game, seat={seat}, seed={seed})")):
            super()._reset(agent, seat, seed)

    def _ask(self, agent: Agent, seen: State) -> int | str:
        untouched = seen.copy()
        call = Call(self.name, "act(state)", seen.internal.slots.tobytes())
        with self._calling(call):
            answer = agent.act(seen)
        try:
            return self._legal(untouched, answer)
        except IllegalAction as refusal:
            raise call.failure(self.game, "played illegally", str(refusal)) from None


def load_entrant(agent: Any, game: Game) -> BatchAgent:
    """`agents.load`, where a user's file or class that fails is named. The result holds no user's instance."""
    try:
        loaded = paleogym.agents.load(agent, game, 0)
    except (Exception, SystemExit) as error:
        files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
        if scripted.__file__ not in files:
            raise
        if files[-1] == scripted.__file__:  # refused before any of the user's code went wrong
            raise ValueError(f"cannot load the agent {checks.show(agent)}: {error}") from None
        name = agent if isinstance(agent, str) else getattr(agent, "__name__", type(agent).__name__)
        raise Call(name, "loading").raised(game, error) from error
    return SupervisedAgent(loaded, Watch()) if isinstance(loaded, ScriptedAgent) else loaded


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
