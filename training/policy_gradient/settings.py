"""The trainer's settings, and the two sets of defaults."""

from dataclasses import dataclass

from paleogym.training.learner import setting
from paleogym.training.network_learner import NetworkSettings

MOST_DECISIONS_A_SHARD = 1 << 22
MOST_MINIBATCHES = 1024


@dataclass(frozen=True)
class Settings(NetworkSettings):
    """Sizes are for all workers together, so their number does not change the method."""

    learning_rate: float = setting(0.01, high=1)  # falls to a twentieth over the run
    shard: int = setting(32768, 1, MOST_DECISIONS_A_SHARD)  # the decisions that one set of weights plays
    minibatches: int = setting(4, 1, MOST_MINIBATCHES)  # the steps of one pass over them
    epochs: int = setting(1, 1, 100)  # the passes

    trace: float = setting(0.985, high=1)  # GAE's lambda, for each of the network's decisions at a table
    win_weight: float = setting(0.5, high=100)  # the utility of a win ...
    margin_weight: float = setting(1.0, high=100)  # ... and of one spread of score over the table's mean
    clip: float = setting(0.3, high=100)
    value_weight: float = setting(0.25, high=100)
    magnet_weight: float = setting(0.15, high=100)  # of the divergence from the magnet, at first ...
    final_magnet_weight: float = setting(0.025, high=100)  # ... and at the end
    advisor: str = setting("")  # a `td` network on features to improve on, whose policy is then the magnet

    imitation_share: float = setting(0.0, high=0.99)  # of a new run, in a game with a heuristic ...
    imitation_seconds: float = setting(180.0)  # ... up to this under a budget of time ...
    imitation_steps: int = setting(10_000_000, 0, 1 << 62)  # ... or this under one of steps
    imitation_learning_rate: float = setting(0.02, high=1)
    imitation_minibatches: int = setting(32, 1, MOST_MINIBATCHES)

    opponents: str = setting("")  # agents' names for the pool, with commas between
    past_selves: int = setting(0, 0, 100)  # the latest so many copies of the network are in the pool too ...
    updates_a_self: int = setting(20, 1, 1 << 32)  # ... one for every so many shards
    pool_share: float = setting(0.25, high=1)  # of the games, if there is a pool


# Magnetic mirror descent (Sokota et al., 2023) learns from nothing, with a strong pull that fades.
MMD = Settings()
# PPO (Schulman et al., 2017) first imitates. A weak, steady pull towards the uniform policy is its entropy bonus.
PPO = Settings(
    learning_rate=0.002,
    shard=16384,
    soap_side=512,
    trace=0.97,
    clip=0.2,
    magnet_weight=0.01,
    final_magnet_weight=0.01,
    imitation_share=0.4,
)
