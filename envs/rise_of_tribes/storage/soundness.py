"""The checks that a stored position can be played. Kernels check no index, so they rely on these."""

from typing import Any

from paleogym.rise_of_tribes.rules import layout
from paleogym.rise_of_tribes.rules.components import (
    ABANDONED_VILLAGE,
    ALTAR,
    CANOE,
    DISCOVERY,
    EVENT_SLOTS,
    GATHER,
    GATHER_MORE,
    GROW,
    HEX_LIMIT,
    LAKE,
    LEAD,
    MOUNTAIN,
    MOVE,
    SHOOT_FIRST,
    VILLAGES,
    VOLCANO,
    VOLCANO_LOSSES,
    WINNING_SCORE,
)
from paleogym.rise_of_tribes.rules.layout import PHASES, Pending, Turn
from paleogym.rise_of_tribes.rules.moves import FIRST_MEMBERS, FIRST_PROVISIONED_SEAT, SPLITTING_SEAT
from paleogym.rise_of_tribes.storage.positions import listed
from paleogym.util.checks import possible

_OPENING = (layout.LAYING_MAP, layout.DEALING_COSTS, layout.PLACING, layout.SPLITTING, layout.PROVISIONING)
_BEFORE_ROLL = (*_OPENING, layout.RETURNING, layout.ROLLING, layout.CUT_SHORT)
_OFF_TURN = (layout.ERUPTING, layout.RESETTLING, layout.BIDDING, layout.GIVING)
_AFTER_DOUBLES = (*_OFF_TURN, *range(layout.PLACING_INVADERS, layout.ERUPTING), layout.DRAWING_EVENT)
_STEP_5 = (layout.DEVELOPING, layout.SACRIFICING)
_MOVES = (layout.MOVING, layout.LANDING, layout.DISCOVERING)
_ACTION_OF = {layout.GROWING: GROW, layout.GATHERING: GATHER, layout.RECYCLING: LEAD} | dict.fromkeys(_MOVES, MOVE)


def check(position: Any, tables: Any) -> None:
    during = f"in phase {PHASES[position.phase]!r}"
    _check_map(position, tables, during)
    _check_events(position, tables)
    _check_turn(position, tables, during)
    if position.phase in _OPENING:
        _check_opening(position, tables, during)
    fits, may_use = _pending_fits(position, tables)
    in_use = {key for key in Pending.fields if position.pending[key].any()}
    possible(fits and in_use <= set(may_use.split()), f"'pending' and the board do not fit together {during}")


def _check_map(position: Any, tables: Any, during: str) -> None:
    players, phase = int(tables.players), position.phase
    possible(
        all(len(listed(hexes)) <= players + 1 for hexes in position.terrain),
        f"a terrain has more than {players + 1} hexes",
    )
    laid = int(position.terrain.sum())
    possible(laid & laid + 1 == 0, "the terrain has a gap")
    possible((laid != tables.hexes) == (phase == layout.LAYING_MAP), f"the terrain cannot be as it is {during}")
    dealt = 0 if phase == layout.LAYING_MAP else position.current if phase == layout.DEALING_COSTS else players
    cards = position.holdings["cost_card"].tolist()
    possible(
        len(set(cards[:dealt]) - {0}) == dealt and not any(cards[dealt:]),
        f"just the first {dealt} players must have a cost_card, each a different one, {during}",
    )
    villages = [hex for hexes in position.holdings["villages"] for hex in listed(hexes)]
    possible(len(set(villages)) == len(villages), "a hex has two villages")
    possible(len(villages) <= VILLAGES, f"there are more than {VILLAGES} villages")
    possible(position.settled or not villages, "there is a village, but events.settled is false")
    if phase not in (*_MOVES, layout.SHOOTING, layout.ERUPTING):
        deserted = position.holdings["villages"] & ~position.holdings["occupied"]
        possible(not deserted.any(), f"a village has none of its owner's members {during}")


def _check_events(position: Any, tables: Any) -> None:
    phase, active = position.phase, len(listed(position.active_events))
    needs_slot = phase in _AFTER_DOUBLES and phase != layout.MOVING_SABERTOOTH
    possible(active + needs_slot <= EVENT_SLOTS, f"the events need more than {EVENT_SLOTS} slots")
    possible(not position.event_discards >> VOLCANO & 1, "the volcano is never discarded")
    possible(tables.events or not (position.volcano or phase in _AFTER_DOUBLES), "this game has no events")
    possible(not position.mammoth & ~position.terrain[LAKE], "the mammoth is not on a lake")
    possible(not position.sabertooth & ~position.terrain[MOUNTAIN], "the sabertooth is not on a mountain")
    if hexes := listed(position.volcano):
        paired = len(hexes) == 2 and hexes[1] in listed(tables.rim_partners[hexes[0]])
        possible(paired, "the volcano is not beside two neighbouring rim hexes")


def _check_turn(position: Any, tables: Any, during: str) -> None:
    phase, turn, tribe = position.phase, position.turn, position.tribes[position.current]
    winners = int((position.tribes["score"] >= WINNING_SCORE).sum())
    possible(winners == (phase == layout.ENDED), f"{winners} players have {WINNING_SCORE} points {during}")
    possible(phase in _OFF_TURN or position.decider == position.current, f"decider must equal current {during}")
    if phase == layout.CUT_SHORT:
        last = (position.round, position.current) == (tables.max_rounds, tables.players - 1)
        possible(last, f"it must be the last turn of round {tables.max_rounds} {during}")

    dice, taken = int(turn.dice.sum()), int(turn.taken.sum())
    in_use = {key for key in Turn.fields if turn[key].any()}
    learning = phase == layout.DRAWING_GOAL and turn.learned
    if phase in _BEFORE_ROLL:
        fits = not in_use
    elif phase in _AFTER_DOUBLES:
        fits = in_use == {"dice"} and turn.dice.max() == 2
    elif phase in _STEP_5 or learning:
        fits = dice == 0
        possible(position.crowd.max() <= HEX_LIMIT - position.counters.drought, f"a hex is overfull {during}")
    elif phase == layout.SHOOTING:
        fits = in_use <= {"taken", "gathered", "survived", "destroyed"}
    elif phase == layout.ENDED:
        fits = True
    else:
        begun = dice > 0 if phase == layout.ACTING else turn.taken[_ACTION_OF.get(phase, LEAD)]
        fits = begun and in_use <= {"dice", "taken", "gathered"}
    possible(fits and dice + taken <= 2 and (turn.taken[GATHER] or not turn.gathered), f"'turn' is wrong {during}")
    if phase in (layout.RETURNING, layout.ROLLING):
        wiped_out = not tribe.members.any()
        possible(wiped_out == (phase == layout.RETURNING), f"the player's members cannot be as they are {during}")


def _check_opening(position: Any, tables: Any, during: str) -> None:
    phase, current = position.phase, int(position.current)
    untouched = (
        *(position.settled, position.active_events, position.event_discards, position.volcano),
        *(position.tribes[key].any() for key in ("score", "items")),
        *(position.holdings[key].any() for key in ("in_progress", "completed")),
    )
    possible(position.round == 1 and not any(untouched), f"play cannot have begun {during}")
    first_seat = {layout.SPLITTING: SPLITTING_SEAT, layout.PROVISIONING: FIRST_PROVISIONED_SEAT}.get(phase, 0)
    possible(
        current == 0 if phase == layout.LAYING_MAP else current >= first_seat,
        f"it cannot be the turn of seat {current} {during}",
    )
    placed = 0 if phase in _OPENING[:2] else current + (phase != layout.PLACING)
    for seat, tribe in enumerate(position.tribes):
        expected = [FIRST_MEMBERS[seat]] if seat < placed else []
        if seat == SPLITTING_SEAT == current and phase == layout.PROVISIONING:
            expected = [1, *expected]
        groups = sorted(count for count in tribe.members.tolist() if count)
        possible(groups == expected, f"players[{seat}] must have members in groups of {expected} {during}")
    possible((position.crowd == position.tribes["members"].max(axis=0)).all(), f"a hex is shared {during}")


def _pending_fits(position: Any, tables: Any) -> tuple[Any, str]:
    """Whether what is in progress can be finished, and the fields of `pending` that it may use."""
    phase, pending, seat = position.phase, position.pending, int(position.decider)
    tribe, holdings = position.tribes[seat], position.holdings[seat]
    left, marked, occupied = int(pending.left), listed(pending.marked), int(holdings.occupied)
    if phase == layout.GROWING:
        return occupied and 0 < left <= tribe.supply, "left"
    if phase in _MOVES:
        fits = (pending.moved <= tribe.members).all() and left <= (tribe.members - pending.moved).sum()
        if phase == layout.DISCOVERING:
            return fits and position.active_events >> DISCOVERY & 1, "left moved movable"
        if phase == layout.MOVING:
            return fits and left, "left moved movable"
        afloat = tribe.items[CANOE] and pending.marked & pending.movable & position.ports
        return fits and left and afloat, "left moved movable marked"
    if phase == layout.GATHERING:
        hexes, done = occupied & ~int(position.invaded), len(listed(pending.gathered))
        printed = tables.printed
        so_far = done * int(printed.resources_per_hex) + int(tribe.effects[GATHER_MORE]) * (done > 0)
        fits = 0 < left <= min(len(listed(hexes)), printed.power[GATHER].max()) - done
        return fits and not pending.gathered & ~hexes and position.turn.gathered == so_far, "left gathered"
    if phase == layout.RECYCLING:
        room = len(listed(pending.recycled)) < len(listed(holdings.villages))
        most = tables.printed.power[LEAD].max() + tribe.effects[LEAD]
        return room and holdings.in_progress and left <= most, "left recycled"
    if phase == layout.DRAWING_GOAL:
        return left and holdings.deck_top, "left"
    if phase == layout.SHOOTING:
        defenders = sum(int(position.crowd[hex] - tribe.members[hex]) for hex in marked)
        fits = pending.marked & occupied and 0 < left <= min(defenders, tribe.effects[SHOOT_FIRST])
        return fits, "left marked contested"
    if phase == layout.SACRIFICING:
        return occupied and tribe.items[ALTAR] and position.turn.offered, ""
    return _event_fits(position, tables)


def _event_fits(position: Any, tables: Any) -> tuple[Any, str]:
    phase, pending, seat = position.phase, position.pending, int(position.decider)
    tribe, left = position.tribes[seat], int(pending.left)
    if phase == layout.MOVING_SABERTOOTH:
        return position.sabertooth, ""
    if phase == layout.PLACING_VOLCANO:
        return not position.volcano and not pending.marked & ~tables.rim, "marked"
    if phase == layout.ERUPTING:
        exposed = tribe.members[listed(position.volcano)].sum()
        return 0 < left <= min(exposed, VOLCANO_LOSSES[position.turn.dice.argmax()]), "left"
    if phase == layout.RESETTLING:
        return position.event_discards >> ABANDONED_VILLAGE & 1, ""
    if phase == layout.BIDDING:
        leaders, bidders = listed(pending.leader), listed(pending.bidders)
        backed = [other in bidders and pending.bid <= position.tribes[other].goods.sum() for other in leaders]
        fits = seat in bidders and seat not in leaders and backed == [True] * bool(pending.bid)
        return fits, "bid bidders leader"
    if phase == layout.GIVING:
        return 0 < left <= min(pending.bid, tribe.goods.sum()), "left bid"
    return True, ""
