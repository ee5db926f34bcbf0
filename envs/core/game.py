"""`Game`: one game with its player count and options, and the source of its states and batches."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np

from paleogym.core import engine
from paleogym.core.batch import Batch
from paleogym.core.contract import Rules
from paleogym.core.entities import ActionEntities, Entities, action_entities_of, entities_of
from paleogym.core.internal.batch import BatchInternal
from paleogym.core.internal.game import GameInternal
from paleogym.core.internal.state import StateInternal, stored_state
from paleogym.core.prose import commentary_for, rules_in_words
from paleogym.core.state import State
from paleogym.jit.structs import Array
from paleogym.util import checks


class Game:
    """A game with its player count and options, made by `paleogym.load`.

    It never changes, so states, batches and threads can share it.

    Attributes:
        name: The name that `paleogym.load` knows it by.
        version: The version of its rules, action ids and observation layout.
        num_players: The number of seats.
        reward: What each seat is paid; see `paleogym.load`.
        num_actions: The number of action ids. One of them is `wait`, which the environments use for an idle seat.
        observation_names: A name for each byte of an observation. The layout is the same for every player count.
        encoded_size: The number of floats that `encode` makes of one observation.
    """

    def __init__(self, rules: type[Rules], players: int | None, reward: str, options: Mapping[str, Any]) -> None:
        self.internal = internal = GameInternal(rules, players, reward, options)
        self.name = rules.name
        self.version = rules.version
        self.num_players = internal.num_players
        self.reward = internal.rules.reward
        self.num_actions = internal.num_actions
        self.observation_names = tuple(internal.encoding.names)
        self.encoded_size = len(internal.encoded_range[0])

    @property
    def options(self) -> dict[str, Any]:
        """Every option's value, as stored in positions, records and checkpoints."""
        return self.internal.rules.stored_options()

    @property
    def components(self) -> dict[str, Any]:
        """The cards, tiles and tables in use, as plain data."""
        return self.internal.rules.components()

    @property
    def features(self) -> Array | None:
        """A read-only table whose rows the observation refers to, or None if the game has no such table."""
        return self.internal.rules.features

    @cached_property
    def summary(self) -> str:
        """The rules in brief, as plain text."""
        rules = self.internal.rules
        return rules.summary or rules_in_words(commentary_for(rules, 0))

    @cached_property
    def entities(self) -> Mapping[str, Entities]:
        """The things that an encoded observation describes, by kind, such as `"seats"`, `"cards"` or `"hexes"`.

        `encoded[..., game.entities[kind].columns]` has a row of features for each thing. The last kind is `"table"`:
        one entity, with every float that belongs to no other.
        """
        return entities_of(self.internal.rules)

    @cached_property
    def action_entities(self) -> ActionEntities:
        """For each action id, the `(kind, index)` of each entity that it concerns."""
        return action_entities_of(self.internal.rules, self.internal.action_names)

    def action_name(self, action: int) -> str:
        """The name of an action id, such as `"place 3 forest"`."""
        return self.internal.action_names[checks.integer(action, "action", 0, self.num_actions - 1)]

    def action_id(self, name: str) -> int:
        """The id of an action's name, which may be in any letter case."""
        action = self.internal.action_ids.get(checks.plain(name)) if isinstance(name, str) else None
        if action is None:
            hint = checks.suggestion(name, self.internal.action_names)
            raise ValueError(f"{self.name} has no action {checks.show(name)}{hint}")
        return action

    def encode(self, observation: Array) -> Array:
        """Turn one observation, or an array of them along the last axis, into a network's `float32` input.

        Each `.low_byte` and `.high_byte` pair becomes one number. Every number is divided by its typical size, and
        none is clipped.
        """
        rows = np.ascontiguousarray(observation)
        size, encoding = len(self.observation_names), self.internal.encoding
        if rows.dtype != np.uint8 or rows.shape[-1] != size:
            raise ValueError(
                f"an observation of {self.name} is {size} uint8 values, not {rows.dtype} of shape {rows.shape}"
            )
        out = np.empty((*rows.shape[:-1], self.encoded_size), np.float32)
        flat = rows.reshape(-1, size), out.reshape(-1, self.encoded_size)
        unsound = engine.encode_rows(self.internal.configs, encoding.runs, encoding.scale, *flat)
        if unsound >= 0:
            raise ValueError(f"row {unsound} is not an observation of {self.name}: a value is out of its range")
        return out

    def new(
        self, seed: int | None = None, *, manual_chance: bool = False, auto_forced: bool = True, record: bool = False
    ) -> State:
        """Start one game. It is the same game that row 0 of `batch(size, seed)` starts with.

        Args:
            seed: A whole number below 2**64. With None, the operating system supplies one.
            manual_chance: Stop at each die and card, so that `State.step_chance` can give its outcome.
            auto_forced: Play a move automatically when it is the only legal one.
            record: Keep every event, for `State.record` and `State.history`.
        """
        slots = np.zeros(1, self.internal.slot_dtype)
        engine.open_one(slots, self.internal.configs, np.uint64(checks.seed(seed)))
        return State(self, StateInternal(self.internal, slots).start(manual_chance, auto_forced, record))

    def from_dict(self, data: Mapping[str, Any]) -> State:
        """The state that `State.to_dict` stored.

        Raises:
            ValueError: The position is impossible, or belongs to another game or to other options.
        """
        return State(self, stored_state(self.internal, data))

    def batch(self, size: int, seed: int | None = None, *, threads: int = 1, autoreset: bool = True) -> Batch:
        """Start many games that are stepped together.

        Args:
            size: The number of games, up to 4,194,304.
            seed: As for `new`. Different seeds share no games.
            threads: The most threads to use. Each takes at least 1,024 rows, since fewer do not pay for a thread.
            autoreset: Start a row's next game in the step that ends its last one.
        """
        return Batch(self, BatchInternal.dealt(self.internal, size, seed, threads, autoreset))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Game):
            return NotImplemented
        return (self.internal.header(), self.reward) == (other.internal.header(), other.reward)

    def __hash__(self) -> int:
        return hash((self.name, self.version, self.num_players, self.reward))

    def __reduce__(self) -> tuple[Any, ...]:
        defaults = self.internal.rules.training_options.keys() - self.internal.chosen  # which stay open to `train`
        options = {key: value for key, value in self.options.items() if key not in defaults}
        return Game, (type(self.internal.rules), self.num_players, self.reward, options)

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<Game {self.name} v{self.version}, {self.num_players} players>"
