"""Hints and reviews: an agent's opinion of a position, and of a whole game."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from paleogym import agents
from paleogym.core.agent import BatchAgent
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.core.records import Record, first_state, play_event
from paleogym.core.state import State
from paleogym.jit.structs import Array

HINTS = 3
LEAST_COST = 0.01  # of a move that a review lists; smaller differences are within an agent's error
_CANDIDATES = 8  # the moves that a hint evaluates
_SAMPLES, _QUICK_SAMPLES = 32, 6  # of the dice and secrets: for hints and listed moves, and for other moves
_LISTED = 8
_PLAYOUTS, _PLAYED_OUT_POSITIONS = 64, 24  # for an agent that estimates no values


class Advice(NamedTuple):
    """A move, and the mover's chance of winning after it, or None if the agent estimates none."""

    action: int
    chance: float | None


class Mistake(NamedTuple):
    """A move that the agent thinks worse than its own. `event` is its index in the record's events."""

    event: int
    played: Advice
    better: Advice
    cost: float


@dataclass(frozen=True)
class Review:
    """A game as one seat could judge it. Chances are from 0 to 1.

    Attributes:
        events: For each judged position, the number of the record's events before it.
        chances: Each seat's chance of winning in each of those positions. A finished game ends with its result.
        mistakes: The seat's costliest moves, the worst first.
        causes: What moved the seat's chance from the first position to the last: `luck`, `own moves`, `others' moves`,
            and `revisions`, where the agent changed its mind after a move that it expected. They add up. It is None if
            the agent estimates no values: the chances then come from playing the game out, and no move is rated.
    """

    events: list[int]
    chances: Array
    mistakes: list[Mistake]
    causes: dict[str, float] | None


def load_adviser(agent: Any, game: Game, seed: int | None = 0) -> BatchAgent:
    """As `agents.load`, but for the reward `"win"`, so that the agent's values are about winning."""
    if game.reward != "win":
        game = Game(type(game.internal.rules), game.num_players, "win", game.options)
    return agents.load(agent, game, seed)


def _result(state: State) -> Array:
    """Each seat's share of a finished game. Partners each get the whole of their side's share."""
    sides = [min(state.game.internal.rules.side(seat)) for seat in range(state.game.num_players)]
    won = {sides[seat] for seat in state.winners()} or set(sides)
    return np.array([(side in won) / len(won) for side in sides])


def _judge(state: State, agent: BatchAgent) -> tuple[Array, Array] | None:
    """The agent's probability for each action and each seat's chance, if it estimates them."""
    policy = agent.policy(state)
    if policy is None or policy.values is None:
        return None
    players = state.game.num_players
    chances = np.clip((policy.values * (players - 1) + 1) / players, 0, 1)  # a loser's return is -1 / (players - 1)
    if agent.value_temperature != 1:
        softened = chances ** (1 / agent.value_temperature)
        chances = softened * chances.sum() / softened.sum()
    return policy.probabilities, chances


def _imagined(state: State, seat: int, seed: int) -> State:
    """The position with whatever the seat cannot know drawn afresh, and a decision or the end next."""
    return state.resample(seat, seed).copy(manual_chance=False, auto_forced=True)


def _chances_after(state: State, seat: int, action: int, agent: BatchAgent, seeds: list[int]) -> Array:
    """The mean over a sample of dice and secrets. Moves that are compared get the same sample."""
    judged: dict[bytes, Array] = {}  # without dice or secrets, every sample is the same position
    samples = []
    for seed in seeds:
        after = _imagined(state, seat, seed)
        after.step(action)
        if (key := after.key()) not in judged:
            opinion = None if after.internal.over else _judge(after, agent)
            judged[key] = _result(after) if opinion is None else opinion[1]
        samples.append(judged[key])
    return np.mean(samples, axis=0)


def _seeds(seed: int, count: int) -> list[int]:
    return branches(seed, np.arange(count)).tolist()


def advise(state: State, agent: BatchAgent, seed: int = 0) -> list[Advice]:
    """The agent's move for the seat to move, and then the next best few, each with its chance of winning.

    Only what that seat knows is used. An agent whose `policy` has no values gives its one move, without a chance.
    """
    seat, seeds = state.player, _seeds(seed, _SAMPLES)
    seen = _imagined(state, seat, seed)
    opinion = _judge(seen, agent)
    if opinion is None:
        return [Advice(agent.act(seen), None)]
    candidates = sorted(state.legal_actions(), key=lambda action: -opinion[0][action])[:_CANDIDATES]
    chances = {action: float(_chances_after(state, seat, action, agent, seeds)[seat]) for action in candidates}
    # Its values are least reliable after moves that it never plays, so those come last.
    others = sorted(candidates[1:], key=lambda action: (opinion[0][action] == 0, -chances[action]))
    return [Advice(action, chances[action]) for action in [candidates[0], *others][:HINTS]]


def _decisions(record: Record) -> Iterator[tuple[int, State]]:
    """The position before each decision, and the last one if anything can be said of it."""
    state = first_state(record)
    for index, event in enumerate(record.events):
        before = state.copy() if event.kind == "decision" else None
        play_event(record, state, index)
        if before is not None:
            yield index, before
    if state.internal.over or len(state.legal_actions()) > 1:
        yield len(record.events), state


def win_chances(state: State, seat: int, agent: BatchAgent, seed: int = 0) -> Array:
    """Each seat's chance of winning, as far as `seat` can know: the agent's values, or else from its playouts."""
    if state.internal.over:
        return _result(state)
    opinion = _judge(_imagined(state, seat, seed), agent)
    if opinion is not None:
        return opinion[1]
    batch = state.game.batch(_PLAYOUTS, seed, autoreset=False)
    for row, each in enumerate(_seeds(seed, _PLAYOUTS)):
        batch.set(row, _imagined(state, seat, each))
    agent.take_turns(batch, np.full(_PLAYOUTS, (1 << state.game.num_players) - 1))
    return np.mean([_result(batch.get(row)) for row in range(_PLAYOUTS)], axis=0)


def review(
    record: Record, seat: int, agent: Any = "champion", progress: Callable[[float], None] = lambda done: None
) -> Review:
    """Judge a recorded game from one seat, using only what that seat could know at each moment.

    Args:
        record: The game, finished or not.
        seat: Whose knowledge is used, and whose mistakes are listed.
        agent: The judge, as `agents.load` takes it. Moves are rated if its `policy` has values.
        progress: Called now and then with the fraction that is done.
    """
    game = record.game
    seat, agent = game.internal.seat(seat), load_adviser(agent, game)
    positions = list(_decisions(record))
    if not positions:
        raise ValueError(f"{record.source} has no decision to review")
    if positions[0][1].internal.over or _judge(_imagined(positions[0][1], seat, 0), agent) is None:
        picks = np.unique(np.linspace(0, len(positions) - 1, _PLAYED_OUT_POSITIONS).round().astype(int))
        chances = []
        for done, pick in enumerate(picks):
            progress(done / len(picks))
            chances.append(win_chances(positions[pick][1], seat, agent))
        return Review([positions[pick][0] for pick in picks], np.array(chances), [], None)
    return _rated(record, seat, agent, positions, progress)


def _rated(
    record: Record, seat: int, agent: BatchAgent, positions: list[tuple[int, State]], progress: Callable[[float], None]
) -> Review:
    def compared(index: int, state: State, best: int, samples: int) -> Mistake:
        moves = record.game.action_id(str(record.events[index].name)), best
        seeds = _seeds(index, samples)
        played, better = (float(_chances_after(state, seat, move, agent, seeds)[seat]) for move in moves)
        return Mistake(index, Advice(moves[0], played), Advice(best, better), better - played)

    chances, departures = [], {}  # the moves that the agent would not have made, with their cost to `seat`
    for done, (index, state) in enumerate(positions):
        progress(0.9 * done / len(positions))
        seen = _imagined(state, seat, index)
        opinion = None if seen.internal.over else _judge(seen, agent)
        chances.append(_result(seen) if opinion is None else opinion[1])
        if opinion is not None and index < len(record.events):
            best, played = int(opinion[0].argmax()), record.game.action_id(str(record.events[index].name))
            if best != played and _stands(state, seat, (best, played), _seeds(index, _QUICK_SAMPLES)):
                departures[index] = compared(index, state, best, _QUICK_SAMPLES)

    # The costliest of many rough estimates are too high, so those are measured again.
    states = dict(positions)
    own = sorted((move for index, move in departures.items() if states[index].player == seat), key=lambda m: -m.cost)
    suspects = [compared(move.event, states[move.event], move.better.action, _SAMPLES) for move in own[: 2 * _LISTED]]
    departures |= {move.event: move for move in suspects}
    mistakes = sorted((move for move in suspects if move.cost >= LEAST_COST), key=lambda move: -move.cost)

    causes = dict.fromkeys(("luck", "own moves", "others' moves", "revisions"), 0.0)
    for ((index, state), (following, _)), (now, then) in zip(pairwise(positions), pairwise(chances), strict=True):
        effect = -departures[index].cost if index in departures else 0.0
        causes["own moves" if state.player == seat else "others' moves"] += effect
        by_chance = any(event.kind == "chance" for event in record.events[index:following])
        causes["luck" if by_chance else "revisions"] += float(then[seat] - now[seat]) - effect
    return Review([index for index, _ in positions], np.array(chances), mistakes[:_LISTED], causes)


def _stands(state: State, seat: int, moves: tuple[int, ...], seeds: list[int]) -> bool:
    """Whether a rival could make these moves whatever its secrets are, so that `seat` can compare them."""
    worlds = (_imagined(state, seat, seed) for seed in seeds if state.player != seat)
    return all(world.player == state.player and all(map(world.internal.allows, moves)) for world in worlds)
