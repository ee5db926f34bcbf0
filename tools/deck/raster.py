"""Marks as pixels."""

import numpy as np
from numpy.typing import NDArray

from paleogym.cro_magnon.rules.deck import GRID


def distances(segments: NDArray, pixels: int) -> NDArray[np.float32]:
    """(segment, y, x): how many cells each pixel's centre is from each (x0, y0, x1, y1)."""
    centres = (np.arange(pixels, dtype=np.float32) + 0.5) * GRID / pixels - 0.5
    x0, y0, x1, y1 = segments[:, :4].astype(np.float32).T[:, :, None, None]
    x, y, across, down = centres - x0, centres[:, None] - y0, x1 - x0, y1 - y0
    along = np.clip((x * across + y * down) / np.maximum(across**2 + down**2, 1), 0, 1)
    return np.sqrt((x - along * across) ** 2 + (y - along * down) ** 2)
