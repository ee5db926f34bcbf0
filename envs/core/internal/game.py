"""A game's rules, configured for one player count and set of options, as the kernels need them."""

import dataclasses
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np

from paleogym.core import contract, engine
from paleogym.core.contract import Rules
from paleogym.core.declarations import check_declarations
from paleogym.core.encoding import Encoding
from paleogym.jit.kernels import bind
from paleogym.jit.structs import Named, extended, flag
from paleogym.util import checks

WAIT = "wait"

_encoding: Callable[[Any], Encoding] = cache(Encoding)


class GameInternal:
    def __init__(self, rules: type[Rules], players: int | None, reward: str, options: Mapping[str, Any]) -> None:
        check_declarations(rules)
        self.chosen = frozenset(options)  # the options that were not left to their defaults
        checked = _checked_options(rules, options)
        self.rules = rules(_checked_players(rules, players, checked), checked)
        self.rules.reward = checks.choice(reward, "reward", dict.fromkeys([*rules.rewards, "lead"]))
        for declaration in ("position", "observation", "action_names"):
            if not hasattr(self.rules, declaration):
                raise ValueError(f"{rules.__name__} must define {declaration}")

        actions = tuple(self.rules.action_names)
        self.action_names = actions if WAIT in actions else (*actions, WAIT)
        self.action_ids = {checks.plain(name): action for action, name in enumerate(self.action_names)}
        if len(self.action_ids) != len(self.action_names):
            raise ValueError(f"two actions of {rules.name} have the same name")
        self.wait = self.action_ids[WAIT]
        self.num_actions = len(self.action_names)
        self.num_players = self.rules.players

        self.encoding = _encoding(self.rules.observation)
        self.encoded_range = self.rules.encoded_range or (self.encoding.low, self.encoding.high)
        self.slot_dtype = engine.slot_dtype(self.rules.position, self.num_actions)
        marked = np.ones(self.slot_dtype.itemsize, np.uint8)
        marked[: self.slot_dtype.fields["position"][1]] = 0  # type: ignore[index]
        for field in rules.history_fields:
            marked.view(self.slot_dtype)["position"][field] = 0
        self.key_bytes = marked.nonzero()[0]  # of a slot: those that tell positions apart
        # The added field's name makes the config's type this game's alone, so that it selects the kernels.
        self.configs = np.zeros(1, extended(self.rules.config, **{f"is_{rules.name}_v{rules.version}": flag()}))
        config = self.rules.tables = Named(self.configs[0])
        config.players = self.num_players
        config.rewards_score = self.rules.reward != "win"
        config.rewards_lead = self.rules.reward not in rules.rewards
        self.rules.configure(config)
        contract.connect(self.configs[0], rules.kernels)
        self._machine_code: dict[Any, Callable[..., Any]] = {}

    def machine_code(self, function: Any, *examples: Any) -> Callable[..., Any]:
        """A kernel that checks no types. Every call of it for this game must have exactly those of the examples."""
        if function not in self._machine_code:
            self._machine_code[function] = bind(function, (), *examples).func
        return self._machine_code[function]

    def header(self) -> dict[str, Any]:
        """What every stored format says about its game."""
        return {
            "game": self.rules.name,
            "version": self.rules.version,
            "num_players": self.num_players,
            "options": self.rules.stored_options(),
        }

    def check_header(self, header: Mapping[str, Any], what: str) -> None:
        """Refuse a stored thing or a state that belongs to another game, naming the difference."""
        ours = self.header()
        theirs = {key: header.get(key) for key in ours}
        for key in ("game", "version", "num_players"):
            if theirs[key] != ours[key] or type(theirs[key]) is not type(ours[key]):
                raise ValueError(f"{what} has {key}={checks.show(theirs[key])}, but this game has {key}={ours[key]!r}")
        if not isinstance(theirs["options"], Mapping):
            raise ValueError(f"{what} has options={checks.show(theirs['options'])}, which is not a dictionary")
        if theirs["options"] != ours["options"]:
            # An option that a later release added is absent, and has its default.
            rules = type(self.rules)
            options = stored_options(rules, theirs["options"])
            stored = GameInternal(rules, self.num_players, self.rules.reward, options).rules.stored_options()
            if stored != ours["options"]:
                there, here = checks.first_difference(stored, ours["options"])
                raise ValueError(f"{what} has {there}, but this game has {here}")

    def check_same(self, game: Any, what: str) -> None:
        """Refuse something that belongs to another `Game`. The reward may differ."""
        if game.internal is not self and game.internal.header() != self.header():
            self.check_header(game.internal.header(), what)

    def seat(self, seat: Any) -> int:
        return checks.integer(seat, "seat", 0, self.num_players - 1)

    def __reduce__(self) -> tuple[Any, ...]:
        return GameInternal, (type(self.rules), self.num_players, self.rules.reward, self.rules.stored_options())

    def __deepcopy__(self, memo: Any) -> "GameInternal":
        return self


def stored_options(rules: type[Rules], options: Mapping[str, Any]) -> Mapping[str, Any]:
    """The options of a position, record or checkpoint. What one file says must not make us read another."""
    for key in rules.file_options:
        if key in options and not isinstance(options[key], Mapping):
            raise ValueError(f"the stored option {key} must be a dictionary, not {checks.show(options[key])}")
    return options


def _checked_options(rules: type[Rules], options: Mapping[str, Any]) -> Any:
    names = [field.name for field in dataclasses.fields(rules.Options)]
    for key in options:
        if key not in names:
            raise ValueError(
                f"{rules.name} v{rules.version} has no option {checks.show(key)}{checks.suggestion(key, names)}; "
                f"its options are {', '.join([*names, 'reward'])}"
            )
    return rules.Options(**options)


def _checked_players(rules: type[Rules], players: int | None, options: Any) -> int:
    counts = rules.seat_counts(options)
    if players is None:
        return 4 if 4 in counts else counts[0]
    if not checks.is_integer(players) or players not in counts:
        known = ", ".join(map(str, counts))
        raise ValueError(
            f"players must be one of {known} for {rules.name}, not {checks.show(players)}{rules.other_counts}"
        )
    return int(players)
