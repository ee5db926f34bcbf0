"""The files of a run: its lock, its checkpoint, and its description for people to read."""

import json
import platform
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import filelock
import torch

from paleogym.agents.networks.checkpoints import FILE_NAME, Checkpoint, write_checkpoint
from paleogym.training.description import Run
from paleogym.training.learner import Learner
from paleogym.training.model import load_tensors, prefixed, section, tensors_of
from paleogym.util.files import atomic_write

DESCRIPTION_FILE_NAME = "run.json"
LOCK_FILE_NAME = "run.lock"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs out of the folder. The operating system frees the lock of a process that is killed."""
    lock = filelock.FileLock(folder / LOCK_FILE_NAME, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise ValueError(f"another run is training in {folder}: wait for it to end, or name another folder") from None
    try:
        yield
    finally:
        lock.release()


def check_unused(folder: Path) -> None:
    """Refuse to begin a run where one is already."""
    if folder.exists() and (not folder.is_dir() or (folder / FILE_NAME).exists()):
        raise ValueError(f"{folder} already exists: add --resume to continue a run there, or name another folder")


def remove_drafts(folder: Path) -> None:
    """Remove what a run that was killed while saving left behind."""
    for draft in folder.glob(".*.????????.tmp"):
        draft.unlink()


def versions() -> dict[str, str]:
    """The software on which a run's exact result depends."""
    packages = {name: version(name) for name in ("paleogym", "numpy", "numba")}
    return {**packages, "torch": str(torch.__version__), "python": platform.python_version()}


def write_description(folder: Path, run: Run) -> None:
    """Write `run.json`. Nothing reads it back: the checkpoint has the same facts."""
    with atomic_write(folder / DESCRIPTION_FILE_NAME) as file:
        file.write(json.dumps(run.to_json() | run.game.internal.header(), indent=2).encode() + b"\n")


def save(folder: Path, run: Run, learner: Learner, so_far: Mapping[str, Any]) -> None:
    """Write the checkpoint, with all that resuming needs."""
    path = folder / FILE_NAME
    tensors = tensors_of(learner.model) | learner.extras()
    if not all(torch.isfinite(parameter).all() for parameter in learner.model.parameters()):
        raise ValueError(f"training diverged, so {path} keeps its last weights: try a lower learning_rate")
    for index, moments in learner.optimizer.state_dict()["state"].items():
        tensors |= prefixed(f"optimizer.{index}", {name: tensor.cpu().numpy() for name, tensor in moments.items()})
    learner.export(folder)
    tensors |= prefixed("resume", learner.state())
    write_checkpoint(path, run.game, tensors, {**run.to_json(), **so_far, **learner.stored()}, run.network.kind)


def load_weights(learner: Learner, run: Run, checkpoint: Checkpoint) -> None:
    """Give a learner a checkpoint's network."""
    if (kind := checkpoint.header["network"]) != run.network.kind:
        raise ValueError(f"{checkpoint.path} holds a network of kind {kind}, but this run trains {run.network.name}")
    load_tensors(learner.model, checkpoint.tensors, checkpoint.path)


def restore(learner: Learner, run: Run, checkpoint: Checkpoint) -> None:
    """The reverse of `save`."""
    load_weights(learner, run, checkpoint)
    optimizer = learner.optimizer.state_dict()
    parameters = [parameter for group in learner.optimizer.param_groups for parameter in group["params"]]
    for name, array in section("optimizer", checkpoint.tensors).items():
        index, moment = name.split(".")
        is_scalar = moment == "step" or (parameters[int(index)].dim() == 0 and array.ndim == 1)  # stored with one axis
        optimizer["state"].setdefault(int(index), {})[moment] = torch.tensor(array).view(
            () if is_scalar else array.shape
        )
    learner.optimizer.load_state_dict(optimizer)
    learner.restore(section("resume", checkpoint.tensors))
