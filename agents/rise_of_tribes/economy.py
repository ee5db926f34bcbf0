"""What time, resources and goal cards are worth to a seat in Rise of Tribes."""

import numpy as np

from paleogym.agents.rise_of_tribes.heuristic_weights import Weights
from paleogym.authoring import Array, Struct, count_bits, kernel, lowest_bit
from paleogym.jit.structs import typed
from paleogym.rise_of_tribes.rules.choices import gatherable
from paleogym.rise_of_tribes.rules.components import (
    DESTROY_VILLAGES,
    FOOD,
    FOREST,
    GATHER_MORE,
    GATHER_RESOURCES,
    LAKE,
    MAX_GOALS,
    MEMBERS,
    MOUNTAIN,
    OCCUPY_LAKES,
    PLENTIFUL_BONUS,
    STONE,
    SURVIVE_CONFLICTS,
    VILLAGES,
    WINNING_SCORE,
    WOOD,
)
from paleogym.rise_of_tribes.rules.goals import progress
from paleogym.rise_of_tribes.rules.hexes import all_villages
from paleogym.rise_of_tribes.rules.layout import Position, Tables

WIN = 10.0  # what the point that wins is worth beyond itself


class Outlook(Struct):
    """A seat's prices for one decision."""

    seat: int = typed(np.int64)
    leader: int = typed(np.int64)  # the rival who is nearest to winning
    future: float = typed(np.float64)  # the share of the game that seems to remain
    village: float = typed(np.float64)
    member: float = typed(np.float64)
    villages_left: int = typed(np.int64)
    developments: int = typed(np.int64)  # in progress, as bits
    development_worth: Array = typed(np.float64, MAX_GOALS)


OUTLOOK = Outlook.dtype


@kernel(inline=True)
def points_worth(position: Position, seat: int, points: int) -> float:
    return points + WIN * (position.tribes[seat].score + points >= WINNING_SCORE)


@kernel(inline=True)
def development_worth(position: Position, tables: Tables, weights: Weights, outlook: Outlook, goal: int) -> float:
    face = tables.printed.goals[goal]
    effect = (
        weights.grow_more,
        weights.move_more,
        weights.gather_more,
        weights.lead_more,
        weights.shoot_first,
        weights.food_from_suns,
    )[tables.kinds[goal]]
    return points_worth(position, outlook.seat, face.points) + effect * face.size * outlook.future


@kernel
def look_ahead(position: Position, tables: Tables, weights: Weights, seat: int, outlook: Outlook) -> None:
    turns = leader_turns = np.inf
    for other in range(tables.players):
        income = count_bits(position.holdings[other].villages) + weights.pace
        needed = (WINNING_SCORE - position.tribes[other].score) / income
        turns = min(turns, needed)
        if other != seat and needed < leader_turns:
            outlook.leader, leader_turns = other, needed
    turns = min(turns, weights.long_game)
    outlook.seat = seat
    outlook.future = turns / weights.long_game
    outlook.village = weights.village_at_least + weights.village * turns
    glut = weights.member_glut * (MEMBERS - position.tribes[seat].supply)
    outlook.member = outlook.future * (weights.member + weights.early_member * max(1 - glut, 0))
    outlook.villages_left = VILLAGES - count_bits(all_villages(position))
    outlook.developments = goals = position.holdings[seat].in_progress & tables.developments
    while goals:
        goal = lowest_bit(goals)
        goals &= goals - 1
        outlook.development_worth[goal] = development_worth(position, tables, weights, outlook, goal)


@kernel
def savings_worth(position: Position, weights: Weights, outlook: Outlook, food: int, wood: int, stone: int) -> float:
    """Resources as the villages that they would pay for."""
    cost, villages = position.tribes[outlook.seat].village_cost, 0.0
    for _ in range(min(outlook.villages_left, 3)):
        paid = min(food, cost[FOOD]), min(wood, cost[WOOD]), min(stone, cost[STONE])
        food, wood, stone = food - paid[FOOD], wood - paid[WOOD], stone - paid[STONE]
        part, whole = paid[FOOD] + paid[WOOD] + paid[STONE], cost[FOOD] + cost[WOOD] + cost[STONE]
        if part < whole:
            villages += weights.part_of_village * part / whole
            break
        villages += 1
    spare = weights.spare_resource * outlook.future * min(food + wood + stone, 8)
    return villages * weights.unbuilt_village * outlook.village + spare


@kernel
def stock_worth(
    position: Position, tables: Tables, weights: Weights, outlook: Outlook, food: int, wood: int, stone: int
) -> float:
    """The seat's resources, with so many more or fewer, if they buy villages and the best development."""
    goods = position.tribes[outlook.seat].goods
    food, wood, stone = food + goods[FOOD], wood + goods[WOOD], stone + goods[STONE]
    best = savings_worth(position, weights, outlook, food, wood, stone)
    goals = outlook.developments
    while goals:
        goal = lowest_bit(goals)
        goals &= goals - 1
        cost = tables.printed.goals[goal].cost
        rest = food - cost[FOOD], wood - cost[WOOD], stone - cost[STONE]
        if min(rest) >= 0:
            saved = savings_worth(position, weights, outlook, rest[FOOD], rest[WOOD], rest[STONE])
            best = max(best, saved + weights.development_in_reach * outlook.development_worth[goal])
    return best


@kernel
def with_resource(
    position: Position, tables: Tables, weights: Weights, outlook: Outlook, resource: int, amount: int
) -> float:
    food, wood, stone = amount * (resource == FOOD), amount * (resource == WOOD), amount * (resource == STONE)
    return stock_worth(position, tables, weights, outlook, food, wood, stone)


@kernel(inline=True)
def _yield_of(position: Position, tables: Tables, resource: int, hexes: int) -> int:
    return hexes * tables.printed.resources_per_hex + min(
        PLENTIFUL_BONUS * hexes, position.counters.plentiful[resource]
    )


@kernel
def best_harvest(
    position: Position, tables: Tables, weights: Weights, outlook: Outlook, count: int, first: int, first_from: int
) -> float:
    """The stock's worth after gathering so many hexes: first this resource from this terrain, unless -1."""
    hexes = gatherable(position, outlook.seat)
    basket = position.tribes[outlook.seat].effects[GATHER_MORE] * (position.pending.gathered == 0) * (count > 0)
    lakes = count_bits(hexes & position.terrain[LAKE]) - (first_from == LAKE)
    forests = count_bits(hexes & position.terrain[FOREST]) - (first_from == FOREST)
    mountains = count_bits(hexes & position.terrain[MOUNTAIN]) - (first_from == MOUNTAIN)
    count -= first >= 0
    best = 0.0
    for from_lakes in range(max(count - forests - mountains, 0), min(count, lakes) + 1):
        for from_forests in range(max(count - from_lakes - mountains, 0), min(count - from_lakes, forests) + 1):
            from_mountains = count - from_lakes - from_forests
            extra = first if first >= 0 else FOOD if from_lakes else WOOD if from_forests else STONE
            food = _yield_of(position, tables, FOOD, from_lakes + (first == FOOD)) + basket * (extra == FOOD)
            wood = _yield_of(position, tables, WOOD, from_forests + (first == WOOD)) + basket * (extra == WOOD)
            stone = _yield_of(position, tables, STONE, from_mountains + (first == STONE)) + basket * (extra == STONE)
            best = max(best, stock_worth(position, tables, weights, outlook, food, wood, stone))
    return best


@kernel
def points_for_deed(position: Position, tables: Tables, seat: int, kind: int, amount: int) -> int:
    """The points of the seat's goals of one kind that this amount would meet."""
    points, goals = 0, position.holdings[seat].in_progress
    while goals:
        goal = lowest_bit(goals)
        goals &= goals - 1
        face = tables.printed.goals[goal]
        points += face.points * ((tables.kinds[goal] == kind) & (face.size <= amount))
    return points


@kernel
def promise(position: Position, tables: Tables, weights: Weights, outlook: Outlook, goal: int) -> float:
    """What having a goal in progress is worth."""
    face, kind = tables.printed.goals[goal], tables.kinds[goal]
    if kind < OCCUPY_LAKES:
        price = weights.development_price * (face.cost[FOOD] + face.cost[WOOD] + face.cost[STONE])
        return weights.goal_development * max(development_worth(position, tables, weights, outlook, goal) - price, 0)
    lacking = face.size - progress(position, tables, outlook.seat, kind)
    if lacking <= 0:
        return weights.goal_at_hand * points_worth(position, outlook.seat, face.points)
    if kind == GATHER_RESOURCES:
        return face.points * weights.goal_gather
    if kind == SURVIVE_CONFLICTS:
        return face.points * weights.goal_survive
    if kind == DESTROY_VILLAGES:
        return face.points * weights.goal_destroy
    return face.points * (weights.goal_nearly if lacking == 1 else weights.goal_far * outlook.future)


@kernel
def next_draw_worth(position: Position, tables: Tables, weights: Weights, outlook: Outlook) -> float:
    total, goals = 0.0, position.holdings[outlook.seat].deck_top
    count = max(count_bits(goals), 1)
    while goals:
        total += promise(position, tables, weights, outlook, lowest_bit(goals))
        goals &= goals - 1
    return total / count
