"""What a run asks of a method of training, and how a method declares its settings."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, NamedTuple, Self

import torch
from torch import nn

from paleogym.benchmarks.workers.executor import Executor, MakeWorker
from paleogym.core.game import Game
from paleogym.util import checks


@dataclass
class Progress:
    """How far a run has come. It is stored in the checkpoint."""

    seed: int
    budget: float  # seconds, like the next two
    imitation_until: float
    elapsed: float = 0.0
    samples: int = 0
    rival: str = "random"
    win_rate: float | None = None  # against a table of that rival, at the last save

    @property
    def imitating(self) -> bool:
        return self.elapsed < self.imitation_until

    @property
    def share_of_stage(self) -> float:
        if self.imitating:
            return self.elapsed / self.imitation_until
        return (self.elapsed - self.imitation_until) / (self.budget - self.imitation_until)


def setting(default: Any, low: float = 0, high: float = math.inf) -> Any:
    """A field of a method's settings. A number must lie within these limits."""
    return field(default=default, metadata={"limits": (low, high)})


@dataclass(frozen=True)
class CheckedSettings:
    def __post_init__(self) -> None:
        for entry in fields(self):
            value, name, (low, high) = getattr(self, entry.name), f"the setting {entry.name}", entry.metadata["limits"]
            if entry.type is str:
                if not isinstance(value, str):
                    raise ValueError(f"{name} must be text, not {checks.show(value)}")
            else:
                check = checks.integer if entry.type is int else checks.number
                object.__setattr__(self, entry.name, check(value, name, low, high))


class Setup(NamedTuple):
    game: Game
    settings: Any
    progress: Progress
    seed: int  # of games that the run has not played yet
    stored: Mapping[str, Any] | None  # a resumed run's header, with what `Learner.stored` added
    threads: int
    device: torch.device
    on_ray: Callable[[MakeWorker], Executor] | None = None  # starts workers, which the run dismisses


class Learner(ABC):
    """A run calls `advance` until its time is up. It saves and restores `model` and `optimizer`."""

    network: ClassVar[str]  # the kind of network, by which `paleogym.agents.load` picks a player for the checkpoint
    model: nn.Module
    optimizer: torch.optim.Optimizer

    @classmethod
    def why_not(cls, game: Game) -> str | None:
        """The reason why this method cannot learn a game."""
        return None

    @classmethod
    @abstractmethod
    def for_run(cls, setup: Setup) -> Self: ...

    @abstractmethod
    def advance(self, progress: Progress) -> dict[str, float]:
        """Learn for about a second at most, add to `progress.samples`, and return figures to log."""

    def stored(self) -> dict[str, Any]:
        """Whatever else the checkpoint must keep, as JSON."""
        return {}

    def close(self) -> None:  # noqa: B027 (most methods leave nothing running)
        """Stop any work in the background."""
