"""Play through each of paleogym's interfaces, as workloads to time."""

import random
from typing import Any

import numpy as np

from paleogym.adapters.aec import env
from paleogym.adapters.parallel import parallel_env
from paleogym.agents.environments import OneSeatEnv, OneSeatVectorEnv
from paleogym.benchmarks.speed.timing import Workload
from paleogym.core import rows
from paleogym.core.game import Game
from paleogym.jit.structs import Array

KERNEL, BATCH, AEC = "whole games in a kernel", "Batch", "PettingZoo AEC"
GYMNASIUM, VECTOR, SB3 = "Gymnasium env", "Gymnasium vector env", "SB3 VecEnv"
ONE_THREAD = "Batch on one thread"
ENCODED = "Batch with encode"
VECTOR_SIZE = 256
_STEPS_A_CALL = 20
DRIFT = 150  # calls until the games of a batch no longer end together

_pick = random.Random(0).random


def pick_legal(mask: Array) -> int:
    legal = mask.nonzero()[0]
    return legal[int(_pick() * len(legal))]


def whole_games(game: Game) -> Workload:
    batch, games = game.batch(1, seed=0), 50

    def run() -> tuple[int, int]:
        return rows.play_random_games(batch.internal.slots, game.internal.configs, batch.internal.lanes, games), games

    return Workload(KERNEL, run, None, game.num_actions)


def batched(game: Game, size: int, threads: int, name: str = BATCH) -> Workload:
    batch = game.batch(size, seed=0, threads=threads)

    def run() -> tuple[int, int]:
        dealt = batch.internal.lanes["dealt"].sum()
        for _ in range(_STEPS_A_CALL):
            batch.step(batch.random_actions())
        return _STEPS_A_CALL * size, int(batch.internal.lanes["dealt"].sum() - dealt)

    return Workload(name, run, len(game.observation_names), game.num_actions, DRIFT)


def encoded(game: Game, size: int) -> Workload:
    batch = game.batch(size, seed=0)

    def run() -> tuple[int, int]:
        dealt = batch.internal.lanes["dealt"].sum()
        for _ in range(_STEPS_A_CALL):
            game.encode(batch.step(batch.random_actions()).observation)
        return _STEPS_A_CALL * size, int(batch.internal.lanes["dealt"].sum() - dealt)

    return Workload(ENCODED, run, game.encoded_size, game.num_actions, DRIFT)


# In the one-seat layers the learner plays its first legal action, since sampling one in NumPy would take longer than
# the environment's step.


def gymnasium_vector(game: Game) -> Workload:
    envs = OneSeatVectorEnv(game, VECTOR_SIZE, illegal="raise")
    masks = envs.reset(seed=0)[1]["action_mask"]

    def run() -> tuple[int, int]:
        nonlocal masks
        games = 0
        for _ in range(_STEPS_A_CALL):
            _, _, terminated, truncated, info = envs.step(masks.argmax(axis=1))
            masks = info["action_mask"]
            games += int(np.count_nonzero(terminated | truncated))
        return _STEPS_A_CALL * VECTOR_SIZE - games, games  # the step that restarts a game is no decision

    return Workload(VECTOR, run, game.encoded_size, game.num_actions, DRIFT // game.num_players)


def sb3_vector(envs: Any) -> Workload:
    game = envs.game
    envs.reset()

    def run() -> tuple[int, int]:
        games = 0
        for _ in range(_STEPS_A_CALL):
            games += int(np.count_nonzero(envs.step(envs.action_masks().argmax(axis=1))[2]))
        return _STEPS_A_CALL * envs.num_envs, games

    return Workload(SB3, run, game.encoded_size, game.num_actions, DRIFT // game.num_players)


def gymnasium_single(game: Game) -> Workload:
    table = OneSeatEnv(game, illegal="raise")  # all that `gymnasium.make` gives, since our ids ask for no wrappers
    table.reset(seed=0)

    def run() -> tuple[int, int]:
        steps, terminated, truncated = 0, False, False
        info = table.reset()[1]
        while not (terminated or truncated):
            _, _, terminated, truncated, info = table.step(info["action_mask"].argmax())
            steps += 1
        return steps, 1

    return Workload(GYMNASIUM, run, game.encoded_size, game.num_actions)


def play_aec(table: Any) -> tuple[int, int]:
    """One game of any AEC environment with masks, so that ours and PettingZoo's run the same loop."""
    steps = 0
    table.reset()
    for _ in table.agent_iter():
        observation, _, terminated, truncated, _ = table.last()
        if terminated or truncated:
            table.step(None)
        else:
            table.step(pick_legal(observation["action_mask"]))
            steps += 1
    return steps, 1


def aec(game: Game) -> Workload:
    table = env(game, illegal="raise")
    table.reset(seed=0)
    return Workload(AEC, lambda: play_aec(table), game.encoded_size, game.num_actions)


def parallel(game: Game) -> Workload:
    table = parallel_env(game, illegal="raise")
    table.reset(seed=0)

    def run() -> tuple[int, int]:
        steps, observations = 0, table.reset()[0]
        while table.agents:
            observations = table.step(
                {agent: pick_legal(observations[agent]["action_mask"]) for agent in table.agents}
            )[0]
            steps += 1
        return steps, 1

    return Workload("PettingZoo parallel", run, game.encoded_size, game.num_actions)
