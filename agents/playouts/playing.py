"""Plays a position out in many worlds, on threads."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from paleogym.agents import loading
from paleogym.agents.compiled import CompiledAgent, RandomAgent
from paleogym.agents.heuristics import HeuristicAgent
from paleogym.agents.judges import Judge
from paleogym.agents.playouts.luck import play_out
from paleogym.agents.playouts.prospects import Prospect, happenings, prospects
from paleogym.agents.registry import analyst_of, has_heuristic, registered_as
from paleogym.agents.search.mcts import SearchAgent
from paleogym.core import rows
from paleogym.core.agent import BatchAgent
from paleogym.core.batch import Batch
from paleogym.core.contract import PLAYING, TERMINATED
from paleogym.core.engine import advance, redraw
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.jit.intrinsics import copy_into
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.util.threads import share_rows, usable_cores

NO_ACTION = -1
TO_THE_END = 1 << 40
# Rough costs in microseconds. Work is counted by them and not by a clock, so that a seed fixes every result.
_PLAYOUT_COST = 40
_SIMPLE_MOVE_COST = 1.5
_NETWORK_MOVE_COST = 30
_MOST_ROWS = 1024  # in one batch


class Outcomes(NamedTuple):
    """Each has a row for each playout, and all but the last have a column for each seat."""

    wins: Array  # the seat's share of the win, or a network's estimate of it where the playout stopped early
    luck: Array  # in the same unit. It is 0 without a network that measures it.
    scores: Array
    ends: Array  # the bytes of the slot in which it ended, or none of them if ends are not kept


def joined(first: Outcomes, second: Outcomes) -> Outcomes:
    return Outcomes(*map(np.concatenate, zip(first, second, strict=True)))


def playout_agent(game: Game) -> BatchAgent:
    """The best agent that the game has, but without any search, which would be too slow."""
    champions = registered_as(game, "champion")
    if champions is not None and (not isinstance(champions, Mapping) or game.num_players in champions):
        return without_search(loading.load(analyst_of(game), game, 0))
    return loading.load("heuristic" if has_heuristic(game) else "random", game, 0)


def without_search(agent: BatchAgent) -> BatchAgent:
    return agent.base if isinstance(agent, SearchAgent) else agent


def win_shares(game: Game, won: Array, terminated: Array) -> Array:
    """Partners each get the whole of their side's share. All share a draw, and nobody wins a truncated game."""
    sides = np.array([min(game.internal.rules.side(seat)) for seat in range(game.num_players)])
    won = won | (terminated & ~won.any(axis=1))[:, None]
    return won / np.maximum(won[:, np.unique(sides)].sum(axis=1, keepdims=True), 1)


def _judge_of(agent: BatchAgent) -> Judge | None:
    return agent.judge() if isinstance(agent, CompiledAgent) else None


class Playouts:
    """One agent in every seat. A playout depends only on its position, its action and its world's key.

    Attributes:
        name: Who plays.
        judges: Whether the agent has a network that can value a position.
        work: Roughly the seconds of one core that the playouts so far have taken.
    """

    def __init__(self, agent: BatchAgent, threads: int | None = None, keep_ends: bool = False) -> None:
        self._end_size = agent.game.internal.slot_dtype.itemsize if keep_ends else 0
        self.name = agent.played_by or agent.name
        judge = _judge_of(agent)
        self.judges = judge is not None
        self.work = 0.0
        self._playout_cost = _PLAYOUT_COST / 1e6  # the mean of the last ones, in seconds
        self._players: Sequence[BatchAgent] = [agent]  # one for each thread
        if isinstance(agent, CompiledAgent):
            self._players = [copy.deepcopy(agent) for _ in range(threads or usable_cores())]
            for player in self._players:
                player.reseed(0)
        self._judges = list(map(_judge_of, self._players))  # once, since connecting one takes milliseconds
        self._move_cost: float = _NETWORK_MOVE_COST
        if judge is not None:
            self._move_cost = judge.move_cost
        elif isinstance(agent, HeuristicAgent | RandomAgent):
            self._move_cost = _SIMPLE_MOVE_COST

    def affordable(self, seconds: float) -> int:
        """How many playouts like the last ones so much work pays for."""
        return max(int(seconds / self._playout_cost), 0)

    def play(
        self, state: State, seat: int, actions: Array, worlds: Array, horizon: int = TO_THE_END, mover: int = -1
    ) -> Outcomes:
        """Play each action, or `NO_ACTION`, and play on, with all that `seat` cannot know drawn from the world's key.

        An agent that `judges` stops after `horizon` moves. `mover` is the seat that led to the state, if it matters.
        """
        shape = len(worlds), state.game.num_players
        ends = np.zeros((len(worlds), self._end_size), np.uint8)
        outcomes = Outcomes(np.zeros(shape), np.zeros(shape), np.zeros(shape), ends)
        if not len(worlds):
            return outcomes
        mover = max(state.player, 0) if mover < 0 else mover
        threads = min(len(self._players), len(worlds))
        moves = np.zeros(threads, np.int64)

        def work(part: slice) -> None:
            thread = part.start
            own = np.arange(thread, len(worlds), threads)  # so that each thread gets its share of the long games
            for some in np.array_split(own, -(-len(own) // _MOST_ROWS)):
                batch = _imagined(state, seat, worlds[some])
                playing = self._players[thread], self._judges[thread]
                found, count = _finish(*playing, batch, actions[some], worlds[some], mover, horizon)
                moves[thread] += count
                for whole, piece in zip(outcomes, found, strict=True):
                    whole[some] = piece[:, : whole.shape[1]]

        share_rows(work, threads, threads)
        self._playout_cost = (int(moves.sum()) / len(worlds) * self._move_cost + _PLAYOUT_COST) / 1e6
        self.work += self._playout_cost * len(worlds)
        return outcomes

    def prospects(
        self, state: State, best: int, others: Sequence[int], worlds: Array
    ) -> dict[int, tuple[Prospect, ...]]:
        """For each other move, what `best` makes more or less likely. It takes statistics and a compiled agent."""
        statistics = state.game.internal.rules.statistics()
        agent = self._players[0]
        if statistics is None or not isinstance(agent, CompiledAgent):
            return dict.fromkeys(others, ())
        first = happenings(agent, state, best, worlds)
        return {other: prospects(statistics.groups, first, happenings(agent, state, other, worlds)) for other in others}


@kernel
def _redraw_copies(source: Array, configs: Array, seat: int, worlds: Array, copies: Array) -> None:
    for row in range(len(copies)):
        copy_into(copies[row], source[0])
        redraw(copies[row], configs[0], seat, worlds[row])
        advance(copies[row], configs[0], NO_ACTION, False, False)  # a rival's legal actions may depend on its secrets


def _imagined(state: State, seat: int, worlds: Array) -> Batch:
    """Unlike `Batch.take`, this is for any seat, and stays at a chance node or a forced move."""
    batch = state.game.batch(len(worlds), 0, autoreset=False)
    _redraw_copies(state.internal.slots, state.game.internal.configs, seat, worlds, batch.internal.slots)
    return batch


def _finish(
    agent: Any, judge: Judge | None, batch: Batch, actions: Array, worlds: Array, mover: int, horizon: int
) -> tuple[Outcomes, int]:
    """The outcomes, and the number of moves that they took."""
    game = batch.game
    slots = batch.internal.slots
    luck = np.zeros((batch.size, game.num_players))
    estimates = np.zeros_like(luck)
    if judge is not None:
        given = np.zeros(1, slots.dtype), slots, game.internal.configs, worlds, actions, mover, horizon
        moves = play_out(agent.params, judge.params, judge.measures_luck, *given, luck, estimates)
        partners = len(game.internal.rules.side(0))  # a network splits their side's chance among them
        luck *= partners
        estimates *= partners
    else:
        every_seat = np.full(batch.size, (1 << game.num_players) - 1)
        rows.play_rows(slots, game.internal.configs, actions, batch.internal.everywhere)
        agent.begin(np.arange(batch.size), every_seat, worlds)
        moves = agent.take_turns(batch, every_seat)
    scores, won = batch.internal.results()
    wins = win_shares(game, won, slots["status"] == TERMINATED)
    ends = slots.view(np.uint8).reshape(batch.size, -1)
    return Outcomes(np.where((slots["status"] == PLAYING)[:, None], estimates, wins), luck, scores, ends), moves
