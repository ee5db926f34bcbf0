"""Step 3: spending a die on GROW, MOVE, GATHER, LEAD or an animal.

The kernels that return a bool say whether the action is now done.
"""

from paleogym.authoring import (
    EMPTY,
    contains,
    count_bits,
    just,
    just_if,
    kernel,
    lowest_bit,
    lowest_only,
    minus,
    only_if,
    without,
)
from paleogym.rise_of_tribes.rules import actions
from paleogym.rise_of_tribes.rules.choices import gatherable
from paleogym.rise_of_tribes.rules.components import (
    DISCOVERY,
    FIRST_PLENTIFUL,
    FOOD,
    FOOD_FROM_SUNS,
    GATHER,
    GATHER_MORE,
    GROW,
    LEAD,
    MAMMOTH,
    MAMMOTH_FOOD,
    MEMBERS,
    MILD_WINTER,
    MOVE,
    PLENTIFUL_BONUS,
    SABERTOOTH,
    STONE,
    SUNS,
    TAMING_POINTS,
    WINTER_GROWTH,
)
from paleogym.rise_of_tribes.rules.events import discard
from paleogym.rise_of_tribes.rules.goals import put_under_deck
from paleogym.rise_of_tribes.rules.hexes import add_members
from paleogym.rise_of_tribes.rules.layout import (
    DISCOVERING,
    DRAWING_GOAL,
    GATHERING,
    GROWING,
    MOVING,
    RECYCLING,
    Position,
    Tables,
)
from paleogym.rise_of_tribes.rules.tribe import gain, stock, strength_with


@kernel(inline=True)
def power(position: Position, tables: Tables, seat: int, action: int, strength: int) -> int:
    """The members, hexes or cards that an action would be good for."""
    tribe, occupied = position.tribes[seat], position.holdings[seat].occupied
    printed = tables.printed.power[action, strength]
    if action == GATHER:
        return min(printed, count_bits(minus(occupied, position.invaded)))
    printed += tribe.effects[action]
    if action == GROW:
        winter = only_if(WINTER_GROWTH, position.counters.mild_winter > 0)
        return only_if(min(printed + winter, tribe.supply), occupied != EMPTY)
    return min(printed, MEMBERS - tribe.supply) if action == MOVE else printed


@kernel(inline=True)
def take_action(position: Position, tables: Tables, seat: int, action: int, face: int) -> bool:
    """Push the die into the action's queue from the left, and begin the action at the power that the queue shows."""
    pending, holdings, queues = position.pending, position.holdings[seat], position.queues
    strength = strength_with(position, action, face)
    queues[action, 0], queues[action, 1], queues[action, 2] = face, queues[action, 0], queues[action, 1]
    position.turn.taken[action] = 1
    pending.left = power(position, tables, seat, action, strength)
    if action == GROW:
        position.phase = GROWING
        if position.counters.mild_winter:
            position.counters.mild_winter -= 1
            if position.counters.mild_winter == 0:
                discard(position, MILD_WINTER)
    elif action == MOVE:
        position.phase = MOVING
        pending.movable = holdings.occupied
    elif action == GATHER:
        position.phase = GATHERING
        if strength == SUNS and pending.left:
            for rival in range(tables.players):
                tribe = position.tribes[rival]
                gain(tribe, FOOD, only_if(tribe.effects[FOOD_FROM_SUNS], rival != seat))  # Pottery
    elif (holdings.villages != EMPTY) & (holdings.in_progress != EMPTY):  # LEAD, with goals that may be recycled
        position.phase = RECYCLING
        return False
    else:
        return start_drawing(position, seat)
    return pending.left == 0


@kernel
def face_animal(position: Position, seat: int, use: int) -> None:
    """Hunt the Sabertooth, or hunt or tame the Mammoth."""
    tribe = position.tribes[seat]
    if use == actions.HUNT_SABERTOOTH:
        add_members(position, seat, lowest_bit(position.sabertooth), -1)
        tribe.score += 1
        position.sabertooth = EMPTY
        discard(position, SABERTOOTH)
        return
    if use == actions.HUNT_MAMMOTH:
        gain(tribe, FOOD, MAMMOTH_FOOD)
        tribe.score += 1
    else:
        tribe.goods[FOOD] -= MAMMOTH_FOOD
        tribe.score += TAMING_POINTS
    position.mammoth = EMPTY
    discard(position, MAMMOTH)


@kernel(inline=True)
def use_die(position: Position, tables: Tables, seat: int, use: int, face: int) -> bool:
    """Spend a die on an action or an animal."""
    position.turn.dice[face] -= 1
    if use <= LEAD:
        return take_action(position, tables, seat, use, face)
    face_animal(position, seat, use)
    return True


@kernel(inline=True)
def grow(position: Position, seat: int, hex: int) -> bool:
    """Add one member."""
    add_members(position, seat, hex, 1)
    position.pending.left -= 1
    return position.pending.left == 0


@kernel(inline=True)
def move(position: Position, seat: int, origin: int, target: int) -> bool:
    """Move one member, who may not move again. Entering a hex that holds only rivals earns from Discovery."""
    pending, members = position.pending, position.tribes[seat].members
    only_rivals = (members[target] == 0) & (position.crowd[target] > 0) & (position.invaded != just(target))
    add_members(position, seat, origin, -1)
    add_members(position, seat, target, 1)
    pending.moved[target] += 1
    pending.movable = minus(pending.movable, just_if(origin, members[origin] == pending.moved[origin]))
    pending.left -= 1
    if only_rivals & contains(position.active_events, DISCOVERY):
        position.phase = DISCOVERING
        return False
    return pending.left == 0


@kernel(inline=True)
def discover(position: Position, seat: int, resource: int) -> bool:
    """Take a resource from Discovery, and go on with the MOVE."""
    gain(position.tribes[seat], resource, 1)
    position.counters.discovery[resource] -= 1
    if stock(position.counters.discovery) == 0:
        discard(position, DISCOVERY)
    position.phase = MOVING
    return position.pending.left == 0


@kernel(inline=True)
def gather(position: Position, tables: Tables, seat: int, terrain: int, quarries: bool) -> bool:
    """Gather one hex of a terrain: its own resource or, if it `quarries`, stone."""
    tribe, pending, plentiful = position.tribes[seat], position.pending, position.counters.plentiful
    hexes = gatherable(position, seat) & position.terrain[terrain]
    # Hexes beside the Volcano are used last, since they could still give stone.
    preferred = hexes & position.volcano if quarries else minus(hexes, position.volcano)
    hexes = preferred if preferred else hexes
    resource = STONE if quarries else terrain
    amount = tables.printed.resources_per_hex + only_if(tribe.effects[GATHER_MORE], pending.gathered == EMPTY)
    position.turn.gathered += amount
    if plentiful[resource]:
        amount += PLENTIFUL_BONUS
        plentiful[resource] -= PLENTIFUL_BONUS
        if plentiful[resource] == 0:
            discard(position, FIRST_PLENTIFUL + resource)
    gain(tribe, resource, amount)
    pending.gathered |= lowest_only(hexes)
    pending.left -= 1
    return pending.left == 0


@kernel(inline=True)
def recycle(position: Position, seat: int, goal: int) -> bool:
    """Set a goal aside; True if no more may follow."""
    holdings, pending = position.holdings[seat], position.pending
    holdings.in_progress = without(holdings.in_progress, goal)
    pending.recycled |= just(goal)
    return holdings.in_progress == EMPTY or count_bits(pending.recycled) == count_bits(holdings.villages)


@kernel(inline=True)
def start_drawing(position: Position, seat: int) -> bool:
    """Put the recycled goals under the deck, and draw one more for each."""
    pending = position.pending
    if pending.recycled:
        put_under_deck(position, seat, pending.recycled)
        pending.left += count_bits(pending.recycled)
        pending.recycled = EMPTY
    position.phase = DRAWING_GOAL
    return pending.left == 0 or position.holdings[seat].deck_top == EMPTY
