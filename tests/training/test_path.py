"""How many files a reader must open to follow `train`."""

import inspect
import sys
import threading
from pathlib import Path

import pytest

import paleogym
from paleogym.training import run

pytestmark = pytest.mark.xdist_group("mmd")
ROOT = Path(__file__).parents[2]
GAME = paleogym.load("stone_age", 2, max_rounds=3)


@pytest.mark.parametrize("method", ["mmd", "ppo"])
def test_a_general_method_runs_functions_in_at_most_15_files_outside_the_engine(method, tmp_path, monkeypatch):
    """The curve's rating is a call of the public `arena`, and the teacher of `ppo` is left out with its imitation."""
    monkeypatch.setattr(run, "_rate", lambda learner, curve: run.Point(0, 0, 0, 0, 0, 0))
    request = {"steps": 512, "method": method, "settings": {"shard": 256, "imitation_share": 0}}
    run.train(GAME, tmp_path / "first", **request)  # which imports, and loads the kernels
    files = set()

    def note(frame, event, argument):
        if event == "call" and frame.f_code.co_flags & inspect.CO_OPTIMIZED:
            files.add(Path(frame.f_code.co_filename))

    threading.setprofile(note)
    sys.setprofile(note)
    try:
        run.train(GAME, tmp_path / "second", **request)
    finally:
        sys.setprofile(None)
        threading.setprofile(None)
    ours = {file for file in files for folder in ("agents", "benchmarks", "training") if ROOT / folder in file.parents}
    assert ROOT / "training/policy_gradient/trainer.py" in ours
    assert len(ours) <= 15, sorted(ours)
