"""The tribes' Powas. Each is used at most once a turn, and what it starts lasts until the turn ends."""

from paleogym.authoring import kernel
from paleogym.cro_magnon.rules.components import (
    BAN,
    COVER,
    DROP,
    EMBEZZLE,
    ERASE,
    EXTRA_GUESS,
    EXTRA_PASS,
    FREEZE,
    FREEZE_TIME,
    LENGTHEN,
    POWA_ANY,
    POWA_LAST,
    SHAKE,
)
from paleogym.cro_magnon.rules.deck import CLAY
from paleogym.cro_magnon.rules.layout import Position, Tables
from paleogym.cro_magnon.rules.message import clay_left, is_picture, lift_partner_pen, lift_pen, remove_mark
from paleogym.cro_magnon.rules.seats import clockwise, tribe_of, win_word


@kernel(inline=True)
def is_entitled(position: Position, tables: Tables, tribe: int) -> bool:
    """Whether the mode lets this tribe use a Powa."""
    if tables.powa != POWA_LAST:
        return tables.powa == POWA_ANY
    ahead = False
    for other in range(tables.tribes):
        ahead |= position.tribes[other].square < position.tribes[tribe].square
    return not ahead


@kernel
def may_use(position: Position, tables: Tables, tribe: int) -> bool:
    effect, age = position.tribes[tribe].card, position.turn.age
    if position.turn.powas[effect] or not is_entitled(position, tables, tribe):
        return False
    if (tribe == position.speaker) != (effect in (LENGTHEN, EXTRA_PASS)):
        return False
    if effect == EMBEZZLE:
        return age == CLAY or position.tribes[position.speaker].words > 0
    if effect in (SHAKE, COVER):
        return is_picture(age)
    if effect in (DROP, BAN):
        return not is_picture(age) and (effect == DROP or position.message.count > 0)
    return True


@kernel(inline=True)
def suffers(position: Position, tables: Tables, seat: int, effect: int) -> bool:
    """Whether a Powa that is aimed at the other guessers is at work on this seat."""
    tribe = tribe_of(tables, seat)
    return position.turn.powas[effect] != 0 and tribe != position.speaker and position.tribes[tribe].card != effect


@kernel
def _leading_guesser(position: Position, tables: Tables, user: int) -> int:
    """Other than the user; of those who tie, the first clockwise from it."""
    leader = -1
    for steps in range(1, tables.tribes):
        tribe = clockwise(tables, user, steps)
        if tribe != position.speaker and (leader < 0 or position.tribes[tribe].square > position.tribes[leader].square):
            leader = tribe
    return leader


@kernel
def use(position: Position, tables: Tables, tribe: int) -> None:
    """The effects that are not here follow from the flag alone."""
    turn, message, effect = position.turn, position.message, position.tribes[tribe].card
    if turn.powas[effect]:
        return  # both of a pair called for it in one step
    turn.powas[effect] = 1
    if effect == EMBEZZLE and turn.age == CLAY:
        lift_pen(message)
        lift_partner_pen(position)
        while clay_left(message, turn, tables) < 0:
            remove_mark(message, message.count - 1)
    elif effect == EMBEZZLE:
        position.tribes[position.speaker].words -= 1
        win_word(position, tables, tribe)
    elif effect == BAN and message.count:
        turn.banned = message.marks[message.count - 1, 0]
        for index in range(message.count - 1, -1, -1):
            if message.marks[index, 0] == turn.banned:
                remove_mark(message, index)
    elif effect == ERASE and message.count:
        remove_mark(message, message.count - 1)
    elif effect == FREEZE:
        turn.frozen, turn.thaws = _leading_guesser(position, tables, tribe), turn.gone + FREEZE_TIME
    elif effect == EXTRA_GUESS:
        position.tribes[tribe].guesses += 1
    elif effect == EXTRA_PASS:
        turn.passes += 1
