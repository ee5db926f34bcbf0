"""Users' own agents: anything with `act(state)`."""

import copy
import hashlib
import importlib.util
import os
import sys
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from paleogym.core.agent import Agent, BatchAgent, Policy
from paleogym.core.batch import Batch
from paleogym.core.chance import Stream, random_word
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, copy_records
from paleogym.util import checks

USAGE = ("calls", "illegal_replies", "fallbacks")  # what a prompted agent counts
_NETWORK_HINT = ". If it is a network, wrap it with paleogym.agents.from_policy"


@kernel
def _next_seed(streams: Array, row: int) -> int:
    """Below 2**32, so that any library takes it."""
    stream: Stream = streams[row]
    return int(random_word(stream) >> 32)


class Prompted(ABC):
    """The base of `PromptedAgent`: a bot that counts its calls, and may be asked in several games at once."""

    concurrency: int = 1
    transcript: Path | None
    usage: Counter[str]
    endpoint: str | None = None  # for a model behind one: a digest of all that decides its replies

    @abstractmethod
    def begin_episode(self, episode: str | None, recorded: Sequence[tuple[bytes, str]]) -> None: ...


class Traits(NamedTuple):
    """What only an instance can tell of a bot."""

    name: str
    concurrency: int = 1  # how many games may ask it at once
    transcript: Path | None = None
    endpoint: str | None = None


class ScriptedAgent(BatchAgent):
    """Gives each seat of each game in play its own instance of a user's agent, and shows it no secrets."""

    def __init__(self, name: str, game: Game, seed: int | None, make: Callable[[], Agent]) -> None:
        super().__init__(name, game, seed)
        self.make = make
        self._playing: dict[tuple[int, int], Agent] = {}  # by row and seat
        self._games: dict[int, tuple[int, int]] = {}  # by row: the game that `act_batch` last saw there
        self._spare = [make()]  # made now, so that a broken class fails before any game
        if not callable(getattr(self._spare[0], "act", None)):
            raise TypeError(f"{name} is not an agent: it has no method act(state){_NETWORK_HINT}")
        first = self._spare[0]
        self.traits = Traits(name)
        if isinstance(first, Prompted):
            self.traits = Traits(name, first.concurrency, first.transcript, first.endpoint)

    def begin(self, rows: Array, seats: Array, keys: Array) -> None:
        super().begin(rows, seats, keys)
        for row, held in zip(rows.tolist(), seats.tolist(), strict=True):
            self._retire(row)
            for seat in range(self.game.num_players):
                if held >> seat & 1:
                    self._instance(row, seat)

    def _instance(self, row: int, seat: int) -> Agent:
        if (row, seat) not in self._playing:
            agent = self._playing[row, seat] = self._spare.pop() if self._spare else self._new_instance()
            if hasattr(agent, "reset"):
                self._reset(agent, seat, _next_seed(self.streams_for(row + 1), row))
        return self._playing[row, seat]

    # The calls into a user's code, apart so that the arena can watch over them.

    def _new_instance(self) -> Agent:
        return self.make()

    def _reset(self, agent: Any, seat: int, seed: int) -> None:
        agent.reset(self.game, seat, seed)

    def _ask(self, agent: Agent, seen: State) -> int | str:
        return agent.act(seen)

    def _ask_all(self, agents: Sequence[Agent], seen: Sequence[State]) -> list[int | str]:
        threads = ThreadPoolExecutor(self.traits.concurrency)
        try:
            return list(threads.map(lambda agent, state: agent.act(state), agents, seen))
        finally:
            threads.shutdown(cancel_futures=True)

    def prompted_seats(self, rows: int) -> Iterator[tuple[int, int, Prompted]]:
        """The row, seat and instance of each prompted agent in the first rows."""
        for (row, seat), instance in self._playing.items():
            if row < rows and isinstance(instance, Prompted):
                yield row, seat, instance

    def take_usage(self) -> Counter[str]:
        """What prompted instances have counted since the last call. It is empty for any other bot."""
        usage = Counter[str]()
        for instance in (*self._playing.values(), *self._spare):
            if isinstance(instance, Prompted):
                usage.update(instance.usage)
                instance.usage = Counter(dict.fromkeys(USAGE, 0))
        return usage

    def _redrawn(self, state: State, row: int) -> State:
        seen = state.resample(state.player, _next_seed(self.streams_for(row + 1), row))
        # Whatever the real state's flags, the agent's copy plays chance and forced moves after this one.
        return State(self.game, seen.internal.slots)

    def _act(self, state: State, row: int = 0) -> int:
        agent = self._instance(row, state.player)
        return self._legal(state, self._ask(agent, self._redrawn(state, row)))

    def _legal(self, state: State, answer: Any) -> int:
        action = state.internal.action(answer)
        if not state.internal.allows(action):
            raise state.internal.refusal(action, f" by {self.name}")
        return action

    def act_batch(self, batch: Batch, where: Any = None) -> Array:
        self._follow_restarts(batch)
        return super().act_batch(batch, where)

    def _follow_restarts(self, batch: Batch) -> None:
        """Nobody says when a batch restarts a row, but it shows in which game the row holds."""
        self._check_batch(batch)
        for row, game in enumerate(batch.internal.lanes[["key", "dealt"]].tolist()):
            if self._games.setdefault(row, game) != game:
                self._games[row] = game
                self._retire(row)

    def _retire(self, row: int) -> None:
        for seat in range(self.game.num_players):
            if (row, seat) in self._playing:
                self._spare.append(self._playing.pop((row, seat)))

    def act_rows(self, batch: Batch, where: Array, actions: Array) -> None:
        states = {row: batch.get(row) for row in where.nonzero()[0].tolist()}
        if self.traits.concurrency == 1:
            actions[where] = [self._act(state, row) for row, state in states.items()]
            return
        agents = [self._instance(row, state.player) for row, state in states.items()]
        answers = self._ask_all(agents, [self._redrawn(state, row) for row, state in states.items()])
        actions[where] = [self._legal(state, answer) for state, answer in zip(states.values(), answers, strict=True)]

    def policy_batch(self, batch: Batch) -> Policy | None:
        self._follow_restarts(batch)
        return super().policy_batch(batch)

    def policy_rows(self, slots: Array, rows: Array, threads: int) -> Policy | None:
        probabilities = np.zeros((len(slots), self.game.num_actions))
        values = np.zeros((len(slots), self.game.num_players))
        has_values = True
        for row in rows.tolist():
            state = State(self.game, copy_records(slots[row : row + 1]))
            agent = self._instance(row, state.player)
            policy = agent.policy(self._redrawn(state, row)) if hasattr(agent, "policy") else None
            if policy is None:
                return None
            probabilities[row] = self._sized(policy.probabilities, "probabilities", self.game.num_actions)
            if policy.values is None:
                has_values = False
            else:
                values[row] = self._sized(policy.values, "values", self.game.num_players)
        return Policy(probabilities, values if has_values else None)

    def _sized(self, given: Any, what: str, size: int) -> Any:
        if np.shape(given) != (size,):
            raise ValueError(f"the policy of {self.name} must have {size} {what}, not {checks.show(given)}")
        return given


def is_python_file(agent: Any) -> bool:
    """Whether an agent is given as `file.py:NAME`."""
    return isinstance(agent, str | os.PathLike) and os.fspath(agent).rpartition(":")[0].lower().endswith(".py")


def maker_of(bot: Any) -> Callable[[], Agent]:
    """What makes instances of a class, an object or `file.py:NAME`. None of the bot's code runs yet."""
    if is_python_file(bot):
        return FromFile.named(bot)
    return bot if isinstance(bot, type) else Copies(bot)


class Copies:
    """Makes deep copies of an object."""

    def __init__(self, original: Agent) -> None:
        self._original = original

    def __call__(self) -> Agent:
        try:
            return copy.deepcopy(self._original)
        except Exception as error:
            raise ValueError(
                f"each seat needs its own {type(self._original).__name__}, but this one cannot be copied "
                f"({error}): give its class instead, or define __deepcopy__"
            ) from error


class FromFile:
    """Makes instances of a class, or copies of an object, in a Python file. It pickles as the file's path."""

    @classmethod
    def named(cls, given: str | os.PathLike[str]) -> Self:
        """From `file.py:NAME`."""
        file, _, class_name = os.fspath(given).strip().rpartition(":")
        return cls(Path(file).expanduser(), class_name)

    def __init__(self, path: Path, class_name: str) -> None:
        if not path.is_file():
            raise ValueError(f"there is no agent file {checks.show(str(path))}")
        self._path, self._class_name = path.resolve(), class_name
        # Each content of the file is a module of its own, so that an edit takes effect in a notebook too.
        self._name = f"paleogym_agent_{hashlib.sha256(bytes(self._path) + self._path.read_bytes()).hexdigest()[:16]}"
        self._find_neighbours()

    def __getstate__(self) -> tuple[dict[str, Any], bool]:
        return vars(self), self._name in sys.modules

    def __setstate__(self, state: tuple[dict[str, Any], bool]) -> None:
        members, has_run = state
        vars(self).update(members)
        if has_run:
            self._module()  # the class's instances, which are unpickled next, look for it

    def _find_neighbours(self) -> None:
        """As for a script, the modules beside the file can be imported."""
        if str(self._path.parent) not in sys.path:
            sys.path.append(str(self._path.parent))

    def __call__(self) -> Agent:
        found = self.member()
        return found() if isinstance(found, type) else Copies(found)()

    def member(self) -> Any:
        members = vars(self._module())
        if self._class_name not in members:
            hint = checks.suggestion(self._class_name, members)
            raise ValueError(f"{self._path} has no class or agent {checks.show(self._class_name)}{hint}")
        return members[self._class_name]

    def _module(self) -> Any:
        """Run the file, once."""
        name = self._name
        if name not in sys.modules:
            spec = importlib.util.spec_from_file_location(name, self._path)
            assert spec is not None
            self._find_neighbours()
            sys.modules[name] = importlib.util.module_from_spec(spec)
            try:
                # Not the loader's bytecode cache, which misses an edit within the same second.
                code = SourceFileLoader(name, str(self._path)).source_to_code(self._path.read_bytes(), str(self._path))
                exec(code, vars(sys.modules[name]))
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]
