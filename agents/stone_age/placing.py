"""Where the Stone Age heuristic puts its people: what each spot brings, less what they would earn elsewhere."""

import math

from paleogym.agents.stone_age.heuristic_weights import Weights
from paleogym.agents.stone_age.plan import (
    MEAN_ROLL,
    MEAN_YIELD,
    Plan,
    building_bonus,
    building_profit,
    card_value,
    chance_of,
    cheapest_payment,
    deficit,
    field_value,
    is_open_ended,
    person_value,
    price_of,
    tool_value,
)
from paleogym.authoring import Array, clear, count_bits, kernel, lowest_bit
from paleogym.stone_age.rules import actions
from paleogym.stone_age.rules.components import (
    BUILDERS,
    FIELD,
    FIRST_BUILDING,
    FIRST_CARD,
    FOOD,
    GOLD,
    HUNT,
    HUT,
    SPACES,
    WOOD,
)
from paleogym.stone_age.rules.layout import Position, Tables, Tribe
from paleogym.stone_age.rules.tribe import resources, worth

SHARPNESS = 0.4  # ratings for each point: placements are judged roughly, so a search should look widely


@kernel(inline=True)
def _first_action(good: int) -> int:
    return actions.PLACE_FOREST + SPACES * (good - WOOD)


@kernel(inline=True)
def _room(legal: int, good: int) -> int:
    """How many people the seat may send for a resource."""
    return count_bits(legal >> _first_action(good) & (1 << SPACES) - 1)


@kernel(inline=True)
def _chance_with(plan: Plan, people: int, pips: float) -> float:
    """That so many people, with the tools, gather about so many pips."""
    return chance_of(people, int(pips + 0.5) - plan.tool_pips) * (people > 0)


@kernel(inline=True)
def _pips_needed(plan: Plan, weights: Weights, legal: int, good: int) -> float:
    """At a spot that is still open, for the buildings claimed."""
    short = -plan.spare[good]
    return short * plan.divisors[good] + weights.caution if short > 0 and _room(legal, good) else 0.0


@kernel
def _odds_of_paying(
    plan: Plan, weights: Weights, tribe: Tribe, legal: int, owed: int, people: int
) -> tuple[float, float]:
    """The chance of paying `plan.cost`, `owed` of any kind and all earlier claims, once so many more people
    are placed; and how many of the rest must gather for that."""
    odds, pips, margin = 1.0, 0.0, 0.0
    free = float(2 * tribe.two_resources - plan.owed - owed)
    wild = 2 * tribe.two_resources
    cheapest_open = 0
    for good in range(GOLD, FOOD, -1):
        room = _room(legal, good)
        cheapest_open = good if room else cheapest_open
        free += max(plan.stock[good] - plan.cost[good], 0.0)
        short = plan.cost[good] - plan.spare[good]
        covered = min(max(short, 0), wild)
        short, wild, free = short - covered, wild - covered, free - covered
        if short <= 0:
            continue
        if tribe.placed[good] or room == 0:
            if plan.cost[good]:
                odds *= chance_of(tribe.placed[good], short * plan.divisors[good] - plan.tool_pips) * (
                    tribe.placed[good] > 0
                )
        else:
            if plan.cost[good]:
                odds *= chance_of(room, short * plan.divisors[good] - plan.tool_pips)
                odds *= 1 - weights.lacking
            pips += short * plan.divisors[good]
            margin += weights.caution
    if free < 0:
        if cheapest_open == 0:
            return odds * max(1 + free, 0.0), 0.0
        pips -= free * plan.divisors[cheapest_open]
        margin += weights.caution * min(-free, 1.0)
        odds *= 1 - weights.lacking_for_card * min(-free, 1.0) * (owed > 0)
    if pips == 0:
        return odds, 0.0
    hands = tribe.idle - people
    if hands <= 0:
        return 0.0, pips / MEAN_ROLL
    odds *= _chance_with(plan, hands, pips + margin)
    return odds * max(1 - weights.busy * pips / (MEAN_ROLL * hands), 0.0), pips / MEAN_ROLL


@kernel(inline=True)
def _cost_of_hunger(plan: Plan, weights: Weights, missing: float) -> float:
    return weights.hunger * min(missing * max(plan.price[WOOD], 2.0), plan.starvation)


@kernel(inline=True)
def _rate_hunting(plan: Plan, weights: Weights, tribe: Tribe, elsewhere: float, ratings: Array) -> None:
    """Claims still need `elsewhere` pips from the people who are left."""
    missing = max(plan.missing_food, 0)
    hunger = _cost_of_hunger(plan, weights, missing)
    later = plan.time * plan.price[FOOD]
    for people in range(1, tribe.idle + 1):
        food = MEAN_YIELD[plan.divisors[FOOD], people]
        value = max(food - missing, 0.0) * later
        if missing:
            fed = chance_of(people, missing * plan.divisors[FOOD] - plan.tool_pips)
            value += hunger - (1 - fed) * _cost_of_hunger(plan, weights, max(missing - food, 1.0))
        left = tribe.idle - people
        if elsewhere:
            value -= weights.neglect * (1 - _chance_with(plan, left, elsewhere))
        value -= weights.leftover * left
        ratings[actions.PLACE_HUNT + people - 1] = SHARPNESS * (value - plan.worker * people)


@kernel(inline=True)
def _rate_gathering(
    plan: Plan,
    position: Position,
    weights: Weights,
    tribe: Tribe,
    good: int,
    room: int,
    elsewhere: float,
    ratings: Array,
) -> None:
    """Claimed buildings still need `elsewhere` pips at other spots, from the people who are left."""
    for_buildings = max(-plan.spare[good], 0)
    for_cards = max(math.ceil(-plan.free - 0.2), 0)
    open_ended = max(plan.open_ended - max(plan.free, 0.0), 0.0)
    fixed = weights.forest_first * (good == WOOD) + weights.filling * position.crowd[good]
    stake = weights.stake + weights.builder_stake * plan.collection.trades[BUILDERS]
    missing_food = max(plan.missing_food, 0) * (tribe.placed[HUNT] == 0)
    hunger = weights.hunt_kept * _cost_of_hunger(plan, weights, missing_food) * (1 - plan.famine)
    for people in range(1, room + 1):
        left = tribe.idle - people
        gathered = MEAN_YIELD[plan.divisors[good], people]
        price = price_of(plan, weights, good, gathered / 2)
        value = gathered * price + min(gathered, open_ended) * max(worth(good) - price, 0.0)
        rest = _chance_with(plan, left, elsewhere) if elsewhere else 1.0
        value -= weights.neglect * (1 - rest)
        if hunger:
            value -= hunger * (1 - chance_of(left, missing_food * plan.divisors[FOOD] - plan.tool_pips) * (left > 0))
        if for_buildings:
            enough = chance_of(people, for_buildings * plan.divisors[good] - plan.tool_pips)
            value += (stake + for_buildings * (worth(good) - price)) * enough * (1 + rest) / 2
        if for_cards:
            value += weights.card_stake * chance_of(
                people, (for_buildings + for_cards) * plan.divisors[good] - plan.tool_pips
            )
        ratings[_first_action(good) + people - 1] = SHARPNESS * (
            value + fixed - weights.leftover * left - plan.worker * people
        )


@kernel(inline=True)
def _rivals_able(plan: Plan, position: Position, tables: Tables, seat: int, owed: int) -> int:
    """How many rivals could still make a claim, and lack at most one resource for `plan.cost` and `owed`."""
    able = 0
    for other in range(tables.players):
        rival = position.tribes[other]
        short = max(owed - resources(rival), 0)
        for good in range(WOOD, GOLD + 1):
            short += max(plan.cost[good] - rival.goods[good], 0)
        able += (other != seat) & (rival.idle > 0) & (short <= 1)
    return able


@kernel
def rate_placements(
    plan: Plan, position: Position, tables: Tables, weights: Weights, seat: int, legal: int, ratings: Array
) -> None:
    tribe = position.tribes[seat]
    worker = plan.worker
    needed = 0.0
    for good in range(WOOD, GOLD + 1):
        needed += _pips_needed(plan, weights, legal, good)
    if legal >> actions.PLACE_HUNT & 1:
        _rate_hunting(plan, weights, tribe, needed + max(-plan.free, 0.0) * plan.divisors[WOOD], ratings)
    for good in range(WOOD, GOLD + 1):
        elsewhere = max(needed - _pips_needed(plan, weights, legal, good), 0.0)
        _rate_gathering(plan, position, weights, tribe, good, _room(legal, good), elsewhere, ratings)

    # People who go anywhere else are missed by the claims already made.
    clear(plan.cost)
    before, errands = _odds_of_paying(plan, weights, tribe, legal, 0, 0)
    risk_of_one = risk_of_two = 0.0
    if errands:
        risk_of_one = weights.neglect * (before - _odds_of_paying(plan, weights, tribe, legal, 0, 1)[0])
        risk_of_two = weights.neglect * (before - _odds_of_paying(plan, weights, tribe, legal, 0, 2)[0])

    spots = legal >> actions.PLACE_FIELD << FIELD
    while spots:
        spot = lowest_bit(spots)
        spots &= spots - 1
        if spot == HUT:
            value = person_value(plan, weights, tribe) - worker - risk_of_two + risk_of_one
        elif spot < FIRST_CARD:
            value = field_value(plan, weights, tribe) if spot == FIELD else tool_value(plan, weights, tribe)
        else:
            if spot < FIRST_BUILDING:
                clear(plan.cost)
                owed = 1 + spot - FIRST_CARD
                value = card_value(plan, position, tables, weights, seat, owed - 1) - cheapest_payment(plan, owed)
            else:
                stack = spot - FIRST_BUILDING
                building = tables.buildings[position.tops[stack]]
                owed = int(is_open_ended(building))
                value = building_profit(plan, building) + building_bonus(plan, position, tables, weights, seat, stack)
            odds, more_errands = _odds_of_paying(plan, weights, tribe, legal, owed, 1)
            value = odds * value - weights.errand * (more_errands - errands) if value > 0 else value
            if tribe.idle > 1:
                urgency = weights.wanted_card if spot < FIRST_BUILDING else weights.wanted_building
                value += urgency * _rivals_able(plan, position, tables, seat, owed)
            if spot >= FIRST_BUILDING and position.heights[spot - FIRST_BUILDING] == 1:
                value = max(value, weights.blocking * deficit(position, tables, weights, seat))
        ratings[actions.PLACE_FIELD + spot - FIELD] = SHARPNESS * (value - worker - risk_of_one)
