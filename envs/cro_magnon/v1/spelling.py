"""Typed guesses, in any letter case and in the singular or the plural."""

import re
from collections.abc import Iterator
from functools import cache

from paleogym.cro_magnon.v1.deck import load_words

# Endings of singulars, with those of their plurals. Each is tried both ways.
_ENDINGS = (
    *(("", "s"), ("", "es"), ("y", "ies"), ("f", "ves"), ("fe", "ves"), ("us", "i"), ("man", "men")),
    *(("mouse", "mice"), ("tooth", "teeth"), ("foot", "feet"), ("goose", "geese"), ("ox", "oxen")),
    ("antenna", "antennae"),
)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def _other_numbers(word: str) -> Iterator[str]:
    for endings in _ENDINGS:
        for old, new in (endings, endings[::-1]):
            if word.endswith(old):
                yield word.removesuffix(old) + new


@cache
def _spellings(age: int) -> dict[str, int]:
    exact = {_letters(word): card for card, word in enumerate(load_words()[age])}
    return {form: card for word, card in exact.items() for form in _other_numbers(word)} | exact


def card_named(text: str, age: int) -> int | None:
    """The card of an age that some text names, whatever its case, spaces and punctuation."""
    return _spellings(age).get(_letters(text))
