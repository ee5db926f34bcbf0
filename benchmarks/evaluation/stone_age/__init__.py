"""Stone Age's benchmark: its pool of opponents, and how the games of a deal share their chance."""

from paleogym.benchmarks.evaluation.pools import Pool
from paleogym.benchmarks.evaluation.shared_chance import Draws, next_stream, stream_at
from paleogym.core import contract
from paleogym.core.chance import below
from paleogym.core.contract import Config
from paleogym.jit.intrinsics import lowest_bit
from paleogym.jit.kernels import kernel
from paleogym.stone_age.rules.layout import DEALING, DRAWING, REVEALING, Position
from paleogym.stone_age.rules.rounds import face_down_stacks

_DICE, _CARDS, _BUILDINGS = range(3)
_RANGE = 1 << 8  # above any seat, spot, die or height
_TICKETS = 1 << 31


@kernel
def _building(position: Position, draws: Draws) -> int:
    """Each tile holds a ticket for each place in the stacks, and the lowest ticket among the unseen tiles wins it.

    So a place gets the same tile in whatever order the places are turned up, unless another has taken it.
    """
    stack = lowest_bit(face_down_stacks(position))
    place = stack * _RANGE + position.heights[stack]
    outcome, chosen, lowest = 0, 0, _TICKETS
    for building in range(len(position.unseen_buildings)):
        stream = stream_at(draws, _BUILDINGS, place * _RANGE + building)
        for _ in range(position.unseen_buildings[building]):
            ticket = below(stream, _TICKETS)
            if ticket < lowest:
                chosen, lowest = outcome, ticket
            outcome += 1
    return chosen


@kernel
def _shared_outcome(position: Position, config: Config, draws: Draws) -> int:
    if position.phase == REVEALING:
        return _building(position, draws)
    if position.phase == DEALING or position.phase == DRAWING:
        return below(next_stream(draws, _CARDS), contract.chance_count(position, config))
    # Whoever sends people to a spot from this seat in this round rolls the same dice there.
    place = ((position.round * _RANGE + position.turn) * _RANGE + position.spot) * _RANGE + position.pending.dice_left
    return below(stream_at(draws, _DICE, place), contract.chance_count(position, config))


_OPPONENTS = ("random", "heuristic:starver", "heuristic:cards", "heuristic", "champion-v0", "champion-v0:16")
POOL = Pool("stone_age-pool", 1, _OPPONENTS, _shared_outcome)
