"""Self-play for Cro-Magnon: a speaker and a guesser, who see different views of a word, learn to get it across.

The guesser learns each word's template from its sketch. The speaker learns which part of its card to add next, so
every mark that it makes means something to a person.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from paleogym.agents.cro_magnon.network import LAYERS, PICTURE_AGES, TOKENS
from paleogym.agents.cro_magnon.player import BULK, CUES, LATENESS, write_cues
from paleogym.agents.cro_magnon.sketches import INK, MOST_PARTS, PLANES, SIZE, sketch_parts
from paleogym.core.game import Game
from paleogym.cro_magnon.rules.deck import AGES, GRID
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.training.cro_magnon.v0.cards import Cards
from paleogym.training.learner import CheckedSettings, Learner, Progress, Setup, setting


@dataclass(frozen=True)
class Settings(CheckedSettings):
    learning_rate: float = setting(5e-3, high=1)  # falls to nothing over the run
    words: int = setting(32, 2, 32)  # in a line-up; each is spoken once
    jitter: float = setting(0.4, high=4)  # in cells, of each end of a mark
    kinship_cost: float = setting(0.01, high=100)  # holds back what is learnt about particular tokens


class PictureReader(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Conv2d(inputs, outputs, side, padding="same") for inputs, outputs, side in LAYERS
        )
        self.animation = nn.Parameter(torch.full((1,), 2.0))

    def forward(self, sketches: Tensor) -> Tensor:
        planes = sketches[:, :INK].view(-1, PLANES, GRID, GRID)
        for layer in self.layers:
            planes = layer(planes.relu())
        return torch.cat([planes.flatten(1).log_softmax(1) + np.log(INK), self.animation.exp() * sketches[:, INK:]], 1)


class TokenReader(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.itself, self.kindred = nn.Parameter(torch.ones(1)), nn.Parameter(torch.zeros(TOKENS, TOKENS))

    def forward(self, sketches: Tensor) -> Tensor:
        logits = self.itself * sketches[:, :TOKENS] + sketches[:, :TOKENS] @ self.kindred
        return nn.functional.pad(logits.log_softmax(1) + np.log(TOKENS), (0, SIZE - TOKENS))


class Model(nn.Module):
    """`paleogym.agents.cro_magnon.network` runs the same weights without torch."""

    def __init__(self) -> None:
        super().__init__()
        for age, name in enumerate(AGES):
            self.add_module(name, PictureReader() if age in PICTURE_AGES else TokenReader())
        self.log_sharpness = nn.Parameter(torch.zeros(len(AGES), 2))  # for one part, and by the log of their number
        self.tastes = nn.Parameter(torch.zeros(len(AGES), len(CUES)))

    def sharpness(self, age: int, parts: Tensor) -> Tensor:
        return (self.log_sharpness[age, 0] + self.log_sharpness[age, 1] * parts.log()).exp()


@kernel
def _write_all_cues(said: Array, evidence: Array, is_open: Array, sharpness: Array, out: Array) -> None:
    for word in range(len(evidence)):
        for part in range(MOST_PARTS):
            write_cues(said[word], evidence[word, part], is_open, word, sharpness[word], out[word, part])


class Trainer(Learner):
    network = "talk"
    model: Model

    def __init__(self, game: Game, settings: Settings, seed: int) -> None:
        self.settings, self.random = settings, np.random.default_rng(seed)
        self.cards = [Cards(AGES.index(age), game.options["split"], self.random) for age in game.options["ages"]]
        self.model = Model()
        self.optimizer = torch.optim.Adam(self.model.parameters(), fused=True)

    @classmethod
    def for_run(cls, setup: Setup) -> Self:
        if setup.on_ray is not None:
            raise ValueError("talk learns from cards and plays no games, so Ray has nothing to do: leave it out")
        torch.set_num_threads(1)  # so small a network gains nothing from more, nor from a GPU
        trainer = cls(setup.game, setup.settings, setup.seed)
        trainer.losses(trainer.cards[0])  # compiles the kernels before the clock starts
        return trainer

    def advance(self, progress: Progress) -> dict[str, float]:
        self.optimizer.param_groups[0]["lr"] = self.settings.learning_rate * (1 - progress.share_of_stage)
        self.optimizer.zero_grad()
        self.random.bit_generator.state = np.random.default_rng(progress.key).bit_generator.state  # `cards` share it
        figures = {}
        for cards in self.cards:
            guessing, speaking = self.losses(cards)
            (guessing + speaking).backward()
            figures[f"{AGES[cards.age]}_loss"] = guessing.item()
            progress.samples += self.settings.words
        self.optimizer.step()
        return figures

    def losses(self, cards: Cards) -> tuple[Tensor, Tensor]:
        """The guesser's and the speaker's, over one line-up."""
        age, reader = cards.age, self.model.get_submodule(AGES[cards.age])
        shown, held = cards.deal(self.settings.words, self.settings.jitter)
        parts, words = torch.from_numpy(sketch_parts(shown, age)), torch.arange(len(shown))
        heard = parts @ reader(torch.from_numpy(sketch_parts(held, age).sum(axis=1))).T  # (word, part, candidate)
        with torch.no_grad():
            meant = parts @ reader(parts.sum(dim=1)).T

        # Some parts are on the table already. The guesser is judged after each that the speaker could add.
        sizes = parts.sum(dim=2)
        lots = torch.from_numpy(self.random.random(sizes.shape)).masked_fill(sizes == 0, 2)
        counts = (torch.from_numpy(self.random.random(len(shown))) * (sizes > 0).sum(dim=1)).long()
        said = lots.argsort(dim=1).argsort(dim=1) < counts[:, None]
        sharpness = self.model.sharpness(age, counts + 1)
        logits = sharpness[:, None, None] * ((heard * said[:, :, None]).sum(dim=1, keepdim=True) + heard)
        understood = logits.log_softmax(dim=2)[words, :, words]

        cues = np.zeros((*sizes.shape, len(CUES)), np.float32)
        so_far, everyone = (meant * said[:, :, None]).sum(dim=1).numpy(), np.ones(len(shown), np.float32)
        _write_all_cues(so_far, meant.numpy(), everyone, sharpness.detach().numpy(), cues)
        cues[:, :, BULK] = sizes.clamp(min=1e-6).log()
        cues[:, :, LATENESS] = np.log1p(np.arange(MOST_PARTS)) * (np.arange(MOST_PARTS) < shown["count"][:, None])
        merits = torch.from_numpy(cues) @ self.model.tastes[age]
        policy = merits.masked_fill(said | (sizes == 0), -torch.inf).softmax(dim=1)

        guessing = -(policy.detach() * understood).sum(dim=1).mean()
        if isinstance(reader, TokenReader):
            guessing = guessing + self.settings.kinship_cost * reader.kindred.square().sum()
        return guessing, -(policy * understood.detach()).sum(dim=1).mean()
