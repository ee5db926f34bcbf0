"""The built-in network. Its passes are kernels, which run on threads, and torch holds its weights."""

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from paleogym.agents.networks.checkpoints import Checkpoint
from paleogym.agents.sparse import advice
from paleogym.agents.sparse.layout import Layout
from paleogym.agents.sparse.network import Network, evaluate, new_network
from paleogym.agents.sparse.player import NETWORK, MixingPlayer, Player, SparseAgent
from paleogym.core.agent import BatchAgent
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.jit.vectors import aligned
from paleogym.training.distributed import Workers
from paleogym.training.policy_gradient.backward import Gradients, backward, new_gradients
from paleogym.training.policy_gradient.games import move_built_in, play_alone
from paleogym.training.policy_gradient.loss import Figures, Weights, write_gradient
from paleogym.training.policy_gradient.models import Model
from paleogym.training.policy_gradient.shards import Objective, Shard, split
from paleogym.training.policy_gradient.soap import Soap
from paleogym.training.policy_gradient.tables import Company, Dealer

OPENINGS = 65  # whose median is the reference: an odd number, so that it is a value that occurs
SURVEYED = 400  # positions of a shard, over all workers, for the means and the activity of the units
# Noisy gradients otherwise silence four fifths of the trunk for good. A unit that is on less often than this, or off
# less often, has its bias moved by so much for each shard.
LEAST_ACTIVITY, REVIVAL = 0.1, 0.03


@kernel
def _add_gradients(
    network: Network, gradients: Gradients, weights: Weights, configs: Array, shard: Shard, rows: Array, figures: Array
) -> None:
    players = configs[0].players
    for row in rows:
        count = evaluate(network, shard.slots[row], configs[0], True)
        priors = shard.priors[row]
        target = shard.targets[row]
        write_gradient(weights, network.results, count, players, priors, target, gradients.results, figures[0])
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

    def _new_networks(self) -> list[Network]:
        """One for each thread, on the same weights."""
        return [self._new_network(self.weights.numpy(), self.reference.numpy()) for _ in self.advisors]

    def new_optimizer(self, longest_side: int) -> Soap:
        return Soap(self.matrices, longest_side)

    def play(self, objective: Objective, company: Company, decisions: int, key: np.uint64) -> list[Shard]:
        players = list(map(Player, self._new_networks(), self.advisors))
        if company.pool or company.teacher is not None:  # an agent serves one thread
            move = partial(move_built_in, players[0], objective)
            return split(Dealer(self.game, company, decisions, key).play(objective, move), len(players))

        def part(player: Player, key: np.uint64) -> Shard:
            return split(play_alone(self.game, player, objective, math.ceil(decisions / len(players)), key), 1)[0]

        return list(self.threads.map(part, players, branches(int(key), np.arange(len(players)))))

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
        self, weights: Weights, shards: Sequence[Shard], rows: Sequence[Array], optimizer: Soap, workers: Workers
    ) -> dict[str, float]:
        def part(network: Network, gradients: Gradients, shard: Shard, rows: Array) -> Array:
            figures = np.zeros(1, Figures.dtype)
            gradients.weights[:] = 0
            _add_gradients(network, gradients, weights, self.game.internal.configs, shard, rows, figures)
            return figures.view(np.float64)

        figures = np.sum(list(self.threads.map(part, self.networks, self.gradients, shards, rows)), axis=0)
        total = torch.from_numpy(self.gradients[0].weights)
        for gradients in self.gradients[1:]:
            total += torch.from_numpy(gradients.weights)
        workers.average([total])
        norm = total.norm().item()
        self._step(total, optimizer)
        sums = figures.view(Figures.dtype)
        return {name: sums[name].item() for name in Figures.fields} | {"gradient_norm": norm}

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
        for name in ("weights", "reference"):  # which a kernel will index
            if name not in tensors or tensors[name].shape != getattr(self, name).shape:
                raise ValueError(f"a past self in the checkpoint does not fit the network: its {name} differs")
        network = self._new_network(aligned(tensors["weights"].astype(np.float32)), tensors["reference"])
        kind = MixingPlayer if mixes else Player
        return SparseAgent(NETWORK, self.game, 0, kind(network, self.advisors[0]))

    def close(self) -> None:
        self.threads.shutdown()
