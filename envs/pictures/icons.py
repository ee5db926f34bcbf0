"""Our own icons. Each is some outlined layers, as (fill, path), in a square from -12 to 12."""

from functools import cache, lru_cache
from math import cos, pi, sin

from paleogym.pictures.shapes import path, placed
from paleogym.pictures.style import CHARCOAL, OCHRE, PAPER, WHITE

_BARK, _TAN, _HIDE, _CLAY = "#8d5a30", "#e6c088", "#c9975a", "#cf6a3c"
_FLINT, _PALE, _LEAF, _WATER = "#8d959c", "#c9cfd2", "#5d9648", "#5ba7c9"
_LINE = "none"


def _round(x: float, y: float, radius: float) -> str:
    return f"M{x - radius:g} {y:g}a{radius} {radius} 0 1 0 {2 * radius} 0a{radius} {radius} 0 1 0 {-2 * radius} 0Z"


def _star(points: int, outer: float, inner: float, x: float = 0, y: float = 0) -> str:
    corners = [(inner if step % 2 else outer, pi * step / points) for step in range(2 * points)]
    return "M" + "L".join(f"{x + r * sin(angle):.1f} {y - r * cos(angle):.1f}" for r, angle in corners) + "Z"


_ICONS: dict[str, tuple[tuple[str, str], ...]] = {
    "food": (
        (WHITE, "M1 4L5 8A2.4 2.4 0 1 0 9 9A2.4 2.4 0 1 0 8 5L4 1Z"),
        ("#d4604a", "M-8-8C-4-12 2-10 4-5C5.5-1 5 2 3.5 3.5C2 5-1 5.5-5 4C-10 2-12-4-8-8Z"),
        (_LINE, "M-7-3Q-6.5-6.5-3-7"),
    ),
    "wood": (
        (_BARK, "M-9 1.5L4-8.5A4.7 4.7 0 0 1 9.5-1L-3.5 9Z"),
        (_TAN, _round(-6.2, 5.2, 4.7)),
        (_LINE, _round(-6.2, 5.2, 1.7) + "M0-1L5-5M2 1.5L5-1"),
    ),
    "brick": (
        ("#e8935f", "M-11-2L3-8L11-4L-3 2Z"),
        (_CLAY, "M-3 2L11-4V3L-3 9Z"),
        ("#a84c28", "M-11-2L-3 2V9L-11 5Z"),
    ),
    "stone": ((_FLINT, "M-11 3L-7-6L2-9L9-4L11 5L4 9H-6Z"), (_PALE, "M-7-6L2-9L9-4L3 1L-4 0Z"), (_LINE, "M3 1L4 9")),
    "gold": (
        ("#e3a81c", _round(-5, 4.5, 5.2)),
        ("#e3a81c", _round(5.2, 4.8, 4.9)),
        ("#f9d548", _round(0, -2.5, 5.6)),
        (WHITE, _star(4, 4.5, 1.3, 7, -7)),
    ),
    "tool": (
        (_BARK, "M-9.5 9L3.5-10L6-8.2L-7 11Z"),
        (_PALE, "M-2-9L2-8L11-3.5Q10 3 4 4.5L-2-3L-4-6Z"),
        (_LINE, "M-2-3L2-8M0-.5L4.5-6.5"),
    ),
    "agriculture": (
        (_LINE, "M0 12V-4"),
        (OCHRE, "M0-12Q4-7 0-3Q-4-7 0-12ZM0 1Q0-5 7-6Q7 0 0 1ZM0 1Q0-5-7-6Q-7 0 0 1Z"),
        (OCHRE, "M0 7.5Q0 1.5 7 .5Q7 6.5 0 7.5ZM0 7.5Q0 1.5-7 .5Q-7 6.5 0 7.5Z"),
    ),
    "hut": (
        (_TAN, "M-8.5 0H8.5V10H-8.5Z"),
        (_HIDE, "M0-10Q5-3 12 2Q0 4.5-12 2Q-5-3 0-10Z"),
        (CHARCOAL, "M-2.5 10V7A2.5 2.5 0 0 1 2.5 7V10Z"),
        (_LINE, "M-2-12L0-10L2-12M-2-4L-4.5 1M2-4L4.5 1"),
    ),
    "building": (
        (_PALE, "M-10-1H10V9H-10Z"),
        (_BARK, "M-7-9H7L12 0H-12Z"),
        (CHARCOAL, "M2 3H6V9H2Z"),
        (_LINE, "M-10 4.5H-2M-6 4.5V9M-4 0V4.5M-3-9L-4-4M3-9L4-4"),
    ),
    "tent": (
        (_LINE, "M-3-12L0-8L3-12"),
        (_TAN, "M0-8L11 10H-11Z"),
        (_CLAY, "M-3.7-2H3.7L5.2.5H-5.2Z"),
        (CHARCOAL, "M0 3L3 10H-3Z"),
    ),
    "person": ((_HIDE, "M-3-3.5L-10 0L-8.5 3L-5 2L-7.5 11H-2L0 7L2 11H7.5L5 2L8.5 3L10 0L3-3.5A4.6 4.6 0 1 0-3-3.5Z"),),
    "points": ((OCHRE, _star(5, 12, 5.6, 0, 1)),),
    "card": ((_HIDE, "M-10-7L1-10L6 8L-5 11Z"), (WHITE, "M-2-9H10V10H-2Z"), (_CLAY, _round(4, 0.5, 2.6))),
    "die": (
        (WHITE, "M-6-10H6Q10-10 10-6V6Q10 10 6 10H-6Q-10 10-10 6V-6Q-10-10-6-10Z"),
        (CHARCOAL, _round(-5, -5, 1.3) + _round(0, 0, 1.3) + _round(5, 5, 1.3)),
    ),
    "any": ((PAPER, _round(0, 0, 10)), (_LINE, "M-3.5-3A3.5 3.5 0 1 1 1.5.2Q0 1 0 3M0 6V6.2")),
    "pottery": ((_CLAY, "M-6-10H6L4-6Q13 0 5 10H-5Q-13 0-4-6Z"), (_LINE, "M-8 1L-5-1L-2 2L1-1L4 2L8-1")),
    "writing": ((_TAN, "M-8-10H6L9-7V10H-8Z"), (_LINE, "M-4-6V-2M0-6V-2M3-6L5-2M-4 2H1M-4 6H-2M2 6L5 2V6")),
    "astronomy": (("#b9cdea", "M1-10A10 10 0 1 0 9 6A9 9 0 0 1 1-10Z"), (OCHRE, _star(4, 5.5, 1.9, 6, -3))),
    "transport": ((_BARK, _round(0, 0, 10.5)), (_TAN, _round(0, 0, 7)), (_LINE, "M-7 0H7M0-7V7M-5-5L5 5M5-5L-5 5")),
    "medicine": ((_LEAF, "M-7 7Q-11-9 10-10Q10 10-7 7Z"), (_LINE, "M-10 10L5-5M-2 2V-4M-2 2H4")),
    "weaving": (("#d9a0a0", "M-8-8H8V8H-8Z"), (_LINE, "M-11-4H11M-11 0H11M-11 4H11M-4-11V11M0-11V11M4-11V11")),
    "art": (
        (
            _CLAY,
            "M-4 11L-11 1Q-10-1.5-8 0L-5.5 2.5L-7-8Q-5.5-10-4-8L-2.5-2L-2-11Q-.5-12.5 1-11L1.5-2"
            "L3.5-9.5Q5.5-10.5 6.3-8.5L5-1L8-5.5Q10-6 10.2-4L5 11Z",
        ),
    ),
    "music": (
        (_TAN, "M-8-4L-6 8Q0 12 6 8L8-4Z"),
        (WHITE, "M-8-4C-8-8 8-8 8-4C8 0-8 0-8-4Z"),
        (_LINE, "M-7-1L-3 9L0 0L3 9L7-1M1-5L10-11"),
    ),
    "sun": (("#ee8f2a", _star(10, 12, 7.5)), ("#fbd54e", _round(0, 0, 6))),
    "moon": (("#40589c", "M2-10.5A10.5 10.5 0 1 0 10 5A9 9 0 0 1 2-10.5Z"),),
    "tree": ((_BARK, "M-1.5 7H1.5V12H-1.5Z"), ("#3f7a48", "M0-12L5-4H3L7 2H4.5L9 8H-9L-4.5 2H-7L-3-4H-5Z")),
    "mountain": ((_FLINT, "M-12 9L-3-9L3 1L6-3L12 9Z"), (WHITE, "M-3-9L.6-3L-1.5-1.5L-3.5-3.5L-6.5-2Z")),
    "fish": (("#cfe7ee", "M-11 0Q-3-9 6-1L11-5V5L6 1Q-3 9-11 0Z"), (_LINE, "M-6.5-1V-.9M-3.5-3Q-2 0-3.5 3")),
    "fire": (
        (_BARK, "M-10 8L9 11.5L10 9L-9 5.5ZM10 8L-9 11.5L-10 9L9 5.5Z"),
        ("#ee7b2a", "M0-12Q1-6 5-4L6-7Q11 6 0 7.5Q-10 7-6-4L-4-1.5Q-5-8 0-12Z"),
        ("#fbd54e", "M0-2Q6 6 0 7Q-5 6 0-2Z"),
    ),
    "mammoth": (
        (
            "#7d4f32",
            "M-9-3C-9-9-4-10.5-1-7.5C4-9 11.5-6 11.5 1L11 9H7.5L7 4.5Q4 5.5 1.5 4.5L1 9H-2.5"
            "L-3 2Q-5 2-6.3 1C-7.5 4-6.5 7-8.5 9L-10 8C-9 5-10 1-9-3Z",
        ),
        (WHITE, "M-5.5 .5C-7 5.5-13 5-12.5-1C-11.5 2.5-8 2.5-7-.5Z"),
        (_LINE, "M-3.5-5.5Q.5-5-2-1M-6.5-3.7V-3.6"),
    ),
    "sabertooth": (
        ("#e0a040", "M-9-4Q-12-11-5-9Q0-11 5-9Q12-11 9-4Q11 4 4 7H-4Q-11 4-9-4Z"),
        (WHITE, "M-5.5 4H-2.5L-3.5 12ZM5.5 4H2.5L3.5 12Z"),
        (CHARCOAL, "M-1.5 0H1.5L0 2Z"),
        (_LINE, "M-6-4L-3-2.5M6-4L3-2.5M-6 4H-2L0 2L2 4H6M0-9V-6"),
    ),
    "volcano": (
        ("#6b5a52", "M-12 11L-4-3H4L12 11Z"),
        ("#ee6a2a", "M-4-3H4L6 1L3 0L1 4L-2 0L-6 1ZM0-5L-2-9L0-12L2-9ZM-4-5L-8-9L-5-9ZM4-5L8-9L5-9Z"),
    ),
    "invaders": (
        (WHITE, "M-5 10V6Q-10 4-9.5-2C-9-13 9-13 9.5-2Q10 4 5 6V10Z"),
        (CHARCOAL, _round(-4, -1, 2.2) + _round(4, -1, 2.2)),
        (_LINE, "M-1.7 7V10M1.7 7V10M0 3V4"),
    ),
    "altar": (
        (_FLINT, "M-8 0H-3V11H-8ZM3 0H8V11H3Z"),
        (_PALE, "M-11-3H11V1H-11Z"),
        ("#ee7b2a", "M0-12Q7-4 0-3Q-6-4 0-12Z"),
    ),
    "canoe": (
        (_LINE, "M6-10L-1 2"),
        (_BARK, "M-12-3Q0 3 12-3Q9 7 0 7Q-9 7-12-3Z"),
        (_LINE, "M-9 10Q-6 8-3 10T3 10T9 10"),
    ),
    "walls": (
        (_HIDE, "M-11 10V-5L-7.3-10L-3.7-5V10ZM-3.7 10V-5L0-10L3.7-5V10ZM3.7 10V-5L7.3-10L11-5V10Z"),
        (_LINE, "M-11 3H11"),
    ),
    "speech": (
        (WHITE, "M-7-9H7Q11-9 11-5V1Q11 5 7 5H0L-7 11L-5 5H-7Q-11 5-11 1V-5Q-11-9-7-9Z"),
        (_LINE, "M-6-4H6M-6 0H2"),
    ),
    "top": (
        (_BARK, "M-1.3-12H1.3V-4H-1.3Z"),
        (_CLAY, "M-10.5-2C-10.5-7.5 10.5-7.5 10.5-2Q8 5 0 12Q-8 5-10.5-2Z"),
        (OCHRE, "M-10.5-2Q0 3 10.5-2L8.7 1.8Q0 6-8.7 1.8Z"),
    ),
    "spears": (
        (_BARK, "M-11 9.5L5-6.5L6.5-5L-9.5 11ZM11 9.5L-5-6.5L-6.5-5L9.5 11Z"),
        (_PALE, "M11.5-11.5L9-3L5-5L3-9ZM-11.5-11.5L-9-3L-5-5L-3-9Z"),
    ),
    "bow": (
        (_BARK, "M-9-10Q14-14 10 9L8 8Q10-10-8-8Z"),
        (_LINE, "M-8-9L9 8M-9 9L9-9M-9 9V5M-9 9H-5"),
        (_PALE, "M12-12L10-6L6-10Z"),
    ),
    "basket": (
        (_LINE, "M-7-1C-7-14 7-14 7-1"),
        (_HIDE, "M-11-1H11L7 10H-7Z"),
        (_LINE, "M-9 4.5H9M-4-1L-3 10M4-1L3 10"),
    ),
    "steps": (
        (_HIDE, "M-9-2C-10-11-1-11-2-2L-3 2H-7ZM-7 4.5H-3C-2 10-8 10-7 4.5Z"),
        (_HIDE, "M2-5C1-14 10-14 9-5L7-1H3ZM3 1.5H7C8 7 2 7 3 1.5Z"),
    ),
    "hex": ((_LEAF, "M0-11L9.5-5.5V5.5L0 11L-9.5 5.5V-5.5Z"),),
    "drop": ((_WATER, "M0-11Q9 1 7 6C4 12-4 12-7 6Q-9 1 0-11Z"), (_LINE, "M-10 10L10-8")),
    "blank": ((WHITE, "M-6-10H6Q10-10 10-6V6Q10 10 6 10H-6Q-10 10-10 6V-6Q-10-10-6-10Z"),),
}
NAMES = tuple(_ICONS)


@cache
def _layers(name: str) -> str:
    return "".join(path(outline, fill) for fill, outline in _ICONS[name])


def _outlined(x: float, y: float, size: float, content: str, opacity: float | None = None) -> str:
    scale = size / 24
    return placed(x, y, content, scale=scale, stroke=CHARCOAL, stroke_width=scale**-0.7, opacity=opacity)


@lru_cache(4096)
def icon(name: str, x: float, y: float, size: float = 24, opacity: float | None = None) -> str:
    """An icon about its centre."""
    return _outlined(x, y, size, _layers(name), opacity)


def tinted(name: str, x: float, y: float, size: float, fill: str, content: str = "") -> str:
    """An icon's first layer in another colour, with more drawn on it in the icon's own units."""
    return _outlined(x, y, size, path(_ICONS[name][0][1], fill) + content)
