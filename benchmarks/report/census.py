"""Counts what happened in each game, from its events."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from paleogym.core import contract
from paleogym.core.contract import TERMINATED, Config
from paleogym.core.engine import NOBODY, winners_of
from paleogym.core.game import Game
from paleogym.core.records import KINDS
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Named

MAX_GAMES = 200_000  # each keeps about a kilobyte
MOST_STAGES = 60  # rounds after which the lead is noted
TENTHS = 10  # the stages of a game without rounds
_MOST_NAMED_ACTIONS = 40  # more are grouped by their first word
_DECISION = KINDS.index("decision")


class Census(NamedTuple):
    """A row for each game."""

    scores: Array  # by seat
    won: Array  # by seat
    finished: Array  # by its rules
    decisions: Array
    rounds: Array  # 0 in a game without rounds
    leaders: Array  # by stage: the set of seats with the highest score after it; empty from the last stage on
    counts: Array  # by seat and thing
    parts: dict[str, Array]  # by seat

    def joined(self, *others: "Census") -> "Census":
        pieces = (self, *others)
        arrays = (np.concatenate(column) for column in zip(*(piece[:-1] for piece in pieces), strict=True))
        names = dict.fromkeys(name for piece in pieces for name in piece.parts)
        parts = {
            name: np.concatenate([piece.parts.get(name, np.zeros_like(piece.scores)) for piece in pieces])
            for name in names
        }
        return Census._make([*arrays, parts])


@kernel(inline=True)
def _count_nothing(before: Any, after: Any, config: Config, seat: int, number: int, counts: Array) -> None:
    pass


@kernel(inline=True)
def _no_round(position: Any, config: Config) -> int:
    return 0


@kernel
def _leaders(position: Any, config: Config) -> int:
    best, seats = -(2**62), 0
    for seat in range(config.players):
        score = contract.score(position, config, seat, False)
        if score > best:
            best, seats = score, 0
        if score == best:
            seats |= 1 << seat
    return seats


@kernel
def _count_game(log: Array, slots: Array, configs: Array, row: int, out: tuple[Array, ...]) -> None:
    """`log` has each event's kind, seat and number, and `slots` the slot before each event and after the last."""
    scores, won, finished, decisions, rounds, leaders, counts = out
    config, last, stage = configs[0], slots[len(log)], 0
    for index in range(len(log)):
        before, after = slots[index].position, slots[index + 1].position
        contract.count(before, after, config, log[index, 1], log[index, 2], counts[row])
        decisions[row] += log[index, 0] == _DECISION
        now = contract.round_of(after, config) - 1
        if now < 0:
            now = min(TENTHS * (index + 1) // len(log), TENTHS - 1)
        if index > 0 and stage < now <= MOST_STAGES:
            leaders[row, now - 1] = _leaders(after, config)
        stage = now
    finished[row], rounds[row], winners = (
        last.status == TERMINATED,
        contract.round_of(last.position, config),
        winners_of(last, config),
    )
    for seat in range(config.players):
        scores[row, seat] = contract.score(last.position, config, seat, False)
        won[row, seat] = winners >> seat & 1


def _kinds_of_action(game: Game) -> list[str]:
    names = game.internal.action_names
    return list(names) if len(names) <= _MOST_NAMED_ACTIONS else [name.split()[0] for name in names]


def groups_of(game: Game) -> dict[str, Sequence[str]]:
    """The names of the things that are counted, under their headings."""
    statistics = game.internal.rules.statistics()
    return dict(statistics.groups) if statistics else {"Actions": list(dict.fromkeys(_kinds_of_action(game)))}


class CensusTaker:
    """Fills a census, one game at a time."""

    def __init__(self, game: Game, games: int) -> None:
        self._game, statistics = game, game.internal.rules.statistics()
        contract.count.implement(game.internal.configs[0], statistics.counter if statistics else _count_nothing)
        contract.round_of.implement(game.internal.configs[0], statistics.round if statistics else _no_round)
        things = [name for names in groups_of(game).values() for name in names]
        self._thing_of = None if statistics else np.array([things.index(kind) for kind in _kinds_of_action(game)])
        by_seat = games, game.num_players
        self.census = Census(
            scores=np.zeros(by_seat, np.int32),
            won=np.zeros(by_seat, np.bool_),
            finished=np.zeros(games, np.bool_),
            decisions=np.zeros(games, np.int32),
            rounds=np.zeros(games, np.int32),
            leaders=np.zeros((games, MOST_STAGES), np.uint16),
            counts=np.zeros((*by_seat, len(things)), np.int32),
            parts={},
        )

    def add(self, row: int, log: Array, slots: Array) -> None:
        census, game = self.census, self._game
        _count_game(log, slots, game.internal.configs, row, tuple(census[:-1]))
        if self._thing_of is not None:
            moves = log[log[:, 1] != NOBODY]
            np.add.at(census.counts[row], (moves[:, 1], self._thing_of[moves[:, 2]]), 1)
        last = Named(slots[len(log)]["position"])
        for seat in range(game.num_players):
            parts = game.internal.rules.score_parts(last, seat) or {"score": census.scores[row, seat]}
            for name, points in parts.items():
                if name not in census.parts:
                    census.parts[name] = np.zeros_like(census.scores)
                census.parts[name][row, seat] = points
