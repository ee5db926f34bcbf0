"""The checks that secrets are kept. They play one event in two ways, and compare what seats see."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from paleogym.core import engine
from paleogym.core.game import Game
from paleogym.core.records import Event
from paleogym.core.state import State
from paleogym.testing.play import MOST_STEPS, knowledge, variant

_GAMES = 3
_OPENING, _LATER = 40, 80  # the events tried in each game: all of the deal, and a sample of the rest
_PATIENCE = 200  # events, within which a seat that saw no difference must get to decide
_MOVES, _WORLDS = 8, 4  # the forced moves and the decisions tried in each game, and the worlds tried for each onlooker


class Secret(NamedTuple):
    """Two positions in which a seat is to decide and observes the same, though an earlier event went differently."""

    seat: int
    twins: tuple[State, State]
    hidden: bool  # whether the seat's history leaves that event out
    knowers: list[int]  # the seats that saw the difference at once, and still do


def check_secrets(game: Game) -> None:
    """What a seat cannot see is hidden by `conceals` and redrawn by `resample`."""
    game, pick = variant(game, "score"), random.Random(0)
    for state in _forks(game, pick):
        moves = pick.sample(_moves(state), 2)
        for seat, twins, hidden, knowers in _secrets(state, moves, pick):
            one, other = (twin.resample(seat, 0) for twin in twins)
            forgotten = one.key() == other.key()
            if not (knowers or hidden or forgotten):
                continue  # no seat observes it and nothing treats it as a secret: a counter, say
            redrawn = all(_look_alike(one, other, knower) for knower in knowers) if knowers else forgotten
            if (hidden and redrawn) or knowledge(twins[0], seat) != knowledge(twins[1], seat):
                continue
            unseen = f"seat {seat} cannot tell {' from '.join(repr(_name(state, move)) for move in moves)}"
            public = "if it is no secret, add it to the observation"
            assert hidden, f"{unseen}, but conceals lets its history show which happened; {public}"
            assert redrawn, f"{unseen}, but resample keeps which happened, so a search can cheat; {public}"


def check_histories(game: Game) -> None:
    """What a seat's history says of a rival's move does not depend on what the seat cannot know."""
    pick = random.Random(0)
    for state in _rivals_moves(variant(game, "score"), pick):
        onlooker = pick.choice([seat for seat in range(game.num_players) if seat != state.player])
        action = pick.choice(state.legal_actions())
        sight, history = _after(state, action, onlooker)
        for seed in range(_WORLDS):
            world = state.resample(onlooker, seed)
            if world.key() == state.key() or world.player != state.player or action not in world.legal_actions():
                continue
            other_sight, other_history = _after(world, action, onlooker)
            assert sight != other_sight or history == other_history, (
                f"seat {onlooker}'s history has {history} or {other_history}, depending on a secret: conceals must not "
                "read one, and if the legal kernel does, legal_reads_secrets must stay True"
            )


def _rivals_moves(game: Game, pick: random.Random) -> Iterator[State]:
    """Positions in which a seat is to move, half of them with only one action."""
    for seed in range(_GAMES if game.num_players > 1 else 0):
        forced: list[State] = []
        free: list[State] = []
        for state, moves in _random_game(game, seed, pick):
            if state.player >= 0:
                (forced if len(moves) == 1 else free).append(state.copy())
        for states in (forced, free):
            yield from pick.sample(states, min(_MOVES, len(states)))


def _after(state: State, action: int, seat: int) -> tuple[bytes, list[Event]]:
    """A seat's observation after an action, and its history of that action."""
    played = state.copy(record=True)
    played.step(action)
    return played.observation(seat).tobytes(), played.history(seat)


def _forks(game: Game, pick: random.Random) -> Iterator[State]:
    """Positions with more than one way on."""
    for seed in range(_GAMES):
        forks = [state.copy() for state, moves in _random_game(game, seed, pick) if len(moves) > 1]
        yield from forks[:_OPENING]
        yield from pick.sample(later := forks[_OPENING:], min(_LATER, len(later)))


def _random_game(game: Game, seed: int, pick: random.Random) -> Iterator[tuple[State, list[int] | range]]:
    """One state before each of its events, with the ways on."""
    state = game.new(seed, manual_chance=True, auto_forced=False)
    for _ in range(MOST_STEPS):
        if not (moves := _moves(state)):
            return
        yield state, moves
        _play(state, pick.choice(moves))


def _secrets(fork: State, moves: list[int], pick: random.Random) -> Iterator[Secret]:
    """Play on alike after each move, for as long as some seat has seen no difference."""
    conceals, seats = fork.game.internal.rules.conceals, range(fork.game.num_players)
    one, other = fork.copy(), fork.copy()
    _play(one, moves[0])
    _play(other, moves[1])
    blind = [seat for seat in seats if _look_alike(one, other, seat)]
    knowers = [seat for seat in seats if seat not in blind]
    blind = [seat for seat in blind if seat != fork.player]
    sealed = len(fork.internal.acting()) > 1  # the engine hides simultaneous moves until all are in
    for _ in range(_PATIENCE):
        if not blind or one.player != other.player or one.key() == other.key():
            return
        shared = _shared_moves(one, other)
        if not shared:
            return
        if (seat := one.player) in blind and len(shared) > 1:
            blind.remove(seat)
            still = [knower for knower in knowers if not _look_alike(one, other, knower)]
            yield Secret(seat, (one, other), sealed or bool(conceals(fork.internal.position, seat)), still)
        move = pick.choice(shared)
        if _name(one, move) != _name(other, move):
            blind = [seat for seat in blind if conceals(one.internal.position, seat)]
        sealed = sealed and len(one.internal.acting()) > 1
        _play(one, move)
        _play(other, move)
        blind = [seat for seat in blind if _look_alike(one, other, seat)]


def _look_alike(one: State, other: State, seat: int) -> bool:
    return one.observation(seat).tobytes() == other.observation(seat).tobytes()


def _moves(state: State) -> list[int] | range:
    """The actions, or the numbers of the chance outcomes."""
    return (
        range(engine.count_outcomes(state.internal.slots, state.game.internal.configs))
        if state.is_chance
        else state.legal_actions()
    )


def _shared_moves(one: State, other: State) -> list[int] | range:
    ours, theirs = _moves(one), _moves(other)
    return min(ours, theirs, key=len) if one.is_chance else [move for move in ours if move in theirs]


def _name(state: State, move: int) -> str:
    return (
        state.game.internal.rules.chance_name(state.internal.position, move)
        if state.is_chance
        else state.game.action_name(move)
    )


def _play(state: State, move: int) -> None:
    if state.is_chance:
        state.internal.apply_outcome(move)
        move = -1
    state.internal.advance(move)
