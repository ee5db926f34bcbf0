"""The method of training that only Cro-Magnon has."""

from paleogym.core.game import Game
from paleogym.training.cro_magnon.v0 import trainer as v0
from paleogym.training.cro_magnon.v1 import trainer as v1
from paleogym.training.learner import Method


def methods(game: Game) -> dict[str, Method]:
    """Each version has a `talk` of its own."""
    trainer = v1 if game.version == 1 else v0
    return {"talk": Method(trainer.Settings, trainer.Trainer)}
