"""Generic kernels that play many games, one to a row. Callers have checked every index."""

import numpy as np

from paleogym.core import contract
from paleogym.core.bits import allows, write_mask
from paleogym.core.chance import Stream, branch
from paleogym.core.contract import PLAYING, TERMINATED, TRUNCATED, Config
from paleogym.core.engine import (
    Slot,
    advance,
    observe_encoded,
    open_game,
    play,
    random_action,
    return_of,
    win_return,
    winners_of,
)
from paleogym.jit.intrinsics import clear, copy_into, prefetch
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array, Struct, flag, nested, typed

MOST_DEALS = 1000  # in search of a game that chance and forced moves alone do not finish
_FETCHED_UNASKED = 1024  # bytes; smaller slots are read so densely that the processor fetches ahead itself


class Lane(Struct):
    """What outlives each game of a row."""

    key: np.uint64 = typed(np.uint64)  # the row's n-th game has the key branch(key, n)
    dealt: int = typed(np.int64)
    action_stream: Stream = nested(Stream)  # for random actions, apart from the dice
    restarted: int = flag()  # the last step ended a game, which is kept in `finals`


@kernel
def deal_next(slot: Slot, config: Config, lane: Lane, wants_decision: bool) -> None:
    """Deal the lane's next game or, if asked, its next that has a decision in it."""
    # Each kernel between a batch and `play` compiles all the rules again, so this one does not call `deal`.
    for _ in range(MOST_DEALS):
        key = branch(lane.key, lane.dealt)
        lane.dealt += 1
        lane.action_stream.state = branch(key, 1)
        open_game(slot, config, key)
        play(slot, config, -1)
        if slot.status == PLAYING or not wants_decision:
            return


@kernel
def deal_rows(slots: Array, configs: Array, lanes: Array, where: Array, autoreset: bool) -> None:
    for row in range(len(slots)):
        if where[row]:
            deal_next(slots[row], configs[0], lanes[row], autoreset)


@kernel
def first_illegal(slots: Array, actions: Array, where: Array, num_actions: int) -> int:
    """The first row whose action is not legal, or -1."""
    for row in range(len(slots)):
        if where[row] and not (0 <= actions[row] < num_actions and allows(slots[row].legal, actions[row])):
            return row
    return -1


@kernel
def random_rows(slots: Array, lanes: Array, idle_action: int, out: Array) -> None:
    for row in range(len(slots)):
        slot = slots[row]
        out[row] = random_action(slot, lanes[row].action_stream) if slot.status == PLAYING else idle_action


@kernel
def play_rows(slots: Array, configs: Array, actions: Array, where: Array) -> None:
    for row in range(len(slots)):
        if where[row]:
            play(slots[row], configs[0], actions[row])


@kernel(inline=True)
def show(slot: Slot, config: Config, needs_zeros: bool, observation: Array, mask: Array) -> None:
    """Write the player's observation and mask. A finished game is shown as seat 0 sees it."""
    if needs_zeros:
        clear(observation)
    contract.observe(slot.position, config, max(slot.player, 0), observation)
    write_mask(slot.legal, mask)


@kernel
def show_rows(slots: Array, configs: Array, where: Array, observation: Array, mask: Array, player: Array) -> None:
    for row in range(len(slots)):
        if where[row]:
            show(slots[row], configs[0], True, observation[row], mask[row])
            player[row] = slots[row].player


@kernel
def _account(
    config: Config,
    autoreset: bool,
    stepped: bool,
    slot: Slot,
    lane: Lane,
    row: int,
    finals: Array,
    paid: Array,
    results: tuple[Array, Array, Array, Array],
) -> None:
    """Pay a row, and report and keep its game if that is over. It is apart so that stepping has a tight loop."""
    reward, terminated, truncated, final_scores = results
    over = slot.status != PLAYING
    lane.restarted = over and autoreset
    if over:
        terminated[row] = slot.status == TERMINATED
        truncated[row] = slot.status == TRUNCATED
        for seat in range(config.players):
            final_scores[row, seat] = contract.score(slot.position, config, seat, False)
    if not stepped:
        return
    for seat in range(config.players):
        earned = return_of(slot, config, seat)
        reward[row, seat] = earned - paid[row, seat]
        paid[row, seat] = earned
    if over and autoreset:
        copy_into(finals[row], slot)
        clear(paid[row])


@kernel
def step_legal_rows(
    configs: Array,
    autoreset: bool,
    needs_zeros: bool,
    slots: Array,
    lanes: Array,
    finals: Array,
    paid: Array,
    observation: Array,
    mask: Array,
    player: Array,
    reward: Array,
    terminated: Array,
    truncated: Array,
    final_scores: Array,
    actions: Array,
    where: Array,
) -> None:
    """Play, pay, restart and show each game."""
    config = configs[0]
    clear(reward)
    clear(terminated)
    clear(truncated)
    clear(final_scores)
    for row in range(len(slots)):
        slot = slots[row]
        if slots.itemsize > _FETCHED_UNASKED:
            prefetch(slots[min(row + 2, len(slots) - 1)])
        stepped = where[row]
        if stepped:
            play(slot, config, actions[row])
        lanes[row].restarted = False
        if slot.status != PLAYING or config.rewards_score:
            results = reward, terminated, truncated, final_scores
            _account(config, autoreset, stepped, slot, lanes[row], row, finals, paid, results)
            if stepped and lanes[row].restarted:
                deal_next(slot, config, lanes[row], True)
        if stepped:
            show(slot, config, needs_zeros, observation[row], mask[row])
            player[row] = slot.player


@kernel
def step_rows(
    configs: Array,
    autoreset: bool,
    needs_zeros: bool,
    slots: Array,
    lanes: Array,
    finals: Array,
    paid: Array,
    observation: Array,
    mask: Array,
    player: Array,
    reward: Array,
    terminated: Array,
    truncated: Array,
    final_scores: Array,
    actions: Array,
    where: Array,
) -> int:
    """The same, unless an action is illegal. Returns its row, or else -1."""
    illegal = first_illegal(slots, actions, where, mask.shape[1])
    if illegal < 0:
        kept = slots, lanes, finals, paid
        shown = observation, mask, player, reward, terminated, truncated, final_scores
        step_legal_rows(*((configs, autoreset, needs_zeros) + kept + shown + (actions, where)))
    return illegal


@kernel
def observe_rows(slots: Array, configs: Array, seats: Array, zeroed: Array) -> None:
    for row in range(len(slots)):
        contract.observe(slots[row].position, configs[0], seats[row], zeroed[row])


@kernel
def encoded_rows(
    slots: Array, configs: Array, seats: Array, runs: Array, scale: Array, scratch: Array, out: Array
) -> None:
    for row in range(len(slots)):
        observe_encoded(slots[row], configs[0], seats[row], runs, scale, scratch, out[row])


@kernel
def mask_rows(slots: Array, out: Array) -> None:
    for row in range(len(slots)):
        write_mask(slots[row].legal, out[row])


@kernel
def returns_rows(slots: Array, configs: Array, out: Array) -> None:
    for row in range(len(slots)):
        for seat in range(configs[0].players):
            out[row, seat] = return_of(slots[row], configs[0], seat)


@kernel
def write_win_returns(slots: Array, configs: Array, where: Array, out: Array) -> None:
    for row in range(len(slots)):
        if where[row]:
            for seat in range(configs[0].players):
                out[row, seat] = win_return(slots[row], configs[0], seat)


@kernel
def results_rows(slots: Array, configs: Array, scores: Array, won: Array) -> None:
    config = configs[0]
    for row in range(len(slots)):
        winners = winners_of(slots[row], config)
        for seat in range(config.players):
            scores[row, seat] = contract.score(slots[row].position, config, seat, False)
            won[row, seat] = winners >> seat & 1


@kernel
def play_random_games(slots: Array, configs: Array, lanes: Array, games: int) -> int:
    """Deal and finish so many random games in each row; return the number of decisions."""
    steps = 0
    for row in range(len(slots)):
        slot, lane = slots[row], lanes[row]
        for _ in range(games):
            deal_next(slot, configs[0], lane, False)
            while slot.status == PLAYING:
                advance(slot, configs[0], random_action(slot, lane.action_stream), True, True)
                steps += 1
    return steps
