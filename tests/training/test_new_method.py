"""A method from outside, written with public names alone, gets all that a run gives ours."""

import importlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import paleogym
from paleogym.agents.networks.checkpoints import read_checkpoint
from paleogym.core.game import Game
from paleogym.training import CheckedSettings, Method, run, setting, train
from paleogym.training.methods import METHODS


@pytest.fixture(scope="module")
def game():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[2] / "examples")
        yield Game(importlib.import_module("new_method").LearntCave, 2, "win", {})


def test_the_example_is_its_games_default_and_beats_random(game, tmp_path):
    folder = train(game, tmp_path, steps=200_000)
    assert read_checkpoint(folder, game).header["training"]["method"] == "reinforce"
    result = paleogym.benchmarks.arena(game, [folder, "random"], games=400, seed=0, workers=1)
    assert result.agents[0].low > 0.5


def test_a_run_of_it_that_is_stopped_resumes_to_the_same_weights(game, tmp_path, monkeypatch):
    def stop_midway(progress):
        if progress.samples > 500:
            raise KeyboardInterrupt

    monkeypatch.setattr(run, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(run, "_rate", lambda learner, curve: run.Point(0, 0, 0, 0, 0, 0))
    request = {"steps": 1000, "settings": {"games": 8}}
    whole = train(game, tmp_path / "whole", **request)
    with pytest.raises(KeyboardInterrupt):
        run.follow(request, game, tmp_path / "cut", False, stop_midway)
    resumed = train(game, tmp_path / "cut", resume=True)
    np.testing.assert_array_equal(*(read_checkpoint(folder, game).tensors["weight"] for folder in (whole, resumed)))


def test_its_settings_are_checked(game, tmp_path):
    with pytest.raises(ValueError, match="the setting games must be"):
        train(game, tmp_path, steps=1, settings={"games": 0})


def test_a_setting_keeps_its_type_where_annotations_are_text():
    @dataclass(frozen=True)
    class Settings(CheckedSettings):
        count: "int" = setting(2)  # noqa: RUF009 (it returns a field)
        name: "str" = setting("first")  # noqa: RUF009

    assert type(Settings().count) is int
    with pytest.raises(ValueError, match="the setting count must be"):
        Settings(count=2.5)


@pytest.mark.parametrize(("kind", "default"), [(int, 2), (bool, setting(True))])
def test_a_setting_that_cannot_be_checked_is_refused_by_name(kind, default):
    @dataclass(frozen=True)
    class Settings(CheckedSettings):
        count: kind = default

    with pytest.raises(TypeError, match="the setting count must be an int, a float or a str, and be declared with"):
        Settings()


def test_a_method_of_the_wrong_parts_is_refused():
    ppo = METHODS["ppo"]
    with pytest.raises(TypeError, match="must be a subclass of Learner"):
        Method(ppo.defaults, ppo.learner)
    with pytest.raises(TypeError, match="must be a CheckedSettings instance"):
        Method(ppo.learner, type(ppo.defaults))
