"""Stone Age's features: each tribe as it is likely to be once this round is over, and what is still on offer."""

import numpy as np

from paleogym.agents.registry import Features, feature
from paleogym.agents.stone_age.forecast import FORECASTS, Forecast, between_rounds, foresee
from paleogym.agents.stone_age.plan import clamp
from paleogym.authoring import Array, Struct, clear, count_bits, kernel, lowest_bit, overlay, scratch
from paleogym.jit.structs import typed
from paleogym.stone_age.rules.components import (
    CARDS,
    FIELD,
    FIRST_BUILDING,
    FIRST_CARD,
    FOOD,
    FOREST,
    GOLD,
    HUNT,
    MAX_PLAYERS,
    RESOURCES,
    RIVER,
    ROW_LENGTH,
    SPACES,
    STACK_HEIGHT,
    STARVATION_PENALTY,
    TRADES,
    WOOD,
)
from paleogym.stone_age.rules.layout import PLACING, Position, Tables
from paleogym.stone_age.rules.rounds import clockwise
from paleogym.stone_age.rules.tribe import held, worth

_FIGURES = np.array([sum(card.figures for card in CARDS if card.scores == trade) for trade in TRADES])
_HORIZONS = (0.0, 1.0, 2.0, 4.0, 6.0)


class Seat(Struct):
    points: float = feature(100)
    lead: float = feature(40)  # over the best rival
    last_lead: float = feature()  # the same, squashed, if the game is to end
    counted: Array = feature(3, TRADES)  # what each trade counts: fields, tools, buildings and people
    lasting: Array = feature(20, TRADES)  # the same, times the rounds to come
    trades: Array = feature(2, TRADES)
    lasting_trades: Array = feature(10, TRADES)
    trades_left: Array = feature(4, TRADES)  # that nobody owns
    sets: Array = feature(2, 2)  # the sizes of the two sets of symbols
    symbols_left: float = feature(3)  # new to the tribe, and still to be had
    symbol_cards_left: float = feature(6)
    stock: Array = feature(3, RESOURCES)
    first_two: Array = feature(1, RESOURCES, 2)
    resources: float = feature(6)
    first_resources: float = feature(2)
    spendable: float = feature(20)  # the stock's worth in buildings, unless the game is to end
    food: float = feature(5)
    first_food: float = feature(2)
    unfed: float = feature(3)  # people beyond the fields
    next_hunger: float = feature(3)
    hunger: float = feature(3)
    hunger_chance: float = feature()
    pips: float = feature(3)  # of tools, for rolls still to come
    one_use_pips: float = feature(3)
    two_resources: float = feature()
    dice: float = feature(4)
    rolls: float = feature(2)
    items: float = feature()  # item dice that it will pick from
    first_pick: float = feature()
    extra_card: float = feature()
    claims: float = feature(2)
    unsecured: float = feature(8)  # points on claimed spots that it may fail to pay for
    securable: float = feature(8)  # those for which enough people are idle
    shortfall: float = feature(3)  # in people
    idle: float = feature(3)
    spare_idle: float = feature(3)
    any_idle: float = feature()
    places_in: Array = feature(1, MAX_PLAYERS)  # how many seats place before it
    starts_in: Array = feature(1, MAX_PLAYERS)  # the same, in the next round
    resolves_in: float = feature(2)
    may_hunt: float = feature()
    room: Array = feature(3, RESOURCES)  # for its idle people
    village: Array = feature(1, 3)
    rivals_idle: float = feature(8)
    card_points: Array = feature(6, ROW_LENGTH)  # of the unclaimed cards
    card_figures: Array = feature(1, ROW_LENGTH)
    card_symbol: Array = feature(1, ROW_LENGTH)  # new to the tribe
    card_items: Array = feature(1, ROW_LENGTH)
    affordable_buildings: float = feature()  # of the unclaimed ones
    nearest_building: float = feature(5)  # the pips that it lacks
    open_ended: float = feature(15)  # what a "1 to 7" on offer would score
    can_end: float = feature()  # by taking a stack's last tile
    placing: float = feature()
    round: float = feature(8)
    deck: float = feature(12)
    deck_rounds: Array = feature(1, 3)
    lowest_stacks: Array = feature(2, 2)
    ending: float = feature()  # the chance that this round is the last
    rounds_to_come: Array = feature(1, len(_HORIZONS))
    empty_seats: float = feature(2)


class Market(Struct):
    """What is the same for every seat."""

    deck: float = typed(np.float64)
    lowest_stacks: Array = typed(np.float64, 2)
    ending: float = typed(np.float64)
    rounds: float = typed(np.float64)
    items: float = typed(np.float64)
    idle: float = typed(np.float64)
    trades_left: Array = typed(np.float64, TRADES)
    symbols_left: Array = typed(np.float64, 8)


SEAT, MARKET = Seat.dtype, Market.dtype


@kernel(inline=True)
def _survey(position: Position, tables: Tables, forecasts: Array, market: Market) -> None:
    clear(market)
    deck = float(position.deck_size - ROW_LENGTH + count_bits(held(position.row)))
    for trade in range(len(TRADES)):
        market.trades_left[trade] = _FIGURES[trade]
    for symbol in range(len(market.symbols_left)):
        market.symbols_left[symbol] = 2
    for seat in range(tables.players):
        forecast = forecasts[seat]
        deck -= forecast.cards + forecast.extra_card
        market.items += forecast.item_cards
        market.idle += forecast.idle
        for trade in range(len(TRADES)):
            market.trades_left[trade] -= forecast.trades[trade]
        for symbol in range(len(market.symbols_left)):
            market.symbols_left[symbol] -= forecast.symbols[symbol]
    lowest = second = float(STACK_HEIGHT)
    for stack in range(tables.players):
        height = float(position.heights[stack])
        for seat in range(tables.players):
            height -= forecasts[seat].built[stack]
        lowest, second = min(lowest, height), min(second, max(lowest, height))
    market.deck, market.lowest_stacks[0], market.lowest_stacks[1] = deck, lowest, second
    market.ending = max(clamp(-deck, 0.0, 1.0), clamp(1 - lowest, 0.0, 1.0))
    market.rounds = (1 - market.ending) * min(1 + max(deck, 0.0) / (tables.players / 2 + 1.5), 0.3 + 1.7 * lowest)


@kernel(inline=True)
def _measure_tribe(forecast: Forecast, market: Market, out: Seat) -> None:
    for symbol in range(len(forecast.symbols)):
        lacking = 1 - min(forecast.symbols[symbol], 1.0)
        out.sets[0] += 1 - lacking
        out.sets[1] += max(forecast.symbols[symbol] - 1, 0.0)
        out.symbols_left += lacking * min(market.symbols_left[symbol], 1.0)
        out.symbol_cards_left += lacking * market.symbols_left[symbol]
    points = forecast.points + out.sets[0] ** 2 + out.sets[1] ** 2 + 2 * forecast.two_resources
    for trade in range(len(TRADES)):
        out.counted[trade], out.trades[trade] = forecast.counted[trade], forecast.trades[trade]
        out.lasting[trade] = forecast.counted[trade] * market.rounds
        out.lasting_trades[trade] = forecast.trades[trade] * market.rounds
        out.trades_left[trade] = market.trades_left[trade]
        points += forecast.counted[trade] * forecast.trades[trade]
    for good in range(WOOD, GOLD + 1):
        stock = max(forecast.stock[good], 0.0)
        out.stock[good - WOOD] = min(stock, 12.0)
        out.first_two[good - WOOD, 0], out.first_two[good - WOOD, 1] = min(stock, 1.0), clamp(stock - 1, 0.0, 1.0)
        out.resources += stock
        out.spendable += min(stock, 12.0) * worth(good) * (1 - market.ending)
    out.points = points + out.resources - min(2 * forecast.hunger, STARVATION_PENALTY)
    out.first_resources, out.resources = min(out.resources, 4.0), min(out.resources, 30.0)
    out.unfed = forecast.counted[3] - forecast.counted[0]
    out.food = min(forecast.stock[FOOD], 25.0) * (1 - market.ending)
    out.first_food = min(out.food, 4.0)
    out.next_hunger = max(out.unfed - forecast.stock[FOOD], 0.0) * (1 - market.ending)
    out.hunger, out.hunger_chance = forecast.hunger, forecast.hunger_chance
    out.pips, out.dice, out.rolls = forecast.pips * (forecast.rolls + forecast.idle > 0), forecast.dice, forecast.rolls
    out.one_use_pips, out.two_resources = forecast.one_use_pips, forecast.two_resources
    out.items, out.first_pick = market.items + forecast.items, forecast.item_cards
    out.extra_card, out.claims = forecast.extra_card, forecast.claims
    out.unsecured, out.shortfall = forecast.unsecured, min(forecast.shortfall, 8.0)
    out.securable = forecast.unsecured * clamp(forecast.idle - forecast.shortfall + 0.5, 0.0, 1.0) * (forecast.idle > 0)
    out.idle, out.any_idle = forecast.idle, forecast.idle > 0
    out.spare_idle = max(forecast.idle - forecast.shortfall, 0.0)


@kernel(inline=True)
def _measure_cards(position: Position, tables: Tables, forecast: Forecast, taken: int, out: Seat) -> None:
    """Once the tribe has no one left to place, a card counts at the price that it will have next round."""
    price = 0
    for place in range(ROW_LENGTH):
        if position.row[place] == 0 or taken >> FIRST_CARD + place & 1:
            price += forecast.idle > 0
            continue
        card = tables.cards[position.row[place]]
        out.card_items[price] = card.gain.item_dice
        if held(card.scores.symbols):
            is_new = forecast.symbols[lowest_bit(held(card.scores.symbols))] < 0.5
            out.card_symbol[price] = is_new
            out.card_points[price] = 2 * out.sets[1 - is_new] + 1
        else:
            trade = lowest_bit(held(card.scores.trades))
            out.card_figures[price] = card.scores.trades[trade]
            out.card_points[price] = card.scores.trades[trade] * forecast.counted[trade]
        price += 1


@kernel(inline=True)
def _measure_buildings(position: Position, tables: Tables, taken: int, out: Seat) -> None:
    wood, brick, stone, gold = out.stock[0], out.stock[1], out.stock[2], out.stock[3]
    middle = min(max(wood, brick), max(stone, gold)), max(min(wood, brick), min(stone, gold))
    by_size = max(wood, brick, stone, gold), max(middle), min(middle), min(wood, brick, stone, gold)
    out.nearest_building = 15
    for stack in range(tables.players):
        if position.tops[stack] == 0 or taken >> FIRST_BUILDING + stack & 1:
            continue
        building, lacking = tables.buildings[position.tops[stack]], 0.0
        if building.count == 0:
            for good in range(WOOD, GOLD + 1):
                lacking += max(building.cost[good - WOOD] - out.stock[good - WOOD], 0.0) * worth(good)
        elif building.kinds:
            in_hand = 0.0
            for rank in range(building.kinds):
                in_hand += max(by_size[rank], 1.0)
                lacking += 5 * max(1.0 - by_size[rank], 0.0)
            lacking += 4 * max(building.count - in_hand, 0.0)
        else:
            lacking = 3 * max(1.0 - out.resources, 0.0)
            out.open_ended = out.spendable * 7 / max(out.resources, 7.0)
        within_reach = clamp(1 - lacking / 4, 0.0, 1.0)
        out.affordable_buildings += within_reach
        out.nearest_building = min(out.nearest_building, lacking)
        out.can_end = max(out.can_end, within_reach * (position.heights[stack] == 1))


@kernel(inline=True)
def _measure_spots(position: Position, tables: Tables, seat: int, taken: int, out: Seat) -> None:
    """For a tribe with people to place."""
    out.places_in[clockwise(tables, seat, tables.players - position.turn)] = 1
    out.may_hunt = position.tribes[seat].placed[HUNT] == 0
    for spot in range(FOREST, RIVER + 1):
        colours = 0
        for other in range(tables.players):
            colours += position.occupied[other] >> spot & 1
        is_open = position.tribes[seat].placed[spot] == 0 and colours < tables.players - (tables.players < 4)
        out.room[spot - FOREST] = min(SPACES - position.crowd[spot], out.idle) * is_open
    if tables.players == 4 or count_bits(taken >> FIELD & 7) < 2:
        for place in range(len(out.village)):
            out.village[place] = ~taken >> FIELD + place & 1


@kernel(inline=True)
def _measure_time(position: Position, tables: Tables, seat: int, market: Market, out: Seat) -> None:
    fresh = between_rounds(position)
    resolves_in = clockwise(tables, seat, tables.players - position.first)
    out.starts_in[resolves_in if fresh else clockwise(tables, resolves_in, tables.players - 1)] = 1 - market.ending
    out.placing = position.phase == PLACING
    out.resolves_in = resolves_in * out.placing
    out.round = min(position.round - fresh, 30)
    out.deck, out.ending = market.deck, market.ending
    for rounds in range(len(out.deck_rounds)):
        out.deck_rounds[rounds] = clamp(market.deck - ROW_LENGTH * (rounds + 1) + 1, 0.0, 1.0)
    out.lowest_stacks[0], out.lowest_stacks[1] = market.lowest_stacks[0], market.lowest_stacks[1]
    for step in range(len(_HORIZONS)):
        out.rounds_to_come[step] = clamp(market.rounds - _HORIZONS[step], 0.0, 2.0)
    out.empty_seats = MAX_PLAYERS - tables.players


@kernel
def measure(position: Position, tables: Tables, rows: Array) -> None:
    forecasts, market = scratch(FORECASTS).seats, scratch(MARKET)
    taken = 1 << position.spot if position.spot >= 0 else 0
    for seat in range(tables.players):
        foresee(position, tables, seat, forecasts[seat])
        taken |= position.occupied[seat]
    _survey(position, tables, forecasts, market)
    best = second = -np.inf
    for seat in range(tables.players):
        out, forecast = overlay(rows[seat], SEAT), forecasts[seat]
        _measure_tribe(forecast, market, out)
        _measure_cards(position, tables, forecast, taken, out)
        _measure_buildings(position, tables, taken, out)
        _measure_time(position, tables, seat, market, out)
        if forecast.idle:
            _measure_spots(position, tables, seat, taken, out)
            out.rivals_idle = market.idle - forecast.idle
        best, second = max(best, out.points), max(second, min(best, out.points))
    for seat in range(tables.players):
        out = overlay(rows[seat], SEAT)
        out.lead = clamp(out.points - (second if out.points == best else best), -100.0, 100.0)
        out.last_lead = market.ending * out.lead / (4 + abs(out.lead))


FEATURES = Features(Seat, measure, spread=25.0, advice=0.016, lookahead=1, move_cost=14.0)
