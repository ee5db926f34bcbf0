"""The `paleogym` command."""

import sys
from typing import Annotated

import typer

from paleogym import __version__
from paleogym.app.commands.advise import advise
from paleogym.app.commands.arena import arena
from paleogym.app.commands.bench import bench
from paleogym.app.commands.common import err
from paleogym.app.commands.evaluate import evaluate
from paleogym.app.commands.play import play
from paleogym.app.commands.positions import positions
from paleogym.app.commands.replay import replay
from paleogym.app.commands.report import report
from paleogym.app.commands.train import train
from paleogym.util.checks import printable
from paleogym.util.errors import MissingExtra

app = typer.Typer(
    help="Play prehistoric tabletop games, and train, compare and time agents for them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (play, replay, advise, train, arena, report, evaluate, positions, bench):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"paleogym {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Declares the flags that come before a command."""


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="paleogym")
    except (ValueError, OSError, MissingExtra) as error:
        err.print(f"Error: {printable(str(error))}", soft_wrap=True)
        sys.exit(2)
