"""A run whose workers Ray Train starts, and starts again when one is lost."""

from collections.abc import Callable
from pathlib import Path

from paleogym.agents.networks.checkpoints import CUSTOM
from paleogym.benchmarks.workers.ray_session import checked_address, session
from paleogym.core.game import Game
from paleogym.training.folder import saved_progress
from paleogym.training.learner import Progress
from paleogym.training.methods import learner_of
from paleogym.training.request import Request, settled, without_budget
from paleogym.util import checks
from paleogym.util.extras import require
from paleogym.util.threads import usable_cores

RESTARTS_UNDER_RAY = 3

Follow = Callable[[Request, Game, Path, bool], Progress]


def follow_on_ray(follow: Follow, request: Request, game: Game, folder: Path, resume: bool) -> Progress:
    """Have Ray Train's workers follow the request. `threads` is their number, and all must see the folder."""
    run, _, _ = settled({**request, "device": "cpu"}, game, folder, resume)  # only the workers need a module's device
    if run.kind != CUSTOM and not learner_of(run).any_device:
        settled(request, game, folder, resume)  # which refuses any other device
    return _launch(follow, {**request, "device": checks.plain(request.get("device", "cpu"))}, game, folder, resume)


def _launch(follow: Follow, request: Request, game: Game, folder: Path, resume: bool) -> Progress:
    address = checked_address(request["ray"])
    require("ray", "ray", "pandas", "pyarrow")
    import ray
    from ray import train
    from ray.train.torch import TorchTrainer

    folder = folder.resolve()
    before = saved_progress(folder, game)
    workers = request.get("threads")
    own_request = {key: value for key, value in request.items() if key != "ray"} | {"threads": 1}

    def work() -> None:
        if saved_progress(folder, game) == before:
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
    if (progress := saved_progress(folder, game)) is None:
        raise ValueError(f"the run is in {folder} on the machine of Ray's first worker: use a folder that all can see")
    return progress
