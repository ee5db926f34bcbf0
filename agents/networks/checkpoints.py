"""The checkpoint format: one safetensors file, with the game it was trained on and a checksum."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from itertools import count, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.util import checks
from paleogym.util.files import atomic_write
from paleogym.util.notices import say_once

if TYPE_CHECKING:
    from torch import nn

CHECKPOINT_FORMAT = 1
FILE_NAME = "checkpoint.safetensors"
ONNX_FILE_NAME = "model.onnx"  # beside the checkpoint of a user's network
STAGES_FOLDER = "stages"  # in a run's folder. It has a folder for each earlier checkpoint that the run kept.
CUSTOM = "custom"  # the kind of network of every torch module
MAX_BYTES = 1 << 30
# Facts in a header's `training`, which older checkpoints lack.
MIXES = "mixes"  # whether the agent draws its actions from its policy
WIN_VALUES = "win_values"  # under `mmd`: whether a user's network has learnt returns, where it once learnt utilities


class Checkpoint(NamedTuple):
    path: Path
    header: dict[str, Any]  # the game, version, num_players and options, and what the trainer added
    tensors: dict[str, Array]

    @property
    def mixes(self) -> bool:
        return self.header["training"].get(MIXES) is True


def _checksum(header: str, tensors: Mapping[str, Array]) -> str:
    digest = hashlib.sha256(header.encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {tensor.shape}".encode() + tensor.tobytes())
    return digest.hexdigest()


def write_checkpoint(
    path: Path, game: Game, tensors: Mapping[str, Array], training: Mapping[str, Any], network: str = "mlp"
) -> None:
    header = json.dumps(
        {"format": CHECKPOINT_FORMAT, **game.internal.header(), "network": network, "training": training}
    )
    arrays = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
    with atomic_write(path) as file:
        file.write(safetensors.numpy.save(arrays, {"paleogym": header, "sha256": _checksum(header, arrays)}))


def read_checkpoint(path: Path, game: Game | None) -> Checkpoint:
    """Read a checkpoint, or the one in a run's folder. Given a game, one for another game or version is refused."""
    if path.is_dir():
        path = path / FILE_NAME
    if not path.is_file():
        raise ValueError(f"there is no checkpoint at {path}")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is larger than a checkpoint may be ({MAX_BYTES >> 20} MB)")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            if "paleogym" not in metadata:
                raise ValueError(f"{path} is not a paleogym checkpoint")
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dictionary)
    except (safetensors.SafetensorError, TypeError) as error:
        raise ValueError(f"{path} is damaged or is not a checkpoint: {error}") from None
    if metadata.get("sha256") != _checksum(metadata["paleogym"], tensors):
        raise ValueError(f"{path} is damaged: its contents do not match its checksum")
    header = json.loads(metadata["paleogym"])
    checks.integer(header.get("format"), f"the format of {path}", 1, CHECKPOINT_FORMAT)
    if game is not None and (header["game"], header["version"]) != (game.name, game.version):
        advice = f": load the game with the option version={header['version']}" if header["game"] == game.name else ""
        raise ValueError(
            f"{path} is for {header['game']} v{header['version']}, not {game.name} v{game.version}{advice}"
        )
    return Checkpoint(path, header, tensors)


def note_another_table(checkpoint: Checkpoint, game: Game) -> None:
    try:
        game.internal.check_header(checkpoint.header, str(checkpoint.path))
    except ValueError as difference:
        say_once(f"{difference}; the network may play worse")


def checked_tensors(checkpoint: Checkpoint, shapes: Mapping[str, tuple[int, ...]]) -> dict[str, Array]:
    """The tensors with these names, once they are safe for a kernel to index."""
    for name, shape in shapes.items():
        tensor = checkpoint.tensors.get(name)
        if tensor is None or tensor.shape != shape:
            raise ValueError(f"{checkpoint.path} holds no whole network: it needs {name} of shape {shape}")
        if not np.isfinite(tensor).all():
            raise ValueError(f"the network in {checkpoint.path} has weights that are not finite")
    return {name: checkpoint.tensors[name].astype(np.float32) for name in shapes}


def tensors_of(model: "nn.Module") -> dict[str, Array]:
    """A copy of the weights."""
    return {name: tensor.cpu().numpy().copy() for name, tensor in model.state_dict().items()}


def load_tensors(model: "nn.Module", tensors: Mapping[str, Array], source: object) -> None:
    """Give a network the weights of its own names, or say which one `source` lacks."""
    wanted = model.state_dict()
    for name, tensor in wanted.items():
        if name not in tensors or tensors[name].shape not in (tensor.shape, tensor.shape or (1,)):  # a stored scalar
            raise ValueError(f"the network in {source} does not fit these settings: its {name} differs")
    model.load_state_dict({name: old.new_tensor(tensors[name]).view(old.shape) for name, old in wanted.items()})


def prefixed(prefix: str, tensors: Mapping[str, Array]) -> dict[str, Array]:
    """The tensors, with `prefix.` before their names."""
    return {f"{prefix}.{name}": tensor for name, tensor in tensors.items()}


def section(prefix: str, tensors: Mapping[str, Array]) -> dict[str, Array]:
    """The reverse of `prefixed`. Other tensors are left out."""
    start = f"{prefix}."
    return {name.removeprefix(start): tensor for name, tensor in tensors.items() if name.startswith(start)}


def numbered(prefix: str, groups: Sequence[Mapping[str, Array]]) -> dict[str, Array]:
    """Several groups of tensors, with `prefix.0.`, `prefix.1.` and so on before their names."""
    return {f"{prefix}.{index}.{name}": group[name] for index, group in enumerate(groups) for name in group}


def sections(prefix: str, tensors: Mapping[str, Array]) -> list[dict[str, Array]]:
    """The reverse of `numbered`."""
    return list(takewhile(bool, (section(f"{prefix}.{index}", tensors) for index in count())))
