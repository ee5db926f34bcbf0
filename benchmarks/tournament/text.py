"""Plain-text tables, in which agents' names stay text."""

from collections.abc import Sequence

from rich.cells import cell_len

from paleogym.util import checks


def printable(name: str) -> str:
    """On one line."""
    return checks.printable(name).replace("\n", "\\n")


def columns(rows: Sequence[Sequence[str]]) -> str:
    """Names to the left and figures to the right. Nothing is wrapped or cut, however narrow the terminal."""
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([name + " " * (widths[0] - cell_len(name)), *map(str.rjust, figures, widths[1:])])
        for name, *figures in rows
    )
