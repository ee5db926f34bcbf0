"""A user's network under `mmd`. It is called on many games at once, on any device."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from paleogym.agents.networks.policies import inputs_of
from paleogym.core.bits import count_legal
from paleogym.core.game import Game
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.training.mmd.distributed import Workers
from paleogym.training.mmd.games import Objective, Shard, play_batched
from paleogym.training.mmd.loss import Figures, Loss, write_gradient
from paleogym.training.mmd.models import Model
from paleogym.training.mmd.soap import Soap
from paleogym.training.networks.custom import checked_outputs


@kernel
def _write_gradients(
    loss: Loss, results: Array, players: int, shard: Shard, rows: Array, gradients: Array, figures: Array
) -> None:
    for index, row in enumerate(rows):
        count, priors, target = count_legal(shard.slots[row].legal), shard.priors[row], shard.targets[row]
        write_gradient(loss, results[index], count, players, priors, target, gradients[index], figures[0])


class CustomModel(Model):
    """Its values are each seat's utility to come. It gives no chances of winning, so those logits stay at zero."""

    def __init__(self, game: Game, name: str, module: nn.Module) -> None:
        super().__init__()
        self.game, self.name, self.network = game, name, module

    def results(self, slots: Array) -> Tensor:
        """A row like `Network.results` for each slot."""
        players, device = self.game.num_players, self.spread.device
        inputs = inputs_of(self.game, slots, np.arange(len(slots)))
        observations, masks = (torch.from_numpy(array).to(device) for array in inputs)
        outputs = torch.cat(checked_outputs(self.name, self.network(observations, masks), masks, players), dim=1)
        wanted = nn.functional.pad(masks, (0, players), value=True)
        filled = torch.arange(outputs.shape[1] + players, device=device) < wanted.sum(dim=1, keepdim=True)
        return torch.zeros(filled.shape, device=device).masked_scatter(filled, outputs[wanted].float())

    def new_optimizer(self) -> Soap:
        return Soap(parameter for parameter in self.parameters() if parameter.requires_grad)

    @torch.no_grad()
    def play(self, objective: Objective, decisions: int, key: np.uint64) -> list[Shard]:
        self.eval()
        return [play_batched(self.game, lambda slots: self.results(slots).cpu().numpy(), objective, decisions, key)]

    def learn(
        self, loss: Loss, shards: Sequence[Shard], rows: Sequence[Array], optimizer: Soap, workers: Workers
    ) -> Array:
        self.train()
        figures, parameters = np.zeros(1, Figures.dtype), optimizer.param_groups[0]["params"]
        for parameter in parameters:  # every worker must send every gradient
            parameter.grad = torch.zeros_like(parameter)
        if len(rows[0]):
            results = self.results(shards[0].slots[rows[0]])
            gradients, players = np.zeros(results.shape, np.float32), self.game.num_players
            _write_gradients(loss, results.detach().cpu().numpy(), players, shards[0], rows[0], gradients, figures)
            results.backward(torch.from_numpy(gradients).to(results.device))
        workers.average([parameter.grad for parameter in parameters])
        optimizer.step()
        return figures
