"""A training run: it spends a budget on a method's updates, and now and then saves and rates the agent."""

import logging
import os
import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from paleogym import agents
from paleogym.agents.networks.checkpoints import (
    CUSTOM,
    FILE_NAME,
    Checkpoint,
)
from paleogym.benchmarks import arena
from paleogym.core.game import Game
from paleogym.training.distributed import Workers, joined
from paleogym.training.folder import (
    LAUNCHES,
    begin_folder,
    begun_by,
    last_stage,
    load_checkpoint,
    locked,
    save_checkpoint,
    save_stage,
)
from paleogym.training.learner import Learner, Progress, Run
from paleogym.training.logs import Curve, Point
from paleogym.training.methods import full_name, learner_of
from paleogym.training.ray_train import follow_on_ray
from paleogym.training.request import (
    Request,
    check_unused,
    checked_request,
    settled,
    training_table,
    without_budget,
)
from paleogym.util import checks

SECONDS_BETWEEN_SAVES = 20.0
RATING_GAMES = 200
MOST_RATING_SHARE = 0.2  # of the time spent learning; where games are slow, some saves go unrated

Report = Callable[[Progress], None]


def train(
    game: Any,
    out: str | os.PathLike[str],
    minutes: float | None = None,
    *,
    steps: int | None = None,
    seed: int | None = None,
    resume: bool = False,
    method: str | None = None,
    network: Any = None,
    opponents: Sequence[Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    start: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    device: str | None = None,
    ray: str | None = None,
) -> Path:
    """Train an agent by self-play, as `paleogym train` does.

    The caller's random generators are left as they were.

    Args:
        game: From `paleogym.load`. An option that was not given there has the command's default, which keeps a
            game's held-out cards out of training.
        out: The run's folder. A run that is already there is never overwritten.
        minutes: A budget of time. Without any budget, a new run takes five minutes.
        steps: A budget of decisions, which ends with the update that reaches it. With the same seed, settings and
            threads on one machine it gives the same weights, also if the run is killed and resumed.
        seed: Seeds the weights and the games; 0 by default.
        resume: Continue the run in `out`, with its own settings. Without a budget, or with the `steps` of an unfinished
            run, it goes on to the end of its budget. Any other budget is added to what it has spent.
        method: `"mmd"`, `"td"`, `"ppo"` or `"talk"`. The game decides the default, but a module gets `"mmd"`.
        network: A torch module in place of the built-in network. It may be a class, which is given the game if it
            takes an argument; `"file.py:Class"`; an instance, which is trained in place; or one of ours, `"entity"`
            or `"mlp"`. Its `forward(observations, masks)` returns `(logits, values)`, as for `agents.from_policy`.
            `"value"` is the built-in network of `td`, which a game with hand-made features gets only by name.
        opponents: For a method with a pool, its agents, in any form that `agents.load` takes. Give them again
            to resume.
        settings: The method's settings that differ from its defaults.
        start: A run, a checkpoint or a champion's name, from which a new run takes its first weights.
        threads: The threads to use, or Ray's workers. By default the cores, up to 8.
        device: The torch device of a module, by default a GPU if there is one, or of the network `"value"`, by
            default the CPU. Other networks train on the CPU.
        ray: The address of a Ray cluster whose workers share the run, or `"local"`.

    Returns:
        The run's folder, which is an agent.
    """
    request = checked_request(
        {
            "minutes": minutes,
            "steps": steps,
            "seed": seed,
            "method": method,
            "network": network,
            "settings": settings,
            "start": os.fspath(start) if isinstance(start, os.PathLike) else start,
            "threads": threads,
            "device": device,
            "ray": ray,
        }
    )
    if opponents is not None:
        request = {**request, "opponents": opponents if isinstance(opponents, list | tuple) else [opponents]}
    folder = Path(out).expanduser()
    follow(request, game, folder, checks.boolean(resume, "resume"))
    return folder


def follow(
    request: Request, game: Game, folder: Path, resume: bool, report: Report = lambda progress: None
) -> Progress:
    """Begin or resume a run, and train until its budget is spent. `report` is called between updates."""
    if not isinstance(game, Game):
        raise ValueError(f"game must come from paleogym.load, not be {checks.show(game)}")
    game = training_table(game, folder, resume)
    if "ray" in request:
        return follow_on_ray(follow, request, game, folder, resume)
    with joined() as workers, ExitStack() as cleanup:
        launches = workers.launches()
        if (begun := begun_by(launches, folder)) is not None:
            if begun.is_finished:
                return begun
            request = without_budget(request)
            resume = True
        existed = folder.is_dir()
        if existed and workers.rank == 0:
            cleanup.enter_context(locked(folder))
        run, progress, weights = settled(request, game, folder, resume)
        learner = _new_learner(run, weights, resume, cleanup)
        if workers.rank > 0:  # the first worker keeps the folder and the budget
            for progress in workers.orders():
                _advance(learner, run, progress, workers)
            return progress
        cleanup.callback(workers.dismiss)
        if not resume:
            progress.imitation_until = learner.imitation_budget(progress)
        if not existed:  # only now, so that a run that is refused leaves nothing behind
            folder.mkdir(parents=True, exist_ok=True)
            cleanup.enter_context(locked(folder))
            check_unused(folder)
        begin_folder(folder, run)
        curve = Curve(folder, game, progress, weights.header["training"].get("curve", ()) if resume and weights else ())
        cleanup.callback(curve.close)
        method = run.method if run.kind == CUSTOM else full_name(game, run.method, run.kind)
        logging.getLogger("paleogym").warning("paleogym: training %s with the method %s", game.name, method)
        _spend_budget(learner, run, curve, workers, launches, report)
    return progress


def _new_learner(run: Run, weights: Checkpoint | None, resume: bool, cleanup: ExitStack) -> Learner:
    cleanup.callback(torch.set_num_threads, torch.get_num_threads())
    if run.kind == CUSTOM and not torch.are_deterministic_algorithms_enabled():
        torch.set_deterministic_debug_mode("warn")  # or threads would sum the gradients of an index in any order
        cleanup.callback(torch.set_deterministic_debug_mode, "default")
    with seeded(run.seed, run.device):
        learner = learner_of(run).for_run(run, weights, resume)
        cleanup.callback(learner.close)
        if weights is not None:
            load_checkpoint(learner, run, weights, resume)
    return learner


def _spend_budget(
    learner: Learner, run: Run, curve: Curve, workers: Workers, launches: Sequence[str], report: Report
) -> None:
    progress = curve.progress

    def save() -> None:
        so_far = {"progress": asdict(progress), "curve": curve.points, LAUNCHES: launches}
        with seeded(progress.key, run.device):  # an export runs the user's module
            save_checkpoint(learner, run, curve.folder, so_far)

    save()
    saved_at = progress.elapsed
    rate_at = 0.0
    while not progress.is_finished:
        report(progress)
        before = progress.samples
        began = time.monotonic()
        with workers.step(progress):
            figures = _advance(learner, run, progress, workers)
        progress.elapsed += time.monotonic() - began
        curve.log(figures)
        if last_stage(progress.samples) > before:
            with seeded(progress.key, run.device):
                save_stage(learner, run, curve.folder, progress)
        if progress.elapsed >= saved_at + SECONDS_BETWEEN_SAVES or progress.is_finished:
            save()
            saved_at = progress.elapsed
            if saved_at >= rate_at or progress.is_finished:
                began = time.monotonic()
                with seeded(progress.key, run.device):
                    curve.add(_rate(learner, curve))
                if len(curve.points) > 1:  # the first rating also compiles
                    rate_at = saved_at + (time.monotonic() - began) / MOST_RATING_SHARE
                progress.win_rate = curve.points[-1].win_rate
                save()
    report(progress)


def _advance(learner: Learner, run: Run, progress: Progress, workers: Workers) -> dict[str, float]:
    with seeded(progress.key ^ workers.rank, run.device):  # each worker's dropout is its own, and repeats
        return learner.advance(progress)


def _rate(learner: Learner, curve: Curve) -> Point:
    game = curve.game
    progress = curve.progress
    agent = agents.load(learner.agent() or curve.folder / FILE_NAME, game, progress.key)
    table = [agent, *[progress.rival] * (game.num_players - 1)]
    ours = arena(game, table, games=RATING_GAMES, seed=progress.samples, workers=1).agents[0]
    return Point(progress.elapsed, progress.samples, ours.win_rate, ours.low, ours.high, ours.mean_score)


@contextmanager
def seeded(seed: int, device: torch.device | str = "cpu") -> Iterator[None]:
    """Seed Python's, NumPy's, and torch's for the CPU and this device. Afterwards they are as they were.

    `torch.manual_seed` is not used, since it would also seed every other GPU.
    """
    device = torch.device(device)
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        stack.callback(torch.set_rng_state, torch.get_rng_state())
        random.seed(seed)
        np.random.seed(divmod(seed, 1 << 32))
        torch.default_generator.manual_seed(seed)
        if device.type != "cpu":
            accelerator = torch.get_device_module(device)
            stack.callback(accelerator.set_rng_state, accelerator.get_rng_state(device), device)
            accelerator.set_rng_state(torch.Generator(device).manual_seed(seed).get_state(), device)
        yield
