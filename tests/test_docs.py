"""The manual's examples run as they are printed."""

import re
from pathlib import Path

import pytest

import paleogym

ROOT = Path(__file__).parents[1]


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def run(page):
    names = {}
    for example in examples(page):
        exec(example, names)
    return names


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_readme_trains_maskable_ppo_in_ten_lines():
    (training,) = [example for example in examples("README.md") if "MaskablePPO" in example]
    assert len(training.splitlines()) <= 10
    assert run("README.md")["model"].num_timesteps >= 20_000


def test_interface():
    assert run("docs/interface.md")["state"].terminated


def test_environments():
    assert run("docs/environments.md")["observations"].shape[0] == 256


def test_pictures_and_text_play():
    names = run("docs/play.md")
    assert (names["pixels"].shape, names["first_move"]) == ((360, 480, 3), "place field")
    assert names["result"].agents[0].win_rate == 1


@pytest.mark.xdist_group("talk")
def test_cro_magnon():
    assert run("docs/cro_magnon.md")["observation"].shape == (paleogym.load("cro_magnon", lineup=8).encoded_size,)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
