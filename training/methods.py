"""The methods of training, and which of them a game gets. A new general method is one more entry in `METHODS`."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from paleogym.agents.networks.checkpoints import CUSTOM
from paleogym.agents.registry import agents_of, resolved
from paleogym.agents.value.player import NETWORK
from paleogym.core.game import Game
from paleogym.core.mixing import needs_mixing
from paleogym.training.learner import CheckedSettings, Learner, Method, Run
from paleogym.training.policy_gradient import trainer as policy_gradient
from paleogym.training.policy_gradient.settings import MMD, PPO
from paleogym.training.td import trainer as td
from paleogym.training.td_features import trainer as td_features
from paleogym.util import checks

# In order of preference. Those that a game registers come before these.
METHODS = {
    "td": Method(td.Trainer, td.Settings()),
    "mmd": Method(policy_gradient.Trainer, MMD),
    "ppo": Method(policy_gradient.Trainer, PPO),
}
TD_ON_FEATURES = Method(td_features.Trainer, td_features.Settings())
TD_WITHOUT_FEATURES = f"td --network {NETWORK}"


def methods_for(game: Game) -> dict[str, Method]:
    """By the words that follow `--method`: the methods that the game registers, and then the shared ones.

    Hand-made features learn so much sooner that plain `td` uses them where a game has them.
    """
    shared = METHODS
    if agents_of(game).features is not None:
        shared = METHODS | {"td": TD_ON_FEATURES, TD_WITHOUT_FEATURES: METHODS["td"]}
    own = _own_methods(game)
    return own | {name: method for name, method in shared.items() if name not in own}


def full_name(game: Game, name: str, kind: str | None) -> str:
    """The key in `methods_for` of a method, for this kind of network or for its own."""
    methods = methods_for(game)
    if methods.get(name) is TD_ON_FEATURES and kind in METHODS["td"].learner.networks:
        return TD_WITHOUT_FEATURES
    return name


def learner_of(run: Run) -> type[Learner]:
    return methods_for(run.game)[full_name(run.game, run.method, run.kind)].learner


def _own_methods(game: Game) -> dict[str, Method]:
    if (registered := resolved(agents_of(game).methods)) is None:
        return {}
    own = registered(game)
    if not (isinstance(own, Mapping) and all(isinstance(method, Method) for method in own.values())):
        raise TypeError(f"the methods of {game.name} must be a dictionary of Method by name, not {checks.show(own)}")
    return dict(own)


def methods_that_learn(game: Game) -> dict[str, Method]:
    return {name: method for name, method in methods_for(game).items() if method.learner.why_not(game) is None}


def default_method(game: Game, kind: str | None = None) -> str:
    """The first that can learn the game, and can play it as it must be played. `kind` is that of a given network."""
    for name, method in methods_that_learn(game).items():
        if name == "td" and kind == CUSTOM:  # it would run the module on every afterstate, which is far slower
            continue
        if method.learner.can_mix or not needs_mixing(game):
            return name
    raise ValueError(f"no method can learn {game.name}: {METHODS['mmd'].learner.why_not(game)}")


def advice(game: Game, suits: Callable[[Method], bool]) -> str:
    """The end of a refusal, which names the methods that would do."""
    names = [name for name, method in methods_that_learn(game).items() if suits(method)]
    return f": use --method {' or '.join(sorted(names))}" if names else ""


def checked_method(game: Game, name: str) -> str:
    """The name of a method that can learn the game."""
    methods = methods_for(game)
    name = checks.choice(name, "method", [name for name in methods if name != TD_WITHOUT_FEATURES])
    if reason := methods[name].learner.why_not(game):
        raise ValueError(f"{name} cannot learn {game.name}: {reason}")
    return name


def settings_for(game: Game, method: str, values: Mapping[str, Any]) -> CheckedSettings:
    """The defaults of the method with this `full_name`, with these values in their place."""
    defaults = methods_for(game)[method].defaults
    for name in values:
        if name not in vars(defaults):
            hint = checks.suggestion(name, vars(defaults))
            others = advice(game, lambda other: name in vars(other.defaults))  # noqa: B023 (called at once)
            known = others or f". It has {', '.join(sorted(vars(defaults)))}"
            raise ValueError(f"this run's method is {method}, which has no setting {checks.show(name)}{hint}{known}")
    return replace(defaults, **values)
