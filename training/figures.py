"""Figures that several methods log."""

import numpy as np
from torch import Tensor

from paleogym.core.bits import nth_legal
from paleogym.core.entities import verb_of
from paleogym.core.game import Game
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array

LEGAL, CHOSEN = range(2)


class ActionKinds:
    """A game's actions, grouped by the first word of their names.

    Attributes:
        names: The name of each kind.
        bits: (kinds, words): the actions of each kind, as a set like `Slot.legal`.
    """

    def __init__(self, game: Game) -> None:
        verbs = [verb_of(game.action_name(action)) for action in range(game.num_actions)]
        self.names = list(dict.fromkeys(verbs))
        self.bits = _as_bits(np.array(self.names)[:, None] == np.array(verbs))

    def new_counts(self) -> Array:
        """Zeros for `count_choice`."""
        return np.zeros((len(self.names), 2))

    def count(self, slots: Array, ranks: Array, weights: Array) -> Array:
        """The counts of decisions, from each one's slot, the rank of its action, and how much it counts."""
        counts = self.new_counts()
        _count_choices(self.bits, slots, ranks.astype(np.int64), weights.astype(float), counts)
        return counts

    def rates(self, counts: Array) -> dict[str, float]:
        """How often each kind was chosen, of the decisions at which it was legal."""
        rows = zip(self.names, counts.tolist(), strict=True)
        return {f"actions/{name}": row[CHOSEN] / row[LEGAL] for name, row in rows if row[LEGAL]}


def _as_bits(masks: Array) -> Array:
    packed = np.packbits(masks, axis=1, bitorder="little")
    return np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.int64)


@kernel
def count_choice(kinds: Array, legal: Array, action: int, weight: float, counts: Array) -> None:
    """Add one decision to the counts. `kinds` is `ActionKinds.bits`."""
    for kind in range(len(kinds)):
        offered = 0
        for word in range(len(legal)):
            offered |= kinds[kind, word] & legal[word]
        if offered:
            counts[kind, LEGAL] += weight
        if kinds[kind, action // 64] >> action % 64 & 1:
            counts[kind, CHOSEN] += weight


@kernel
def _count_choices(kinds: Array, slots: Array, ranks: Array, weights: Array, counts: Array) -> None:
    for row in range(len(ranks)):
        legal = slots[row].legal
        count_choice(kinds, legal, nth_legal(legal, ranks[row]), weights[row], counts)


def explained_variance(predicted: Tensor, targets: Tensor) -> float:
    """1 for perfect predictions, and 0 for ones as good as a constant. It is NaN if the targets do not vary."""
    variance = targets.var(correction=0).item()
    return 1 - (targets - predicted).var(correction=0).item() / variance if variance else float("nan")
