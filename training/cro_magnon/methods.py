"""The method of training that only Cro-Magnon v1 has."""

from paleogym.core.game import Game
from paleogym.training.cro_magnon.v1 import trainer
from paleogym.training.learner import Method


def methods(game: Game) -> dict[str, Method]:
    """v0 learns by the shared `talk`."""
    return {"talk": Method(trainer.Settings, trainer.Trainer)} if game.version == 1 else {}
