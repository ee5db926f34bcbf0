"""Goal cards: drawing, recycling, and what completes them. For sets of goals, see `core/sets.py`."""

from paleogym.authoring import EMPTY, contains, count_bits, just, just_if, kernel, only_if, without
from paleogym.rise_of_tribes.rules.components import (
    CONNECTED_MAJORITY,
    CONTROL_EACH_TERRAIN,
    FOREST,
    GATHER_RESOURCES,
    KINDS,
    LAKE,
    MAX_COST,
    MAX_GATHERED,
    MAX_GOALS,
    MOUNTAIN,
    OCCUPY_HEXES,
    OCCUPY_LAKES,
    RESOURCES,
    SURVIVE_CONFLICTS,
)
from paleogym.rise_of_tribes.rules.hexes import controlled, largest_group, majorities
from paleogym.rise_of_tribes.rules.layout import Position, Tables
from paleogym.rise_of_tribes.rules.tribe import pay


@kernel
def put_under_deck(position: Position, seat: int, goals: int) -> None:
    """The goals become the lowest layer."""
    deck = position.tribes[seat].deck
    lowest = 0
    for goal in range(MAX_GOALS):
        lowest = max(lowest, deck[goal])
    for goal in range(MAX_GOALS):
        deck[goal] += only_if(lowest + 1, contains(goals, goal))
    if lowest == 0:
        position.holdings[seat].deck_top = goals


@kernel
def draw_goal(position: Position, seat: int, goal: int) -> None:
    """Take a goal from the top layer of the deck."""
    deck, holdings = position.tribes[seat].deck, position.holdings[seat]
    deck[goal] = 0
    holdings.deck_top = without(holdings.deck_top, goal)
    holdings.in_progress |= just(goal)
    if holdings.deck_top == EMPTY:  # each layer moves up
        for other in range(MAX_GOALS):
            deck[other] -= deck[other] > 0
            holdings.deck_top |= just_if(other, deck[other] == 1)


@kernel(inline=True)
def progress(position: Position, tables: Tables, seat: int, condition: int) -> int:
    """The number that an achievement compares with its size. Deeds are the current player's."""
    occupied = position.holdings[seat].occupied
    if condition < OCCUPY_HEXES:
        return count_bits(occupied & position.terrain[condition - OCCUPY_LAKES])
    if condition == OCCUPY_HEXES:
        return count_bits(occupied)
    if condition == CONNECTED_MAJORITY:
        return largest_group(tables, majorities(position, seat))
    if condition == CONTROL_EACH_TERRAIN:
        alone, terrain = controlled(position, seat), position.terrain
        return min(
            count_bits(alone & terrain[LAKE]),
            count_bits(alone & terrain[FOREST]),
            count_bits(alone & terrain[MOUNTAIN]),
        )
    if condition == GATHER_RESOURCES:
        return position.turn.gathered
    return position.turn.survived if condition == SURVIVE_CONFLICTS else position.turn.destroyed


@kernel(inline=True)
def completable(position: Position, tables: Tables, seat: int) -> int:
    """The goals in progress that the seat can pay for, and whose condition, if any, it meets."""
    affordable = position.holdings[seat].in_progress
    for resource in range(len(RESOURCES)):
        affordable &= tables.within_cost[resource, min(position.tribes[seat].goods[resource], MAX_COST)]
    met = tables.developments
    for condition in range(OCCUPY_LAKES, len(KINDS)):
        # Only the search for a group is dear enough to skip.
        if condition != CONNECTED_MAJORITY or affordable & tables.within_size[condition, MAX_GATHERED]:
            met |= tables.within_size[condition, progress(position, tables, seat, condition)]
    return affordable & met


@kernel(inline=True)
def complete(position: Position, tables: Tables, seat: int, goal: int) -> None:
    """Pay for a goal and score it. A development's effect lasts from now on."""
    tribe, holdings, face = position.tribes[seat], position.holdings[seat], tables.printed.goals[goal]
    pay(tribe, face.cost)
    tribe.score += face.points
    holdings.in_progress = without(holdings.in_progress, goal)
    holdings.completed |= just(goal)
    if contains(tables.developments, goal):
        tribe.effects[tables.kinds[goal]] += face.size
