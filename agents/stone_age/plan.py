"""What a Stone Age seat works out before it rates anything: time left, what it owes, what things are worth."""

import numpy as np

from paleogym.agents.stone_age.heuristic_weights import Weights
from paleogym.authoring import Array, Struct, clear, copy_into, kernel, lowest_bit, nested
from paleogym.jit.structs import typed
from paleogym.stone_age.rules.components import (
    BUILDERS,
    FARMERS,
    FIELD,
    FIRST_BUILDING,
    FIRST_CARD,
    FOOD,
    GOLD,
    GOODS,
    HUT,
    LARGEST_DIVISOR,
    MAX_AGRICULTURE,
    MAX_PEOPLE,
    MAX_PLAYERS,
    MAX_TOOLS,
    ROW_LENGTH,
    SHAMANS,
    STACK_HEIGHT,
    TOOL_MAKERS,
    WOOD,
)
from paleogym.stone_age.rules.knowledge import score
from paleogym.stone_age.rules.layout import BuildingFace, Collection, Position, Tables, Tribe
from paleogym.stone_age.rules.tribe import held, worth

MEAN_ROLL = 3.5
_MOST_PIPS = 6 * MAX_PEOPLE + 1


def _dice_tables() -> tuple[Array, Array]:
    odds = np.zeros((MAX_PEOPLE + 1, _MOST_PIPS + 1))
    odds[0, 0] = 1
    for dice in range(MAX_PEOPLE):
        odds[dice + 1] = np.convolve(odds[dice], [0] + [1 / 6] * 6)[: _MOST_PIPS + 1]
    yields = [np.arange(_MOST_PIPS + 1) // max(divisor, 1) for divisor in range(LARGEST_DIVISOR + 1)]
    return odds[:, ::-1].cumsum(axis=1)[:, ::-1].copy(), np.array(yields) @ odds.T


_AT_LEAST, MEAN_YIELD = _dice_tables()  # by dice and total; by divisor and dice


class Plan(Struct):
    rounds: float = typed(np.float64)  # expected after this one
    time: float = typed(np.float64)  # 1 while there is time to spend what is gathered, 0 in the last round
    famine: float = typed(np.float64)  # 1 for a tribe that has given up feeding itself
    worker: float = typed(np.float64)  # what a person earns on an ordinary spot
    empty_seats: int = typed(np.int64)
    starvation: int = typed(np.int64)  # these two are the tables' own
    divisors: Array = typed(np.int64, GOODS)
    tool_pips: int = typed(np.int64)  # unused, one-use tools included
    missing_food: int = typed(np.int64)  # at this round's feeding, before any hunt
    spare: Array = typed(np.int64, GOODS)  # in stock, less what claimed buildings take; negative if short
    stock: Array = typed(np.float64, GOODS)  # the same, with the mean yield of the people placed
    owed: int = typed(np.int64)  # resources of any kind, for claimed cards
    free: float = typed(np.float64)  # all `stock`, less `owed`
    open_ended: int = typed(np.int64)  # how many resources claimed "1 to 7" buildings could take
    base: Array = typed(np.float64, GOODS)  # a resource's worth above 1, before the stock lowers it
    price: Array = typed(np.float64, GOODS)  # of one more
    cost: Array = typed(np.int64, GOODS)  # of the building last given to `choose_cost`
    collection: Collection = nested(Collection)  # the extra card included


PLAN = Plan.dtype


@kernel(inline=True)
def chance_of(dice: int, total: int) -> float:
    """That so many dice show at least this total."""
    return _AT_LEAST[dice, min(max(total, 0), _MOST_PIPS)]


@kernel(inline=True)
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@kernel(inline=True)
def one_use_pips(tribe: Tribe) -> int:
    return 2 * tribe.one_use_tools[0] + 3 * tribe.one_use_tools[1] + 4 * tribe.one_use_tools[2]


@kernel(inline=True)
def rounds_left(position: Position, tables: Tables, weights: Weights) -> float:
    """After this one: the deck or a stack runs out, whichever is first."""
    pace = max(weights.card_pace - weights.card_pace_drop * (MAX_PLAYERS - tables.players), 1.0)
    by_deck = (position.deck_size - 1) / pace
    tiles = float(STACK_HEIGHT)
    for stack in range(tables.players):
        tiles = min(tiles, position.heights[stack] - (0.9 if position.crowd[FIRST_BUILDING + stack] else 0.5))
    return max(min(by_deck, tiles / max(weights.stack_pace, 0.1)), 0.0)


@kernel(inline=True)
def choose_cost(plan: Plan, building: BuildingFace) -> None:
    """Set `plan.cost` to the payment that needs the least gathering, and of those the dearest."""
    if building.kinds == 0:
        for good in range(WOOD, GOLD + 1):
            plan.cost[good] = building.cost[good - WOOD]
        return
    clear(plan.cost)
    for _ in range(building.kinds):
        best, most = WOOD, -np.inf
        for good in range(WOOD, GOLD + 1):
            ample = min(plan.stock[good], building.count - building.kinds + 1)
            merit = ample + (0.01 if ample >= 1 else -0.01) * good
            if plan.cost[good] == 0 and merit > most:
                best, most = good, merit
        plan.cost[best] = 1
    for _ in range(building.count - building.kinds):
        cheapest = in_stock = 0
        for good in range(GOLD, FOOD, -1):
            if plan.cost[good]:
                cheapest = good
                if in_stock == 0 and plan.stock[good] >= plan.cost[good] + 1:
                    in_stock = good
        plan.cost[in_stock if in_stock else cheapest] += 1


@kernel(inline=True)
def price_of(plan: Plan, weights: Weights, good: int, more: float) -> float:
    """Of one resource, once the stock has changed by `more`. It never falls below the point that it scores."""
    same, every = max(plan.stock[good] + more, 0.0), max(plan.free + more, 0.0)
    span = plan.rounds + 0.8
    return 1 + plan.base[good] * span / (span * (1 + abs(weights.glut) * same) + abs(weights.hoard) * every)


@kernel(inline=True)
def _set_prices(plan: Plan, weights: Weights, tribe: Tribe) -> None:
    will_be_eaten = (tribe.people - tribe.agriculture) * plan.rounds + plan.missing_food
    plan.price[FOOD] = weights.food * clamp(will_be_eaten / 4, 0.0, 1.0) * (1 - weights.famine_food * plan.famine)
    extra = weights.early_resource * plan.rounds + weights.for_builders * plan.collection.trades[BUILDERS]
    bases = weights.wood, weights.brick, weights.stone, weights.gold
    for good in range(WOOD, GOLD + 1):
        plan.base[good] = (bases[good - WOOD] + extra - 1) * plan.time
        plan.price[good] = price_of(plan, weights, good, 0.0)


@kernel
def draw_up(plan: Plan, position: Position, tables: Tables, weights: Weights, seat: int) -> None:
    """Fill the plan. The spot that is being resolved no longer counts as claimed."""
    tribe = position.tribes[seat]
    clear(plan)
    plan.rounds = rounds_left(position, tables, weights)
    plan.time = clamp(plan.rounds * weights.last_call, 0.0, 1.0)
    plan.famine = clamp((tribe.people - tribe.agriculture - weights.famine_from) / 2, 0.0, 1.0)
    plan.worker = weights.last_worker + (weights.worker - weights.last_worker) * plan.time
    plan.empty_seats = MAX_PLAYERS - tables.players
    plan.starvation = tables.starvation
    for good in range(len(GOODS)):
        plan.divisors[good] = tables.divisors[good]
    plan.tool_pips = one_use_pips(tribe)
    for tile in range(len(tribe.ready_tools)):
        plan.tool_pips += (tile + 1) * tribe.ready_tools[tile]
    eaters = tribe.people + (tribe.placed[HUT] > 0)
    plan.missing_food = eaters - tribe.agriculture - tribe.placed[FIELD] - tribe.goods[FOOD]
    for good in range(len(plan.spare)):
        plan.spare[good] = tribe.goods[good]
        plan.stock[good] = tribe.goods[good] + MEAN_YIELD[plan.divisors[good], tribe.placed[good]]
    for place in range(ROW_LENGTH):
        plan.owed += (place + 1) * tribe.placed[FIRST_CARD + place]
    stacks = position.occupied[seat] >> FIRST_BUILDING
    while stacks:
        building = tables.buildings[position.tops[lowest_bit(stacks)]]
        stacks &= stacks - 1
        if is_open_ended(building):
            plan.open_ended += building.count
            continue
        choose_cost(plan, building)
        for good in range(WOOD, GOLD + 1):
            plan.spare[good] -= plan.cost[good]
            plan.stock[good] -= plan.cost[good]
    plan.free = -plan.owed
    for good in range(WOOD, GOLD + 1):
        plan.free += max(plan.stock[good], 0.0)
    copy_into(plan.collection, tribe.collection)
    if position.extra_owner == seat:
        extra = tables.cards[position.extra_card].scores
        for symbol in range(len(extra.symbols)):
            plan.collection.symbols[symbol] += extra.symbols[symbol]
        for trade in range(len(extra.trades)):
            plan.collection.trades[trade] += extra.trades[trade]
    _set_prices(plan, weights, tribe)


@kernel(inline=True)
def is_open_ended(building: BuildingFace) -> bool:
    return building.count > 0 and building.kinds == 0


@kernel(inline=True)
def field_value(plan: Plan, weights: Weights, tribe: Tribe) -> float:
    need = clamp((tribe.people - tribe.agriculture) / max(weights.enough_fields, 0.1), 0.0, 1.0)
    a_round = weights.field_a_round * need
    value = (weights.field + a_round * plan.rounds) * (1 - weights.famine_field * plan.famine)
    return (value + plan.collection.trades[FARMERS]) * (tribe.agriculture < MAX_AGRICULTURE)


@kernel(inline=True)
def tool_value(plan: Plan, weights: Weights, tribe: Tribe) -> float:
    value = weights.tool + plan.collection.trades[TOOL_MAKERS] + weights.tool_a_round * plan.rounds
    return value * (tribe.tools < MAX_TOOLS)


@kernel(inline=True)
def person_value(plan: Plan, weights: Weights, tribe: Tribe) -> float:
    a_round = weights.person_a_round + weights.big_tribe * (tribe.people - tribe.agriculture)
    a_round += weights.famine_person * plan.famine + weights.roomy_person * plan.empty_seats
    return (weights.person + plan.collection.trades[SHAMANS] + a_round * plan.rounds) * (tribe.people < MAX_PEOPLE)


@kernel(inline=True)
def _counted_by(tribe: Tribe, trade: int) -> int:
    return (int(tribe.agriculture), int(tribe.tools), int(tribe.buildings), int(tribe.people))[trade]


@kernel
def card_value(plan: Plan, position: Position, tables: Tables, weights: Weights, seat: int, place: int) -> float:
    """Of the card at this place in the row, before its price."""
    tribe, card = position.tribes[seat], tables.cards[position.row[place]]
    gain, rounds = card.gain, plan.rounds
    value = weights.card - weights.dear_card * (place + 1) * plan.time
    value += gain.points + gain.two_resources * weights.two_resources * min(plan.time + 0.3, 1.0)
    value += gain.item_dice * weights.item_dice_a_round * rounds
    value += gain.one_use_tool * weights.one_use_tool + gain.extra_card * weights.extra_card * (position.deck_size > 0)
    if held(gain.goods):
        good = lowest_bit(held(gain.goods))
        value += gain.goods[good] * plan.price[good]
    elif held(gain.roll_for):
        good = WOOD + lowest_bit(held(gain.roll_for))
        value += MEAN_YIELD[plan.divisors[good], 2] * plan.price[good]
    elif gain.tool:
        value += tool_value(plan, weights, tribe)
    elif gain.agriculture:
        value += field_value(plan, weights, tribe)

    if held(card.scores.symbols):
        symbols = plan.collection.symbols
        doubled = held(symbols) & held(card.scores.symbols)
        set_size = 0
        for symbol in range(len(symbols)):
            set_size += symbols[symbol] > (doubled != 0)
        growth = weights.double_a_round if doubled else weights.symbol_a_round - weights.full_set * set_size
        growth -= weights.roomy_growth * plan.empty_seats
        return value + weights.card_points * (2 * set_size + 1) + growth * rounds
    trade = lowest_bit(held(card.scores.trades))
    growths = weights.farmer_a_round, weights.tool_maker_a_round, weights.builder_a_round, weights.shaman_a_round
    growth = growths[trade] - weights.roomy_growth * plan.empty_seats
    rival = 0
    for other in range(tables.players):
        rival = max(rival, _counted_by(position.tribes[other], trade) * (other != seat))
    each = weights.card_points * _counted_by(tribe, trade) + growth * rounds + weights.denial * rival
    return value + card.scores.trades[trade] * each


@kernel(inline=True)
def cheapest_payment(plan: Plan, count: int) -> float:
    """The worth of so many resources of any kinds. What is not in stock is priced as wood."""
    left, value = float(count), 0.0
    promised = float(plan.owed)
    for good in range(WOOD, GOLD + 1):
        stock = max(plan.stock[good], 0.0)
        taken = clamp(stock - promised, 0.0, left)
        promised = max(promised - stock, 0.0)
        value += taken * plan.price[good]
        left -= taken
    return value + left * plan.price[WOOD]


@kernel
def standing(position: Position, tables: Tables, weights: Weights, seat: int) -> float:
    """From -1, far behind the best rival, to 1, far ahead, as far as the seat can tell."""
    best = -np.inf
    for other in range(tables.players):
        if other != seat:
            face_down = position.extra_owner == other if tables.open_cards else position.tribes[other].cards
            best = max(best, score(position, tables, other, True) + weights.rival_card * face_down)
    return clamp((score(position, tables, seat, False) - best + weights.optimism) / 20, -1.0, 1.0)


@kernel(inline=True)
def deficit(position: Position, tables: Tables, weights: Weights, seat: int) -> float:
    """From 0 to 1: how much the seat needs another round, if the deck can still provide one."""
    return max(-standing(position, tables, weights, seat), 0.0) * (position.deck_size >= ROW_LENGTH)


@kernel(inline=True)
def building_bonus(plan: Plan, position: Position, tables: Tables, weights: Weights, seat: int, stack: int) -> float:
    """What a building brings beyond its points, the end of the game included."""
    value = weights.building + weights.builders * plan.collection.trades[BUILDERS]
    value -= weights.early_building * plan.rounds
    if position.heights[stack] == 1 and position.deck_size >= ROW_LENGTH:
        value += weights.ending * standing(position, tables, weights, seat)
    return value


@kernel(inline=True)
def building_profit(plan: Plan, building: BuildingFace) -> float:
    """Its points less the worth of what it takes. Leaves that in `plan.cost`, unless it is open-ended."""
    profit = 0.0
    if is_open_ended(building):
        clear(plan.cost)
        room = clamp(plan.free - plan.open_ended, 0.0, float(building.count))
        for good in range(GOLD, FOOD, -1):
            paid = clamp(plan.stock[good], 0.0, room)
            profit += paid * max(worth(good) - plan.price[good], 0.0)
            room -= paid
        return profit
    choose_cost(plan, building)
    for good in range(WOOD, GOLD + 1):
        profit += plan.cost[good] * (worth(good) - plan.price[good])
    return profit
