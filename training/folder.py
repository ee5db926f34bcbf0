"""A run's folder: its lock, its description, its checkpoint and its stages."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import filelock
import torch

from paleogym.agents.networks.checkpoints import (
    FILE_NAME,
    STAGES_FOLDER,
    Checkpoint,
    load_tensors,
    prefixed,
    read_checkpoint,
    section,
    tensors_of,
    write_checkpoint,
)
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.training.learner import Learner, Progress, Run
from paleogym.util.files import atomic_write

FIRST_STAGE = 125_000  # decisions; a run keeps its agent there, and at each doubling
DESCRIPTION_FILE_NAME = "run.json"
LOCK_FILE_NAME = "run.lock"
LAUNCHES = "launches"  # in a checkpoint: the torchrun commands whose workers wrote it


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


def begin_folder(folder: Path, run: Run) -> None:
    """Nothing reads `run.json` back: the checkpoint has the same facts."""
    for draft in folder.glob(".*.????????.tmp"):  # of a run that was killed while saving
        draft.unlink()
    with atomic_write(folder / DESCRIPTION_FILE_NAME) as file:
        file.write(json.dumps(run.to_json() | run.game.internal.header(), indent=2).encode() + b"\n")


def saved_progress(folder: Path, game: Game | None) -> Progress | None:
    """That of the folder's run, if it has one."""
    if not (folder / FILE_NAME).is_file():
        return None
    return Progress(**read_checkpoint(folder, game).header["training"]["progress"])


def begun_by(launches: Sequence[str], folder: Path) -> Progress | None:
    """How far the run has come, if earlier workers of one of these commands have saved it."""
    if not launches or not (folder / FILE_NAME).is_file():
        return None
    training = read_checkpoint(folder, None).header["training"]
    return Progress(**training["progress"]) if set(launches) & set(training.get(LAUNCHES, ())) else None


def save_checkpoint(learner: Learner, run: Run, folder: Path, so_far: Mapping[str, Any]) -> None:
    """Write the checkpoint, with all that resuming needs."""
    resuming = prefixed("resume", learner.state())
    for index, moments in learner.optimizer.state_dict()["state"].items():
        resuming |= prefixed(f"optimizer.{index}", {name: tensor.cpu().numpy() for name, tensor in moments.items()})
    _write_agent(learner, run, folder, so_far, resuming)


def last_stage(samples: int) -> int:
    """The greatest doubling of `FIRST_STAGE` that is reached, or 0."""
    if samples < FIRST_STAGE:
        return 0
    return FIRST_STAGE << ((samples // FIRST_STAGE).bit_length() - 1)


def save_stage(learner: Learner, run: Run, folder: Path, progress: Progress) -> None:
    """Keep the agent as it is now, for `evaluate --curve`."""
    stage = folder / STAGES_FOLDER / str(last_stage(progress.samples))
    stage.mkdir(parents=True, exist_ok=True)
    _write_agent(learner, run, stage, {"progress": asdict(progress)}, {})


def _write_agent(
    learner: Learner, run: Run, folder: Path, so_far: Mapping[str, Any], resuming: Mapping[str, Array]
) -> None:
    if not all(torch.isfinite(parameter).all() for parameter in learner.model.parameters()):
        raise ValueError("training diverged, so the run's checkpoint keeps its last weights: try a lower learning_rate")
    learner.export(folder)
    tensors = {**tensors_of(learner.model), **learner.extras(), **resuming}
    write_checkpoint(folder / FILE_NAME, run.game, tensors, {**run.to_json(), **so_far, **learner.stored()}, run.kind)


def load_checkpoint(learner: Learner, run: Run, checkpoint: Checkpoint, resume: bool) -> None:
    """The reverse of `save_checkpoint`. A new run takes only the weights."""
    if (kind := checkpoint.header["network"]) != run.kind:
        raise ValueError(f"{checkpoint.path} holds a network of kind {kind}, but this run trains {run.network}")
    load_tensors(learner.model, checkpoint.tensors, checkpoint.path)
    if not resume:
        learner.restore({})
        return
    optimizer = learner.optimizer.state_dict()
    parameters = [parameter for group in learner.optimizer.param_groups for parameter in group["params"]]
    for name, array in section("optimizer", checkpoint.tensors).items():
        index, moment = name.split(".")
        is_scalar = moment == "step" or (parameters[int(index)].dim() == 0 and array.ndim == 1)  # stored with one axis
        shape = () if is_scalar else array.shape
        optimizer["state"].setdefault(int(index), {})[moment] = torch.tensor(array).view(shape)
    learner.optimizer.load_state_dict(optimizer)
    learner.restore(section("resume", checkpoint.tensors))
