"""The report's plots, as images that need no other file."""

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from paleogym.benchmarks.report.figures import Estimate
from paleogym.jit.structs import Array

_DARK, _LIGHT, _FAIR = "#1f5f8b", "#a9cbe3", "#c2410c"


def _axes(**labels: str) -> Any:
    figure = Figure(figsize=(5.6, 2.9))
    figure.subplots_adjust(0.13, 0.17, 0.98, 0.96)
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set(**labels)
    return axes


def _image(axes: Any, description: str) -> str:
    axes.figure.savefig(drawing := io.BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
    data = base64.b64encode(drawing.getvalue()).decode()
    return f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{data}">'


def _columns(estimates: Sequence[Estimate | None]) -> Iterator[Array]:
    """The values, and how far the intervals reach below and above."""
    values, lows, highs = np.array([each or (np.nan,) * 3 for each in estimates]).T
    yield values
    yield np.nan_to_num(np.abs([values - lows, highs - values]), posinf=0)


def _mark_fair_share(axes: Any, players: int) -> None:
    axes.axhline(1 / players, color=_FAIR, linestyle="dashed", label="fair share")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(frameon=False)


def seats(rates: Sequence[Estimate | None]) -> str:
    axes, (values, reach) = _axes(xlabel="seat", ylabel="wins"), _columns(rates)
    axes.bar(range(len(rates)), values, yerr=reach, color=_LIGHT, ecolor=_DARK)
    axes.margins(y=0.2)
    _mark_fair_share(axes, len(rates))
    return _image(axes, "Wins by seat")


def lengths(values: Array, unit: str) -> str:
    axes, width = _axes(xlabel=unit, ylabel="games"), 1 + int(np.ptp(values)) // 40
    axes.hist(
        values, np.arange(values.min(), values.max() + width + 1, width) - 0.5, color=_LIGHT, histtype="stepfilled"
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return _image(axes, f"The number of games of each length, in {unit}")


def parts(means: Mapping[str, Sequence[Estimate | None]]) -> str:
    axes, places = _axes(xlabel="points"), np.arange(len(means))
    axes.figure.subplots_adjust(left=0.2)
    for side, (label, colour) in enumerate((("winners", _DARK), ("losers", _LIGHT))):
        values, reach = _columns([sides[side] for sides in means.values()])
        axes.barh(places + 0.4 * side - 0.2, values, 0.4, xerr=reach, color=colour, label=label)
    axes.set_yticks(places, list(means), parse_math=False)
    axes.invert_yaxis()
    axes.legend(frameon=False)
    return _image(axes, "Where winners' and losers' points come from")


def leads(rates: Mapping[int, Estimate], unit: str, players: int) -> str:
    axes = _axes(xlabel=f"after {unit}", ylabel="the leader wins")
    values, lows, highs = np.array(list(rates.values())).T
    axes.fill_between(list(rates), lows, highs, color=_LIGHT)
    axes.plot(list(rates), values, "o-", color=_DARK, markersize=3)
    axes.set_ylim(0, 1)
    _mark_fair_share(axes, players)
    return _image(axes, f"How often the leader after each {unit} wins")
