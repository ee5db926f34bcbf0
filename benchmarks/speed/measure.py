"""The speed benchmark: every layer of one game, and optionally other libraries, in one run."""

from collections.abc import Callable
from typing import Any

from rich.console import Group
from rich.table import Table
from rich.text import Text

from paleogym.benchmarks.speed import layers, lookahead, peers, scans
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
    (scans.JAX, peers.PGX, "steps"),
    (scans.JAX, layers.ENCODED, "steps"),
    (layers.AEC, peers.PETTINGZOO, "steps"),
    (layers.VECTOR, peers.OPEN_SPIEL_LOOP, "steps"),
    (layers.SB3, peers.OPEN_SPIEL_LOOP, "steps"),
    (layers.GYMNASIUM, peers.CART_POLE, "steps"),
    (layers.BATCH, layers.ONE_THREAD, "steps"),
)
# Each way of looking ahead, and what its cost is counted in.
_COSTS = (
    (lookahead.TAKE, layers.BATCH),
    (lookahead.AFTERSTATES, layers.BATCH),
    (lookahead.POLICY_BATCH, lookahead.ACT_BATCH),
)


def measure(
    game: Game,
    *,
    seconds: float,
    batch_size: int,
    threads: int,
    agent: Any,
    with_peers: bool,
    with_jax: bool,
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
        ahead = lookahead.looking_ahead(game, batch_size, threads, agent)
        ours = [layers.whole_games(game), batched]
        if threads > 1:
            ours.append(layers.batched(game, batch_size, 1, layers.ONE_THREAD))
        if with_jax:
            ours += [layers.encoded(game, batch_size), scans.jax_layer(game, batch_size, layers.DRIFT)]
        ours.append(layers.gymnasium_vector(game))
        if make_sb3_env is not None:
            ours.append(layers.sb3_vector(make_sb3_env(layers.VECTOR_SIZE)))
        ours += [layers.gymnasium_single(game), layers.aec(game), layers.parallel(game)]
        # The C++ loop runs next to the layers that are chiefly compared with it.
        time_in_turns([*others[:1], *ours, *ahead, *others[1:]], seconds, progress)
    named = {workload.name: workload for workload in ours + ahead + others}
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
        "lookahead": [{"name": workload.name, "per_second": workload.steps_per_second} for workload in ahead],
        "costs": [
            {"name": name, "in": unit, "cost": named[unit].times_the_steps_of(named[name])} for name, unit in _COSTS
        ],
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


def _lookahead_table(result: dict[str, Any]) -> Table:
    table = Table("Looking ahead", box=None, pad_edge=False)
    table.add_column("copies, entries or rows/s", justify="right")
    table.add_column("cost of each")
    costs = {each["name"]: f"{each['cost']:.2f} times that of {each['in']}" for each in result["costs"]}
    for row in result["lookahead"]:
        table.add_row(row["name"], f"{row['per_second']:,.0f}", costs.get(row["name"]))
    return table


def report(result: dict[str, Any]) -> Group:
    parts: list[Any] = [
        _table(f"{result['game']} v{result['version']}, {result['num_players']} players", result["layers"]),
        Text(),
        _lookahead_table(result),
        Text(
            f"\nRandom play. Batch: {result['batch_size']:,} games, threads={result['threads']}. "
            f"Vector envs: {layers.VECTOR_SIZE} games.\n"
            "A Gymnasium or SB3 step is the learner's first legal action, with the opponents' moves inside it.\n"
            f"Compiling or loading kernels took {result['compile_seconds']:.1f} s, which is not counted."
        ),
    ]
    if result["peers"]:
        parts += [Text(), _table("Peers", result["peers"]), Text(f"\n{result['note']}")]
    if result["ratios"]:
        lines = [
            f"{each['ratio']:8.2f} times the {each['of']}/s: {each['layer']} against {each['peer']}"
            for each in result["ratios"]
        ]
        parts.append(Text("\n".join(["", *lines])))
    return Group(*parts)
