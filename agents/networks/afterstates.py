"""A player that tries each plausible action and keeps the one after which a small network likes its seat best.

One network judges every seat from that seat's features. Positions that follow one decision differ in few of them,
so only those are multiplied again. The game's heuristic advises: it says which actions are plausible, and its ratings
settle what the network finds close, since the network's errors are as large as the difference between two good moves.
It also plays out the rest of a move of several steps, so that the network judges only whole moves.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from paleogym.agents import heuristics, judges
from paleogym.agents.compiled import CompiledPolicyAgent, assess, choose
from paleogym.agents.guides import Guide, return_of
from paleogym.agents.networks import features
from paleogym.agents.networks.checkpoints import Checkpoint, checked_tensors
from paleogym.agents.softmax import softmax, softmax_of_legal
from paleogym.core import contract
from paleogym.core.bits import count_legal, nth_legal
from paleogym.core.chance import Stream
from paleogym.core.contract import MAX_SEATS, TERMINATED, Config
from paleogym.core.engine import Slot, advance, winners_of
from paleogym.core.game import Game
from paleogym.jit.intrinsics import clear, copy_into, count_bits, length, lowest_bit, scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.spans import gather
from paleogym.jit.structs import Array, Struct, nested, typed
from paleogym.jit.vectors import CHUNK, aligned, differing_bits
from paleogym.util import checks

NETWORK = "afterstate"
WIDE, NARROW = 256, 32  # the two hidden layers
# The network's outputs for a seat: the points to come, in spreads; its logit of winning, beyond what its margin
# gives; and the logarithm of how much margins tell.
GAIN, EDGE, SHARPNESS = range(3)
MOST_SHARPNESS = 4.0
OUTPUTS = 4  # one is padding
WIN, MARGIN = range(2)  # a seat's chance of winning, and its final score less the table's mean, in spreads
WORST_RATING = 100.0  # behind the heuristic's favourite; it gives huge ratings to what it rules out
POLICY_TEMPERATURE = 0.01  # the utility that one logit of `policy` stands for


class Prior(NamedTuple):
    """An action's utility is the chance of winning after it, plus the margin, less the advice against it."""

    margin_weight: float  # of one spread of score over the others, against a win
    advice: float  # the utility of one point of the heuristic's rating
    reach: float  # an action that the advice puts further behind than this is not tried


class Sums(Struct):
    """A seat's layers, before ReLU."""

    wide: Array = typed(np.float32, WIDE)
    narrow: Array = typed(np.float32, NARROW)
    outputs: Array = typed(np.float32, OUTPUTS)
    padding: Array = typed(np.float32, 12)  # to whole cache lines


class Workings(Struct):
    seats: Sequence[Sums] = nested(Sums, MAX_SEATS)
    biases: Sums = nested(Sums)
    active: Array = typed(np.float32, WIDE)
    zeros: Array = typed(np.float32, WIDE)
    values: Array = typed(np.float64, 2, MAX_SEATS)  # of the position last judged: by WIN and MARGIN, then seat
    best_values: Array = typed(np.float64, 2, MAX_SEATS)  # after the best action
    chooser: int = typed(np.int64)  # the seat whose actions are being weighed ...
    chooser_input: int = typed(np.int64)  # ... and the input that says so
    spread: float = typed(np.float64)  # of final scores


SUMS, STREAM = Sums.dtype, Stream.dtype


class Evaluator(NamedTuple):
    """The weights, a row for each input, and the memory to run them."""

    wide: Array
    narrow: Array
    last: Array
    workings: Array  # one record
    features: Array  # of the position being judged, by seat
    summed: Array  # the features that `Sums.wide` stands for
    slots: Array  # the position as the player imagines it, and one action later
    utilities: Array  # by action
    outcomes: Array  # by action: the features after it, if there is room for them
    adviser: Array  # the heuristic's params, for ratings ...
    finisher: Array  # ... and another for the rest of a move
    prior: Prior


def shapes_for(inputs: int) -> dict[str, tuple[int, ...]]:
    """The tensors of a network, in torch's layout."""
    shapes: dict[str, tuple[int, ...]] = {"input.mean": (inputs,), "input.scale": (inputs,), "spread": (1,)}
    for name, shape in {"wide": (WIDE, inputs), "narrow": (NARROW, WIDE), "last": (3, NARROW)}.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    return shapes


def new_evaluator(game: Game, tensors: Mapping[str, Array], prior: Prior) -> Evaluator:
    """From tensors that have the shapes of `shapes_for`."""
    first = tensors["wide.weight"] * tensors["input.scale"]
    room = -(-first.shape[1] // CHUNK) * CHUNK
    workings = aligned(np.zeros(1, Workings.dtype))
    workings["biases"]["wide"] = tensors["wide.bias"] - first @ tensors["input.mean"]
    workings["biases"]["narrow"] = tensors["narrow.bias"]
    workings["biases"]["outputs"] = np.append(tensors["last.bias"], 0)
    workings["spread"] = tensors["spread"]
    workings["chooser_input"] = first.shape[1] - 1
    rows = np.zeros((game.num_players, room), np.float32)
    adviser = heuristics.HeuristicAgent(game, 0).params
    return Evaluator(
        aligned(np.pad(first.T, ((0, room - first.shape[1]), (0, 0))).astype(np.float32)),
        aligned(tensors["narrow.weight"].T.astype(np.float32)),
        aligned(np.pad(tensors["last.weight"].T, ((0, 0), (0, 1))).astype(np.float32)),
        workings,
        aligned(rows),
        aligned(rows),
        np.zeros(2, game.internal.slot_dtype),
        np.zeros(game.num_actions),
        np.zeros((0, *rows.shape), np.float32),
        adviser,
        adviser.copy(),
        prior,
    )


def evaluator_for(checkpoint: Checkpoint, game: Game, error: float = 0.0) -> Evaluator:
    """With an `error`, the first layer's weights are off by so many of their standard deviations, always alike."""
    found, stored = features.features_of(game), checkpoint.header["training"]
    if found is None or stored.get("features") != found.version:
        raise ValueError(f"{checkpoint.path} needs features of {game.name} that this release of paleogym lacks")
    tensors = checked_tensors(checkpoint, shapes_for(len(found.typical)))
    prior = (checks.number(stored.get(name), f"{name} in {checkpoint.path}", 0, 1e6) for name in Prior._fields)
    if error:
        weights = tensors["wide.weight"]
        noise = np.random.RandomState(0).normal(0, error * weights.std(), weights.shape)  # whose stream is frozen
        tensors = {**tensors, "wide.weight": weights + noise.astype(np.float32)}
    return new_evaluator(game, tensors, Prior(*prior))


@kernel(inline=True)
def forget(evaluator: Evaluator) -> None:
    """Start the sums afresh, so that earlier positions leave no rounding errors in them."""
    workings = evaluator.workings[0]
    clear(evaluator.summed)
    for seat in range(len(evaluator.summed)):
        copy_into(workings.seats[seat].wide, workings.biases.wide)


@kernel(inline=True)
def _add_changes(totals: Array, weights: Array, now: Array, before: Array) -> bool:
    changed = False
    for start in range(0, len(now), CHUNK):
        bits = differing_bits(now, before, start)
        changed |= bits != 0
        while bits:
            index = np.uint64(start + lowest_bit(bits))  # unsigned, so that Numba does not look for a negative index
            bits &= bits - 1
            gather(totals, weights, np.int64(index) * length(totals), now[index] - before[index])
    return changed


@kernel(inline=True)
def _run_network(evaluator: Evaluator, seat: int) -> None:
    workings, sums = evaluator.workings[0], scratch(SUMS)
    kept, now, before = workings.seats[seat], evaluator.features[seat], evaluator.summed[seat]
    copy_into(sums.wide, kept.wide)
    if not _add_changes(sums.wide, evaluator.wide, now, before):
        return
    copy_into(kept.wide, sums.wide)
    for index in range(len(now)):
        before[index] = now[index]
    for unit in range(WIDE):
        workings.active[unit] = max(kept.wide[unit], np.float32(0))
    copy_into(sums.narrow, workings.biases.narrow)
    _add_changes(sums.narrow, evaluator.narrow, workings.active, workings.zeros)
    copy_into(kept.narrow, sums.narrow)
    copy_into(sums.outputs, workings.biases.outputs)
    for unit in range(NARROW):
        gather(sums.outputs, evaluator.last, unit * OUTPUTS, max(kept.narrow[unit], np.float32(0)))
    copy_into(kept.outputs, sums.outputs)


@kernel
def appraise(evaluator: Evaluator, slot: Slot, config: Config) -> None:
    """Fill `Workings.values`: with the result of a finished game, or else with the network's estimate."""
    workings, players = evaluator.workings[0], config.players
    wins, margins = workings.values[WIN], workings.values[MARGIN]
    finished, mean, sharpness = slot.status == TERMINATED, 0.0, 0.0
    clear(evaluator.features)
    if not finished:
        features.measure(slot.position, config, evaluator.features)
        evaluator.features[workings.chooser, workings.chooser_input] = 1
    for seat in range(players):
        if finished:
            margins[seat] = contract.score(slot.position, config, seat, False) / workings.spread
        else:
            _run_network(evaluator, seat)
            margins[seat] = evaluator.features[seat, 0] / workings.spread + workings.seats[seat].outputs[GAIN]
            sharpness += workings.seats[seat].outputs[SHARPNESS] / players
        mean += margins[seat] / players
    for seat in range(players):
        margins[seat] -= mean
    if finished:
        winners = winners_of(slot, config) or (1 << players) - 1
        for seat in range(players):
            wins[seat] = (winners >> seat & 1) / count_bits(winners)
        return
    slope = math.exp(min(sharpness, MOST_SHARPNESS))
    for seat in range(players):
        wins[seat] = slope * margins[seat] + workings.seats[seat].outputs[EDGE]
    softmax(wins[:players], wins[:players])


@kernel
def look_past(evaluator: Evaluator, slot: Slot, config: Config, action: int) -> bool:
    """Appraise what follows an action, once dice or another seat are next. Return whether they are at once."""
    after, action_stream, at_once = evaluator.slots[1], scratch(STREAM), True
    evaluator.workings[0].chooser, action_stream.state = slot.player, 0
    copy_into(after, slot)
    advance(after, config, action, False, True)
    while after.player == slot.player:
        advance(
            after, config, heuristics.choose_best_rated(evaluator.finisher, after, config, action_stream), False, True
        )
        at_once = False
    appraise(evaluator, after, config)
    return at_once


@kernel
def weigh_actions(evaluator: Evaluator, slot: Slot, config: Config) -> int:
    """Fill `utilities` and `Workings.best_values`, and return the best action."""
    workings, prior, ratings, best, highest = (
        evaluator.workings[0],
        evaluator.prior,
        evaluator.adviser[0].ratings,
        -1,
        -math.inf,
    )
    heuristics.rate(slot.position, config, evaluator.adviser[0].weights, slot.player, slot.legal, ratings)
    for rank in range(count_legal(slot.legal)):
        highest = max(highest, ratings[nth_legal(slot.legal, rank)])
    for word in range(len(slot.legal)):
        bits = slot.legal[word]
        while bits:
            action = 64 * word + lowest_bit(bits)
            bits &= bits - 1
            evaluator.utilities[action] = -math.inf
            utility = prior.advice * max(ratings[action] - highest, -WORST_RATING)
            if utility < -prior.reach:
                continue
            look_past(evaluator, slot, config, action)
            utility += workings.values[WIN, slot.player] + prior.margin_weight * workings.values[MARGIN, slot.player]
            evaluator.utilities[action] = utility
            if len(evaluator.outcomes):
                for seat in range(config.players):
                    for index in range(evaluator.features.shape[1]):
                        evaluator.outcomes[action, seat, index] = evaluator.features[seat, index]
            if best < 0 or utility > evaluator.utilities[best]:
                best = action
                copy_into(workings.best_values, workings.values)
    return best


@kernel
def _choose_by_judging(evaluator: Evaluator, slot: Slot, config: Config, stream: Stream) -> int:
    imagined = evaluator.slots[0]
    copy_into(imagined, slot)
    contract.resample(imagined.position, config, slot.player, stream)
    forget(evaluator)
    return weigh_actions(evaluator, imagined, config)


@kernel
def _assess(
    evaluator: Evaluator, slot: Slot, config: Config, stream: Stream, probabilities: Array, values: Array
) -> None:
    """The values are chances of winning."""
    _choose_by_judging(evaluator, slot, config, stream)
    softmax_of_legal(slot.legal, evaluator.utilities, POLICY_TEMPERATURE, probabilities)
    for seat in range(config.players):
        values[seat] = evaluator.workings[0].best_values[WIN, seat]


@kernel
def _priors(evaluator: Evaluator, slot: Slot, config: Config, logits: Array) -> None:
    forget(evaluator)
    weigh_actions(evaluator, slot, config)
    for action in range(len(logits)):
        logits[action] = evaluator.utilities[action] / POLICY_TEMPERATURE


@kernel
def leaf_values(evaluator: Evaluator, slot: Slot, config: Config, values: Array) -> None:
    """The returns after the best action."""
    weigh_actions(evaluator, slot, config)
    for seat in range(config.players):
        values[seat] = return_of(evaluator.workings[0].best_values[WIN, seat], config)


@kernel(inline=True)
def heuristic_move(evaluator: Evaluator, slot: Slot, config: Config, stream: Stream) -> int:
    """The network's own would cost thirty times as much."""
    return heuristics.choose_best_rated(evaluator.finisher, slot, config, stream)


def guide_for(game: Game) -> Guide:
    """The heuristic plays on for a while, and then the network gives the value."""
    found = features.features_of(game)
    assert found is not None
    return Guide(
        priors=_priors,
        values=leaf_values,
        rollout=heuristic_move,
        stage=heuristics.heuristic_stage,
        lookahead=found.lookahead,
        expand_after=128,
        stops_early=True,
        prior_weight=0.005,
    )


@kernel
def _judge(evaluator: Evaluator, slot: Slot, config: Config, mover: int, chances: Array) -> None:
    """The network knows only whole moves, so the heuristic finishes the mover's."""
    if slot.player == mover:
        stream = scratch(STREAM)
        stream.state = 0
        look_past(evaluator, slot, config, heuristics.choose_best_rated(evaluator.finisher, slot, config, stream))
    else:
        evaluator.workings[0].chooser = mover
        appraise(evaluator, slot, config)
    for seat in range(config.players):
        chances[seat] = evaluator.workings[0].values[WIN, seat]


def judge_for(game: Game, evaluator: Evaluator) -> judges.Judge:
    found = features.features_of(game)
    assert found is not None
    judges.judge.implement(evaluator, _judge)
    judges.forget.implement(evaluator, forget)
    return judges.Judge(evaluator, found.move_cost, measures_luck=True)


def connect_features(game: Game) -> None:
    found = features.features_of(game)
    assert found is not None
    heuristics.HeuristicAgent(game, 0)  # which connects its own hooks
    features.measure.implement(game.internal.configs[0], found.measure)


class AfterstateAgent(CompiledPolicyAgent):
    assesses_chances = True

    def _connect(self) -> None:
        connect_features(self.game)
        choose.implement(self.params, _choose_by_judging)
        assess.implement(self.params, _assess)

    def guide(self) -> Guide:
        return guide_for(self.game)

    def judge(self) -> judges.Judge:
        return judge_for(self.game, self.params)
