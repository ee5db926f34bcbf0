"""The backward pass of `paleogym.agents.sparse.network`, for the position that it has just evaluated."""

from typing import NamedTuple

import numpy as np

from paleogym.agents.sparse.layout import DIRECT, FIRST, HIDDEN, MOST_TERMS, SECOND, WIDE
from paleogym.agents.sparse.network import NARROW_SUM, WIDE_SUM, Network
from paleogym.jit import spans
from paleogym.jit.intrinsics import clear, each, length, natural, scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.spans import LANES
from paleogym.jit.structs import Array
from paleogym.jit.vectors import aligned


class Gradients(NamedTuple):
    """Of the loss, by each array of the same name in a `Network`."""

    weights: Array  # added up over positions
    units: Array
    results: Array


def new_gradients(network: Network) -> Gradients:
    """Zeros."""
    return Gradients(*(aligned(np.zeros_like(getattr(network, name))) for name in Gradients._fields))


@kernel(inline=True)
def _multiply_back(error: Array, network: Network, gradients: Gradients, matrix: int, source: int, size: int) -> None:
    """A unit at zero passes nothing back, so its row is skipped here too."""
    for start in range(0, size, LANES):
        for bit in each(spans.positive_bits(network.units, source + start)):
            unit, row = natural(source + start + bit), matrix + (start + bit) * length(error)
            gradients.units[unit] += spans.dot(error, network.weights, row)
            spans.scatter(error, gradients.weights, row, network.units[unit])


@kernel
def _heads_back(network: Network, gradients: Gradients) -> None:
    wiring, weights, units, errors = network.wiring, network.weights, network.units, gradients.units
    narrow, wide, counts = scratch(NARROW_SUM).units, scratch(WIDE_SUM).units, network.counts[0]
    clear(narrow)
    for place in range(counts.terms):
        spans.write(narrow, errors, wiring.terms[network.terms[place]].units)
    for place in range(counts.outputs):
        output, error = wiring.outputs[network.listed[place]], gradients.results[place]
        spans.read(wide, units, HIDDEN)
        spans.scatter(wide, gradients.weights, output.skip, error)
        spans.read(wide, weights, output.skip)
        spans.scatter(wide, errors, HIDDEN, error)
        spans.read(narrow, units, output.units)
        spans.scatter(narrow, gradients.weights, output.readout, error)
        spans.read(narrow, weights, output.readout)
        spans.keep_where_positive(narrow, units, output.units)
        spans.scatter(narrow, gradients.weights, output.bias, error)
        spans.scatter(narrow, gradients.weights, output.verb_bias, error)
        for rank in range(MOST_TERMS):
            if output.terms[rank] >= 0:
                spans.scatter(narrow, errors, wiring.terms[natural(output.terms[rank])].units, error)
    for place in range(counts.terms):
        term = wiring.terms[network.terms[place]]
        spans.read(narrow, errors, term.units)
        _multiply_back(narrow, network, gradients, term.weights, term.source, term.size)


@kernel(inline=True)
def _layer_back(error: Array, network: Network, gradients: Gradients, of: int, units: int, bias: int) -> None:
    """The error before ReLU, from the one at `of`."""
    spans.read(error, gradients.units, of)
    spans.keep_where_positive(error, network.units, units)
    spans.scatter(error, gradients.weights, bias, 1)


@kernel
def _trunk_back(network: Network, gradients: Gradients) -> None:
    trunk, wide = network.wiring.trunk[0], scratch(WIDE_SUM).units
    spans.read(wide, gradients.units, HIDDEN)
    spans.write(wide, gradients.units, FIRST)
    _layer_back(wide, network, gradients, HIDDEN, SECOND, trunk.second)
    _multiply_back(wide, network, gradients, trunk.second + WIDE, FIRST, WIDE)
    _layer_back(wide, network, gradients, FIRST, FIRST, trunk.first)
    _multiply_back(wide, network, gradients, trunk.first + WIDE, DIRECT, trunk.inputs)
    _layer_back(wide, network, gradients, DIRECT, DIRECT, trunk.direct)
    for place in range(network.counts[0].inputs):
        row = network.wiring.inputs[network.inputs[place]].direct
        if row >= 0:
            spans.scatter(wide, gradients.weights, row, network.amounts[place])


@kernel
def _embeddings_back(network: Network, gradients: Gradients) -> None:
    wiring, errors, narrow = network.wiring, gradients.units, scratch(NARROW_SUM).units
    for entity in wiring.entities:
        spans.read(narrow, errors, entity.units)
        spans.gather(narrow, errors, entity.pool, entity.share)
        spans.keep_where_positive(narrow, network.units, entity.units)
        spans.write(narrow, errors, entity.units)
        spans.scatter(narrow, errors, entity.context, 1)
        spans.scatter(narrow, gradients.weights, entity.bias, 1)
    for place in range(network.counts[0].inputs):
        source, amount = wiring.inputs[network.inputs[place]], network.amounts[place]
        for index in range(source.first_link, source.end_link):
            link = wiring.links[natural(index)]
            spans.read(narrow, errors, link.sum)
            spans.scatter(narrow, gradients.weights, link.weights, amount)


@kernel
def backward(network: Network, gradients: Gradients) -> None:
    """Add to the gradient of the weights, given that of the results."""
    clear(gradients.units[: network.wiring.trunk[0].sums_end])
    _heads_back(network, gradients)
    _trunk_back(network, gradients)
    _embeddings_back(network, gradients)
