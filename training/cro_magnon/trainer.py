"""The learner that a run drives: one update of every age at a time."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from paleogym.agents.cro_magnon.v1.network import ANCHORS, SPEAKS_PLAINLY, inputs_of, meanings_of
from paleogym.agents.networks.checkpoints import Checkpoint
from paleogym.core.game import Game
from paleogym.cro_magnon.rules.deck import AGES, ANIMATIONS, CLAY, TOKENS
from paleogym.cro_magnon.v1.deck import SPLITS, load_rows
from paleogym.jit.structs import Array
from paleogym.training.cro_magnon.pictures import PictureLessons, PicturePlayers
from paleogym.training.cro_magnon.tokens import TokenLessons, TokenPlayers
from paleogym.training.learner import CheckedSettings, Learner, Progress, Run, setting


@dataclass(frozen=True)
class Settings(CheckedSettings):
    """The settings of `talk`. docs/training.md explains them."""

    learning_rate: float = setting(8e-3, high=1)  # falls linearly to zero over the run
    words: int = setting(64, 2, 512)  # in a line-up; each is spoken once
    jitter: float = setting(0.4, high=4)  # the noise on each end of a mark, in cells
    token_noise: float = setting(0.25, high=0.9)  # the share of tokens that the channel replaces
    token_cost: float = setting(0.1, high=10)  # the loss for each token of a message
    self_play: float = setting(0.1, high=100)  # the weight of play beside the imitation of clues
    weight_decay: float = setting(1.0, high=1000)  # the L2 penalty of that imitation


class Model(nn.Module):
    """`paleogym.agents.cro_magnon.v1.network` runs the same weights without torch."""

    def __init__(self) -> None:
        super().__init__()
        for age, name in enumerate(AGES):
            self.add_module(name, TokenPlayers(age) if age in TOKENS else PicturePlayers())
        self.animation = nn.Linear(ANCHORS, len(ANIMATIONS))
        # By age: the guessers' confidence in one mark, and how it grows with the log of their number.
        self.log_sharpness = nn.Parameter(torch.tensor([[float(age in TOKENS), 0] for age in range(len(AGES))]))


class Trainer(Learner):
    networks = ("talk",)
    model: Model

    def __init__(self, game: Game, settings: Settings, seed: int) -> None:
        cards = [card for card in SPLITS[game.options["split"]] if card not in SPLITS["test"]]
        if not cards:
            raise ValueError('talk does not learn from test words: load the game with split="train"')
        self.settings, self.model = settings, Model()
        self.tokens: list[TokenLessons] = []
        self.pictures: list[PictureLessons] = []
        for name in game.options["ages"]:
            age, players = AGES.index(name), getattr(self.model, name)
            if age in TOKENS:
                self.tokens.append(TokenLessons(age, cards, players, seed))
            else:
                self.pictures.append(PictureLessons(age, cards, players))
        self.things = torch.from_numpy(inputs_of(CLAY, meanings_of(CLAY)[cards])[0])
        self.animations = torch.tensor([ANIMATIONS.index(load_rows(CLAY)[card]["animation"]) for card in cards])
        self.optimizer = torch.optim.Adam(self.model.parameters(), fused=True)

    @classmethod
    def why_not(cls, game: Game) -> str | None:
        if game.version > 0:
            return None
        return (
            "it no longer trains version 0, whose cards show what to send. A stored run of version 0 still plays. "
            "To train, begin a new run on version 1, which is the default"
        )

    @classmethod
    def for_run(cls, run: Run, weights: Checkpoint | None, resume: bool) -> Self:
        torch.set_num_threads(1)  # so small a network gains nothing from more
        return cls(run.game, run.settings, run.seed)

    def stored(self) -> dict[str, Any]:
        return {SPEAKS_PLAINLY: True}

    def state(self) -> dict[str, Array]:
        return {AGES[lessons.age]: lessons.messages.view(np.int8) for lessons in self.pictures}

    def restore(self, state: Mapping[str, Array]) -> None:
        for name, buffer in self.state().items():
            buffer[:] = state.get(name, 0)

    def _animation_loss(self) -> Tensor:
        fit = nn.functional.cross_entropy(self.model.animation(self.things), self.animations)
        return fit + 0.1 * self.model.animation.weight.square().sum() / len(self.things)

    def advance(self, progress: Progress) -> dict[str, float]:
        settings, random = self.settings, np.random.default_rng(progress.key)
        figures: dict[str, float] = {}
        self.optimizer.param_groups[0]["lr"] = settings.learning_rate * (1 - progress.share_of_stage)
        self.optimizer.zero_grad()
        for tokens in self.tokens:
            sharpness = self.model.log_sharpness[tokens.age]
            guessing, length = tokens.play(random, settings.words, settings.token_noise, sharpness)
            played = guessing + settings.token_cost * length
            (tokens.imitation(settings.weight_decay) + settings.self_play * played).backward()
            figures |= {f"{AGES[tokens.age]}_loss": guessing.item(), f"{AGES[tokens.age]}_length": length.item()}
        for pictures in self.pictures:
            sharpness = self.model.log_sharpness[pictures.age]
            guessing, penalty = pictures.play(random, settings.words, settings.jitter, sharpness)
            (guessing + penalty + (self._animation_loss() if pictures.age == CLAY else 0)).backward()
            figures[f"{AGES[pictures.age]}_loss"] = guessing.item()
        self.optimizer.step()
        progress.samples += settings.words * (len(self.tokens) + len(self.pictures))
        return figures
