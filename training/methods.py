"""The methods of training, by name."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, NamedTuple

from paleogym.core.game import Game
from paleogym.training.learner import CheckedSettings, Learner
from paleogym.training.ppo import trainer as ppo
from paleogym.training.talk import trainer as talk
from paleogym.training.td import trainer as td
from paleogym.util import checks


class Method(NamedTuple):
    settings: type[CheckedSettings]
    learner: type[Learner]


# A game's default is the first that can learn it.
METHODS = {
    "talk": Method(talk.Settings, talk.Trainer),
    "td": Method(td.Settings, td.Trainer),
    "ppo": Method(ppo.Settings, ppo.Trainer),
}


def method_of(settings: CheckedSettings) -> str:
    for name, method in METHODS.items():
        if isinstance(settings, method.settings):
            return name
    raise ValueError(f"settings must be the Settings of a method ({', '.join(METHODS)}), not {checks.show(settings)}")


def settings_for(game: Game, method: str | None, values: Mapping[str, Any]) -> CheckedSettings:
    """The settings of a method, or of the game's default method, with these values in place of the defaults."""
    if method is None:
        method = next(name for name, known in METHODS.items() if known.learner.why_not(game) is None)
    method = checks.choice(method, "method", METHODS)
    kind = METHODS[method].settings
    known = [entry.name for entry in fields(kind)]
    return kind(**{checks.choice(name, f"{method} setting", known): value for name, value in values.items()})
