"""Playouts that also measure their luck, as backgammon's rollouts do.

The luck of a roll is a network's value after it, less the mean value after the rolls that could have come instead. It
averages 0 however poor the network is, so taking it from a playout's result removes noise and adds no bias.
"""

from typing import Any

import numpy as np

from paleogym.agents.compiled import choose
from paleogym.agents.judges import forget, judge
from paleogym.core import contract
from paleogym.core.chance import Stream, branch
from paleogym.core.contract import MAX_SEATS, PLAYING, Config
from paleogym.core.engine import NOBODY, Slot, advance
from paleogym.jit.intrinsics import clear, copy_into, scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Struct, typed

_KIND_BITS = 6
_TURN = 1 << 32  # a draw is a point on a circle of this length, on which each outcome has an equal arc
_MOST_TRIED = 9  # with so many outcomes or fewer, each is tried ...
_SAMPLED = 6  # ... and otherwise so many, evenly spaced


class Dice(Struct):
    """A stream for each kind of chance, so that two lines of play share most rolls even if one rolls more."""

    world: np.uint64 = typed(np.uint64)
    mover: int = typed(np.int64)  # the last seat to choose. With the number of outcomes, it gives the kind.
    draws: Array = typed(np.int32, 1 << _KIND_BITS)  # so far, by kind


class Chances(Struct):
    by_seat: Array = typed(np.float64, MAX_SEATS)


CHANCES = Chances.dtype
DICE = Dice.dtype
STREAM = Stream.dtype


@kernel
def _move(slot: Slot, config: Config, action: int) -> None:
    """Play up to the next chance event or decision."""
    advance(slot, config, action, False, True)


@kernel(inline=True)
def _chance_is_next(slot: Slot) -> bool:
    return slot.player == NOBODY and slot.status == PLAYING


@kernel
def _roll(slot: Slot, config: Config, dice: Dice, shift: int) -> None:
    """Play up to the next decision, with every draw moved round its circle by `shift`."""
    while _chance_is_next(slot):
        outcomes = contract.chance_count(slot.position, config)
        kind = (dice.mover + 5 * outcomes) % len(dice.draws)
        dice.draws[kind] += 1
        draw = np.int64(branch(dice.world, dice.draws[kind] << _KIND_BITS | kind) >> np.uint64(32))
        contract.apply_chance(slot.position, config, (draw + shift) % _TURN * outcomes // _TURN)
        _move(slot, config, -1)


@kernel
def _roll_with_luck(judging: Any, slot: Slot, config: Config, dice: Dice, trial: Slot, luck: Array) -> None:
    """Like `_roll`, and add to each seat's luck. A shifted roll is as likely as the real one."""
    chances = scratch(CHANCES).by_seat
    tried = contract.chance_count(slot.position, config)
    if not 1 < tried <= _MOST_TRIED:
        tried = _SAMPLED
    trial_dice = scratch(DICE)
    for step in range(tried - 1, -1, -1):  # the real roll comes last
        copy_into(trial, slot)
        copy_into(trial_dice, dice)
        _roll(trial, config, trial_dice, step * _TURN // tried)
        judge(judging, trial, config, dice.mover, chances)
        for seat in range(config.players):
            luck[seat] -= chances[seat] / tried
    for seat in range(config.players):
        luck[seat] += chances[seat]
    copy_into(slot, trial)
    copy_into(dice, trial_dice)


@kernel
def play_out(
    params: Any,
    judging: Any,
    measures_luck: bool,
    spare: Array,
    slots: Array,
    configs: Array,
    worlds: Array,
    actions: Array,
    mover: int,
    horizon: int,
    luck: Array,
    estimates: Array,
) -> int:
    """Play each row's action, unless it is negative, and then the agent's moves. Return the number of those.

    A row stops after `horizon` of them, and `estimates` gets each seat's chance there. `mover` made the last move.
    `judging` and `measures_luck` are from a `Judge`, and `spare` has room for a slot.
    """
    config = configs[0]
    dice = scratch(DICE)
    stream = scratch(STREAM)
    total = 0
    for row in range(len(slots)):
        slot = slots[row]
        clear(dice)
        dice.world = worlds[row]
        dice.mover = mover
        stream.state = branch(worlds[row], -1)
        forget(judging)
        action = actions[row]
        for moves in range(horizon + 1):
            if moves:
                dice.mover = slot.player
                action = choose(params, slot, config, stream)
                total += 1
            _move(slot, config, action)
            if measures_luck and _chance_is_next(slot):
                _roll_with_luck(judging, slot, config, dice, spare[0], luck[row])
            else:
                _roll(slot, config, dice, 0)
            if slot.status != PLAYING:
                break
        judge(judging, slot, config, dice.mover, estimates[row])
    return total
