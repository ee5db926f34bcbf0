"""The `paleogym` command."""

import sys

import typer

from paleogym.app.arena import arena
from paleogym.app.bench import bench
from paleogym.app.common import err, printable
from paleogym.app.train import train
from paleogym.core.errors import MissingExtra

app = typer.Typer(
    help="Train, compare and time agents for prehistoric tabletop games.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (train, arena, bench):
    app.command()(command)


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="paleogym")
    except (ValueError, OSError, MissingExtra) as error:
        err.print(f"Error: {printable(str(error))}", soft_wrap=True)
        sys.exit(2)
