"""Random play for the checks."""

import random
from collections.abc import Callable, Iterator
from typing import Any

from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.util.errors import IllegalAction

MOST_STEPS = 1_000_000


def variant(game: Game, reward: str | None = None, short: bool = False) -> Game:
    """The same game with another reward, or with the options that cut it short."""
    rules = type(game.internal.rules)
    options = game.options | dict(rules.short_game if short else {})
    return Game(rules, game.num_players, reward or game.reward, options)


def nodes(state: State, seed: int) -> Iterator[State]:
    """Play the state to its end at random, yielding it before each move and once more when it is over."""
    pick = random.Random(seed)
    for _ in range(MOST_STEPS):
        yield state
        if state.terminated or state.truncated:
            return
        if state.is_chance:
            names, odds = zip(*state.chance_outcomes(), strict=True)
            state.step_chance(pick.choices(names, odds)[0])
        else:
            state.step(pick.choice(state.legal_actions()))
    raise AssertionError(f"a random game did not end within {MOST_STEPS:,} steps: acting must return 0 once it is over")


def finish(state: State, seed: int) -> State:
    for _ in nodes(state, seed):
        pass
    return state


def samples(game: Game, each: int, games: int = 3, **flags: bool) -> Iterator[State]:
    """Copies of about `each` positions from each of several random games, the first and last included."""
    for seed in range(games):
        states = [state.copy() for state in nodes(game.new(seed, **flags), seed)]
        yield states[0]
        yield from random.Random(seed).sample(states, min(each, len(states)))
        yield states[-1]


def knowledge(state: State, seat: int) -> tuple[Any, ...]:
    """All that the seat is shown."""
    legal = state.internal.mask(seat).tolist() if seat in state.internal.acting() else None
    return state.observation(seat).tobytes(), state.view(seat), state.describe(seat), legal, state.returns()


def not_actions(game: Game) -> list[Any]:
    return [-1, game.num_actions, 2**40, 2**70, 0.5, float("nan"), None, True, "no such action", [0]]


def masked_action(game: Game, legal: Any) -> int | None:
    return next((action for action in range(game.num_actions) if action not in legal), None)


def refusal(attempt: Callable[[Any], object], action: Any) -> str:
    """The message with which an action is refused."""
    try:
        attempt(action)
    except IllegalAction as error:
        return str(error)
    raise AssertionError(f"{action!r} was accepted")
