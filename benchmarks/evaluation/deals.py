"""An agent's games against tables of one opponent, and the figures that come of them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from paleogym.benchmarks.evaluation.pools import open_deals
from paleogym.benchmarks.evaluation.scores import Difference, Exploit, Score, WinRate
from paleogym.benchmarks.intervals import margins, stratified_mean, win_interval
from paleogym.benchmarks.tournament.entrants import isolated_entrants
from paleogym.benchmarks.tournament.seating import Seating
from paleogym.benchmarks.tournament.shards import Tournament
from paleogym.benchmarks.tournament.supervision import NO_TIMEOUTS, Timeouts
from paleogym.benchmarks.tournament.tally import Tally
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.jit.structs import Array

Entrant = tuple[Any, BatchAgent]  # as given, and as loaded


def one_against_table(
    game: Game,
    one: Entrant,
    others: Entrant,
    deals: int,
    seed: int,
    timeouts: Timeouts = NO_TIMEOUTS,
    shared_dice: bool = True,
) -> Tournament:
    """Entrant 0 takes each seat of each deal in turn, and the others fill the rest."""
    players = game.num_players
    given, loaded = zip(one, *[others] * (players - 1), strict=True)
    isolated = isolated_entrants(given, loaded, timeouts.move is not None)
    seating = Seating(players, players, seed, shared_dice)
    return Tournament(game, loaded, seating, deals * players, False, timeouts, isolated, chance=open_deals)


class Played(NamedTuple):
    """How entrant 0 of some tournaments fared."""

    name: str
    players: int
    wins: Array  # by opponent and deal: the share of the games
    margins: Array  # the same: their mean
    usage: Counter[str]

    @classmethod
    def of(cls, name: str, tally: Tally) -> Self:
        players = tally.seating.players
        held = tally.tables == 0
        wins = tally.by_deal(tally.shares(), held) / players
        leads = tally.by_deal(margins(tally.scores), held) / players
        return cls(name, players, wins[None], leads[None], tally.usage[0])

    @classmethod
    def joined(cls, name: str, parts: Sequence[Self]) -> Self:
        usage = Counter[str]()
        for part in parts:
            usage.update(part.usage)  # which keeps a count of 0, as a sum does not
        wins = np.vstack([part.wins for part in parts])
        return cls(name, parts[0].players, wins, np.vstack([part.margins for part in parts]), usage)

    def win_rate(self) -> tuple[float, float, float]:
        """With the ends of its interval."""
        by_opponent = self.wins.mean(axis=1).repeat(self.wins.shape[1])
        games = np.full(self.wins.size, self.players)
        return float(self.wins.mean()), *win_interval(self.wins.ravel() * self.players, games, by_opponent)


def mean_margin(values: Array) -> tuple[float, float, float]:
    """From margins by opponent and deal, with the ends of its interval."""
    mean, reach, _ = stratified_mean(values, 0)
    return mean, mean - reach, mean + reach


def score(name: str, by_opponent: Sequence[Played], exploit: Exploit | None) -> Score:
    whole = Played.joined(name, by_opponent)
    each = [WinRate(part.name, *part.win_rate(), *mean_margin(part.margins)) for part in by_opponent]
    return Score(name, *whole.win_rate(), *mean_margin(whole.margins), each, exploit, dict(whole.usage) or None)


def difference(first: Played, second: Played) -> Difference:
    step = 1 / first.players
    mean, reach, paired = stratified_mean(first.wins - second.wins, step)
    unpaired = sum(stratified_mean(each.wins, step)[2] for each in (first, second))
    saved = 1 - paired / unpaired if unpaired else None
    interval = max(-1.0, mean - reach), min(1.0, mean + reach)
    return Difference(first.name, second.name, mean, *interval, saved, *mean_margin(first.margins - second.margins))
