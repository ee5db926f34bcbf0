"""The records of v1: v0's, widened for 512 cards, and an observation with no marks on the card."""

from functools import cache

import numpy as np

from paleogym.authoring import Array, Struct, nested, number, typed
from paleogym.cro_magnon.rules import layout as shared
from paleogym.cro_magnon.rules.components import MAX_SEATS
from paleogym.cro_magnon.rules.deck import AGES, GRID
from paleogym.cro_magnon.rules.layout import MAX_WRONG, NEAR
from paleogym.cro_magnon.v1.deck import CARDS, FEATURES, PICTURE, PICTURE_AGES, ROWS

MAX_LINEUP = 64


class Position(shared.Position):
    word: int = number(CARDS - 1, low=-1)
    wrong_cards: Array = number(CARDS - 1, MAX_WRONG)
    previous: int = number(len(AGES) * CARDS - 1, low=-1)
    status: Array = number(NEAR, CARDS)
    lineups: Array = number(CARDS - 1, MAX_SEATS, MAX_LINEUP)


class Tables(shared.Tables):
    features: Array = typed(np.float32, ROWS, FEATURES)
    pictures: Array = typed(np.uint8, len(PICTURE_AGES), CARDS, PICTURE * PICTURE)  # the speaker's


class Candidate(shared.Candidate):
    word: int = number(ROWS - 1)


class Head(shared.SeenTable):
    """The part of an observation that `encode` only scales."""

    # Where a pair speaks together, the mark in progress that is not `message.pen`. A speaker's own is `message.pen`.
    other_pen: Array = number(GRID - 1, ("x0", "y0", "x1", "y1"))
    other_points: int = number(2)
    # The word is named by a guess from the first to before the last. A Powa halves this range.
    first_guess: int = number(CARDS)
    last_guess: int = number(CARDS)


class Sight(Head):
    """An observation up to its candidates. Words are rows of the features, and 0 is none."""

    word: int = number(ROWS - 1)  # for the speaker
    asked: int = number(ROWS - 1)  # the wrong guess that a hint would answer


@cache
def observation_for(lineup: int | None) -> type[Struct]:
    """Without a line-up, its place holds the wrong guesses at this card."""
    return type("Observation", (Sight,), {"lineup": nested(Candidate, lineup or MAX_WRONG)})


SIGHT = Sight.dtype
WIDEST_SIGHT = observation_for(MAX_LINEUP).dtype  # of which an observation has the start
