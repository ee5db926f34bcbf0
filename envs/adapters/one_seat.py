"""Many games, each with a learner in one seat and agents in the rest. Gymnasium and SB3 are built on it."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from paleogym.adapters import common, kernels, rendering
from paleogym.adapters.kernels import NO_ACTION, Episode
from paleogym.core import rows as row_kernels
from paleogym.core.agent import BatchAgent
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.jit.kernels import bind
from paleogym.jit.structs import Array
from paleogym.pictures.screen import Screen
from paleogym.util import checks


class Opponent(NamedTuple):
    agent: BatchAgent
    places: int  # as bits, clockwise from the learner
    seats: Array  # in each row, as bits


class OneSeatGames:
    """The games behind a one-seat environment.

    Attributes:
        live: For each row, whether its episode is under way.
        reward: With `terminated` and `truncated`, the results of the last step. The next one overwrites them.
    """

    def __init__(
        self,
        game: Game,
        size: int,
        *,
        seats: Sequence[int],
        opponents: Any,
        load_opponents: Callable[[Any], Sequence[BatchAgent]],
        illegal: str,
        mask_in_observation: bool,
        max_episode_steps: int | None,
    ) -> None:
        """The learner draws one of `seats` for each game. `load_opponents` gives an agent for each other, clockwise."""
        self.game, self.size = game, size
        self.mask_in_observation = checks.boolean(mask_in_observation, "mask_in_observation")
        self._seat_choices = np.array(seats, np.int64)
        self._illegal = common.IllegalActions(illegal, common.HOW_TO_MASK_ONE_SEAT)
        unlimited = max_episode_steps is None or max_episode_steps == -1  # as `gymnasium.make` takes it
        self._most_steps = -1 if unlimited else checks.integer(max_episode_steps, "max_episode_steps", 1, 2**62)
        self.batch = game.batch(size, autoreset=False)
        self.episodes = np.zeros(size, Episode.dtype)
        self.rows = np.arange(size)
        self.live = np.zeros(size, np.bool_)
        self.reward = np.zeros(size)
        self.terminated, self.truncated = np.zeros(size, np.bool_), np.zeros(size, np.bool_)
        self.screen = Screen()
        self.started = False
        self._ready = False  # false also after an opponent has raised, since a rival is then to move
        self._ended = np.zeros(size, np.int64)
        self._load_opponents = load_opponents
        self.set_opponents(opponents)

    def observation_space(self) -> spaces.Space[Any]:
        return (common.masked_space if self.mask_in_observation else common.encoded_space)(self.game)

    def set_opponents(self, opponents: Any) -> None:
        """The new agents take over at once, also in the games under way."""
        places: dict[BatchAgent, int] = {}
        for place, agent in enumerate(self._load_opponents(opponents), 1):
            places[agent] = places.get(agent, 0) | 1 << place
        self._opponents = [Opponent(agent, bits, np.zeros(self.size, np.int64)) for agent, bits in places.items()]
        if self._ready:
            self._seat_opponents(self.rows)

    # Starting episodes

    def reset(self, rows: Array, seed: Any = None, states: Sequence[State | None] = ()) -> None:
        """Start an episode in each of these rows.

        Args:
            rows: In ascending order. The first reset starts all the others too.
            seed: One seed for the batch, or a list with a seed or None for each of the rows.
            states: For each of the rows, a checked start state or None.
        """
        keys = self._keys(rows, seed)
        starts = {row: state for row, state in zip(rows.tolist(), states, strict=False) if state is not None}
        lanes = self.batch.internal.lanes
        if not self.started:
            # Not in __init__, where copies and forks of an unused environment would get the same games.
            self.batch.internal.rekey(branches(checks.seed(None), self.rows))
            self.started, rows = True, self.rows
        elif len(rows) < self.size:
            self.check_ready()
        for row, key in keys.items():
            lanes[row]["key"], lanes[row]["dealt"] = key, 0
        self._ready = False
        self._deal(rows, starts)
        self._play_opponents()
        for row in starts:
            if self._players[row] < 0:
                raise ValueError("the game of options['state'] ended before the learner's seat had a decision")
        self._go_live(rows)

    def restart(self, rows: Array) -> None:
        """Deal the next game in rows whose episodes have ended."""
        self._ready = False
        self._deal(rows)
        self._play_opponents()
        self._go_live(rows)

    def _keys(self, rows: Array, seed: Any) -> dict[int, Any]:
        if seed is None:
            return {}
        if not isinstance(seed, list):
            return dict(zip(rows.tolist(), branches(checks.seed(seed), rows), strict=True))
        seeds = zip(rows.tolist(), seed, strict=True)
        return {row: branches(checks.seed(each), 0)[0] for row, each in seeds if each is not None}

    def _deal(self, rows: Array, starts: dict[int, State] | None = None) -> None:
        where = np.zeros(self.size, np.bool_)
        where[rows] = True
        self._deal_rows(where, False)
        self._open_episodes(rows)
        if starts:
            self.batch.set(list(starts), list(starts.values()))
            for row, state in starts.items():
                episode = self.episodes[row]
                if state.player in self._seat_choices:
                    episode["seat"] = state.player
                episode["paid"] = state.returns()[episode["seat"]]
        self._seat_opponents(rows)

    def _seat_opponents(self, rows: Array) -> None:
        for index, (agent, places, seats) in enumerate(self._opponents):
            keys = np.empty(len(rows), np.uint64)
            self._seat_opponent(index, places, seats, rows, keys)
            agent.begin(rows, seats[rows], keys)

    def _go_live(self, rows: Array) -> None:
        """Deal again wherever a new game has ended before the learner's first decision."""
        self.live[rows] = True
        for _ in range(row_kernels.MOST_DEALS):
            if not (ended := [row for row in rows.tolist() if self._players.item(row) < 0]):
                self._ready = True
                return
            rows = np.array(ended)
            self._deal(rows)
            self._play_opponents()
        raise RuntimeError(f"{row_kernels.MOST_DEALS} games in a row ended before the learner had a decision")

    # Stepping

    def ids(self, actions: Any) -> Array:
        """An action for each row as the array that `step` takes."""
        batch = self.batch.internal
        return actions if batch.is_plain(actions) else batch.ids(actions, self.live)

    def step(self, ids: Array, where: Array | None = None, restarting: Array | None = None) -> Array:
        """Play the learner's action and then the opponents' moves, and return the rows whose episodes have ended.

        Args:
            ids: From `ids`.
            where: The rows to step, as booleans. By default, all that are live.
            restarting: Rows that are dealt their next game meanwhile, so that opponents are called once for both.
        """
        if not self._ready:
            self.check_ready()
        stepped = played = self.live if where is None else where
        if self._first_illegal(ids, stepped, self.game.num_actions) >= 0:
            played = self._forfeit(ids, stepped)
        self._ready = False
        self._play_rows(ids, played)
        if restarting is not None:
            self._deal(restarting)
        self._play_opponents()
        count = self._pay_learners(stepped)
        if restarting is not None:
            self._go_live(restarting)
        self._ready = True
        return self._ended[:count]

    def _forfeit(self, ids: Array, stepped: Array) -> Array:
        """Note the illegal actions, and return the other rows. What is no action at all raises in any case."""
        played, unchecked, offenders = stepped.copy(), stepped.copy(), []
        while (row := self._first_illegal(ids, unchecked, self.game.num_actions)) >= 0:
            if not (self._illegal.forfeit and 0 <= ids[row] < self.game.num_actions):
                raise self.batch.get(row).internal.refusal(ids[row], f" in row {row}" if self.size > 1 else "")
            offenders.append(row)
            unchecked[: row + 1] = played[row] = False
        for row in offenders:
            state, episode = self.batch.get(row), self.episodes[row]
            episode["forfeit_return"] = self._illegal.returns(state, [state.player])[state.player]
            episode["illegal_action"] = ids[row]
        return played

    def _play_opponents(self) -> None:
        if len(self._opponents) == 1:
            agent, _, seats = self._opponents[0]
            agent.take_turns(self.batch, seats)
            return
        while sum(agent.take_turns(self.batch, seats) for agent, _, seats in self._opponents):
            pass

    # What the learner is shown. Each array is new.

    def encoded(self, rows: Array) -> Array:
        out = np.empty((len(rows), self.game.encoded_size), np.float32)
        self._write_observations(rows, out)
        return out

    def masks(self, rows: Array) -> Array:
        if not self._ready:
            self.check_ready()
        out = np.empty((len(rows), self.game.num_actions), np.int8)
        self._write_masks(rows, out)
        return out

    def observations(self, rows: Array) -> Any:
        if self.mask_in_observation:
            return {"observation": self.encoded(rows), "action_mask": self.masks(rows)}
        return self.encoded(rows)

    def observation(self, row: int) -> Any:
        rows = self.rows[row : row + 1]
        if self.mask_in_observation:
            return {"observation": self.encoded(rows)[0], "action_mask": self.masks(rows)[0]}
        return self.encoded(rows)[0]

    def info(self, row: int) -> dict[str, Any]:
        """Its keys are the same at every step, as recorders need, unless an illegal action forfeits the game."""
        scores = np.empty(self.game.num_players, np.int64)
        self.write_scores(row, scores)
        info = {"action_mask": self.masks(self.rows[row : row + 1])[0], "seat": self.seats.item(row), "scores": scores}
        if (action := self.illegal_actions.item(row)) != NO_ACTION:
            info["illegal_action"] = action
        return info

    def state(self, row: int) -> State:
        self.check_ready()
        return self.batch.get(row)

    def render(self, mode: str | None, row: int = 0) -> Any:
        """One game, as the learner knows it."""
        return rendering.render(mode, self.screen, lambda: (self.state(row), self.seats[row]))

    def check_ready(self) -> None:
        if not self._ready:
            raise ResetNeeded("call reset() first")

    # Views of these arrays, and kernels bound to them. Making a view, or checking a kernel's types, takes longer than
    # playing a move. A copy makes its own.

    def __getstate__(self) -> dict[str, Any]:
        cached = {name for name, member in vars(OneSeatGames).items() if isinstance(member, cached_property)}
        return {name: value for name, value in vars(self).items() if name not in cached}

    @cached_property
    def seats(self) -> Array:
        """The learner's seat in each row."""
        return self.episodes["seat"]

    @cached_property
    def illegal_actions(self) -> Array:
        return self.episodes["illegal_action"]

    @cached_property
    def _players(self) -> Array:
        return self._slots["player"]

    @property
    def _slots(self) -> Array:
        return self.batch.internal.slots

    @cached_property
    def _deal_rows(self) -> partial[None]:
        fixed = self._slots, self.game.internal.configs, self.batch.internal.lanes
        return bind(row_kernels.deal_rows, fixed, self.live, False)

    @cached_property
    def _open_episodes(self) -> partial[None]:
        return bind(kernels.open_episodes, (self.episodes, self.batch.internal.lanes, self._seat_choices), self.rows)

    @cached_property
    def _seat_opponent(self) -> partial[None]:
        fixed = self.episodes, self.batch.internal.lanes, self.game.num_players
        return bind(kernels.seat_opponent, fixed, 0, 0, self.rows, self.rows, np.empty(0, np.uint64))

    @cached_property
    def _first_illegal(self) -> partial[int]:
        return bind(row_kernels.first_illegal, (self._slots,), self.rows, self.live, 0)

    @cached_property
    def _play_rows(self) -> partial[None]:
        return bind(row_kernels.play_rows, (self._slots, self.game.internal.configs), self.rows, self.live)

    @cached_property
    def _pay_learners(self) -> partial[int]:
        fixed = self._slots, self.game.internal.configs, self.episodes, self._most_steps
        results = self.live, self.reward, self.terminated, self.truncated, self._ended
        return bind(kernels.pay_learners, (*fixed, *results), self.live)

    @cached_property
    def _write_masks(self) -> partial[None]:
        fixed = self._slots, self.episodes, self.game.internal.wait
        return bind(kernels.write_masks, fixed, self.rows, np.empty((0, 0), np.int8))

    @cached_property
    def _write_observations(self) -> partial[None]:
        game = self.game.internal
        encoding = game.encoding.runs, game.encoding.scale, np.empty(len(game.encoding.names), np.uint8)
        fixed = self._slots, game.configs, self.episodes, *encoding
        return bind(kernels.write_observations, fixed, self.rows, np.empty((0, 0), np.float32))

    @cached_property
    def write_scores(self) -> partial[None]:
        return bind(kernels.write_scores, (self._slots, self.game.internal.configs, self.episodes), 0, self.rows)
