"""The agent of any checkpoint, and the champions that games register."""

from collections.abc import Callable, Mapping
from pathlib import Path

from paleogym.agents.networks.afterstates import NETWORK, AfterstateAgent, evaluator_for
from paleogym.agents.networks.checkpoints import Checkpoint, note_another_table, read_checkpoint
from paleogym.agents.networks.mlp import NetworkAgent
from paleogym.agents.registry import agents_of
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.util import checks


def _afterstate_player(name: str, game: Game, seed: int | None, checkpoint: Checkpoint) -> BatchAgent:
    return AfterstateAgent(name, game, seed, evaluator_for(checkpoint, game))


# By the kind of network. A game may register further kinds.
_PLAYERS: dict[str, Callable[[str, Game, int | None, Checkpoint], BatchAgent]] = {
    "mlp": NetworkAgent,
    NETWORK: _afterstate_player,
}


def _player_of(name: str, game: Game, seed: int | None, checkpoint: Checkpoint) -> BatchAgent:
    players = {**_PLAYERS, **agents_of(game).networks}
    kind = checks.choice(checkpoint.header.get("network"), f"kind of network in {checkpoint.path}", players)
    return players[kind](name, game, seed, checkpoint)


def load_checkpoint(name: str, game: Game, seed: int | None, path: Path) -> BatchAgent:
    checkpoint = read_checkpoint(path, game)
    player = _player_of(name, game, seed, checkpoint)
    if checkpoint.header["network"] in _PLAYERS:  # a game's own kind knows which tables it suits
        note_another_table(checkpoint, game)
    return player


def weights_of(game: Game, name: str = "champion") -> Path:
    """The checkpoint that the game registered under this name."""
    found = agents_of(game).named.get(name)
    if found is None or callable(found):
        raise ValueError(f"no {name} ships for {game.name}: train one with `paleogym train`")
    if not isinstance(found, Mapping):
        return Path(found)
    if game.num_players not in found:
        raise ValueError(f"no {name} ships for {game.name} with {game.num_players} players")
    return Path(found[game.num_players])


def load_champion(game: Game, seed: int | None, name: str = "champion") -> BatchAgent:
    return _player_of(name, game, seed, read_checkpoint(weights_of(game, name), game))


def load_level(temperature: float, name: str, game: Game, seed: int | None, style: str | None) -> BatchAgent:
    """The champion, choosing in proportion to exp(utility / temperature)."""
    if style is not None:
        raise ValueError(f"{name} takes nothing after a colon, so no {checks.show(style)}")
    checkpoint = read_checkpoint(weights_of(game), game)
    return AfterstateAgent(name, game, seed, evaluator_for(checkpoint, game, temperature))
