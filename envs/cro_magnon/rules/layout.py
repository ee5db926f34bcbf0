"""The records of Cro-Magnon: position, tables and observation. `v1/layout.py` widens them for its deck."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from paleogym.authoring import Array, Config, Struct, flag, nested, number, typed
from paleogym.cro_magnon.rules.actions import GUESS
from paleogym.cro_magnon.rules.components import (
    ARRIVAL,
    EFFECTS,
    FREEZE_TIME,
    MAX_SEATS,
    MAX_TRIBES,
    TOIFAIR_COST,
    TRIBE_COUNT,
    WOBBLES,
    WRONG_GUESSES,
)
from paleogym.cro_magnon.rules.deck import AGES, ANIMATIONS, CARDS, CLAY_VOLUME, GESTURES, GRID, MAX_LINES, RADII

MAX_TURNS = 400
MIN_TOP, MAX_TOP = 40, 600
MAX_TICKS = 900  # more than the longest top, lengthened, and the step that outlasts it
MAX_WORDS = 90  # in one turn
MAX_WRONG = WRONG_GUESSES + 1
MAX_CARDS = 512  # in the deck of any version

PHASES = (
    *("opening", "respin", "talking", "closing", "toipa"),  # seats decide
    *("deal tribe", "draw age", "spin", "time top", "shuffle", "draw word", "settle"),  # chance does
    *("ended", "cut short"),
)
OPENING, RESPINNING, TALKING, CLOSING, CALLING = range(5)
DEALING, AGEING, SPINNING, TIMING, SHUFFLING, DRAWING, SETTLING, ENDED, CUT_SHORT = range(5, 14)

# What all know of a card. A used one has been solved or passed in this turn; the last three are wrong guesses.
STATUSES = ("open", "out", "wrong", "naga", "ouaga")
OPEN, USED, WRONG, FAR, NEAR = range(5)

# A few chance events pick a shuffle, which settles the line-up and every seat's order of it.
CUTS, CUT_PLACES = 4, 64

CELLS = GRID * GRID
FEATURES = CELLS + len(ANIMATIONS)
ROWS = 1 + len(AGES) * 2 * CARDS  # of the features: a blank one, then each age's two views of each card


class Message(Struct):
    # (token, 0, 0, 0, 0), (x0, y0, x1, y1, 0) or (x0, y0, x1, y1, radius index)
    marks: Array = number(len(GESTURES) - 1, MAX_LINES, 5, typical=GRID - 1)
    count: int = number(MAX_LINES)
    animation: int = number(len(ANIMATIONS) - 1)
    pen: Array = number(GRID - 1, ("x0", "y0", "x1", "y1"))  # the mark in progress
    points: int = number(2)  # that it has so far


class Tribe(Struct):
    card: int = number(TRIBE_COUNT - 1, low=-1)  # -1 until it is dealt
    square: int = number(ARRIVAL)
    words: int = number(MAX_WORDS)  # won in this turn
    guesses: int = number(MAX_WRONG)  # wrong ones that it may still make
    rank: int = number(MAX_TRIBES)  # 1 for the first guesser to win a word in this turn, and so on; 0 if it has none


class Turn(Struct):
    age: int = number(len(AGES) - 1)
    budget: int = number(MAX_TICKS)  # the top's secret, before any Powa; 0 unless it is spinning
    gone: int = number(MAX_TICKS)
    failed: int = flag()  # the spin that counts
    respun: int = flag()
    opened: int = flag()  # with the Toifair
    closed: int = flag()
    passes: int = number(2)  # left
    hand: int = flag()  # which of a pair has this step
    idle: int = number(MAX_TICKS)  # steps in a row in which the speaker has only waited or hinted
    powas: Array = flag(EFFECTS)  # used
    banned: int = number(len(GESTURES) - 1, low=-1)  # a token, or -1
    frozen: int = number(MAX_TRIBES - 1, low=-1)  # a tribe, or -1
    thaws: int = number(MAX_TICKS + FREEZE_TIME)  # when `gone` reaches this


class Position(Struct):
    phase: int = number(CUT_SHORT)
    speaker: int = number(MAX_TRIBES - 1)  # a tribe
    word: int = number(CARDS - 1, low=-1)  # the card in play, or -1
    turns: int = number(MAX_TURNS)  # begun
    solved: int = number(MAX_TURNS * MAX_WORDS)  # in the whole game
    given: int = number(1 << MAX_SEATS)  # the seats that have moved in this step
    moves: Array = number(GUESS + CARDS, MAX_SEATS)  # their actions
    tribes: Sequence[Tribe] = nested(Tribe, MAX_TRIBES)
    turn: Turn = nested(Turn)
    message: Message = nested(Message)
    # Where a pair speaks together, the odd seat's mark in progress. The message's pen is the even seat's.
    partner_pen: Array = number(GRID - 1, 4)
    partner_points: int = number(2)
    wrong: int = number(MAX_WRONG)  # guesses at this card
    wrong_cards: Array = number(CARDS - 1, MAX_WRONG)
    wrong_seats: Array = number(MAX_SEATS - 1, MAX_WRONG)
    previous: int = number(len(AGES) * CARDS - 1, low=-1)  # the last word put away, as age * CARDS + card, or -1
    solver: int = number(MAX_SEATS - 1, low=-1)  # of that word, or -1
    cuts: int = number(CUTS - 1)  # made so far
    shuffle: int = number(CUT_PLACES**CUTS)  # their outcomes, as digits
    status: Array = number(NEAR, CARDS)
    lineups: Array = number(CARDS - 1, MAX_SEATS, CARDS)  # each seat's order of the same cards


class Candidate(Struct):
    word: int = number(ROWS - 1)
    open: int = flag()  # it may be the word
    wrong: int = flag()
    naga: int = flag()
    ouaga: int = flag()


class Tables(Config):
    """What the rules of every version read."""

    tribes: int = number(MAX_TRIBES)
    teams: int = flag()  # seat >> teams is a seat's tribe
    lineup: int = number(CARDS)  # 0 if any word may be named; a card's place is then its number
    deck: int = number(MAX_CARDS)  # cards
    first_card: int = number(MAX_CARDS)  # of the split
    cards: int = number(MAX_CARDS)
    toifair_cost: int = number(TOIFAIR_COST)  # of the opening one, in ticks
    false_toipa_costs: int = flag()
    together: int = flag()  # both of a pair speak in every step
    needs_guessers: int = flag()  # a turn ends when nobody can guess any more
    ritual: int = flag()
    powa: int = number(2)
    costume: int = number(MAX_TRIBES, low=-1)  # a tribe, or -1
    top: int = number(MAX_TOP)
    max_turns: int = number(MAX_TURNS)
    single_turn: int = flag()
    coop: int = flag()
    ages: int = number(1 << len(AGES))  # in play, as bits
    track: Array = number(len(AGES), ARRIVAL)  # each square's age
    volumes: Array = number(1000, len(RADII), GRID, GRID)  # see deck.SAUSAGE_VOLUMES
    radii: Array = typed(np.float64, len(RADII))
    candidates: Sequence[Candidate] = nested(Candidate, len(STATUSES))  # what each status shows of a card


class TablesV0(Tables):
    cross: int = flag()  # the guessers' view
    clues: Sequence[Message] = nested(Message, ROWS)
    features: Array = typed(np.float32, ROWS, FEATURES)


class SeenTribe(Struct):
    present: int = flag()
    speaks: int = flag()
    square: int = number(ARRIVAL)
    words: int = number(MAX_WORDS, typical=5)
    guesses: int = number(MAX_WRONG, typical=4)
    rank: int = number(MAX_TRIBES)
    frozen: int = flag()
    powa: Array = flag(EFFECTS)  # its own, where the mode lets it use one in this turn


class SeenTable(Struct):
    """The start of every version's observation."""

    gone: int = number(MAX_TICKS, typical=120)
    longest: int = number(MAX_TICKS, typical=120)  # that the top can last
    idle: int = number(MAX_TICKS, typical=8)
    turns_left: int = number(MAX_TURNS, typical=60)
    clay_left: int = number(CLAY_VOLUME)
    phase: Array = flag(PHASES[: CALLING + 1])
    age: Array = flag(AGES)
    speaks: int = flag()  # the observer's tribe does
    has_hand: int = flag()  # the observer is alone, or the one of its pair who has this step
    wobble: Array = flag(WOBBLES)
    failed: int = flag()
    opened: int = flag()
    closed: int = flag()
    passes: int = number(2)
    powas: Array = flag(EFFECTS)  # used in this turn
    banned: int = number(len(GESTURES))  # 1 + the token, or 0
    tribes: Sequence[SeenTribe] = nested(SeenTribe, MAX_TRIBES)  # the observer's, then clockwise
    message: Message = nested(Message)


class Head(SeenTable):
    """The part of v0's observation that `encode` only scales."""

    clue: Message = nested(Message)  # the speaker's view of the word; blank for guessers


class Sight(Head):
    """An observation up to its line-up. Words are rows of the features, and 0 is none."""

    word: int = number(ROWS - 1)  # for the speaker
    asked: int = number(ROWS - 1)  # the wrong guess that a hint would answer


@cache
def observation_for(lineup: int) -> type[Struct]:
    return type("Observation", (Sight,), {"lineup": nested(Candidate, lineup)})


SIGHT, CANDIDATE, MESSAGE = Sight.dtype, Candidate.dtype, Message.dtype
SIGHT_BYTES, CANDIDATE_BYTES = SIGHT.itemsize, CANDIDATE.itemsize
WIDEST_SIGHT = observation_for(CARDS).dtype  # of which an observation has the start
