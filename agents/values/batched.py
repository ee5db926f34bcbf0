"""Afterstates valued by a user's network, which is called on those of many games at once.

It has the signature of `from_policy`, and is given each afterstate's observation, with a mask of the one action that
led there. Its values are each seat's points to come, and that action's logit is added to the mover's.
"""

from typing import Any

import numpy as np

from paleogym.agents.networks.policies import PolicyFunction
from paleogym.agents.values import afterstates
from paleogym.agents.values.afterstates import Decision
from paleogym.agents.values.network import GAINS, SHARPNESS
from paleogym.core import contract
from paleogym.core.agent import BatchAgent, Policy
from paleogym.core.batch import Batch
from paleogym.core.chance import Stream
from paleogym.core.contract import Config
from paleogym.core.engine import Slot
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array


@kernel
def _write_afterstates(
    decision: Decision,
    slots: Array,
    rows: Array,
    configs: Array,
    streams: Array,
    runs: Array,
    scale: Array,
    observations: Array,
    masks: Array,
) -> None:
    index = 0
    for row in rows:
        for rank in range(afterstates.imagine(decision, slots[row], configs[0], streams[row])):
            if afterstates.try_action(decision, configs[0], decision.actions[rank]):
                contract.encode(configs[0], runs, scale, decision.observation, observations[index])
            masks[index, decision.actions[rank]] = True
            index += 1


@kernel
def value_actions(decision: Decision, slot: Slot, config: Config, stream: Stream, outputs: Array) -> int:
    """Fill `values` from the outputs that begin with this game's. Returns the number of its actions."""
    count, scores = afterstates.imagine(decision, slot, config, stream), decision.context[len(decision.context) // 2 :]
    for rank in range(count):
        if afterstates.try_action(decision, config, decision.actions[rank]):
            afterstates.write_estimate(outputs[rank], scores, decision.spread, decision.values[rank])
        else:
            afterstates.write_result(decision.slots[1], config, slot.player, decision.spread, decision.values[rank])
    return count


@kernel
def _choose(
    decision: Decision, slots: Array, rows: Array, configs: Array, streams: Array, outputs: Array, actions: Array
) -> None:
    index = 0
    for row in rows:
        count = value_actions(decision, slots[row], configs[0], streams[row], outputs[index:])
        actions[row] = decision.actions[afterstates.best_rank(decision, count)]
        index += count


def _floats(answer: Any) -> Array:
    return np.asarray(answer.float().cpu() if hasattr(answer, "detach") else answer, np.float32)


class BatchedValueAgent(BatchAgent):
    """The agent of a `qlambda` run that trained a user's network."""

    def __init__(
        self, name: str, game: Game, seed: int | None, function: PolicyFunction, decision: Decision, sharpness: float
    ) -> None:
        super().__init__(name, game, seed)
        self.function, self.decision, self.sharpness = function, decision, sharpness

    def outputs(self, slots: Array, rows: Array, streams: Array) -> Array:
        """The outputs for every legal action of these rows, in the worlds that their streams will imagine next."""
        game, encoding = self.game, self.game.internal.encoding
        count = int(np.unpackbits(slots["legal"][rows].view(np.uint8)).sum())
        observations = np.zeros((count, game.encoded_size), np.float32)
        masks = np.zeros((count, game.num_actions), np.bool_)
        configs, runs, scale = game.internal.configs, encoding.runs, encoding.scale
        _write_afterstates(self.decision, slots, rows, configs, streams.copy(), runs, scale, observations, masks)
        logits, values = map(_floats, self.function(observations, masks))
        outputs = np.zeros((count, GAINS + game.num_players), np.float32)
        outputs[:, SHARPNESS], outputs[:, GAINS:] = self.sharpness, values
        outputs[:, GAINS] += logits[masks]
        if not np.isfinite(outputs).all():
            raise ValueError(f"{self.name} gave values that are not finite")
        return outputs

    def _choose(self, slots: Array, rows: Array, streams: Array, actions: Array) -> None:
        outputs = self.outputs(slots, rows, streams)
        _choose(self.decision, slots, rows, self.game.internal.configs, streams, outputs, actions)

    def _act(self, state: State) -> int:
        action = np.zeros(1, np.int64)
        self._choose(state.internal.slots, np.zeros(1, np.int64), self.streams_for(1), action)
        return action.item()

    def act_rows(self, batch: Batch, where: Array, actions: Array) -> None:
        if where.any():
            self._choose(batch.internal.slots, np.flatnonzero(where), self.streams_for(batch.size), actions)

    def _policy(self, state: State) -> Policy:
        row, action = np.zeros((2, 1), np.int64)
        self._choose(state.internal.slots, row, self.streams_for(1).copy(), action)
        return afterstates.policy_of(self.decision, state)
