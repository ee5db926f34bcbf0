"""Run notebooks at full size and keep their outputs: `python tools/run_notebooks.py notebooks/*.ipynb`."""

import sys
import tempfile

import nbformat
from nbclient import NotebookClient

if __name__ == "__main__":
    for path in sys.argv[1:]:
        notebook = nbformat.read(path, as_version=4)
        with tempfile.TemporaryDirectory() as folder:
            NotebookClient(notebook, record_timing=False, resources={"metadata": {"path": folder}}).execute()
        for cell in notebook.cells:
            if cell.cell_type == "code":  # standard error has only progress, with this machine's paths
                cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        nbformat.write(notebook, path)
