"""The agent of the built-in network: it plays the action with the highest logit, or samples one if its run mixes."""

from typing import Any, NamedTuple

from paleogym.agents.compiled import CompiledPolicyAgent, assess, choose
from paleogym.agents.guides import Guide, returns_from_logits
from paleogym.agents.judges import Judge
from paleogym.agents.networks import afterstates
from paleogym.agents.networks.afterstates import Evaluator
from paleogym.agents.networks.checkpoints import Checkpoint, checked_tensors
from paleogym.agents.softmax import sample, softmax, softmax_of_legal
from paleogym.agents.sparse import advice
from paleogym.agents.sparse.advice import advise
from paleogym.agents.sparse.layout import Layout
from paleogym.agents.sparse.network import Network, evaluate, list_legal, new_network
from paleogym.core.chance import Stream, branch
from paleogym.core.contract import Config
from paleogym.core.engine import Slot
from paleogym.core.game import Game
from paleogym.jit.intrinsics import scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.jit.vectors import aligned

NETWORK = "sparse"
STREAM = Stream.dtype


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
    probabilities = player.network.results[: weigh_actions(player, slot, config, stream, False)]
    softmax(probabilities, probabilities)
    return int(player.network.listed[sample(probabilities, stream)])


@kernel(inline=True)
def _write_probabilities(player: Player, slot: Slot, config: Config, stream: Stream, probabilities: Array) -> int:
    network = player.network
    count = weigh_actions(player, slot, config, stream, True)
    for rank in range(count):
        probabilities[network.listed[rank]] = network.results[rank]
    softmax_of_legal(slot.legal, probabilities, 1.0, probabilities)
    return count


@kernel
def _assess_alone(
    player: Player, slot: Slot, config: Config, stream: Stream, probabilities: Array, chances: Array
) -> None:
    players = config.players
    first = _write_probabilities(player, slot, config, stream, probabilities) + players
    for steps in range(players):
        chances[(slot.player + steps) % players] = player.network.results[first + steps]
    softmax(chances, chances)


@kernel
def _assess_advised(
    player: Player, slot: Slot, config: Config, stream: Stream, probabilities: Array, chances: Array
) -> None:
    _write_probabilities(player, slot, config, stream, probabilities)
    for seat in range(config.players):
        chances[seat] = player.network.advice.standing[0].chances[seat]


@kernel
def _priors(player: Player, slot: Slot, config: Config, logits: Array) -> None:
    stream = scratch(STREAM)  # for the secrets that an advisor imagines, so that the world's dice stay as they are
    stream.state = branch(slot.dice.state, 0)
    for rank in range(weigh_actions(player, slot, config, stream, False)):
        logits[player.network.listed[rank]] = player.network.results[rank]


@kernel
def _own_values(player: Player, slot: Slot, config: Config, values: Array) -> None:
    first = evaluate(player.network, slot, config, True) + config.players
    for place in range(config.players):
        values[(slot.player + place) % config.players] = player.network.results[first + place]
    returns_from_logits(values, config)


@kernel(inline=True)
def _advisors_values(player: Player, slot: Slot, config: Config, values: Array) -> None:
    afterstates.leaf_values(player.advisor, slot, config, values)


@kernel(inline=True)
def _heuristic_move(player: Player, slot: Slot, config: Config, stream: Stream) -> int:
    return afterstates.heuristic_move(player.advisor, slot, config, stream)


class SparseAgent(CompiledPolicyAgent):
    """Its params are a `Player`."""

    assesses_chances = True

    @property
    def is_advised(self) -> bool:
        """Whether it corrects an advisor, whose chances of winning it then reports as its own."""
        return isinstance(self.params.advisor, Evaluator)

    def _connect(self) -> None:
        advice.connect(self.params.advisor, self.game)
        choose.implement(self.params, _choose_by_sampling if isinstance(self.params, MixingPlayer) else choose_greedily)
        assess.implement(self.params, _assess_advised if self.is_advised else _assess_alone)

    def guide(self) -> Guide:
        """With an advisor, as in `champion:200`: its own priors, the heuristic's rollouts and the advisor's values."""
        if not self.is_advised:
            return Guide(_priors, _own_values)
        return afterstates.guide_for(self.game)._replace(
            priors=_priors,
            values=_advisors_values,
            rollout=_heuristic_move,
            expand_after=1,  # its priors play far better than the rollouts, so the sooner a leaf gets them the better
        )

    def judge(self) -> Judge | None:
        return afterstates.judge_for(self.game, self.params.advisor) if self.is_advised else None


def load_player(name: str, game: Game, seed: int | None, checkpoint: Checkpoint) -> SparseAgent:
    """The agent of a checkpoint."""
    advisor = advice.advisor_of(advice.embedded_advisor(checkpoint), game)
    layout = Layout(game, advice.contrast_size(advisor))
    tensors = checked_tensors(checkpoint, {"weights": (layout.weights,), "reference": (game.encoded_size,)})
    weights, memory = aligned(tensors["weights"]), advice.new_advice(game, advisor)
    network = new_network(game, layout, weights, tensors["reference"], memory)
    kind = MixingPlayer if checkpoint.mixes else Player
    return SparseAgent(name, game, seed, kind(network, advisor))
