"""The method of training that only Cro-Magnon has."""

from paleogym.core.game import Game
from paleogym.training.cro_magnon import trainer
from paleogym.training.learner import Method


def methods(game: Game) -> dict[str, Method]:
    return {"talk": Method(trainer.Trainer, trainer.Settings())}
