"""The kernels behind `jax_env`. They depend on nothing but the tables and the keys that JAX hands over."""

from typing import Any

import numpy as np

from paleogym.core.bits import allows, count_legal, write_mask
from paleogym.core.chance import branch
from paleogym.core.contract import MAX_SEATS, PLAYING, TERMINATED, TRUNCATED, Config
from paleogym.core.engine import Slot, observe_encoded, open_game, play, redraw, return_of
from paleogym.core.rows import MOST_DEALS
from paleogym.jit.intrinsics import clear, prefetch
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Struct, extended, typed
from paleogym.util.errors import BrokenRules

# What an order asks for.
STEP, DEAL, SHOW = range(3)


class Table(Struct):
    """One game, which JAX carries as words. It holds no dice: each step takes them from its key."""

    stamp: int = typed(np.int32)  # tells the env's own tables from any other words
    paid: Array = typed(np.float32, MAX_SEATS)  # each seat's rewards so far
    steps: int = typed(np.int32)
    seat: int = typed(np.int32)  # to move or, once the game is over, the last that moved
    slot: Slot  # added by `table_dtype`


class Order(Struct):
    key: np.uint64 = typed(np.uint64)
    kind: int = typed(np.int32)
    argument: int = typed(np.int32)  # the action of a step, or the seat of an observation


def table_dtype(slot: np.dtype[Any]) -> np.dtype[Any]:
    return extended(Table, slot=typed(slot))


@kernel
def check_stamp(table: Table, stamp: int) -> None:
    """The rules index with what a table holds, so it must be one that they made."""
    if table.stamp != stamp:
        raise ValueError("a game in the state was not made by this env: was it zeroed, or indexed out of range?")


@kernel
def _deal(table: Table, config: Config, key: np.uint64) -> None:
    """Start the first of the key's games that has a decision in it."""
    clear(table.paid)
    table.steps = 0
    for attempt in range(MOST_DEALS):
        open_game(table.slot, config, branch(key, attempt))
        play(table.slot, config, -1)
        if table.slot.status == PLAYING:
            return


@kernel(inline=True)
def _pay(table: Table, config: Config, rewards: Array) -> None:
    for seat in range(config.players):
        earned = np.float32(return_of(table.slot, config, seat))
        rewards[seat] = earned - table.paid[seat]
        table.paid[seat] = earned


@kernel
def _forfeit(table: Table, config: Config, returns: Array, rewards: Array) -> None:
    """End the game with these returns. A seat whose return is NaN keeps what it has."""
    if count_legal(table.slot.legal) == 0:
        raise BrokenRules("a game that is not over has no legal action: paleogym.testing.check_game finds the cause")
    _pay(table, config, rewards)
    for seat in range(config.players):
        if not np.isnan(returns[seat]):
            rewards[seat] += returns[seat] - table.paid[seat]
    table.slot.status = TERMINATED


@kernel(inline=True)
def _step(table: Table, config: Config, order: Order, actions: int, forfeits: Array, rewards: Array) -> None:
    slot = table.slot
    table.steps += 1
    if not (0 <= order.argument < actions and allows(slot.legal, order.argument)):
        _forfeit(table, config, forfeits[table.seat], rewards)
        return
    slot.dice.state = branch(order.key, -1)
    play(slot, config, order.argument)
    if config.rewards_score or slot.status != PLAYING:
        _pay(table, config, rewards)


@kernel
def advance_tables(
    configs: Array,
    stamp: int,
    runs: Array,
    scale: Array,
    scratch: Array,
    forfeits: Array,
    auto_reset: bool,
    tables: Array,
    orders: Array,
    rewards: Array,
    observation: Array,
    mask: Array,
    player: Array,
    terminated: Array,
    truncated: Array,
    steps: Array,
) -> None:
    """Carry out an order on each table, and write all that a state shows."""
    config = configs[0]
    clear(rewards)
    for row in range(len(tables)):
        table = tables[row]
        order = orders[row]
        slot = table.slot
        prefetch(tables[min(row + 2, len(tables) - 1)])
        check_stamp(table, stamp)
        if order.kind == DEAL:
            _deal(table, config, order.key)
        elif order.kind == STEP and slot.status == PLAYING:
            _step(table, config, order, mask.shape[1], forfeits, rewards[row])
        terminated[row] = slot.status == TERMINATED
        truncated[row] = slot.status == TRUNCATED
        if auto_reset and order.kind == STEP and slot.status != PLAYING:
            _deal(table, config, order.key)
        slot.dice.state = 0
        if slot.status == PLAYING:
            table.seat = slot.player
            write_mask(slot.legal, mask[row])
        else:
            mask[row] = True  # as in Pgx, so that a softmax over it has no NaN
        observe_encoded(slot, config, table.seat, runs, scale, scratch, observation[row])
        player[row] = table.seat
        steps[row] = table.steps


@kernel
def observe_tables(
    configs: Array, stamp: int, runs: Array, scale: Array, scratch: Array, tables: Array, orders: Array, out: Array
) -> None:
    for row in range(len(tables)):
        check_stamp(tables[row], stamp)
        observe_encoded(tables[row].slot, configs[0], orders[row].argument, runs, scale, scratch, out[row])


@kernel
def resample_tables(configs: Array, stamp: int, tables: Array, orders: Array) -> None:
    for row in range(len(tables)):
        check_stamp(tables[row], stamp)
        slot = tables[row].slot
        if slot.status == PLAYING and slot.player >= 0:
            redraw(slot, configs[0], slot.player, orders[row].key)
            slot.dice.state = 0
