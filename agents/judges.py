"""What an agent gives playouts: a network that judges positions, with which they measure luck and stop early."""

from typing import Any, NamedTuple

from paleogym.jit.kernels import Hook

# (params, slot, config, mover, chances) writes each seat's chance of winning, at a decision or at the game's end.
# `mover` is the last seat to have moved.
judge = Hook("judge", 0)
# (params) drops what it has kept from earlier positions, so that no playout depends on the one before it.
forget = Hook("forget", 0)


class Judge(NamedTuple):
    params: Any  # for which both hooks are implemented
    move_cost: float  # roughly the microseconds of one of the agent's moves, with its share of the judging
    measures_luck: bool  # which pays only if judging a position costs far less than a move
