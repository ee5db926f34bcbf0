"""Agents whose network is a Python function of many observations: a user's, an ONNX model or an SB3 model."""

import itertools
import math
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np

from paleogym.agents.networks.values import win_returns
from paleogym.agents.softmax import sample, softmax_of_legal
from paleogym.core.agent import BatchAgent, Policy
from paleogym.core.batch import Batch
from paleogym.core.bits import write_mask
from paleogym.core.engine import NOBODY, observe_encoded, play
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.jit.intrinsics import clear, each, lowest_bit
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.util import checks

Call = Callable[[Array, Array], Any]

_HUGE = 1e30  # what an infinite logit counts as
_ONLY_ROW = np.zeros(1, np.int64)
# A user's function need not be thread-safe, and a module's mode is changed while it runs.
_calling = threading.RLock()


class PolicyFunction:
    """Calls a function with arrays, or a torch module with tensors. Copies share it, so they follow its training."""

    def __init__(self, policy: Callable[..., Any], origin: Any = None) -> None:
        self.origin = origin  # unpickled first, so that it can import the file that defines the policy
        self.policy = policy

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __call__(self, observations: Array, masks: Array) -> Any:
        with self.ready() as call:
            return call(observations, masks)

    @contextmanager
    def ready(self) -> Iterator[Call]:
        """The function, for several calls in a row: changing a module's mode takes longer than a small batch."""
        torch, policy = sys.modules.get("torch"), self.policy
        with _calling:
            if torch is None or not isinstance(policy, torch.nn.Module):
                yield policy
                return
            first = next(itertools.chain(policy.parameters(), policy.buffers()), None)
            device = "cpu" if first is None else first.device
            training = [part for part in policy.modules() if part.training]
            if training:
                policy.eval()
            try:
                with torch.no_grad():
                    yield lambda *arrays: policy(*(torch.from_numpy(array).to(device) for array in arrays))
            finally:
                for part in training:
                    part.training = True


@kernel
def _write_inputs(
    slots: Array, rows: Array, configs: Array, runs: Array, scale: Array, scratch: Array, out: Array, masks: Array
) -> None:
    for index in range(len(rows)):
        slot = slots[rows[index]]
        observe_encoded(slot, configs[0], slot.player, runs, scale, scratch, out[index])
        write_mask(slot.legal, masks[index])


def inputs_of(game: Game, slots: Array, rows: Array) -> tuple[Array, Array]:
    """The encoded observation and the mask of the seat to move, in each of these rows."""
    observations = np.empty((len(rows), game.encoded_size), np.float32)
    masks, encoding = np.empty((len(rows), game.num_actions), np.bool_), game.internal.encoding
    scratch = np.empty(len(encoding.names), np.uint8)
    _write_inputs(slots, rows, game.internal.configs, encoding.runs, encoding.scale, scratch, observations, masks)
    return observations, masks


@kernel
def _first_unusable(slots: Array, rows: Array, logits: Array) -> int:
    """The first action that is legal and has a logit of NaN, or -1. Infinite logits are made finite."""
    for index in range(len(rows)):
        legal = slots[rows[index]].legal
        for word in range(len(legal)):
            bits = legal[word]
            while bits:
                action = 64 * word + lowest_bit(bits)
                bits &= bits - 1
                if math.isnan(logits[index, action]):
                    return action
                logits[index, action] = min(max(logits[index, action], -_HUGE), _HUGE)
    return -1


@kernel
def _pick_highest(slots: Array, rows: Array, logits: Array, actions: Array) -> None:
    for index, row in enumerate(rows):
        highest = -math.inf
        legal = slots[row].legal
        for word in range(len(legal)):
            for bit in each(legal[word]):
                if logits[index, 64 * word + bit] > highest:
                    actions[row] = 64 * word + bit
                    highest = logits[index, 64 * word + bit]


@kernel
def _pick_by_sampling(slots: Array, rows: Array, logits: Array, streams: Array, actions: Array, odds: Array) -> None:
    for index, row in enumerate(rows):
        clear(odds)
        softmax_of_legal(slots[row].legal, logits[index], 1.0, odds)
        actions[row] = sample(odds, streams[row])


@kernel
def _write_probabilities(slots: Array, rows: Array, logits: Array, probabilities: Array) -> None:
    for index, row in enumerate(rows):
        softmax_of_legal(slots[row].legal, logits[index], 1.0, probabilities[row])


@kernel
def _write_by_seat(slots: Array, rows: Array, mover_first: Array, by_seat: Array) -> None:
    players = by_seat.shape[1]
    for index, row in enumerate(rows):
        for steps in range(players):
            by_seat[row, (slots[row].player + steps) % players] = mover_first[index, steps]


def values_by_seat(slots: Array, rows: Array, mover_first: Array) -> Array:
    """From a policy's values for these rows, to a row for each slot that starts with seat 0."""
    by_seat = np.zeros((len(slots), mover_first.shape[1]))
    _write_by_seat(slots, rows, mover_first, by_seat)
    return by_seat


@kernel
def _play_and_keep(slots: Array, configs: Array, rows: Array, actions: Array, seats: Array) -> int:
    """Play in these rows, and move to the front those in which one of the row's seats is to move again."""
    kept = 0
    for row in rows:
        play(slots[row], configs[0], actions[row])
        if slots[row].player != NOBODY and seats[row] >> slots[row].player & 1:
            rows[kept] = row
            kept += 1
    return kept


class PolicyAgent(BatchAgent):
    """Plays by the logits of a policy that sees only encoded observations and masks."""

    def __init__(self, name: str, game: Game, seed: int | None, function: PolicyFunction, sample: bool = False) -> None:
        super().__init__(name, game, seed)
        self.function = function
        self._sample = sample

    def evaluate(self, call: Call, slots: Array, rows: Array) -> tuple[Array, Array | None]:
        """The checked logits for these rows, and their values if the policy gives any."""
        game, (observations, masks) = self.game, inputs_of(self.game, slots, rows)
        try:
            answer = call(observations, masks)
        except Exception as error:
            error.add_note(f"This came from the policy of the agent {checks.show(self.name)}.")
            raise
        has_values = isinstance(answer, tuple | list) and len(answer) == 2 and getattr(answer[0], "ndim", 2) != 1
        logits = self._floats(answer[0] if has_values else answer, "logits", masks.shape)
        if (action := _first_unusable(slots, rows, logits)) >= 0:
            raise ValueError(f"{self.name} gave a logit of NaN to the legal action {game.action_name(action)!r}")
        if not has_values or answer[1] is None:
            return logits, None
        values = self._floats(answer[1], "values", (len(rows), game.num_players))
        if not np.isfinite(values).all():
            raise ValueError(f"{self.name} gave values that are not finite")
        return logits, values

    def _floats(self, answer: Any, what: str, shape: tuple[int, ...]) -> Array:
        if hasattr(answer, "detach"):  # a tensor, on any device and of any precision
            answer = answer.detach().float().cpu().numpy()
        try:
            array = np.array(answer, np.float32, order="C")
        except (TypeError, ValueError):
            raise ValueError(f"{self.name} must return {what} as an array, not {checks.show(answer)}") from None
        if array.shape != shape:
            raise ValueError(f"{self.name} gave {what} of shape {array.shape}, but {self.game!r} needs {shape}")
        return array

    def choose(self, call: Call, slots: Array, rows: Array, actions: Array) -> None:
        logits, _ = self.evaluate(call, slots, rows)
        if self._sample:
            odds = np.empty(self.game.num_actions)
            _pick_by_sampling(slots, rows, logits, self.streams_for(len(slots)), actions, odds)
        else:
            _pick_highest(slots, rows, logits, actions)

    def _act(self, state: State) -> int:
        action = np.zeros(1, np.int64)
        self.choose(self.function, state.internal.slots, _ONLY_ROW, action)
        return action.item()

    def act_rows(self, batch: Batch, where: Array, actions: Array) -> None:
        if where.any():
            self.choose(self.function, batch.internal.slots, where.nonzero()[0], actions)

    def take_turns(self, batch: Batch, seats: Array) -> int:
        slots, rows = batch.internal.slots, batch.internal.turn_of(seats).nonzero()[0]
        moves, actions = 0, np.zeros(batch.size, np.int64)
        with self.function.ready() as call:
            while len(rows):
                self.choose(call, slots, rows, actions)
                moves += len(rows)
                rows = rows[: _play_and_keep(slots, self.game.internal.configs, rows, actions, seats)]
        return moves

    def policy_rows(self, slots: Array, rows: Array, threads: int) -> Policy:
        probabilities = np.zeros((len(slots), self.game.num_actions))
        if not len(rows):
            return Policy(probabilities, np.zeros((len(slots), self.game.num_players)))
        logits, values = self.evaluate(self.function, slots, rows)
        _write_probabilities(slots, rows, logits, probabilities)
        returns = None if values is None else win_returns(values)
        return Policy(probabilities, None if returns is None else values_by_seat(slots, rows, returns))
