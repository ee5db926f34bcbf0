"""An arena's result as text, as CSV and as a plot. Agents' names stay plain text in each."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich.cells import cell_len

from paleogym.util.files import atomic_write

if TYPE_CHECKING:
    from paleogym.benchmarks.tournament.results import ArenaResult

PLOT_FORMATS = ("png", "svg", "pdf")
_LONGEST_LABEL = 40


def as_text(result: "ArenaResult") -> str:
    names = [_printable(agent.name) for agent in result.agents]
    standings = [["agent", "games", "wins", "95% interval", "fair", "score", "rating", "a move"]]
    seats = [["wins by seat", *map(str, range(result.players))]]
    for name, agent in zip(names, result.agents, strict=True):
        standings.append(
            [
                name,
                f"{agent.games:,}",
                f"{agent.win_rate:.1%}",
                f"{agent.low:.1%} to {agent.high:.1%}",
                f"{agent.fair_share:.1%}",
                f"{agent.mean_score:.1f}",
                f"{round(agent.rating)} +/- {agent.rating_high - agent.rating:.0f}",
                _duration(agent.seconds_per_move),
            ]
        )
        seats.append([name, *("-" if rate is None else f"{rate:.1%}" for rate in agent.seat_win_rates)])
    seats.append(["all agents", *(f"{rate:.1%}" for rate in result.seat_win_rates)])
    return f"{_title(result)}\n\n{_columns(standings)}\n\n{_columns(seats)}"


def write_csv(result: "ArenaResult", path: Path) -> None:
    rows = result.to_dict()["agents"]
    for row in rows:
        name = _printable(row["name"])
        # A spreadsheet would run a cell that starts like a formula.
        row["name"] = f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
        row.update({f"seat_{seat}_win_rate": rate for seat, rate in enumerate(row.pop("seat_win_rates"))})
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    with atomic_write(path) as file:
        file.write(text.getvalue().encode())


def write_plot(result: "ArenaResult", path: Path, file_format: str) -> None:
    from matplotlib.figure import Figure  # slow to import; without pyplot it needs no display
    from matplotlib.ticker import PercentFormatter

    agents, rows = result.agents, range(len(result.agents))
    figure = Figure(figsize=(10, 1.7 + 0.35 * len(agents)), dpi=150, layout="constrained")
    figure.suptitle(_title(result))
    wins, ratings = figure.subplots(1, 2, sharey=True)

    wins.barh(rows, [agent.win_rate for agent in agents], height=0.6, color="#9ecae1")
    lows, highs = [agent.low for agent in agents], [agent.high for agent in agents]
    wins.hlines(rows, lows, highs, color="#08306b", linewidth=2, label="95% interval")
    tops, bottoms = [row - 0.5 for row in rows], [row + 0.5 for row in rows]
    wins.vlines([agent.fair_share for agent in agents], tops, bottoms, "#d94801", "dashed", label="fair share")
    wins.set(xlim=(0, 1), ylim=(len(agents) - 0.5, -0.5), xlabel="win rate")
    wins.xaxis.set_major_formatter(PercentFormatter(1))
    wins.set_yticks(rows, [_label(agent.name) for agent in agents], parse_math=False, usetex=False)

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
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    with atomic_write(path) as file:
        figure.savefig(file, format=file_format)


def _title(result: "ArenaResult") -> str:
    games = "1 game" if result.games == 1 else f"{result.games:,} games"
    return f"{result.game}, {result.players} players, {games} ({result.truncated:,} truncated), seed {result.seed}"


def _printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in name)


def _label(name: str) -> str:
    """Long names are paths, which differ at their ends."""
    name = _printable(name)
    return name if len(name) <= _LONGEST_LABEL else f"...{name[3 - _LONGEST_LABEL :]}"


def _duration(seconds: float) -> str:
    scale, unit = (1e6, "us") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{seconds * scale:.1f} {unit}"


def _columns(rows: Sequence[Sequence[str]]) -> str:
    """Names to the left and figures to the right. Nothing is wrapped or cut, however narrow the terminal."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([name + " " * (widths[0] - cell_len(name)), *map(str.rjust, figures, widths[1:])])
        for name, *figures in rows
    )
