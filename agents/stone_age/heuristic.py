"""The Stone Age heuristic. It prices everything in points, by the rounds that are left to use it."""

import numpy as np

from paleogym.agents.registry import Heuristic
from paleogym.agents.stone_age.heuristic_weights import STYLES, Weights
from paleogym.agents.stone_age.placing import rate_placements
from paleogym.agents.stone_age.plan import (
    PLAN,
    Plan,
    building_bonus,
    building_profit,
    card_value,
    cheapest_payment,
    clamp,
    deficit,
    draw_up,
    field_value,
    is_open_ended,
    one_use_pips,
    rounds_left,
    tool_value,
)
from paleogym.authoring import Array, clear, count_bits, kernel, lowest_bit, scratch
from paleogym.core.bits import allows
from paleogym.stone_age.rules import actions
from paleogym.stone_age.rules.choices import nothing_paid
from paleogym.stone_age.rules.components import (
    AGRICULTURE_ITEM,
    BUILDERS,
    FARMERS,
    FIELD,
    FIRST_BUILDING,
    FIRST_CARD,
    FOOD,
    GOLD,
    RESOURCE_PAIRS,
    SHAMANS,
    TOOL_ITEM,
    TOOL_MAKERS,
    WOOD,
)
from paleogym.stone_age.rules.knowledge import score
from paleogym.stone_age.rules.layout import FEEDING, PICKING, PLACING, RESOLVING, USING_TOOLS, Position, Tables, Tribe
from paleogym.stone_age.rules.rounds import clockwise
from paleogym.stone_age.rules.tribe import held, resources, worth

_CLEARLY = 12.0  # a gap in ratings that no search need look across
_ARGUABLY = 2.0  # and one that it should, such as whether to end the game


@kernel
def _rate_order(position: Position, tables: Tables, seat: int, ratings: Array) -> None:
    """The village, for its tool; then the dice, dearest first; then cards, which may pay for buildings."""
    spots = position.occupied[seat]
    while spots:
        spot = lowest_bit(spots)
        spots &= spots - 1
        if spot < FIELD:
            turn = 2 * FIELD - spot
        elif spot < FIRST_CARD:
            turn = spot - FIELD
        elif spot < FIRST_BUILDING:
            turn = spot + FIELD
        else:
            turn = spot + FIELD + 4 * tables.buildings[position.tops[spot - FIRST_BUILDING]].count
        ratings[actions.RESOLVE + spot] = -_CLEARLY * turn


@kernel(inline=True)
def _yield_value(plan: Plan, weights: Weights, good: int, count: int) -> float:
    """Of gathering so many now, with the claims or the meal that they secure."""
    value = count * plan.price[good]
    if good == FOOD:
        missing = max(plan.missing_food - count, 0)
        return value - weights.hunger * min(missing * plan.price[WOOD], weights.starving)
    short = max(-plan.spare[good], 0)
    value += weights.stake * (0 < short <= count)
    value += min(count, plan.open_ended) * max(worth(good) - plan.price[good], 0.0)
    return value + weights.card_stake * (plan.free < 0 <= plan.free + count - short)


@kernel
def _rate_tools(plan: Plan, position: Position, weights: Weights, seat: int, ratings: Array) -> None:
    """Each tool is rated by the best set of tools in which it is the first."""
    tribe, good, total = position.tribes[seat], position.good, position.pending.total
    rolls_to_come = position.occupied[seat] & (1 << FIELD) - 1
    pip = weights.spare_pip if rolls_to_come else 0.01
    one_use_pip = max(weights.one_use_tool * plan.time, pip) + 0.01
    ratings[actions.COLLECT] = _yield_value(plan, weights, good, total // plan.divisors[good])
    for action in range(actions.USE_TOOL, actions.COLLECT):
        ratings[action] = ratings[actions.COLLECT] - _CLEARLY
    low = min(lowest_bit(held(tribe.ready_tools)), 2)  # tiles differ by at most 1
    one_use = held(tribe.one_use_tools)
    for chosen in range(one_use + 1):
        if chosen & ~one_use:
            continue
        once = 2 * (chosen & 1) + 3 * (chosen >> 1 & 1) + 4 * (chosen >> 2)
        for lows in range(tribe.ready_tools[low] + 1):
            for highs in range(tribe.ready_tools[low + 1] + 1):
                pips = lows * (low + 1) + highs * (low + 2)
                count = (total + pips + once) // plan.divisors[good]
                if count > total // plan.divisors[good]:
                    first = actions.USE_TOOL + low + (lows == 0) if pips else actions.USE_ONE_USE + lowest_bit(chosen)
                    value = _yield_value(plan, weights, good, count) - pips * pip - once * one_use_pip
                    ratings[first] = max(ratings[first], value)


@kernel(inline=True)
def _keeping_value(plan: Plan, weights: Weights, good: int) -> float:
    """Of one resource that is in stock."""
    value = max(plan.price[good], worth(good) * (plan.open_ended > 0)) + 0.01 * good
    return value + weights.stake * (plan.spare[good] <= 0)


@kernel(inline=True)
def _rate_pairs(plan: Plan, tribe: Tribe, needed: bool, ratings: Array) -> None:
    """The two resources of choice are kept until they complete a payment, or the game is ending."""
    for pair in range(len(RESOURCE_PAIRS)):
        first, second = RESOURCE_PAIRS[pair]
        short = 0
        for good in range(WOOD, GOLD + 1):
            short += max(plan.cost[good] - tribe.goods[good] - (good == first) - (good == second), 0)
        wanted = short == 0 and (needed or plan.rounds < 2)
        ratings[actions.TAKE_PAIR + pair] = first + second + (_CLEARLY if wanted else -4 * _CLEARLY)


@kernel
def _rate_payment(
    plan: Plan, position: Position, tables: Tables, weights: Weights, seat: int, legal: Array, ratings: Array
) -> None:
    """Paying is rated near 0, and refusing by how much better that would be."""
    tribe, owed, spot = position.tribes[seat], position.pending.owed, position.spot
    best = -np.inf
    for good in range(WOOD, GOLD + 1):
        action = actions.PAY_WOOD + good - WOOD
        ratings[action] = worth(good) * (spot >= FIRST_BUILDING) - _keeping_value(plan, weights, good)
        if allows(legal, action):
            best = max(best, ratings[action])
    can_pay = best > -np.inf or allows(legal, actions.BUILD)
    best = best if best > -np.inf else 0.0
    for action in range(actions.PAY_WOOD, actions.BUILD):
        ratings[action] -= best
    ratings[actions.BUILD] = 0.0
    if spot >= FIRST_BUILDING and tables.buildings[position.tops[spot - FIRST_BUILDING]].count:
        ratings[actions.BUILD] = -best
    if not nothing_paid(position.pending):
        return

    within_reach = resources(tribe) + 2 * tribe.two_resources >= owed
    clear(plan.cost)
    if position.phase == FEEDING:
        gain = weights.starving - cheapest_payment(plan, owed)
    elif spot < FIRST_BUILDING:
        plan.owed = 0  # cards still to come are dearer, and wait their turn
        gain = card_value(plan, position, tables, weights, seat, owed - 1) - cheapest_payment(plan, owed)
        gain += weights.sunk_cost * plan.time
    else:
        stack = spot - FIRST_BUILDING
        building = tables.buildings[position.tops[stack]]
        gain = building_profit(plan, building) + building_bonus(plan, position, tables, weights, seat, stack)
        gain += weights.sunk_cost * plan.time
        if position.heights[stack] == 1:
            gain = clamp(gain - weights.stalling * deficit(position, tables, weights, seat), -_ARGUABLY, _ARGUABLY)
        if is_open_ended(building):
            within_reach, can_pay = True, False  # two more resources are two more to pay
    ratings[actions.DECLINE] = ratings[actions.STARVE] = -min(gain, _CLEARLY)
    if tribe.two_resources:
        _rate_pairs(plan, tribe, gain > 0 and within_reach and not can_pay, ratings)


@kernel(inline=True)
def _rate_items(plan: Plan, weights: Weights, tribe: Tribe, ratings: Array) -> None:
    for good in range(WOOD, GOLD + 1):
        ratings[actions.PICK_ITEM + good - WOOD] = _yield_value(plan, weights, good, 1) + 0.01 * good
    ratings[actions.PICK_ITEM + TOOL_ITEM - 1] = tool_value(plan, weights, tribe)
    ratings[actions.PICK_ITEM + AGRICULTURE_ITEM - 1] = field_value(plan, weights, tribe)


@kernel
def rate(position: Position, tables: Tables, weights: Weights, seat: int, legal: Array, ratings: Array) -> None:
    if position.phase == RESOLVING:
        _rate_order(position, tables, seat, ratings)
        return
    plan = scratch(PLAN)
    draw_up(plan, position, tables, weights, seat)
    if position.phase == PLACING:
        rate_placements(plan, position, tables, weights, seat, legal[0], ratings)
    elif position.phase == USING_TOOLS:
        _rate_tools(plan, position, weights, seat, ratings)
    elif position.phase == PICKING:
        _rate_items(plan, weights, position.tribes[seat], ratings)
    else:
        _rate_payment(plan, position, tables, weights, seat, legal, ratings)


@kernel(inline=True)
def _growth(tribe: Tribe, weights: Weights) -> float:
    """The points a round that set a tribe apart."""
    trades, symbols = tribe.collection.trades, count_bits(held(tribe.collection.symbols))
    return (
        weights.ahead_field * tribe.agriculture
        + weights.ahead_tool * tribe.tools
        + weights.ahead_person * tribe.people
        + weights.ahead_farmer * trades[FARMERS]
        + weights.ahead_tool_maker * trades[TOOL_MAKERS]
        + weights.ahead_builder * trades[BUILDERS]
        + weights.ahead_shaman * trades[SHAMANS]
        + (weights.ahead_symbol - weights.ahead_full_set * symbols) * symbols
    )


@kernel(inline=True)
def _savings(tribe: Tribe, weights: Weights, rounds: float) -> float:
    """What the tribe's stock will bring beyond the point that each resource scores now."""
    unfed, food, count = max(tribe.people - tribe.agriculture, 0), tribe.goods[FOOD], resources(tribe)
    value = weights.ahead_food * min(food, unfed * rounds) - weights.ahead_hunger * max(unfed - food, 0)
    spendable = min(count, 10 * rounds)
    for good in range(WOOD, GOLD + 1):
        value += weights.ahead_worth * worth(good) * tribe.goods[good] * spendable / max(count, 1)
    value -= weights.ahead_hoard * spendable * spendable / rounds
    value += weights.ahead_kind * count_bits(held(tribe.goods) >> WOOD)
    return value + weights.ahead_one_use * one_use_pips(tribe) + weights.ahead_two_resources * tribe.two_resources


@kernel
def prospects(position: Position, tables: Tables, weights: Weights, logits: Array) -> None:
    rounds = 1 + rounds_left(position, tables, weights)
    spread = max(weights.spread + weights.spread_a_round * rounds, 1.0)
    for turn in range(tables.players):
        seat = clockwise(tables, position.first, turn)
        tribe = position.tribes[seat]
        points = score(position, tables, seat, False) + _growth(tribe, weights) * rounds
        points += _savings(tribe, weights, rounds) - weights.ahead_turn * turn
        logits[seat] = points / spread


@kernel(inline=True)
def _round(position: Position, tables: Tables, seat: int) -> int:
    return int(position.round)


HEURISTIC = Heuristic(rate, Weights, prospects, STYLES, stage=_round, lookahead=2)
