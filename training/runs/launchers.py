"""Runs with several learning workers, which `torchrun` or Ray Train starts, and starts again when they change."""

import hashlib
import os
import platform
from collections.abc import Callable, Sequence
from pathlib import Path

from paleogym.agents.networks.checkpoints import FILE_NAME, read_checkpoint
from paleogym.benchmarks.workers.ray_session import checked_address, session
from paleogym.core.game import Game
from paleogym.training.description import Progress
from paleogym.training.distributed import Workers, world_size
from paleogym.training.runs.requests import Request, without_budget
from paleogym.util.extras import require
from paleogym.util.threads import usable_cores

RESTARTS_UNDER_RAY = 3
LAUNCHES = "launches"  # in a checkpoint: the torchrun commands whose workers wrote it


def rank() -> int:
    """This process's number among the workers, or 0."""
    return int(os.environ.get("RANK", "0")) if world_size() > 1 else 0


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


def _progress(folder: Path, game: Game) -> Progress | None:
    if not (folder / FILE_NAME).is_file():
        return None
    return Progress(**read_checkpoint(folder, game).header["training"]["progress"])


def on_ray(
    follow: Callable[[Request, Game, Path, bool], Progress], request: Request, game: Game, folder: Path, resume: bool
) -> Progress:
    """Have Ray Train's workers follow the request. `threads` is their number, and all must see the folder."""
    address = checked_address(request["ray"])
    require("ray", "ray", "pandas", "pyarrow")
    import ray
    from ray import train
    from ray.train.torch import TorchTrainer

    folder = folder.resolve()
    before = _progress(folder, game)
    workers = request.get("threads")
    own_request = {key: value for key, value in request.items() if key != "ray"} | {"threads": 1}

    def work() -> None:
        if _progress(folder, game) == before:
            follow(own_request, game, folder, resume)
        else:
            follow(without_budget(own_request), game, folder, True)

    # Ray Train's controller and its helpers take no CPU of their own.
    with session(address, workers or usable_cores()) as variables:
        size = workers or max(int(ray.cluster_resources().get("CPU", 0)), 1)
        TorchTrainer(
            work,
            scaling_config=train.ScalingConfig(num_workers=size, use_gpu=request["device"] != "cpu"),
            run_config=train.RunConfig(
                storage_path=str(folder / "ray"),
                failure_config=train.FailureConfig(max_failures=RESTARTS_UNDER_RAY),
                worker_runtime_env={"env_vars": dict(variables)},
            ),
        ).fit()
    if (progress := _progress(folder, game)) is None:
        raise ValueError(f"the run is in {folder} on the machine of Ray's first worker: use a folder that all can see")
    return progress
