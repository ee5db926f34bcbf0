"""What holds at every node of every game, checked in kernels so that many games can be."""

import numpy as np

import paleogym
from paleogym.authoring import PLAYING, TERMINATED, below, clear, copy_into, count_bits, lowest_bit, nth_bit
from paleogym.core import contract
from paleogym.core.bits import count_legal
from paleogym.core.chance import branch
from paleogym.core.engine import advance, open_game, random_action
from paleogym.jit.structs import leaves
from paleogym.rise_of_tribes.rules import layout
from paleogym.rise_of_tribes.rules.layout import DEVELOPING, DRAWING_EVENT, ENDED, PLACING

AMID_LOSSES = (layout.MOVING, layout.LANDING, layout.DISCOVERING, layout.SHOOTING, layout.ERUPTING)
CARD_IN_HAND = np.zeros(len(layout.PHASES), np.int64)
CARD_IN_HAND[[layout.PLACING_INVADERS, layout.PLACING_MAMMOTH, layout.PLACING_SABERTOOTH, layout.BIDDING]] = (
    1 << np.array([2, 8, 9, 15])
)
HIGHEST_BYTES = np.concatenate(
    [[255, 127] if leaf.field.dtype.itemsize == 2 else [leaf.field.high] for leaf in leaves(layout.Observation)]
).astype(np.uint8)


@paleogym.kernel
def check_tribe(position, config, seat):
    tribe, holdings = position.tribes[seat], position.holdings[seat]
    total = occupied = 0
    for hex in range(15):
        assert tribe.members[hex] >= 0, "negative members"
        total += tribe.members[hex]
        occupied |= int(tribe.members[hex] > 0) << hex
    assert 0 <= tribe.supply == 20 - total, "members are not conserved"
    assert occupied == holdings.occupied, "occupied"
    assert occupied >> 3 * (config.players + 1) == 0, "members off the map"
    assert holdings.villages & ~occupied == 0 or position.phase in AMID_LOSSES, "a deserted village"
    assert min(tribe.goods[0], tribe.goods[1], tribe.goods[2]) >= 0, "a stock is negative or has wrapped"

    in_deck = top = layers = points = effects = 0
    for goal in range(15):
        in_deck |= int(tribe.deck[goal] > 0) << goal
        top |= int(tribe.deck[goal] == 1) << goal
        layers |= 1 << tribe.deck[goal]
        if holdings.completed >> goal & 1:
            points += config.printed.goals[goal].points
            effects += config.printed.goals[goal].size * (config.kinds[goal] < 6)
    assert top == holdings.deck_top, "the top of the deck"
    assert count_bits((layers | 1) + 1) == 1, "a gap between the deck's layers"
    aside = position.pending.recycled * (seat == position.current)
    assert in_deck | holdings.in_progress | holdings.completed | aside == config.deck, "a goal is lost"
    assert in_deck + holdings.in_progress + holdings.completed + aside == config.deck, "a goal is in two places"
    assert tribe.score >= points + holdings.village_points, "points are lost"
    assert config.events or tribe.score == points + holdings.village_points, "points from nowhere"
    for effect in range(6):
        effects -= tribe.effects[effect]
    assert effects == 0, "effects"


@paleogym.kernel
def check_map(position, config):
    villages = built = 0
    for seat in range(4):
        villages |= position.holdings[seat].villages
        built += count_bits(position.holdings[seat].villages)
    assert count_bits(villages) == built <= 12, "villages"
    for hex in range(15):
        crowd = position.counters.invaders * (position.invaded >> hex & 1)
        for seat in range(4):
            crowd += position.tribes[seat].members[hex]
        assert crowd == position.crowd[hex], "crowd"
        assert position.phase != DEVELOPING or crowd <= 5 - position.counters.drought, "an overfull hex in step 5"
    if position.phase == PLACING:
        for terrain in range(3):
            assert count_bits(position.terrain[terrain]) == config.players + 1, "terrain"


@paleogym.kernel
def check_events(position, config):
    counters = position.counters
    active = int(counters.discovery[0] + counters.discovery[1] + counters.discovery[2] > 0) | counters.drought << 1
    active |= (counters.invaders > 0) << 2 | (counters.mild_winter > 0) << 3 | (counters.shared_knowledge > 0) << 7
    active |= (position.mammoth != 0) << 8 | (position.sabertooth != 0) << 9
    bought = 0
    for index in range(3):
        active |= (counters.plentiful[index] > 0) << 4 + index | (counters.prices[index] > 0) << 11 + index
        for seat in range(4):
            bought += position.tribes[seat].items[index] << 11 + index
    assert active == position.active_events, "an event's counters"
    assert count_bits(active) <= 2, "more than two events"
    assert count_bits(position.invaded) == (counters.invaders > 0), "the invaders' hex"
    assert position.mammoth & ~position.terrain[0] == 0 == position.sabertooth & ~position.terrain[2], "an animal"
    cards = config.events * (0xFFFF if position.settled else 0x3FFF)
    deck, discards, in_hand = position.event_deck, position.event_discards, CARD_IN_HAND[position.phase]
    assert deck | discards | active | bought | in_hand == cards, "an event is lost"
    assert deck + discards + active + bought + in_hand == cards, "an event is in two places"


@paleogym.kernel
def check(slot, config):
    position, winners = slot.position, 0
    for seat in range(config.players):
        check_tribe(position, config, seat)
        winners += position.tribes[seat].score >= 15
    check_map(position, config)
    check_events(position, config)
    assert winners == (position.phase == ENDED) == (slot.status == TERMINATED), "15 points must end the game"
    assert 1 <= position.round <= config.max_rounds, "round"
    if slot.player >= 0:
        assert slot.player < config.players, "player"
        assert count_legal(slot.legal) > 0, "an empty mask"
    elif slot.status == PLAYING:
        assert contract.chance_count(position, config) > 0, "neither a player nor chance is next"


@paleogym.kernel
def check_step(before, after, players):
    assert 0 <= after.round - before.round <= 1, "the round jumped"
    assert (after.current - before.current) % players <= 1, "a turn was skipped"
    for seat in range(players):
        assert before.tribes[seat].score <= after.tribes[seat].score, "a score fell"
        assert before.holdings[seat].completed & ~after.holdings[seat].completed == 0, "a goal was undone"
        assert before.tribes[seat].supply - after.tribes[seat].supply <= 3, "members from nowhere"


@paleogym.kernel
def finish_game(slot, spare, config, observation, fired):
    """Play at random to the end, one decision, forced move or chance outcome at a time; return how many."""
    nodes = 0
    while slot.status == PLAYING:
        copy_into(spare, slot)
        action = -1
        if slot.player >= 0:
            action = random_action(slot, slot.dice)
        else:
            outcome = below(slot.dice, contract.chance_count(slot.position, config))
            if slot.position.phase == DRAWING_EVENT:
                fired[nth_bit(slot.position.event_deck, outcome)] += 1
            contract.apply_chance(slot.position, config, outcome)
        advance(slot, config, action, False, False)
        check(slot, config)
        check_step(spare.position, slot.position, config.players)
        nodes += 1
        assert nodes < 500_000, "the game does not end"
        clear(observation)
        contract.observe(slot.position, config, nodes % config.players, observation)
        too_high = False
        for index in range(len(observation)):
            too_high |= observation[index] > HIGHEST_BYTES[index]
        assert not too_high, "an observation is out of its range"
    return nodes


@paleogym.kernel
def _play_games(slots, configs, observation, seed, games, fired, completed):
    nodes = 0
    for number in range(games):
        open_game(slots[0], configs[0], branch(seed, number))
        advance(slots[0], configs[0], -1, False, False)
        nodes += finish_game(slots[0], slots[1], configs[0], observation, fired)
        for seat in range(4):
            goals = slots[0].position.holdings[seat].completed
            while goals:
                completed[lowest_bit(goals)] += 1
                goals &= goals - 1
    return nodes


@paleogym.kernel
def _check_one(slots, configs):
    check(slots[0], configs[0])


def play_games(game, games, seed):
    """Check every node of so many random games; count the nodes, each event and each completed goal."""
    observation = np.zeros(len(game.observation_names), np.uint8)
    fired, completed = np.zeros(16, np.int64), np.zeros(15, np.int64)
    slots = np.zeros(2, game.internal.slot_dtype)
    nodes = _play_games(slots, game.internal.configs, observation, np.uint64(seed), games, fired, completed)
    events, deck = game.components["events"], game.components["deck"]
    return nodes, dict(zip(events, fired.tolist(), strict=True)), dict(zip(deck, completed.tolist(), strict=False))


def check_state(state):
    _check_one(state.internal.slots, state.game.internal.configs)
