"""The speed benchmark: every layer of one game, and optionally other libraries, in one run."""

from collections.abc import Callable
from typing import Any

from rich.console import Group
from rich.table import Table
from rich.text import Text

from paleogym.benchmarks.speed import layers, peers
from paleogym.benchmarks.speed.timing import Workload, time_in_turns
from paleogym.core.game import Game
from paleogym.jit.cache import timing_compilation

NOT_THE_SAME_GAME = "The peers play Connect Four or CartPole, which are much smaller: the ratios only give a scale."

# Each comparison: our layer, the peer, and what is counted.
_RATIOS = (
    (layers.BATCH, peers.OPEN_SPIEL_LOOP, "steps"),
    (layers.KERNEL, peers.OPEN_SPIEL_LOOP, "steps"),
    (layers.KERNEL, peers.OPEN_SPIEL_LOOP, "games"),
    (layers.BATCH, peers.OPEN_SPIEL_PYTHON, "steps"),
    (layers.BATCH, peers.PGX, "steps"),
    (layers.AEC, peers.PETTINGZOO, "steps"),
    (layers.VECTOR, peers.OPEN_SPIEL_LOOP, "steps"),
    (layers.SB3, peers.OPEN_SPIEL_LOOP, "steps"),
    (layers.GYMNASIUM, peers.CART_POLE, "steps"),
)


def measure(
    game: Game,
    *,
    seconds: float,
    batch_size: int,
    threads: int,
    with_peers: bool,
    make_sb3_env: Callable[[int], Any] | None,
    progress: Callable[[float], None],
) -> dict[str, Any]:
    """Plain data for `report`. `seconds` is the time given to each layer and each peer."""
    if not 0 < seconds <= 3600:
        raise ValueError(f"seconds must be above 0 and at most 3600, not {seconds}")
    compiling: list[float] = []
    with timing_compilation(compiling.append):
        batched = layers.batched(game, batch_size, threads)
        others = peers.all_peers(batch_size) if with_peers else []
        ours = [layers.whole_games(game), batched, layers.gymnasium_vector(game)]
        if make_sb3_env is not None:
            ours.append(layers.sb3_vector(make_sb3_env(layers.VECTOR_SIZE)))
        ours += [layers.gymnasium_single(game), layers.aec(game), layers.parallel(game)]
        # The C++ loop runs next to the layers that are chiefly compared with it.
        time_in_turns([*others[:1], *ours, *others[1:]], seconds, progress)
    named = {workload.name: workload for workload in ours + others}
    ratios = [
        {
            "layer": layer,
            "peer": peer,
            "of": unit,
            "ratio": (Workload.times_the_steps_of if unit == "steps" else Workload.times_the_games_of)(
                named[layer], named[peer]
            ),
        }
        for layer, peer, unit in _RATIOS
        if layer in named and peer in named
    ]
    return {
        **game.internal.header(),
        "batch_size": batch_size,
        "threads": threads,
        "compile_seconds": sum(compiling),
        "layers": [_figures(workload) for workload in ours],
        "peers": [_figures(workload) for workload in others],
        "ratios": ratios,
        "note": NOT_THE_SAME_GAME if with_peers else None,
    }


def _figures(workload: Workload) -> dict[str, Any]:
    keys = ("name", "steps_per_second", "games_per_second", "steps_per_game", "observation_size", "num_actions")
    return {key: getattr(workload, key) for key in keys}


def _table(title: str, rows: list[dict[str, Any]]) -> Table:
    table = Table(title, title_justify="left", box=None, pad_edge=False)
    for heading in ("steps/s", "games/s", "steps/game", "observation", "actions"):
        table.add_column(heading, justify="right")
    for row in rows:
        counts = (f"{row[key]:,.0f}" for key in ("steps_per_second", "games_per_second", "steps_per_game"))
        table.add_row(row["name"], *counts, str(row["observation_size"] or "none"), str(row["num_actions"]))
    return table


def report(result: dict[str, Any]) -> Group:
    parts: list[Any] = [
        _table(f"{result['game']} v{result['version']}, {result['num_players']} players", result["layers"]),
        Text(
            f"\nRandom play. Batch: {result['batch_size']:,} games, threads={result['threads']}. "
            f"Vector envs: {layers.VECTOR_SIZE} games.\n"
            "A Gymnasium or SB3 step is the learner's first legal action, with the opponents' moves inside it.\n"
            f"Compiling or loading kernels took {result['compile_seconds']:.1f} s, which is not counted."
        ),
    ]
    if result["peers"]:
        lines = [
            f"{each['ratio']:8.2f} times the {each['of']}/s: {each['layer']} against {each['peer']}"
            for each in result["ratios"]
        ]
        parts += [Text(), _table("Peers", result["peers"]), Text("\n".join(["", *lines, "", result["note"]]))]
    return Group(*parts)
