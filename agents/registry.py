"""What each game registers beside its rules: its heuristic, champions, benchmark and methods of training."""

import os
import pkgutil
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from paleogym.core.agent import BatchAgent
from paleogym.core.contract import Config, Rules
from paleogym.core.game import Game
from paleogym.jit.kernels import is_kernel, kernel
from paleogym.jit.structs import Array, Axis, Field, Struct, leaves
from paleogym.util import checks

# A checkpoint, or one for each player count.
Checkpoints = str | os.PathLike[str] | Mapping[int, str | os.PathLike[str]]
# (name, game, seed, the text after a colon or None) -> the agent
Loader = Callable[[str, Game, int | None, str | None], BatchAgent]


def weight(value: float) -> Any:
    """Declare a field of a heuristic's weights, with its default value."""
    return Field(np.dtype(np.float64), (), typical=value)


def feature(typical: float = 1, *axes: Axis) -> Any:
    """Declare a field of a seat's features: a number or an array, and the size by which training divides it."""
    return Field(np.dtype(np.float32), axes, typical=typical)


class _NoWeights(Struct):
    unused: float = weight(0)  # a record cannot be empty


@kernel(inline=True)
def _seat_to_move(position: Any, config: Config, seat: int) -> int:
    return seat


class Heuristic(NamedTuple):
    """A game's rules of thumb, as kernels.

    Attributes:
        rate: `(position, config, weights, seat, legal, ratings)` writes a rating for each legal action, from what the
            seat may know. The best is played. A search explores in proportion to exp(rating), so a clearly worse action
            should be about 3 lower.
        weights: A `Struct` of `weight` fields, which the kernels receive and tuning changes.
        prospects: `(position, config, weights, logits)` writes a number for each seat, whose softmax estimates the
            chances of winning. It sees resampled positions, so it may read secrets. With it, the heuristic guides
            `mcts`.
        styles: For each `heuristic:STYLE`, the weights that differ from the defaults.
        stage: `(position, config, seat)` returns a number that changes wherever `prospects` is reliable, such as the
            round. By default it is the seat to move.
        lookahead: A simulation plays on until `stage` has changed this many times.
    """

    rate: Callable[..., None]
    weights: type[Struct] = _NoWeights
    prospects: Callable[..., None] | None = None
    styles: Mapping[str, Mapping[str, float]] = {}
    stage: Callable[..., int] = _seat_to_move
    lookahead: int = 4


class Features(NamedTuple):
    """Hand-made inputs, from which `td` learns sooner than from the observation. They need a heuristic too.

    Attributes:
        seat: A `Struct` of `feature` fields. The first is the seat's points so far, to which the network adds the rest.
        measure: `(position, config, rows)` fills a zeroed row for each seat, at a decision or a chance node. It sees
            resampled positions, so it may read secrets.
        spread: Roughly the standard deviation of the final scores at a table.
        advice: The default utility of one point of the heuristic's rating.
        version: Checkpoints depend on the features, so changed features need a new version.
        lookahead: As `Heuristic.lookahead`, for a search that a network over these features guides.
        move_cost: Roughly the microseconds that such a network takes for a move. It sets how many playouts fit into
            a hint or a review.
    """

    seat: type[Struct]
    measure: Callable[..., None]
    spread: float
    advice: float
    version: int = 1
    lookahead: int = 2
    move_cost: float = 40.0

    @property
    def typical(self) -> Array:
        """The size of each input: the features, and last a flag for the seat that is choosing."""
        return np.array([*(leaf.field.typical for leaf in leaves(self.seat)), 1], np.float32)


class _ByTable(NamedTuple):
    """Checkpoints that depend on a game's options."""

    at: Callable[[Game], Checkpoints]


class GameAgents(NamedTuple):
    rules: type[Rules] | None = None
    heuristic: Heuristic | None = None
    features: Features | None = None
    named: Mapping[str, Checkpoints | _ByTable | Loader] = {}  # "champion" among them
    networks: Mapping[str, Callable[..., BatchAgent]] = {}
    prompting: Callable[[Any], Any] | None = None
    # Each of these may be a "module:name", which `resolved` imports.
    pool: Any = None
    benchmark: Callable[..., Any] | str | None = None
    methods: Callable[[Game], Mapping[str, Any]] | str | None = None
    analyst: str = "champion"


_registered: dict[tuple[str, int], GameAgents] = {}


def register(
    rules: type[Rules],
    *,
    heuristic: Heuristic | None = None,
    features: Features | None = None,
    champion: Checkpoints | Callable[[Game], Checkpoints] | None = None,
    analyst: str = "champion",
    others: Mapping[str, Checkpoints | Loader] | None = None,
    networks: Mapping[str, Callable[..., BatchAgent]] | None = None,
    prompting: Callable[[Any], Any] | None = None,
    pool: Any = None,
    benchmark: Callable[..., Any] | str | None = None,
    methods: Callable[[Game], Mapping[str, Any]] | str | None = None,
) -> None:
    """Give one version of your game its agents, benchmark and methods of training, in place of any that it had.

    Call it in the file that defines the game, so that worker processes call it too. The agents of a built-in game
    cannot be replaced, since its benchmark is made of them. `pool`, `benchmark` and `methods` may each be given as
    `"module:name"`, which is imported only when it is needed.

    Args:
        rules: The game's subclass of `paleogym.authoring.Rules`.
        heuristic: What the agent `heuristic` plays by.
        features: Hand-made inputs for the `td` method.
        champion: The checkpoint that `champion` plays, or a dictionary of them by player count. Where the stronger
            one depends on the options, give a function of the game that returns either.
        analyst: The name of a checkpoint in `others` that looks ahead better than the champion. It then guides
            `champion:N`, and takes the champion's place in hints, reviews and `rate_moves`.
        others: Further agents by name. Each is a checkpoint, a dictionary of them by player count, or a function of
            `(name, game, seed, style)` that returns a loaded agent. `style` is the text after a colon, or None.
        networks: For each kind of checkpoint that only this game has, a function of `(name, game, seed, checkpoint)`
            that returns its agent.
        prompting: How a language model plays, if not by one prompt for each action. It takes an object with the
            `ask_until` and `takes_images` of a `PromptedAgent`, and returns one whose `act(state)` gives an action, or
            None to let the fallback move. `text_env` leaves `act` at each new question and calls it again with the
            answer, so it must change nothing before it asks.
        pool: The `paleogym.benchmarks.Pool` of opponents that `evaluate` plays against, in place of the generic one.
        benchmark: For a game of communication, a function of `(game, agents, *, seed, progress, trials)` to which
            `evaluate` hands over. Its result has `to_dict()`.
        methods: A function of the game that returns its own methods of training by name, each a
            `paleogym.training.Method`. They are preferred to the general ones.
    """
    if not (isinstance(rules, type) and issubclass(rules, Rules)):
        raise TypeError(f"register takes a subclass of paleogym.authoring.Rules, not {checks.show(rules)}")
    if _import_built_in(rules.name) and (rules.name, rules.version) in _registered:
        raise ValueError(f"the agents of {rules.name} cannot be replaced: register a subclass with a name of its own")
    if heuristic is not None and not (isinstance(heuristic, Heuristic) and is_kernel(heuristic.rate)):
        raise TypeError(f"heuristic must be a Heuristic whose rate is a kernel, not {checks.show(heuristic)}")
    if features is not None and not (isinstance(features, Features) and heuristic is not None):
        raise TypeError("features must be a Features, and need a heuristic beside them")
    for name, given in {"benchmark": benchmark, "methods": methods}.items():
        if not (given is None or callable(given) or isinstance(given, str)):
            raise TypeError(f'{name} must be a function or its "module:name", not {checks.show(given)}')
    named: dict[str, Any] = {checks.plain(name): agent for name, agent in (others or {}).items()}
    if champion is not None:
        named["champion"] = _ByTable(champion) if callable(champion) else champion
    analyst = checks.choice(analyst, "analyst", {"champion", *named})
    _registered[rules.name, rules.version] = GameAgents(
        rules, heuristic, features, named, networks or {}, prompting, pool, benchmark, methods, analyst
    )


def agents_of(game: Game) -> GameAgents:
    _import_built_in(game.name)
    return _registered.get((game.name, game.version), GameAgents())


def registered_as(game: Game, name: str) -> Checkpoints | Loader | None:
    """What an agent's name stands for at this table."""
    found = agents_of(game).named.get(name)
    return found.at(game) if isinstance(found, _ByTable) else found


@lru_cache(maxsize=64)
def has_default_components(game: Game) -> bool:
    return game.components == Game(type(game.internal.rules), game.num_players, game.reward, {}).components


def analyst_of(game: Game) -> str:
    """The name of the agent that rates moves for the champion."""
    analyst = agents_of(game).analyst
    return "champion" if registered_as(game, analyst) == registered_as(game, "champion") else analyst


def heuristic_of(game: Game) -> Heuristic | None:
    return agents_of(game).heuristic


def has_heuristic(game: Game) -> bool:
    """Whether the agent `heuristic` plays the game. It may be one that rates no actions."""
    return heuristic_of(game) is not None or "heuristic" in agents_of(game).named


def resolved(registered: Any) -> Any:
    """What a "module:name" stands for, or else the value itself."""
    if not isinstance(registered, str):
        return registered
    try:
        return pkgutil.resolve_name(registered)
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"cannot import {checks.show(registered)}, which the game registered: {error}") from error


@cache
def _import_built_in(name: str) -> bool:
    """Whether it is a built-in game, whose agents are in the folder here that has its name."""
    is_built_in = (Path(__file__).parent / name / "registration.py").is_file()
    if is_built_in:
        import_module(f"paleogym.agents.{name}.registration")
    return is_built_in
