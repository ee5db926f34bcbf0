"""Generic kernels that play one game: chance, forced moves, returns. They name no game."""

from typing import Any

import numpy as np

from paleogym.core import contract
from paleogym.core.bits import count_legal, nth_legal, write_mask
from paleogym.core.chance import Stream, below, branch
from paleogym.core.contract import MAX_SEATS, PLAYING, TERMINATED, TRUNCATED, Config
from paleogym.jit.intrinsics import clear, count_bits, lowest_bit, natural
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Struct, extended, nested, number, typed
from paleogym.util.errors import BrokenRules

NOBODY = -1  # the player at a chance node or in a finished game
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Slot(Struct):
    """A position, with what the engine keeps beside it. `slot_dtype` adds the last two fields."""

    dice: Stream = nested(Stream)
    player: int = number(MAX_SEATS, low=NOBODY)
    status: int = number(TRUNCATED)
    legal: Array  # the player's actions, as bits
    position: Any


def slot_dtype(position: type[Struct], actions: int) -> np.dtype[Any]:
    return extended(Slot, legal=typed(np.int64, -(-actions // 64)), position=nested(position))


@kernel(inline=True)
def advance(slot: Slot, config: Config, action: int, rolls: bool, forces: bool) -> None:
    """Play the player's legal action (unless negative), then chance and forced moves, up to a decision."""
    position = slot.position
    seat = slot.player
    while True:
        if action >= 0:
            contract.apply(position, config, natural(seat), action)
        while True:
            outcomes = contract.chance_count(position, config)
            if outcomes == 0:
                break
            if not rolls:
                clear(slot.legal)
                slot.player = NOBODY
                return
            contract.apply_chance(position, config, below(slot.dice, outcomes))
        seats = contract.acting(position, config)
        clear(slot.legal)  # just before it is filled, so that the compiler knows the zeros
        if seats == 0:
            slot.player = NOBODY
            slot.status = contract.status(position, config)
            return
        seat = lowest_bit(seats)
        contract.legal(position, config, seat, slot.legal)
        if not forces or count_legal(slot.legal) != 1:
            slot.player = seat
            return
        action = 0
        for word in range(len(slot.legal)):
            action += 64 * word + lowest_bit(slot.legal[word]) if slot.legal[word] else 0


@kernel
def play(slot: Slot, config: Config, action: int) -> None:
    """Play a legal action, up to the next real decision."""
    advance(slot, config, action, True, True)


@kernel(inline=True)
def open_game(slot: Slot, config: Config, key: np.uint64) -> None:
    clear(slot)
    slot.dice.state = branch(key, 0)
    contract.setup(slot.position, config)


@kernel(inline=True)
def deal(slot: Slot, config: Config, key: np.uint64) -> None:
    """Start the game that a key stands for, up to its first decision."""
    open_game(slot, config, key)
    play(slot, config, -1)


@kernel(inline=True)
def random_action(slot: Slot, stream: Stream) -> int:
    return nth_legal(slot.legal, below(stream, count_legal(slot.legal)))


@kernel(inline=True)
def winners_of(slot: Slot, config: Config) -> int:
    return contract.winners(slot.position, config) if slot.status == TERMINATED else 0


@kernel(inline=True)
def win_return(slot: Slot, config: Config, seat: int) -> float:
    """The winners share +1 and the others -1, unless all tie or the game has not terminated."""
    winners = winners_of(slot, config)
    count = count_bits(winners)
    if count == 0 or count == config.players:
        return 0.0
    return 1 / count if winners >> seat & 1 else -1 / (config.players - count)


@kernel
def _lead(slot: Slot, config: Config, seat: int) -> float:
    """A seat's score less the mean of the others'. Secret points count only once the game is over."""
    lead = 0.0
    for other in range(config.players):
        points = contract.score(slot.position, config, other, slot.status == PLAYING)
        lead += points if other == seat else -points / (config.players - 1)
    return lead


@kernel
def return_of(slot: Slot, config: Config, seat: int) -> float:
    """The sum of a seat's rewards so far."""
    if config.rewards_lead:
        return _lead(slot, config, seat)
    if config.rewards_score:
        return float(contract.tally(slot.position, config, seat, slot.status == PLAYING))
    return win_return(slot, config, seat)


@kernel
def observe_encoded(
    slot: Slot, config: Config, seat: int, runs: Array, scale: Array, scratch: Array, out: Array
) -> None:
    """A seat's observation as a network's input. `scratch` has room for its bytes."""
    clear(scratch)
    contract.observe(slot.position, config, seat, scratch)
    contract.encode(config, runs, scale, scratch, out)


@kernel(inline=True)
def redraw(slot: Slot, config: Config, seat: int, seed: np.uint64) -> None:
    """Draw afresh the dice to come, and all that the seat cannot know."""
    slot.dice.state = branch(seed, -2)
    contract.resample(slot.position, config, seat, slot.dice)


def room_for_view(size: int) -> tuple[Array, Array]:
    """Room for an observation's bytes, and the same memory as words."""
    words = np.zeros(-(-size // 8), np.uint64)
    return words.view(np.uint8)[:size], words


@kernel
def hash_of_view(slot: Slot, config: Config, salt: np.uint64, seen: Array, seen_words: Array) -> np.uint64:
    """A hash of the player's observation and legal actions. The arrays are from `room_for_view`."""
    clear(seen)
    contract.observe(slot.position, config, slot.player, seen)
    key = branch(salt, slot.player)
    for word in range(len(seen_words)):
        key = (key ^ seen_words[word]) * _MIXER
        key ^= key >> np.uint64(32)
    for word in range(len(slot.legal)):
        key = branch(key, slot.legal[word])
    return key


@kernel
def encode_rows(configs: Array, runs: Array, scale: Array, rows: Array, out: Array) -> int:
    """Returns the first row that is no observation, or -1."""
    for row in range(len(rows)):
        if not contract.encode(configs[0], runs, scale, rows[row], out[row]):
            return row
    return -1


# Entry points for one game. Each takes arrays of one record, which Python passes faster than a record.


@kernel
def open_one(slots: Array, configs: Array, seed: np.uint64) -> None:
    """The opening of the first game in row 0 of a batch with this seed."""
    open_game(slots[0], configs[0], branch(branch(seed, 0), 0))


@kernel
def advance_one(slots: Array, configs: Array, action: int, rolls: bool, forces: bool) -> None:
    slot = slots[0]
    advance(slot, configs[0], action, rolls, forces)
    # Not in `advance`, where these would slow batches by 2%.
    if slot.player != NOBODY and count_legal(slot.legal) == 0:
        raise BrokenRules("the legal kernel added no action for an acting seat: call allow(legal, action)")
    if slot.player == NOBODY and slot.status == PLAYING and contract.chance_count(slot.position, configs[0]) == 0:
        raise BrokenRules("the acting kernel returned 0 while status is PLAYING: return a mask, such as 1 << seat")


@kernel
def count_outcomes(slots: Array, configs: Array) -> int:
    return contract.chance_count(slots[0].position, configs[0])


@kernel
def draw_outcome(slots: Array, configs: Array) -> int:
    return below(slots[0].dice, contract.chance_count(slots[0].position, configs[0]))


@kernel
def apply_outcome(slots: Array, configs: Array, outcome: int) -> None:
    contract.apply_chance(slots[0].position, configs[0], outcome)


@kernel
def acting_seats(slots: Array, configs: Array) -> int:
    return contract.acting(slots[0].position, configs[0]) if slots[0].player != NOBODY else 0


@kernel
def mask_of_seat(slots: Array, configs: Array, seat: int, legal: Array, mask: Array) -> None:
    """The mask of any acting seat. `legal` is an empty set to work in."""
    contract.legal(slots[0].position, configs[0], seat, legal)
    write_mask(legal, mask)


@kernel
def mask_one(slots: Array, mask: Array) -> None:
    write_mask(slots[0].legal, mask)


@kernel
def observe_one(slots: Array, configs: Array, seat: int, zeroed: Array) -> None:
    contract.observe(slots[0].position, configs[0], seat, zeroed)


@kernel
def encoded_one(slots: Array, configs: Array, seat: int, runs: Array, scale: Array, scratch: Array, out: Array) -> None:
    observe_encoded(slots[0], configs[0], seat, runs, scale, scratch, out)


@kernel
def resample_one(slots: Array, configs: Array, seat: int, seed: np.uint64) -> None:
    redraw(slots[0], configs[0], seat, seed)
