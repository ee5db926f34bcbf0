"""Looking ahead from a batch, and asking an agent about it, as workloads to time."""

from collections.abc import Callable
from typing import Any

import numpy as np

import paleogym.agents
from paleogym.benchmarks.speed.timing import Workload
from paleogym.core.batch import Batch
from paleogym.core.game import Game
from paleogym.jit.structs import Array

TAKE = "take, with secrets redrawn"
AFTERSTATES = "afterstates"
ACT_BATCH = "act_batch"
POLICY_BATCH = "policy_batch"
_MOST_MOVES = 300  # into its game, for a row


def looking_ahead(game: Game, size: int, threads: int, agent: Any) -> list[Workload]:
    """Their steps are copies, entries and rows. Without an agent, a linear network is asked."""
    batch = _at_all_stages(game, size, threads)
    rows = np.arange(size)
    player = paleogym.agents.load(_linear_network(game) if agent is None else agent, game, seed=0)

    def policy_rows() -> int:
        policy = player.policy_batch(batch)
        if policy is None:
            raise ValueError(f"{player.name} has no policy to time")
        return len(policy.probabilities)

    counts: dict[str, Callable[[], int]] = {
        TAKE: lambda: len(batch.take(rows)),
        AFTERSTATES: lambda: len(batch.afterstates().row),
        ACT_BATCH: lambda: len(player.act_batch(batch)),
        POLICY_BATCH: policy_rows,
    }
    return [_workload(game, name, count) for name, count in counts.items()]


def _workload(game: Game, name: str, count: Callable[[], int]) -> Workload:
    return Workload(name, lambda: (count(), 0), len(game.observation_names), game.num_actions, plays=False)


def _at_all_stages(game: Game, size: int, threads: int) -> Batch:
    batch = game.batch(size, seed=0, threads=threads)
    moves = np.arange(size) % _MOST_MOVES
    for move in range(_MOST_MOVES):
        batch.step(batch.random_actions(), where=moves > move)
    return batch


def _linear_network(game: Game) -> Any:
    shape = game.encoded_size, game.num_actions + game.num_players
    weights = np.random.default_rng(0).standard_normal(shape, np.float32) / game.encoded_size

    def linear(observations: Array, masks: Array) -> tuple[Array, Array]:
        outputs = observations @ weights
        return outputs[:, : game.num_actions], np.tanh(outputs[:, game.num_actions :])

    return paleogym.agents.from_policy(linear)
