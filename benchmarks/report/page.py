"""The report as one HTML page, with no scripts and no other files."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path

import numpy as np

from paleogym.benchmarks.report import plots
from paleogym.benchmarks.report.census import Census, groups_of
from paleogym.benchmarks.report.figures import Estimate, Figures
from paleogym.core.game import Game
from paleogym.jit.structs import Array
from paleogym.util.files import atomic_write

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2530; max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #d5dbe1 }
p, th { overflow-wrap: anywhere }
section { display: flex; flex-wrap: wrap; gap: 1rem 2rem; align-items: flex-start; overflow-x: auto }
img { width: 32rem; max-width: 100% }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; text-align: right; border-bottom: 1px solid #edf0f3 }
td { white-space: nowrap }
th:first-child { text-align: left; min-width: 5rem } tbody th { font-weight: normal }
small { color: #566370 }
svg { vertical-align: middle }
"""


def _shown(estimate: Estimate | None, form: str = ".1%") -> str:
    if estimate is None:
        return "none"
    value, low, high = (format(number, form) for number in estimate)
    return f"{value} <small>({low} to {high})</small>" if math.isfinite(estimate.low) else value


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The first cell of each row is text, and the others are markup."""
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "\n".join(
        f"<tr><th>{escape(str(name))}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>" for name, *cells in rows
    )
    return f"<table><thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody></table>"


def _section(title: str, explanation: str, *content: str) -> str:
    return f"<h2>{escape(title)}</h2>\n<p>{escape(explanation)}</p>\n<section>{''.join(content)}</section>"


def _interval(rate: Estimate | None, fair: float) -> str:
    """A win rate's interval on a scale from 0 to twice the fair share."""
    if rate is None:
        return ""
    middle, low, high = (min(60 * value / fair, 120) + 4 for value in rate)
    return (
        '<svg width="128" height="14" aria-hidden="true"><path d="M64 0V14" stroke="#c2410c"/>'
        f'<path d="M{low:.1f} 7H{high:.1f}" stroke="#a9cbe3" stroke-width="6"/>'
        f'<circle cx="{middle:.1f}" cy="7" r="3" fill="#1f5f8b"/></svg>'
    )


def _things(game: Game, figures: Figures) -> Iterator[str]:
    column = 0
    for heading, names in groups_of(game).items():
        things = {name: figures.thing(column + place) for place, name in enumerate(names)}
        column += len(names)
        rows = (
            [name, _shown(each.a_game, ".2f"), _shown(each.takers), _shown(each.lead, "+.1f"), _shown(each.wins)]
            + [_interval(each.wins, 1 / game.num_players)]
            for name, each in things.items()
        )
        headings = (
            "name",
            "times a game",
            "seats that take it",
            "their lead in score",
            "their wins",
            "against a fair share",
        )
        yield _section(
            heading,
            "How takers fare is correlation, not cause: a seat that is ahead may be the one that can afford it.",
            _table(headings, rows),
        )


def _sections(game: Game, figures: Figures, names: Sequence[str], tables: Array) -> Iterator[str]:
    census, seats = figures.census, figures.seats()
    holders = {name: figures.holder(tables == entrant) for entrant, name in enumerate(names)}
    yield _section(
        "Who played",
        "Each figure is for one seat that the agent held. A shared win is split.",
        _table(
            ["agent", "wins", "score"],
            ([name, _shown(wins), _shown(score, ".1f")] for name, (wins, score) in holders.items()),
        ),
    )
    by_seat = _table(["seat", "wins"], enumerate(map(_shown, seats)))
    yield _section("Wins by seat", "Nobody wins a game that was cut short.", plots.seats(seats), by_seat)

    measures = {"rounds": census.rounds} if census.rounds.any() else {}
    measures["decisions"] = census.decisions
    rows = (
        [unit, _shown(figures.a_game(values), ".1f"), values.min(), values.max()] for unit, values in measures.items()
    )
    unit, values = next(iter(measures.items()))
    length = _table(["in", "mean", "least", "most"], rows)
    yield _section("Game length", "Forced moves are not decisions.", plots.lengths(values, unit), length)

    parts = figures.parts()
    rows = ([name, *(_shown(side, ".1f") for side in sides)] for name, sides in parts.items())
    points = _table(["part", "winners", "losers"], rows)
    yield _section("Where points come from", "A seat's mean, in finished games.", plots.parts(parts), points)

    if leads := figures.leads():
        unit = "round" if census.rounds.any() else "tenth"
        yield _section(
            "Does the lead predict the winner?",
            f"The leader is the seat that would score most if the game ended after that {unit}, among the games that "
            "went on. Where seats tie for the lead, each counts in part.",
            plots.leads({stage: rate for stage, (_, rate) in leads.items()}, unit, game.num_players),
            _table(
                [unit, "games", "the leader wins"],
                ([stage, f"{games:,}", _shown(rate)] for stage, (games, rate) in leads.items()),
            ),
        )
    yield from _things(game, figures)


def write_page(path: Path, game: Game, census: Census, groups: Array, names: Sequence[str], tables: Array) -> None:
    """`groups` has a number for each game's dice, and `tables` each seat's agent as an index of `names`."""
    title = escape(f"{game.name} v{game.version}, {game.num_players} players")
    games, cut_short = len(census.finished), int(np.count_nonzero(~census.finished))
    alike = ""
    if (independent := len(np.unique(groups))) < games:
        alike = f" Some games share their dice, so the intervals count {independent:,} groups of games."
    lines = [
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title><style>{_STYLE}</style></head><body><main><h1>{title}</h1>",
        f"<p>{games:,} games, of which {cut_short:,} were cut short. Brackets give 95% intervals.{alike}</p>",
        f"<details><summary>Options</summary><p>{escape(json.dumps(game.options))}</p></details>",
        *_sections(game, Figures(census, groups), names, tables),
        "</main></body></html>\n",
    ]
    with atomic_write(path) as file:
        file.write("\n".join(lines).encode(errors="backslashreplace"))
