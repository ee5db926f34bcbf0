"""The event cards: how each begins, answers later doubles and ends.

The kernels that return a bool say whether the event is now dealt with, so that the turn can go on.
"""

from paleogym.authoring import count_bits, kernel, lowest_bit
from paleogym.rise_of_tribes.rules.components import (
    ABANDONED_VILLAGE,
    CHIEFTAIN,
    DISCOVERY,
    DISCOVERY_STOCK,
    DROUGHT,
    EVENT_SLOTS,
    FIRST_INVADERS,
    FIRST_ITEM,
    FIRST_PLENTIFUL,
    HIGH_BID,
    INVADER_POINTS,
    INVADERS,
    ITEM_PRICE,
    KNOWLEDGE_USES,
    MAMMOTH,
    MAX_INVADERS,
    MILD_WINTER,
    PLENTIFUL_STOCK,
    SABERTOOTH,
    SHARED_KNOWLEDGE,
    STONE,
    VOLCANO,
    VOLCANO_LOSSES,
)
from paleogym.rise_of_tribes.rules.hexes import abandon_villages, add_members
from paleogym.rise_of_tribes.rules.layout import (
    BIDDING,
    DRAWING_EVENT,
    ERUPTING,
    GIVING,
    MOVING_SABERTOOTH,
    PLACING_INVADERS,
    PLACING_MAMMOTH,
    PLACING_SABERTOOTH,
    PLACING_VOLCANO,
    RESETTLING,
    Position,
    Tables,
)
from paleogym.rise_of_tribes.rules.tribe import at_least, clockwise, gain, winners


@kernel(inline=True)
def discard(position: Position, event: int) -> None:
    position.active_events &= ~(1 << event)
    position.event_discards |= 1 << event


@kernel(inline=True)
def call_for_event(position: Position) -> bool:
    """After doubles, an event is drawn if a slot is free."""
    position.phase = DRAWING_EVENT
    return count_bits(position.active_events) == EVENT_SLOTS


@kernel
def answer_doubles(position: Position) -> bool:
    counters = position.counters
    if counters.drought:
        counters.drought = 0
        discard(position, DROUGHT)
    if 0 < counters.invaders < MAX_INVADERS:
        counters.invaders += 1
        position.crowd[lowest_bit(position.invaded)] += 1
    for item in range(len(counters.prices)):
        if counters.prices[item]:
            counters.prices[item] -= 1
            if counters.prices[item] == 0:
                discard(position, FIRST_ITEM + item)
    if position.sabertooth:
        position.phase = MOVING_SABERTOOTH
        return False
    return call_for_event(position)


@kernel
def draw_event(position: Position, tables: Tables, event: int) -> bool:
    position.event_deck ^= 1 << event
    if position.event_deck == 0:
        position.event_deck, position.event_discards = position.event_discards, 0
    if event == INVADERS:
        position.phase = PLACING_INVADERS
    elif event == MAMMOTH:
        position.phase = PLACING_MAMMOTH
    elif event == SABERTOOTH:
        position.phase = PLACING_SABERTOOTH
    elif event == VOLCANO:
        position.event_deck |= 1 << VOLCANO
        if position.volcano:
            return erupt(position, tables)
        position.phase = PLACING_VOLCANO
    elif event == ABANDONED_VILLAGE:
        discard(position, ABANDONED_VILLAGE)
        position.phase = RESETTLING
    elif event == CHIEFTAIN:
        position.pending.bidders = (1 << tables.players) - 1
        position.phase = BIDDING
    else:
        stock_card(position, tables, event)
        return True
    return False


@kernel(inline=True)
def stock_card(position: Position, tables: Tables, event: int) -> None:
    counters = position.counters
    position.active_events |= 1 << event
    if event == DISCOVERY:
        for resource in range(len(counters.discovery)):
            counters.discovery[resource] = DISCOVERY_STOCK
    elif event == DROUGHT:
        counters.drought = 1
    elif event == MILD_WINTER:
        counters.mild_winter = tables.players
    elif event == SHARED_KNOWLEDGE:
        counters.shared_knowledge = KNOWLEDGE_USES
    elif event >= FIRST_ITEM:
        counters.prices[event - FIRST_ITEM] = ITEM_PRICE
    else:
        counters.plentiful[event - FIRST_PLENTIFUL] = PLENTIFUL_STOCK


@kernel(inline=True)
def place_invaders(position: Position, hex: int) -> None:
    position.active_events |= 1 << INVADERS
    position.invaded = 1 << hex
    position.counters.invaders = FIRST_INVADERS
    position.crowd[hex] += FIRST_INVADERS


@kernel(inline=True)
def remove_invaders(position: Position, count: int, witnessed: bool) -> None:
    """`witnessed` says whether the current player is still in their hex as they fall."""
    position.counters.invaders -= count
    position.crowd[lowest_bit(position.invaded)] -= count
    if position.counters.invaders == 0:
        position.invaded = 0
        position.tribes[position.current].score += INVADER_POINTS * witnessed
        discard(position, INVADERS)


@kernel
def place_sabertooth(position: Position, tables: Tables, hex: int) -> None:
    position.active_events |= 1 << SABERTOOTH
    position.sabertooth = 1 << hex
    for seat in range(tables.players):
        add_members(position, seat, hex, -min(position.tribes[seat].members[hex], 1))
    abandon_villages(position)


@kernel(inline=True)
def members_by_volcano(position: Position, seat: int) -> int:
    members, hexes = position.tribes[seat].members, position.volcano
    return members[lowest_bit(hexes)] + members[lowest_bit(hexes & hexes - 1)]


@kernel
def find_victim(position: Position, tables: Tables, seat: int, next_seat: bool) -> bool:
    """Pass the Volcano on in turn order, to the first tribe that loses members to it."""
    losses = VOLCANO_LOSSES[lowest_bit(at_least(position.turn.dice, 2))]
    while True:
        if next_seat:
            seat = clockwise(tables, seat, 1)
            if seat == position.current:
                return True
        next_seat = True
        position.pending.left = min(losses, members_by_volcano(position, seat))
        if position.pending.left:
            position.phase, position.decider = ERUPTING, seat
            return False


@kernel
def erupt(position: Position, tables: Tables) -> bool:
    for seat in range(tables.players):
        if position.holdings[seat].occupied & position.volcano:
            gain(position.tribes[seat], STONE, 1)
    return find_victim(position, tables, position.current, False)


@kernel
def bid_or_drop_out(position: Position, tables: Tables, seat: int, bids: bool) -> bool:
    pending = position.pending
    if bids:
        pending.bid += 1
        pending.leader = 1 << seat
    else:
        pending.bidders ^= 1 << seat
    if pending.bidders != pending.leader:
        seat = clockwise(tables, seat, 1)
        while not pending.bidders >> seat & 1:
            seat = clockwise(tables, seat, 1)
        position.decider = seat
        return False
    if pending.bid == 0:
        position.event_deck |= 1 << CHIEFTAIN
        return True
    discard(position, CHIEFTAIN)
    position.phase, position.decider = GIVING, lowest_bit(pending.leader)
    position.tribes[position.decider].score += 1 + (pending.bid >= HIGH_BID)
    pending.left, pending.bidders, pending.leader = pending.bid, 0, 0
    return winners(position, tables) != 0


@kernel(inline=True)
def next_recipient(position: Position, tables: Tables) -> int:
    """The Chieftain's bid goes to the rivals one resource at a time, clockwise."""
    given = position.pending.bid - position.pending.left
    return clockwise(tables, position.decider, 1 + given % (tables.players - 1))
