"""How a new value network reads each float of an observation, from a survey of random play."""

from itertools import groupby

import numpy as np

from paleogym.agents.value.layout import kinds_of, of_numerous_kinds
from paleogym.core.encoding import scale_only
from paleogym.core.entities import SEATS, TABLE
from paleogym.core.game import Game
from paleogym.jit.structs import Array

GAMES = 32
MOVES = 768
STRIDE = 7  # between the moves that are looked at; a prime, so as to meet every seat and phase
INPUT_STEP = 1.2  # one more of a count adds so much to its input ...
MOST_DEVIATION = 1.2  # ... unless the input would then vary by more than this
OFTEN = 0.012  # the share of decisions at which a float depends on the action
LONG_FIELD = 8


def surveyed_inputs(game: Game) -> dict[str, Array]:
    """For each float: whether it is `in_context`, and the `reference` and `scale` that make it an input."""
    floats, influence = _survey(game)
    reference = np.quantile(floats, 0.5, axis=0, method="lower")
    deviation = floats.std(axis=0)
    for kind in reversed(list(game.entities.values())):  # a kind shares its weights, and so its scales
        shared = floats[:, kind.columns].reshape(len(floats) * len(kind), -1)
        reference[kind.columns] = np.quantile(shared, 0.5, axis=0, method="lower")
        deviation[kind.columns] = shared.std(axis=0)
    is_counted = game.internal.rules.kernels.encode is scale_only
    one_more = game.internal.encoding.scale if is_counted else 1.0
    scale = np.minimum(INPUT_STEP / one_more, MOST_DEVIATION / deviation.clip(min=1e-6))
    # A long field that the mover cannot change, such as the cards left in a deck, tells one game from another. At full
    # scale the network learns each game's luck by heart from it.
    for field in _fields_of_table(game):
        if len(field) >= LONG_FIELD and influence[field].max() < OFTEN:
            scale[field] /= len(field) ** 0.5
    tensors = {"in_context": _context(game, influence), "reference": reference, "scale": scale}
    return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}


def _survey(game: Game) -> tuple[Array, Array]:
    """Encoded observations, and for each float the share of decisions at which it depends on the action."""
    batch = game.batch(GAMES, seed=0)
    seen = []
    differs = []
    for move in range(MOVES):
        if move % STRIDE == 0:
            ahead = batch.afterstates()
            floats = game.encode(ahead.observation)
            starts = np.unique(ahead.row, return_index=True)[1]
            seen.append(game.encode(batch.latest.observation))
            differs.append(np.maximum.reduceat(floats, starts) != np.minimum.reduceat(floats, starts))
        batch.step(batch.random_actions())
    return np.concatenate(seen), np.concatenate(differs).mean(axis=0)


def _fields_of_table(game: Game) -> list[list[int]]:
    table = game.entities[TABLE]
    floats = zip(table.features, table.columns[0], strict=True)
    fields = groupby(floats, lambda pair: pair[0].rpartition(".")[0] or pair[0])
    return [[column for _, column in field] for _, field in fields]


def _context(game: Game, influence: Array) -> Array:
    """The table, the mover's seat, what else its actions often change, and any float that has no entity's units."""
    context = np.zeros(game.encoded_size, np.bool_)
    for kind in game.entities.values():
        context[kind.columns[:, influence[kind.columns].mean(axis=0) >= OFTEN]] = True
    if SEATS in game.entities:
        context[game.entities[SEATS].columns] = False
        context[game.entities[SEATS].columns[0]] = True
    kinds = kinds_of(game)
    context[of_numerous_kinds(game, kinds)] = False
    is_read = np.zeros_like(context)
    for embedded in kinds:
        is_read[embedded.columns] = True
    return context | ~is_read
