"""What `mmd` asks of a network."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from paleogym.jit.structs import Array
from paleogym.training.distributed import Workers
from paleogym.training.mmd.games import Objective, Shard
from paleogym.training.mmd.loss import Loss
from paleogym.training.mmd.soap import Soap


class Model(nn.Module, ABC):
    """A network, with the spread of scores that its values are measured in."""

    spread: Tensor  # about the standard deviation of the final scores at a table
    fitted: Tensor  # how often that was updated

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("spread", torch.tensor([10.0]))
        self.register_buffer("fitted", torch.zeros(1))

    @abstractmethod
    def new_optimizer(self) -> Soap:
        """For its parameters."""

    @abstractmethod
    def play(self, objective: Objective, decisions: int, key: np.uint64) -> list[Shard]:
        """Whole games with so many decisions in all, as a shard from each thread."""

    @abstractmethod
    def learn(
        self, loss: Loss, shards: Sequence[Shard], rows: Sequence[Array], optimizer: Soap, workers: Workers
    ) -> Array:
        """One step on these rows of each shard, and on the other workers' rows. Returns a record of `Figures`."""

    def prepare(self, shards: Sequence[Shard], workers: Workers) -> None:
        """Called before the steps on these shards."""

    def close(self) -> None:
        """Stop any threads."""
