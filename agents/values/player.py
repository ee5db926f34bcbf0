"""The agent of a `qlambda` run: it plays the action whose afterstate has the highest utility."""

from collections.abc import Mapping
from typing import NamedTuple

from paleogym.agents.compiled import CompiledAgent, choose
from paleogym.agents.networks.checkpoints import Checkpoint, checked_tensors
from paleogym.agents.values import afterstates, network
from paleogym.agents.values.afterstates import Decision
from paleogym.agents.values.network import Sums, Weights
from paleogym.core.agent import Policy
from paleogym.core.chance import Stream
from paleogym.core.contract import Config
from paleogym.core.engine import Slot
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.util import checks

NETWORK = "value"


class Player(NamedTuple):
    """A network, and the memory to run it."""

    decision: Decision
    weights: Weights
    sums: Sums


def new_player(game: Game, tensors: Mapping[str, Array], margin_weight: float) -> Player:
    """From tensors that have the shapes of `network.shapes_of`."""
    weights = network.new_weights(game, tensors)
    decision = afterstates.new_decision(game, tensors["spread"].item(), margin_weight)
    return Player(decision, weights, network.new_sums(weights, game.num_players))


def margin_weight_of(checkpoint: Checkpoint) -> float:
    """The setting of that name, with which the network was trained."""
    stored = checkpoint.header["training"].get("margin_weight")
    return checks.number(stored, f"margin_weight in {checkpoint.path}", 0, 100)


def player_of(checkpoint: Checkpoint, game: Game) -> Player:
    """The network in a checkpoint."""
    return new_player(game, checked_tensors(checkpoint, network.shapes_of(game)), margin_weight_of(checkpoint))


@kernel
def weigh_actions(player: Player, slot: Slot, config: Config, stream: Stream) -> int:
    """Fill in the decision's values and utilities, and return the rank of the best action."""
    count = afterstates.imagine(player.decision, slot, config, stream)
    afterstates.value_actions(player.decision, player.weights, player.sums, config, count)
    return afterstates.best_rank(player.decision, count)


@kernel
def _choose_greedily(player: Player, slot: Slot, config: Config, stream: Stream) -> int:
    network.reset(player.weights, player.sums, slot.player)
    return int(player.decision.actions[weigh_actions(player, slot, config, stream)])


class ValueAgent(CompiledAgent):
    """Its params are a `Player`."""

    def _connect(self) -> None:
        choose.implement(self.params, _choose_greedily)

    def _policy(self, state: State) -> Policy:
        streams = self.streams_for(1)
        key = streams["state"][0]
        self._act(state)
        streams["state"][0] = key  # so that `act` then imagines the same secrets
        return afterstates.policy_of(self.params.decision, state)


def load_player(name: str, game: Game, seed: int | None, checkpoint: Checkpoint) -> ValueAgent:
    """The agent of a checkpoint."""
    return ValueAgent(name, game, seed, player_of(checkpoint, game))
