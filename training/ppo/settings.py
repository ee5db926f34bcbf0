"""The settings of `ppo`. docs/training.md explains them."""

from dataclasses import dataclass

from paleogym.training.learner import CheckedSettings, setting


@dataclass(frozen=True)
class Settings(CheckedSettings):
    width: int = setting(256, 1, 1 << 14)
    depth: int = setting(2, 1, 64)
    entity_width: int = setting(32, 1, 1 << 12)
    games: int = setting(256, 1, 1 << 16)  # played at once
    steps: int = setting(128, 1, 1 << 16)  # in each game, between updates
    minibatch: int = setting(2048, 1, 1 << 32)
    epochs: int = setting(1, 1, 100)  # one is best, since fresh games cost little beside the network
    learning_rate: float = setting(3e-4)  # falls to a tenth over the run
    trace: float = setting(0.9, high=1)  # for each of a seat's own decisions; nothing is discounted
    clip: float = setting(0.2)
    entropy_weight: float = setting(0.003)
    value_weight: float = setting(1.0)
    max_grad_norm: float = setting(1.0, 1e-9)
    margin_weight: float = setting(1.0)  # of gaining one standard deviation of score on the others, against a win
    imitation_share: float = setting(0.4, high=0.99)  # of a new run, in a game with a heuristic ...
    imitation_seconds: float = setting(180.0)  # ... up to this under a budget of time ...
    imitation_steps: int = setting(10_000_000, 0, 1 << 62)  # ... or this under one of steps
    imitation_minibatch: int = setting(512, 1, 1 << 32)
    imitation_learning_rate: float = setting(4e-3)
    opponents: str = setting("")  # agents' names for the pool, with commas between
    past_selves: int = setting(0, 0, 100)  # the latest so many snapshots are in the pool too ...
    updates_a_self: int = setting(20, 1, 1 << 32)  # ... one after every so many updates
    pool_share: float = setting(0.25, high=1)  # of games, if there is a pool
