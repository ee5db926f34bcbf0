"""SVG elements as strings. Text is escaped here, and made to fit the room that it is given."""

from collections.abc import Iterable
from typing import Any

from paleogym.pictures import fonts
from paleogym.pictures.style import CHARCOAL
from paleogym.util.svg import escape

_SMALLEST_TYPE = 12
_NARROWEST_TYPE = 0.72  # of its natural width
_LEADING = 1.18


def tag(name: str, *content: str, **attributes: Any) -> str:
    """An element. Underscores in an attribute's name become hyphens, and one that is None is left out."""
    written = "".join(
        f' {key.replace("_", "-")}="{round(value, 2) if isinstance(value, float) else value}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{''.join(content)}</{name}>" if content else f"<{name}{written}/>"


def box(x: float, y: float, width: float, height: float, fill: str, corner: float = 8, **attributes: Any) -> str:
    return tag("rect", x=x, y=y, width=width, height=height, rx=corner, fill=fill, **attributes)


def disc(x: float, y: float, radius: float, fill: str, **attributes: Any) -> str:
    return tag("circle", cx=x, cy=y, r=radius, fill=fill, **attributes)


def oval(x: float, y: float, across: float, down: float, fill: str, **attributes: Any) -> str:
    return tag("ellipse", cx=x, cy=y, rx=across, ry=down, fill=fill, **attributes)


def path(outline: str, fill: str, **attributes: Any) -> str:
    return tag("path", d=outline, fill=fill, **attributes)


def line(outline: str, colour: str, width: float, **attributes: Any) -> str:
    return path(outline, "none", stroke=colour, stroke_width=width, **attributes)


def polygon(points: Iterable[tuple[float, float]], fill: str, **attributes: Any) -> str:
    return tag("polygon", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in points), fill=fill, **attributes)


def placed(x: float, y: float, *content: str, scale: float = 1, **attributes: Any) -> str:
    return tag("g", *content, transform=f"translate({x:.1f} {y:.1f}) scale({scale:.3g})", **attributes)


def shortened(words: str, room: float, size: float, bold: bool = False) -> str:
    if fonts.width(words, size, bold) <= room:
        return words
    while words and fonts.width(words + "…", size, bold) > room:
        words = words[:-1]
    return words.rstrip() + "…"


def text(
    x: float,
    y: float,
    words: object,
    size: float = 12,
    fill: str = CHARCOAL,
    *,
    bold: bool = False,
    anchor: str | None = None,
    room: float | None = None,
    **attributes: Any,
) -> str:
    """One line, with `y` at its middle. To fit `room` it shrinks, is then squeezed, and is last cut short."""
    shown = str(words)
    if room is not None and (needed := fonts.width(shown, size, bold)) > room:
        size = max(size * room / needed - 0.01, 0.75 * size, min(size, _SMALLEST_TYPE))
        shown = shortened(shown, room / _NARROWEST_TYPE, size, bold)
        if fonts.width(shown, size, bold) > room:
            attributes |= {"textLength": float(room), "lengthAdjust": "spacingAndGlyphs"}
    style = {"font_size": size, "fill": fill, "font_weight": "bold" if bold else None, "text_anchor": anchor}
    return tag("text", escape(shown), x=x, y=y + 0.36 * size, **style, **attributes)


def centred(x: float, y: float, words: object, size: float = 12, fill: str = CHARCOAL, **attributes: Any) -> str:
    return text(x, y, words, size, fill, anchor="middle", **attributes)


def _wrapped(words: str, room: float, size: float) -> list[str]:
    lines: list[str] = []
    for word in words.split():
        if lines and fonts.width(f"{lines[-1]} {word}", size) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def fits(words: str, room: float, height: float, size: float = 12) -> bool:
    """Whether a paragraph of this size has room for all its words."""
    return len(_wrapped(words, room, size)) * size * _LEADING <= height


def paragraph(
    x: float, y: float, words: str, room: float, height: float, size: float = 12, fill: str = CHARCOAL, **style: Any
) -> str:
    """Wrapped lines about the middle `y`, in smaller type if they need it to fit the height."""
    while not fits(words, room, height, size) and size > _SMALLEST_TYPE:
        size -= 0.5
    lines = _wrapped(words, room, size)
    most = max(1, int(height / (size * _LEADING)))
    if len(lines) > most:
        lines[most - 1 :] = [" ".join(lines[most - 1 :])]
    return "".join(
        text(x, y + (row - (len(lines) - 1) / 2) * size * _LEADING, part, size, fill, room=room, **style)
        for row, part in enumerate(lines)
    )


def spread(middle: float, count: int, gap: float) -> list[float]:
    """The centres of things in a row."""
    return [middle + (index - (count - 1) / 2) * gap for index in range(count)]
