"""The widest stocks and scores that a stored position may hold.

Each limit leaves room for all that the rest of the game could add. No move uses more of that room than it
frees, so whatever follows from an accepted position is accepted too.
"""

from typing import Any

from paleogym.stone_age.rules import layout
from paleogym.stone_age.rules.components import GOODS, MAX_AGRICULTURE
from paleogym.stone_age.rules.layout import MAX_STOCK, Pending, Tribe
from paleogym.util import checks

_BEST_YIELD = Pending.fields["total"].high // 2  # of one roll; no card gives more
_BEST_BUILDING = 42
_BEST_CARD_POINTS = 3


def check_headroom(position: Any, players: int, max_rounds: int, starvation: int) -> None:
    later_rounds = max_rounds - int(position.round)
    cards_left = int(position.deck_size) + int((position.row > 0).sum())
    points_to_come = _BEST_BUILDING * int(position.heights.sum()) + _BEST_CARD_POINTS * cards_left
    track = Tribe.fields["score"]
    for seat in range(players):
        tribe = position.tribes[seat]
        harvests, famines = (later_rounds + ahead for ahead in _feeding_ahead(position, players, seat))
        lowest = track.low + starvation * famines
        checks.integer(tribe.score, f"players[{seat}].score", lowest, track.high - points_to_come)

        gifts = int(position.pending.items.sum()) + 2 * int(tribe.two_resources)
        if position.phase == layout.ROLLING_ITEMS:
            gifts += int(position.pending.dice_left)
        for good, name in enumerate(GOODS):
            yields = later_rounds + cards_left + _rolls_ahead(position, seat, good)
            most = MAX_STOCK - _BEST_YIELD * yields - MAX_AGRICULTURE * harvests - gifts
            checks.integer(tribe.goods[good], f"players[{seat}].{name}", 0, most)


def _feeding_ahead(position: Any, players: int, seat: int) -> tuple[bool, bool]:
    """Whether the seat has yet to harvest in this round, and whether it may yet starve."""
    if position.phase != layout.FEEDING:
        playing = bool(position.phase < layout.ENDED)
        return playing, playing
    own_place, fed_place = ((other - int(position.first)) % players for other in (seat, int(position.turn)))
    return own_place > fed_place, own_place >= fed_place


def _rolls_ahead(position: Any, seat: int, good: int) -> int:
    """How many more rolls for this good the seat may collect in this round, apart from cards not yet bought."""
    phase = position.phase
    if phase == layout.PLACING or (phase in (layout.DEALING, layout.REVEALING) and position.spot < 0):
        return 1
    return int(position.tribes[seat].placed[good] > 0) + int(position.turn == seat and position.good == good)
