"""What a run asks of a method of training. A new method is a `Learner`, its settings, and an entry in `methods.py`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import torch
from torch import nn

from paleogym.agents.networks.checkpoints import Checkpoint
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.training.description import CheckedSettings, Progress, Run


class Learner(ABC):
    """A run calls `advance` until its budget is spent. It saves and restores `model`, `optimizer` and `state`.

    A run that is killed and resumed must end with the same tensors as one that is not. So `advance` may depend only on
    those three, on `progress.key`, `.samples` and `.share_of_stage`, and on the settings. The run seeds the global
    generators of torch, NumPy and Python around `for_run` and every `advance`, and then restores the caller's.
    """

    networks: ClassVar[Sequence[str]]  # the kinds that it trains, its own first. A checkpoint's kind picks its player.
    has_pool: ClassVar[bool] = False  # otherwise `opponents=` is refused
    can_mix: ClassVar[bool] = True  # otherwise it is no default for a game that needs a mixed policy
    data_parallel: ClassVar[bool] = False  # whether several workers can learn together; see `assist`
    model: nn.Module
    optimizer: torch.optim.Optimizer

    @classmethod
    def why_not(cls, game: Game) -> str | None:
        """The reason why this method cannot learn a game."""
        return None

    @classmethod
    @abstractmethod
    def for_run(cls, run: Run, weights: Checkpoint | None, resume: bool) -> Self:
        """A learner with new weights. The run then loads `weights`, its own or its start's, and calls `restore`."""

    @abstractmethod
    def advance(self, progress: Progress) -> dict[str, float]:
        """Learn for about a second at most, add to `progress.samples`, and return figures to log."""

    def imitation_budget(self, progress: Progress) -> float:
        """How much of a new network's budget goes on imitating the game's heuristic."""
        return 0.0

    def assist(self) -> None:
        """In a data-parallel method, on every worker but the first: join in each `advance` until the run ends."""
        raise NotImplementedError

    def stored(self) -> dict[str, Any]:
        """What the checkpoint's header must keep, as JSON."""
        return {}

    def extras(self) -> dict[str, Array]:
        """Tensors that the run's agent needs beside the model's."""
        return {}

    def state(self) -> dict[str, Array]:
        """Whatever else the next `advance` depends on, such as past selves or a replay buffer."""
        return {}

    def restore(self, state: Mapping[str, Array]) -> None:  # noqa: B027 (optional)
        """Take back `state`, once weights are loaded. It is empty after `start=`, or if the checkpoint has none."""

    def export(self, folder: Path) -> None:  # noqa: B027 (optional)
        """Write any further file that the run's agent needs. It is called before each checkpoint is written."""

    def agent(self) -> Any:
        """The agent to rate, or None for the one that the checkpoint gives."""
        return None

    def close(self) -> None:  # noqa: B027 (optional)
        """Stop any work in the background."""


class Method(NamedTuple):
    """A method of training."""

    learner: type[Learner]
    defaults: CheckedSettings
