"""The shape of the source that the import contracts cannot check."""

import ast
import graphlib
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
GAMES = ("stone_age", "rise_of_tribes", "cro_magnon")
FILES = [
    file.relative_to(ROOT)
    for folder in ("envs", "agents", "benchmarks", "training", "app")
    for file in sorted((ROOT / folder).rglob("*.py"))
]
TREES = {file: ast.parse((ROOT / file).read_bytes()) for file in FILES}


def module_of(file):
    return ".".join(["paleogym", *file.with_suffix("").parts[file.parts[0] == "envs" :]]).removesuffix(".__init__")


MODULES = set(map(module_of, FILES))


def imports(file):
    """Also those inside functions and under TYPE_CHECKING."""
    for node in ast.walk(TREES[file]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


def test_no_files_import_each_other_in_a_circle():
    # The top package only hands out names, on first use.
    graph = {module_of(file): set(imports(file)) & MODULES for file in FILES if module_of(file) != "paleogym"}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) >= len(graph) > 100


def test_only_jit_imports_numba_or_llvmlite():
    users = {file.parent for file in FILES for name in imports(file) if re.match("numba|llvmlite", name)}
    assert users == {Path("envs/jit")}


def test_only_a_games_own_folders_and_the_registry_name_it():
    naming = {file for file in FILES for game in GAMES if game not in file.parts and game in (ROOT / file).read_text()}
    assert naming == {Path("envs/registry.py")}
