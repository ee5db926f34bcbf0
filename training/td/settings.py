"""The settings of `td`."""

from dataclasses import dataclass

from paleogym.agents.value.player import MOST_DEPTH, MOST_WIDTH, checked_sizes
from paleogym.jit.spans import LANES
from paleogym.training.learner import CheckedSettings, setting

MOST_DECISIONS_A_WINDOW = 1 << 20


@dataclass(frozen=True)
class Settings(CheckedSettings):
    """Sizes are for all workers together. Values are in spreads of the final scores."""

    learning_rate: float = setting(0.006, high=1)  # falls to a twentieth over the run
    games: int = setting(512, 1, 1 << 16)  # that are played at once
    window: int = setting(96, 2, 4096)  # the decisions of each game that one set of weights plays
    minibatches: int = setting(16, 1, 4096)  # the steps of the one pass over them
    soap_side: int = setting(300, 0, 1 << 14)  # the longest side of a matrix that SOAP rotates; 0 makes it Adam
    trace: float = setting(0.88, high=1)  # lambda, for each of a seat's own decisions
    win_weight: float = setting(0.5, high=100)  # the value of a win
    sibling_weight: float = setting(4.0, high=100)  # of the loss on the difference between two afterstates

    temperature: float = setting(0.05, 1e-4, 100)  # of the softmax over the values, at first ...
    final_temperature: float = setting(0.01, 1e-4, 100)  # ... and at the end
    exploration: float = setting(0.005, high=1)  # the share of moves that are random
    style_share: float = setting(0.25, high=1)  # of the seats play a game with a bonus for some actions ...
    style_bonus: float = setting(0.1, high=100)  # ... of this mean size
    random_starts: float = setting(0.02, high=1)  # the share of games that begin with a stretch of random play

    variants: str = setting("")  # a JSON list of options, each with `players` if it likes
    variant_share: float = setting(0.3, high=0.9)  # of the games, which they share equally

    opponents: str = setting("")  # agents' names for the pool, with commas between
    pool_share: float = setting(0.25, high=1)  # of the games at the run's own table, if there is a pool

    teacher: str = setting("")  # an agent whose policy the network is pulled towards ...
    teacher_share: float = setting(1.0, high=1)  # ... for this share of the run
    teacher_weight: float = setting(8.0, 1e-4, 100)  # of that pull, at first ...
    final_teacher_weight: float = setting(0.25, 1e-4, 100)  # ... and at the end of that share

    entity_width: int = setting(64, LANES, MOST_WIDTH)
    entity_units: int = setting(32, LANES, MOST_WIDTH)
    width: int = setting(256, LANES, MOST_WIDTH)
    narrow_width: int = setting(64, LANES, MOST_WIDTH)
    depth: int = setting(2, 1, MOST_DEPTH)

    def __post_init__(self) -> None:
        super().__post_init__()
        checked_sizes(vars(self))
        if self.games * self.window > MOST_DECISIONS_A_WINDOW:
            raise ValueError(f"the settings games and window may multiply to at most {MOST_DECISIONS_A_WINDOW:,}")
