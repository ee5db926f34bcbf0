"""`paleogym arena`."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from paleogym.app.commands.common import GameName, GameOptions, RayAddress, game_with, load_game, out, parse_options
from paleogym.app.commands.game_files import rules_named
from paleogym.core.game import Game
from paleogym.core.internal.game import stored_options

_AGENTS = "Built-in names such as random or heuristic, checkpoints, SB3 .zip files or file.py:Class."


def arena(
    game: GameName,
    agents: Annotated[list[str], typer.Argument(metavar="AGENT...", help=_AGENTS, show_default=False)],
    players: Annotated[int | None, typer.Option(help="Seats at a table.", show_default="one for each agent")] = None,
    games: Annotated[int | None, typer.Option(help="Games to play.", show_default="1000, or all of --start")] = None,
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
    outcomes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a row for each seat of each game as CSV.")
    ] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a report on the game as HTML.")] = None,
    start: Annotated[Path | None, typer.Option(metavar="FILE", help="Play from the positions in a JSON file.")] = None,
    ray: RayAddress = None,
) -> None:
    """Play a tournament, and report win rates and ratings with 95% intervals.

    An agent given as file.py:Class or as an SB3 .zip runs code from that file.
    """
    from paleogym import benchmarks
    from paleogym.benchmarks.tournament.outputs import OutputError
    from paleogym.benchmarks.tournament.starts import read_positions

    positions = None if start is None else read_positions(start)
    try:
        with printing_to_standard_error():
            result = benchmarks.arena(
                _table(game, players, option, len(agents), positions[0] if positions else None),
                agents,
                games,
                seed,
                start=positions,
                workers=workers,
                move_timeout=move_timeout,
                record=record,
                csv=csv,
                outcomes=outcomes,
                plot=plot,
                report=report,
                progress=True,
                ray=ray,
            )
    except OutputError as error:
        print_result(error.result, as_json)
        raise
    print_result(result, as_json)


def _table(name: str, players: int | None, options: list[str] | None, agents: int, position: Any) -> Game:
    """What the flags leave open comes from the first position, or from the number of agents."""
    if isinstance(position, dict) and position.get("game") == rules_named(name).name:
        players = position.get("num_players") if players is None else players
        if not options and isinstance(position.get("options"), dict):
            rules = rules_named(name, position.get("version"))
            return Game(rules, players, "win", stored_options(rules, position["options"]))
        return game_with(name, players, {"version": position.get("version")} | parse_options(options))
    if players is None and agents in rules_named(name).player_counts:
        players = agents
    return load_game(name, players, options)


def print_result(result: Any, as_json: bool) -> None:
    if as_json:
        print(json.dumps(result.to_dict(), indent=2, allow_nan=False))
    else:
        out.print(str(result), soft_wrap=True)


@contextmanager
def printing_to_standard_error() -> Iterator[None]:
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
