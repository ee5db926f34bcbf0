"""The names of chance outcomes, and which events a seat's history hides."""

from typing import Any

from paleogym.cro_magnon.display.views import seats_of, words_of
from paleogym.cro_magnon.rules import cards, choices, moves, powas, talk
from paleogym.cro_magnon.rules.components import COVER, DROP, MIRROR, SHAKE, TRIBES
from paleogym.cro_magnon.rules.deck import AGES, TOKENS
from paleogym.cro_magnon.rules.layout import AGEING, DEALING, DRAWING, SHUFFLING, SPINNING, TALKING, TIMING
from paleogym.cro_magnon.rules.top import budget_range


def _nth_bit(bits: int, rank: int) -> int:
    return [place for place in range(bits.bit_length()) if bits >> place & 1][rank]


def chance_name(position: Any, tables: Any, outcome: int) -> str:
    phase = int(position.phase)
    if phase == SHUFFLING:
        return f"cut {outcome}"
    if phase == DRAWING:
        return f"word {words_of(tables, position.turn.age)[cards.drawn_word(position.record, tables.record, outcome)]}"
    if phase == TIMING:
        return f"top {budget_range(position.turn.record, tables.record)[0] + outcome}"
    if phase == SPINNING:
        return "good spin" if outcome else "failed spin"
    if phase == DEALING:
        return f"tribe {TRIBES[_nth_bit(moves.undealt_tribes(position.record, tables.record), outcome)].name}"
    if phase == AGEING:
        return f"age {AGES[_nth_bit(int(tables.ages), outcome)]}"
    if right := talk.right_guessers(position.record, tables.record):
        return f"seat {_nth_bit(right, outcome)} is first"
    if int(position.turn.age) in TOKENS:
        return "token heard" if outcome else "token lost"
    return f"slip {outcome % 3 - 1} {outcome // 3 - 1}"


def _sees_the_speaker_truly(position: Any, tables: Any, seat: int) -> bool:
    if position.turn.powas[DROP] or position.turn.powas[SHAKE]:
        return seat in seats_of(tables, int(position.speaker))
    return not any(powas.suffers(position.record, tables.record, seat, effect) for effect in (COVER, MIRROR))


def conceals(position: Any, tables: Any, seat: int) -> bool:
    phase = int(position.phase)
    if phase == TALKING:
        if _sees_the_speaker_truly(position, tables, seat):
            return False
        waiting = choices.deciders(position.record, tables.record) & ~int(position.given)
        return _nth_bit(waiting, 0) in seats_of(tables, int(position.speaker))
    if phase == DRAWING:
        return seat not in seats_of(tables, int(position.speaker))
    return phase in (TIMING, SHUFFLING)
