"""The loss, in plain torch, and its gradient as a kernel for the built-in network. A test holds the two together."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from paleogym.agents.networks.values import returns_from_chances
from paleogym.agents.softmax import softmax
from paleogym.agents.sparse.network import Network, evaluate
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Struct, typed
from paleogym.training.networks.built_in import Gradients, backward
from paleogym.training.networks.module import ModuleModel, Outputs
from paleogym.training.policy_gradient.returns import Shard, Target

MOST_RATIO = 3.0  # of an action's probability now to that when it was played
CHANCE_WEIGHT = 0.3  # of the cross-entropy on who wins, which hints and search use


class Weights(NamedTuple):
    """Of the loss's terms. `Settings` explains the first three."""

    magnet: float
    value: float
    clip: float
    scale: float  # gives the advantages a standard deviation of 1
    imitating: bool


class Samples(NamedTuple):
    """A row for each decision. `Target` explains the last five."""

    mask: Tensor
    magnet_logits: Tensor
    action: Tensor
    probability: Tensor
    weight: Tensor
    advantage: Tensor
    values: Tensor
    chances: Tensor


def loss_of(weights: Weights, outputs: Outputs, samples: Samples) -> tuple[Tensor, dict[str, Tensor]]:
    """The loss and the `Figures`, summed over the decisions."""
    log_policy = torch.where(samples.mask, outputs.logits, -1e9).log_softmax(dim=1)
    log_magnet = torch.where(samples.mask, samples.magnet_logits, -1e9).log_softmax(dim=1)
    policy = log_policy.softmax(dim=1)  # not `exp`, which is ten times slower where it underflows
    log_chosen = log_policy.gather(1, samples.action[:, None])[:, 0]

    # PPO's clipped objective. Past MOST_RATIO, the ratio grows only with its logarithm, which bounds the gradient.
    log_ratio = log_chosen - samples.probability.log()
    excess = (log_ratio - math.log(MOST_RATIO)).relu()
    ratio = (log_ratio - excess).exp() * (1 + excess)
    advantage = weights.scale * samples.advantage
    clipped = ratio.clamp(1 - weights.clip, 1 + weights.clip)
    surrogate = torch.minimum(ratio * advantage, clipped * advantage)
    # The magnet's pull. With a uniform magnet, this is the negative entropy plus a constant.
    divergence = (policy * (log_policy - log_magnet)).sum(dim=1)

    policy_loss = -log_chosen if weights.imitating else -surrogate + weights.magnet * divergence
    squared_errors = (outputs.values - samples.values).square()
    value_loss = weights.value * weights.scale * squared_errors.sum(dim=1) / 2
    winner_loss = -CHANCE_WEIGHT * (samples.chances * outputs.win_logits.log_softmax(dim=1)).sum(dim=1)
    loss = (samples.weight * policy_loss + value_loss + winner_loss).sum()

    with torch.no_grad():
        figures = {
            "policy_loss": (-log_chosen if weights.imitating else -surrogate).sum(),
            "value_loss": squared_errors.mean(dim=1).sum(),
            "entropy": -(policy * log_policy).sum(),
            "approx_kl": (ratio - 1 - log_ratio).sum(),
            "clip_fraction": (ratio != clipped).sum(),
        }
    return loss, figures


def module_loss(model: ModuleModel, weights: Weights, shard: Shard, rows: Array) -> tuple[Tensor, dict[str, Tensor]]:
    """`loss_of` these rows, plus the error of the module's own values, which learn the returns of winning."""
    observations, masks = model.inputs(shard.slots, rows)
    samples = _samples(shard.targets[rows], masks, model.game.num_players)
    outputs, returns = model(observations, masks)
    loss, figures = loss_of(weights, outputs, samples)
    errors = returns - returns_from_chances(model.game, samples.chances)
    return loss + weights.value * weights.scale * errors.square().sum() / 2, figures


def _samples(targets: Array, masks: Tensor, players: int) -> Samples:
    def column(name: str) -> Tensor:
        return torch.from_numpy(targets[name].copy()).to(masks.device)

    return Samples(
        mask=masks,
        magnet_logits=torch.zeros(masks.shape, device=masks.device),
        action=(masks.cumsum(dim=1) <= column("rank")[:, None]).sum(dim=1),
        probability=column("probability"),
        weight=column("weight"),
        advantage=column("advantage"),
        values=column("values")[:, :players],
        chances=column("chances")[:, :players],
    )


class Figures(Struct):
    """Sums over decisions, for the logs."""

    policy_loss: float = typed(np.float64)
    value_loss: float = typed(np.float64)
    entropy: float = typed(np.float64)
    approx_kl: float = typed(np.float64)
    clip_fraction: float = typed(np.float64)


@kernel(inline=True)
def _log(probability: float) -> float:
    return math.log(max(probability, 1e-30))


@kernel
def _pull(weights: Weights, probability: float, target: Target, figures: Figures) -> float:
    """The derivative of the objective by the logarithm of the action's probability."""
    log_ratio = _log(probability) - _log(target.probability)
    bounded = min(probability / target.probability, MOST_RATIO)
    ratio = bounded * (1 + max(log_ratio - math.log(MOST_RATIO), 0.0))
    advantage = weights.scale * target.advantage
    clipped = min(max(ratio, 1 - weights.clip), 1 + weights.clip)
    figures.approx_kl += ratio - 1 - log_ratio
    figures.clip_fraction += ratio != clipped
    if weights.imitating:
        figures.policy_loss -= _log(probability)
        return 1.0
    figures.policy_loss -= min(ratio * advantage, clipped * advantage)
    return 0.0 if clipped * advantage < ratio * advantage else advantage * bounded


@kernel
def write_gradient(
    weights: Weights,
    results: Array,
    count: int,
    players: int,
    priors: Array,
    target: Target,
    gradient: Array,
    figures: Figures,
) -> None:
    """The gradient of `loss_of` for one decision, by `Network.results`, which has `count` legal actions.

    The priors are the magnet's logits, and the policy's logits are the results plus the priors.
    """
    policy = gradient[:count]
    for rank in range(count):
        policy[rank] = results[rank] + priors[rank]
    softmax(policy, policy)
    mean = 0.0
    for rank in range(count):
        mean += policy[rank] * results[rank]
        figures.entropy -= policy[rank] * _log(policy[rank])
    pull = _pull(weights, policy[target.rank], target, figures)
    magnet = 0.0 if weights.imitating else weights.magnet
    for rank in range(count):
        gradient[rank] = policy[rank] * target.weight * (pull + magnet * (results[rank] - mean))
    gradient[target.rank] -= target.weight * pull

    chances = gradient[count + players : count + 2 * players]
    softmax(results[count + players : count + 2 * players], chances)
    for place in range(players):
        error = results[count + place] - target.values[place]
        gradient[count + place] = weights.value * weights.scale * error
        chances[place] = CHANCE_WEIGHT * (chances[place] - target.chances[place])
        figures.value_loss += error * error / players


@kernel
def add_gradients(
    network: Network, gradients: Gradients, weights: Weights, configs: Array, shard: Shard, rows: Array, figures: Array
) -> None:
    """Those of `loss_of` these rows, by the built-in network's weights."""
    players = configs[0].players
    for row in rows:
        count = evaluate(network, shard.slots[row], configs[0], True)
        priors = shard.priors[row]
        target = shard.targets[row]
        write_gradient(weights, network.results, count, players, priors, target, gradients.results, figures[0])
        backward(network, gradients)
