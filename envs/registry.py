"""The known games, and their ids in Gymnasium and PettingZoo. It imports no game until one is loaded."""

import re
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

from paleogym.util import checks

if TYPE_CHECKING:
    from paleogym.core.contract import Rules
    from paleogym.core.game import Game

HOW_TO_REGISTER = "first add your own with paleogym.register"

# By name and version.
_games: dict[str, dict[int, "type[Rules] | str"]] = {}


def env_id(name: str, version: int) -> str:
    return f"paleogym/{name.title().replace('_', '')}-v{version}"


class _OutsideName(str):
    """The name of an outside game in its ids' arguments. It registers the game in any process that it is sent to."""

    rules: "type[Rules]"

    def __reduce__(self) -> tuple[Any, ...]:
        return _outside_name, (self.rules,)


def _outside_name(rules: "type[Rules]") -> str:
    if rules.version not in _games.get(rules.name, ()):
        register(rules)
    name = _OutsideName(rules.name)
    name.rules = rules
    return name


def _add(name: str, version: int, rules: "type[Rules] | str") -> None:
    identifier = env_id(name, version)
    _games.setdefault(name, {})[version] = rules
    kwargs = {"game": name if isinstance(rules, str) else _outside_name(rules), "version": version}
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
    """Add a game to `load`, Gymnasium and PettingZoo, given its subclass of `paleogym.authoring.Rules`.

    Several versions of one game may be registered. The highest is the default.
    """
    from paleogym.core.contract import Rules

    if not (isinstance(rules, type) and issubclass(rules, Rules)):
        raise TypeError(f"register takes a subclass of paleogym.authoring.Rules, not {checks.show(rules)}")
    for attribute in ("name", "player_counts", "kernels"):
        if not getattr(rules, attribute, None):
            raise TypeError(f"{rules.__name__} must define {attribute}")
    if not re.fullmatch("[a-z][a-z0-9_]*", rules.name):
        raise ValueError(f"a game's name has small letters, digits and underscores, unlike {rules.name!r}")
    if rules.version not in _games.get(rules.name, ()):
        _add(rules.name, rules.version, rules)
    elif rules_of(rules.name, rules.version) is not rules:
        raise ValueError(f"another game is already registered as {rules.name!r}")


def games() -> tuple[str, ...]:
    """The names that `load` knows."""
    return tuple(_games)


def versions_of(name: str) -> dict[int, "type[Rules] | str"]:
    typed = re.sub(r"[\s-]+", "_", name.strip()) if isinstance(name, str) else name
    try:
        return _games[checks.choice(typed, "game", _games)]
    except ValueError as error:
        raise ValueError(f"{error}, or {HOW_TO_REGISTER}") from None


def rules_of(name: str, version: int | None = None) -> "type[Rules]":
    known = versions_of(name)
    if version is None:
        version = max(known)
    if not checks.is_integer(version) or version not in known:
        raise ValueError(f"the version of {name} must be {' or '.join(map(str, known))}, not {checks.show(version)}")
    rules = known[version]
    return resolve_name(rules) if isinstance(rules, str) else rules


def load(
    name: str, players: int | None = None, *, reward: str = "win", version: int | None = None, **options: Any
) -> "Game":
    """Load a game.

    Args:
        name: One of `games()`, in any letter case.
        players: The number of seats, by default four.
        reward: What each seat is paid. With `"win"`, the winners share +1 at the end and the others share -1; all get
            0 if all tie or the game is truncated. With `"score"`, a seat gets the change in its publicly known score
            at each step and its secret points at the end, so its rewards add up to its score. With `"lead"`, it gets
            that change less the mean of the others' changes. A game's page may list further rewards.
        version: The version of the rules, by default the latest. A version's rules, action ids and observations
            never change.
        **options: The game's options, which its page lists.
    """
    from paleogym.core.game import Game

    return Game(rules_of(name, version), players, reward, options)


_add("stone_age", 0, "paleogym.stone_age:StoneAge")
_add("rise_of_tribes", 0, "paleogym.rise_of_tribes:RiseOfTribes")
_add("cro_magnon", 0, "paleogym.cro_magnon:CroMagnon")
_add("cro_magnon", 1, "paleogym.cro_magnon.v1.game:CroMagnonV1")
