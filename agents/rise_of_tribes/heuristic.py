"""The Rise of Tribes heuristic. It prices every choice in points; nothing in the game is secret."""

from paleogym.agents.registry import Heuristic
from paleogym.agents.rise_of_tribes.actions import SKETCH, in_reach, rate_dice
from paleogym.agents.rise_of_tribes.economy import (
    OUTLOOK,
    Outlook,
    best_harvest,
    look_ahead,
    next_draw_worth,
    points_worth,
    promise,
    savings_worth,
    stock_worth,
    with_resource,
)
from paleogym.agents.rise_of_tribes.events import event_choice_worth
from paleogym.agents.rise_of_tribes.heuristic_weights import Weights
from paleogym.agents.rise_of_tribes.land import (
    LAND,
    Site,
    arrival_gain,
    note_attackers,
    plan_drops,
    plan_rises,
    rate_moves_from,
    standing_worth,
    survey,
    village_risk,
)
from paleogym.agents.rise_of_tribes.prospects import prospects
from paleogym.authoring import Array, count_bits, kernel, lowest_bit, scratch
from paleogym.rise_of_tribes.rules import actions
from paleogym.rise_of_tribes.rules.board import MAX_HEXES
from paleogym.rise_of_tribes.rules.components import (
    CANOE,
    FOOD,
    LIKE_OFFERING,
    MOVE,
    OCCUPY_LAKES,
    STONE,
    WINNING_SCORE,
    WOOD,
)
from paleogym.rise_of_tribes.rules.hexes import beside
from paleogym.rise_of_tribes.rules.layout import (
    ACTING,
    DEVELOPING,
    GATHERING,
    GROWING,
    LANDING,
    MOVING,
    RECYCLING,
    RESETTLING,
    Position,
    Tables,
)
from paleogym.rise_of_tribes.rules.tribe import stock

SITE = Site.dtype
FREE_POINTS = 2.0  # puts an achievement before anything that could spoil it


@kernel
def rate_growth(position: Position, tables: Tables, weights: Weights, outlook: Outlook, ratings: Array) -> None:
    land, gains = scratch(LAND), scratch(SKETCH).by_hex
    occupied = position.holdings[outlook.seat].occupied
    frontier = beside(tables, occupied) & ~occupied
    survey(position, tables, weights, outlook, land)
    plan_rises(position, tables, weights, outlook, land, occupied, position.pending.left, False)
    plan_rises(position, tables, weights, outlook, land, frontier, 1, False)
    now = standing_worth(position, tables, land, land.standing)
    hexes = occupied | frontier
    while hexes:
        hex = lowest_bit(hexes)
        hexes &= hexes - 1
        gains[hex] = arrival_gain(position, tables, land, land.standing, now, hex)
    may_move = stock(position.turn.dice) > 0 and not position.turn.taken[MOVE]
    pull = weights.frontier_before_move if may_move else weights.frontier
    while occupied:
        hex = lowest_bit(occupied)
        occupied &= occupied - 1
        openings, hexes = 0.0, tables.neighbours[hex] & frontier
        while hexes:
            openings += (
                max(gains[lowest_bit(hexes)], 0) + land.sites[lowest_bit(hexes)].prize * weights.frontier_village
            )
            hexes &= hexes - 1
        ratings[actions.GROW_ON + hex] = gains[hex] + pull * openings / land.sites[hex].members
    ratings[actions.STOP_GROWING] = 0


@kernel
def rate_moves(position: Position, tables: Tables, weights: Weights, outlook: Outlook, ratings: Array) -> None:
    land, gains = scratch(LAND), scratch(SKETCH).by_hex
    seat, pending = outlook.seat, position.pending
    origins = pending.marked if position.phase == LANDING else pending.movable
    survey(position, tables, weights, outlook, land)
    plan_rises(position, tables, weights, outlook, land, in_reach(position, tables, seat, origins), pending.left, True)
    plan_drops(position, weights, outlook, land, origins)
    now = standing_worth(position, tables, land, land.standing)
    while origins:
        origin = lowest_bit(origins)
        origins &= origins - 1
        rate_moves_from(position, tables, weights, land, now, origin, tables.neighbours[origin], gains)
        for direction in range(len(tables.exits)):
            step = MAX_HEXES * direction + origin
            if tables.exits[direction] >> origin & 1:
                ratings[actions.STEP + step] = gains[tables.steps[step, 1]]
        shores = position.crossings[origin] * position.tribes[seat].items[CANOE]
        if shores:
            best = rate_moves_from(position, tables, weights, land, now, origin, shores, gains)
            ratings[actions.EMBARK + origin] = gains[best]
        while shores:
            ratings[actions.CHOOSE + lowest_bit(shores)] = gains[lowest_bit(shores)]
            shores &= shores - 1
    ratings[actions.STOP_MOVING] = 0


@kernel
def village_worth(position: Position, tables: Tables, weights: Weights, outlook: Outlook, hex: int) -> float:
    site, members = scratch(SITE), position.tribes[outlook.seat].members[hex]
    site.others = site.strongest = position.crowd[hex] - members
    note_attackers(position, tables, weights, outlook.seat, hex, site)
    exposure = village_risk(weights, site, members) + weights.sharing * site.attackers
    next_score = position.tribes[outlook.seat].score + count_bits(position.holdings[outlook.seat].villages) + 1
    return outlook.village - weights.safe_site * exposure + weights.stop_winner * (next_score == WINNING_SCORE)


@kernel
def price_of(position: Position, weights: Weights, outlook: Outlook, cost: Array) -> float:
    goods = position.tribes[outlook.seat].goods
    food, wood, stone = goods[FOOD], goods[WOOD], goods[STONE]
    after = savings_worth(position, weights, outlook, food - cost[FOOD], wood - cost[WOOD], stone - cost[STONE])
    return savings_worth(position, weights, outlook, food, wood, stone) - after


@kernel
def purchase_worth(position: Position, tables: Tables, weights: Weights, outlook: Outlook, action: int) -> float:
    """For a part of step 5, against ending the turn."""
    seat = outlook.seat
    if action < actions.BUILD:
        goal = action - actions.COMPLETE
        face = tables.printed.goals[goal]
        is_development = tables.kinds[goal] < OCCUPY_LAKES
        worth = (
            outlook.development_worth[goal]
            if is_development
            else points_worth(position, seat, face.points) + FREE_POINTS
        )
        return worth - price_of(position, weights, outlook, face.cost)
    if action < actions.BUY:
        worth = village_worth(position, tables, weights, outlook, action - actions.BUILD)
        return worth - price_of(position, weights, outlook, position.tribes[seat].village_cost) * (
            position.phase == DEVELOPING
        )
    now = stock_worth(position, tables, weights, outlook, 0, 0, 0)
    if action < actions.OFFER:
        item = action - actions.BUY
        worth = (weights.altar, weights.canoe, weights.walls)[item] * outlook.future
        return worth + with_resource(position, tables, weights, outlook, item, -position.counters.prices[item]) - now
    if action < actions.LEARN:
        worth = points_worth(position, seat, 1) - outlook.member - now
        if action == actions.OFFER_EACH:
            return worth + stock_worth(position, tables, weights, outlook, -1, -1, -1)
        return worth + with_resource(position, tables, weights, outlook, action - actions.OFFER, -LIKE_OFFERING)
    worth = next_draw_worth(position, tables, weights, outlook) - now
    return worth + with_resource(position, tables, weights, outlook, action - actions.LEARN, -1)


@kernel
def choice_worth(position: Position, tables: Tables, weights: Weights, outlook: Outlook, action: int) -> float:
    phase = position.phase
    if phase == GATHERING:
        quarries = action >= actions.QUARRY
        terrain = action - (actions.QUARRY if quarries else actions.GATHER_FOOD)
        resource = STONE if quarries else terrain
        return best_harvest(position, tables, weights, outlook, position.pending.left, resource, terrain)
    if phase == RECYCLING:
        if action == actions.DRAW_GOALS:
            return weights.keep_goal - next_draw_worth(position, tables, weights, outlook)
        return -promise(position, tables, weights, outlook, action - actions.RECYCLE)
    if action == actions.END_TURN:
        return 0.0
    if phase == DEVELOPING or (phase == RESETTLING and action != actions.DECLINE):
        return purchase_worth(position, tables, weights, outlook, action)
    return event_choice_worth(position, tables, weights, outlook, action)


@kernel
def rate(position: Position, tables: Tables, weights: Weights, seat: int, legal: Array, ratings: Array) -> None:
    outlook, phase = scratch(OUTLOOK), position.phase
    look_ahead(position, tables, weights, seat, outlook)
    rated = True
    if phase == ACTING:
        rate_dice(position, tables, weights, outlook, ratings)
    elif phase == GROWING:
        rate_growth(position, tables, weights, outlook, ratings)
    elif phase == MOVING or phase == LANDING:  # noqa: SIM109 (Numba would loop)
        rate_moves(position, tables, weights, outlook, ratings)
    else:
        rated = False
    for word in range(len(legal)):
        bits = legal[word]
        while bits:
            action = 64 * word + lowest_bit(bits)
            bits &= bits - 1
            worth = ratings[action] if rated else choice_worth(position, tables, weights, outlook, action)
            ratings[action] = weights.sharpness * worth


HEURISTIC = Heuristic(rate, Weights, prospects)
