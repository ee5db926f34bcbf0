"""Turns a name, a path or a user's object into an agent."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

from paleogym.agents.compiled import RandomAgent
from paleogym.agents.heuristics import HeuristicAgent
from paleogym.agents.networks.policies import PolicyAgent, PolicyFunction
from paleogym.agents.registry import agents_of
from paleogym.agents.scripted import FromFile, ScriptedAgent, is_python_file, maker_of
from paleogym.core.agent import BatchAgent, Policy
from paleogym.core.batch import Batch
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.jit.structs import Array
from paleogym.util import checks
from paleogym.util.notices import say_once

_NAMES_OF_EVERY_GAME = ("random", "heuristic", "mcts", "champion", "easy", "medium", "hard")


class AgentSpec(ABC):
    """An agent for whichever game it is given to."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._loaded: dict[Game, BatchAgent] = {}

    @abstractmethod
    def for_game(self, game: Game, seed: int | None, origin: Any = None) -> BatchAgent:
        """`origin` is the user's file that holds this object, if one does."""

    def _agent(self, game: Game) -> BatchAgent:
        if game not in self._loaded:
            self._loaded[game] = self.for_game(game, None)
        return self._loaded[game]

    def act(self, state: State) -> int:
        return self._agent(state.game).act(state)

    def act_batch(self, batch: Batch, where: Any = None) -> Array:
        return self._agent(batch.game).act_batch(batch, where)

    def policy(self, state: State) -> Policy | None:
        return self._agent(state.game).policy(state)

    def policy_batch(self, batch: Batch) -> Policy | None:
        return self._agent(batch.game).policy_batch(batch)

    def __repr__(self) -> str:
        return f"<agent {self.name!r}>"


class PolicySpec(AgentSpec):
    """What `from_policy` returns."""

    def __init__(self, function: PolicyFunction, name: str, sample: bool, simulations: int) -> None:
        super().__init__(name)
        self.function = function
        self.sample = sample
        self.simulations = simulations

    def for_game(self, game: Game, seed: int | None, origin: Any = None) -> BatchAgent:
        function = self.function if origin is None else PolicyFunction(self.function.policy, origin)
        name = _users_name(self.name, game)
        agent = PolicyAgent(name, game, seed, function, self.sample)
        return _searching(name, game, seed, self.simulations, lambda: agent) if self.simulations else agent


def from_policy(
    policy: Callable[..., Any], name: str | None = None, sample: bool = False, simulations: int = 0
) -> PolicySpec:
    """Make an agent of any network. It is accepted wherever an agent is, and is called on many games at once.

    Args:
        policy: `policy(observations, masks)` takes `float32` (N, encoded_size) and `bool` (N, num_actions). It returns
            logits of the masks' shape, or `(logits, values)` with values (N, players), the seat to move first and then
            clockwise. A torch module gets tensors on its own device, and runs in eval mode without gradients, with the
            weights that it has at each call. Any other callable gets NumPy arrays. Only one call runs at a time.
        name: Its name in results, by default that of its function or class.
        sample: Draw actions from the softmax of the logits, instead of playing the highest.
        simulations: Search with this many simulations a move. The logits are the priors, and the values must be
            expected returns under `reward="win"`, from -1 to 1.

    Returns:
        An agent with `act`, `act_batch`, `policy` and `policy_batch`. To seed it, pass it to `load`.
    """
    if isinstance(policy, type) or not callable(policy):
        raise TypeError(f"policy must be a function or a torch module's instance, not {checks.show(policy)}")
    if name is None:
        name = getattr(policy, "__name__", type(policy).__name__)
    if not isinstance(name, str) or not name.strip():
        raise ValueError(f"name must be text, not {checks.show(name)}")
    simulations = checks.integer(simulations, "simulations", 0, 1_000_000)
    if checks.boolean(sample, "sample") and simulations:
        raise ValueError("a search plays its best action, so sample=True cannot go with simulations")
    return PolicySpec(PolicyFunction(policy), name, bool(sample), simulations)


def load(agent: Any, game: Game, seed: int | None = None) -> BatchAgent:
    """Load an agent for a game.

    Args:
        agent: A name such as `"random"`, `"heuristic:farmer"`, `"mcts:200"` or `"champion"`; the path of a run, a
            checkpoint, an `.onnx` model or an SB3 `.zip`; `"file.py:NAME"`; the result of `from_policy`; or a class or
            an object with `act(state)`. A `.zip` and a `.py` file run code when they are loaded. An agent that this
            function made is returned as it is. A built-in name always means the built-in agent, so a folder with such
            a name is `"./name"`.
        game: The game that it will play.
        seed: The seed of its random choices.
    """
    if not isinstance(game, Game):
        raise TypeError(f"game must come from paleogym.load, not be {checks.show(game)}")
    if isinstance(agent, BatchAgent):
        game.internal.check_same(agent.game, f"the agent {agent.name}")
        return agent
    if isinstance(agent, AgentSpec):
        return agent.for_game(game, seed)
    if isinstance(agent, str) and is_built_in(agent, game):
        return _load_built_in(agent, game, seed)
    if isinstance(agent, str | os.PathLike):
        return _load_file(os.fspath(agent), game, seed)
    return load_bot(agent, game, seed)


def load_bot(bot: Any, game: Game, seed: int | None) -> ScriptedAgent:
    """From a class or an object, of which only `act`, `reset` and `policy` are called."""
    name = bot.__name__ if isinstance(bot, type) else getattr(bot, "name", None)
    if not isinstance(name, str):
        name = type(bot).__name__
    return ScriptedAgent(_users_name(name, game), game, seed, maker_of(bot))


def is_built_in(name: str, game: Game) -> bool:
    """Whether a name, up to any colon, is that of a built-in agent. No file or folder changes the answer."""
    kind = checks.plain(name).partition(":")[0].strip()
    return kind in _NAMES_OF_EVERY_GAME or kind in agents_of(game).named


def is_our_class(kind: type) -> bool:
    """A user's subclass of a loaded agent is not, and must not be handed the real games."""
    module = sys.modules.get(kind.__module__)
    return kind.__module__.startswith("paleogym.") and getattr(module, kind.__name__, None) is kind


def _users_name(name: str, game: Game) -> str:
    """In results and records, a user's agent must not pass for a built-in one."""
    return f"own {name}" if is_built_in(name, game) else name


def _load_built_in(name: str, game: Game, seed: int | None) -> BatchAgent:
    kind, colon, detail = (part.strip() for part in checks.plain(name).partition(":"))
    style = detail if colon else None
    if _is_run(name):
        say_once(f"{name} is the built-in agent. For the run in the folder of that name, give ./{name}")
    if kind == "random" and colon:
        raise ValueError(f"random takes nothing after a colon, so no {checks.show(style)}")
    if kind == "random":
        return RandomAgent(game, seed)
    if kind == "mcts":
        return _load_mcts(name.strip(), game, seed)
    registered = agents_of(game).named.get(kind)
    if callable(registered):
        return registered(kind, game, seed, style)
    if kind == "heuristic":
        return HeuristicAgent(game, seed, style)
    from paleogym.agents.champions import load_champion
    from paleogym.agents.search.loading import checked_simulations
    from paleogym.agents.stand_ins import load_tried_champion

    if kind == "champion" and colon:
        return load_tried_champion(name.strip(), game, seed, checked_simulations(name.strip(), game, detail))
    if kind == "champion":
        return load_tried_champion(kind, game, seed, None)
    if colon:
        return _searching(name.strip(), game, seed, detail, lambda: load_champion(game, seed, kind))
    return load_champion(game, seed, kind)


def _load_mcts(name: str, game: Game, seed: int | None) -> BatchAgent:
    """From `mcts`, `mcts:SIMULATIONS` or `mcts:SIMULATIONS:NETWORK`."""
    from paleogym.agents.search.loading import default_guide

    _, *parts = (part.strip() for part in name.split(":", 2))
    if parts[1:] == [""]:
        raise ValueError(f"{checks.show(name)} lacks the path of a checkpoint after its second colon")
    if parts[1:] and is_built_in(parts[1], game):
        raise ValueError(
            f"{checks.show(name)} needs a path after its second colon, but has a built-in name. "
            f"A champion searches as champion:{parts[0]}, and a folder is ./{parts[1]}"
        )

    def guide() -> BatchAgent:
        return _load_file(parts[1], game, seed) if parts[1:] else default_guide(game, seed)

    return _searching(name, game, seed, parts[0] if parts else None, guide)


def _searching(name: str, game: Game, seed: int | None, count: Any, guide: Callable[[], BatchAgent]) -> BatchAgent:
    from paleogym.agents.search.loading import checked_simulations, under_search

    simulations = checked_simulations(name, game, count)  # first, since a guide may be slow to load
    return under_search(name, guide(), seed, simulations)


def _is_run(name: str) -> bool:
    from paleogym.agents.networks.checkpoints import FILE_NAME

    return os.path.isfile(os.path.join(name, FILE_NAME))


def _load_file(name: str, game: Game, seed: int | None) -> BatchAgent:
    if is_python_file(name):
        source = FromFile.named(name)
        found = source.member()
        if isinstance(found, AgentSpec):
            return found.for_game(game, seed, source)
        return ScriptedAgent(name, game, seed, source)
    if not (name.strip() and os.path.exists(path := os.path.expanduser(name))):
        known = dict.fromkeys(["random", "heuristic", "mcts", *sorted(agents_of(game).named)])
        raise ValueError(
            f"unknown agent {checks.show(name)}{checks.suggestion(name.lower().partition(':')[0], known)}: give "
            f"{', '.join(known)}, the path of a checkpoint, of an .onnx model or of an SB3 .zip, or file.py:NAME"
        )
    if is_built_in(name, game):  # a Path drops its leading "./"
        name = f"./{name}"
    suffix = "" if os.path.isdir(path) else Path(path).suffix.lower()
    if suffix == ".py":
        raise ValueError(f"name the class in the agent file too, as in {name}:MyBot")
    if suffix == ".zip":
        from paleogym.agents.networks.sb3 import SB3Policy

        return PolicyAgent(name, game, seed, PolicyFunction(SB3Policy(Path(path), game)))
    if suffix == ".onnx":
        from paleogym.agents.networks.onnx import read_model

        model = read_model(Path(path), game)
        return PolicyAgent(name, game, seed, PolicyFunction(model), model.mixes)
    from paleogym.agents.champions import load_checkpoint

    return load_checkpoint(name, game, seed, Path(path))
