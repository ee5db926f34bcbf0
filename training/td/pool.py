"""Opponents. In some games the network has one seat, and one of them has the rest."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np

from paleogym.agents.compiled import CompiledAgent, choose
from paleogym.agents.value.afterstates import Objective
from paleogym.core.chance import Stream, below, branch
from paleogym.core.contract import MAX_SEATS
from paleogym.jit.intrinsics import scratch
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.training.td.games import Games
from paleogym.training.td.moves import Behaviour, Room, play_on
from paleogym.util.threads import share_rows

STREAM = Stream.dtype


@kernel(inline=True)
def _own_seat(games: Games, row: int) -> int:
    stream = scratch(STREAM)
    stream.state = branch(games.courses[row].key, -2 - MAX_SEATS)  # after the branches of the seats' styles
    return below(stream, games.configs[0].players)


@kernel
def _take_turns(
    params: Any,
    objective: Objective,
    behaviour: Behaviour,
    games: Games,
    key: np.uint64,
    steps: Array,
    room: Room,
    rows: Array,
) -> None:
    stream = scratch(STREAM)
    for row in rows:
        stream.state = branch(key, len(games.slots) + row)
        while games.slots[row].player != _own_seat(games, row):
            action = choose(params, games.slots[row], games.configs[0], stream)
            play_on(objective, behaviour, games, row, action, steps[row], room, stream)


class Pool:
    """Its members have the first games of a `SelfPlay`, which are those of the run's own table."""

    def __init__(self, members: Sequence[CompiledAgent], games: int, threads: int) -> None:
        if games < len(members):
            raise ValueError(f"{games} games are too few for {len(members)} opponents: raise games or pool_share")
        self._members = [[copy.deepcopy(member) for member in members] for _ in range(threads)]
        self._games = games

    def take_turns(
        self,
        objective: Objective,
        behaviour: Behaviour,
        games: Games,
        key: np.uint64,
        steps: Array,
        rooms: Sequence[Room],
    ) -> None:
        """Play until the network is to move everywhere. `steps` has its last decision in each game."""

        def play(part: slice) -> None:
            members = self._members[part.start]
            for number, member in enumerate(members):
                rows = np.array_split(np.arange(number, self._games, len(members)), len(rooms))[part.start]
                _take_turns(member.params, objective, behaviour, games, key, steps, rooms[part.start], rows)

        share_rows(play, len(rooms), len(rooms))
