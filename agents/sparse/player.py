"""The agent of an `mmd` run: it plays the action with the highest logit, or samples one if its run mixes."""

from typing import Any, NamedTuple

import numpy as np

from paleogym.agents.compiled import CompiledAgent, choose
from paleogym.agents.networks.afterstates import Evaluator
from paleogym.agents.networks.checkpoints import Checkpoint, checked_tensors
from paleogym.agents.networks.policies import gumbel_noise
from paleogym.agents.networks.values import returns_from_chances
from paleogym.agents.sparse import advice
from paleogym.agents.sparse.advice import advise
from paleogym.agents.sparse.layout import Layout
from paleogym.agents.sparse.network import Network, evaluate, list_legal, new_network
from paleogym.core.agent import Policy
from paleogym.core.chance import Stream
from paleogym.core.contract import Config
from paleogym.core.engine import Slot
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.jit.kernels import kernel
from paleogym.jit.vectors import aligned

NETWORK = "sparse"


class Player(NamedTuple):
    """A network, and any advisor whose logits it corrects."""

    network: Network
    advisor: Any


class MixingPlayer(Player):
    """The same, with a type that picks the kernel that samples."""


@kernel
def weigh_actions(player: Player, slot: Slot, config: Config, stream: Stream, with_values: bool) -> int:
    """Like `evaluate`, with the advisor's priors added to the logits."""
    network = player.network
    advise(player.advisor, slot, config, stream, network.listed[: list_legal(network, slot)], network.advice)
    count = evaluate(network, slot, config, with_values)
    for rank in range(count):
        network.results[rank] += network.advice.priors[rank]
    return count


@kernel
def choose_greedily(player: Player, slot: Slot, config: Config, stream: Stream) -> int:
    """The action with the highest logit."""
    best = 0
    for rank in range(weigh_actions(player, slot, config, stream, False)):
        if player.network.results[rank] > player.network.results[best]:
            best = rank
    return int(player.network.listed[best])


@kernel
def _choose_by_sampling(player: Player, slot: Slot, config: Config, stream: Stream) -> int:
    logits = player.network.results
    best = 0
    for rank in range(weigh_actions(player, slot, config, stream, False)):
        logits[rank] += gumbel_noise(stream)
        if logits[rank] > logits[best]:
            best = rank
    return int(player.network.listed[best])


@kernel
def _weigh_one(player: Player, slots: Any, configs: Any, streams: Any) -> int:
    return weigh_actions(player, slots[0], configs[0], streams[0], True)


def _softmax(logits: Any) -> Any:
    odds = np.exp(logits.astype(np.float64) - logits.max())
    return odds / odds.sum()


class SparseAgent(CompiledAgent):
    """Its params are a `Player`."""

    @property
    def is_advised(self) -> bool:
        """Whether it corrects an advisor, whose chances of winning it then reports as its own."""
        return isinstance(self.params.advisor, Evaluator)

    def _connect(self) -> None:
        advice.connect(self.params.advisor, self.game)
        choose.implement(self.params, _choose_by_sampling if isinstance(self.params, MixingPlayer) else choose_greedily)

    def _policy(self, state: State) -> Policy:
        network, players = self.params.network, self.game.num_players
        streams = self.streams_for(1).copy()  # so that `act` then imagines the same secrets
        count = _weigh_one(self.params, state.internal.slots, self.game.internal.configs, streams)
        probabilities = np.zeros(self.game.num_actions)
        probabilities[network.listed[:count]] = _softmax(network.results[:count])
        if self.is_advised:
            chances = network.advice.standing[0]["chances"][:players].astype(np.float64)
        else:
            chances = np.roll(_softmax(network.results[count + players : count + 2 * players]), state.player)
        return Policy(probabilities, returns_from_chances(self.game, chances))


def load_player(name: str, game: Game, seed: int | None, checkpoint: Checkpoint) -> SparseAgent:
    """The agent of a checkpoint."""
    advisor = advice.advisor_of(advice.embedded_advisor(checkpoint), game)
    layout = Layout(game, advice.contrast_size(advisor))
    tensors = checked_tensors(checkpoint, {"weights": (layout.weights,), "reference": (game.encoded_size,)})
    weights, memory = aligned(tensors["weights"]), advice.new_advice(game, advisor)
    network = new_network(game, layout, weights, tensors["reference"], memory)
    kind = MixingPlayer if checkpoint.mixes else Player
    return SparseAgent(name, game, seed, kind(network, advisor))
