"""The files that an arena writes. Agents' names stay plain text in each."""

import csv
import io
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from paleogym.agents.scripted import USAGE
from paleogym.benchmarks.report.census import Census
from paleogym.benchmarks.tournament.results import ArenaResult, title
from paleogym.benchmarks.tournament.tally import Tally
from paleogym.benchmarks.tournament.text import printable
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.util import checks
from paleogym.util.files import atomic_write

PathLike = str | os.PathLike[str]

PLOT_FORMATS = ("png", "svg", "pdf")
_LONGEST_LABEL = 40
_MOST_LABELLED_COLUMNS = 14
_GAMES_AT_ONCE = 8192


class OutputError(OSError):
    """A file could not be written. The games were played all the same, and `result` has them."""

    result: ArenaResult


def checked_paths(**given: PathLike | None) -> dict[str, Path]:
    """The files to write, each known to be writable now rather than after the games."""
    paths: dict[str, Path] = {}
    for name, value in given.items():
        if value is None:
            continue
        if not isinstance(value, str | os.PathLike):
            raise ValueError(f"{name} must be the path of a file, not {checks.show(value)}")
        path = Path(os.path.realpath(os.path.expanduser(value)))
        if reason := _why_unwritable(path) or ("another output goes there" if path in paths.values() else None):
            raise ValueError(f"cannot write the {name} to {os.fspath(value)!r}: {reason}")
        paths[name] = path
    if "plot" in paths:
        plot_format(given["plot"] or "")
    return paths


def plot_format(path: PathLike) -> str:
    name = Path(path).name
    if (ending := name.rpartition(".")[2].lower()) not in PLOT_FORMATS:
        endings = ", ".join(f".{each}" for each in PLOT_FORMATS)
        raise ValueError(f"the name of the plot must end in one of {endings}, unlike {checks.show(name)}")
    return ending


def _why_unwritable(path: Path) -> str | None:
    try:
        if not path.parent.is_dir():
            return f"there is no folder {path.parent}"
        if path.exists() and not path.is_file():
            return "it is a folder" if path.is_dir() else "it is not a regular file"
        if path.exists() and not os.access(path, os.W_OK):
            return "it is read-only"
        # Named like the draft that will be written, which may be too long where the name itself is not.
        with tempfile.NamedTemporaryFile(prefix=f".{path.name}.", suffix=".tmp", dir=path.parent):
            return None
    except OSError as error:
        return error.strerror


def write_csv(result: ArenaResult, path: Path) -> None:
    rows = result.to_dict()["agents"]
    for row in rows:
        row["name"] = _cell(row["name"])
        row.update({f"seat_{seat}_win_rate": rate for seat, rate in enumerate(row.pop("seat_win_rates"))})
        for seat, interval in enumerate(row.pop("seat_intervals")):
            row[f"seat_{seat}_low"], row[f"seat_{seat}_high"] = interval or (None, None)
        if not any(agent.played_by for agent in result.agents):
            del row["played_by"]
        usage = row.pop("usage") or {}
        if any(agent.usage for agent in result.agents):
            row.update({key: usage.get(key) for key in USAGE})
    with atomic_write(path) as file:
        file.write(_csv_lines([rows[0], *(row.values() for row in rows)]))


def write_outcomes(tally: Tally, path: Path) -> None:
    names = np.array([_cell(name) for name in tally.names], object)
    with atomic_write(path) as file:
        file.write(_csv_lines([tally.outcomes(slice(0))]))
        for start in range(0, len(tally.tables), _GAMES_AT_ONCE):
            part = tally.outcomes(slice(start, start + _GAMES_AT_ONCE))
            part["agent"] = names[part["entrant"]]
            file.write(_csv_lines(zip(*(column.tolist() for column in part.values()), strict=True)))


def write_arena_report(game: Game, tally: Tally, path: Path) -> None:
    from paleogym.benchmarks.report.page import write_page  # matplotlib is slow to import

    census = Census.joined(*(tally.censuses[first] for first in sorted(tally.censuses)))
    names, entrants = np.unique(np.array(tally.names, object), return_inverse=True)
    write_page(path, game, census, np.arange(len(tally.tables)), names.tolist(), entrants[tally.tables])


def _csv_lines(rows: Iterable[Iterable[Any]]) -> bytes:
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode()


def _cell(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    name = printable(name)
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def write_plot(result: ArenaResult, path: Path, file_format: str) -> None:
    from matplotlib.figure import Figure  # slow to import; without pyplot it needs no display
    from matplotlib.ticker import PercentFormatter

    agents, rows = result.agents, range(len(result.agents))
    labels = [f"{row + 1}. {label_of(agent.name)}" for row, agent in enumerate(agents)]
    figure = Figure(figsize=(14, 2 + 0.35 * len(agents)), dpi=150, layout="constrained")
    figure.suptitle(title(result))
    wins, ratings, duels = figure.subplots(1, 3, sharey=True)

    wins.barh(rows, [agent.win_rate for agent in agents], height=0.6, color="#9ecae1")
    lows, highs = [agent.low for agent in agents], [agent.high for agent in agents]
    wins.hlines(rows, lows, highs, color="#08306b", linewidth=2, label="95% interval")
    tops, bottoms = [row - 0.5 for row in rows], [row + 0.5 for row in rows]
    wins.vlines([agent.fair_share for agent in agents], tops, bottoms, "#d94801", "dashed", label="fair share")
    wins.set(xlim=(0, 1), ylim=(len(agents) - 0.5, -0.5), xlabel="win rate")
    wins.xaxis.set_major_formatter(PercentFormatter(1))
    wins.set_yticks(rows, labels, parse_math=False, usetex=False)

    lows, highs = [agent.rating_low for agent in agents], [agent.rating_high for agent in agents]
    ratings.hlines(rows, lows, highs, color="#08306b", linewidth=2)
    ratings.plot([agent.rating for agent in agents], rows, "o", color="#08306b", markersize=4)
    ratings.set_xlabel("rating (Elo points)")
    ratings.locator_params(axis="x", nbins=6)
    for axes in (wins, ratings):
        axes.grid(axis="x", alpha=0.3)
        axes.set_axisbelow(True)
        axes.tick_params(axis="y", length=0)
        axes.spines[["top", "right"]].set_visible(False)
    _draw_head_to_head(duels, result.head_to_head)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    with atomic_write(path) as file:
        figure.savefig(file, format=file_format)


def _draw_head_to_head(axes: Any, shares: Array) -> None:
    shares = np.where(np.eye(len(shares)), np.nan, shares)
    axes.imshow(shares, cmap="RdBu", vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    axes.set_xlabel("share of the wins, against this agent")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    labelled = range(0, len(shares), -(-len(shares) // _MOST_LABELLED_COLUMNS))
    axes.set_xticks(labelled, [str(column + 1) for column in labelled])
    if len(shares) <= _MOST_LABELLED_COLUMNS:
        for row, column in np.argwhere(~np.isnan(shares)):
            colour = "white" if abs(shares[row, column] - 0.5) > 0.3 else "black"
            axes.text(column, row, f"{100 * shares[row, column]:.0f}", ha="center", va="center", color=colour, size=8)


def label_of(name: str) -> str:
    """Long names are paths, which differ at their ends."""
    name = printable(name)
    return name if len(name) <= _LONGEST_LABEL else f"...{name[3 - _LONGEST_LABEL :]}"
