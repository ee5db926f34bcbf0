"""Which actions are legal. Sets of hexes, resources and actions are bit masks."""

from paleogym.authoring import Array, allow, allow_each, count_bits, kernel, lowest_bit
from paleogym.rise_of_tribes.rules import actions
from paleogym.rise_of_tribes.rules.board import MAX_HEXES
from paleogym.rise_of_tribes.rules.components import (
    ACTIONS,
    ALTAR,
    CANOE,
    FACES,
    FOOD,
    GATHER_MORE,
    LAKE,
    LIKE_OFFERING,
    MAMMOTH_FOOD,
    MAMMOTH_PARTY,
    MAX_BID,
    MOUNTAIN,
    RESOURCE_PAIRS,
    TERRAINS,
)
from paleogym.rise_of_tribes.rules.conflict import targets
from paleogym.rise_of_tribes.rules.events import members_by_volcano
from paleogym.rise_of_tribes.rules.goals import completable
from paleogym.rise_of_tribes.rules.hexes import beside, building_sites, controlled, least_populated, rival_hexes
from paleogym.rise_of_tribes.rules.layout import (
    ACTING,
    BIDDING,
    DEVELOPING,
    DISCOVERING,
    ERUPTING,
    GATHERING,
    GIVING,
    GROWING,
    LANDING,
    MOVING,
    MOVING_SABERTOOTH,
    PLACING,
    PLACING_MAMMOTH,
    PLACING_SABERTOOTH,
    PLACING_VOLCANO,
    PROVISIONING,
    RECYCLING,
    RESETTLING,
    SACRIFICING,
    SHOOTING,
    SPLITTING,
    Position,
    Tables,
)
from paleogym.rise_of_tribes.rules.tribe import at_least, can_afford, stock

EVERY_RESOURCE = 0b111
SPLITTING_SEAT = 3  # starts on two neighbouring hexes


@kernel(inline=True)
def die_uses(position: Position, seat: int) -> int:
    """As bits from USE_DIE."""
    tribe, uses = position.tribes[seat], 0
    for action in range(len(ACTIONS)):
        uses |= (1 - position.turn.taken[action]) << len(FACES) * action
    if position.mammoth and tribe.members[lowest_bit(position.mammoth)] >= MAMMOTH_PARTY:
        uses |= 1 << len(FACES) * actions.HUNT_MAMMOTH
        uses |= (tribe.goods[FOOD] >= MAMMOTH_FOOD) << len(FACES) * actions.TAME_MAMMOTH
    by_sabertooth = position.holdings[seat].occupied & position.sabertooth != 0
    uses |= by_sabertooth << len(FACES) * actions.HUNT_SABERTOOTH
    return uses * at_least(position.turn.dice, 1)


@kernel(inline=True)
def gatherable(position: Position, seat: int) -> int:
    return position.holdings[seat].occupied & ~position.invaded & ~position.pending.gathered


@kernel(inline=True)
def harvests(position: Position, seat: int) -> int:
    """As bits from GATHER_FOOD. Hexes of one terrain are alike, so the choice is of a terrain."""
    hexes, usual, quarried = gatherable(position, seat), 0, 0
    for terrain in range(len(TERRAINS)):
        usual |= (hexes & position.terrain[terrain] != 0) << terrain
    for terrain in range(MOUNTAIN):
        quarried |= (hexes & position.terrain[terrain] & position.volcano != 0) << terrain
    first_counts = (position.pending.gathered == 0) & (position.tribes[seat].effects[GATHER_MORE] > 0)
    is_choice = (count_bits(hexes) > position.pending.left) | (quarried != 0) | first_counts
    return usual | quarried << actions.QUARRY - actions.GATHER_FOOD if is_choice else usual & -usual


@kernel(inline=True)
def allow_developments(position: Position, tables: Tables, seat: int, legal: Array) -> None:
    """Step 5."""
    tribe, holdings, counters = position.tribes[seat], position.holdings[seat], position.counters
    allow(legal, actions.END_TURN)
    allow_each(legal, actions.COMPLETE, completable(position, tables, seat))
    allow_each(legal, actions.BUILD, building_sites(position, seat) * can_afford(tribe, tribe.village_cost))
    for item in range(len(counters.prices)):
        price = counters.prices[item]
        allow_each(legal, actions.BUY + item, int((price > 0) & (price <= tribe.goods[item])))
    held = at_least(tribe.goods, 1)
    may_offer = tribe.items[ALTAR] & ~position.turn.offered & (holdings.occupied != 0)
    allow_each(legal, actions.OFFER, at_least(tribe.goods, LIKE_OFFERING) * may_offer)
    allow_each(legal, actions.OFFER_EACH, (held == EVERY_RESOURCE) * may_offer)
    if counters.shared_knowledge and not position.turn.learned and holdings.deck_top:
        allow_each(legal, actions.LEARN, held * (holdings.occupied & rival_hexes(position, seat) != 0))


@kernel
def choosable_hexes(position: Position, tables: Tables, seat: int) -> int:
    phase, marked, occupied = position.phase, position.pending.marked, position.holdings[seat].occupied
    if phase == PLACING:
        free = tables.hexes & ~rival_hexes(position, seat)
        return free & beside(tables, free) if seat == SPLITTING_SEAT else free
    if phase == SPLITTING:
        return beside(tables, occupied) & ~rival_hexes(position, seat)
    if phase == LANDING:
        return position.crossings[lowest_bit(marked)]
    if phase == SACRIFICING:
        return occupied
    if phase == PLACING_MAMMOTH:
        return least_populated(position, position.terrain[LAKE])
    if phase == PLACING_SABERTOOTH or phase == MOVING_SABERTOOTH:  # noqa: SIM109 (Numba would loop)
        return position.terrain[MOUNTAIN] & ~position.sabertooth
    if phase == PLACING_VOLCANO:
        if marked:
            return tables.rim_partners[lowest_bit(marked)]
        return tables.rim & occupied if tables.rim & occupied else tables.rim
    if phase == ERUPTING:
        hexes = occupied & position.volcano
        return hexes if members_by_volcano(position, seat) > position.pending.left else hexes & -hexes
    return least_populated(position, tables.hexes)  # for invaders, and for a tribe that returns


@kernel
def allow_rare_choices(position: Position, tables: Tables, seat: int, legal: Array) -> None:
    tribe, pending, phase = position.tribes[seat], position.pending, position.phase
    if phase == SHOOTING:
        allow_each(legal, actions.SHOOT_INVADER, targets(position, tables, lowest_bit(pending.marked)))
        allow(legal, actions.DECLINE)
    elif phase == DISCOVERING:
        allow_each(legal, actions.TAKE, at_least(position.counters.discovery, 1))
    elif phase == PROVISIONING:
        allow_each(legal, actions.TAKE_PAIR, (1 << len(RESOURCE_PAIRS)) - 1)
    elif phase == RESETTLING:
        sites = building_sites(position, seat) & controlled(position, seat)
        allow_each(legal, actions.BUILD, sites * (at_least(tribe.goods, 1) == EVERY_RESOURCE))
        allow(legal, actions.DECLINE)
    elif phase == BIDDING:
        allow_each(legal, actions.BID, int(pending.bid < min(stock(tribe.goods), MAX_BID)))
        allow(legal, actions.DROP_OUT)
    elif phase == GIVING:
        allow_each(legal, actions.GIVE, at_least(tribe.goods, 1))
    else:
        allow_each(legal, actions.CHOOSE, choosable_hexes(position, tables, seat))


@kernel(inline=True)
def legal(position: Position, tables: Tables, seat: int, legal: Array) -> None:
    holdings, pending, phase = position.holdings[seat], position.pending, position.phase
    if phase == ACTING:
        allow_each(legal, actions.USE_DIE, die_uses(position, seat))
    elif phase == GROWING:
        allow_each(legal, actions.GROW_ON, holdings.occupied)
        allow(legal, actions.STOP_GROWING)
    elif phase == MOVING:
        for direction in range(len(tables.exits)):
            allow_each(legal, actions.STEP + MAX_HEXES * direction, pending.movable & tables.exits[direction])
        allow_each(legal, actions.EMBARK, (pending.movable & position.ports) * position.tribes[seat].items[CANOE])
        allow(legal, actions.STOP_MOVING)
    elif phase == GATHERING:
        allow_each(legal, actions.GATHER_FOOD, harvests(position, seat))
    elif phase == RECYCLING:
        allow_each(legal, actions.RECYCLE, holdings.in_progress)
        allow(legal, actions.DRAW_GOALS)
    elif phase == DEVELOPING:
        allow_developments(position, tables, seat, legal)
    else:
        allow_rare_choices(position, tables, seat, legal)
