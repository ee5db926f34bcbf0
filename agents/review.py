"""Reviews: how each seat's chance of winning moved through a game, and which of one seat's moves cost most."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from paleogym.agents.hints import Advice, compared, favourite, load_adviser, player_for, rates_moves
from paleogym.agents.playouts.estimates import Estimate, chance_of, difference_of, luck_weight
from paleogym.agents.playouts.playing import NO_ACTION, TO_THE_END, Outcomes, Playouts, joined, win_shares
from paleogym.agents.playouts.rating import Progress, Race
from paleogym.core.agent import BatchAgent
from paleogym.core.chance import branches
from paleogym.core.records import Record, first_state, play_event
from paleogym.core.state import State
from paleogym.jit.structs import Array

WORK = 40.0  # seconds of one core, as `Playouts.work` counts them. These are its shares:
_CHART_SHARE = 0.25
_SCREENING_SHARE = 0.15
_MEASURING_SHARES = {8: 0.25, 4: 0.35}  # by the number of suspects that are left
_CHARTED = 24  # positions
_FIRST_PLAYOUTS = 4  # which show what a playout costs
_MOST_PLAYOUTS = 1000  # of one position or move, in one stage
_HORIZON = 60  # moves, after which screening takes the network's estimate
_LUCK_WORLDS = 8


class Mistake(NamedTuple):
    """A move that is worse than the adviser's, by `cost`, with its 95% interval. `event` is its index in the record."""

    event: int
    played: Advice
    better: Advice
    cost: float
    low: float
    high: float


@dataclass(frozen=True)
class Review:
    """A game as one seat could judge it. Chances are from 0 to 1.

    Attributes:
        events: For each judged position, the number of the record's events before it.
        chances: Each seat's chance of winning in each of those positions. A finished game ends with its result.
        low: The lower end of the 95% interval of each chance.
        high: The upper end.
        mistakes: The seat's moves that clearly cost it something, the worst first, or None where moves are not rated.
        causes: What moved the seat's chance from the first position to the last: `luck` as a network judges it, `own
            moves`, which are the mistakes, and `the rest`. They add up. It is None without such a network.
        played_by: The agent that played the games out.
    """

    events: list[int]
    chances: Array
    low: Array
    high: Array
    mistakes: list[Mistake] | None
    causes: dict[str, float] | None
    played_by: str


class _Position(NamedTuple):
    event: int  # the number of the record's events before it
    state: State
    before_chance: State | None  # the first chance node since the last decision


class _Departure(NamedTuple):
    """A move that the adviser would not have made."""

    position: _Position
    played: int
    better: int


def review(record: Record, seat: int, agent: Any = "champion", progress: Progress = lambda done: None) -> Review:
    """Judge a recorded game from one seat, using only what that seat could know at each moment.

    Args:
        record: The game, finished or not.
        seat: Whose knowledge is used, and whose mistakes are listed.
        agent: The adviser, as `agents.load` takes it.
        progress: Called now and then with the fraction that is done.
    """
    seat = record.game.internal.seat(seat)
    adviser = load_adviser(agent, record.game)
    positions = list(_positions(record))
    if not positions:
        raise ValueError(f"{record.source} has no decision to review")
    reviewer = _Reviewer(adviser, seat, progress)
    charted = [positions[pick] for pick in np.unique(np.linspace(0, len(positions) - 1, _CHARTED).round().astype(int))]
    chances, low, high = reviewer.chart(charted)
    mistakes = None
    causes = None
    if rates_moves(record.game):
        mistakes = reviewer.mistakes(list(_departures(record, positions, seat, adviser)))
    if mistakes is not None and reviewer.playouts.judges:
        luck = sum((reviewer.luck(*pair) for pair in pairwise(positions)), 0.0)
        own = -sum((mistake.cost for mistake in mistakes), 0.0)
        causes = {"luck": luck, "own moves": own, "the rest": float(chances[-1, seat] - chances[0, seat]) - luck - own}
    progress(1.0)
    return Review([each.event for each in charted], chances, low, high, mistakes, causes, reviewer.playouts.name)


def _positions(record: Record) -> Iterator[_Position]:
    """The position before each decision, and the last one if anything can be said of it."""
    state = first_state(record)
    before_chance = None
    for index, event in enumerate(record.events):
        before = state.copy()
        play_event(record, state, index)
        if event.kind == "decision":
            yield _Position(index, before, before_chance)
            before_chance = None
        elif event.kind == "chance" and before_chance is None:
            before_chance = before
    if state.internal.over or len(state.legal_actions()) > 1:
        yield _Position(len(record.events), state, before_chance)


def _departures(record: Record, positions: list[_Position], seat: int, adviser: BatchAgent) -> Iterator[_Departure]:
    for position in positions:
        if position.state.player == seat and position.event < len(record.events):
            played = position.state.internal.action(str(record.events[position.event].name))
            if (better := favourite(position.state, adviser, position.event)) != played:
                yield _Departure(position, played, better)


def _result(state: State) -> Array:
    return win_shares(state.game, state.internal.results()[1][None], np.array([state.terminated]))[0]


class _Reviewer:
    def __init__(self, adviser: BatchAgent, seat: int, progress: Progress) -> None:
        self.playouts = Playouts(player_for(adviser), keep_ends=rates_moves(adviser.game))
        self._seat = seat
        self._progress = progress
        self._done = 0.0
        progress(0.0)

    def _count(self, share: float) -> int:
        """The playouts like the last that a share of the work pays for. That share then counts as done."""
        self._progress(self._done)
        self._done = min(self._done + share, 1.0)
        return min(self.playouts.affordable(share * WORK), _MOST_PLAYOUTS)

    def _play(self, state: State, seed: int, numbers: range, horizon: int = TO_THE_END, mover: int = -1) -> Outcomes:
        actions = np.full(len(numbers), NO_ACTION)
        return self.playouts.play(state, self._seat, actions, branches(seed, np.array(numbers)), horizon, mover)

    def chart(self, positions: list[_Position]) -> Array:
        """The chances, their lower ends and their upper ends, each by position and seat."""
        played = {}
        for event, state, _ in positions:
            if not state.internal.over:
                first = self._play(state, event, range(_FIRST_PLAYOUTS))
                count = max(self._count(_CHART_SHARE / _CHARTED), 2 * _FIRST_PLAYOUTS)
                played[event] = joined(first, self._play(state, event, range(_FIRST_PLAYOUTS, count)))
        weight = luck_weight(played.values())
        chart = []
        for event, state, _ in positions:
            if state.internal.over:
                chart.append([[share] * 3 for share in _result(state)])
            else:
                by_seat = (played[event].wins - weight * played[event].luck).T
                chart.append([[found.mean, found.low, found.high] for found in map(chance_of, by_seat)])
        return np.moveaxis(np.array(chart), -1, 0)

    def _cost(self, departure: _Departure, race: Race, share: float) -> Estimate:
        moves = departure.played, departure.better
        race.play_each(moves, _FIRST_PLAYOUTS // 2)
        race.play_each(moves, self._count(share) // 2)
        wins = race.wins()
        return difference_of(wins[departure.better], wins[departure.played])

    def mistakes(self, departures: list[_Departure]) -> list[Mistake]:
        """Short playouts pick the suspects. The costliest of many estimates are too high, so new ones measure them."""
        costs = {}
        for index, each in enumerate(departures):
            short = Race(self.playouts, each.position.state, 2 * each.position.event, _HORIZON)
            costs[index] = self._cost(each, short, _SCREENING_SHARE / len(departures))
        races = [Race(self.playouts, each.position.state, 2 * each.position.event + 1) for each in departures]
        measured: dict[int, Estimate] = {}
        for count, share in _MEASURING_SHARES.items():
            suspects = sorted(costs, key=lambda index: -costs[index].mean)[:count]
            costs = {index: self._cost(departures[index], races[index], share / count) for index in suspects}
            measured |= costs

        mistakes = []
        for index, cost in measured.items():
            position, played, better = departures[index]
            if cost.low > 0:
                advised, worse = compared(races[index], better, [played])
                mistakes.append(Mistake(position.event, worse, advised, cost.mean, cost.low, cost.high))
        return sorted(mistakes, key=lambda mistake: -mistake.cost)

    def luck(self, last: _Position, position: _Position) -> float:
        """The network's value of a position, less its mean value after all that chance could have brought instead."""
        if position.before_chance is None:
            return 0.0
        given = position.event, range(_LUCK_WORLDS), 0, last.state.player
        others = self._play(position.before_chance, *given)
        state = position.state
        real = _result(state) if state.internal.over else self._play(state, *given).wins.mean(axis=0)
        return float((real - (others.wins - others.luck).mean(axis=0))[self._seat])
