"""A user's module: checking it, exporting it so that its run plays without its code, and loading its weights."""

import copy
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from paleogym.core.game import Game
from paleogym.util import checks
from paleogym.util.errors import MissingExtra
from paleogym.util.extras import require
from paleogym.util.files import atomic_write
from paleogym.util.notices import say_once

_EXAMPLE_ROWS = 3  # torch.export would take 0 or 1 for a fixed size


def checked_outputs(name: str, outputs: Any, masks: Tensor, players: int) -> tuple[Tensor, Tensor]:
    """The logits and values that a user's module returned."""
    if not (isinstance(outputs, tuple | list) and len(outputs) == 2 and all(map(torch.is_tensor, outputs))):
        raise ValueError(f"the network {name} must return two tensors, (logits, values), not {checks.show(outputs)}")
    for what, tensor, shape in zip(("logits", "values"), outputs, (masks.shape, (len(masks), players)), strict=True):
        if tensor.shape != shape:
            raise ValueError(f"the network {name} gave {what} of shape {tuple(tensor.shape)}, not {tuple(shape)}")
    if outputs[1].isnan().any() or (outputs[0].isnan() & masks).any():
        raise ValueError(f"the network {name} gave NaN: if training has diverged, try a lower learning_rate")
    return outputs[0], outputs[1]


class OnnxExport:
    """A module's graph, which is traced once. Each `write` gives it the module's present weights."""

    def __init__(self, name: str, module: nn.Module, game: Game) -> None:
        self._module, self._program = module, None
        try:
            require("onnx", "onnx", "onnxscript")
            self._program = _trace(module, game)
        except (MissingExtra, RuntimeError) as error:  # the exporter's errors are RuntimeErrors
            say_once(
                f"the network {name} cannot be exported to ONNX, so the run's folder will not be an agent by itself. "
                f"Play it with from_policy(paleogym.training.load_network(...)). The reason: {_first_cause(error)}"
            )

    def write(self, path: Path) -> None:
        """Replace the file. Without a graph, remove it, since its weights would be older than the run's."""
        if self._program is None:
            path.unlink(missing_ok=True)
            return
        used = self._program.model.graph.initializers
        weights = self._module.state_dict()
        self._program.apply_weights({name: tensor.cpu() for name, tensor in weights.items() if name in used})
        with atomic_write(path) as file:
            file.write(self._program.model_proto.SerializeToString())


def _first_cause(error: BaseException) -> str:
    return str(error.__cause__ or error).strip().partition("\n")[0]


def _trace(module: nn.Module, game: Game) -> Any:
    inputs = (
        torch.zeros(_EXAMPLE_ROWS, game.encoded_size),
        torch.ones(_EXAMPLE_ROWS, game.num_actions, dtype=torch.bool),
    )
    with _quietly():
        return torch.onnx.export(
            copy.deepcopy(module).cpu().eval(),
            inputs,
            dynamo=True,
            dynamic_shapes=({0: "rows"}, {0: "rows"}),
            output_names=["logits", "values"],
            optimize=False,  # which would fold weights into new constants that `apply_weights` cannot find
            verbose=False,
        )


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter warns about its own internals, such as that torchvision is absent."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)
