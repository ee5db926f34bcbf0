"""What Ray costs against threads: `python -m paleogym.training.race_ray GAME`."""

import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial

import typer

import paleogym
from paleogym.agents.networks.checkpoints import read_checkpoint
from paleogym.benchmarks import arena
from paleogym.benchmarks.workers.ray_session import session
from paleogym.core.game import Game
from paleogym.training import train
from paleogym.training.methods import METHODS

ROUNDS = 3


def _arena_rate(game: Game, first: str, games: int, workers: int, ray: str | None) -> float:
    start = time.perf_counter()
    arena(game, [first, *["heuristic"] * (game.num_players - 1)], games, workers=workers, ray=ray)
    return games / (time.perf_counter() - start)


def _training_rate(game: Game, method: str, seconds: float, workers: int, ray: str | None) -> float:
    with tempfile.TemporaryDirectory() as folder:
        run = train(game, folder, seconds / 60, method=method, threads=workers, ray=ray)
        progress = read_checkpoint(run, game).header["training"]["progress"]
    return progress["samples"] / progress["elapsed"]


def _race(name: str, rate: Callable[[str | None], float]) -> None:
    threads, ray = zip(*((rate(None), rate("auto")) for _ in range(ROUNDS)), strict=True)
    ratios = ", ".join(f"{theirs / ours:.2f}" for ours, theirs in zip(threads, ray, strict=True))
    print(f"{name}: threads {statistics.median(threads):,.1f}/s, Ray {statistics.median(ray):,.1f}/s, ratios {ratios}")


def main(name: str, workers: int = 2, seconds: float = 6) -> None:
    """Time each job on threads and on a local cluster, in turns. An arena's time includes starting its workers."""
    game = paleogym.load(name)
    _arena_rate(game, "heuristic", 4 * workers, workers, None)
    overhead = 4 * workers / _arena_rate(game, "heuristic", 4 * workers, workers, "local")
    print(f"starting and stopping a local cluster and its workers: {overhead:.1f} s")
    with session("local", workers):
        for first, trial in (("heuristic", 1000), ("mcts:200", 4)):
            _arena_rate(game, first, game.num_players, workers, None)  # loads the kernels
            games = max(game.num_players, round(seconds * _arena_rate(game, first, trial * workers, workers, None)))
            _race(f"arena of {first}, games", partial(_arena_rate, game, first, games, workers))
        for method in ("td", "ppo"):
            if METHODS[method].learner.why_not(game) is None:
                _race(f"{method}, decisions", partial(_training_rate, game, method, seconds, workers))


if __name__ == "__main__":
    typer.run(main)
