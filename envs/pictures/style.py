"""The pigments that all drawings share."""

from paleogym.util.svg import CHARCOAL, OCHRE, PAPER, SERIF, WALL

__all__ = ["CHARCOAL", "OCHRE", "PAPER", "SEAT_COLOURS", "SERIF", "WALL"]

SHADOW = "#43362c"  # an empty place on the wall
SAND = "#eadbbd"
FADED = "#665749"  # lesser text on paper
CHALK = "#cdbba0"  # lesser text on the wall
BARK = "#6b4526"  # frames and signs
GLOW = "#f6d98c"  # behind what has won or is advised
RUST = "#a8431f"
WHITE = "#fffdf7"

# Each is dark enough for text on paper, and goes with a shape, so that nothing rests on colour alone.
SEAT_COLOURS = ("#bd3c1b", "#1b63ad", "#0a7560", "#6f3a8c", "#8a6100", "#b0336f")
