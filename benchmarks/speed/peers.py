"""Other libraries as baselines: random Connect Four, which is a different and much smaller game, and CartPole."""

import math
import random
from itertools import count
from typing import Any

import gymnasium
import pettingzoo

from paleogym.benchmarks.speed.layers import play_aec
from paleogym.benchmarks.speed.scans import import_jax, scan
from paleogym.benchmarks.speed.timing import Workload
from paleogym.util.extras import require

OPEN_SPIEL_LOOP = "OpenSpiel, C++ loop"
OPEN_SPIEL_PYTHON = "OpenSpiel, from Python"
PGX = "Pgx, batched"
PETTINGZOO = "PettingZoo"
CART_POLE = "Gymnasium, CartPole"
_COLUMNS = 7


def all_peers(batch_size: int) -> list[Workload]:
    require("peers", "pyspiel", "pgx", "pygame")
    return [open_spiel_loop(), _open_spiel_from_python(), _pgx(batch_size), _pettingzoo(), _cart_pole()]


def open_spiel_loop() -> Workload:
    import pyspiel

    game, games, seeds = pyspiel.load_game("connect_four"), 100, count()
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(2)]

    def run() -> tuple[int, int]:
        steps = 0
        for _ in range(games):
            state = game.new_initial_state()
            pyspiel.evaluate_bots(state, bots, next(seeds))
            steps += state.move_number()
        return steps, games

    return Workload(OPEN_SPIEL_LOOP, run, None, _COLUMNS)


def _open_spiel_from_python() -> Workload:
    import pyspiel

    game, pick = pyspiel.load_game("connect_four"), random.Random(0).choice

    def run() -> tuple[int, int]:
        state = game.new_initial_state()
        while not state.is_terminal():
            state.observation_tensor()
            state.apply_action(pick(state.legal_actions()))
        return state.move_number(), 1

    return Workload(OPEN_SPIEL_PYTHON, run, game.observation_tensor_size(), _COLUMNS)


def _pgx(size: int) -> Workload:
    import_jax()
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    game = pgx.make("connect_four")

    def choose(key: Any, states: Any) -> Any:
        return act_randomly(key, states.legal_action_mask)

    run = scan(game.init, auto_reset(game.step, game.init), choose, size)
    return Workload(PGX, run, math.prod(game.observation_shape), _COLUMNS, warm_up=5)


def _pettingzoo() -> Workload:
    table = pettingzoo.make("aec", "classic/connect_four-v3")
    table.reset(seed=0)
    return Workload(PETTINGZOO, lambda: play_aec(table), table.last()[0]["observation"].size, _COLUMNS)


def _cart_pole() -> Workload:
    env: Any = gymnasium.make("CartPole-v1")
    env.reset(seed=0)

    def run() -> tuple[int, int]:
        steps, terminated, truncated = 0, False, False
        observation = env.reset()[0]
        while not (terminated or truncated):
            # Pushing the way that the pole turns keeps it up for long, so that resets count as little as ours do.
            observation, _, terminated, truncated, _ = env.step(int(observation.item(3) > 0))
            steps += 1
        return steps, 1

    return Workload(CART_POLE, run, env.observation_space.shape[0], int(env.action_space.n))
