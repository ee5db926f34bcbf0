import numpy as np
import pytest

import paleogym

from .crafting import LARGEST, craft, drawn, load, play


def seen(state, seat, prefix):
    """The entries under a prefix that are not 0."""
    entries = zip(state.game.observation_names, state.observation(seat).tolist(), strict=True)
    return {name.removeprefix(prefix): value for name, value in entries if value and name.startswith(prefix)}


def test_one_shape_serves_every_player_count_and_component_file():
    games = [load("rise_of_tribes", players) for players in (2, 3, 4)]
    games.append(paleogym.load("rise_of_tribes", components=LARGEST))
    assert {(game.num_actions, game.observation_names) for game in games} == {(240, games[0].observation_names)}


def test_a_game_takes_under_3_kb_in_a_batch():
    batch = load("rise_of_tribes").batch(10)
    arrays = [value for value in (*vars(batch).values(), *batch.latest) if isinstance(value, np.ndarray)]
    assert 1000 < sum(array.nbytes for array in arrays) / 10 < 3000


def test_players_are_listed_from_the_observer():
    tribe = {0: 2, 14: 1, "villages": [14], "wood": 300, "score": 4, "items": ["walls"]}
    tribe |= {"in_progress": ["raiders"], "completed": ["oxen"], "under_deck": [["bow"]]}
    state = craft({}, tribe, current=1)
    assert seen(state, 1, "players.0.") == seen(state, 0, "players.1.") == seen(state, 2, "players.3.")
    assert seen(state, 1, "players.0.") == {
        **{"tribe.goods.wood.low_byte": 44, "tribe.goods.wood.high_byte": 1, "tribe.score": 4, "tribe.supply": 17},
        **{"tribe.village_cost.food": 4, "tribe.village_cost.wood": 1, "tribe.village_cost.stone": 1},
        **{"tribe.members.0": 2, "tribe.members.14": 1, "tribe.effects.move_more": 2, "tribe.items.walls": 1},
        **{f"tribe.deck.{goal}": 1 + (goal == 0) for goal in range(14) if goal != 3},
        **{"villages.14": 1, "in_progress.14": 1, "completed.3": 1, "present": 1, "has_turn": 1, "decides": 1},
    }
    assert seen(craft(game=load("rise_of_tribes", 3)), 1, "players.3.") == {}


def test_the_map_queues_and_events():
    active = {"invaders": {"hex": 14, "count": 4}, "mammoth": {"hex": 0}}
    state = craft(
        active=active, volcano=[13, 14], queues={"lead": ["moon", "moon", "sun"]}, events={"discards": ["walls"]}
    )
    terrain = state.view(0)["terrain"]
    assert seen(state, 0, "terrain.") == {f"{name}.{hex}": 1 for hex, name in enumerate(terrain)}
    assert [seen(state, 0, f"{key}.") for key in ("invaders", "mammoth", "sabertooth", "volcano", "counters")] == [
        *({"14": 1}, {"0": 1}, {}, {"13": 1, "14": 1}, {"invaders": 4})
    ]
    assert seen(state, 0, "queues.lead.") == {"0.moon": 1, "1.moon": 1, "2.sun": 1}
    assert set(seen(state, 0, "event_deck.")) == set(state.view(0)["events"]["deck"])
    assert seen(state, 0, "event_discards.") == {"walls": 1}


def test_goals_are_shown_by_what_they_do():
    game = paleogym.load("rise_of_tribes", 2, components={"goals": {"bow": {"points": 3}}})
    face = {"kind.shoot_first": 1, "size": 1, "cost.wood": 2, "cost.stone": 1, "points": 3}
    assert (seen(game.new(0), 0, "printed.goals.0."), seen(game.new(0), 0, "printed.goals.1.")) == (face, {})


def test_the_pending_choice_is_shown():
    state = play(craft({6: 5, "items": ["canoe"]}), "move with blank", "move 6 east", "canoe from 6")
    assert [seen(state, 0, key) for key in ("phase.", "moved.", "marked.", "left", "turn.")] == [
        *({"land canoe": 1}, {"7": 1}, {"6": 1}, {"": 3}, {"dice.sun": 1, "taken.move": 1})
    ]


def test_the_auction_is_shown():
    state = play(drawn("chieftain", {"food": 1}, {}, {"wood": 2}, events={"settled": True}), "bid", "drop out")

    def seats_with(key):
        return [seat for seat in range(4) if seen(state, 0, f"players.{seat}.{key}")]

    assert [seats_with(key) for key in ("may_bid", "leads_bidding", "decides", "has_turn")] == [
        [0, 2, 3],
        [0],
        [2],
        [0],
    ]
    play(state, "bid", "drop out", "drop out")
    assert (seats_with("gets_next_gift"), seen(state, 0, "bid")) == ([3], {"": 2})


@pytest.mark.parametrize(
    "line",
    [
        "      6F    7F    8F    9F",
        "- Hex 7: forest, your village; You: 1 member, 3 invaders",
        "- Hex 8: forest; You: 1 member (1 moved)",
        "- MOVE (taken): Move members; sun, sun, moon (next to drop out); "
        "2 with two moons, 6 with two suns, otherwise 4",
        "- Invaders: 3 on hex 7 block gathering and building; 2 points for seeing the last fall on your turn",
        "Rise of Tribes, as seat 0 sees it. Round 1, 1 point, 2 food, 0 wood, 0 stone, a blank to spend.",
        "- Oxen (1 point): Gain: MOVE 2 more; costs 3 food",
        "Your turn: Step: move (1 left).",
    ],
)
def test_describe(line):
    tribe = {7: 2, "villages": [7], "score": 1, "food": 2, "in_progress": ["oxen"]}
    state = play(craft(tribe, active={"invaders": {"hex": 7, "count": 3}}), "move with sun", "move 7 east")
    assert line in state.describe(0).splitlines()
