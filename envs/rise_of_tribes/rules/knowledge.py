"""What each seat knows, which is everything: goals lie face up, and decks have no order."""

from paleogym.authoring import (
    Array,
    Stream,
    clear,
    contains,
    copy_into,
    count_bits,
    kernel,
    natural,
    offset,
    overlay,
    write_flags,
    write_one_hot,
)
from paleogym.rise_of_tribes.rules.board import MAX_HEXES
from paleogym.rise_of_tribes.rules.components import ACTIONS, MAX_PLAYERS, QUEUE_LENGTH, VILLAGES
from paleogym.rise_of_tribes.rules.events import next_recipient
from paleogym.rise_of_tribes.rules.hexes import all_villages
from paleogym.rise_of_tribes.rules.layout import GIVING, OBSERVATION, Observation, Position, Tables
from paleogym.rise_of_tribes.rules.tribe import clockwise


@kernel(inline=True)
def score(position: Position, tables: Tables, seat: int, public: bool) -> int:
    """The seat's points, which are all public."""
    return position.tribes[seat].score


@kernel
def observe_auction(position: Position, tables: Tables, observer: int, out: Observation) -> None:
    """Add who may bid for the Chieftain, who leads, and who is paid next."""
    for steps in range(tables.players):
        seat, seen = clockwise(tables, observer, steps), out.players[steps]
        seen.may_bid = contains(position.pending.bidders, seat)
        seen.leads_bidding = contains(position.pending.leader, seat)
        seen.gets_next_gift = position.phase == GIVING and seat == next_recipient(position, tables)


@kernel(inline=True)
def observe(position: Position, tables: Tables, observer: int, row: Array) -> None:
    """Write every byte of the observation."""
    out, pending = overlay(row, OBSERVATION), position.pending
    current, decider = position.current, position.decider
    for steps in range(tables.players):
        seat = clockwise(tables, observer, steps)
        holdings, seen = position.holdings[seat], out.players[steps]
        copy_into(seen.tribe, position.tribes[seat])
        write_flags(seen.villages, holdings.villages)
        write_flags(seen.in_progress, holdings.in_progress)
        write_flags(seen.completed, holdings.completed)
        seen.present = 1
        seen.starts_round = seat == 0
        seen.has_turn = seat == current
        seen.decides = seat == decider
        seen.may_bid = seen.leads_bidding = seen.gets_next_gift = 0
    for steps in range(tables.players, MAX_PLAYERS):
        clear(out.players[natural(steps)])
    if pending.bidders | pending.bid:
        observe_auction(position, tables, observer, out)

    out.round = position.round
    out.rounds_left = tables.max_rounds - position.round
    terrain = position.terrain
    write_flags(out.terrain, terrain[0] | offset(terrain[1], MAX_HEXES) | offset(terrain[2], 2 * MAX_HEXES))
    write_flags(out.invaders, position.invaded)
    write_flags(out.mammoth, position.mammoth)
    write_flags(out.sabertooth, position.sabertooth)
    write_flags(out.volcano, position.volcano)
    write_flags(out.marked, pending.marked)
    write_flags(out.gathered, pending.gathered)
    write_flags(out.recycled, pending.recycled)
    write_flags(out.event_deck, position.event_deck)
    write_flags(out.event_discards, position.event_discards)
    copy_into(out.moved, pending.moved)
    write_one_hot(out.phase, position.phase)  # none, where no seat decides
    out.left = pending.left
    out.contested = pending.contested
    out.bid = pending.bid
    out.villages_left = VILLAGES - count_bits(all_villages(position))
    out.settled = position.settled
    out.has_events = tables.events
    copy_into(out.turn, position.turn)
    copy_into(out.counters, position.counters)
    clear(out.queues)
    for action in range(len(ACTIONS)):
        for place in range(QUEUE_LENGTH):
            out.queues[action, place, natural(position.queues[action, place])] = 1
    copy_into(out.printed, tables.printed)


@kernel
def resample(position: Position, tables: Tables, observer: int, stream: Stream) -> None:
    """There are no secrets to draw afresh."""
