"""The loss of a window's afterstates."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from paleogym.agents.value.afterstates import MOST_SHARPNESS
from paleogym.agents.value.player import POLICY_TEMPERATURE
from paleogym.jit.structs import Array
from paleogym.training.td.moves import PLAYED, SIBLING, Window
from paleogym.training.td.returns import CHANCES, VALUES
from paleogym.training.td.settings import Settings

MOST_ERROR = 0.5  # a larger one pulls no harder, as in Huber's loss
RIVALS_WEIGHT = 0.3  # of each rival's value, against the mover's own
CHANCES_WEIGHT = 0.15
ABSENT = -1e4  # the logit of a seat that the table lacks


class Minibatch(NamedTuple):
    """The decisions that have a sibling come first. Seats begin with the mover."""

    observations: Tensor  # each decision's afterstate, and then the siblings
    tables: Tensor  # of those
    is_seated: Tensor
    known: Tensor
    returns: Tensor
    siblings_known: Tensor  # from here on, only for the decisions that have a sibling
    is_second_draw: Tensor
    taught: Tensor  # times the teacher's weight


class Samples:
    """A window on a device.

    Attributes:
        rows: The decisions that can be learnt from, as places in the flattened window.
    """

    def __init__(self, window: Window, tables: Array, teacher_weight: float, device: torch.device) -> None:
        """`tables` has each game's."""
        steps = window.steps.ravel()
        self.rows = np.flatnonzero(steps["is_sample"])
        self._device = device
        self._has_sibling = steps["has_sibling"] != 0
        self._observations = self._sent(window.observations).flatten(0, 2)
        self._tables = self._sent(tables.repeat(window.steps.shape[1]))
        self._known = self._sent(steps["known"])
        self._returns = self._sent(steps["returns"])
        self._taught = teacher_weight * self._sent(steps["taught"])
        self._siblings_known = self._sent(steps["sibling_known"])
        self._is_second_draw = self._sent(steps["is_second_draw"])
        self._is_seated = torch.arange(self._known.shape[1], device=device) < self._sent(steps["players"])[:, None]

    def _sent(self, array: Array) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self._device, non_blocking=True)

    def minibatch(self, rows: Array) -> Minibatch:
        paired = rows[self._has_sibling[rows]]
        order = np.concatenate([paired, rows[~self._has_sibling[rows]]])
        places = self._sent(np.concatenate([2 * order + PLAYED, 2 * paired + SIBLING]))
        steps = places // 2
        played = steps[: len(order)]
        with_sibling = played[: len(paired)]
        return Minibatch(
            observations=self._observations.index_select(0, places),
            tables=self._tables[steps],
            is_seated=self._is_seated[played],
            known=self._known[played],
            returns=self._returns[played],
            siblings_known=self._siblings_known[with_sibling],
            is_second_draw=self._is_second_draw[with_sibling],
            taught=self._taught[with_sibling],
        )


def loss_of(outputs: Tensor, minibatch: Minibatch, settings: Settings) -> tuple[Tensor, Tensor]:
    """The sum over the decisions, and how far each mover's value was above its return."""
    played, siblings = outputs.split([len(minibatch.known), len(minibatch.taught)])
    gains, edges = played.chunk(2, dim=1)
    values = minibatch.known + gains
    returns = minibatch.returns[:, VALUES]
    most_error = max(MOST_ERROR, settings.win_weight)  # so that a rare win counts in full
    losses = functional.huber_loss(values, returns, reduction="none", delta=most_error) * minibatch.is_seated
    value_loss = losses[:, 0].sum() + RIVALS_WEIGHT * losses[:, 1:].sum()

    sharpness = edges[:, :1].clamp(max=MOST_SHARPNESS).exp()
    logits = sharpness * values.detach() + functional.pad(edges[:, 1:], (1, 0))
    log_chances = logits.where(minibatch.is_seated, ABSENT).log_softmax(dim=1)
    chances_loss = -(minibatch.returns[:, CHANCES] * log_chances).sum()

    # A move is chosen by the differences between afterstates, which are small beside the errors that they share.
    # Only a draw decided which of two siblings was played, so shared errors average out of this term.
    errors = values.detach()[:, 0] - returns[:, 0]
    surprises = errors[: len(siblings)].clamp(-most_error, most_error) * minibatch.is_second_draw
    gaps = values[: len(siblings), 0] - (minibatch.siblings_known + siblings[:, 0])
    sibling_loss = settings.sibling_weight * (surprises * gaps).sum()

    # The cross-entropy of the teacher's choice between the two. Unlike a return, it holds no luck.
    log_choices = functional.logsigmoid(torch.stack([gaps, -gaps], dim=1) / POLICY_TEMPERATURE)
    teacher_loss = -POLICY_TEMPERATURE * (minibatch.taught * log_choices).sum()
    return value_loss + CHANCES_WEIGHT * chances_loss + sibling_loss + teacher_loss, errors
