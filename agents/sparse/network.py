"""The forward pass, one position at a time. Most inputs and units are zero, so only the others' rows are multiplied."""

from typing import NamedTuple

import numpy as np

from paleogym.agents.sparse.advice import STEPS_A_UNIT, Advice
from paleogym.agents.sparse.layout import DIRECT, FIRST, HIDDEN, MOST_TERMS, NARROW, SECOND, WIDE, Layout, Wiring
from paleogym.core.contract import Config
from paleogym.core.encoding import scale_only
from paleogym.core.engine import Slot, observe_encoded
from paleogym.core.game import Game
from paleogym.jit import spans
from paleogym.jit.intrinsics import clear, each, length, natural, scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.spans import LANES
from paleogym.jit.structs import Array, Struct, typed
from paleogym.jit.vectors import CHUNK, aligned, differing_bits


class Narrow(Struct):
    units: Array = typed(np.float32, NARROW)


class Wide(Struct):
    units: Array = typed(np.float32, WIDE)


class Counts(Struct):
    """How much of each list in `Network` the last pass filled."""

    inputs: int = typed(np.int64)
    terms: int = typed(np.int64)
    legal: int = typed(np.int64)
    outputs: int = typed(np.int64)


NARROW_SUM, WIDE_SUM = Narrow.dtype, Wide.dtype


class Network(NamedTuple):
    """Weights, and the memory to run them. An input is its float's distance from `reference`, times `scale`."""

    wiring: Wiring
    weights: Array
    reference: Array
    scale: Array
    runs: Array  # the game's encoding ...
    encoding: Array
    observation: Array  # ... and room for its bytes and floats
    floats: Array
    units: Array
    counts: Array
    inputs: Array  # the columns that are not zero ...
    amounts: Array  # ... and their inputs
    terms: Array  # those that were needed ...
    has_term: Array  # ... and the same as flags
    listed: Array  # the outputs: the legal actions, then each seat's value and each seat's logit, the mover first
    results: Array  # in that order
    advice: Advice  # about the same position


def new_network(game: Game, layout: Layout, weights: Array, reference: Array, advice: Advice) -> Network:
    """It uses the weights in place, so several threads can share them."""
    wiring, encoding, size = layout.wiring, game.internal.encoding, game.encoded_size
    floats = aligned(np.pad(reference.astype(np.float32), (0, -size % CHUNK)))
    # A count is divided by its typical size when it is encoded, which leaves one more of it too faint to learn from.
    scale = np.clip(encoding.scale**-0.5, 1, 2.5) if game.internal.rules.kernels.encode is scale_only else np.ones(size)
    return Network(
        wiring,
        weights,
        floats,
        scale.astype(np.float32),
        encoding.runs,
        encoding.scale,
        np.zeros(len(game.observation_names), np.uint8),
        aligned(floats),
        aligned(np.zeros(layout.units, np.float32)),
        np.zeros(1, Counts.dtype),
        np.zeros(size, np.uint32),
        np.zeros(size, np.float32),
        np.zeros(len(wiring.terms), np.uint32),
        np.zeros(len(wiring.terms), np.bool_),
        np.zeros(len(wiring.outputs), np.uint32),
        np.zeros(len(wiring.outputs), np.float32),
        advice,
    )


@kernel(inline=True)
def _multiply(totals: Array, weights: Array, matrix: int, units: Array, source: int, size: int) -> None:
    """totals += units[source : source + size] @ matrix"""
    for start in range(0, size, LANES):
        for bit in each(spans.positive_bits(units, source + start)):
            spans.gather(totals, weights, matrix + (start + bit) * length(totals), units[natural(source + start + bit)])


@kernel
def _read_inputs(network: Network) -> None:
    count, floats, reference = 0, network.floats, network.reference
    for start in range(0, len(floats), CHUNK):
        for bit in each(differing_bits(floats, reference, start)):
            column = natural(start + bit)
            network.inputs[natural(count)] = column
            network.amounts[natural(count)] = (floats[column] - reference[column]) * network.scale[column]
            count += 1
    network.counts[0].inputs = count


@kernel
def _embed(network: Network) -> None:
    wiring, weights, units, narrow = network.wiring, network.weights, network.units, scratch(NARROW_SUM).units
    clear(units[DIRECT : wiring.trunk[0].sums_end])
    for place in range(network.counts[0].inputs):
        source, amount = wiring.inputs[network.inputs[place]], network.amounts[place]
        for index in range(source.first_link, source.end_link):
            link = wiring.links[natural(index)]
            spans.read(narrow, weights, link.weights)
            spans.scatter(narrow, units, link.sum, amount)
    for entity in wiring.entities:
        spans.read(narrow, units, entity.units)
        spans.gather(narrow, units, entity.context, 1)
        spans.gather(narrow, weights, entity.bias, 1)
        spans.write_positive(narrow, units, entity.units)
        spans.read(narrow, units, entity.units)
        spans.scatter(narrow, units, entity.pool, entity.share)


@kernel
def _run_trunk(network: Network) -> None:
    weights, units, trunk, wide = network.weights, network.units, network.wiring.trunk[0], scratch(WIDE_SUM).units
    spans.read(wide, weights, trunk.direct)
    for place in range(network.counts[0].inputs):
        row = network.wiring.inputs[network.inputs[place]].direct
        if row >= 0:
            spans.gather(wide, weights, row, network.amounts[place])
    spans.write_positive(wide, units, DIRECT)
    spans.read(wide, weights, trunk.first)
    _multiply(wide, weights, trunk.first + WIDE, units, DIRECT, trunk.inputs)
    spans.write_positive(wide, units, FIRST)
    spans.read(wide, weights, trunk.second)
    _multiply(wide, weights, trunk.second + WIDE, units, FIRST, WIDE)
    spans.write_positive(wide, units, SECOND)
    spans.read(wide, units, SECOND)
    spans.gather(wide, units, FIRST, 1)
    spans.write(wide, units, HIDDEN)


@kernel
def _run_heads(network: Network) -> None:
    wiring, weights, units, counts = network.wiring, network.weights, network.units, network.counts[0]
    narrow, wide, needed = scratch(NARROW_SUM).units, scratch(WIDE_SUM).units, 0
    clear(network.has_term)
    for place in range(counts.outputs):
        for rank in range(MOST_TERMS):
            index = wiring.outputs[network.listed[place]].terms[rank]
            if index >= 0 and not network.has_term[index]:
                term, network.has_term[index], network.terms[needed] = wiring.terms[index], True, index
                clear(narrow)
                _multiply(narrow, weights, term.weights, units, term.source, term.size)
                spans.write(narrow, units, term.units)
                needed += 1
    counts.terms = needed
    for place in range(counts.outputs):
        output = wiring.outputs[network.listed[place]]
        spans.read(narrow, weights, output.bias)
        spans.gather(narrow, weights, output.verb_bias, 1)
        for rank in range(MOST_TERMS):
            if output.terms[rank] >= 0:
                spans.gather(narrow, units, wiring.terms[natural(output.terms[rank])].units, 1)
        if place < counts.legal and network.advice.rows[place] >= 0:
            for index, steps in enumerate(network.advice.contrasts[network.advice.rows[place]]):
                if steps:
                    spans.gather(narrow, weights, wiring.trunk[0].contrasts + index * NARROW, steps / STEPS_A_UNIT)
        spans.write_positive(narrow, units, output.units)
        spans.read(narrow, units, output.units)
        spans.read(wide, units, HIDDEN)
        network.results[place] = spans.dot(narrow, weights, output.readout) + spans.dot(wide, weights, output.skip)


@kernel(inline=True)
def list_legal(network: Network, slot: Slot) -> int:
    """Begin `listed` with the legal actions, and return their number."""
    legal = 0
    for word in range(len(slot.legal)):
        for bit in each(slot.legal[word]):
            network.listed[legal] = 64 * word + bit
            legal += 1
    return legal


@kernel
def evaluate(network: Network, slot: Slot, config: Config, with_values: bool) -> int:
    """Fill `listed` and `results` from what the seat to move sees. Returns the number of legal actions."""
    observe_encoded(slot, config, slot.player, network.runs, network.encoding, network.observation, network.floats)
    trunk, counts, legal = network.wiring.trunk[0], network.counts[0], list_legal(network, slot)
    for seat in range(config.players):
        network.listed[legal + seat] = trunk.actions + seat
        network.listed[legal + config.players + seat] = trunk.actions + trunk.seats + seat
    counts.legal, counts.outputs = legal, legal + 2 * config.players * with_values
    _read_inputs(network)
    _embed(network)
    _run_trunk(network)
    _run_heads(network)
    return legal
