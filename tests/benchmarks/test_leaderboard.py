"""The leaderboard is what its results say, and its rows can be repeated."""

import json
import runpy
from pathlib import Path

import pytest

import paleogym

ROOT = Path(__file__).parents[2]
ROWS = [file for file in sorted(ROOT.glob("docs/results/*/*.json")) if "training" not in json.loads(file.read_text())]


def test_the_page_is_made_from_the_results():
    assert runpy.run_path(str(ROOT / "tools/leaderboard.py"))["text"]() == (ROOT / "docs/leaderboard.md").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("file", ROWS, ids=lambda file: f"{file.parent.name}-{file.stem}")
def test_evaluate_repeats_the_row(file):
    kept = json.loads(file.read_text())
    again = paleogym.benchmarks.evaluate(paleogym.load(kept["game"]), [kept["agents"][0]["name"]]).to_dict()
    assert again["agents"][0]["opponents"] == [pytest.approx(each) for each in kept["agents"][0]["opponents"]]
