"""The networks that PPO trains. Each gives a policy and two values a seat: of winning, and of the margin in score."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from paleogym.core.game import Game
from paleogym.training.model import Standardise
from paleogym.training.networks.custom import checked_outputs
from paleogym.training.networks.entity import EntityNetwork

WIN, MARGIN = range(2)  # the two kinds of reward and of value
MARGIN_CRITIC_WIDTH = 64


def log_policy_of(logits: Tensor, masks: Tensor) -> Tensor:
    """Log-probabilities over the legal actions."""
    return torch.where(masks, logits, -1e9).log_softmax(dim=1)


def _head(inputs: int, outputs: int) -> nn.Linear:
    head = nn.Linear(inputs, outputs)
    with torch.no_grad():
        head.weight *= 0.1
        head.bias.zero_()
    return head


def _values(hidden: Tensor, value: nn.Linear, margin: nn.Linear, players: int) -> Tensor:
    """(N, 2, players), with one pass for both heads."""
    weight, bias = torch.cat([value.weight, margin.weight]), torch.cat([value.bias, margin.bias])
    return nn.functional.linear(hidden, weight, bias).unflatten(1, (2, -1))[:, :, :players]


class MlpModel(nn.Module):
    """Dense layers over the flat observation. `paleogym.agents.networks.mlp` runs the same weights without torch."""

    def __init__(self, game: Game, width: int, depth: int) -> None:
        super().__init__()
        widths = [game.encoded_size] + [width] * depth
        seats = max(game.num_players, *game.internal.rules.player_counts)  # so that it fits every player count
        self.input = Standardise(game.encoded_size)
        self.hidden = nn.ModuleList(nn.Linear(inputs, outputs) for inputs, outputs in pairwise(widths))
        self.policy, self.value, self.margin = (_head(width, size) for size in (game.num_actions, seats, seats))
        self.players = game.num_players

    def fit(self, observations: Tensor) -> None:
        self.input.fit(observations)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.input(observations)
        for layer in self.hidden:
            hidden = layer(hidden).relu_()
        return self.policy(hidden), _values(hidden, self.value, self.margin, self.players)


class EntityModel(EntityNetwork):
    """The entity network, with a head for the margin."""

    def __init__(self, game: Game, width: int, depth: int, entity_width: int) -> None:
        super().__init__(game, width, depth, entity_width)
        self.margin = _head(width, self.value.out_features)

    def forward(self, observations: Tensor, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        logits, hidden = self.logits_and_hidden(observations)
        return logits, _values(hidden, self.value, self.margin, self.players)


class CustomModel(nn.Module):
    """A user's module. Its values stay those of winning, as search needs, so a small critic of ours has the margin."""

    def __init__(self, game: Game, name: str, network: nn.Module) -> None:
        super().__init__()
        self.name, self.network, self.players = name, network, game.num_players
        self.input = Standardise(game.encoded_size)
        hidden = nn.Linear(game.encoded_size, MARGIN_CRITIC_WIDTH)
        self.margin = nn.Sequential(hidden, nn.ReLU(), _head(MARGIN_CRITIC_WIDTH, game.num_players))

    def fit(self, observations: Tensor) -> None:
        self.input.fit(observations)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        margins = self.margin(self.input(observations))
        logits, wins = checked_outputs(self.name, self.network(observations, masks), masks, self.players)
        return logits, torch.stack([wins, margins], dim=1)


Model = MlpModel | EntityModel | CustomModel
