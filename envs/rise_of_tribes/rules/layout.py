"""The records of Rise of Tribes: position, component tables and observation."""

from collections.abc import Sequence
from typing import Any

from paleogym.authoring import Array, Config, Struct, WrittenWhole, flag, nested, number
from paleogym.rise_of_tribes.rules.board import DIRECTIONS, MAX_HEXES
from paleogym.rise_of_tribes.rules.components import (
    ACTIONS,
    DISCOVERY_STOCK,
    EFFECTS,
    EVENTS,
    FACES,
    ITEM_PRICE,
    ITEMS,
    KINDS,
    KNOWLEDGE_USES,
    MAX_BID,
    MAX_COST,
    MAX_EFFECT,
    MAX_GATHERED,
    MAX_GOALS,
    MAX_INVADERS,
    MAX_PLAYERS,
    MAX_POWER,
    MAX_VILLAGE_COSTS,
    MAX_YIELD,
    MEMBERS,
    PLENTIFUL_STOCK,
    QUEUE_LENGTH,
    RESOURCES,
    STRENGTHS,
    TERRAINS,
    VILLAGES,
    WINNING_SCORE,
)

MAX_ROUNDS = 500
MAX_STOCK = 32767
MAX_SCORE = 2 * WINNING_SCORE

DECISIONS = (
    *("choose action", "grow", "move", "gather", "recycle", "develop", "shoot", "discover"),
    *("take resources", "resettle", "bid", "hand out"),
    # In the rest, a hex is chosen.
    *("place tribe", "place third member", "return", "land canoe", "sacrifice", "place invaders"),
    *("place mammoth", "place sabertooth", "move sabertooth", "place volcano", "lose member"),
)
ACTING, GROWING, MOVING, GATHERING, RECYCLING, DEVELOPING, SHOOTING, DISCOVERING = range(8)
PROVISIONING, RESETTLING, BIDDING, GIVING = range(8, 12)
PLACING, SPLITTING, RETURNING, LANDING, SACRIFICING, PLACING_INVADERS = range(12, 18)
PLACING_MAMMOTH, PLACING_SABERTOOTH, MOVING_SABERTOOTH, PLACING_VOLCANO, ERUPTING = range(18, 23)
PHASES = (*DECISIONS, "roll", "draw goal", "draw event", "lay map", "deal village cost", "ended", "cut short")
ROLLING, DRAWING_GOAL, DRAWING_EVENT, LAYING_MAP, DEALING_COSTS, ENDED, CUT_SHORT = range(23, 30)


def bits(count: int, *axes: Any) -> Any:
    """A field that holds a set of so many things."""
    return number((1 << count) - 1, *axes)


class Tribe(Struct):
    """A player's counts. The observation holds a copy."""

    goods: Array = number(MAX_STOCK, RESOURCES, typical=5)  # in stock
    score: int = number(MAX_SCORE, typical=WINNING_SCORE)  # all points so far
    village_cost: Array = number(MAX_COST, RESOURCES, typical=4)  # from its cost card
    supply: int = number(MEMBERS)  # members who are not on the map
    members: Array = number(MEMBERS, MAX_HEXES, typical=3)  # on each hex
    effects: Array = number(MAX_EFFECT, EFFECTS, typical=1)  # the sizes of completed developments
    items: Array = flag(ITEMS)  # that it has bought
    deck: Array = number(MAX_GOALS, MAX_GOALS, typical=2)  # each goal's layer: 1 is the top, 0 is out


class Holdings(Struct):
    """A player's sets of hexes and of goals."""

    occupied: int = bits(MAX_HEXES)  # hexes where it has a member
    villages: int = bits(MAX_HEXES)  # hexes with its villages
    in_progress: int = bits(MAX_GOALS)  # goals drawn and not completed
    completed: int = bits(MAX_GOALS)  # goals scored
    deck_top: int = bits(MAX_GOALS)  # the first layer of `Tribe.deck`
    cost_card: int = number(MAX_VILLAGE_COSTS)  # counted from 1; 0 until it is dealt
    village_points: int = number(MAX_SCORE)  # the part of the score that step 1 gave


class Turn(Struct):
    """What the current player has rolled and done."""

    dice: Array = number(2, FACES, typical=1)  # not yet used
    taken: Array = flag(ACTIONS)  # the actions that have had a die
    gathered: int = number(MAX_GATHERED, typical=6)  # without event bonuses
    survived: int = number(MAX_HEXES, typical=1)  # conflicts with a rival
    destroyed: int = number(VILLAGES, typical=1)  # rivals' villages
    offered: int = flag()  # at the Altar
    learned: int = flag()  # by Shared Knowledge


class Pending(Struct):
    """The action, conflict or event in progress; all 0 when there is none."""

    marked: int = bits(MAX_HEXES)  # the hex of the conflict, or the first of two that are being chosen
    movable: int = bits(MAX_HEXES)  # where members have yet to move
    gathered: int = bits(MAX_HEXES)  # hexes that have yielded in this GATHER
    recycled: int = bits(MAX_GOALS)  # goals set aside in this LEAD
    moved: Array = number(MEMBERS, MAX_HEXES)  # members who have arrived
    left: int = number(MAX_GOALS + max(MAX_POWER) + MAX_EFFECT)  # members, hexes, cards, shots or gifts
    contested: int = flag()  # the conflict began with a rival in it
    bid: int = number(MAX_BID)  # the highest in the Chieftain's auction
    bidders: int = bits(MAX_PLAYERS)  # who have not dropped out
    leader: int = bits(MAX_PLAYERS)  # who made the last bid


class Counters(Struct):
    """What lies on the events in the two slots; 0 for the other events. The observation holds a copy."""

    discovery: Array = number(DISCOVERY_STOCK, RESOURCES)  # resources left on the card
    drought: int = flag()  # it is active
    invaders: int = number(MAX_INVADERS)  # how many stand on the map
    mild_winter: int = number(MAX_PLAYERS)  # GROWs that it will still strengthen
    plentiful: Array = number(PLENTIFUL_STOCK, RESOURCES)  # extra resources left on each card
    shared_knowledge: int = number(KNOWLEDGE_USES)  # purchases left
    prices: Array = number(ITEM_PRICE, ITEMS)  # of the items on offer


class Position(Struct):
    """Everything about a game in progress."""

    tribes: Sequence[Tribe] = nested(Tribe, MAX_PLAYERS)  # by seat
    holdings: Sequence[Holdings] = nested(Holdings, MAX_PLAYERS)  # by seat
    round: int = number(MAX_ROUNDS)  # counted from 1
    phase: int = number(CUT_SHORT)  # an index of PHASES
    current: int = number(MAX_PLAYERS)  # whose turn it is
    decider: int = number(MAX_PLAYERS)  # the current player, except during some events
    turn: Turn = nested(Turn)  # cleared between turns
    pending: Pending = nested(Pending)  # cleared between actions
    queues: Array = number(len(FACES), ACTIONS, QUEUE_LENGTH)  # faces, from the left
    crowd: Array = number(MAX_PLAYERS * MEMBERS + MAX_INVADERS, MAX_HEXES)  # all members and invaders
    terrain: Array = bits(MAX_HEXES, TERRAINS)  # the hexes of each
    crossings: Array = bits(MAX_HEXES, MAX_HEXES)  # where only a canoe leads from each hex
    ports: int = bits(MAX_HEXES)  # the hexes with crossings
    invaded: int = bits(MAX_HEXES)  # the Invaders' hex, if any
    mammoth: int = bits(MAX_HEXES)  # its hex, if any
    sabertooth: int = bits(MAX_HEXES)  # its hex, if any
    volcano: int = bits(MAX_HEXES)  # the two hexes beside it
    counters: Counters = nested(Counters)  # on the active events
    settled: int = flag()  # a village has been built
    active_events: int = bits(len(EVENTS))  # in the two slots
    event_deck: int = bits(len(EVENTS))  # still to be drawn
    event_discards: int = bits(len(EVENTS))  # shuffled in when the deck is empty


class GoalFace(Struct):
    """What a goal card says; all 0 for one that is not in the game."""

    kind: Array = flag(KINDS)  # one-hot
    size: int = number(MAX_GATHERED, typical=4)  # the number in its effect or condition
    cost: Array = number(MAX_COST, RESOURCES, typical=3)  # paid to complete it
    points: int = number(WINNING_SCORE, typical=4)  # scored then


class Printed(Struct):
    """The action board and the goal cards. The observation holds a copy."""

    power: Array = number(max(MAX_POWER), ACTIONS, STRENGTHS, typical=6)  # members, hexes or cards
    resources_per_hex: int = number(MAX_YIELD)  # that GATHER yields
    goals: Sequence[GoalFace] = nested(GoalFace, MAX_GOALS)  # in the order of the deck


class Tables(Config):
    """The options, components and map, which never change in a game."""

    max_rounds: int = number(MAX_ROUNDS)  # the game is truncated after this round
    events: int = flag()  # doubles bring events
    printed: Printed = nested(Printed)  # the part that is observed
    kinds: Array = number(len(KINDS), MAX_GOALS)  # each goal's, as an index
    deck: int = bits(MAX_GOALS)  # the goals in use with so many players
    developments: int = bits(MAX_GOALS)  # the goals with an effect, not a condition
    # These two index the goals, so that step 5 need not look at each.
    within_size: Array = bits(MAX_GOALS, KINDS, MAX_GATHERED + 1)  # those of a kind, up to each size
    within_cost: Array = bits(MAX_GOALS, RESOURCES, MAX_COST + 1)  # those that cost up to each amount
    first_queue: Array = number(len(FACES), QUEUE_LENGTH)  # every action's three faces at the start
    cost_cards: int = number(MAX_VILLAGE_COSTS)  # how many there are
    village_costs: Array = number(MAX_COST, MAX_VILLAGE_COSTS, RESOURCES)  # by cost card
    hexes: int = bits(MAX_HEXES)  # on the map for so many players
    neighbours: Array = bits(MAX_HEXES, MAX_HEXES)  # of each hex
    rim: int = bits(MAX_HEXES)  # the hexes at the edge of the map
    rim_partners: Array = bits(MAX_HEXES, MAX_HEXES)  # with which each hex can border the Volcano
    exits: Array = bits(MAX_HEXES, len(DIRECTIONS))  # the hexes with a neighbour in each direction
    steps: Array = number(MAX_HEXES, len(DIRECTIONS) * MAX_HEXES, 2)  # by action from STEP: from and to


class Seen(Struct):
    """A player in the observation."""

    tribe: Tribe = nested(Tribe)  # a copy
    villages: Array = flag(MAX_HEXES)  # by hex
    in_progress: Array = flag(MAX_GOALS)  # by goal
    completed: Array = flag(MAX_GOALS)  # by goal
    present: int = flag()  # somebody has this seat
    starts_round: int = flag()  # it is seat 0
    has_turn: int = flag()  # it is the current player
    decides: int = flag()  # it makes the next decision
    may_bid: int = flag()  # it has not dropped out of the auction
    leads_bidding: int = flag()  # it made the last bid
    gets_next_gift: int = flag()  # from the Chieftain's buyer


class Observation(WrittenWhole):
    """What one seat knows. Fields without a comment are those of `Position` or `Pending`, with sets as flags."""

    players: Sequence[Seen] = nested(Seen, MAX_PLAYERS)  # the observer, then clockwise
    round: int = number(MAX_ROUNDS, typical=10)
    rounds_left: int = number(MAX_ROUNDS, typical=100)  # until truncation
    terrain: Array = flag(TERRAINS, MAX_HEXES)
    invaders: Array = flag(MAX_HEXES)
    mammoth: Array = flag(MAX_HEXES)
    sabertooth: Array = flag(MAX_HEXES)
    volcano: Array = flag(MAX_HEXES)
    marked: Array = flag(MAX_HEXES)
    gathered: Array = flag(MAX_HEXES)
    recycled: Array = flag(MAX_GOALS)
    event_deck: Array = flag(EVENTS)
    event_discards: Array = flag(EVENTS)
    moved: Array = number(MEMBERS, MAX_HEXES, typical=2)
    phase: Array = flag(DECISIONS)
    left: int = number(Pending.fields["left"].high, typical=4)
    contested: int = flag()
    bid: int = number(MAX_BID, typical=5)
    villages_left: int = number(VILLAGES)  # in the box
    settled: int = flag()
    has_events: int = flag()  # the option
    turn: Turn = nested(Turn)
    counters: Counters = nested(Counters)
    queues: Array = flag(ACTIONS, QUEUE_LENGTH, FACES)
    printed: Printed = nested(Printed)  # from the components


OBSERVATION = Observation.dtype
