"""The leaderboard is what its results say, and its rows can be repeated."""

import json
import re
import runpy
from pathlib import Path

import pytest

import paleogym

ROOT = Path(__file__).parents[2]
NETWORK = re.compile("champion|easy|medium|hard")
RESULTS = sorted(ROOT.glob("benchmarks/evaluation/*/results/*.json"))
ROWS = [file for file in RESULTS if "training" not in json.loads(file.read_text())]


def test_the_page_is_made_from_the_results():
    assert runpy.run_path(str(ROOT / "tools/leaderboard.py"))["text"]() == (ROOT / "docs/leaderboard.md").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("file", ROWS, ids=lambda file: f"{file.parents[1].name}-{file.stem}")
def test_evaluate_repeats_the_row(file):
    kept = json.loads(file.read_text())
    again = paleogym.benchmarks.evaluate(paleogym.load(kept["game"]), [kept["agents"][0]["name"]]).to_dict()
    for found, each in zip(again["agents"][0]["opponents"], kept["agents"][0]["opponents"], strict=True):
        # A network's rounding depends on the kind of CPU, and changes a game now and then.
        has_network = NETWORK.match(kept["agents"][0]["name"]) or NETWORK.match(each["name"])
        assert {key: found[key] for key in each} == pytest.approx(each, abs=0.01 if has_network else None)
