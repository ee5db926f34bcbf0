"""The package as users get it. Dependencies come from the environment that runs the tests."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = {"envs": "paleogym"} | {name: f"paleogym/{name}" for name in ("agents", "app", "benchmarks", "training")}
PIP = [sys.executable, "-m", "pip", "--quiet"]

pytestmark = pytest.mark.xdist_group("packaging")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy, so that no stale build folder can supply a file."""
    source = tmp_path_factory.mktemp("source")
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    subprocess.run([*PIP, "wheel", "--no-deps", "--no-build-isolation", "-w", source, source], check=True)
    return next(source.glob("*.whl"))


def test_the_wheel_holds_every_source_and_data_file_and_one_package(wheel):
    expected = {
        f"{package}/{file.relative_to(ROOT / folder).as_posix()}"
        for folder, package in FOLDERS.items()
        for file in (ROOT / folder).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected


def test_the_installed_wheel_runs_elsewhere_without_the_extras(wheel, tmp_path):
    subprocess.run([*PIP, "install", "--no-deps", "--target", tmp_path / "site", wheel], check=True)
    script = """
import sys
from importlib.machinery import PathFinder
class WithoutExtras(PathFinder):
    @classmethod
    def find_spec(cls, name, *rest):
        return None if name in ("torch", "stable_baselines3", "fastapi") else super().find_spec(name, *rest)
sys.meta_path[sys.meta_path.index(PathFinder)] = WithoutExtras
import paleogym
from paleogym.app.cli import main
print(paleogym.__file__, [paleogym.load(name).num_players for name in paleogym.games()])
for game in map(paleogym.load, paleogym.games()):
    paleogym.agents.load("champion", game)
game = paleogym.load("stone_age")
game.new(0).step(paleogym.agents.load("champion", game).act(game.new(0)))
main(["train", "stone_age", "--out", "run"])
"""
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stdout.startswith(f"{tmp_path / 'site' / 'paleogym' / '__init__.py'} [4, 4"), done.stderr
    assert (done.returncode, "'train' extra" in done.stderr, "Traceback" in done.stderr) == (2, True, False)
