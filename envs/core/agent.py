"""What the environments and the arena ask of an agent."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Protocol

import numpy as np

from paleogym.core.batch import Batch
from paleogym.core.chance import Stream, branch, branches
from paleogym.core.game import Game
from paleogym.core.rows import write_win_returns
from paleogym.core.state import State
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.util import checks

_ONLY_ROW = np.zeros(1, np.int64)


@kernel
def _start_streams(streams: Array, rows: Array, keys: Array, seed: np.uint64) -> None:
    for index, row in enumerate(rows):
        streams[row].state = branch(keys[index] ^ seed, 0)


class Agent(Protocol):
    """All that a user's agent needs. It may also have `reset(game, seat, seed)`, called before each game."""

    def act(self, state: State) -> int | str:
        """The id or name of a legal action. The state is a copy in which all that the seat cannot know is redrawn."""


class Policy(NamedTuple):
    """What an agent thinks of a position. From `policy_batch`, each array has a row for each game.

    Attributes:
        probabilities: One for every action id, which is 0 for an illegal action.
        values: Each seat's expected return with `reward="win"`, or None from an agent that does not estimate it.
    """

    probabilities: Array
    values: Array | None


class BatchAgent(ABC):
    """An agent that can play many games at once. `paleogym.agents.load` returns one.

    Each row of a batch has a random stream of its own, so a game does not depend on the batch's size.
    """

    played_by: str | None = None  # the agent that stands in for the named one, if any does

    def __init__(self, name: str, game: Game, seed: int | None) -> None:
        self.name = name
        self.game = game
        self._seed = checks.seed(seed)
        self._streams = np.zeros(0, Stream.dtype)

    @abstractmethod
    def _act(self, state: State) -> int:
        """The action for a state in which a seat is to move, using the stream of row 0."""

    @abstractmethod
    def act_rows(self, batch: Batch, where: Array, actions: Array) -> None:
        """Write an action for each chosen row. Those games are in play, and `batch.latest` shows them."""

    def policy_rows(self, slots: Array, rows: Array, threads: int) -> Policy | None:
        """A policy with a row for each slot. `rows` are those with a seat to move; no other has a probability.

        A search or a network uses copies of the streams, so that acting then imagines the same secrets.
        """
        return None

    def act(self, state: State) -> int:
        """The id of a legal action for the seat to move."""
        self._check(state)
        return self._act(state)

    def policy(self, state: State) -> Policy | None:
        """The agent's probabilities and values, or None from an agent without any, such as a heuristic."""
        self._check(state)
        policy = self.policy_rows(state.internal.slots, _ONLY_ROW, 1)
        if policy is None:
            return None
        return Policy(policy.probabilities[0], None if policy.values is None else policy.values[0])

    def policy_batch(self, batch: Batch) -> Policy | None:
        """`policy` for every row: probabilities (N, actions) and values (N, players), from seat 0.

        A finished game has no probabilities above 0, and its values are its returns.
        """
        self._check_batch(batch)
        slots = batch.internal.slots
        playing = slots["player"] >= 0
        policy = self.policy_rows(slots, playing.nonzero()[0], batch.internal.threads)
        if policy is not None and policy.values is not None and not playing.all():
            write_win_returns(slots, self.game.internal.configs, ~playing, policy.values)
        return policy

    def act_batch(self, batch: Batch, where: Any = None) -> Array:
        """An action for each row, or for those in `where`. Other rows and finished games get `wait`."""
        self._check_batch(batch)
        actions = np.full(batch.size, self.game.internal.wait, np.int64)
        self.act_rows(batch, batch.internal.where(where) & (batch.internal.slots["player"] >= 0), actions)
        return actions

    def _check_batch(self, batch: Batch) -> None:
        if not isinstance(batch, Batch):
            raise ValueError(f"this takes a Batch, such as that of game.batch(), not {checks.show(batch)}")
        self.game.internal.check_same(batch.game, "the batch")

    def _check(self, state: State) -> None:
        if not isinstance(state, State):
            raise ValueError(f"an agent takes a State, such as an environment's game_state, not {checks.show(state)}")
        self.game.internal.check_same(state.game, "the state")
        if state.player < 0:
            raise ValueError(f"{self.name} cannot act: {'chance is next' if state.is_chance else 'the game is over'}")

    def reseed(self, seed: int | None) -> None:
        """Start the agent's randomness again from this seed."""
        self._seed = checks.seed(seed)
        self._streams = np.zeros(0, Stream.dtype)

    def streams_for(self, size: int) -> Array:
        known = len(self._streams)
        if size > known:
            fresh = branches(self._seed, ~np.arange(known, size) - 2).view(Stream.dtype)
            self._streams = np.concatenate([self._streams, fresh])
        return self._streams

    def begin(self, rows: Array, seats: Array, keys: Array) -> None:
        """New games start in these rows. For each: the agent's seats as bits, and a key for its randomness."""
        _start_streams(self.streams_for(max(rows.tolist(), default=0) + 1), rows, keys, np.uint64(self._seed))

    def take_turns(self, batch: Batch, seats: Array) -> int:
        """Play on in every row for as long as its player is in that row's set of seats; count the moves."""
        moves = 0
        actions = np.zeros(batch.size, np.int64)
        while (where := batch.internal.turn_of(seats)).any():
            batch.internal.show(where)
            self.act_rows(batch, where, actions)
            batch.internal.play(actions, where)
            moves += int(where.sum())
        return moves

    def __repr__(self) -> str:
        return f"<agent {self.name!r} for {self.game.name}>"
