"""The trained player of v0: a network makes each word's template from its sketch."""

from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import log_softmax

from paleogym.agents.cro_magnon.player import CUES, Talker, new_params
from paleogym.agents.cro_magnon.sketches import INK, MOST_PARTS, PLANES, SIZE, sketch_words
from paleogym.agents.networks.checkpoints import Checkpoint, checked_tensors
from paleogym.core.game import Game
from paleogym.cro_magnon.rules.deck import AGES, CHARCOAL, CLAY, GESTURES, GRID
from paleogym.jit.structs import Array

TOKENS = len(GESTURES)
PICTURE_AGES = (CLAY, CHARCOAL)
LAYERS = ((PLANES, 16, 5), (16, 16, 3), (16, PLANES, 3))  # convolutions: planes in, planes out, and the window's side


def _shapes() -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {"log_sharpness": (len(AGES), 2), "tastes": (len(AGES), len(CUES))}
    for age, name in enumerate(AGES):
        if age in PICTURE_AGES:
            shapes[f"{name}.animation"] = (1,)
            for index, (inputs, outputs, side) in enumerate(LAYERS):
                shapes[f"{name}.layers.{index}.weight"] = outputs, inputs, side, side
                shapes[f"{name}.layers.{index}.bias"] = (outputs,)
        else:
            shapes |= {f"{name}.itself": (1,), f"{name}.kindred": (TOKENS, TOKENS)}
    return shapes


def convolve(planes: Array, weight: Array, bias: Array) -> Array:
    """Planes are (picture, y, x, plane)."""
    side = weight.shape[-1]
    padded = np.pad(planes, ((0, 0), (side // 2,) * 2, (side // 2,) * 2, (0, 0)))
    return np.tensordot(sliding_window_view(padded, (side, side), axis=(1, 2)), weight, ((3, 4, 5), (1, 2, 3))) + bias


def templates_of(tensors: Mapping[str, Array], age: int, sketches: Array) -> Array:
    """For each sketch, the log-odds of meeting a mark in each place when another view of it is shown."""
    name, templates = AGES[age], np.zeros((len(sketches), SIZE), np.float32)
    if age in PICTURE_AGES:
        planes = sketches[:, :INK].reshape(-1, PLANES, GRID, GRID).transpose(0, 2, 3, 1)
        for index in range(len(LAYERS)):
            layer = f"{name}.layers.{index}"
            planes = convolve(np.maximum(planes, 0), tensors[f"{layer}.weight"], tensors[f"{layer}.bias"])
        logits = planes.transpose(0, 3, 1, 2).reshape(-1, INK)
        templates[:, INK:] = np.exp(tensors[f"{name}.animation"]) * sketches[:, INK:]
    else:
        tokens = sketches[:, :TOKENS]
        logits = tensors[f"{name}.itself"] * tokens + tokens @ tensors[f"{name}.kindred"]
    templates[:, : logits.shape[1]] = log_softmax(logits, axis=1) + np.log(logits.shape[1])
    return templates


def trained_talker(name: str, game: Game, seed: int | None, checkpoint: Checkpoint) -> Talker:
    tensors = checked_tensors(checkpoint, _shapes())
    templates = [[templates_of(tensors, age, view) for view in views] for age, views in enumerate(sketch_words())]
    start, slope = tensors["log_sharpness"].T[:, :, None]
    sharpness = np.exp(start + slope * np.log(np.arange(MOST_PARTS + 1).clip(1)))
    return Talker(name, game, seed, new_params(game, np.array(templates), sharpness, tensors["tastes"]))
