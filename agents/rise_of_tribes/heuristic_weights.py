"""The weights of the Rise of Tribes heuristic, tuned by self-play. Worth is measured in points.

A weight marked "fades" is multiplied by the share of the game that seems to remain.
"""

from paleogym.agents.registry import weight
from paleogym.jit.structs import Struct


class Weights(Struct):
    sharpness: float = weight(4.0)  # ratings for each point; it shapes a search's prior, not the choice

    # How long the game will last
    pace: float = weight(2.42)  # points a turn, beyond villages
    long_game: float = weight(6.01)  # so many turns to go count as the whole game

    # Villages and resources
    village: float = weight(0.94)  # for each turn to go
    village_at_least: float = weight(0.22)
    unbuilt_village: float = weight(0.54)  # the share of a village's worth that its price has, in hand
    part_of_village: float = weight(0.55)  # the same, for a price that is not complete
    spare_resource: float = weight(0.069)  # fades
    safe_site: float = weight(2.1)

    # Members and hexes
    member: float = weight(0.172)  # fades
    early_member: float = weight(0.93)  # fades; more, while the tribe is small
    member_glut: float = weight(0.24)  # the share of that lost for each member on the map
    hex: float = weight(0.28)  # fades
    first_of_terrain: float = weight(1.3)  # fades; times the want of its resource
    second_of_terrain: float = weight(0.22)
    want_at_least: float = weight(0.47)
    want_of_cost: float = weight(0.052)  # for each in the village cost
    want_of_lack: float = weight(0.074)  # for each that the next village lacks
    about_to_gather: float = weight(0.5)
    majority: float = weight(0.069)  # fades
    sharing: float = weight(0.087)  # against each member who shares a hex
    effort: float = weight(0.005)  # against each move
    frontier: float = weight(0.063)  # grow beside the hexes that are worth entering
    frontier_before_move: float = weight(0.093)
    frontier_village: float = weight(0.091)  # and beside villages to raid
    mammoth_party: float = weight(0.48)
    by_sabertooth: float = weight(-0.132)

    # Raids and defence
    kill: float = weight(0.28)  # fades
    raid: float = weight(0.26)  # the share of a village's worth gained by destroying it
    raid_on_leader: float = weight(0.5)
    raid_in_duel: float = weight(0.26)
    stop_winner: float = weight(2.79)
    own_village: float = weight(0.66)
    risk: float = weight(0.15)  # of losing a village, for each attacker in reach beyond those needed
    risk_margin: float = weight(0.94)
    risk_from_raider: float = weight(0.84)  # more, if that rival has a goal for it

    # Goals
    goal_begun: float = weight(0.54)  # the share of its points that being nearly there has
    goal_in_deck: float = weight(0.113)  # fades; the share for meeting a goal before it is drawn
    goal_at_hand: float = weight(1.12)  # a card to draw that is met already
    goal_nearly: float = weight(0.57)
    goal_far: float = weight(0.142)
    goal_gather: float = weight(0.32)
    goal_survive: float = weight(0.46)
    goal_destroy: float = weight(0.157)
    goal_development: float = weight(0.25)
    development_price: float = weight(0.26)  # for each resource
    development_in_reach: float = weight(0.84)  # the share of its worth that its price has, in hand
    full_hand: float = weight(0.048)
    recycling: float = weight(0.198)
    keep_goal: float = weight(-0.194)
    grow_more: float = weight(0.79)  # these six fade
    move_more: float = weight(0.2)
    gather_more: float = weight(0.36)
    lead_more: float = weight(0.49)
    shoot_first: float = weight(0.52)
    food_from_suns: float = weight(0.44)

    # Choosing actions: a factor on what each would gain, and a constant
    grow: float = weight(2.6)
    move: float = weight(0.77)
    gather: float = weight(1.53)
    lead: float = weight(1.63)
    animal: float = weight(0.77)
    grow_bias: float = weight(0.188)
    move_bias: float = weight(-0.195)
    gather_bias: float = weight(0.036)
    lead_bias: float = weight(0.01)
    grow_then_move: float = weight(0.37)
    move_then_gather: float = weight(0.182)
    lead_then_move: float = weight(-0.46)
    order: float = weight(0.067)  # for LEAD, GROW, MOVE, GATHER, in that order
    suns_left_behind: float = weight(-0.048)  # against each sun, less each moon, that stays in play

    # Starting hexes
    start_terrain: float = weight(0.034)  # for each of its resource in the village cost
    start_variety: float = weight(0.46)
    start_room: float = weight(0.9)
    start_rivals: float = weight(0.142)

    # Events
    altar: float = weight(0.52)  # these three fade
    canoe: float = weight(0.34)
    walls: float = weight(0.33)
    gift: float = weight(0.02)  # against each resource handed to a rival
    invaders_nearby: float = weight(-0.168)
