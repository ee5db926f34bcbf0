"""The value network of `qlambda`, in Numba. `paleogym.training.qlambda.model` trains the same weights in torch.

Each entity (a card, a hex) is embedded by weights that its kind shares. The sums of those embeddings and the inputs
themselves feed a wide layer. Two narrow ones follow, which also see the action. The afterstates of one decision differ
in few inputs, so the first layers keep their sums and add only what changed, as NNUE does in chess.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from paleogym.core.game import Game
from paleogym.jit.intrinsics import clear, copy_into, length, lowest_bit, scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Struct, typed
from paleogym.jit.vectors import CHUNK, add_all, add_positive, add_row, aligned, differing_bits, differing_bytes

EMBEDDING, WIDE, NARROW = 32, 128, 32  # the sizes of the layers
FEWEST_FLOATS = 12  # an entity with fewer is left to the wide layer
# The outputs: the logarithm of how much margins say about the winner; the mover's logit of winning beyond that; and
# from GAINS on each seat's points to come, the mover first.
SHARPNESS, EDGE, GAINS = range(3)


class Kind(NamedTuple):
    """A kind of entity that has shared weights."""

    columns: Array  # (entity, feature) in the encoded observation
    adjacency: Array | None  # (entity, entity): 1 for neighbours, whose features are added up as further inputs

    @property
    def inputs(self) -> int:
        """How many numbers an entity is embedded from."""
        return int(self.columns.shape[1]) * (1 if self.adjacency is None else 2)


def kinds_of(game: Game) -> list[Kind]:
    """The game's entities that are embedded. Seats are not, since their order matters."""
    kinds = []
    for name, entities in game.entities.items():
        if name != "seats" and len(entities) > 1 and entities.columns.shape[1] >= FEWEST_FLOATS:
            adjacency = None
            if entities.neighbours is not None:
                adjacency = (entities.neighbours[:, :, None] == np.arange(len(entities))).sum(1, dtype=np.float32)
            kinds.append(Kind(np.array(entities.columns), adjacency))
    return kinds


def own_columns(game: Game) -> Array:
    """The floats of the mover's own seat. Every entity reads them too, to compare a price with a stock, say."""
    return np.array(game.entities["seats"].columns[0]) if "seats" in game.entities else np.zeros(0, np.int64)


def seats_of(game: Game) -> int:
    """The seats that a network has room for, so that its weights fit every player count."""
    return max(game.num_players, *game.internal.rules.player_counts)


def inputs_of(game: Game) -> int:
    """The encoded observation, a flag for the seat that moves next, and each seat's score."""
    return game.encoded_size + 2 * seats_of(game)


def shapes_of(game: Game) -> dict[str, tuple[int, ...]]:
    """The tensors of a network, in torch's layout."""
    inputs, kinds = inputs_of(game), kinds_of(game)
    shapes: dict[str, tuple[int, ...]] = {"mean": (inputs,), "variance": (inputs,), "spread": (1,)}
    shapes["actions.weight"] = game.num_actions, NARROW
    layers = {"wide": (WIDE, inputs + EMBEDDING * len(kinds)), "narrow": (NARROW, WIDE), "deep": (NARROW, NARROW)}
    for name, shape in (layers | {"last": (GAINS + seats_of(game), NARROW)}).items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    for index, kind in enumerate(kinds):
        shapes[f"kinds.{index}.weight"] = EMBEDDING, kind.inputs
        shapes[f"kinds.{index}.own"] = EMBEDDING, len(own_columns(game))
        shapes[f"kinds.{index}.identity"] = EMBEDDING, len(kind.columns)
    return shapes


class Embedding(Struct):
    units: Array = typed(np.float32, EMBEDDING)


class Wide(Struct):
    units: Array = typed(np.float32, WIDE)


class Narrow(Struct):
    units: Array = typed(np.float32, NARROW)


class Byte(Struct):
    """What one byte of the observation feeds. A link joins its float to an entity that reads it."""

    kinds: int = typed(np.int64)  # of those entities, as bits
    column: int = typed(np.uint32)  # its float in the encoded observation ...
    factor: float = typed(np.float32)  # ... and what one more in the byte adds to that
    first_link: int = typed(np.uint32)
    end_link: int = typed(np.uint32)
    sign: int = typed(np.uint8)  # the sign bit, if this is the high byte of a number


EMBEDDING_SUM, WIDE_SUM, NARROW_SUM = Embedding.dtype, Wide.dtype, Narrow.dtype
DEEP_BIAS, LAST_BIAS = range(2)


class Weights(NamedTuple):
    """Matrices have a row for each input."""

    bytes: Array
    link_entity: Array
    link: Array
    first_entity: Array  # by kind. The first is no entity, but the sum from the own seat, which all of them share.
    identities: Array
    wide: Array
    context: Array  # the wide layer's rows for the context ...
    pooled: Array  # ... and for the summed embeddings
    actions: Array  # the first narrow layer's bias, for each action
    wide_bias: Array
    narrow: Array
    deep: Array
    last: Array
    biases: Array  # of the last two layers


class Sums(NamedTuple):
    """For each seat: the first layers before ReLU, and the inputs that they stand for."""

    observation: Array
    context: Array
    entities: Array
    pooled: Array
    wide: Array
    new_pooled: Array  # working memory, for any seat


def _padded(matrix: Array, columns: int = 0) -> Array:
    """With rows of zeros up to a whole number of chunks."""
    return aligned(np.pad(matrix, ((0, -len(matrix) % CHUNK), (0, columns))).astype(np.float32))


def _records(rows: Array | list[Array], dtype: np.dtype[np.void]) -> Array:
    return aligned(np.ascontiguousarray(rows, np.float32)).view(dtype)[..., 0]


def _links(game: Game, tensors: Mapping[str, Array]) -> tuple[Array, Array, Array]:
    """The input, entity and weights of each link, in the order of the inputs."""
    inputs, entities, rows, first = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)], [np.zeros((0, EMBEDDING))], 0
    own = own_columns(game)
    for index, kind in enumerate(kinds_of(game)):
        inputs.append(own)
        entities.append(np.full(len(own), first))
        rows.append((tensors[f"kinds.{index}.own"] * scale_of(tensors["variance"][own])).T)
        first += 1
        count, features = kind.columns.shape
        weight = tensors[f"kinds.{index}.weight"].T.reshape(-1, features, EMBEDDING)
        matrices = [np.eye(count)] if kind.adjacency is None else [np.eye(count), kind.adjacency]
        for part, reads in zip(weight, matrices, strict=True):
            readers, sources = np.nonzero(reads)
            inputs.append(kind.columns[sources].ravel())
            entities.append(np.repeat(first + readers, features))
            rows.append((reads[readers, sources, None, None] * part).reshape(-1, EMBEDDING))
        first += count
    order = np.argsort(np.concatenate(inputs), kind="stable")
    return np.concatenate(inputs)[order], np.concatenate(entities)[order], np.concatenate(rows)[order]


def _bytes(game: Game, link_input: Array, link_kind: Array) -> Array:
    encoding = game.internal.encoding
    widths = encoding.widths
    columns = np.repeat(np.arange(len(widths)), widths)
    is_high = np.diff(columns, prepend=-1) == 0
    kinds = np.zeros(len(widths), np.int64)
    np.bitwise_or.at(kinds, link_input, link_kind)
    table = np.zeros(len(columns) + -len(columns) % CHUNK, Byte.dtype)
    used = table[: len(columns)]
    used["kinds"], used["column"], used["sign"] = kinds[columns], columns, 128 * is_high
    used["factor"] = encoding.scale[columns] * np.where(is_high, 256, 1)
    used["first_link"], used["end_link"] = (np.searchsorted(link_input, columns, side) for side in ("left", "right"))
    return table


def scale_of(variance: Any) -> Any:
    """What a centred input is multiplied by. The floor keeps rare flags from drowning the rest."""
    return 1 / (variance**0.5 + 0.2)


def new_weights(game: Game, tensors: Mapping[str, Array]) -> Weights:
    """From tensors that have the shapes of `shapes_of`."""
    kinds, inputs = kinds_of(game), inputs_of(game)
    counts = np.array([len(kind.columns) for kind in kinds], np.int64)
    wide = tensors["wide.weight"][:, :inputs] * scale_of(tensors["variance"])
    pooled = tensors["wide.weight"][:, inputs:] * np.repeat(counts**-0.5, EMBEDDING)
    link_input, link_entity, link = _links(game, tensors)
    shift = -(tensors["mean"] * scale_of(tensors["variance"]))[own_columns(game)]
    identities = [np.zeros((0, EMBEDDING))]
    for index in range(len(kinds)):
        identities += [(tensors[f"kinds.{index}.own"] * shift).sum(axis=1)[None], tensors[f"kinds.{index}.identity"].T]
    unused = NARROW - len(tensors["last.bias"])
    biases = [tensors["deep.bias"], np.pad(tensors["last.bias"], (0, unused))]
    return Weights(
        bytes=_bytes(game, link_input, np.repeat(1 << np.arange(len(kinds)), counts + 1)[link_entity]),
        link_entity=link_entity.astype(np.uint32),
        link=_padded(link),
        first_entity=np.cumsum([0, *counts + 1]),
        identities=_records(np.concatenate(identities), EMBEDDING_SUM),
        wide=_padded(wide.T[: game.encoded_size]),
        context=_padded(wide.T[game.encoded_size :]),
        pooled=_padded(pooled.T),
        actions=_records(tensors["actions.weight"] + tensors["narrow.bias"], NARROW_SUM),
        wide_bias=_records([tensors["wide.bias"] - (wide * tensors["mean"]).sum(axis=1)], WIDE_SUM),
        narrow=_padded(tensors["narrow.weight"].T),
        deep=_padded(tensors["deep.weight"].T),
        last=_padded(tensors["last.weight"].T, unused),
        biases=_records(biases, NARROW_SUM),
    )


def new_sums(weights: Weights, seats: int) -> Sums:
    """Call `reset` for a seat before `run`."""

    def zeros(*shape: int) -> Array:
        return aligned(np.zeros(shape, np.float32))

    return Sums(
        observation=aligned(np.zeros((seats, len(weights.bytes)), np.uint8)),
        context=zeros(seats, len(weights.context)),
        entities=_records(zeros(seats, len(weights.identities), EMBEDDING), EMBEDDING_SUM),
        pooled=zeros(seats, len(weights.pooled)),
        wide=_records(zeros(seats, WIDE), WIDE_SUM),
        new_pooled=zeros(len(weights.pooled)),
    )


@kernel(inline=True)
def _add_changes(totals: Array, matrix: Array, now: Array, before: Array) -> None:
    for start in range(0, len(now), CHUNK):
        bits = differing_bits(now, before, start)
        while bits:
            index = np.uint64(start + lowest_bit(bits))  # unsigned, so that Numba does not look for a negative index
            bits &= bits - 1
            add_row(totals, matrix, index, now[index] - before[index])


@kernel(inline=True)
def _pool(weights: Weights, sums: Sums, seat: int, kinds: int, wide: Array) -> None:
    """Add up the embeddings of these kinds again, and pass the changes on to the wide layer."""
    entities, before, now, total = sums.entities[seat], sums.pooled[seat], sums.new_pooled, scratch(EMBEDDING_SUM)
    one = scratch(EMBEDDING_SUM)
    for index in range(len(now)):
        now[index] = before[index]
    while kinds:
        kind = lowest_bit(kinds)
        kinds &= kinds - 1
        clear(total)
        shared = entities[weights.first_entity[kind]]
        for entity in range(weights.first_entity[kind] + 1, weights.first_entity[kind + 1]):
            copy_into(one, shared)
            add_all(one.units, entities[np.uint64(entity)].units)
            add_positive(total.units, one.units)
        for unit in range(EMBEDDING):
            now[np.uint64(EMBEDDING * kind + unit)] = total.units[unit]
    _add_changes(wide, weights.pooled, now, before)
    for index in range(len(now)):
        before[index] = now[index]


@kernel
def reset(weights: Weights, sums: Sums, seat: int) -> None:
    """Start a seat's sums afresh, so that earlier positions leave no rounding errors in them."""
    clear(sums.observation[seat])
    clear(sums.context[seat])
    clear(sums.pooled[seat])
    copy_into(sums.wide[seat], weights.wide_bias[0])
    for entity in range(len(weights.identities)):
        copy_into(sums.entities[seat, entity], weights.identities[entity])
    _pool(weights, sums, seat, (1 << len(weights.first_entity) - 1) - 1, sums.wide[seat].units)


@kernel(inline=True)
def _add_product(totals: Array, matrix: Array, inputs: Array) -> None:
    """totals += inputs @ matrix, for a narrow layer. With two sums, neither waits for its last addition."""
    odd = scratch(NARROW_SUM)
    clear(odd)
    for unit in range(0, length(inputs), 2):
        add_row(totals, matrix, unit, inputs[unit])
        add_row(odd.units, matrix, unit + 1, inputs[unit + 1])
    add_all(totals, odd.units)


@kernel(inline=True)
def _update_first_layers(
    weights: Weights, sums: Sums, seat: int, observation: Array, context: Array, wide: Array
) -> None:
    before, entities, changed_kinds = sums.observation[seat], sums.entities[seat], 0
    for start in range(0, len(observation), CHUNK):
        bits = differing_bytes(observation, before, start)
        while bits:
            index = np.uint64(start + lowest_bit(bits))
            bits &= bits - 1
            byte = weights.bytes[index]
            change = np.float32(np.int64(observation[index] ^ byte.sign) - np.int64(before[index] ^ byte.sign))
            change *= byte.factor
            add_row(wide, weights.wide, byte.column, change)
            for link in range(byte.first_link, byte.end_link):
                add_row(entities[weights.link_entity[link]].units, weights.link, link, change)
            changed_kinds |= byte.kinds
    for place in range(len(observation)):
        before[place] = observation[place]
    for place in range(len(context)):
        if context[place] != sums.context[seat, place]:
            add_row(wide, weights.context, place, context[place] - sums.context[seat, place])
            sums.context[seat, place] = context[place]
    if changed_kinds:
        _pool(weights, sums, seat, changed_kinds, wide)


@kernel(inline=True)
def run(
    weights: Weights, sums: Sums, seat: int, observation: Array, context: Array, action: int, outputs: Array
) -> None:
    """Write the network's outputs. The observation's bytes are padded with zeros to whole chunks."""
    wide, active = scratch(WIDE_SUM), scratch(WIDE_SUM)
    copy_into(wide, sums.wide[seat])
    _update_first_layers(weights, sums, seat, observation, context, wide.units)
    copy_into(sums.wide[seat], wide)
    clear(active)
    add_positive(active.units, wide.units)

    layer, hidden = scratch(NARROW_SUM), scratch(NARROW_SUM)
    copy_into(layer, weights.actions[action])
    _add_product(layer.units, weights.narrow, active.units)
    clear(hidden)
    add_positive(hidden.units, layer.units)
    copy_into(layer, weights.biases[DEEP_BIAS])
    _add_product(layer.units, weights.deep, hidden.units)
    add_positive(hidden.units, layer.units)
    copy_into(layer, weights.biases[LAST_BIAS])
    _add_product(layer.units, weights.last, hidden.units)
    for unit in range(len(outputs)):
        outputs[unit] = layer.units[unit]
