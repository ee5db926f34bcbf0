"""An ONNX model as a policy. Loading one runs no code from the file."""

from pathlib import Path
from typing import Any

import numpy as np

from paleogym.agents.networks.checkpoints import MAX_BYTES
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.util.extras import require

_OBSERVATIONS, _MASKS = "tensor(float)", "tensor(bool)"


class OnnxPolicy:
    """It holds the files' bytes, so that it can be sent to another machine."""

    def __init__(self, path: Path, game: Game) -> None:
        require("onnx", "onnxruntime")
        weights = path.with_name(f"{path.name}.data")  # where torch.onnx.export puts them by default
        files = [path, weights] if weights.is_file() else [path]
        if sum(file.stat().st_size for file in files) > MAX_BYTES:
            raise ValueError(f"{path} is larger than a model may be ({MAX_BYTES >> 20} MB)")
        self.__setstate__((path, {file.name: file.read_bytes() for file in files}))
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

    def __getstate__(self) -> tuple[Path, dict[str, bytes]]:
        return self._path, self._files

    def __setstate__(self, state: tuple[Path, dict[str, bytes]]) -> None:
        import onnxruntime

        self._path, self._files = state
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # the games need those cores
        for name, data in list(self._files.items())[1:]:
            options.add_external_initializers_from_files_in_memory([name], [np.frombuffer(data, np.uint8)], [len(data)])
        try:
            model = self._files[self._path.name]
            self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # its errors share no narrower class
            raise ValueError(f"{self._path} is damaged or is not an ONNX model: {error}") from None

    def __call__(self, observations: Array, masks: Array) -> Any:
        inputs = {given.name: masks if given.type == _MASKS else observations for given in self._session.get_inputs()}
        outputs = self._session.run(None, inputs)
        return outputs[0] if len(outputs) == 1 else tuple(outputs)
