"""Who sits where, and with which dice. All of it follows from the seed and a game's number."""

import hashlib
from dataclasses import dataclass
from math import gcd

import numpy as np

from paleogym.core.chance import branches
from paleogym.jit.structs import Array

# Branches of the seed. A batch uses those from 0 up, so an arena shares no game with one.
_DICE, _RINGS, _TABLES, _AGENTS = -101, -102, -103, -104


@dataclass(frozen=True)
class Seating:
    """A deal is one table. It is played once for each seat, moving everyone on by one.

    The entrants stand in a ring, and each deal takes the next `players` of them. Once all have sat
    equally often, the ring is shuffled. The first deal has them in the order given.

    Each game has dice of its own, unless `shared_dice` gives the games of a deal the same ones. That is only for unlike
    agents without a memory.
    """

    entrants: int
    players: int
    seed: int
    shared_dice: bool = False

    @property
    def fewest_games(self) -> int:
        """The games that it takes for every entrant to play."""
        return (self.entrants - 1) // self.players * self.players + 1

    def tables(self, games: range) -> Array:
        """For each game, the entrant in each seat."""
        deals, turns = np.divmod(np.arange(games.start, games.stop), self.players)
        tables = self._tables_of(np.arange(deals[0], deals[-1] + 1))
        return tables[(deals - deals[0])[:, None], (np.arange(self.players) - turns[:, None]) % self.players]

    def game_seeds(self, games: range) -> Array:
        """For each game, the seed that `Game.new` would start it from."""
        numbers = np.arange(games.start, games.stop)
        if self.shared_dice:
            numbers //= self.players
        return branches(branches(self.seed, _DICE), numbers)

    def agent_keys(self, games: range, entrant: int) -> Array:
        """For each game, a key for one entrant's own randomness."""
        return branches(branches(branches(self.seed, _AGENTS), entrant), np.arange(games.start, games.stop))

    def bot_keys(self, games: range, entrant: int) -> Array:
        """The same for a bot, which can read its keys. `branch` can be run backwards to the seed, but a hash cannot."""
        hashed = int.from_bytes(hashlib.sha256(self.seed.to_bytes(8)).digest()[:8])
        return branches(branches(hashed, entrant), np.arange(games.start, games.stop))

    def _tables_of(self, deals: Array) -> Array:
        laps, places = np.divmod(deals, self.entrants // gcd(self.entrants, self.players))
        rings = self._shuffles(_RINGS, np.arange(laps[0], laps[-1] + 1), self.entrants)
        # Shuffling each table too varies who plays after whom.
        picks = places[:, None] * self.players + self._shuffles(_TABLES, deals, self.players)
        return rings[(laps - laps[0])[:, None], picks % self.entrants]

    def _shuffles(self, purpose: int, numbers: Array, size: int) -> Array:
        """An order of `size` things for each number; number 0 leaves them as they are."""
        keys = branches(branches(self.seed, purpose), numbers)
        draws = branches(np.repeat(keys, size), np.tile(np.arange(size), len(numbers)))
        orders = draws.reshape(-1, size).argsort(axis=1)
        orders[numbers == 0] = np.arange(size)
        return orders
