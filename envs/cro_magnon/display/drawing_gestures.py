"""A stick figure or a face for each gesture, in a square from -22 to 22."""

from functools import cache

from paleogym.pictures.shapes import disc, line, placed
from paleogym.pictures.style import CHARCOAL, RUST

_SKIN = "#f0cf9c"
_STANDING = "M0-9V4L-5 19M0 4L5 19"
_STRIDING = "M0-9V4L-8 19M0 4L6 10L7 19"
_EYES = "M-6-4V-2M2-4V-2"


def _ring(x: float, y: float, radius: float) -> str:
    return f"M{x - radius} {y}a{radius} {radius} 0 1 0 {2 * radius} 0a{radius} {radius} 0 1 0 {-2 * radius} 0"


def _upright(arms: str, props: str = "", legs: str = _STANDING) -> tuple[float, float, str, str]:
    return 0, -14, legs + arms, props


# The head's centre, the body, and thin lines for props and movement.
_FIGURES = {
    "walk": _upright("M-7 4L0-7L8 2", "M-14 21H14", _STRIDING),
    "run": (6, -14, "M4-9L-1 3L-7 11L-16 9M-1 3L8 7L6 18M-9-2L-5-8L3-7L9-1L15-5", "M-21-8h7M-21-2h6"),
    "hop": (0, -16, "M0-11V0L7 3L1 9M0 0L-7 3L-3 9M-9-14L0-8L9-14", "M-10 21H10M-4 14v3M3 14v3"),
    "crawl": (14, -2, "M9 2L-7 3L-5 14H-17M7 3L10 14M4 3L2 14", "M-20 17H20"),
    "flap": _upright("M-17-11L-9-4L0-7L9-4L17-11", "M-19-4q2 6 8 7M19-4q-2 6-8 7"),
    "swim": (10, -3, "M5 0L-8 3L-19 0M-8 3L-18 7M3 0L6-11L17-11", "M-20 13q4-5 8 0t8 0t8 0t8 0t8 0"),
    "wriggle": (0, -16, "M0-11q9 5 0 10t0 10t0 10", "M-11-8q-4 4 0 8M12 2q4 4 0 8"),
    "spin": _upright("M-11-9L0-7L11-9", "M-8 1C-26 6 0 14 15 6l-6-1m6 1l-3 5", "M0-9V19M0 5L6 12L0 14"),
    "sway": (6, -11, "M4-6L0 5L-4 19M0 5L4 19M-1-19L-2-10L4-4L14-8L17-15", "M-10-14q-6 5-6 12M-15-17q-5 4-6 9"),
    "climb": (
        -4,
        -13,
        "M-3-8L-4 4L5 3L7 11M-4 4L-1 13L6 19M7-17L-3-6L7-5",
        "M10-21V21M10-14h7M10-2h7M10 10h7M17-21V21",
    ),
    "fall": (-12, 9, "M-8 5L2-3L4-16M2-3L15-8M-16-3L-7 4L0 14", "M-18 20H18M-10-18v7M-5-20v7"),
    "crouch": (4, -4, "M1 0L-6 10L5 9L0 19H6M0 2L10 6", "M-14 21H14"),
    "tiptoe": (3, -16, "M2-11L0 2L-2 14L0 19M0 2L8 3L7 10L10 13M1-8L8-5L11-9L14-7", "M-12 21H12M-13 16h2M-7 16h2"),
    "lie-down": (-15, 8, "M-10 10H4L10 4L19 11M-7 10L0 5", "M-21 15H21"),
    "sit": (-3, -13, "M-3-8L-4 6H7V19M-3-6L2 1H8", "M-10 10H2M-8 10V20M0 10V20"),
    "ride": (-2, -17, "M-2-12L-3 0L3 4L1 11M-2-9L8-5", "M-16 20L-13 3H9L14-8L21-3M9 3L13 20M-13 3L-20 8M8-5L15-4"),
    "throw": _upright("M-8 0L0-7L8-10L11-16", _ring(18, -18, 2.5) + "M-14-14q2-5 7-7", _STRIDING),
    "catch": _upright("M13-13L0-7L14-3", _ring(16, -9, 3) + "M19-15l2-5"),
    "swing": _upright("M0-7L9-2L0-3", "M9-2L20-14M-12-4Q-16 14 16 9l-5-3m5 3l-3 4"),
    "strike": _upright("M-6 2L0-7L8-8L15 3", "M12 9l-2 3M17 9v5M20 6l2 2M12-16q7 3 8 11", _STRIDING),
    "kick": (-6, -14, "M-5-9L-3 4L-5 19M-3 4L13 3M-14-1L-5-7L4-9", _ring(18, -4, 3)),
    "push": (-2, -11, "M-4-6L-10 5L-19 18M-10 5L-3 10L-5 19M-4-4H8", "M10-9H21V19H10Z"),
    "pull": (-14, -11, "M-12-6L-6 6L5 19M-6 6L-7 19M-11-4L1-1", "M1-1L21 2M16-8H5l4-3m-4 3l4 3"),
    "lift": (0, -7, "M0-2V8L-7 12V20M0 8L7 12V20M-9-13V-3L0 0L9-3V-13", "M-14-15H14L10-21H-9Z"),
    "dig": (-1, -12, "M-4-8L-10 3L-13 19M-10 3L-4 10V19M-5-6L4 2", "M0-4L11 12l4-2l4 9l-10-3l2-4M16 2h.1M20 5h.1"),
    "stir": (
        -10,
        -14,
        "M-10-9V4L-15 19M-10 4L-6 19M-10-7L0-3L7-6",
        "M7-6L10 10M1 9H20Q20 20 10 20Q1 20 1 9M14 1q5 3 0 5",
    ),
    "pour": (-10, -14, "M-10-9V4L-15 19M-10 4L-5 19M-10-7L3-8", "M4-13L15-7L12-1L2-6ZM15 1v3M16 8v3M10 15l2 5h8l2-5"),
    "rub": _upright("M0-7L6 0L14-3M0-7L8-6L14-6", "M10-12h10l-3-2M20 3H10l3 2"),
    "cut": (-9, -14, "M-9-9V4L-14 19M-9 4L-4 19M-9-7L2-2", "M2-2L19-2L17 3L6 2ZM4 12h7v7h-7ZM14 12h7v7h-7ZM12 6v3"),
    "aim": _upright("M12-7H0L-9-9L-3-6", "M9-19Q20-7 9 5L-2-7ZM12-7H22l-3-2", _STRIDING),
    "cradle": _upright("M-9 1L-8-6H8L9 1Q0 6-9 1", _ring(5, -2, 2.3) + "M-15 3q2 5 6 6M15 3q-2 5-6 6"),
    "wiggle-fingers": _upright(
        "M-13-10L-9-2L0-7L9-2L13-10", "M-15-13l-4-4M-13-14v-6M-11-13l3-4M15-13l4-4M13-14v-6M11-13l-3-4"
    ),
    "shiver": _upright("M0-7L-6-2L4-3M0-7L6-2L-4-3", "M-12-12l-3 4l3 4l-3 4l3 4l-3 4M12-12l3 4l-3 4l3 4l-3 4l3 4"),
    "horns": (0, -10, "M0-5V7L-5 20M0 7L5 20M-6-13L-12-5L0-2L12-5L6-13", "M-6-14q-6-2-5-8M6-14q6-2 5-8"),
    "claws": _upright(
        "M0-7L7-6L12-12M0-6L6 2L12-1", "M13-15q3-3 6-1M14-12q4-1 6 2M14-4q4-2 6 1M14-1q4 0 5 4", _STRIDING
    ),
    "touch-head": _upright("M-7 3L0-7L11-11L5-18", "M9-20l3-2M12-17h4"),
    "pat-belly": _upright("M0-7L-10-3L-3 2M0-7L10-3L4 2", _ring(0, 1, 6) + "M13 3l3 2M-13 3l-3 2"),
    "big": _upright("M-18-17L0-6L18-17", "M-15-20h-6v6M15-20h6v6", "M0-9V4L-11 19M0 4L11 19"),
    "tiny": (-6, -4, "M-8 1L-13 10L-3 10L-7 19M-8 2L2 7L8 5", "M9 4h8M9 10h8M13 7h.1"),
    "long": _upright("M-19-6H19", "M-20 3H-7M20 3H7M-17 0l-3 3l3 3M17 0l3 3l-3 3"),
    "round": (-11, -14, "M-11-9V4L-16 19M-11 4L-6 19M-11-7L3-12M-11-7L2 4", _ring(10, -3, 9)),
    "flat": (-11, -14, "M-11-9V4L-16 19M-11 4L-6 19M-11-7L-3-1H8", "M-1 4H21M14-2h7l-3-3"),
    "point-up": _upright("M-6 4L0-7L9-9V-19", "M16-6V-19l-3 4m3-4l3 4"),
    "point-down": _upright("M-6 4L0-7L8-3L10 7", "M17 3V18l-3-4m3 4l3-4"),
    "wave": _upright("M-6 4L0-7L9-8L12-17", "M17-19q3 3 2 7M7-21l2-1"),
    "bang": (
        -11,
        -14,
        "M-11-9V4L-16 19M-11 4L-6 19M-11-7L1-7M-11-6L-3 1L2-4",
        "M5-6l5-3l-1-7l5 5l6-3l-3 6l5 5l-7 0l-2 7l-3-6Z",
    ),
    "splash": (
        0,
        -11,
        "M0-6V9M-11-10L0-3L11-10",
        "M-20 14q4-5 8 0t8 0t8 0t8 0t8 0M-9 7l-5-7M-15 8l-5-3M9 7l5-7M15 8l5-3",
    ),
}

# Thin lines on and round a face.
_FACES = {
    "chew": _EYES + "M-7 6l2.5-2l2.5 2l2.5-2l2.5 2M14 4q2 3 0 6M18 3q3 4 0 8",
    "sip": _EYES + _ring(1, 6, 1.5) + "M2 6L14 4L15 12M10 10H21L19 21H12Z",
    "blow": _EYES + _ring(3, 6, 2) + "M-9 3q-2 3 0 5M13 4l8-3M14 7h8M13 10l8 3",
    "sniff": "M-8-4q2 2 4 0M0-4q2 2 4 0M-1-1l4 5h-4M-5 9h5M15 12q-3-4 0-8t0-8M20 12q-3-4 0-8t0-8",
    "smile": _EYES + "M-9 4Q-2 13 5 4",
    "frown": _EYES + "M-8 9Q-2 2 4 9M-9-8l5 2M5-8l-5 2",
    "sob": "M-9-3l4-1M5-3l-4-1M-7 9Q-2 2 3 9ZM-9 1v3M5 1v3M-17 9l-3 5M13 9l3 5M16 3l4 2",
    "sweat": _EYES + "M-6 7h8M15-16q6 8 0 8q-6 0 0-8M18-3q5 7 0 7q-5 0 0-7",
    "peer": _ring(-5, -2, 3) + _ring(4, -2, 3) + "M-4-2h.1M5-2h.1M-4 7h5M-14-8H15M15-2h2M20-2h2",
    "listen": _EYES + "M-5 7h5M11-4q6-1 4 4q-1 4-4 4M18-7q4 7 0 14",
    "shut-eyes": "M-10-2q3 4 6 0M0-2q3 4 6 0M-4 7h4M13-19h7l-7 7h7",
    "growl": _EYES + "M-10-9l6 3M6-9l-6 3M-9 3H5V9H-9ZM-7 3l2 4l2-4M-1 3l2 4l2-4M15 0l3 3l-3 3l3 3",
    "sing": "M-8-3q2-3 4 0M0-3q2-3 4 0" + _ring(-2, 6, 3) + _ring(16, -6, 2) + "M18-6V-18l4 3",
    "hiss": "M-9-4l5 1M5-4l-5 1M-7 6H3q5-3 8 0t7 0l3-3m-3 3l3 3",
    "squeak": _EYES + _ring(-2, 6, 1.2) + _ring(-13, -14, 4) + _ring(9, -14, 4) + "M4 4l14-3M4 7l14 2",
    "buzz": _EYES + "M-7 6h9M13-6h8l-8 6h8l-8 6h8",
    "shout": "M-9-6l4 2M5-6l-4 2" + _ring(-2, 5, 5) + "M14-3l6-5M15 3h7M14 9l6 5",
}


@cache
def _lines(name: str) -> str:
    if name in _FACES:
        return disc(-2, 0, 13.5, _SKIN, stroke=RUST, stroke_width=2.2) + line(_FACES[name], CHARCOAL, 1.5)
    x, y, body, props = _FIGURES[name]
    return disc(x, y, 4.3, RUST) + line(body, RUST, 3) + line(props, CHARCOAL, 1.4)


def gesture(name: str, x: float, y: float, size: float) -> str:
    return placed(x, y, _lines(name), scale=size / 44)
