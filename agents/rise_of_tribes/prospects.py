"""Each seat's chance of winning Rise of Tribes, from a softmax regression on self-play."""

from collections.abc import Sequence

import numpy as np

from paleogym.agents.rise_of_tribes.heuristic_weights import Weights
from paleogym.agents.rise_of_tribes.land import members_near
from paleogym.authoring import Array, Struct, clear, copy_into, count_bits, kernel, lowest_bit, nested, overlay, scratch
from paleogym.jit.structs import typed
from paleogym.rise_of_tribes.rules.components import (
    GATHER_MORE,
    GATHER_RESOURCES,
    GROW_MORE,
    HEX_LIMIT,
    LEAD_MORE,
    MAX_PLAYERS,
    MEMBERS,
    OCCUPY_LAKES,
    RESOURCES,
    WINNING_SCORE,
)
from paleogym.rise_of_tribes.rules.conflict import fight, shoot, shots_at, targets
from paleogym.rise_of_tribes.rules.goals import progress
from paleogym.rise_of_tribes.rules.hexes import abandon_villages, overfull, rival_hexes
from paleogym.rise_of_tribes.rules.layout import (
    DEVELOPING,
    DRAWING_GOAL,
    GATHERING,
    GROWING,
    MOVING,
    PLACING,
    PROVISIONING,
    RECYCLING,
    RETURNING,
    ROLLING,
    SHOOTING,
    SPLITTING,
    Position,
    Tables,
)
from paleogym.rise_of_tribes.rules.tribe import can_afford, stock


class Assets(Struct):
    """What is measured of each seat."""

    points: float = typed(np.float64)  # with those that the current player has only to claim
    villages: float = typed(np.float64)  # with the one that the current player has only to build
    turns_to_win: float = typed(np.float64)
    wins_now: float = typed(np.float64)
    wins_by_villages: float = typed(np.float64)  # as its next turn starts; the sooner the more
    wins_first: float = typed(np.float64)  # by villages, before any other; the fewer dice until then, the more
    wins_by_goals: float = typed(np.float64)  # in its next turn, with goals that are met or nearly so
    waiting: float = typed(np.float64)  # the share of a round until its next turn
    met_goals: float = typed(np.float64)  # these four in points
    near_goals: float = typed(np.float64)
    far_goals: float = typed(np.float64)
    developments: float = typed(np.float64)
    next_village: float = typed(np.float64)  # the share of its price in hand
    resources: float = typed(np.float64)
    exposed_villages: float = typed(np.float64)
    members: float = typed(np.float64)
    hexes: float = typed(np.float64)
    terrains: float = typed(np.float64)
    effects: float = typed(np.float64)
    unplaced: float = typed(np.float64)  # in the opening
    dice: float = typed(np.float64)  # the rest are what remains of the current turn
    dice_for_goals: float = typed(np.float64)
    moves: float = typed(np.float64)
    harvests: float = typed(np.float64)
    draws: float = typed(np.float64)


class Balance(Struct):
    seats: Sequence[Assets] = nested(Assets, MAX_PLAYERS)
    position: Position = nested(Position)  # once the conflicts that loom are fought


# What each asset adds to a seat's logit: always, and in proportion to how near the end is.
FITTED = {
    "points": (0.078, 0.719),
    "villages": (1.046, -1.214),
    "turns_to_win": (-0.188, -0.443),
    "wins_now": (2.823, 1.757),
    "wins_by_villages": (0.662, -1.202),
    "wins_first": (-0.385, 0.569),
    "wins_by_goals": (-0.452, 0.728),
    "waiting": (-1.211, -1.063),
    "met_goals": (0.096, 0.117),
    "near_goals": (0.167, -0.189),
    "far_goals": (0.146, -0.143),
    "developments": (0.329, -0.399),
    "next_village": (0.387, -0.290),
    "resources": (0.118, -0.190),
    "exposed_villages": (-1.012, 1.339),
    "members": (0.252, -0.254),
    "hexes": (0.217, -0.206),
    "terrains": (0.175, -0.136),
    "effects": (0.775, -1.340),
    "unplaced": (1.244, 0.218),
    "dice": (0.737, -0.122),
    "dice_for_goals": (-0.042, 0.174),
    "moves": (0.200, 0.174),
    "harvests": (0.335, 0.307),
    "draws": (0.329, -0.058),
}

BALANCE = Balance.dtype
_FACTORS = np.array([FITTED[name] for name in Assets.fields]).T.copy()
_AS_NUMBERS = np.dtype([("numbers", np.float64, (MAX_PLAYERS, len(Assets.fields)))])
PACE = 2.5  # points a turn, beyond villages


@kernel(inline=True)
def fight_ahead(position: Position, tables: Tables) -> None:
    hexes = overfull(position)
    while hexes:
        hex = lowest_bit(hexes)
        hexes &= hexes - 1
        contested = rival_hexes(position, position.current) >> hex & 1 != 0
        for _ in range(shots_at(position, hex)):
            shoot(position, tables, hex, lowest_bit(targets(position, tables, hex)))
        fight(position, hex, contested)
    abandon_villages(position)


@kernel(inline=True)
def _count_goals(position: Position, tables: Tables, seat: int, assets: Assets) -> None:
    goals = position.holdings[seat].in_progress
    while goals:
        goal = lowest_bit(goals)
        goals &= goals - 1
        face, kind = tables.printed.goals[goal], tables.kinds[goal]
        if kind < OCCUPY_LAKES:
            affordable = can_afford(position.tribes[seat], face.cost)
            assets.near_goals += face.points * affordable
            assets.developments += face.points * (not affordable)
            continue
        is_deed = kind >= GATHER_RESOURCES
        reached = 0 if is_deed and seat != position.current else progress(position, tables, seat, kind)
        is_near = reached == face.size - 1 and not is_deed
        assets.met_goals += face.points * (reached >= face.size)
        assets.near_goals += face.points * is_near
        assets.far_goals += face.points * (reached < face.size and not is_near)


@kernel(inline=True)
def _count_land(position: Position, tables: Tables, seat: int, assets: Assets) -> None:
    tribe, holdings = position.tribes[seat], position.holdings[seat]
    paid = 0
    for resource in range(len(RESOURCES)):
        paid += min(tribe.goods[resource], tribe.village_cost[resource])
        assets.terrains += holdings.occupied & position.terrain[resource] != 0
    assets.next_village = paid / max(stock(tribe.village_cost), 1)
    assets.resources = min(stock(tribe.goods), 12)
    assets.members = MEMBERS - tribe.supply
    assets.hexes = count_bits(holdings.occupied)
    assets.effects = tribe.effects[GROW_MORE] + tribe.effects[GATHER_MORE] + tribe.effects[LEAD_MORE]
    assets.villages = count_bits(holdings.villages)
    villages = holdings.villages
    while villages:
        hex = lowest_bit(villages)
        villages &= villages - 1
        attackers = 0
        for rival in range(tables.players):
            attackers = max(attackers, members_near(position, tables, rival, hex) * (rival != seat))
        assets.exposed_villages += attackers >= max(tribe.members[hex], HEX_LIMIT + 1 - tribe.members[hex])


@kernel(inline=True)
def _count_rest_of_turn(position: Position, assets: Assets) -> None:
    phase, left = position.phase, position.pending.left
    assets.dice = 2 if phase == ROLLING or phase == RETURNING else stock(position.turn.dice)  # noqa: SIM109
    assets.members += left * (phase == GROWING)
    assets.moves = min(left, 3) * (phase == MOVING)
    assets.harvests = left * (phase == GATHERING)
    assets.draws = left * (phase == RECYCLING or phase == DRAWING_GOAL)  # noqa: SIM109
    assets.dice_for_goals = (assets.dice + assets.moves / 3) * (assets.near_goals + assets.far_goals / 2)
    assets.points += assets.met_goals
    assets.met_goals = 0
    assets.wins_now = assets.points >= WINNING_SCORE
    if assets.next_village == 1:
        assets.villages += 1
        assets.next_village, assets.resources = 0, max(assets.resources - 6, 0)


@kernel
def take_stock(original: Position, tables: Tables, balance: Balance) -> float:
    """Measure every seat; return how near the end is, up to 1."""
    clear(balance)
    position, phase, current = balance.position, original.phase, original.current
    copy_into(position, original)
    # Members who have just grown may yet move on.
    if stock(position.turn.dice) == 0 and (phase < DEVELOPING or phase == SHOOTING):
        fight_ahead(position, tables)
    opening = (phase == PLACING) | (phase == SPLITTING) | (phase == PROVISIONING)
    soonest, first, first_away = np.inf, 0, MAX_PLAYERS + 1
    for seat in range(tables.players):
        assets = balance.seats[seat]
        assets.points = position.tribes[seat].score
        _count_goals(position, tables, seat, assets)
        _count_land(position, tables, seat, assets)
        turns_away = seat + 1 if opening else (seat - current - 1) % tables.players + 1
        assets.waiting = turns_away / tables.players
        assets.unplaced = opening and assets.members == 0
        if seat == current and not opening:
            _count_rest_of_turn(position, assets)
        lacking = WINNING_SCORE - assets.points - assets.villages
        assets.wins_by_villages = (lacking <= 0) / np.sqrt(turns_away)
        assets.wins_by_goals = (0 < lacking <= assets.met_goals + assets.near_goals) / np.sqrt(turns_away)
        if lacking <= 0 and turns_away < first_away:
            first, first_away = seat, turns_away
        lacking -= assets.met_goals + assets.near_goals / 2 + assets.dice
        assets.turns_to_win = assets.waiting + max(lacking, 0) / (assets.villages + PACE)
        soonest = min(soonest, assets.turns_to_win)
    dice_in_the_way = 2 * (first_away - 1) + balance.seats[current].dice + (balance.seats[current].moves > 0)
    balance.seats[first].wins_first = (first_away <= MAX_PLAYERS) / (1 + dice_in_the_way)
    return 1 / (1 + soonest)


@kernel
def prospects(position: Position, tables: Tables, weights: Weights, logits: Array) -> None:
    balance = scratch(BALANCE)
    nearness = take_stock(position, tables, balance)
    numbers = overlay(balance, _AS_NUMBERS).numbers
    for seat in range(tables.players):
        logit = 0.0
        for asset in range(numbers.shape[1]):
            logit += numbers[seat, asset] * (_FACTORS[0, asset] + nearness * _FACTORS[1, asset])
        logits[seat] = logit
