"""The Rise of Tribes heuristic's starting placements, and its answers to events and to the Bow."""

from paleogym.agents.rise_of_tribes.economy import WIN, Outlook, points_worth, stock_worth, with_resource
from paleogym.agents.rise_of_tribes.heuristic_weights import Weights
from paleogym.agents.rise_of_tribes.land import members_near, raid_worth
from paleogym.authoring import count_bits, kernel, lowest_bit
from paleogym.rise_of_tribes.rules import actions
from paleogym.rise_of_tribes.rules.components import (
    FOOD,
    HIGH_BID,
    RESOURCE_PAIRS,
    STONE,
    TERRAINS,
    WINNING_SCORE,
    WOOD,
)
from paleogym.rise_of_tribes.rules.conflict import invaders_on
from paleogym.rise_of_tribes.rules.hexes import beside, rival_hexes
from paleogym.rise_of_tribes.rules.layout import (
    BIDDING,
    DISCOVERING,
    ERUPTING,
    GIVING,
    PLACING_INVADERS,
    PLACING_MAMMOTH,
    PLACING_VOLCANO,
    PROVISIONING,
    RETURNING,
    SACRIFICING,
    SHOOTING,
    Position,
    Tables,
)
from paleogym.rise_of_tribes.rules.tribe import clockwise, stock


@kernel
def start_worth(position: Position, tables: Tables, weights: Weights, seat: int, hex: int) -> float:
    occupied, rivals = position.holdings[seat].occupied, rival_hexes(position, seat)
    near = beside(tables, occupied | 1 << hex) | occupied | 1 << hex
    worth = weights.start_room * count_bits(near & ~rivals) - weights.start_rivals * count_bits(near & rivals)
    for terrain in range(len(TERRAINS)):
        hexes = position.terrain[terrain]
        is_new = hexes >> hex & (hexes & occupied == 0)
        worth += weights.start_terrain * position.tribes[seat].village_cost[terrain] * is_new
        worth += weights.start_variety * (near & hexes != 0)
    return worth


@kernel
def loss_worth(position: Position, tables: Tables, weights: Weights, outlook: Outlook, seat: int, hex: int) -> float:
    """What it is worth to the deciding seat that this seat loses a member on a hex, if it has one."""
    members = position.tribes[seat].members[hex]
    is_last = members == 1
    deserts = is_last and position.holdings[seat].villages >> hex & 1 != 0
    if seat == outlook.seat:
        loss = outlook.member + is_last * (weights.hex + weights.second_of_terrain) + deserts * outlook.village
        return -loss * (members > 0) + weights.sharing * members
    gain = weights.kill * (1 + is_last) + deserts * raid_worth(position, tables, weights, outlook, seat)
    return gain * (members > 0)


@kernel
def hex_choice_worth(position: Position, tables: Tables, weights: Weights, outlook: Outlook, hex: int) -> float:
    seat, phase = outlook.seat, position.phase
    if phase <= RETURNING:
        return start_worth(position, tables, weights, seat, hex)
    if phase == SACRIFICING or phase == ERUPTING:  # noqa: SIM109 (Numba would loop)
        return loss_worth(position, tables, weights, outlook, seat, hex)
    harm, rivals_near = 0.0, 0
    for other in range(tables.players):
        harm += loss_worth(position, tables, weights, outlook, other, hex)
        rivals_near = max(rivals_near, members_near(position, tables, other, hex) * (other != seat))
    lead = members_near(position, tables, seat, hex) - rivals_near
    if phase == PLACING_MAMMOTH:
        return weights.mammoth_party * lead / 4
    if phase == PLACING_INVADERS:
        return harm + weights.invaders_nearby * lead
    can_hunt = phase != PLACING_VOLCANO and position.tribes[seat].members[hex] > 1
    return harm + weights.by_sabertooth * can_hunt


@kernel
def bid_worth(position: Position, tables: Tables, weights: Weights, outlook: Outlook) -> float:
    """Against dropping out."""
    pending, goods = position.pending, position.tribes[outlook.seat].goods
    bid = pending.bid + 1
    food, wood = goods[FOOD] * bid // max(stock(goods), 1), goods[WOOD] * bid // max(stock(goods), 1)
    stone = min(bid - food - wood, goods[STONE])
    price = stock_worth(position, tables, weights, outlook, 0, 0, 0) + weights.gift * bid
    price -= stock_worth(position, tables, weights, outlook, -food, -wood, -stone)
    worth = points_worth(position, outlook.seat, 1 + (bid >= HIGH_BID)) - price
    if pending.leader:
        rival_score = position.tribes[lowest_bit(pending.leader)].score + 1 + (pending.bid >= HIGH_BID)
        worth += WIN * (rival_score >= WINNING_SCORE)
    return worth


@kernel
def shot_worth(position: Position, tables: Tables, weights: Weights, outlook: Outlook, target: int) -> float:
    """The largest defender first, and among equals the one with a village."""
    hex = lowest_bit(position.pending.marked)
    if target == 0:
        return float(invaders_on(position, hex))
    rival = clockwise(tables, outlook.seat, target)
    return position.tribes[rival].members[hex] + 0.5 * (position.holdings[rival].villages >> hex & 1)


@kernel
def event_choice_worth(position: Position, tables: Tables, weights: Weights, outlook: Outlook, action: int) -> float:
    phase = position.phase
    if action == actions.DECLINE or action == actions.DROP_OUT:
        return 0.0
    if phase == SHOOTING:
        return shot_worth(position, tables, weights, outlook, action - actions.SHOOT_INVADER)
    if phase == BIDDING:
        return bid_worth(position, tables, weights, outlook)
    if phase == DISCOVERING:
        return with_resource(position, tables, weights, outlook, action - actions.TAKE, 1)
    if phase == GIVING:
        return with_resource(position, tables, weights, outlook, action - actions.GIVE, -1)
    if phase == PROVISIONING:
        return provisions_worth(position, tables, weights, outlook, action - actions.TAKE_PAIR)
    return hex_choice_worth(position, tables, weights, outlook, action - actions.CHOOSE)


@kernel(inline=True)
def provisions_worth(position: Position, tables: Tables, weights: Weights, outlook: Outlook, pair: int) -> float:
    """Best are resources for the first village that the tribe cannot gather where it stands."""
    first, second = RESOURCE_PAIRS[pair]
    cost, occupied = position.tribes[outlook.seat].village_cost, position.holdings[outlook.seat].occupied
    worth = 0.0
    for resource in range(len(TERRAINS)):
        useful = min((first == resource) + (second == resource), cost[resource])
        is_far = occupied & position.terrain[resource] == 0
        worth += useful * (1 + is_far) * weights.want_at_least + weights.start_variety * (
            is_far and useful == cost[resource]
        )
    return worth
