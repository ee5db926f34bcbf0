"""A Stone Age tribe at the end of the round, on average: its dice rolled, its claims paid for, its people fed.

So a position's features hardly change while a seat works through its spots, and a placement shows at once.
"""

from collections.abc import Sequence

import numpy as np

from paleogym.agents.stone_age.plan import MEAN_ROLL, MEAN_YIELD, chance_of, clamp, one_use_pips
from paleogym.authoring import Array, Struct, clear, kernel, lowest_bit, nested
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
    MAX_AGRICULTURE,
    MAX_PEOPLE,
    MAX_PLAYERS,
    MAX_TOOLS,
    ROW_LENGTH,
    SHAMANS,
    SYMBOLS,
    TOOL_MAKERS,
    TOOLMAKER,
    TRADES,
    WOOD,
)
from paleogym.stone_age.rules.layout import (
    DEALING,
    DRAWING,
    FEEDING,
    PAYING,
    PICKING,
    PLACING,
    REVEALING,
    ROLLING,
    ROLLING_ITEMS,
    USING_TOOLS,
    BuildingFace,
    CardFace,
    Position,
    Tables,
)
from paleogym.stone_age.rules.rounds import clockwise
from paleogym.stone_age.rules.tribe import held, worth

_CARD_POINTS = 8.0  # roughly, for weighing an unsecured card against a building


class Forecast(Struct):
    """Whatever a claim brings is weighed by the chance that it can be paid for."""

    sure: Array = typed(np.int64, GOODS)  # in stock and not promised to a building
    rolling: Array = typed(np.int64, GOODS)  # dice
    cost: Array = typed(np.int64, GOODS)  # of the building being weighed
    stock: Array = typed(np.float64, GOODS)
    counted: Array = typed(np.float64, TRADES)
    trades: Array = typed(np.float64, TRADES)
    symbols: Array = typed(np.float64, SYMBOLS)
    built: Array = typed(np.float64, MAX_PLAYERS)  # by stack
    points: float = typed(np.float64)  # on the track
    cards: float = typed(np.float64)
    item_cards: float = typed(np.float64)
    items: float = typed(np.float64)
    extra_card: float = typed(np.float64)
    pips: float = typed(np.float64)
    one_use_pips: float = typed(np.float64)
    two_resources: float = typed(np.float64)
    dice: float = typed(np.float64)
    rolls: float = typed(np.float64)
    idle: float = typed(np.float64)
    claims: float = typed(np.float64)
    unsecured: float = typed(np.float64)
    shortfall: float = typed(np.float64)
    hunger: float = typed(np.float64)
    hunger_chance: float = typed(np.float64)


class Forecasts(Struct):
    seats: Sequence[Forecast] = nested(Forecast, MAX_PLAYERS)


FORECASTS = Forecasts.dtype


@kernel(inline=True)
def between_rounds(position: Position) -> bool:
    """Such a position is measured as the end of the old round."""
    return position.phase == DEALING or (position.phase == REVEALING and position.spot < 0)


@kernel(inline=True)
def _gather(position: Position, seat: int, forecast: Forecast) -> None:
    tribe = position.tribes[seat]
    pips = tribe.placed[TOOLMAKER]
    for tile in range(len(tribe.ready_tools)):
        pips += (tile + 1) * tribe.ready_tools[tile]
    for good in range(len(GOODS)):
        forecast.sure[good], forecast.rolling[good] = tribe.goods[good], tribe.placed[good]
    if position.turn == seat and position.phase == ROLLING:
        forecast.rolling[position.good] = min(forecast.rolling[position.good] + position.pending.dice_left, MAX_PEOPLE)
    elif position.turn == seat and position.phase == USING_TOOLS:
        gathered, over = divmod(position.pending.total + pips, worth(position.good))
        forecast.sure[position.good] += gathered
        pips = min(pips, over)
    for good in range(len(GOODS)):
        forecast.dice += forecast.rolling[good]
        forecast.rolls += forecast.rolling[good] > 0
    forecast.pips = pips
    for good in range(len(GOODS)):
        dice = forecast.rolling[good]
        forecast.stock[good] = forecast.sure[good]
        if dice:
            forecast.stock[good] += MEAN_YIELD[worth(good), dice] + pips / forecast.rolls / worth(good)


@kernel(inline=True)
def _choose_cost(forecast: Forecast, building: BuildingFace, owed: int) -> None:
    """Complete `cost`, for a building of so many kinds: with what needs the least gathering, then the dearest."""
    kinds = building.kinds
    for good in range(WOOD, GOLD + 1):
        kinds -= forecast.cost[good] > 0
    for _ in range(owed):
        best, most = WOOD, -np.inf
        for good in range(WOOD, GOLD + 1):
            ample = min(forecast.stock[good] - forecast.cost[good], owed - kinds + 1 if kinds > 0 else 1)
            merit = ample + (0.01 if ample >= 1 else -0.01) * good
            if (forecast.cost[good] == 0) == (kinds > 0) and merit > most:
                best, most = good, merit
        forecast.cost[best] += 1
        kinds, owed = kinds - 1, owed - 1


@kernel(inline=True)
def _build(position: Position, tables: Tables, forecast: Forecast, stack: int) -> None:
    building, begun = tables.buildings[position.tops[stack]], position.spot == FIRST_BUILDING + stack
    for good in range(WOOD, GOLD + 1):
        paid = position.pending.paid[good - WOOD] * begun
        forecast.cost[good] = building.cost[good - WOOD] + paid
        forecast.sure[good] += paid
        forecast.stock[good] += paid
    _choose_cost(forecast, building, position.pending.owed if begun else building.count)
    chance, points, wild = 1.0, 0, 2 * int(forecast.two_resources)
    for good in range(GOLD, FOOD, -1):
        points += forecast.cost[good] * worth(good)
        lacking = forecast.cost[good] - forecast.sure[good]
        if lacking > 0 and forecast.cost[good]:
            dice = forecast.rolling[good] * (not begun)
            if dice == 0:
                lacking, wild = max(lacking - wild, 0), max(wild - lacking, 0)
            chance *= chance_of(dice, lacking * worth(good) - int(forecast.pips + forecast.one_use_pips) * (dice > 0))
            forecast.shortfall += max(forecast.cost[good] - forecast.stock[good], 0.0) * worth(good) / MEAN_ROLL
    forecast.two_resources *= 1 - chance * (wild < 2)
    for good in range(WOOD, GOLD + 1):
        forecast.stock[good] = max(forecast.stock[good] - chance * forecast.cost[good], 0.0)
        forecast.sure[good] -= forecast.cost[good] * (chance > 0.5)
    forecast.built[stack] = chance
    forecast.points += chance * points
    forecast.unsecured += (1 - chance) * points


@kernel(inline=True)
def _spend(forecast: Forecast, count: float, dearest: bool) -> float:
    """Take up to so many resources, the cheapest first or the dearest; return their worth."""
    total = 0.0
    for rank in range(GOLD):
        good = GOLD - rank if dearest else WOOD + rank
        paid = min(forecast.stock[good], count)
        forecast.stock[good] -= paid
        count -= paid
        total += paid * worth(good)
    return total


@kernel(inline=True)
def _build_open_ended(position: Position, forecast: Forecast, stack: int, begun: bool) -> None:
    points = _spend(forecast, position.pending.owed if begun else 7, True)
    for good in range(WOOD, GOLD + 1):
        points += position.pending.paid[good - WOOD] * worth(good) * begun
    forecast.built[stack] = min(points / worth(WOOD), 1.0)
    forecast.points += points


@kernel(inline=True)
def _own(forecast: Forecast, card: CardFace, chance: float) -> None:
    if held(card.scores.symbols):
        forecast.symbols[lowest_bit(held(card.scores.symbols))] += chance
    for trade in range(len(TRADES)):
        forecast.trades[trade] += chance * card.scores.trades[trade]


@kernel(inline=True)
def _buy(forecast: Forecast, card: CardFace, price: int) -> None:
    spare, doubt = 2.0 * forecast.two_resources - price, 0.0
    for good in range(WOOD, GOLD + 1):
        spare += forecast.stock[good]
        doubt += forecast.rolling[good] * 2.9 / worth(good) ** 2  # the variance of the yield
    chance = clamp(0.5 + (spare + 0.5) / max(3.2 * np.sqrt(doubt), 1.0), 0.0, 1.0)
    forecast.two_resources *= 1 - chance * (spare < 2)
    forecast.shortfall += max(-spare, 0.0) * worth(WOOD) / MEAN_ROLL
    forecast.unsecured += (1 - chance) * _CARD_POINTS
    _spend(forecast, chance * price, False)
    _own(forecast, card, chance)
    gain = card.gain
    for good in range(len(GOODS)):
        forecast.stock[good] += chance * gain.goods[good]
    if held(gain.roll_for):
        good = WOOD + lowest_bit(held(gain.roll_for))
        forecast.stock[good] += chance * MEAN_YIELD[worth(good), 2]
    forecast.cards += chance
    forecast.points += chance * gain.points
    forecast.counted[FARMERS] += chance * gain.agriculture
    forecast.counted[TOOL_MAKERS] += chance * gain.tool
    forecast.item_cards += chance * gain.item_dice
    forecast.extra_card += chance * gain.extra_card
    forecast.one_use_pips += chance * gain.one_use_tool
    forecast.two_resources += chance * gain.two_resources


@kernel(inline=True)
def _pay_claims(position: Position, tables: Tables, seat: int, forecast: Forecast) -> None:
    """Buildings of a set size first, then cards, and what is left goes into any "1 to 7"."""
    begun = position.spot if position.phase == PAYING and position.turn == seat else -1
    claims = (position.occupied[seat] | (1 << begun if begun >= 0 else 0)) >> FIRST_CARD
    stacks, open_ended = claims >> ROW_LENGTH, 0
    while stacks:
        stack = lowest_bit(stacks)
        stacks &= stacks - 1
        building = tables.buildings[position.tops[stack]]
        forecast.claims += 1
        if building.kinds or building.count == 0:
            _build(position, tables, forecast, stack)
        else:
            open_ended |= 1 << stack
    for place in range(ROW_LENGTH):
        if claims >> place & 1:
            forecast.claims += 1
            price = position.pending.owed if begun == FIRST_CARD + place else place + 1
            _buy(forecast, tables.cards[position.row[place]], price)
    for stack in range(tables.players):
        if open_ended >> stack & 1:
            _build_open_ended(position, forecast, stack, begun == FIRST_BUILDING + stack)
        forecast.counted[BUILDERS] += forecast.built[stack]


@kernel(inline=True)
def _feed(position: Position, tables: Tables, seat: int, forecast: Forecast) -> None:
    if position.phase == FEEDING and seat == position.turn:
        if held(position.pending.paid):
            _spend(forecast, position.pending.owed, False)
        else:
            forecast.hunger, forecast.hunger_chance = position.pending.owed, 1
        return
    laps = tables.players - position.first
    has_eaten = position.phase == FEEDING and clockwise(tables, seat, laps) < clockwise(tables, position.turn, laps)
    if has_eaten or between_rounds(position):
        return
    dice = forecast.rolling[FOOD]
    food = forecast.stock[FOOD] + forecast.counted[FARMERS] - forecast.counted[SHAMANS]
    lacking = MEAN_YIELD[worth(FOOD), dice] - food
    forecast.hunger_chance = 1 - chance_of(dice, int(np.ceil(worth(FOOD) * lacking - 0.01)))
    forecast.hunger = max(-food, forecast.hunger_chance)
    forecast.stock[FOOD] = max(food, 0.0)


@kernel
def foresee(position: Position, tables: Tables, seat: int, forecast: Forecast) -> None:
    tribe, phase, counted = position.tribes[seat], position.phase, forecast.counted
    clear(forecast)
    forecast.points, forecast.idle = tribe.score, tribe.idle * (phase == PLACING)
    forecast.one_use_pips, forecast.two_resources = one_use_pips(tribe), tribe.two_resources
    counted[FARMERS] = tribe.agriculture + tribe.placed[FIELD]
    counted[TOOL_MAKERS] = tribe.tools + tribe.placed[TOOLMAKER]
    counted[BUILDERS] = tribe.buildings
    counted[SHAMANS] = min(tribe.people + (tribe.placed[HUT] > 0), MAX_PEOPLE)
    for symbol in range(len(SYMBOLS)):
        forecast.symbols[symbol] = tribe.collection.symbols[symbol]
    for trade in range(len(TRADES)):
        forecast.trades[trade] = tribe.collection.trades[trade]
    if position.extra_owner == seat:
        _own(forecast, tables.cards[position.extra_card], 1.0)
    if position.turn == seat:
        forecast.item_cards, forecast.extra_card = phase == ROLLING_ITEMS, phase == DRAWING
    if phase == PICKING:
        left = 0
        for face in range(len(position.pending.items)):
            left += position.pending.items[face]
        forecast.items = clockwise(tables, seat, tables.players - position.turn) >= tables.players - left
    _gather(position, seat, forecast)
    _pay_claims(position, tables, seat, forecast)
    counted[FARMERS] = min(counted[FARMERS], MAX_AGRICULTURE)
    counted[TOOL_MAKERS] = min(counted[TOOL_MAKERS], MAX_TOOLS)
    _feed(position, tables, seat, forecast)
