"""How the entity network's layers connect, worked out from `game.entities` and `game.action_entities` alone."""

from typing import NamedTuple

import numpy as np

from paleogym.core.entities import SEATS, TABLE, Entities, verb_of
from paleogym.core.game import Game
from paleogym.jit.structs import Array


class KindWiring(NamedTuple):
    """One kind of entity."""

    columns: Array  # (features, count)
    adjacency: Array | None  # (count, count): averages over each entity's neighbours
    ordered: bool  # the trunk sees each entity apart, as it must seats, and not only their sum
    roles: int  # how many scores each entity has: one for each way in which actions concern the kind


class Wiring(NamedTuple):
    """The whole network."""

    table: Array  # the columns that go straight to the trunk
    kinds: list[KindWiring]
    scores: Array  # (most entities of an action, actions): the rows that add up to each logit; row 0 is zeros


def wiring_of(game: Game) -> Wiring:
    """Actions share a score if they have the same verb, and name an entity of the same kind in the same place."""
    scores = np.zeros((max(map(len, game.action_entities)), game.num_actions), np.int64)
    kinds, first_row = [], 1
    for name, entities in game.entities.items():
        if name == TABLE:
            continue
        roles: dict[tuple[str, int], int] = {}
        for action, pairs in enumerate(game.action_entities):
            for place, (kind, index) in enumerate(pairs):
                if kind == name:
                    role = roles.setdefault((verb_of(game.action_name(action)), place), len(roles))
                    scores[place, action] = first_row + role * len(entities) + index
        first_row += len(roles) * len(entities)
        kinds.append(KindWiring(entities.columns.T.copy(), _adjacency(entities), name == SEATS, len(roles)))
    return Wiring(game.entities[TABLE].columns[0].copy(), kinds, scores)


def _adjacency(entities: Entities) -> Array | None:
    if entities.neighbours is None:
        return None
    beside = (entities.neighbours[:, :, None] == np.arange(len(entities))).any(axis=1)
    return (beside / beside.sum(axis=1, keepdims=True).clip(min=1)).astype(np.float32)
