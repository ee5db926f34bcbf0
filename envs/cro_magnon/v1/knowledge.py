"""What a seat of v1 observes."""

from paleogym.authoring import Array, copy_into, kernel, natural, overlay
from paleogym.cro_magnon.rules.cards import asked, places_left
from paleogym.cro_magnon.rules.components import COVER, MIRROR
from paleogym.cro_magnon.rules.deck import GRID
from paleogym.cro_magnon.rules.knowledge import observe_lineup, observe_message, observe_table
from paleogym.cro_magnon.rules.powas import suffers
from paleogym.cro_magnon.rules.seats import has_partner_pen
from paleogym.cro_magnon.v1.deck import CARDS
from paleogym.cro_magnon.v1.layout import SIGHT, WIDEST_SIGHT, Position, Sight, Tables


@kernel
def _observe_partner_pen(position: Position, tables: Tables, seat: int, out: Sight) -> None:
    if suffers(position, tables, seat, COVER):
        return
    copy_into(out.other_pen, position.partner_pen)
    out.other_points = position.partner_points
    if suffers(position, tables, seat, MIRROR):
        for point in range(out.other_points):
            out.other_pen[2 * point] = GRID - 1 - out.other_pen[2 * point]
    if out.speaks and has_partner_pen(tables, seat):
        copy_into(out.other_pen, position.message.pen)
        copy_into(out.message.pen, position.partner_pen)
        out.other_points, out.message.points = position.message.points, position.partner_points


@kernel
def observe(position: Position, tables: Tables, seat: int, row: Array) -> None:
    out = overlay(row, SIGHT)
    observe_table(position, tables, seat, out)
    if position.word < 0:
        return
    observe_message(position, tables, seat, out)
    if tables.together:
        _observe_partner_pen(position, tables, seat, out)
    out.first_guess, out.last_guess = places_left(position, tables, seat)
    first_row, question = 1 + position.turn.age * CARDS, asked(position)
    if out.speaks:
        out.word = first_row + position.word
    if question >= 0:
        out.asked = first_row + question
    listed = overlay(row, WIDEST_SIGHT).lineup
    if tables.lineup:
        observe_lineup(position, tables, seat, first_row, listed)
        return
    for index in range(position.wrong):
        card = natural(position.wrong_cards[index])
        copy_into(listed[index], tables.candidates[natural(position.status[card])])
        listed[index].word = first_row + card
