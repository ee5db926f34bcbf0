"""The event cards: how each begins, answers later doubles and ends.

The kernels that return a bool say whether the event is now dealt with, so that the turn can go on.
"""

from paleogym.authoring import EMPTY, contains, count_bits, each, first_n, just, kernel, lowest_bit, only_if, without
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
    """An event is over."""
    position.active_events = without(position.active_events, event)
    position.event_discards |= just(event)


@kernel(inline=True)
def call_for_event(position: Position) -> bool:
    """After doubles, an event is drawn if a slot is free."""
    position.phase = DRAWING_EVENT
    return count_bits(position.active_events) == EVENT_SLOTS


@kernel
def answer_doubles(position: Position) -> bool:
    """Doubles end a Drought, add an invader, make items cheaper and move the Sabertooth. Then an event is drawn."""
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
    """Begin an event. The discards become the deck as soon as it is empty."""
    position.event_deck = without(position.event_deck, event)
    if position.event_deck == EMPTY:
        position.event_deck, position.event_discards = position.event_discards, EMPTY
    if event == INVADERS:
        position.phase = PLACING_INVADERS
    elif event == MAMMOTH:
        position.phase = PLACING_MAMMOTH
    elif event == SABERTOOTH:
        position.phase = PLACING_SABERTOOTH
    elif event == VOLCANO:
        position.event_deck |= just(VOLCANO)
        if position.volcano:
            return erupt(position, tables)
        position.phase = PLACING_VOLCANO
    elif event == ABANDONED_VILLAGE:
        discard(position, ABANDONED_VILLAGE)
        position.phase = RESETTLING
    elif event == CHIEFTAIN:
        position.pending.bidders = first_n(tables.players)
        position.phase = BIDDING
    else:
        stock_card(position, tables, event)
        return True
    return False


@kernel(inline=True)
def stock_card(position: Position, tables: Tables, event: int) -> None:
    """Put an event that needs no decision in a slot, with its counters."""
    counters = position.counters
    position.active_events |= just(event)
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
    """The Invaders land on a hex."""
    position.active_events |= just(INVADERS)
    position.invaded = just(hex)
    position.counters.invaders = FIRST_INVADERS
    position.crowd[hex] += FIRST_INVADERS


@kernel(inline=True)
def remove_invaders(position: Position, count: int, attacker_present: bool) -> None:
    """Invaders fall. The last scores for the current player, if still in the hex."""
    position.counters.invaders -= count
    position.crowd[lowest_bit(position.invaded)] -= count
    if position.counters.invaders == 0:
        position.invaded = EMPTY
        position.tribes[position.current].score += only_if(INVADER_POINTS, attacker_present)
        discard(position, INVADERS)


@kernel
def place_sabertooth(position: Position, tables: Tables, hex: int) -> None:
    """The Sabertooth goes to a hex, and takes a member of each tribe there."""
    position.active_events |= just(SABERTOOTH)
    position.sabertooth = just(hex)
    for seat in range(tables.players):
        add_members(position, seat, hex, -min(position.tribes[seat].members[hex], 1))
    abandon_villages(position)


@kernel(inline=True)
def members_by_volcano(position: Position, seat: int) -> int:
    """The seat's members on the Volcano's two hexes."""
    members = 0
    for hex in each(position.volcano):
        members += position.tribes[seat].members[hex]
    return members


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
    """Each tribe beside the Volcano gains a stone, and then loses members."""
    for seat in range(tables.players):
        if position.holdings[seat].occupied & position.volcano:
            gain(position.tribes[seat], STONE, 1)
    return find_victim(position, tables, position.current, False)


@kernel
def bid_or_drop_out(position: Position, tables: Tables, seat: int, bids: bool) -> bool:
    """The Chieftain's auction. The last bidder scores, and then pays unless that has won the game."""
    pending = position.pending
    if bids:
        pending.bid += 1
        pending.leader = just(seat)
    else:
        pending.bidders = without(pending.bidders, seat)
    if pending.bidders != pending.leader:
        seat = clockwise(tables, seat, 1)
        while not contains(pending.bidders, seat):
            seat = clockwise(tables, seat, 1)
        position.decider = seat
        return False
    if pending.bid == 0:
        position.event_deck |= just(CHIEFTAIN)
        return True
    discard(position, CHIEFTAIN)
    position.phase, position.decider = GIVING, lowest_bit(pending.leader)
    position.tribes[position.decider].score += 2 if pending.bid >= HIGH_BID else 1
    pending.left, pending.bidders, pending.leader = pending.bid, EMPTY, EMPTY
    return winners(position, tables) != EMPTY


@kernel(inline=True)
def next_recipient(position: Position, tables: Tables) -> int:
    """The Chieftain's bid goes to the rivals one resource at a time, clockwise."""
    given = position.pending.bid - position.pending.left
    return clockwise(tables, position.decider, 1 + given % (tables.players - 1))
