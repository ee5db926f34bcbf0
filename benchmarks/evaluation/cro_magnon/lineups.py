"""The benchmark's line-ups. A word is always in the same one, so comparing trials never narrows a line-up down."""

from functools import cache

import numpy as np

from paleogym.benchmarks.evaluation.cro_magnon import panel
from paleogym.cro_magnon.rules import deck as v0
from paleogym.cro_magnon.rules.deck import CHARCOAL, CLAY
from paleogym.cro_magnon.rules.features import load_clues
from paleogym.cro_magnon.v1.deck import PICTURE_AGES, SPLITS
from paleogym.jit.structs import Array

TEST = np.array(SPLITS["test"])


@cache
def _given_away(age: int) -> Array:
    """The test words for which a card of v0 shows the very marks that the panel sends."""
    shown = {clue["marks"].tobytes() for clue in load_clues()[1:].reshape(len(v0.AGES), -1)[age]}
    examples = panel.examples(age)
    return TEST[[any(each["marks"].tobytes() in shown for each in examples[:, card]) for card in TEST]]


def lineups_of(age: int, size: int) -> Array:
    """(line-up, place): cards, none of them twice. Words that do not fill a line-up are left out."""
    if age not in PICTURE_AGES:
        return _cut(TEST, size)
    # Clay and charcoal have the same words, so they need the same line-ups. Each then gives up those at one end.
    ends = np.isin(TEST, _given_away(CHARCOAL)).astype(int) - np.isin(TEST, _given_away(CLAY))
    lineups = _cut(TEST[ends.argsort(kind="stable")], size)
    return lineups[~np.isin(lineups, _given_away(age)).any(axis=1)]


def _cut(cards: Array, size: int) -> Array:
    return cards[: len(cards) // size * size].reshape(-1, size)
