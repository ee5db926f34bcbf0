"""The trained player of v1, without torch. `paleogym.training.cro_magnon` trains the same networks.

They read only what an observation holds of a word, so their outputs are worked out once for every card.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import log_softmax, softmax

from paleogym.agents.cro_magnon.network import convolve
from paleogym.agents.cro_magnon.sketches import INK, PLANES, SIZE
from paleogym.agents.cro_magnon.v1.player import SURE, Delay, Lexicon, Talker, new_lexicon, token_messages
from paleogym.agents.cro_magnon.v1.scripted import unit
from paleogym.agents.networks.checkpoints import Checkpoint, checked_tensors, read_checkpoint
from paleogym.core.game import Game
from paleogym.cro_magnon.rules.components import MAX_TOKENS
from paleogym.cro_magnon.rules.deck import AGES, ANIMATIONS, CLAY, GRID, TOKENS
from paleogym.cro_magnon.rules.layout import MESSAGE
from paleogym.cro_magnon.v1 import deck
from paleogym.cro_magnon.v1.deck import CARDS, MEANING, PICTURE_AGES, PIXELS_PER_CELL, SPLITS
from paleogym.cro_magnon.v1.game import CroMagnonV1
from paleogym.jit.structs import Array
from paleogym.util import checks

GUESSERS = 3  # in the population; the player guesses by the mean of their templates
ANCHORS = len(SPLITS["train"])
# Convolutions: planes in, planes out, and the window's side.
GUESSER_LAYERS = ((1, 12, 5), (12, 12, 3), (12, PLANES, 3))
SPEAKER_LAYERS = ((1, 8, 3), (8, 1, 3))

# What is chosen on the validation words.
LEAST_MERIT = 0.17  # a token with less tells nothing more to a listener who knows the word by its clues
SAME_KIND = 0.3  # what being of one kind adds to the cosine of two words ...
CLOSE = 0.3  # ... and the sum above which they are close
_KIND_RIDGE = 0.1

# A run's header has this key if its agent speaks as champion-v2. Without it, the agent speaks as champion-v1.
SPEAKS_PLAINLY = "speaks_plainly"
LEVELS = {"easy": Delay(99, 99, 5, 10), "medium": Delay(99, 99, 2, 3), "hard": Delay(5, 10, 1, 1)}


def meanings_of(age: int) -> Array:
    return deck.load_features()[deck.rows_of(age), :MEANING]


def guessers_pictures(age: int) -> Array:
    return deck.load_features()[deck.rows_of(age), MEANING:].reshape(CARDS, GRID, GRID)


def speakers_pictures(age: int) -> Array:
    """With one pixel for each cell."""
    pictures = deck.load_pictures()[PICTURE_AGES.index(age)].reshape(CARDS, GRID, PIXELS_PER_CELL, GRID, -1)
    return pictures.mean(axis=(2, 4), dtype=np.float32) / deck.DARKEST


def _kernel(one: Array, other: Array) -> Array:
    return 1.3 * np.exp(2 * (one @ other.T - 1))


@cache
def _basis(age: int) -> tuple[Array, Array, Array, Array]:
    """The training words' mean, their directions from it, the matrix that whitens their kernel, and the tokens."""
    words = meanings_of(age)[:ANCHORS].astype(float)
    tokens = deck.load_features()[deck.token_rows_of(age), :MEANING].astype(float)
    anchors = unit(words - words.mean(axis=0))
    sizes, axes = np.linalg.eigh(_kernel(anchors, anchors))
    return words.mean(axis=0), anchors, axes / np.sqrt(sizes) @ axes.T, unit(tokens - tokens.mean(axis=0))


def inputs_of(age: int, meanings: Array) -> tuple[Array, Array]:
    """A meaning's radial basis features around the training words, and its cosine with each token."""
    mean, anchors, whitening, tokens = _basis(age)
    directions = unit(meanings - mean)
    return (_kernel(directions, anchors) @ whitening).astype(np.float32), (directions @ tokens.T).astype(np.float32)


def _shapes() -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {"log_sharpness": (len(AGES), 2)}
    shapes |= {"animation.weight": (len(ANIMATIONS), ANCHORS), "animation.bias": (len(ANIMATIONS),)}
    for age, name in enumerate(AGES):
        for role in ("speaker", *(f"guessers.{index}" for index in range(GUESSERS))):
            if age in TOKENS:
                count = len(TOKENS[age])
                shapes |= {f"{name}.{role}.{key}": (count,) for key in ("bias", "likeness", "log_scale")}
                shapes[f"{name}.{role}.weight"] = count, ANCHORS
                continue
            for index, (inputs, outputs, side) in enumerate(SPEAKER_LAYERS if role == "speaker" else GUESSER_LAYERS):
                shapes[f"{name}.{role}.{index}.weight"] = outputs, inputs, side, side
                shapes[f"{name}.{role}.{index}.bias"] = (outputs,)
        if age in TOKENS:
            shapes[f"{name}.threshold"] = (1,)
    return shapes


def _token_scores(tensors: Mapping[str, Array], prefix: str, inputs: tuple[Array, Array]) -> Array:
    weight, bias, likeness, log_scale = (
        tensors[f"{prefix}.{key}"] for key in ("weight", "bias", "likeness", "log_scale")
    )
    scores = (inputs[0] @ weight.T + likeness * inputs[1] + bias) * np.exp(log_scale)
    return unit(scores - scores.mean(axis=1, keepdims=True))


def _planes(tensors: Mapping[str, Array], prefix: str, layers: int, pictures: Array) -> Array:
    """(card, plane, y, x)."""
    planes = pictures[..., None]
    for index in range(layers):
        planes = convolve(np.maximum(planes, 0), tensors[f"{prefix}.{index}.weight"], tensors[f"{prefix}.{index}.bias"])
    return planes.transpose(0, 3, 1, 2)


def _first_lexicon(tensors: Mapping[str, Array]) -> Lexicon:
    """That of champion-v1: all that the networks would send."""
    templates, messages = np.zeros((len(AGES), CARDS, SIZE), np.float32), np.zeros((len(AGES), CARDS), MESSAGE)
    emphasis = np.zeros((len(PICTURE_AGES), CARDS, GRID, GRID), np.float32)
    for age, name in enumerate(AGES):
        guessers = [f"{name}.guessers.{index}" for index in range(GUESSERS)]
        if age in TOKENS:
            inputs = inputs_of(age, meanings_of(age))
            merits = _token_scores(tensors, f"{name}.speaker", inputs)
            messages[age] = token_messages(merits, (merits > tensors[f"{name}.threshold"]).sum(axis=1))
            each = [_token_scores(tensors, guesser, inputs) for guesser in guessers]
        else:
            logs = _planes(tensors, f"{name}.speaker", len(SPEAKER_LAYERS), speakers_pictures(age))[:, 0]
            emphasis[PICTURE_AGES.index(age)] = np.exp(np.tanh(logs - logs.mean(axis=(1, 2), keepdims=True)))
            planes = (_planes(tensors, guesser, len(GUESSER_LAYERS), guessers_pictures(age)) for guesser in guessers)
            each = [log_softmax(logits.reshape(CARDS, INK), axis=1) + np.log(INK) for logits in planes]
        templates[age, :, : each[0].shape[1]] = np.mean(each, axis=0)
    moves = inputs_of(CLAY, meanings_of(CLAY))[0] @ tensors["animation.weight"].T + tensors["animation.bias"]
    messages["animation"][CLAY] = moves.argmax(axis=1)
    first, power = tensors["log_sharpness"].T
    templates[CLAY, :, INK:] = log_softmax(moves, axis=1) / np.exp(first[CLAY])
    return new_lexicon(templates, np.column_stack([np.exp(first), power]), messages, emphasis)


@cache
def _close_words(age: int) -> Array:
    """(card, card): whether one would earn the other an Ouaga.

    A vector may be of the wrong sense of its word, as that of "ram" is of memory. So kinds count too, such as animal
    or tool. Those of all words are regressed on those of the training words.
    """
    mean, anchors, _, _ = _basis(age)
    directions = unit(meanings_of(age) - mean)
    _, known = np.unique([row["kind"] for row in deck.load_rows(age)[:ANCHORS]], return_inverse=True)
    ridge = _kernel(anchors, anchors) + _KIND_RIDGE * np.eye(ANCHORS)
    fitted = _kernel(directions, anchors) @ np.linalg.solve(ridge, np.eye(known.max() + 1)[known])
    kinds = unit(fitted.clip(0) ** 2)
    return directions @ directions.T + SAME_KIND * kinds @ kinds.T > CLOSE


def _short_messages(tensors: Mapping[str, Array], lexicon: Lexicon, age: int) -> Array:
    """They stop where its own guesser would be sure among all words, or where the next token has little merit."""
    merits = _token_scores(tensors, f"{AGES[age]}.speaker", inputs_of(age, meanings_of(age)))
    tokens = lexicon.messages["marks"][age, :, :MAX_TOKENS, 0]
    counts = np.minimum(lexicon.messages["count"][age], (merits > LEAST_MERIT).sum(axis=1))
    evidence = np.zeros((CARDS, CARDS), np.float32)  # of each card's message so far, for each card
    for sent in range(1, MAX_TOKENS):
        evidence += lexicon.templates[age, tokens[:, sent - 1]]
        is_sure = softmax(lexicon.sharpness[age, sent] * evidence, axis=1).diagonal() >= SURE
        counts[is_sure] = np.minimum(counts[is_sure], sent)
    return token_messages(merits, counts)


def _plain_lexicon(tensors: Mapping[str, Array]) -> Lexicon:
    """That of champion-v2. It traces pictures evenly, since strangers make no more of an emphasis."""
    lexicon = _first_lexicon(tensors)
    for age in TOKENS:
        lexicon.messages[age] = _short_messages(tensors, lexicon, age)
    close = np.array([_close_words(age) for age in range(len(AGES))])
    return lexicon._replace(close=close, emphasis=np.ones_like(lexicon.emphasis))


def trained_talker(name: str, game: Game, seed: int | None, checkpoint: Checkpoint) -> Talker:
    if name == "champion":  # whose file, with its header, is that of champion-v1
        return load_shipped(checkpoint.path, name, game, seed, None)
    lexicon_of = _plain_lexicon if SPEAKS_PLAINLY in checkpoint.header["training"] else _first_lexicon
    return Talker(name, game, seed, lexicon_of(checked_tensors(checkpoint, _shapes())))


@cache
def _shipped(path: Path, is_plain: bool) -> Lexicon:
    tensors = checked_tensors(read_checkpoint(path, Game(CroMagnonV1, None, "win", {})), _shapes())
    return _plain_lexicon(tensors) if is_plain else _first_lexicon(tensors)


def load_shipped(path: Path, name: str, game: Game, seed: int | None, style: str | None) -> Talker:
    """A champion by its version or, under the name of a level, champion-v2 holding back its guesses."""
    if style is not None:
        reason = game.internal.rules.why_no_search
        raise ValueError(f"{name} takes nothing after a colon in {game.name}, so no {checks.show(style)}: {reason}")
    return Talker(name, game, seed, _shipped(path, name != "champion-v1"), LEVELS.get(name, Delay()))
