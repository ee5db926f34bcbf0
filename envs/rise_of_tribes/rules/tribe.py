"""Seats, stocks and the strength of actions."""

from paleogym.authoring import EMPTY, Array, just_if, kernel, natural, only_if
from paleogym.rise_of_tribes.rules.components import MAX_PLAYERS, MOON, NEITHER, SUN, WINNING_SCORE
from paleogym.rise_of_tribes.rules.layout import MAX_STOCK, Position, Tables, Tribe


@kernel(inline=True)
def clockwise(tables: Tables, seat: int, steps: int) -> int:
    """The seat so many places on, for at most one lap."""
    seat += steps
    return natural(seat - only_if(tables.players, seat >= tables.players))


@kernel(inline=True)
def winners(position: Position, tables: Tables) -> int:
    """The set of seats that have reached the winning score."""
    seats = EMPTY
    for seat in range(MAX_PLAYERS):
        seats |= just_if(seat, position.tribes[seat].score >= WINNING_SCORE)
    return seats


@kernel(inline=True)
def gain(tribe: Tribe, resource: int, amount: int) -> None:
    """Add to a stock, up to the most that it can hold."""
    tribe.goods[resource] = min(tribe.goods[resource] + amount, MAX_STOCK)


@kernel(inline=True)
def stock(goods: Array) -> int:
    """The sum of three counts."""
    return goods[0] + goods[1] + goods[2]


@kernel(inline=True)
def at_least(counts: Array, least: int) -> int:
    """The set of those of three counts that reach a number."""
    return just_if(0, counts[0] >= least) | just_if(1, counts[1] >= least) | just_if(2, counts[2] >= least)


@kernel(inline=True)
def can_afford(tribe: Tribe, cost: Array) -> bool:
    """Whether the tribe has this much food, wood and stone."""
    return (tribe.goods[0] >= cost[0]) & (tribe.goods[1] >= cost[1]) & (tribe.goods[2] >= cost[2])


@kernel(inline=True)
def pay(tribe: Tribe, cost: Array) -> None:
    """Give up this much food, wood and stone."""
    for resource in range(3):
        tribe.goods[resource] -= cost[resource]


@kernel(inline=True)
def has_one_of_each(tribe: Tribe) -> bool:
    """Whether the tribe has food, wood and stone."""
    return min(tribe.goods[0], tribe.goods[1], tribe.goods[2]) > 0


@kernel(inline=True)
def pay_one_of_each(tribe: Tribe) -> None:
    """Give up one food, one wood and one stone."""
    for resource in range(3):
        tribe.goods[resource] -= 1


@kernel(inline=True)
def strength_with(position: Position, action: int, face: int) -> int:
    """What an action's queue would show with this die pushed in: MOONS, NEITHER or SUNS."""
    first, second = position.queues[action, 0], position.queues[action, 1]
    suns = (face == SUN) + (first == SUN) + (second == SUN)
    moons = (face == MOON) + (first == MOON) + (second == MOON)
    return NEITHER + (suns >= 2) - (moons >= 2)
