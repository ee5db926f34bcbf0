"""Rise of Tribes' features: each tribe's land, stock and goals once the looming conflicts are fought, and its threats.

Goals are measured by kind and hexes are counted, so one network serves any map and any component file.
"""

from paleogym.agents.registry import Features, feature
from paleogym.agents.rise_of_tribes.prospects import fight_ahead
from paleogym.agents.rise_of_tribes.threats import OUT_OF_REACH, attack_cost, cheapest_attacks
from paleogym.authoring import Array, Struct, copy_into, count_bits, kernel, lowest_bit, overlay, scratch
from paleogym.rise_of_tribes.rules.components import (
    ACTIONS,
    CONDITIONS,
    DESTROY_VILLAGES,
    EFFECTS,
    FACES,
    GATHER,
    GATHER_MORE,
    GATHER_RESOURCES,
    GROW,
    ITEMS,
    KINDS,
    LEAD,
    MAX_GATHERED,
    MAX_PLAYERS,
    MEMBERS,
    MOON,
    MOVE,
    NEITHER,
    OCCUPY_HEXES,
    OCCUPY_LAKES,
    RESOURCES,
    SUN,
    SURVIVE_CONFLICTS,
    TERRAINS,
    WINNING_SCORE,
)
from paleogym.rise_of_tribes.rules.dice import power
from paleogym.rise_of_tribes.rules.goals import progress
from paleogym.rise_of_tribes.rules.hexes import all_villages, beside, building_sites, controlled, overfull, rival_hexes
from paleogym.rise_of_tribes.rules.layout import (
    BIDDING,
    DEVELOPING,
    DRAWING_EVENT,
    DRAWING_GOAL,
    GATHERING,
    GIVING,
    GROWING,
    LANDING,
    MOVING,
    PLACING,
    PROVISIONING,
    RECYCLING,
    RETURNING,
    ROLLING,
    SHOOTING,
    Position,
    Tables,
)
from paleogym.rise_of_tribes.rules.tribe import can_afford, stock, strength_with

POSITION = Position.dtype
_PACE = 2.5  # points a turn, beyond villages


class Seat(Struct):
    points: float = feature(5)  # with those that the current player has only to claim
    lead: float = feature(4)  # over the best rival
    short_by: Array = feature(1, 5)  # of winning once its villages next score: at most 0, 1, 2, 4 or 6
    wins_now: float = feature()
    turns_to_win: float = feature(2)
    rivals_turns_to_win: float = feature(2)  # the soonest
    waits: Array = feature(1, MAX_PLAYERS)  # turns until its own; the first flags the current player
    unplaced: float = feature()
    villages: float = feature()
    rival_villages: float = feature(3)
    guards: Array = feature(1, 3)  # villages with 1, 2, and 4 or more of its members
    exposed: Array = feature(1, 4)  # villages that a rival could raze: by moving or also growing; a raider or not
    goods: Array = feature(3, RESOURCES)
    village_cost: Array = feature(2, RESOURCES)
    village_lacks: Array = feature(2, RESOURCES)
    lacks_in_reach: float = feature(3)  # of those, on terrain that it occupies
    affords_villages: Array = feature(1, 2)
    best_site: float = feature(2)  # its members there
    effects: Array = feature(1, EFFECTS)
    items: Array = feature(1, ITEMS)
    members: float = feature(4)
    hexes: float = feature(2)
    stacks: Array = feature(1, 3)  # hexes with 2, 3, and 4 or more of its members
    shared: float = feature(2)
    crowding: float = feature(2)  # members in overfull hexes, where the conflict is not yet counted
    occupied: Array = feature(1, TERRAINS)
    has_terrain: Array = feature(1, TERRAINS)
    controlled: Array = feature(1, TERRAINS)
    frontier: Array = feature(2, TERRAINS)
    free_frontier: float = feature(2)
    developments: Array = feature(1, EFFECTS)  # in progress
    affordable: float = feature()
    development_lacks: float = feature(3)
    achievements: Array = feature(1, CONDITIONS)  # in progress
    lacking: Array = feature(1, CONDITIONS, 3)  # those that lack at most 0, 1 or 2
    met: float = feature(2)  # these three in points
    movable_to: float = feature(2)  # that moves could meet
    movable_now: float = feature(2)  # with the moves left this turn
    in_deck: Array = feature(1, KINDS)
    deck_met: float = feature()  # the mean points of the next goal, if it is met
    deck_near: float = feature()
    raid: Array = feature(1, 2)  # it could raze a village next turn: by moving, or also growing
    raider_ready: float = feature()
    victor_ready: Array = feature(1, 2)  # it could win one conflict or two, and has a goal for that
    # The rest of its turn.
    dice: float = feature()
    rolls: float = feature()
    powers: Array = feature(3, ACTIONS)  # with the best of its dice
    left: Array = feature(2, ACTIONS)  # of the action in progress
    developing: float = feature()
    harvest: float = feature(3)  # what the dice could gather of what a village lacks
    draws_met: float = feature(2)
    raid_now: Array = feature(1, 2)  # it could raze a village this turn, and the members that this leaves unspent
    raider_now: Array = feature(1, 2)
    victor_now: Array = feature(1, 2)
    bid: float = feature(3)
    owes: float = feature(3)
    by_beasts: Array = feature(2, 4)  # members with the mammoth, sabertooth, invaders and volcano
    # The same for all seats.
    queues: Array = feature(1, ACTIONS)  # suns less moons, in the places that stay
    round: float = feature(4)
    event_coming: float = feature()
    counters: Array = feature(2, 4)
    empty_seats: float = feature(2)


SEAT = Seat.dtype


@kernel(inline=True)
def _measure_turn(position: Position, tables: Tables, seat: int, out: Seat) -> None:
    phase, left, dice = position.phase, position.pending.left, position.turn.dice
    out.rolls = (phase == ROLLING) | (phase == RETURNING)
    out.dice = stock(dice) + 2 * out.rolls
    out.developing = phase == DEVELOPING
    if out.dice:
        for action in range(len(ACTIONS)):
            strength = NEITHER if out.rolls else 0
            for face in range(len(FACES)):
                strength = max(strength, strength_with(position, action, face) * (dice[face] > 0))
            out.powers[action] = power(position, tables, seat, action, strength) * (1 - position.turn.taken[action])
    out.left[GROW], out.left[GATHER] = left * (phase == GROWING), left * (phase == GATHERING)
    out.left[MOVE] = left * (phase == MOVING or phase == LANDING)  # noqa: SIM109
    out.left[LEAD] = left * (phase == RECYCLING or phase == DRAWING_GOAL)  # noqa: SIM109


@kernel(inline=True)
def _measure_land(position: Position, tables: Tables, seat: int, out: Seat) -> int:
    """Returns the hexes that it occupies or borders."""
    tribe, holdings, alone = position.tribes[seat], position.holdings[seat], controlled(position, seat)
    sites, crowded, hexes, reach = building_sites(position, seat), overfull(position), holdings.occupied, 0
    while hexes:
        hex = lowest_bit(hexes)
        hexes &= hexes - 1
        members = tribe.members[hex]
        reach |= tables.neighbours[hex]
        out.stacks[max(min(members, 4) - 2, 0)] += members > 1
        out.best_site = max(out.best_site, members * (sites >> hex & 1))
        if holdings.villages >> hex & 1 and members != 3:
            out.guards[min(members, 3) - 1] += 1
        if crowded >> hex & 1:
            out.crowding += members
    frontier = reach & ~holdings.occupied
    for terrain in range(len(TERRAINS)):
        out.occupied[terrain] = count_bits(holdings.occupied & position.terrain[terrain])
        out.has_terrain[terrain] = out.occupied[terrain] > 0
        out.controlled[terrain] = count_bits(alone & position.terrain[terrain])
        out.frontier[terrain] = count_bits(frontier & position.terrain[terrain])
    out.free_frontier = count_bits(frontier & ~rival_hexes(position, seat))
    out.members, out.hexes = MEMBERS - tribe.supply, count_bits(holdings.occupied)
    out.shared = count_bits(holdings.occupied & ~alone)
    out.villages = count_bits(holdings.villages)
    out.rival_villages = count_bits(all_villages(position)) - out.villages
    for index, marked in enumerate((position.mammoth, position.sabertooth, position.invaded, position.volcano)):
        if marked & holdings.occupied:
            out.by_beasts[index] = tribe.members[lowest_bit(marked & holdings.occupied)]
    return frontier | holdings.occupied


@kernel(inline=True)
def _measure_stock(position: Position, tables: Tables, seat: int, out: Seat) -> None:
    tribe, villages, reachable = position.tribes[seat], 2, 0
    for resource in range(len(RESOURCES)):
        goods, cost = tribe.goods[resource], tribe.village_cost[resource]
        out.goods[resource], out.village_cost[resource] = min(goods, 10), cost
        out.village_lacks[resource] = max(cost - goods, 0)
        out.items[resource] = tribe.items[resource]
        reachable += min(max(cost - goods, 0), int(out.occupied[resource]) * tables.printed.resources_per_hex)
        villages = min(villages, (goods >= cost) + (goods >= 2 * cost))
    out.lacks_in_reach = reachable
    out.harvest = min(reachable, (out.powers[GATHER] + out.left[GATHER]) * tables.printed.resources_per_hex)
    out.affords_villages[0], out.affords_villages[1] = villages > 0, villages > 1
    for effect in range(len(EFFECTS)):
        out.effects[effect] = tribe.effects[effect]
    out.bid = position.pending.bid * (position.phase == BIDDING and position.pending.leader >> seat & 1)
    out.owes = position.pending.left * (position.phase == GIVING and position.decider == seat)


@kernel(inline=True)
def _lack(position: Position, tables: Tables, seat: int, goal: int, out: Seat) -> int:
    """What an achievement's condition lacks. Gathering counts in hexes, and as done if it is under way."""
    kind, size = tables.kinds[goal], tables.printed.goals[goal].size
    if kind < GATHER_RESOURCES:
        return size - progress(position, tables, seat, kind)
    done = progress(position, tables, seat, kind) if seat == position.current else 0
    if kind != GATHER_RESOURCES or done >= size:
        return size - done
    each, bonus = tables.printed.resources_per_hex, position.tribes[seat].effects[GATHER_MORE]
    if out.left[GATHER] and done + each * out.left[GATHER] + bonus * (done == 0) >= size:
        return 0
    return 1 if each * out.powers[GATHER] + bonus >= size else 2 if each * out.hexes + bonus >= size else 3


@kernel(inline=True)
def _measure_goals(position: Position, tables: Tables, seat: int, out: Seat) -> None:
    tribe, holdings = position.tribes[seat], position.holdings[seat]
    goals, moves = holdings.in_progress, out.left[MOVE] + out.powers[MOVE]
    while goals:
        goal = lowest_bit(goals)
        goals &= goals - 1
        face, kind = tables.printed.goals[goal], tables.kinds[goal]
        if kind < OCCUPY_LAKES:
            out.developments[kind] += 1
            out.affordable += face.points * can_afford(tribe, face.cost)
            for resource in range(len(RESOURCES)):
                out.development_lacks += max(face.cost[resource] - tribe.goods[resource], 0)
            continue
        lack, condition = _lack(position, tables, seat, goal, out), kind - OCCUPY_LAKES
        out.achievements[condition] += 1
        for most in range(3):
            out.lacking[condition, most] += lack <= most
        if lack <= 0:
            out.met += face.points
        elif kind <= OCCUPY_HEXES and lack <= min(out.members - out.hexes + 1, 4):
            room = out.frontier[condition] if kind < OCCUPY_HEXES else stock(out.frontier)
            out.movable_to += face.points * (lack <= room)
            out.movable_now += face.points * (lack <= min(room, moves))
    goals, share = holdings.deck_top, 1 / max(count_bits(holdings.deck_top), 1)
    while goals:
        goal = lowest_bit(goals)
        goals &= goals - 1
        out.in_deck[tables.kinds[goal]] += 1
        if OCCUPY_LAKES <= tables.kinds[goal] < GATHER_RESOURCES:
            lack, points = _lack(position, tables, seat, goal, out), tables.printed.goals[goal].points
            out.deck_met += share * points * (lack <= 0)
            out.deck_near += share * points * (lack == 1)
    out.draws_met = out.deck_met * (out.left[LEAD] + out.powers[LEAD] / 2)


@kernel(inline=True)
def _wants(position: Position, tables: Tables, seat: int, kind: int) -> bool:
    return position.holdings[seat].in_progress & tables.within_size[kind, MAX_GATHERED] != 0


@kernel(inline=True)
def _measure_threats(position: Position, tables: Tables, seat: int, reach: int, rows: Array) -> None:
    """In its next turn, with middling dice. A threat is also counted against its victim."""
    out, is_raider = overlay(rows[seat], SEAT), _wants(position, tables, seat, DESTROY_VILLAGES)
    moves, growth = power(position, tables, seat, MOVE, NEITHER), power(position, tables, seat, GROW, NEITHER)
    for victim in range(tables.players):
        villages = position.holdings[victim].villages & reach * (victim != seat)
        while villages:
            hex = lowest_bit(villages)
            villages &= villages - 1
            if attack_cost(position, tables, seat, hex, moves, growth, 0) < OUT_OF_REACH:
                grows = attack_cost(position, tables, seat, hex, moves, 0, 0) == OUT_OF_REACH
                out.raid[int(grows)] = 1
                out.raider_ready = is_raider
                overlay(rows[victim], SEAT).exposed[2 * is_raider + grows] += 1
    if _wants(position, tables, seat, SURVIVE_CONFLICTS):
        first, second = cheapest_attacks(position, tables, seat, reach & rival_hexes(position, seat), moves, growth, 1)
        out.victor_ready[0], out.victor_ready[1] = first < OUT_OF_REACH, first + second <= moves + growth


@kernel(inline=True)
def _measure_attacks(position: Position, tables: Tables, seat: int, out: Seat) -> None:
    """With what is left of this turn, and before any conflict is fought."""
    moves, growth = int(out.left[MOVE] + out.powers[MOVE]), int(out.left[GROW] + out.powers[GROW])
    if moves + growth == 0:
        return
    occupied = position.holdings[seat].occupied
    reach = (occupied | beside(tables, occupied)) & rival_hexes(position, seat)
    villages = reach & all_villages(position) & ~position.holdings[seat].villages
    cost = cheapest_attacks(position, tables, seat, villages, moves, growth, 0)[0]
    if cost < OUT_OF_REACH:
        out.raid_now[0], out.raid_now[1] = 1, (moves + growth - cost) / 3
        if _wants(position, tables, seat, DESTROY_VILLAGES):
            out.raider_now[0], out.raider_now[1] = out.raid_now[0], out.raid_now[1]
    if _wants(position, tables, seat, SURVIVE_CONFLICTS):
        first, second = cheapest_attacks(position, tables, seat, reach, moves, growth, 1)
        if first + second <= moves + growth:
            out.victor_now[0], out.victor_now[1] = 1, (moves + growth - first - second) / 3


@kernel(inline=True)
def _measure_race(position: Position, tables: Tables, seat: int, opening: bool, out: Seat) -> None:
    is_current = seat == position.current and not opening
    waits = seat if opening else (seat - position.current) % tables.players
    out.waits[waits] = 1
    out.unplaced = opening and out.members == 0
    out.points = position.tribes[seat].score + out.met * is_current
    out.wins_now = out.points + out.affordable * is_current >= WINNING_SCORE
    short = WINNING_SCORE - position.tribes[seat].score - out.met - out.affordable - out.villages
    for step, most in enumerate((0, 1, 2, 4, 6)):
        out.short_by[step] = short <= most
    out.turns_to_win = (waits / tables.players if waits else 1.0) + max(short - out.dice, 0) / (out.villages + _PACE)


@kernel(inline=True)
def _measure_table(position: Position, tables: Tables, out: Seat) -> None:
    for action in range(len(ACTIONS)):
        first, second = position.queues[action, 0], position.queues[action, 1]
        out.queues[action] = int(first == SUN) + int(second == SUN) - int(first == MOON) - int(second == MOON)
    counters = position.counters
    out.round, out.event_coming = min(position.round, 12), position.phase == DRAWING_EVENT
    out.counters[0], out.counters[1] = counters.drought, counters.mild_winter
    out.counters[2], out.counters[3] = stock(counters.plentiful) / 3, stock(counters.discovery) / 3
    out.empty_seats = MAX_PLAYERS - tables.players


@kernel
def measure(original: Position, tables: Tables, rows: Array) -> None:
    position, phase, current = scratch(POSITION), original.phase, original.current
    opening = PLACING <= phase < RETURNING or phase == PROVISIONING
    mover = overlay(rows[current], SEAT)
    if not opening:
        _measure_turn(original, tables, current, mover)
        _measure_attacks(original, tables, current, mover)
    copy_into(position, original)
    if mover.powers[MOVE] == 0 and (phase < DEVELOPING or phase == SHOOTING or phase == DRAWING_GOAL):  # noqa: SIM109
        fight_ahead(position, tables)  # with a move to come, members may yet leave
    for seat in range(tables.players):
        out = overlay(rows[seat], SEAT)
        reach = _measure_land(position, tables, seat, out)
        _measure_stock(position, tables, seat, out)
        _measure_goals(position, tables, seat, out)
        _measure_threats(position, tables, seat, reach, rows)
        _measure_race(position, tables, seat, opening, out)
        _measure_table(position, tables, out)
    for seat in range(tables.players):
        out, best, soonest = overlay(rows[seat], SEAT), 0.0, 10.0
        for other in range(tables.players):
            if other != seat:
                rival = overlay(rows[other], SEAT)
                best, soonest = max(best, rival.points), min(soonest, rival.turns_to_win)
        out.lead, out.rivals_turns_to_win = out.points - best, soonest


FEATURES = Features(Seat, measure, spread=3.5, advice=0.007)
