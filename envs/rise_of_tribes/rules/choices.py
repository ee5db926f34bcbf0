"""Which actions are legal. For the sets of hexes, resources and actions, see `core/sets.py`."""

from paleogym.authoring import (
    EMPTY,
    Array,
    allow,
    allow_each,
    allow_if,
    count_bits,
    first_n,
    just_if,
    kernel,
    lowest_bit,
    lowest_only,
    minus,
    offset,
    only_if,
)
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
from paleogym.rise_of_tribes.rules.tribe import at_least, can_afford, has_one_of_each, stock

SPLITTING_SEAT = 3  # starts on two neighbouring hexes


@kernel(inline=True)
def die_uses(position: Position, seat: int) -> int:
    """The actions that spend a die, counted from USE_DIE. Each use has an action for each face."""
    tribe, faces = position.tribes[seat], at_least(position.turn.dice, 1)
    uses = EMPTY
    for action in range(len(ACTIONS)):
        uses |= offset(only_if(faces, not position.turn.taken[action]), len(FACES) * action)
    if position.mammoth and tribe.members[lowest_bit(position.mammoth)] >= MAMMOTH_PARTY:
        uses |= offset(faces, len(FACES) * actions.HUNT_MAMMOTH)
        if tribe.goods[FOOD] >= MAMMOTH_FOOD:
            uses |= offset(faces, len(FACES) * actions.TAME_MAMMOTH)
    meets_sabertooth = position.holdings[seat].occupied & position.sabertooth != EMPTY
    return uses | offset(only_if(faces, meets_sabertooth), len(FACES) * actions.HUNT_SABERTOOTH)


@kernel(inline=True)
def gatherable(position: Position, seat: int) -> int:
    """The seat's hexes that have no invaders and have not yielded in this GATHER."""
    return minus(position.holdings[seat].occupied, position.invaded | position.pending.gathered)


@kernel(inline=True)
def harvests(position: Position, seat: int) -> int:
    """The gathering actions, counted from GATHER_FOOD. Hexes of one terrain are alike, so each names a terrain."""
    hexes, usual, quarried = gatherable(position, seat), EMPTY, EMPTY
    for terrain in range(len(TERRAINS)):
        usual |= just_if(terrain, hexes & position.terrain[terrain] != EMPTY)
    for terrain in range(MOUNTAIN):  # beside the Volcano, lakes and forests can give stone
        quarried |= just_if(terrain, hexes & position.terrain[terrain] & position.volcano != EMPTY)
    order_matters = (position.pending.gathered == EMPTY) & (position.tribes[seat].effects[GATHER_MORE] > 0)
    if (count_bits(hexes) > position.pending.left) | (quarried != EMPTY) | order_matters:
        return usual | offset(quarried, actions.QUARRY - actions.GATHER_FOOD)
    return lowest_only(usual)  # every hex will be gathered anyway, so there is nothing to ask


@kernel(inline=True)
def allow_developments(position: Position, tables: Tables, seat: int, legal: Array) -> None:
    """Step 5: goals, villages, items, the Altar and Shared Knowledge, in any order."""
    tribe, holdings, counters = position.tribes[seat], position.holdings[seat], position.counters
    allow(legal, actions.END_TURN)
    allow_each(legal, actions.COMPLETE, completable(position, tables, seat))
    allow_each(legal, actions.BUILD, only_if(building_sites(position, seat), can_afford(tribe, tribe.village_cost)))
    for item in range(len(counters.prices)):
        price = counters.prices[item]  # 0 unless it is on offer
        allow_if(legal, actions.BUY + item, (price > 0) & (price <= tribe.goods[item]))
    if tribe.items[ALTAR] and not position.turn.offered and holdings.occupied:
        allow_each(legal, actions.OFFER, at_least(tribe.goods, LIKE_OFFERING))
        allow_if(legal, actions.OFFER_EACH, has_one_of_each(tribe))
    if counters.shared_knowledge and not position.turn.learned and holdings.deck_top:
        meets_rival = holdings.occupied & rival_hexes(position, seat) != EMPTY
        allow_each(legal, actions.LEARN, only_if(at_least(tribe.goods, 1), meets_rival))


@kernel
def choosable_hexes(position: Position, tables: Tables, seat: int) -> int:
    """The hexes on offer, in a phase that asks for one."""
    phase, marked, occupied = position.phase, position.pending.marked, position.holdings[seat].occupied
    if phase == PLACING:
        free = minus(tables.hexes, rival_hexes(position, seat))
        return free & beside(tables, free) if seat == SPLITTING_SEAT else free
    if phase == SPLITTING:
        return minus(beside(tables, occupied), rival_hexes(position, seat))
    if phase == LANDING:
        return position.crossings[lowest_bit(marked)]
    if phase == SACRIFICING:
        return occupied
    if phase == PLACING_MAMMOTH:
        return least_populated(position, position.terrain[LAKE])
    if phase == PLACING_SABERTOOTH or phase == MOVING_SABERTOOTH:  # noqa: SIM109 (Numba would loop)
        return minus(position.terrain[MOUNTAIN], position.sabertooth)
    if phase == PLACING_VOLCANO:
        if marked:
            return tables.rim_partners[lowest_bit(marked)]
        return tables.rim & occupied if tables.rim & occupied else tables.rim
    if phase == ERUPTING:
        hexes = occupied & position.volcano
        return hexes if members_by_volcano(position, seat) > position.pending.left else lowest_only(hexes)
    return least_populated(position, tables.hexes)  # for invaders, and for a tribe that returns


@kernel
def allow_rare_choices(position: Position, tables: Tables, seat: int, legal: Array) -> None:
    """The opening, the Bow and events. They are apart so that `legal` stays small enough to inline."""
    tribe, pending, phase = position.tribes[seat], position.pending, position.phase
    if phase == SHOOTING:
        allow_each(legal, actions.SHOOT_INVADER, targets(position, tables, lowest_bit(pending.marked)))
        allow(legal, actions.DECLINE)
    elif phase == DISCOVERING:
        allow_each(legal, actions.TAKE, at_least(position.counters.discovery, 1))
    elif phase == PROVISIONING:
        allow_each(legal, actions.TAKE_PAIR, first_n(len(RESOURCE_PAIRS)))
    elif phase == RESETTLING:
        sites = building_sites(position, seat) & controlled(position, seat)
        allow_each(legal, actions.BUILD, only_if(sites, has_one_of_each(tribe)))
        allow(legal, actions.DECLINE)
    elif phase == BIDDING:
        allow_if(legal, actions.BID, pending.bid < min(stock(tribe.goods), MAX_BID))
        allow(legal, actions.DROP_OUT)
    elif phase == GIVING:
        allow_each(legal, actions.GIVE, at_least(tribe.goods, 1))
    else:
        allow_each(legal, actions.CHOOSE, choosable_hexes(position, tables, seat))


@kernel(inline=True)
def legal(position: Position, tables: Tables, seat: int, legal: Array) -> None:
    """Add the seat's legal actions to an empty set."""
    holdings, pending, phase = position.holdings[seat], position.pending, position.phase
    if phase == ACTING:
        allow_each(legal, actions.USE_DIE, die_uses(position, seat))
    elif phase == GROWING:
        allow_each(legal, actions.GROW_ON, holdings.occupied)
        allow(legal, actions.STOP_GROWING)
    elif phase == MOVING:
        for direction in range(len(tables.exits)):
            allow_each(legal, actions.STEP + MAX_HEXES * direction, pending.movable & tables.exits[direction])
        allow_each(legal, actions.EMBARK, only_if(pending.movable & position.ports, position.tribes[seat].items[CANOE]))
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
