"""What one move makes likelier than another in the near future, among the things that a game's statistics count."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from paleogym.agents.compiled import CompiledAgent, choose
from paleogym.core import contract
from paleogym.core.bits import count_legal, nth_legal
from paleogym.core.chance import Stream, below, branch
from paleogym.core.contract import PLAYING, Config
from paleogym.core.engine import NOBODY, Slot, advance, redraw
from paleogym.core.state import State
from paleogym.jit.intrinsics import copy_into, scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array

ROUNDS = 2  # the present one and the next
_CLEAR = 3.5  # standard errors: a hundred things each get a chance to look different
_LEAST_CHANGE = 0.2
_STREAM = Stream.dtype


class Prospect(NamedTuple):
    """How likely something is after a move, and after another.

    Attributes:
        group: The thing's heading in `Statistics.groups`.
        name: Its name there.
        rivals: Whether it is counted for any rival, and not for the mover.
        rounds: Within how many rounds, the present one included.
        chance: The share of the playouts of the first move in which it happened.
        otherwise: The same for the second move.
    """

    group: str
    name: str
    rivals: bool
    rounds: int
    chance: float
    otherwise: float

    @property
    def helps(self) -> bool:
        """Whether it speaks for the first of the two moves, if the thing is worth having."""
        return (self.chance > self.otherwise) != self.rivals


@kernel
def _play_event(slot: Slot, config: Config, action: int) -> int:
    """Play the action or, if it is negative, one outcome of chance. Return the number of either."""
    number = action
    if action < 0:
        number = below(slot.dice, contract.chance_count(slot.position, config))
        contract.apply_chance(slot.position, config, number)
    advance(slot, config, action, False, False)
    return number


@kernel
def _count_rounds(params: Any, slots: Array, configs: Array, action: int, worlds: Array, counts: Array) -> None:
    """Play on from the first of three slots. `counts` is (world, round, seat, thing)."""
    start = slots[0]
    slot = slots[1]
    before = slots[2]
    config = configs[0]
    stream = scratch(_STREAM)
    first = contract.round_of(start.position, config)
    for row in range(len(worlds)):
        copy_into(slot, start)
        redraw(slot, config, start.player, worlds[row])
        stream.state = branch(worlds[row], -1)
        move = action
        rounds_gone = 0
        while rounds_gone < ROUNDS:
            copy_into(before, slot)
            number = _play_event(slot, config, move)
            contract.count(before.position, slot.position, config, before.player, number, counts[row, rounds_gone])
            if slot.status != PLAYING:
                break
            rounds_gone = max(contract.round_of(slot.position, config) - first, 0)
            if slot.player == NOBODY:
                move = -1
            elif count_legal(slot.legal) == 1:
                move = nth_legal(slot.legal, 0)
            else:
                move = choose(params, slot, config, stream)


def happenings(agent: CompiledAgent, state: State, action: int, worlds: Array) -> Array:
    """(world, rounds, mover or rivals, thing): whether it has happened by the end of so many rounds.

    The agent plays on in every seat, and what the mover cannot know is drawn afresh. The game must have statistics.
    """
    game = state.game
    rules = game.internal.rules
    statistics = rules.statistics()
    assert statistics is not None
    contract.count.implement(game.internal.configs[0], statistics.counter)
    contract.round_of.implement(game.internal.configs[0], statistics.round)
    things = sum(map(len, statistics.groups.values()))
    counts = np.zeros((len(worlds), ROUNDS, game.num_players, things), np.int32)
    slots = np.tile(state.internal.slots.view(np.uint8), 3).view(game.internal.slot_dtype)
    _count_rounds(agent.params, slots, game.internal.configs, action, worlds, counts)
    happened = counts.cumsum(axis=1) > 0
    is_own = np.isin(np.arange(game.num_players), rules.side(state.player))
    return np.stack([happened[:, :, is_own].any(axis=2), happened[:, :, ~is_own].any(axis=2)], axis=2)


def prospects(groups: Mapping[str, Sequence[str]], first: Array, second: Array) -> tuple[Prospect, ...]:
    """The clear differences between two moves' `happenings` in the same worlds, the largest first."""
    things = [(group, name) for group, names in groups.items() for name in names]
    differences = first.astype(float) - second
    sizes = np.abs(differences.mean(axis=0))
    errors = differences.std(axis=0, ddof=1) / np.sqrt(len(differences))
    found = []
    for rounds_gone, rivals, thing in np.argwhere(sizes >= np.maximum(_CLEAR * errors, _LEAST_CHANGE)).tolist():
        chances = (float(each[:, rounds_gone, rivals, thing].mean()) for each in (first, second))
        found.append(Prospect(*things[thing], bool(rivals), rounds_gone + 1, *chances))
    return tuple(sorted(found, key=lambda each: -abs(each.chance - each.otherwise)))
