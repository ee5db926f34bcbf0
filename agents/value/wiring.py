"""Where the compiled value network keeps each weight and each sum."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from paleogym.agents.value.layout import Layout
from paleogym.jit.spans import LANES
from paleogym.jit.structs import Array, Struct, typed


class Link(Struct):
    """Joins an input to a block of sums."""

    weights: int = typed(np.uint32)
    sums: int = typed(np.uint32)
    width: int = typed(np.uint32)
    factor: float = typed(np.float32)


class Group(Struct):
    """A kind of entity."""

    count: int = typed(np.uint32)
    biases: int = typed(np.uint32)
    sums: int = typed(np.uint32)  # each entity's hidden layer, and then its gates
    context: int = typed(np.uint32)  # the sums that its entities share
    second: int = typed(np.uint32)
    pool: int = typed(np.uint32)
    pool_stride: int = typed(np.uint32)  # from one entity to the next
    share: float = typed(np.float32)  # of each entity in its pool


class Wiring(NamedTuple):
    """Its numbers are places in the flat arrays of weights, sums and pools."""

    first_links: Array  # of each input, and then the number of all links
    links: Array
    groups: Array
    trunk: Array  # where each of their matrices starts
    wide_sums: int  # what the context gives the wide layer
    sums: int  # how many there are


def in_whole_strips(width: int) -> int:
    return width + -width % LANES


def packed(layout: Layout, matrices: Mapping[str, Array]) -> Array:
    """The flat array of weights."""
    padded = (np.pad(matrices[name], ((0, 0), (0, -shape.width % LANES))) for name, shape in layout.shapes.items())
    return np.concatenate([matrix.ravel() for matrix in padded], dtype=np.float32)


def wiring_of(layout: Layout, floats: int) -> Wiring:
    """For an encoded observation with so many floats."""
    sizes = layout.sizes
    lengths = [(shape.biases + shape.inputs) * in_whole_strips(shape.width) for shape in layout.shapes.values()]
    starts = dict(zip(layout.shapes, np.cumsum([0, *lengths]).tolist(), strict=False))
    links: list[list[tuple[int, int, int, float]]] = [[] for _ in range(floats)]

    def link(columns: Array, matrix: str, first_input: int, sums: int, factor: float) -> None:
        shape = layout.shapes[matrix]
        for row, column in enumerate(columns, shape.biases + first_input):
            links[column].append((starts[matrix] + row * shape.width, sums, shape.width, factor))

    link(layout.context, "context", 0, 0, 1.0)
    sums = layout.shapes["context"].width
    pool = 0
    groups = []
    for number, kind in enumerate(layout.kinds):
        first = f"first_{number}"
        count, features = kind.columns.shape
        pooling = (0, count**-0.5) if kind.is_pooled else (sizes.entity_units, 1.0)
        context = number * sizes.entity_width
        groups.append((count, starts[first], sums, context, starts[f"second_{number}"], pool, *pooling))
        pool += sizes.entity_units * (1 if kind.is_pooled else count)
        for entity, columns in enumerate(kind.columns):
            link(columns, first, 0, sums, 1.0)
            if kind.adjacency is not None:
                for other in np.flatnonzero(kind.adjacency[entity]):
                    link(kind.columns[other], first, features, sums, kind.adjacency[entity, other])
            sums += layout.shapes[first].width
    return Wiring(
        first_links=np.cumsum([0, *map(len, links)], dtype=np.uint32),
        links=np.array([one for some in links for one in some], Link.dtype),
        groups=np.array(groups, Group.dtype),
        trunk=np.array([starts[name] for name in layout.trunk]),
        wide_sums=len(layout.kinds) * sizes.entity_width,
        sums=sums,
    )
