"""The valley behind Stone Age's spots. It shows nothing of the position."""

from functools import cache

from paleogym.pictures.icons import icon
from paleogym.pictures.shapes import box, disc, line, path, placed

WIDTH, HEIGHT = 684, 356


def _horizon() -> str:
    return "".join(
        (
            box(0, 0, WIDTH, HEIGHT, "#f7dfae", 0),
            disc(318, 62, 70, "#fae9c2"),
            disc(318, 62, 27, "#f4b860"),
            path("M0 78L48 46L84 66L140 34L205 72L250 58L330 84L390 50L440 66L590 40L640 62L684 44V160H0Z", "#dcb998"),
            path("M0 92Q80 70 170 84T350 90T520 86T684 80V240H0Z", "#b9bd7c"),
            path("M0 138Q120 116 260 134T684 128V360H0Z", "#a5b46b"),
            path("M0 226Q170 208 340 222T684 216V360H0Z", "#c3bf7d"),
            path("M0 300Q200 280 380 300T684 290V360H0Z", "#d2c48a"),
        )
    )


def _wilds() -> str:
    trees = ((160, 76, 44), (196, 68, 52), (236, 72, 48), (258, 92, 38), (176, 98, 46), (216, 100, 50), (148, 106, 30))
    return "".join(
        (
            icon("mammoth", 104, 82, 36),
            icon("mammoth", 56, 96, 68),
            *(icon("tree", x, y, size) for x, y, size in trees),
            path("M280 112Q284 84 340 84Q402 84 404 110Q400 130 340 130Q284 130 280 112Z", "#d98a54"),
            path("M294 113Q300 95 342 96Q388 96 391 112Q380 124 340 124Q302 124 294 113Z", "#b8633a"),
            path("M312 116Q320 106 344 107Q370 107 374 116Q344 125 312 116Z", "#96492a"),
            icon("brick", 384, 92, 24),
            icon("brick", 384, 84, 24),
            path("M412 128L452 52L468 66L490 38L546 128Z", "#9aa0a3"),
            path("M490 38L546 128H500L506 92L486 72ZM452 52L468 66L458 96L470 128H446L452 90Z", "#7d858b"),
            path("M490 38L504 60L494 57L487 66L480 58L473 60Z", "#fffdf7"),
            icon("stone", 432, 120, 22),
            icon("stone", 524, 122, 18),
            path(
                "M626 80Q580 90 604 104Q626 118 566 140Q530 170 590 196Q650 214 684 250"
                "V170Q640 150 656 122Q666 102 632 96Q620 90 640 79Z",
                "#6fb0cb",
            ),
            line("M618 100h12M626 118h14M600 130h16", "#dff0f4", 2),
            icon("gold", 578, 116, 22),
        )
    )


def _village() -> str:
    stalks = (
        icon("agriculture", 26 + 17 * step + 8 * row, 268 + 13 * row, 24)
        for row in (0, 1)
        for step in range(5 + (not row))
    )
    return "".join(
        (
            path("M10 296L22 270H116L128 296Z", "#a9793f"),
            *stalks,
            icon("tent", 172, 274, 36),
            icon("tent", 240, 276, 32),
            icon("hut", 206, 274, 48),
            icon("stone", 342, 285, 34),
            icon("tool", 312, 277, 32),
            icon("tool", 374, 277, 32),
            placed(546, 296, path("M-112 0C-112-52 112-52 112 0C112 56-112 56-112 0Z", "#e0d09c")),
        )
    )


@cache
def valley() -> str:
    return _horizon() + _wilds() + _village()
