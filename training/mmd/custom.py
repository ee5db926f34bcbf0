"""A user's network under `mmd`. It is called on many games at once, on any device."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from paleogym.agents.networks.policies import inputs_of
from paleogym.agents.networks.values import chances_from_returns, returns_from_chances
from paleogym.core.bits import count_legal
from paleogym.core.game import Game
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.training.distributed import Workers
from paleogym.training.mmd.games import Objective, Shard, play_batched
from paleogym.training.mmd.loss import Figures, Loss, write_gradient
from paleogym.training.mmd.models import Model
from paleogym.training.mmd.soap import Soap
from paleogym.training.networks.custom import checked_outputs

CRITIC_WIDTH = 128
LEAST_CHANCE = 1e-3


@kernel
def _write_gradients(
    loss: Loss, results: Array, players: int, shard: Shard, rows: Array, gradients: Array, figures: Array
) -> None:
    for index, row in enumerate(rows):
        count, priors, target = count_legal(shard.slots[row].legal), shard.priors[row], shard.targets[row]
        write_gradient(loss, results[index], count, players, priors, target, gradients[index], figures[0])


class Critic(nn.Module):
    """Each seat's utility to come, from the observation and from the returns that the user's network expects."""

    def __init__(self, game: Game) -> None:
        super().__init__()
        self.first = nn.Linear(game.encoded_size + game.num_players, CRITIC_WIDTH)
        self.second = nn.Linear(CRITIC_WIDTH, CRITIC_WIDTH)
        self.last = nn.Linear(CRITIC_WIDTH + game.num_players, game.num_players)

    def forward(self, observations: Tensor, returns: Tensor) -> Tensor:
        hidden = self.first(torch.cat([observations, returns], dim=1)).relu()
        hidden = hidden + self.second(hidden).relu()
        return self.last(torch.cat([hidden, returns], dim=1))


class CustomModel(Model):
    """The module's values learn the returns of winning, as search needs. The copy that trains has a critic too."""

    def __init__(self, game: Game, name: str, module: nn.Module, critic: Critic | None = None) -> None:
        super().__init__()
        self.game = game
        self.name = name
        self.network = module
        self.critic = critic

    def results(self, slots: Array) -> tuple[Tensor, Tensor]:
        """A row like `Network.results` for each slot, and the module's own values."""
        assert self.critic is not None
        players, device = self.game.num_players, self.spread.device
        inputs = inputs_of(self.game, slots, np.arange(len(slots)))
        observations, masks = (torch.from_numpy(array).to(device) for array in inputs)
        logits, values = checked_outputs(self.name, self.network(observations, masks), masks, players)
        returns = values.detach().clamp(-1, 1)
        chances = chances_from_returns(self.game, returns).clamp(min=LEAST_CHANCE)
        outputs = torch.cat([logits, self.critic(observations, returns), chances.log()], dim=1)
        wanted = nn.functional.pad(masks, (0, 2 * players), value=True)
        filled = torch.arange(outputs.shape[1], device=device) < wanted.sum(dim=1, keepdim=True)
        return torch.zeros(filled.shape, device=device).masked_scatter(filled, outputs[wanted]), values

    def new_optimizer(self) -> Soap:
        return Soap(parameter for parameter in self.parameters() if parameter.requires_grad)

    @torch.no_grad()
    def play(self, objective: Objective, decisions: int, key: np.uint64) -> list[Shard]:
        self.eval()
        return [play_batched(self.game, lambda slots: self.results(slots)[0].cpu().numpy(), objective, decisions, key)]

    def learn(
        self, loss: Loss, shards: Sequence[Shard], rows: Sequence[Array], optimizer: Soap, workers: Workers
    ) -> Array:
        self.train()
        figures, parameters = np.zeros(1, Figures.dtype), optimizer.param_groups[0]["params"]
        for parameter in parameters:  # every worker must send every gradient
            parameter.grad = torch.zeros_like(parameter)
        if len(rows[0]) > 1:  # batch normalisation refuses a single row
            results, values = self.results(shards[0].slots[rows[0]])
            gradients, players = np.zeros(results.shape, np.float32), self.game.num_players
            _write_gradients(loss, results.detach().cpu().numpy(), players, shards[0], rows[0], gradients, figures)
            chances = torch.tensor(shards[0].targets["chances"][rows[0], :players], device=values.device)
            errors = values.detach() - returns_from_chances(self.game, chances)
            torch.autograd.backward(
                [results, values],
                [torch.from_numpy(gradients).to(results.device), loss.value_weight * loss.scale * errors],
            )
        workers.average([parameter.grad for parameter in parameters])
        workers.broadcast(self.network.buffers())  # such as running statistics, as DistributedDataParallel does
        optimizer.step()
        return figures
