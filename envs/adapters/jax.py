"""Any game with Pgx's interface. Each call is one callback to Python, however many games `vmap` puts in it."""

import dataclasses
import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.buffer_callback import buffer_callback

from paleogym.adapters import jax_kernels
from paleogym.adapters.common import forfeit_returns, start_state
from paleogym.adapters.jax_kernels import DEAL, SHOW, STEP, Order
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.jit.structs import Array
from paleogym.util import checks


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class JaxState:
    """One game, as a pytree of arrays. Under `vmap`, each has a further axis.

    Attributes:
        observation: `float32`: what the seat to move knows, as `Game.encode` gives it.
        legal_action_mask: `bool`: its legal actions. Once the game is over, all are True.
        current_player: `int32`: the seat to move or, once the game is over, the last that moved.
        rewards: `float32`: what the last step paid each seat, from seat 0.
        terminated: `bool`: the game has ended by its rules, or by an illegal action.
        truncated: `bool`: a limit has cut the game short.
    """

    _table: jax.Array  # the position, secrets included
    observation: jax.Array
    legal_action_mask: jax.Array
    current_player: jax.Array
    rewards: jax.Array
    terminated: jax.Array
    truncated: jax.Array
    _step_count: jax.Array
    _game: Game = field(metadata={"static": True})

    @property
    def env_id(self) -> str:
        """The game's name."""
        return self._game.name

    def replace(self, **changes: Any) -> Self:
        """A copy with other values in these fields."""
        return dataclasses.replace(self, **changes)


@dataclass(frozen=True)
class JaxEnv:
    """What `paleogym.jax_env` returns. Its methods are pure functions of one game, which `vmap` turns into many.

    Attributes:
        game: The `Game` that is being played.
        auto_reset: Whether the step that ends a game starts the next.
    """

    game: Game
    auto_reset: bool

    @property
    def id(self) -> str:
        """The game's name."""
        return self.game.name

    @property
    def version(self) -> str:
        """The game's version, such as `"v0"`."""
        return f"v{self.game.version}"

    @property
    def num_players(self) -> int:
        """The length of `rewards`."""
        return self.game.num_players

    @property
    def num_actions(self) -> int:
        """The length of `legal_action_mask`."""
        return self.game.num_actions

    @property
    def observation_shape(self) -> tuple[int, ...]:
        """The shape of `observation`."""
        return (self.game.encoded_size,)

    def init(self, key: jax.Array) -> JaxState:
        """A new game at its first decision. The key decides the deal."""
        return self._advance(_words(self._new_table()), _order(DEAL, key=key))

    def step(self, state: JaxState, action: jax.Array | int, key: jax.Array | None = None) -> JaxState:
        """Play an action, and then the dice and forced moves up to the next decision. The key decides those dice.

        An illegal action forfeits the game. A game that is over stays as it is, and pays nothing.
        """
        if key is None:
            raise TypeError("step needs a key, which decides the dice: call env.step(state, action, key)")
        table = self._table_of(state)
        order = _order(STEP, _whole_number(action, "action"), key)
        if self.auto_reset:
            return self._advance(table, order)
        # As in Pgx, a wrapper can end a game by setting one of these flags.
        stepped = self._advance(table, jnp.where(state.terminated | state.truncated, _order(SHOW), order))
        return stepped.replace(
            terminated=stepped.terminated | state.terminated, truncated=stepped.truncated | state.truncated
        )

    def observe(self, state: JaxState, player_id: jax.Array | int | None = None) -> jax.Array:
        """What a seat knows, by default the seat to move."""
        seat = state.current_player if player_id is None else _whole_number(player_id, "player_id")
        shapes = (self._shapes["observation"],)
        return _call(self, JaxEnv._observe_on_host, shapes, self._table_of(state), _order(SHOW, seat))[1]

    def random_action(self, state: JaxState, key: jax.Array) -> jax.Array:
        """A uniformly random action of those that the rules allow, or 0 in a game that is over.

        It is much faster than `jax.random.categorical` over the mask, which draws a number for every action.
        """
        return _random_bit(list(self._table_of(state)[self._legal_words]), key)

    def resample(self, state: JaxState, key: jax.Array) -> JaxState:
        """A state that the seat to move cannot tell from this one, with its rivals' secrets drawn afresh.

        A search must start from this, since `state` holds the true secrets. Neither holds any dice to come.
        """
        (table,) = _call(self, JaxEnv._resample_on_host, (), self._table_of(state), _order(SHOW, key=key))
        return state.replace(_table=table)

    def from_game_state(self, state: State) -> JaxState:
        """The position of a `paleogym.State` that has a decision left, without its dice. It is not for use in `jit`."""
        settled = start_state(self.game, state, "the state")
        if settled is None:
            raise ValueError("the state must be a State, not None")
        tables = self._new_table()
        tables["slot"] = settled.internal.slots
        tables["paid"][0, : self.num_players] = settled.returns()
        return self._advance(_words(tables), _order(SHOW))

    def to_game_state(self, state: JaxState, seed: int | None = None) -> State:
        """One game as a `paleogym.State`, to draw it or to ask an agent, with dice from the seed. Not for `jit`."""
        tables = _records(self._table_of(state), self._table_dtype).copy()
        jax_kernels.check_stamp(tables[0], self._stamp)
        slots = np.zeros(1, self.game.internal.slot_dtype)
        slots[:] = tables["slot"]
        slots["dice"]["state"] = branches(checks.seed(seed), 0)
        converted = State(self.game, slots)
        if converted.terminated and converted.player >= 0:
            raise ValueError("this game was forfeited by an illegal action, which a State cannot show")
        return converted

    @cached_property
    def _table_dtype(self) -> np.dtype[Any]:
        return jax_kernels.table_dtype(self.game.internal.slot_dtype)

    @cached_property
    def _legal_words(self) -> slice:
        """Where a table has the legal actions as bits, which are quicker to count than the mask's booleans."""
        marked = np.zeros(1, self._table_dtype)
        marked["slot"]["legal"] = -1
        first = marked.view(np.uint32).argmax().item()
        return slice(first, first + -(-self.num_actions // 32))

    @cached_property
    def _stamp(self) -> int:
        """Odd and of 31 bits, so unlike the zeros and ones with which JAX fills an array."""
        described = json.dumps([self.game.internal.header(), str(self._table_dtype)], sort_keys=True)
        return zlib.crc32(described.encode()) >> 1 | 1

    def _new_table(self) -> Array:
        tables = np.zeros(1, self._table_dtype)
        tables["stamp"] = self._stamp
        return tables

    @cached_property
    def _forfeits(self) -> Array:
        """By offender, each seat's return."""
        seats = range(self.num_players)
        return np.array([forfeit_returns(self.game, [seat], [np.nan] * len(seats)) for seat in seats], np.float32)

    def _table_of(self, state: JaxState) -> jax.Array:
        if not isinstance(state, JaxState):
            raise TypeError(f"the state must come from env.init or env.step, not be {checks.show(state)}")
        self.game.internal.check_same(state._game, "the state")
        if state._game.reward != self.game.reward:
            raise ValueError(f"the state has reward={state._game.reward!r}, but this game has {self.game.reward!r}")
        if state._table.ndim != 1:
            raise ValueError(f"the state holds games in shape {state._table.shape[:-1]}: wrap the call in jax.vmap")
        return state._table

    @cached_property
    def _shapes(self) -> dict[str, jax.ShapeDtypeStruct]:
        """Of the arrays that a `JaxState` shows, in the order in which `advance_tables` takes them."""
        return {
            "rewards": jax.ShapeDtypeStruct((self.num_players,), jnp.float32),
            "observation": jax.ShapeDtypeStruct(self.observation_shape, jnp.float32),
            "legal_action_mask": jax.ShapeDtypeStruct((self.num_actions,), jnp.bool_),
            "current_player": jax.ShapeDtypeStruct((), jnp.int32),
            "terminated": jax.ShapeDtypeStruct((), jnp.bool_),
            "truncated": jax.ShapeDtypeStruct((), jnp.bool_),
            "_step_count": jax.ShapeDtypeStruct((), jnp.int32),
        }

    def _advance(self, table: jax.Array, order: jax.Array) -> JaxState:
        table, *arrays = _call(self, JaxEnv._advance_on_host, tuple(self._shapes.values()), table, order)
        return JaxState(table, **dict(zip(self._shapes, arrays, strict=True)), _game=self.game)

    def _observing(self) -> tuple[Array, int, Array, Array, Array]:
        """The first arguments of the kernels that observe. The last is room to work in, so each call needs its own."""
        own = self.game.internal
        scratch = np.empty(len(own.encoding.names), np.uint8)
        return own.configs, self._stamp, own.encoding.runs, own.encoding.scale, scratch

    def _advance_on_host(self, tables: Array, orders: Array, *shown: Array) -> None:
        jax_kernels.advance_tables(*self._observing(), self._forfeits, self.auto_reset, tables, orders, *shown)

    def _observe_on_host(self, tables: Array, orders: Array, out: Array) -> None:
        for seat in np.unique(orders["argument"]):
            self.game.internal.seat(seat)
        jax_kernels.observe_tables(*self._observing(), tables, orders, out)

    def _resample_on_host(self, tables: Array, orders: Array) -> None:
        jax_kernels.resample_tables(self.game.internal.configs, self._stamp, tables, orders)


@partial(jax.jit, static_argnums=(0, 1, 2))
def _call(env: JaxEnv, work: Callable[..., None], shapes: tuple[Any, ...], table: jax.Array, order: jax.Array) -> Any:
    """On the CPU, call `work` with the env, tables to change, orders, and arrays of these shapes to fill.

    Returns the table and those arrays. `work` gets each with one leading axis, however many `vmap` has added.
    """
    results = [jax.ShapeDtypeStruct(table.shape, table.dtype), *shapes]

    def fill(orders: Any, tables: Any, *outputs: Any) -> None:
        rows = [np.asarray(output).reshape(-1, *shape.shape) for output, shape in zip(outputs, shapes, strict=True)]
        work(env, _records(tables, env._table_dtype), _records(orders, Order.dtype).copy(), *rows)

    def in_place(context: Any, outputs: list[Any], tables: Any, orders: Any) -> None:
        fill(orders, *outputs)

    def on_copies(tables: Any, orders: Any) -> list[Array]:
        outputs = [
            np.asarray(tables).copy(),
            *(np.empty(orders.shape[:-1] + shape.shape, shape.dtype) for shape in shapes),
        ]
        fill(orders, *outputs)
        return outputs

    # Compile the kernels now, on no games. In XLA's thread, Ctrl-C could not stop that and an error would be garbled.
    on_copies(np.empty((0, *table.shape), np.uint32), np.empty((0, *order.shape), np.uint32))
    return jax.lax.platform_dependent(
        table,
        order,
        # Writing into XLA's own buffers is three times as fast as handing it arrays to copy.
        cpu=buffer_callback(in_place, results, vmap_method="broadcast_all", input_output_aliases={0: 0}),
        default=partial(jax.pure_callback, on_copies, results, vmap_method="broadcast_all"),
    )


def _records(words: Any, dtype: np.dtype[Any]) -> Array:
    return np.asarray(words).reshape(-1).view(dtype)


def _words(record: Array) -> jax.Array:
    return jnp.asarray(record.view(np.uint32))


def _whole_number(value: Any, name: str) -> jax.Array:
    number = jnp.asarray(value)
    if number.shape != () or not jnp.issubdtype(number.dtype, jnp.integer):
        raise TypeError(f"{name} must be one integer for each game, not {number.dtype} of shape {number.shape}")
    return jnp.clip(number.astype(int), -1, 2**31 - 1)  # so that no wider number becomes a valid one in 32 bits


def _order(kind: int, argument: jax.Array | int = 0, key: jax.Array | None = None) -> jax.Array:
    """The words of an `Order`."""
    words = jnp.zeros(2, jnp.uint32) if key is None else jax.random.key_data(key)
    if words.ndim != 1:
        raise ValueError(f"give one key for each game, not keys of shape {words.shape[:-1]}: wrap the call in jax.vmap")
    if len(words) != 2:  # not JAX's default generator
        words = jax.random.bits(key, (2,), jnp.uint32)
    return jnp.append(words, jnp.array([kind, argument]).astype(jnp.uint32))


def _random_bit(words: list[jax.Array], key: jax.Array) -> jax.Array:
    """The place of a random set bit, or 0 if there is none. It has no reductions, so XLA makes one loop of it."""
    count = jax.lax.population_count
    total = sum(map(count, words))
    rank = jax.random.bits(key, dtype=jnp.uint32) % total
    place = jnp.int32(0)
    word = words[0]
    for following in words[1:]:
        beyond = rank >= count(word)
        rank = jnp.where(beyond, rank - count(word), rank)
        place = jnp.where(beyond, place + 32, place)
        word = jnp.where(beyond, following, word)
    for half in (16, 8, 4, 2, 1):
        lower = count(word & ((1 << half) - 1))
        beyond = rank >= lower
        rank = jnp.where(beyond, rank - lower, rank)
        place = jnp.where(beyond, place + half, place)
        word = jnp.where(beyond, word >> half, word)
    return jnp.where(total > 0, place, 0)
