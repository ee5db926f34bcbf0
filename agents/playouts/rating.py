"""`rate_moves`: a race among the legal moves, in which the close ones get most of the playouts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from paleogym.agents import loading
from paleogym.agents.playouts.estimates import Estimate, chance_of, luck_weight
from paleogym.agents.playouts.playing import TO_THE_END, Outcomes, Playouts, joined, playout_agent
from paleogym.agents.playouts.prospects import Prospect
from paleogym.agents.playouts.reasons import Reason, parts_of, reasons
from paleogym.core.chance import branches
from paleogym.core.state import State
from paleogym.jit.structs import Array
from paleogym.util import checks
from paleogym.util.threads import MAX_THREADS

MAX_PLAYOUTS = 1_000_000
ROUNDS = 12  # of a race, after the first
_SHORT_PLAYOUTS = 60  # of each move, for its prospects
Progress = Callable[[float], None]


class RatedMove(NamedTuple):
    """What a move is worth to the seat that makes it.

    Attributes:
        action: Its id.
        win_rate: The seat's chance of winning after it. A shared win is split, and nobody wins a truncated game.
        low: The lower end of the 95% interval of `win_rate`.
        high: The upper end.
        margin: The seat's mean final score, less the mean of the other seats'.
        playouts: The games that were played out after it.
    """

    action: int
    win_rate: float
    low: float
    high: float
    margin: float
    playouts: int


class Race:
    """The playouts of some moves of one position. Each move's n-th playout is in the same world."""

    def __init__(self, playouts: Playouts, state: State, seed: int, horizon: int = TO_THE_END) -> None:
        self.outcomes: dict[int, Outcomes] = {}  # by action
        self._playouts = playouts
        self._state = state
        self._seed = seed
        self._horizon = horizon

    def count(self, action: int) -> int:
        return len(self.outcomes[action].wins) if action in self.outcomes else 0

    def play(self, counts: Mapping[int, int]) -> None:
        """So many more playouts, by action."""
        if not any(counts.values()):
            return
        actions = np.repeat(list(counts), list(counts.values()))
        numbers = np.concatenate([self.count(action) + np.arange(more) for action, more in counts.items()])
        worlds = branches(self._seed, numbers)
        found = self._playouts.play(self._state, self._state.player, actions, worlds, self._horizon)
        for action in counts:
            own = Outcomes(*(part[actions == action] for part in found))
            self.outcomes[action] = joined(self.outcomes[action], own) if action in self.outcomes else own

    def play_each(self, actions: Iterable[int], count: int) -> None:
        self.play(dict.fromkeys(actions, count))

    def play_hopeful(self, count: int, places: int) -> None:
        """Give each playout to the move whose interval reaches highest, but let at least `places` moves share them."""
        estimates = self.estimates()
        means = np.array([estimate.mean for estimate in estimates.values()])
        reaches = np.array([estimate.high for estimate in estimates.values()]) - means
        played = np.array([self.count(action) for action in estimates])
        most = -(-count // min(places, len(estimates)))
        more = np.zeros_like(played)
        for _ in range(count):
            hopes = means + reaches * np.sqrt(played / (played + more))
            more[np.where(more < most, hopes, -np.inf).argmax()] += 1
        self.play(dict(zip(estimates, more.tolist(), strict=True)))

    def wins(self) -> dict[int, Array]:
        """By action: the mover's result in each playout, less its luck."""
        weight = luck_weight(self.outcomes.values())
        seat = self._state.player
        return {action: each.wins[:, seat] - weight * each.luck[:, seat] for action, each in self.outcomes.items()}

    def estimates(self) -> dict[int, Estimate]:
        return {action: chance_of(wins) for action, wins in self.wins().items()}

    def ranking(self) -> list[RatedMove]:
        moves = [
            RatedMove(action, found.mean, found.low, found.high, self._margin(action), self.count(action))
            for action, found in self.estimates().items()
        ]
        return sorted(moves, key=lambda move: (-move.win_rate, -move.margin))

    def reasons(self, best: int, others: Iterable[int]) -> dict[int, tuple[Reason, ...]]:
        """For each other move, how the final scores after `best` differ. The playouts must keep their ends."""
        game = self._state.game
        parts = parts_of(game, self.outcomes[best].ends)
        return {
            other: reasons(game, self._state.player, parts, parts_of(game, self.outcomes[other].ends))
            for other in others
        }

    def prospects(self, best: int, others: Sequence[int]) -> dict[int, tuple[Prospect, ...]]:
        """For each other move, how the next rounds after `best` differ."""
        return self._playouts.prospects(self._state, best, others, branches(self._seed, np.arange(_SHORT_PLAYOUTS)))

    def _margin(self, action: int) -> float:
        scores = self.outcomes[action].scores.mean(axis=0)
        own = scores[self._state.player]
        return float(own - (scores.sum() - own) / max(len(scores) - 1, 1))


def rate_moves(
    state: State,
    playouts: int = 2000,
    seed: int | None = 0,
    *,
    agent: Any = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> list[RatedMove]:
    """Rate each legal move by playing the game out after it, and return them all, the best first.

    The moves share their dice, and whatever the seat to move cannot know is drawn afresh for each playout.

    Args:
        state: A position in which a seat is to move. It is not changed.
        playouts: The games to play out in all. Each move gets at least one, and most go to those that could be best.
        seed: Fixes the dice and the secrets.
        agent: Who plays on in every seat, as `load` takes it. By default it is the game's champion, or else its
            heuristic, or else `random`.
        threads: The cores to use, by default all. It does not change the result.
        progress: Called now and then with the fraction that is done.
    """
    check_decision(state)
    playouts = checks.integer(playouts, "playouts", 1, MAX_PLAYOUTS)
    seed = checks.seed(seed)
    threads = None if threads is None else checks.integer(threads, "threads", 1, MAX_THREADS)
    if progress is not None and not callable(progress):
        raise ValueError(f"progress must be a function of the fraction that is done, not {checks.show(progress)}")
    player = playout_agent(state.game) if agent is None else loading.load(agent, state.game, 0)
    race = Race(Playouts(player, threads), state, seed)
    legal = state.legal_actions()
    first = max(playouts // (4 * len(legal)), 1)
    race.play_each(legal, first)
    done = first * len(legal)
    for rounds_left in range(ROUNDS, 0, -1):
        if (count := (playouts - done) // rounds_left) > 0:
            race.play_hopeful(count, places=2)
            done += count
        if progress is not None:
            progress(min(done / playouts, 1.0))
    return race.ranking()


def check_decision(state: Any) -> None:
    if not isinstance(state, State):
        raise ValueError(f"state must be a State, such as an environment's game_state, not {checks.show(state)}")
    if state.player < 0:
        raise ValueError(f"there is no move to rate: {'chance is next' if state.is_chance else 'the game is over'}")
