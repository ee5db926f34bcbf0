"""Which actions to try at the root: sequential halving.

Every candidate is simulated in the same worlds, the worse half is dropped, and so on until one is left. A search calls
`shortlist`, and then for as long as `wants_world`: `add_result` for each candidate, and `close_world`.
"""

import math
from typing import NamedTuple

import numpy as np

from paleogym.agents.guides import SearchSettings
from paleogym.agents.search.tree import Edge
from paleogym.core.chance import Stream, below
from paleogym.core.game import Game
from paleogym.jit.intrinsics import clear
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Struct, typed

MAX_SIMULATIONS = 1_000_000
LEAST_ODDS = 2.0  # an action is tried if its odds against the guide's favourite reach this over the simulations
PRIOR_WEIGHT_IN_NOISE = 6.0  # the return that one logit of the guide is worth, for each unit of a mean's variance
MOST_PRIOR_WEIGHT = 0.05  # so that the guide alone cannot make an action hopeless
CONFIDENCE = 2.0  # standard errors behind the best at which an action is hopeless


class Halving(Struct):
    key: np.uint64 = typed(np.uint64)  # from which the worlds branch
    count: int = typed(np.int64)  # of candidates
    half: int = typed(np.int64)  # the count at which this phase ends
    left: int = typed(np.int64)  # simulations
    halve_at: int = typed(np.int64)
    worlds: int = typed(np.int64)
    endings: int = typed(np.int64)  # 1 once a game has ended in a simulation
    world_total: float = typed(np.float64)  # of this world's residuals
    world_squares: float = typed(np.float64)
    squares: float = typed(np.float64)  # that neither the worlds nor the candidates' means explain
    freedom: int = typed(np.int64)  # their degrees of freedom


class Root(NamedTuple):
    halving: Array  # one record
    edges: Array  # one for each legal action
    candidates: Array  # indices of `edges`: first those still in the running, best first
    scores: Array  # by index of `edges`
    seat_totals: Array  # by index of `edges`: every seat's returns, added up


def new_root(game: Game, *rows: int) -> Root:
    actions = (*rows, game.num_actions)
    return Root(
        np.zeros((*rows, 1), Halving.dtype),
        np.zeros(actions, Edge.dtype),
        np.zeros(actions, np.int64),
        np.zeros(actions),
        np.zeros((*actions, game.num_players)),
    )


@kernel
def _sort_by_score(candidates: Array, scores: Array) -> None:
    for count in range(1, len(candidates)):
        place, moved = count, candidates[count]
        while place > 0 and scores[candidates[place - 1]] < scores[moved]:
            candidates[place] = candidates[place - 1]
            place -= 1
        candidates[place] = moved


@kernel
def shortlist(root: Root, count: int, simulations: int, key: np.uint64, stream: Stream) -> None:
    """Order the root's edges by their priors, at random where those tie, and keep the ones worth trying."""
    for index in range(count):
        other = below(stream, index + 1)
        root.candidates[index] = root.candidates[other]
        root.candidates[other] = index
        root.scores[index] = root.edges[index].prior
        clear(root.seat_totals[index])
    _sort_by_score(root.candidates[:count], root.scores)
    least = root.scores[root.candidates[0]] * LEAST_ODDS / simulations
    while count > 1 and (count >= simulations or root.scores[root.candidates[count - 1]] < least):
        count -= 1
    halving = root.halving[0]
    clear(halving)
    halving.key, halving.count, halving.half = key, count, count
    halving.left = simulations - 1  # `policy` gives the last to the chosen action


@kernel
def wants_world(halving: Halving) -> bool:
    if halving.count <= halving.half:
        if not 1 < halving.count <= halving.left:
            return False
        halving.half = (halving.count + 1) // 2
        halving.halve_at = halving.left - halving.left // math.ceil(math.log2(halving.count))
    return True


@kernel
def add_result(root: Root, index: int, player: int, values: Array) -> None:
    edge, halving = root.edges[index], root.halving[0]
    residual = values[player] - edge.total / max(edge.visits, 1)
    halving.world_total += residual
    halving.world_squares += residual * residual
    edge.visits += 1
    edge.total += values[player]
    for seat in range(len(values)):
        root.seat_totals[index, seat] += values[seat]


@kernel
def _rank(root: Root, prior_weight: float, noise: float, doubt: float) -> int:
    """Order the candidates by their mean return, leaning on the prior while that is noisy; count those not hopeless.

    `noise` is the variance of each mean, and `doubt` widens the margin.
    """
    count = root.halving[0].count
    prior_weight += min(PRIOR_WEIGHT_IN_NOISE * noise, MOST_PRIOR_WEIGHT)
    for index in root.candidates[:count]:
        edge = root.edges[index]
        root.scores[index] = edge.total / edge.visits + prior_weight * math.log(edge.prior)
    _sort_by_score(root.candidates[:count], root.scores)
    hopeless = root.scores[root.candidates[0]] - CONFIDENCE * math.sqrt(2 * noise) - doubt
    while root.scores[root.candidates[count - 1]] < hopeless:
        count -= 1
    return count


@kernel
def close_world(root: Root, settings: SearchSettings, simulations: int, ended: bool) -> None:
    """Rank the candidates, and drop some if it is time. `ended` is whether the last simulation reached a game's end."""
    halving = root.halving[0]
    halving.squares += max(halving.world_squares - halving.world_total * halving.world_total / halving.count, 0.0)
    halving.world_total = halving.world_squares = 0.0
    halving.worlds += 1
    halving.freedom += halving.count - 1
    halving.left -= halving.count
    # Where games end, results that have all been equal prove little: the next could be the opposite.
    halving.endings |= ended
    noise = halving.squares / halving.freedom / halving.worlds
    hopeful = _rank(root, settings.prior_weight, noise, halving.endings / halving.worlds)
    if settings.stops_early and halving.worlds >= math.sqrt(simulations) / 4:
        halving.count = hopeful
    if halving.left - halving.count < halving.halve_at:
        halving.count = min(halving.count, halving.half)


@kernel
def write_policy(root: Root, legal: int, probabilities: Array, values: Array) -> None:
    """The share of the visits that each action got, and the mean returns after the chosen one."""
    visits = 0
    for index in range(legal):
        visits += root.edges[index].visits
    for index in range(legal):
        probabilities[root.edges[index].action] = root.edges[index].visits / visits
    chosen = root.candidates[0]
    for seat in range(len(values)):
        values[seat] = root.seat_totals[chosen, seat] / root.edges[chosen].visits
