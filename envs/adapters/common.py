"""What every adapter shares: its arguments, its spaces, its start states and the price of an illegal action."""

import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.registry import load
from paleogym.util import checks

# PettingZoo's tests and Minari's collector pass these to `reset` for their own purposes.
_OTHER_LIBRARIES_OPTIONS = ("options", "minari_autoseed")

HOW_TO_MASK_ONE_SEAT = (
    "Choose among the actions that env.action_masks() or info['action_mask'] allows, as sb3_contrib's MaskablePPO "
    "does. For a library that reads the mask from the observation, pass mask_in_observation=True"
)
HOW_TO_MASK_EVERY_SEAT = (
    "Choose among the actions that observation['action_mask'] allows, as with env.action_space(agent).sample(mask)"
)


def game_from(game: str | Game, options: Mapping[str, Any]) -> Game:
    if not isinstance(game, Game):
        return load(game, **options)
    # An id such as paleogym/StoneAge-v0 brings its version along.
    if given := [key for key, value in options.items() if (key, value) != ("version", game.version)]:
        raise ValueError(f"a loaded game already has its options, so {', '.join(given)} cannot be given")
    return game


def encoded_space(game: Game, views: int = 1) -> spaces.Box:
    low, high = game.internal.encoded_range
    return spaces.Box(np.tile(low, views), np.tile(high, views), dtype=np.float32)


def masked_space(game: Game) -> spaces.Dict:
    return spaces.Dict(observation=encoded_space(game), action_mask=spaces.Box(0, 1, (game.num_actions,), np.int8))


def reset_options(options: Any, known: Collection[str] = ("state",)) -> Mapping[str, Any]:
    """The `options` of a `reset`. An unknown one may be meant for a wrapper, so it only gets a warning."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise ValueError(f"options must be a dictionary, such as {{'state': state}}, not {checks.show(options)}")
    for key in options:
        if key not in known and key not in _OTHER_LIBRARIES_OPTIONS:
            hint = checks.suggestion(key, known)
            warnings.warn(
                f"reset() ignores the option {checks.show(key)}{hint}; it knows {', '.join(known)}", stacklevel=3
            )
    return options


def start_state(game: Game, state: Any, name: str = "options['state']") -> State | None:
    """A copy of the state that belongs to this game and is at a decision, or None if none is given."""
    if state is None:
        return None
    if not isinstance(state, State):
        raise ValueError(f"{name} must be a State, such as game.from_dict gives, not {checks.show(state)}")
    game.internal.check_same(state.game, name)
    settled = state.copy(manual_chance=False, auto_forced=True, record=False)
    if settled.player < 0:
        raise ValueError(f"{name} has no decision left, so no episode can start there")
    return State(game, settled.internal.slots)


class IllegalActions:
    """What an environment does about an action that its mask forbids."""

    def __init__(self, illegal: str, how_to_mask: str) -> None:
        self.forfeit = checks.choice(illegal, "value of illegal", ("forfeit", "raise")) == "forfeit"
        self._how_to_mask = how_to_mask
        self._warned = False

    def returns(self, state: State, offenders: Iterable[int]) -> list[float]:
        """Those of `forfeit_returns`. The first call warns."""
        if not self._warned:
            # The text and its place never vary, so that Python shows it once for any number of environments.
            warnings.warn(
                f"the game is forfeited, because an illegal action was played. {self._how_to_mask}. "
                "With illegal='raise', the error names the action. This is not reported again.",
                stacklevel=1,
            )
            self._warned = True
        return forfeit_returns(state.game, offenders, state.returns())


def forfeit_returns(game: Game, offenders: Iterable[int], so_far: Sequence[float]) -> list[float]:
    """Each seat's return when the offenders' sides lose on the spot, given its return so far."""
    rules = game.internal.rules
    losers = {seat for offender in offenders for seat in rules.side(offender)}
    others = game.num_players - len(losers)
    if game.reward == "win":
        return [-1.0 if seat in losers else 1 / others for seat in range(game.num_players)]
    # Below any return that playing on could bring, so that leaving a bad game never pays.
    worst = rules.lowest_score - 1.0 - (rules.highest_score if game.reward == "lead" else 0)
    return [worst if seat in losers else earned for seat, earned in enumerate(so_far)]
