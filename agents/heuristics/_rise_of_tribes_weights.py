"""The weights of the Rise of Tribes heuristic, tuned by self-play. Worth is measured in points.

A weight marked "fades" is multiplied by the share of the game that seems to remain.
"""

from paleogym.agents.heuristics import weight
from paleogym.core.structs import Struct


class Weights(Struct):
    sharpness: float = weight(4.0)  # ratings for each point; it shapes a search's prior, not the choice

    # How long the game will last
    pace: float = weight(2.27)  # points a turn, beyond villages
    long_game: float = weight(5.91)  # so many turns to go count as the whole game

    # Villages and resources
    village: float = weight(0.69)  # for each turn to go
    village_at_least: float = weight(0.21)
    unbuilt_village: float = weight(0.56)  # the share of a village's worth that its price has, in hand
    part_of_village: float = weight(0.64)  # the same, for a price that is not complete
    spare_resource: float = weight(0.062)  # fades
    safe_site: float = weight(1.79)

    # Members and hexes
    member: float = weight(0.12)  # fades
    early_member: float = weight(0.8)  # fades; more, while the tribe is small
    member_glut: float = weight(0.18)  # the share of that lost for each member on the map
    hex: float = weight(0.24)  # fades
    first_of_terrain: float = weight(1.28)  # fades; times the want of its resource
    second_of_terrain: float = weight(0.26)
    want_at_least: float = weight(0.43)
    want_of_cost: float = weight(0.054)  # for each in the village cost
    want_of_lack: float = weight(0.055)  # for each that the next village lacks
    about_to_gather: float = weight(0.59)
    majority: float = weight(0.1)  # fades
    sharing: float = weight(0.061)  # against each member who shares a hex
    effort: float = weight(0.005)  # against each move
    helper: float = weight(0.032)  # against each further member that a plan needs
    frontier: float = weight(0.08)  # grow beside the hexes that are worth entering
    frontier_before_move: float = weight(0.127)
    frontier_village: float = weight(0.105)  # and beside villages to raid
    mammoth_party: float = weight(0.46)
    by_sabertooth: float = weight(-0.019)

    # Raids and defence
    kill: float = weight(0.24)  # fades
    raid: float = weight(0.25)  # the share of a village's worth gained by destroying it
    raid_on_leader: float = weight(0.56)
    raid_in_duel: float = weight(0.34)
    stop_winner: float = weight(3.14)
    own_village: float = weight(0.64)
    risk: float = weight(0.166)  # of losing a village, for each attacker in reach beyond those needed
    risk_margin: float = weight(1.26)
    risk_from_raider: float = weight(0.94)  # more, if that rival has a goal for it

    # Goals
    goal_begun: float = weight(0.52)  # the share of its points that being nearly there has
    goal_in_deck: float = weight(0.098)  # fades; the share for meeting a goal before it is drawn
    goal_at_hand: float = weight(0.96)  # a card to draw that is met already
    goal_nearly: float = weight(0.54)
    goal_far: float = weight(0.113)
    goal_gather: float = weight(0.36)
    goal_survive: float = weight(0.38)
    goal_destroy: float = weight(0.165)
    goal_development: float = weight(0.21)
    development_price: float = weight(0.26)  # for each resource
    development_in_reach: float = weight(0.74)  # the share of its worth that its price has, in hand
    full_hand: float = weight(0.059)
    recycling: float = weight(0.21)
    keep_goal: float = weight(-0.181)
    grow_more: float = weight(0.72)  # these six fade
    move_more: float = weight(0.188)
    gather_more: float = weight(0.4)
    lead_more: float = weight(0.49)
    shoot_first: float = weight(0.42)
    food_from_suns: float = weight(0.41)

    # Choosing actions: a factor on what each would gain, and a constant
    grow: float = weight(1.729)
    move: float = weight(0.468)
    gather: float = weight(1.004)
    lead: float = weight(1.004)
    animal: float = weight(0.9)
    grow_bias: float = weight(0.132)
    move_bias: float = weight(-0.154)
    gather_bias: float = weight(0.062)
    lead_bias: float = weight(-0.02)
    grow_then_move: float = weight(0.179)
    move_then_gather: float = weight(0.04)
    lead_then_move: float = weight(-0.236)
    order: float = weight(0.075)  # for LEAD, GROW, MOVE, GATHER, in that order
    suns_left_behind: float = weight(-0.034)  # against a queue that helps the rivals

    # Starting hexes
    start_terrain: float = weight(0.042)  # for each of its resource in the village cost
    start_variety: float = weight(0.48)
    start_room: float = weight(0.96)
    start_rivals: float = weight(0.148)

    # Events
    altar: float = weight(0.52)  # these three fade
    canoe: float = weight(0.28)
    walls: float = weight(0.32)
    gift: float = weight(0.026)  # against each resource handed to a rival
    invaders_nearby: float = weight(-0.23)
