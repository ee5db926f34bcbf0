"""A training run: it spends a budget on a method's updates, and keeps a checkpoint and a learning curve."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

import torch

from paleogym import agents
from paleogym.agents.networks.checkpoints import FILE_NAME, Checkpoint, read_checkpoint
from paleogym.benchmarks import arena
from paleogym.core.game import Game
from paleogym.training import distributed
from paleogym.training.description import Progress, Run
from paleogym.training.learner import Learner
from paleogym.training.methods import advice, methods_for
from paleogym.training.networks.choice import CUSTOM
from paleogym.training.runs import choices, launchers
from paleogym.training.runs import folder as files
from paleogym.training.runs.curves import Curve, Point
from paleogym.training.runs.migrations import migrated_checkpoint
from paleogym.training.runs.requests import Request, without_budget
from paleogym.training.seeding import seeded
from paleogym.util import checks

SECONDS_BETWEEN_SAVES = 20.0
RATING_GAMES = 200
MOST_RATING_SHARE = 0.2  # of the time spent learning; where games are slow, some saves go unrated

Report = Callable[[Progress], None]


def follow(
    request: Request, game: Game, folder: Path, resume: bool, report: Report = lambda progress: None
) -> Progress:
    """Begin or resume a run, and train until its budget is spent. `report` is called between updates."""
    if not isinstance(game, Game):
        raise ValueError(f"game must come from paleogym.load, not be {checks.show(game)}")
    game = choices.training_table(game, folder, resume)
    if "ray" in request:
        return _follow_on_ray(request, game, folder, resume)
    with distributed.joined() as workers:
        launches = launchers.launches(workers)
        if (begun := launchers.begun_by(launches, folder)) is not None:
            if begun.spent >= begun.budget:
                return begun
            request = without_budget(request)
            resume = True
        if workers.rank > 0:
            return _assist(request, game, folder, resume)
        return _lead(request, game, folder, resume, launches, report)


def settled(request: Request, game: Game, folder: Path, resume: bool) -> tuple[Run, Progress, Checkpoint | None]:
    """The run that was asked for, how far it has come, and the weights that it goes on from."""
    weights = None
    if resume:
        weights = migrated_checkpoint(read_checkpoint(folder / FILE_NAME, game), game)
        run = choices.resumed_run(game, request, weights)
        progress = choices.resumed_progress(run, request, weights)
    else:
        files.check_unused(folder)
        if "start" in request:
            weights = migrated_checkpoint(choices.first_weights(game, request["start"]), game)
        run = choices.new_run(game, request, weights)
        progress = choices.new_progress(run)
    if ("ray" in request or distributed.world_size() > 1) and not methods_for(game)[run.method].learner.data_parallel:
        others = advice(game, lambda other: other.learner.data_parallel)
        raise ValueError(f"{run.method} has one learner, which workers of Ray or torchrun cannot share{others}")
    return run, progress, weights


def _follow_on_ray(request: Request, game: Game, folder: Path, resume: bool) -> Progress:
    on_cpu = {**request, "device": "cpu"}
    run, _, _ = settled(on_cpu, game, folder, resume)  # only the workers need a module's device
    if run.network.kind != CUSTOM:
        settled(request, game, folder, resume)  # which refuses any other device
    return launchers.on_ray(
        follow, {**request, "device": checks.plain(request.get("device", "cpu"))}, game, folder, resume
    )


def _assist(request: Request, game: Game, folder: Path, resume: bool) -> Progress:
    run, progress, weights = settled(request, game, folder, resume)
    with ExitStack() as cleanup:
        _learner_for(run, weights, resume, cleanup).assist()
    return progress


def _lead(
    request: Request, game: Game, folder: Path, resume: bool, launches: Sequence[str], report: Report
) -> Progress:
    """The part of the first worker, or of the only one, which keeps the folder."""
    with ExitStack() as cleanup:
        if existed := folder.is_dir():
            cleanup.enter_context(files.locked(folder))
        run, progress, weights = settled(request, game, folder, resume)
        learner = _learner_for(run, weights, resume, cleanup)
        if weights is None:
            progress.imitation_until = learner.imitation_budget(progress)
        if not existed:  # only now, so that a run that is refused leaves nothing behind
            folder.mkdir(parents=True, exist_ok=True)
            cleanup.enter_context(files.locked(folder))
            files.check_unused(folder)
        files.remove_drafts(folder)
        files.write_description(folder, run)
        points = weights.header["training"].get("curve", ()) if resume and weights else ()
        curve = Curve(folder, game, progress, points)
        cleanup.callback(curve.close)
        logging.getLogger("paleogym").warning("paleogym: training %s with the method %s", game.name, run.method)
        _spend_budget(learner, run, curve, launches, report)
    return progress


def _learner_for(run: Run, weights: Checkpoint | None, resume: bool, cleanup: ExitStack) -> Learner:
    cleanup.callback(torch.set_num_threads, torch.get_num_threads())
    with seeded(run.seed, run.device):
        learner = methods_for(run.game)[run.method].learner.for_run(run, weights, resume)
        cleanup.callback(learner.close)
        if weights is not None and resume:
            files.restore(learner, run, weights)
        elif weights is not None:
            files.load_weights(learner, run, weights)
            learner.restore({})
    return learner


def _spend_budget(learner: Learner, run: Run, curve: Curve, launches: Sequence[str], report: Report) -> None:
    progress = curve.progress

    def save() -> None:
        so_far = {"progress": asdict(progress), "curve": curve.points, launchers.LAUNCHES: launches}
        files.save(curve.folder, run, learner, so_far)

    save()
    saved_at = progress.elapsed
    rate_at = 0.0
    while progress.spent < progress.budget:
        report(progress)
        began = time.monotonic()
        with seeded(progress.key, run.device):
            figures = learner.advance(progress)
        progress.elapsed += time.monotonic() - began
        curve.log(figures)
        if progress.elapsed >= saved_at + SECONDS_BETWEEN_SAVES or progress.spent >= progress.budget:
            save()
            saved_at = progress.elapsed
            if saved_at >= rate_at or progress.spent >= progress.budget:
                began = time.monotonic()
                with seeded(progress.key, run.device):
                    curve.add(_rate(learner, curve))
                if len(curve.points) > 1:  # the first rating also compiles
                    rate_at = saved_at + (time.monotonic() - began) / MOST_RATING_SHARE
                progress.win_rate = curve.points[-1].win_rate
                save()
    report(progress)


def _rate(learner: Learner, curve: Curve) -> Point:
    game = curve.game
    progress = curve.progress
    agent = agents.load(learner.agent() or curve.folder / FILE_NAME, game, progress.key)
    table = [agent, *[progress.rival] * (game.num_players - 1)]
    ours = arena(game, table, games=RATING_GAMES, seed=progress.samples, workers=1).agents[0]
    return Point(progress.elapsed, progress.samples, ours.win_rate, ours.low, ours.high, ours.mean_score)
