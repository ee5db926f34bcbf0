"""The afterstates of a decision: what the mover sees after each legal action, before any dice, and their worth.

A seat's value is its lead over the table's mean score, in spreads, plus `win_weight` for a win. A network gives only
the gain that is still to come, which is added to the lead that the rules show.

A network's outputs have two halves, and each begins with the mover: every seat's gain, and its edge in logits of
winning. The mover needs no edge, so that place has the sharpness: the logarithm of the logits for one unit of value.
"""

import math
from typing import NamedTuple

import numpy as np

from paleogym.agents.softmax import softmax
from paleogym.agents.value.layout import most_seats
from paleogym.core import contract
from paleogym.core.chance import Stream
from paleogym.core.contract import MAX_SEATS, PLAYING, Config
from paleogym.core.engine import Slot, advance, winners_of
from paleogym.core.game import Game
from paleogym.jit.intrinsics import clear, copy_into, count_bits, each
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Struct, typed

MOST_SHARPNESS = 4.0


class Objective(NamedTuple):
    spread: float  # of the final scores at a table
    win_weight: float


class Worth(Struct):
    """Of one afterstate. Its arrays begin with the seat that acted, and go on clockwise."""

    action: int = typed(np.int32)
    is_over: bool = typed(np.int32)  # so that the rules give all of the rest
    values: Array = typed(np.float32, MAX_SEATS)
    chances: Array = typed(np.float32, MAX_SEATS)  # of winning; the network's outputs until `to_chances`


class Afterstates(NamedTuple):
    """The first three have a row for each legal action, in the order of their ids."""

    worths: Array
    observations: Array
    outputs: Array
    slots: Array  # room for the position as the mover imagines it, and for one that follows it


def new_afterstates(game: Game) -> Afterstates:
    return Afterstates(
        worths=np.zeros(game.num_actions, Worth.dtype),
        observations=np.zeros((game.num_actions, len(game.observation_names)), np.uint8),
        outputs=np.zeros((game.num_actions, 2 * most_seats(game)), np.float32),
        slots=np.zeros(2, game.internal.slot_dtype),
    )


@kernel
def write_known(objective: Objective, slot: Slot, config: Config, mover: int, worth: Worth) -> None:
    """What the rules show of a position's worth to everyone."""
    players = config.players
    mean = 0.0
    for place in range(players):
        seat = mover + place if mover + place < players else mover + place - players
        worth.values[place] = contract.score(slot.position, config, seat, slot.status == PLAYING) / objective.spread
        mean += worth.values[place]
    for place in range(players):
        worth.values[place] -= mean / players
    worth.is_over = False
    if slot.status != PLAYING:
        add_result(objective, slot, config, mover, worth)


@kernel
def add_result(objective: Objective, slot: Slot, config: Config, mover: int, worth: Worth) -> None:
    """End the game here. All seats share a game that has no winner."""
    players = config.players
    winners = winners_of(slot, config) or (1 << players) - 1
    worth.is_over = True
    for place in range(players):
        worth.chances[place] = (winners >> (mover + place) % players & 1) / count_bits(winners)
        worth.values[place] += objective.win_weight * (worth.chances[place] - 1 / players)


@kernel
def look_past(
    objective: Objective, slot: Slot, config: Config, action: int, after: Slot, observation: Array, worth: Worth
) -> None:
    """Write an action's afterstate as its mover sees it, and what is known of its worth. It is left in `after`."""
    copy_into(after, slot)
    advance(after, config, action, False, True)
    clear(observation)
    contract.observe(after.position, config, slot.player, observation)
    write_known(objective, after, config, slot.player, worth)
    worth.action = action


@kernel
def list_afterstates(objective: Objective, slot: Slot, config: Config, out: Afterstates) -> int:
    """Returns their number. The slot must hold no secret from its player: see `imagine`."""
    count = 0
    for word in range(len(slot.legal)):
        for bit in each(slot.legal[word]):
            look_past(
                objective, slot, config, 64 * word + bit, out.slots[1], out.observations[count], out.worths[count]
            )
            count += 1
    return count


@kernel(inline=True)
def imagine(slot: Slot, config: Config, stream: Stream, out: Afterstates) -> Slot:
    """A copy in which all that the mover cannot know is drawn afresh."""
    imagined = out.slots[0]
    copy_into(imagined, slot)
    contract.resample(imagined.position, config, slot.player, stream)
    return imagined


@kernel(inline=True)
def add_estimate(outputs: Array, players: int, worth: Worth) -> None:
    """Add a network's outputs to what is known."""
    if worth.is_over:
        return
    for place in range(players):
        worth.values[place] += outputs[place]
        worth.chances[place] = outputs[len(outputs) // 2 + place]


@kernel
def to_chances(players: int, worth: Worth) -> None:
    """Finish an estimate. Few afterstates need this, and it is slow."""
    if worth.is_over:
        return
    sharpness = math.exp(min(worth.chances[0], MOST_SHARPNESS))
    worth.chances[0] = 0
    for place in range(players):
        worth.chances[place] += sharpness * worth.values[place]
    softmax(worth.chances[:players], worth.chances[:players])


@kernel(inline=True)
def best_of(worths: Array, count: int) -> int:
    """The rank of the afterstate that is best for the mover."""
    best = 0
    for rank in range(count):
        if worths[rank].values[0] > worths[best].values[0]:
            best = rank
    return best
