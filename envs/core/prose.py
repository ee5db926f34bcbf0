"""Panels as plain text. `State.describe`, `Game.summary` and a language model's prompt are all made this way."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from paleogym.core.commentary import YOU, Chip, Commentary, Panel, Tile, View
from paleogym.core.labelled import labelled_panels


def commentary_for(rules: Any, seat: int) -> Commentary:
    """One that addresses the seat, and calls the others by their numbers."""
    names = [YOU if other == seat else f"Seat {other}" for other in range(rules.players)]
    commentary: Commentary = rules.commentary(seat, names, rules)
    return commentary


def position_in_words(commentary: Commentary, view: View) -> str:
    heading = f"{commentary.title or commentary.rules.name}, as seat {commentary.seat} sees it."
    if status := _row(commentary.status(view)):
        heading += f" {status}."
    panels = list(commentary.panels(view)) or labelled_panels(commentary, view)
    return "\n".join([heading, *_paragraphs(panels)])


def rules_in_words(commentary: Commentary) -> str:
    return "\n\n".join(filter(None, [commentary.title, *_paragraphs(commentary.guide())]))


def _paragraphs(panels: Iterable[Panel]) -> Iterator[str]:
    for panel in panels:
        if panel.in_text and (panel.note or panel.diagram or panel.tiles):
            title = panel.title if panel.title.endswith("?") else f"{panel.title}:"
            heading = " ".join([title, *panel.note.split()])
            yield "\n".join([heading, *panel.diagram.splitlines(), *map(_line, panel.tiles)])


def _line(tile: Tile) -> str:
    line = f"- {tile.title}"
    if asides := ", ".join(filter(None, [tile.badge, "active" if tile.current else ""])):
        line += f" ({asides})"
    if rows := [words.removesuffix(".") for words in map(_row, tile.rows) if words]:
        line += f": {'; '.join(rows)}"
    return line


def _row(row: str | Sequence[Chip]) -> str:
    """As a screen reader has it."""
    if isinstance(row, str):
        return row
    return ", ".join(filter(None, (chip.meaning or chip.text for chip in row)))
