"""The network, as torch trains it. `paleogym.agents.networks.mlp` runs the same weights without torch."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from paleogym.core.game import Game
from paleogym.jit.structs import Array


def tensors_of(model: nn.Module) -> dict[str, Array]:
    """A copy of the weights."""
    return {name: tensor.cpu().numpy().copy() for name, tensor in model.state_dict().items()}


class Standardise(nn.Module):
    """Centres and scales each input. One resource more or less is otherwise too faint to learn from quickly."""

    mean: Tensor
    scale: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("scale", torch.ones(size))

    def fit(self, inputs: Tensor) -> None:
        self.mean = inputs.mean(dim=0)
        self.scale = 1 / (inputs.std(dim=0) + 0.2)  # the floor keeps rare flags from shouting

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.addcmul(-self.mean * self.scale, inputs, self.scale)


class Model(nn.Module):
    def __init__(self, game: Game, width: int, depth: int) -> None:
        super().__init__()
        widths = [game.encoded_size] + [width] * depth
        seats = max(game.internal.rules.player_counts)  # so that a checkpoint fits every player count
        self.input = Standardise(game.encoded_size)
        self.hidden = nn.ModuleList(nn.Linear(inputs, outputs) for inputs, outputs in pairwise(widths))
        self.policy = nn.Linear(width, game.num_actions)
        self.value = nn.Linear(width, seats)  # each seat's return with reward="win", the observer first
        self.margin = nn.Linear(width, seats)  # what each seat has still to gain on the others in score
        with torch.no_grad():
            for head in (self.policy, self.value, self.margin):
                head.weight *= 0.1
                head.bias.zero_()
        self._players = game.num_players

    def forward(self, inputs: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities (N, actions), and values (N, 2, players): of winning, and of the margin."""
        inputs = self.input(inputs)
        for layer in self.hidden:
            inputs = layer(inputs).relu_()
        logits = torch.where(masks, self.policy(inputs), -1e9)
        values = nn.functional.linear(  # one pass for both heads
            inputs, torch.cat([self.value.weight, self.margin.weight]), torch.cat([self.value.bias, self.margin.bias])
        ).unflatten(1, (2, -1))
        return logits.log_softmax(dim=1), values[:, :, : self._players]
