"""Time a hint for the first move, where playouts are longest, and a review of a game that `easy` played in seat 0.

python tools/time_hints.py stone_age --players 4
"""

import time
from collections.abc import Callable

import typer

import paleogym
from paleogym.agents.hints import advise, load_adviser
from paleogym.agents.review import review


def report(name: str, work: Callable[[], object]) -> None:
    wall = time.perf_counter()
    cpu = time.process_time()
    work()
    print(f"{name}: {time.perf_counter() - wall:.1f} s, and {time.process_time() - cpu:.1f} s of CPU", flush=True)


def main(game: str, players: int = 4) -> None:
    loaded = paleogym.load(game, players)
    champion = load_adviser("champion", loaded)
    easy = paleogym.agents.load("easy", loaded, 0)
    state = loaded.new(0, record=True)
    while state.player >= 0:
        state.step((easy if state.player == 0 else champion).act(state))
    advise(loaded.new(1), champion)  # which loads the kernels
    report("hint", lambda: advise(loaded.new(0), champion))
    report("review", lambda: review(state.record(), 0))


if __name__ == "__main__":
    typer.run(main)
