"""From logits to probabilities, and from those to a choice."""

import math

from paleogym.core.chance import Stream, below
from paleogym.jit.intrinsics import each
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array

_ODDS = 1 << 30


@kernel
def softmax(logits: Array, out: Array) -> None:
    highest = -math.inf
    for index in range(len(logits)):
        highest = max(highest, logits[index])
    total = 0.0
    for index in range(len(logits)):
        out[index] = math.exp(logits[index] - highest)
        total += out[index]
    for index in range(len(logits)):
        out[index] /= total


@kernel
def softmax_of_legal(legal: Array, logits: Array, temperature: float, probabilities: Array) -> None:
    """Both arrays are by action id. Those of illegal actions are neither read nor written."""
    highest = -math.inf
    for word in range(len(legal)):
        for bit in each(legal[word]):
            highest = max(highest, logits[64 * word + bit])
    total = 0.0
    for word in range(len(legal)):
        for bit in each(legal[word]):
            action = 64 * word + bit
            probabilities[action] = math.exp((logits[action] - highest) / temperature)
            total += probabilities[action]
    for word in range(len(legal)):
        for bit in each(legal[word]):
            probabilities[64 * word + bit] /= total


@kernel(inline=True)
def uniform(stream: Stream) -> float:
    """A number between 0 and 1, and never either."""
    return (below(stream, _ODDS) + 0.5) / _ODDS


@kernel
def sample(probabilities: Array, stream: Stream) -> int:
    """An index, drawn by these probabilities. The last possible one takes what their rounding leaves."""
    left = uniform(stream)
    chosen = 0
    for index in range(len(probabilities)):
        if probabilities[index] > 0:
            chosen = index
            left -= probabilities[index]
            if left <= 0:
                break
    return chosen
