"""Players for every game: `load` turns a name, a path or a user's object into one."""

import os
from pathlib import Path
from typing import Any

from paleogym.agents.compiled import RandomAgent
from paleogym.agents.heuristics import HeuristicAgent
from paleogym.agents.prompted import PromptedAgent
from paleogym.agents.scripted import Copies, FromFile, ScriptedAgent
from paleogym.core.agent import BatchAgent, Policy
from paleogym.core.game import Game
from paleogym.util import checks

__all__ = ["Policy", "PromptedAgent", "load"]

_LEVELS = ("easy", "medium", "hard")
_BUILT_IN = ("random", "heuristic", "mcts", "champion", *_LEVELS)


def load(agent: Any, game: Game, seed: int | None = None) -> BatchAgent:
    """An agent with `act`, `act_batch` and `policy`.

    `agent` is `random`, `heuristic[:style]`, `mcts[:simulations[:checkpoint]]`, `champion[:simulations]`, `easy`,
    `medium`, `hard`, the path of a checkpoint, an SB3 `.zip` or `file.py:Class` (these two run code from the file),
    or a class or an object with `act(state)`. An agent that this function made is returned as it is.
    """
    if not isinstance(game, Game):
        raise TypeError(f"game must come from paleogym.load, not be {checks.show(game)}")
    if isinstance(agent, BatchAgent):
        game.internal.check_same(agent.game, f"the agent {agent.name}")
        return agent
    if isinstance(agent, os.PathLike):
        return _load_file(os.fspath(agent), game, seed)
    if isinstance(agent, str):
        return _load_named(agent, game, seed)
    if isinstance(agent, type):
        return ScriptedAgent(agent.__name__, game, seed, agent)
    name = getattr(agent, "name", None)
    return ScriptedAgent(name if isinstance(name, str) else type(agent).__name__, game, seed, Copies(agent))


def _load_named(name: str, game: Game, seed: int | None) -> BatchAgent:
    kind, colon, detail = (part.strip() for part in checks.plain(name).partition(":"))
    if kind == "random" and not colon:
        return RandomAgent(game, seed)
    if kind == "heuristic" and game.name == "cro_magnon":
        from paleogym.agents.cro_magnon.scripted import load_scripted

        return load_scripted(game, seed, detail if colon else None)
    if kind == "heuristic":
        return HeuristicAgent(game, seed, detail if colon else None)
    # Programs written before these names existed may have a run's folder that is called so.
    if kind in ("champion", *_LEVELS) and not colon and not _is_checkpoint(name):
        from paleogym.agents.champions import load_champion, load_level

        return load_champion(game, seed) if kind == "champion" else load_level(kind, game, seed)
    if kind == "mcts" or (kind == "champion" and colon):
        from paleogym.agents.search.mcts import load_search

        return load_search(name, game, seed)
    return _load_file(name, game, seed)


def _is_checkpoint(name: str) -> bool:
    from paleogym.agents.networks.checkpoints import FILE_NAME

    return os.path.isfile(os.path.join(name, FILE_NAME))


def _load_file(name: str, game: Game, seed: int | None) -> BatchAgent:
    file, _, class_name = name.strip().rpartition(":")
    if file.lower().endswith(".py"):
        return ScriptedAgent(name, game, seed, FromFile(Path(file).expanduser(), class_name))
    if name.strip() and os.path.exists(path := os.path.expanduser(name)):
        if path.lower().endswith(".py"):
            raise ValueError(f"name the class in the agent file too, as in {name}:MyBot")
        if path.lower().endswith(".zip") and not os.path.isdir(path):
            from paleogym.agents.networks.sb3 import SB3Agent

            return SB3Agent(name, game, seed, Path(path))
        from paleogym.agents.champions import load_checkpoint

        return load_checkpoint(name, game, seed, Path(path))
    raise ValueError(
        f"unknown agent {checks.show(name)}{checks.suggestion(name.lower().partition(':')[0], _BUILT_IN)}: "
        f"give {', '.join(_BUILT_IN)}, the path of a checkpoint or of an SB3 .zip, or file.py:Class"
    )


def __dir__() -> list[str]:
    return __all__
