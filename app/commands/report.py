"""`paleogym report`."""

from pathlib import Path
from typing import Annotated

import typer

from paleogym.app.commands.game_files import advising, rules_named


def report(
    records: Annotated[Path, typer.Argument(metavar="RECORDS", help="A file of recorded games.", show_default=False)],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The HTML page to write.", show_default=False)],
    rules: Annotated[
        str | None, typer.Option(metavar="FILE", help="The file.py of your own game, which is run.")
    ] = None,
) -> None:
    """Write the page of arena --report for recorded games."""
    from paleogym.benchmarks import write_report

    if rules is not None:
        rules_named(rules)
    with advising("give its file.py as --rules"):
        write_report(records, out)
