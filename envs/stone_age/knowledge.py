"""What each seat knows: observations, scores with and without secrets, and redrawing the secrets."""

from paleogym.authoring import Array, Stream, below, clear, copy_into, count_bits, kernel, lowest_bit, overlay
from paleogym.stone_age.components import CARD_COUNT, ROW_LENGTH
from paleogym.stone_age.layout import DRAWING, FEEDING, OBSERVATION, Position, Tables
from paleogym.stone_age.moves import draw_card, own_card
from paleogym.stone_age.rounds import clockwise
from paleogym.stone_age.tribe import card_points, collect, goods_points, tie_break


@kernel
def score(position: Position, tables: Tables, seat: int, public: bool) -> int:
    tribe = position.tribes[seat]
    points = tribe.score + goods_points(tribe)
    if tables.open_cards or not public:
        extra = position.extra_card if position.extra_owner == seat and not public else 0
        points += card_points(tribe, position.collections[seat], tables.cards[extra].scores)
    return points


@kernel
def winners(position: Position, tables: Tables) -> int:
    best, seats = -(1 << 62), 0
    for seat in range(tables.players):
        standing = 64 * score(position, tables, seat, False) + tie_break(position.tribes[seat])
        if standing > best:
            best, seats = standing, 0
        if standing == best:
            seats |= 1 << seat
    return seats


@kernel(inline=True)
def observe(position: Position, tables: Tables, observer: int, row: Array) -> None:
    out = overlay(row, OBSERVATION)
    copy_into(out.unseen_cards, position.deck)
    for steps in range(tables.players):
        seat = clockwise(tables, observer, steps)
        tribe, seen = position.tribes[seat], out.players[steps]
        copy_into(seen.tribe, tribe)
        seen.present = 1
        seen.has_turn = seat == position.turn
        seen.starts_round = seat == position.first
        seen.has_extra_card = seat == position.extra_owner
        points = tribe.score + goods_points(tribe)
        if tables.open_cards or steps == 0:
            copy_into(seen.collection, position.collections[seat])
            points += card_points(tribe, position.collections[seat], tables.cards[0].scores)
        else:
            add_cards(out.unseen_cards, face_down(position, tables, seat))
        seen.projected = points
    if position.extra_owner == observer:
        collect(out.players[0].collection, tables.cards[position.extra_card].scores)
        out.players[0].projected = score(position, tables, observer, False)
    elif position.extra_card:
        out.unseen_cards[position.extra_card - 1] = 1

    out.round = position.round
    out.rounds_left = tables.max_rounds - position.round
    # Where there is nothing to flag, these write a 0 into the first place.
    out.phase[position.phase * (position.phase <= FEEDING)] = position.phase <= FEEDING
    out.spot[max(position.spot, 0)] = position.spot >= 0
    out.good[max(position.good, 0)] = position.good >= 0
    copy_into(out.pending, position.pending)
    for place in range(ROW_LENGTH):
        copy_into(out.cards[place], tables.cards[position.row[place]])
        copy_into(out.buildings[place], tables.buildings[position.tops[place]])
    copy_into(out.heights, position.heights)
    copy_into(out.unseen_buildings, position.unseen_buildings)
    out.deck_size = position.deck_size
    out.open_cards = tables.open_cards


@kernel
def face_down(position: Position, tables: Tables, seat: int) -> int:
    """The seat's cards that `open_cards=False` hides: all but those whose effect is still there to see."""
    tribe = position.tribes[seat]
    hidden = cards = position.owned[seat]
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        gain = tables.cards[card].gain
        drew = position.extra_owner == seat or (position.phase == DRAWING and position.turn == seat)
        if (
            (gain.one_use_tool and tribe.one_use_tools[gain.one_use_tool - 2])
            or (gain.two_resources and tribe.two_resources)
            or (gain.extra_card and drew)
        ):
            hidden ^= 1 << card
    return hidden


@kernel
def add_cards(flags: Array, cards: int) -> None:
    for card in range(CARD_COUNT):
        flags[card] |= cards >> card + 1 & 1


@kernel
def return_to_deck(position: Position, cards: int) -> None:
    add_cards(position.deck, cards)
    position.deck_size += count_bits(cards)


@kernel
def resample(position: Position, tables: Tables, observer: int, stream: Stream) -> None:
    """Return every card that the observer cannot see to the deck, and deal as many again."""
    # While the deck has cards, buying the card that draws an extra one always shows.
    draw_would_show = position.deck_size > 0
    redraw_extra = position.extra_card > 0 and position.extra_owner != observer
    if redraw_extra:
        return_to_deck(position, 1 << position.extra_card)
    if not tables.open_cards:
        for seat in range(tables.players):
            if seat != observer:
                hidden = face_down(position, tables, seat)
                return_to_deck(position, hidden)
                position.owned[seat] ^= hidden
        for seat in range(tables.players):
            shown = position.owned[seat]
            clear(position.collections[seat])
            for card in range(1, CARD_COUNT + 1):
                if shown >> card & 1:
                    own_card(position, tables, seat, card)
            while count_bits(position.owned[seat]) + (position.extra_owner == seat) < position.tribes[seat].cards:
                card = draw_card(position, below(stream, position.deck_size))
                if tables.cards[card].gain.extra_card and draw_would_show:
                    return_to_deck(position, 1 << card)
                else:
                    own_card(position, tables, seat, card)
    if redraw_extra:
        position.extra_card = draw_card(position, below(stream, position.deck_size))
