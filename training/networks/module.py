"""Any torch module as a trainer's network. It is called on many games at once, on any device."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn

from paleogym.agents.networks.checkpoints import load_tensors, section
from paleogym.agents.networks.policies import PolicyAgent, PolicyFunction, inputs_of
from paleogym.agents.networks.values import chances_from_returns
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.training.distributed import Workers
from paleogym.training.networks.custom import checked_outputs, copy_of
from paleogym.training.soap import Soap

CRITIC_WIDTH = 128
LEAST_CHANCE = 1e-3


class Outputs(NamedTuple):
    """A network's, with a row for each decision. Seats begin with the mover."""

    logits: Tensor  # by action
    values: Tensor  # each seat's utility to come
    win_logits: Tensor  # whose softmax is each seat's chance of winning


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


class ModuleModel(nn.Module):
    """The module's values learn the returns of winning, as search needs. The copy that trains has a critic too."""

    spread: Tensor  # `NetworkLearner` adds these two
    fitted: Tensor

    def __init__(self, game: Game, name: str, module: nn.Module, critic: nn.Module | None = None) -> None:
        super().__init__()
        self.game = game
        self.name = name
        self.network = module
        self.critic = critic

    def inputs(self, slots: Array, rows: Array) -> list[Tensor]:
        """The observations and masks of the seats to move, on its device."""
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

    def descend(self, loss: Tensor | None, optimizer: Soap, workers: Workers) -> float:
        """Take one step with the other workers, even without a loss of its own. Returns the norm of the gradient."""
        parameters = optimizer.param_groups[0]["params"]
        for parameter in parameters:  # every worker must send every gradient
            parameter.grad = torch.zeros_like(parameter)
        if loss is not None:
            loss.backward()
        gradients = [parameter.grad for parameter in parameters]
        workers.average(gradients)
        workers.broadcast(self.network.buffers())  # such as running statistics, as DistributedDataParallel does
        norm = nn.utils.get_total_norm(gradients).item()
        optimizer.step()
        return norm

    def agent(self, tensors: Mapping[str, Array], mixes: bool) -> BatchAgent:
        """This network with other weights."""
        module = copy_of(self.network).eval()
        load_tensors(module, section("network", tensors), "the checkpoint")
        return PolicyAgent(self.name, self.game, 0, PolicyFunction(module), mixes)
