"""What members are worth on each hex in Rise of Tribes, and so where to grow, move, raid and defend.

A position's worth is a sum over hexes, once their conflicts are fought, plus that of the tribe's standing:
one word with the sets of hexes that goals and gathering care about.
"""

from collections.abc import Sequence

import numpy as np

from paleogym.agents.rise_of_tribes.economy import Outlook, points_for_deed, points_worth
from paleogym.agents.rise_of_tribes.heuristic_weights import Weights
from paleogym.authoring import Array, Struct, count_bits, kernel, lowest_bit, nested
from paleogym.jit.structs import typed
from paleogym.rise_of_tribes.rules.board import MAX_HEXES
from paleogym.rise_of_tribes.rules.components import (
    CANOE,
    CONDITIONS,
    CONNECTED_MAJORITY,
    CONTROL_EACH_TERRAIN,
    DESTROY_VILLAGES,
    FOREST,
    GATHER,
    HEX_LIMIT,
    INVADER_POINTS,
    LAKE,
    MAMMOTH_PARTY,
    MAX_PLAYERS,
    MOUNTAIN,
    OCCUPY_HEXES,
    OCCUPY_LAKES,
    SHOOT_FIRST,
    SURVIVE_CONFLICTS,
    TERRAINS,
    WALLS,
    WINNING_SCORE,
)
from paleogym.rise_of_tribes.rules.conflict import invaders_on
from paleogym.rise_of_tribes.rules.hexes import hex_limit, largest_group, rival_hexes
from paleogym.rise_of_tribes.rules.layout import Position, Tables
from paleogym.rise_of_tribes.rules.tribe import stock

# Where each set of hexes starts in a standing.
OCCUPIED, MAJORITY, CONTROLLED, SURVIVED = range(0, 4 * MAX_HEXES, MAX_HEXES)
ALL_HEXES = (1 << MAX_HEXES) - 1
GROWTH_IN_REACH = 2  # the members that a rival who is on a hex can be expected to add there


class Site(Struct):
    """One hex, as the seat sees it."""

    members: int = typed(np.int8)
    unmoved: int = typed(np.int8)
    others: int = typed(np.int8)  # rivals and invaders
    strongest: int = typed(np.int8)  # the largest side among them
    second: int = typed(np.int8)
    walled: int = typed(np.int8)
    owner_leads: int = typed(np.int8)  # the strongest side has a village here
    attackers: int = typed(np.int8)  # how many members one rival could bring
    danger: float = typed(np.float64)  # a factor on the risk from that rival
    prize: float = typed(np.float64)  # for destroying the village here
    worth: float = typed(np.float64)
    standing: int = typed(np.int64)  # this hex's part of it
    # The best plan for adding members: what each of them gains here, and the standing's bits that all change.
    party: int = typed(np.int64)
    rise: float = typed(np.float64)
    rise_bits: int = typed(np.int64)
    # Taking one member away.
    drop: float = typed(np.float64)
    drop_bits: int = typed(np.int64)


class Land(Struct):
    sites: Sequence[Site] = nested(Site, MAX_HEXES)
    standing: int = typed(np.int64)
    movable: int = typed(np.int64)
    raid_goal: float = typed(np.float64)
    wants_group: int = typed(np.int64)
    by_count: Array = typed(np.float32, len(CONDITIONS), MAX_HEXES + 1)  # the worth of each condition's progress


LAND = Land.dtype


@kernel(inline=True)
def members_near(position: Position, tables: Tables, seat: int, hex: int) -> int:
    members = position.tribes[seat].members
    count, hexes = members[hex], tables.neighbours[hex] & position.holdings[seat].occupied
    while hexes:
        count += members[lowest_bit(hexes)]
        hexes &= hexes - 1
    return count


@kernel
def note_attackers(position: Position, tables: Tables, weights: Weights, seat: int, hex: int, site: Site) -> None:
    site.attackers, raider = 0, seat
    for rival in range(tables.players):
        present = position.holdings[rival].occupied >> hex & 1
        attackers = members_near(position, tables, rival, hex) + GROWTH_IN_REACH * present
        if rival != seat and attackers > site.attackers:
            site.attackers, raider = attackers, rival
    has_goal = raider != seat and points_for_deed(position, tables, raider, DESTROY_VILLAGES, 1) > 0
    site.danger = weights.risk * (1 + weights.risk_from_raider * has_goal)


@kernel(inline=True)
def village_risk(weights: Weights, site: Site, members: int) -> float:
    """An attacker must both overfill the hex and match the defenders, so a lone member is hard to reach."""
    needed = max(members, HEX_LIMIT + 1 - members - (site.others - site.strongest))
    return min(site.danger * max(site.attackers - needed + weights.risk_margin, 0), 0.8)


@kernel(inline=True)
def raid_worth(position: Position, tables: Tables, weights: Weights, outlook: Outlook, owner: int) -> float:
    share = (
        weights.raid + weights.raid_on_leader * (owner == outlook.leader) + weights.raid_in_duel * (tables.players == 2)
    )
    wins_next = position.tribes[owner].score + count_bits(position.holdings[owner].villages) == WINNING_SCORE
    return share * outlook.village + weights.stop_winner * wins_next


@kernel(inline=True)
def _price_standing(position: Position, tables: Tables, weights: Weights, outlook: Outlook, land: Land) -> None:
    seat, by_count = outlook.seat, land.by_count
    tribe = position.tribes[seat]
    may_gather = stock(position.turn.dice) > 0 and not position.turn.taken[GATHER]
    urgency = outlook.future + weights.about_to_gather * may_gather
    for condition in range(OCCUPY_HEXES - OCCUPY_LAKES, len(CONDITIONS)):
        for count in range(MAX_HEXES + 1):
            by_count[condition, count] = 0
    for terrain in range(len(TERRAINS)):
        cost = tribe.village_cost[terrain]
        lack = max(cost - tribe.goods[terrain], 0)
        want = urgency * (weights.want_at_least + weights.want_of_cost * cost + weights.want_of_lack * lack)
        for count in range(MAX_HEXES + 1):
            by_count[terrain, count] = want * (
                weights.first_of_terrain * (count > 0) + weights.second_of_terrain * (count > 1)
            )
    land.wants_group, land.raid_goal = 0, 0
    achievements = tables.deck & ~tables.developments
    goals = position.holdings[seat].in_progress & achievements
    while goals:
        goal = lowest_bit(goals)
        goals &= goals - 1
        face, kind = tables.printed.goals[goal], tables.kinds[goal]
        points = np.float32(points_worth(position, seat, face.points))
        size = face.size * (len(TERRAINS) if kind == CONTROL_EACH_TERRAIN else 1)
        begun = np.float32(weights.goal_begun * face.points / (size * size))
        for count in range(MAX_HEXES + 1):
            by_count[kind - OCCUPY_LAKES, count] += points if count >= size else begun * np.float32(count * count)
        land.wants_group |= kind == CONNECTED_MAJORITY
        land.raid_goal += points * (kind == DESTROY_VILLAGES) / size
    goals = position.holdings[seat].deck_top & achievements
    while goals:
        goal = lowest_bit(goals)
        goals &= goals - 1
        face, kind = tables.printed.goals[goal], tables.kinds[goal]
        hope = np.float32(weights.goal_in_deck * outlook.future * face.points * (kind <= OCCUPY_HEXES))
        for count in range(MAX_HEXES + 1):
            by_count[kind - OCCUPY_LAKES, count] += hope * np.float32(count >= face.size)


@kernel(inline=True)
def standing_worth(position: Position, tables: Tables, land: Land, standing: int) -> float:
    by_count, terrain = land.by_count, position.terrain
    worth = by_count[OCCUPY_HEXES - OCCUPY_LAKES, count_bits(standing & ALL_HEXES)]
    for kind in range(len(TERRAINS)):
        worth += by_count[kind, count_bits(standing & terrain[kind])]
    alone = standing >> CONTROLLED
    lakes, forests = count_bits(alone & terrain[LAKE]), count_bits(alone & terrain[FOREST])
    mountains = count_bits(alone & terrain[MOUNTAIN])
    next_set = min(lakes, forests, mountains) + 1
    towards_sets = min(lakes, next_set) + min(forests, next_set) + min(mountains, next_set)
    worth += by_count[CONTROL_EACH_TERRAIN - OCCUPY_LAKES, towards_sets]
    worth += by_count[SURVIVE_CONFLICTS - OCCUPY_LAKES, count_bits(standing >> SURVIVED)]
    if land.wants_group:
        worth += by_count[CONNECTED_MAJORITY - OCCUPY_LAKES, largest_group(tables, standing >> MAJORITY & ALL_HEXES)]
    return worth


@kernel(inline=True)
def hex_worth(
    position: Position, weights: Weights, outlook: Outlook, land: Land, hex: int, members: int
) -> tuple[float, int]:
    """What so many members on a hex are worth after step 4, and their part of the standing."""
    site, seat = land.sites[hex], outlook.seat
    others, worth, survived = site.others + 0, 0.0, False
    if members + others > hex_limit(position):
        attacks = members > 0
        shots = position.tribes[seat].effects[SHOOT_FIRST] * attacks
        force, strongest = members - site.walled * attacks, max(site.strongest - shots, site.second)
        members = min(max(force - strongest, 0), hex_limit(position))
        others = max(strongest - max(force, site.second), 0)
        worth += weights.kill * outlook.future * (site.others - others)
        if site.prize > 0 and not (site.owner_leads and others):
            worth += site.prize + land.raid_goal * attacks
        invaders = invaders_on(position, hex)
        if invaders and attacks and force >= invaders - shots:
            worth += points_worth(position, seat, INVADER_POINTS)
        survived = members > 0 and site.others > invaders
    present, majority = members > 0, members > others
    worth += members * (outlook.member - weights.sharing * (others > 0))
    worth += outlook.future * (weights.hex * present + weights.majority * majority)
    if (position.holdings[seat].villages | position.mammoth | position.sabertooth) >> hex & present:
        if position.holdings[seat].villages >> hex & 1:
            worth += weights.own_village * outlook.village * (1 - village_risk(weights, site, members))
        worth += weights.mammoth_party * (position.mammoth >> hex & (members >= MAMMOTH_PARTY))
        worth += weights.by_sabertooth * (position.sabertooth >> hex & 1)
    standing = present | majority << MAJORITY | (present & (others == 0)) << CONTROLLED | survived << SURVIVED
    return worth, standing << hex


@kernel
def survey(position: Position, tables: Tables, weights: Weights, outlook: Outlook, land: Land) -> None:
    seat = outlook.seat
    _price_standing(position, tables, weights, outlook, land)
    land.standing, land.movable = 0, 0
    contested = rival_hexes(position, seat) | position.invaded
    for hex in range(count_bits(tables.hexes)):
        site, members = land.sites[hex], position.tribes[seat].members[hex]
        strongest, second = invaders_on(position, hex), 0
        for rival in range(MAX_PLAYERS):
            count = position.tribes[rival].members[hex] * (rival != seat)
            strongest, second = max(strongest, count), max(second, min(strongest, count))
        site.members, site.unmoved = members, members - position.pending.moved[hex]
        site.others, site.strongest, site.second = position.crowd[hex] - members, strongest, second
        site.prize, site.walled, site.owner_leads = 0, 0, 0
        land.movable |= (site.unmoved > 0) << hex
    for owner in range(tables.players):
        villages = position.holdings[owner].villages
        while villages:
            hex = lowest_bit(villages)
            villages &= villages - 1
            site = land.sites[hex]
            if owner == seat:
                note_attackers(position, tables, weights, seat, hex, site)
            elif contested >> hex & 1:
                site.prize = raid_worth(position, tables, weights, outlook, owner)
                site.walled = position.tribes[owner].items[WALLS]
                site.owner_leads = position.tribes[owner].members[hex] == site.strongest
    for hex in range(count_bits(tables.hexes)):
        site = land.sites[hex]
        site.worth, site.standing = hex_worth(position, weights, outlook, land, hex, site.members)
        land.standing |= site.standing


@kernel
def add_to_site(position: Position, weights: Weights, outlook: Outlook, land: Land, hex: int, count: int) -> float:
    """Imagine members added or taken away; return the change in the hex's own worth."""
    site = land.sites[hex]
    worth, standing = site.worth, site.standing
    site.members += count
    site.worth, site.standing = hex_worth(position, weights, outlook, land, hex, site.members)
    land.standing ^= standing ^ site.standing
    return site.worth - worth


@kernel(inline=True)
def destinations(position: Position, tables: Tables, seat: int, hex: int) -> int:
    return tables.neighbours[hex] | position.crossings[hex] * position.tribes[seat].items[CANOE]


@kernel(inline=True)
def _spare_members(position: Position, tables: Tables, land: Land, seat: int, hex: int) -> int:
    """Those who could come to a hex without deserting a village."""
    count, origins = 0, destinations(position, tables, seat, hex) & land.movable
    while origins:
        origin = lowest_bit(origins)
        origins &= origins - 1
        site = land.sites[origin]
        count += min(site.unmoved, site.members - (position.holdings[seat].villages >> origin & 1))
    return count


@kernel
def plan_rises(
    position: Position,
    tables: Tables,
    weights: Weights,
    outlook: Outlook,
    land: Land,
    hexes: int,
    most: int,
    moves: bool,
) -> None:
    """For each of these hexes, find how many members, grown or moved, would gain most each."""
    now = standing_worth(position, tables, land, land.standing)
    while hexes:
        hex = lowest_bit(hexes)
        hexes &= hexes - 1
        site = land.sites[hex]
        worth, standing = hex_worth(position, weights, outlook, land, hex, site.members + 1)
        site.party, site.rise, site.rise_bits = 1, worth - site.worth, standing ^ site.standing
        if most < 2 or not (site.others or position.mammoth >> hex & 1):
            continue
        largest = min(most, _spare_members(position, tables, land, outlook.seat, hex)) if moves else most
        best = -np.inf
        for party in range(1, largest + 1):
            worth, standing = hex_worth(position, weights, outlook, land, hex, site.members + party)
            bits = standing ^ site.standing
            rise = (worth - site.worth) / party
            gain = rise + (standing_worth(position, tables, land, land.standing ^ bits) - now) / party if bits else rise
            if gain > best:
                best, site.party, site.rise, site.rise_bits = gain, party, rise, bits


@kernel
def plan_drops(position: Position, weights: Weights, outlook: Outlook, land: Land, hexes: int) -> None:
    while hexes:
        hex = lowest_bit(hexes)
        hexes &= hexes - 1
        site = land.sites[hex]
        worth, standing = hex_worth(position, weights, outlook, land, hex, site.members - 1)
        site.drop, site.drop_bits = site.worth - worth, standing ^ site.standing


@kernel(inline=True)
def arrival_gain(position: Position, tables: Tables, land: Land, standing: int, now: float, hex: int) -> float:
    """For one more member on a hex, from a standing and its worth."""
    site = land.sites[hex]
    if site.rise_bits == 0:
        return site.rise
    return site.rise + (standing_worth(position, tables, land, standing ^ site.rise_bits) - now) / site.party


@kernel
def rate_moves_from(
    position: Position,
    tables: Tables,
    weights: Weights,
    land: Land,
    now: float,
    origin: int,
    targets: int,
    gains: Array,
) -> int:
    """Write the gain of moving a member to each target; return the best target."""
    site = land.sites[origin]
    standing = land.standing ^ site.drop_bits
    without = standing_worth(position, tables, land, standing) if site.drop_bits else now
    best, highest = lowest_bit(targets), -np.inf
    while targets:
        target = lowest_bit(targets)
        targets &= targets - 1
        gain = arrival_gain(position, tables, land, standing, without, target)
        gains[target] = gain = gain + without - now - site.drop - weights.effort
        best, highest = target if gain > highest else best, max(highest, gain)
    return best
