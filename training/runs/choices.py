"""Settles a plan: what it leaves open comes from the defaults, or from the run that is resumed."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import torch

from paleogym import agents
from paleogym.agents.champions import weights_of
from paleogym.agents.heuristics import has_heuristic
from paleogym.agents.networks.checkpoints import Checkpoint, read_checkpoint
from paleogym.agents.registry import agents_of
from paleogym.agents.sparse.player import NETWORK as SPARSE
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.training.learner import SECONDS, STEPS, CheckedSettings, Learner, Progress
from paleogym.training.methods import advice, default_method, method_name, methods_for, settings_for
from paleogym.training.networks.choice import CUSTOM, NetworkChoice, network_choice
from paleogym.training.runs.folder import versions
from paleogym.training.runs.plans import Plan
from paleogym.util import checks
from paleogym.util.threads import MAX_THREADS

DEFAULT_MINUTES = 5.0
MAX_STEPS = 10**15


class Choices(NamedTuple):
    """All that decides a run's result."""

    method: str
    learner: type[Learner]
    settings: CheckedSettings
    network: NetworkChoice | None
    opponents: list[BatchAgent]
    progress: Progress
    steps: int | None  # the budget as it was last given
    threads: int | None
    device: torch.device
    start: str | None
    weights: Checkpoint | None  # of `start`, or of the run that is resumed
    versions: list[dict[str, str]]  # of every session that differed from the one before

    def description(self) -> dict[str, Any]:
        """As JSON, for the checkpoint's header and for `run.json`."""
        return {
            "method": self.method,
            "network": self.learner.network if self.network is None else self.network.name,
            "opponents": [agent.name for agent in self.opponents],
            "settings": asdict(self.settings),
            "seed": self.progress.seed,
            "budget": {self.progress.unit: self.progress.budget},
            "steps": self.steps,
            "threads": self.threads,
            "device": str(self.device),
            "start": self.start,
            "versions": self.versions[-1],
            "earlier_versions": self.versions[:-1],
        }


def method_of(plan: Plan, game: Game, checkpoint: Checkpoint | None) -> str:
    """That of the run that is resumed, or the plan's, or the game's."""
    if checkpoint is not None:
        return checkpoint.header["training"].get("method", "ppo")
    return method_name(game, default_method(game) if plan.method is None else plan.method, bool(plan.opponents))


def for_new_run(plan: Plan, game: Game) -> Choices:
    """The plan's choices, with defaults for the rest."""
    unit, budget = _budget(plan) or (SECONDS, 60 * DEFAULT_MINUTES)
    seed, rival = checks.seed(plan.seed or 0), "heuristic" if has_heuristic(game) else "random"
    method = method_of(plan, game, None)
    learner, settings = methods_for(game)[method].learner, settings_for(game, method, plan.defaults, plan.settings)
    first = None if plan.start is None else _first_weights(plan.start, game, method)
    network = _network(plan, game, method, first)
    return Choices(
        method,
        learner,
        settings,
        network,
        [agents.load(agent, game, 0) for agent in plan.opponents],
        Progress(seed, budget, 0.0, rival=rival, unit=unit),
        int(budget) if unit == STEPS else None,
        _threads(plan.threads),
        _device(plan.device, method, learner, network),
        plan.start,
        first,
        [versions()],
    )


def for_resumed_run(plan: Plan, game: Game, checkpoint: Checkpoint) -> Choices:
    """The run's own choices. The plan may repeat them, and may change only the budget and the hardware."""
    folder, stored = checkpoint.path.parent, checkpoint.header["training"]
    run, progress, method = f"the run in {folder}", Progress(**stored["progress"]), method_of(plan, game, checkpoint)
    game.internal.check_header(checkpoint.header, run)
    if plan.method is not None and checks.plain(plan.method) != method:
        raise ValueError(f"{run} has method {method}, not {checks.show(plan.method)}")
    if plan.seed not in (None, progress.seed):
        raise ValueError(f"{run} has seed {progress.seed}, not {plan.seed}")
    if len(pool := stored.get("opponents", [])) != len(plan.opponents):
        raise ValueError(f"{run} has opponents={checks.show(pool)}: resume it from Python with as many")
    kept = settings_for(game, method, stored["settings"])
    if (wanted := settings_for(game, method, stored["settings"], plan.defaults, plan.settings)) != kept:
        there, here = checks.first_difference(asdict(kept), asdict(wanted))
        raise ValueError(f"{run} has {there}, not {here}: begin another with --start {folder}")
    learner, known = methods_for(game)[method].learner, [*stored.get("earlier_versions", ()), stored.get("versions")]
    network = _network(plan, game, method, checkpoint)
    return Choices(
        method,
        learner,
        kept,
        network,
        [agents.load(agent, game, 0) for agent in plan.opponents],
        progress,
        _extend(progress, plan, stored, run),
        _threads(stored.get("threads") if plan.threads is None and plan.ray is None else plan.threads),
        _device(plan.device, method, learner, network),
        stored.get("start"),
        checkpoint,
        [*filter(None, known), *([] if known[-1] == versions() else [versions()])],
    )


def _first_weights(start: str, game: Game, method: str) -> Checkpoint:
    """Those of a champion, a run or a checkpoint, if the method trains that kind of network."""
    name = checks.plain(start)
    is_built_in = name == "champion" or name in agents_of(game).named
    checkpoint = read_checkpoint(weights_of(game, name) if is_built_in else Path(start).expanduser(), game)
    if (kind := checkpoint.header["network"]) not in methods_for(game)[method].learner.kinds():
        others = advice(game, lambda other: kind in other.learner.kinds())
        raise ValueError(f"{method} cannot start from {checks.show(start)}, whose network is of kind {kind}{others}")
    return checkpoint


def _budget(plan: Plan) -> tuple[str, float] | None:
    if plan.steps is not None:
        if plan.minutes is not None:
            raise ValueError("give a budget of steps or of minutes, not both")
        whole = int(plan.steps) if isinstance(plan.steps, float) and plan.steps.is_integer() else plan.steps
        return STEPS, checks.integer(whole, "steps", 1, MAX_STEPS)
    if plan.minutes is not None and not 0 < plan.minutes < 1e6:
        raise ValueError(f"minutes must be above 0 and under a million, not {plan.minutes}")
    return None if plan.minutes is None else (SECONDS, 60 * float(plan.minutes))


def _extend(progress: Progress, plan: Plan, stored: Mapping[str, Any], run: str) -> int | None:
    """Add the plan's budget to what is spent, and return it if it is in steps."""
    given, is_finished = _budget(plan), progress.spent >= progress.budget
    if given is None and is_finished:
        raise ValueError(f"{run} is finished: give --minutes or --steps to train it for longer")
    # The command that was killed, with --resume added, must end where it would have ended.
    if given is None or (given == (STEPS, stored.get("steps")) and not is_finished):
        return stored.get("steps")
    unit, more = given
    if unit != progress.unit:
        spent, progress.unit = progress.spent, unit
        progress.imitation_until *= progress.spent / spent if spent else more / progress.budget
    progress.budget = progress.spent + more
    return int(more) if unit == STEPS else None


def _network(plan: Plan, game: Game, method: str, weights: Checkpoint | None) -> NetworkChoice | None:
    """The one given, or else the kind of the weights to be loaded, or else the method's default."""
    learner = methods_for(game)[method].learner
    if plan.network is not None:
        given = network_choice(plan.network)
        if given.kind not in learner.networks:
            others = advice(game, lambda other: given.kind in other.learner.networks)
            raise ValueError(f"{method} cannot train the network {given.name}{others}")
        return given
    if weights is None or weights.header["network"] not in learner.networks:
        return NetworkChoice(learner.networks[0]) if learner.networks else None
    if weights.header["network"] == CUSTOM:
        name = checks.show(weights.header["training"].get("network"))
        raise ValueError(f"{weights.path} holds weights of the network {name}, but not its code: give --network again")
    return NetworkChoice(weights.header["network"])


def _threads(threads: int | None) -> int | None:
    return None if threads is None else checks.integer(threads, "threads", 1, MAX_THREADS)


def _device(name: str | None, method: str, learner: type[Learner], network: NetworkChoice | None) -> torch.device:
    device = None if name is None else _usable_device(name, method, learner)
    if not learner.uses_device or (network is not None and network.kind == SPARSE):
        return torch.device("cpu")
    return device or torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def _usable_device(name: str, method: str, learner: type[Learner]) -> torch.device:
    try:
        device = torch.device(checks.plain(name))
        if device.type != "cpu" and not learner.uses_device:
            raise ValueError(f"{method} trains on the CPU alone, not on {checks.show(name)}: leave out the device")
        return torch.zeros(1, device=device).cpu().to(device).device
    except (RuntimeError, AssertionError, ImportError) as error:  # torch asserts that it was built for the device
        raise ValueError(f"the device {checks.show(name)} cannot be used: {str(error).splitlines()[0]}") from None
