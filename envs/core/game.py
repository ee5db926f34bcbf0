"""`Game`: one game with its player count and options, and the source of its states and batches."""

import dataclasses
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, Self

import numpy as np

from paleogym.core import contract, engine
from paleogym.core.batch import Batch
from paleogym.core.contract import Rules
from paleogym.core.declarations import check_declarations
from paleogym.core.encoding import Encoding
from paleogym.core.internal import HasInternal
from paleogym.core.state import State
from paleogym.jit.structs import Array, Named, extended, flag
from paleogym.util import checks

WAIT = "wait"


_encoding: Callable[[Any], Encoding] = cache(Encoding)


class Game(HasInternal):
    """Made by `paleogym.load`. It never changes, so states, batches and threads share it."""

    def __init__(self, rules: type[Rules], players: int | None, reward: str, options: Mapping[str, Any]) -> None:
        check_declarations(rules)
        names = [field.name for field in dataclasses.fields(rules.Options)]
        for key in options:
            if key not in names:
                raise ValueError(
                    f"{rules.name} has no option {checks.show(key)}{checks.suggestion(key, names)}; "
                    f"its options are {', '.join([*names, 'reward'])}"
                )
        chosen = rules.Options(**options)
        counts = rules.seat_counts(chosen)
        if players is None:
            players = 4 if 4 in counts else counts[0]
        if not checks.is_integer(players) or players not in counts:
            known = ", ".join(map(str, counts))
            raise ValueError(
                f"players must be one of {known} for {rules.name}, not {checks.show(players)}{rules.other_counts}"
            )
        self.name = rules.name
        self.version = rules.version
        self.num_players = int(players)
        self.reward = checks.choice(reward, "reward", rules.rewards)
        self._rules = rules(self.num_players, chosen)
        self._rules.reward = self.reward
        for declaration in ("position", "observation", "action_names"):
            if not hasattr(self._rules, declaration):
                raise ValueError(f"{rules.__name__} must define {declaration}")

        actions = tuple(self._rules.action_names)
        self._action_names = actions if WAIT in actions else (*actions, WAIT)
        self._action_ids = {checks.plain(name): action for action, name in enumerate(self._action_names)}
        if len(self._action_ids) != len(self._action_names):
            raise ValueError(f"two actions of {self.name} have the same name")
        self._wait = self._action_ids[WAIT]
        self.num_actions = len(self._action_names)

        self._encoding = _encoding(self._rules.observation)
        self.observation_names = tuple(self._encoding.names)
        self._encoded_range = self._rules.encoded_range or (self._encoding.low, self._encoding.high)
        self.encoded_size = len(self._encoded_range[0])

        self._slot_dtype = engine.slot_dtype(self._rules.position, self.num_actions)
        # The added field's name makes the config's type this game's alone, so that it selects the kernels.
        config_dtype = extended(self._rules.config, **{f"is_{self.name}_v{self.version}": flag()})
        self._configs = np.zeros(1, config_dtype)
        config = self._rules.tables = Named(self._configs[0])
        config.players = self.num_players
        config.rewards_score = self.reward != "win"
        self._rules.configure(config)
        contract.connect(self._configs[0], rules.kernels)

    @classmethod
    def _from_stored(cls, rules: type[Rules], players: int, reward: str, options: Mapping[str, Any]) -> Self:
        """The game of a position, record or checkpoint. What a file says must not make us read another."""
        for key in rules.file_options:
            if key in options and not isinstance(options[key], Mapping):
                raise ValueError(f"the stored option {key} must be a dictionary, not {checks.show(options[key])}")
        return cls(rules, players, reward, options)

    @property
    def options(self) -> dict[str, Any]:
        """Every option's value, as stored in positions, records and checkpoints."""
        return self._rules.stored_options()

    @property
    def components(self) -> dict[str, Any]:
        return self._rules.components()

    @property
    def features(self) -> Array | None:
        """The read-only table whose rows observations name, in a game that has one."""
        return self._rules.features

    @property
    def summary(self) -> str:
        """The rules in brief, as plain text."""
        return self._rules.summary

    def action_name(self, action: int) -> str:
        return self._action_names[checks.integer(action, "action", 0, self.num_actions - 1)]

    def action_id(self, name: str) -> int:
        action = self._action_ids.get(checks.plain(name)) if isinstance(name, str) else None
        if action is None:
            hint = checks.suggestion(name, self._action_names)
            raise ValueError(f"{self.name} has no action {checks.show(name)}{hint}")
        return action

    def encode(self, observation: Array) -> Array:
        """A network's float32 input for one observation, or for an array of them along the last axis."""
        rows = np.ascontiguousarray(observation)
        size = len(self.observation_names)
        if rows.dtype != np.uint8 or rows.shape[-1] != size:
            raise ValueError(
                f"an observation of {self.name} is {size} uint8 values, not {rows.dtype} of shape {rows.shape}"
            )
        out = np.empty((*rows.shape[:-1], self.encoded_size), np.float32)
        unsound = engine.encode_rows(
            self._configs,
            self._encoding.runs,
            self._encoding.scale,
            rows.reshape(-1, size),
            out.reshape(-1, self.encoded_size),
        )
        if unsound >= 0:
            raise ValueError(f"row {unsound} is not an observation of {self.name}: a value is out of its range")
        return out

    def new(
        self,
        seed: int | None = None,
        *,
        manual_chance: bool = False,
        auto_forced: bool = True,
        record: bool = False,
    ) -> State:
        """Start one game: the one that row 0 of `batch(size, seed)` starts with."""
        slots = np.zeros(1, self._slot_dtype)
        engine.open_one(slots, self._configs, np.uint64(checks.seed(seed)))
        return State._start(self, slots, manual_chance, auto_forced, record, opening=True)

    def from_dict(self, data: Mapping[str, Any]) -> State:
        """The state that `State.to_dict` stored. An impossible position raises ValueError."""
        return State._from_dict(self, data)

    def batch(self, size: int, seed: int | None = None, *, threads: int = 1, autoreset: bool = True) -> Batch:
        return Batch(self, size, seed, threads, autoreset)

    def _header(self) -> dict[str, Any]:
        """What every stored format says about its game."""
        return {
            "game": self.name,
            "version": self.version,
            "num_players": self.num_players,
            "options": self.options,
        }

    def _check_header(self, header: Mapping[str, Any], what: str) -> None:
        """Refuse a stored thing or a state that belongs to another game, naming the difference."""
        ours = self._header()
        theirs = {key: header.get(key) for key in ours}
        for key in ("game", "version", "num_players"):
            if theirs[key] != ours[key] or type(theirs[key]) is not type(ours[key]):
                raise ValueError(f"{what} has {key}={checks.show(theirs[key])}, but this game has {key}={ours[key]!r}")
        if not isinstance(theirs["options"], Mapping):
            raise ValueError(f"{what} has options={checks.show(theirs['options'])}, which is not a dictionary")
        if theirs["options"] != ours["options"]:
            # An option that a later release added is absent, and has its default.
            stored = Game._from_stored(type(self._rules), self.num_players, self.reward, theirs["options"]).options
            if stored != ours["options"]:
                there, here = checks.first_difference(stored, ours["options"])
                raise ValueError(f"{what} has {there}, but this game has {here}")

    def _check_same(self, other: "Game", what: str) -> None:
        if other is not self and other._header() != self._header():
            self._check_header(other._header(), what)

    def _seat(self, seat: Any) -> int:
        return checks.integer(seat, "seat", 0, self.num_players - 1)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and (self._header(), self.reward) == (other._header(), other.reward)

    def __hash__(self) -> int:
        return hash((self.name, self.version, self.num_players, self.reward))

    def __reduce__(self) -> tuple[Any, ...]:
        return Game, (type(self._rules), self.num_players, self.reward, self.options)

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<Game {self.name} v{self.version}, {self.num_players} players>"
