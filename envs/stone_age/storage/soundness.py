"""The checks that a stored position can be played. Kernels check no index, so they rely on these."""

from typing import Any

from paleogym.stone_age.rules import layout
from paleogym.stone_age.rules.components import (
    FIELD,
    FIRST_BUILDING,
    FIRST_CARD,
    FOREST,
    HUT,
    ONE_USE_VALUES,
    RIVER,
    ROW_LENGTH,
    SPACES,
    SPOTS,
    Box,
    card_with,
)
from paleogym.stone_age.rules.layout import PHASES, Pending
from paleogym.stone_age.storage.headroom import check_headroom
from paleogym.util.checks import possible


def check(position: Any, players: int, max_rounds: int, box: Box) -> None:
    _check_spots(position, players)
    _check_phase(position, players, max_rounds, box)
    check_headroom(position, players, max_rounds, box.starvation)


def _check_spots(position: Any, players: int) -> None:
    for spot, crowd in enumerate(position.crowd.tolist()):
        name, colours = SPOTS[spot], int((position.tribes.placed[:, spot] > 0).sum())
        if FOREST <= spot <= RIVER:
            possible(crowd <= SPACES, f"more than {SPACES} people are in the {name}")
            possible(players == 4 or colours < players, f"too many colours are in the {name}")
        elif spot >= FIELD and crowd:
            possible((crowd, colours) == (1 + (spot == HUT), 1), f"the wrong number of people is on {name}")
            possible(spot != position.spot, f"{name} is being resolved, but somebody is still on it")
            possible(spot < FIRST_CARD or _offered(position, spot), f"somebody is on {name}, which is not there")
    possible(players == 4 or not position.crowd[FIELD:FIRST_CARD].all(), "all three village spots are taken")


def _offered(position: Any, spot: int) -> bool:
    return bool(position.tops[spot - FIRST_BUILDING] if spot >= FIRST_BUILDING else position.row[spot - FIRST_CARD])


def _check_phase(position: Any, players: int, max_rounds: int, box: Box) -> None:
    """The pending choice, the people still out and the gaps on the table must all fit the phase."""
    phase, spot, turn, pending = int(position.phase), int(position.spot), int(position.turn), position.pending
    during = f"in phase {PHASES[phase]!r}"
    on_card = FIRST_CARD <= spot < FIRST_BUILDING
    bought = spot >= FIRST_CARD and not _offered(position, spot)
    dice, owed, paid, items = (int(pending[key].sum()) for key in ("dice_left", "owed", "paid", "items"))
    in_use = {key for key in Pending.fields if pending[key].any()} | ({"good"} if position.good >= 0 else set())
    row = position.row.tolist()
    face_down = [stack for stack in range(players) if position.heights[stack] and not position.tops[stack]]
    laying_out = phase == layout.DEALING or (phase == layout.REVEALING and spot < 0)

    may_use: set[str] = set()
    if phase in (layout.ROLLING, layout.USING_TOOLS):
        may_use = {"good", "dice_left", "total"}
        tribe = position.tribes[turn]
        tools = int(tribe.ready_tools @ (1, 2, 3, 4) + tribe.one_use_tools @ ONE_USE_VALUES)
        fits = (
            position.good >= 0
            and (not tribe.placed[spot] if spot == position.good else on_card and bought)
            and (dice > 0) == (phase == layout.ROLLING)
            and int(pending.total) + 6 * dice + tools <= Pending.fields["total"].high
        )
    elif phase == layout.PAYING:
        may_use = {"owed", "paid"}
        fits = spot >= FIRST_CARD and not bought
        if fits:
            price = 1 + spot - FIRST_CARD if on_card else box.buildings[position.tops[spot - FIRST_BUILDING] - 1].count
            fits = owed + paid == price and (owed > 0 or price == 0)
    elif phase == layout.FEEDING:
        may_use = {"owed", "paid"}
        fits = spot < 0 and owed > 0 and owed + paid <= position.tribes[turn].people
    elif phase in (layout.ROLLING_ITEMS, layout.PICKING):
        may_use = {"dice_left", "items"}
        counted = dice == 0 < items if phase == layout.PICKING else 0 < dice == players - items
        fits = on_card and bought and counted and items <= players
    elif phase == layout.DRAWING:
        holds_it = int(position.owned[turn]) >> card_with("extra_card", 1, box.cards) & 1
        fits = on_card and bought and holds_it and position.deck_size > 0 and position.extra_card == 0
    else:
        fits = spot < 0 or (phase == layout.REVEALING and face_down == [spot - FIRST_BUILDING])
    possible(fits and in_use <= may_use, f"'pending' cannot be as it is {during}")

    if laying_out or phase == layout.PLACING:
        possible(position.heights[:players].all(), f"a stack is empty {during}")
        gaps = row.count(0)
        possible(0 not in row[: ROW_LENGTH - gaps], f"the row has not slid to the cheap end {during}")
        possible((gaps > 0) == (phase == layout.DEALING), f"the row has {gaps} gaps {during}")
        possible(gaps <= position.deck_size, "the deck cannot fill the row")
    if laying_out:
        possible(turn == position.first, f"'turn' must be the same as 'first' {during}")
    if phase != layout.DEALING:
        possible(bool(face_down) == (phase == layout.REVEALING), f"{len(face_down)} stacks lack a top {during}")
    if laying_out or phase in (layout.FEEDING, layout.ENDED, layout.CUT_SHORT):
        possible(not position.crowd.any(), f"people are still placed {during}")
    elif phase != layout.PLACING:
        finished = [(position.first + steps) % players for steps in range((turn - position.first) % players)]
        possible(not position.occupied[finished].any(), f"a seat whose turn is over still has people out {during}")
    if phase in (layout.ENDED, layout.CUT_SHORT):
        ended = row.count(0) > position.deck_size or not position.heights[:players].all()
        possible(ended == (phase == layout.ENDED), f"the stacks and the deck cannot be as they are {during}")
        possible(ended or position.round == max_rounds, f"the round must be {max_rounds} {during}")
