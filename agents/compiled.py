"""Agents whose choice is a kernel, so that they play many moves without returning to Python."""

import copy
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from paleogym.agents.guides import Guide, no_opinion
from paleogym.agents.judges import Judge
from paleogym.agents.networks.values import returns_from_chances
from paleogym.core.agent import BatchAgent, Policy
from paleogym.core.batch import Batch
from paleogym.core.chance import Stream
from paleogym.core.contract import Config
from paleogym.core.engine import NOBODY, Slot, play, random_action
from paleogym.core.game import Game
from paleogym.core.rows import mask_rows
from paleogym.core.state import State
from paleogym.jit.kernels import Hook, kernel
from paleogym.jit.structs import Array
from paleogym.jit.vectors import aligned
from paleogym.util.threads import share_rows

# (params, slot, config, stream) -> a legal action. A params is an agent's data; its type selects the kernel.
choose = Hook("choose", 0)
# (params, slot, config, stream, probabilities, values) writes a `Policy` into arrays of zeros.
assess = Hook("assess", 0)


@kernel
def _choose_rows(params: Any, slots: Array, configs: Array, streams: Array, where: Array, out: Array) -> None:
    for row in range(len(slots)):
        if where[row]:
            out[row] = choose(params, slots[row], configs[0], streams[row])


@kernel
def _take_turns(params: Any, slots: Array, configs: Array, streams: Array, seats: Array) -> int:
    moves = 0
    for row in range(len(slots)):
        slot = slots[row]
        while slot.player != NOBODY and seats[row] >> slot.player & 1:
            play(slot, configs[0], choose(params, slot, configs[0], streams[row]))
            moves += 1
    return moves


@kernel
def _assess_rows(params: Any, slots: Array, configs: Array, streams: Array, rows: Array, out: Any) -> None:
    probabilities, values = out
    for row in rows:
        assess(params, slots[row], configs[0], streams[row], probabilities[row], values[row])


def _arrays_in(params: Any) -> Iterator[Array]:
    if isinstance(params, tuple):
        for part in params:
            yield from _arrays_in(part)
    elif isinstance(params, np.ndarray):
        yield params


class CompiledAgent(BatchAgent):
    """Its params may hold working memory, so one instance serves one thread. `copy.deepcopy` makes another."""

    def __init__(self, name: str, game: Game, seed: int | None, params: Any) -> None:
        super().__init__(name, game, seed)
        self.params = params
        self._connect()

    @abstractmethod
    def _connect(self) -> None:
        """Implement `choose`, and any other hook that the kernels call, for this params."""

    def guide(self) -> Guide:
        """How it steers a search. The kernels receive its params."""
        raise ValueError(f"{self.name} cannot guide a search")

    def judge(self) -> Judge | None:
        """Its network for playouts, if it has one that is quick and steady enough."""
        return None

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Its arrays start on cache lines, as fast kernels need. NumPy's own copies do not."""
        state: Any = self.__getstate__()
        for array in _arrays_in(state["params"]):
            memo.setdefault(id(array), aligned(array))
        twin = object.__new__(type(self))
        memo[id(self)] = twin
        twin.__setstate__(copy.deepcopy(state, memo))
        return twin

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._connect()  # a new process has no hooks yet

    def _act(self, state: State) -> int:
        return self.act_slots(state.internal.slots).item()

    def act_slots(self, slots: Array) -> Array:
        """An action for each of these games, which are all in play."""
        actions = np.empty(len(slots), np.int64)
        everywhere = np.ones(len(slots), np.bool_)
        _choose_rows(self.params, slots, self.game.internal.configs, self.streams_for(len(slots)), everywhere, actions)
        return actions

    def act_rows(self, batch: Batch, where: Array, actions: Array) -> None:
        _choose_rows(
            self.params, batch.internal.slots, self.game.internal.configs, self.streams_for(batch.size), where, actions
        )

    def take_turns(self, batch: Batch, seats: Array) -> int:
        return _take_turns(
            self.params, batch.internal.slots, self.game.internal.configs, self.streams_for(batch.size), seats
        )


class CompiledPolicyAgent(CompiledAgent):
    """A compiled agent with probabilities and values. Its `_connect` implements `assess` too."""

    assesses_chances = False  # its kernel writes each seat's share of the win, in place of its return

    def policy_rows(self, slots: Array, rows: Array, threads: int) -> Policy:
        game = self.game
        streams = self.streams_for(len(slots))[: len(slots)].copy()
        out = np.zeros((len(slots), game.num_actions)), np.zeros((len(slots), game.num_players))
        agents = [self, *(copy.deepcopy(self) for _ in range(threads - 1))]

        def assess_part(part: slice) -> None:
            _assess_rows(agents.pop().params, slots, game.internal.configs, streams, rows[part], out)

        share_rows(assess_part, len(rows), threads)
        probabilities, values = out
        return Policy(probabilities, returns_from_chances(game, values) if self.assesses_chances else values)


@kernel(inline=True)
def _choose_at_random(params: Array, slot: Slot, config: Config, stream: Stream) -> int:
    return random_action(slot, stream)


class RandomAgent(CompiledAgent):
    """Every legal action is equally likely."""

    def __init__(self, game: Game, seed: int | None) -> None:
        super().__init__("random", game, seed, np.zeros(1, [("plays_at_random", np.int8)]))

    def _connect(self) -> None:
        choose.implement(self.params, _choose_at_random)

    def guide(self) -> Guide:
        return Guide(no_opinion, no_opinion, rollout=_choose_at_random, prior_weight=0.0)

    def policy_rows(self, slots: Array, rows: Array, threads: int) -> Policy:
        masks = np.empty((len(slots), self.game.num_actions), np.bool_)
        mask_rows(slots, masks)
        return Policy(masks / masks.sum(axis=1, keepdims=True).clip(min=1), None)
