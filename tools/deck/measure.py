"""How often a plain matcher, given the speaker's whole message, picks its word from the guessers' views."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, stats

from paleogym.cro_magnon.deck import AGES, CHARCOAL, CLAY, GRID, SPLITS, Words, load_deck
from tools.deck.raster import ink

LINEUP = 32
# In cells.
BLUR = {CLAY: 0.5, CHARCOAL: 0.8}


def features(age: int, marks: NDArray[np.uint8]) -> NDArray[np.float64]:
    """A clue's set of tokens, or a picture's blurred ink."""
    if age in BLUR:
        return ndimage.gaussian_filter(ink(age, marks, 2 * GRID), 2 * BLUR[age], mode="constant").ravel().astype(float)
    return np.isin(np.arange(256), marks).astype(float)


def likeness(age: int, words: Words) -> NDArray[np.float64]:
    """[i, j]: the correlation of word i's view 0 with word j's view 1."""
    count = len(words.words)
    views = [features(age, words.marks[i, view, : words.lengths[i, view]]) for view in (0, 1) for i in range(count)]
    return np.corrcoef(views)[:count, count:]


def accuracy(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each word, the chance that it beats all the others of a random line-up. A tie is a miss."""
    rivals = (scores >= scores.diagonal()[:, None] - 1e-9).sum(axis=1) - 1
    return stats.hypergeom.pmf(0, len(scores) - 1, rivals, LINEUP - 1)


def main() -> None:
    print(f"{'':10}" + "".join(f"{split:>12}" for split in SPLITS))
    for age, words in enumerate(load_deck()):
        scores = likeness(age, words)
        shares = [accuracy(scores[np.ix_(cards, cards)]).mean() for cards in SPLITS.values()]
        print(f"{AGES[age]:10}" + "".join(f"{share:12.0%}" for share in shares))


if __name__ == "__main__":
    main()
