"""The valley of Stone Age, and the sight of each of its spots. They show nothing of the position."""

from collections.abc import Iterable
from functools import cache

from paleogym.pictures.icons import icon
from paleogym.pictures.parts import landscape
from paleogym.pictures.shapes import box, disc, line, oval, path

SIGHT = (136, 96)  # the size at which a spot's sight is drawn

_TUFTS = ((22, 262), (140, 252), (286, 268), (418, 250), (560, 270), (680, 256), (12, 410), (150, 300), (288, 310))


@cache
def valley(width: float, height: float) -> str:
    tufts = "".join(f"M{x} {y}l-3-6M{x} {y}v-8M{x} {y}l3-6" for x, y in _TUFTS)
    return landscape(
        width,
        height,
        (700, 430),
        box(0, 0, 700, 430, "#f3cf94", 0),
        oval(350, 90, 420, 84, "#f8dfae"),
        oval(350, 80, 170, 56, "#fcecc6"),
        disc(350, 52, 24, "#f5a94e"),
        line("M60 22h70M96 33h62M560 20h64M596 31h60", "#fdf1d6", 7),
        path(
            "M0 70L48 40L84 58L140 28L205 64L250 50L330 76L390 58L440 40L500 60L590 34L640 54L700 36V160H0Z", "#cfa596"
        ),
        path("M140 28L160 39L146 38L138 45L131 37L120 39ZM590 34L608 41L595 43L586 47L572 39Z", "#f8ece0"),
        path("M0 84Q80 62 170 76T350 82T520 78T700 70V240H0Z", "#93a86a"),
        path("M0 112Q120 92 260 108T700 104V430H0Z", "#a3b86c"),
        path("M0 206Q170 186 340 202T700 196V430H0Z", "#b0bf72"),
        path("M0 292Q200 268 380 286T700 274V430H0Z", "#c2c57c"),
        path("M0 372Q180 350 360 368T700 356V430H0Z", "#cfc985"),
        line("M70 200Q90 270 220 272T480 280Q560 290 566 350M208 210Q214 250 230 272M350 210V274", "#dcd096", 10),
        line("M492 210Q490 250 470 279M630 200Q640 270 540 299M220 272Q200 300 208 340", "#dcd096", 10),
        line(tufts, "#7f9650", 1.5),
    )


def _icons(name: str, places: Iterable[tuple[float, float, float]]) -> str:
    return "".join(icon(name, x, y, size) for x, y, size in places)


def _hunt() -> str:
    plain = oval(68, 84, 64, 12, "#c9c67e")
    return plain + _icons("mammoth", ((110, 56, 40), (56, 54, 84)))


def _forest() -> str:
    back = ((26, 44, 50), (66, 32, 60), (108, 42, 52))
    front = ((44, 62, 56), (88, 62, 58), (14, 74, 34), (122, 74, 36))
    return oval(68, 84, 66, 12, "#6f9155") + _icons("tree", back + front) + icon("wood", 66, 86, 22)


def _clay() -> str:
    return "".join(
        (
            path("M2 72Q6 42 66 42Q132 42 134 70Q130 94 68 94Q6 94 2 72Z", "#d98a54"),
            path("M16 73Q22 53 68 54Q116 54 120 72Q110 87 66 87Q24 87 16 73Z", "#b8633a"),
            path("M34 77Q42 64 70 65Q98 65 102 77Q70 88 34 77Z", "#8f4326"),
            line("M44 74L34 42M54 72L44 40M42 66l9-2M39 57l10-2M36 48l10-2", "#5a3a1e", 2.2),
            _icons("brick", ((98, 52, 28), (116, 58, 28), (107, 44, 28))),
        )
    )


def _quarry() -> str:
    return "".join(
        (
            path("M0 90L40 20L56 34L80 2L136 90Q68 98 0 90Z", "#a3a9ac"),
            path("M80 2L136 90L92 94L96 56L76 36ZM40 20L56 34L46 62L58 94H34L40 56Z", "#7d858b"),
            path("M80 2L94 24L84 21L77 30L70 22L63 24Z", "#fffdf7"),
            path("M56 94V76Q68 58 80 76V94Z", "#4a4644"),
            _icons("stone", ((20, 84, 26), (112, 86, 22), (98, 90, 15))),
        )
    )


def _river() -> str:
    course = "M78 34Q34 42 60 52Q84 62 22 76Q-4 86 20 94H118Q140 80 112 70Q128 54 88 48Q74 43 94 34Z"
    return "".join(
        (
            path(course, "#63aacb", stroke="#e6d9a2", stroke_width=5),
            line("M70 44h10M86 60h16M40 82h16M92 86h14", "#dff0f4", 2),
            icon("fish", 72, 74, 24),
            icon("tree", 118, 36, 32),
            _icons("gold", ((26, 60, 30), (124, 86, 20))),
        )
    )


def _field() -> str:
    stalks = [(26 + 17 * step, 48, 30) for step in range(6)] + [(17 + 17 * step, 68, 34) for step in range(7)]
    soil = path("M0 92L18 54H118L136 92Z", "#9a6b38") + line("M10 78H126M16 64H120", "#7d5429", 2)
    return soil + _icons("agriculture", stalks)


def _hut() -> str:
    ground = oval(68, 84, 66, 11, "#b9a76c")
    return ground + _icons("tent", ((24, 62, 48), (114, 64, 42))) + icon("hut", 68, 56, 76)


def _toolmaker() -> str:
    rack = line("M24 88L30 28M112 88L106 28M20 36H116", "#5a3a1e", 4.5)
    tools = _icons("tool", ((46, 50, 34), (90, 50, 34), (68, 48, 34)))
    return oval(68, 86, 62, 9, "#b9a76c") + rack + tools + _icons("stone", ((68, 78, 36), (100, 86, 16)))


SIGHTS = {
    "hunt": _hunt(),
    "forest": _forest(),
    "clay": _clay(),
    "quarry": _quarry(),
    "river": _river(),
    "field": _field(),
    "hut": _hut(),
    "toolmaker": _toolmaker(),
}
