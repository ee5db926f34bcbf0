"""The single-file learners run from end to end, on the public interface alone."""

import re
import runpy
import sys
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import paleogym

EXAMPLES = Path(__file__).parents[1] / "examples"
each_learner = pytest.mark.parametrize("name", ["self_play_ppo.py", "expert_iteration.py"])


@each_learner
def test_it_learns_logs_and_is_scored(name, tmp_path, monkeypatch, capsys):
    flags = "--steps 24000 --games 32 --rollout-steps 50 --minibatch-size 100 --evaluation-games 8"
    monkeypatch.setattr(sys, "argv", [name, "stone_age", *flags.split(), "--log", str(tmp_path)])
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")
    assert "champion-v0:16" in capsys.readouterr().out
    logged = EventAccumulator(str(tmp_path)).Reload()
    assert len(logged.Scalars("value_loss")) == 15
    assert logged.Scalars("final_score")


@each_learner
def test_it_is_short_and_uses_only_public_names(name):
    source = (EXAMPLES / name).read_text("utf-8")
    assert source.count("\n") < 200
    assert set(re.findall(r"paleogym\.(\w+)", source)) <= {*paleogym.__all__, "agents", "benchmarks"}
    assert "internal" not in source
