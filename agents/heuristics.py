"""The agent that plays by a game's registered `Heuristic`."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from paleogym.agents.compiled import CompiledAgent, choose
from paleogym.agents.guides import Guide, returns_from_logits
from paleogym.agents.registry import has_heuristic, heuristic_of
from paleogym.core.chance import Stream, below
from paleogym.core.contract import Config
from paleogym.core.engine import Slot
from paleogym.core.game import Game
from paleogym.jit.intrinsics import lowest_bit
from paleogym.jit.kernels import Hook, kernel
from paleogym.jit.structs import Array, Struct, nested, typed
from paleogym.util import checks

rate = Hook("rate", 1)
prospects = Hook("prospects", 1)
stage = Hook("stage", 1)


@cache
def _params_dtype(weights: type[Struct], actions: int) -> np.dtype[Any]:
    fields = {"weights": nested(weights), "ratings": typed(np.float64, actions)}
    return type("Params", (Struct,), fields).dtype  # type: ignore[attr-defined]


@kernel(inline=True)
def choose_best_rated(params: Array, slot: Slot, config: Config, stream: Stream) -> int:
    """The legal action with the highest rating; one of them at random if several share it."""
    ratings = params[0].ratings
    rate(slot.position, config, params[0].weights, slot.player, slot.legal, ratings)
    best, ties = -1, 0
    for word in range(len(slot.legal)):
        bits = slot.legal[word]
        while bits:
            action = 64 * word + lowest_bit(bits)
            bits &= bits - 1
            if best < 0 or ratings[action] > ratings[best]:
                best, ties = action, 1
            elif ratings[action] == ratings[best]:
                ties += 1
                if below(stream, ties) == 0:
                    best = action
    return best


@kernel
def _ratings_as_priors(params: Array, slot: Slot, config: Config, logits: Array) -> None:
    ratings = params[0].ratings
    rate(slot.position, config, params[0].weights, slot.player, slot.legal, ratings)
    for action in range(len(logits)):
        logits[action] = ratings[action]


@kernel
def _prospects_as_values(params: Array, slot: Slot, config: Config, values: Array) -> None:
    prospects(slot.position, config, params[0].weights, values)
    returns_from_logits(values, config)


@kernel(inline=True)
def heuristic_stage(params: Any, slot: Slot, config: Config) -> int:
    return stage(slot.position, config, slot.player)


class HeuristicAgent(CompiledAgent):
    """A game's heuristic, in one of its styles, with any weights changed."""

    def __init__(
        self,
        game: Game,
        seed: int | None,
        style: str | None = None,
        changes: Mapping[str, float] | None = None,
    ) -> None:
        heuristic = heuristic_of(game)
        if heuristic is None and has_heuristic(game):
            raise ValueError(f"{game.name} has no heuristic that rates actions")
        if heuristic is None:
            others = "random" if game.internal.rules.why_no_search else "random, mcts"
            raise ValueError(f"{game.name} has no heuristic agent: give {others}, a checkpoint or file.py:Class")
        values = {name: field.typical for name, field in heuristic.weights.fields.items()}
        if style is not None:
            if not heuristic.styles:
                raise ValueError(f"the heuristic of {game.name} has no styles, so no {checks.show(style)}")
            style = checks.choice(style, "style", heuristic.styles)
            values |= heuristic.styles[style]
        params = np.zeros(1, _params_dtype(heuristic.weights, game.num_actions))  # type: ignore[arg-type]
        for name, value in (values | dict(changes or {})).items():
            params["weights"][checks.choice(name, "weight", heuristic.weights.fields)] = value
        super().__init__("heuristic" if style is None else f"heuristic:{style}", game, seed, params)

    def _connect(self) -> None:
        heuristic = heuristic_of(self.game)
        assert heuristic is not None
        rate.implement(self.game.internal.configs[0], heuristic.rate)
        if heuristic.prospects is not None:
            prospects.implement(self.game.internal.configs[0], heuristic.prospects)
        stage.implement(self.game.internal.configs[0], heuristic.stage)
        choose.implement(self.params, choose_best_rated)

    def guide(self) -> Guide:
        heuristic = heuristic_of(self.game)
        assert heuristic is not None
        return Guide(
            priors=_ratings_as_priors,
            values=_prospects_as_values,
            rollout=choose_best_rated,
            stage=heuristic_stage,
            lookahead=heuristic.lookahead,
            expand_after=128,  # its own moves are a steadier estimate than the first few tries of other moves
            stops_early=True,
            prior_weight=0.001,
        )
