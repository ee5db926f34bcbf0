"""Common random numbers: the games of a deal get the same cards and dice, however differently they are played.

A position has one stream of chance, so one die more in one game shifts every later card. Here each source of chance,
such as a deck or a seat's dice, draws from a stream of its own. Every outcome keeps its probability.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from paleogym.benchmarks.tournament.shards import Play
from paleogym.core import contract
from paleogym.core.batch import Batch
from paleogym.core.chance import Stream, below, branch, branches
from paleogym.core.contract import MAX_SEATS, PLAYING, Config
from paleogym.core.engine import NOBODY, advance, open_one
from paleogym.jit.kernels import Hook, kernel
from paleogym.jit.structs import Array, Struct, nested, typed

SOURCES = 2 * MAX_SEATS

# (position, config, draws) -> the outcome at a chance node
_shared_outcome = Hook("shared_outcome", 1, returns=True)


class Draws(Struct):
    """The chance of one game."""

    key: np.uint64 = typed(np.uint64)  # of its deal
    mover: int = typed(np.int64)  # the last seat that decided, or NOBODY
    stream: Stream = nested(Stream)  # working memory
    counts: Array = typed(np.int64, SOURCES)  # the draws so far from each source


@kernel(inline=True)
def stream_at(draws: Draws, source: int, place: int) -> Stream:
    """The stream that belongs to one place in a source. No two draws of a game may share a place."""
    draws.stream.state = branch(branch(draws.key, source), place)
    return draws.stream


@kernel(inline=True)
def next_stream(draws: Draws, source: int) -> Stream:
    """The stream of a source's next draw."""
    draws.counts[source] += 1
    return stream_at(draws, source, draws.counts[source])


@kernel
def by_last_mover(position: Any, config: Config, draws: Draws) -> int:
    """For a game that says nothing more: a source for the opening, and one for the chance after each seat's moves."""
    return below(next_stream(draws, draws.mover + 1), contract.chance_count(position, config))


@kernel
def _play_rows(slots: Array, configs: Array, draws: Array, actions: Array, where: Array) -> None:
    config = configs[0]
    for row in range(len(slots)):
        if not where[row]:
            continue
        slot, action = slots[row], actions[row]
        draws[row].mover = slot.player if action >= 0 else NOBODY
        while True:
            advance(slot, config, action, False, True)
            if slot.player != NOBODY or slot.status != PLAYING or contract.chance_count(slot.position, config) == 0:
                break
            contract.apply_chance(slot.position, config, _shared_outcome(slot.position, config, draws[row]))
            action = -1


def open_shared(outcome: Callable[..., int], batch: Batch, seeds: Array) -> Play:
    """Start each row's game from its seed, and give the way to play on. `outcome` is the game's kernel of chance."""
    slots, configs = batch.internal.slots, batch.game.internal.configs
    _shared_outcome.implement(configs[0], outcome)
    draws = np.zeros(batch.size, Draws.dtype)
    draws["key"] = branches(seeds, 1)
    for row, seed in enumerate(seeds):
        open_one(slots[row : row + 1], configs, seed)
    _play_rows(slots, configs, draws, np.full(batch.size, -1, np.int64), batch.internal.everywhere)
    return lambda actions, where: _play_rows(slots, configs, draws, batch.internal.legal(actions, where), where)
