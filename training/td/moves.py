"""One decision in each game, in two halves: list the afterstates, and once the network has seen them, draw a move."""

import math
from typing import NamedTuple

import numpy as np

from paleogym.agents.softmax import sample, softmax, uniform
from paleogym.agents.value.afterstates import (
    Afterstates,
    Objective,
    Worth,
    add_estimate,
    add_result,
    imagine,
    list_afterstates,
    look_past,
    to_chances,
    write_known,
)
from paleogym.core import contract
from paleogym.core.chance import Stream, below, branch
from paleogym.core.contract import PLAYING, Config
from paleogym.core.engine import Slot, play
from paleogym.jit.intrinsics import clear, copy_into, scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.training.logs import count_choice
from paleogym.training.td.games import MOST_DECISIONS, Games, begin
from paleogym.training.td.returns import Step, add_by_seat

PLAYED, SIBLING = range(2)
ENDED, SQUARES = range(2)
FAVOURED = 0.15  # the share of the actions that a style has a bonus for
LEAST_PROBABILITY = 1e-3  # shared by the afterstates that do not count towards a step's expected worth
STREAM = Stream.dtype
WORTH = Worth.dtype


class Behaviour(NamedTuple):
    """As the settings of the same names."""

    trace: float
    temperature: float
    exploration: float
    style_share: float
    style_bonus: float
    random_starts: float


class Listing(NamedTuple):
    """The afterstates of all games."""

    starts: Array  # of each game's, and then the number of all
    worths: Array
    observations: Array
    outputs: Array


class Window(NamedTuple):
    """Both are by game and then by time."""

    steps: Array
    observations: Array  # and then by PLAYED or SIBLING


class Room(NamedTuple):
    """What one thread works in, and counts in."""

    slots: Array  # two
    probabilities: Array
    kinds: Array  # `ActionKinds.bits`, ...
    choices: Array  # ... and its counts
    endings: Array  # by ENDED or SQUARES: the games, and the variances of their scores added up


@kernel(inline=True)
def _afterstates_of(listing: Listing, row: int, room: Room) -> Afterstates:
    own = slice(listing.starts[row], listing.starts[row + 1])
    return Afterstates(listing.worths[own], listing.observations[own], listing.outputs[own], room.slots)


@kernel
def list_rows(
    objective: Objective, games: Games, key: np.uint64, listing: Listing, room: Room, first: int, end: int
) -> None:
    stream = scratch(STREAM)
    for row in range(first, end):
        stream.state = branch(key, -1 - row)
        config = games.configs[games.tables[row]]
        afterstates = _afterstates_of(listing, row, room)
        list_afterstates(objective, imagine(games.slots[row], config, stream, afterstates), config, afterstates)


@kernel
def _write_odds(behaviour: Behaviour, style: np.uint64, worths: Array, probabilities: Array) -> None:
    """A seat that favours some actions all game long reaches positions that single random moves never would."""
    stream = scratch(STREAM)
    stream.state = style
    has_style = uniform(stream) < behaviour.style_share
    for rank in range(len(worths)):
        value = worths[rank].values[0]
        if has_style:
            stream.state = branch(style, worths[rank].action)
            if uniform(stream) < FAVOURED:
                value -= behaviour.style_bonus * math.log(uniform(stream))
        probabilities[rank] = value / behaviour.temperature
    softmax(probabilities, probabilities)


@kernel(inline=True)
def _draw(behaviour: Behaviour, probabilities: Array, stream: Stream) -> int:
    if uniform(stream) < behaviour.exploration:
        return below(stream, len(probabilities))
    return sample(probabilities, stream)


@kernel
def _write_policy(worths: Array, temperature: float, policy: Array) -> None:
    """The one whose values are learnt: the softmax, without a style."""
    for rank in range(len(worths)):
        policy[rank] = worths[rank].values[0] / temperature
    softmax(policy, policy)
    total = 0.0
    for rank in range(len(worths)):
        if policy[rank] * len(worths) < LEAST_PROBABILITY:
            policy[rank] = 0
        total += policy[rank]
    for rank in range(len(worths)):
        policy[rank] /= total


@kernel
def _write_expectation(worths: Array, policy: Array, played: int, step: Step) -> None:
    """Fill a step's `choice`, `expected` and `regret`."""
    likeliest = 0
    for rank in range(len(worths)):
        if policy[rank] > policy[likeliest]:
            likeliest = rank
        if policy[rank] > 0 or rank == played:
            to_chances(step.players, worths[rank])
            add_by_seat(step.expected, policy[rank], worths[rank], step.mover, step.players)
    step.choice = worths[likeliest].action
    copy_into(step.regret, step.expected)
    add_by_seat(step.regret, -1.0, worths[played], step.mover, step.players)


@kernel
def _keep(objective: Objective, slot: Slot, config: Config, action: int, room: Room, step: Step, out: Array) -> None:
    """Make a sample of the real afterstate, which may differ from the one that the mover imagined."""
    known = scratch(WORTH)
    look_past(objective, slot, config, action, room.slots[1], out, known)
    step.is_sample = not known.is_over
    for place in range(step.players):
        step.known[place] = known.values[place]


@kernel
def _finish(objective: Objective, slot: Slot, config: Config, step: Step, endings: Array) -> None:
    """If a game is cut short, its standing counts as its result."""
    players = config.players
    result = scratch(WORTH)
    write_known(objective, slot, config, 0, result)
    if not result.is_over:
        add_result(objective, slot, config, 0, result)
    step.ends = True
    add_by_seat(step.result, 1.0, result, 0, players)
    endings[ENDED] += 1
    mean = 0.0
    for seat in range(players):
        mean += contract.score(slot.position, config, seat, False) / players
    for seat in range(players):
        endings[SQUARES] += (contract.score(slot.position, config, seat, False) - mean) ** 2 / players


@kernel
def play_on(
    objective: Objective,
    behaviour: Behaviour,
    games: Games,
    row: int,
    action: int,
    step: Step,
    room: Room,
    stream: Stream,
) -> None:
    """Play an action. If it ends the game, give the result to the network's last step, and begin another."""
    slot = games.slots[row]
    config = games.configs[games.tables[row]]
    course = games.courses[row]
    play(slot, config, action)
    games.actions[row, course.decisions] = action
    course.decisions += 1
    if slot.status == PLAYING and course.decisions < MOST_DECISIONS:
        return
    if not step.ends:  # otherwise opponents have played all of this game
        _finish(objective, slot, config, step, room.endings)
    begin(games, row, behaviour.random_starts, stream)


@kernel
def _choose(
    behaviour: Behaviour, style: np.uint64, worths: Array, taught: Array, stream: Stream, room: Room, step: Step
) -> tuple[int, int]:
    """The ranks of the action to play and of its sibling. `taught` is a teacher's policy, or zeros.

    The sibling is a second draw, or the teacher's choice if both draws miss that. The teacher never plays, since the
    returns would then be those of a player that cannot keep to a plan.
    """
    probabilities = room.probabilities[: len(worths)]
    _write_odds(behaviour, style, worths, probabilities)
    played = _draw(behaviour, probabilities, stream)
    sibling = _draw(behaviour, probabilities, stream)
    step.is_second_draw = True
    for rank in range(len(worths)):
        probabilities[rank] = taught[worths[rank].action]
    if probabilities.any():
        wanted = sample(probabilities, stream)
        if wanted != played and wanted != sibling:
            sibling = wanted
            step.is_second_draw = False
        step.taught[PLAYED] = probabilities[played]
        step.taught[SIBLING] = probabilities[sibling]
    _write_policy(worths, behaviour.temperature, probabilities)
    _write_expectation(worths, probabilities, played, step)
    return played, sibling


@kernel
def move_rows(
    objective: Objective,
    behaviour: Behaviour,
    games: Games,
    key: np.uint64,
    listing: Listing,
    taught: Array,
    window: Window,
    time: int,
    room: Room,
    first: int,
    end: int,
) -> None:
    """Draw an action in each of these games, record the decision, and play it."""
    stream = scratch(STREAM)
    for row in range(first, end):
        stream.state = branch(key, row)
        slot = games.slots[row]
        config = games.configs[games.tables[row]]
        course = games.courses[row]
        afterstates = _afterstates_of(listing, row, room)
        worths = afterstates.worths
        for rank in range(len(worths)):
            add_estimate(afterstates.outputs[rank], config.players, worths[rank])

        step = window.steps[row, time]
        clear(step)
        step.mover = slot.player
        step.players = config.players
        style = branch(course.key, -2 - slot.player)
        played, sibling = _choose(behaviour, style, worths, taught[row], stream, room, step)
        action = worths[played].action
        _keep(objective, slot, config, action, room, step, window.observations[row, time, PLAYED])
        step.has_sibling = sibling != played and not worths[sibling].is_over
        if step.has_sibling:
            copy_into(window.observations[row, time, SIBLING], afterstates.observations[sibling])
            step.sibling_known = worths[sibling].values[0] - afterstates.outputs[sibling, 0]
        count_choice(room.kinds, slot.legal, action, 1.0, room.choices)
        play_on(objective, behaviour, games, row, action, step, room, stream)
