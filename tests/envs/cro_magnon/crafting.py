"""Turns made to order. Seat 0 speaks, chance is manual, and every seat is asked at every step."""

from functools import cache

import paleogym
from paleogym.cro_magnon.rules.components import EFFECTS

load = cache(lambda players=4, version=0, **options: paleogym.load("cro_magnon", players, version=version, **options))


def roll(state, *names):
    """Play these outcomes where they fit, and otherwise the last on offer."""
    while state.is_chance:
        offered = [name for name, _ in state.chance_outcomes()]
        state.step_chance(next((name for name in names if name in offered), offered[-1]))
    return state


def edit(state, **changes):
    """A key of `tribes` or `turn` takes a list with a value for each tribe, or one value."""
    data = state.to_dict()
    for key, value in changes.items():
        if key in data["turn"]:
            data["turn"][key] = value
        else:
            for tribe, each in zip(data["tribes"], value, strict=True):
                tribe[key] = each
    return state.game.from_dict(data)


def opening(players=4, **options):
    return roll(load(players, **options).new(0, manual_chance=True, auto_forced=False))


def talking(age="mime", players=4, effects=(), record=False, **options):
    """At the first step of a top of 120 ticks. `effects` gives the first tribes' Powas."""
    state = load(players, ages=age, **options).new(0, manual_chance=True, auto_forced=False, record=record)
    names = [tribe["name"] for tribe in state.game.components["tribes"]]
    for effect in effects:
        state.step_chance(f"tribe {names[EFFECTS.index(effect)]}")
    if roll(state, "top 120").view(0)["phase"] == "opening":
        state.step("toifair")
    return roll(state, "top 120")


def step(state, *moves, chance=()):
    """One step, with a move for each seat in order. Others wait. "right" and "wrong" stand for such guesses."""
    moves, asked = dict(enumerate(moves)), -1
    while state.player > asked:
        asked = state.player
        move = moves.pop(asked, "wait")
        state.step(guess(state, asked, move == "right") if move in ("right", "wrong") else move)
        if not any(state.to_dict()["moves"]):
            break
    assert set(moves.values()) <= {"wait"}, "a seat was not asked"
    roll(state, *chance)
    assert state.game.from_dict(state.to_dict()).key() == state.key()
    return state


def say(state, *moves):
    for move in moves:
        step(state, move)
    return state


def guess(state, seat, right):
    word, lineup = state.to_dict()["word"], state.view(seat)["lineup"]
    place = next(i for i, each in enumerate(lineup) if each["status"] == "open" and (each["word"] == word) == right)
    return f"guess {place}"


def run_out(state):
    while state.view(0)["phase"] == "talking" and state.view(0)["turn"] == 1:
        step(state)
    return state


def close(state, *calls):
    """The rest of a turn in which the speaker does the closing Toifair."""
    run_out(state).step("toifair")
    return step(state, "wait", *calls)


def names(state):
    return [state.game.action_name(action) for action in state.legal_actions()]


def each(state, key):
    return [tribe[key] for tribe in state.view(0)["tribes"]]


def marks(state, seat=0):
    return state.view(seat)["message"]["marks"]


def gone(state):
    return state.view(0)["top"]["gone"]
