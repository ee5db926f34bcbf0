"""How kernels reach a game's registered `Features`."""

from paleogym.agents.registry import Features, agents_of
from paleogym.core.game import Game
from paleogym.jit.kernels import Hook

measure = Hook("measure", 1)


def features_of(game: Game) -> Features | None:
    return agents_of(game).features
