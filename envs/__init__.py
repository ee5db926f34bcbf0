"""Reinforcement-learning environments for prehistoric tabletop games."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from paleogym.registry import games, load, register
from paleogym.util.errors import IllegalAction, RecordError

if TYPE_CHECKING:
    from paleogym import agents as agents
    from paleogym import authoring as authoring
    from paleogym import benchmarks as benchmarks
    from paleogym import pictures as pictures
    from paleogym import testing as testing
    from paleogym import training as training
    from paleogym.adapters.aec import env
    from paleogym.adapters.jax_entry import jax_env
    from paleogym.adapters.openspiel_entry import openspiel_game
    from paleogym.adapters.parallel import parallel_env
    from paleogym.agents.text_env import text_env
    from paleogym.core.agent import Agent
    from paleogym.core.batch import Afterstates, Batch, Step
    from paleogym.core.game import Game
    from paleogym.core.records import Record
    from paleogym.core.rollout import Experience, Rollout
    from paleogym.core.state import State
    from paleogym.jit.kernels import kernel
    from paleogym.record_files import read_arrays, read_records, write_records

__version__ = "0.3.0"

__all__ = [
    "Afterstates",
    "Agent",
    "Batch",
    "Experience",
    "Game",
    "IllegalAction",
    "Record",
    "RecordError",
    "Rollout",
    "State",
    "Step",
    "env",
    "games",
    "jax_env",
    "kernel",
    "load",
    "openspiel_game",
    "parallel_env",
    "read_arrays",
    "read_records",
    "register",
    "text_env",
    "write_records",
]

# Imported on first use, because they bring in Numba or more.
_SUBPACKAGES = ("agents", "authoring", "benchmarks", "pictures", "testing", "training")
_HOMES = {
    "Afterstates": "core.batch",
    "Agent": "core.agent",
    "Batch": "core.batch",
    "Experience": "core.rollout",
    "Game": "core.game",
    "Record": "core.records",
    "Rollout": "core.rollout",
    "State": "core.state",
    "Step": "core.batch",
    "env": "adapters.aec",
    "jax_env": "adapters.jax_entry",
    "kernel": "jit.kernels",
    "openspiel_game": "adapters.openspiel_entry",
    "parallel_env": "adapters.parallel",
    "read_arrays": "record_files",
    "read_records": "record_files",
    "text_env": "agents.text_env",
    "write_records": "record_files",
}


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"paleogym.{name}")
    if name in _HOMES:
        return getattr(import_module(f"paleogym.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'paleogym' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_SUBPACKAGES])
