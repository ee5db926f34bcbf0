"""Where `render_mode="human"` shows its pictures: a notebook's cell, or a window."""

import sys
import time
import warnings
from typing import Any

from paleogym.pictures.raster import rgb_array
from paleogym.util.svg import HEIGHT, WIDTH

FRAMES_PER_SECOND = 4
_DPI = 100


def _in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


class Screen:
    """Opens with its first picture. A copy or a pickle is a screen of its own."""

    def __init__(self) -> None:
        self._cell: Any = None
        self._figure: Any = None

    def show(self, svg: str) -> None:
        if _in_notebook():
            self._show_in_cell(svg)
        else:
            self._show_in_window(svg)

    def _show_in_cell(self, svg: str) -> None:
        bundle = {"image/svg+xml": svg}
        if self._cell is None:
            self._cell = sys.modules["IPython"].display.display(bundle, raw=True, display_id=True)
        else:
            self._cell.update(bundle, raw=True)
        time.sleep(1 / FRAMES_PER_SECOND)

    def _show_in_window(self, svg: str) -> None:
        from matplotlib import pyplot

        if self._figure is None:
            self._figure = pyplot.figure(figsize=(WIDTH / _DPI, HEIGHT / _DPI), dpi=_DPI)
            axes = self._figure.add_axes((0, 0, 1, 1))
            axes.set_axis_off()
            axes.imshow(rgb_array(svg))
            if self._has_window():
                self._figure.canvas.manager.set_window_title("paleogym")
                self._figure.show()
            else:
                warnings.warn(
                    "render_mode='human' shows nothing: matplotlib has no window to open, for want of a display "
                    "or of Tk or Qt. render_mode='rgb_array' needs neither",
                    stacklevel=2,
                )
        # Once the user has closed the window, the game goes on unseen.
        if self._has_window() and pyplot.fignum_exists(self._figure.number):
            self._figure.axes[0].images[0].set_data(rgb_array(svg))
            self._figure.canvas.draw_idle()
            self._figure.canvas.start_event_loop(1 / FRAMES_PER_SECOND)

    def _has_window(self) -> bool:
        return self._figure.canvas.required_interactive_framework is not None

    def close(self) -> None:
        if self._figure is not None:
            from matplotlib import pyplot

            pyplot.close(self._figure)
        self._cell = self._figure = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Screen, ()
