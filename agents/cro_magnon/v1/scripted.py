"""The players of v1 that have learnt nothing: the baseline, and a control with a private code."""

from functools import cache

import numpy as np
from scipy import ndimage

from paleogym.agents.cro_magnon.scripted import log_odds
from paleogym.agents.cro_magnon.sketches import INK, PLANES, SIZE, sketch_messages
from paleogym.agents.cro_magnon.v1.player import Lexicon, Talker, new_lexicon, token_messages
from paleogym.core.game import Game
from paleogym.cro_magnon.rules.deck import AGES, GRID, TOKENS
from paleogym.cro_magnon.rules.layout import MESSAGE
from paleogym.cro_magnon.v1.deck import CARDS, MEANING, load_features, rows_of, token_rows_of
from paleogym.jit.structs import Array
from paleogym.util import checks

NEAREST = 4  # tokens in the baseline's message
CODE_LENGTH = 4


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


@cache
def _nearest() -> Lexicon:
    """Sends the tokens nearest to the word or traces its picture, and guesses by the same likeness."""
    features = load_features()
    templates, messages = np.zeros((len(AGES), CARDS, SIZE), np.float32), np.zeros((len(AGES), CARDS), MESSAGE)
    for age in range(len(AGES)):
        if age in TOKENS:
            cosines = features[rows_of(age), :MEANING] @ features[token_rows_of(age), :MEANING].T
            messages[age] = token_messages(cosines, NEAREST)
            templates[age, :, : len(TOKENS[age])] = cosines - cosines.mean(axis=1, keepdims=True)
        else:
            pictures = features[rows_of(age), MEANING:].reshape(CARDS, GRID, GRID)
            ink = ndimage.gaussian_filter(pictures, 0.5, axes=(1, 2)).reshape(CARDS, -1)
            templates[age, :, :INK] = np.tile(log_odds(ink, 0.3), PLANES)
    return new_lexicon(templates, np.array([(10, 0), (0.5, -0.2), (10, 0), (1, -0.3)]), messages)


@cache
def _code() -> Lexicon:
    """An arbitrary message for each word, the same for all who use the code."""
    random, messages = np.random.default_rng(0), np.zeros((len(AGES), CARDS), MESSAGE)
    for age in range(len(AGES)):
        if age in TOKENS:
            messages[age] = token_messages(random.random((CARDS, len(TOKENS[age]))), CODE_LENGTH)
        else:
            messages["marks"][age, :, :CODE_LENGTH, :4] = random.integers(GRID, size=(CARDS, CODE_LENGTH, 4))
            messages["count"][age] = CODE_LENGTH
    templates = np.array([unit(sketch_messages(each, age)) for age, each in enumerate(messages)])
    return new_lexicon(templates, np.array([(5, 0), (2, 0), (5, 0), (2, 0)]), messages)


_STYLES = {"nearest": _nearest, "code": _code}


def load_scripted(name: str, game: Game, seed: int | None, style: str | None) -> Talker:
    if style is None:
        return Talker(name, game, seed, _nearest())
    style = checks.choice(style, "style", _STYLES)
    return Talker(f"{name}:{style}", game, seed, _STYLES[style]())
