"""Playing a shard: a range of a tournament's games, whose outcome does not depend on where it is played."""

import copy
import time
from collections.abc import Iterator
from dataclasses import dataclass
from threading import Event
from typing import NamedTuple

import numpy as np

from paleogym.agents.compiled import CompiledAgent
from paleogym.agents.scripted import ScriptedAgent
from paleogym.benchmarks.tournament.recording import Decisions, Scribe
from paleogym.benchmarks.tournament.seating import Seating
from paleogym.benchmarks.tournament.supervision import SupervisedAgent, Watch, load_state_kernels, seeded_globals
from paleogym.core.agent import BatchAgent
from paleogym.core.batch import Batch
from paleogym.core.chance import branches
from paleogym.core.contract import PLAYING, TRUNCATED
from paleogym.core.game import Game
from paleogym.jit.structs import Array

_TRIAL_GAMES, _TRIAL_STEPS = 64, 1000


@dataclass(frozen=True)
class Plan:
    """All that a worker needs in order to play any shard. It pickles."""

    game: Game
    agents: tuple[BatchAgent, ...]
    seating: Seating
    games: int
    recorded: bool

    @property
    def scripted(self) -> bool:
        """Whether a user's Python code plays."""
        return any(isinstance(agent, ScriptedAgent) for agent in self.agents)


class Played(NamedTuple):
    """Some finished games."""

    games: range
    scores: Array  # by game and seat
    won: Array  # by game and seat
    truncated: Array  # by game
    moves: Array  # by entrant
    seconds: Array  # by entrant
    lines: bytes  # of the record file; empty unless the plan is recorded


class Stopped(Exception):
    """The run was called off."""


class Dealer:
    """Plays shards with its own copies of the agents, so it serves one thread."""

    def __init__(self, plan: Plan, watch: Watch | None = None) -> None:
        self._plan = plan
        self._stopped = Event()
        self._agents = [_own_copy(agent, watch or Watch()) for agent in plan.agents]
        self._scribe = Scribe(plan.game)
        self._load_kernels()
        if not type(plan.game.internal.rules).__module__.startswith("paleogym."):
            _try_rules(plan.game)

    def play(self, shard: range) -> Iterator[Played]:
        """The shard's games, as they finish."""
        if not self._plan.scripted:
            yield self._play_together(shard)
            return
        for agent in self._agents:
            if isinstance(agent, SupervisedAgent):
                agent.forget_instances()
        for number in shard:
            games = range(number, number + 1)
            with seeded_globals(self._plan.seating.agent_keys(games, -1).item()):
                played = self._play_together(games)
            yield played

    def stop(self) -> None:
        """From any thread: make `play` raise Stopped soon."""
        self._stopped.set()

    def _load_kernels(self) -> None:
        """Have every agent play in no row, so that compiling is not timed as a move."""
        batch = self._plan.game.batch(1, 0, autoreset=False)
        nowhere, no_seats = np.zeros(1, np.bool_), np.zeros(1, np.int64)
        for agent in self._agents:
            _move(agent, batch, no_seats, Decisions(1) if self._plan.recorded else None)
        if not all(isinstance(agent, CompiledAgent) for agent in self._agents):
            batch.internal.play(no_seats, nowhere)
        if self._plan.scripted:
            load_state_kernels(self._plan.game)

    def _play_together(self, games: range) -> Played:
        plan = self._plan
        tables, seeds = plan.seating.tables(games), plan.seating.deal_seeds(games)
        batch = plan.game.batch(len(games), 0, autoreset=False)
        batch.internal.rekey(branches(seeds, 0))
        batch.internal.deal(batch.internal.everywhere)

        seats: dict[int, Array] = {}  # by entrant: its seats in each row, as bits
        for entrant in np.unique(tables).tolist():
            seats[entrant] = (tables == entrant) @ (1 << np.arange(plan.game.num_players))
            keys = plan.seating.agent_keys(games, entrant)
            self._agents[entrant].begin(np.arange(len(games)), seats[entrant], keys)

        moves, seconds = [0] * len(self._agents), [0.0] * len(self._agents)
        decisions = Decisions(len(games)) if plan.recorded else None
        players = batch.internal.slots["player"]
        while players.max() >= 0:
            for entrant, held in seats.items():
                if self._stopped.is_set():
                    raise Stopped
                start = time.perf_counter()
                if made := _move(self._agents[entrant], batch, held, decisions):
                    seconds[entrant] += time.perf_counter() - start
                    moves[entrant] += made
        for row in np.flatnonzero(batch.internal.slots["status"] == PLAYING).tolist():
            batch.get(row).internal.check_rules()

        lines = b""
        if decisions is not None:
            names = [tuple(self._agents[entrant].name for entrant in table) for table in tables.tolist()]
            lines = self._scribe.lines(seeds, names, decisions)
        scores, won = batch.internal.results()
        truncated = batch.internal.slots["status"] == TRUNCATED
        return Played(games, scores, won, truncated, np.array(moves), np.array(seconds), lines)


def _try_rules(game: Game) -> None:
    """Play a user's game at random with every move checked: compiled agents would play on where none is legal."""
    batch = game.batch(_TRIAL_GAMES, 0, autoreset=False)
    for _ in range(_TRIAL_STEPS):
        if not (playing := batch.internal.slots["status"] == PLAYING).any():
            return
        batch.internal.play(batch.random_actions(), playing)


def _own_copy(agent: BatchAgent, watch: Watch) -> BatchAgent:
    if isinstance(agent, ScriptedAgent):
        return SupervisedAgent(agent, watch)
    twin = copy.deepcopy(agent)
    twin._seed = 0  # the arena's seed alone decides the games
    return twin


def _move(agent: BatchAgent, batch: Batch, seats: Array, decisions: Decisions | None) -> int:
    """Let the agent play where it is to move, and count its moves."""
    if isinstance(agent, CompiledAgent):
        return agent.take_turns(batch, seats) if decisions is None else decisions.take_turns(agent, batch, seats)
    # Only one move, so that the other rows catch up and a network's next batch is full again.
    where = batch.internal.turn_of(seats)
    if moves := np.count_nonzero(where):
        actions = np.zeros(batch.size, np.int64)
        batch.internal.show(where)
        agent.act_rows(batch, where, actions)
        batch.internal.play(actions, where)
        if decisions is not None:
            decisions.add(where, actions)
    return int(moves)
