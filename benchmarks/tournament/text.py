"""Plain-text tables, in which agents' names stay text."""

from collections.abc import Mapping, Sequence

from rich.cells import cell_len

from paleogym.agents.scripted import USAGE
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


def margin_cell(margin: float, high: float | None) -> str:
    """With the half-width of its interval, if it has one."""
    return f"{margin:+.1f}" if high is None else f"{margin:+.1f} +/- {high - margin:.1f}"


def usage_tables(agents: Sequence[tuple[str, Mapping[str, int] | None]]) -> list[str]:
    """From each agent's name and counts: a table of the prompted agents, if there are any."""
    rows = [[name, *(f"{usage[key]:,}" for key in USAGE)] for name, usage in agents if usage]
    if not rows:
        return []
    return [columns([["prompted agent", *(key.replace("_", " ") for key in USAGE)], *rows])]


def with_stand_in(name: str, played_by: str | None) -> str:
    return name if played_by is None else f"{name} (played by {played_by})"
