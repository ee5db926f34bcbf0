"""What each decision and each chance outcome does."""

from paleogym.authoring import count_bits, kernel, nth_bit
from paleogym.cro_magnon.rules import actions
from paleogym.cro_magnon.rules.cards import all_places, count_open, deal_lineups, drawn_word, next_card
from paleogym.cro_magnon.rules.choices import acting
from paleogym.cro_magnon.rules.components import SPIN_ODDS, TRIBE_COUNT
from paleogym.cro_magnon.rules.layout import (
    AGEING,
    CALLING,
    CLOSING,
    CUT_PLACES,
    CUTS,
    DEALING,
    DRAWING,
    OPENING,
    RESPINNING,
    SETTLING,
    SHUFFLING,
    SPINNING,
    TALKING,
    TIMING,
    Position,
    Tables,
)
from paleogym.cro_magnon.rules.talk import forget_moves, settle, ways_to_settle
from paleogym.cro_magnon.rules.top import budget_range
from paleogym.cro_magnon.rules.turns import begin_turn, end_turn, judge_toipas, open_turn


@kernel
def apply(position: Position, tables: Tables, seat: int, action: int) -> None:
    turn, phase = position.turn, position.phase
    if phase == OPENING:
        turn.opened = action == actions.TOIFAIR
        turn.gone = tables.toifair_cost * turn.opened
        position.phase = SPINNING
    elif phase == RESPINNING:
        turn.respun = action == actions.SPIN
        position.phase = SPINNING if turn.respun else TIMING
    elif phase == CLOSING:
        turn.closed = action == actions.TOIFAIR
        position.phase = CALLING
    else:
        position.moves[seat] = action
        position.given |= 1 << seat
        if acting(position, tables):
            return
        if phase == CALLING:
            judge_toipas(position, tables)
            forget_moves(position)
            end_turn(position, tables)
        elif ways_to_settle(position, tables) > 1:
            position.phase = SETTLING
        else:
            settle(position, tables, 0)


@kernel
def undealt_tribes(position: Position, tables: Tables) -> int:
    cards = (1 << TRIBE_COUNT) - 1
    for tribe in range(tables.tribes):
        if position.tribes[tribe].card >= 0:
            cards &= ~(1 << position.tribes[tribe].card)
    return cards


@kernel
def chance_count(position: Position, tables: Tables) -> int:
    phase = position.phase
    if phase < DEALING or phase > SETTLING:
        return 0
    if phase == DEALING:
        return count_bits(undealt_tribes(position, tables))
    if phase == AGEING:
        return count_bits(tables.ages)
    if phase == SPINNING:
        return SPIN_ODDS
    if phase == TIMING:
        least, most = budget_range(position.turn, tables)
        return most - least + 1
    if phase == SHUFFLING:
        return CUT_PLACES
    if phase == DRAWING:
        start, stop = all_places(tables)
        return count_open(position, tables, 0, start, stop)
    return ways_to_settle(position, tables)


@kernel
def apply_chance(position: Position, tables: Tables, outcome: int) -> None:
    turn, phase = position.turn, position.phase
    if phase == DEALING:
        cards = undealt_tribes(position, tables)
        tribe = TRIBE_COUNT - count_bits(cards)
        position.tribes[tribe].card = nth_bit(cards, outcome)
        if tribe == tables.tribes - 1:
            begin_turn(position, tables)
    elif phase == AGEING:
        turn.age = nth_bit(tables.ages, outcome)
        open_turn(position, tables)
    elif phase == SPINNING:
        turn.failed = outcome == 0
        position.phase = RESPINNING if turn.failed and not turn.respun else TIMING
    elif phase == TIMING:
        turn.budget = budget_range(turn, tables)[0] + outcome
        next_card(position, tables)
    elif phase == SHUFFLING:
        position.shuffle = position.shuffle * CUT_PLACES + outcome
        position.cuts += 1
        if position.cuts == CUTS:
            deal_lineups(position, tables)
            position.phase = DRAWING
    elif phase == DRAWING:
        position.word = drawn_word(position, tables, outcome)
        position.phase = TALKING
    else:
        settle(position, tables, outcome)
