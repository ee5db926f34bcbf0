"""A flat network, as a baseline for those that know the structure of the observation."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from paleogym.core.game import Game
from paleogym.training.networks.entity import random_observations


class Standardise(nn.Module):
    """Centres and scales each input. One resource more or less is otherwise too faint to learn from quickly."""

    mean: Tensor
    scale: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("scale", torch.ones(size))

    def fit(self, inputs: Tensor) -> None:
        """Take each input's mean and spread from a sample."""
        self.mean = inputs.mean(dim=0)
        self.scale = 1 / (inputs.std(dim=0, correction=0) + 0.2)  # the floor keeps rare flags from dominating

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.addcmul(-self.mean * self.scale, inputs, self.scale)


class MlpNetwork(nn.Module):
    """Dense layers with ReLU over the standardised observation."""

    def __init__(self, game: Game, width: int, depth: int) -> None:
        super().__init__()
        self.players = game.num_players
        self.input = Standardise(game.encoded_size)
        self.input.fit(torch.from_numpy(random_observations(game)))
        self.hidden = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise([game.encoded_size] + [width] * depth))
        self.policy = nn.Linear(width, game.num_actions)
        self.value = nn.Linear(width, max(game.num_players, *game.internal.rules.player_counts))
        with torch.no_grad():
            for head in (self.policy, self.value):
                head.weight *= 0.1
                head.bias.zero_()

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.input(observations)
        for layer in self.hidden:
            hidden = layer(hidden).relu()
        return self.policy(hidden), self.value(hidden)[:, : self.players]
