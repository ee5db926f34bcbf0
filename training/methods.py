"""The methods of training, and their settings, by name."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

from paleogym.agents.registry import agents_of, resolved
from paleogym.core.game import Game
from paleogym.training.learner import CheckedSettings, Method
from paleogym.training.mixing import needs_mixing
from paleogym.training.mmd import trainer as mmd
from paleogym.training.ppo import trainer as ppo
from paleogym.training.td import trainer as td
from paleogym.util import checks

# In order of preference.
METHODS = {
    "td": Method(td.Settings, td.Trainer),
    "mmd": Method(mmd.Settings, mmd.Trainer),
    "ppo": Method(ppo.Settings, ppo.Trainer),
}


def methods_for(game: Game) -> dict[str, Method]:
    """The methods that the game registers, and then the shared ones."""
    own_methods = resolved(agents_of(game).methods)
    own = {} if own_methods is None else dict(own_methods(game))
    return own | {name: method for name, method in METHODS.items() if name not in own}


def methods_that_learn(game: Game) -> dict[str, Method]:
    return {name: method for name, method in methods_for(game).items() if method.learner.why_not(game) is None}


def default_method(game: Game) -> str:
    """The first that can learn the game, and can play it as it must be played."""
    methods = methods_that_learn(game)
    return next(name for name, method in methods.items() if method.learner.can_mix or not needs_mixing(game))


def advice(game: Game, suits: Callable[[Method], bool]) -> str:
    """The end of a refusal, which names the methods that would do."""
    names = [name for name, method in methods_that_learn(game).items() if suits(method)]
    return f": use --method {' or '.join(names)}" if names else ""


def method_name(game: Game, name: str, pool: bool = False) -> str:
    """The name of a method that can learn the game."""
    methods = methods_for(game)
    name = checks.choice(name, "method", methods)
    if reason := methods[name].learner.why_not(game):
        raise ValueError(f"{name} cannot learn {game.name}: {reason}")
    if pool and not methods[name].learner.has_pool:
        raise ValueError(f"{name} has no pool of opponents{advice(game, lambda other: other.learner.has_pool)}")
    return name


def setting_names(kind: type[CheckedSettings]) -> list[str]:
    return [entry.name for entry in fields(kind)]


def settings_for(game: Game, method: str, *layers: Mapping[str, Any]) -> CheckedSettings:
    """A method's default settings, overridden by each layer of values in turn."""
    kind = methods_for(game)[method_name(game, method)].settings
    values = {_setting_name(game, method, typed): value for layer in layers for typed, value in layer.items()}
    return kind(**values)


def _setting_name(game: Game, method: str, typed: str) -> str:
    names, name = setting_names(methods_for(game)[method].settings), checks.plain(typed)
    if name not in names and (others := advice(game, lambda other: name in setting_names(other.settings))):
        raise ValueError(f"this run's method is {method}, which has no setting {checks.show(name)}{others}")
    return checks.choice(typed, f"{method} setting", names)
