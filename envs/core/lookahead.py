"""Looking ahead from the rows of a batch: copies of its games, and the afterstates of their legal actions."""

from typing import NamedTuple

import numpy as np

from paleogym.core import contract
from paleogym.core.bits import count_legal
from paleogym.core.chance import branch
from paleogym.core.contract import PLAYING, TERMINATED, TRUNCATED, Config
from paleogym.core.engine import Slot, advance, hash_of_view, redraw, return_of
from paleogym.core.rows import Lane, show
from paleogym.jit.intrinsics import clear, copy_into, each
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array


class Afterstates(NamedTuple):
    """What follows each legal action of each row of a batch, before any dice. Its M entries are in order of row and
    then of action.

    Attributes:
        row: (M,) `int64`: the row of the batch.
        action: (M,) `int64`: the action's id.
        observation: (M, bytes) `uint8`: what the seat that played the action knows afterwards.
        reward: (M, players) `float32`: what the action pays each seat, from seat 0.
        terminated: (M,) `bool`: the game has ended by its rules.
        truncated: (M,) `bool`: a limit has cut the game short. `observation` is then the one to bootstrap from.
    """

    row: Array
    action: Array
    observation: Array
    reward: Array
    terminated: Array
    truncated: Array


@kernel(inline=True)
def _start_lane(lane: Lane, seed: np.uint64) -> None:
    """A lane whose random actions and later games depend on the seed alone."""
    lane.key = branch(seed, -3)
    lane.dealt = 0
    lane.action_stream.state = branch(seed, -4)


@kernel
def take_rows(
    configs: Array,
    needs_zeros: bool,
    resample: bool,
    source: tuple[Array, Array, Array],
    rows: Array,
    seeds: Array,
    slots: Array,
    lanes: Array,
    paid: Array,
    observation: Array,
    mask: Array,
    player: Array,
) -> None:
    """Copy these rows of the source's slots, lanes and payments, and show the copies."""
    config = configs[0]
    source_slots, source_lanes, source_paid = source
    for index, row in enumerate(rows):
        slot = slots[index]
        copy_into(slot, source_slots[row])
        copy_into(lanes[index], source_lanes[row])
        lanes[index].restarted = False
        for seat in range(config.players):
            paid[index, seat] = source_paid[row, seat]
        if resample:
            _start_lane(lanes[index], seeds[index])
            if slot.status == PLAYING:
                redraw(slot, config, slot.player, seeds[index])
        show(slot, config, needs_zeros, observation[index], mask[index])
        player[index] = slot.player


@kernel
def count_entries(slots: Array, starts: Array) -> None:
    """Fill in each row's first entry, and then the number of all entries."""
    starts[0] = 0
    for row in range(len(slots)):
        starts[row + 1] = starts[row] + count_legal(slots[row].legal)


@kernel
def seeds_from_views(slots: Array, configs: Array, seen: Array, seen_words: Array, seeds: Array) -> None:
    """A seed for each game in play that depends on nothing but what its mover sees."""
    for row in range(len(slots)):
        if slots[row].status == PLAYING:
            seeds[row] = hash_of_view(slots[row], configs[0], np.uint64(0), seen, seen_words)


@kernel(inline=True)
def _write_entry(
    after: Slot, config: Config, needs_zeros: bool, mover: int, paid: Array, out: Afterstates, entry: int
) -> None:
    if needs_zeros:
        clear(out.observation[entry])
    contract.observe(after.position, config, mover, out.observation[entry])
    if after.status != PLAYING or config.rewards_score:
        out.terminated[entry] = after.status == TERMINATED
        out.truncated[entry] = after.status == TRUNCATED
        for seat in range(config.players):
            out.reward[entry, seat] = return_of(after, config, seat) - paid[seat]


@kernel
def afterstate_rows(
    configs: Array,
    needs_zeros: bool,
    first_row: int,
    slots: Array,
    paid: Array,
    seeds: Array,
    starts: Array,
    spare: Array,
    out: Afterstates,
) -> None:
    """Write the entries of some rows of a batch. The rewards and endings of `out` are zero."""
    config = configs[0]
    world = spare[0]
    after = spare[1]
    for row in range(len(slots)):
        if slots[row].status != PLAYING:
            continue
        copy_into(world, slots[row])
        redraw(world, config, world.player, seeds[row])
        entry = starts[row]
        for word in range(len(world.legal)):
            for bit in each(world.legal[word]):
                action = 64 * word + bit
                copy_into(after, world)
                advance(after, config, action, False, True)
                out.row[entry] = first_row + row
                out.action[entry] = action
                _write_entry(after, config, needs_zeros, world.player, paid[row], out, entry)
                entry += 1
