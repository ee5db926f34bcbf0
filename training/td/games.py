"""The games in progress. They outlast each window, and a checkpoint keeps them as their keys and actions."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from paleogym.agents.softmax import uniform
from paleogym.core.chance import Stream, below, branch, random_word
from paleogym.core.contract import PLAYING, Config
from paleogym.core.engine import Slot, deal, play, random_action
from paleogym.core.game import Game
from paleogym.jit.intrinsics import scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Struct, typed

MOST_DECISIONS = 4000  # a longer game is cut there
MOST_DEALS = 1000  # in search of a game with a decision
STREAM = Stream.dtype


class Course(Struct):
    """How one game has gone."""

    key: np.uint64 = typed(np.uint64)
    opening: int = typed(np.int64)  # its first decisions, which were random
    decisions: int = typed(np.int64)  # after those


class Games(NamedTuple):
    """All but the first have a row for each game."""

    configs: Array  # by table
    tables: Array
    slots: Array
    courses: Array
    actions: Array  # of the decisions after its opening


@kernel
def _open(slot: Slot, config: Config, key: np.uint64, moves: int) -> int:
    """Deal a game, and play at most so many random moves. Returns their number."""
    stream = scratch(STREAM)
    stream.state = branch(key, -1)
    deal(slot, config, key)
    played = 0
    while played < moves and slot.status == PLAYING:
        play(slot, config, random_action(slot, stream))
        played += 1
    return played


@kernel
def begin(games: Games, row: int, random_starts: float, stream: Stream) -> None:
    """Start a row's next game, perhaps at any point of a random one."""
    slot = games.slots[row]
    config = games.configs[games.tables[row]]
    course = games.courses[row]
    course.decisions = 0
    for _ in range(MOST_DEALS):
        course.key = random_word(stream)
        course.opening = 0
        if uniform(stream) < random_starts:
            course.opening = below(stream, _open(slot, config, course.key, MOST_DECISIONS))
        _open(slot, config, course.key, course.opening)
        if slot.status == PLAYING:
            return
    raise ValueError("the games end before any seat has a choice, so there is nothing to learn")


@kernel
def _begin_all(games: Games, key: np.uint64) -> None:
    stream = scratch(STREAM)
    stream.state = key
    for row in range(len(games.slots)):
        begin(games, row, 1.0, stream)  # so that the games do not all reach each stage together


@kernel
def _replay_all(games: Games) -> bool:
    """Whether every game is still in play after its actions, and those were legal."""
    for row in range(len(games.slots)):
        slot = games.slots[row]
        config = games.configs[games.tables[row]]
        course = games.courses[row]
        _open(slot, config, course.key, min(course.opening, MOST_DECISIONS))
        for action in games.actions[row, : course.decisions]:
            if not (0 <= action < 64 * len(slot.legal) and slot.legal[action // 64] >> action % 64 & 1):
                return False
            play(slot, config, action)
        if slot.status != PLAYING:
            return False
    return True


def new_games(tables: Sequence[Game], numbers: Array, key: np.uint64) -> Games:
    """One for each of these numbers of a table."""
    games = Games(
        configs=np.concatenate([table.internal.configs for table in tables], dtype=tables[0].internal.configs.dtype),
        tables=numbers,
        slots=np.zeros(len(numbers), tables[0].internal.slot_dtype),
        courses=np.zeros(len(numbers), Course.dtype),
        actions=np.zeros((len(numbers), MOST_DECISIONS), np.int32),
    )
    _begin_all(games, key)
    return games


def _is_made(decisions: Array) -> Array:
    return np.arange(decisions.max(initial=0)) < decisions[:, None]


def stored_games(games: Games) -> dict[str, Array]:
    is_made = _is_made(games.courses["decisions"])
    courses = {name: games.courses[name].copy() for name in Course.fields}
    return courses | {"actions": games.actions[:, : is_made.shape[1]][is_made]}


def restore_games(games: Games, stored: Mapping[str, Array]) -> None:
    """The reverse of `stored_games`."""
    refusal = ValueError("the checkpoint's games in progress are damaged: begin a new run from it with --start")
    if any(name not in stored or stored[name].shape != games.courses.shape for name in Course.fields):
        raise refusal
    for name in Course.fields:
        games.courses[name] = stored[name]
    decisions = games.courses["decisions"]
    if not ((decisions >= 0) & (decisions < MOST_DECISIONS)).all():
        raise refusal
    is_made = _is_made(decisions)
    if np.shape(stored.get("actions", 0)) != (is_made.sum(),):
        raise refusal
    games.actions[:, : is_made.shape[1]][is_made] = stored["actions"]
    if not _replay_all(games):
        raise refusal
