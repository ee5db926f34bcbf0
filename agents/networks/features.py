"""What an afterstate network sees of each seat. A game's is the `FEATURES` of the module here with its name.

Checkpoints depend on these numbers, so a change to them is a new `version`, kept beside the old one.
"""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from paleogym.core.game import Game
from paleogym.jit.kernels import Hook
from paleogym.jit.structs import Array, Axis, Field, Struct, leaves


def feature(typical: float = 1, *axes: Axis) -> Any:
    """A number, or an array of them, and the size by which training divides it."""
    return Field(np.dtype(np.float32), axes, typical=typical)


class Features(NamedTuple):
    seat: type[Struct]  # of `feature` fields; the first is the points in hand, to which the network adds the rest
    # (position, config, rows) fills a zeroed row for each seat, at a decision or a chance node. It is called
    # on resampled positions, so it may read secrets.
    measure: Callable[..., None]
    spread: float  # roughly, the standard deviation of final scores at a table
    advice: float  # the utility of one point of the heuristic's rating, unless a run says otherwise
    version: int = 1

    @property
    def typical(self) -> Array:
        """Of each input: the features, and last a flag for the seat that is choosing."""
        return np.array([*(leaf.field.typical for leaf in leaves(self.seat)), 1], np.float32)


measure = Hook("measure", 1)


def features_of(game: Game) -> Features | None:
    module = f"paleogym.agents.{game.name}"
    return (
        import_module(f"{module}.features").FEATURES if find_spec(module) and find_spec(f"{module}.features") else None
    )
