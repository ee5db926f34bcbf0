"""A network for any game, built from `game.entities`. It is an ordinary torch module.

Inside, the batch is the last axis. Gathering an entity's floats or an action's scores then copies whole rows, and
each layer is one matrix product, which is what makes it cheap on a CPU.
"""

import numpy as np
import torch
from torch import Tensor, nn

from paleogym.agents.networks.entity_wiring import KindWiring, wiring_of
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.util import checks


def random_observations(game: Game) -> Array:
    """Encoded, from all stages of some random games."""
    batch, seen = game.batch(16, seed=0), []
    for move in range(512):
        if move % 8 == 0:
            seen.append(game.encode(batch.latest.observation))
        batch.step(batch.random_actions())
    return np.concatenate(seen)


def _dense(layer: nn.Linear, inputs: Tensor) -> Tensor:
    return torch.addmm(layer.bias[:, None], layer.weight, inputs)


class Reader(nn.Linear):
    """A first layer, which gathers its floats and standardises them: alike for every entity of a kind."""

    columns: Tensor
    mean: Tensor
    scale: Tensor

    def __init__(self, columns: Tensor, outputs: int) -> None:
        super().__init__(len(columns), outputs)
        self.register_buffer("columns", columns.flatten(), persistent=False)
        self.register_buffer("mean", torch.zeros(len(columns)))
        self.register_buffer("scale", torch.ones(len(columns)))

    def _gathered(self, floats: Tensor) -> Tensor:
        return floats.index_select(0, self.columns).view(self.in_features, -1)

    def fit(self, floats: Tensor) -> None:
        """Take each feature's mean and spread from (encoded_size, N) floats."""
        gathered = self._gathered(floats)
        self.mean.copy_(gathered.mean(dim=1))
        self.scale.copy_(1 / (gathered.std(dim=1, correction=0) + 0.2))  # the floor keeps rare flags from shouting

    def forward(self, floats: Tensor) -> Tensor:
        weight = self.weight * self.scale
        return torch.addmm((self.bias - weight @ self.mean)[:, None], weight, self._gathered(floats))


class Kind(nn.Module):
    """The layers that all entities of one kind share. Embeddings are (size, count, N)."""

    adjacency: Tensor

    def __init__(self, wiring: KindWiring, size: int, width: int) -> None:
        super().__init__()
        self.size, self.count, self.ordered, self.roles = size, wiring.columns.shape[1], wiring.ordered, wiring.roles
        self.reader = Reader(torch.from_numpy(wiring.columns), size)
        self.identity = nn.Parameter(0.1 * torch.randn(size, self.count))  # such as a card's price, which is its place
        self.mix = None if wiring.adjacency is None else nn.Linear(size, size)
        if wiring.adjacency is not None:
            self.register_buffer("adjacency", torch.from_numpy(wiring.adjacency), persistent=False)
        self.summary = nn.Linear(size * self.count if self.ordered else size, width, bias=False)
        if self.roles:
            self.context, self.refine = nn.Linear(width, size), nn.Linear(size, size, bias=False)
            self.score = nn.Linear(size, self.roles, bias=False)

    def embed(self, floats: Tensor) -> Tensor:
        """Each entity from its own floats, and then from its neighbours' embeddings."""
        embeddings = (self.reader(floats).view(self.size, self.count, -1) + self.identity[:, :, None]).relu_()
        if self.mix is None:
            return embeddings
        around = torch.bmm(self.adjacency.expand(self.size, -1, -1), embeddings)
        return embeddings + _dense(self.mix, around.flatten(1)).relu_().view_as(embeddings)

    def pooled(self, embeddings: Tensor) -> Tensor:
        """What the trunk sees of the kind."""
        return embeddings.flatten(0, 1) if self.ordered else embeddings.sum(dim=1) * self.count**-0.5

    def scores(self, embeddings: Tensor, hidden: Tensor) -> Tensor:
        """(roles * count, N): how good each entity is for each use, in the light of the whole position."""
        own = (self.refine.weight @ embeddings.flatten(1)).view_as(embeddings)
        judged = (own + _dense(self.context, hidden)[:, None]).relu_()
        return (self.score.weight @ judged.flatten(1)).view(self.roles * self.count, -1)


class EntityNetwork(nn.Module):
    """A policy and a value for any game, with shared weights for each kind of entity.

    Each entity is embedded from its own floats and its neighbours'. A trunk reads the table's floats, each seat and
    the sum of every other kind. An action's logit is one from the trunk, plus a score of each entity that it
    concerns. The weights fit every player count of the game.

    Args:
        game: From `paleogym.load`.
        width: The size of the trunk's layers.
        depth: How many layers the trunk has.
        entity_width: The size of an entity's embedding.
    """

    rows: Tensor

    def __init__(self, game: Game, width: int = 128, depth: int = 2, entity_width: int = 32) -> None:
        super().__init__()
        self.width, self.players = checks.integer(width, "width", 1, 1 << 14), game.num_players
        depth, size = checks.integer(depth, "depth", 1, 64), checks.integer(entity_width, "entity_width", 1, 1 << 12)
        wiring = wiring_of(game)
        self.table = Reader(torch.from_numpy(wiring.table), width) if len(wiring.table) else None
        self.kinds = nn.ModuleList(Kind(kind, size, width) for kind in wiring.kinds)
        self.hidden = nn.ModuleList(nn.Linear(width, width) for _ in range(depth - 1))
        self.policy = nn.Linear(width, game.num_actions)
        self.value = nn.Linear(width, max(game.num_players, *game.internal.rules.player_counts))
        self.register_buffer("rows", torch.from_numpy(wiring.scores), persistent=False)
        with torch.no_grad():
            for head in (self.policy, self.value):
                head.weight *= 0.1
                head.bias.zero_()
            for kind in self._kinds():
                kind.summary.weight *= len(self.kinds) ** -0.5
                if kind.roles:
                    kind.score.weight *= 0.1
        self.fit(torch.from_numpy(random_observations(game)))

    def _kinds(self) -> list[Kind]:
        return [kind for kind in self.kinds if isinstance(kind, Kind)]

    @torch.no_grad()
    def fit(self, observations: Tensor) -> None:
        """Standardise the inputs by this sample of encoded observations, in place of one from random play."""
        floats = observations.T.contiguous()
        for reader in self.modules():
            if isinstance(reader, Reader):
                reader.fit(floats)

    def logits_and_hidden(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Unmasked logits (N, actions), and the trunk's last layer (N, width) for heads of your own."""
        floats = observations.T.contiguous()
        embedded = [(kind, kind.embed(floats)) for kind in self._kinds()]
        hidden = floats.new_zeros(1, 1) if self.table is None else self.table(floats)
        if embedded:
            summaries = torch.cat([kind.summary.weight for kind, _ in embedded], dim=1)
            hidden = torch.addmm(hidden, summaries, torch.cat([kind.pooled(each) for kind, each in embedded]))
        hidden = hidden.relu_()
        for layer in self.hidden.children():
            assert isinstance(layer, nn.Linear)
            hidden = hidden + _dense(layer, hidden).relu_()
        logits = _dense(self.policy, hidden)
        scores = [kind.scores(each, hidden) for kind, each in embedded if kind.roles]
        padded = torch.cat([torch.zeros_like(logits[:1]), *scores])
        for rows in self.rows.unbind():
            logits = logits + padded.index_select(0, rows)
        return logits.T.contiguous(), hidden.T

    def forward(self, observations: Tensor, masks: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Unmasked logits (N, actions) and values (N, players) with the mover first, as `from_policy` takes them."""
        logits, hidden = self.logits_and_hidden(observations)
        return logits, self.value(hidden)[:, : self.players]
