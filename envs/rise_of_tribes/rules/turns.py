"""The course of a game: setting up, the five steps of a turn, and the end."""

from paleogym.authoring import (
    PLAYING,
    TERMINATED,
    TRUNCATED,
    clear,
    contains,
    count_bits,
    each,
    just,
    just_if,
    kernel,
    only_if,
)
from paleogym.rise_of_tribes.rules.components import ACTIONS, EARLY_EVENTS, MEMBERS, QUEUE_LENGTH
from paleogym.rise_of_tribes.rules.conflict import fight, shots_at
from paleogym.rise_of_tribes.rules.goals import put_under_deck
from paleogym.rise_of_tribes.rules.hexes import abandon_villages, overfull, rival_hexes
from paleogym.rise_of_tribes.rules.layout import (
    ACTING,
    CUT_SHORT,
    DEVELOPING,
    ENDED,
    LAYING_MAP,
    PLACING,
    RETURNING,
    ROLLING,
    SHOOTING,
    Position,
    Tables,
)
from paleogym.rise_of_tribes.rules.tribe import clockwise, stock, winners


@kernel
def setup(position: Position, tables: Tables) -> None:
    """Fill the supplies, decks and queues. Chance then lays the map and deals the village costs."""
    for seat in range(tables.players):
        position.tribes[seat].supply = MEMBERS
        put_under_deck(position, seat, tables.deck)
    for action in range(len(ACTIONS)):
        for place in range(QUEUE_LENGTH):
            position.queues[action, place] = tables.first_queue[place]
    position.event_deck = only_if(EARLY_EVENTS, tables.events)
    position.round = 1
    position.phase = LAYING_MAP


@kernel(inline=True)
def pass_turn(position: Position, tables: Tables) -> None:
    """The next seat becomes the current player."""
    position.current = position.decider = clockwise(tables, position.current, 1)


@kernel(inline=True)
def pass_placement(position: Position, tables: Tables) -> None:
    """The next seat places its tribe or, once all have, seat 0 rolls."""
    pass_turn(position, tables)
    position.phase = PLACING if position.current else ROLLING


@kernel(inline=True)
def end_turn(position: Position, tables: Tables) -> None:
    """The next player scores their villages, which is step 1."""
    clear(position.turn)
    last_seat = position.current == tables.players - 1
    if last_seat & (position.round == tables.max_rounds):
        position.phase = CUT_SHORT
        return
    position.round += last_seat
    pass_turn(position, tables)
    holdings = position.holdings[position.current]
    position.tribes[position.current].score += count_bits(holdings.villages)
    holdings.village_points += count_bits(holdings.villages)
    position.phase = ENDED if winners(position, tables) else ROLLING if holdings.occupied else RETURNING


@kernel
def resolve_conflicts(position: Position, tables: Tables) -> bool:
    """Step 4; False if it stops for the Bow. No conflict affects another, so they go in hex order."""
    for hex in each(overfull(position)):
        if winners(position, tables):
            break
        contested = contains(rival_hexes(position, position.current), hex)
        if shots_at(position, hex):
            pending = position.pending
            pending.marked, pending.left, pending.contested = just(hex), shots_at(position, hex), contested
            position.phase = SHOOTING
            return False
        fight(position, hex, contested)
    return True


@kernel(inline=True)
def carry_on(position: Position, tables: Tables) -> None:
    """An event, an action, a conflict or a part of step 5 is done: go on to the next."""
    clear(position.pending)
    position.decider = position.current
    abandon_villages(position)
    if stock(position.turn.dice):
        position.phase = ACTING
    elif position.phase == DEVELOPING or resolve_conflicts(position, tables):
        position.phase = DEVELOPING
    if winners(position, tables):
        position.phase = ENDED


@kernel(inline=True)
def acting(position: Position, tables: Tables) -> int:
    """The set of the one seat that decides."""
    return just_if(position.decider, position.phase < ROLLING)


@kernel
def status(position: Position, tables: Tables) -> int:
    """Whether the game goes on, has ended, or was stopped by `max_rounds`."""
    return TERMINATED if position.phase == ENDED else TRUNCATED if position.phase == CUT_SHORT else PLAYING
