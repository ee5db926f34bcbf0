"""`td` for a torch module that returns `(logits, values)`.

A copy of it, the critic, learns the values of afterstates and chooses the moves of self-play. The module learns that
choice and the returns of winning, so that the run's agent plays, searches and is exported like any other module's.
One copy cannot do both, since an afterstate may look just like a position in which the same seat is to move.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from paleogym.agents.networks.policies import inputs_of
from paleogym.agents.networks.values import returns_from_chances
from paleogym.agents.value.layout import most_seats
from paleogym.core.game import Game
from paleogym.core.internal.batch import starting_from
from paleogym.jit.structs import Array
from paleogym.training.networks.custom import checked_outputs, copy_of
from paleogym.training.networks.module import ModuleModel
from paleogym.training.td.returns import CHANCES

GAIN_A_VALUE = 2.0  # a module's values may end at 1
SHARPNESS_RATE = 10.0  # one number has far to go by steps that suit a matrix


class AfterstateCritic(nn.Module):
    def __init__(self, game: Game, name: str, module: nn.Module) -> None:
        super().__init__()
        self.game = game
        self.name = name
        self.network = copy_of(module)
        self.sharpness = nn.Parameter(torch.zeros(1))

    def forward(self, observations: Tensor, tables: Tensor) -> Tensor:
        """The outputs of a value network. An afterstate has no legal actions, so its mask allows all."""
        game = self.game
        seats = most_seats(game)
        masks = torch.ones(len(observations), game.num_actions, dtype=torch.bool, device=observations.device)
        _, values = checked_outputs(self.name, self.network(observations, masks), masks, game.num_players)
        gains = functional.pad(GAIN_A_VALUE * values, (0, seats - game.num_players))
        edges = functional.pad(SHARPNESS_RATE * self.sharpness, (0, seats - 1)).expand_as(gains)
        return torch.cat([gains, edges], dim=1)


class Decisions(NamedTuple):
    """The positions of a window, by game and then by time."""

    observations: Array
    masks: Array

    def record(self, model: ModuleModel, time: int, slots: Array) -> None:
        self.observations[:, time], self.masks[:, time] = inputs_of(model.game, slots, np.arange(len(slots)))

    def loss(self, model: ModuleModel, steps: Array, rows: Array) -> Tensor:
        """Summed over these places of the flattened window."""
        game = model.game
        places = np.unravel_index(rows, steps.shape)
        chosen = steps[places]
        chances = starting_from(chosen["mover"].astype(np.int64), chosen["expected"][:, CHANCES, : game.num_players])
        arrays = self.observations[places], self.masks[places], chosen["choice"].astype(np.int64), chances
        observations, masks, choices, targets = (torch.from_numpy(array).to(model.spread.device) for array in arrays)
        logits, returns = checked_outputs(model.name, model.network(observations, masks), masks, game.num_players)
        choice_loss = functional.cross_entropy(logits.where(masks, -1e9), choices, reduction="sum")
        return choice_loss + (returns - returns_from_chances(game, targets)).square().sum()
