"""The course of a game. In each round the tribes place their people, resolve their spots, and feed."""

from paleogym.authoring import (
    EMPTY,
    PLAYING,
    TERMINATED,
    TRUNCATED,
    clear,
    contains,
    copy_into,
    count_bits,
    each,
    first_n,
    just_if,
    kernel,
    lowest_bit,
    minus,
    natural,
    offset,
)
from paleogym.stone_age.rules.choices import placements, taken_spots
from paleogym.stone_age.rules.components import CARD_COUNT, CARD_SPOTS, HUNT, ROW_LENGTH, STACK_HEIGHT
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
from paleogym.stone_age.rules.tribe import feed, held, ready_all_tools


@kernel(inline=True)
def clockwise(tables: Tables, seat: int, steps: int) -> int:
    """The seat so many places on, for at most one lap."""
    return natural(tables.laps[natural(seat + steps)])


@kernel
def setup(position: Position, tables: Tables) -> None:
    """Give each tribe its people and goods. Chance then deals the cards and turns up the buildings."""
    for seat in range(tables.players):
        tribe = position.tribes[seat]
        tribe.people = tribe.idle = tables.starting_people[seat]
        for good in range(len(tribe.goods)):
            tribe.goods[good] = tables.starting_goods[seat, good]
        position.heights[seat] = STACK_HEIGHT
    for card in range(CARD_COUNT):
        position.deck[card] = 1
    position.deck_size = CARD_COUNT
    copy_into(position.unseen_buildings, tables.building_copies)
    position.spot = position.good = position.extra_owner = -1
    position.round = 1
    position.phase = DEALING


@kernel(inline=True)
def face_down_stacks(position: Position) -> int:
    """The stacks whose top tile has yet to be turned up."""
    return minus(held(position.heights), held(position.tops))


@kernel(inline=True)
def gaps_in_row(position: Position) -> int:
    """The places in the row that have no card."""
    return minus(first_n(ROW_LENGTH), held(position.row))


@kernel
def lay_out(position: Position) -> None:
    """Before a round: deal cards and turn up buildings until the table is full."""
    if gaps_in_row(position):
        position.phase = DEALING
    elif face_down_stacks(position):
        position.phase = REVEALING
    else:
        position.phase = PLACING


@kernel(inline=True)
def slide_cards(position: Position) -> None:
    """The unsold cards move to the cheap end of the row."""
    kept = 0
    for place in range(ROW_LENGTH):
        card = position.row[place]
        position.row[place] = 0
        position.row[kept] = card
        kept += card > 0


@kernel
def end_round(position: Position, tables: Tables) -> None:
    """The game ends if a stack is empty or the deck cannot refill the row. Otherwise the next seat starts a round."""
    for seat in range(tables.players):
        ready_all_tools(position.tribes[seat])
    stack_is_empty = held(position.heights) != first_n(tables.players)
    if stack_is_empty or count_bits(gaps_in_row(position)) > position.deck_size:
        position.phase = ENDED
    elif position.round >= tables.max_rounds:
        position.phase = CUT_SHORT
    else:
        slide_cards(position)
        position.round += 1
        position.first = position.turn = clockwise(tables, position.first, 1)
        lay_out(position)


@kernel(inline=True)
def pass_turn(position: Position, tables: Tables) -> bool:
    """Give the turn to the next seat; False if that is the starting player, so that all have had theirs."""
    position.turn = clockwise(tables, position.turn, 1)
    return position.turn != position.first


@kernel
def feed_tribes(position: Position, tables: Tables) -> bool:
    """Feed the tribes from the turn's on; False if this stops at one that is short, and must pay or starve."""
    while True:
        position.pending.owed = feed(position.tribes[natural(position.turn)])
        if position.pending.owed > 0:
            position.phase = FEEDING
            return False
        if not pass_turn(position, tables):
            return True


@kernel(inline=True)
def find_resolver(position: Position, tables: Tables) -> bool:
    """Pass the turn on until its tribe has people on a spot; False once everybody is home."""
    while position.occupied[natural(position.turn)] == EMPTY:
        if not pass_turn(position, tables):
            return False
    return True


@kernel(inline=True)
def carry_on(position: Position, tables: Tables) -> None:
    """Placing, a spot or a tribe's feeding is done: go on to the next spot, the next feeding or the next round."""
    clear(position.pending)
    position.spot = position.good = -1
    if position.phase == FEEDING:
        all_fed = not pass_turn(position, tables)
    elif find_resolver(position, tables):
        position.phase = RESOLVING
        return
    else:
        all_fed = False
    if all_fed or feed_tribes(position, tables):
        end_round(position, tables)


@kernel(inline=True)
def waiting_to_place(position: Position, tables: Tables) -> int:
    """The tribes with idle people, as steps clockwise from the turn's: from 1 to a whole lap."""
    seats = EMPTY
    for seat in range(len(position.tribes)):
        seats |= just_if(seat, position.tribes[seat].idle > 0)
    two_laps = seats | offset(seats, tables.players)
    return two_laps >> position.turn & offset(first_n(tables.players), 1)


@kernel
def first_able_to_place(position: Position, tables: Tables, waiting: int) -> int:
    """The first of the waiting tribes that has somewhere to go, or -1."""
    for steps in each(waiting):
        seat = clockwise(tables, position.turn, steps)
        if placements(position, tables, seat):
            return seat
    return -1


@kernel(inline=True)
def pass_placement(position: Position, tables: Tables) -> None:
    """The next tribe that can place does. If none can, the starting player begins to resolve."""
    waiting = waiting_to_place(position, tables)
    if waiting:
        seat = clockwise(tables, position.turn, lowest_bit(waiting))
        # A free card or the hunt is nearly always there, and quicker to find than every placement.
        cards_are_taken = minus(CARD_SPOTS, taken_spots(position)) == EMPTY
        if cards_are_taken & contains(position.occupied[seat], HUNT):
            seat = first_able_to_place(position, tables, waiting)
        if seat >= 0:
            position.turn = seat
            return
    position.turn = position.first
    carry_on(position, tables)


@kernel(inline=True)
def acting(position: Position, tables: Tables) -> int:
    """The set of the one seat that decides, which is the turn's except while item dice go round."""
    seat = position.turn
    if position.phase == PICKING:
        picked = tables.players
        for face in range(len(position.pending.items)):
            picked -= position.pending.items[face]
        seat = clockwise(tables, seat, picked)
    return just_if(seat, position.phase <= FEEDING)


@kernel
def status(position: Position, tables: Tables) -> int:
    """Whether the game goes on, has ended, or was stopped by `max_rounds`."""
    return TERMINATED if position.phase == ENDED else TRUNCATED if position.phase == CUT_SHORT else PLAYING
