"""What each seat knows: observations, scores with and without secrets, and redrawing the secrets."""

from paleogym.authoring import (
    EMPTY,
    Array,
    Stream,
    below,
    clear,
    copy_into,
    count_bits,
    each,
    just,
    kernel,
    minus,
    natural,
    overlay,
    without,
    write_one_hot,
)
from paleogym.stone_age.rules.components import MAX_PLAYERS, ROW_LENGTH
from paleogym.stone_age.rules.layout import DRAWING, OBSERVATION, USING_TOOLS, Observation, Position, Tables
from paleogym.stone_age.rules.moves import draw_card, own_card
from paleogym.stone_age.rules.rounds import clockwise
from paleogym.stone_age.rules.tribe import (
    collect,
    culture_points,
    forget_cards,
    goods_points,
    tie_break,
    trade_points,
)


@kernel
def score(position: Position, tables: Tables, seat: int, public: bool) -> int:
    """The track plus the final scoring; if `public`, without the cards that rivals cannot see."""
    tribe = position.tribes[seat]
    points = tribe.score + goods_points(tribe)
    if tables.open_cards or not public:
        points += tribe.culture_points + tribe.trade_points
    if position.extra_owner == seat and not public:
        extra = tables.cards[position.extra_card].scores
        points += trade_points(tribe, extra.trades)
        points += culture_points(tribe.collection.symbols, extra.symbols) - tribe.culture_points
    return points


@kernel
def winners(position: Position, tables: Tables) -> int:
    """The seats with the highest score, and among those the highest tie-break."""
    best, seats = (-(2**62), 0), EMPTY
    for seat in range(tables.players):
        standing = score(position, tables, seat, False), tie_break(position.tribes[seat])
        if standing > best:
            best, seats = standing, EMPTY
        if standing == best:
            seats |= just(seat)
    return seats


@kernel(inline=True)
def none_unless(condition: bool, place: int) -> int:
    """A place for `write_one_hot` if the condition holds, and otherwise -1, without a branch."""
    return place | condition - 1


@kernel(inline=True)
def observe(position: Position, tables: Tables, observer: int, row: Array) -> None:
    """Write every byte of what the observer may know."""
    out, players = overlay(row, OBSERVATION), tables.players
    for steps in range(MAX_PLAYERS):
        if steps < players:
            copy_into(out.players[steps], position.tribes[clockwise(tables, observer, steps)])
        else:
            clear(out.players[steps])
    out.round = position.round
    out.rounds_left = tables.max_rounds - position.round
    back, extra_card = players - observer, position.extra_card  # `back` steps turn a seat into one of `out.players`
    write_one_hot(out.turn, clockwise(tables, position.turn, back))
    write_one_hot(out.starts_round, clockwise(tables, position.first, back))
    write_one_hot(out.has_extra_card, none_unless(extra_card > 0, clockwise(tables, position.extra_owner, back)))
    write_one_hot(out.phase, position.phase)
    write_one_hot(out.spot, position.spot)
    write_one_hot(out.good, position.good)
    divisor = natural(tables.divisors[position.good])
    short_by = divisor - natural(position.pending.total) % divisor
    write_one_hot(out.short_by, none_unless(position.phase == USING_TOOLS, short_by - 1))
    copy_into(out.pending, position.pending)
    for place in range(ROW_LENGTH):
        copy_into(out.cards[place], tables.cards[natural(position.row[place])])
        copy_into(out.buildings[place], tables.buildings[natural(position.tops[place])])
    copy_into(out.heights, position.heights)
    out.deck_size = position.deck_size
    copy_into(out.unseen_cards, position.deck)
    copy_into(out.unseen_buildings, position.unseen_buildings)
    out.open_cards = tables.open_cards

    if not tables.open_cards:
        hide_cards(position, tables, observer, out)
    if position.extra_owner == observer:
        collect(out.players[0], tables.cards[extra_card].scores)
    else:  # a rival's extra card, if one has been drawn
        out.unseen_cards[max(extra_card - 1, 0)] |= extra_card > 0


@kernel
def hide_cards(position: Position, tables: Tables, observer: int, out: Observation) -> None:
    """Move the rivals' face-down cards from their collections to the unseen cards."""
    for steps in range(1, tables.players):
        forget_cards(out.players[steps])
        add_cards(out.unseen_cards, face_down(position, tables, clockwise(tables, observer, steps)))


@kernel
def face_down(position: Position, tables: Tables, seat: int) -> int:
    """The seat's cards that `open_cards=False` hides: all but those whose effect is still there to see."""
    tribe = position.tribes[seat]
    hidden = position.owned[seat]
    for card in each(hidden):
        gain = tables.cards[card].gain
        drew = position.extra_owner == seat or (position.phase == DRAWING and position.turn == seat)
        if (
            (gain.one_use_tool and tribe.one_use_tools[gain.one_use_tool - 2])
            or (gain.two_resources and tribe.two_resources)
            or (gain.extra_card and drew)
        ):
            hidden = without(hidden, card)
    return hidden


@kernel
def add_cards(flags: Array, cards: int) -> None:
    """Flag a set of cards, by number."""
    for card in each(cards):
        flags[card - 1] = 1


@kernel
def return_to_deck(position: Position, cards: int) -> None:
    """Shuffle a set of cards back in."""
    add_cards(position.deck, cards)
    position.deck_size += count_bits(cards)


@kernel
def resample(position: Position, tables: Tables, observer: int, stream: Stream) -> None:
    """Return every card that the observer cannot see to the deck, and deal as many again."""
    # While the deck has cards, buying the card that draws an extra one always shows.
    draw_would_show = position.deck_size > 0
    redraw_extra = position.extra_card > 0 and position.extra_owner != observer
    if redraw_extra:
        return_to_deck(position, just(position.extra_card))
    if not tables.open_cards:
        for seat in range(tables.players):
            if seat != observer:
                hidden = face_down(position, tables, seat)
                return_to_deck(position, hidden)
                position.owned[seat] = minus(position.owned[seat], hidden)
        for seat in range(tables.players):
            forget_cards(position.tribes[seat])
            for card in each(position.owned[seat]):
                own_card(position, tables, seat, card)
            while count_bits(position.owned[seat]) + (position.extra_owner == seat) < position.tribes[seat].cards:
                card = draw_card(position, below(stream, position.deck_size))
                if tables.cards[card].gain.extra_card and draw_would_show:
                    return_to_deck(position, just(card))
                else:
                    own_card(position, tables, seat, card)
    if redraw_extra:
        position.extra_card = draw_card(position, below(stream, position.deck_size))
