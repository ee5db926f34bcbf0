"""What each action and each chance outcome does."""

from paleogym.authoring import Array, clear, just, kernel, length, lowest_bit, natural, nth_bit, only_if, without
from paleogym.stone_age.rules import actions
from paleogym.stone_age.rules.choices import usable_tools
from paleogym.stone_age.rules.components import (
    AGRICULTURE_ITEM,
    FIELD,
    FIRST_BUILDING,
    FIRST_CARD,
    HUT,
    RESOURCE_PAIRS,
    RIVER,
    TOOL_ITEM,
    WOOD,
)
from paleogym.stone_age.rules.layout import (
    DEALING,
    DRAWING,
    FEEDING,
    PAYING,
    PICKING,
    REVEALING,
    ROLLING,
    ROLLING_ITEMS,
    USING_TOOLS,
    Position,
    Tables,
    Tribe,
)
from paleogym.stone_age.rules.rounds import carry_on, face_down_stacks, gaps_in_row, lay_out, pass_placement
from paleogym.stone_age.rules.tribe import (
    collect,
    gain_agriculture,
    gain_person,
    gain_tool,
    held,
    recount_trades,
    worth,
)

# The helpers that return a bool say whether the spot or feeding in progress is now done.


@kernel(inline=True)
def place(position: Position, seat: int, spot: int, people: int) -> None:
    """Send idle people to a spot."""
    tribe = position.tribes[seat]
    tribe.idle -= people
    tribe.placed[spot] = people
    position.crowd[spot] += people
    position.occupied[seat] |= just(spot)


@kernel(inline=True)
def call_home(position: Position, seat: int, spot: int) -> int:
    """Take the tribe's people off a spot, and return how many they are."""
    tribe = position.tribes[seat]
    people = tribe.placed[spot]
    tribe.idle += people
    tribe.placed[spot] = 0
    position.crowd[spot] -= people
    position.occupied[seat] = without(position.occupied[seat], spot)
    return people


@kernel(inline=True)
def start_roll(position: Position, good: int, dice: int) -> None:
    """Chance rolls so many dice for a good, one at a time."""
    position.good = good
    position.pending.dice_left = dice
    position.phase = ROLLING


@kernel(inline=True)
def gather(position: Position, tables: Tables, tribe: Tribe) -> None:
    """The tribe gets the total of dice and tools, divided by the good's divisor and rounded down."""
    good = natural(position.good)
    tribe.goods[good] += natural(position.pending.total) // natural(tables.divisors[good])


@kernel(inline=True)
def resolve(position: Position, tables: Tables, seat: int, spot: int) -> bool:
    """Call a group home. Gatherers roll, buyers are asked to pay, and the village gives its gain at once."""
    tribe, people = position.tribes[seat], call_home(position, seat, spot)
    position.spot = spot
    if spot <= RIVER:
        start_roll(position, spot, people)
    elif spot >= FIRST_BUILDING:
        position.pending.owed = tables.buildings[position.tops[spot - FIRST_BUILDING]].count
        position.phase = PAYING
    elif spot >= FIRST_CARD:
        position.pending.owed = 1 + spot - FIRST_CARD
        position.phase = PAYING
    else:
        if spot == FIELD:
            gain_agriculture(tribe)
        elif spot == HUT:
            gain_person(tribe)
        else:
            gain_tool(tribe)
        return True
    return False


@kernel
def own_card(position: Position, tables: Tables, seat: int, card: int) -> None:
    """Add a card to those that score for the seat at the end."""
    position.owned[seat] |= just(card)
    collect(position.tribes[seat], tables.cards[card].scores)


@kernel
def buy_card(position: Position, tables: Tables, seat: int) -> bool:
    """Take the card that has been paid for, and its gain."""
    tribe, card = position.tribes[seat], position.row[position.spot - FIRST_CARD]
    position.row[position.spot - FIRST_CARD] = 0
    clear(position.pending)
    own_card(position, tables, seat, card)
    tribe.cards += 1

    gain = tables.cards[card].gain
    for good in range(len(gain.goods)):
        tribe.goods[good] += gain.goods[good]
    tribe.score += gain.points
    tribe.two_resources |= gain.two_resources
    if gain.one_use_tool:
        tribe.one_use_tools[gain.one_use_tool - 2] = 1
    elif gain.tool:
        gain_tool(tribe)
    elif gain.agriculture:
        gain_agriculture(tribe)
    elif gain.item_dice:
        position.pending.dice_left = tables.players
        position.phase = ROLLING_ITEMS
    elif gain.extra_card and position.deck_size > 0:
        position.phase = DRAWING
    elif held(gain.roll_for):
        start_roll(position, WOOD + lowest_bit(held(gain.roll_for)), 2)
    return position.phase == PAYING


@kernel
def build(position: Position, tables: Tables, tribe: Tribe) -> bool:
    """Take a fixed cost, if there is one, and score the worth of all that was paid."""
    stack = position.spot - FIRST_BUILDING
    cost = tables.buildings[position.tops[stack]].cost
    for resource in range(len(cost)):
        tribe.goods[WOOD + resource] -= cost[resource]
        tribe.score += (cost[resource] + position.pending.paid[resource]) * worth(WOOD + resource)
    tribe.buildings += 1
    recount_trades(tribe)
    position.tops[stack] = 0
    position.heights[stack] -= 1
    if position.heights[stack] == 0:
        return True
    clear(position.pending)
    position.phase = REVEALING
    return False


@kernel(inline=True)
def pay(position: Position, tables: Tables, seat: int, resource: int) -> bool:
    """Pay one resource. With the last, the tribe is fed or gets its building or card."""
    tribe, pending = position.tribes[seat], position.pending
    tribe.goods[WOOD + resource] -= 1
    pending.paid[resource] += 1
    pending.owed -= 1
    if pending.owed > 0:
        return False
    if position.phase == FEEDING:
        return True
    return build(position, tables, tribe) if position.spot >= FIRST_BUILDING else buy_card(position, tables, seat)


@kernel(inline=True)
def use_tool(position: Position, tribe: Tribe, action: int) -> None:
    """Add a tool's value to the roll."""
    if action < actions.USE_ONE_USE:
        tribe.ready_tools[action - actions.USE_TOOL] -= 1
        position.pending.total += 1 + action - actions.USE_TOOL
    else:
        tribe.one_use_tools[action - actions.USE_ONE_USE] = 0
        position.pending.total += 2 + action - actions.USE_ONE_USE


@kernel(inline=True)
def pick_item(position: Position, tribe: Tribe, face: int) -> bool:
    """Take one of the item dice, and what its face shows."""
    position.pending.items[face - 1] -= 1
    if face == TOOL_ITEM:
        gain_tool(tribe)
    elif face == AGRICULTURE_ITEM:
        gain_agriculture(tribe)
    else:
        tribe.goods[face] += 1
    return held(position.pending.items) == 0


@kernel(inline=True)
def apply(position: Position, tables: Tables, seat: int, action: int) -> None:
    """Play a legal action. Ids are tested in the order of `actions.py`."""
    tribe = position.tribes[seat]
    done = False
    if action < actions.RESOLVE:
        place(position, seat, natural(tables.placements[action, 0]), tables.placements[action, 1])
        pass_placement(position, tables)
    elif action < actions.USE_TOOL:
        done = resolve(position, tables, seat, action - actions.RESOLVE)
    elif action < actions.COLLECT:
        use_tool(position, tribe, action)
    elif action == actions.COLLECT:
        gather(position, tables, tribe)
        done = True
    elif action < actions.BUILD:
        done = pay(position, tables, seat, action - actions.PAY_WOOD)
    elif action == actions.BUILD:
        done = build(position, tables, tribe)
    elif action <= actions.STARVE:  # or DECLINE; either ends the payment, and only going hungry costs points
        penalty = only_if(tables.starvation, action == actions.STARVE)
        tribe.score -= penalty
        position.starved[seat] += penalty
        done = True
    elif action < actions.PICK_ITEM:
        tribe.two_resources = 0
        for good in RESOURCE_PAIRS[action - actions.TAKE_PAIR]:
            tribe.goods[good] += 1
    else:
        done = pick_item(position, tribe, 1 + action - actions.PICK_ITEM)
    if done:
        carry_on(position, tables)


@kernel
def nth_of(counts: Array, rank: int) -> int:
    """The kind of the piece at this rank, when pieces are counted off kind by kind."""
    kind = 0
    for place in range(length(counts)):
        rank -= counts[place]
        kind += rank >= 0
    return kind


@kernel
def draw_card(position: Position, rank: int) -> int:
    """Take a card out of the deck, by its rank among those left, and return its number."""
    card = 1 + nth_bit(held(position.deck), rank)
    position.deck[card - 1] = 0
    position.deck_size -= 1
    return card


@kernel(inline=True)
def chance_count(position: Position, tables: Tables) -> int:
    """How many equally likely outcomes come next: faces of a die, cards or building tiles."""
    if position.phase < ROLLING:  # a seat decides
        return 0
    if position.phase <= ROLLING_ITEMS:  # or ROLLING
        return 6
    if position.phase <= DRAWING:  # or DEALING
        return position.deck_size
    unseen = 0
    if position.phase == REVEALING:
        for building in range(len(position.unseen_buildings)):
            unseen += position.unseen_buildings[building]
    return unseen


@kernel
def turn_up(position: Position, tables: Tables, outcome: int) -> bool:
    """A card for the row or for the buyer of the extra card, or the next building."""
    if position.phase == DEALING:
        position.row[lowest_bit(gaps_in_row(position))] = draw_card(position, outcome)
    elif position.phase == DRAWING:
        position.extra_card = draw_card(position, outcome)
        position.extra_owner = position.turn
        position.tribes[position.turn].cards += 1
    else:
        building = nth_of(position.unseen_buildings, outcome)
        position.unseen_buildings[building] -= 1
        position.tops[lowest_bit(face_down_stacks(position))] = 1 + building
    between_rounds = position.spot < 0
    if between_rounds:
        lay_out(position)
    return not between_rounds


@kernel(inline=True)
def apply_chance(position: Position, tables: Tables, outcome: int) -> None:
    """Play one die, card or building tile."""
    pending = position.pending
    done = False
    if position.phase == ROLLING:
        pending.total += 1 + outcome
        pending.dice_left -= 1
        if pending.dice_left == 0:
            position.phase = USING_TOOLS
            # Without tools, "collect" would be forced; gathering here spares the engine that move.
            tribe = position.tribes[natural(position.turn)]
            done = usable_tools(tribe) == 0
            if done:
                gather(position, tables, tribe)
    elif position.phase == ROLLING_ITEMS:
        pending.items[outcome] += 1
        pending.dice_left -= 1
        if pending.dice_left == 0:
            position.phase = PICKING
    else:
        done = turn_up(position, tables, outcome)
    if done:
        carry_on(position, tables)
