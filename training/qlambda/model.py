"""The value network in torch. `paleogym.agents.values.network` runs the same weights in Numba."""

import numpy as np
import torch
from torch import Tensor, nn

from paleogym.agents.networks.policies import PolicyFunction
from paleogym.agents.values import network
from paleogym.agents.values.afterstates import MOST_SHARPNESS, new_decision
from paleogym.agents.values.batched import BatchedValueAgent
from paleogym.agents.values.network import EDGE, EMBEDDING, GAINS, NARROW, SHARPNESS, WIDE, Kind
from paleogym.core.game import Game
from paleogym.jit.vectors import has_fast_bfloat16
from paleogym.training.networks.custom import checked_outputs


class Embedder(nn.Module):
    """Embeds each entity of one kind, and adds the embeddings up."""

    columns: Tensor
    around: Tensor | None  # adds up the features of each entity's neighbours

    def __init__(self, kind: Kind, own: int) -> None:
        super().__init__()
        self.count, self.features = kind.columns.shape
        self.weight = nn.Parameter(0.3 * torch.randn(EMBEDDING, kind.inputs))
        self.own = nn.Parameter(0.05 * torch.randn(EMBEDDING, own))
        self.identity = nn.Parameter(0.1 * torch.randn(EMBEDDING, self.count) - 0.3)  # such as a card's price
        around = None
        if kind.adjacency is not None:
            around = torch.kron(torch.from_numpy(kind.adjacency), torch.eye(self.features))
        self.register_buffer("columns", torch.from_numpy(kind.columns).flatten(), persistent=False)
        self.register_buffer("around", around, persistent=False)
        with torch.no_grad():
            self.weight[:, self.features :] *= 0.3

    def forward(self, floats: Tensor, own: Tensor) -> Tensor:
        """From (N, inputs) to (N, EMBEDDING), in the precision of the inputs."""
        features, shape = floats.gather(1, self.columns.expand(len(floats), -1)), (-1, self.count, self.features)
        weight = self.weight.to(floats.dtype).T
        sums = features.view(shape) @ weight[: self.features] + self.identity.T.contiguous().to(floats.dtype)
        sums += nn.functional.linear(own, self.own.to(own.dtype))[:, None]
        if self.around is not None:
            sums += (features @ self.around.to(floats.dtype).T).view(shape) @ weight[self.features :]
        return sums.relu_().sum(dim=1) * self.count**-0.5


class Model(nn.Module):
    """Turns a network's outputs into values, as `afterstates.write_estimate` does."""

    mean: Tensor
    variance: Tensor
    spread: Tensor
    fitted: Tensor  # how often those three were updated

    def __init__(self, game: Game) -> None:
        super().__init__()
        inputs, self.seats, self.players = network.inputs_of(game), network.seats_of(game), game.num_players
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("variance", torch.ones(inputs))
        self.register_buffer("spread", torch.ones(1))
        self.register_buffer("fitted", torch.zeros(1))

    def outputs(self, inputs: Tensor, actions: Tensor) -> Tensor:
        """(N, outputs), which `network` names."""
        raise NotImplementedError

    def forward(self, inputs: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        """Each seat's log-chance of winning and its final score in spreads, as (seats, N): sums over seats are fast."""
        outputs = self.outputs(inputs, actions).T
        scores = inputs[:, -self.seats :].T[: self.players] / self.spread + outputs[GAINS : GAINS + self.players]
        scores = scores.contiguous()
        logits = outputs[SHARPNESS].clamp(max=MOST_SHARPNESS).exp() * (scores - scores.mean(dim=0))
        logits = torch.cat([logits[:1] + outputs[EDGE], logits[1:]])
        return logits.log_softmax(dim=0), scores


class BuiltInModel(Model):
    """The default network. Its large products are in bfloat16 on a CPU that is fast at that."""

    own: Tensor

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.register_buffer("own", torch.from_numpy(network.own_columns(game)), persistent=False)
        self.kinds = nn.ModuleList(Embedder(kind, len(self.own)) for kind in network.kinds_of(game))
        self.actions = nn.Embedding(game.num_actions, NARROW)
        self.wide = nn.Linear(len(self.mean) + EMBEDDING * len(self.kinds), WIDE)
        self.narrow, self.deep = nn.Linear(WIDE, NARROW), nn.Linear(NARROW, NARROW)
        self.last = nn.Linear(NARROW, GAINS + self.seats)
        self.cpu_dtype = torch.bfloat16 if has_fast_bfloat16() else torch.float32
        with torch.no_grad():
            self.actions.weight.zero_()
            self.last.weight *= 0.1
            self.last.bias.zero_()

    def outputs(self, inputs: Tensor, actions: Tensor) -> Tensor:
        dtype = self.cpu_dtype if inputs.is_cpu else torch.float32
        floats, scale = inputs.to(dtype), network.scale_of(self.variance)
        centred = floats - self.mean.to(dtype)
        # The two parts of the wide layer are multiplied apart, since the inputs need no gradient.
        plain, pooled = self.wide.weight.tensor_split([inputs.shape[1]], dim=1)
        wide = nn.functional.linear(centred, (plain * scale).to(dtype), self.wide.bias.to(dtype))
        if self.kinds:
            own = centred.gather(1, self.own.expand(len(inputs), -1)) * scale[self.own].to(dtype)
            wide.addmm_(torch.cat([kind(floats, own) for kind in self.kinds], dim=1), pooled.to(dtype).T)
        narrow = nn.functional.linear(wide.relu_(), self.narrow.weight.to(dtype)).float()
        hidden = (narrow + self.narrow.bias + self.actions(actions)).relu_()
        return self.last(hidden + self.deep(hidden).relu_())


class CustomModel(Model):
    """A user's module, used as `paleogym.agents.values.batched` describes."""

    def __init__(self, game: Game, name: str, module: nn.Module) -> None:
        super().__init__(game)
        self.game, self.name, self.network = game, name, module
        self.sharpness = nn.Parameter(torch.zeros(1))
        masks = torch.ones(2, game.num_actions, dtype=torch.bool)
        example = PolicyFunction(module.cpu())(np.zeros((2, game.encoded_size), np.float32), masks.numpy())
        checked_outputs(name, example, masks, self.players)

    def outputs(self, inputs: Tensor, actions: Tensor) -> Tensor:
        masks = nn.functional.one_hot(actions, self.game.num_actions).bool()
        logits, values = self.network(inputs[:, : self.game.encoded_size].contiguous(), masks)
        own, sharpness = values[:, :1] + logits.gather(1, actions[:, None]), self.sharpness.expand(len(inputs), 1)
        return torch.cat([sharpness, torch.zeros_like(own), own, values[:, 1:]], dim=1)

    def agent(self, margin_weight: float) -> BatchedValueAgent:
        """An agent that plays by the module itself."""
        decision = new_decision(self.game, self.spread.item(), margin_weight)
        return BatchedValueAgent(self.name, self.game, 0, PolicyFunction(self.network), decision, self.sharpness.item())
