"""Many messages on one page."""

from collections.abc import Mapping, Sequence
from typing import Any

from paleogym.cro_magnon.display.drawing_message import TOKENS, motion, picture, token_rows
from paleogym.pictures.shapes import box, centred, placed
from paleogym.pictures.style import PAPER, WHITE
from paleogym.util.svg import page

_SIDE, _CAPTION, _GAP = 190, 22, 6


def draw_sheet(messages: Sequence[Mapping[str, Any]], columns: int) -> str:
    """Each message has an `age`, `marks`, an `animation` and a `caption`."""
    across, down, drawn = _SIDE + _GAP, _SIDE + _CAPTION + _GAP, ""
    for index, message in enumerate(messages):
        age, marks, (row, column) = message["age"], message["marks"], divmod(index, columns)
        if age in TOKENS:
            shown = placed(0, 0, token_rows(age, marks, 2 * _SIDE, 2 * _SIDE, 4), scale=0.5)
        else:
            shown = picture(age, marks, _SIDE)
        moving = motion(message["animation"], _SIDE - 16, 16, 22) if message["animation"] else ""
        caption = centred(_SIDE / 2, _SIDE + _CAPTION / 2 - 2, message["caption"], 13, bold=True, room=_SIDE - 4)
        card = box(0, 0, _SIDE, _SIDE + _CAPTION, WHITE)
        drawn += placed(_GAP + column * across, _GAP + row * down, card, shown, moving, caption)
    return page(drawn, "Messages", PAPER, (_GAP + columns * across, _GAP + -(-len(messages) // columns) * down))
