"""The render modes, for every adapter."""

import warnings
from collections.abc import Callable
from typing import Any

from paleogym.core.state import State
from paleogym.pictures.raster import rgb_array
from paleogym.pictures.screen import FRAMES_PER_SECOND, Screen
from paleogym.util import checks

MODES = ["ansi", "rgb_array", "human"]
METADATA: dict[str, Any] = {"render_modes": MODES, "render_fps": FRAMES_PER_SECOND}


class UnknownRenderMode(ValueError, TypeError):
    """Also a TypeError, which is what SB3 takes for a no when it tries a mode."""


def checked_mode(mode: str | None) -> str | None:
    try:
        return None if mode is None else checks.choice(mode, "render_mode", MODES)
    except ValueError as error:
        raise UnknownRenderMode(*error.args) from None


def render(mode: str | None, screen: Screen, sight: Callable[[], tuple[State, int]]) -> Any:
    """Text, pixels or a picture on the screen. `sight` gives the game and the seat that looks at it."""
    if mode is None:
        modes = ", ".join(MODES)
        warnings.warn(
            f"render() gives nothing unless the environment is made with a render_mode: {modes}", stacklevel=3
        )
        return None
    state, seat = sight()
    if mode == "ansi":
        return state.describe(seat)
    if mode == "rgb_array":
        return rgb_array(state.draw(seat))
    screen.show(state.draw(seat))
    return None
