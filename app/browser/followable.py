"""Which games can be followed: those whose secrets matter to nobody's moves, and to no seat's view before the end."""

import random
from functools import lru_cache

import numpy as np

from paleogym.app.browser.course import outcomes_of
from paleogym.core.game import Game
from paleogym.core.state import State

_EVENTS = 1000  # of random play for each seat, in which an obstacle is looked for


@lru_cache(maxsize=16)
def check_followable(game: Game) -> None:
    rules = game.internal.rules
    if rules.commentary.real_time:
        reason: str | None = "it is played against a clock, which leaves no time to enter each move"
    else:
        reason = next(filter(None, (_obstacle(game, seat) for seat in range(game.num_players))), None)
    if reason:
        raise ValueError(f"{rules.commentary.title or game.name} cannot be followed: {reason}")


def _obstacle(game: Game, seat: int) -> str | None:
    """Plays two games alike but for the chance that the seat does not see, as a real one and its placeholders are."""
    dice = random.Random(seat)
    opening = game.new(0, manual_chance=True, auto_forced=False)
    state = opening.copy()
    twin = opening.copy()
    for _ in range(_EVENTS):
        hidden = state.player != seat and game.internal.rules.conceals(state.internal.position, seat)
        if len(state.internal.acting()) > 1:
            return "its players move at the same time, and the page takes one move after another"
        if hidden and not state.is_chance:
            return "its players make moves that you cannot see, and so could not enter"
        if (state.player, state.legal_actions()) != (twin.player, twin.legal_actions()):
            return "what a player may do depends on secrets that you have not seen"
        if not state.internal.over and not np.array_equal(state.observation(seat), twin.observation(seat)):
            return "secrets that you have not seen show in the middle of the game"
        if not _step_both(state, twin, hidden, dice):
            state = opening.copy()
            twin = opening.copy()
    return None


def _step_both(state: State, twin: State, hidden: bool, dice: random.Random) -> bool:
    """False if they cannot go on together."""
    if state.player >= 0:
        action = dice.choice(state.legal_actions())
        state.step(action)
        twin.step(action)
        return True
    others = outcomes_of(twin)
    names = [name for name in outcomes_of(state) if hidden or name in others]
    if not (names and others):
        return False
    name = dice.choice(names)
    state.step_chance(name)
    twin.step_chance(dice.choice(others) if hidden else name)
    return True
