"""Registers the game's built-in agents."""

from pathlib import Path

from paleogym.agents.registry import register
from paleogym.agents.stand_ins import Levels
from paleogym.agents.stone_age.features import FEATURES
from paleogym.agents.stone_age.heuristic import HEURISTIC
from paleogym.stone_age import StoneAge

WEIGHTS = Path(__file__).parent / "weights"
CHAMPIONS = {
    name: {players: WEIGHTS / f"{name}_{players}.safetensors" for players in (2, 3, 4)}
    for name in ("champion-v0", "champion-v1")
}
TEMPERATURES = {2: 1.15, 3: 1.1, 4: 1.1}  # by log loss on 2,000 games of self-play, from seed 10,000
LEVELS = Levels({"easy": 0.5, "medium": 0.33, "hard": 0.18}, heuristic_error=0.08)

register(
    StoneAge,
    heuristic=HEURISTIC,
    features=FEATURES,
    champion=CHAMPIONS["champion-v1"],
    others=CHAMPIONS | dict.fromkeys(LEVELS.errors, LEVELS.load),
    # Both champions give the chances that v0's network estimates.
    temperatures={paths[players]: value for paths in CHAMPIONS.values() for players, value in TEMPERATURES.items()},
)
