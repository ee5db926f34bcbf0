"""The loss of one sample, as its gradient by a network's results. Both kinds of network learn from this."""

import math
from typing import NamedTuple

import numpy as np

from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Struct, typed
from paleogym.training.mmd.games import Target, softmax

MOST_RATIO = 3.0  # of an action's probability now to that when it was played
CHANCE_WEIGHT = 0.3  # of the cross-entropy on who wins, which hints and search use


class Loss(NamedTuple):
    """`Settings` explains the first three."""

    magnet_weight: float
    value_weight: float
    clip: float
    scale: float  # gives the advantages a standard deviation of 1


class Figures(Struct):
    """Sums over samples, for the logs."""

    value_loss: float = typed(np.float64)
    entropy: float = typed(np.float64)
    kl: float = typed(np.float64)


@kernel
def write_gradient(
    loss: Loss,
    results: Array,
    count: int,
    players: int,
    priors: Array,
    target: Target,
    gradient: Array,
    figures: Figures,
) -> None:
    """PPO's clipped objective, the divergence from the magnet, and the errors of the values and of the chances.

    The magnet is the softmax of the priors, which is uniform without an advisor. `results` lacks the priors.
    """
    for rank in range(count):
        gradient[rank] = results[rank] + priors[rank]
    shift, mean = softmax(gradient[:count], gradient), 0.0
    for rank in range(count):
        mean += gradient[rank] * results[rank]
        figures.entropy -= gradient[rank] * (results[rank] + priors[rank] - shift)
    ratio, advantage = gradient[target.rank] / target.probability, target.advantage * loss.scale
    is_clipped = ratio > 1 + loss.clip if advantage > 0 else ratio < 1 - loss.clip
    pull = 0.0 if is_clipped else advantage * min(ratio, MOST_RATIO)
    figures.kl += ratio - 1 - math.log(ratio + 1e-9)
    for rank in range(count):
        gradient[rank] *= target.weight * (pull + loss.magnet_weight * (results[rank] - mean))
    gradient[target.rank] -= target.weight * pull

    chances = gradient[count + players : count + 2 * players]
    softmax(results[count + players : count + 2 * players], chances)
    for place in range(players):
        error = results[count + place] - target.values[place]
        gradient[count + place] = loss.value_weight * loss.scale * error
        chances[place] = CHANCE_WEIGHT * (chances[place] - target.chances[place])
        figures.value_loss += error * error / players
