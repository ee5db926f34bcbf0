import numpy as np
import pytest

import paleogym
from paleogym.agents.heuristics import HeuristicAgent
from paleogym.agents.registry import heuristic_of

from ..envs.rise_of_tribes.crafting import LARGEST, SMALLEST, craft, drawn, load, members, on_hex, player

EVERY_SEAT = 0b1111


def self_play(game, games):
    batch = game.batch(games, seed=0, autoreset=False)
    HeuristicAgent(game, 0).take_turns(batch, np.full(games, EVERY_SEAT))
    return batch


def rest_of_turn(state):
    """Seat 0 plays until chance is next."""
    agent = HeuristicAgent(state.game, 0)
    while state.player == 0:
        state.step(agent.act(state))
    return state


def choice(state):
    return state.game.action_name(HeuristicAgent(state.game, 0).act(state))


def last_die(*tribes, **keys):
    return craft(*tribes, dice=["blank"], turn={"taken": ["lead"]}, **keys)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_it_beats_random_players(players):
    game, games = load("rise_of_tribes", players), 600
    batch, seats = game.batch(games, seed=0, autoreset=False), np.arange(games) % players
    heuristic, random = HeuristicAgent(game, 0), paleogym.agents.load("random", game, 0)
    while heuristic.take_turns(batch, 1 << seats) + random.take_turns(batch, EVERY_SEAT ^ 1 << seats):
        pass
    assert batch.internal.results()[1][np.arange(games), seats].mean() >= 0.98


def test_games_among_four_end_in_good_time_and_are_won_by_both_villages_and_goals():
    game = load("rise_of_tribes")
    batch = self_play(game, 2000)
    scores, won = batch.internal.results()
    positions = batch.internal.slots["position"]
    winners = positions["holdings"][won]
    completed = winners["completed"][:, None] >> np.arange(15) & 1
    goal_points = completed @ [goal["points"] for goal in game.components["goals"].values()]
    assert won.any(axis=1).mean() >= 0.99
    assert np.isin(positions["round"], range(6, 15)).mean() >= 0.95
    assert min(winners["village_points"].sum(), goal_points.sum()) / scores[won].sum() >= 0.2
    assert completed.mean(axis=0).min() >= 0.05


@pytest.mark.parametrize("components", [LARGEST, SMALLEST, {"deck": []}])
def test_its_ratings_are_finite_with_extreme_components(components):
    game = paleogym.load("rise_of_tribes", max_rounds=30, components=components)
    agent, batch = HeuristicAgent(game, 0), game.batch(1, seed=0)
    for step in range(2000):
        ratings = agent.params["ratings"][0]
        ratings[:] = np.nan
        actions = agent.act_batch(batch)
        assert np.isfinite(ratings[batch.latest.mask[0]]).all()
        batch.step(actions if step % 3 else batch.random_actions())


def test_it_spreads_for_a_goal_and_claims_it():
    state = rest_of_turn(last_die({3: 4, "in_progress": ["fishers"]}))
    assert player(state)["completed"] == ["fishers"]


def test_it_gathers_what_its_village_lacks_and_builds():
    state = rest_of_turn(last_die(dict.fromkeys((0, 1, 5, 6, 10, 11), 1) | {"food": 2, "wood": 1}))
    assert len(player(state)["villages"]) == 1


def test_it_raids_the_village_that_would_win_a_rival_the_game():
    state = rest_of_turn(last_die({7: 3, 4: 3}, {3: 2, 13: 1, "villages": [3], "score": 14}))
    assert (on_hex(state, 3)[1], state.terminated) == (0, False)


def test_it_keeps_its_village_manned_and_builds_away_from_raiders():
    state = rest_of_turn(last_die({7: 1, 0: 3, "villages": [7], "in_progress": ["climbers"]}))
    assert 7 in members(state)
    state = craft({0: 3, 12: 3, "food": 2, "wood": 1, "stone": 3}, {3: 5}, phase="develop")
    assert choice(state) == "build on 12"


def test_it_takes_a_winning_point_however_dear():
    assert choice(drawn("chieftain", {"food": 1, "score": 14}, events={"settled": True})) == "bid"
    assert choice(craft({2: 4, "food": 3, "score": 12}, active={"mammoth": {"hex": 2}})).startswith("tame")


def test_it_sets_the_sabertooth_on_a_rivals_village():
    assert choice(drawn("sabertooth", {10: 1}, {13: 1, "villages": [13]})) == "choose hex 13"


@pytest.mark.parametrize("players", [2, 4])
def test_its_prospects_are_calibrated_and_beat_an_even_guess(players):
    game, games = load("rise_of_tribes", players), 1500
    agent, batch = HeuristicAgent(game, 0), game.batch(games, seed=1, autoreset=False)
    prospects, weights, forecasts = heuristic_of(game).prospects, agent.params["weights"][0], []
    for step in range(50 * players):
        playing = batch.latest.player >= 0
        if step % 20 == 0:
            for row in playing.nonzero()[0]:
                forecasts.append((row, np.zeros(players)))
                prospects(batch.internal.slots["position"][row], game.internal.configs[0], weights, forecasts[-1][1])
        batch.step(agent.act_batch(batch), where=playing)
    agent.take_turns(batch, np.full(games, EVERY_SEAT))
    rows, logits = map(np.array, zip(*forecasts, strict=True))
    chances, won = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True), batch.internal.results()[1][rows]
    assert -np.log(chances[won]).mean() < 0.9 * np.log(players)
    for fifth in range(5):
        chosen = (5 * chances).astype(int) == fifth
        assert won[chosen].mean() == pytest.approx(chances[chosen].mean(), abs=0.07)
