"""How the Rise of Tribes heuristic spends its dice: it sketches each action and takes the best pair."""

import numpy as np

from paleogym.agents.rise_of_tribes.economy import (
    Outlook,
    best_harvest,
    next_draw_worth,
    points_for_deed,
    points_worth,
    stock_worth,
)
from paleogym.agents.rise_of_tribes.heuristic_weights import Weights
from paleogym.agents.rise_of_tribes.land import (
    LAND,
    Land,
    add_to_site,
    arrival_gain,
    destinations,
    plan_drops,
    plan_rises,
    rate_moves_from,
    standing_worth,
    survey,
)
from paleogym.authoring import Array, Struct, copy_into, count_bits, kernel, lowest_bit, scratch
from paleogym.jit.structs import typed
from paleogym.rise_of_tribes.rules import actions
from paleogym.rise_of_tribes.rules.board import MAX_HEXES
from paleogym.rise_of_tribes.rules.choices import die_uses
from paleogym.rise_of_tribes.rules.components import (
    ACTIONS,
    CANOE,
    FACES,
    GATHER,
    GATHER_MORE,
    GATHER_RESOURCES,
    GROW,
    LEAD,
    MAMMOTH_FOOD,
    MAX_EFFECT,
    MAX_POWER,
    MOON,
    MOVE,
    SUN,
    TAMING_POINTS,
    WINTER_GROWTH,
)
from paleogym.rise_of_tribes.rules.dice import power
from paleogym.rise_of_tribes.rules.hexes import beside
from paleogym.rise_of_tribes.rules.layout import Position, Tables
from paleogym.rise_of_tribes.rules.tribe import stock, strength_with

USES = actions.HUNT_SABERTOOTH + 1
PLACE_IN_TURN = (1, 2, 3, 0, 0, 0, 0)  # by use of a die: new goals first, then members, then their harvest


class Sketch(Struct):
    by_hex: Array = typed(np.float64, MAX_HEXES)
    by_power: Array = typed(np.float64, len(ACTIONS), max(MAX_POWER) + MAX_EFFECT + WINTER_GROWTH + 1)
    powers: Array = typed(np.int64, len(ACTIONS), len(FACES))
    by_die: Array = typed(np.float64, USES, len(FACES))


SKETCH = Sketch.dtype


@kernel(inline=True)
def in_reach(position: Position, tables: Tables, seat: int, origins: int) -> int:
    return tables.hexes if position.tribes[seat].items[CANOE] else beside(tables, origins)


@kernel
def sketch_growth(
    position: Position, tables: Tables, weights: Weights, outlook: Outlook, land: Land, most: int, gains: Array
) -> None:
    """Grow greedily on an imagined map, noting the gain after each member."""
    occupied = position.holdings[outlook.seat].occupied
    plan_rises(position, tables, weights, outlook, land, occupied, most, False)
    now = standing_worth(position, tables, land, land.standing)
    total = -now
    for grown in range(1, most + 1):
        best, chosen, hexes = -np.inf, 0, occupied
        while hexes:
            hex = lowest_bit(hexes)
            hexes &= hexes - 1
            gain = arrival_gain(position, tables, land, land.standing, now, hex)
            best, chosen = (gain, hex) if gain > best else (best, chosen)
        total += add_to_site(position, weights, outlook, land, chosen, 1)
        now = standing_worth(position, tables, land, land.standing)
        gains[grown] = max(gains[grown - 1], total + now)
        if grown < most:
            plan_rises(position, tables, weights, outlook, land, 1 << chosen, most - grown, False)


@kernel
def sketch_moves(
    position: Position, tables: Tables, weights: Weights, outlook: Outlook, land: Land, most: int, sketch: Sketch
) -> None:
    """Move greedily on an imagined map, noting the gain after each member."""
    seat, gains = outlook.seat, sketch.by_power[MOVE]
    plan_rises(position, tables, weights, outlook, land, in_reach(position, tables, seat, land.movable), most, True)
    plan_drops(position, weights, outlook, land, land.movable)
    now = standing_worth(position, tables, land, land.standing)
    total = -now
    for moved in range(1, most + 1):
        gains[moved] = gains[moved - 1]
        best, origin, target, origins = 0.0, -1, -1, land.movable
        while origins:
            hex = lowest_bit(origins)
            origins &= origins - 1
            targets = destinations(position, tables, seat, hex)
            to = rate_moves_from(position, tables, weights, land, now, hex, targets, sketch.by_hex)
            best, origin, target = (sketch.by_hex[to], hex, to) if sketch.by_hex[to] > best else (best, origin, target)
        if origin < 0:
            land.movable = 0
            continue
        total += add_to_site(position, weights, outlook, land, origin, -1)
        total += add_to_site(position, weights, outlook, land, target, 1)
        land.sites[origin].unmoved -= 1
        land.movable ^= (land.sites[origin].unmoved == 0) << origin
        now = standing_worth(position, tables, land, land.standing)
        gains[moved] = max(gains[moved], total + now)
        if moved < most:
            changed = 1 << origin | 1 << target
            plan_rises(position, tables, weights, outlook, land, changed, most - moved, True)
            plan_drops(position, weights, outlook, land, changed & land.movable)


@kernel(inline=True)
def _sketch_actions(position: Position, tables: Tables, weights: Weights, outlook: Outlook, sketch: Sketch) -> None:
    """Fill `by_power` for each power that a die could give."""
    seat, taken, powers, by_power = outlook.seat, position.turn.taken, sketch.powers, sketch.by_power
    tribe, holdings = position.tribes[seat], position.holdings[seat]
    for action in range(len(ACTIONS)):
        by_power[action, 0] = 0
        for face in range(len(FACES)):
            usable = (position.turn.dice[face] > 0) & (taken[action] == 0)
            powers[action, face] = power(position, tables, seat, action, strength_with(position, action, face)) * usable
    most_grown = max(powers[GROW, 0], powers[GROW, 1], powers[GROW, 2])
    most_moved = max(powers[MOVE, 0], powers[MOVE, 1], powers[MOVE, 2])
    land, grown = scratch(LAND), scratch(LAND)
    survey(position, tables, weights, outlook, land)
    if most_grown:
        copy_into(grown, land)
        sketch_growth(position, tables, weights, outlook, grown, most_grown, by_power[GROW])
    if most_moved:
        sketch_moves(position, tables, weights, outlook, land, most_moved, sketch)

    now = stock_worth(position, tables, weights, outlook, 0, 0, 0)
    draw = 0.0 if taken[LEAD] else next_draw_worth(position, tables, weights, outlook)
    hand, villages = count_bits(holdings.in_progress), count_bits(holdings.villages)
    in_deck = count_bits(tables.deck & ~holdings.in_progress & ~holdings.completed)
    sketched = 0
    for face in range(len(FACES)):
        hexes, cards = powers[GATHER, face], powers[LEAD, face]
        if hexes and hexes != sketched:
            amount = hexes * tables.printed.resources_per_hex + tribe.effects[GATHER_MORE]
            goal = points_worth(position, seat, points_for_deed(position, tables, seat, GATHER_RESOURCES, amount))
            by_power[GATHER, hexes] = best_harvest(position, tables, weights, outlook, hexes, -1, -1) - now + goal
            sketched = hexes
        if cards:
            drawn = min(cards + weights.recycling * min(hand, villages), in_deck)
            by_power[LEAD, cards] = drawn * draw / (1 + weights.full_hand * hand)


@kernel(inline=True)
def _animal_worth(position: Position, tables: Tables, weights: Weights, outlook: Outlook, use: int) -> float:
    if use == actions.HUNT_SABERTOOTH:
        seat, hex = outlook.seat, lowest_bit(position.sabertooth)
        deserts = position.tribes[seat].members[hex] == 1 and position.holdings[seat].villages >> hex & 1 != 0
        return points_worth(position, seat, 1) - outlook.member - outlook.village * deserts
    points, food = (1, MAMMOTH_FOOD) if use == actions.HUNT_MAMMOTH else (TAMING_POINTS, -MAMMOTH_FOOD)
    after = stock_worth(position, tables, weights, outlook, food, 0, 0)
    return (
        points_worth(position, outlook.seat, points) + after - stock_worth(position, tables, weights, outlook, 0, 0, 0)
    )


@kernel(inline=True)
def _pair_bonus(weights: Weights, first: int, second: int) -> float:
    if PLACE_IN_TURN[first] > PLACE_IN_TURN[second]:
        return -weights.order
    if second == MOVE:
        return weights.grow_then_move * (first == GROW) + weights.lead_then_move * (first == LEAD)
    return weights.move_then_gather * ((first == MOVE) & (second == GATHER))


@kernel
def rate_dice(position: Position, tables: Tables, weights: Weights, outlook: Outlook, ratings: Array) -> None:
    sketch, dice = scratch(SKETCH), position.turn.dice
    _sketch_actions(position, tables, weights, outlook, sketch)
    factors = weights.grow, weights.move, weights.gather, weights.lead
    biases = weights.grow_bias, weights.move_bias, weights.gather_bias, weights.lead_bias
    legal = options = die_uses(position, outlook.seat)
    while options:
        use, face = divmod(lowest_bit(options), len(FACES))
        options &= options - 1
        if use < len(ACTIONS):
            kept = position.queues[use, 0]
            left_behind = (face == SUN) + (kept == SUN) - (face == MOON) - (kept == MOON)
            worth = factors[use] * sketch.by_power[use, sketch.powers[use, face]] + biases[use] * outlook.future
            worth -= weights.suns_left_behind * left_behind
        else:
            worth = weights.animal * _animal_worth(position, tables, weights, outlook, use)
        sketch.by_die[use, face] = ratings[actions.USE_DIE + len(FACES) * use + face] = worth
    options = legal * (stock(dice) == 2)
    while options:
        use, face = divmod(lowest_bit(options), len(FACES))
        options &= options - 1
        other_face = dice[1] + 2 * dice[2] - face  # the two faces' numbers add up to this
        best = -np.inf
        for then in range(USES):
            same_mammoth = min(use, then) == actions.HUNT_MAMMOTH and max(use, then) == actions.TAME_MAMMOTH
            if then != use and not same_mammoth and legal >> len(FACES) * then + other_face & 1:
                best = max(best, sketch.by_die[then, other_face] + _pair_bonus(weights, use, then))
        ratings[actions.USE_DIE + len(FACES) * use + face] += best
