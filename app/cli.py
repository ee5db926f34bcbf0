"""The `paleogym` command."""

import sys

import typer

from paleogym.app.arena import arena
from paleogym.app.bench import bench
from paleogym.app.common import err, printable
from paleogym.app.evaluate import evaluate
from paleogym.app.play import play
from paleogym.app.replay import replay
from paleogym.app.train import train
from paleogym.core.errors import MissingExtra

app = typer.Typer(
    help="Play prehistoric tabletop games, and train, compare and time agents for them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (play, replay, train, arena, evaluate, bench):
    app.command()(command)


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="paleogym")
    except (ValueError, OSError, MissingExtra) as error:
        err.print(f"Error: {printable(str(error))}", soft_wrap=True)
        sys.exit(2)
