import re
import runpy
from pathlib import Path

import gymnasium
import pytest

import paleogym

ROOT = Path(__file__).parents[2]
EXAMPLE = str(ROOT / "examples" / "rllib_self_play.py")


def test_this_is_the_oldest_gymnasium_that_we_allow():
    assert f'"gymnasium>={gymnasium.__version__}"' in (ROOT / "pyproject.toml").read_text()


def test_rllib_learns_with_masks_and_never_plays_illegally(connected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = runpy.run_path(EXAMPLE)
    game = paleogym.load("stone_age", 2, reward="score", max_rounds=10)
    player = example["Player"](example["train"](game, iterations=5, steps=2000))
    ours, random = paleogym.benchmarks.arena(game, [player, "random"], 100, workers=1).agents
    assert ours.mean_score > random.mean_score + 15


@pytest.mark.slow
@pytest.mark.parametrize("game", ["stone_age", "rise_of_tribes"])
def test_the_examples_command_beats_random_in_whole_games(game, connected, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(EXAMPLE)["main"]([game])
    wins = re.search(r"^rllib +100 +([\d.]+)%", capsys.readouterr().out, re.MULTILINE)
    assert float(wins[1]) > 60
