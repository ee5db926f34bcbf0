"""The trained players in the package, and the player of any checkpoint."""

from collections.abc import Callable
from pathlib import Path

from paleogym.agents.networks.afterstates import NETWORK, AfterstateAgent, evaluator_for
from paleogym.agents.networks.checkpoints import Checkpoint, note_another_table, read_checkpoint
from paleogym.agents.networks.mlp import NetworkAgent
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.util import checks

# The champion, choosing with a temperature. docs/arena.md rates the steps.
TEMPERATURES = {
    "stone_age": {"easy": 0.045, "medium": 0.03, "hard": 0.018},
    "rise_of_tribes": {"easy": 0.1, "medium": 0.06, "hard": 0.03},
}


def _afterstate_player(name: str, game: Game, seed: int | None, checkpoint: Checkpoint) -> BatchAgent:
    return AfterstateAgent(name, game, seed, evaluator_for(checkpoint, game))


def _talker(name: str, game: Game, seed: int | None, checkpoint: Checkpoint) -> BatchAgent:
    from paleogym.agents.cro_magnon.network import trained_talker  # which loads a whole game

    return trained_talker(name, game, seed, checkpoint)


# By the kind of network.
_PLAYERS: dict[str, Callable[[str, Game, int | None, Checkpoint], BatchAgent]] = {
    "mlp": NetworkAgent,
    NETWORK: _afterstate_player,
    "talk": _talker,
}


def _player_of(name: str, game: Game, seed: int | None, checkpoint: Checkpoint) -> BatchAgent:
    kind = checks.choice(checkpoint.header.get("network"), f"kind of network in {checkpoint.path}", _PLAYERS)
    return _PLAYERS[kind](name, game, seed, checkpoint)


def load_checkpoint(name: str, game: Game, seed: int | None, path: Path) -> BatchAgent:
    checkpoint = read_checkpoint(path, game)
    player = _player_of(name, game, seed, checkpoint)
    if checkpoint.header["network"] != "talk":  # which is meant for words that it has not seen
        note_another_table(checkpoint, game)
    return player


def weights_of(game: Game) -> Path:
    for stem in (f"champion-v0_{game.num_players}", "champion-v0"):
        if (path := Path(__file__).parent / game.name / "weights" / f"{stem}.safetensors").is_file():
            return path
    raise ValueError(f"no champion ships for {game.name}: train one with `paleogym train`")


def load_champion(game: Game, seed: int | None) -> BatchAgent:
    return _player_of("champion", game, seed, read_checkpoint(weights_of(game), game))


def load_level(level: str, game: Game, seed: int | None) -> BatchAgent:
    if game.name not in TEMPERATURES:
        raise ValueError(f"{level} plays {' and '.join(TEMPERATURES)}, not {game.name}")
    checkpoint = read_checkpoint(weights_of(game), game)
    return AfterstateAgent(level, game, seed, evaluator_for(checkpoint, game, TEMPERATURES[game.name][level]))
