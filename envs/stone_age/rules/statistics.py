"""What a report counts, and where a score comes from. Play never calls these."""

from paleogym.authoring import Array, each, kernel, minus
from paleogym.stone_age.rules import actions
from paleogym.stone_age.rules.components import CARD_COUNT, SPOTS
from paleogym.stone_age.rules.knowledge import score
from paleogym.stone_age.rules.layout import Position, Tables
from paleogym.stone_age.rules.tribe import culture_points, goods_points

PARTS = ("buildings", "starvation", "card points", "culture", "trades", "resources", "earlier")
# The columns of `counts`: spots, then cards, then kinds of building.
CARDS_FROM = len(SPOTS)
BUILDINGS_FROM = CARDS_FROM + CARD_COUNT


@kernel
def card_points(position: Position, tables: Tables, seat: int) -> int:
    """What the seat's cards scored when it bought them."""
    points = 0
    for card in each(position.owned[seat]):
        points += tables.cards[card].gain.points
    return points


@kernel
def score_parts(position: Position, tables: Tables, seat: int) -> tuple[int, ...]:
    """In the order of PARTS."""
    tribe = position.tribes[seat]
    starvation, earlier, cards = (
        -position.starved[seat],
        position.loaded_with[seat],
        card_points(position, tables, seat),
    )
    extra = position.extra_card if position.extra_owner == seat else 0
    culture = culture_points(tribe.collection.symbols, tables.cards[extra].scores.symbols)
    trades = score(position, tables, seat, False) - tribe.score - culture - goods_points(tribe)
    return tribe.score - starvation - cards - earlier, starvation, cards, culture, trades, goods_points(tribe), earlier


@kernel
def count(before: Position, after: Position, tables: Tables, seat: int, number: int, counts: Array) -> None:
    if seat < 0:
        return
    if number < actions.RESOLVE:
        counts[seat, tables.placements[number, 0]] += 1
    for card in each(minus(after.owned[seat], before.owned[seat])):
        counts[seat, CARDS_FROM + card - 1] += 1
    for stack in range(tables.players):
        if after.heights[stack] < before.heights[stack]:
            counts[seat, BUILDINGS_FROM + before.tops[stack] - 1] += 1


@kernel
def round_of(position: Position, tables: Tables) -> int:
    return position.round
