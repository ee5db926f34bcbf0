"""The adapters' bookkeeping as kernels, so that a step costs a few calls whatever the number of games or seats."""

import numpy as np

from paleogym.core import contract
from paleogym.core.bits import count_legal, write_mask
from paleogym.core.chance import branch
from paleogym.core.contract import PLAYING, TERMINATED, TRUNCATED
from paleogym.core.engine import observe_encoded, return_of
from paleogym.jit.intrinsics import clear
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Struct, flag, typed

NO_ACTION = -1
_SEAT_BRANCH, _OPPONENT_BRANCH = 2, 3  # under a game's key; 0 and 1 are its dice and its random actions


class Episode(Struct):
    """The learner's part in the game of one row."""

    seat: int = typed(np.int64)
    length: int = typed(np.int64)  # the learner's steps so far
    paid: float = typed(np.float64)  # the seat's return when it was last rewarded
    total: float = typed(np.float64)  # the episode's rewards, which leave out what a start state had earned
    illegal_action: int = typed(np.int64)  # that forfeited the game, or NO_ACTION
    forfeit_return: float = typed(np.float64)
    game_over: int = flag()  # ended or forfeited, and not merely stopped by `max_episode_steps`


@kernel(inline=True)
def _game_key(lanes: Array, row: int) -> np.uint64:
    return branch(lanes[row].key, lanes[row].dealt - 1)


@kernel
def open_episodes(episodes: Array, lanes: Array, seats: Array, rows: Array) -> None:
    """Give the learner one of `seats` in the games that these rows have just been dealt."""
    for row in rows:
        clear(episodes[row])
        episodes[row].seat = seats[branch(_game_key(lanes, row), _SEAT_BRANCH) % np.uint64(len(seats))]
        episodes[row].illegal_action = NO_ACTION


@kernel
def seat_opponent(
    episodes: Array, lanes: Array, players: int, index: int, places: int, held: Array, rows: Array, keys: Array
) -> None:
    """Turn an agent's places, as bits clockwise from the learner, into its seats, and give it a key for each game."""
    for count, row in enumerate(rows):
        turned = places << episodes[row].seat
        held[row] = (turned | turned >> players) & (1 << players) - 1
        keys[count] = branch(_game_key(lanes, row), _OPPONENT_BRANCH + index)


@kernel
def pay_learners(
    slots: Array,
    configs: Array,
    episodes: Array,
    most_steps: int,
    live: Array,
    reward: Array,
    terminated: Array,
    truncated: Array,
    ended: Array,
    stepped: Array,
) -> int:
    """Write each row's reward and flags. The rows whose episodes end go into `ended`, and their number is returned."""
    config, count = configs[0], 0
    for row in range(len(slots)):
        reward[row], terminated[row], truncated[row] = 0.0, False, False
        if not stepped[row]:
            continue
        slot, episode = slots[row], episodes[row]
        forfeited = episode.illegal_action != NO_ACTION
        episode.game_over = forfeited or slot.status != PLAYING
        episode.length += 1
        if episode.game_over or config.rewards_score:
            earned = episode.forfeit_return if forfeited else return_of(slot, config, episode.seat)
            reward[row] = earned - episode.paid
            episode.paid = earned
            episode.total += reward[row]
        if episode.game_over or episode.length == most_steps:
            terminated[row] = forfeited or slot.status == TERMINATED
            truncated[row] = slot.status == TRUNCATED or episode.length == most_steps
            live[row] = False
            ended[count] = row
            count += 1
    return count


@kernel
def write_masks(slots: Array, episodes: Array, wait: int, rows: Array, masks: Array) -> None:
    """A game that is over offers `wait`, so that sampling from its mask still works."""
    for index, row in enumerate(rows):
        if episodes[row].game_over:
            clear(masks[index])
            masks[index, wait] = 1
        else:
            write_mask(slots[row].legal, masks[index])


@kernel
def write_observations(
    slots: Array, configs: Array, episodes: Array, runs: Array, scale: Array, scratch: Array, rows: Array, out: Array
) -> None:
    for index, row in enumerate(rows):
        observe_encoded(slots[row], configs[0], episodes[row].seat, runs, scale, scratch, out[index])


@kernel
def write_scores(slots: Array, configs: Array, episodes: Array, row: int, out: Array) -> None:
    """Secret points count only once the game is over."""
    for seat in range(len(out)):
        out[seat] = contract.score(slots[row].position, configs[0], seat, not episodes[row].game_over)


@kernel
def show_every_seat(
    configs: Array,
    runs: Array,
    scale: Array,
    scratch: Array,
    wait: int,
    slots: Array,
    playing: bool,
    legal: Array,
    observations: Array,
    masks: Array,
) -> int:
    """Write each seat's observation, legal set and mask in one game, and return the seats that have a decision.

    A seat with one legal action has none: the engine plays it when its place comes.
    """
    slot, config, deciding = slots[0], configs[0], 0
    acting = contract.acting(slot.position, config) if playing else 0
    clear(legal)
    clear(masks)
    for seat in range(config.players):
        observe_encoded(slot, config, seat, runs, scale, scratch, observations[seat])
        if acting >> seat & 1:
            contract.legal(slot.position, config, seat, legal[seat])
        if count_legal(legal[seat]) > 1:
            write_mask(legal[seat], masks[seat])
            deciding |= 1 << seat
        else:
            masks[seat, wait] = 1
    return deciding
