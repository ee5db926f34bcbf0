"""Asking an agent for one move in each of many positions, under the arena's supervision."""

from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from functools import partial
from typing import NamedTuple

import numpy as np

from paleogym.agents.compiled import CompiledAgent
from paleogym.agents.scripted import ScriptedAgent
from paleogym.benchmarks.tournament.scheduling import local_executor
from paleogym.benchmarks.tournament.shards import Tournament, load_agent_kernels, own_copy, watching_policy
from paleogym.benchmarks.tournament.supervision import AgentError, SupervisedAgent, blaming_agents, seeded_globals
from paleogym.jit.structs import Array
from paleogym.util.threads import usable_cores

_COMPILED_JOB = 32  # positions
_POLICY_JOB = 1024


class Answers(NamedTuple):
    rows: range
    actions: Array
    usage: Counter[str]


class _Asker:
    """A worker. The tournament has one entrant, and a game for each of its starts, which ends after one move."""

    def __init__(self, tournament: Tournament) -> None:
        self._tournament = tournament
        self._agent = own_copy(tournament.agents[0], tournament.timeouts)
        self._has_moved = False
        load_agent_kernels(tournament, [self._agent])

    def __call__(self, rows: range) -> Answers:
        tournament = self._tournament
        agent = self._agent
        assert tournament.starts is not None
        batch = tournament.game.batch(len(rows), 0, autoreset=False)
        movers = batch.set(np.arange(len(rows)), tournament.starts[rows.start : rows.stop]).player.astype(np.int64)
        actions = np.zeros(len(rows), np.int64)
        if not isinstance(agent, SupervisedAgent):
            agent.begin(np.arange(len(rows)), 1 << movers, tournament.seating.agent_keys(rows, 0))
            watch = watching_policy(agent, tournament.timeouts, len(rows), not self._has_moved)
            with watch if tournament.isolated else nullcontext():
                agent.act_rows(batch, batch.internal.everywhere, actions)
            self._has_moved = True
            return Answers(rows, actions, Counter())
        with seeded_globals(tournament.seating.bot_keys(rows[:1], -1).item()):
            agent.forget_instances()
            agent.begin(np.arange(len(rows)), 1 << movers, tournament.seating.bot_keys(rows, 0))
            tournament.begin_episodes(agent, rows)
            agent.act_rows(batch, batch.internal.everywhere, actions)
        return Answers(rows, actions, agent.take_usage())


def ask_all(tournament: Tournament, workers: int | None, advance: Callable[[int], None]) -> Answers:
    """`advance` is told of answered positions."""
    agent = tournament.agents[0]
    size = _COMPILED_JOB if isinstance(agent, CompiledAgent) else _POLICY_JOB
    if isinstance(agent, ScriptedAgent):
        size = tournament.scripted_shard
    rows = range(tournament.games)
    jobs = [rows[first : first + size] for first in rows[::size]]
    whole = Answers(rows, np.zeros(len(rows), np.int64), Counter())
    make_worker = partial(_Asker, tournament)
    try:
        with blaming_agents(tournament.game), ExitStack() as stack:
            if executor := local_executor(tournament, min(workers or usable_cores(), len(jobs)), make_worker):
                stack.enter_context(executor)
            for part in executor.results([job] for job in jobs) if executor else map(make_worker(), jobs):
                whole.actions[part.rows] = part.actions
                whole.usage.update(part.usage)
                advance(len(part.rows))
    except AgentError as error:
        raise error.saved() from error.__cause__
    return whole
