"""Playing a shard: a range of a tournament's games, whose outcome does not depend on where it is played."""

import copy
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from threading import Event
from typing import NamedTuple

import numpy as np

from paleogym.agents.compiled import CompiledAgent
from paleogym.agents.networks.policies import PolicyAgent, PolicyFunction
from paleogym.agents.scripted import ScriptedAgent
from paleogym.agents.transcripts import Recorded
from paleogym.benchmarks.report.census import Census
from paleogym.benchmarks.tournament.recording import Decisions, Recorder
from paleogym.benchmarks.tournament.seating import Seating
from paleogym.benchmarks.tournament.starts import play_to_decisions, put_starts
from paleogym.benchmarks.tournament.supervision import (
    NO_TIMEOUTS,
    Call,
    SupervisedAgent,
    Timeouts,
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
    timeouts: Timeouts = NO_TIMEOUTS
    isolated: frozenset[int] = frozenset()  # the entrants that must play in a worker process
    starts: tuple[State, ...] | None = None  # which the deals take in turn, instead of the opening
    chance: Callable[[Batch, Array], Play] | None = None  # opens games from seeds, and draws their chance its own way
    reported: bool = False
    label: str = ""  # which begins the names of its games in transcripts
    replies: Mapping[tuple[str, int], Sequence[Recorded]] = field(default_factory=dict)  # by that name and seat

    @property
    def noted(self) -> bool:
        """Whether the games are played again from their decisions, for a record or a report."""
        return self.recorded or self.reported

    @property
    def concurrency(self) -> int:
        """The most games in which one bot, such as a language model, may be asked at once."""
        return max(agent.traits.concurrency if isinstance(agent, ScriptedAgent) else 1 for agent in self.agents)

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

    def begin_episodes(self, bot: ScriptedAgent, games: range) -> None:
        """Name the games in the bot's first rows for its transcript, and give it any replies that were recorded."""
        for row, seat, model in bot.prompted_seats(len(games)):
            episode = f"{self.label}-{games[row]}"
            model.begin_episode(episode, self.replies.get((episode, seat), ()))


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


class Stint(NamedTuple):
    """A part of the play of some games that go on side by side. The stints of a shard go to one worker, in order."""

    games: range
    ended: int  # play until so many of them have ended


Job = range | Stint


@dataclass
class _Shard:
    """Games in play, each in a row of a batch."""

    games: range
    batch: Batch
    tables: Array
    seeds: Array
    starts: list[State] | None
    seats: dict[int, Array]  # by entrant: its seats in each row, as bits
    decisions: Decisions | None
    returned: set[int] = field(default_factory=set)  # the rows whose results a stint has given


class ShardPlayer:
    """A worker that plays jobs. It has its own copies of the agents, and gives up once `stop` is set."""

    def __init__(self, tournament: Tournament, stop: Event | None = None) -> None:
        self._tournament = tournament
        self._stop = stop or Event()
        self._agents = [own_copy(agent, tournament.timeouts) for agent in tournament.agents]
        self._has_moved: set[int] = set()
        self._recorder = Recorder(tournament.game)
        self._shard: _Shard | None = None
        self._moves = np.zeros(len(self._agents), np.int64)  # since the last result
        self._seconds = np.zeros(len(self._agents))
        self._load_kernels()
        if not type(tournament.game.internal.rules).__module__.startswith("paleogym."):
            _try_rules(tournament.game)

    def __call__(self, job: Job) -> list[ShardResult]:
        """The games that have ended in this job."""
        began = time.perf_counter()
        games, ended = job if isinstance(job, Stint) else (job, len(job))
        key = self._tournament.seating.bot_keys(games[ended - 1 : ended], -1).item()
        with seeded_globals(key) if self._tournament.scripted else nullcontext():
            if self._shard is None or self._shard.games != games:
                self._shard = self._begin(games)
            shard = self._shard
            self._play(shard, ended)
        if ended == len(games):
            self._shard = None
        if isinstance(job, range):
            return [self._result(shard, slice(0, len(games)), began)]
        rows = set(np.flatnonzero(shard.batch.internal.slots["player"] < 0).tolist()) - shard.returned
        shard.returned |= rows
        return [self._result(shard, slice(row, row + 1), began) for row in sorted(rows)]

    def _load_kernels(self) -> None:
        """Have every agent play in no row, so that compiling is not timed as a move."""
        batch = self._open(np.zeros(1, np.uint64))
        nowhere, no_seats = np.zeros(1, np.bool_), np.zeros(1, np.int64)
        for entrant in range(len(self._agents)):
            self._move(entrant, batch, no_seats, Decisions(1) if self._tournament.noted else None)
        if not all(isinstance(agent, CompiledAgent) for agent in self._agents):
            self._play_rows(no_seats, nowhere)
        load_agent_kernels(self._tournament, self._agents)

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

    def _begin(self, games: range) -> _Shard:
        tournament = self._tournament
        game, seating = tournament.game, tournament.seating
        if tournament.scripted and games.start % tournament.scripted_shard == 0:
            for agent in self._agents:
                if isinstance(agent, SupervisedAgent):
                    agent.forget_instances()
        tables, seeds = seating.tables(games), seating.game_seeds(games)
        given = tournament.starts
        starts = None if given is None else [given[number // game.num_players % len(given)] for number in games]
        batch = self._open(seeds, starts)
        seats = {}
        for entrant in np.unique(tables).tolist():
            seats[entrant] = (tables == entrant) @ (1 << np.arange(game.num_players))
            agent = self._agents[entrant]
            keys = seating.bot_keys if isinstance(agent, ScriptedAgent) else seating.agent_keys
            agent.begin(np.arange(len(games)), seats[entrant], keys(games, entrant))
            if isinstance(agent, ScriptedAgent):
                tournament.begin_episodes(agent, games)
        return _Shard(games, batch, tables, seeds, starts, seats, Decisions(len(games)) if tournament.noted else None)

    def _play(self, shard: _Shard, ended: int) -> None:
        """Play until so many of the games have ended."""
        batch, seats = shard.batch, shard.seats

        def move(entrant: int) -> None:
            if self._stop.is_set():
                raise InterruptedError("the tournament was called off")
            start = time.perf_counter()
            if made := self._move(entrant, batch, seats[entrant], shard.decisions):
                self._seconds[entrant] += time.perf_counter() - start
                self._moves[entrant] += made

        # A network costs about as much for one game as for many, so it waits until no other agent can move.
        networks = [each for each in seats if not isinstance(self._agents[each], CompiledAgent | ScriptedAgent)]
        others = [each for each in seats if each not in networks]
        held, players = np.sum([seats[each] for each in others], axis=0), batch.internal.slots["player"]
        while np.count_nonzero(players < 0) < ended:
            for entrant in others:
                move(entrant)
            if networks and not (others and batch.internal.turn_of(held).any()):
                for entrant in networks:
                    move(entrant)
        for row in np.flatnonzero((players < 0) & (batch.internal.slots["status"] == PLAYING)).tolist():
            batch.get(row).internal.check_rules()

    def _result(self, shard: _Shard, rows: slice, began: float) -> ShardResult:
        """The games of these rows, with all that has been counted since the last result."""
        lines, census = b"", None
        if shard.decisions is not None:
            starts = None if shard.starts is None else shard.starts[rows]
            decisions = [shard.decisions.of(row) for row in range(rows.start, rows.stop)]
            if self._tournament.reported:
                census = self._recorder.census(shard.seeds[rows], starts, decisions)
            if self._tournament.recorded:
                names = [tuple(self._agents[each].name for each in table) for table in shard.tables[rows].tolist()]
                lines = self._recorder.lines(shard.seeds[rows], starts, names, decisions)
        scores, won = shard.batch.internal.results()
        result = ShardResult(
            games=shard.games[rows],
            scores=scores[rows],
            won=won[rows],
            truncated=shard.batch.internal.slots["status"][rows] == TRUNCATED,
            moves=self._moves.copy(),
            seconds=self._seconds.copy(),
            elapsed=time.perf_counter() - began,
            lines=lines,
            census=census,
            usage={each: bot.take_usage() for each, bot in enumerate(self._agents) if isinstance(bot, ScriptedAgent)},
        )
        self._moves.fill(0)
        self._seconds.fill(0)
        return result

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
            is_first = entrant not in self._has_moved
            with watching_policy(agent, tournament.timeouts, moves, is_first) if watched else nullcontext():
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


def watching_policy(agent: BatchAgent, timeouts: Timeouts, moves: int, is_first: bool) -> AbstractContextManager[None]:
    """Supervise one call of a user's network, which makes so many moves."""
    limit, start_limit = timeouts
    if limit and start_limit:
        limit = max(limit * moves, start_limit if is_first else 0)
    return supervised(Call(agent.name, "its policy", starts=is_first), agent.game, limit)


def load_agent_kernels(tournament: Tournament, agents: Sequence[BatchAgent]) -> None:
    """Those that users' bots and networks reach, so that compiling does not count against their time."""
    if tournament.scripted:
        load_state_kernels(tournament.game)
    for agent in agents:
        if isinstance(agent, PolicyAgent) and tournament.timeouts.move:
            _load_policy_kernels(agent)


def _load_policy_kernels(agent: PolicyAgent) -> None:
    """Play one move by a policy of zeros, so that compiling does not count against the real one's time."""
    game, twin = agent.game, copy.copy(agent)
    twin.function = PolicyFunction(lambda _, masks: (np.zeros(masks.shape), np.zeros((len(masks), game.num_players))))
    twin.act_batch(game.batch(1, 0))


def own_copy(agent: BatchAgent, timeouts: Timeouts) -> BatchAgent:
    if isinstance(agent, ScriptedAgent):
        bot = SupervisedAgent(agent.traits, agent.game, agent.make, timeouts)
        bot.run_file()
        return bot
    twin = copy.deepcopy(agent)
    twin.reseed(0)  # the arena's seed alone decides the games
    return twin
