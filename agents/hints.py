"""Hints: a few good moves, each with the chance of winning that playouts give it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from paleogym.agents import loading
from paleogym.agents.compiled import CompiledAgent
from paleogym.agents.playouts.estimates import Estimate, difference_of
from paleogym.agents.playouts.playing import Playouts, playout_agent, without_search
from paleogym.agents.playouts.prospects import Prospect
from paleogym.agents.playouts.rating import Progress, Race, check_decision
from paleogym.agents.playouts.reasons import Reason
from paleogym.agents.registry import analyst_of
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.util import checks

HINTS = 3
WORK = 3.0  # seconds of one core, as `Playouts.work` counts them
_MOST_PLAYOUTS = 6000
_FIRST_PLAYOUTS = 8  # of each move. The adviser's show what a playout costs.
_PLAYOUTS_TO_SHOW = 200  # a third move gets a chance only if there is time for so many of each ...
_PLAYOUTS_TO_RACE = 500  # ... and further moves compete for its place only with so many
_ROUNDS = 9
_RACING_ROUNDS = 3  # of those, which find the moves to show
_PRECISE = 0.04  # an interval this wide needs no more playouts


class Advice(NamedTuple):
    """A move, and the mover's chance of winning after it with its 95% interval, or None if the move is not rated."""

    action: int
    chance: float | None = None
    low: float | None = None
    high: float | None = None
    reasons: tuple[Reason, ...] = ()  # what the advised move adds to the final scores, against this one
    prospects: tuple[Prospect, ...] = ()  # and what it makes more or less likely in the next rounds

    @classmethod
    def of(cls, action: int, estimate: Estimate) -> "Advice":
        return cls(action, estimate.mean, estimate.low, estimate.high)


def compared(race: Race, best: int, others: Sequence[int]) -> list[Advice]:
    """The advised move of a race, and then the others, each with how it differs from that one."""
    estimates = race.estimates()
    reasons = race.reasons(best, others)
    prospects = race.prospects(best, others)
    worse = (
        Advice.of(other, estimates[other])._replace(reasons=reasons[other], prospects=prospects[other])
        for other in others
    )
    return [Advice.of(best, estimates[best]), *worse]


def load_adviser(agent: Any, game: Game, seed: int | None = 0) -> BatchAgent:
    """As `agents.load`, but for the reward `"win"`, which is what hints and reviews are about.

    `champion` stands for the game's analyst.
    """
    if game.reward != "win":
        game = Game(type(game.internal.rules), game.num_players, "win", game.options)
    is_champion = isinstance(agent, str) and checks.plain(agent) == "champion"
    return loading.load(analyst_of(game) if is_champion else agent, game, seed)


def player_for(adviser: BatchAgent) -> BatchAgent:
    """Who plays the games out: the adviser without its search or, if it runs in Python, the game's own best."""
    return without_search(adviser) if isinstance(adviser, CompiledAgent) else playout_agent(adviser.game)


def playout_name(adviser: BatchAgent) -> str:
    player = player_for(adviser)
    return player.played_by or player.name


def rates_moves(game: Game) -> bool:
    """Playouts forget what rivals' moves gave away, so they misjudge moves where search does."""
    return not game.internal.rules.why_no_search


def favourite(state: State, adviser: BatchAgent, seed: int) -> int:
    """The adviser's move, from only what the seat to move knows."""
    seen = state.resample(state.player, seed)
    policy = adviser.policy(seen)
    return adviser.act(seen) if policy is None else int(policy.probabilities.argmax())


def advise(state: State, adviser: BatchAgent, seed: int = 0, progress: Progress = lambda done: None) -> list[Advice]:
    """The best few moves for the seat to move. The adviser's own leads, unless playouts show a better one."""
    check_decision(state)
    own = favourite(state, adviser, seed)
    if not rates_moves(state.game):
        return [Advice(own)]
    player = player_for(adviser)
    playouts = Playouts(player, keep_ends=True)
    race = Race(playouts, state, seed)
    race.play_each([own], _FIRST_PLAYOUTS)
    moves, favourites = _by_preference(state, player, own, seed)
    affordable = min(playouts.affordable(WORK), _MOST_PLAYOUTS)
    rated = HINTS if affordable >= HINTS * _PLAYOUTS_TO_SHOW else HINTS - 1
    race.play_each(moves[1 : max(rated, favourites, affordable // _PLAYOUTS_TO_RACE)], _FIRST_PLAYOUTS)
    shown = _finish_race(race, playouts, own, progress)

    order = [move.action for move in race.ranking() if move.action in shown]
    wins = race.wins()
    lead = difference_of(wins[order[0]], wins[own])
    # Where a weaker agent plays the games out, its playouts are no ground to overrule the adviser.
    if player is not adviser or lead.mean < lead.error:
        order.sort(key=lambda action: action != own)
    return [*compared(race, order[0], order[1:]), *map(Advice, moves[len(order) : HINTS])]


def _by_preference(state: State, player: BatchAgent, own: int, seed: int) -> tuple[list[int], int]:
    """The legal moves, `own` and then the player's best first, and how many of them tie for its favourite."""
    policy = player.policy(state.resample(state.player, seed))
    odds = np.ones(state.game.num_actions) if policy is None else policy.probabilities
    moves = sorted(state.legal_actions(), key=lambda action: (action != own, -odds[action]))
    return moves, int((odds[moves] == odds[moves].max()).sum())


def _finish_race(race: Race, playouts: Playouts, own: int, progress: Progress) -> list[int]:
    """Find the moves to show, and spend the rest of the work on their chances."""
    shown = list(race.outcomes)
    for done in range(_ROUNDS):
        progress(done / _ROUNDS)
        count = min(playouts.affordable(WORK - playouts.work) // (_ROUNDS - done), _MOST_PLAYOUTS // _ROUNDS)
        if len(shown) > HINTS and done < _RACING_ROUNDS:
            race.play_hopeful(count, places=HINTS + 1)
            continue
        if len(shown) > HINTS:
            shown = [own, *(move.action for move in race.ranking() if move.action != own)][:HINTS]
        estimates = race.estimates()
        if vague := [action for action in shown if estimates[action].high - estimates[action].low > _PRECISE]:
            race.play_each(vague, count // len(vague))
    progress(1.0)
    return shown
