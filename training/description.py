"""What a run is, and how far it has come."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import torch

from paleogym.core.agent import BatchAgent
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.training.distributed import cores_per_worker
from paleogym.training.networks.choice import NetworkChoice
from paleogym.util import checks

SECONDS, STEPS = "seconds", "steps"
USUAL_THREADS = 8  # more would only wait for the optimizer


def setting(default: Any, low: float = 0, high: float = math.inf) -> Any:
    """A field of a method's settings. A number must lie within these limits."""
    return field(default=default, metadata={"limits": (low, high)})


@dataclass(frozen=True)
class CheckedSettings:
    """The base of a method's settings, whose fields are made with `setting`."""

    def __post_init__(self) -> None:
        for entry in fields(self):
            value = getattr(self, entry.name)
            name = f"the setting {entry.name}"
            if entry.type is not str:
                check = checks.integer if entry.type is int else checks.number
                object.__setattr__(self, entry.name, check(value, name, *entry.metadata["limits"]))
            elif not isinstance(value, str):
                raise ValueError(f"{name} must be text, not {checks.show(value)}")


@dataclass(frozen=True, kw_only=True)
class Run:
    """All that decides a run's result. `run.json` and the checkpoint's header hold it."""

    game: Game
    method: str
    settings: Any  # the method's `CheckedSettings`
    network: NetworkChoice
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
    def threads_here(self) -> int:
        return self.threads or min(cores_per_worker(), USUAL_THREADS)

    def to_json(self) -> dict[str, Any]:
        """Every field but the game, which has a header of its own."""
        plain = {name: value for name, value in vars(self).items() if name != "game"}
        return plain | {
            "settings": asdict(self.settings),
            "network": self.network.name,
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
