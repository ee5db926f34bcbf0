"""Plays all games in step, so that a network sees the afterstates of many at once."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch

from paleogym.agents.value.afterstates import Objective, Worth
from paleogym.agents.value.layout import most_seats
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.core.lookahead import count_entries
from paleogym.jit.structs import Array
from paleogym.training.logs import ActionKinds
from paleogym.training.td.games import Games
from paleogym.training.td.moves import Behaviour, Listing, Room, Window, list_rows, move_rows
from paleogym.training.td.pool import Pool
from paleogym.training.td.returns import step_dtype, write_returns
from paleogym.util.threads import share_rows

# (observations, how many of them are from each table, outputs) writes the outputs.
Evaluate = Callable[[Array, Array, Array], None]
# (time, key, policies) is called before each move of the games. It may write a teacher's policies.
Watch = Callable[[int, int, Array], None]
SPARE_ROOM = 1.25


class Played(NamedTuple):
    window: Window  # which the next one overwrites
    endings: Array  # as in a `Room`, and so is the next
    choices: Array


class SelfPlay:
    def __init__(
        self, tables: Sequence[Game], games: Games, pool: Pool | None, window: int, threads: int, device: torch.device
    ) -> None:
        self.game = game = tables[0]
        self.games = games
        self._pool = pool
        self.kinds = ActionKinds(game)
        self._size = len(games.slots)
        self._threads = min(threads, self._size)
        self._pins = device.type == "cuda"
        self._first_rows = np.searchsorted(games.tables, np.arange(len(tables) + 1))
        self._listing = self._new_listing(np.zeros(self._size + 1, np.int64))
        self.window = Window(
            steps=np.zeros((self._size, window), step_dtype(most_seats(game))),
            observations=self._new_observations(self._size, window, 2),
        )

    def _new_observations(self, *shape: int) -> Array:
        return torch.zeros(*shape, len(self.game.observation_names), dtype=torch.uint8, pin_memory=self._pins).numpy()

    def _new_listing(self, starts: Array) -> Listing:
        rows = int(SPARE_ROOM * starts[-1])
        outputs = torch.zeros(rows, 2 * most_seats(self.game), dtype=torch.float32, pin_memory=self._pins).numpy()
        return Listing(starts, np.zeros(rows, Worth.dtype), self._new_observations(rows), outputs)

    def _new_room(self) -> Room:
        return Room(
            slots=np.zeros(2, self.game.internal.slot_dtype),
            probabilities=np.zeros(self.game.num_actions),
            kinds=self.kinds.bits,
            choices=self.kinds.new_counts(),
            endings=np.zeros(2),
        )

    def _share(self, rooms: Sequence[Room], work: Callable[..., None], *arguments: object) -> None:
        def run(part: slice) -> None:
            ends = (self._size * thread // self._threads for thread in (part.start, part.stop))
            work(*arguments, rooms[part.start], *ends)

        share_rows(run, self._threads, self._threads)

    def play(self, evaluate: Evaluate, objective: Objective, behaviour: Behaviour, watch: Watch, key: int) -> Played:
        """One window."""
        games = self.games
        window = self.window
        rooms = [self._new_room() for _ in range(self._threads)]
        taught = np.zeros((self._size, self.game.num_actions))
        if self._pool is not None:  # in new games, an opponent may be first
            no_steps = np.zeros(self._size, window.steps.dtype)
            no_steps["ends"] = True
            self._pool.take_turns(objective, behaviour, games, branches(key, -1)[0], no_steps, rooms)
        for time, step_key in enumerate(branches(key, np.arange(window.steps.shape[1]))):
            starts = self._listing.starts
            count_entries(games.slots, starts)
            if starts[-1] > len(self._listing.worths):
                self._listing = self._new_listing(starts)
            listing = self._listing
            self._share(rooms, list_rows, objective, games, step_key, listing)
            counts = np.diff(starts[self._first_rows])
            evaluate(listing.observations[: starts[-1]], counts, listing.outputs[: starts[-1]])
            watch(time, int(step_key), taught)
            self._share(rooms, move_rows, objective, behaviour, games, step_key, listing, taught, window, time)
            if self._pool is not None:
                self._pool.take_turns(objective, behaviour, games, step_key, window.steps[:, time], rooms)
        share_rows(lambda part: write_returns(window.steps[part], behaviour.trace), self._size, self._threads)
        return Played(window, np.sum([room.endings for room in rooms], 0), np.sum([room.choices for room in rooms], 0))
