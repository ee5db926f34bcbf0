"""Cro-Magnon's 128 cards: a word for each age, and two views of what each word means.

View 0 is the speaker's. View 1 is the other clue, or another artist's picture. Pictures lie on a grid whose points are
the centres of its cells, with x to the right and y down; a mark covers whatever is within its radius of its segment.
"""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

DATA = Path(__file__).parents[1] / "data"

AGES = ("mime", "clay", "language", "charcoal")
MIME, CLAY, LANGUAGE, CHARCOAL = range(4)
CARDS = 128
SPLITS = {"train": range(64), "validation": range(64, 96), "test": range(96, CARDS), "all": range(CARDS)}

# fmt: off
GESTURES = (
    "walk", "run", "hop", "crawl", "flap", "swim", "wriggle", "spin",
    "sway", "climb", "fall", "crouch", "tiptoe", "lie-down", "sit", "ride",
    "throw", "catch", "swing", "strike", "kick", "push", "pull", "lift",
    "dig", "stir", "pour", "rub", "cut", "aim", "cradle", "wiggle-fingers",
    "chew", "sip", "blow", "sniff", "smile", "frown", "sob", "shiver",
    "sweat", "peer", "listen", "shut-eyes", "horns", "claws", "touch-head", "pat-belly",
    "big", "tiny", "long", "round", "flat", "point-up", "point-down", "wave",
    "growl", "sing", "hiss", "squeak", "buzz", "bang", "shout", "splash",
)
PRIMARY_WORDS = (
    "not", "many", "small", "big", "long", "round", "fast", "hard",
    "hot", "cold", "good", "old", "sweet", "white", "black", "red",
    "person", "woman", "child", "animal", "plant", "tree", "thing", "house",
    "water", "fire", "stone", "earth", "sky", "sun", "night", "air",
    "head", "hand", "foot", "skin", "see", "eat", "go", "make",
    "give", "hit", "cut", "sleep", "speak", "fly", "think", "die",
    "hurt", "fear", "love", "noise", "in", "up", "down", "time",
)
# fmt: on
TOKENS = {MIME: GESTURES, LANGUAGE: PRIMARY_WORDS}
MAX_CLUE = 6

GRID = 16
MAX_LINES = 24
LINE_RADIUS = 0.5
MAX_SAUSAGES = 16
RADII = (0.35, 0.6, 1.0, 1.5, 2.3, 3.6)
CLAY_VOLUME = 240
ANIMATIONS = ("none", "hop", "roll", "wiggle", "fly", "swim", "walk", "swing")

# For each age: the most marks in a view, and the numbers in a mark.
MAX_MARKS = (MAX_CLUE, MAX_SAUSAGES, MAX_CLUE, MAX_LINES)
MARK_FIELDS = (1, 5, 1, 4)
VIEWS = (2, 3, 2, 3)  # a third artist's picture is only for training


def _sausage_volumes() -> NDArray[np.int16]:
    radius, across, down = np.ix_(np.array(RADII), np.arange(GRID), np.arange(GRID))
    volumes = np.ceil(2 * radius * np.hypot(across, down) + np.pi * radius**2).astype(np.int16)
    volumes.flags.writeable = False
    return volumes


# The clay that a sausage takes, its area rounded up, by [radius index, |x1 - x0|, |y1 - y0|].
SAUSAGE_VOLUMES = _sausage_volumes()


@dataclass(frozen=True, eq=False)
class Words:
    """The words of one age and their meanings. The arrays are read-only."""

    words: tuple[str, ...]
    # The kind of thing that each word is, such as "animal"; the splits are balanced over these.
    kinds: tuple[str, ...]
    # (word, view, mark, field), best mark first and padded with zeros. A mark is (gesture,), (x0, y0, x1, y1, radius
    # index), (primary word,) or (x0, y0, x1, y1), by age.
    marks: NDArray[np.uint8]
    # (word, view): the marks before the padding.
    lengths: NDArray[np.uint8]
    # (word,): an index into ANIMATIONS, which is 0 outside the age of clay.
    animations: NDArray[np.uint8]


@cache
def load_deck() -> tuple[Words, ...]:
    """The words of each age: row i of every age is on card i."""
    return tuple(pack_words(age, read_table(DATA / f"{name}.csv"), VIEWS[age]) for age, name in enumerate(AGES))


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def parse_mark(age: int, text: str) -> list[int]:
    """A token is written as its name, and a line or sausage as one hexadecimal digit a number."""
    if age in (CLAY, CHARCOAL):
        return [int(digit, GRID) for digit in text]
    return [TOKENS[age].index(text)]


def pack_words(age: int, rows: Sequence[Mapping[str, str]], views: int) -> Words:
    """From the rows of a table with the columns `word`, `view0` and so on, and any `kind` and `animation`."""
    marks = np.zeros((len(rows), views, MAX_MARKS[age], MARK_FIELDS[age]), np.uint8)
    lengths = np.zeros((len(rows), views), np.uint8)
    for index, row in enumerate(rows):
        for view in range(views):
            parsed = [parse_mark(age, text) for text in row[f"view{view}"].split()]
            marks[index, view, : len(parsed)] = parsed
            lengths[index, view] = len(parsed)
    animations = np.array([ANIMATIONS.index(row["animation"]) if age == CLAY else 0 for row in rows], np.uint8)
    for array in (marks, lengths, animations):
        array.flags.writeable = False
    return Words(
        tuple(row["word"] for row in rows), tuple(row.get("kind", "") for row in rows), marks, lengths, animations
    )
