"""A torch module as an ONNX model, so that its run plays without its code. No export is written unchecked."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from paleogym.agents.networks.checkpoints import MIXES, ONNX_FILE_NAME
from paleogym.agents.networks.onnx import OnnxPolicy, runtime
from paleogym.core.game import Game
from paleogym.training.networks.custom import copy_of, example_inputs
from paleogym.util.extras import require
from paleogym.util.files import atomic_write
from paleogym.util.notices import say_once

_TRACED_ROWS = 3  # torch.export would take 0 or 1 for a fixed size
_TOLERANCE = 1e-3


class _Player(nn.Module):
    """A copy of a module, on the CPU and in eval mode.

    Its weights have `network.` before their names. Otherwise the exporter would give a buffer called `mean` and the
    result of `.mean()` one name.
    """

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.network = copy_of(module.module if isinstance(module, nn.DataParallel) else module)
        self.cpu().eval()

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        logits, values = self.network(observations, masks)
        return logits.float(), values.float().clamp(-1, 1)


class OnnxExport:
    """Keeps a module's graph, and gives it the present weights at each `write`."""

    def __init__(self, name: str, module: nn.Module, game: Game, mixes: bool) -> None:
        self._name = name
        self._module = module
        self._game = game
        self._mixes = mixes
        self._inputs = example_inputs(game)
        self._program: Any = None
        self._has_failed = False

    def write(self, folder: Path) -> None:
        """Replace the model. Without an export, remove it, since its weights would be older than the run's."""
        if (model := self._export()) is None:
            (folder / ONNX_FILE_NAME).unlink(missing_ok=True)
            return
        with atomic_write(folder / ONNX_FILE_NAME) as file:
            file.write(model)

    def _export(self) -> bytes | None:
        if self._has_failed:
            return None
        try:
            with torch.no_grad(), _quietly():
                return self._checked_model()
        except Exception as error:  # copying, tracing and running a user's module can each raise anything
            self._has_failed = True
            reason = str(error.__cause__ or error).strip().partition("\n")[0]
            say_once(
                f"the network {self._name} cannot be exported to ONNX, so the run's folder will not be an agent by "
                f"itself. Play it with from_policy(paleogym.training.load_network(...)). The reason: {reason}"
            )
            return None

    def _checked_model(self) -> bytes:
        player = _Player(self._module)
        if self._program is not None:
            weights = [*player.named_parameters(remove_duplicate=False), *player.named_buffers(remove_duplicate=False)]
            used = self._program.model.graph.initializers
            self._program.apply_weights({name: tensor for name, tensor in weights if name in used})
            if self._agrees(model := self._program.model_proto.SerializeToString(), player):
                return model
        # A graph goes stale if the module changes in more than its weights, such as in a temperature that it anneals.
        self._program = self._trace(player)
        if self._agrees(model := self._program.model_proto.SerializeToString(), player):
            return model
        raise ValueError("its export gives other outputs than it does. Is it random in eval mode?")

    def _trace(self, player: _Player) -> Any:
        require("onnx", "onnx", "onnxscript")
        runtime()  # before the exporter imports it
        program: Any = torch.onnx.export(
            player,
            tuple(torch.tensor(array[:_TRACED_ROWS]) for array in self._inputs),
            dynamo=True,
            dynamic_shapes=({0: "rows"}, {0: "rows"}),
            output_names=["logits", "values"],
            optimize=False,  # which would fold weights into new constants that `apply_weights` cannot find
            verbose=False,
        )
        if self._mixes:
            program.model.metadata_props[MIXES] = "true"
        return program

    def _agrees(self, model: bytes, player: _Player) -> bool:
        """Whether the model, loaded as an agent loads it, gives the module's outputs for one row and for many."""
        policy = OnnxPolicy(Path(ONNX_FILE_NAME), self._game, model)
        for rows in (slice(1), slice(None)):
            observations, masks = (array[rows] for array in self._inputs)
            logits, values = policy(observations, masks)
            own_logits, own_values = player(torch.tensor(observations), torch.tensor(masks))
            for ours, theirs in [(logits[masks], own_logits.numpy()[masks]), (values, own_values.numpy())]:
                if not np.allclose(ours, theirs, _TOLERANCE, _TOLERANCE, equal_nan=True):
                    return False
        return True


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
