"""What holds at every node of every game, checked in kernels so that many games can be."""

import numpy as np

import paleogym
from paleogym.authoring import PLAYING, below, clear, copy_into, count_bits, lowest_bit
from paleogym.core import contract
from paleogym.core.bits import count_legal
from paleogym.core.chance import branch
from paleogym.core.engine import advance, open_game, random_action
from paleogym.stone_age.rules.components import FIELD, FOREST, HUT, RIVER, TOOLMAKER
from paleogym.stone_age.rules.layout import DEALING, PLACING, REVEALING

from .printed import CARDS, SYMBOLS, TOOL_LADDER, TRADES

# For each symbol and trade: the cards with at least 1, 2 and 3 of it, as bits by card number.
CARDS_WITH = np.array(
    [
        [sum(1 << card for card, face in CARDS.items() if face[2] == name and face[3] >= least) for least in (1, 2, 3)]
        for name in SYMBOLS + TRADES
    ]
)
TILES = np.array([[tiles.count(value) for value in (1, 2, 3, 4)] for tiles in TOOL_LADDER])
ALL_CARDS = (1 << 37) - 2


@paleogym.kernel
def figures(owned, kind):
    return (
        count_bits(owned & CARDS_WITH[kind, 0])
        + count_bits(owned & CARDS_WITH[kind, 1])
        + count_bits(owned & CARDS_WITH[kind, 2])
    )


@paleogym.kernel
def check_tribe(position, seat):
    tribe, owned = position.tribes[seat], position.owned[seat]
    assert 5 <= tribe.people <= 10, "people"
    assert 0 <= tribe.agriculture <= 10, "agriculture"
    assert 0 <= tribe.tools <= 12, "tools"
    assert -5000 <= tribe.score <= 2000, "score"
    for good in range(5):
        assert tribe.goods[good] >= 0, "a stock is negative or has wrapped"
    for value in range(4):
        assert 0 <= tribe.ready_tools[value] <= TILES[tribe.tools, value], "ready tools"
    for value in range(3):
        assert 0 <= tribe.one_use_tools[value] <= owned >> 35 - value & 1, "a one-use tool without its card"
    assert 0 <= tribe.two_resources <= owned >> 36 & 1, "two resources without the card"

    out = spots = 0
    for spot in range(16):
        assert tribe.placed[spot] >= 0, "placed"
        out += tribe.placed[spot]
        spots |= int(tribe.placed[spot] > 0) << spot
    assert 0 <= tribe.idle == tribe.people - out, "people are not conserved"
    assert spots == position.occupied[seat], "occupied"

    assert tribe.cards == count_bits(owned) + (position.extra_owner == seat), "the count of cards"
    singles = doubles = points = 0
    for symbol in range(8):
        count = count_bits(owned & CARDS_WITH[symbol, 0])
        assert tribe.collection.symbols[symbol] == count, "symbols"
        singles += count > 0
        doubles += count > 1
    assert tribe.culture_points == singles**2 + doubles**2, "culture points"
    for trade, factor in enumerate((tribe.agriculture, tribe.tools, tribe.buildings, tribe.people)):
        assert tribe.collection.trades[trade] == figures(owned, 8 + trade), "trades"
        points += tribe.collection.trades[trade] * factor
    assert tribe.trade_points == points, "trade points"


@paleogym.kernel
def check_cards(position, players):
    seen = 0
    for card in range(36):
        seen |= int(position.deck[card] == 1) << card + 1
    count = count_bits(seen)
    assert count == position.deck_size, "deck size"
    for card in (position.row[0], position.row[1], position.row[2], position.row[3], position.extra_card):
        seen |= int(card > 0) << card
        count += card > 0
    for seat in range(players):
        seen |= position.owned[seat]
        count += count_bits(position.owned[seat])
    assert seen == ALL_CARDS, "a card is lost"
    assert count == 36, "a card is in two places"
    assert (position.extra_card > 0) == (position.extra_owner >= 0), "the extra card's owner"
    assert position.extra_owner < 0 or position.owned[position.extra_owner] >> 32 & 1, "an unearned extra card"


@paleogym.kernel
def check_buildings(position, players):
    built = stacked = others = 0
    for kind in range(len(position.unseen_buildings)):
        assert position.unseen_buildings[kind] >= 0, "unseen buildings"
        others += position.unseen_buildings[kind]
    for stack in range(4):
        height, shows = position.heights[stack], position.tops[stack] > 0
        assert 0 <= height <= 7 * (stack < players), "a stack's height"
        assert shows == (height > 0) or (not shows and DEALING <= position.phase <= REVEALING), "a stack's top"
        built += position.tribes[stack].buildings
        stacked += height
        others += shows
    assert built + stacked == 7 * players, "the stacks are not conserved"
    assert built + others == 28, "buildings are not conserved"


@paleogym.kernel
def check_spots(position, players):
    for spot in range(16):
        crowd = colours = 0
        for seat in range(4):
            crowd += position.tribes[seat].placed[spot]
            colours += position.tribes[seat].placed[spot] > 0
        assert crowd == position.crowd[spot], "crowd"
        if FOREST <= spot <= RIVER:
            assert crowd <= 7, "a resource spot is too full"
            assert players == 4 or colours < players, "too many colours"
        elif spot >= FIELD and crowd:
            assert colours == 1, "a single spot is shared"
            assert crowd == 1 + (spot == HUT), "the wrong number on a single spot"
    assert players == 4 or position.crowd[FIELD] * position.crowd[HUT] * position.crowd[TOOLMAKER] == 0, "village"
    for price in range(4):
        assert position.phase != PLACING or position.row[price] > 0, "a gap in the row while placing"


@paleogym.kernel
def check(slot, config):
    position = slot.position
    for seat in range(config.players):
        check_tribe(position, seat)
    check_cards(position, config.players)
    check_buildings(position, config.players)
    check_spots(position, config.players)
    assert 1 <= position.round <= config.max_rounds, "round"
    assert 0 <= position.turn < config.players, "turn"
    if slot.player >= 0:
        assert slot.player < config.players, "player"
        assert count_legal(slot.legal) > 0, "an empty mask"
    elif slot.status == PLAYING:
        assert contract.chance_count(position, config) > 0, "neither a player nor chance is next"


@paleogym.kernel
def check_step(before, after, players):
    """No move undoes progress, and none gives more than the best roll or building."""
    assert 0 <= after.round - before.round <= 1, "the round jumped"
    assert after.first == (before.first + after.round - before.round) % players, "the starting player"
    for seat in range(players):
        old, new = before.tribes[seat], after.tribes[seat]
        assert -10 <= new.score - old.score <= 42, "a score jumped"
        assert 0 <= new.people - old.people <= 1, "people jumped"
        assert 0 <= new.tools - old.tools <= 1, "tools jumped"
        assert 0 <= new.agriculture - old.agriculture <= 1, "agriculture jumped"
        assert before.owned[seat] & ~after.owned[seat] == 0, "a card was taken away"
        for good in range(5):
            assert -10 <= new.goods[good] - old.goods[good] <= 45, "a stock jumped"


@paleogym.kernel
def finish_game(slot, spare, config, observation):
    """Play at random to the end, one decision, forced move or chance outcome at a time; return how many."""
    nodes = 0
    check(slot, config)
    while slot.status == PLAYING:
        copy_into(spare, slot)
        action = -1
        if slot.player >= 0:
            action = random_action(slot, slot.dice)
        else:
            outcome = below(slot.dice, contract.chance_count(slot.position, config))
            contract.apply_chance(slot.position, config, outcome)
        advance(slot, config, action, False, False)
        check(slot, config)
        check_step(spare.position, slot.position, config.players)
        nodes += 1
        assert nodes < 500_000, "the game does not end"

        # The kernels that play does not reach, for the sake of the run with bounds checks.
        seat = nodes % config.players
        clear(observation)
        contract.observe(slot.position, config, seat, observation)
        if nodes % 61 == 0:
            copy_into(spare, slot)
            contract.resample(spare.position, config, seat, spare.dice)
            check(spare, config)
    assert lowest_bit(contract.winners(slot.position, config)) < config.players, "nobody leads"
    return nodes


@paleogym.kernel
def _play_games(slots, configs, observation, seed, games):
    nodes = 0
    for number in range(games):
        open_game(slots[0], configs[0], branch(seed, number))
        advance(slots[0], configs[0], -1, False, False)
        nodes += finish_game(slots[0], slots[1], configs[0], observation)
    return nodes


@paleogym.kernel
def _check_one(slots, configs):
    check(slots[0], configs[0])


def play_games(game, games, seed):
    """Check every node of so many random games; return the number of nodes."""
    observation = np.zeros(len(game.observation_names), np.uint8)
    return _play_games(
        np.zeros(2, game.internal.slot_dtype), game.internal.configs, observation, np.uint64(seed), games
    )


def check_state(state):
    _check_one(state.internal.slots, state.game.internal.configs)
