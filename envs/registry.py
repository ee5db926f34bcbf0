"""The known games, and their ids in Gymnasium and PettingZoo. It imports no game until one is loaded."""

import re
from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

from paleogym.util import checks

if TYPE_CHECKING:
    from paleogym.core.contract import Rules
    from paleogym.core.game import Game

HOW_TO_REGISTER = "first add your own with paleogym.register"

_games: dict[str, "type[Rules] | str"] = {}


def env_id(name: str, version: int) -> str:
    return f"paleogym/{name.title().replace('_', '')}-v{version}"


def _add(name: str, version: int, rules: "type[Rules] | str") -> None:
    _games[name] = rules
    identifier, kwargs = env_id(name, version), {"game": name}
    # Gymnasium's wrappers would hide action_masks(); the environment makes their checks itself.
    gymnasium.register(
        identifier,
        entry_point="paleogym.agents.environments:OneSeatEnv",
        vector_entry_point="paleogym.agents.environments:OneSeatVectorEnv",
        order_enforce=False,
        disable_env_checker=True,
        kwargs=kwargs,
    )
    pettingzoo.register("aec", identifier, "paleogym.adapters.aec:env", kwargs=kwargs)
    pettingzoo.register("parallel", identifier, "paleogym.adapters.parallel:parallel_env", kwargs=kwargs)


def register(rules: "type[Rules]") -> None:
    """Add a game, given its subclass of `paleogym.authoring.Rules`."""
    from paleogym.core.contract import Rules

    if not (isinstance(rules, type) and issubclass(rules, Rules)):
        raise TypeError(f"register takes a subclass of paleogym.authoring.Rules, not {checks.show(rules)}")
    for attribute in ("name", "player_counts", "kernels"):
        if not getattr(rules, attribute, None):
            raise TypeError(f"{rules.__name__} must define {attribute}")
    if not re.fullmatch("[a-z][a-z0-9_]*", rules.name):
        raise ValueError(f"a game's name has small letters, digits and underscores, unlike {rules.name!r}")
    if rules.name not in _games:
        _add(rules.name, rules.version, rules)
    elif rules_of(rules.name) is not rules:
        raise ValueError(f"another game is already registered as {rules.name!r}")


def games() -> tuple[str, ...]:
    """The names that `load` knows."""
    return tuple(_games)


def rules_of(name: str) -> "type[Rules]":
    typed = re.sub(r"[\s-]+", "_", name.strip()) if isinstance(name, str) else name
    try:
        rules = _games[checks.choice(typed, "game", _games)]
    except ValueError as error:
        raise ValueError(f"{error}, or {HOW_TO_REGISTER}") from None
    if not isinstance(rules, str):
        return rules
    module, _, attribute = rules.partition(":")
    return getattr(import_module(module), attribute)


def load(name: str, players: int | None = None, *, reward: str = "win", **options: Any) -> "Game":
    """A game by name, for four players unless told otherwise. Further keywords are the game's options."""
    from paleogym.core.game import Game

    return Game(rules_of(name), players, reward, options)


_add("stone_age", 0, "paleogym.stone_age:StoneAge")
_add("rise_of_tribes", 0, "paleogym.rise_of_tribes:RiseOfTribes")
_add("cro_magnon", 0, "paleogym.cro_magnon:CroMagnon")
