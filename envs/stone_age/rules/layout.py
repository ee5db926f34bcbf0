"""The records of Stone Age: position, component tables and observation."""

from collections.abc import Sequence

from paleogym.authoring import Array, Config, Struct, WrittenWhole, flag, nested, number
from paleogym.stone_age.rules.actions import PLACEMENTS
from paleogym.stone_age.rules.components import (
    BUILDING_NAMES,
    BUILDINGS,
    CARD_COUNT,
    GOODS,
    ITEMS,
    LARGEST_DIVISOR,
    MAX_AGRICULTURE,
    MAX_PEOPLE,
    MAX_PLAYERS,
    MAX_TOOLS,
    RESOURCES,
    ROW_LENGTH,
    SPOTS,
    STACK_HEIGHT,
    SYMBOLS,
    TRADES,
)

MAX_ROUNDS = 500
MAX_STOCK = 32767  # more than MAX_ROUNDS can bring: see headroom
MAX_SCORE = 2000

PHASES = (
    *("place", "resolve", "use tools", "pay", "pick item", "feed"),  # a seat decides
    *("roll", "roll items", "deal card", "draw extra card", "reveal building"),  # chance does
    *("ended", "cut short"),
)
PLACING, RESOLVING, USING_TOOLS, PAYING, PICKING, FEEDING = range(6)
ROLLING, ROLLING_ITEMS, DEALING, DRAWING, REVEALING, ENDED, CUT_SHORT = range(6, 13)

CARD_NUMBERS = tuple(str(card) for card in range(1, CARD_COUNT + 1))


class Collection(Struct):
    """The lower halves of cards, added up."""

    symbols: Array = number(2, SYMBOLS)  # cards with each symbol
    trades: Array = number(9, TRADES, typical=4)  # figures of each trade


class Tribe(Struct):
    """A player. The observation holds a copy, less the last three fields where cards are hidden."""

    score: int = number(MAX_SCORE, low=-10 * MAX_ROUNDS, typical=100)  # the track: no final scoring
    goods: Array = number(MAX_STOCK, GOODS, typical=10)  # in stock
    people: int = number(MAX_PEOPLE)  # placed or idle
    idle: int = number(MAX_PEOPLE, typical=5)  # people who are not on a spot
    placed: Array = number(MAX_PEOPLE, SPOTS, typical=2)  # people on each spot
    agriculture: int = number(MAX_AGRICULTURE, typical=5)  # food that the fields yield each round
    tools: int = number(MAX_TOOLS, typical=6)  # the tiles' summed value, which settles what they are
    ready_tools: Array = number(3, "1234", typical=2)  # unused tiles, by value
    one_use_tools: Array = flag("234")  # unspent, by value
    two_resources: int = flag()  # holds that card, unspent
    buildings: int = number(MAX_PLAYERS * STACK_HEIGHT, typical=6)  # how many it has built
    cards: int = number(CARD_COUNT, typical=8)  # how many
    # These leave out the extra card, which the observation adds for its owner.
    collection: Collection = nested(Collection)  # of the cards that it has bought
    culture_points: int = number(128, typical=25)  # what the symbols score at the end
    trade_points: int = number(600, typical=50)  # and the farmers, tool makers, builders and shamans


class Pending(Struct):
    """The spot or feeding in progress; all 0 when there is none."""

    dice_left: int = number(MAX_PEOPLE)  # still to roll
    total: int = number(6 * MAX_PEOPLE + MAX_TOOLS + 9, typical=20)  # dice and tools so far
    owed: int = number(MAX_PEOPLE, typical=5)  # resources still to pay; for "1 to 7", the most
    paid: Array = number(MAX_PEOPLE, RESOURCES, typical=3)  # so far
    items: Array = number(MAX_PLAYERS, ITEMS, typical=2)  # item dice on the table, by face


class Position(Struct):
    """Everything about a game in progress."""

    tribes: Sequence[Tribe] = nested(Tribe, MAX_PLAYERS)  # by seat
    occupied: Array = number(1 << len(SPOTS), MAX_PLAYERS)  # by seat: the set of spots where it has people
    crowd: Array = number(MAX_PLAYERS * MAX_PEOPLE, len(SPOTS))  # all tribes' `placed`, added up
    round: int = number(MAX_ROUNDS)  # counted from 1
    phase: int = number(CUT_SHORT)  # an index of PHASES
    first: int = number(MAX_PLAYERS)  # the seat that starts this round
    turn: int = number(MAX_PLAYERS)  # the seat that is placing, resolving or feeding
    spot: int = number(len(SPOTS), low=-1)  # being resolved, or -1
    good: int = number(len(GOODS), low=-1)  # being rolled for, or -1
    pending: Pending = nested(Pending)  # the roll, payment or item dice
    row: Array = number(CARD_COUNT, ROW_LENGTH)  # card numbers by price; 0 for a gap
    tops: Array = number(len(BUILDINGS), MAX_PLAYERS)  # 1 + an index of BUILDINGS; 0 if none shows
    heights: Array = number(STACK_HEIGHT, MAX_PLAYERS)  # the top tile included
    deck: Array = flag(CARD_COUNT)  # by card number - 1
    deck_size: int = number(CARD_COUNT)  # the sum of `deck`
    unseen_buildings: Array = number(3, len(BUILDINGS))  # under the tops, or left in the box
    owned: Array = number(1 << CARD_COUNT + 1, MAX_PLAYERS)  # by seat: the set of its cards but the extra one
    extra_card: int = number(CARD_COUNT)  # its number once drawn, or 0
    extra_owner: int = number(MAX_PLAYERS, low=-1)  # the seat that drew it, or -1
    # These two only explain the score track. No rule reads them, and a stored position lacks them.
    starved: Array = number(10 * MAX_ROUNDS, MAX_PLAYERS)  # by seat: the points lost to hunger
    loaded_with: Array = number(MAX_SCORE, MAX_PLAYERS, low=-11 * MAX_ROUNDS)  # the track when it was loaded


class Gain(Struct):
    """The upper half of a card."""

    goods: Array = number(7, GOODS, typical=3)  # given at once
    roll_for: Array = flag(RESOURCES)  # two dice are rolled for this resource
    item_dice: int = flag()  # a die for each player is rolled, and each picks one
    points: int = number(3)  # scored at once
    tool: int = flag()  # as the tool maker
    agriculture: int = flag()  # as the field
    extra_card: int = flag()  # a card is drawn face down, for its lower half only
    one_use_tool: int = number(4)  # its value, or 0
    two_resources: int = flag()  # of choice, now or later


class CardFace(Struct):
    """What a card says."""

    gain: Gain = nested(Gain)  # the upper half
    scores: Collection = nested(Collection)  # the lower half


class BuildingFace(Struct):
    """What a building tile says."""

    cost: Array = number(2, RESOURCES)  # where it is fixed
    count: int = number(7)  # otherwise, how many resources it takes ...
    kinds: int = number(4)  # ... of exactly so many kinds; with 0, any 1 to `count` resources
    points: int = number(16)  # where the cost is fixed


class Tables(Config):
    """The options and components, which never change in a game."""

    max_rounds: int = number(MAX_ROUNDS)  # the game is truncated after this round
    open_cards: int = flag()  # rivals' bought cards are shown
    starting_people: Array = number(MAX_PEOPLE, MAX_PLAYERS)  # by seat
    starting_goods: Array = number(100, MAX_PLAYERS, GOODS)  # by seat
    starvation: int = number(100)  # the points that a hungry tribe loses
    divisors: Array = number(LARGEST_DIVISOR, GOODS)  # of a roll
    laps: Array = number(MAX_PLAYERS, 2 * MAX_PLAYERS)  # the seats in order, over and over
    cards: Sequence[CardFace] = nested(CardFace, 1 + CARD_COUNT)  # by number; 0 is blank
    buildings: Sequence[BuildingFace] = nested(BuildingFace, 1 + len(BUILDINGS))  # 0 is blank
    building_copies: Array = number(3, len(BUILDINGS))  # tiles of each kind in the box
    placements: Array = number(len(SPOTS), len(PLACEMENTS), 2)  # by action id: the spot, and how many go there


class Observation(WrittenWhole):
    """What one seat knows. Fields without a comment are those of `Position` or `Tables`."""

    players: Sequence[Tribe] = nested(Tribe, MAX_PLAYERS)  # the observer, then clockwise; 0 if absent
    round: int = number(MAX_ROUNDS, typical=15)
    rounds_left: int = number(MAX_ROUNDS, typical=100)  # until truncation
    # Each of these flags one of `players`.
    turn: Array = flag(MAX_PLAYERS)
    starts_round: Array = flag(MAX_PLAYERS)
    has_extra_card: Array = flag(MAX_PLAYERS)
    phase: Array = flag(PHASES[: FEEDING + 1])
    spot: Array = flag(SPOTS)
    good: Array = flag(GOODS)
    short_by: Array = flag("123456")  # when tools may be added: what the total lacks for one more good
    pending: Pending = nested(Pending)
    cards: Sequence[CardFace] = nested(CardFace, "1234")  # by price
    buildings: Sequence[BuildingFace] = nested(BuildingFace, "1234")
    heights: Array = number(STACK_HEIGHT, "1234")
    deck_size: int = number(CARD_COUNT)
    unseen_cards: Array = flag(CARD_NUMBERS)  # in the deck, or hidden with a rival
    unseen_buildings: Array = number(3, BUILDING_NAMES, typical=2)
    open_cards: int = flag()


OBSERVATION = Observation.dtype
