"""`paleogym bench`."""

import json
from importlib.util import find_spec
from typing import Annotated

import typer
from rich.progress import Progress

import paleogym
from paleogym.app.commands.common import GAME_HELP, GameOptions, Players, err, load_game, out


def bench(
    name: Annotated[str, typer.Argument(metavar="[GAME]", help=GAME_HELP)] = paleogym.games()[0],
    players: Players = None,
    option: GameOptions = None,
    peers: Annotated[bool, typer.Option("--peers", help="Also time OpenSpiel, Pgx, PettingZoo and CartPole.")] = False,
    seconds: Annotated[float, typer.Option(help="Time given to each layer.")] = 1.0,
    batch_size: Annotated[int, typer.Option(help="Games in the batch.")] = 1024,
    threads: Annotated[int, typer.Option(help="Threads of the batch.")] = 1,
    agent: Annotated[
        str | None, typer.Option(help="Whose act_batch and policy_batch to time; by default a linear network's.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
) -> None:
    """Measure steps and games a second through each interface."""
    from paleogym.benchmarks.speed.measure import measure, report
    from paleogym.training import sb3_vec_env

    game = load_game(name, players, option)
    has_sb3 = find_spec("stable_baselines3") is not None
    if not has_sb3:
        err.print("The SB3 VecEnv is left out, because the 'train' extra is not installed.")
    has_jax = find_spec("jax") is not None
    if not has_jax:
        err.print("jax_env is left out, because the 'jax' extra is not installed.")
    # Redrawn only between rounds, so that no other thread runs while anything is timed.
    with Progress(console=err, transient=True, auto_refresh=False, disable=not err.is_terminal) as bar:
        task = bar.add_task("Timing", total=1)
        result = measure(
            game,
            seconds=seconds,
            batch_size=batch_size,
            threads=threads,
            agent=agent,
            with_peers=peers,
            with_jax=has_jax,
            make_sb3_env=(lambda size: sb3_vec_env(game, size, seed=0, illegal="raise")) if has_sb3 else None,
            progress=lambda done: bar.update(task, completed=done, refresh=True),
        )
    if as_json:
        print(json.dumps(result, indent=2))
    else:
        out.print(report(result))
