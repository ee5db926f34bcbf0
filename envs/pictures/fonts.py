"""The type that drawings are measured and rasterised in. It comes with matplotlib, so a machine needs no fonts."""

from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

REGULAR, BOLD = "DejaVuSans.ttf", "DejaVuSans-Bold.ttf"
ALL = (REGULAR, BOLD, "DejaVuSansMono.ttf", "DejaVuSerif-Bold.ttf")
_MEASURED_AT = 256


@cache
def path(font: str) -> str:
    matplotlib = find_spec("matplotlib")  # found and not imported, which is slow
    if matplotlib is None or matplotlib.origin is None:
        raise ImportError("drawings use the fonts of matplotlib, which is not installed")
    return str(Path(matplotlib.origin).parent / "mpl-data" / "fonts" / "ttf" / font)


@cache
def _face(font: str) -> Any:
    from PIL import ImageFont

    return ImageFont.truetype(path(font), _MEASURED_AT, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(4096)
def _advance(letter: str, bold: bool) -> float:
    measured = _face(BOLD if bold else REGULAR).getlength(letter) / _MEASURED_AT
    # DejaVu lacks the scripts of East Asia. A browser sets those in another font, an em wide.
    return measured if letter < "\u2e80" else max(measured, 1.0)


def width(words: str, size: float, bold: bool = False) -> float:
    return size * sum(_advance(letter, bold) for letter in words)
