"""A training run: a folder with a checkpoint and a learning curve, a budget of time, and resuming."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from paleogym import agents
from paleogym.agents.champions import weights_of
from paleogym.agents.networks.checkpoints import FILE_NAME
from paleogym.agents.networks.checkpoints import Checkpoint
from paleogym.agents.networks.checkpoints import read_checkpoint
from paleogym.agents.networks.checkpoints import write_checkpoint
from paleogym.agents.heuristics import has_heuristic
from paleogym.benchmarks import arena
from paleogym.benchmarks.workers.ray_session import ray_cluster
from paleogym.util import checks
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.util.threads import MAX_THREADS
from paleogym.util.threads import usable_cores
from paleogym.training.runs.curves import Curve
from paleogym.training.runs.curves import Point
from paleogym.training.learner import CheckedSettings
from paleogym.training.learner import Learner
from paleogym.training.learner import Progress
from paleogym.training.learner import Setup
from paleogym.training.methods import METHODS
from paleogym.training.methods import method_of
from paleogym.training.methods import settings_for
from paleogym.training.model import tensors_of
from paleogym.training.runs.plans import Plan

DEFAULT_MINUTES = 5.0
SECONDS_BETWEEN_SAVES = 20.0
RATING_GAMES = 200
USUAL_WORKERS = 8  # more would only wait for the learner


def train(
    game: Game,
    folder: str | Path,
    minutes: float | None = None,
    *,
    seed: int | None = None,
    resume: bool = False,
    settings: CheckedSettings | None = None,
    report: Callable[[Progress], None] = lambda progress: None,
    start: str | Path | None = None,
    threads: int | None = None,
    device: str | None = None,
    ray: str | None = None,
) -> Progress:
    """Train for so many minutes. A resumed run keeps its settings and, without `minutes`, its budget.

    The class of `settings` chooses the method. A new run takes its first weights from `start`: a checkpoint, or
    `champion`.
    """
    if minutes is not None and not 0 < minutes < 1e6:
        raise ValueError(f"minutes must be above 0 and under a million, not {minutes}")
    folder, here = Path(folder), (_threads(threads), _device(device))
    if not resume:
        _check_unused(folder)
    with ExitStack() as cleanup:
        # Before anything compiles, so that a wrong address is soon told.
        cluster = None if ray is None else cleanup.enter_context(ray_cluster(ray, threads, threads or USUAL_WORKERS))
        machine = *here, cluster
        cleanup.callback(torch.set_num_threads, torch.get_num_threads())
        if resume:
            learner, setup = _resume(game, read_checkpoint(folder / FILE_NAME, game), minutes, seed, *machine)
            for draft in folder.glob(".*.????????.tmp"):  # of a run that was killed while saving
                draft.unlink()
        else:
            learner, setup = _begin(game, minutes or DEFAULT_MINUTES, seed, settings, start, *machine)
            _check_unused(folder)  # another run may have begun there while this one compiled
            folder.mkdir(parents=True, exist_ok=True)
        cleanup.callback(learner.close)
        progress = setup.progress
        curve = Curve(folder, game, progress.rival, (setup.stored or {}).get("curve", ()), progress.samples)
        cleanup.callback(curve.close)
        _spend_budget(learner, setup, curve, report)
    return progress


def follow(plan: Plan, game: Game, folder: Path, resume: bool, report: Callable[[Progress], None]) -> Progress:
    """`train`, with the method and its settings by name. Those of a resumed run may be repeated, but not changed."""
    if not isinstance(game, Game):
        raise ValueError(f"game must come from paleogym.load, not be {checks.show(game)}")
    if resume:
        kept = _stored_settings(game, read_checkpoint(folder / FILE_NAME, game))
        if plan.method is not None and checks.plain(plan.method) != method_of(kept):
            raise ValueError(f"the run in {folder} has method {method_of(kept)}, not {checks.show(plan.method)}")
        wanted = settings_for(game, method_of(kept), asdict(kept) | dict(plan.settings))
        if wanted != kept:
            there, here = checks.first_difference(asdict(kept), asdict(wanted))
            raise ValueError(f"the run in {folder} has {there}, not {here}: begin another with --start {folder}")
    else:
        wanted = settings_for(game, plan.method, plan.settings)
    chosen = {name: getattr(plan, name) for name in ("minutes", "seed", "start", "threads", "device", "ray")}
    return train(game, folder, resume=resume, settings=wanted, report=report, **chosen)


def _spend_budget(learner: Learner, setup: Setup, curve: Curve, report: Callable[[Progress], None]) -> None:
    game, progress, path = setup.game, setup.progress, curve.folder / FILE_NAME

    def save() -> None:
        tensors = tensors_of(learner.model)
        if not all(torch.isfinite(parameter).all() for parameter in learner.model.parameters()):
            raise ValueError(f"training diverged, so {path} keeps its last weights: try a lower learning_rate")
        for index, moments in learner.optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer.{index}.{name}": tensor.cpu().numpy() for name, tensor in moments.items()}
        stored = {"method": method_of(setup.settings), "settings": asdict(setup.settings), "progress": asdict(progress)}
        write_checkpoint(path, game, tensors, stored | learner.stored() | {"curve": curve.points}, learner.network)

    save()
    saved_at = progress.elapsed
    while progress.elapsed < progress.budget:
        report(progress)
        began = time.monotonic()
        figures = learner.advance(progress)
        progress.elapsed += time.monotonic() - began
        if progress.elapsed >= min(saved_at + SECONDS_BETWEEN_SAVES, progress.budget):
            save()
            curve.add(_rate(game, path, progress), figures)
            progress.win_rate, saved_at = curve.points[-1].win_rate, progress.elapsed
            save()
    report(progress)


def _rate(game: Game, path: Path, progress: Progress) -> Point:
    table = [agents.load(path, game), *[progress.rival] * (game.num_players - 1)]
    ours = arena(game, table, games=RATING_GAMES, seed=progress.samples).agents[0]
    return Point(progress.elapsed, progress.samples, ours.win_rate, ours.low, ours.high, ours.mean_score)


def _threads(threads: int | None) -> int:
    if threads is not None:
        return checks.integer(threads, "threads", 1, MAX_THREADS)
    return min(usable_cores(), USUAL_WORKERS)


def _device(name: str | None) -> torch.device:
    if name is None:
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.zeros(1, device=checks.plain(name)).cpu().to(checks.plain(name)).device
    except (RuntimeError, AssertionError, ImportError) as error:  # torch asserts that it was built for the device
        raise ValueError(f"the device {checks.show(name)} cannot be used: {str(error).splitlines()[0]}") from None


def _check_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or (folder / FILE_NAME).exists()):
        raise ValueError(f"{folder} already exists: add --resume to continue a run there, or name another folder")


def _begin(
    game: Game,
    minutes: float,
    seed: int | None,
    settings: CheckedSettings | None,
    start: str | Path | None,
    *machine: Any,
) -> tuple[Learner, Setup]:
    seed, settings = checks.seed(0 if seed is None else seed), settings or settings_for(game, None, {})
    method = method_of(settings)
    if reason := METHODS[method].learner.why_not(game):
        raise ValueError(f"{method} cannot learn {game.name}: {reason}")
    if isinstance(start, str) and checks.plain(start) == "champion":
        start = weights_of(game)
    first = None if start is None else read_checkpoint(Path(start).expanduser(), game)
    progress = Progress(seed, 60 * minutes, 0.0, rival="heuristic" if has_heuristic(game) else "random")
    setup = Setup(game, settings, progress, seed, None, *machine)
    learner = METHODS[method].learner.for_run(setup)
    if first is not None:
        _load_weights(learner, first)
        progress.imitation_until = 0.0
    return learner, setup


def _resume(
    game: Game, checkpoint: Checkpoint, minutes: float | None, seed: int | None, *machine: Any
) -> tuple[Learner, Setup]:
    run, stored = f"the run in {checkpoint.path.parent}", checkpoint.header["training"]
    game.internal.check_header(checkpoint.header, run)
    progress = Progress(**stored["progress"])
    if seed not in (None, progress.seed):
        raise ValueError(f"{run} has seed {progress.seed}, not {seed}")
    if minutes is not None:
        progress.budget = progress.elapsed + 60 * minutes
    elif progress.elapsed >= progress.budget:
        raise ValueError(f"{run} is finished: give --minutes to train it for longer")
    settings = _stored_settings(game, checkpoint)
    unplayed_games = int(branches(progress.seed, progress.samples)[0])
    setup = Setup(game, settings, progress, unplayed_games, stored, *machine)
    learner = METHODS[method_of(settings)].learner.for_run(setup)
    _load_weights(learner, checkpoint)
    optimizer = learner.optimizer.state_dict()
    for name, array in checkpoint.tensors.items():
        if name.startswith("optimizer."):
            (_, index, moment), tensor = name.split("."), torch.from_numpy(array)
            optimizer["state"].setdefault(int(index), {})[moment] = tensor.squeeze() if moment == "step" else tensor
    learner.optimizer.load_state_dict(optimizer)
    return learner, setup


def _stored_settings(game: Game, checkpoint: Checkpoint) -> CheckedSettings:
    stored = checkpoint.header["training"]
    return settings_for(game, stored.get("method", "ppo"), stored["settings"])


def _load_weights(learner: Learner, checkpoint: Checkpoint) -> None:
    if (kind := checkpoint.header["network"]) != learner.network:
        raise ValueError(f"{checkpoint.path} holds a network of kind {kind}, but this method trains {learner.network}")
    wanted = learner.model.state_dict()
    for name, tensor in wanted.items():
        if name not in checkpoint.tensors or checkpoint.tensors[name].shape != tensor.shape:
            raise ValueError(f"the network in {checkpoint.path} does not fit these settings: its {name} differs")
    learner.model.load_state_dict({name: torch.from_numpy(checkpoint.tensors[name]) for name in wanted})
