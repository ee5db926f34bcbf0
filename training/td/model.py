"""The value network in torch, which learns. `paleogym.agents.value` runs the same weights without torch."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from paleogym.agents.value.layout import NORM_EPSILON, SQUASH, Kind, Layout, Sizes, kinds_of
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.training.soap import Soap

WEIGHT_DECAY = 0.05  # with less, the noise of a long run piles up in the weights
# The first weights are small, since learning is slow to undo what they make of inputs that do not matter.
CONTEXT_DEVIATION = 0.01
ENTITY_DEVIATION = 0.03
HIDDEN_GAIN = 0.5
OUTPUT_GAIN = 0.1
ROWS_A_SHAPE = 32  # in bfloat16 on a CPU, torch compiles and keeps a kernel for each shape of a product


def _affine(matrix: Tensor, inputs: Tensor) -> Tensor:
    bias, weights = matrix.tensor_split([1])
    return functional.linear(inputs, weights.T, bias[0])


def _activated(sums: Tensor) -> Tensor:
    return functional.layer_norm(sums, sums.shape[-1:], eps=NORM_EPSILON).relu()


class Reader(nn.Module):
    """Picks the inputs of a kind of entity."""

    columns: Tensor
    adjacencies: Tensor | None

    def __init__(self, by_table: Sequence[Kind]) -> None:
        super().__init__()
        kind = by_table[0]
        self.count, self.features = kind.columns.shape
        self.is_pooled = kind.is_pooled
        adjacencies = (
            None if kind.adjacency is None else torch.stack([torch.tensor(each.adjacency) for each in by_table])
        )
        self.register_buffer("columns", torch.tensor(kind.columns.ravel()), persistent=False)
        self.register_buffer("adjacencies", adjacencies, persistent=False)

    def forward(self, inputs: Tensor, tables: Tensor) -> Tensor:
        own = inputs.index_select(1, self.columns).unflatten(1, (self.count, self.features))
        if self.adjacencies is None:
            return own
        return torch.cat([own, self.adjacencies.to(own.dtype)[tables] @ own], dim=2)


class ValueNetwork(nn.Module):
    """As `layout` describes it. The checkpoint holds its parameters and buffers by their names."""

    in_bfloat16 = False  # whether the wide products use it on a CPU too
    reference: Tensor
    scale: Tensor
    spread: Tensor  # `NetworkLearner` adds these two
    fitted: Tensor
    context: Tensor
    context_columns: Tensor

    def __init__(self, tables: Sequence[Game], inputs: Mapping[str, Array], sizes: Sizes) -> None:
        super().__init__()
        self.layout = layout = Layout(tables[0], inputs["in_context"], sizes)
        for name, array in inputs.items():
            self.register_buffer(name, torch.tensor(array))
        self.register_buffer("context_columns", torch.tensor(layout.context), persistent=False)
        self.readers = nn.ModuleList(map(Reader, zip(*map(kinds_of, tables), strict=True)))
        for name in layout.shapes:
            self.register_parameter(name, nn.Parameter(self._first_weights(name)))

    def _first_weights(self, name: str) -> Tensor:
        shape = self.layout.shapes[name]
        matrix = torch.randn(shape.array)
        if name == "context":
            return matrix * CONTEXT_DEVIATION
        if name.startswith("first"):
            matrix *= ENTITY_DEVIATION
            matrix[: shape.biases, self.layout.sizes.entity_width :] += 1  # the gates start open
            return matrix
        matrix[: shape.biases] = 0
        return matrix * max(shape.inputs, 1) ** -0.5 * (OUTPUT_GAIN if name == self.layout.trunk[-1] else HIDDEN_GAIN)

    def new_optimizer(self, longest_side: int) -> Soap:
        return Soap(self.parameters(), longest_side, WEIGHT_DECAY)

    def _pools(self, number: int, inputs: Tensor, tables: Tensor, context: Tensor) -> Tensor:
        reader: Any = self.readers[number]
        biases, weights = getattr(self, f"first_{number}").tensor_split([reader.count])
        sums = reader(inputs, tables) @ weights
        hidden, gates = (sums + biases.to(sums.dtype)).tensor_split([context.shape[1]], dim=2)
        units = _affine(getattr(self, f"second_{number}"), (hidden + context[:, None]).relu()).relu()
        gated = units * gates.relu()
        return gated.sum(dim=1, dtype=gated.dtype) * reader.count**-0.5 if reader.is_pooled else gated.flatten(1)

    def forward(self, floats: Tensor, tables: Tensor) -> Tensor:
        """The outputs for encoded observations, each from the table with that number."""
        if not self.in_bfloat16:
            return self._outputs(floats, tables)
        spare = -len(floats) % ROWS_A_SHAPE
        padded = self._outputs(functional.pad(floats, (0, 0, 0, spare)), functional.pad(tables, (0, spare)))
        return padded[: len(floats)]

    def _outputs(self, floats: Tensor, tables: Tensor) -> Tensor:
        sizes = self.layout.sizes
        to_wide, to_narrow, *residuals, last = (getattr(self, name) for name in self.layout.trunk)
        scaled = (floats - self.reference) * self.scale
        inputs = scaled / (1 + SQUASH * scaled.abs())
        with torch.autocast(floats.device.type, torch.bfloat16, enabled=floats.is_cuda or self.in_bfloat16):
            context = inputs.index_select(1, self.context_columns) @ self.context
            *shared, wide = context.split([*[sizes.entity_width] * len(self.readers), sizes.width], dim=1)
            pools = [self._pools(number, inputs, tables, part) for number, part in enumerate(shared)]
            wide = wide + _affine(to_wide, torch.cat([wide[:, :0], *pools], dim=1))
            narrow = _affine(to_narrow, _activated(wide)).float()
        for residual in residuals:
            narrow = narrow + _affine(residual, _activated(narrow))
        return _affine(last, _activated(narrow))
