"""The map, the opening, the course of a turn, villages and the end."""

from collections import Counter

import pytest

import paleogym

from .crafting import craft, goods, hexes, legal, load, members, outcomes, phase, play, player


@pytest.mark.parametrize(("players", "shared_edges"), [(2, 16), (3, 24), (4, 31)])
def test_the_map(players, shared_edges):
    game = load("rise_of_tribes", players)
    places, edges = game.components["hexes"], game.components["edges"]
    assert len(edges) == 2 * shared_edges
    for one, a in enumerate(places):
        steps = [(b["q"] - a["q"], b["r"] - a["r"]) for b in places]
        touching = [other for other, (q, r) in enumerate(steps) if abs(q) + abs(r) + abs(q + r) == 2]
        assert a["neighbours"] == touching == [end for start, end in edges if start == one]
    maps = {tuple(game.new(seed).view(0)["terrain"]) for seed in range(5)}
    assert len(maps) == 5
    assert all(Counter(tiles) == dict.fromkeys(("lake", "forest", "mountain"), players + 1) for tiles in maps)


def test_tiles_and_village_costs_are_dealt_without_replacement():
    state = play(load("rise_of_tribes", 2).new(manual_chance=True), "tile lake", "tile lake", "tile forest")
    assert dict(state.chance_outcomes()) == {"tile lake": 1 / 6, "tile forest": 2 / 6, "tile mountain": 3 / 6}
    play(state, "tile lake", *["tile forest"] * 2, *["tile mountain"] * 3)
    assert len(outcomes(state)) == 8
    play(state, "cost card 1: 4 food, 1 wood, 1 stone")
    assert player(state)["village_cost"] == {"food": 4, "wood": 1, "stone": 1}
    assert {name[5] for name in outcomes(state)} == set("0234567")


def test_the_starting_placements():
    state = load("rise_of_tribes").new(0).copy(manual_chance=True)
    assert (state.player, hexes(state)) == (0, set(range(15)))
    play(state, "choose hex 1", "choose hex 2", "choose hex 3")
    assert (state.player, len(legal(state, "take"))) == (2, 6)
    play(state, "take food and stone")
    assert hexes(state) == set(range(4, 15))  # hex 0 has no free neighbour
    play(state, "choose hex 6")
    assert hexes(state) == {7, 10}
    play(state, "choose hex 10", "take wood and wood")
    assert [members(state, seat) for seat in range(4)] == [{1: 2}, {2: 3}, {3: 3}, {6: 2, 10: 1}]
    assert [goods(state, seat) for seat in range(4)] == [(0, 0, 0), (0, 0, 0), (1, 0, 1), (0, 2, 0)]
    assert (phase(state), state.view(0)["current"], state.view(0)["round"]) == ("roll", 0, 1)


def test_a_die_has_two_of_each_face():
    chances = dict(craft(phase="roll").chance_outcomes())
    assert chances == {
        **{f"roll {face} and {face}": 1 / 9 for face in ("sun", "moon", "blank")},
        **{f"roll {faces}": 2 / 9 for faces in ("sun and moon", "sun and blank", "moon and blank")},
    }


def test_each_village_scores_as_its_owners_turn_starts():
    state = craft({7: 1, "villages": [7]}, {1: 1, 2: 1, "villages": [1, 2]}, phase="develop")
    assert play(state, "end turn").scores() == [0, 2, 0, 0]
    assert player(state, 1)["village_points"] == 2


def test_14_points_and_a_village_win_before_rolling():
    state = play(craft({}, {1: 1, "villages": [1], "score": 14}, phase="develop"), "end turn")
    assert (state.terminated, state.winners(), state.view(0)["turn"]["dice"]) == (True, [1], [])
    assert state.returns() == pytest.approx([-1 / 3, 1, -1 / 3, -1 / 3])


def test_villages_need_an_occupied_hex_without_one_and_the_price():
    rich = {7: 1, 8: 1, 9: 1, "food": 5, "wood": 2, "stone": 6}
    state = craft(rich, {}, {8: 1}, {9: 1, "villages": [9]}, phase="develop")
    assert hexes(state, "build") == {7, 8}
    assert hexes(play(state, "build on 8"), "build") == {7}
    assert (goods(play(state, "build on 7")), player(state)["villages"]) == ((1, 0, 0), [7, 8])
    assert legal(craft(rich | {"stone": 2}, phase="develop")) == {"end turn"}


def test_there_are_twelve_villages():
    tribe = dict.fromkeys(range(13), 1) | {"villages": list(range(11)), "food": 9, "wood": 9, "stone": 9}
    assert legal(play(craft(tribe, phase="develop"), "build on 11")) == {"end turn"}


def test_a_wiped_out_tribe_returns_to_an_empty_hex_and_plays_a_full_turn():
    state = play(craft({}, {0: 0}, phase="develop"), "end turn")
    assert (state.player, hexes(state)) == (1, set(range(15)) - {7, 9, 14})
    play(state, "choose hex 4", "roll sun and moon")
    assert (members(state, 1), len(legal(state))) == ({4: 2}, 8)


def test_on_a_full_map_it_returns_to_a_least_populated_hex():
    state = play(craft(dict.fromkeys(range(15), 1), {0: 0}, phase="develop"), "end turn")
    assert hexes(state) == set(range(15)) - {9, 14}


def test_max_rounds_truncates_after_the_last_seats_turn():
    game = load("rise_of_tribes", max_rounds=3)
    assert play(craft(game=game, phase="develop", round=2, current=3), "end turn").view(0)["round"] == 3
    assert not play(craft(game=game, phase="develop", round=3, current=2), "end turn").truncated
    leader = {7: 1, "villages": [7], "score": 14}
    state = play(craft(leader, game=game, phase="develop", round=3, current=3), "end turn")
    assert (state.truncated, state.terminated, state.winners()) == (True, False, [])


def test_hoarding_for_the_longest_game_wraps_nothing():
    state = paleogym.load("rise_of_tribes", 2, max_rounds=500).new(0)
    liked = ("gather", "stop", "end", "drop", "decline", "move with")
    while not state.truncated:
        names = sorted(legal(state))
        state.step(next((name for start in liked for name in names if name.startswith(start)), names[0]))
    seen = dict(zip(state.game.observation_names, state.observation(0).tolist(), strict=True))
    shown = [
        seen[f"players.0.tribe.goods.{name}.low_byte"] + 256 * seen[f"players.0.tribe.goods.{name}.high_byte"]
        for name in ("food", "wood", "stone")
    ]
    assert tuple(shown) == goods(state)
    assert min(shown) >= 0
    assert max(shown) > 256
    assert goods(play(craft({7: 1, "wood": 32766}), "gather with sun", "gather wood")) == (0, 32767, 0)


@pytest.mark.parametrize("option", [{"max_rounds": 0}, {"max_rounds": 501}, {"events": "no"}, {"components": 3}])
def test_bad_options_are_refused_by_name(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        paleogym.load("rise_of_tribes", **option)
