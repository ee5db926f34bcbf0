import runpy
from pathlib import Path

import gymnasium

import paleogym

ROOT = Path(__file__).parents[2]


def test_this_is_the_oldest_gymnasium_that_we_allow():
    assert f'"gymnasium>={gymnasium.__version__}"' in (ROOT / "pyproject.toml").read_text()


def test_rllib_learns_with_masks_and_never_plays_illegally(connected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = runpy.run_path(str(ROOT / "examples" / "rllib_self_play.py"))
    game = paleogym.load("stone_age", 2, reward="score", max_rounds=10)
    player = example["Player"](example["train"](game, iterations=3, steps=2000))
    ours, random = paleogym.benchmarks.arena(game, [player, "random"], 40, workers=1).agents
    assert ours.mean_score > random.mean_score + 15
