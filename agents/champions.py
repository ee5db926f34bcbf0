"""The agent of any checkpoint, and the champions that games register."""

from collections.abc import Callable, Mapping
from pathlib import Path

from paleogym.agents.networks.afterstates import NETWORK, AfterstateAgent, evaluator_for
from paleogym.agents.networks.checkpoints import (
    ONNX_FILE_NAME,
    WIN_VALUES,
    Checkpoint,
    note_another_table,
    read_checkpoint,
)
from paleogym.agents.networks.onnx import read_model
from paleogym.agents.networks.policies import PolicyAgent, PolicyFunction
from paleogym.agents.old_networks.entity import EntityPolicy
from paleogym.agents.old_networks.mlp import NetworkAgent
from paleogym.agents.registry import agents_of, registered_as
from paleogym.agents.sparse import player as sparse
from paleogym.agents.value import player as value
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.util import checks


def _afterstate_player(name: str, game: Game, seed: int | None, checkpoint: Checkpoint) -> BatchAgent:
    return AfterstateAgent(name, game, seed, evaluator_for(checkpoint, game))


def _entity_player(name: str, game: Game, seed: int | None, checkpoint: Checkpoint) -> BatchAgent:
    return PolicyAgent(name, game, seed, PolicyFunction(EntityPolicy(checkpoint, game)))


def _custom_player(name: str, game: Game, seed: int | None, checkpoint: Checkpoint) -> BatchAgent:
    """A user's network plays from the graph that its run exported, so none of the user's code is run."""
    if not (graph := checkpoint.path.with_name(ONNX_FILE_NAME)).is_file():
        raise ValueError(
            f"{checkpoint.path} holds a user's network, and there is no {ONNX_FILE_NAME} beside it. Give the weights "
            "to the module with paleogym.training.load_network, and that to paleogym.agents.from_policy"
        )
    if (players := checkpoint.header["num_players"]) != game.num_players:
        raise ValueError(f"the network in {checkpoint.path} gives values for {players} players, not {game.num_players}")
    model, training = read_model(graph, game), checkpoint.header["training"]
    model.gives_values = training.get("method") != "mmd" or WIN_VALUES in training
    return PolicyAgent(name, game, seed, PolicyFunction(model), checkpoint.mixes)


# By the kind of network. A game may register further kinds.
_PLAYERS: dict[str, Callable[[str, Game, int | None, Checkpoint], BatchAgent]] = {
    "mlp": NetworkAgent,
    "entity": _entity_player,
    "custom": _custom_player,
    NETWORK: _afterstate_player,
    sparse.NETWORK: sparse.load_player,
    value.NETWORK: value.load_player,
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


def _registered_weights(game: Game, name: str) -> Path | None:
    found = registered_as(game, name)
    if isinstance(found, Mapping):
        found = found.get(game.num_players)
    return None if found is None or callable(found) else Path(found)


def weights_of(game: Game, name: str = "champion") -> Path:
    """The checkpoint that the game registered under this name."""
    if (path := _registered_weights(game, name)) is not None:
        return path
    if isinstance(registered_as(game, name), Mapping):
        raise ValueError(f"no {name} ships for {game.name} with {game.num_players} players")
    raise ValueError(f"no {name} ships for {game.name}: train one with `paleogym train`")


def weights_of_champions(game: Game) -> list[Path]:
    """Those of `champion`, and then of each `champion-vN` that has any for this table, with the latest first."""
    versions = sorted((name for name in agents_of(game).named if name.startswith("champion-v")), reverse=True)
    return [weights_of(game), *filter(None, (_registered_weights(game, name) for name in versions))]


def load_champion(game: Game, seed: int | None, name: str = "champion") -> BatchAgent:
    return _player_of(name, game, seed, read_checkpoint(weights_of(game, name), game))
