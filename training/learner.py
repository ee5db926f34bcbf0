"""The contract between a run and a method of training: what the method is given, and what it must do.

A new method is a `Learner`, its `CheckedSettings`, and an entry in `methods.py` or in its game's registration.
`examples/new_method.py` is a whole one.
"""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, ClassVar, Self, get_type_hints

import torch
from torch import nn

from paleogym.agents.networks.checkpoints import CUSTOM, Checkpoint
from paleogym.core.agent import BatchAgent
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.training.distributed import cores_per_worker
from paleogym.training.networks.choice import ModuleSource
from paleogym.util import checks

SECONDS, STEPS = "seconds", "steps"
USUAL_THREADS = 8  # more would only wait for the optimizer


def setting(default: Any, low: float = 0, high: float = math.inf) -> Any:
    """A field of a method's settings. A number must lie within these limits."""
    return field(default=default, metadata={"limits": (low, high)})


def listed_names(names: str) -> list[str]:
    """Those of a setting that has commas between them."""
    return [name.strip() for name in names.split(",") if name.strip()]


def names_code(text: str) -> bool:
    """Whether a network's or some agents' names include a file that runs code as it is loaded."""
    return re.search(r"\.(py\s*:|(py|zip)\s*(,|$))", text, re.IGNORECASE) is not None


@dataclass(frozen=True)
class CheckedSettings:
    """The base of a method's settings: a frozen dataclass of `int`, `float` and `str` fields, made with `setting`."""

    def __post_init__(self) -> None:
        kinds = get_type_hints(type(self))
        for entry in fields(self):
            value = getattr(self, entry.name)
            name = f"the setting {entry.name}"
            kind = kinds[entry.name]
            if kind not in (int, float, str) or "limits" not in entry.metadata:
                raise TypeError(f"{name} must be an int, a float or a str, and be declared with setting(default)")
            if kind is not str:
                check = checks.integer if kind is int else checks.number
                object.__setattr__(self, entry.name, check(value, name, *entry.metadata["limits"]))
            elif not isinstance(value, str):
                raise ValueError(f"{name} must be text, not {checks.show(value)}")


@dataclass(frozen=True, kw_only=True)
class Run:
    """All that decides a run's result. `run.json` and the checkpoint's header hold it."""

    game: Game
    method: str
    settings: Any  # the method's `CheckedSettings`
    network: str | ModuleSource  # one of the method's own kinds, or a torch module
    opponents: Sequence[BatchAgent]  # those given from Python; the setting of that name has the rest
    seed: int
    steps: int | None  # the budget that was last given, in one of these two
    minutes: float | None
    threads: int | None  # None leaves it to the machine
    device: torch.device
    start: str | None  # where its first weights came from
    versions: Mapping[str, str]  # of the software
    earlier_versions: Sequence[Mapping[str, str]] = ()  # under which it was begun or resumed before

    @property
    def kind(self) -> str:
        """That of its network, which picks the player of its checkpoint."""
        return self.network if isinstance(self.network, str) else CUSTOM

    @property
    def threads_here(self) -> int:
        """The threads that this process may use."""
        return self.threads or min(cores_per_worker(), USUAL_THREADS)

    def to_json(self) -> dict[str, Any]:
        """Every field but the game, which has a header of its own."""
        plain = {name: value for name, value in vars(self).items() if name != "game"}
        return plain | {
            "settings": asdict(self.settings),
            "network": str(self.network),
            "opponents": [agent.name for agent in self.opponents],
            "device": str(self.device),
        }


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
    def is_finished(self) -> bool:
        """Whether all of it is used."""
        return self.spent >= self.budget

    @property
    def imitating(self) -> bool:
        """Whether the run is in the stage that `Learner.imitation_budget` asked for."""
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


class Learner(ABC):
    """A run calls `advance` until its budget is spent. It saves and restores `model`, `optimizer` and `state`.

    A run that is killed and resumed must end with the same tensors as one that is not. So `advance` may depend only on
    those three, on `progress.key`, `.samples` and `.share_of_stage`, and on the settings. The run seeds the global
    generators of torch, NumPy and Python around `for_run` and every `advance`, and then restores the caller's.
    """

    networks: ClassVar[Sequence[str]]  # the kinds that it trains, its own first. A checkpoint's kind picks its player.
    has_pool: ClassVar[bool] = False  # otherwise `opponents=` is refused
    can_mix: ClassVar[bool] = True  # otherwise it is no default for a game that needs a mixed policy
    any_device: ClassVar[bool] = False  # otherwise its own kind of network trains on the CPU alone
    data_parallel: ClassVar[bool] = False  # otherwise several workers are refused. Each calls `advance` in step.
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
        """How much of a new run's budget goes on imitating another agent."""
        return 0.0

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


@dataclass(frozen=True)
class Method:
    """A method of training. A game gives its own to `paleogym.agents.register`, by the names that `--method` takes.

    Attributes:
        learner: The subclass of `Learner` that plays and learns. Several methods may share one.
        defaults: Its settings. A run gets a copy, with the user's changes, as `Run.settings`.
    """

    learner: type[Learner]
    defaults: CheckedSettings

    def __post_init__(self) -> None:
        if not (isinstance(self.learner, type) and issubclass(self.learner, Learner)):
            raise TypeError(f"a method's learner must be a subclass of Learner, not {checks.show(self.learner)}")
        if not isinstance(self.defaults, CheckedSettings):
            raise TypeError(f"a method's defaults must be a CheckedSettings instance, not {checks.show(self.defaults)}")
