"""What the pages show of a position: the board, the seats and the score sheet; and the lobby's summary."""

from collections.abc import Iterable, Sequence
from typing import Any

from paleogym.app.browser.library import Dice, Summary
from paleogym.app.browser.log import Log, last_heading
from paleogym.core.board import Board
from paleogym.core.commentary import Commentary, Panel, Tile, View, listing
from paleogym.core.game import Game
from paleogym.core.labelled import labelled_panels
from paleogym.core.state import State
from paleogym.pictures.style import SEAT_COLOURS


def about(game: Game, names: Sequence[str]) -> dict[str, Any]:
    """What stays the same through a game."""
    leaders = [min(game.internal.rules.side(seat)) for seat in range(game.num_players)]
    sides = [sorted(set(leaders)).index(leader) % len(SEAT_COLOURS) for leader in leaders]
    return {
        "title": f"{game.internal.rules.commentary.title or game.name} v{game.version}",
        "names": list(names),
        "sides": sides,
        "colours": [SEAT_COLOURS[side] for side in sides],
    }


def scene(state: State, commentary: Commentary, view: View, in_parts: bool) -> dict[str, Any]:
    """The position as panels and boards if they are asked for, and otherwise as one drawing.

    A game that has neither, but a `draw` or a `describe` of its own, is always shown by that.
    """
    seen = view
    if state.internal.over:  # as for `draw`, since a view may lack the rivals' secret points
        view = view | {"result": {"scores": state.scores(), "winners": state.winners(), "truncated": state.truncated}}
    parts = panels(state.game, commentary.panels(view)) if in_parts else []
    wide = commentary.board(view, narrow=False) if in_parts else None
    has_own_picture = commentary.rules.overrides("draw") or commentary.rules.overrides("describe")
    if in_parts and not (parts or wide or has_own_picture):
        parts = panels(state.game, labelled_panels(commentary, seen))
    boards = wide and {"wide": _board(wide), "narrow": _board(commentary.board(view, narrow=True) or wide)}
    return {
        "boards": boards,
        "svg": None if parts or boards else state.draw(commentary.seat, commentary.names),
        "panels": parts,
        "status": [chip._asdict() for chip in commentary.status(view)],
        "seat": commentary.seat,
        "sheet": _sheet(state) if state.internal.over else None,
    }


def summary(state: State, log: Log, dice: Dice | None) -> Summary:
    """A game's entry in the lobby. It has no scores before the end, since those include secret points."""
    names, options = log.commentary.names, state.game.options
    variants = log.commentary.variants
    fitting = [label for label, own in variants.items() if all(options.get(key) == own[key] for key in own)]
    result = None
    if state.internal.over:
        ending = "Cut short" if state.truncated else f"{listing(names[seat] for seat in state.winners())} won"
        result = f"{ending} ({', '.join(map(str, state.scores()))})"
    return Summary(
        title=about(state.game, names)["title"],
        names=list(names),
        result=result,
        variant=max(fitting, key=lambda label: len(variants[label]), default=None),
        stage=last_heading(log.remarks) or None,
        dice=dice,
    )


def panels(game: Game, parts: Iterable[Panel]) -> list[dict[str, Any]]:
    """Panels as JSON."""
    shown = []
    for panel in parts:
        canvas = panel.canvas and panel.canvas._asdict()
        if canvas:
            canvas["points"] = [[game.internal.action_ids[action], x, y] for action, x, y in canvas["points"]]
        shown.append(panel._asdict() | {"tiles": [_tile(tile) for tile in panel.tiles], "canvas": canvas})
    return shown


def _board(board: Board) -> dict[str, Any]:
    return board._asdict() | {"pieces": [piece._asdict() for piece in board.pieces]}


def _tile(tile: Tile) -> dict[str, Any]:
    rows = [row if isinstance(row, str) else [chip._asdict() for chip in row] for row in tile.rows if row]
    return tile._asdict() | {"rows": rows}


def _sheet(state: State) -> dict[str, Any]:
    winners = state.winners()
    rows = [
        {"seat": seat, "score": score, "won": seat in winners, "parts": _parts(state, seat)}
        for seat, score in enumerate(state.scores())
    ]
    return {
        "truncated": state.truncated,
        "rows": sorted(rows, key=lambda row: (row["won"], row["score"]), reverse=True),
    }


def _parts(state: State, seat: int) -> list[tuple[str, int]]:
    parts = state.score_parts(seat)
    return [(name.replace("_", " "), points) for name, points in parts.items() if len(parts) > 1]
