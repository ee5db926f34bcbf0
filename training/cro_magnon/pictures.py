"""Learning to model and to draw.

The speaker learns where in its picture a mark helps, and the guessers learn where to expect marks, given another
artist's picture. Nobody is shown an example of a message.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from paleogym.agents.cro_magnon.sketches import INK, PLANES, sketch_messages
from paleogym.agents.cro_magnon.v1.network import (
    GUESSER_LAYERS,
    GUESSERS,
    SPEAKER_LAYERS,
    guessers_pictures,
    speakers_pictures,
)
from paleogym.agents.cro_magnon.v1.strokes import choose_each, new_workspace
from paleogym.cro_magnon.rules.deck import GRID
from paleogym.cro_magnon.rules.layout import MESSAGE
from paleogym.cro_magnon.v1.deck import PICTURE_AGES, load_pictures
from paleogym.jit.structs import Array

_REDRAWN = 2  # messages in each update; the rest are as the speaker last made them
_EMPHASIS_COST = 1.0  # keeps the speaker close to its picture, which is what a person can read
_MIDDLE = (GRID - 1) / 2


class Convolutions(nn.ModuleList):
    def __init__(self, layers: tuple[tuple[int, int, int], ...]) -> None:
        super().__init__(nn.Conv2d(inputs, outputs, side, padding="same") for inputs, outputs, side in layers)

    def forward(self, pictures: Tensor) -> Tensor:
        planes = pictures[:, None]
        for layer in self:
            planes = layer(planes.relu())
        return planes


class PicturePlayers(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.speaker = Convolutions(SPEAKER_LAYERS)
        self.guessers = nn.ModuleList(Convolutions(GUESSER_LAYERS) for _ in range(GUESSERS))

    def log_emphasis(self, pictures: Tensor) -> Tensor:
        logs = self.speaker(pictures)[:, 0]
        return (logs - logs.mean(dim=(1, 2), keepdim=True)).tanh()

    def templates(self, guesser: int, pictures: Tensor) -> Tensor:
        return self.guessers[guesser](pictures).flatten(1).log_softmax(dim=1) + np.log(INK)


class PictureLessons:
    """The losses of one age, over these cards."""

    def __init__(self, age: int, cards: list[int], players: PicturePlayers) -> None:
        self.age, self.players, self.workspace = age, players, new_workspace()
        self.detailed = load_pictures()[PICTURE_AGES.index(age), cards]
        self.pictures = np.stack([speakers_pictures(age)[cards], guessers_pictures(age)[cards]], axis=1)
        self.messages = np.zeros(len(cards), MESSAGE)  # a replay buffer, with one for each card

    @torch.no_grad()
    def _redraw(self, chosen: Array) -> None:
        emphasis = self.players.log_emphasis(torch.from_numpy(self.pictures[chosen, 0])).exp().numpy()
        messages = np.zeros(len(chosen), MESSAGE)
        choose_each(self.workspace, self.detailed[chosen], emphasis, self.age, messages)
        self.messages[chosen] = messages

    def _distorted(self, random: np.random.Generator, chosen: Array, jitter: float) -> tuple[Array, Array]:
        """A message flips and turns with its pictures. Then each end of a mark slips, and some messages stop early."""
        messages, pictures, words = self.messages[chosen], self.pictures[chosen], len(chosen)
        points = messages["marks"][..., :4].reshape(words, -1, 2) - _MIDDLE
        for axis in range(2):
            flips = random.random(words) < 0.5
            points[flips, :, axis] *= -1
            pictures[flips] = np.flip(pictures[flips], 3 - axis)
        turns = random.random(words) < 0.5
        points[turns], pictures[turns] = points[turns, :, ::-1], pictures[turns].swapaxes(2, 3)
        points += random.normal(0, jitter, points.shape) + _MIDDLE
        messages["marks"][..., :4] = points.round().clip(0, GRID - 1).reshape(words, -1, 4)
        messages["count"] = np.ceil(messages["count"] * np.minimum(2 * random.random(words), 1))
        return messages, pictures

    def play(self, random: np.random.Generator, words: int, jitter: float, sharpness: Tensor) -> tuple[Tensor, Tensor]:
        """One guesser's cross-entropy over one line-up, and the penalty on the speaker's emphasis."""
        chosen = random.choice(len(self.messages), min(words, len(self.messages)), replace=False)
        self._redraw(chosen[(self.messages["count"][chosen] == 0) | (np.arange(len(chosen)) < _REDRAWN)])
        messages, pictures = self._distorted(random, chosen, jitter)
        shown, held = torch.from_numpy(pictures).unbind(dim=1)
        ink = torch.from_numpy(sketch_messages(messages, self.age)[:, :INK]).view(-1, PLANES, GRID, GRID)
        # The choice of marks has no gradient. It passes straight through, as if more emphasis gave more ink.
        logs = self.players.log_emphasis(shown)
        gated = ink * (logs - logs.detach()).exp()[:, None]
        heard = (gated * (ink.sum(dim=(1, 2, 3)) / gated.sum(dim=(1, 2, 3)))[:, None, None, None]).flatten(1)
        scale = (sharpness[0] + sharpness[1] * torch.from_numpy(messages["count"].astype(np.float32)).log()).exp()
        logits = scale[:, None] * heard @ self.players.templates(int(random.integers(GUESSERS)), held).T
        return cross_entropy(logits, torch.arange(len(chosen))), _EMPHASIS_COST * logs.square().mean()
