"""The player of a checkpoint of the kind `mlp`. It runs in Numba, so it needs no torch."""

from itertools import count, takewhile
from typing import NamedTuple

import numpy as np

from paleogym.agents.compiled import CompiledPolicyAgent, assess, choose
from paleogym.agents.guides import Guide
from paleogym.agents.networks.checkpoints import Checkpoint
from paleogym.agents.softmax import softmax_of_legal
from paleogym.core.bits import allows
from paleogym.core.chance import Stream
from paleogym.core.contract import Config
from paleogym.core.engine import Slot, observe_encoded
from paleogym.core.game import Game
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array


class Network(NamedTuple):
    """Dense layers with ReLU between them, and the memory to run them."""

    parameters: Array  # for each layer: its biases, then a row of weights for each input
    widths: Array  # of the input and of each layer
    num_actions: int
    runs: Array  # the game's encoding
    scale: Array
    observation: Array
    activations: Array  # a row for the input and for each layer
    # After `evaluate`: a logit for each action, then the expected return (with reward="win") of the
    # observer and of each seat clockwise from it.
    output: Array


def _load_network(checkpoint: Checkpoint, game: Game) -> Network:
    tensors = checkpoint.tensors
    hidden = takewhile(lambda name: f"{name}.weight" in tensors, (f"hidden.{index}" for index in count()))
    try:
        layers = [(tensors[f"{name}.weight"], tensors[f"{name}.bias"]) for name in hidden]
        # Standardising is folded into the first layer, so that inputs of 0 can still be skipped.
        first = layers[0][0] * tensors["input.scale"]
        layers[0] = first, layers[0][1] - first @ tensors["input.mean"]
        weight, bias = (
            np.concatenate([tensors[f"policy.{part}"], tensors[f"value.{part}"]]) for part in ("weight", "bias")
        )
    except (LookupError, ValueError) as error:
        raise ValueError(f"{checkpoint.path} holds no whole network: {error!r}") from None
    layers.append((weight, bias))
    widths = [game.encoded_size, *(bias.size for _, bias in layers)]
    fits = all(weight.shape == (bias.size, width) for (weight, bias), width in zip(layers, widths, strict=False))
    if not fits or tensors["policy.bias"].size != game.num_actions or tensors["value.bias"].size < game.num_players:
        raise ValueError(f"the network in {checkpoint.path} does not fit the observations and actions of {game!r}")
    parameters = np.concatenate(
        [part.ravel() for weight, bias in layers for part in (bias, weight.T)], dtype=np.float32
    )
    if not np.isfinite(parameters).all():
        raise ValueError(f"the network in {checkpoint.path} has weights that are not finite")
    return Network(
        parameters,
        np.array(widths),
        game.num_actions,
        game.internal.encoding.runs,
        game.internal.encoding.scale,
        np.zeros(len(game.observation_names), np.uint8),
        np.zeros((len(widths), max(widths)), np.float32),
        np.zeros(widths[-1], np.float32),
    )


@kernel
def _apply_layer(parameters: Array, inputs: Array, outputs: Array, rectify: bool) -> None:
    width = len(outputs)
    for unit in range(width):
        outputs[unit] = parameters[unit]
    for index in range(len(inputs)):
        value = inputs[index]
        if value != 0:  # most inputs are 0, which makes this as fast as a batched product
            weights = parameters[width * (index + 1) :]
            for unit in range(width):
                outputs[unit] += value * weights[unit]
    if rectify:
        for unit in range(width):
            outputs[unit] = max(outputs[unit], np.float32(0))


@kernel
def evaluate(network: Network, slot: Slot, config: Config, seat: int) -> None:
    """Fill `network.output` from what the seat can see."""
    observe_encoded(slot, config, seat, network.runs, network.scale, network.observation, network.activations[0])
    start, last = 0, len(network.widths) - 1
    for layer in range(1, last + 1):
        inputs = network.activations[layer - 1][: network.widths[layer - 1]]
        outputs = network.activations[layer][: network.widths[layer]] if layer < last else network.output
        _apply_layer(network.parameters[start:], inputs, outputs, layer < last)
        start += (len(inputs) + 1) * len(outputs)


@kernel
def _choose_likeliest(network: Network, slot: Slot, config: Config, stream: Stream) -> int:
    evaluate(network, slot, config, slot.player)
    best = -1
    for action in range(network.num_actions):
        if allows(slot.legal, action) and (best < 0 or network.output[action] > network.output[best]):
            best = action
    return best


@kernel
def _assess(network: Network, slot: Slot, config: Config, stream: Stream, probabilities: Array, values: Array) -> None:
    evaluate(network, slot, config, slot.player)
    softmax_of_legal(slot.legal, network.output, 1.0, probabilities)
    for steps in range(config.players):
        value = network.output[network.num_actions + steps]
        values[(slot.player + steps) % config.players] = min(max(value, -1.0), 1.0)


@kernel
def _priors(network: Network, slot: Slot, config: Config, logits: Array) -> None:
    evaluate(network, slot, config, slot.player)
    for action in range(len(logits)):
        logits[action] = network.output[action]


@kernel
def _leaf_values(network: Network, slot: Slot, config: Config, values: Array) -> None:
    evaluate(network, slot, config, slot.player)
    for steps in range(config.players):
        values[(slot.player + steps) % config.players] = network.output[network.num_actions + steps]


class NetworkAgent(CompiledPolicyAgent):
    """Plays the legal action that the network likes best."""

    def __init__(self, name: str, game: Game, seed: int | None, checkpoint: Checkpoint) -> None:
        super().__init__(name, game, seed, _load_network(checkpoint, game))

    def _connect(self) -> None:
        choose.implement(self.params, _choose_likeliest)
        assess.implement(self.params, _assess)

    def guide(self) -> Guide:
        return Guide(_priors, _leaf_values)
