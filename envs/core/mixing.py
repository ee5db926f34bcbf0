"""Whether a trained network should draw its moves from its policy, or play the likeliest."""

import random

from paleogym.core.game import Game

_GAMES, _MOST_DECISIONS = 32, 200


def needs_mixing(game: Game) -> bool:
    """Whether rivals choose at once or keep secrets, so that a seat that always plays alike can be read and beaten.

    Without either, some best policy is deterministic, and what spread a network has left is only its doubt.
    """
    rules = game.internal.rules
    if rules.needs_mixing is not None:
        return rules.needs_mixing
    if len(rules.side(0)) == game.num_players:
        return False
    return any(_shows_a_secret(game, seed) for seed in range(_GAMES))


def _shows_a_secret(game: Game, seed: int) -> bool:
    state = game.new(seed)
    pick = random.Random(seed)
    for decision in range(_MOST_DECISIONS):
        if state.player < 0:
            break
        if len(state.internal.acting()) > 1:
            return True
        if state.resample(state.player, seed * _MOST_DECISIONS + decision).key() != state.key():
            return True
        state.step(pick.choice(state.legal_actions()))
    return False
