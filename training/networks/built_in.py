"""The built-in network as a trainer sees it: its weights, its backward pass, and a step of the optimizer.

The forward pass is `paleogym.agents.sparse.network`. Both passes are kernels that run on threads.
"""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from paleogym.agents.networks.checkpoints import Checkpoint
from paleogym.agents.sparse import advice
from paleogym.agents.sparse.layout import DIRECT, FIRST, HIDDEN, MOST_TERMS, SECOND, WIDE, Layout
from paleogym.agents.sparse.network import NARROW_SUM, WIDE_SUM, Network, evaluate, new_network
from paleogym.agents.sparse.player import NETWORK, MixingPlayer, Player, SparseAgent
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.jit import spans
from paleogym.jit.intrinsics import clear, each, length, natural, scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.spans import LANES
from paleogym.jit.structs import Array
from paleogym.jit.vectors import aligned
from paleogym.training.distributed import Workers
from paleogym.training.soap import Soap

OPENINGS = 65  # whose median is the reference: an odd number, so that it is a value that occurs
SURVEYED = 400  # positions of a shard, over all workers, for the means and the activity of the units
# Noisy gradients otherwise silence four fifths of the trunk for good. A unit that is on less often than this, or off
# less often, has its bias moved by so much for each shard.
LEAST_ACTIVITY, REVIVAL = 0.1, 0.03

Part = TypeVar("Part")


class Gradients(NamedTuple):
    """Of the loss, by each array of the same name in a `Network`."""

    weights: Array  # added up over positions
    units: Array
    results: Array


def new_gradients(network: Network) -> Gradients:
    """Zeros."""
    return Gradients(*(aligned(np.zeros_like(getattr(network, name))) for name in Gradients._fields))


@kernel(inline=True)
def _multiply_back(error: Array, network: Network, gradients: Gradients, matrix: int, source: int, size: int) -> None:
    """A unit at zero passes nothing back, so its row is skipped here too."""
    for start in range(0, size, LANES):
        for bit in each(spans.positive_bits(network.units, source + start)):
            unit, row = natural(source + start + bit), matrix + (start + bit) * length(error)
            gradients.units[unit] += spans.dot(error, network.weights, row)
            spans.scatter(error, gradients.weights, row, network.units[unit])


@kernel
def _heads_back(network: Network, gradients: Gradients) -> None:
    wiring, weights, units, errors = network.wiring, network.weights, network.units, gradients.units
    narrow, wide, counts = scratch(NARROW_SUM).units, scratch(WIDE_SUM).units, network.counts[0]
    clear(narrow)
    for place in range(counts.terms):
        spans.write(narrow, errors, wiring.terms[network.terms[place]].units)
    for place in range(counts.outputs):
        output, error = wiring.outputs[network.listed[place]], gradients.results[place]
        spans.read(wide, units, HIDDEN)
        spans.scatter(wide, gradients.weights, output.skip, error)
        spans.read(wide, weights, output.skip)
        spans.scatter(wide, errors, HIDDEN, error)
        spans.read(narrow, units, output.units)
        spans.scatter(narrow, gradients.weights, output.readout, error)
        spans.read(narrow, weights, output.readout)
        spans.keep_where_positive(narrow, units, output.units)
        spans.scatter(narrow, gradients.weights, output.bias, error)
        spans.scatter(narrow, gradients.weights, output.verb_bias, error)
        for rank in range(MOST_TERMS):
            if output.terms[rank] >= 0:
                spans.scatter(narrow, errors, wiring.terms[natural(output.terms[rank])].units, error)
    for place in range(counts.terms):
        term = wiring.terms[network.terms[place]]
        spans.read(narrow, errors, term.units)
        _multiply_back(narrow, network, gradients, term.weights, term.source, term.size)


@kernel(inline=True)
def _layer_back(error: Array, network: Network, gradients: Gradients, of: int, units: int, bias: int) -> None:
    """The error before ReLU, from the one at `of`."""
    spans.read(error, gradients.units, of)
    spans.keep_where_positive(error, network.units, units)
    spans.scatter(error, gradients.weights, bias, 1)


@kernel
def _trunk_back(network: Network, gradients: Gradients) -> None:
    trunk, wide = network.wiring.trunk[0], scratch(WIDE_SUM).units
    spans.read(wide, gradients.units, HIDDEN)
    spans.write(wide, gradients.units, FIRST)
    _layer_back(wide, network, gradients, HIDDEN, SECOND, trunk.second)
    _multiply_back(wide, network, gradients, trunk.second + WIDE, FIRST, WIDE)
    _layer_back(wide, network, gradients, FIRST, FIRST, trunk.first)
    _multiply_back(wide, network, gradients, trunk.first + WIDE, DIRECT, trunk.inputs)
    _layer_back(wide, network, gradients, DIRECT, DIRECT, trunk.direct)
    for place in range(network.counts[0].inputs):
        row = network.wiring.inputs[network.inputs[place]].direct
        if row >= 0:
            spans.scatter(wide, gradients.weights, row, network.amounts[place])


@kernel
def _embeddings_back(network: Network, gradients: Gradients) -> None:
    wiring, errors, narrow = network.wiring, gradients.units, scratch(NARROW_SUM).units
    for entity in wiring.entities:
        spans.read(narrow, errors, entity.units)
        spans.gather(narrow, errors, entity.pool, entity.share)
        spans.keep_where_positive(narrow, network.units, entity.units)
        spans.write(narrow, errors, entity.units)
        spans.scatter(narrow, errors, entity.context, 1)
        spans.scatter(narrow, gradients.weights, entity.bias, 1)
    for place in range(network.counts[0].inputs):
        source, amount = wiring.inputs[network.inputs[place]], network.amounts[place]
        for index in range(source.first_link, source.end_link):
            link = wiring.links[natural(index)]
            spans.read(narrow, errors, link.sum)
            spans.scatter(narrow, gradients.weights, link.weights, amount)


@kernel
def backward(network: Network, gradients: Gradients) -> None:
    """For the position just evaluated: add to the gradient of the weights, given that of the results."""
    clear(gradients.units[: network.wiring.trunk[0].sums_end])
    _heads_back(network, gradients)
    _trunk_back(network, gradients)
    _embeddings_back(network, gradients)


@kernel
def _survey(network: Network, configs: Array, slots: Array, means: Array, activity: Array) -> None:
    """`means` has the inputs, and then the units."""
    first_unit = len(network.inputs)
    for slot in slots:
        evaluate(network, slot, configs[0], False)
        for place in range(network.counts[0].inputs):
            means[network.inputs[place]] += network.amounts[place] / len(slots)
        for unit in range(len(activity)):
            means[first_unit + unit] += network.units[unit] / len(slots)
            activity[unit] += (network.units[unit] > 0) / len(slots)


class BuiltInModel(nn.Module):
    """See `paleogym.agents.sparse.layout`. With an advisor, it starts by playing as the advisor does."""

    reference: Tensor
    spread: Tensor  # `NetworkLearner` adds these two
    fitted: Tensor

    def __init__(self, game: Game, advisor: Checkpoint | None, threads: int) -> None:
        super().__init__()
        self.game = game
        self.threads = ThreadPoolExecutor(threads)
        self.advisors = [advice.advisor_of(advisor, game) for _ in range(threads)]
        self.layout = Layout(game)
        self.weights = nn.Parameter(torch.zeros(self.layout.weights), requires_grad=False)
        self.matrices = [matrix.of(self.weights) for matrix in self.layout.matrices.values()]
        for (name, matrix), weights in zip(self.layout.matrices.items(), self.matrices, strict=True):
            weights.normal_().mul_(matrix.deviation * (0.1 if advisor and name == "readouts" else 1))
        openings = [game.encode(game.new(seed).observation(seed % game.num_players)) for seed in range(OPENINGS)]
        self.register_buffer("reference", torch.from_numpy(np.median(openings, axis=0)))
        advice.connect(self.advisors[0], game)
        self.networks: list[Network] = []
        self.gradients: list[Gradients] = []
        self.means = torch.zeros(0)

    def _new_network(self, weights: Array, reference: Array) -> Network:
        return new_network(self.game, self.layout, weights, reference, advice.new_advice(self.game))

    def players(self) -> list[Player]:
        """One for each thread. They share the weights, and so follow each step."""
        return [Player(self._new_network(self.weights.numpy(), self.reference.numpy()), one) for one in self.advisors]

    def new_optimizer(self, longest_side: int) -> Soap:
        return Soap(self.matrices, longest_side)

    def prepare(self, slots: Array, workers: Workers) -> None:
        """Before the steps on such positions: measure the means of every layer's inputs, and revive stuck units."""
        self.networks = [player.network for player in self.players()]
        self.gradients = [new_gradients(network) for network in self.networks]
        units = int(self.layout.wiring.trunk["sums_end"][0])
        self.means = torch.zeros(self.game.encoded_size + units + 1)  # -1 stays 0
        activity = torch.zeros(units)
        count = min(len(slots), -(-SURVEYED // workers.size))
        chosen = slots[np.linspace(0, len(slots), count, endpoint=False, dtype=np.int64)]
        _survey(self.networks[0], self.game.internal.configs, chosen, self.means.numpy(), activity.numpy())
        workers.average([self.means, activity])
        for matrix, weights in zip(self.layout.matrices.values(), self.matrices, strict=True):
            if matrix.units:
                share = torch.stack([activity[start : start + matrix.width] for start in matrix.units]).mean(dim=0)
                weights[matrix.biases] += REVIVAL * (
                    (share < LEAST_ACTIVITY).float() - (share > 1 - LEAST_ACTIVITY).float()
                )

    def descend(
        self,
        add_gradients: Callable[[Network, Gradients, Part], None],
        parts: Sequence[Part],
        optimizer: Soap,
        workers: Workers,
    ) -> float:
        """Take one step with the other workers, after `prepare`. Returns the norm of the gradient.

        Each thread calls `add_gradients` on its part of the minibatch. For each position, that must `evaluate` it,
        write the loss's gradient into `Gradients.results`, and call `backward`.
        """

        def work(network: Network, gradients: Gradients, part: Part) -> None:
            gradients.weights[:] = 0
            add_gradients(network, gradients, part)

        list(self.threads.map(work, self.networks, self.gradients, parts))
        total = torch.from_numpy(self.gradients[0].weights)
        for gradients in self.gradients[1:]:
            total += torch.from_numpy(gradients.weights)
        workers.average([total])
        norm = total.norm().item()
        self._step(total, optimizer)
        return norm

    def _step(self, total: Tensor, optimizer: Soap) -> None:
        """The step is the one for centred inputs, so that it shifts no unit in every position at once."""
        for matrix, weights in zip(self.layout.matrices.values(), self.matrices, strict=True):
            gradient = matrix.of(total)
            means = self.means[matrix.sources]
            gradient.addr_(means, gradient[matrix.biases].sum(dim=0), alpha=-1)
            direction = optimizer.direction(weights, gradient)
            direction[matrix.biases] -= means @ direction
            optimizer.move(weights, direction)

    def agent(self, tensors: Mapping[str, Array], mixes: bool) -> BatchAgent:
        """This network with other weights."""
        for name in ("weights", "reference"):  # which a kernel will index
            if name not in tensors or tensors[name].shape != getattr(self, name).shape:
                raise ValueError(f"a past self in the checkpoint does not fit the network: its {name} differs")
        network = self._new_network(aligned(tensors["weights"].astype(np.float32)), tensors["reference"])
        kind = MixingPlayer if mixes else Player
        return SparseAgent(NETWORK, self.game, 0, kind(network, self.advisors[0]))
