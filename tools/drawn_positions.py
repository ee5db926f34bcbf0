"""Positions from weak and strong play, for `check_hints.py` and `check_chances.py`."""

import random

import paleogym
from paleogym.core.game import Game
from paleogym.core.state import State


def drawn_actions(game: Game, number: int, champion: str) -> list[int]:
    """Those that lead to a decision at random, in the game with this number as its seed."""
    # The first seat, and the others. The numbers take these in turn.
    tables = (champion, champion), ("easy", "easy"), ("heuristic", champion), ("random", "random")
    first, others = (paleogym.agents.load(agent, game, number) for agent in tables[number % len(tables)])
    state = game.new(number)
    actions = []
    while state.player >= 0:
        actions.append(int((first if state.player == 0 else others).act(state)))
        state.step(actions[-1])
    return actions[: random.Random(number).randrange(len(actions))]


def replayed(game: Game, number: int, actions: list[int]) -> State:
    state = game.new(number)
    for action in actions:
        state.step(action)
    return state
