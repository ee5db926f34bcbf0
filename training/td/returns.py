"""A window's decisions, and the returns that their afterstates learn."""

from typing import Any

import numpy as np

from paleogym.agents.value.afterstates import Worth
from paleogym.core.contract import MAX_SEATS
from paleogym.core.rollout import lambda_return
from paleogym.jit.intrinsics import scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Struct, extended, typed

VALUES, CHANCES = range(2)


class Step(Struct):
    """One decision. `step_dtype` adds the arrays. All but the first are by VALUES or CHANCES, and then by seat."""

    choice: int = typed(np.int32)  # the likeliest action of the policy that is learnt
    taught: Array = typed(np.float32, 2)  # a teacher's probabilities of the action that was played, and of its sibling
    sibling_known: float = typed(np.float32)  # the mover's `known` after that other action
    mover: int = typed(np.int8)
    players: int = typed(np.int8)
    is_sample: bool = typed(np.int8)  # whether its afterstate is learnt from
    has_sibling: bool = typed(np.int8)  # whether the afterstate of another action is kept, to compare it with
    is_second_draw: bool = typed(np.int8)  # whether that action might just as well have been played
    ends: bool = typed(np.int8)
    known: Array  # the values that the network's gains are added to, from the mover on
    expected: Array  # over the afterstates, by the policy that is learnt
    regret: Array  # what the action that was played cost against that
    result: Array  # of the game, if it ends
    returns: Array  # from the mover on


class Future(Struct):
    """What one seat's last afterstate counts on."""

    worth: Array = typed(np.float32, 2, MAX_SEATS)


FUTURE = Future.dtype


def step_dtype(seats: int) -> np.dtype[Any]:
    by_kind = typed(np.float32, 2, seats)
    return extended(
        Step, known=typed(np.float32, seats), expected=by_kind, regret=by_kind, result=by_kind, returns=by_kind
    )


@kernel(inline=True)
def add_by_seat(totals: Array, factor: float, worth: Worth, mover: int, players: int) -> None:
    """Add a multiple of a worth to an array of a `Step`."""
    for place in range(players):
        seat = mover + place if mover + place < players else mover + place - players
        totals[VALUES, seat] += factor * worth.values[place]
        totals[CHANCES, seat] += factor * worth.chances[place]


@kernel
def _write_own_returns(steps: Array, own: int, trace: float) -> None:
    """Lambda returns along one seat's afterstates. No regret is passed back, so exploring costs the values nothing."""
    future = scratch(FUTURE).worth
    has_future = False
    for index in range(len(steps) - 1, -1, -1):
        step = steps[index]
        is_own = step.mover == own
        has_future |= step.ends != 0
        if is_own and not has_future:  # the seat's last decision in the window
            step.is_sample = False
        for kind in range(2):
            for seat in range(step.players):
                if step.ends:
                    future[kind, seat] = step.result[kind, seat]
                if has_future:
                    if is_own:
                        step.returns[kind, (seat - own) % step.players] = future[kind, seat]
                    future[kind, seat] += step.regret[kind, seat]
                if is_own:
                    later = future[kind, seat] if has_future else step.expected[kind, seat]
                    future[kind, seat] = lambda_return(step.expected[kind, seat], later, trace)
        has_future |= is_own


@kernel
def write_returns(steps: Array, trace: float) -> None:
    """For steps by game and then by time."""
    for row in range(len(steps)):
        for seat in range(steps[row, 0].players):
            _write_own_returns(steps[row], seat, trace)
