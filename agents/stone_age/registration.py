"""Registers the game's agents and benchmark."""

from pathlib import Path

from paleogym.agents.registry import Checkpoints, has_default_components, register
from paleogym.agents.stand_ins import Levels
from paleogym.agents.stone_age.features import FEATURES
from paleogym.agents.stone_age.heuristic import HEURISTIC
from paleogym.core.game import Game
from paleogym.stone_age import StoneAge

WEIGHTS = Path(__file__).parent / "weights"
CHAMPIONS = {
    name: {players: WEIGHTS / f"{name}_{players}.safetensors" for players in (2, 3, 4)}
    for name in ("champion-v0", "champion-v1")
}
CHAMPION_V2 = WEIGHTS / "champion-v2.safetensors"
LEVELS = Levels({"easy": 0.5, "medium": 0.33, "hard": 0.18}, heuristic_error=0.08)


def _champion_at(game: Game) -> Checkpoints:
    """v1 is the stronger with hidden cards, and neither is reliable on changed components."""
    if game.options["open_cards"] and has_default_components(game):
        return CHAMPION_V2
    return CHAMPIONS["champion-v1"]


register(
    StoneAge,
    heuristic=HEURISTIC,
    features=FEATURES,
    champion=_champion_at,
    analyst="champion-v1",  # whose search gains more, and whose playouts take out the luck of the dice
    others={**CHAMPIONS, "champion-v2": CHAMPION_V2, **dict.fromkeys(LEVELS.errors, LEVELS.load)},
    pool="paleogym.benchmarks.evaluation.stone_age:POOL",
)
