"""Where a game's network keeps each weight and unit, worked out from `game.entities` and `game.action_entities`.

1. Each entity (a seat, a card, a hex) is embedded by weights that its kind shares. It reads its own floats, the sum of
   its neighbours', and those of the table and of the mover's seat.
2. The trunk reads the table and the mover's seat through a layer of its own, each seat's embedding, and the sum of
   each other kind's.
3. Each output (an action's logit, a seat's value) has a small hidden layer, which reads the trunk and the entities that
   the output concerns. Outputs about the same kind share those weights. With an advisor, an action's hidden layer
   can also read its contrast, from `paleogym.agents.sparse.advice`.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from paleogym.core.entities import SEATS, TABLE, verb_of
from paleogym.core.game import Game
from paleogym.jit.structs import Array, Struct, typed

NARROW, WIDE = 32, 64  # the widths of an entity and of the trunk
# The trunk's units come first. Its inputs begin with DIRECT, and go on with the pooled entities.
FIRST, SECOND, HIDDEN, DIRECT, POOLED = range(0, 5 * WIDE, WIDE)
MOST_TERMS = 3  # of an output: the trunk and two entities
VALUE, WIN = range(2)  # after the actions come each seat's value, and then each seat's logit of winning


class Input(Struct):
    """One float of the encoded observation."""

    direct: int = typed(np.int32)  # its weights in the trunk's own layer, or -1
    first_link: int = typed(np.uint32)
    end_link: int = typed(np.uint32)


class Link(Struct):
    """Joins an input to the sum of an entity, or to the context that a kind shares."""

    weights: int = typed(np.uint32)
    sum: int = typed(np.uint32)


class Entity(Struct):
    bias: int = typed(np.uint32)
    units: int = typed(np.uint32)
    context: int = typed(np.uint32)
    pool: int = typed(np.uint32)
    share: float = typed(np.float32)  # in the pool


class Term(Struct):
    """The product of the trunk or an entity with a head's weights. Outputs that need the same one share it."""

    source: int = typed(np.uint32)
    size: int = typed(np.uint32)
    weights: int = typed(np.uint32)
    units: int = typed(np.uint32)


class Output(Struct):
    terms: Array = typed(np.int32, MOST_TERMS)  # -1 for none
    bias: int = typed(np.uint32)
    verb_bias: int = typed(np.uint32)
    readout: int = typed(np.uint32)  # from its hidden layer ...
    skip: int = typed(np.uint32)  # ... and straight from the trunk
    units: int = typed(np.uint32)


class Trunk(Struct):
    """A layer's matrix comes after its bias."""

    direct: int = typed(np.uint32)
    first: int = typed(np.uint32)
    second: int = typed(np.uint32)
    contrasts: int = typed(np.uint32)  # which has no bias
    inputs: int = typed(np.uint32)  # of the first layer
    sums_end: int = typed(np.uint32)  # the units before this are sums, which start from zero
    actions: int = typed(np.uint32)
    seats: int = typed(np.uint32)


class Wiring(NamedTuple):
    """Tables of the records above. Their numbers are places in the flat arrays of weights and of units."""

    inputs: Array
    links: Array
    entities: Array
    terms: Array
    outputs: Array
    trunk: Array


class Matrix(NamedTuple):
    """A part of the weights, with a row for each input."""

    start: int
    rows: int
    width: int
    deviation: float  # of a new network's weights
    sources: Array  # what each row multiplies: a column of the observation, a unit counted on from there, or -1
    biases: slice  # the rows of which one is added in every position
    units: Sequence[int]  # where its results start, if ReLU follows at once

    def row(self, index: int) -> int:
        """Where a row starts."""
        return self.start + index * self.width

    def of(self, weights: Any) -> Any:
        """A view of this part."""
        return weights[self.start : self.row(self.rows)].reshape(self.rows, self.width)


def _table(struct: type[Struct], rows: Sequence[Mapping[str, object]]) -> Array:
    table = np.zeros(len(rows), struct.dtype)
    for record, row in zip(table, rows, strict=True):
        for name, value in row.items():
            record[name] = value
    return table


class Layout:
    """It is the same for every player count of a game, except for which entities are neighbours.

    Attributes:
        matrices: The parts of the weights, by name.
        weights: How many weights there are.
        units: How many units there are.
    """

    def __init__(self, game: Game, contrast_size: int = 0) -> None:
        self.matrices: dict[str, Matrix] = {}
        self.weights, self.units = 0, POOLED
        self.seats = max(game.num_players, *game.internal.rules.player_counts)
        own = game.entities[SEATS].columns[0].tolist() if SEATS in game.entities else []
        self._context = [*game.entities[TABLE].columns[0].tolist(), *own]
        self._links: list[list[dict[str, object]]] = [[] for _ in range(game.encoded_size)]
        self._embeddings: dict[tuple[str, int], int] = {}

        kinds = [name for name in game.entities if name != TABLE]
        pools = {name: self._new_units(len(game.entities[name]) if name == SEATS else 1) for name in kinds}
        inputs = self.units - DIRECT
        entities = [entity for name in kinds for entity in self._embed(game, name, pools[name])]
        direct = self._new_matrix("direct", WIDE, 0.15, [-1, *self._context], slice(1), [DIRECT])
        first = self._new_matrix("first", WIDE, inputs**-0.5, [-1, *self._sources(DIRECT, inputs)], slice(1), [FIRST])
        second = self._new_matrix(
            "second", WIDE, 0.5 * WIDE**-0.5, [-1, *self._sources(FIRST, WIDE)], slice(1), [SECOND]
        )
        trunk = {"direct": direct.start, "first": first.start, "second": second.start, "inputs": inputs}
        trunk |= {"sums_end": self.units, "actions": game.num_actions, "seats": self.seats}
        terms, outputs = self._heads(game)
        if contrast_size:
            trunk["contrasts"] = self._new_matrix("contrasts", NARROW, 0.1, [-1] * contrast_size).start

        table = np.zeros(game.encoded_size, Input.dtype)
        table["direct"], counts = -1, [len(links) for links in self._links]
        table["direct"][self._context] = direct.start + WIDE * np.arange(1, direct.rows)
        table["end_link"] = np.cumsum(counts)
        table["first_link"] = table["end_link"] - counts
        links = _table(Link, [link for links in self._links for link in links])
        self.wiring = Wiring(table, links, _table(Entity, entities), terms, outputs, _table(Trunk, [trunk]))

    def _new_matrix(
        self,
        name: str,
        width: int,
        deviation: float,
        sources: Sequence[int],
        biases: slice = slice(0),
        units: Sequence[int] = (),
    ) -> Matrix:
        rows = len(sources)
        self.matrices[name] = matrix = Matrix(self.weights, rows, width, deviation, np.array(sources), biases, units)
        self.weights = matrix.row(rows)
        return matrix

    def _sources(self, start: int, count: int) -> range:
        return range(len(self._links) + start, len(self._links) + start + count)

    def _new_units(self, blocks: int = 1) -> int:
        self.units += blocks * NARROW
        return self.units - blocks * NARROW

    def _link(self, columns: Sequence[int], matrix: Matrix, first_row: int, units: int) -> None:
        for row, column in enumerate(columns, first_row):
            self._links[column].append({"weights": matrix.row(row), "sum": units})

    def _embed(self, game: Game, name: str, pool: int) -> list[dict[str, object]]:
        """The kind's matrix has rows for an entity's floats, its neighbours', the context, and a bias for each."""
        kind, context = game.entities[name], self._new_units()
        count, features = kind.columns.shape
        read = features * (1 if kind.neighbours is None else 2)
        sources, starts = [*[-1] * read, *self._context, *[-1] * count], [self._new_units() for _ in range(count)]
        matrix = self._new_matrix(f"kinds.{name}", NARROW, 0.15, sources, slice(-count, None), starts)
        self._link(self._context, matrix, read, context)
        entities = []
        for index, units in enumerate(starts):
            self._embeddings[name, index] = units
            self._link(kind.columns[index].tolist(), matrix, 0, units)
            for other in () if kind.neighbours is None else kind.neighbours[index]:
                if other >= 0:
                    self._link(kind.columns[other].tolist(), matrix, features, units)
            place = (
                {"pool": pool + NARROW * index, "share": 1} if name == SEATS else {"pool": pool, "share": count**-0.5}
            )
            entities.append(
                {"bias": matrix.row(matrix.rows - count + index), "units": units, "context": context, **place}
            )
        return entities

    def _heads(self, game: Game) -> tuple[Array, Array]:
        """A head's matrix has rows for the trunk, each entity of an output, and a bias for each verb and output."""
        concerns = [pairs[: MOST_TERMS - 1] for pairs in game.action_entities]
        verbs: list[Hashable] = [verb_of(game.action_name(action)) for action in range(game.num_actions)]
        heads = [f"actions.{pairs[0][0]}" if pairs else "actions" for pairs in concerns]
        for verb in (VALUE, WIN):
            concerns += [((SEATS, seat),) * ((SEATS, seat) in self._embeddings) for seat in range(self.seats)]
            verbs, heads = verbs + [verb] * self.seats, heads + ["values"] * self.seats
        skips = self._new_matrix("skips", WIDE, 0.0, [-1] * len(heads))
        roles = list(dict.fromkeys(zip(heads, verbs, strict=True)))
        readouts = self._new_matrix("readouts", NARROW, 0.05, [-1] * len(roles))

        terms: dict[tuple[int, int], dict[str, object]] = {}
        outputs: list[dict[str, object]] = [{} for _ in heads]
        for head in dict.fromkeys(heads):
            members = [output for output in range(len(heads)) if heads[output] == head]
            own_verbs = [verb for name, verb in roles if name == head]
            read = WIDE + NARROW * max(len(concerns[output]) for output in members)
            sources = [*self._sources(HIDDEN, WIDE), *[-1] * (read - WIDE + len(own_verbs) + len(members))]
            matrix = self._new_matrix(head, NARROW, read**-0.5, sources, slice(read, read + len(own_verbs)))
            for rank, output in enumerate(members):
                needed = [(HIDDEN, matrix.start)]
                needed += [
                    (self._embeddings[pair], matrix.row(WIDE + NARROW * place))
                    for place, pair in enumerate(concerns[output])
                ]
                for source, weights in needed:
                    if (source, weights) not in terms:
                        size = WIDE if source == HIDDEN else NARROW
                        terms[source, weights] = {
                            "source": source,
                            "size": size,
                            "weights": weights,
                            "units": self._new_units(),
                        }
                outputs[output] = {
                    "terms": [*map(list(terms).index, needed), *[-1] * (MOST_TERMS - len(needed))],
                    "bias": matrix.row(read + len(own_verbs) + rank),
                    "verb_bias": matrix.row(read + own_verbs.index(verbs[output])),
                    "readout": readouts.row(roles.index((head, verbs[output]))),
                    "skip": skips.row(output),
                    "units": self._new_units(),
                }
        return _table(Term, list(terms.values())), _table(Output, outputs)
