"""The default network of `mmd`. Its passes are kernels, which run on threads, and torch holds its weights."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from torch import Tensor, nn

from paleogym.agents.networks.checkpoints import Checkpoint
from paleogym.agents.sparse import advice
from paleogym.agents.sparse.advice import Advice
from paleogym.agents.sparse.layout import Layout
from paleogym.agents.sparse.network import Network, evaluate, new_network
from paleogym.agents.sparse.player import Player
from paleogym.core.bits import count_legal
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.training.distributed import Workers
from paleogym.training.mmd.backward import Gradients, backward, new_gradients
from paleogym.training.mmd.games import Objective, Shard, copy_advice, play_compiled
from paleogym.training.mmd.loss import Figures, Loss, write_gradient
from paleogym.training.mmd.models import Model
from paleogym.training.mmd.soap import Soap

OPENINGS = 65  # whose median is the reference: an odd number, so that it is a value that occurs
SURVEYED = 400  # positions of a shard, over all workers, for the means and the activity of the units
# Noisy gradients otherwise silence four fifths of the trunk for good. A unit that is on less often than this, or off
# less often, has its bias moved by so much for each shard.
LEAST_ACTIVITY, REVIVAL = 0.1, 0.03


@kernel
def _add_gradients(
    network: Network, gradients: Gradients, loss: Loss, configs: Array, shard: Shard, rows: Array, figures: Array
) -> None:
    for row in rows:
        slot, priors, target = shard.slots[row], shard.priors[row], shard.targets[row]
        kept = Advice(priors, network.advice.standing, shard.contrasts[row], shard.rows[row])
        copy_advice(count_legal(slot.legal), kept, network.advice)
        count, players = evaluate(network, slot, configs[0], True), configs[0].players
        write_gradient(loss, network.results, count, players, priors, target, gradients.results, figures[0])
        backward(network, gradients)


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


class BuiltInModel(Model):
    """See `paleogym.agents.sparse.layout`. With an advisor, it starts by playing as the advisor does."""

    reference: Tensor

    def __init__(self, game: Game, advisor: Checkpoint | None, threads: int) -> None:
        super().__init__()
        self.game, self.pool = game, ThreadPoolExecutor(threads)
        self.advisors = [advice.advisor_of(advisor, game) for _ in range(threads)]
        self.layout = Layout(game, advice.contrast_size(self.advisors[0]))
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

    def _new_networks(self) -> list[Network]:
        arrays = self.weights.numpy(), self.reference.numpy()
        return [
            new_network(self.game, self.layout, *arrays, advice.new_advice(self.game, each)) for each in self.advisors
        ]

    def new_optimizer(self) -> Soap:
        return Soap(self.matrices)

    def play(self, objective: Objective, decisions: int, key: np.uint64) -> list[Shard]:
        def part(network: Network, advisor: object, key: np.uint64) -> Shard:
            share = -(-decisions // len(self.advisors))
            return play_compiled(self.game, Player(network, advisor), objective, share, key)

        keys = branches(int(key), np.arange(len(self.advisors)))
        return list(self.pool.map(part, self._new_networks(), self.advisors, keys))

    def prepare(self, shards: Sequence[Shard], workers: Workers) -> None:
        """Measure the means of every layer's inputs, and revive the units that have stopped changing."""
        self.networks = self._new_networks()
        self.gradients = [new_gradients(network) for network in self.networks]
        slots, units = shards[0].slots, int(self.layout.wiring.trunk["sums_end"][0])
        self.means, activity = torch.zeros(self.game.encoded_size + units + 1), torch.zeros(units)  # -1 stays 0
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

    def learn(
        self, loss: Loss, shards: Sequence[Shard], rows: Sequence[Array], optimizer: Soap, workers: Workers
    ) -> Array:
        def part(network: Network, gradients: Gradients, shard: Shard, rows: Array) -> Array:
            gradients.weights[:], figures = 0, np.zeros(1, Figures.dtype)
            _add_gradients(network, gradients, loss, self.game.internal.configs, shard, rows, figures)
            return figures.view(np.float64)

        figures = np.sum(list(self.pool.map(part, self.networks, self.gradients, shards, rows)), axis=0)
        total = torch.from_numpy(self.gradients[0].weights)
        for gradients in self.gradients[1:]:
            total += torch.from_numpy(gradients.weights)
        workers.average([total])
        for matrix, weights in zip(self.layout.matrices.values(), self.matrices, strict=True):
            # The step is the one for centred inputs, so that it shifts no unit in every position at once.
            gradient, means = matrix.of(total), self.means[matrix.sources]
            direction = optimizer.direction(
                weights, gradient.addr_(means, gradient[matrix.biases].sum(dim=0), alpha=-1)
            )
            direction[matrix.biases] -= means @ direction
            optimizer.move(weights, direction)
        return figures.view(Figures.dtype)

    def close(self) -> None:
        self.pool.shutdown()
