"""How many files a reader must open to follow `train`."""

import inspect
import sys
import threading
from pathlib import Path

import pytest

import paleogym
from paleogym.jit.kernels import is_kernel
from paleogym.training import run

pytestmark = pytest.mark.xdist_group("mmd")
ROOT = Path(__file__).parents[2]
GAME = paleogym.load("stone_age", 2, max_rounds=3)


def functions_called(work):
    """The code of each, with its globals."""
    called = {}

    def note(frame, event, argument):
        if event == "call" and frame.f_code.co_flags & inspect.CO_OPTIMIZED:
            called[frame.f_code] = frame.f_globals

    threading.setprofile(note)
    sys.setprofile(note)
    try:
        work()
    finally:
        sys.setprofile(None)
        threading.setprofile(None)
    return called


def with_kernels(called):
    """Also the kernels that these name, and so on, since a profiler does not see them."""
    reached = dict(called)
    waiting = list(reached)
    while waiting:
        code = waiting.pop()
        for found in filter(is_kernel, map(reached[code].get, code.co_names)):
            if found.py_func.__code__ not in reached:
                reached[found.py_func.__code__] = found.py_func.__globals__
                waiting.append(found.py_func.__code__)
    return reached


def files_outside_the_engine(codes):
    files = {Path(code.co_filename) for code in codes}
    return {file for file in files for folder in ("agents", "benchmarks", "training") if ROOT / folder in file.parents}


@pytest.mark.parametrize("method", ["mmd", "ppo"])
def test_the_path_of_a_general_method_does_not_grow(method, tmp_path, monkeypatch):
    """The curve's rating is a call of the public `arena`, and the teacher of `ppo` is left out with its imitation."""
    monkeypatch.setattr(run, "_rate", lambda learner, curve: run.Point(0, 0, 0, 0, 0, 0))
    request = {"steps": 512, "method": method, "settings": {"shard": 256, "imitation_share": 0}}
    run.train(GAME, tmp_path / "first", **request)  # which imports, and loads the kernels
    called = functions_called(lambda: run.train(GAME, tmp_path / "second", **request))
    in_python = files_outside_the_engine(called)
    in_all = files_outside_the_engine(with_kernels(called))
    assert {ROOT / "training/policy_gradient" / name for name in ("trainer.py", "returns.py", "loss.py")} <= in_all
    assert len(in_python) <= 17, sorted(in_python)
    assert len(in_all) <= 21, sorted(in_all)
