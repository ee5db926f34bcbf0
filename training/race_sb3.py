"""Time our PPO beside MaskablePPO, with the same layers, batches and epochs.

python -m paleogym.training.race_sb3 GAME
"""

from itertools import pairwise
from typing import Any

import torch
import typer
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

import paleogym
from paleogym.benchmarks.speed.timing import Workload, time_in_turns
from paleogym.core.game import Game
from paleogym.training import sb3_vec_env
from paleogym.training.learner import Progress
from paleogym.training.networks.choice import MLP, NetworkChoice
from paleogym.training.ppo import trainer as ppo
from paleogym.training.ppo.games import scale_of


class Trunk(BaseFeaturesExtractor):
    """Hidden layers that the policy and the value share, as ours do. SB3's default would run them twice."""

    def __init__(self, space: Any, width: int, depth: int) -> None:
        super().__init__(space, width)
        sizes = pairwise([space.shape[0]] + [width] * depth)
        self.layers = nn.Sequential(*(part for size in sizes for part in (nn.Linear(*size), nn.ReLU())))

    def forward(self, observations: Tensor) -> Tensor:
        return self.layers(observations)


def race(game: Game, settings: ppo.Settings, seconds: float) -> tuple[Workload, Workload]:
    """Ours and theirs. A sample is a decision that is learnt from, and an update is counted as a game."""
    samples = settings.games * settings.steps
    trainer = ppo.Trainer(
        game, settings, 0, scale_of(game, paleogym.agents.load("random", game, 0)), NetworkChoice(MLP)
    )
    shape = {"width": settings.width, "depth": settings.depth}
    model = MaskablePPO(
        "MlpPolicy",
        sb3_vec_env(game, settings.games, opponents="random", seed=0),
        n_steps=settings.steps,
        batch_size=settings.minibatch,
        n_epochs=settings.epochs,
        policy_kwargs={"net_arch": [], "features_extractor_class": Trunk, "features_extractor_kwargs": shape},
        device="cpu",
    )

    def ours() -> tuple[int, int]:
        trainer.advance(Progress(0, 1, 0))
        return samples, 1

    def theirs() -> tuple[int, int]:
        model.learn(samples, reset_num_timesteps=False)
        return samples, 1

    both = Workload("paleogym's PPO", ours, None, 0), Workload("MaskablePPO", theirs, None, 0)
    time_in_turns(list(both), seconds, lambda share: None)
    return both


def main(name: str, players: int = 4, width: int = 256, epochs: int = 1, threads: int = 2, seconds: float = 9) -> None:
    torch.set_num_threads(threads)
    ours, theirs = race(paleogym.load(name, players), ppo.Settings(width=width, epochs=epochs), seconds)
    for workload in (ours, theirs):
        print(f"{workload.name}: {workload.steps_per_second:,.0f} samples/s")
    print(f"{ours.times_the_steps_of(theirs):.2f} times as many")


if __name__ == "__main__":
    typer.run(main)
