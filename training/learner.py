"""What a run asks of a method of training, and how a method declares its settings."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import torch
from torch import nn

from paleogym.agents.networks.checkpoints import Checkpoint
from paleogym.benchmarks.workers.executor import Executor, MakeWorker
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.training.networks.choice import NetworkChoice
from paleogym.util import checks

SECONDS, STEPS = "seconds", "steps"


@dataclass
class Progress:
    """How far a run has come. It is stored in the checkpoint."""

    seed: int
    budget: float  # in `unit`, like the next
    imitation_until: float
    elapsed: float = 0.0  # seconds
    samples: int = 0  # decisions
    rival: str = "random"
    win_rate: float | None = None  # against a table of that rival, at the last save
    unit: str = SECONDS

    @property
    def spent(self) -> float:
        """How much of the budget is used."""
        return self.samples if self.unit == STEPS else self.elapsed

    @property
    def imitating(self) -> bool:
        return self.spent < self.imitation_until

    @property
    def share_of_stage(self) -> float:
        """From 0 to 1, for schedules. Under a budget of steps it does not depend on the clock."""
        if self.imitating:
            return self.spent / self.imitation_until
        return (self.spent - self.imitation_until) / (self.budget - self.imitation_until)

    @property
    def key(self) -> int:
        """A seed for this update. A generator that is seeded with it at every update has no state to store."""
        return int(branches(self.seed, self.samples)[0])


def setting(default: Any, low: float = 0, high: float = math.inf) -> Any:
    """A field of a method's settings. A number must lie within these limits."""
    return field(default=default, metadata={"limits": (low, high)})


@dataclass(frozen=True)
class CheckedSettings:
    """The base of a method's settings, whose fields are made with `setting`."""

    def __post_init__(self) -> None:
        for entry in fields(self):
            value, (low, high) = getattr(self, entry.name), entry.metadata["limits"]
            name = f"the setting {entry.name}"
            if entry.type is str:
                if not isinstance(value, str):
                    raise ValueError(f"{name} must be text, not {checks.show(value)}")
            else:
                check = checks.integer if entry.type is int else checks.number
                object.__setattr__(self, entry.name, check(value, name, low, high))


class Setup(NamedTuple):
    """What a method is given to begin or resume a run."""

    game: Game
    settings: Any
    progress: Progress
    seed: int  # of games that the run has not played yet
    stored: Mapping[str, Any] | None  # a resumed run's header, with what `Learner.stored` added
    threads: int
    device: torch.device
    on_ray: Callable[[MakeWorker], Executor] | None = None  # starts workers, which the run dismisses
    network: NetworkChoice | None = None  # for a method that has `networks`
    opponents: Sequence[Any] = ()  # for one that `has_pool`
    weights: Checkpoint | None = None  # that the run will load: its own, or those of `start`


class Learner(ABC):
    """A run calls `advance` until its budget is spent. It saves and restores `model`, `optimizer` and `state`.

    A run that is killed and resumed must end with the same tensors as one that is not. So `advance` may depend only on
    those three, on `progress.key`, `.samples` and `.share_of_stage`, and on the settings. The run seeds the global
    generators of torch, NumPy and Python around `for_run` and every `advance`, and then restores the caller's.
    """

    network: str  # the kind of network, by which `paleogym.agents.load` picks a player for the checkpoint
    networks: ClassVar[Sequence[str]] = ()  # the kinds that `network=` may choose, the default first
    uses_device: ClassVar[bool] = False  # otherwise any device but the CPU is refused
    has_pool: ClassVar[bool] = False  # otherwise `opponents=` is refused
    can_mix: ClassVar[bool] = True  # otherwise it is no default for a game that needs a mixed policy
    data_parallel: ClassVar[bool] = False  # whether several workers can learn together; see `assist`
    model: nn.Module
    optimizer: torch.optim.Optimizer

    @classmethod
    def kinds(cls) -> Sequence[str]:
        """The kinds of network that it trains."""
        return cls.networks or [cls.network]

    @classmethod
    def why_not(cls, game: Game) -> str | None:
        """The reason why this method cannot learn a game."""
        return None

    @classmethod
    @abstractmethod
    def for_run(cls, setup: Setup) -> Self:
        """A learner with new weights. The run then loads any stored ones, and calls `restore`."""

    @abstractmethod
    def advance(self, progress: Progress) -> dict[str, float]:
        """Learn for about a second at most, add to `progress.samples`, and return figures to log."""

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
        """Whatever else the next `advance` depends on, such as games in progress or a replay buffer."""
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

    settings: type[CheckedSettings]
    learner: type[Learner]
