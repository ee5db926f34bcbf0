"""What the trainer asks of a network."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from paleogym.core.agent import BatchAgent
from paleogym.jit.structs import Array
from paleogym.training.distributed import Workers
from paleogym.training.policy_gradient.loss import Weights
from paleogym.training.policy_gradient.shards import Objective, Shard
from paleogym.training.policy_gradient.soap import Soap
from paleogym.training.policy_gradient.tables import Company


class Model(nn.Module, ABC):
    """A network, with the spread of scores that its values are measured in."""

    spread: Tensor  # about the standard deviation of the final scores at a table
    fitted: Tensor  # how often that was updated

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("spread", torch.tensor([10.0]))
        self.register_buffer("fitted", torch.zeros(1))

    @abstractmethod
    def new_optimizer(self, longest_side: int) -> Soap:
        """For its parameters."""

    @abstractmethod
    def play(self, objective: Objective, company: Company, decisions: int, key: np.uint64) -> list[Shard]:
        """Whole games with so many of its decisions in all, as a shard for each thread."""

    @abstractmethod
    def learn(
        self, weights: Weights, shards: Sequence[Shard], rows: Sequence[Array], optimizer: Soap, workers: Workers
    ) -> dict[str, float]:
        """One step on these rows of each shard, and on the other workers' rows.

        Returns this worker's `Figures`, and the `gradient_norm` of the loss's sum.
        """

    @abstractmethod
    def agent(self, tensors: Mapping[str, Array], mixes: bool) -> BatchAgent:
        """This network with other weights, as an opponent."""

    def prepare(self, shards: Sequence[Shard], workers: Workers) -> None:
        """Called before the steps on these shards."""

    def close(self) -> None:
        """Stop any threads."""
