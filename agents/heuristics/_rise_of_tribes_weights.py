"""The weights of the Rise of Tribes heuristic, tuned by self-play. Worth is measured in points.

A weight marked "fades" is multiplied by the share of the game that seems to remain.
"""

from paleogym.agents.heuristics import weight
from paleogym.core.structs import Struct


class Weights(Struct):
    sharpness: float = weight(3.0)  # ratings for each point; it shapes a search's prior, not the choice

    # How long the game will last
    pace: float = weight(2.0)  # points a turn, beyond villages
    long_game: float = weight(5.0)  # so many turns to go count as the whole game

    # Villages and resources
    village: float = weight(0.8)  # for each turn to go
    village_at_least: float = weight(0.3)
    unbuilt_village: float = weight(0.7)  # the share of a village's worth that its price has, in hand
    part_of_village: float = weight(0.6)  # the same, for a price that is not complete
    spare_resource: float = weight(0.1)  # fades
    safe_site: float = weight(1.0)

    # Members and hexes
    member: float = weight(0.35)  # fades
    member_glut: float = weight(0.04)  # the share of that lost for each member on the map
    hex: float = weight(0.2)  # fades
    first_of_terrain: float = weight(0.8)  # fades; times the want of its resource
    second_of_terrain: float = weight(0.3)
    want_at_least: float = weight(0.3)
    want_of_cost: float = weight(0.1)  # for each in the village cost
    want_of_lack: float = weight(0.1)  # for each that the next village lacks
    about_to_gather: float = weight(0.5)
    majority: float = weight(0.05)  # fades
    sharing: float = weight(0.02)  # against each member who shares a hex
    effort: float = weight(0.02)  # against each move
    helper: float = weight(0.1)  # against each further member that a plan needs
    frontier: float = weight(0.1)  # grow beside the hexes that are worth entering
    frontier_before_move: float = weight(0.3)
    mammoth_party: float = weight(1.0)
    by_sabertooth: float = weight(0.1)

    # Raids and defence
    kill: float = weight(0.1)  # fades
    raid: float = weight(0.3)  # the share of a village's worth gained by destroying it
    raid_on_leader: float = weight(0.5)
    raid_in_duel: float = weight(0.4)
    stop_winner: float = weight(3.0)
    own_village: float = weight(1.2)
    risk: float = weight(0.1)  # of losing a village, for each attacker in reach beyond those needed
    risk_margin: float = weight(1.0)
    risk_from_raider: float = weight(1.0)  # more, if that rival has a goal for it

    # Goals
    goal_begun: float = weight(0.5)  # the share of its points that being nearly there has
    goal_at_hand: float = weight(0.9)  # a card to draw that is met already
    goal_nearly: float = weight(0.5)
    goal_far: float = weight(0.2)
    goal_gather: float = weight(0.4)
    goal_survive: float = weight(0.3)
    goal_destroy: float = weight(0.2)
    goal_development: float = weight(0.3)
    development_price: float = weight(0.2)  # for each resource
    development_in_reach: float = weight(0.6)  # the share of its worth that its price has, in hand
    full_hand: float = weight(0.08)
    recycling: float = weight(0.2)
    keep_goal: float = weight(0.1)
    grow_more: float = weight(0.5)  # these six fade
    move_more: float = weight(0.15)
    gather_more: float = weight(0.7)
    lead_more: float = weight(0.6)
    shoot_first: float = weight(0.4)
    food_from_suns: float = weight(0.4)

    # Choosing actions: a factor on what each would gain, and a constant
    grow: float = weight(1.0)
    move: float = weight(1.0)
    gather: float = weight(1.0)
    lead: float = weight(1.0)
    grow_bias: float = weight(0.0)
    move_bias: float = weight(0.0)
    gather_bias: float = weight(0.0)
    lead_bias: float = weight(0.0)
    grow_then_move: float = weight(0.1)
    move_then_gather: float = weight(0.1)
    lead_then_move: float = weight(0.1)
    order: float = weight(0.2)  # for LEAD, GROW, MOVE, GATHER, in that order
    suns_left_behind: float = weight(0.05)  # against a queue that helps the rivals

    # Starting hexes
    start_terrain: float = weight(0.2)  # for each of its resource in the village cost
    start_variety: float = weight(0.5)
    start_room: float = weight(0.2)
    start_rivals: float = weight(0.1)

    # Events
    altar: float = weight(0.6)  # these three fade
    canoe: float = weight(0.2)
    walls: float = weight(0.3)
    gift: float = weight(0.08)  # against each resource handed to a rival
    invaders_nearby: float = weight(0.05)
