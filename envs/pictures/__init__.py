"""Pictures of games: `State.draw` gives SVG, and these turn it into pixels."""

from paleogym.pictures.raster import rgb_array, write_gif

__all__ = ["rgb_array", "write_gif"]


def __dir__() -> list[str]:
    return __all__
