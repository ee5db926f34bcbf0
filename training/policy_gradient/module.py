"""Any torch module as the trainer's network. It is called on many games at once, on any device."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from paleogym.agents.networks.policies import PolicyAgent, PolicyFunction, inputs_of
from paleogym.agents.networks.values import chances_from_returns, returns_from_chances
from paleogym.agents.sparse.advice import new_advice
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.training.distributed import Workers
from paleogym.training.model import load_tensors, section
from paleogym.training.networks.custom import checked_outputs, copy_of
from paleogym.training.policy_gradient.games import move_by_outputs
from paleogym.training.policy_gradient.loss import Figures, Outputs, Samples, Weights, loss_of
from paleogym.training.policy_gradient.models import Model
from paleogym.training.policy_gradient.shards import Objective, Shard, split
from paleogym.training.policy_gradient.soap import Soap
from paleogym.training.policy_gradient.tables import Company, Dealer, Tables

CRITIC_WIDTH = 128
LEAST_CHANCE = 1e-3


class Critic(nn.Module):
    """Each seat's utility to come, from the observation and from the returns that the module expects."""

    def __init__(self, game: Game) -> None:
        super().__init__()
        self.first = nn.Linear(game.encoded_size + game.num_players, CRITIC_WIDTH)
        self.second = nn.Linear(CRITIC_WIDTH, CRITIC_WIDTH)
        self.last = nn.Linear(CRITIC_WIDTH + game.num_players, game.num_players)

    def forward(self, observations: Tensor, returns: Tensor) -> Tensor:
        hidden = self.first(torch.cat([observations, returns], dim=1)).relu()
        hidden = hidden + self.second(hidden).relu()
        return self.last(torch.cat([hidden, returns], dim=1))


class ModuleModel(Model):
    """The module's values learn the returns of winning, as search needs. The copy that trains has a critic too."""

    def __init__(self, game: Game, name: str, module: nn.Module, critic: Critic | None = None) -> None:
        super().__init__()
        self.game = game
        self.name = name
        self.network = module
        self.critic = critic

    def _inputs(self, slots: Array, rows: Array) -> list[Tensor]:
        return [torch.from_numpy(array).to(self.spread.device) for array in inputs_of(self.game, slots, rows)]

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Outputs, Tensor]:
        """Also gives the module's own values."""
        assert self.critic is not None
        logits, returns = checked_outputs(self.name, self.network(observations, masks), masks, self.game.num_players)
        expected = returns.detach().clamp(-1, 1)
        chances = chances_from_returns(self.game, expected).clamp(min=LEAST_CHANCE)
        return Outputs(logits, self.critic(observations, expected), chances.log()), returns

    def new_optimizer(self, longest_side: int) -> Soap:
        return Soap((parameter for parameter in self.parameters() if parameter.requires_grad), longest_side)

    @torch.no_grad()
    def play(self, objective: Objective, company: Company, decisions: int, key: np.uint64) -> list[Shard]:
        advice = new_advice(self.game)

        def move(tables: Tables, rows: Array, shard: Shard) -> None:
            outputs, _ = self(*self._inputs(tables.slots, rows))
            move_by_outputs(torch.cat(outputs, dim=1).cpu().numpy(), advice, objective, tables, rows, shard)

        self.eval()
        return split(Dealer(self.game, company, decisions, key).play(objective, move), 1)

    def learn(
        self, weights: Weights, shards: Sequence[Shard], rows: Sequence[Array], optimizer: Soap, workers: Workers
    ) -> dict[str, float]:
        self.train()
        parameters = optimizer.param_groups[0]["params"]
        for parameter in parameters:  # every worker must send every gradient
            parameter.grad = torch.zeros_like(parameter)
        figures = dict.fromkeys(Figures.fields, torch.zeros(()))
        if len(rows[0]) > 1:  # batch normalisation refuses a single row
            observations, masks = self._inputs(shards[0].slots, rows[0])
            samples = self._samples(shards[0].targets[rows[0]], masks)
            outputs, returns = self(observations, masks)
            loss, figures = loss_of(weights, outputs, samples)
            errors = returns - returns_from_chances(self.game, samples.chances)
            (loss + weights.value * weights.scale * errors.square().sum() / 2).backward()
        gradients = [parameter.grad for parameter in parameters]
        workers.average(gradients)
        workers.broadcast(self.network.buffers())  # such as running statistics, as DistributedDataParallel does
        figures["gradient_norm"] = nn.utils.get_total_norm(gradients)
        optimizer.step()
        return {name: figure.item() for name, figure in figures.items()}

    def _samples(self, targets: Array, masks: Tensor) -> Samples:
        def column(name: str) -> Tensor:
            return torch.from_numpy(targets[name].copy()).to(masks.device)

        return Samples(
            mask=masks,
            magnet_logits=torch.zeros(masks.shape, device=masks.device),
            action=(masks.cumsum(dim=1) <= column("rank")[:, None]).sum(dim=1),
            probability=column("probability"),
            weight=column("weight"),
            advantage=column("advantage"),
            values=column("values")[:, : self.game.num_players],
            chances=column("chances")[:, : self.game.num_players],
        )

    def agent(self, tensors: Mapping[str, Array], mixes: bool) -> BatchAgent:
        module = copy_of(self.network).eval()
        load_tensors(module, section("network", tensors), "the checkpoint")
        return PolicyAgent(self.name, self.game, 0, PolicyFunction(module), mixes)
