"""Registers the game's built-in agents."""

from functools import partial
from pathlib import Path

from paleogym.agents.champions import load_level
from paleogym.agents.registry import register
from paleogym.agents.rise_of_tribes.features import FEATURES
from paleogym.agents.rise_of_tribes.heuristic import HEURISTIC
from paleogym.rise_of_tribes import RiseOfTribes

CHAMPION_V0 = {
    players: Path(__file__).parent / "weights" / f"champion-v0_{players}.safetensors" for players in (2, 3, 4)
}
TEMPERATURES = {2: 1.4, 3: 1.15, 4: 1.0}  # by log loss on 2,000 games of self-play, from seed 10,000
ERRORS = {"easy": 4.0, "medium": 2.0, "hard": 1.1}

register(
    RiseOfTribes,
    heuristic=HEURISTIC,
    features=FEATURES,
    champion=CHAMPION_V0,
    others={"champion-v0": CHAMPION_V0} | {level: partial(load_level, value) for level, value in ERRORS.items()},
    temperatures={CHAMPION_V0[players]: value for players, value in TEMPERATURES.items()},
)
