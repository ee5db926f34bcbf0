"""Draw the README's pictures: a position from a game between heuristics, for each built-in game.

python tools/draw_boards.py
"""

from collections.abc import Callable
from pathlib import Path

from PIL import Image

import paleogym
from paleogym.authoring import View

IMAGES = Path(__file__).parent.parent / "docs" / "images"
NAMES = ["You", "Blue", "Green", "Purple"]
SEED = 3
WIDTH = 1200
SHOWN: dict[str, Callable[[View], bool]] = {
    "stone_age": lambda view: view["round"] == 6 and sum(view["players"][0]["placed"].values()) >= 4,
    "rise_of_tribes": lambda view: view["round"] == 6 and view["phase"] == "move",
    "cro_magnon": lambda view: view["role"] == "guesser" and len(view["wrong_guesses"]) == 2,
}


def draw(name: str) -> None:
    game = paleogym.load(name, len(NAMES))
    agents = [paleogym.agents.load("heuristic", game, seat) for seat in range(len(NAMES))]
    state = game.new(SEED)
    while state.player != 0 or not SHOWN[name](state.view(0)):
        state.step(agents[state.player].act(state))
    pixels = paleogym.pictures.rgb_array(state.draw(0, NAMES), WIDTH)
    Image.fromarray(pixels).quantize(method=Image.Quantize.FASTOCTREE).save(IMAGES / f"{name}.png", optimize=True)


if __name__ == "__main__":
    for name in SHOWN:
        draw(name)
