"""The 512 cards of v1. A word is known by its meaning, and a thing also by two artists' pictures of it.

`tools/deck` builds these files. None of them holds a message for a test word.
"""

from functools import cache

import numpy as np
import safetensors.numpy
from PIL import Image

from paleogym.authoring import Array
from paleogym.cro_magnon.rules.deck import AGES, CHARCOAL, CLAY, GESTURES, GRID, PRIMARY_WORDS, read_table
from paleogym.cro_magnon.rules.deck import DATA as ALL_DATA

DATA = ALL_DATA / "v1"

CARDS = 512
SPLITS = {"train": range(320), "validation": range(320, 384), "test": range(384, CARDS), "all": range(CARDS)}
TABLES = ("mime", "things", "language", "things")  # by age: clay and charcoal have the same words
PICTURE_AGES = (CLAY, CHARCOAL)

MEANING = 384  # floats in a vector of all-MiniLM-L6-v2
MEANING_SCALE = 400  # they are stored as bytes, multiplied by this
PIXELS_PER_CELL = 3
PICTURE = PIXELS_PER_CELL * GRID  # the side of the speaker's picture; a guesser's has one pixel for each cell
DARKEST = 15  # shade of a pixel
SHEET_COLUMNS = 32  # pictures in each row of a stored sheet

# The rows of `game.features`: a blank one, each age's words, the gestures and the primary words.
FIRST_GESTURE = 1 + len(AGES) * CARDS
FIRST_PRIMARY_WORD = FIRST_GESTURE + len(GESTURES)
ROWS = FIRST_PRIMARY_WORD + len(PRIMARY_WORDS)
FEATURES = MEANING + GRID * GRID


@cache
def load_rows(age: int) -> tuple[dict[str, str], ...]:
    """For each card: its `word`, its `group` of near-synonyms and, unless it is a test card, examples to learn from."""
    return tuple(read_table(DATA / f"{TABLES[age]}.csv"))


@cache
def load_words() -> tuple[tuple[str, ...], ...]:
    """By age and card."""
    return tuple(tuple(row["word"] for row in load_rows(age)) for age in range(len(AGES)))


def _read_sheet(name: str, side: int) -> Array:
    with Image.open(DATA / f"{name}.png") as image:
        shades = DARKEST - np.asarray(image.convert("L")) // (255 // DARKEST)
    return shades.reshape(-1, side, SHEET_COLUMNS, side).swapaxes(1, 2).reshape(CARDS, side, side)


@cache
def load_pictures() -> Array:
    """(clay or charcoal, card, y, x): the speaker's pictures, in shades from 0 to DARKEST."""
    pictures = np.array([_read_sheet(f"{AGES[age]}_speaker", PICTURE) for age in PICTURE_AGES])
    pictures.flags.writeable = False
    return pictures


@cache
def load_features() -> Array:
    """(ROWS, FEATURES): a meaning, and then the guessers' picture if the row is a thing to model or draw."""
    stored = safetensors.numpy.load_file(DATA / "meanings.safetensors")
    features = np.zeros((ROWS, FEATURES), np.float32)
    meanings = np.concatenate([stored[name] for name in (*TABLES, "gestures", "primary_words")])
    features[1:, :MEANING] = meanings / MEANING_SCALE
    for age in PICTURE_AGES:
        features[rows_of(age), MEANING:] = _read_sheet(f"{AGES[age]}_guessers", GRID).reshape(CARDS, -1) / DARKEST
    features.flags.writeable = False
    return features


def rows_of(age: int) -> slice:
    """The rows of an age's words in the features."""
    return slice(1 + age * CARDS, 1 + (age + 1) * CARDS)


def token_rows_of(age: int) -> slice:
    """The rows of the gestures, for the age of mime, or else of the primary words."""
    return slice(FIRST_GESTURE, FIRST_PRIMARY_WORD) if AGES[age] == "mime" else slice(FIRST_PRIMARY_WORD, ROWS)
