"""Positions made to order, through the public interface."""

from collections import Counter
from functools import cache

import paleogym

from .printed import BUILDING_COPIES, CARDS, LETTERS


@cache
def load(players=4, **options):
    return paleogym.load("stone_age", players=players, **options)


def table(*seats, players=4, row=(), tops=(), heights=None, deck=None, options=None, **edits):
    """The opening with edits: a dictionary for each of the first seats, and keywords for the rest.

    The row and the stacks are filled up with whatever is left. With `deck`, the last seat owns all other cards.
    """
    game = load(players, **(options or {}))
    data = game.new(0).copy(manual_chance=True, auto_forced=False).to_dict()
    for seat, changes in enumerate(seats):
        data["players"][seat].update(changes)

    taken = {card for seat in data["players"] for card in seat["cards"]} | {*row, *(deck or ())}
    free = [card for card in CARDS if card not in taken]
    data["row"] = [*row, *(free.pop(0) for _ in range(4 - len(row)))]
    if deck is not None:
        data["players"][-1]["cards"] = data["players"][-1]["cards"] + free

    tiles = list((Counter(BUILDING_COPIES) - Counter(tops)).elements())
    tops = [*tops, *(tiles.pop(0) for _ in range(players - len(tops)))]
    heights = heights or [7] * players
    data["stacks"] = [{"top": top, "height": height} for top, height in zip(tops, heights, strict=True)]
    data["built"] = [tiles.pop() for _ in range(7 * players - sum(heights))]
    data["players"][-1]["buildings"] += len(data["built"]) - sum(seat["buildings"] for seat in data["players"])
    return game.from_dict(data | edits)


def resolving(first_seat, *others, players=4, **edits):
    """Seat 0 is to resolve. The last seat has somebody out hunting, so the round outlasts seat 0's turn."""
    seats = [first_seat, *others] + [{}] * (players - 1 - len(others))
    seats[-1] = {"placed": {"hunt": 1}} | seats[-1]
    return table(*seats, players=players, phase="resolve", **edits)


def feeding(first_seat, *others, **edits):
    """What follows when the last spot of the round has been resolved, to no effect."""
    state = table(first_seat | {"placed": {"card 4": 1}}, *others, phase="resolve", **edits)
    return play(state, "resolve card 4", "decline")


def buy(card, seat=None, *others, **edits):
    """Seat 0 has just paid its only wood for the card."""
    state = resolving({"wood": 1, "placed": {"card 1": 1}} | (seat or {}), *others, row=[card], **edits)
    return play(state, "resolve card 1", "pay wood")


def offer(building, seat, **edits):
    """Seat 0 is about to pay for the building, or not."""
    state = resolving(seat | {"placed": {"building 1": 1}}, tops=[building], **edits)
    return play(state, "resolve building 1")


def play(state, *names):
    for name in names:
        (state.step_chance if state.is_chance else state.step)(name)
    return state


def rolls(*faces):
    return [f"roll {face}" for face in faces]


def payments(letters):
    return [f"pay {LETTERS[letter]}" for letter in letters]


def stock(letters):
    return {resource: letters.count(letter) for letter, resource in LETTERS.items()}


def legal(state):
    return {state.game.action_name(action) for action in state.legal_actions()}


def outcomes(state):
    return dict(state.chance_outcomes())


def player(state, seat=0):
    return state.to_dict()["players"][seat]


def holds(state, *keys, seat=0):
    return tuple(map(player(state, seat).get, keys))


def phase(state):
    return state.to_dict()["phase"]


def random_nodes(state, random):
    """Yield the state at every node of a random continuation, the last included."""
    yield state
    while not (state.terminated or state.truncated):
        if state.is_chance:
            state.step_chance(random.choice(state.chance_outcomes())[0])
        else:
            state.step(random.choice(state.legal_actions()))
        yield state
