"""A training run: it spends a budget on a method's updates, and keeps a checkpoint and a learning curve."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path

import torch

from paleogym import agents
from paleogym.agents.networks.checkpoints import FILE_NAME, read_checkpoint
from paleogym.benchmarks import arena
from paleogym.benchmarks.workers.ray_session import ray_cluster
from paleogym.core.game import Game
from paleogym.training import distributed
from paleogym.training.learner import Learner, Progress, Setup
from paleogym.training.methods import advice, methods_for
from paleogym.training.networks.choice import CUSTOM
from paleogym.training.runs import folder as files
from paleogym.training.runs import launchers
from paleogym.training.runs.choices import Choices, for_new_run, for_resumed_run, method_of
from paleogym.training.runs.curves import Curve, Point
from paleogym.training.runs.plans import Plan
from paleogym.training.runs.tables import training_table
from paleogym.training.seeding import seeded
from paleogym.util import checks

SECONDS_BETWEEN_SAVES = 20.0
RATING_GAMES = 200
MOST_RATING_SHARE = 0.2  # of the time spent learning; where games are slow, some saves go unrated
USUAL_WORKERS = 8  # more would only wait for the learner

Report = Callable[[Progress], None]


def follow(plan: Plan, game: Game, folder: Path, resume: bool, report: Report = lambda progress: None) -> Progress:
    """Begin or resume a run, and train until its budget is spent. `report` is called between updates."""
    if not isinstance(game, Game):
        raise ValueError(f"game must come from paleogym.load, not be {checks.show(game)}")
    game = training_table(game, folder, resume)
    if plan.ray is not None or distributed.world_size() > 1:
        method = method_of(plan, game, read_checkpoint(folder / FILE_NAME, game) if resume else None)
        is_parallel = methods_for(game)[method].learner.data_parallel
        if is_parallel and plan.ray is not None:
            return _follow_on_ray(plan, game, folder, resume)
        if not is_parallel and distributed.world_size() > 1:
            others = advice(game, lambda other: other.learner.data_parallel)
            raise ValueError(f"{method} has one learner, so {distributed.world_size()} workers cannot share it{others}")
    with distributed.joined() as workers:
        launches = launchers.launches(workers)
        if (begun := launchers.begun_by(launches, folder)) is not None:
            if begun.spent >= begun.budget:
                return begun
            plan, resume = launchers.continued(plan), True
        if workers.rank > 0:
            return _assist(plan, game, folder, resume)
        return _lead(plan, game, folder, resume, launches, report)


def _follow_on_ray(plan: Plan, game: Game, folder: Path, resume: bool) -> Progress:
    if not resume:
        files.check_unused(folder)
    network = _choose(replace(plan, device=None), game, folder, resume).network  # only the workers need the device
    is_custom = network is not None and network.kind == CUSTOM
    device = checks.plain(plan.device) if plan.device and is_custom else "cpu"
    return launchers.on_ray(follow, replace(plan, device=device), game, folder, resume)


def _assist(plan: Plan, game: Game, folder: Path, resume: bool) -> Progress:
    if not resume:
        files.check_unused(folder)
    choices = _choose(plan, game, folder, resume)
    with ExitStack() as cleanup:
        _prepare(choices, game, resume, None, cleanup).assist()
    return choices.progress


def _lead(plan: Plan, game: Game, folder: Path, resume: bool, launches: Sequence[str], report: Report) -> Progress:
    """The part of the first worker, or of the only one, which keeps the folder."""
    with ExitStack() as cleanup:
        if existed := folder.is_dir():
            cleanup.enter_context(files.locked(folder))
        if not resume:
            files.check_unused(folder)
        choices = _choose(plan, game, folder, resume)
        learner = _prepare(choices, game, resume, plan.ray, cleanup)
        if not existed:  # only now, so that a run that is refused leaves nothing behind
            folder.mkdir(parents=True, exist_ok=True)
            cleanup.enter_context(files.locked(folder))
            files.check_unused(folder)
        files.remove_drafts(folder)
        files.write_settings(folder, game, choices.description())
        points = choices.weights.header["training"].get("curve", ()) if resume and choices.weights else ()
        curve = Curve(folder, game, choices.progress, points)
        cleanup.callback(curve.close)
        logging.getLogger("paleogym").warning("paleogym: training %s with the method %s", game.name, choices.method)
        _spend_budget(learner, choices, curve, launches, report)
    return choices.progress


def _choose(plan: Plan, game: Game, folder: Path, resume: bool) -> Choices:
    return for_resumed_run(plan, game, read_checkpoint(folder / FILE_NAME, game)) if resume else for_new_run(plan, game)


def _prepare(choices: Choices, game: Game, resume: bool, ray: str | None, cleanup: ExitStack) -> Learner:
    progress, weights, threads = choices.progress, choices.weights, choices.threads
    # Before anything compiles, so that a wrong address is soon told.
    cluster = None if ray is None else cleanup.enter_context(ray_cluster(ray, threads, threads or USUAL_WORKERS))
    cleanup.callback(torch.set_num_threads, torch.get_num_threads())
    seed, stored = (progress.key, weights.header["training"]) if resume and weights else (progress.seed, None)
    hardware = threads or min(launchers.cores_per_worker(), USUAL_WORKERS), choices.device, cluster
    with seeded(progress.seed, choices.device):
        learner = choices.learner.for_run(
            Setup(
                game, choices.settings, progress, seed, stored, *hardware, choices.network, choices.opponents, weights
            )
        )
        cleanup.callback(learner.close)
        if weights is not None and resume:
            files.restore(learner, weights)
        elif weights is not None:
            files.load_weights(learner, weights)
            learner.restore({})
            progress.imitation_until = 0.0
    return learner


def _spend_budget(learner: Learner, choices: Choices, curve: Curve, launches: Sequence[str], report: Report) -> None:
    progress, description = choices.progress, choices.description()

    def save() -> None:
        header = description | {"progress": asdict(progress), "curve": curve.points, launchers.LAUNCHES: launches}
        files.save(curve.folder, curve.game, learner, header)

    save()
    saved_at = progress.elapsed
    rate_at = 0.0
    while progress.spent < progress.budget:
        report(progress)
        began = time.monotonic()
        with seeded(progress.key, choices.device):
            figures = learner.advance(progress)
        progress.elapsed += time.monotonic() - began
        curve.log(figures)
        if progress.elapsed >= saved_at + SECONDS_BETWEEN_SAVES or progress.spent >= progress.budget:
            save()
            saved_at = progress.elapsed
            if saved_at >= rate_at or progress.spent >= progress.budget:
                began = time.monotonic()
                with seeded(progress.key, choices.device):
                    curve.add(_rate(learner, curve))
                if len(curve.points) > 1:  # the first rating also compiles
                    rate_at = saved_at + (time.monotonic() - began) / MOST_RATING_SHARE
                progress.win_rate = curve.points[-1].win_rate
                save()
    report(progress)


def _rate(learner: Learner, curve: Curve) -> Point:
    game, progress = curve.game, curve.progress
    agent = agents.load(learner.agent() or curve.folder / FILE_NAME, game, progress.key)
    table = [agent, *[progress.rival] * (game.num_players - 1)]
    ours = arena(game, table, games=RATING_GAMES, seed=progress.samples, workers=1).agents[0]
    return Point(progress.elapsed, progress.samples, ours.win_rate, ours.low, ours.high, ours.mean_score)
