"""`champion` and the levels on changed components."""

import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest
from every_game import BOARD_GAMES

import paleogym
from paleogym.agents import stand_ins
from paleogym.agents.hints import load_adviser
from paleogym.agents.playouts.playing import playout_agent

pytestmark = pytest.mark.xdist_group("afterstates")

TOOL = runpy.run_path(str(Path(__file__).parents[2] / "tools/check_components.py"))
RICH = {"start": dict.fromkeys(range(4), {"wood": 100})}  # noqa: RUF024
LONELY = {"start": dict.fromkeys(range(4), {"people": 1})}  # noqa: RUF024


def against_heuristics(game, name, games):
    return paleogym.benchmarks.arena(game, [name, *["heuristic"] * (game.num_players - 1)], games, workers=1)


@pytest.mark.parametrize("components", [LONELY, RICH], ids=["one person", "100 wood"])
def test_the_champion_wins_where_its_network_is_lost_and_the_result_says_who_played(components):
    game = paleogym.load("stone_age", 4, components=components)
    assert against_heuristics(game, "champion-v1", 40).agents[0].win_rate < 0.1
    result = against_heuristics(game, "champion", 120)
    champion = result.agents[0]
    assert champion.win_rate > champion.fair_share
    assert (champion.name, champion.played_by) == ("champion", "mcts:32")
    assert "champion (played by mcts:32)" in str(result)


def test_search_and_the_levels_have_stand_ins_too():
    game = paleogym.load("stone_age", 4, components=RICH)
    names = "champion:50", "hard", "medium", "easy", "champion-v0", "champion-v1:4"
    loaded = [pickle.loads(pickle.dumps(paleogym.agents.load(name, game, 0))) for name in names]
    assert tuple(agent.name for agent in loaded) == names
    stood_in = ["mcts:50", "mcts:8", "heuristic", "heuristic with errors", None, None]
    assert [agent.played_by for agent in loaded] == stood_in


@pytest.mark.parametrize(
    ("name", "options", "agent", "same"),
    [
        ("stone_age", {"max_rounds": 3}, "champion", "champion-v2"),
        ("stone_age", {"max_rounds": 3}, "champion:8", "champion-v1:8"),
        ("stone_age", {"max_rounds": 3, "open_cards": False}, "champion", "champion-v1"),
        ("stone_age", {"components": {"starvation": 12}}, "champion", "champion-v1"),
        ("rise_of_tribes", {"events": False}, "champion", "champion-v2"),
        ("rise_of_tribes", {"components": {"goals": {"raiders": {"points": 2}}}}, "champion", "champion-v1"),
    ],
)
def test_other_options_and_a_small_change_leave_the_stronger_network_in_play(name, options, agent, same):
    game = paleogym.load(name, 4, **options)
    ends = []
    for each in (agent, same):
        batch = game.batch(2, 0, autoreset=False)
        paleogym.agents.load(each, game, 0).take_turns(batch, np.full(2, 15))
        ends.append([batch.get(row).key() for row in range(2)])
    assert ends[0] == ends[1]
    assert paleogym.agents.load(agent, game).played_by is None


@pytest.mark.parametrize(
    ("name", "options", "analyst"),
    [
        ("stone_age", {}, "champion-v1"),
        ("stone_age", {"open_cards": False}, "champion"),
        ("rise_of_tribes", {}, "champion"),
    ],
)
def test_a_games_analyst_gives_hints_and_plays_games_out(name, options, analyst):
    game = paleogym.load(name, 2, **options)
    assert load_adviser("Champion", game).name == playout_agent(game).name == analyst


def test_points_decide_a_trial_in_which_no_game_is_won():
    short = {"players": 2, "max_rounds": 6}
    game = paleogym.load("stone_age", components=RICH, **short)
    assert stand_ins._beats_the_heuristic(paleogym.agents.load("mcts:8", game, 0))
    assert not stand_ins._beats_the_heuristic(paleogym.agents.load("random", game, 0))


def test_the_heuristic_plays_where_search_fails_too(monkeypatch):
    monkeypatch.setattr(stand_ins, "_beats_the_heuristic", lambda agent: False)
    game = paleogym.load("stone_age", 2, components={"starvation": 33})
    assert {paleogym.agents.load(name, game).played_by for name in ("champion", "champion:9", "hard")} == {"heuristic"}
    stand_ins._trusted.cache_clear()


@pytest.mark.slow
@pytest.mark.parametrize("name", BOARD_GAMES)
def test_the_champion_is_not_behind_on_random_components(name):
    TOOL["main"](name, files=3, first=7, games=96)
