"""Turning an arena's games into a record file, or into the counts of a report."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from paleogym.agents.compiled import CompiledAgent, choose
from paleogym.benchmarks.report.census import Census, CensusTaker
from paleogym.benchmarks.tournament.starts import put_starts
from paleogym.core import contract
from paleogym.core.batch import Batch
from paleogym.core.bits import count_legal, nth_legal
from paleogym.core.chance import below
from paleogym.core.contract import PLAYING
from paleogym.core.engine import NOBODY, advance, open_one, play
from paleogym.core.game import Game
from paleogym.core.records import KINDS, Event, Record, event
from paleogym.core.state import State
from paleogym.jit.intrinsics import copy_into
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Named
from paleogym.record_files import record_line
from paleogym.util.files import atomic_write
from paleogym.util.notices import say_once

_DECISION, _FORCED, _CHANCE = (KINDS.index(kind) for kind in ("decision", "forced", "chance"))


@kernel
def _take_noted_turns(
    params: Any, slots: Array, configs: Array, streams: Array, seats: Array, actions: Array, counts: Array
) -> int:
    moves = 0
    for row in range(len(slots)):
        slot = slots[row]
        while slot.player != NOBODY and seats[row] >> slot.player & 1 and counts[row] < actions.shape[1]:
            action = choose(params, slot, configs[0], streams[row])
            play(slot, configs[0], action)
            actions[row, counts[row]] = action
            counts[row] += 1
            moves += 1
    return moves


class Decisions:
    """The actions played so far in each row of a batch."""

    def __init__(self, rows: int) -> None:
        self._actions = np.zeros((rows, 256), np.int32)
        self._counts = np.zeros(rows, np.int64)

    def of(self, row: int) -> Array:
        return self._actions[row, : self._counts[row]]

    def add(self, where: Array, actions: Array) -> None:
        self._make_room()
        self._actions[where, self._counts[where]] = actions[where]
        self._counts[where] += 1

    def take_turns(self, agent: CompiledAgent, batch: Batch, seats: Array) -> int:
        """`agent.take_turns`, with the moves noted. A row that runs out of room goes on in the next call."""
        self._make_room()
        streams, configs = agent.streams_for(batch.size), batch.game.internal.configs
        return _take_noted_turns(
            agent.params, batch.internal.slots, configs, streams, seats, self._actions, self._counts
        )

    def _make_room(self) -> None:
        if self._counts.max() == self._actions.shape[1]:
            self._actions = np.hstack([self._actions, np.zeros_like(self._actions)])


@kernel
def _replay(slots: Array, configs: Array, actions: Array, log: Array, before: Array) -> int:
    """Play an opened game by its decisions, one event at a time; return how many, or -1 if they do not fit.

    `log` gets each event's kind, seat and number, and `before` the slot before each event and after the last.
    """
    slot, config = slots[0], configs[0]
    advance(slot, config, -1, False, False)
    decided = 0
    for index in range(len(log)):
        copy_into(before[index], slot)
        if slot.status != PLAYING:
            return index
        seat, action = slot.player, -1
        if seat == NOBODY:
            kind, number = _CHANCE, below(slot.dice, contract.chance_count(slot.position, config))
            contract.apply_chance(slot.position, config, number)
        else:
            kind = _FORCED if count_legal(slot.legal) == 1 else _DECISION
            number = action = nth_legal(slot.legal, 0) if kind == _FORCED else actions[decided]
            decided += kind == _DECISION
        log[index, 0], log[index, 1], log[index, 2] = kind, seat, number
        advance(slot, config, action, False, False)
    return -1


class Recorder:
    """Makes the record that `State` would have kept of a game, in a fraction of the time. It serves one thread."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._make_room(1024)
        self._moves = cache(lambda kind, seat, action: event(KINDS[kind], seat, game.internal.action_names[action]))

    def lines(
        self, seeds: Array, starts: Sequence[State] | None, names: Sequence[tuple[str, ...]], decisions: Sequence[Array]
    ) -> bytes:
        """A line for each row's game."""
        lines = []
        for row, seed in enumerate(seeds):
            start = None if starts is None else starts[row]
            events = self._events(seed, start, decisions[row])
            origin = None if start is None else start.to_dict()
            lines.append(record_line(Record(self._game, origin, events, names[row])))
        return b"".join(lines)

    def _make_room(self, events: int) -> None:
        self._log = np.zeros((events, 3), np.int64)
        self._before = np.zeros(events, self._game.internal.slot_dtype)
        # Views that see each game's copies; making one costs more than naming an outcome.
        self._position = cache(lambda index: Named(self._before[index]["position"]))

    def census(self, seeds: Array, starts: Sequence[State] | None, decisions: Sequence[Array]) -> Census:
        """What the report counts in each row's game."""
        taker = CensusTaker(self._game, len(seeds))
        for row, seed in enumerate(seeds):
            count = self._replay(seed, None if starts is None else starts[row], decisions[row])
            taker.add(row, self._log[:count], self._before)
        return taker.census

    def _replay(self, seed: np.uint64, start: State | None, actions: Array) -> int:
        game = self._game
        slots = np.zeros(1, game.internal.slot_dtype)
        if start is None:
            open_one(slots, game.internal.configs, seed)
        else:
            put_starts(slots, [start], np.array([seed]))
        count = _replay(slots, game.internal.configs, actions, self._log, self._before)
        if count < 0:
            self._make_room(2 * len(self._log))
            return self._replay(seed, start, actions)
        return count

    def _events(self, seed: np.uint64, start: State | None, actions: Array) -> tuple[Event, ...]:
        game, count = self._game, self._replay(seed, start, actions)
        return tuple(
            event("chance", None, game.internal.rules.chance_name(self._position(index), number))
            if kind == _CHANCE
            else self._moves(kind, seat, number)
            for index, (kind, seat, number) in enumerate(self._log[:count].tolist())
        )


class RecordFile:
    """Takes games as they finish, so that a killed run keeps them. An older file lasts until the first one."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: BinaryIO | None = None
        self._parts: list[tuple[int, int, int]] = []  # first game, offset and length
        self._size = 0
        self._failure: OSError | None = None

    def add(self, first_game: int, lines: bytes) -> None:
        """After a failure, as on a full disk, the file keeps the whole games that it has, and takes no more."""
        if self._failure is not None:
            return
        try:
            if self._file is None:
                self._file = self._path.open("wb")
            self._file.write(lines)
            self._file.flush()
        except OSError as error:
            self._failure = error
            say_once(f"playing on without a record, since {self._path} cannot be written: {error.strerror}")
            if self._file is not None:
                self.close()
                os.truncate(self._path, self._size)
        else:
            self._parts.append((first_game, self._size, len(lines)))
            self._size += len(lines)

    def close(self) -> None:
        if self._file is not None:
            with suppress(OSError):  # only after a failed write, which is known
                self._file.close()

    def finish(self) -> None:
        """Put the games of the closed file in order, so that it is the same for any number of workers."""
        if self._failure is not None:
            raise self._failure
        in_order = sorted(self._parts)
        if in_order != self._parts:
            with atomic_write(self._path) as target, self._path.open("rb") as source:
                for _, offset, length in in_order:
                    source.seek(offset)
                    target.write(source.read(length))
