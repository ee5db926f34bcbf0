"""Registers the game's agents and benchmark."""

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
LEVELS = Levels({"easy": 0.5, "medium": 0.33, "hard": 0.18}, heuristic_error=0.08)

register(
    StoneAge,
    heuristic=HEURISTIC,
    features=FEATURES,
    champion=CHAMPIONS["champion-v1"],
    others={
        **CHAMPIONS,
        "champion-v2": WEIGHTS / "champion-v2.safetensors",
        **dict.fromkeys(LEVELS.errors, LEVELS.load),
    },
    pool="paleogym.benchmarks.evaluation.stone_age:POOL",
)
