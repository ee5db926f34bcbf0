"""The shape of the value network, worked out from `game.entities`.

1. The context is the table, the mover's own seat, and the state of the move in progress.
2. Every other entity (a rival, a card, a hex) has a hidden layer that reads it, its neighbours and the context. Units
   on that layer are multiplied by gates that read the entity, such as whether the mover stands on it. A kind of entity
   shares its weights.
3. The units of a kind are added up, or pooled, except that each rival keeps its own. A numerous kind's floats, such
   as a seat's members on a hex, are left out of the context and the rivals, where each hex would be learnt by itself.
4. A wide layer reads these pools and the context, and narrow residual layers give each seat's value and chance.
   These layers are normalised before their ReLU, since a long run would otherwise leave most of their units dead.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paleogym.core.entities import SEATS, TABLE
from paleogym.core.game import Game
from paleogym.jit.structs import Array

NEIGHBOUR_FACTOR = 0.4  # so that all of an entity's neighbours together weigh about as much as itself
SQUASH = 0.15  # keeps an input that is far outside its usual range from swamping the rest
NORM_EPSILON = 1e-3
LEAST_OWN_FLOATS = 4  # of each thing. A kind with fewer mostly repeats other kinds, and gets no units.
NUMEROUS = 8  # things of a kind. Fewer are learnt sooner if the context has their floats too.


class Sizes(NamedTuple):
    """The widths are multiples of `LANES`."""

    entity_width: int  # of an entity's hidden layer
    entity_units: int
    width: int
    narrow_width: int
    depth: int  # the number of narrow layers, of which all but the first are residual


class Kind(NamedTuple):
    """Entities that have units."""

    columns: Array  # (entities, features) of the encoded observation
    adjacency: Array | None  # (entities, entities): the factor by which each reads each other
    is_pooled: bool

    @property
    def inputs(self) -> int:
        """Those of an entity: its features, and then any sums of its neighbours'."""
        return int(self.columns.shape[1]) * (1 if self.adjacency is None else 2)


class Shape(NamedTuple):
    """Of a matrix. Its first rows are biases, and then comes a row for each input."""

    biases: int
    inputs: int
    width: int

    @property
    def array(self) -> tuple[int, int]:
        return self.biases + self.inputs, self.width


def most_seats(game: Game) -> int:
    """A network has outputs for so many, so that it suits every player count."""
    return max(*game.internal.rules.player_counts, game.num_players)


def kinds_of(game: Game) -> list[Kind]:
    """The rivals, if the game has any, and then the pooled kinds."""
    pooled = _pooled_kinds(game)
    if SEATS not in game.entities or len(game.entities[SEATS]) == 1:
        return pooled
    rivals = game.entities[SEATS].columns[1:]
    is_shared = of_numerous_kinds(game, pooled)[rivals].all(axis=0)
    return [Kind(rivals[:, ~is_shared], None, is_pooled=False), *pooled]


def of_numerous_kinds(game: Game, kinds: Sequence[Kind]) -> Array:
    """For each float of the encoded observation, whether a pooled kind with many things reads it."""
    marks = np.zeros(game.encoded_size, np.bool_)
    for kind in kinds:
        if kind.is_pooled and len(kind.columns) >= NUMEROUS:
            marks[kind.columns] = True
    return marks


def _pooled_kinds(game: Game) -> list[Kind]:
    entities = {name: kind for name, kind in game.entities.items() if name != TABLE}
    kinds = []
    for name, kind in entities.items():
        others = [other.columns.ravel() for other in entities.values() if other is not kind]
        own_floats = np.setdiff1d(kind.columns, np.concatenate([[], *others])).size
        if name != SEATS and own_floats >= LEAST_OWN_FLOATS * len(kind):
            kinds.append(Kind(kind.columns, _adjacency(kind.neighbours), is_pooled=True))
    return kinds


def _adjacency(neighbours: Array | None) -> Array | None:
    if neighbours is None:
        return None
    is_beside = (neighbours[:, :, None] == np.arange(len(neighbours))).any(axis=1)
    return (NEIGHBOUR_FACTOR * is_beside).astype(np.float32)


class Layout:
    """It is the same for every player count of a game, except for which entities are neighbours.

    Attributes:
        context: The columns of the encoded observation that are in the context.
        shapes: Those of the matrices, by name. `context` feeds each kind's hidden layer and then the wide layer.
            `first_K` gives the hidden layer and then the gates of kind K, and `second_K` its units. `trunk_0` reads the
            pools, and the trunk's last matrix gives the outputs.
    """

    def __init__(self, game: Game, context: Array, sizes: Sizes) -> None:
        """`context` has a number for each float of the encoded observation, which is 0 unless it is in the context."""
        self.sizes = sizes
        self.seats = most_seats(game)
        self.kinds = kinds_of(game)
        self.context = np.flatnonzero(context)
        self.pools = sum(1 if kind.is_pooled else len(kind.columns) for kind in self.kinds)
        self.shapes = {"context": Shape(0, len(self.context), len(self.kinds) * sizes.entity_width + sizes.width)}
        for number, kind in enumerate(self.kinds):
            self.shapes[f"first_{number}"] = Shape(
                len(kind.columns), kind.inputs, sizes.entity_width + sizes.entity_units
            )
            self.shapes[f"second_{number}"] = Shape(1, sizes.entity_width, sizes.entity_units)
        widths = [self.pools * sizes.entity_units, sizes.width, *[sizes.narrow_width] * sizes.depth, 2 * self.seats]
        self.trunk = [f"trunk_{number}" for number in range(len(widths) - 1)]
        for name, inputs, width in zip(self.trunk, widths, widths[1:], strict=False):
            self.shapes[name] = Shape(1, inputs, width)
