"""A game's drawn board. The table places its pieces in a page, and `State.draw` puts the same ones in one picture."""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from paleogym.util import svg

WIDE = (svg.WIDTH, 672)  # which leaves a picture room for its heading
NARROW = 380  # the width on a phone, where a board is as tall as it needs

_HEADING = svg.HEIGHT - WIDE[1]
_LETTERS_A_LINE = 92


class Box(NamedTuple):
    """A rectangle on the board, from its top left corner."""

    x: float
    y: float
    width: float
    height: float

    def grid(self, count: int, columns: int, gap: float) -> list["Box"]:
        """So many equal boxes in reading order, in rows that fill this one."""
        rows = max(1, -(-count // columns))
        across = (self.width + gap) / columns
        down = (self.height + gap) / rows
        return [
            Box(self.x + place % columns * across, self.y + place // columns * down, across - gap, down - gap)
            for place in range(count)
        ]


class Piece(NamedTuple):
    """One thing that is drawn, such as a spot with its people, a card, a hex or the scenery behind them."""

    key: str  # by which offers light it and a tile explains it. Scenery has none.
    box: Box
    picture: str  # SVG elements, with their origin at the box's corner. Users' words in it must be escaped.
    hexagon: bool = False  # whether only the hexagon in the box can be clicked


class Board(NamedTuple):
    """Pieces from back to front. The page scales them together, so type of size 12 is the least that can be read."""

    width: float
    height: float
    pieces: Sequence[Piece]
    pinned: float = 0  # the pieces that start above this height stay in sight while the rest scrolls


def picture_of(board: Board, title: str, viewer: str, words: str) -> str:
    """A board under its game's title, whose view it is, and what that seat is told."""
    lines = textwrap.wrap(words, _LETTERS_A_LINE, max_lines=2, placeholder="…")
    heading = (
        f'<text x="14" y="26" font-family="{svg.SERIF}" font-size="21" font-weight="bold" fill="{svg.OCHRE}">'
        f'{svg.escape(title)}</text><text x="14" y="44" font-size="12" fill="{svg.PAPER}">{svg.escape(viewer)}</text>'
    )
    for row, line in enumerate(lines):
        y = 38 + 16 * row - 8 * len(lines)
        heading += (
            f'<text x="{svg.WIDTH - 14}" y="{y}" font-size="13" text-anchor="end" fill="{svg.PAPER}">'
            f"{svg.escape(line)}</text>"
        )
    pieces = "".join(
        f'<g transform="translate({piece.box.x:.1f} {piece.box.y:.1f})">{piece.picture}</g>' for piece in board.pieces
    )
    frame = f'y="{_HEADING}" width="{WIDE[0]}" height="{WIDE[1]}" viewBox="0 0 {board.width:g} {board.height:g}"'
    return svg.page(f"{heading}<svg {frame}>{pieces}</svg>", title, svg.WALL)
