"""Runs with several learning workers, which `torchrun` or Ray Train starts, and starts again when they change."""

import hashlib
import os
import platform
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from paleogym.agents.networks.checkpoints import FILE_NAME, read_checkpoint
from paleogym.benchmarks.workers.ray_session import checked_address, session
from paleogym.core.game import Game
from paleogym.training.distributed import Workers, world_size
from paleogym.training.learner import Progress
from paleogym.training.runs.plans import Plan
from paleogym.util.extras import require
from paleogym.util.threads import usable_cores

RESTARTS_UNDER_RAY = 3
LAUNCHES = "launches"  # in a checkpoint: the torchrun commands whose workers wrote it


def rank() -> int:
    """This process's number among the workers, or 0."""
    return int(os.environ.get("RANK", "0")) if world_size() > 1 else 0


def cores_per_worker() -> int:
    """This process's share of the machine."""
    return max(usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", "1")), 1)


def launches(workers: Workers) -> list[str]:
    """A name for the `torchrun` command of each node, which lasts while it stops and starts its workers.

    Its count of restarts stays as it is when a node joins, and its job's id can be used again. Its log folder is new.
    """
    if "TORCHELASTIC_RUN_ID" not in os.environ:
        return []
    logs = os.environ.get("TORCHELASTIC_ERROR_FILE", "").rpartition("attempt_")[0]  # empty if logs are thrown away
    name = hashlib.sha256(f"{platform.node()} {logs or os.getppid()}".encode()).hexdigest()[:16]
    return sorted(set(workers.gather(name)))


def begun_by(launches: Sequence[str], folder: Path) -> Progress | None:
    """How far the run has come, if earlier workers of one of these commands have saved it."""
    if not launches or not (folder / FILE_NAME).is_file():
        return None
    training = read_checkpoint(folder, None).header["training"]
    return Progress(**training["progress"]) if set(launches) & set(training.get(LAUNCHES, ())) else None


def continued(plan: Plan) -> Plan:
    """The plan for a run that has begun. Its budget is in the checkpoint, and must not be added again."""
    return replace(plan, minutes=None, steps=None)


def _progress(folder: Path, game: Game) -> Progress | None:
    if not (folder / FILE_NAME).is_file():
        return None
    return Progress(**read_checkpoint(folder, game).header["training"]["progress"])


def on_ray(
    follow: Callable[[Plan, Game, Path, bool], Progress], plan: Plan, game: Game, folder: Path, resume: bool
) -> Progress:
    """Have Ray Train's workers follow the plan. `threads` is their number, and all must see the folder."""
    address = checked_address(plan.ray)
    require("ray", "ray", "pandas", "pyarrow")
    import ray
    from ray import train
    from ray.train.torch import TorchTrainer

    folder, before = folder.resolve(), _progress(folder, game)
    own_plan = replace(plan, ray=None, threads=1)

    def work() -> None:
        if _progress(folder, game) == before:
            follow(own_plan, game, folder, resume)
        else:
            follow(continued(own_plan), game, folder, True)

    # Ray Train's controller and its helpers take no CPU of their own.
    with session(address, plan.threads or usable_cores()) as variables:
        size = plan.threads or max(int(ray.cluster_resources().get("CPU", 0)), 1)
        TorchTrainer(
            work,
            scaling_config=train.ScalingConfig(num_workers=size, use_gpu=own_plan.device != "cpu"),
            run_config=train.RunConfig(
                storage_path=str(folder / "ray"),
                failure_config=train.FailureConfig(max_failures=RESTARTS_UNDER_RAY),
                worker_runtime_env={"env_vars": dict(variables)},
            ),
        ).fit()
    if (progress := _progress(folder, game)) is None:
        raise ValueError(f"the run is in {folder} on the machine of Ray's first worker: use a folder that all can see")
    return progress
