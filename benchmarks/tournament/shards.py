"""Playing a shard: a range of a tournament's games, whose outcome does not depend on where it is played."""

import copy
import time
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from threading import Event
from typing import NamedTuple

import numpy as np

from paleogym.agents.compiled import CompiledAgent
from paleogym.agents.networks.policies import PolicyAgent
from paleogym.agents.scripted import ScriptedAgent
from paleogym.benchmarks.report.census import Census
from paleogym.benchmarks.tournament.recording import Decisions, Recorder
from paleogym.benchmarks.tournament.seating import Seating
from paleogym.benchmarks.tournament.starts import play_to_decisions, put_starts
from paleogym.benchmarks.tournament.supervision import (
    Call,
    SupervisedAgent,
    load_state_kernels,
    seeded_globals,
    supervised,
)
from paleogym.core.agent import BatchAgent
from paleogym.core.batch import Batch
from paleogym.core.chance import branches
from paleogym.core.contract import PLAYING, TRUNCATED
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.jit.structs import Array

_TRIAL_GAMES, _TRIAL_STEPS = 64, 1000
_LARGEST_SCRIPTED_SHARD = 32
_FEWEST_SCRIPTED_SHARDS = 64

Play = Callable[[Array, Array], None]  # plays an action in each chosen row


@dataclass(frozen=True)
class Tournament:
    """All that a worker needs in order to play any shard. It pickles."""

    game: Game
    agents: tuple[BatchAgent, ...]
    seating: Seating
    games: int
    recorded: bool = False
    move_timeout: float | None = None
    isolated: frozenset[int] = frozenset()  # the entrants that must play in a worker process
    starts: tuple[State, ...] | None = None  # which the deals take in turn, instead of the opening
    chance: Callable[[Batch, Array], Play] | None = None  # opens games from seeds, and draws their chance its own way
    reported: bool = False

    @property
    def noted(self) -> bool:
        """Whether the games are played again from their decisions, for a record or a report."""
        return self.recorded or self.reported

    @property
    def concurrency(self) -> int:
        """The most games in which one bot, such as a language model, may be asked at once."""
        return max(agent.concurrency if isinstance(agent, ScriptedAgent) else 1 for agent in self.agents)

    @property
    def scripted(self) -> bool:
        """Whether a user's bot plays, which takes one position at a time."""
        return any(isinstance(agent, ScriptedAgent) for agent in self.agents)

    @property
    def has_policy(self) -> bool:
        """Whether a user's network plays, which costs about as much for many games as for one."""
        return any(isinstance(agent, PolicyAgent) for agent in self.agents)

    @property
    def scripted_shard(self) -> int:
        """A bot's instances last for so many games. They may remember, so it must not depend on the workers."""
        if self.has_policy:
            return max(self.concurrency, _LARGEST_SCRIPTED_SHARD)
        return max(self.concurrency, min(self.games // _FEWEST_SCRIPTED_SHARDS, _LARGEST_SCRIPTED_SHARD))


class ShardResult(NamedTuple):
    """Some finished games."""

    games: range
    scores: Array  # by game and seat
    won: Array  # by game and seat
    truncated: Array  # by game
    moves: Array  # by entrant
    seconds: Array  # by entrant
    elapsed: float  # seconds in all
    lines: bytes  # of the record file; empty unless the tournament is recorded
    census: Census | None  # if it is reported
    usage: dict[int, Counter[str]]  # by entrant that is a bot


class ShardPlayer:
    """A worker whose jobs are ranges of games. It has its own copies of the agents, and gives up once `stop` is set."""

    def __init__(self, tournament: Tournament, stop: Event | None = None) -> None:
        self._tournament = tournament
        self._stop = stop or Event()
        self._agents = [_own_copy(agent, tournament.move_timeout) for agent in tournament.agents]
        self._has_moved: set[int] = set()
        self._recorder = Recorder(tournament.game)
        self._load_kernels()
        if not type(tournament.game.internal.rules).__module__.startswith("paleogym."):
            _try_rules(tournament.game)

    def __call__(self, games: range) -> ShardResult:
        tournament = self._tournament
        if not tournament.scripted:
            return self._play(games)
        if games.start % tournament.scripted_shard == 0:
            for agent in self._agents:
                if isinstance(agent, SupervisedAgent):
                    agent.forget_instances()
        with seeded_globals(tournament.seating.agent_keys(games[:1], -1).item()):
            return self._play(games)

    def _load_kernels(self) -> None:
        """Have every agent play in no row, so that compiling is not timed as a move."""
        batch = self._open(np.zeros(1, np.uint64))
        nowhere, no_seats = np.zeros(1, np.bool_), np.zeros(1, np.int64)
        for entrant in range(len(self._agents)):
            self._move(entrant, batch, no_seats, Decisions(1) if self._tournament.noted else None)
        if not all(isinstance(agent, CompiledAgent) for agent in self._agents):
            self._play_rows(no_seats, nowhere)
        if self._tournament.scripted:
            load_state_kernels(self._tournament.game)

    def _open(self, seeds: Array, starts: list[State] | None = None) -> Batch:
        batch = self._tournament.game.batch(len(seeds), 0, autoreset=False)
        self._play_rows: Play = batch.internal.play
        if self._tournament.chance is not None:
            self._play_rows = self._tournament.chance(batch, seeds)
        elif starts is not None:
            put_starts(batch.internal.slots, starts, seeds)
            play_to_decisions(batch)
        else:
            batch.internal.rekey(branches(seeds, 0))
            batch.internal.deal(batch.internal.everywhere)
        return batch

    def _play(self, games: range) -> ShardResult:
        began, game, seating = time.perf_counter(), self._tournament.game, self._tournament.seating
        tables, seeds = seating.tables(games), seating.game_seeds(games)
        given = self._tournament.starts
        starts = None if given is None else [given[number // game.num_players % len(given)] for number in games]
        batch = self._open(seeds, starts)

        seats: dict[int, Array] = {}  # by entrant: its seats in each row, as bits
        for entrant in np.unique(tables).tolist():
            seats[entrant] = (tables == entrant) @ (1 << np.arange(game.num_players))
            self._agents[entrant].begin(np.arange(len(games)), seats[entrant], seating.agent_keys(games, entrant))

        decisions = Decisions(len(games)) if self._tournament.noted else None
        moves, seconds = self._finish(batch, seats, decisions)
        for row in np.flatnonzero(batch.internal.slots["status"] == PLAYING).tolist():
            batch.get(row).internal.check_rules()

        lines, census = b"", None
        if decisions is not None and self._tournament.reported:
            census = self._recorder.census(seeds, starts, decisions)
        if decisions is not None and self._tournament.recorded:
            names = [tuple(self._agents[entrant].name for entrant in table) for table in tables.tolist()]
            lines = self._recorder.lines(seeds, starts, names, decisions)
        scores, won = batch.internal.results()
        truncated = batch.internal.slots["status"] == TRUNCATED
        usage = {each: bot.take_usage() for each, bot in enumerate(self._agents) if isinstance(bot, ScriptedAgent)}
        elapsed = time.perf_counter() - began
        return ShardResult(games, scores, won, truncated, moves, seconds, elapsed, lines, census, usage)

    def _finish(self, batch: Batch, seats: dict[int, Array], decisions: Decisions | None) -> tuple[Array, Array]:
        """Play every game to its end, and give each entrant's moves and seconds."""
        moves, seconds = [0] * len(self._agents), [0.0] * len(self._agents)

        def move(entrant: int) -> int:
            if self._stop.is_set():
                raise InterruptedError("the tournament was called off")
            start = time.perf_counter()
            if made := self._move(entrant, batch, seats[entrant], decisions):
                seconds[entrant] += time.perf_counter() - start
                moves[entrant] += made
            return made

        # A network costs about as much for one game as for many, so it waits until no other agent can move.
        networks = [each for each in seats if not isinstance(self._agents[each], CompiledAgent | ScriptedAgent)]
        others = [each for each in seats if each not in networks]
        held, players = np.sum([seats[each] for each in others], axis=0), batch.internal.slots["player"]
        while players.max() >= 0:
            for entrant in others:
                move(entrant)
            if networks and not (others and batch.internal.turn_of(held).any()):
                for entrant in networks:
                    move(entrant)
        return np.array(moves), np.array(seconds)

    def _move(self, entrant: int, batch: Batch, seats: Array, decisions: Decisions | None) -> int:
        """Let an entrant play where it is to move, and count its moves."""
        agent, tournament = self._agents[entrant], self._tournament
        if isinstance(agent, CompiledAgent) and tournament.chance is None:
            return agent.take_turns(batch, seats) if decisions is None else decisions.take_turns(agent, batch, seats)
        # Only one move, so that the other rows catch up and a network's next batch is full again.
        where = batch.internal.turn_of(seats)
        if moves := int(np.count_nonzero(where)):
            actions = np.zeros(batch.size, np.int64)
            if not isinstance(agent, CompiledAgent | PolicyAgent):  # which read the slots themselves
                batch.internal.show(where)
            watched = entrant in tournament.isolated and not isinstance(agent, ScriptedAgent)
            # A network's first call compiles kernels, so it is not timed.
            limit = tournament.move_timeout if entrant in self._has_moved else None
            call = Call(agent.name, "its policy")
            with supervised(call, batch.game, limit and limit * moves) if watched else nullcontext():
                agent.act_rows(batch, where, actions)
            self._has_moved.add(entrant)
            self._play_rows(actions, where)
            if decisions is not None:
                decisions.add(where, actions)
        return moves


def _try_rules(game: Game) -> None:
    """Play a user's game at random with every move checked: compiled agents would play on where none is legal."""
    batch = game.batch(_TRIAL_GAMES, 0, autoreset=False)
    for _ in range(_TRIAL_STEPS):
        if not (playing := batch.internal.slots["status"] == PLAYING).any():
            return
        batch.internal.play(batch.random_actions(), playing)


def _own_copy(agent: BatchAgent, move_timeout: float | None) -> BatchAgent:
    if isinstance(agent, ScriptedAgent):
        return SupervisedAgent(agent, move_timeout)
    twin = copy.deepcopy(agent)
    twin.reseed(0)  # the arena's seed alone decides the games
    return twin
