"""The notebooks run, at a small size."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


@pytest.mark.slow
@pytest.mark.xdist_group("afterstates")
@pytest.mark.parametrize(("name", "pictures"), [("tour", 3), ("train", 1), ("strategy", 2)])
def test_it_runs_and_draws(name, pictures, tmp_path, monkeypatch):
    monkeypatch.setenv("PALEOGYM_SMALL", "1")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    kinds = [kind for cell in notebook.cells for output in cell.get("outputs", ()) for kind in output.get("data", ())]
    assert sum(kind.startswith("image/") for kind in kinds) == pictures
