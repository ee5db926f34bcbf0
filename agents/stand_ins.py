"""`champion` and the levels on changed components, which their networks never saw.

Some changes leave a network strong and others ruin it, and only play tells which. So the champion first plays a trial
against the heuristic. If it fails, search plays in its place, or the heuristic itself if search fails too.
"""

from enum import Enum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from paleogym.agents.champions import load_champion, weights_of
from paleogym.agents.heuristics import HeuristicAgent
from paleogym.agents.networks.afterstates import AfterstateAgent, evaluator_for
from paleogym.agents.networks.checkpoints import read_checkpoint
from paleogym.agents.registry import analyst_of, heuristic_of
from paleogym.agents.search.loading import under_search
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.core.internal.game import stored_options
from paleogym.jit.structs import Array
from paleogym.util import checks
from paleogym.util.notices import say_once

SIMULATIONS = 32  # of the champion's stand-in
HARD_SIMULATIONS = 8
_GAMES_A_SEAT = 16  # in each stage of a trial
_STAGES = 6
_MOST_MOVES = 200_000  # after which no further stage begins
_CONFIDENCE = 2.0  # standard errors
_TRIAL_SEED = 0x7121A1


class Trusted(Enum):
    CHAMPION = 0
    SEARCH = 1
    HEURISTIC = 2


def _has_other_components(game: Game) -> bool:
    """Whether they differ from those that the champion learnt."""
    options = read_checkpoint(weights_of(game), game).header["options"]
    if options == game.options:
        return False
    rules = type(game.internal.rules)
    return Game(rules, game.num_players, game.reward, stored_options(rules, options)).components != game.components


def _edge(results: Array, seats: Array) -> Array:
    """For each game, one seat's result less the table's mean."""
    return results[np.arange(len(seats)), seats] - results.mean(axis=1)


def _beats_the_heuristic(agent: BatchAgent) -> bool:
    """Whether it is clearly ahead: in wins or, where no game is won, in points."""
    game = agent.game
    rival = HeuristicAgent(game, _TRIAL_SEED)
    seats = np.arange(_GAMES_A_SEAT * game.num_players) % game.num_players
    own = 1 << seats
    others = (1 << game.num_players) - 1 - own
    wins = np.zeros(0)
    points = np.zeros(0)
    moves = 0
    for stage in range(_STAGES):
        batch = game.batch(len(seats), _TRIAL_SEED + stage, autoreset=False)
        while played := agent.take_turns(batch, own) + rival.take_turns(batch, others):
            moves += played
        scores, won = batch.internal.results()
        wins = np.append(wins, _edge(won / np.maximum(won.sum(axis=1, keepdims=True), 1), seats))
        points = np.append(points, _edge(scores, seats))
        edges = wins if wins.any() else points
        if abs(edges.mean()) > _CONFIDENCE * edges.std() / np.sqrt(len(edges)):
            return bool(edges.mean() > 0)
        if moves > _MOST_MOVES:
            break
    return False


def _search(game: Game, seed: int | None, simulations: int) -> BatchAgent:
    return under_search(f"mcts:{simulations}", HeuristicAgent(game, seed), seed, simulations)


@lru_cache(maxsize=64)
def _trusted(game: Game) -> Trusted:
    heuristic = heuristic_of(game)
    if heuristic is None or not _has_other_components(game):
        return Trusted.CHAMPION
    if _beats_the_heuristic(load_champion(game, _TRIAL_SEED)):
        return Trusted.CHAMPION
    can_search = heuristic.prospects is not None and not game.internal.rules.why_no_search
    if can_search and _beats_the_heuristic(_search(game, _TRIAL_SEED, SIMULATIONS)):
        return Trusted.SEARCH
    return Trusted.HEURISTIC


def _standing_in(agent: BatchAgent, name: str) -> BatchAgent:
    """The name stays, so that a stored game loads the same agent again."""
    say_once(f"the champion's network does not suit these components, so {name} is played by {agent.name}")
    agent.played_by = agent.name
    agent.name = name
    return agent


def _without_network(game: Game, seed: int | None, simulations: int) -> BatchAgent:
    return _search(game, seed, simulations) if _trusted(game) is Trusted.SEARCH else HeuristicAgent(game, seed)


def load_tried_champion(name: str, game: Game, seed: int | None, simulations: int | None) -> BatchAgent:
    """`champion` or, with simulations, `champion:N`."""
    if _trusted(game) is not Trusted.CHAMPION:
        return _standing_in(_without_network(game, seed, simulations or SIMULATIONS), name)
    if simulations is None:
        return load_champion(game, seed)
    return under_search(name, load_champion(game, seed, analyst_of(game)), seed, simulations)


class Levels(NamedTuple):
    """A game's `easy`, `medium` and `hard`. Each plays what it judges best, but judges worse than the champion."""

    errors: dict[str, float]  # by name: in the weights of `champion-v0`, as `evaluator_for` takes it
    heuristic_error: float  # of `easy`'s stand-in: the standard deviation of the logarithm of each weight's factor

    def load(self, name: str, game: Game, seed: int | None, style: str | None) -> BatchAgent:
        if style is not None:
            raise ValueError(f"{name} takes nothing after a colon, so no {checks.show(style)}")
        if _trusted(game) is not Trusted.CHAMPION:
            return _standing_in(self._stand_in(name, game, seed), name)
        checkpoint = read_checkpoint(weights_of(game, "champion-v0"), game)
        return AfterstateAgent(name, game, seed, evaluator_for(checkpoint, game, self.errors[name]))

    def _stand_in(self, name: str, game: Game, seed: int | None) -> BatchAgent:
        """On the default components, each is about as strong as its level."""
        if name == "hard":
            return _without_network(game, seed, HARD_SIMULATIONS)
        if name == "medium":
            return HeuristicAgent(game, seed)
        heuristic = heuristic_of(game)
        assert heuristic is not None
        errors = np.random.RandomState(0)  # whose stream is frozen
        fields = heuristic.weights.fields
        weights = {key: field.typical * errors.lognormal(0, self.heuristic_error) for key, field in fields.items()}
        agent = HeuristicAgent(game, seed, changes=weights)
        agent.name = "heuristic with errors"
        return agent
