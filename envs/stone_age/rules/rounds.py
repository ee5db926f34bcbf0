"""The course of a game: who places, resolves and feeds next, and when it ends."""

from paleogym.authoring import PLAYING, TERMINATED, TRUNCATED, clear, copy_into, kernel, lowest_bit
from paleogym.jit.intrinsics import natural
from paleogym.stone_age.rules.choices import placements
from paleogym.stone_age.rules.components import CARD_COUNT, FIRST_CARD, FOOD, HUNT, ROW_LENGTH, STACK_HEIGHT
from paleogym.stone_age.rules.layout import (
    CUT_SHORT,
    DEALING,
    ENDED,
    FEEDING,
    PICKING,
    PLACING,
    RESOLVING,
    REVEALING,
    Position,
    Tables,
)
from paleogym.stone_age.rules.tribe import feed, ready_all_tools

CARD_SPOTS = (1 << ROW_LENGTH) - 1 << FIRST_CARD


@kernel(inline=True)
def clockwise(tables: Tables, seat: int, steps: int) -> int:
    """The seat so many places on, for at most one lap."""
    return natural(tables.laps[natural(seat + steps)])


@kernel
def setup(position: Position, tables: Tables) -> None:
    for seat in range(tables.players):
        tribe = position.tribes[seat]
        tribe.people = tribe.idle = 5
        tribe.goods[FOOD] = 12
        position.heights[seat] = STACK_HEIGHT
    for card in range(CARD_COUNT):
        position.deck[card] = 1
    position.deck_size = CARD_COUNT
    copy_into(position.unseen_buildings, tables.building_copies)
    position.spot = position.good = position.extra_owner = -1
    position.round = 1
    position.phase = DEALING


@kernel(inline=True)
def hidden_stack(position: Position) -> int:
    """The first stack whose top tile is still face down, or -1."""
    for stack in range(len(position.tops)):
        if position.heights[stack] > 0 and position.tops[stack] == 0:
            return stack
    return -1


@kernel
def lay_out(position: Position) -> None:
    """Before a round: deal cards and turn up buildings until the table is full."""
    if position.row[ROW_LENGTH - 1] == 0:
        position.phase = DEALING
    else:
        position.phase = REVEALING if hidden_stack(position) >= 0 else PLACING


@kernel
def end_round(position: Position, tables: Tables) -> None:
    gaps = 0
    for price in range(ROW_LENGTH):
        gaps += position.row[price] == 0
    over = gaps > position.deck_size
    for seat in range(tables.players):
        over |= position.heights[seat] == 0
        ready_all_tools(position.tribes[seat])
    if over or position.round >= tables.max_rounds:
        position.phase = ENDED if over else CUT_SHORT
        return
    kept = 0
    for price in range(ROW_LENGTH):
        card = position.row[price]
        position.row[price] = 0
        position.row[kept] = card
        kept += card > 0
    position.round += 1
    position.first = position.turn = clockwise(tables, position.first, 1)
    lay_out(position)


@kernel
def continue_feeding(position: Position, tables: Tables, next_seat: bool) -> None:
    """Feed the tribes in turn, until one is short or the round is over."""
    while True:
        if next_seat:
            position.turn = clockwise(tables, position.turn, 1)
            if position.turn == position.first:
                end_round(position, tables)
                return
        next_seat = True
        position.pending.owed = feed(position.tribes[position.turn])
        if position.pending.owed > 0:
            position.phase = FEEDING
            return


@kernel(inline=True)
def carry_on(position: Position, tables: Tables) -> None:
    """A spot or a feeding is done: go on to the next."""
    clear(position.pending)
    position.spot = position.good = -1
    if position.phase == FEEDING:
        continue_feeding(position, tables, True)
        return
    position.phase = RESOLVING
    while position.occupied[natural(position.turn)] == 0:
        position.turn = clockwise(tables, position.turn, 1)
        if position.turn == position.first:
            continue_feeding(position, tables, False)
            return


@kernel
def first_to_place(position: Position, tables: Tables, queue: int) -> int:
    """Of the seats that are these bits' steps after the turn's, the first with somewhere to go, or -1."""
    while queue:
        seat = clockwise(tables, position.turn, 1 + lowest_bit(queue))
        if placements(position, tables, seat):
            return seat
        queue &= queue - 1
    return -1


@kernel(inline=True)
def pass_placement(position: Position, tables: Tables) -> None:
    """The next seat that can place does; if none can, the starting player resolves."""
    waiting = taken = 0
    for seat in range(len(position.tribes)):
        waiting |= int(position.tribes[seat].idle > 0) << seat
        taken |= position.occupied[seat]
    queue = (waiting | waiting << tables.players) >> position.turn + 1 & (1 << tables.players) - 1
    if queue:
        seat = clockwise(tables, position.turn, 1 + lowest_bit(queue))
        # A free card or the hunt is nearly always there, and quicker to find than every placement.
        if not ~taken & CARD_SPOTS | ~position.occupied[seat] & 1 << HUNT:
            seat = first_to_place(position, tables, queue)
        if seat >= 0:
            position.turn = seat
            return
    position.turn = position.first
    carry_on(position, tables)


@kernel(inline=True)
def acting(position: Position, tables: Tables) -> int:
    seat = position.turn
    if position.phase == PICKING:
        picked = tables.players
        for face in range(len(position.pending.items)):
            picked -= position.pending.items[face]
        seat = clockwise(tables, seat, picked)
    return int(position.phase <= FEEDING) << seat


@kernel
def status(position: Position, tables: Tables) -> int:
    return TERMINATED if position.phase == ENDED else TRUNCATED if position.phase == CUT_SHORT else PLAYING
