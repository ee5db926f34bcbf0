import numpy as np
import pytest

import paleogym
from paleogym.agents.heuristics import HeuristicAgent
from paleogym.benchmarks.tuning import _judge
from paleogym.testing.play import samples

GAME = paleogym.load("stone_age", players=4)


def play(game, name, rivals="heuristic", games=1000):
    """Finished games with one seat for the named agent, which rotates: (positions, its seats, scores, won)."""
    batch, seats = game.batch(games, seed=0, autoreset=False), np.arange(games) % game.num_players
    agent, others = paleogym.agents.load(name, game, 0), paleogym.agents.load(rivals, game, 1)
    while agent.take_turns(batch, 1 << seats) + others.take_turns(batch, ~(1 << seats)):
        pass
    assert (batch.internal.slots["status"] == 1).all(), "some game was cut short"
    return batch.internal.slots["position"], (np.arange(games), seats), *batch.internal.results()


def position(phase="place", game=GAME, stacks=("WWB", "WBS", "BSG", "1 to 7"), last_tile=False, pending=None, **mine):
    """Seat 0 is to move, with these changes to its opening stock. With `last_tile`, one more ends the game."""
    table = game.new(0).to_dict()
    table |= {"phase": phase, "stacks": [{"top": top, "height": 7} for top in stacks]}
    table["players"][0] |= mine
    table["pending"] |= pending or {}
    if last_tile:
        table["stacks"][0]["height"] = 1
        table["built"] = ["WWS", "WBB", "WWG", "WSS", "BBS", "BBG"]
        table["players"][1] |= {"buildings": 6, "score": 70}
    return game.from_dict(table)


def moves(state, count=1, name="heuristic"):
    agent, played = paleogym.agents.load(name, state.game, 0), []
    for _ in range(count):
        played.append(state.game.action_name(agent.act(state)))
        state.step(played[-1])
    return played


def test_the_winner_among_four_makes_nearly_a_champions_points_a_round():
    positions, _, scores, _ = play(GAME, "heuristic")
    assert (scores.max(axis=1) / positions["round"]).mean() > 15
    assert 9 < positions["round"].mean() < 11


@pytest.mark.parametrize("open_cards", [True, False])
@pytest.mark.parametrize("players", [2, 3, 4])
def test_it_beats_random_players(players, open_cards):
    _, mine, _, won = play(paleogym.load("stone_age", players, open_cards=open_cards), "heuristic", "random", 500)
    assert won[mine].mean() >= 0.99


@pytest.mark.parametrize(
    ("style", "trait", "factor"),
    [
        ("farmer", "agriculture", 1.5),
        ("builder", "buildings", 1.3),
        ("cards", "cards", 1.3),
        ("starver", "people", 1.3),
    ],
)
def test_a_style_plays_as_named_and_still_wins_games(style, trait, factor):
    usual = play(GAME, "heuristic")[0]["tribes"][trait].mean()
    positions, mine, _, won = play(GAME, f"heuristic:{style}")
    assert positions["tribes"][trait][mine].mean() > factor * usual
    assert won[mine].mean() > 0.13


def test_the_starver_seldom_hunts_and_never_pays_for_food():
    state, agent, played = GAME.new(0), paleogym.agents.load("heuristic:starver", GAME, 0), []
    while state.player >= 0:
        played.append(GAME.action_name(agent.act(state)))
        assert played[-1] == "starve" or GAME.action_id("starve") not in state.legal_actions()
        state.step(played[-1])
    assert played.count("starve") > 10
    assert sum("hunt" in name for name in played) < played.count("starve") / 2


@pytest.mark.parametrize("open_cards", [True, False])
@pytest.mark.parametrize("players", [2, 3, 4])
def test_no_rating_depends_on_a_secret(players, open_cards):
    game = paleogym.load("stone_age", players, open_cards=open_cards)
    agent, twins_differ = HeuristicAgent(game, 0), 0

    def ratings(state):
        agent.act(state)
        return agent.params["ratings"][0, state.legal_actions()]

    for seed in range(4):
        state = game.new(seed)
        while state.player >= 0:
            twin = state.resample(state.player, seed)
            twins_differ += twin.key() != state.key()
            assert np.isfinite(ratings(state)).all()
            assert (ratings(state) == ratings(twin)).all()
            state.step(agent.act(state))
    assert twins_differ > 100


@pytest.mark.parametrize(("total", "expected"), [(11, ["use tool 1", "collect"]), (12, ["collect"])])
def test_it_spends_just_the_tools_that_bring_one_more(total, expected):
    pending = {"spot": "river", "good": "gold", "total": total}
    state = position("use tools", pending=pending, tools=[1, 1, 1], placed={"forest": 2})
    assert moves(state, len(expected)) == expected


def test_it_pays_for_a_card_with_what_its_building_does_not_need():
    pending = {"spot": "card 1", "owed": 1}
    assert moves(position("pay", pending=pending, wood=2, brick=1, stone=1)) == ["pay wood"]
    assert moves(position("pay", pending=pending, wood=2, brick=1, stone=1, placed={"building 1": 1})) == ["pay stone"]


def test_it_takes_the_two_resources_that_complete_a_building():
    state = position("pay", pending={"spot": "building 2"}, brick=1, cards=[36], two_resources=True)
    assert moves(state, 2) == ["take wood and stone", "build"]


def test_it_gathers_what_a_claimed_building_lacks():
    def choice(spot):
        return moves(position(brick=1, stone=1, people=5, placed={spot: 1, "field": 1, "toolmaker": 1}))

    assert choice("building 3") == ["place 2 river"]
    assert choice("building 2") == ["place 2 forest"]


def test_it_pays_one_wood_rather_than_ten_points():
    assert moves(position("feed", pending={"owed": 1}, food=0, wood=3)) == ["pay wood"]


def test_it_ends_the_game_when_ahead():
    state = position("pay", last_tile=True, pending={"spot": "building 1"}, wood=2, brick=1, score=100)
    assert moves(state) == ["build"]


def test_prospects_foretell_the_winner():
    agent, batch = HeuristicAgent(GAME, 0), GAME.batch(1000, seed=0, autoreset=False)
    while (early := (batch.internal.slots["position"]["round"] < 7) & (batch.internal.slots["player"] >= 0)).any():
        batch.internal.play(agent.act_batch(batch, early), early)
    logits = np.zeros((1000, 4))
    _judge(agent.params, batch.internal.slots, GAME.internal.configs, logits)
    agent.take_turns(batch, np.full(1000, 15))
    chances = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    favourites_won = batch.internal.results()[1][np.arange(1000), chances.argmax(axis=1)].mean()
    assert favourites_won > 0.5
    assert chances.max(axis=1).mean() == pytest.approx(favourites_won, abs=0.05)


def test_it_finds_a_legal_move_in_the_wreckage_of_random_play():
    agent = paleogym.agents.load("heuristic", GAME, 0)
    for state in samples(GAME, 300, games=3):
        if state.player >= 0:
            assert agent.act(state) in state.legal_actions()
            assert np.isfinite(agent.params["ratings"][0, state.legal_actions()]).all()


def test_an_unknown_style_is_refused_by_name():
    with pytest.raises(ValueError, match=r"'farmar'.*farmer"):
        paleogym.agents.load("heuristic:farmar", GAME)
