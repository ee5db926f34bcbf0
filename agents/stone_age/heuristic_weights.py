"""The Stone Age heuristic's weights, in points unless a line says otherwise. `benchmarks.tuning` set them."""

from paleogym.agents.registry import weight
from paleogym.jit.structs import Struct


class Weights(Struct):
    # How many rounds will follow this one. "A round" below means each of them.
    card_pace: float = weight(3.3)  # cards bought a round, among four players
    card_pace_drop: float = weight(0.72)  # fewer for each empty seat
    stack_pace: float = weight(0.81)  # buildings that leave the lowest stack a round

    # What one more good is worth while there is time to spend it.
    food: float = weight(1.11)
    wood: float = weight(4.14)
    brick: float = weight(5.29)
    stone: float = weight(6.17)
    gold: float = weight(7.47)
    early_resource: float = weight(0.095)  # more, a round, for any resource
    last_call: float = weight(0.51)  # the share of that worth which is left with one round to go
    glut: float = weight(0.17)  # how fast it falls with each resource of the same kind in stock
    hoard: float = weight(0.49)  # and with each of any kind, over the rounds left to spend them
    for_builders: float = weight(0.32)  # more for each builder owned

    # Growth: what a step is worth beyond the points that the seat's cards give for it.
    field: float = weight(0.1)
    field_a_round: float = weight(3.24)
    enough_fields: float = weight(3.16)  # with fewer unfed people than this, that falls towards 0
    tool: float = weight(0.53)
    tool_a_round: float = weight(1.8)
    person: float = weight(-5.87)
    person_a_round: float = weight(2.42)
    big_tribe: float = weight(0.088)  # more, a round, for each unfed person: the penalty does not grow

    # Famine: past some size, a tribe does better to take the penalty each round than to hunt.
    famine_from: float = weight(5.26)  # unfed people at which it begins to think so; two more convince it
    famine_food: float = weight(0.96)  # the share of food's worth that is then lost
    famine_field: float = weight(1.03)  # and of a field's
    famine_person: float = weight(0.94)  # more, a round, for a person

    # Cards.
    card: float = weight(1.33)  # for any card
    dear_card: float = weight(2.59)  # less for each resource that it costs: it may be cheaper next round
    card_points: float = weight(1.37)  # for each point that it would score now
    farmer_a_round: float = weight(1.13)  # for each figure, as the tribe grows
    tool_maker_a_round: float = weight(1.07)
    builder_a_round: float = weight(1.5)
    shaman_a_round: float = weight(0.29)
    symbol_a_round: float = weight(1.42)  # for a new symbol, as the set grows
    full_set: float = weight(0.11)  # less, a round, for each symbol already in the set
    double_a_round: float = weight(0.63)  # for a second copy
    denial: float = weight(0.38)  # for each point that its figures would give the rival who wants them most
    item_dice_a_round: float = weight(0.36)
    extra_card: float = weight(10.1)
    one_use_tool: float = weight(-0.028)  # for each pip
    two_resources: float = weight(11.7)

    # Buildings, beyond the points that they score and the resources that they take.
    building: float = weight(7.32)
    early_building: float = weight(1.0)  # less, a round: growth and cards come first
    builders: float = weight(1.57)  # for each builder owned
    ending: float = weight(1.2)  # for taking the last tile of a stack when well ahead; against it when behind
    blocking: float = weight(3.52)  # for sitting on that tile when behind
    stalling: float = weight(9.04)  # for then declining it
    optimism: float = weight(6.87)  # the gap to the best rival that counts as level
    rival_card: float = weight(7.39)  # the guess for each of a rival's cards that lies face down

    # Placing people.
    worker: float = weight(3.58)  # what a person would earn elsewhere
    last_worker: float = weight(2.13)  # the same in the last round
    forest_first: float = weight(3.01)  # more for the forest, which fills first
    filling: float = weight(0.33)  # more for each person already at a spot
    leftover: float = weight(1.36)  # less for each person left to place afterwards
    wanted_card: float = weight(0.49)  # more for each rival who could still claim and pay for it
    wanted_building: float = weight(0.14)  # the same
    hunger: float = weight(1.19)  # the share that is felt of the cost of missing food
    stake: float = weight(3.89)  # for gathering what a claimed building needs
    builder_stake: float = weight(0.27)  # more for each builder owned
    card_stake: float = weight(10.4)  # for gathering what a claimed card needs
    neglect: float = weight(15.6)  # less for leaving too few people to gather for the claims
    hunt_kept: float = weight(0.49)  # the share of hunger that is felt for leaving too few to hunt
    errand: float = weight(0.69)  # less for each person whom a claim ties to gathering
    caution: float = weight(0.36)  # the pips that go to waste at each spot that a claim needs
    lacking: float = weight(0.087)  # the share of a building's worth lost for each kind still to gather
    lacking_for_card: float = weight(0.15)  # and of a card's, if anything is
    busy: float = weight(0.079)  # the share lost if the claims need everyone who is left

    # Resolving.
    spare_pip: float = weight(0.45)  # a tool's pip, kept for a later roll this round
    starving: float = weight(9.56)  # the most that is paid in resources to avoid the penalty
    sunk_cost: float = weight(16.5)  # for completing a claim, which has cost a person already

    # For each empty seat: with fewer rivals, each tribe gets more cards and more of the village.
    roomy_growth: float = weight(0.074)  # less, a round, for a figure or a symbol
    roomy_person: float = weight(0.13)  # more, a round

    # Only `prospects` reads these: a seat's final score beyond what it has now, as a round begins.
    ahead_field: float = weight(0.91)  # a round, for each step
    ahead_tool: float = weight(0.8)
    ahead_person: float = weight(1.64)
    ahead_farmer: float = weight(0.44)  # a round, for each figure
    ahead_tool_maker: float = weight(0.43)
    ahead_builder: float = weight(0.73)
    ahead_shaman: float = weight(-0.046)
    ahead_symbol: float = weight(0.77)  # a round, for each different symbol
    ahead_full_set: float = weight(0.067)  # less, a round, for the square of their number
    ahead_food: float = weight(0.91)  # for each food that will be eaten
    ahead_hunger: float = weight(0.63)  # less for each food that the coming round lacks
    ahead_worth: float = weight(0.6)  # for each point of its resources' worth
    ahead_kind: float = weight(0.52)  # for each kind in stock
    ahead_hoard: float = weight(0.15)  # less for the square of their number, over the rounds left
    ahead_one_use: float = weight(0.66)  # for each pip
    ahead_two_resources: float = weight(6.01)
    ahead_turn: float = weight(1.07)  # less for each seat that places earlier
    spread: float = weight(5.11)  # the lead that multiplies the odds of winning by e
    spread_a_round: float = weight(0.6)  # and its growth with the rounds left


# The weights that make each style what it is come first, and are held while the others are tuned.
STYLES: dict[str, dict[str, float]] = {
    "farmer": {
        "field": 7.5,
        "famine_from": 10.0,
        "enough_fields": 7.87,
        "farmer_a_round": 1.29,
        "person_a_round": 2.16,
        "shaman_a_round": 0.2,
        "tool_a_round": 1.89,
        "food": 1.08,
    },
    "builder": {
        "building": 13.0,
        "builder_a_round": 2.1,
        "builders": 0.56,
        "person_a_round": 3.02,
        "tool_a_round": 1.8,
        "wood": 5.14,
        "brick": 6.35,
        "stone": 7.3,
        "gold": 8.97,
        "ending": 1.03,
    },
    "cards": {
        "card": 6.0,
        "wood": 4.48,
        "forest_first": 2.78,
        "builder_a_round": 1.34,
        "tool_a_round": 1.99,
        "field_a_round": 3.39,
        "farmer_a_round": 0.86,
        "tool_maker_a_round": 0.93,
    },
    "starver": {
        "famine_from": -20.0,
        "hunger": 0.0,
        "starving": 0.0,
        "food": 0.0,
        "person": 0.0,
        "person_a_round": 2.16,
        "tool_a_round": 1.88,
        "farmer_a_round": 0.23,
        "tool_maker_a_round": 0.67,
        "shaman_a_round": 1.1,
        "builder_a_round": 2.36,
        "building": 10.6,
        "early_building": 0.87,
        "worker": 2.73,
        "hoard": 0.6,
    },
}
