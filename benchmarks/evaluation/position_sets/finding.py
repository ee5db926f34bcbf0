"""Finding a position for a set: one from each game, among weak and strong players."""

from collections import Counter
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

import paleogym.agents
from paleogym.agents.playouts.playing import Playouts, playout_agent
from paleogym.agents.registry import agents_of, has_heuristic
from paleogym.benchmarks.evaluation.position_sets.files import SPLITS, stored_position
from paleogym.benchmarks.evaluation.position_sets.labels import LEAST_SPREAD, Labeller, moves_differ
from paleogym.core.agent import BatchAgent
from paleogym.core.chance import branches
from paleogym.core.entities import verb_of
from paleogym.core.game import Game
from paleogym.core.state import State

_LEVELS = ("easy", "medium", "hard")
_TRIES_A_GAME = 10
_MOST_GAMES = 100  # for one position
_RARE_EVERY = 25  # test positions, of which the last is of a rare kind
_MOST_RARE_GAMES = 500
_CENSUS_GAMES = 200
_CENSUS = -1  # a branch of the set's seed, beside the splits
_SETS = -201  # a branch of the seed, so that a set shares no game with a batch or an arena
_DEAL, _TABLE, _AGENTS, _ORDER, _LABELS = range(5)  # branches of a game's seed
_ONLY_ROW = np.zeros(1, np.int64)


class Place(NamedTuple):
    """In a set. With the set's seed, it decides the position."""

    split: str
    number: int


class Finder:
    """A worker that gives the line of a set for a place. `playouts` has the count for each split."""

    def __init__(self, game: Game, seed: int, playouts: dict[str, int], horizon: int) -> None:
        self._game = game
        self._seed = branches(seed, _SETS)
        self._players = _players_for(game)
        self._verbs = [verb_of(game.action_name(action)) for action in range(game.num_actions)]
        shared = Playouts(playout_agent(game), threads=1)
        self._labellers = {split: Labeller(shared, horizon, count) for split, count in playouts.items()}

    def __call__(self, place: Place) -> tuple[Place, dict[str, Any]]:
        turn, rest = divmod(place.number + 1, _RARE_EVERY)
        entry = None
        if place.split == "test" and rest == 0 and self._rare_kinds:
            entry = self._found(place, _MOST_RARE_GAMES, self._rare_kinds[turn % len(self._rare_kinds)])
        entry = entry or self._found(place, _MOST_GAMES)  # the moves of a rare kind may never differ
        if entry is None:
            raise ValueError(
                f"in {_MOST_GAMES} games of {self._game.name}, no decision was found whose moves differ by "
                f"{LEAST_SPREAD:.0%} in their chance of winning"
            )
        return place, entry

    def _found(self, place: Place, games: int, kind: str | None = None) -> dict[str, Any] | None:
        """The first decision whose moves differ, in at most so many games."""
        labeller = self._labellers[place.split]
        key = branches(branches(self._seed, SPLITS.index(place.split)), place.number)
        for game_seed in branches(key, np.arange(games)).tolist():
            decisions = [state for state in self._decisions(game_seed) if kind is None or self._kind(state) == kind]
            tried = self._rare_first(decisions, game_seed)[:_TRIES_A_GAME]
            seeds = branches(branches(game_seed, _LABELS), np.arange(len(tried))).tolist()
            for state, seed in zip(tried, seeds, strict=True):
                scouts = labeller.scout(state, seed)
                if moves_differ(scouts):
                    entry = {"split": place.split, "kind": self._kind(state), "position": stored_position(state)}
                    return entry | labeller.label(state, scouts, seed)._asdict()
        return None

    @cached_property
    def _rare_kinds(self) -> list[str]:
        """Those that come up less than once a game, which a thousand positions could miss."""
        seeds = branches(branches(self._seed, _CENSUS), np.arange(_CENSUS_GAMES)).tolist()
        counts = Counter(self._kind(state) for seed in seeds for state in self._decisions(seed))
        return sorted(kind for kind, count in counts.items() if count < _CENSUS_GAMES)

    def _decisions(self, seed: int) -> list[State]:
        """Those of one game, in which each seat has a player drawn at random."""
        game = self._game
        draws = branches(branches(seed, _TABLE), np.arange(game.num_players))
        table = [self._players[draw % len(self._players)] for draw in draws.tolist()]
        for number, player in enumerate(self._players):
            player.begin(_ONLY_ROW, np.full(1, (1 << game.num_players) - 1), branches(branches(seed, _AGENTS), number))
        state = game.new(branches(seed, _DEAL).item())
        decisions = []
        while state.player >= 0:
            decisions.append(state.copy())
            state.step(table[state.player].act(state))
        return decisions

    def _rare_first(self, decisions: list[State], seed: int) -> list[State]:
        """In a random order, in which a sort of decision comes first in proportion to the root of its frequency."""
        sorts = [frozenset(self._verbs[action] for action in state.legal_actions()) for state in decisions]
        counts = Counter(sorts)
        uniform = (branches(branches(seed, _ORDER), np.arange(len(decisions))) + 0.5) / 2.0**64
        waits = -np.log(uniform) * np.sqrt([counts[sort] for sort in sorts])
        return [decisions[index] for index in waits.argsort()]

    def _kind(self, state: State) -> str:
        """The phase, if the game names one, or else the first word of the first legal action."""
        phase = stored_position(state).get("phase")
        return phase if isinstance(phase, str) else self._verbs[state.legal_actions()[0]]


def _players_for(game: Game) -> list[BatchAgent]:
    named = agents_of(game).named
    names = ["random", *(level for level in _LEVELS if level in named)]
    if has_heuristic(game):
        names.append("heuristic")
    strongest = playout_agent(game) if "champion" in named else paleogym.agents.load("mcts:32", game, 0)
    return [*(paleogym.agents.load(name, game, 0) for name in names), strongest]
