"""Drawings as pixels, and games as animations."""

import io
import os
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from paleogym.jit.structs import Array
from paleogym.pictures import fonts
from paleogym.util import checks
from paleogym.util.files import atomic_write
from paleogym.util.svg import WIDTH

_NARROWEST, _WIDEST = 16, 4096
_SHORTEST_FRAME, _LONGEST_FRAME = 0.02, 60  # seconds; browsers slow down anything shorter
_END_OF_GIF = b";"


def _image(svg: str, width: int) -> Any:
    import resvg_py
    from PIL import Image

    if not isinstance(svg, str):
        raise ValueError(f"a drawing is the SVG text from state.draw(seat), not {checks.show(svg)}")
    png = resvg_py.svg_to_bytes(
        svg_string=svg,
        width=checks.integer(width, "width", _NARROWEST, _WIDEST),
        background="white",
        skip_system_fonts=True,
        font_files=[fonts.path(font) for font in fonts.ALL],
        font_family="DejaVu Sans",
        serif_family="DejaVu Sans",
        sans_serif_family="DejaVu Sans",
        monospace_family="DejaVu Sans Mono",
    )
    return Image.open(io.BytesIO(png)).convert("RGB")


def rgb_array(svg: str, width: int = WIDTH) -> Array:
    """What `State.draw` gave, as uint8 of shape (height, width, 3)."""
    return np.array(_image(svg, width))


def write_gif(path: str | os.PathLike[str], frames: Iterable[str], seconds: float = 0.5, width: int = 720) -> int:
    """Write a looping GIF that shows each SVG frame for `seconds`. Return the number of frames.

    Frames are written as they come, so a game of any length takes little memory.
    """
    from PIL import GifImagePlugin, Image, ImageChops

    if isinstance(seconds, bool) or not isinstance(seconds, Real) or not _SHORTEST_FRAME <= seconds <= _LONGEST_FRAME:
        raise ValueError(f"seconds must be from {_SHORTEST_FRAME} to {_LONGEST_FRAME}, not {checks.show(seconds)}")
    if isinstance(frames, str) or not isinstance(frames, Iterable):
        raise ValueError(f"frames must be a list or a generator of drawings, not {checks.show(frames)}")
    count, previous = 0, None
    with atomic_write(path) as file:
        for count, frame in enumerate(frames, 1):
            image = _image(frame, width)
            if previous is None:
                changed = (0, 0, *image.size)
                file.writelines(GifImagePlugin.getheader(Image.new("P", image.size), info={"loop": 0})[0])
            elif image.size != previous.size:
                raise ValueError(f"frame {count} is not of the same shape as those before it")
            else:
                changed = ImageChops.difference(image, previous).getbbox() or (0, 0, 1, 1)
            patch = image.crop(changed).quantize(method=Image.Quantize.FASTOCTREE)
            file.writelines(
                GifImagePlugin.getdata(patch, changed[:2], duration=round(1000 * seconds), include_color_table=True)
            )
            previous = image
        if previous is None:
            raise ValueError("write_gif needs at least one frame")
        file.write(_END_OF_GIF)
    return count
