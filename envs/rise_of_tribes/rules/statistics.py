"""What a report counts, and where a score comes from. Play never calls these."""

from paleogym.authoring import Array, each, kernel, minus, nth_bit
from paleogym.rise_of_tribes.rules.components import ACTIONS, EVENTS, FACES
from paleogym.rise_of_tribes.rules.layout import DRAWING_EVENT, Position, Tables

PARTS = ("villages", "goals", "events")
# The columns of `counts`: the four actions, then events, then goals.
EVENTS_FROM = len(ACTIONS)
GOALS_FROM = EVENTS_FROM + len(EVENTS)


@kernel
def score_parts(position: Position, tables: Tables, seat: int) -> tuple[int, ...]:
    """In the order of PARTS."""
    villages, goals = position.holdings[seat].village_points, 0
    for goal in each(position.holdings[seat].completed):
        goals += tables.printed.goals[goal].points
    return villages, goals, position.tribes[seat].score - villages - goals


@kernel
def count(before: Position, after: Position, tables: Tables, seat: int, number: int, counts: Array) -> None:
    if before.phase == DRAWING_EVENT:
        counts[before.current, EVENTS_FROM + nth_bit(before.event_deck, number)] += 1
    if seat < 0:
        return
    if number < len(ACTIONS) * len(FACES):  # the first ids put a die on an action
        counts[seat, number // len(FACES)] += 1
    for goal in each(minus(after.holdings[seat].completed, before.holdings[seat].completed)):
        counts[seat, GOALS_FROM + goal] += 1


@kernel
def round_of(position: Position, tables: Tables) -> int:
    return position.round
