"""Afterstates: what the mover would see after each legal action, before any die is rolled, and what that is worth.

Actions are tried in a copy of the game whose secrets were drawn afresh, so no value depends on a real secret.
Seats are in the mover's order throughout: the mover, then clockwise.
"""

import math
from typing import NamedTuple

import numpy as np

from paleogym.agents.values import network
from paleogym.agents.values.network import EDGE, GAINS, SHARPNESS, Sums, Weights
from paleogym.core import contract
from paleogym.core.agent import Policy
from paleogym.core.chance import Stream, below
from paleogym.core.contract import PLAYING, Config
from paleogym.core.engine import Slot, advance, winners_of
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.jit.intrinsics import clear, copy_into, count_bits, lowest_bit
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.jit.vectors import CHUNK, aligned

WIN, SCORE = range(2)  # a value holds each seat's chance of winning, and its final score in spreads
MOST_SHARPNESS = 4.0
POLICY_TEMPERATURE = 0.02  # the utility that one logit of `policy` stands for
_ODDS = 1 << 30


class Decision(NamedTuple):
    """Working memory for one decision. Its legal actions are numbered by rank, from the lowest id."""

    spread: float  # the points that a score is divided by: about the standard deviation of final scores at a table
    margin_weight: float  # the utility of a spread of score over the table's mean, where a win's is 1
    slots: Array  # the position as the mover imagines it, and the afterstate
    observation: Array  # of the afterstate, as bytes
    context: Array  # for each seat a flag that it moves next, and then for each its score
    outputs: Array
    actions: Array  # by rank, like the next two
    values: Array  # (rank, WIN or SCORE, seat)
    utilities: Array


def new_decision(game: Game, spread: float, margin_weight: float) -> Decision:
    """Working memory for a game."""
    seats, size = network.seats_of(game), len(game.observation_names)
    return Decision(
        float(spread),
        float(margin_weight),
        np.zeros(2, game.internal.slot_dtype),
        aligned(np.zeros(size + -size % CHUNK, np.uint8)),
        np.zeros(2 * seats, np.float32),
        np.zeros(GAINS + seats, np.float32),
        np.zeros(game.num_actions, np.int64),
        np.zeros((game.num_actions, 2, game.num_players), np.float32),
        np.zeros(game.num_actions),
    )


def policy_of(decision: Decision, state: State) -> Policy:
    """After `best_rank`: a softmax of the utilities, and the expected returns after the best action."""
    legal = state.internal.mask().astype(bool)
    utilities, probabilities = decision.utilities[: legal.sum()], np.zeros(len(legal))
    probabilities[legal] = np.exp((utilities - utilities.max()) / POLICY_TEMPERATURE)
    chances = np.roll(decision.values[utilities.argmax(), WIN].astype(np.float64), state.player)
    return Policy(probabilities / probabilities.sum(), chances - (1 - chances) / (len(chances) - 1))


@kernel(inline=True)
def clockwise(config: Config, seat: int, steps: int) -> int:
    """The seat so many steps after this one."""
    return seat + steps - config.players * (seat + steps >= config.players)


@kernel
def imagine(decision: Decision, slot: Slot, config: Config, stream: Stream) -> int:
    """Begin a decision: copy the position without its secrets, and list the legal actions. Returns their count."""
    copy_into(decision.slots[0], slot)
    contract.resample(decision.slots[0].position, config, slot.player, stream)
    count = 0
    for word in range(len(slot.legal)):
        bits = slot.legal[word]
        while bits:
            decision.actions[count] = 64 * word + lowest_bit(bits)
            bits &= bits - 1
            count += 1
    return count


@kernel(inline=True)
def try_action(decision: Decision, config: Config, action: int) -> bool:
    """Make the afterstate of an action. Returns whether the game goes on, and so has an observation and a context."""
    after, mover = decision.slots[1], decision.slots[0].player
    copy_into(after, decision.slots[0])
    advance(after, config, action, False, True)
    if after.status != PLAYING:
        return False
    clear(decision.observation)
    contract.observe(after.position, config, mover, decision.observation)
    seats = len(decision.context) // 2
    for steps in range(config.players):
        seat = clockwise(config, mover, steps)
        decision.context[steps] = after.player == seat
        decision.context[seats + steps] = contract.score(after.position, config, seat, steps > 0)
    return True


@kernel
def write_result(slot: Slot, config: Config, viewer: int, spread: float, value: Array) -> None:
    """The value of a finished game. One without a winner is shared by all."""
    winners = winners_of(slot, config) or (1 << config.players) - 1
    for steps in range(config.players):
        seat = clockwise(config, viewer, steps)
        value[WIN, steps] = (winners >> seat & 1) / count_bits(winners)
        value[SCORE, steps] = contract.score(slot.position, config, seat, False) / spread


@kernel(inline=True)
def write_estimate(outputs: Array, scores: Array, spread: float, value: Array) -> None:
    """The value that a network's outputs stand for, given the present scores."""
    players, highest, total = value.shape[1], np.float32(-np.inf), np.float32(0)
    slope = math.exp(min(outputs[SHARPNESS], np.float32(MOST_SHARPNESS)))
    for steps in range(players):
        value[SCORE, steps] = scores[steps] / np.float32(spread) + outputs[GAINS + steps]
        value[WIN, steps] = slope * value[SCORE, steps] + (outputs[EDGE] if steps == 0 else np.float32(0))
        highest = max(highest, value[WIN, steps])
    for steps in range(players):
        value[WIN, steps] = math.exp(value[WIN, steps] - highest)
        total += value[WIN, steps]
    for steps in range(players):
        value[WIN, steps] /= total


@kernel(inline=True)
def utility_of(value: Array, steps: int, margin_weight: float) -> float:
    """What a seat maximises: its chance of winning, plus a share of its margin over the table's mean score."""
    mean = 0.0
    for other in range(value.shape[1]):
        mean += value[SCORE, other]
    return float(value[WIN, steps] + margin_weight * (value[SCORE, steps] - mean / value.shape[1]))


@kernel
def best_rank(decision: Decision, count: int) -> int:
    """Fill `utilities` from `values`, and return the rank of the highest."""
    best = 0
    for rank in range(count):
        decision.utilities[rank] = utility_of(decision.values[rank], 0, decision.margin_weight)
        if decision.utilities[rank] > decision.utilities[best]:
            best = rank
    return best


@kernel
def value_actions(decision: Decision, weights: Weights, sums: Sums, config: Config, count: int) -> None:
    """After `imagine`: fill `values` with the built-in network's."""
    mover, scores = decision.slots[0].player, decision.context[len(decision.context) // 2 :]
    for rank in range(count):
        if try_action(decision, config, decision.actions[rank]):
            network.run(
                weights, sums, mover, decision.observation, decision.context, decision.actions[rank], decision.outputs
            )
            write_estimate(decision.outputs, scores, decision.spread, decision.values[rank])
        else:
            write_result(decision.slots[1], config, mover, decision.spread, decision.values[rank])


@kernel(inline=True)
def happens(stream: Stream, probability: float) -> bool:
    """True with this probability."""
    return below(stream, _ODDS) < probability * _ODDS


@kernel
def sample_rank(decision: Decision, count: int, best: int, temperature: float, stream: Stream) -> int:
    """After `best_rank`: a rank, in proportion to exp(utility / temperature)."""
    chosen, total = best, 0.0
    for rank in range(count):
        odds = math.exp((decision.utilities[rank] - decision.utilities[best]) / temperature)
        total += odds
        if odds > 0 and happens(stream, odds / total):
            chosen = rank
    return chosen
