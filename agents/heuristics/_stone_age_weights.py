"""The Stone Age heuristic's weights, in points unless a line says otherwise. `benchmarks.tuning` set them."""

from paleogym.agents.heuristics import weight
from paleogym.core.structs import Struct


class Weights(Struct):
    # How many rounds will follow this one. "A round" below means each of them.
    card_pace: float = weight(3.3)  # cards bought a round, among four players
    card_pace_drop: float = weight(0.3)  # fewer for each empty seat
    stack_pace: float = weight(0.75)  # buildings that leave the lowest stack a round

    # What one more good is worth while there is time to spend it.
    food: float = weight(1.28)
    wood: float = weight(4.13)
    brick: float = weight(4.92)
    stone: float = weight(5.85)
    gold: float = weight(6.9)
    early_wood: float = weight(-0.002)  # more, a round: wood buys the cards
    early_resource: float = weight(0.038)  # more, a round, for any resource
    last_call: float = weight(0.48)  # the share of that worth which is left with one round to go
    glut: float = weight(0.09)  # how fast it falls with each resource of the same kind in stock
    hoard: float = weight(0.28)  # and with each of any kind, over the rounds left to spend them
    variety: float = weight(0.14)  # for the first of a kind, since most buildings take several kinds
    demand: float = weight(-0.037)  # for each showing building of fixed cost that lacks it
    for_builders: float = weight(0.12)  # more for each builder owned

    # Growth: a step is worth its card points, these, and the cards for it that may still come.
    field: float = weight(-0.16)
    field_a_round: float = weight(2.05)
    surplus_field: float = weight(1.92)  # less, a round, once the fields feed everyone
    tool: float = weight(0.62)
    tool_a_round: float = weight(1.11)
    tool_synergy: float = weight(-0.012)  # more, a round, for each tool owned
    person: float = weight(-1.81)
    person_a_round: float = weight(1.6)
    crowding: float = weight(-0.05)  # less, a round, for each person whom the fields do not feed
    figure_to_come: float = weight(0.042)  # for each figure of the matching trade that nobody is known to own

    # Famine: past some size, a tribe does better to take the penalty each round than to hunt.
    famine_from: float = weight(5.04)  # unfed people at which it begins to think so; two more convince it
    famine_food: float = weight(0.76)  # the share of food's worth that is then lost
    famine_field: float = weight(0.77)  # and of a field's
    famine_person: float = weight(0.89)  # more, a round, for a person

    # Cards.
    card: float = weight(0.83)  # for any card
    dear_card: float = weight(0.68)  # less for each resource that it costs: it may be cheaper next round
    card_points: float = weight(1.03)  # for each point that it would score now
    farmer_a_round: float = weight(0.66)  # for each figure, as the tribe grows
    tool_maker_a_round: float = weight(0.71)
    builder_a_round: float = weight(0.9)
    shaman_a_round: float = weight(0.04)
    symbol_a_round: float = weight(0.84)  # for a new symbol, as the set grows
    full_set: float = weight(0.059)  # less, a round, for each symbol already in the set
    double_a_round: float = weight(0.15)  # for a second copy
    denial: float = weight(0.29)  # for each point that its figures would give the rival who wants them most
    item_dice: float = weight(0.64)
    item_dice_a_round: float = weight(0.24)
    extra_card: float = weight(8.81)
    one_use_tool: float = weight(0.07)  # for each pip
    two_resources: float = weight(10.9)

    # Buildings, beyond the points that they score and the resources that they take.
    building: float = weight(3.17)
    building_a_round: float = weight(-0.11)
    builders: float = weight(0.86)  # for each builder owned
    haste: float = weight(0.19)  # for shortening the lowest stack when well ahead; against it when behind
    ending: float = weight(0.8)  # the same for the last tile of a stack
    blocking: float = weight(1.54)  # for sitting on that tile when behind
    rival_card: float = weight(5.52)  # the guess for each of a rival's cards that lies face down

    # Placing people.
    worker: float = weight(3.88)  # what a person would earn elsewhere
    worker_a_round: float = weight(-0.006)
    gathering: float = weight(-0.017)  # for any spot with dice: those stay open longer than the others
    hunt_later: float = weight(0.083)  # less for the hunt, which never fills, while people remain after it
    forest_first: float = weight(1.34)  # more for the forest, which fills first
    leftover: float = weight(1.05)  # less for each person left to place afterwards
    wanted_card: float = weight(0.32)  # more for each rival who could still claim and pay for it
    wanted_building: float = weight(0.11)  # the same
    tool_use: float = weight(0.071)  # the share of idle tools that one more roll puts to use
    hunger: float = weight(1.15)  # the share that is felt of the cost of missing food
    stake: float = weight(5.17)  # for gathering what a claimed building needs
    card_stake: float = weight(11.9)  # and a claimed card
    errand: float = weight(0.62)  # less for each person whom a claim ties to gathering
    caution: float = weight(1.93)  # the pips to spare, for each kind still to gather, that make a claim an even bet
    doubt: float = weight(18.2)  # the pips beyond that which make it a safe one
    contest: float = weight(-0.008)  # pips lost for each rival person already at a spot that a claim needs
    hungry_hands: float = weight(0.059)  # pips kept back from claims for each missing food

    # Resolving.
    spare_pip: float = weight(0.49)  # a tool's pip, kept for a later roll this round
    starving: float = weight(9.06)  # the most that is paid in resources to avoid the penalty
    reluctance: float = weight(-3.32)  # the gain below which a claimed card or building is declined

    # More for each empty seat: with fewer rivals, each tribe gets more cards and more of the village.
    roomy_growth: float = weight(0.0)  # a round, for a figure or a symbol
    roomy_card: float = weight(0.0)
    roomy_building: float = weight(0.0)
    roomy_person: float = weight(0.0)  # a round
    roomy_contest: float = weight(0.0)  # for a spot with resources, which then takes fewer colours

    # Only `prospects` reads these: a seat's final score beyond what it has now, as a round begins.
    ahead_field: float = weight(1.14)  # a round, for each step
    ahead_tool: float = weight(0.74)
    ahead_person: float = weight(1.26)
    ahead_crowding: float = weight(-0.034)  # less, a round, for the square of the people whom fields do not feed
    ahead_farmer: float = weight(0.31)  # a round, for each figure
    ahead_tool_maker: float = weight(0.35)
    ahead_builder: float = weight(0.65)
    ahead_shaman: float = weight(-0.12)
    ahead_symbol: float = weight(0.67)  # a round, for each different symbol
    ahead_full_set: float = weight(0.056)  # less, a round, for the square of their number
    ahead_food: float = weight(0.97)  # for each food that will be eaten
    ahead_hunger: float = weight(0.36)  # less for each food that the coming round lacks
    ahead_resource: float = weight(-0.37)  # for each resource
    ahead_worth: float = weight(0.7)  # and for each point of their worth
    ahead_kind: float = weight(0.63)  # for each kind in stock
    ahead_hoard: float = weight(0.14)  # less for the square of their number, over the rounds left
    ahead_one_use: float = weight(0.78)  # for each pip
    ahead_two_resources: float = weight(5.54)
    ahead_turn: float = weight(1.01)  # less for each seat that places earlier
    ahead_affordable: float = weight(0.056)  # for each showing building of fixed cost that it can pay for
    spread: float = weight(5.58)  # the lead that multiplies the odds of winning by e
    spread_a_round: float = weight(0.48)  # and its growth with the rounds left


STYLES: dict[str, dict[str, float]] = {
    "farmer": {"field": 8.0, "farmer_a_round": 1.0},
    "builder": {"building": 8.0, "builder_a_round": 1.0},
    "cards": {"card": 7.0, "building": -2.0},
    "starver": {
        "hunger": 0.0,
        "food": 0.0,
        "starving": 0.0,
        "field_a_round": 0.2,
        "crowding": 0.0,
        "person_a_round": 2.0,
        "hungry_hands": 0.0,
    },
}
