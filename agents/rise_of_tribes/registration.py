"""Registers the game's agents and benchmark."""

from pathlib import Path

from paleogym.agents.registry import Checkpoints, has_default_components, register
from paleogym.agents.rise_of_tribes.features import FEATURES
from paleogym.agents.rise_of_tribes.heuristic import HEURISTIC
from paleogym.agents.stand_ins import Levels
from paleogym.core.game import Game
from paleogym.rise_of_tribes import RiseOfTribes

WEIGHTS = Path(__file__).parent / "weights"
CHAMPIONS = {
    name: {players: WEIGHTS / f"{name}_{players}.safetensors" for players in (2, 3, 4)}
    for name in ("champion-v0", "champion-v1")
}
CHAMPION_V2 = WEIGHTS / "champion-v2.safetensors"
LEVELS = Levels({"easy": 4.0, "medium": 2.0, "hard": 1.1}, heuristic_error=0.6)


def _champion_at(game: Game) -> Checkpoints:
    """v1 copes better with changed components."""
    return CHAMPION_V2 if has_default_components(game) else CHAMPIONS["champion-v1"]


register(
    RiseOfTribes,
    heuristic=HEURISTIC,
    features=FEATURES,
    champion=_champion_at,
    others={**CHAMPIONS, "champion-v2": CHAMPION_V2, **dict.fromkeys(LEVELS.errors, LEVELS.load)},
    pool="paleogym.benchmarks.evaluation.rise_of_tribes:POOL",
)
