"""Checks that need a second process."""

import json
import multiprocessing
import warnings
from typing import Any

from paleogym.core.game import Game
from paleogym.jit.kernels import compilations
from paleogym.testing.play import finish, nodes

_PATIENCE = 300  # seconds


def _work(game: Game, saved: str) -> tuple[Any, ...]:
    """Finish a saved game and step a batch on threads; also say which kernels had to be compiled."""
    with compilations() as compiled:
        ending = finish(game.from_dict(json.loads(saved)), 1).to_dict()
        batch = game.batch(2100, seed=0, threads=2)
        for _ in range(10):
            step = batch.step(batch.random_actions())
    return ending, step.observation.tobytes(), compiled


def check_other_processes(game: Game) -> None:
    """Forked and spawned children end a saved game the same way, step on threads, and compile nothing.

    A script that runs this must guard its top level with `if __name__ == "__main__"`.
    """
    states = [state.copy() for state in nodes(game.new(0), 0)]
    saved = json.dumps(states[len(states) // 2].to_dict())
    *here, _ = _work(game, saved)
    for method in sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", r".*fork\(\)")  # forking beside threads is what is under test
            with multiprocessing.get_context(method).Pool(1) as pool:
                *there, compiled = pool.apply_async(_work, (game, saved)).get(_PATIENCE)
        assert there == here, f"a child made by {method} played differently"
        assert not compiled, f"a child made by {method} compiled {compiled}"
