"""An ONNX model as a policy. Loading one runs no code from the file, and reads no file but its own two."""

import os
import tempfile
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from paleogym.agents.networks.checkpoints import MAX_BYTES, MIXES
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.util.extras import require

_OBSERVATIONS, _MASKS = "tensor(float)", "tensor(bool)"


def runtime() -> ModuleType:
    """Import onnxruntime, whose official builds report to their makers unless they are told not to."""
    require("onnx", "onnxruntime")
    is_private = os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1") == "1"
    import onnxruntime

    if is_private:  # the variable comes too late for a program that has imported it already
        onnxruntime.disable_telemetry_events()
    return onnxruntime


def read_model(path: Path, game: Game) -> "OnnxPolicy":
    """The model in a file, with any weights in the `.data` file beside it, where torch.onnx.export puts them."""
    weights = path.with_name(f"{path.name}.data")
    files = [path, weights] if weights.is_file() else [path]
    if sum(file.stat().st_size for file in files) > MAX_BYTES:
        raise ValueError(f"{path} is larger than a model may be ({MAX_BYTES >> 20} MB)")
    return OnnxPolicy(path, game, *(file.read_bytes() for file in files))


class OnnxPolicy:
    """It holds the files' bytes, so that it can be sent to another machine."""

    gives_values = True  # set it to False where the second output is known not to hold returns

    def __init__(self, path: Path, game: Game, model: bytes, weights: bytes | None = None) -> None:
        self._files = path, model, weights
        self._open()
        inputs, widths = self._session.get_inputs(), {_OBSERVATIONS: game.encoded_size, _MASKS: game.num_actions}
        if sorted(given.type for given in inputs) not in ([_OBSERVATIONS], [_MASKS, _OBSERVATIONS]):
            found = ", ".join(f"{given.name}: {given.type}" for given in inputs)
            raise ValueError(f"{path} must take float32 observations and, if it likes, bool masks, not ({found})")
        for given in inputs:
            shape, width = given.shape, widths[given.type]
            if len(shape) != 2 or (isinstance(shape[1], int) and shape[1] != width):
                raise ValueError(f"{path} takes {given.name} of shape {shape}, but {game!r} has (N, {width})")
            if isinstance(shape[0], int):
                raise ValueError(f"{path} takes exactly {shape[0]} rows: export it with a dynamic first axis")

    @property
    def mixes(self) -> bool:
        """Whether the run that exported it draws its actions from the softmax of the logits."""
        return self._session.get_modelmeta().custom_metadata_map.get(MIXES) == "true"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_session": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._open()

    def _open(self) -> None:
        path, model, weights = self._files
        weights_name = f"{path.name}.data"
        onnxruntime = runtime()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # it would print each error that it raises
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the games need those cores
        if weights is not None:
            buffer = np.frombuffer(weights, np.uint8)
            options.add_external_initializers_from_files_in_memory([weights_name], [buffer], [len(buffer)])
        # It looks in this folder for any other file that the model names, and by default in the working folder.
        with tempfile.TemporaryDirectory(prefix="paleogym-") as empty:
            options.add_session_config_entry("session.model_external_initializers_file_folder_path", empty)
            try:
                self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
            except Exception as error:  # its errors share no narrower class
                reason = str(error).replace(empty + os.sep, "")
                if "external" in reason.lower():
                    raise ValueError(f"{path} must keep its weights inside or in {weights_name}: {reason}") from None
                raise ValueError(f"{path} is damaged or is not an ONNX model: {reason}") from None

    def __call__(self, observations: Array, masks: Array) -> Any:
        inputs = {given.name: masks if given.type == _MASKS else observations for given in self._session.get_inputs()}
        outputs = self._session.run(None, inputs)
        return tuple(outputs) if len(outputs) > 1 and self.gives_values else outputs[0]
