"""What each seat knows, which is everything: goals lie face up, and decks have no order."""

from paleogym.authoring import Array, Stream, clear, copy_into, count_bits, kernel, overlay
from paleogym.jit.intrinsics import mark_spilling, natural, spread_16_bits
from paleogym.rise_of_tribes.rules.board import MAX_HEXES
from paleogym.rise_of_tribes.rules.components import ACTIONS, MAX_PLAYERS, QUEUE_LENGTH, TERRAINS, VILLAGES
from paleogym.rise_of_tribes.rules.events import next_recipient
from paleogym.rise_of_tribes.rules.hexes import all_villages
from paleogym.rise_of_tribes.rules.layout import GIVING, OBSERVATION, ROLLING, Observation, Position, Tables
from paleogym.rise_of_tribes.rules.tribe import clockwise


@kernel(inline=True)
def score(position: Position, tables: Tables, seat: int, public: bool) -> int:
    return position.tribes[seat].score


@kernel
def observe_auction(position: Position, tables: Tables, observer: int, out: Observation) -> None:
    for steps in range(tables.players):
        seat, seen = clockwise(tables, observer, steps), out.players[steps]
        seen.may_bid = position.pending.bidders >> seat & 1
        seen.leads_bidding = position.pending.leader >> seat & 1
        seen.gets_next_gift = position.phase == GIVING and seat == next_recipient(position, tables)


@kernel(inline=True)
def observe(position: Position, tables: Tables, observer: int, row: Array) -> None:
    # Fields spill into those that follow (15 flags are spread as 16), so they are written in their order.
    out, pending = overlay(row, OBSERVATION), position.pending
    current, decider = position.current, position.decider
    for steps in range(tables.players):
        seat = clockwise(tables, observer, steps)
        holdings, seen = position.holdings[seat], out.players[steps]
        copy_into(seen.tribe, position.tribes[seat])
        spread_16_bits(seen.villages, 0, holdings.villages)
        spread_16_bits(seen.in_progress, 0, holdings.in_progress)
        spread_16_bits(seen.completed, 0, holdings.completed)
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
    for terrain in range(len(TERRAINS)):
        spread_16_bits(out.terrain, MAX_HEXES * terrain, position.terrain[terrain])
    spread_16_bits(out.invaders, 0, position.invaded)
    spread_16_bits(out.mammoth, 0, position.mammoth)
    spread_16_bits(out.sabertooth, 0, position.sabertooth)
    spread_16_bits(out.volcano, 0, position.volcano)
    spread_16_bits(out.marked, 0, pending.marked)
    spread_16_bits(out.gathered, 0, pending.gathered)
    spread_16_bits(out.recycled, 0, pending.recycled)
    spread_16_bits(out.event_deck, 0, position.event_deck)
    spread_16_bits(out.event_discards, 0, position.event_discards)
    copy_into(out.moved, pending.moved)
    mark_spilling(out.phase, min(position.phase, ROLLING))  # none, where no seat decides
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
