"""What an agent gives a search: priors and values, and a rollout if it has one."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from paleogym.agents.softmax import softmax
from paleogym.core.chance import Stream
from paleogym.core.contract import Config
from paleogym.core.engine import Slot
from paleogym.jit.intrinsics import clear
from paleogym.jit.kernels import Hook, kernel
from paleogym.jit.structs import Array

# The search calls these, and a `Guide` answers them.
priors = Hook("priors", 0)
leaf_values = Hook("leaf_values", 0)
play_on = Hook("play_on", 0)
stage = Hook("stage", 0)


@kernel(inline=True)
def no_opinion(params: Any, slot: Slot, config: Config, out: Array) -> None:
    clear(out)


@kernel(inline=True)
def _one_stage(params: Any, slot: Slot, config: Config) -> int:
    return 0


@kernel(inline=True)
def _no_move(params: Any, slot: Slot, config: Config, stream: Stream) -> int:
    return -1


@kernel(inline=True)
def return_of(chance: float, config: Config) -> float:
    """A seat's expected return, with reward="win", from its chance of winning."""
    return chance - (1 - chance) / max(config.players - 1, 1)


@kernel(inline=True)
def returns_from_logits(values: Array, config: Config) -> None:
    softmax(values, values)
    for seat in range(config.players):
        values[seat] = return_of(values[seat], config)


class SearchSettings(NamedTuple):
    """The numbers of a `Guide`, for kernels."""

    rollout_depth: int  # 0 without a rollout
    lookahead: int
    expand_after: int
    stops_early: bool
    prior_weight: float


class Guide(NamedTuple):
    """Each kernel takes `(params, slot, config)` first. The defaults suit a network that needs no rollout.

    Attributes:
        priors: `(logits)` writes a logit for each legal action.
        values: `(values)` writes each seat's expected return at a leaf, with reward="win".
        rollout: `(stream)` returns a move. With it, a simulation plays on from a leaf of the tree before it is valued.
        rollout_depth: The rollout stops once the simulation has made so many decisions, those in the tree included.
        stage: `()` returns a number, such as the round.
        lookahead: A simulation ends once the stage has changed so often.
        expand_after: The visits that a leaf gets before it is expanded.
        stops_early: Whether hopeless actions are dropped at once: unsound while the tree is changing their values.
        prior_weight: The return that one logit is worth, however many simulations disagree.
    """

    priors: Callable[..., None]
    values: Callable[..., None]
    rollout: Callable[..., int] | None = None
    rollout_depth: int = sys.maxsize
    stage: Callable[..., int] = _one_stage
    lookahead: int = 1
    expand_after: int = 1
    stops_early: bool = False
    prior_weight: float = 0.02

    def connect(self, params: Any) -> SearchSettings:
        """Answer the hooks, for params of this type."""
        priors.implement(params, self.priors)
        leaf_values.implement(params, self.values)
        play_on.implement(params, self.rollout or _no_move)
        stage.implement(params, self.stage)
        depth = 0 if self.rollout is None else self.rollout_depth
        return SearchSettings(depth, self.lookahead, self.expand_after, self.stops_early, self.prior_weight)
