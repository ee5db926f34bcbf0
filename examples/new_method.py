"""A method of training for your own game: REINFORCE on a linear policy, for Bear Cave.

    paleogym train examples/new_method.py:LearntCave --steps 300000 --set learning_rate=0.02 --out runs/cave

The run gives it budgets, checked settings, checkpoints, resuming and curves.
"""

from dataclasses import dataclass
from typing import Any, Self

import torch
from bear_cave import BearCave
from torch import nn

import paleogym
from paleogym.training import CheckedSettings, Learner, Method, Progress, Run, setting


@dataclass(frozen=True)
class Settings(CheckedSettings):
    learning_rate: float = setting(0.03, high=1)
    games: int = setting(128, low=1)  # that one update plays


class Reinforce(Learner):
    networks = ("linear",)  # the kind of its checkpoints, which picks their player

    def __init__(self, run: Run) -> None:
        self.run = run
        self.model = nn.Linear(run.game.encoded_size, run.game.num_actions)
        self.optimizer = torch.optim.Adam(self.model.parameters(), run.settings.learning_rate)

    @classmethod
    def for_run(cls, run: Run, weights: Any, resume: bool) -> Self:
        return cls(run)

    def advance(self, progress: Progress) -> dict[str, float]:
        game = self.run.game
        batch = game.batch(self.run.settings.games, seed=progress.key, autoreset=False)
        step = batch.latest
        returns = torch.zeros(step.reward.shape)
        log_probabilities = torch.zeros(step.reward.shape)  # of all of each seat's actions in each game
        while (playing := step.player >= 0).any():
            logits = self.model(torch.from_numpy(game.encode(step.observation)))
            policy = torch.distributions.Categorical(logits=logits.masked_fill(torch.from_numpy(~step.mask), -1e9))
            actions = policy.sample()
            is_mover = torch.from_numpy(step.player)[:, None] == torch.arange(game.num_players)
            log_probabilities += is_mover * policy.log_prob(actions)[:, None]
            step = batch.step(actions.numpy(), where=playing)
            returns += torch.from_numpy(step.reward)
            progress.samples += int(playing.sum())
        loss = -(returns * log_probabilities).mean()
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return {"loss": loss.item()}


def linear_player(name: str, game: paleogym.Game, seed: int | None, checkpoint: Any) -> Any:
    weight = checkpoint.tensors["weight"]
    bias = checkpoint.tensors["bias"]
    policy = paleogym.agents.from_policy(lambda observations, masks: observations @ weight.T + bias, name)
    return paleogym.agents.load(policy, game, seed)


class LearntCave(BearCave):
    name = "learnt_cave"


paleogym.agents.register(
    LearntCave,
    methods=lambda game: {"reinforce": Method(Reinforce, Settings())},
    networks={"linear": linear_player},
)
