"""The value network as kernels.

The afterstates of one decision differ in a few floats, so the first layers' sums are kept, and only the changes are
multiplied. The later layers skip the inputs that are zero.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from paleogym.agents.value.layout import NORM_EPSILON, SQUASH, Layout
from paleogym.agents.value.wiring import Group, Wiring, in_whole_strips, packed, wiring_of
from paleogym.core import contract
from paleogym.core.contract import Config
from paleogym.core.game import Game
from paleogym.jit import spans
from paleogym.jit.intrinsics import clear, copy_into, each, natural, scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.spans import LANES
from paleogym.jit.structs import Array, Struct, typed
from paleogym.jit.vectors import CHUNK, aligned, differing_bits

PAIR = 2  # so many rows share each reading of a layer's weights


class Strip(Struct):
    floats: Array = typed(np.float32, LANES)


STRIP = Strip.dtype


class Network(NamedTuple):
    """Weights, and the memory to run them. An input is its float's distance from `reference`, scaled and squashed."""

    wiring: Wiring
    weights: Array
    reference: Array
    scale: Array
    runs: Array  # the game's encoding ...
    encoding: Array
    floats: Array  # ... and the observation that it last gave
    summed: Array  # the floats that ...
    sums: Array  # ... these stand for
    listed: Array  # the inputs of a layer that are above zero
    hidden: Array  # these two have a row for each of a pair of entities ...
    units: Array
    pooled: Array  # ... and the rest for each of a pair of observations
    wide: Array
    narrow: Array
    residual: Array
    outputs: Array


def new_network(game: Game, layout: Layout, tensors: Mapping[str, Array]) -> Network:
    sizes = layout.sizes
    wiring = wiring_of(layout, game.encoded_size)
    reference = aligned(np.pad(tensors["reference"], (0, -game.encoded_size % CHUNK)))

    def zeros(*shape: int) -> Array:
        return aligned(np.zeros(shape, np.float32))

    return Network(
        wiring=wiring,
        weights=aligned(packed(layout, tensors)),
        reference=reference,
        scale=tensors["scale"],
        runs=game.internal.encoding.runs,
        encoding=game.internal.encoding.scale,
        floats=zeros(len(reference)),
        summed=zeros(len(reference)),
        sums=zeros(wiring.sums),
        listed=np.zeros(max(shape.inputs for shape in layout.shapes.values()), np.uint32),
        hidden=zeros(PAIR, sizes.entity_width),
        units=zeros(PAIR, sizes.entity_units),
        pooled=zeros(PAIR, layout.pools * sizes.entity_units),
        wide=zeros(PAIR, sizes.width),
        narrow=zeros(PAIR, sizes.narrow_width),
        residual=zeros(PAIR, sizes.narrow_width),
        outputs=zeros(PAIR, in_whole_strips(2 * layout.seats)),
    )


@kernel(inline=True)
def _copy_floats(target: Array, start: int, source: Array, source_start: int, count: int) -> None:
    strip = scratch(STRIP).floats
    for lane in range(0, count, LANES):
        spans.read(strip, source, source_start + lane)
        spans.write(strip, target, start + lane)


@kernel(inline=True)
def _relu(target: Array, source: Array) -> None:
    strip = scratch(STRIP).floats
    for lane in range(0, source.size, LANES):
        spans.read(strip, source, lane)
        spans.write_positive(strip, target, lane)


@kernel(inline=True)
def _fill(strip: Array, value: float) -> None:
    for lane in range(LANES):
        strip[lane] = value


@kernel
def _activate(target: Array, source: Array) -> None:
    """Layer normalisation of each row, and then a ReLU."""
    width = source.shape[1]
    strip = scratch(STRIP).floats
    ones = scratch(STRIP).floats
    _fill(ones, 1)
    for start in range(0, source.size, width):
        total = np.float32(0)
        squares = np.float32(0)
        for lane in range(start, start + width, LANES):
            spans.read(strip, source, lane)
            total += spans.dot(ones, source, lane)
            squares += spans.dot(strip, source, lane)
        mean = total / width
        factor = 1 / math.sqrt(squares / width - mean * mean + NORM_EPSILON)
        for lane in range(start, start + width, LANES):
            _fill(strip, -mean * factor)
            spans.gather(strip, source, lane, factor)
            spans.write_positive(strip, target, lane)


@kernel
def _forget(network: Network) -> None:
    """Start the sums afresh, so that no result depends on the rounding of an earlier one."""
    copy_into(network.summed, network.reference)
    clear(network.sums)
    width = network.hidden.shape[1] + network.units.shape[1]
    for group in network.wiring.groups:
        _copy_floats(network.sums, group.sums, network.weights, group.biases, group.count * width)


@kernel(inline=True)
def _input(network: Network, column: int, value: float) -> np.float32:
    scaled = (value - network.reference[column]) * network.scale[column]
    return np.float32(scaled / (np.float32(1) + np.float32(SQUASH) * abs(scaled)))


@kernel
def _move_sums(network: Network) -> None:
    """Make the sums those of `floats`."""
    wiring = network.wiring
    row = scratch(STRIP).floats
    for start in range(0, len(network.floats), CHUNK):
        for bit in each(differing_bits(network.floats, network.summed, start)):
            column = natural(start + bit)
            change = _input(network, column, network.floats[column]) - _input(network, column, network.summed[column])
            network.summed[column] = network.floats[column]
            for index in range(wiring.first_links[column], wiring.first_links[column + 1]):
                link = wiring.links[natural(index)]
                weights = natural(link.weights)
                sums = natural(link.sums)
                factor = change * link.factor
                for lane in range(0, link.width, LANES):
                    spans.read(row, network.weights, weights + lane)
                    spans.scatter(row, network.sums, sums + lane, factor)


@kernel
def _add_layer(weights: Array, matrix: int, listed: Array, inputs: Array, totals: Array) -> None:
    """totals += bias + inputs @ matrix, for a pair of rows without a negative input."""
    size = inputs.shape[1]
    width = totals.shape[1]
    count = 0
    for start in range(0, size, LANES):
        for bit in each(spans.positive_bits(inputs, start) | spans.positive_bits(inputs, size + start)):
            listed[natural(count)] = start + bit
            count += 1
    upper = scratch(STRIP).floats
    lower = scratch(STRIP).floats
    for lane in range(0, width, LANES):
        spans.read(upper, weights, matrix + lane)
        spans.read(lower, weights, matrix + lane)
        for place in range(count):
            column = natural(listed[natural(place)])
            start = matrix + (column + 1) * width + lane
            spans.gather(upper, weights, start, inputs[0, column])
            spans.gather(lower, weights, start, inputs[1, column])
        spans.scatter(upper, totals, lane, 1)
        spans.scatter(lower, totals, width + lane, 1)


@kernel
def _pool(network: Network, group: Group, pooled: Array) -> None:
    """Add the gated units of a kind to the pools."""
    width = network.hidden.shape[1]
    units = network.units.shape[1]
    strip = scratch(STRIP).floats
    gates = scratch(STRIP).floats
    for first in range(0, group.count, PAIR):
        rows = min(PAIR, group.count - first)
        clear(network.hidden)
        for row in range(rows):
            sums = group.sums + (first + row) * (width + units)
            for lane in range(0, width, LANES):
                spans.read(strip, network.sums, sums + lane)
                spans.gather(strip, network.sums, group.context + lane, 1)
                spans.write_positive(strip, network.hidden, row * width + lane)
        clear(network.units)
        _add_layer(network.weights, group.second, network.listed, network.hidden, network.units)
        _relu(network.units, network.units)
        for row in range(rows):
            sums = group.sums + (first + row) * (width + units) + width
            pool = group.pool + (first + row) * group.pool_stride
            for lane in range(0, units, LANES):
                spans.read(gates, network.sums, sums + lane)
                spans.keep_where_positive(gates, network.sums, sums + lane)
                spans.multiply(gates, network.units, row * units + lane)
                spans.scatter(gates, pooled, pool + lane, group.share)


@kernel
def _run_trunk(network: Network) -> None:
    """From `pooled`, and the context's share in `wide`, to `outputs`."""
    trunk = network.wiring.trunk
    _add_layer(network.weights, trunk[0], network.listed, network.pooled, network.wide)
    _activate(network.wide, network.wide)
    clear(network.narrow)
    _add_layer(network.weights, trunk[1], network.listed, network.wide, network.narrow)
    for layer in range(2, len(trunk) - 1):
        _activate(network.residual, network.narrow)
        _add_layer(network.weights, trunk[layer], network.listed, network.residual, network.narrow)
    _activate(network.narrow, network.narrow)
    clear(network.outputs)
    _add_layer(network.weights, trunk[-1], network.listed, network.narrow, network.outputs)


@kernel
def evaluate(network: Network, config: Config, observations: Array, outputs: Array) -> None:
    """Write a row of outputs for each observation. It is quickest if each is like the one before."""
    width = network.wide.shape[1]
    _forget(network)
    for first in range(0, len(observations), PAIR):
        rows = min(PAIR, len(observations) - first)
        clear(network.pooled)
        clear(network.wide)
        for row in range(rows):
            contract.encode(config, network.runs, network.encoding, observations[first + row], network.floats)
            _move_sums(network)
            for group in network.wiring.groups:
                _pool(network, group, network.pooled[row])
            _copy_floats(network.wide, row * width, network.sums, network.wiring.wide_sums, width)
        _run_trunk(network)
        for row in range(rows):
            for place in range(outputs.shape[1]):
                outputs[first + row, place] = network.outputs[row, place]
