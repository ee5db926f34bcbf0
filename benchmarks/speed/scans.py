"""Environments with Pgx's interface under `vmap` and `scan`, so that ours and Pgx's run the same loop."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from paleogym.adapters.jax_entry import jax_env
from paleogym.benchmarks.speed.timing import Workload
from paleogym.core.game import Game

JAX = "jax_env"
_STEPS_A_CALL = 20


def import_jax() -> Any:
    os.environ.setdefault("JAX_PLATFORMS", "cpu")  # like everything else in the comparison
    import jax

    return jax


def scan(init: Any, step: Any, choose: Any, size: int) -> Callable[[], tuple[int, int]]:
    """A workload's `run`. `step` restarts finished games, and `choose(key, states)` gives an action for each."""
    jax = import_jax()

    def turn(states: Any, key: Any) -> tuple[Any, Any]:
        choosing, rolling = jax.random.split(key)
        states = jax.vmap(step)(states, choose(choosing, states), jax.random.split(rolling, size))
        return states, (states.terminated | states.truncated).sum()

    @partial(jax.jit, donate_argnums=0)
    def play(states: Any, key: Any) -> tuple[Any, Any, Any]:
        key, turns = jax.random.split(key)
        states, finished = jax.lax.scan(turn, states, jax.random.split(turns, _STEPS_A_CALL))
        return states, key, finished.sum()

    key = jax.random.key(0)
    states = jax.jit(jax.vmap(init))(jax.random.split(jax.random.key(1), size))

    def run() -> tuple[int, int]:
        nonlocal states, key
        states, key, finished = play(states, key)
        return _STEPS_A_CALL * size, int(finished)

    return run


def jax_layer(game: Game, size: int, warm_up: int) -> Workload:
    jax = import_jax()
    env = jax_env(game, auto_reset=True)

    def choose(key: Any, states: Any) -> Any:
        return jax.vmap(env.random_action)(states, jax.random.split(key, size))

    return Workload(JAX, scan(env.init, env.step, choose, size), game.encoded_size, game.num_actions, warm_up)
