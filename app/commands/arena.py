"""`paleogym arena`."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from paleogym.app.commands.common import GameName, GameOptions, RayAddress, load_game, out
from paleogym.app.commands.game_files import rules_named

_AGENTS = "Built-in names such as random or heuristic, checkpoints, SB3 .zip files or file.py:Class."


def arena(
    game: GameName,
    agents: Annotated[list[str], typer.Argument(metavar="AGENT...", help=_AGENTS, show_default=False)],
    players: Annotated[int | None, typer.Option(help="Seats at a table.", show_default="one for each agent")] = None,
    games: Annotated[int, typer.Option(help="Games to play.")] = 1000,
    seed: Annotated[int, typer.Option(help="Fixes the deals, the seats and the agents' choices.")] = 0,
    option: GameOptions = None,
    workers: Annotated[
        int | None, typer.Option("--workers", "--threads", help="Cores to use.", show_default="all")
    ] = None,
    move_timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Stop if a user's agent takes longer over a move.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the table as CSV.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw a plot: .png, .svg or .pdf.")] = None,
    record: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the games as JSON Lines.")] = None,
    ray: RayAddress = None,
) -> None:
    """Play a tournament, and report win rates and ratings with 95% intervals.

    An agent given as file.py:Class or as an SB3 .zip runs code from that file.
    """
    from paleogym import benchmarks

    if players is None and len(agents) in rules_named(game).player_counts:
        players = len(agents)
    with _printing_to_standard_error():
        result = benchmarks.arena(
            load_game(game, players, option),
            agents,
            games,
            seed,
            workers=workers,
            move_timeout=move_timeout,
            record=record,
            csv=csv,
            plot=plot,
            progress=True,
            ray=ray,
        )
    if as_json:
        print(json.dumps(result.to_dict(), indent=2, allow_nan=False))
    else:
        out.print(str(result), soft_wrap=True)


@contextmanager
def _printing_to_standard_error() -> Iterator[None]:
    """Keep what users' agents print, from Python or from a library below it, out of the results."""
    sys.stdout.flush()
    original = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(original, 1)
        os.close(original)
