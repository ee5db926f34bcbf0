"""From afterstates' bytes to a network's outputs: by kernels on the CPU's threads, or by torch on any device."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from paleogym.agents.networks.checkpoints import tensors_of
from paleogym.agents.value.layout import Layout
from paleogym.agents.value.network import evaluate, new_network
from paleogym.agents.value.wiring import packed
from paleogym.core.encoding import scale_only
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.training.td.model import ValueNetwork
from paleogym.util.threads import share_rows


class Decoder(nn.Module):
    """The `encode` of a game that has none of its own, in torch. Bytes reach a GPU faster than floats do."""

    low_bytes: Tensor
    high_bytes: Tensor
    high_factors: Tensor
    scale: Tensor

    def __init__(self, game: Game) -> None:
        super().__init__()
        encoding = game.internal.encoding
        ends = np.cumsum(encoding.widths)
        self.register_buffer("low_bytes", torch.tensor(ends - encoding.widths))
        self.register_buffer("high_bytes", torch.tensor(ends - 1))
        self.register_buffer("high_factors", torch.tensor(256 * (encoding.widths - 1), dtype=torch.float32))
        self.register_buffer("scale", torch.tensor(encoding.scale))

    def forward(self, observations: Tensor) -> Tensor:
        low = observations.index_select(1, self.low_bytes)
        high = observations.index_select(1, self.high_bytes).to(torch.int8)
        return (low + self.high_factors * high) * self.scale


class TorchEvaluator:
    """Learning always goes through `outputs`, and playing does unless a `KernelEvaluator` can."""

    def __init__(self, model: Callable[[Tensor, Tensor], Tensor], game: Game, device: torch.device) -> None:
        self._game = game
        self._device = device
        self._decodes = device.type != "cpu" and game.internal.rules.kernels.encode is scale_only
        decoder = Decoder(game).to(device) if self._decodes else nn.Identity()

        def forward(inputs: Tensor, tables: Tensor) -> Tensor:
            return model(decoder(inputs), tables)

        self._is_compiled = device.type == "cuda" and isinstance(model, ValueNetwork)
        self._forward = torch.compile(forward) if self._is_compiled else forward

    def outputs(self, observations: Tensor, tables: Tensor) -> Tensor:
        if not self._decodes:
            observations = torch.from_numpy(self._game.encode(observations.cpu().numpy())).to(self._device)
        if self._is_compiled:  # so that it is compiled once, for any number of rows
            torch._dynamo.maybe_mark_dynamic(observations, 0)
            torch._dynamo.maybe_mark_dynamic(tables, 0)
        return self._forward(observations, tables)

    @torch.no_grad()
    def __call__(self, observations: Array, counts: Array, outputs: Array) -> None:
        tables = np.arange(len(counts)).repeat(counts)
        sent = (torch.from_numpy(array).to(self._device, non_blocking=True) for array in (observations, tables))
        torch.from_numpy(outputs).copy_(self.outputs(*sent))


class KernelEvaluator:
    def __init__(self, model: ValueNetwork, tables: Sequence[Game], threads: int) -> None:
        self._model = model
        self._configs = [table.internal.configs for table in tables]
        tensors = tensors_of(model)
        layouts = [Layout(table, tensors["in_context"], model.layout.sizes) for table in tables]
        self._weights = new_network(tables[0], layouts[0], tensors).weights
        self._networks = [
            [new_network(*pair, tensors)._replace(weights=self._weights) for pair in zip(tables, layouts, strict=True)]
            for _ in range(threads)
        ]

    def follow(self) -> None:
        """Take the model's latest weights."""
        self._weights[:] = packed(self._model.layout, tensors_of(self._model))

    def __call__(self, observations: Array, counts: Array, outputs: Array) -> None:
        threads = len(self._networks)

        def work(part: slice) -> None:
            for network, configs, count, end in zip(
                self._networks[part.start], self._configs, counts, np.cumsum(counts), strict=True
            ):
                own = slice(end - count + count * part.start // threads, end - count + count * part.stop // threads)
                evaluate(network, configs[0], observations[own], outputs[own])

        share_rows(work, threads, threads)
