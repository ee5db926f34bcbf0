"""The frozen panel of listeners and speakers. No entrant may read its files, or train against it.

`tools/deck/build_v1.py` and `tools/deck/panel.py` make the files.
"""

from functools import cache
from pathlib import Path

import numpy as np
import safetensors.numpy

from paleogym.agents.cro_magnon.scripted import ANIMATION_EVIDENCE, FLOOR, blurred, log_odds
from paleogym.agents.cro_magnon.sketches import INK, sketch_messages
from paleogym.agents.cro_magnon.v1.player import token_messages
from paleogym.agents.cro_magnon.v1.scripted import NEAREST, unit
from paleogym.cro_magnon.rules.deck import AGES, TOKENS, pack_words, read_table
from paleogym.cro_magnon.rules.features import messages_of
from paleogym.jit.structs import Array

DATA = Path(__file__).parent / "data"


@cache
def examples(age: int) -> Array:
    """(2, card): the panel's two clues for each word, or the marks that fit two artists' pictures of it."""
    return messages_of(pack_words(age, read_table(DATA / f"{AGES[age]}.csv"), 2))


@cache
def _tensors(age: int) -> dict[str, Array]:
    stored, prefix = safetensors.numpy.load_file(DATA / "listeners.safetensors"), f"{AGES[age]}."
    return {
        name.removeprefix(prefix): each.astype(np.float32) for name, each in stored.items() if name.startswith(prefix)
    }


def inputs_of(messages: Array, age: int) -> Array:
    """What the listeners take in: which tokens there are, or the blurred ink and the animation."""
    sketches = sketch_messages(messages, age)
    if age in TOKENS:
        return np.minimum(sketches[:, : len(TOKENS[age])], 1)
    return np.hstack([unit(blurred(sketches, age)), 0.3 * sketches[:, INK:]])


@cache
def _templates(age: int) -> Array:
    """(card, input): both examples of each word, with rare tokens counting for more."""
    if age in TOKENS:
        bags = sum(inputs_of(view, age) for view in examples(age))
        rarity = np.log(1 / (np.mean(bags, axis=0) + 0.01))
        return unit(bags * np.sqrt(rarity)) * np.sqrt(rarity)
    sketches = np.mean([sketch_messages(view, age) for view in examples(age)], axis=0)
    return np.hstack([log_odds(blurred(sketches, age), FLOOR[age]), ANIMATION_EVIDENCE * sketches[:, INK:]])


def listen(messages: Array, age: int) -> dict[str, Array]:
    """For each listener, (message, card): how well each word of the age fits each message."""
    tensors, inputs = _tensors(age), inputs_of(messages, age)
    hidden = np.maximum(inputs @ tensors["trained.first"].T + tensors["trained.bias"], 0)
    meant = inputs if age in TOKENS else inputs @ tensors["mpnet.first"].T
    return {
        "templates": (inputs if age in TOKENS else sketch_messages(messages, age)) @ _templates(age).T,
        "trained": hidden @ tensors["trained.second"].T @ tensors["trained.words"].T,
        "mpnet": meant @ tensors["mpnet.words"].T,
    }


def speak(age: int) -> dict[str, Array]:
    """For each speaker, its message for each card."""
    first, second = examples(age)
    if age not in TOKENS:
        return {"twemoji": first, "fluent": second}
    return {"clue 1": first, "clue 2": second, "mpnet": token_messages(_tensors(age)["mpnet.words"], NEAREST)}
