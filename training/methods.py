"""The methods of training, and their settings, by name."""

from collections.abc import Mapping
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from typing import Any

from paleogym.core.game import Game
from paleogym.training.learner import CheckedSettings, Method
from paleogym.training.mmd import trainer as mmd
from paleogym.training.ppo import trainer as ppo
from paleogym.training.runs.plans import Plan
from paleogym.training.td import trainer as td
from paleogym.util import checks

# In order of preference.
METHODS = {
    "td": Method(td.Settings, td.Trainer),
    "mmd": Method(mmd.Settings, mmd.Trainer),
    "ppo": Method(ppo.Settings, ppo.Trainer),
}


def methods_for(game: Game) -> dict[str, Method]:
    """The game's own methods, from `methods(game)` in the folder here that has its name, and then the shared ones."""
    if not (Path(__file__).parent / game.name / "methods.py").is_file():
        return METHODS
    own = import_module(f"paleogym.training.{game.name}.methods").methods(game)
    return own | {name: method for name, method in METHODS.items() if name not in own}


def default_method(game: Game, plan: Plan, network: str | None, start: str | None) -> str:
    """The first method that can learn the game by this plan, with these kinds of network and of first weights."""
    settings = [*plan.defaults, *plan.settings]
    able = {name: method for name, method in methods_for(game).items() if method.learner.why_not(game) is None}
    if settings or network or plan.ray:  # what mmd shares with an older method keeps meaning that one
        able = dict(sorted(able.items(), key=lambda item: item[0] == "mmd"))
    for name, (kind, learner) in able.items():
        if (
            all(checks.plain(setting) in _setting_names(kind) for setting in settings)
            and network in (None, *learner.networks)
            and start in (None, *(learner.networks or [learner.network]))
            and (learner.has_pool or not plan.opponents)
        ):
            return name
    return next(iter(able))  # which then names what it cannot take


def method_name(game: Game, name: str, pool: bool = False) -> str:
    """The name of a method that can learn the game."""
    methods = methods_for(game)
    name = checks.choice(name, "method", methods)
    if reason := methods[name].learner.why_not(game):
        raise ValueError(f"{name} cannot learn {game.name}: {reason}")
    if pool and not methods[name].learner.has_pool:
        raise ValueError(f"{name} has no pool of opponents: use the method ppo")
    return name


def _setting_names(kind: type[CheckedSettings]) -> dict[str, str]:
    return {name: entry.name for entry in fields(kind) for name in (entry.name, entry.metadata["alias"]) if name}


def settings_for(game: Game, method: str, *layers: Mapping[str, Any]) -> CheckedSettings:
    """A method's default settings, overridden by each layer of values in turn. A setting may go by its alias."""
    kind = methods_for(game)[method_name(game, method)].settings
    names, values = _setting_names(kind), {}
    for layer in layers:
        given: dict[str, str] = {}
        for typed, value in layer.items():
            name = names[checks.choice(typed, f"{method} setting", names)]
            if given.setdefault(name, typed) != typed:
                raise ValueError(f"{given[name]} and {typed} are the same setting: give one of them")
            values[name] = value
    return kind(**values)
