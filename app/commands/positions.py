"""`paleogym positions`."""

from pathlib import Path
from typing import Annotated

import typer

from paleogym.app.commands.arena import printing_to_standard_error
from paleogym.app.commands.common import GameName, GameOptions, Players, load_game


def positions(
    name: GameName,
    file: Annotated[Path, typer.Argument(help="The set to write, such as positions.jsonl.xz.", show_default=False)],
    players: Players = None,
    option: GameOptions = None,
    test: Annotated[int, typer.Option(help="Positions for evaluate.")] = 1000,
    train: Annotated[int, typer.Option(help="Positions for training.")] = 20_000,
    playouts: Annotated[int, typer.Option(help="Playouts for each move of a test position.")] = 128,
    train_playouts: Annotated[int, typer.Option(help="Playouts for each move of a training position.")] = 8,
    horizon: Annotated[int, typer.Option(help="Moves after which a playout takes the champion's estimate.")] = 30,
    seed: Annotated[int, typer.Option(help="Fixes the games and the playouts.")] = 0,
    workers: Annotated[int | None, typer.Option(help="Cores to use.", show_default="all")] = None,
) -> None:
    """Make a set of positions in which every legal move has a worth, for error rates and one-turn tasks.

    At the default size this takes over an hour of one core. After an interruption, the same command goes on.
    """
    from paleogym import benchmarks

    with printing_to_standard_error():
        benchmarks.make_positions(
            load_game(name, players, option),
            file,
            test=test,
            train=train,
            playouts=playouts,
            train_playouts=train_playouts,
            horizon=horizon,
            seed=seed,
            workers=workers,
            progress=True,
        )
