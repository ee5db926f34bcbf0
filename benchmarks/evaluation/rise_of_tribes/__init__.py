"""Rise of Tribes' benchmark: its pool of opponents, and how the games of a deal share their chance."""

from paleogym.benchmarks.evaluation.pools import Pool
from paleogym.benchmarks.evaluation.shared_chance import Draws, next_stream
from paleogym.core import contract
from paleogym.core.chance import below
from paleogym.core.contract import Config
from paleogym.jit.kernels import kernel
from paleogym.rise_of_tribes.rules.layout import DRAWING_EVENT, DRAWING_GOAL, MAX_PLAYERS, ROLLING, Position

_SETUP, _EVENTS, _DICE = range(3)  # the dice, like the goals, have a source for each seat
_GOALS = _DICE + MAX_PLAYERS


@kernel
def _shared_outcome(position: Position, config: Config, draws: Draws) -> int:
    source = _SETUP
    if position.phase == ROLLING:
        source = _DICE + position.current
    elif position.phase == DRAWING_GOAL:
        source = _GOALS + position.current
    elif position.phase == DRAWING_EVENT:
        source = _EVENTS
    return below(next_stream(draws, source), contract.chance_count(position, config))


_OPPONENTS = ("random", "heuristic", "champion-v0", "champion-v0:16")
POOL = Pool("rise_of_tribes-pool", 1, _OPPONENTS, _shared_outcome)
