"""Many games, each with a learner in one seat and agents in the rest. Gymnasium and SB3 are built on it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded

from paleogym.adapters import common, rendering
from paleogym.core import rows
from paleogym.core.agent import BatchAgent
from paleogym.core.chance import branches
from paleogym.core.contract import TERMINATED, TRUNCATED
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.jit.structs import Array
from paleogym.pictures.screen import Screen
from paleogym.util import checks

_SEAT_BRANCH, _OPPONENT_BRANCH = 2, 3  # under a game's key; 0 and 1 are its dice and its random actions


class Outcome(NamedTuple):
    reward: Array
    terminated: Array
    truncated: Array
    endings: dict[int, dict[str, Any]]  # by row, for each game that has just ended: its info


class OneSeatGames:
    def __init__(
        self, game: Game, size: int, opponents: Sequence[BatchAgent], seats: Sequence[int], illegal: str
    ) -> None:
        """The learner draws one of `seats` for each game. `opponents` has an agent for each other, clockwise."""
        self.game = game
        self._choices = np.array(seats, np.int64)
        self._forfeits = common.forfeits(illegal)
        self.batch = game.batch(size, autoreset=False)
        self.seats = np.zeros(size, np.int64)
        self.over = np.ones(size, np.bool_)
        self.screen = Screen()
        self._ready = False
        self._paid = np.zeros(size)
        self._rows = np.arange(size)
        self._opponents = list(opponents)
        self._seats_held = {agent: np.zeros(size, np.int64) for agent in opponents}  # as bits

    def reset(self, seed: int | Sequence[int] | None = None, where: Array | None = None) -> None:
        """Start new games, in all rows or some. A list gives each row a seed of its own."""
        if where is None:
            where = self.batch.internal.everywhere
        else:
            self._check_ready()
        if isinstance(seed, list | tuple):
            seeds = [checks.seed(each) for each in checks.items(seed, "seed", len(where), len(where))]
            self.batch.internal.rekey(branches(np.array(seeds, np.uint64), 0), where)
        elif seed is not None:
            self.batch.internal.rekey(branches(checks.seed(seed), self._rows), where)
        self._ready = False
        self._paid[where] = 0
        self.over[where] = False
        for _ in range(rows.MOST_DEALS):
            self._deal(where)
            self._play_opponents()
            where = where & (self.batch.internal.slots["player"] < 0)
            if not where.any():
                self._ready = True
                return
        raise RuntimeError(f"{rows.MOST_DEALS} games in a row ended before the learner had a decision")

    def step(self, actions: Any) -> Outcome:
        """Play an action in each game that is not over, and the opponents' moves after it."""
        self._check_ready()
        batch, live = self.batch, ~self.over
        ids = batch.internal.ids(actions, live)
        illegal = self._illegal_rows(ids, live)
        forfeited = {}
        for row in illegal:
            state = batch.get(row)
            forfeited[row] = common.forfeit(state, [state.player], state.internal.refusal(ids[row]))[state.player]
        played = live.copy()
        played[illegal] = False

        self._ready = False  # stays so if an opponent raises, since a rival is then to move
        rows.play_rows(batch.internal.slots, self.game.internal.configs, ids, played)
        self._play_opponents()
        self._ready = True

        status = batch.internal.slots["status"]
        terminated, truncated = played & (status == TERMINATED), played & (status == TRUNCATED)
        terminated[illegal] = True
        ended = (terminated | truncated).nonzero()[0].tolist()
        endings: dict[int, dict[str, Any]] = {row: {"scores": np.array(batch.get(row).scores())} for row in ended}
        earned = self._paid.copy()
        if ended or self.game.reward != "win":
            earned[played] = batch.internal.returns()[self._rows, self.seats][played]
        for row, lost in forfeited.items():
            earned[row], endings[row]["illegal_action"] = lost, int(ids[row])
        reward, self._paid = earned - self._paid, earned
        self.over |= terminated | truncated
        return Outcome(reward, terminated, truncated, endings)

    def observations(self) -> Array:
        out = np.empty((len(self.seats), self.game.encoded_size), np.float32)
        encoding = self.game.internal.encoding
        scratch = np.empty(len(encoding.names), np.uint8)
        rows.encoded_rows(
            self.batch.internal.slots,
            self.game.internal.configs,
            self.seats,
            encoding.runs,
            encoding.scale,
            scratch,
            out,
        )
        return out

    def masks(self) -> Array:
        """A game that is over offers `wait`, so that sampling from its mask still works."""
        self._check_ready()
        masks = self.batch.internal.masks()
        if self.over.any():
            masks[self.over] = common.wait_mask(self.game)
        return masks

    def render(self, mode: str | None, row: int = 0) -> Any:
        """One game, as the learner knows it."""
        return rendering.render(mode, self.screen, lambda: self._sight(row))

    def show(self, mode: str | None) -> None:
        """In the human mode every reset and step is shown unasked; of many games, the first."""
        if mode == "human":
            self.render(mode)

    def _sight(self, row: int) -> tuple[State, int]:
        self._check_ready()
        return self.batch.get(row), self.seats[row]

    def _check_ready(self) -> None:
        if not self._ready:
            raise ResetNeeded("call reset() first")

    def _illegal_rows(self, ids: Array, live: Array) -> list[int]:
        """The rows that forfeit. Something that is no action at all raises, whatever `illegal` is."""
        found: list[int] = []
        unchecked = live.copy()
        while (row := rows.first_illegal(self.batch.internal.slots, ids, unchecked, self.game.num_actions)) >= 0:
            if not (self._forfeits and 0 <= ids[row] < self.game.num_actions):
                raise self.batch.get(row).internal.refusal(ids[row], f" in row {row}" if len(ids) > 1 else "")
            found.append(row)
            unchecked[row] = False
        return found

    def _deal(self, where: Array) -> None:
        players, chosen = self.game.num_players, where.nonzero()[0]
        keys = self.batch.internal.next_keys(chosen)
        self.batch.internal.deal(where)
        self.seats[chosen] = self._choices[branches(keys, _SEAT_BRANCH) % np.uint64(len(self._choices))]
        for index, (agent, held) in enumerate(self._seats_held.items()):
            places = [place for place, opponent in enumerate(self._opponents, 1) if opponent is agent]
            held[chosen] = sum(1 << (self.seats[chosen] + place) % players for place in places)
            agent.begin(chosen, held[chosen], branches(keys, _OPPONENT_BRANCH + index))

    def _play_opponents(self) -> None:
        while sum(agent.take_turns(self.batch, held) for agent, held in self._seats_held.items()):
            if len(self._seats_held) == 1:
                return
