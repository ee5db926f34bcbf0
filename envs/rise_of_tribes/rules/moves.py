"""What each action and each chance outcome does.

The kernels that return a bool say whether the action, event or conflict in progress is now done.
"""

from paleogym.authoring import (
    EMPTY,
    count_bits,
    first_n,
    just,
    kernel,
    lowest_bit,
    lowest_only,
    minus,
    natural,
    nth_bit,
    without,
)
from paleogym.rise_of_tribes.rules import actions
from paleogym.rise_of_tribes.rules.choices import SPLITTING_SEAT
from paleogym.rise_of_tribes.rules.components import (
    FACES,
    FIRST_ITEM,
    LIKE_OFFERING,
    MAMMOTH,
    RESOURCE_PAIRS,
    RESOURCES,
    SHARED_KNOWLEDGE,
    TERRAINS,
)
from paleogym.rise_of_tribes.rules.conflict import fight, shoot
from paleogym.rise_of_tribes.rules.dice import discover, gather, grow, move, recycle, start_drawing, use_die
from paleogym.rise_of_tribes.rules.events import (
    answer_doubles,
    bid_or_drop_out,
    call_for_event,
    discard,
    draw_event,
    erupt,
    find_victim,
    next_recipient,
    place_invaders,
    place_sabertooth,
)
from paleogym.rise_of_tribes.rules.goals import complete, draw_goal
from paleogym.rise_of_tribes.rules.hexes import add_members, chart_crossings, found_village
from paleogym.rise_of_tribes.rules.layout import (
    ACTING,
    BIDDING,
    DEALING_COSTS,
    DEVELOPING,
    DISCOVERING,
    DRAWING_EVENT,
    DRAWING_GOAL,
    ERUPTING,
    GATHERING,
    GIVING,
    GROWING,
    LANDING,
    LAYING_MAP,
    MOVING,
    MOVING_SABERTOOTH,
    PLACING,
    PLACING_INVADERS,
    PLACING_MAMMOTH,
    PLACING_VOLCANO,
    PROVISIONING,
    RECYCLING,
    RESETTLING,
    RETURNING,
    ROLLING,
    SACRIFICING,
    SHOOTING,
    SPLITTING,
    Position,
    Tables,
)
from paleogym.rise_of_tribes.rules.tribe import clockwise, gain, pay, pay_one_of_each, winners
from paleogym.rise_of_tribes.rules.turns import carry_on, end_turn, pass_placement, pass_turn

FIRST_MEMBERS = (2, 3, 3, 2)  # by seat; the last seat then adds one on a neighbouring hex
FIRST_PROVISIONED_SEAT = 2
RETURNING_MEMBERS = 2


@kernel
def place_tribe(position: Position, tables: Tables, seat: int, hex: int) -> None:
    """The opening: put a tribe's first members on the map."""
    first_hex = position.phase == PLACING
    add_members(position, seat, hex, FIRST_MEMBERS[seat] if first_hex else 1)
    if first_hex and seat == SPLITTING_SEAT:
        position.phase = SPLITTING
    elif seat >= FIRST_PROVISIONED_SEAT:
        position.phase = PROVISIONING
    else:
        pass_placement(position, tables)


@kernel
def develop(position: Position, tables: Tables, seat: int, action: int) -> bool:
    """One part of step 5."""
    tribe, counters = position.tribes[seat], position.counters
    if action < actions.BUILD:
        complete(position, tables, seat, action - actions.COMPLETE)
    elif action < actions.BUY:
        pay(tribe, tribe.village_cost)
        found_village(position, tables, seat, action - actions.BUILD)
    elif action < actions.OFFER:
        item = action - actions.BUY
        tribe.goods[item] -= counters.prices[item]
        tribe.items[item], counters.prices[item] = 1, 0
        position.active_events = without(position.active_events, FIRST_ITEM + item)
    elif action < actions.LEARN:
        if action == actions.OFFER_EACH:
            pay_one_of_each(tribe)
        else:
            tribe.goods[action - actions.OFFER] -= LIKE_OFFERING
        position.turn.offered, position.phase = 1, SACRIFICING
    else:
        tribe.goods[action - actions.LEARN] -= 1
        counters.shared_knowledge -= 1
        if counters.shared_knowledge == 0:
            discard(position, SHARED_KNOWLEDGE)
        position.turn.learned, position.pending.left, position.phase = 1, 1, DRAWING_GOAL
    return position.phase == DEVELOPING


@kernel
def choose_hex(position: Position, tables: Tables, seat: int, hex: int) -> bool:
    """Do with a hex what the phase asked for it."""
    phase, pending = position.phase, position.pending
    if phase <= SPLITTING:
        place_tribe(position, tables, seat, hex)
        return False
    if phase == RETURNING:
        add_members(position, seat, hex, RETURNING_MEMBERS)
        position.phase = ROLLING
        return False
    if phase == LANDING:
        origin = lowest_bit(pending.marked)
        pending.marked, position.phase = EMPTY, MOVING
        return move(position, seat, origin, hex)
    if phase == PLACING_VOLCANO:
        if pending.marked == EMPTY:
            pending.marked = just(hex)
            return False
        position.volcano, pending.marked = pending.marked | just(hex), EMPTY
        return erupt(position, tables)
    if phase == ERUPTING:
        add_members(position, seat, hex, -1)
        pending.left -= 1
        return pending.left == 0 and find_victim(position, tables, seat, True)
    if phase == SACRIFICING:
        add_members(position, seat, hex, -1)
        position.tribes[seat].score += 1
    elif phase == PLACING_INVADERS:
        place_invaders(position, hex)
    elif phase == PLACING_MAMMOTH:
        position.active_events |= just(MAMMOTH)
        position.mammoth = just(hex)
    else:
        place_sabertooth(position, tables, hex)
    return phase != MOVING_SABERTOOTH or call_for_event(position)


@kernel
def use_bow(position: Position, tables: Tables, action: int) -> bool:
    """Shoot or hold fire. The conflict is fought after the last shot."""
    pending = position.pending
    hex = lowest_bit(pending.marked)
    if action != actions.DECLINE:
        shoot(position, tables, hex, action - actions.SHOOT_INVADER)
        if winners(position, tables):
            return True
        pending.left -= 1
        if pending.left:
            return False
    fight(position, hex, pending.contested != 0)
    return True


@kernel
def apply_rare_choice(position: Position, tables: Tables, seat: int, action: int) -> bool:
    """The opening, the Bow and events."""
    tribe, phase = position.tribes[seat], position.phase
    if phase == SHOOTING:
        return use_bow(position, tables, action)
    if phase == DISCOVERING:
        return discover(position, seat, action - actions.TAKE)
    if phase == PROVISIONING:
        for resource in RESOURCE_PAIRS[action - actions.TAKE_PAIR]:
            gain(tribe, resource, 1)
        pass_placement(position, tables)
        return False
    if phase == RESETTLING:
        if action != actions.DECLINE:
            pay_one_of_each(tribe)
            found_village(position, tables, seat, action - actions.BUILD)
        position.decider = clockwise(tables, seat, 1)
        return position.decider == position.current
    if phase == BIDDING:
        return bid_or_drop_out(position, tables, seat, action == actions.BID)
    if phase == GIVING:
        tribe.goods[action - actions.GIVE] -= 1
        gain(position.tribes[next_recipient(position, tables)], action - actions.GIVE, 1)
        position.pending.left -= 1
        return position.pending.left == 0
    return choose_hex(position, tables, seat, action - actions.CHOOSE)


@kernel
def apply(position: Position, tables: Tables, seat: int, action: int) -> None:
    """Play a legal action."""
    phase, done = position.phase, False
    if phase == ACTING:
        use, face = divmod(natural(action - actions.USE_DIE), len(FACES))
        done = use_die(position, tables, seat, use, face)
    elif phase == GROWING:
        done = action == actions.STOP_GROWING or grow(position, seat, action - actions.GROW_ON)
    elif phase == MOVING:
        if action < actions.EMBARK:
            step = action - actions.STEP
            done = move(position, seat, tables.steps[step, 0], tables.steps[step, 1])
        elif action < actions.STOP_MOVING:
            position.pending.marked, position.phase = just(action - actions.EMBARK), LANDING
        else:
            done = True
    elif phase == GATHERING:
        quarries = action >= actions.QUARRY
        terrain = action - (actions.QUARRY if quarries else actions.GATHER_FOOD)
        done = gather(position, tables, seat, terrain, quarries)
    elif phase == RECYCLING:
        if action == actions.DRAW_GOALS or recycle(position, seat, action - actions.RECYCLE):
            done = start_drawing(position, seat)
    elif action == actions.END_TURN:
        end_turn(position, tables)
    elif phase == DEVELOPING:
        done = develop(position, tables, seat, action)
    else:
        done = apply_rare_choice(position, tables, seat, action)
    if done:
        carry_on(position, tables)


@kernel(inline=True)
def unlaid_hexes(position: Position, tables: Tables) -> int:
    """The hexes that have no tile yet."""
    return minus(tables.hexes, position.terrain[0] | position.terrain[1] | position.terrain[2])


@kernel
def nth_tile(position: Position, tables: Tables, rank: int) -> int:
    """The terrain of one of the tiles that are not laid yet."""
    for terrain in range(len(TERRAINS) - 1):
        rank -= tables.players + 1 - count_bits(position.terrain[terrain])
        if rank < 0:
            return terrain
    return len(TERRAINS) - 1


@kernel(inline=True)
def undealt_costs(position: Position, tables: Tables) -> int:
    """The set of village cost cards that nobody has yet."""
    cards = first_n(tables.cost_cards)
    for seat in range(position.current):
        cards = without(cards, position.holdings[seat].cost_card - 1)
    return cards


@kernel(inline=True)
def chance_count(position: Position, tables: Tables) -> int:
    """How many equally likely outcomes come next: rolls of both dice, goals, events, tiles or cost cards."""
    phase = position.phase
    if phase < ROLLING:
        return 0
    if phase == ROLLING:
        return len(FACES) * len(FACES)
    if phase == DRAWING_GOAL:
        return count_bits(position.holdings[position.current].deck_top)
    if phase == DRAWING_EVENT:
        return count_bits(position.event_deck)
    if phase == LAYING_MAP:
        return count_bits(unlaid_hexes(position, tables))
    return tables.cost_cards - position.current if phase == DEALING_COSTS else 0


@kernel
def lay_out(position: Position, tables: Tables, outcome: int) -> None:
    """Before the placements: one tile for each hex, then one village cost for each seat."""
    if position.phase == LAYING_MAP:
        unlaid = unlaid_hexes(position, tables)
        position.terrain[nth_tile(position, tables, outcome)] |= lowest_only(unlaid)
        if count_bits(unlaid) == 1:
            chart_crossings(position, tables)
            position.phase = DEALING_COSTS
        return
    card = nth_bit(undealt_costs(position, tables), outcome)
    position.holdings[position.current].cost_card = card + 1
    for resource in range(len(RESOURCES)):
        position.tribes[position.current].village_cost[resource] = tables.village_costs[card, resource]
    pass_turn(position, tables)
    if position.current == 0:
        position.phase = PLACING


@kernel
def apply_chance(position: Position, tables: Tables, outcome: int) -> None:
    """Play one roll, card or tile."""
    seat, done = position.current, False
    if position.phase == ROLLING:
        first, second = divmod(natural(outcome), len(FACES))
        position.turn.dice[first] += 1
        position.turn.dice[second] += 1
        position.phase = ACTING
        done = first == second and tables.events != 0 and answer_doubles(position)
    elif position.phase == DRAWING_GOAL:
        draw_goal(position, seat, nth_bit(position.holdings[seat].deck_top, outcome))
        position.pending.left -= 1
        done = position.pending.left == 0 or position.holdings[seat].deck_top == EMPTY
    elif position.phase == DRAWING_EVENT:
        done = draw_event(position, tables, nth_bit(position.event_deck, outcome))
    else:
        lay_out(position, tables, outcome)
    if done:
        carry_on(position, tables)
