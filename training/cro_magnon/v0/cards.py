"""Line-ups for training Cro-Magnon's players. Pictures are distorted, so that the few of them cannot be memorised."""

import numpy as np

from paleogym.agents.cro_magnon.network import PICTURE_AGES
from paleogym.cro_magnon.rules.deck import GRID, SPLITS, load_deck
from paleogym.cro_magnon.rules.features import messages_of
from paleogym.jit.structs import Array

_MIDDLE = (GRID - 1) / 2


class Cards:
    """The words of one age and split, with every view that the deck has of them."""

    def __init__(self, age: int, split: str, random: np.random.Generator) -> None:
        self.age, self.random = age, random
        self.views = messages_of(load_deck()[age])[:, SPLITS[split]]

    def deal(self, words: int, jitter: float) -> tuple[Array, Array]:
        """So many different words: the speaker's view of each, and another for the guesser."""
        views, cards = self.views.shape
        chosen, first = self.random.choice(cards, words, replace=False), self.random.integers(views, size=words)
        pairs = self.views[[first, (first + self.random.integers(1, views, size=words)) % views], chosen]
        if self.age in PICTURE_AGES:
            self._distort(pairs, jitter)
        return pairs[0], pairs[1]

    def _distort(self, pairs: Array, jitter: float) -> None:
        """Both views of a word turn and flip together, and then each end of a mark slips by itself."""
        words = pairs.shape[1]
        points = pairs["marks"][..., :4].reshape(2, words, -1, 2) - _MIDDLE
        points *= self.random.choice([-1, 1], (words, 1, 2))
        points = np.where(self.random.random((words, 1, 1)) < 0.5, points, points[..., ::-1])
        points += self.random.normal(0, jitter, points.shape) + _MIDDLE
        pairs["marks"][..., :4] = points.round().clip(0, GRID - 1).reshape(2, words, -1, 4)
