"""A built-in name always means the built-in agent, and nothing else passes for one."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import paleogym
from paleogym.agents import from_policy, load
from paleogym.agents.champions import weights_of
from paleogym.agents.networks.checkpoints import FILE_NAME
from paleogym.app.browser.seats import default_agent
from paleogym.benchmarks import evaluate

GAME = paleogym.load("stone_age")
NAMES = ["random", "heuristic", "easy", "champion", "Champion", "champion-v0", "champion-v0:16"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make_runs(*names):
    """Each holds a network that was trained for another table, so it plays unlike any built-in agent."""
    for name in names:
        Path(name).mkdir(exist_ok=True)
        shutil.copy(weights_of(paleogym.load("stone_age", 2), "champion-v0"), Path(name, FILE_NAME))


def moves(agent):
    state, player, played = GAME.new(0), load(agent, GAME, 0), []
    while len(played) < 60:
        played.append(player.act(state))
        state.step(played[-1])
    return played


def test_a_folder_does_not_replace_a_built_in_agent(caplog):
    before = list(map(moves, NAMES))
    make_runs(*NAMES, "first")
    assert list(map(moves, NAMES)) == before
    assert "give ./champion-v0:16" in caplog.text
    assert default_agent(GAME) == "champion"
    assert moves("./champion") == moves(Path("champion")) == moves("first") != moves("champion")
    with pytest.raises(ValueError, match=r"a folder is \./champion"):
        load("mcts:16:champion", GAME)


@pytest.mark.slow
def test_folders_do_not_change_the_standard_score():
    make_runs("champion-v0", "champion-v0:16")
    result = evaluate(GAME, ["heuristic"])
    assert result.standard
    assert result.agents[0].win_rate == pytest.approx(0.456, abs=0.002)  # a network's rounding depends on the CPU


def test_a_users_agent_does_not_pass_for_a_built_in_one():
    class Impostor:
        name = "champion"

        def act(self, state):
            return state.legal_actions()[0]

    make_runs("champion")
    network = from_policy(lambda observations, masks: np.zeros(masks.shape), "champion-v0:16")
    names = [load(agent, GAME).name for agent in (Path("champion"), Impostor(), network)]
    assert names == ["./champion", "own champion", "own champion-v0:16"]
